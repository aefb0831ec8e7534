"""Fix-up and clean-up rules. Each case is a rule's body, an input and the expected MRS."""

import pytest

from ebl_nlg import Generator
from ebl_nlg.grammar.core import FIXUP
from ebl_nlg.semantics.comparison import sort_by_connectivity
from ebl_nlg.semantics.simplemrs import decode, encode
from tests.toys import build_intransitive_mrs, build_mrs

A = "a LBL: h1 ARG0: e2 ARG1: x3"
B = "b LBL: h1 ARG0: e2 ARG1: x3"
N = "n LBL: h4 ARG0: x3 [ x NUM: sg ]"
A_TO_B = 'INPUT.RELS <! [ PRED "a" ] !>, OUTPUT.RELS <! +copy+ & [ PRED "b" ] !>'
TYPES = "animal_rel := predsort. cat_rel := animal_rel."


def build_rules(*bodies):
    return "\n".join(f"rule{index} := transfer & [ {body} ]." for index, body in enumerate(bodies))


@pytest.fixture
def assert_rewrites(toy):
    """Assert that some rules turn one MRS into another, up to the names of variables."""

    def assert_rewrites(bodies, before, after):
        grammar = toy(types=TYPES, fixup=build_rules(*bodies))
        original, expected = decode(before), decode(after)
        actual = grammar.build_rewriter(FIXUP).rewrite(original)
        for general, specific in ((expected, actual), (actual, expected)):
            assert grammar.context.mrs_matcher.match(
                general, sort_by_connectivity(general), specific
            ), encode(actual)
        assert set(actual.variables) >= {
            variable for ep in actual.predications for variable in ep.arguments.values()
        }
        assert encode(original) == encode(decode(before))

    return assert_rewrites


CASES = {
    "a copy keeps the roles": (A_TO_B, [A, N], [B, N]),
    "a copy keeps the constant": (A_TO_B, [A + ' CARG: "K"'], [B + ' CARG: "K"']),
    "every match is rewritten": (A_TO_B, [A, "a LBL: h5 ARG0: e6"], [B, "b LBL: h5 ARG0: e6"]),
    "no match changes nothing": (A_TO_B, [N], [N]),
    "an optional rule is not applied": (A_TO_B + ", FLAGS.OPTIONAL +", [A], [A]),
    "an input without an output is deleted": (
        'INPUT.RELS <! [ PRED "n" ] !>',
        [N, B],
        [B + " [ x NUM: sg ]"],
    ),
    "an output has new variables for the unnamed roles of its type": (
        """INPUT.RELS <! [ PRED "a", LBL #h, ARG0 #e, ARG1 #x ] !>,
        OUTPUT.RELS <! [ PRED "b", LBL #h, ARG0 #e, ARG2 #x ] !>""",
        [A, N],
        ["b LBL: h1 ARG0: e2 ARG1: u9 ARG2: x3", N],
    ),
    "a copy can swap arguments": (
        """INPUT.RELS <! [ PRED "a", ARG1 #x, ARG2 #y ] !>,
        OUTPUT.RELS <! +copy+ & [ PRED "b", ARG1 #y, ARG2 #x ] !>""",
        [A + " ARG2: x5", N],
        ["b LBL: h1 ARG0: e2 ARG1: x5 ARG2: x3", N],
    ),
    "a context must share its variable, and is preserved": (
        A_TO_B.replace('"a"', '"a", ARG1 #x') + ', CONTEXT.RELS <! [ PRED "n", ARG0 #x ] !>',
        [A, "a LBL: h5 ARG0: e6 ARG1: x7", N],
        [B, "a LBL: h5 ARG0: e6 ARG1: x7", N],
    ),
    "one context serves several matches": (
        A_TO_B + ', CONTEXT.RELS <! [ PRED "n" ] !>',
        [A, "a LBL: h5 ARG0: e6", N],
        [B, "b LBL: h5 ARG0: e6", N],
    ),
    "a filter blocks only the match that it matches": (
        A_TO_B.replace('"a"', '"a", ARG1 #x') + ', FILTER.RELS <! [ PRED "n", ARG0 #x ] !>',
        [A, "a LBL: h5 ARG0: e6 ARG1: x7", N],
        [A, "b LBL: h5 ARG0: e6 ARG1: x7", N],
    ),
    "a filter stops a rule from adding twice": (
        """CONTEXT.RELS <! [ PRED "a", ARG1 #x ] !>, FILTER.RELS <! [ PRED "q", ARG0 #x ] !>,
        OUTPUT.RELS <! [ PRED "q", ARG0 #x ] !>""",
        [A],
        [A, "q LBL: h9 ARG0: x3"],
    ),
    "a property must be compatible": (
        A_TO_B.replace('"a"', '"a", ARG1.NUM plural'),
        [A, N, "a LBL: h5 ARG0: e6 ARG1: x7"],
        [A, N, "b LBL: h5 ARG0: e6 ARG1: x7"],
    ),
    "EQUAL requires the same sort": (
        A_TO_B.replace('"a"', '"a", ARG1 #x & individual') + ", FLAGS.EQUAL < #x >",
        [A, "a LBL: h5 ARG0: e6 ARG1: i7"],
        [A, "b LBL: h5 ARG0: e6 ARG1: i7"],
    ),
    "a constant must be equal": (
        A_TO_B.replace('"a"', '"a", CARG "K"'),
        ['a LBL: h1 ARG0: e2 CARG: "K"', 'a LBL: h5 ARG0: e6 CARG: "k"'],
        ['b LBL: h1 ARG0: e2 CARG: "K"', 'a LBL: h5 ARG0: e6 CARG: "k"'],
    ),
    "a constant can be replaced": (
        'INPUT.RELS <! [ CARG "K" ] !>, OUTPUT.RELS <! +copy+ & [ CARG "L" ] !>',
        ['a LBL: h1 ARG0: e2 CARG: "K"', N],
        ['a LBL: h1 ARG0: e2 CARG: "L"', N],
    ),
    "a predicate and a constant can be copied": (
        """INPUT.RELS <! [ PRED #p, LBL #h, ARG0 #e, CARG #c ], [ PRED "gone", LBL #h ] !>,
        OUTPUT.RELS <! [ PRED #p, LBL #h, ARG0 #e, CARG #c ] !>""",
        ['a LBL: h1 ARG0: e2 CARG: "K"', "gone LBL: h1 ARG0: e5"],
        ['a LBL: h1 ARG0: e2 CARG: "K"'],
    ),
    "a regular expression matches predicates": (
        A_TO_B.replace('"a"', '"~^a+_rel$"'),
        ["aa LBL: h1 ARG0: e2", "ab LBL: h5 ARG0: e6"],
        ["b LBL: h1 ARG0: e2", "ab LBL: h5 ARG0: e6"],
    ),
    "a regular expression that is copied gives the predicate that it matched": (
        """INPUT.RELS <! [ PRED #p & "~^a", LBL #h, ARG0 #e ], [ PRED "n" ] !>,
        OUTPUT.RELS <! [ PRED #p, LBL #h, ARG0 #e ] !>""",
        ["aa LBL: h1 ARG0: e2", N],
        ["aa LBL: h1 ARG0: e2"],
    ),
    "a type matches its subtypes": (
        A_TO_B.replace('"a"', "animal_rel"),
        ["cat LBL: h1 ARG0: e2", N],
        ["b LBL: h1 ARG0: e2", N],
    ),
    "an output overwrites a property": (
        """INPUT.RELS <! [ PRED "n", ARG0 #x & [ NUM singular ] ] !>,
        OUTPUT.RELS <! +copy+ & [ ARG0 #x & [ NUM plural ] ] !>""",
        [A, N],
        [A, N.replace("sg", "pl")],
    ),
    "a copy overwrites a property of a role that it does not tag": (
        'INPUT.RELS <! [ PRED "n" ] !>, OUTPUT.RELS <! +copy+ & [ PRED "m", ARG0.NUM plural ] !>',
        [A, N],
        [A, "m LBL: h4 ARG0: x3 [ x NUM: pl ]"],
    ),
    "a new variable has its sort and properties": (
        """INPUT.RELS <! [ PRED "a", LBL #h, ARG0 #e ] !>,
        OUTPUT.RELS <! +copy+ & [ PRED "b" ],
                       [ PRED "c", LBL #h, ARG0 event & [ TENSE past ], ARG1 #e ] !>""",
        [A],
        [B, "c LBL: h1 ARG0: e9 [ e TENSE: past ] ARG1: e2"],
    ),
    "a new variable gets its sort from its features": (
        """INPUT.RELS <! [ PRED "a", LBL #h ] !>,
        OUTPUT.RELS <! +copy+ & [ PRED "b" ], [ PRED "c", LBL #h, ARG0.TENSE past ] !>""",
        [A],
        [B, "c LBL: h1 ARG0: e9 [ e TENSE: past ]"],
    ),
    "a copy can gain a role": (
        'INPUT.RELS <! [ PRED "a" ] !>, OUTPUT.RELS <! +copy+ & [ PRED "b", ARG1 thing ] !>',
        ["a LBL: h1 ARG0: e2"],
        ["b LBL: h1 ARG0: e2 ARG1: x9"],
    ),
    "a role that the input lacks is not created": (
        """INPUT.RELS <! [ PRED "a", LBL #h, ARG0 #e, ARG1 #x ] !>,
        OUTPUT.RELS <! [ PRED "b", LBL #h, ARG0 #e, ARG1 #x ] !>""",
        ["a LBL: h1 ARG0: e2"],
        ["b LBL: h1 ARG0: e2"],
    ),
    "a rule that changes nothing terminates": (
        'INPUT.RELS <! [ PRED "a" ] !>, OUTPUT.RELS <! +copy+ !>',
        [A],
        [A],
    ),
}


@pytest.mark.parametrize(("body", "before", "after"), CASES.values(), ids=CASES)
def test_rule_produces_expected_mrs(assert_rewrites, body, before, after):
    assert_rewrites([body], build_mrs(*before), build_mrs(*after))


def test_rules_apply_in_one_ordered_pass(assert_rewrites):
    b_to_c = A_TO_B.replace('"b"', '"c"').replace('"a"', '"b"')
    assert_rewrites([A_TO_B, b_to_c], build_mrs(A), build_mrs(A.replace("a ", "c ", 1)))
    assert_rewrites([b_to_c, A_TO_B], build_mrs(A), build_mrs(B))


def test_optional_rule_is_applied_if_it_blocks_a_later_obligatory_rule(assert_rewrites):
    a_to_c = A_TO_B.replace('"b"', '"c"')
    assert_rewrites([A_TO_B + ", FLAGS.OPTIONAL +", a_to_c], build_mrs(A), build_mrs(B))


def test_a_rule_adds_qeqs_with_new_handles_for_each_match(assert_rewrites):
    body = """INPUT.RELS <! [ PRED "n", LBL #l, ARG0 #x ] !>,
        OUTPUT [ RELS <! +copy+ & [ PRED "m" ], [ PRED "q", ARG0 #x, ARG1 #h ] !>,
                 HCONS <! qeq & [ HARG #h, LARG #l ] !> ]"""
    after = ["m LBL: h4 ARG0: x3", "q LBL: h10 ARG0: x3 ARG1: h11"]
    after += ["m LBL: h6 ARG0: x5", "q LBL: h12 ARG0: x5 ARG1: h13"]
    before = build_mrs(A, "n LBL: h4 ARG0: x3", "n LBL: h6 ARG0: x5")
    assert_rewrites([body], before, build_mrs(A, *after, hcons="h11 qeq h4 h13 qeq h6"))


@pytest.mark.parametrize(("part", "remaining_hcons"), [("INPUT", ""), ("CONTEXT", "h6 qeq h4")])
def test_input_qeq_is_deleted_and_context_qeq_is_preserved(assert_rewrites, part, remaining_hcons):
    body = f'INPUT.RELS <! [ PRED "q", ARG1 #h ] !>, {part}.HCONS <! [ HARG #h ] !>'
    before = build_mrs(A, N, "q LBL: h5 ARG0: x3 ARG1: h6", hcons="h6 qeq h4")
    assert_rewrites([body], before, build_mrs(A, N, hcons=remaining_hcons))


def test_a_rule_matches_and_moves_the_index(assert_rewrites):
    body = """INPUT [ HOOK.INDEX #e, RELS <! [ PRED "a", ARG0 #e, ARG1 #x ] !> ],
        OUTPUT [ HOOK.INDEX #x, RELS <! +copy+ & [ PRED "b" ] !> ]"""
    other = "a LBL: h5 ARG0: e6 ARG1: x7"
    assert_rewrites(
        [body], build_mrs(other, A), build_mrs(other, B).replace("INDEX: e2", "INDEX: x3")
    )


def test_top_shared_by_input_and_output_is_preserved(assert_rewrites):
    body = A_TO_B + ", CONTEXT.HOOK.LTOP #h, INPUT.HOOK.LTOP #h, OUTPUT.HOOK.LTOP #h"
    assert_rewrites([body], build_mrs(A), build_mrs(B))


@pytest.mark.parametrize(
    "body",
    [
        'CONTEXT.RELS <! [ PRED "a" ] !>, OUTPUT.RELS <! [ PRED "c" ] !>',
        'INPUT.RELS <! [ PRED "a" ] !>, OUTPUT.RELS <! +copy+, [ PRED "a" ] !>',
    ],
)
def test_non_terminating_rule_is_named_and_fails_only_its_item(toy, body):
    generator = Generator(toy(fixup=build_rules(body)))
    result = generator.generate(build_mrs(A))
    assert result.status == "error"
    assert "'rule0' keeps matching" in result.reason
    assert generator.generate(build_intransitive_mrs()).strings == ["Hen slept"]


FOWL_TO_HEN = A_TO_B.replace('"a"', '"_fowl_n_1"').replace('"b"', '"_hen_n_1"')
HEN_TO_FOWL = A_TO_B.replace('"a"', '"_hen_n_1"').replace('"b"', '"_fowl_n_1"')


def test_fix_up_rewrites_the_input_and_clean_up_reverses_it(toy):
    generator = Generator(toy(fixup=build_rules(FOWL_TO_HEN), cleanup=build_rules(HEN_TO_FOWL)))
    result = generator.generate(build_intransitive_mrs("fowl", "pl"), None, meanings=True)
    assert result.strings == ["Hens slept"]
    assert "_fowl_n_1" in encode(result.meanings[0])


def test_a_result_is_compared_with_the_input_as_it_was_before_fix_up(toy):
    assert (
        Generator(toy(fixup=build_rules(FOWL_TO_HEN)))
        .generate(build_intransitive_mrs("fowl"))
        .status
        == "none"
    )


def test_fix_up_can_insert_an_ep_that_clean_up_deletes(toy):
    insertion_rule = """CONTEXT.RELS <! [ PRED "_sleep_v_1", ARG1 #x ] !>,
        FILTER.RELS <! [ PRED "~_n_", ARG0 #x ] !>,
        OUTPUT.RELS <! [ PRED "_hen_n_1", ARG0 #x ] !>"""
    grammar = toy(
        fixup=build_rules(insertion_rule),
        cleanup=build_rules('INPUT.RELS <! [ PRED "_hen_n_1" ] !>'),
    )
    input_mrs = build_mrs("_sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3 [ x NUM: pl ]")
    assert Generator(grammar).generate(input_mrs, None).strings == ["Hens slept"]


def test_clean_up_can_change_a_property_that_fix_up_changed(toy):
    def build_number_rule(old, new):
        return f"""INPUT.RELS <! [ PRED "_hen_n_1", ARG0 #x & [ NUM {old} ] ] !>,
            OUTPUT.RELS <! +copy+ & [ ARG0 #x & [ NUM {new} ] ] !>"""

    grammar = toy(
        fixup=build_rules(build_number_rule("singular", "plural")),
        cleanup=build_rules(build_number_rule("plural", "singular")),
    )
    assert Generator(grammar).generate(build_intransitive_mrs("hen", "sg"), None).strings == [
        "Hens slept"
    ]

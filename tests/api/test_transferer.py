"""Each of `CASES` is some rules, an input, and the results of ACE 0.9.30 in order."""

import itertools
import signal
import time

import pytest

from ebl_nlg import EblError, Generator, Parser, Transferer, load_grammar
from tests.reference_answers import are_isomorphic_lists
from tests.toys import build_mrs
from tests.transfer_toys import DOG, RUN, build_dogs, build_renaming_rule, write_transfer_toy

CAT, FOX = DOG.replace("dog", "cat"), DOG.replace("dog", "fox")
OTHER_DOG, OTHER_CAT = '"dog" LBL: h5 ARG0: x6', '"cat" LBL: h5 ARG0: x6'
QUANTIFIER = '"the" LBL: h7 ARG0: x3 RSTR: h8 BODY: h9'
DOG_TO_CAT = build_renaming_rule("dog", "cat")
DOG_OR_CAT = build_renaming_rule("dog", "cat", "optional-rule")
SLOW_RULE = f"""rule & [ INPUT.RELS < {'[ PRED "dog" ], ' * 9} [ PRED "dog", ARG0 e ] > ]"""

CASES = {
    "no match keeps the input": ([DOG_TO_CAT], [RUN, FOX], [[RUN, FOX]]),
    "an obligatory rule rewrites every match": (
        [DOG_TO_CAT],
        [RUN, DOG, OTHER_DOG],
        [[RUN, CAT, OTHER_CAT]],
    ),
    "an optional rule gives each subset of its matches once": (
        [DOG_OR_CAT],
        [RUN, DOG, OTHER_DOG],
        [[RUN, *pair[::-1]] for pair in itertools.product((OTHER_DOG, OTHER_CAT), (DOG, CAT))],
    ),
    "candidates that a later rule does not match come first": (
        [DOG_OR_CAT, build_renaming_rule("dog", "fox")],
        [RUN, DOG],
        [[RUN, CAT], [RUN, FOX]],
    ),
    "alternatives that become equal are merged": (
        [DOG_OR_CAT, DOG_TO_CAT],
        [RUN, DOG],
        [[RUN, CAT]],
    ),
    "a rule matches the output of an earlier rule only": (
        [build_renaming_rule("cat", "hen"), DOG_TO_CAT, build_renaming_rule("cat", "fox")],
        [RUN, DOG],
        [[RUN, FOX]],
    ),
    "a rule's type can have the copy operator": (
        ['copying-rule & [ INPUT.RELS < [ PRED "dog" ] >, OUTPUT.RELS < [ PRED "cat" ] > ]'],
        [RUN, DOG],
        [[RUN, CAT]],
    ),
    "an output overwrites a property": (
        [DOG_TO_CAT.replace('"cat"', '"cat", ARG0.NUM pl')],
        [RUN, DOG],
        [[RUN, CAT.replace("sg", "pl")]],
    ),
    "an input's constraint specialises a variable of the output": (
        [
            """rule & [ INPUT.RELS < [ PRED "dog", LBL #h, ARG0 #x & [ NUM pl ] ] >,
                        OUTPUT.RELS < [ PRED "cat", LBL #h, ARG0 #x ] > ]"""
        ],
        [RUN.replace("x3", "i3"), '"dog" LBL: h4 ARG0: i3'],
        [[RUN, CAT.replace("sg", "pl")]],
    ),
    "an output has all the roles of its type": (
        [
            """rule & [ INPUT.RELS < [ PRED "dog", ARG0 #x ] >,
                        OUTPUT.RELS < [ PRED "the", ARG0 #x, RSTR h ] > ]"""
        ],
        [RUN, DOG],
        [[RUN + " [ x NUM: sg ]", QUANTIFIER]],
    ),
    "an input gets the roles and properties of its types": (
        [DOG_TO_CAT],
        [RUN.replace("x3", "i3"), '"the" LBL: h7 ARG0: i3 RSTR: h8'],
        [[RUN + " [ x NUM: number ]", QUANTIFIER]],
    ),
    "a relation does not match an EP of an incompatible type": (
        [build_renaming_rule("the", "a").replace('"the"', '"the", ARG1 x')],
        [RUN, DOG, QUANTIFIER],
        [[RUN, DOG, QUANTIFIER]],
    ),
    "a filter does not match the EP that the input matched": (
        [DOG_TO_CAT.replace("INPUT", 'FILTER.RELS < [ PRED "dog" ] >, INPUT')],
        [RUN, DOG],
        [[RUN, CAT]],
    ),
    "an EQUAL variable that only the filter has prevents every match": (
        [DOG_TO_CAT.replace("INPUT", "FILTER.RELS < [ RSTR #h ] >, FLAGS.EQUAL < #h >, INPUT")],
        [RUN, DOG],
        [[RUN, DOG]],
    ),
}
BRIDGING_RULE = """rule & [ INPUT.RELS < [ PRED "the", RSTR #h ] >,
    CONTEXT.RELS < [ PRED "dog", LBL #h ] > ]"""


@pytest.fixture
def create_transferer(tmp_path):
    directories = (tmp_path / f"toy{index}" for index in itertools.count())

    def create_transferer(*rules, files=None, **options):
        directory = next(directories)
        config = write_transfer_toy(directory, *rules, **(files or {}))
        return Transferer(load_grammar(config), **options)

    return create_transferer


def assert_results(result, *expected):
    assert len(result.mrses) == len(expected), result.simplemrs()
    for actual, text in zip(result.mrses, expected, strict=True):
        assert are_isomorphic_lists([actual], [text]), result.simplemrs()


@pytest.mark.parametrize(("rules", "before", "after"), CASES.values(), ids=CASES)
def test_rules_give_the_results_of_ace(create_transferer, rules, before, after):
    result = create_transferer(*rules).transfer(build_mrs(*before))
    assert (result.status, result.complete) == ("ok", True)
    assert_results(result, *(build_mrs(*eps) for eps in after))


@pytest.mark.parametrize(("setting", "remaining"), [("yes", []), ("no", [QUANTIFIER])])
def test_qeq_bridge_lets_one_variable_match_both_sides(create_transferer, setting, remaining):
    files = {"config": f"transfer-qeq-bridge := {setting}."}
    result = create_transferer(BRIDGING_RULE, files=files).transfer(
        build_mrs(RUN, DOG, QUANTIFIER, hcons="h8 qeq h4")
    )
    assert_results(result, build_mrs(RUN, DOG, *remaining, hcons="h8 qeq h4"))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("input-vpm := inward.tdl. output-vpm := outward.tdl.", "COUNT: many"),
        ("input-vpm := inward.tdl.", "NUM: pl"),
        ("bidir-vpm := outward.tdl.", "COUNT: many"),
    ],
)
def test_vpms_map_the_input_and_the_results(create_transferer, settings, expected):
    files = {
        "config": settings,
        "inward": "COUNT : NUM\n one >> sg",
        "outward": "NUM : COUNT\n sg <> one\n pl <> many",
    }
    rule = DOG_TO_CAT.replace('"dog"', '"dog", ARG0.NUM sg').replace('"cat"', '"cat", ARG0.NUM pl')
    mrs = build_mrs(RUN, DOG.replace("NUM: sg", "COUNT: one GENDER: f"))
    result = create_transferer(rule, files=files).transfer(mrs)
    assert_results(result, build_mrs(RUN, CAT.replace("NUM: sg", expected)))


def test_prefix_is_added_to_inputs_and_output_symbols_keep_their_spelling(create_transferer):
    files = {"config": 'input-relation-prefix := "ja:".'}
    transferer = create_transferer(build_renaming_rule("ja:dog", "_Cat_n_rel"), files=files)
    [mrs] = transferer.transfer(build_mrs(RUN.replace('"', ""), DOG)).mrses
    assert [ep.symbol for ep in mrs.predications] == ['"ja:run"', '"_Cat_n_rel"']


def test_n_and_rules_select_results(create_transferer):
    rules, mrs = (DOG_OR_CAT, build_renaming_rule("dog", "fox")), build_mrs(RUN, DOG)
    first = create_transferer(*rules).transfer(mrs, 1)
    assert (first.status, first.complete) == ("ok", False)
    assert_results(first, build_mrs(RUN, CAT))
    assert_results(create_transferer(*rules, rules="rule1").transfer(mrs), build_mrs(RUN, FOX))
    with pytest.raises(EblError, match="no rule 'rule2'"):
        create_transferer(*rules, rules=["rule2"])


@pytest.mark.parametrize(("max_results", "status"), [(16, "ok"), (15, "limit"), (1, "limit")])
def test_max_results_truncates_alternatives_but_applies_later_rules(
    create_transferer, max_results, status
):
    rules = DOG_OR_CAT, build_renaming_rule("dog", "fox")
    result = create_transferer(*rules, max_results=max_results).transfer(build_mrs(*build_dogs(4)))
    assert (result.status, result.complete) == (status, status == "ok")
    assert len(result.mrses) == max_results
    assert "dog" not in "".join(result.simplemrs())


@pytest.mark.parametrize(
    ("rule", "limit", "reason"),
    [
        (DOG_OR_CAT, {"megabytes": 0.2}, "memory"),
        (DOG_OR_CAT, {"timeout": 0.02}, "time"),
        (SLOW_RULE, {"timeout": 0.02}, "time"),
    ],
    ids=["memory", "many results", "one search"],
)
def test_exhausted_limit_gives_no_partly_rewritten_result(create_transferer, rule, limit, reason):
    result = create_transferer(rule, **limit).transfer(build_mrs(*build_dogs(40)))
    assert (result.status, result.mrses, result.complete) == ("limit", (), False)
    assert reason in result.reason


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")
def test_keyboard_interrupt_ends_a_long_search(create_transferer):
    transferer, start_time = create_transferer(SLOW_RULE), time.monotonic()
    previous_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            transferer.transfer(build_mrs(*build_dogs(40)))
    finally:
        signal.signal(signal.SIGVTALRM, previous_handler)
    assert time.monotonic() - start_time < transferer.timeout / 2
    assert transferer.transfer(build_mrs(RUN, DOG)).status == "ok"


@pytest.mark.parametrize(("rule_type", "status"), [("rule", "error"), ("optional-rule", "limit")])
def test_non_terminating_rule_is_named(create_transferer, rule_type, status):
    rule = f'{rule_type} & [ CONTEXT.RELS < [ PRED "dog" ] >, OUTPUT.RELS < [ PRED "cat" ] > ]'
    result = create_transferer(rule).transfer(build_mrs(RUN, DOG))
    assert result.status == status
    assert "'rule0' keeps matching" in result.reason


@pytest.mark.parametrize(
    ("mrs", "reason"),
    [
        ("[ TOP: h0", "expected"),
        (build_mrs(DOG.replace("sg", "dual")), "x3: 'dual' is not a value of NUM"),
        (build_mrs(QUANTIFIER.replace("x3", "e3")), "e3: the sort 'e' does not unify"),
    ],
)
def test_invalid_input_is_an_error_result(create_transferer, mrs, reason):
    result = create_transferer(DOG_TO_CAT).transfer(mrs)
    assert (result.status, result.mrses) == ("error", ())
    assert reason in result.reason


def test_undefined_roles_properties_and_icons_pass_through(create_transferer):
    mrs = build_mrs(RUN + " ARG7: x3", DOG.replace("sg", "sg PERS: 3") + ' CARG: "K"')
    mrs = mrs[:-1] + "ICONS: < e2 topic x3 > ]"
    [actual] = create_transferer(DOG_TO_CAT).transfer(mrs).mrses
    assert are_isomorphic_lists([actual], [mrs.replace("dog", "cat")])
    assert [relation for _, relation, _ in actual.icons] == ["topic"]


def test_rule_that_can_never_match_is_reported_and_can_be_selected(create_transferer):
    rule = DOG_TO_CAT.replace("INPUT", "FILTER.RELS < [ RSTR #h ] >, FLAGS.SUBSUME < #h >, INPUT")
    [warning] = create_transferer(rule, rules="rule0").grammar.warnings
    assert "rules.mtr:2:1: 'rule0' has an EQUAL or SUBSUME variable" in warning


def test_invalid_rule_stops_the_grammar_from_loading(create_transferer):
    with pytest.raises(EblError, match=r"rules.mtr:2.*\n.*'plural' is not defined"):
        create_transferer(DOG_TO_CAT.replace('"cat"', '"cat", ARG0.NUM plural'))


def test_grammar_of_the_wrong_kind_is_rejected(create_transferer, toy):
    with pytest.raises(EblError, match="not a transfer grammar"):
        Transferer(toy())
    for processor_class in (Parser, Generator):
        with pytest.raises(EblError, match="this is a transfer grammar"):
            processor_class(create_transferer().grammar)

"""Tests of the chart generator on the toy grammar."""

import gc
import itertools
import sys
import time
import tracemalloc

import pytest

from ebl_nlg import Generator
from ebl_nlg.chart.options import Shortcuts
from tests.toys import (
    ADVERBS,
    build_adverb_mrs,
    build_intransitive_mrs,
    build_mrs,
    build_noun_eps,
    build_transitive_mrs,
)

ARTICLE = {
    "types": "det := category. bare := category.",
    "lexicon": """the := empty-word & [ ORTH < "the" >, CAT det ].
        cat := word & [ ORTH < "cat" >, CAT bare, KEY [ PRED "_cat_n_1", ARG0.NUM singular ] ].""",
    "rules": """article := binary &
        [ CAT np, CONT.HOOK #hook, ARGS < [ CAT det ], [ CAT bare, CONT.HOOK #hook ] > ].""",
}
TRIGGER = 't := transfer & [ CONTEXT.RELS <! [ PRED "~_cat_" ] !>, FLAGS.TRIGGER "the" ].'


def build_name_mrs(text):
    return build_mrs(
        f'named LBL: h4 ARG0: x3 CARG: "{text}"', "_sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3"
    )


@pytest.fixture(params=[Shortcuts(), Shortcuts.none()], ids=["optimised", "unoptimised"])
def generate_all(request):
    """Return a function that generates all strings, sorted, with or without optimisations."""

    def generate_all(grammar, mrs, **settings):
        result = Generator(grammar, shortcuts=request.param, **settings).generate(mrs, None)
        assert result.status == ("ok" if result.strings else "none")
        return sorted(result.strings)

    return generate_all


@pytest.mark.parametrize(
    ("mrs", "strings"),
    [
        (build_intransitive_mrs("fox", "pl"), ["Foxes slept"]),
        (build_intransitive_mrs("goose", ""), ["Geese slept", "Goose slept"]),
        (build_transitive_mrs("fox", "hen"), ["Fox saw hen"]),
        (build_transitive_mrs("hen", "fox"), ["Hen saw fox"]),
        (build_transitive_mrs("hen", "hen"), ["Hen saw hen"]),
        (build_name_mrs("Kim"), ["Kim slept"]),
        (build_name_mrs("Sandy"), []),
        (build_intransitive_mrs("hen", "sg", build_noun_eps("fox", variable=7)), []),
        (build_intransitive_mrs().replace("INDEX: e2", "INDEX: e2 [ e TENSE: pres ]"), []),
        (build_mrs(), []),
    ],
)
def test_generates_exactly_the_strings_that_realise_the_mrs(toy, generate_all, mrs, strings):
    assert generate_all(toy(), mrs) == strings


def test_trigger_word_can_be_used_twice(toy, generate_all):
    assert generate_all(toy(**ARTICLE, triggers=TRIGGER), build_transitive_mrs("cat", "cat")) == [
        "The cat saw the cat"
    ]


def test_a_word_without_eps_needs_a_trigger_whose_filter_does_not_match(toy, generate_all):
    filtered = TRIGGER.replace("FLAGS", 'FILTER.RELS <! [ PRED "_see_v_1" ] !>, FLAGS')
    assert generate_all(toy(**ARTICLE), build_intransitive_mrs("cat")) == []
    assert generate_all(toy(**ARTICLE, triggers=filtered), build_intransitive_mrs("cat")) == [
        "The cat slept"
    ]
    assert generate_all(toy(**ARTICLE, triggers=filtered), build_transitive_mrs("cat", "cat")) == []


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_ternary_rule_keeps_its_daughters_in_order(toy, generate_all, order):
    parts = [
        "CAT np, CONT.HOOK.INDEX #s",
        "CAT v, SUBJ #s, OBJ #o, CONT.HOOK #hook",
        "CAT np, CONT.HOOK.INDEX #o",
    ]
    daughters = [
        f"[ {parts[part]}, CONT.RELS [ LIST #r{index}, LAST #r{index + 1} ] ]"
        for index, part in enumerate(order)
    ]
    rule = f"""flat := sign & [ CAT s, ARGS < {", ".join(daughters)} >,
        CONT [ HOOK #hook, RELS [ LIST #r0, LAST #r3 ], HCONS <! !> ] ]."""
    flat = " ".join(["fox", "saw", "hen"][part] for part in order).capitalize()
    assert generate_all(toy(rules=rule), build_transitive_mrs()) == sorted({flat, "Fox saw hen"})


def test_a_rule_can_add_an_ep_and_a_qeq(toy, generate_all):
    rule = """ask := sign &
      [ CAT s,
        C-CONT.RELS <! #ep & [ PRED "ask", LBL #top, ARG0 #event, ARG1 #hole ] !>,
        CONT [ HOOK [ LTOP #top, INDEX #event ], RELS [ LIST < #ep . #eps >, LAST #end ],
               HCONS [ LIST < qeq & [ HARG #hole, LARG #label ] . #qeqs >, LAST #last ] ],
        ARGS < [ CAT s, CONT [ HOOK [ LTOP #label, INDEX #event ], RELS [ LIST #eps, LAST #end ],
                               HCONS [ LIST #qeqs, LAST #last ] ] ] > ]."""
    grammar = toy(rules=rule)
    eps = (
        build_noun_eps("hen"),
        "_sleep_v_1 LBL: h7 ARG0: e2 ARG1: x3",
        "ask LBL: h1 ARG0: e2 ARG1: h6",
    )
    assert generate_all(grammar, build_mrs(*eps, hcons="h6 qeq h7")) == ["Hen slept"]
    assert generate_all(grammar, build_mrs(*eps, hcons="h6 qeq h4")) == []
    assert generate_all(grammar, build_intransitive_mrs()) == ["Hen slept"]


def test_every_order_of_modifiers_is_found(toy, generate_all):
    orders = itertools.permutations(["a0", "a1", "a2", "a3"])
    expected = sorted(f"Hen slept {' '.join(order)}" for order in orders)
    assert generate_all(toy(**ADVERBS), build_adverb_mrs(4)) == expected


def test_other_roots_accept_a_fragment(toy, generate_all):
    fragment = "[ TOP: h0 INDEX: x3 RELS: < [ _hen_n_1 LBL: h1 ARG0: x3 ] > HCONS: < h0 qeq h1 > ]"
    assert generate_all(toy(), fragment) == []
    assert generate_all(toy(), fragment, roots=["root", "root_np"]) == ["Hen", "Hens"]


def test_blocked_entries_and_rules_are_not_used(toy, generate_all):
    lists = "generation-ignore-lexemes := a.tdl.\ngeneration-ignore-rules := b.tdl."
    grammar = toy(config=lists, a="FOX ; hen", b="plural-noun")
    assert generate_all(grammar, build_intransitive_mrs("fox")) == []
    assert generate_all(grammar, build_intransitive_mrs("hen", "")) == ["Hen slept"]


GROWING = "[ CAT #c, TALLY < + . #t >, ARGS < [ CAT #c, TALLY #t ] > ]"
TALLY = "sign :+ [ TALLY list ]. word :+ [ TALLY < > ]. binary :+ [ TALLY < > ]."


@pytest.mark.parametrize(
    "addition",
    [
        {"inflection": "again := unary & [ CAT n, ARGS < [ CAT n ] > ]."},
        {"inflection": "again := %suffix (* x) unary & [ CAT n, ARGS < [ CAT n ] > ]."},
        {"inflection": f"again := unary & {GROWING}.", "types": TALLY},
        {"rules": "again := unary & [ CAT vp, ARGS < [ CAT vp ] > ]."},
        {"rules": f"again := unary & {GROWING}.", "types": TALLY},
    ],
    ids=["lexical", "spelling", "growing lexical", "phrasal", "growing phrasal"],
)
def test_recursive_unary_rule_stops_at_default_limit(toy, addition):
    result = Generator(toy(**addition)).generate(build_intransitive_mrs(), None)
    assert (result.status, result.complete) == ("limit", False)
    assert "the rule 'again'" in result.reason
    assert "Hen slept" in result.strings


def test_a_word_without_eps_that_can_repeat_makes_the_result_incomplete(toy):
    rule = ARTICLE["rules"].replace("CAT bare", "CAT np")
    grammar = toy(**ARTICLE | {"rules": rule}, triggers=TRIGGER.replace("_cat_", "_hen_"))
    result = Generator(grammar).generate(build_intransitive_mrs(), None)
    assert "Hen slept" in result.strings
    assert not result.complete
    (note,) = result.notes
    assert "can repeat a word without EPs" in note


AUXILIARY = {
    "types": "aux := category. form := *top*. fin := form. base := form. sign :+ [ VFORM form ].",
    "lexicon": 'did := empty-word & [ ORTH < "did" >, CAT aux ].',
    "triggers": TRIGGER.replace("_cat_", "_sleep_").replace('"the"', '"did"'),
}


def build_auxiliary_rule(mother, head):
    return f"""aux-head := binary & [ {mother}, SUBJ #s, CONT.HOOK #h,
        ARGS < [ CAT aux ], [ {head}, SUBJ #s, CONT.HOOK #h ] > ]."""


@pytest.mark.parametrize(
    ("mother", "head"),
    [
        ("CAT vp", "CAT vp"),
        ("CAT #c", "CAT #c"),
        ("CAT vp, TALLY < + . #t >", "CAT vp, TALLY #t"),
    ],
    ids=["on a phrase", "on another auxiliary", "with a growing structure"],
)
def test_stacking_empty_auxiliary_ends_without_reaching_a_limit(toy, mother, head):
    types = AUXILIARY["types"] + "sign :+ [ TALLY list ]. word :+ [ TALLY < > ]."
    grammar = toy(**AUXILIARY | {"types": types}, rules=build_auxiliary_rule(mother, head))
    result = Generator(grammar).generate(build_intransitive_mrs(), None)
    assert (result.status, result.complete) == ("ok", False)
    assert {"Hen slept", "Hen did slept"} <= set(result.strings)
    (note,) = result.notes
    assert "can repeat a word without EPs" in note


def test_empty_auxiliary_that_only_narrows_its_complement_is_kept(toy):
    rule = build_auxiliary_rule("CAT vp, VFORM fin", "CAT vp, VFORM base")
    triggers = AUXILIARY["triggers"].replace("_sleep_", "_see_")
    result = Generator(toy(**AUXILIARY | {"triggers": triggers}, rules=rule)).generate(
        build_transitive_mrs(), None
    )
    assert (sorted(result.strings), result.complete) == (["Fox did saw hen", "Fox saw hen"], True)


@pytest.mark.parametrize("adverb_count", [25, 10])
def test_timeout_applies_to_chart_filling_and_unpacking(toy, adverb_count):
    generator = Generator(toy(**ADVERBS), timeout=0.3)
    start = time.process_time()
    result = generator.generate(build_adverb_mrs(adverb_count), None)
    assert time.process_time() - start < 3
    assert (result.status, result.complete) == ("limit", False)
    assert "time limit" in result.reason
    assert generator.generate(build_intransitive_mrs()).status == "ok"


@pytest.mark.parametrize("adverb_count", [25, 10])
def test_memory_limit_applies_to_chart_filling_and_unpacking(toy, adverb_count):
    generator = Generator(toy(**ADVERBS), megabytes=8)
    tracemalloc.start()
    try:
        result = generator.generate(build_adverb_mrs(adverb_count), None)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.status == "limit"
    assert "memory limit" in result.reason
    assert result.strings
    assert peak < 2 * 8 * 2**20
    assert generator.generate(build_intransitive_mrs()).status == "ok"


def test_unpacking_is_lazy_when_n_is_1(toy):
    generator = Generator(toy(**ADVERBS))
    result = generator.generate(build_adverb_mrs(10), 1)
    assert (result.status, len(result.strings), result.complete) == ("ok", 1, False)
    assert generator.grammar.context.unifier.unification_count < 100_000  # There are 10! strings.


def test_input_above_size_limit_is_rejected(toy):
    nouns = [build_noun_eps("hen", variable=10 + 2 * index) for index in range(300)]
    result = Generator(toy()).generate(build_mrs(*nouns))
    assert result.status == "error"
    assert "limit" in result.reason


def test_memory_use_is_constant_after_caches_are_warm(toy):
    generic = 'any-name := name & [ ORTH < "_" > ].'
    grammar = toy(
        top=f":begin :instance :status generic-lex-entry.\n{generic}\n:end :instance.",
        config="generic-les-for-semantic-index := any-name.\ngenerics-overwrite-orth := yes.",
    )
    generator, blocks = Generator(grammar), []
    for start in range(0, 3000, 1000):
        for index in range(start, start + 1000):
            renumbered = build_name_mrs(f"N{index % 500}").replace("x3", f"x{index % 97 + 10}")
            assert generator.generate(renumbered).strings == [f"N{index % 500} slept"]
            assert (
                generator.generate(build_intransitive_mrs(f"unknown{index % 50}")).status == "none"
            )
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[2] - blocks[1] < 200


def test_exceeding_word_form_limit_is_reported(toy):
    slots = " ".join(f"c{i} := category." for i in range(6))
    rules = [
        f"r{i}-{affix} := %suffix (* {affix}) unary & [ CAT c{i + 1}, ARGS < [ CAT c{i} ] > ]."
        for i in range(5)
        for affix in "abcdefgh"
    ]
    start = "start := unary & [ CAT c0, ARGS < [ CAT n ] > ]."
    generator = Generator(toy(types=slots, inflection="\n".join([start, *rules])))
    assert generator.generate(build_intransitive_mrs()).status == "ok"
    result = generator.generate(build_intransitive_mrs(), None)
    assert (result.status, result.strings) == ("limit", ["Hen slept"])
    assert "more than 20,000 forms" in result.reason


def test_exceeding_comparison_step_limit_marks_result_incomplete(toy):
    identical_eps = [f"_a0_a_1 LBL: h1 ARG0: i{10 + index} ARG1: e2" for index in range(10)]
    unrealisable_mrs = build_intransitive_mrs("hen", "sg", *identical_eps).replace(
        "h0 qeq h1", "h0 qeq h4"
    )
    result = Generator(toy(**ADVERBS), timeout=1).generate(unrealisable_mrs)
    assert (result.status, result.complete) == ("limit", False)
    assert "too many equal EPs" in result.reason


def test_labels_that_are_not_variables_give_no_result_and_no_crash(toy):
    assert (
        Generator(toy(config="semarg-type := hook.")).generate(build_intransitive_mrs()).status
        == "none"
    )

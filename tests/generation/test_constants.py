"""Entries without a constant are kept for an EP only if the constant has a source."""

from ebl_nlg import Generator
from tests.toys import build_mrs

NAMELESS_ENTRIES = "\n".join(
    f'blank{index} := name & [ ORTH < "blank{index}" > ].' for index in range(25)
)
NAMED_SUBJECT = 'named LBL: h4 ARG0: x3 CARG: "Kim"'
INTRANSITIVE_VERB = "_sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3"


def test_entries_without_constant_add_no_edges_for_a_name(toy):
    generator = Generator(toy(lexicon=NAMELESS_ENTRIES))
    assert generator.generate(build_mrs(NAMED_SUBJECT, INTRANSITIVE_VERB), None).strings == [
        "Kim slept"
    ]
    names = {edge.derivation.sign.name for edge in generator.realiser.chart_counters.initial_edges}
    assert names == {"kim", "slept"}


def test_entry_without_constant_is_kept_if_a_rule_supplies_it(toy):
    rule = """naming := unary & [ CAT np, ARGS < [ CAT n, KEY.CARG "Sandy" ] > ]."""
    entry = 'one := word & [ ORTH < "one" >, CAT n, KEY [ PRED "named", CARG string ] ].'
    generator = Generator(toy(lexicon=entry, rules=rule))
    mrs = build_mrs(NAMED_SUBJECT.replace("Kim", "Sandy"), INTRANSITIVE_VERB)
    assert generator.generate(mrs, None).strings == ["One slept"]


def test_entry_without_constant_is_kept_if_another_entry_supplies_it(toy):
    entries = """someone := name & [ ORTH < "someone" > ].
        napped := intransitive & [ ORTH < "napped" >, KEY.PRED "_nap_v_1", NAME "Sandy" ]."""
    grammar = toy(
        types="sign :+ [ NAME string ]. name :+ [ NAME #c, KEY.CARG #c ].",
        lexicon=entries,
        rules="subject-head :+ [ ARGS < [ NAME #c ], [ NAME #c ] > ].",
    )
    mrs = build_mrs(
        NAMED_SUBJECT.replace("Kim", "Sandy"), INTRANSITIVE_VERB.replace("sleep", "nap")
    )
    assert Generator(grammar).generate(mrs, None).strings == ["Someone napped"]


def test_entries_without_constant_do_not_exhaust_the_limits_of_all_strings(toy):
    blanks = "\n".join(
        f'blank{index} := name & [ ORTH < "blank{index}" > ].' for index in range(300)
    )
    grammar = toy(
        types="sign :+ [ NAME string ]. name :+ [ NAME #c, KEY.CARG #c ].",
        lexicon=blanks,
        rules="subject-head :+ [ ARGS < [ NAME #c ], [ NAME #c ] > ].",
    )
    mrs = build_mrs(
        NAMED_SUBJECT,
        "_see_v_1 LBL: h1 ARG0: e2 ARG1: x3 ARG2: x5",
        'named LBL: h6 ARG0: x5 CARG: "Kim"',
    )
    result = Generator(grammar, megabytes=8, all_derivations=True).generate(mrs, None)
    assert (result.status, result.strings) == ("ok", ["Kim saw Kim"])

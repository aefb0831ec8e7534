"""The accessibility filter is on only for searches in which it cannot lose a result."""

import pytest

from ebl_nlg import Generator
from tests.toys import build_intransitive_mrs, build_mrs, build_noun_eps, build_transitive_mrs

DEPICTIVE_MRS = build_transitive_mrs("fox", "hen", "_raw_a_1 LBL: h1 ARG0: i8 ARG1: x5")
DEPICTIVE_TYPES = "adv := category. sign :+ [ MOD *top*, XARG semarg ]."
DEPICTIVE_ENTRY = """raw := word &
    [ ORTH < "raw" >, CAT adv, XARG #x, KEY [ PRED "_raw_a_1", ARG1 #x ] ]."""
ADJUNCT_RULE = """adjunct := binary & [ CAT vp, SUBJ #s, CONT.HOOK #hook,
    ARGS < [ CAT vp, SUBJ #s, CONT #head & [ HOOK #hook & [ LTOP #label ] ] ],
           [ CAT adv, MOD #head, CONT.HOOK.LTOP #label ] > ]."""
LINKS = {
    "entry": {"lexicon": "raw :+ [ XARG #x, MOD.RELS.LIST.FIRST.ARG2 #x ]."},
    "phrasal rule": {
        "rules": "adjunct :+ [ ARGS < [ CONT.RELS.LIST.FIRST.ARG2 #x ], [ XARG #x ] > ]."
    },
    "whole relation": {
        "rules": """adjunct :+ [ ARGS < [ CONT.RELS.LIST.FIRST #key ], [ HEAD-KEY #key ] > ].""",
        "types": "sign :+ [ HEAD-KEY *top* ].",
        "lexicon": "raw :+ [ XARG #x, HEAD-KEY.ARG2 #x ].",
    },
}


def generate_all(grammar, mrs):
    """Return the sorted strings, and whether the filter was on."""
    generator = Generator(grammar)
    strings = sorted(generator.generate(mrs, None).strings)
    return strings, generator.realiser.chart_counters.uses_accessibility


def load_depictive_grammar(toy, additions):
    files = {"types": DEPICTIVE_TYPES, "lexicon": DEPICTIVE_ENTRY, "rules": ADJUNCT_RULE}
    return toy(
        **files | {name: f"{files.get(name, '')}\n{text}" for name, text in additions.items()}
    )


@pytest.mark.parametrize("link", LINKS)
def test_link_into_relation_list_disables_filter(toy, link):
    grammar = load_depictive_grammar(toy, LINKS[link])
    assert generate_all(grammar, DEPICTIVE_MRS) == (["Fox saw hen raw"], False)


def test_explicit_setting_keeps_filter_on_despite_link(toy):
    setting = {"config": "index-accessibility-filtering := yes."}
    grammar = load_depictive_grammar(toy, LINKS["entry"] | setting)
    assert generate_all(grammar, DEPICTIVE_MRS) == ([], True)


def test_filter_stays_on_for_inputs_that_do_not_use_the_linking_entry(toy):
    grammar = load_depictive_grammar(toy, LINKS["entry"])
    assert generate_all(grammar, build_transitive_mrs()) == (["Fox saw hen"], True)


def test_variable_passed_through_another_restricted_feature_disables_filter(toy):
    grammar = toy(config="generation-packing-restrictor := ORTH RELS HCONS SUBJ KEY.")
    assert generate_all(grammar, build_intransitive_mrs()) == (["Hen slept"], False)


def test_lexical_rule_that_reads_relation_list_is_applied_unrestricted(toy):
    grammar = toy(
        types="raised := category.",
        lexicon="""ran := word &
            [ ORTH < "ran" >, CAT raised, KEY [ PRED "_run_v_1", ARG0 event, ARG1 thing ] ].""",
        inflection="""lower := unary &
            [ CAT vp, SUBJ #x, ARGS < [ CAT raised, CONT.RELS.LIST.FIRST.ARG1 #x ] > ].""",
    )
    mrs = build_mrs(build_noun_eps("hen"), "_run_v_1 LBL: h1 ARG0: e2 ARG1: x3")
    assert generate_all(grammar, mrs) == (["Hen ran"], True)


def test_lexical_rule_that_identifies_key_relation_keeps_filter(toy):
    grammar = toy(inflection="singular-noun :+ [ ARGS < [ KEY #k, CONT.RELS.LIST.FIRST #k ] > ].")
    assert generate_all(grammar, build_intransitive_mrs()) == (["Hen slept"], True)

"""The MRS of a sign, where its structure is irregular. The expected results are ACE's."""

from ebl_nlg import Generator, Parser

# The mother's lists end after the subject's items, though the verb's items follow them.
EARLY_LAST_RULE = """truncating := sign &
  [ CAT s, CONT [ HOOK #hook, RELS [ LIST #r1, LAST #r2 ], HCONS [ LIST #h1, LAST #h2 ] ],
    ARGS < [ CAT n, CONT [ RELS [ LIST #r1, LAST #r2 ], HCONS [ LIST #h1, LAST #h2 ] ] ],
           [ CAT vp, CONT [ HOOK #hook, RELS.LIST #r2, HCONS.LIST #h2 ] ] > ]."""


def test_relations_after_the_last_of_a_difference_list_are_in_the_mrs(toy):
    readings = Parser(toy(rules=EARLY_LAST_RULE)).parse("hen slept", None).readings
    assert [[ep.predicate for ep in reading.mrs.predications] for reading in readings] == [
        ["_hen_n_1", "_sleep_v_1"]
    ] * 2


def test_value_with_features_is_not_a_property_but_their_values_are(toy):
    grammar = toy(
        types="tense :+ [ REMOTE bool ]. past :+ [ REMOTE + ].",
        semi="TENSE.REMOTE : REMOTE\n  * <> *",
    )
    [reading] = Parser(grammar).parse("hen slept", None).readings
    assert reading.mrs.variables[reading.mrs.index] == (("REMOTE", "+"),)
    assert Generator(grammar).generate(reading.mrs, None).strings == ["Hen slept"]

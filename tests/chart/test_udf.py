from delphin import derivation

from ebl_nlg import Generator, Parser
from ebl_nlg.export.generation_records import format_derivations
from tests.parsing_toys import AMBIGUOUS, SYNONYMS
from tests.toys import build_intransitive_mrs


def list_edges(udfs):
    """Return the id and the subtree, without ids, of each node."""
    trees = map(derivation.from_string, udfs)
    nodes = [node for tree in trees for node in (*tree.internals(), *tree.preterminals())]
    fields = "entity", "start", "end", "form", "daughters"
    return [(node.id, str(node.to_dict(fields))) for node in nodes if node.id is not None]


def assert_ids_identify_subtrees(udfs):
    edges = list_edges(udfs)
    ids, subtrees = map(set, zip(*edges, strict=True))
    assert len(ids) == len(subtrees) == len(set(edges)) < len(edges)


def test_readings_share_an_id_only_for_a_shared_subtree(toy):
    readings = Parser(toy(**AMBIGUOUS)).parse("Kim near hen near fox slept", None).readings
    assert_ids_identify_subtrees([reading.udf() for reading in readings])


def test_realisations_share_an_id_only_for_a_shared_subtree(toy):
    generator = Generator(toy(**SYNONYMS))
    assert_ids_identify_subtrees(
        format_derivations(generator.generate(build_intransitive_mrs(), None), generator)
    )


def test_generated_leaves_keep_the_letter_case_of_affixes(toy):
    rule = "plural-noun := %suffix (* -PL) noun-inflection & [ CONT.HOOK.INDEX.NUM plural ]."
    generator = Generator(toy(inflection=rule))
    result = generator.generate(build_intransitive_mrs("hen", "pl"))
    assert result.strings == ["Hen-pl slept"]
    assert '("hen-PL")' in format_derivations(result, generator)[0]

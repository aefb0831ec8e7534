import pytest

from ebl_nlg import Generator, Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import InputError, Location
from ebl_nlg.tdl.docstrings import extract_definition_text
from ebl_nlg.tools.browse.charts import list_generation_chart, list_parsing_chart
from ebl_nlg.tools.browse.derivations import DerivationInspector, list_forms
from tests.toys import ADVERBS, build_intransitive_mrs


def list_chart(grammar, text):
    return list_parsing_chart(Parser(grammar), text, ResourceLimiter())


def test_parsing_chart_has_the_reading_and_unifies_it_again(toy):
    grammar = toy()
    expected = repr(Parser(grammar).parse("hen slept").readings[0].derivation)
    chart, inspector = list_chart(grammar, "hen slept"), DerivationInspector(grammar)
    assert chart.units == ("hen", "slept")
    [edge] = [
        edge for edge in chart.filter_edges([0, 1], True) if repr(edge.derivation) == expected
    ]
    daughters = [chart.get_edge(edge_id).derivation for edge_id in edge.daughter_ids]
    host = inspector.find_host(edge.sign_names[0])
    assert inspector.unify_daughters(host, daughters).avm is not None
    assert inspector.unify_daughters(host, daughters[::-1]).clashes
    with pytest.raises(InputError, match="no edge 'x'"):
        chart.get_edge("x")


def test_chart_has_the_known_words_of_a_failed_parse(toy):
    chart = list_chart(toy(), "hen zzz")
    assert {edge.cover for edge in chart.edges.values()} == {1}


def test_edge_ids_survive_an_unrelated_edit(toy):
    expected = set(list_chart(toy(), "hen slept").edges)
    assert len(expected) > 2
    assert set(list_chart(toy(**ADVERBS), "hen slept").edges) >= expected


def test_generation_chart_has_the_string(toy):
    realiser = Generator(toy()).realiser
    chart = list_generation_chart(realiser, build_intransitive_mrs(), ResourceLimiter())
    edges = chart.filter_edges(range(len(chart.units)), True)
    assert ["hen", "slept"] in [list_forms(edge.derivation) for edge in edges]


@pytest.mark.parametrize(
    "definition",
    ['a := b & [ C.D < "x.", ... > ] ; Comment.\n """Text."""\n.', "a :=\n%suffix (!. !..)\nb."],
)
def test_definition_text_ends_at_its_own_dot(definition):
    text = f"x := y.\n{definition}\nz := y."
    assert extract_definition_text(text, Location("", 2, 1)) == definition

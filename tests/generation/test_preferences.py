import pytest

import ebl_nlg
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.semantics.formats import to_mrs
from tests.reference_answers import get_erg_config


@pytest.fixture(scope="module")
def erg(shared):
    grammar = ebl_nlg.load_grammar(get_erg_config(shared))
    return ebl_nlg.Parser(grammar, timeout=60), ebl_nlg.Generator(grammar, timeout=60)


@pytest.mark.parametrize(
    "sentence",
    [
        "Browne, a manager, arrived.",
        "The desk costs one dollar.",
        "The desk costs a dollar.",
        "Can you confirm the time?",
        "Did Browne arrive?",
        "When will Browne arrive?",
        "We meet at twelve thirty.",
        "Browne has the number.",
        "Browne hired the manager on Monday.",
        "The happier dog barked.",
    ],
)
def test_first_string_has_the_unmarked_form(erg, sentence):
    parser, generator = erg
    readings = parser.parse(sentence, 3).readings
    assert sentence in [
        text for reading in readings for text in generator.generate(reading.mrs).strings
    ]


def test_underspecified_force_gives_a_statement_first(erg):
    _, generator = erg
    mrs = """[ TOP: h0 INDEX: e2 [ e SF: prop-or-ques TENSE: past PROG: - PERF: - ] RELS: <
        [ proper_q LBL: h4 ARG0: x3 [ x NUM: sg ] RSTR: h5 BODY: h6 ]
        [ named LBL: h7 CARG: "Browne" ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
        HCONS: < h0 qeq h1 h5 qeq h7 > ]"""
    assert generator.generate(mrs).strings == ["Browne barked."]
    assert generator.generate(mrs.replace("prop-or-ques", "ques")).strings == ["Did Browne bark?"]


def test_chart_order_agrees_with_cost_of_each_tree(erg):
    parser, generator = erg
    mrs = parser.parse("Can you give the manager a dollar on Monday?", 1).readings[0].mrs
    derivations = generator.generate(mrs, 12).derivations
    task = generator.realiser.start_task(to_mrs(mrs), ResourceLimiter())
    model = task.preferences.select_model(task.semantics)
    costs = [task.preferences.compute_cost(tree, model, {}) for tree in derivations]
    assert len(costs) > 2
    assert costs == pytest.approx([tree.cost for tree in derivations], abs=1e-3)
    assert costs == pytest.approx(sorted(costs), abs=1e-2)


def test_day_of_month_is_in_digits_and_an_hour_is_not():
    grammar = ebl_nlg.load_grammar()
    for sentence in ("The seminar starts on March 12.", "The office opens at ten."):
        mrs = ebl_nlg.Parser(grammar).parse(sentence, 1).readings[0].mrs
        assert ebl_nlg.Generator(grammar).generate(mrs).strings == [sentence]

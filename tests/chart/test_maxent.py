import re

import pytest

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.parser import Parser
from ebl_nlg.grammar.grammar import load_grammar
from tests.parsing_toys import AMBIGUOUS
from tests.toys import build_intransitive_mrs

SENTENCE = "hens near Kim near Kim slept"
LEFT_BRANCHING = "(subject-head (noun-place (noun-place"


def load_grammar_with_model(toy, *features):
    lines = [f"({index}) {feature} {{0 0 0 0}} [0 0]" for index, feature in enumerate(features)]
    return toy(**AMBIGUOUS, config="maxent-model := model.tdl.", model="\n".join(lines))


@pytest.mark.parametrize("weight", [2.0, -2.0])
@pytest.mark.parametrize(
    "feature",
    [
        "[1 (0) noun-place noun-place place]",
        "[1 (1) noun-place noun-place plural-noun place]",
        "[1 (2) ^ subject-head noun-place noun-place place]",
    ],
)
def test_feature_weight_determines_best_reading(toy, feature, weight):
    best = Parser(load_grammar_with_model(toy, f"{feature} {weight}")).parse(SENTENCE).readings[0]
    assert repr(best.derivation).startswith(LEFT_BRANCHING) == (weight > 0)
    assert best.score == max(weight, 0)


def test_a_word_scores_as_its_type_over_its_inflected_form(toy):
    grammar = load_grammar_with_model(toy, '[1 (0) noun "hens"] 1.5', '[1 (0) noun "hen"] 4e-1')
    scores = [Parser(grammar).parse(f"{word} slept").readings[0].score for word in ("hens", "hen")]
    assert scores == pytest.approx([1.5, 0.4])


def test_node_scores_include_non_local_features(toy):
    grammar = load_grammar_with_model(
        toy,
        '[1 (0) noun "hens"] 1.5',
        '[1 (0) noun "hen"] 0.4',
        "[1 (1) subject-head plural-noun noun] 2",
        '[1 (2) ^ subject-head intransitive "slept"] 8',
    )
    [reading] = Parser(grammar).parse("hens slept").readings
    scores = {name: float(text) for name, text in re.findall(r"\(\d+ (\S+) (\S+)", reading.udf())}
    assert scores == {"subject-head": 11.5, "plural-noun": 3.5, "hen": 1.5, "slept": 8}
    assert reading.score == pytest.approx(11.5)


@pytest.mark.parametrize("feature", ["[1 (0) {0} noun]", "[1 (2) ^ subject-head {0} noun]"])
@pytest.mark.parametrize(("rule", "text"), [("plural", "Hens slept"), ("singular", "Hen slept")])
def test_model_ranks_realisations(toy, feature, rule, text):
    grammar = load_grammar_with_model(toy, feature.format(f"{rule}-noun") + " 1.0")
    assert Generator(grammar).generate(build_intransitive_mrs("hen", None)).strings == [text]


def test_scores_match_ace(shared):
    parser = Parser(load_grammar(shared / "grammars" / "zhong" / "cmn" / "zhs"))
    scores = [reading.score for reading in parser.parse("在 这儿 ！", None).readings]
    assert scores == pytest.approx([1.295539, -0.427615, -0.634716, -1.521818], abs=1e-5)

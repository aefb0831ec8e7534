import tarfile

import pytest
from delphin import derivation
from delphin.codecs import simplemrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import FORMATS
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.semantics.formats import to_mrs
from tests.parsing_toys import AMBIGUOUS
from tests.reference_answers import (
    OTHER_GRAMMARS,
    compare_parse_rows,
    compare_with_gold,
    count_round_trips,
    read_parse_rows,
    read_profile_sentences,
)


def build_ambiguous_sentence(modifier_count):
    return "Kim " + "near Kim " * modifier_count + "slept"


def test_complete_is_true_only_with_all_readings(toy):
    parser = Parser(toy(**AMBIGUOUS))
    results = [parser.parse(build_ambiguous_sentence(3), n) for n in (1, 4, 9, None)]
    assert [(len(r.readings), r.complete) for r in results] == [
        (1, False),
        (4, False),
        (5, True),
        (5, True),
    ]


def test_uncovered_words_are_reported(toy):
    result = Parser(toy()).parse("Stoats saw Kims")
    assert (result.status, result.uncovered) == ("none", ("Stoats", "Kims"))
    assert result.reason == "the lexicon does not cover 'Stoats', 'Kims'"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "no words"), ("a" * 3000, "2,000 characters"), ("a " * 200, "200 tokens")],
)
def test_empty_or_oversized_input_gives_error_status(toy, text, cause):
    result = Parser(toy()).parse(text)
    assert result.status == "error"
    assert cause in result.error


@pytest.mark.parametrize(
    ("limit", "name"), [({"timeout": 1}, "time"), ({"megabytes": 5}, "memory")]
)
def test_limit_returns_partial_readings_with_limit_status(toy, limit, name):
    grammar = toy(**AMBIGUOUS, config="parsing-packing-restrictor := ORTH RELS HCONS.")
    result = Parser(grammar, **limit).parse(build_ambiguous_sentence(14), None)
    assert (result.status, result.complete) == ("limit", False)
    assert name in result.limit
    assert result.readings


def test_zero_n_raises(toy):
    with pytest.raises(EblError, match="at least 1"):
        Parser(toy()).parse("Kim slept", 0)


@pytest.mark.parametrize("name", ["simplemrs", "mrs-json", "dmrs", "dmrs-json"])
def test_each_mrs_format_round_trips(toy, name):
    reading = Parser(toy()).parse("Kim saw geese").readings[0]
    predications = to_mrs(FORMATS[name](reading)).predications
    assert [(ep.predicate, ep.constant) for ep in predications] == [
        ("named", "Kim"),
        ("_see_v_1", None),
        ("_goose_n_1", None),
    ]


def test_pydelphin_reads_the_derivation(toy):
    tree = derivation.from_string(Parser(toy()).parse("Kim saw geese").readings[0].udf())
    assert tree.entity == "root"
    assert [(node.entity, node.start, node.end) for node in tree.preterminals()] == [
        ("kim", 0, 1),
        ("saw", 1, 2),
        ("goose", 2, 3),
    ]
    assert [leaf.form for leaf in tree.terminals()] == ["Kim", "saw", "geese"]


def test_reading_keeps_labels_and_spans_after_next_parse(shared):
    parser = Parser(load_grammar(shared / "erg" / "grammar"), labels=True)
    reading = parser.parse("It rained.").readings[0]
    parser.parse("Zork arrived.")
    assert reading.tree == '("S" ("NP-X" ("it")) ("VP" ("VP" ("V" ("rained"))) ("PT" ("."))))'
    gapped = parser.parse("Whose dog barked?", None).readings
    assert any(
        '("S/N" ("VP" ("VP" ("V" ("barked")))' in gapped_reading.tree for gapped_reading in gapped
    )
    for mrs in (reading.to_delphin(), simplemrs.decode(reading.simplemrs())):
        assert [(ep.predicate, ep.cfrom, ep.cto) for ep in mrs.rels] == [("_rain_v_1", 3, 9)]


def assert_all_agree(counts):
    assert counts["same number"] == counts["rows"] > 0
    assert counts["same MRSs"] == counts["listed"]


@pytest.mark.parametrize("name", OTHER_GRAMMARS)
def test_real_grammars_give_the_readings_of_ace(shared, name):
    rows = read_parse_rows(shared / "grammars" / name / "parse.jsonl", 4)
    assert_all_agree(compare_parse_rows(shared / "grammars" / OTHER_GRAMMARS[name], rows))


def test_matrix_grammars_give_the_readings_of_ace(shared, tmp_path):
    with tarfile.open(shared / "matrix.tar.xz") as archive:
        reference_paths = sorted(
            name for name in archive.getnames() if name.endswith("/parse.jsonl")
        )[::40]
        directories = tuple(name.removesuffix("parse.jsonl") for name in reference_paths)
        members = [member for member in archive if member.name.startswith(directories)]
        archive.extractall(tmp_path, members, filter="data")
    assert reference_paths
    for name in reference_paths:
        assert_all_agree(
            compare_parse_rows((tmp_path / name).parent, read_parse_rows(tmp_path / name))
        )


def test_erg_finds_gold_mrs_and_matches_ace_reading_counts(shared):
    counts = compare_with_gold(shared / "erg", "mrs")
    assert counts["gold for us"] == counts["gold for ACE"] > 100
    assert counts["same number"] >= 0.95 * counts["rows"]


def test_the_bundled_grammar_parses_and_regenerates_most_of_a_test_suite(shared):
    assert count_round_trips(read_profile_sentences(shared / "erg" / "treebanks" / "mrs")) >= 60

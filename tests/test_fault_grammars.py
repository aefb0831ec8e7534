"""Small grammars that each have one unusual property, against ACE's recorded results."""

import tarfile
from pathlib import PurePosixPath

import pytest

from ebl_nlg import Generator, Parser, load_grammar, train
from ebl_nlg.semantics.simplemrs import decode
from tests.conftest import SHARED_DIRECTORY
from tests.reference_answers import (
    are_isomorphic_lists,
    filter_comparable,
    read_generation_rows,
    read_parse_rows,
    unpack_archive,
)

ARCHIVE = SHARED_DIRECTORY / "faults" / "grammars.tar.xz"


def list_grammar_names():
    if not ARCHIVE.is_file():
        return ["missing"]  # The `shared` fixture reports it.
    with tarfile.open(ARCHIVE) as archive:
        paths = map(PurePosixPath, archive.getnames())
        return sorted(path.parent.name for path in paths if path.name == "generate.jsonl")


def list_other_constants(mrss):
    eps = [ep for mrs in mrss for ep in mrs.predications]
    return sorted((ep.predicate, ep.other_constants) for ep in eps if ep.other_constants)


def assert_same_mrss(actual, expected):
    assert list_other_constants(actual) == list_other_constants(expected)
    if not list_other_constants(expected):  # PyDelphin cannot compare a constant that is no CARG.
        assert are_isomorphic_lists(actual, expected)


@pytest.fixture(scope="module")
def grammars_directory(shared, tmp_path_factory):
    return unpack_archive(ARCHIVE, tmp_path_factory.mktemp("faults") / "grammars")


@pytest.mark.parametrize("name", list_grammar_names())
def test_results_equal_those_of_ace(grammars_directory, name):
    directory = grammars_directory / name
    grammar = load_grammar(directory)
    parse_rows = read_parse_rows(directory / "parse.jsonl")
    generation_rows = filter_comparable(read_generation_rows(directory))
    assert parse_rows or generation_rows
    for row in parse_rows:
        readings = Parser(grammar).parse(row["text"], None).readings
        assert len(readings) == row["readings"], row["text"]
        if len(row["mrs"]) == len(readings):
            assert_same_mrss([reading.mrs for reading in readings], list(map(decode, row["mrs"])))
    for row in generation_rows:
        result = Generator(grammar).generate(row["mrs"], None)
        assert (result.status, sorted(result.strings)) == (row["status"], row["ace"]), row["name"]


@pytest.mark.parametrize("count", [1, 50])
def test_word_forms_are_built_only_as_needed(grammars_directory, count):
    directory = grammars_directory / "many-forms"
    grammar, [row] = load_grammar(directory), read_generation_rows(directory)
    result = Generator(grammar).generate(row["mrs"], count)
    assert (result.status, len(set(result.strings))) == ("ok", count)
    assert Parser(grammar).parse(result.strings[-1]).readings


def test_top_has_no_handle_constraint_when_top_hcons_type_is_none(grammars_directory):
    parser = Parser(load_grammar(grammars_directory / "conf-ltop-none"))
    mrs = parser.parse("the foxs yawn").readings[0].mrs
    assert [relation for _, relation, _ in mrs.hcons] == ["qeq"]
    assert mrs.top not in mrs.hcons[0]


@pytest.mark.parametrize(("mode", "count"), [("template", None), ("auto", 4)])
def test_templates_respect_copied_orthography(grammars_directory, tmp_path, mode, count):
    directory = grammars_directory / "template-spelling"
    grammar, [row] = load_grammar(directory), read_generation_rows(directory)
    (tmp_path / "corpus.mrs").write_text(row["mrs"], encoding="utf-8")
    generator = Generator(grammar, train(grammar, [tmp_path / "corpus.mrs"]), mode=mode)
    result = generator.generate(row["mrs"], count)
    assert (result.route, sorted(result.strings)) == ("template", row["ace"])

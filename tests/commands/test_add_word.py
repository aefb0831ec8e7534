import shutil

import pytest
from click.testing import CliRunner

import ebl_nlg
from ebl_nlg.commands.main import group
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.tools.add_word.editing import add_word
from ebl_nlg.tools.add_word.entries import build_entry
from ebl_nlg.tools.add_word.templates import read_word_templates

BUNDLED = get_bundled_directory("grammars") / "english"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "english")


@pytest.fixture(scope="module")
def build():
    grammar, templates = ebl_nlg.load_grammar(), read_word_templates(BUNDLED).parts_of_speech
    return lambda word, part_of_speech: build_entry(grammar, word, part_of_speech, templates)


def read_added_files(directory):
    return [path.read_bytes() for path in sorted(directory.glob("lexicon/added-*"))]


def test_added_words_parse_and_regenerate_with_their_onset_and_forms(copy):
    for arguments in (["heiress", "person-noun"], ["outrun", "verb"]):
        result = CliRunner().invoke(group, ["add-word", *arguments, "-g", str(copy)])
        assert result.exit_code == 0, result.output
    assert result.output.endswith("; Forms: outruns, outran, outrun, outrunning\n")
    grammar = ebl_nlg.load_grammar(copy)
    mrs = ebl_nlg.Parser(grammar).parse("An heiress outran Kim.").readings[0].mrs
    assert {"_heiress_n_1", "_outrun_v_1"} <= {ep.predicate for ep in mrs.predications}
    assert list(ebl_nlg.Generator(grammar).generate(mrs, None).strings) == [
        "An heiress outran Kim."
    ]


@pytest.mark.parametrize(
    ("word", "part_of_speech", "expected_text", "expected_forms"),
    [
        ("unicorn", "noun", "ONSET consonant", []),
        ("bread loaf", "noun", 'ORTH < "bread", "loaf" >', ["loaves plural-noun loaf"]),
        ("gravel", "mass-noun", "mass-noun", []),
        (
            "glum",
            "adjective",
            "by-suffix",
            ["glummer comparative glum", "glummest superlative glum"],
        ),
        ("ornamental", "adjective", "by-more, ONSET vowel", []),
        ("briskly", "adverb", "manner-adverb", []),
    ],
)
def test_entry_has_the_inferred_values(word, part_of_speech, expected_text, expected_forms, build):
    entry = build(word, part_of_speech)
    assert expected_text in entry.definition
    assert entry.irregular_forms == expected_forms


@pytest.mark.parametrize(
    ("word", "part_of_speech", "message"),
    [
        ("chair", "noun", "already has the entry chair_n"),
        ("sleep", "verb", "already has 'sleep' with the predicate _sleep_v_1"),
        ('wug" ].', "noun", "letters or digits"),
        ("", "noun", "letters or digits"),
        ("wug", "pronoun", "must be one of noun, .*got 'pronoun'"),
    ],
)
def test_invalid_or_listed_word_is_rejected(word, part_of_speech, message, build):
    with pytest.raises(ebl_nlg.EblError, match=message):
        build(word, part_of_speech)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("word-templates.toml", "count-noun", "no-such-type", "no-such-type"),
        ("word-templates.toml", '"NNS"', '"PLURAL"', "invalid word templates"),
        ("word-templates.toml", "forms-file", "other-file", "'forms-file' is missing"),
        ("word-templates.toml", "added-words.tdl", "nouns.tdl", "was not overwritten"),
        ("english.tdl", ':include "lexicon/added-words".', "", "does not include this file"),
    ],
)
def test_error_in_the_grammar_leaves_its_files_unchanged(name, old, new, message, copy):
    path = copy / name
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ebl_nlg.EblError, match=message):
        add_word(copy, "loaf", "noun")
    assert read_added_files(copy) == read_added_files(BUNDLED)

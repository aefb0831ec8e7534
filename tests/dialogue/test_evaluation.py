import csv
from pathlib import Path

import nltk
import pytest
import sacrebleu
from nltk.corpus.reader import WordNetCorpusReader
from nltk.corpus.util import LazyCorpusLoader

from ebl_nlg.dialogue import (
    Triple,
    evaluate,
    metrics,
    mine_references,
    read_references,
    tally_judgements,
    write_pairs,
    write_references,
)
from ebl_nlg.errors import InputError

TRIPLE = Triple("Hello.", "How are you?", "I am fine, thank you.")
MINED_TEXTS = ["I am very well, thank you.", "=1+1; fine, I am", "Go away."]


def fill_last_column(path, get_value, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    with path.open("w", encoding="utf-8", newline="") as stream:
        filled = ([*row[:-1], get_value(row)] for row in rows)
        csv.writer(stream, delimiter=delimiter).writerows([["Title"], [], header, *filled])


@pytest.fixture
def csv_path(tmp_path):
    write_references(tmp_path / "references.csv", [(TRIPLE, text) for text in MINED_TEXTS])
    return tmp_path / "references.csv"


def test_mining_requires_a_similar_message_and_prefers_a_similar_response():
    dialogues = [
        ["How are you?", "Go away."],
        ["How are you?", "I am fine, thank you."],
        ["How are you today?", "I am fine."],
        ["Nice weather", "I am fine, thank you very much."],
    ]
    assert [text for _, text in mine_references([TRIPLE], dialogues)] == ["I am fine.", "Go away."]
    assert next(mine_references([TRIPLE], dialogues, alpha=0))[1] == "Go away."


def test_formula_like_text_is_escaped_and_round_trips(csv_path):
    assert "'=1+1" in csv_path.read_text(encoding="utf-8")
    assert read_references([csv_path], pytest.fail).get_texts(TRIPLE) == [
        TRIPLE.response,
        *MINED_TEXTS,
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_only_references_rated_four_or_more_are_kept(csv_path, delimiter):
    ratings, errors = iter(["4,5", "3", "great"]), []
    fill_last_column(csv_path, lambda _: next(ratings), delimiter)
    references = read_references([csv_path], errors.append)
    assert references.get_texts(TRIPLE) == [TRIPLE.response, MINED_TEXTS[0]]
    assert (references.rated, references.unrated, references.rejected) == (1, 0, 1)
    assert list(map(str, errors)) == [
        f"{csv_path}:6: the rating 'great' is not a number from 1 to 5"
    ]


def test_bleu_matches_sacrebleu_and_unrated_references_are_labelled(csv_path):
    response = "I am very well, and you?"
    evaluation = evaluate(
        [TRIPLE], {"system": [response]}, read_references([csv_path], pytest.fail)
    )
    streams = [[text] for text in (TRIPLE.response, *MINED_TEXTS)]
    expected = sacrebleu.corpus_bleu([response], streams, lowercase=True).score
    assert evaluation.rows[0].bleu.value == pytest.approx(expected)
    assert evaluation.rows[1].system == "leave one out (unrated references)"
    assert 0 < evaluation.rows[1].bleu.value < 100
    assert "3 unrated" in str(evaluation)


def test_decomposed_accents_match_composed_ones():
    triple = Triple("", "Where?", "At the caf\u00e9 on the corner.")
    [row] = evaluate([triple], {"system": ["At the cafe\u0301 on the corner."]}).rows
    assert row.bleu.value == pytest.approx(100)


def test_meteor_matches_stems():
    [row] = evaluate([Triple("", "Well?", "dogs barked")], {"system": ["dog barks"]}).rows
    assert row.meteor.value == pytest.approx(100 * (1 - 0.5 * 0.5**3))


def write_wordnet(directory):
    """One synset, in the form of WordNet's own files."""
    directory.mkdir(parents=True)
    contents = dict.fromkeys(WordNetCorpusReader._FILES, "") | {
        "lexnames": "00 noun.artifact 1\n",
        "data.noun": "00000000 00 n 02 car 0 auto 0 000 | a vehicle\n",
        "index.noun": "auto n 1 0 1 0 00000000\ncar n 1 0 1 0 00000000\n",
    }
    for name, content in contents.items():
        (directory / name).write_bytes(content.encode())


@pytest.mark.filterwarnings("ignore:The multilingual functions")
@pytest.mark.parametrize(
    ("installed", "title", "score"), [(True, "METEOR", 93.75), (False, "METEOR, no synonyms", 25)]
)
def test_meteor_matches_synonyms_only_with_wordnet_and_title_shows_it(
    tmp_path, monkeypatch, installed, title, score
):
    if installed:
        write_wordnet(tmp_path / "corpora" / "wordnet")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    unloaded = LazyCorpusLoader("wordnet", WordNetCorpusReader, None)
    monkeypatch.setitem(vars(metrics), "wordnet", unloaded)
    evaluation = evaluate([Triple("", "What?", "my car")], {"system": ["my auto"]})
    assert evaluation.meteor_title == title
    assert evaluation.rows[0].meteor.value == pytest.approx(score)


def test_blind_pairs_omit_system_names_and_tally_recovers_them(tmp_path):
    csv_path, key_path = tmp_path / "pairs.csv", tmp_path / "key"
    triples = [Triple("", f"Question {number}?", "") for number in range(9)]
    system_responses = {"polite": ["Yes, please."] * 8 + ["Same."], "curt": ["No."] * 8 + ["Same."]}
    assert write_pairs(csv_path, key_path, triples, system_responses) == 8
    text = csv_path.read_text(encoding="utf-8")
    assert "polite" not in text
    assert text.count('please.",No.') == 4
    with pytest.raises(InputError, match="no pair is judged"):
        tally_judgements([csv_path], key_path, pytest.fail)
    overrides = {"Question 0?": "Tie", "Question 1?": ""}
    fill_last_column(csv_path, lambda row: overrides.get(row[2], "b" if row[3] == "No." else "A"))
    actual = tally_judgements([csv_path], key_path, pytest.fail)
    assert (actual.systems, actual.wins, actual.ties) == (("polite", "curt"), (6, 0), 1)
    assert (actual.unjudged, actual.preference.value) == (1, pytest.approx(100 * 6.5 / 7))


def test_format_1_key_loads(tmp_path):
    csv_path = tmp_path / "judged.csv"
    csv_path.write_text("id,better\nkd1afe7be9a11,B\nk97554af6a417,A\n")
    actual = tally_judgements([csv_path], Path(__file__).with_name("format-1.key"), pytest.fail)
    assert (actual.systems, actual.wins) == (("polite", "curt"), (2, 0))

"""What the bundled grammar accepts and rejects. All the sentences are model-written."""

import pytest

from ebl_nlg.files import get_bundled_directory

CONSTRUCTIONS = {
    "title": "Dr. Okafor called Ms. Lee.",
    "comparative": "The train is more expensive than the bus.",
    "measured comparative": "The order arrived two days earlier.",
    "gerund": "Hiring a contractor would be faster.",
    "measure phrase": "The screen is 27 inches wide.",
    "too with a gap": "The box is too heavy to carry.",
    "too without a gap": "Kim is too busy to come.",
    "appositive": "Our manager, Elena Petrova, starts on Monday.",
    "final appositive": "I met the manager, Kim.",
    "adjective list": "The printer is old, slow, and expensive.",
    "verb phrase list": "Kim called, waited and left.",
    "adverb list": "Kim works quickly, quietly and safely.",
    "prepositional list": "We can meet on Monday, on Tuesday or in June.",
    "joined nouns": "Please select a date and time.",
    "joined verbs": "Please sign and return the form.",
    "joined numbers": "We need two or three more days.",
    "reply": "Yes, I can.",
    "headline": "Payment received.",
    "unknown words": "The glorpy wugs were blicked frobly.",
    "unknown verb in a question": "Did Kim blick the wug?",
    "unknown verb in a command": "Blick the wug.",
    "adjacent names": "Give Zanele Thabo's file.",
    "joined possessors": "Kim and Sandy's order is late.",
    "identifier after a determiner": "Your ticket #4521 was closed.",
    "identifier before a modifier": "Flight BA123 to Paris is delayed.",
    "demonstrative with one": "This 1 form is ready.",
    "inversion after an opener": "On Monday, does Kim have a meeting?",
}
UNGRAMMATICAL = """\
The manager call.
Kim bought 3 chair.
Kim bought 1 chairs.
Kim bought a invoice.
This 40 forms were signed.
The wugs blicks.
The printer is cheap than the scanner.
The printer is more cheap.
We booked a cheaper than the hall room.
The box is too heavy carry.
Kim avoided to call.
Kim let me to leave.
The meeting is on 2026.
The meeting is in June 1, 2026.
The meeting is on 3:30 pm.
Dr. called.
The printer is old slow and expensive.
Kim has took the report.
We need a furniture.
Thanks for to call.
Here are the report.
Kim is ten late.
Kim called unfortunately.
Our manager, Kim starts on Monday.
That're fine.
""".splitlines()


def read_corpus(name):
    return (get_bundled_directory("corpora") / name).read_text("utf-8").splitlines()


@pytest.mark.parametrize("name", ["coverage-1.txt", "coverage-2.txt", "coverage-3.txt"])
def test_at_least_95_percent_of_a_sample_regenerates_from_the_best_reading(name, regenerate):
    sample = read_corpus(name)[::3]
    failures = [sentence for sentence in sample if sentence not in regenerate(sentence)]
    assert len(sample) == 100
    assert len(failures) <= 5, failures


@pytest.mark.parametrize("sentence", CONSTRUCTIONS.values(), ids=CONSTRUCTIONS)
def test_construction_regenerates_from_the_best_reading(sentence, regenerate):
    assert sentence in regenerate(sentence)


@pytest.mark.parametrize("sentence", UNGRAMMATICAL)
def test_ungrammatical_sentence_has_no_reading(sentence, parser):
    assert parser.parse(sentence).status == "none"


def test_at_most_a_tenth_of_the_training_corpus_is_ambiguous(parser):
    sentences = read_corpus("corpus.txt")
    counts = [len(parser.parse(sentence, None).readings) for sentence in sentences]
    assert min(counts) == 1
    assert sum(count > 1 for count in counts) <= len(sentences) / 10


def test_lexicon_has_at_least_3000_single_words(parser):
    lexicon = parser.grammar.lexicon
    words = [
        word
        for word, entry_ids in lexicon.ids_by_first_word.items()
        if word.isalpha() and not all(map(lexicon.remaining_words.get, entry_ids))
    ]
    assert len(words) >= 3000

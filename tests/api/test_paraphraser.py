import time

from ebl_nlg import Generator, Item, Paraphraser, Parser, load_grammar, train
from ebl_nlg.errors import Location
from tests.parsing_toys import SYNONYMS


def create_paraphraser(grammar, subgrammar=None):
    return Paraphraser(Parser(grammar, subgrammar), Generator(grammar, subgrammar))


def test_paraphrases_exclude_the_input_sentence(toy):
    result = create_paraphraser(toy(**SYNONYMS)).paraphrase("kim  SLEPT")
    assert (result.status, sorted(result.strings)) == ("ok", ["Kim dozed", "Kim napped"])


def test_paraphrase_falls_back_when_subgrammar_gives_only_the_input(toy):
    lexicon = 'dozed := doze & [ ORTH < "dozed" >, KEY [ PRED "_sleep_v_1", ARG0.TENSE past ] ].'
    grammar = toy(types="doze := intransitive.", lexicon=lexicon)
    subgrammar = train(grammar, [Item(1, Location("x"), text="Kim slept")])
    assert create_paraphraser(grammar, subgrammar).paraphrase("Kim slept", 1).strings == [
        "Kim dozed"
    ]


def test_result_without_paraphrases_has_reason(toy):
    reasons = [
        create_paraphraser(toy()).paraphrase(text).reason for text in ("Kim slept", "Kim ran")
    ]
    assert reasons == [
        "the grammar has no other realisation of this sentence",
        "the lexicon does not cover 'ran'",
    ]


def test_one_timeout_covers_parse_and_all_readings(shared):
    grammar = load_grammar()
    parser, generator = Parser(grammar, timeout=0.3), Generator(grammar, timeout=0.3)
    text = (shared / "faults" / "many-readings.txt").read_text(encoding="utf-8").strip()
    assert len(Parser(grammar).parse(text, 10).readings) == 10
    start_time = time.monotonic()
    result = Paraphraser(parser, generator, readings=10).paraphrase(text)
    assert time.monotonic() - start_time < 1.5
    assert (result.status, result.reason) == ("limit", "the time limit of 0.3 s was reached")


def test_next_reading_is_used_when_best_gives_no_string(shared):
    result = create_paraphraser(load_grammar(shared / "erg" / "grammar")).paraphrase(
        'Kim bought the "book".'
    )
    assert result.status == "ok"
    assert "The book was bought by Kim." in result.strings


def test_rule_that_feeds_itself_on_vacuous_words_does_not_exhaust_the_timeout(zhong):
    paraphraser = Paraphraser(Parser(zhong, timeout=5), Generator(zhong, timeout=5))
    result = paraphraser.paraphrase("他 在 宿舍 。", 10)
    assert (result.status, result.strings) == ("limit", ["他 在 宿舍 了 。"])
    assert "'abua-olr' feeds itself" in result.reason

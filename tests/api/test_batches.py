import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ebl_nlg import Batch, EblError, Generator, Item, Parser, Workers, train
from ebl_nlg.errors import Location
from tests.parsing_toys import AMBIGUOUS
from tests.toys import ADVERBS, build_adverb_mrs, build_intransitive_mrs, build_transitive_mrs

INPUTS = [
    build_intransitive_mrs("fox", ""),
    build_transitive_mrs(),
    build_intransitive_mrs("owl"),
    "[ TOP:",
    build_adverb_mrs(3),
]
ITEMS = [Item(n, Location("in.mrs", n), mrs) for n, mrs in enumerate(INPUTS * 40)]


def test_workers_give_the_results_of_one_process(toy):
    grammar = toy(**ADVERBS)
    subgrammar = train(grammar, ITEMS[:1])
    serial, parallel = (
        [(item, r.status, r.route, r.strings, r.reason) for item, r in batch.generate(ITEMS, 3)]
        for batch in (Batch(grammar, subgrammar), Batch(grammar, subgrammar, Workers(2)))
    )
    assert serial == parallel
    assert {status for _, status, *_ in serial} == {"ok", "none", "error"}


def summarise_parse(result):
    readings = [(r.simplemrs(), r.udf(), r.score, r.root) for r in result.readings]
    return result.status, result.complete, result.reason, readings


@pytest.mark.parametrize("jobs", [1, 2])
def test_batch_parse_equals_parser(toy, jobs):
    grammar = toy(**AMBIGUOUS)
    sentences = ["Kim near hen near fox slept", "slept Kim", "", "Kim slept"]
    unreadable = Item("x", Location("in.txt", 5), error="invalid UTF-8")
    batch = Batch(grammar, workers=Workers(jobs))
    items, results = zip(*batch.parse([*sentences, unreadable], None), strict=True)
    assert [(item.id, item.text) for item in items] == [*enumerate(sentences, 1), ("x", None)]
    assert [len(result.readings) for result in results] == [2, 0, 0, 1, 0]
    assert [summarise_parse(result) for result in results] == [
        *(summarise_parse(Parser(grammar).parse(sentence, None)) for sentence in sentences),
        ("error", False, "invalid UTF-8", []),
    ]
    with pytest.raises(EblError, match=r"use udf\(\)"):
        results[0].readings[0].derivation.nodes()


def test_batch_parse_inherits_limits_unless_overridden(toy):
    batch = Batch(toy(**AMBIGUOUS), megabytes=1e-6)
    sentence = "Kim " + "near Kim " * 6 + "slept"
    assert [result.status for _, result in batch.parse(sentence, None)] == ["limit"]
    assert [result.status for _, result in batch.parse(sentence, None, megabytes=500)] == ["ok"]


def test_workers_reject_grammar_edited_after_loading(toy):
    batch = Batch(toy(), None, Workers(2))
    with open(batch.generator.grammar.config.path, "a") as config:
        config.write("; An edit.\n")
    with pytest.raises(EblError, match="edited"):
        list(batch.generate(ITEMS))


@pytest.mark.parametrize("n", [1, None])
def test_one_generator_serves_several_threads(toy, n):
    grammar, interval = toy(**ADVERBS), sys.getswitchinterval()
    generator = Generator(grammar, train(grammar, ITEMS[:1]))

    def generate_strings(item):
        result = generator.generate(item.mrs, n)
        return result.strings, result.route, result.templates

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            actual = list(threads.map(generate_strings, ITEMS))
    finally:
        sys.setswitchinterval(interval)
    assert actual == list(map(generate_strings, ITEMS))

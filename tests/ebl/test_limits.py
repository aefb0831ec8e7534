"""The timeout, the memory limit and Ctrl-C apply to templates, training and near misses."""

import signal
import time

import pytest

from ebl_nlg import Generator, Item, Trainer
from ebl_nlg.errors import Location
from ebl_nlg.tools.failure_reasons import FailureAnnotator
from tests.toys import ADVERBS, build_adverb_mrs

ADJECTIVES = "big small new old quiet cheap clean long short large heavy nice"


@pytest.fixture(scope="module")
def subject_adjectives(train_on):
    return train_on(f"The {ADJECTIVES} client called the manager.")


def test_failing_alignment_of_interchangeable_eps_is_not_factorial(
    english, subject_adjectives, parse_mrs
):
    mrs = parse_mrs(f"The manager called the {ADJECTIVES} client.")
    result = Generator(english, subject_adjectives, mode="template").generate(mrs)
    assert (result.status, result.refusal.message) == ("none", "no whole template matches this MRS")


def test_phrasal_templates_with_interchangeable_eps_give_a_string(
    english, subject_adjectives, parse_mrs
):
    sentence = f"The manager called the {ADJECTIVES} client."
    result = Generator(english, subject_adjectives).generate(parse_mrs(sentence))
    assert (result.status, result.route) == ("ok", "phrasal")
    assert sorted(result.strings[0].split()) == sorted(sentence.split())


def test_abandoned_alignment_is_a_limit_only_without_a_later_stage(english, train_on, parse_mrs):
    phrase = "very big " * 9 + "client"  # Pairs of EPs are interchangeable, but no single EP is.
    subgrammar = train_on(f"The {phrase} called the manager.")
    sentence = f"The manager called the {phrase}."
    result = Generator(english, subgrammar, mode="template").generate(parse_mrs(sentence))
    assert result.status == "limit"
    assert "has too many partial matches" in result.reason
    result = Generator(english, subgrammar).generate(parse_mrs(sentence))
    assert (result.status, result.strings) == ("ok", [sentence])


@pytest.mark.parametrize(
    ("limits", "reason"),
    [({"timeout": 1e-6}, "the time limit of 1e-06 s"), ({"megabytes": 0.05}, "the memory limit")],
)
def test_template_matching_reports_limit(english, subject_adjectives, parse_mrs, limits, reason):
    mrs = parse_mrs(f"The {ADJECTIVES} client called the manager.")
    unlimited = Generator(english, subject_adjectives, mode="template").generate(mrs, None)
    result = Generator(english, subject_adjectives, mode="template", **limits).generate(mrs, None)
    assert (result.status, result.route) == ("limit", "template")
    assert result.reason.startswith(reason)
    assert len(result.strings) < len(unlimited.strings)


def test_training_item_reports_timeout(toy):
    trainer = Trainer(toy(**ADVERBS), timeout=0.2)
    item = Item(1, Location("in.mrs", 1), build_adverb_mrs(12), "No such sentence")
    assert trainer.add(item) == "the time limit of 0.2 s was reached"


def test_near_misses_share_the_timeout_of_generation(toy):
    generator = Generator(toy(**ADVERBS), timeout=0.3)
    mrs = build_adverb_mrs(25).replace("h0 qeq h1", "h0 qeq h1 h99 qeq h4")
    start_time = time.monotonic()
    result, _ = FailureAnnotator(generator).annotate_with_near_misses(mrs, generator.generate(mrs))
    assert time.monotonic() - start_time < 2
    assert (result.status, result.reason) == ("limit", "the time limit of 0.3 s was reached")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
@pytest.mark.parametrize("mode", ["template", "strict", "auto", "chart"])
def test_keyboard_interrupt_stops_search_and_leaves_generator_usable(
    english, subject_adjectives, parse_mrs, mode
):
    generator = Generator(english, subject_adjectives, mode=mode, timeout=20)
    mrs = parse_mrs(f"The {ADJECTIVES} client called the manager.")
    previous_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start_time = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            [generator.generate(mrs, None) for _ in range(100)]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
    assert time.process_time() - start_time < 1
    assert generator.generate(mrs).status == "ok"

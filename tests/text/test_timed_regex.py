import pytest

from ebl_nlg import Generator, Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import RegexTimeoutError
from ebl_nlg.text import timed_regex
from ebl_nlg.text.timed_regex import TimedRegex
from tests.parsing_toys import TOKENS
from tests.toys import build_intransitive_mrs

EXPONENTIAL = "(a|aa)+[bc]"
LONG_WORD = "a" * 60


@pytest.mark.parametrize(
    ("source", "text"),
    [(EXPONENTIAL, LONG_WORD), (r"(.*)(.*)(.*)(.*)\1\2\3\4[bc]", "a" * 1000)],
)
def test_backtracking_search_raises_at_the_deadline(source, text):
    pattern = TimedRegex(source)
    for search in (pattern.search, pattern.find_matches):
        with pytest.raises(RegexTimeoutError, match="time limit was reached"):
            search(text, ResourceLimiter(0.02))


@pytest.mark.parametrize("text", ["xab", "x" * 5000 + "ab"])
@pytest.mark.parametrize("timeout", [1e-9, 60, float("inf")])
def test_quick_search_matches_whatever_the_length_and_deadline(text, timeout):
    assert TimedRegex("(a+)b").search(text, ResourceLimiter(timeout))[1] == "a"


@pytest.mark.parametrize(
    "additions",
    [
        *(
            {"config": "preprocessor := repp.tdl.", "repp": line}
            for line in (f"!{EXPONENTIAL}\t\tx", f"={EXPONENTIAL}", f":{EXPONENTIAL}")
        ),
        TOKENS | {"top": TOKENS["top"].replace("[[:lower:]].*", EXPONENTIAL)},
    ],
    ids=["rewrite", "mask", "separator", "token mapping"],
)
def test_parse_timeout_covers_regular_expressions(toy, additions):
    result = Parser(toy(**additions), timeout=0.1).parse(f"{LONG_WORD} slept")
    assert result.status == "limit"
    assert EXPONENTIAL in result.reason
    assert result.ms < 900


def test_regular_expression_of_a_trigger_rule_has_a_time_limit(toy, monkeypatch):
    monkeypatch.setattr(timed_regex, "DEFAULT_TIMEOUT", 0.02)
    grammar = toy(
        lexicon=f"""it := empty-word & [ ORTH < "it" > ].
            long := noun & [ ORTH < "long" >, KEY.PRED "_{LONG_WORD}_n_1" ].""",
        triggers=f"""it-rule := transfer &
            [ CONTEXT.RELS <! [ PRED "~{EXPONENTIAL}" ] !>, FLAGS.TRIGGER "it" ].""",
    )
    generator = Generator(grammar)
    assert generator.generate(build_intransitive_mrs(LONG_WORD)).status == "limit"
    assert generator.generate(build_intransitive_mrs()).strings == ["Hen slept"]

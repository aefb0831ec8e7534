"""Properties over patterns and records. The oracles are the parser and the plain chart."""

import functools
import re

import pytest
from delphin.mrs import is_isomorphic
from hypothesis import given, settings
from hypothesis import strategies as st

from ebl_nlg import Generator, Parser, load_grammar
from ebl_nlg.english.inflection import lemmatise_word
from ebl_nlg.rendering.graph import MrsGraph, set_predicate
from ebl_nlg.semantics.formats import to_delphin

PLURALS = {
    "apple": "apples",
    "box": "boxes",
    "child": "children",
    "hour": "hours",
    "umbrella": "umbrellas",
    "user": "users",
    "zibbet": "zibbets",
}
SUBJECTS = ["{who=Kim}", "The {owner=clerk}", "{who=Kim}'s manager", "The {owner=clerk}'s manager"]
PREDICATES = ["bought {count=3} {item=chairs}", "needs a {item=chair}", "has called {other=Sandy}"]
TRANSFORMS = [{}, {"tense": "future"}, {"negate": True}, {"question": True}]

patterns = st.builds("{} {}.".format, st.sampled_from(SUBJECTS), st.sampled_from(PREDICATES))
transforms = st.sampled_from(TRANSFORMS)
nouns = st.sampled_from(sorted(PLURALS))
plain_names = st.from_regex(r"[AEOKZ]q[a-z]{2,5}[kos]", fullmatch=True)
any_names = st.text(
    st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" s.&\"'{}\\"), min_size=1
).filter(lambda name: name == name.strip())


def build_records(names, max_list_length):
    return st.fixed_dictionaries(
        {
            "who": names,
            "other": names | st.lists(names, min_size=1, max_size=max_list_length, unique=True),
            "owner": nouns | st.sampled_from(["children", "users"]),
            "item": nouns,
            "count": st.sampled_from([1, 8, 11]) | st.integers(2, 999),
        }
    )


@functools.cache
def create_tools(grammar):
    return Parser(grammar), Generator(grammar)


def normalise_mrs(mrs):
    """Reduce nouns to lemmas, and keep only their number and the tense and force of the index."""
    graph = MrsGraph(mrs)
    kept = {graph.index: ("TENSE", "SF")}
    for ep in graph.eps:
        ep.arguments = {role: name for role, name in ep.arguments.items() if name[0] not in "iup"}
        noun = re.match(r"_(\w+?)(_n_|/nns?_u)", ep.predicate)
        if noun:
            set_predicate(ep, f"_{lemmatise_word(noun[1], 'NNS')}_n")
            kept[ep.arguments["ARG0"]] = ("NUM",)
    for name, properties in graph.properties.items():
        graph.properties[name] = {key: properties.get(key, "") for key in kept.get(name, ())}
    graph.icons = []
    return to_delphin(graph.build_mrs())


@given(text=patterns, options=transforms, record=build_records(any_names, 6))
def test_output_contains_every_value(compile_pattern, text, options, record):
    pattern = compile_pattern(text, **options)
    actual = pattern.render(record)
    expected = dict(record, count=str(record["count"]))
    if "count" in pattern.slot_names and record["count"] != 1:
        expected["item"] = PLURALS[record["item"]]
    for name in pattern.slot_names:
        for value in expected[name] if isinstance(expected[name], list) else [expected[name]]:
            assert value in actual


@settings(max_examples=30)
@given(text=patterns, options=transforms, record=build_records(plain_names, 2))
def test_output_parses_back_to_the_requested_mrs(grammar, compile_pattern, text, options, record):
    pattern = compile_pattern(text, **options)
    expected = normalise_mrs(pattern.build_mrs(record))
    readings = create_tools(grammar)[0].parse(pattern.render(record), 300).readings
    assert any(is_isomorphic(normalise_mrs(reading.mrs), expected) for reading in readings)


@settings(max_examples=30)
@given(
    text=patterns,
    options=transforms,
    record=build_records(plain_names | st.sampled_from(["O'Neil", "Acme Ltd.", "Zoë & Co"]), 5),
)
def test_template_agrees_with_generation_from_the_values(
    grammar, compile_pattern, text, options, record
):
    pattern = compile_pattern(text, **options)
    strings = create_tools(grammar)[1].generate(pattern.build_mrs(record), None).strings
    # The ERG omits the "s" of "children's", and often has only "one" for 1.
    strings = [re.sub(r"\bone\b", "1", s).replace("children' ", "children's ") for s in strings]
    assert pattern.render(record) in strings


@pytest.mark.parametrize("grammar", ["bundled"], indirect=True)
@settings(max_examples=20)
@given(amount=st.decimals(0, 10**7, places=2), day=st.dates(), time=st.times())
def test_prices_dates_and_times_parse_back(compile_pattern, amount, day, time):
    pattern = compile_pattern("Kim paid {sum=$1.50} on {day=June 5, 2027} at {time=3:30 PM}.")
    record = {"sum": amount, "day": day.replace(year=2028), "time": time}
    expected = normalise_mrs(pattern.build_mrs(record))
    readings = Parser(load_grammar()).parse(pattern.render(record), None).readings
    assert any(is_isomorphic(normalise_mrs(reading.mrs), expected) for reading in readings)

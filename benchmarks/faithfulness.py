"""Checks that the strings of `robust.py` keep the predicates and arguments of their inputs."""

import re
from collections import Counter

import ebl_nlg
from ebl_nlg.ebl.robust.word_order import list_arcs
from ebl_nlg.ebl.statistics.parsing_model import extract_count_keys
from ebl_nlg.semantics import simplemrs

PARSE_TIMEOUT = 10
READING_COUNT = 200
OWN_TREE_WEIGHT = 1000
STEM_LENGTH = 4
CONTENT_PREDICATE = re.compile(r"_([^_/]+)(?:/\w+_u_unknown|_[nva](?:_.*)?)")
TYPOGRAPHY = re.compile("typography: the grammar writes '(.*)'")
NEGATION = re.compile(r"(?i)(?:not|n['\N{RIGHT SINGLE QUOTATION MARK}]t|\bnever|\bnor|\bnon\w*)\b")


def get_stem(ep):
    """Return a name for `ep` that is equal for an invented word and the parser's unknown word."""
    match = CONTENT_PREDICATE.fullmatch(ep.predicate)
    return (ep.constant or match[1])[:STEM_LENGTH].lower() if ep.constant or match else ep.predicate


def count_dependencies(mrs):
    """Return the multiset of EPs and of arguments between them, without quantifiers' scopes."""
    eps = [ep for ep in mrs.predications if "RSTR" not in ep.arguments or ep.predicate[0] == "_"]
    arcs = [(get_stem(a), role, get_stem(b)) for a, role, b in list_arcs(eps, mrs)]
    return Counter([*map(get_stem, eps), *(arc for arc in arcs if arc[1] != "RSTR")])


def find_missing_dependencies(parser, row, text):
    """Return the fewest dependencies of the input that a reading lacks, or None without a parse."""
    expected = count_dependencies(simplemrs.decode(row["mrs"]))
    readings = parser.parse(text, READING_COUNT).readings
    missing = (expected - count_dependencies(reading.mrs) for reading in readings)
    return min(missing, key=Counter.total, default=None)


def print_reparsing(grammar, subgrammar, rows, max_count):
    """Count the relaxed strings that have a reading with the input's predicates and arguments.

    A long sentence has too many readings to list. So the parser's model prefers the local trees of
    the string's own derivation; it still finds only readings that the grammar gives the string.
    """
    relaxed = [row for row in rows if row["relaxations"] and row["string"]]
    count, outcomes = min(max_count, len(relaxed)), Counter()
    for row in (relaxed[index * len(relaxed) // count] for index in range(count)):
        counts = Counter(subgrammar.parse_counts if subgrammar else {})
        for key in extract_count_keys(row["derivation"], grammar):
            counts[key] += OWN_TREE_WEIGHT
        parser = ebl_nlg.Parser(
            grammar, ebl_nlg.Subgrammar(parse_counts=counts), timeout=PARSE_TIMEOUT
        )
        missing = find_missing_dependencies(parser, row, row["string"])
        outcome = "no parse" if missing is None else "changed" if missing else "kept"
        for match in filter(None, map(TYPOGRAPHY.fullmatch, row["relaxations"])):
            if outcome != "kept" and find_missing_dependencies(parser, row, match[1]) == Counter():
                outcome = "kept only without typography"
        outcomes["fragments" if row["route"] == "fragments" else "one derivation", outcome] += 1
        if outcome != "kept":
            print(f"  {outcome}: {row['string']} {list(missing or ())}")
    for (kind, outcome), total in sorted(outcomes.items()):
        print(f"Parsed again, {kind}, {outcome}: {total}")


def print_dropped_words(rows):
    """Print each negation, and each content word's stem, that a string seems to lack silently.

    Irregular forms and abbreviations are false alarms, so the list needs reading.
    """
    missing_word_counts = Counter()
    for row in rows:
        eps, text = simplemrs.decode(row["mrs"]).predications, row["string"].lower()
        eps = [ep for ep in eps if f"omitted EP: {ep.predicate}" not in row["relaxations"]]
        if sum(ep.predicate == "neg" for ep in eps) > len(NEGATION.findall(text)):
            print(f"  Negation missing: {row['string']}")
        for ep in eps:
            if CONTENT_PREDICATE.fullmatch(ep.predicate) and get_stem(ep)[:2] not in text:
                missing_word_counts[ep.predicate] += 1
    print(
        "Content words whose first two letters are missing:",
        dict(missing_word_counts.most_common()),
    )

"""`compare` on programmed edits of the toy grammar.

The oracle shares no code with `compare`: it tries every order of an MRS's EPs, and compares the
generated strings as sets. PyDelphin's `is_isomorphic` would miss a changed property of a name.
"""

import itertools
import json
import re
from collections import Counter

from click.testing import CliRunner

from ebl_nlg import EblError, Generator, Parser, load_grammar
from ebl_nlg.commands.main import group
from tests.toys import TOY_DIRECTORY, write_toy

SENTENCES = [
    *("Kim slept", "Hen slept", "Foxes slept", "Geese slept", "Hens saw Kim", "Fox saw goose"),
    *("Hen saw hen", "*Kim saw", "*Slept Kim", "*Gooses slept", "*Kim slept hen", "*Kims slept"),
]
# Each is (files, pattern, replacement), and gives one edit for each match.
MUTATIONS = [
    ("types rules", r"#\w+", "*top*"),
    ("types rules inflection", r"(?<=CAT )\w+", "category"),
    ("types lexicon inflection", r"(?<=NUM )singular|(?<=TENSE )past|(?<=NUM )plural", "*top*"),
    ("lexicon", r'(?<=")\w+(?=")', r"\g<0>x"),
    ("lexicon", r"(?m)^(\w+)( := .*)", r"\g<0>\n\g<1>2\2"),  # A second, identical entry.
    ("lexicon", r"(?m)^(\w+ := .*)\n(\w+ := .*)", r"\2\n\1"),  # Another order of entries.
    ("lexicon rules", r"(?m)^[\w-]+(?= :=)", r"\g<0>-renamed"),
    (
        "types",
        r"(?s)LIST #r1, LAST #r2(.*)LIST #r2, LAST #r3",
        r"LIST #r2, LAST #r3\1LIST #r1, LAST #r2",
    ),
    ("inflection", r"\(\* s\)|\(!s !ses\)", ""),
    ("lexicon", r"ORTH < ", r'\g<0>"the", '),
]


def generate_edits():
    """Yield the name and the new text of a file, for each match of each mutation."""
    for stems, pattern, replacement in MUTATIONS:
        for stem in stems.split():
            text = (TOY_DIRECTORY / f"{stem}.tdl").read_text("utf-8")
            for match in re.finditer(pattern, text):
                edited = text[: match.start()] + match.expand(replacement) + text[match.end() :]
                yield f"{stem}.tdl", edited


def parse_sentences(grammar):
    parser = Parser(grammar)
    return [parser.parse(sentence.lstrip("*"), None) for sentence in SENTENCES]


def generate_strings(grammar, mrss):
    generator = Generator(grammar)
    return [generator.generate(mrs, None) for mrs in mrss]


def list_mrss(result):
    return [reading.simplemrs() for reading in result.readings]


def describe_in_order(mrs, eps):
    """Return `mrs` as text, with its EPs in the order `eps` and its variables renumbered."""
    rels = [(ep.predicate, ep.constant, ep.label, sorted(ep.arguments.items())) for ep in eps]
    numbers = {}

    def rename(match):
        return f"{match[1]}{numbers.setdefault(match[0], len(numbers))}{mrs.variables[match[0]]}"

    return re.sub(r"\b([a-z])\d+\b", rename, repr((mrs.top, mrs.index, rels, mrs.hcons, mrs.icons)))


def list_canonical_forms(result):
    return sorted(
        min(describe_in_order(mrs, eps) for eps in itertools.permutations(mrs.predications))
        for mrs in (reading.mrs for reading in result.readings)
    )


def have_same_readings(old, new):
    return list_canonical_forms(old) == list_canonical_forms(new)


def have_same_strings(old, new):
    return set(old.strings) == set(new.strings)


def find_reported_ids(*arguments):
    result = CliRunner().invoke(group, ["compare", "--json", *map(str, arguments)])
    records = [json.loads(line) for line in result.stdout.splitlines()]
    reported_ids = [int(record["id"]) for record in records if "id" in record]
    assert result.exit_code == bool(reported_ids), result.output
    return reported_ids


def test_compare_reports_exactly_the_items_that_an_edit_changes(tmp_path):
    old_grammar = load_grammar(TOY_DIRECTORY)
    old_parses = parse_sentences(old_grammar)
    mrss = [mrs for result in old_parses for mrs in list_mrss(result)]
    old_strings = generate_strings(old_grammar, mrss)
    (tmp_path / "suite.txt").write_text("\n".join(SENTENCES), "utf-8")
    (tmp_path / "suite.mrs").write_text("\n".join(mrss), "utf-8")
    counts = Counter()
    for index, (file_name, text) in enumerate(generate_edits()):
        config = write_toy(tmp_path / f"edit{index}")
        config.with_name(file_name).write_text(text, "utf-8")
        try:
            grammar = load_grammar(config)
        except EblError:
            continue
        parses, is_changed = parse_sentences(grammar), False
        for suite, old_results, new_results, are_equal in (
            ("suite.txt", old_parses, parses, have_same_readings),
            ("suite.mrs", old_strings, generate_strings(grammar, mrss), have_same_strings),
        ):
            expected_ids = [
                item_id
                for item_id, (old, new) in enumerate(zip(old_results, new_results, strict=True), 1)
                if new.status == "limit" or not are_equal(old, new)
            ]
            assert find_reported_ids(TOY_DIRECTORY, config, tmp_path / suite) == expected_ids, text
            counts[suite] += bool(expected_ids)
            is_changed |= bool(expected_ids)
        counts["changed" if is_changed else "unchanged"] += 1
        if not is_changed and [*map(list_mrss, parses)] != [*map(list_mrss, old_parses)]:
            counts["isomorphic but not identical"] += 1
    assert counts["suite.txt"] >= 50
    assert counts["suite.mrs"] >= 50
    assert counts["unchanged"] >= 20
    assert counts["isomorphic but not identical"] >= 1

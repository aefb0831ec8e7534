"""Reading ACE's recorded results from the shared data, and comparing results with them.

The benchmarks import this module too, so both apply the same criteria and exemptions.
"""

import hashlib
import json
import re
import tarfile
from collections import Counter

from ebl_nlg import Generator, Parser, load_grammar
from ebl_nlg.corpus import read_corpus
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.isomorphism import MrsGraph

ERG_SETS = ("mrs", "csli", "vm31", "ecpa")
LARGER_SETS = ("bitse", "erg2007", "jacy", "krg", "norsource")
SETS = (*ERG_SETS, "INDRA", "abui", "matrix", *LARGER_SETS)
OTHER_GRAMMARS = {"INDRA": "INDRA", "abui": "abui", "zhong": "zhong/cmn/zhs"}
_UNKNOWN_WORD_OR_NUMBER = re.compile(r'_u_unknown|CARG: "[^"]*\d')


def get_erg_config(data_directory):
    return data_directory / "erg" / "grammar" / "ace" / "config.tdl"


def read_set(name, data_directory, work_directory, step=1):
    """Return every `step`-th row of the set `name`; for `matrix`, every `step`-th grammar's."""
    if name in ERG_SETS:
        path = data_directory / "erg" / "answers" / f"{name}.jsonl"
        return _read_rows(path, get_erg_config(data_directory))[::step]
    if name in LARGER_SETS:
        directory = unpack_larger_grammars(data_directory, work_directory) / name
        return read_generation_rows(directory)[::step]
    if name != "matrix":
        return read_generation_rows(data_directory / "grammars" / name)[::step]
    return [
        row
        for directory in unpack_matrix_grammars(data_directory, work_directory)[::step]
        for row in read_generation_rows(directory)
    ]


def unpack_archive(archive_path, output_directory):
    """Extract `archive_path` into `output_directory` unless that exists, and return it."""
    if not output_directory.is_dir():
        temporary_directory = output_directory.with_suffix(".partial")
        with tarfile.open(archive_path) as archive:
            archive.extractall(temporary_directory, filter="data")
        temporary_directory.rename(output_directory)
    return output_directory


def unpack_larger_grammars(data_directory, work_directory):
    return unpack_archive(data_directory / "grammars" / "larger.tar.xz", work_directory / "larger")


def unpack_matrix_grammars(data_directory, work_directory):
    """Unpack the Matrix set into `work_directory`, and return its grammars' directories."""
    directory = unpack_archive(data_directory / "matrix.tar.xz", work_directory / "matrix-archive")
    return sorted(path.parent for path in directory.glob("matrix/*/generate.jsonl"))


def read_generation_rows(directory):
    return _read_rows(directory / "generate.jsonl", directory / "ace" / "config.tdl")


def _read_rows(path, config):
    with path.open(encoding="utf-8") as lines:
        return [
            json.loads(line)
            | {"config": config, "name": f"{path.parent.name}/{path.name}:{line_number}"}
            for line_number, line in enumerate(lines, 1)
        ]


def read_parse_rows(path, step=1):
    """Return every `step`-th row of `path`, except those on which ACE reached a limit."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines()[::step])
    return [row for row in rows if row["readings"] is not None]


def read_profile_sentences(profile, step=1):
    return [item.text for item in read_corpus(profile) if item.mrs][::step]


def filter_by_status(rows, *statuses):
    return [row for row in rows if row["status"] in statuses]


def filter_comparable(rows):
    """Return the rows on which ACE neither reached a limit nor crashed."""
    return filter_by_status(rows, "ok", "none")


def matches_ace_strings(row, strings):
    """Return True if `strings` have the digest that `row` records for ACE's strings."""
    return hashlib.sha256("\n".join(sorted(strings)).encode()).hexdigest() == row["digest"]


def lacks_only_article_variants(row, strings):
    def merge_articles(texts):
        return {re.sub(r"\b([Aa])n\b", r"\1", text) for text in texts}

    expected = set(row["ace"] or ())
    return set(strings) < expected and merge_articles(strings) == merge_articles(expected)


def is_beyond_ace(row, result):
    """Return True if `result` differs from `row` only because of a known limitation of ACE.

    Either every derivation uses a generic entry for a number or an unknown word, which ACE cannot
    realise, or ACE gives both "a" and "an" before a name that the lexicon lacks.
    """
    return lacks_only_article_variants(row, result.strings) or (
        row["status"] == "none"
        and bool(result.strings and _UNKNOWN_WORD_OR_NUMBER.search(row["mrs"]))
        and all(
            any(not node.daughters and node.sign.is_generic for node in derivation.nodes())
            for derivation in result.derivations
        )
    )


def are_isomorphic_lists(actual, expected):
    """Return True if the MRSs of `actual` and `expected` can be paired into isomorphic ones.

    Unlike PyDelphin's `is_isomorphic`, this compares the properties of every variable.
    """
    return _count_graphs(actual) == _count_graphs(expected)


def _count_graphs(mrss):
    return Counter(MrsGraph(to_mrs(mrs)) for mrs in mrss)


def compare_parse_rows(config, rows):
    """Count the rows with ACE's number of readings, and with its MRSs where it lists them all."""
    parser, counts = Parser(load_grammar(config)), Counter()
    for row in rows:
        mrss = [reading.mrs for reading in parser.parse(row["text"], None).readings]
        counts["rows"] += 1
        counts["same number"] += len(mrss) == row["readings"]
        if 0 < len(row["mrs"]) == row["readings"]:
            counts["listed"] += 1
            counts["same MRSs"] += are_isomorphic_lists(mrss, row["mrs"])
    return counts


def compare_with_gold(erg_directory, name, step=1):
    parser, counts = Parser(load_grammar(erg_directory / "grammar")), Counter()
    gold_by_id = {item.id: item.mrs for item in read_corpus(erg_directory / "treebanks" / name)}
    for row in read_parse_rows(erg_directory / "answers" / f"{name}-parse.jsonl", step):
        readings = parser.parse(row["text"], None).readings
        counts["rows"] += 1
        counts["same number"] += len(readings) == row["readings"]
        if row["gold_parsed"]:
            gold_graph = MrsGraph(to_mrs(gold_by_id[row["id"]]))
            counts["gold for ACE"] += 1
            counts["gold for us"] += gold_graph in _count_graphs(
                reading.mrs for reading in readings
            )
    return counts


def count_round_trips(sentences):
    """Count the `sentences` that the bundled grammar regenerates, ignoring final punctuation."""
    grammar = load_grammar()
    parser, generator = Parser(grammar), Generator(grammar)
    return sum(
        any(
            string.rstrip(".?!") == sentence.rstrip(".?!")
            for reading in parser.parse(sentence, None).readings
            for string in generator.generate(reading.mrs, None).strings
        )
        for sentence in sentences
    )

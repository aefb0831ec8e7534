"""The input files for each interface: one input, a normal batch, and ten times that."""

import contextlib
import datetime
import itertools
import json
import math
import random
from pathlib import Path
from typing import NamedTuple

from benchmarks.explain_mutations import MUTATIONS
from ebl_nlg import load_grammar
from ebl_nlg.semantics import simplemrs
from tests.reference_answers import filter_by_status, get_erg_config, unpack_matrix_grammars
from tests.translation import get_configs, read_rows_by_pair, unpack_translation

RENDER_PATTERN = "{who=Kim} bought {count=3} {item=chairs}."
RENDER_BATCH_SIZE = 500
TRANSFER_BATCH_SIZE = 200

_NOUNS = ["apple", "box", "chair", "child", "egg", "hour", "invoice", "knife", "mouse", "user"]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_INTERACTIVE_BATCH_SIZE = 4  # For `explain` and `lookup`.
_MATRIX_GRAMMARS = (
    "Fore",
    "cagr-pseudo-closest-conjunct",
    "wh-bxl",
)  # Affixes, coordination, questions.


class Dataset(NamedTuple):
    """A grammar, with the files of ACE's recorded results for its MRSs and its sentences.

    `batch_size` and `max_words` limit the run time of the table to a few minutes.
    """

    config: Path
    mrs_inputs: Path
    sentences: Path
    batch_size: int
    max_words: float = math.inf


class Workload(NamedTuple):
    """Input files. `corpus` and `mrs_inputs` use different rows; `invalid_inputs` are corrupted."""

    mrs_inputs: Path
    corpus: Path
    sentences: Path
    invalid_inputs: Path
    words: list


def list_datasets(benchmark):
    """Return the datasets of each table, by title."""

    def build_dataset(directory, batch_size, subdirectory="."):
        config = directory / subdirectory / "ace" / "config.tdl"
        return Dataset(config, directory / "generate.jsonl", directory / "parse.jsonl", batch_size)

    answers, grammars = (
        benchmark.data_directory / "erg" / "answers",
        benchmark.data_directory / "grammars",
    )
    erg = (
        get_erg_config(benchmark.data_directory),
        answers / "csli.jsonl",
        answers / "csli-parse.jsonl",
    )
    matrix = [
        directory
        for directory in unpack_matrix_grammars(benchmark.data_directory, benchmark.work_directory)
        if directory.name in _MATRIX_GRAMMARS
    ]
    return {
        "ERG, short rows of csli": [Dataset(*erg, batch_size=15, max_words=6)],
        "INDRA": [build_dataset(grammars / "INDRA", 20)],
        "Zhong": [build_dataset(grammars / "zhong", 5, "cmn/zhs")],
        "Matrix, mean of three": [build_dataset(directory, 30) for directory in matrix],
    }


def write_workloads(dataset, directory):
    """Yield three workloads, each a subset of the next. Rows repeat if there are too few."""
    rows = filter_by_status(_read_short_rows(dataset.mrs_inputs, dataset.max_words), "ok")
    parse_rows = _read_short_rows(dataset.sentences, dataset.max_words)
    texts = [row["text"] for row in parse_rows if row["readings"]]
    mrs_inputs, corpus = ([row["mrs"] for row in rows[start::2]] for start in (0, 1))
    words = [word for text in texts for word in text.split() if word[-1].isalnum()]
    columns = [_sample_batches(lines, dataset.batch_size) for lines in (mrs_inputs, corpus, texts)]
    columns.append(
        _sample_batches(
            _corrupt_mrss(mrs_inputs, load_grammar(dataset.config), 10 * _INTERACTIVE_BATCH_SIZE),
            _INTERACTIVE_BATCH_SIZE,
        )
    )
    for size_index, sample in enumerate(
        _sample_batches(list(dict.fromkeys(words)), _INTERACTIVE_BATCH_SIZE)
    ):
        paths = [directory / f"{name}-{size_index}" for name in Workload._fields[:-1]]
        for path, column in zip(paths, columns, strict=True):
            _write_lines(path, column[size_index])
        yield Workload(*paths, sample)


def generate_records():
    """Yield an unbounded sequence of records for `render`. No two have the same name."""
    generator = random.Random(0)
    names = ("".join(parts).title() for parts in itertools.product(_SYLLABLES, repeat=4))
    while True:
        yield {
            "who": next(names),
            "team": list(itertools.islice(names, generator.randint(1, 4))),
            "count": generator.choice([1, generator.randrange(2, 1000)]),
            "item": generator.choice(_NOUNS),
            "price": generator.randrange(100, 500_000) / 100,
            "date": str(datetime.date(2027, 1, 1) + datetime.timedelta(generator.randrange(999))),
        }


def write_record_batches(directory):
    records = map(json.dumps, itertools.islice(generate_records(), 10 * RENDER_BATCH_SIZE))
    return _write_batches(list(records), RENDER_BATCH_SIZE, directory / "records")


def write_transfer_batches(benchmark, directory):
    """Return the config of one transfer grammar, and three files of MRSs for it."""
    translation_directory = unpack_translation(benchmark.data_directory, benchmark.work_directory)
    pair, rows = next(iter(read_rows_by_pair(translation_directory).items()))
    mrs_inputs = [mrs for row in rows for mrs in row["parsed"]]
    _, config, _ = get_configs(translation_directory, *pair)
    return config, _write_batches(mrs_inputs, TRANSFER_BATCH_SIZE, directory / "transfer")


def _write_batches(lines, batch_size, path_prefix):
    batches = enumerate(_sample_batches(lines, batch_size))
    return [_write_lines(Path(f"{path_prefix}-{index}"), batch) for index, batch in batches]


def _write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def _read_short_rows(path, max_words):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if len(row["text"].split()) <= max_words]


def _sample_batches(elements, batch_size):
    shuffled = random.Random(0).sample(elements, len(elements))
    large_batch = list(itertools.islice(itertools.cycle(shuffled), 10 * batch_size))
    return (
        [sorted(large_batch[:batch_size], key=len)[batch_size // 2]],
        large_batch[:batch_size],
        large_batch,
    )


def _corrupt_mrss(mrs_inputs, grammar, count):
    rng, mutations, corrupted = random.Random(0), itertools.cycle(MUTATIONS), []
    while len(corrupted) < count:
        with contextlib.suppress(IndexError, ValueError):  # The mutation does not apply.
            mrs, _ = next(mutations)(simplemrs.decode(rng.choice(mrs_inputs)), rng, grammar)
            corrupted.append(simplemrs.encode(mrs))
    return corrupted

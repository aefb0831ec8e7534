"""Train a ranker on stored candidate lists, then compare its systems and time it.

Each input line has `text`, and may have `context` and a list under `candidates` or `ace`, whose
items are strings or [string, features]. Extra text is xz-compressed JSON Lines with `turns`.

    python -m benchmarks.ranking_wording TRAIN.jsonl TEST.jsonl --extra DIALOGUES.jsonl.xz
"""

import json
import lzma
import statistics
import time

import click

from ebl_nlg.ranking import Candidate, Example, evaluate, train_ranker


def read_examples(path):
    with open(path, encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            all_candidates = row.get("candidates") or row.get("ace") or []
            usable = all_candidates if row.get("status", "ok") == "ok" else []
            candidates = [
                value if isinstance(value, str) else Candidate(*value) for value in usable
            ]
            yield Example(row["text"], candidates, row.get("context", ()))


def read_dialogues(paths):
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            yield from (json.loads(line)["turns"] for line in lines)


def measure_ranking_ms(ranker, candidates, context):
    start = time.process_time()
    ranker.rank(candidates, context)
    return 1000 * (time.process_time() - start)


@click.command(help=__doc__)
@click.argument("train", type=click.Path(exists=True))
@click.argument("test", type=click.Path(exists=True))
@click.option("--extra", multiple=True, type=click.Path(exists=True))
@click.option("-o", "--output", help="Save the ranker to this file.")
def main(train, test, extra, output):
    ranker = train_ranker(read_examples(train), read_dialogues(extra))
    print(f"trained in {time.process_time():.0f} s of CPU")
    if output:
        ranker.save(output)
    examples = list(read_examples(test))
    print(evaluate(ranker, examples))
    for size in (2, 10, 50):
        eligible = [example for example in examples if len(example.candidates) >= size]
        times = [
            measure_ranking_ms(ranker, example.candidates[:size], example.context)
            for example in eligible
        ]
        if times:
            print(f"{size} candidates: median {statistics.median(times):.1f} ms")


if __name__ == "__main__":
    main()

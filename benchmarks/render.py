"""Compare `SentencePattern` with pyrealb in CPU time, and measure the memory of `ebl-nlg render`.

python -m benchmarks.render [--erg CONFIG] [--records 10000] [--stream 1000000]

It needs `pip install pyrealb`, and Linux for --stream. No two records have the same name. Both
systems get the same records, and the sentences on which they differ are counted.
"""

import datetime
import itertools
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import click
import pyrealb as realb

from benchmarks.generation_workloads import RENDER_PATTERN, generate_records
from ebl_nlg import SentencePattern, load_grammar

DATE_ONLY = dict.fromkeys(("day", "det", "hour", "minute", "second"), False)


def build_purchase(record):
    purchase = realb.NP(realb.NO(record["count"]), realb.N(record["item"]))
    return realb.S(realb.Q(record["who"]), realb.VP(realb.V("buy").t("ps"), purchase))


def build_request(record):
    team = realb.CP(realb.C("and"), *map(realb.Q, record["team"]))
    item = realb.NP(realb.D("a"), realb.N(record["item"]))
    return realb.S(team, realb.VP(realb.V("need"), item))


def build_payment(record):
    price = realb.Q(f"${record['price']:,.2f}")
    date = realb.DT(datetime.datetime.fromisoformat(record["date"])).dOpt(DATE_ONLY)
    phrase = realb.VP(realb.V("pay").t("ps"), price, realb.PP(realb.P("on"), date))
    return realb.S(realb.Q(record["who"]), phrase)


WORKLOADS = {
    RENDER_PATTERN: build_purchase,
    "{team=Kim} needs a {item=chair}.": build_request,
    "{who=Kim} paid {price=$12.50} on {date=January 5, 2027}.": build_payment,
}


def measure_rendering(render, records):
    """Return the sentences, and the mean CPU microseconds for each record."""
    start = time.process_time()
    sentences = list(map(render, records))
    return sentences, 1e6 * (time.process_time() - start) / len(records)


def print_speeds(grammars, records):
    realb.loadEn()
    for text, build in WORKLOADS.items():
        expected, baseline = measure_rendering(lambda r, b=build: b(r).realize().strip(), records)
        print(f"{text}\n  pyrealb: {baseline:.0f} µs a record")
        for name, grammar in grammars.items():
            start = time.process_time()
            pattern = SentencePattern(grammar, text)
            compile_ms = 1000 * (time.process_time() - start)
            sentences, mean = measure_rendering(pattern.render, records)
            differences = [
                pair for pair in zip(sentences, expected, strict=True) if len({*pair}) > 1
            ]
            print(
                f"  {name}: {mean:.0f} µs a record with building its templates, "
                f"{mean + 1000 * compile_ms / len(records):.0f} µs with the {compile_ms:.0f} ms "
                f"to compile the pattern; {len(differences)} sentences differ",
                *differences[:1],
            )


def print_memory(record_count):
    """Pipe records to the command, and print its peak resident memory after each tenth of them."""
    command = [
        sys.executable,
        Path(__file__).parents[1] / "cli.py",
        "render",
        RENDER_PATTERN,
    ]
    records, peaks = generate_records(), []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        for _ in range(10):
            for record in itertools.islice(records, record_count // 10):
                process.stdin.write(f"{json.dumps(record)}\n".encode())
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024)
    if process.returncode:
        raise click.ClickException(f"render exited with status {process.returncode}")
    print(f"Peak MB over {record_count:,} records:", *(f"{peak:.1f}" for peak in peaks))


@click.command(help=__doc__)
@click.option("--erg", type=click.Path(exists=True), help="The ERG's config.tdl.")
@click.option("--records", "record_count", default=10_000, help="Records for each pattern.")
@click.option("--stream", "stream_count", default=1_000_000, help="Records for memory, or 0.")
def main(erg, record_count, stream_count):
    grammars = {"bundled": load_grammar()} | ({"ERG": load_grammar(erg)} if erg else {})
    print_speeds(grammars, list(itertools.islice(generate_records(), record_count)))
    if stream_count:
        print_memory(stream_count)


if __name__ == "__main__":
    main()

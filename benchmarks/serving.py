"""`ebl-nlg serve` on loopback: the cost of HTTP, a load test, and the workbench's response times.

python benchmarks/serving.py overhead
python benchmarks/serving.py load --requests 10000 --clients 16
python benchmarks/serving.py page DATA
"""

import contextlib
import functools
import http.client
import json
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import click
import psutil

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from ebl_nlg import Generator, Parser, load_grammar, train  # noqa: E402
from ebl_nlg.rendering.pattern import SentencePattern  # noqa: E402
from tests.reference_answers import get_erg_config  # noqa: E402
from tests.server import processes  # noqa: E402

PATTERN = "{who=Kim} bought {count=3} {item=chairs}."
CHART_SENTENCE = (
    "If you can meet with me on Tuesday morning after the seminar, we will discuss the report "
    "that Abrams wrote and then decide again."
)


@contextlib.contextmanager
def serve_bundled_grammar():
    """Yield a server, and a parser and a generator that have the same subgrammar."""
    grammar = load_grammar()
    subgrammar = train(grammar, [CHECKOUT / "corpora" / "corpus.mrs"])
    with tempfile.TemporaryDirectory() as directory:
        subgrammar.save(path := Path(directory, "corpus.ebl"))
        with processes.start_server("-s", path) as server:
            yield server, Parser(grammar, subgrammar), Generator(grammar, subgrammar)


def read_inputs(parser):
    """Return (sentence, MRS) for each sentence of the bundled test corpus."""
    sentences = (CHECKOUT / "corpora" / "unseen.txt").read_text(encoding="utf-8").splitlines()
    return [(text, parser.parse(text).readings[0].simplemrs()) for text in sentences]


def connect(server):
    return contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60))


def send_request(connection, method, path, fields, headers=frozendict()):
    """Return the status code and the body of the response."""
    if method == "GET":
        connection.request(method, f"{path}?{urlencode(fields)}", headers=headers)
    else:
        headers = {"Content-Type": "application/json", **headers}
        connection.request(method, path, json.dumps(fields).encode(), headers)
    response = connection.getresponse()
    return response.status, response.read()


def measure_milliseconds(function, *arguments):
    start_time = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - start_time)


def read_cpu_milliseconds(*running_processes):
    return 1000 * sum(sum(process.cpu_times()[:2]) for process in running_processes)


@click.group()
def main():
    pass


@main.command()
@click.option("--passes", default=15, show_default=True)
def overhead(passes):
    """Compare the wall time of a request on an open connection with that of the library call.

    Each input counts with its fastest pass, and with its median pass. The client is included.
    """
    with serve_bundled_grammar() as (server, parser, generator), connect(server) as connection:
        sentences, mrss = zip(*read_inputs(parser), strict=True)
        for method, path, inputs, call in (
            ("GET", "/generate", mrss, generator.generate),
            ("POST", "/generate", mrss, generator.generate),
            ("GET", "/parse", sentences, lambda text: parser.parse(text).readings[0].simplemrs()),
        ):
            notation = {"mrs": "simple"} if path == "/parse" else {}
            cpu_ms = 0.0
            local, remote = [[] for _ in inputs], [[] for _ in inputs]
            for _ in range(passes):
                for times, text in zip(local, inputs, strict=True):
                    times.append(measure_milliseconds(call, text))
                cpu_ms -= read_cpu_milliseconds(server.process)
                for times, text in zip(remote, inputs, strict=True):
                    request = connection, method, path, {"input": text, **notation}
                    times.append(measure_milliseconds(send_request, *request))
                cpu_ms += read_cpu_milliseconds(server.process)
            print(f"{method} {path}: {cpu_ms / passes / len(inputs):.2f} ms of server CPU time")
            for select in (min, statistics.median):
                library_ms, http_ms = (
                    statistics.mean(map(select, times)) for times in (local, remote)
                )
                print(
                    f"{method} {path}, {select.__name__}: library {library_ms:.2f} ms, "
                    f"HTTP {http_ms:.2f} ms, overhead {http_ms - library_ms:.2f} ms"
                )


def build_cases(parser, generator):
    """Return (request, expected status code, expected results), as the library computes them."""
    pattern = SentencePattern(parser.grammar, PATTERN)
    cases = []
    for index, (sentence, mrs) in enumerate(read_inputs(parser)):
        strings, record = generator.generate(mrs).strings, {"who": f"Ann{index}", "count": index}
        record["item"] = "desks"
        cases += [
            (("GET", "/parse", {"input": sentence, "mrs": "simple"}), 200, [mrs]),
            (("GET", "/generate", {"input": mrs}), 200, strings),
            (("POST", "/generate", {"input": mrs}), 200, strings),
            (
                ("POST", "/render", {"pattern": PATTERN, "records": [record]}),
                200,
                [pattern.render(record)],
            ),
            (("GET", "/generate", {"input": mrs[: len(mrs) // 2]}), 200, []),
            (("GET", "/generate", {"input": mrs, "results": -index}), 400, []),
            (("GET", "/parse", {"input": sentence}, {"Origin": "http://other.test"}), 403, []),
        ]
    return cases


def count_wrong_responses(server, cases):
    wrong_count = 0
    with connect(server) as connection:
        for request, *expected in cases:
            status_code, body = send_request(connection, *request)
            results = json.loads(body).get("results", [])
            texts = [item.get("surface") or item.get("mrs") or item.get("text") for item in results]
            wrong_count += [status_code, texts] != expected
    return wrong_count


@main.command()
@click.option("--requests", "request_count", default=10_000, show_default=True)
@click.option("--clients", "client_count", default=16, show_default=True)
def load(request_count, client_count):
    """Send valid and invalid requests at once. Check each response, and report the memory use."""
    round_count, choose_cases = 5, random.Random(0).choices
    size = request_count // round_count // client_count
    with serve_bundled_grammar() as (server, parser, generator):
        cases = build_cases(parser, generator)
        for round_index in range(1, round_count + 1):
            batches = [choose_cases(cases, k=size) for _ in range(client_count)]
            start_time = time.perf_counter()
            with ThreadPoolExecutor(client_count) as executor:
                wrong_count = sum(
                    executor.map(count_wrong_responses, [server] * client_count, batches)
                )
            rate = size * client_count / (time.perf_counter() - start_time)
            server_mb, *worker_mb = (
                process.memory_info().rss >> 20
                for process in (server.process, *server.process.children())
            )
            print(
                f"{round_index * size * client_count} requests: {wrong_count} wrong, {rate:.0f}/s; "
                f"MB: server {server_mb}, workers {worker_mb}"
            )


def print_timing(label, page, action, selector):
    """Print the time from `action` until `selector` is visible."""

    def run_action():
        action()
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
        processes.wait_until_idle(page)

    descendants = psutil.Process().children(recursive=True)
    initial_cpu_ms = read_cpu_milliseconds(*descendants)
    wall_ms = measure_milliseconds(run_action)
    cpu_ms = read_cpu_milliseconds(*descendants) - initial_cpu_ms
    print(f"{label}: {wall_ms:.0f} ms; {cpu_ms:.0f} ms of CPU time in the server and the browser")


def measure_views(page, sentence):
    """Time the chart with its search, and then the AVM of the top node of the first reading."""
    page.evaluate("location.hash = 'view=chart'")
    page.wait_for_selector("#views :nth-child(2)[aria-current=true]")
    label = f"{len(sentence.split())} words"
    page.fill("textarea[name=input]", sentence)
    print_timing(f"{label}, chart", page, lambda: page.keyboard.press("Enter"), ".edges")
    print(page.locator("#detail h2").last.inner_text().partition("\n")[0])
    page.click("#views >> text=Results")
    processes.wait_until_idle(page)
    print_timing(f"{label}, AVM", page, page.locator(".tree .node").first.click, ".avm")


@main.command("page")
@click.argument("data_directory", type=click.Path(exists=True, path_type=Path))
def measure_page(data_directory):
    """Time an ERG AVM, an ERG chart, and the reload of a Matrix grammar, in headless Chromium."""
    with processes.start_browser() as browser, tempfile.TemporaryDirectory() as directory:
        page = browser.new_page()
        with processes.start_server("-g", get_erg_config(data_directory)) as server:
            page.goto(server.url)
            for sentence in ("Abrams slept.", CHART_SENTENCE, processes.LONG_SENTENCE):
                measure_views(page, sentence)
            processes.submit_input(page, CHART_SENTENCE)
            page.wait_for_timeout(5000)  # The page fetches the chart while the user reads the tree.
            open_chart = page.locator("#views >> text=Chart").click
            print_timing("The chart, opened from the results", page, open_chart, ".edges")
        grammar_directory = processes.unpack_german_grammar(data_directory, Path(directory))
        with processes.start_server("-g", grammar_directory) as server:
            page.goto(server.url)
            page.wait_for_selector("#run:not(:empty)")
            for noun in ("Hund", "Bär", "Wolf"):
                processes.submit_input(page, f"der {noun} schläft")
                entry = processes.GERMAN_ENTRY.replace("Hund", noun)
                save = functools.partial(
                    processes.append_text, grammar_directory / "lexicon.tdl", entry
                )
                print_timing("Matrix lexicon edit", page, save, ".tree")


if __name__ == "__main__":
    main()

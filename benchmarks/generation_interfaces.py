"""Whole-process times of every command, the Python API and the ACE protocol, compared with ACE."""

import functools
import math
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.generation_runs import COMMAND, format_ratio, measure_command, print_table
from benchmarks.generation_workloads import (
    RENDER_BATCH_SIZE,
    RENDER_PATTERN,
    TRANSFER_BATCH_SIZE,
    list_datasets,
    write_record_batches,
    write_transfer_batches,
    write_workloads,
)
from tests.reference_answers import get_erg_config

_CHECKOUT = str(Path(COMMAND[1]).parent)
_TIMEOUT_OPTION = ("--timeout", "0.5")  # Generation from the best reading may be intractable.
_ACE_LAUNCHER = f"""#!{sys.executable}
from ebl_nlg.commands.ace.main import main
main()
"""
_SCRIPTS = {
    "generate": """
import sys, ebl_nlg
generator = ebl_nlg.Generator(ebl_nlg.load_grammar(sys.argv[1]))
for line in open(sys.argv[2]):
    print(generator.generate(line).strings)
""",
    "parse": """
import sys, ebl_nlg
parser = ebl_nlg.Parser(ebl_nlg.load_grammar(sys.argv[1]))
for line in open(sys.argv[2]):
    print([reading.simplemrs() for reading in parser.parse(line).readings])
""",
    "render": """
import json, sys, ebl_nlg
pattern = ebl_nlg.SentencePattern(ebl_nlg.load_grammar(*sys.argv[3:]), sys.argv[1])
for line in open(sys.argv[2]):
    print(pattern.render(json.loads(line)))
""",
    "transfer": """
import sys, ebl_nlg
transferer = ebl_nlg.Transferer(ebl_nlg.load_grammar(sys.argv[1]))
for line in open(sys.argv[2]):
    print(transferer.transfer(line).simplemrs())
""",
    "http": """
import http.client, json, subprocess, sys
operation, pattern, inputs, *command = sys.argv[1:]
notation = {"mrs": "simple"} if operation == "parse" else {}
server = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
try:
    connection = http.client.HTTPConnection(server.stdout.readline().split("/")[2].strip())
    for line in open(inputs):
        if pattern:
            body = json.dumps({"pattern": pattern, "records": [json.loads(line)]})
        else:
            body = json.dumps({"input": line.strip(), "results": 1, **notation})
        connection.request("POST", f"/{operation}", body, {"Content-Type": "application/json"})
        print(json.load(connection.getresponse())["results"][0])
finally:
    server.terminate()
    server.wait()
""",
    "pydelphin": """
import sys
from delphin import ace
class_name, executable, grammar, inputs, *arguments = sys.argv[1:]
with getattr(ace, class_name)(grammar, arguments, executable) as process:
    for line in open(inputs):
        print(process.interact(line.strip()).results())
""",
}


def report_interfaces(benchmark):
    with tempfile.TemporaryDirectory(dir=benchmark.work_directory) as temporary_directory:
        directory = Path(temporary_directory)
        launcher = directory / "ebl-nlg-ace"
        launcher.write_text(_ACE_LAUNCHER, encoding="utf-8")
        launcher.chmod(0o755)
        for title, group in list_datasets(benchmark).items():
            measurements = [_measure_dataset(benchmark, dataset, launcher) for dataset in group]
            _print_measurements(title, group[0].batch_size, measurements)
        erg_config = get_erg_config(benchmark.data_directory)
        for name, configs in (("bundled grammar", ()), ("ERG", (erg_config,))):
            rows = [
                _list_render_commands(path, configs) for path in write_record_batches(directory)
            ]
            _print_measurements(f"Records, {name}", RENDER_BATCH_SIZE, [_measure_commands(rows)])
        config, paths = write_transfer_batches(benchmark, directory)
        rows = [_list_transfer_commands(benchmark, config, path, launcher) for path in paths]
        _print_measurements("Transfer", TRANSFER_BATCH_SIZE, [_measure_commands(rows)])


def _print_measurements(title, batch_size, measurements):
    """Print the mean of `measurements`, which are results of `_measure_commands`."""
    lines = []
    for name in measurements[0]:
        our_times, ace_times = (
            _average_columns([measurement[name][side] for measurement in measurements])
            for side in (0, 1)
        )
        lines.append([name, *_format_cells(our_times, ace_times)])
    sizes = batch_size, 10 * batch_size
    header = ["1 input", *sizes, "growth", "ACE: 1", *sizes, "over ACE: 1", *sizes]
    print_table([f"{title}: CPU s with loading", *header], lines)


def _measure_commands(rows_by_size):
    """Return our CPU seconds and ACE's at each batch size, by interface."""
    times_by_interface = {}
    for size_index, rows in enumerate(rows_by_size):
        for name, command, ace_command in rows:
            our_times, ace_times = times_by_interface.setdefault(name, ([], []))
            is_cache_cold = not size_index or name in ("generate -s", "  robust")
            our_times.append(_measure_cpu_seconds(tuple(command), 2 if is_cache_cold else 1))
            if ace_command:
                ace_times.append(_measure_cpu_seconds(tuple(ace_command), 1 if size_index else 2))
    return times_by_interface


def _measure_dataset(benchmark, dataset, launcher):
    directory = Path(tempfile.mkdtemp(dir=launcher.parent))
    times_by_interface = _measure_commands(
        _list_commands(benchmark, dataset.config, workload, launcher)
        for workload in write_workloads(dataset, directory)
    )
    compile_command = [benchmark.ace_path, "-g", dataset.config, "-G", directory / "image"]
    return times_by_interface | {
        "check": (
            [_measure_cpu_seconds((*COMMAND, "check", dataset.config), 1)],
            [measure_command(compile_command).cpu] if benchmark.ace_path else [],
        )
    }


def _build_script_command(name, *arguments):
    return [sys.executable, "-c", _SCRIPTS[name], *arguments]


def _list_render_commands(records, configs):
    """As `_list_commands`. `configs` is empty for the bundled grammar."""
    options = [*("-g", config) for config in configs]
    http_arguments = "render", RENDER_PATTERN, records, *COMMAND, "serve", *options
    return [
        ("render", [*COMMAND, "render", RENDER_PATTERN, records, *options], None),
        ("  Python API", _build_script_command("render", RENDER_PATTERN, records, *configs), None),
        ("  over HTTP", _build_script_command("http", *http_arguments), None),
    ]


def _list_transfer_commands(benchmark, config, mrs_inputs, launcher):
    build_pydelphin_command = functools.partial(_build_script_command, "pydelphin", "ACETransferer")
    ace_transfer = ace_pydelphin = None
    if benchmark.ace_path:
        image = benchmark.compile_ace_image(config)
        ace_transfer = [benchmark.ace_path, "-g", image, mrs_inputs]
        ace_pydelphin = build_pydelphin_command(benchmark.ace_path, image, mrs_inputs)
    return [
        ("transfer", [*COMMAND, "transfer", "-g", config, mrs_inputs], ace_transfer),
        ("  Python API", _build_script_command("transfer", config, mrs_inputs), ace_transfer),
        ("  ebl-nlg-ace", [launcher, "-g", config, mrs_inputs], ace_transfer),
        (
            "  through PyDelphin",
            build_pydelphin_command(launcher, config, mrs_inputs),
            ace_pydelphin,
        ),
    ]


def _list_commands(benchmark, config, workload, launcher):
    """Return each interface's name, its command, and ACE's equivalent command or None."""
    mrs_inputs, sentences, subgrammar_path = (
        workload.mrs_inputs,
        workload.sentences,
        f"{workload.corpus}.ebl",
    )

    def build_command(name, *arguments):
        return [*COMMAND, name, "-g", config, *arguments]

    def build_http_command(operation, inputs):
        return _build_script_command("http", operation, "", inputs, *build_command("serve"))

    def build_pydelphin_command(executable, grammar):
        arguments = "ACEGenerator", executable, grammar, mrs_inputs, "-1"
        return _build_script_command("pydelphin", *arguments)

    ace_generate = ace_parse = ace_pydelphin = None
    if benchmark.ace_path:
        ace = [benchmark.ace_path, "-g", benchmark.compile_ace_image(config)]
        ace_generate, ace_parse = [*ace, "-e", "-1", mrs_inputs], [*ace, "-1", "-T", sentences]
        ace_pydelphin = build_pydelphin_command(ace[0], ace[2])
    return [
        ("generate", build_command("generate", mrs_inputs), ace_generate),
        ("  Python API", _build_script_command("generate", config, mrs_inputs), ace_generate),
        ("  ebl-nlg-ace -e", [launcher, "-g", config, "-e", "-1", mrs_inputs], ace_generate),
        ("  through PyDelphin", build_pydelphin_command(launcher, config), ace_pydelphin),
        ("  over HTTP", build_http_command("generate", mrs_inputs), None),
        ("parse", build_command("parse", sentences), ace_parse),
        ("  Python API ", _build_script_command("parse", config, sentences), ace_parse),
        ("  ebl-nlg-ace", [launcher, "-g", config, "-1", "-T", sentences], ace_parse),
        ("  over HTTP ", build_http_command("parse", sentences), None),
        ("paraphrase", build_command("paraphrase", sentences, *_TIMEOUT_OPTION), None),
        ("train", build_command("train", workload.corpus, "-o", subgrammar_path), None),
        (
            "  from sentences",
            build_command("train", sentences, *_TIMEOUT_OPTION, "-o", f"{sentences}.ebl"),
            None,
        ),
        ("templates", [*COMMAND, "templates", subgrammar_path], None),
        ("generate -s", build_command("generate", mrs_inputs, "-s", subgrammar_path), ace_generate),
        (
            "  robust",
            build_command("generate", mrs_inputs, "-s", subgrammar_path, "--mode", "robust"),
            ace_generate,
        ),
        ("profile", build_command("profile", mrs_inputs, "-s", subgrammar_path), None),
        ("compare", [*COMMAND, "compare", config, config, mrs_inputs], None),
        ("explain 1, 4 and 40", build_command("explain", workload.invalid_inputs), None),
        ("explain --sentences", build_command("explain", "--sentences", sentences), None),
        ("lookup 1, 4 and 40", build_command("lookup", *workload.words), None),
    ]


@functools.cache
def _measure_cpu_seconds(command, run_count):
    """Return the minimum CPU time of `run_count` runs. Cached, since rows share ACE's commands."""
    try:
        return min(measure_command(command, PYTHONPATH=_CHECKOUT).cpu for _ in range(run_count))
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return math.nan


def _average_columns(runs):
    return [fmean(column) for column in zip(*runs, strict=True)]


def _format_cells(our_times, ace_times):
    """Format a table row. Growth is the marginal cost in the large batch over the normal one."""

    def pad_cells(cells):
        return [*cells, *[""] * (3 - len(cells))]

    growth = ""
    if len(our_times) == 3 and our_times[1] > 1.2 * our_times[0]:  # Else start-up noise dominates.
        growth = format_ratio((our_times[2] - our_times[1]) / 9, our_times[1] - our_times[0])
    times = [
        pad_cells([f"{seconds:.2f}".replace("nan", "failed") for seconds in side])
        for side in (our_times, ace_times)
    ]
    return [
        *times[0],
        growth,
        *times[1],
        *pad_cells([*map(format_ratio, ace_times, our_times, strict=False)]),
    ]

"""Loading the ERG, memory over long runs, and several jobs."""

import itertools
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from benchmarks.generation_runs import COMMAND, format_ratio, measure_command, print_table
from ebl_nlg import Generator, files, load_grammar, read_items
from ebl_nlg.grammar.grammar import get_bundled_config
from ebl_nlg.tools.profile.ace import read_cpu_milliseconds
from tests.reference_answers import filter_by_status, get_erg_config, read_set

_LOAD_SCRIPT = (
    "import sys; sys.path[0] = sys.argv[1]; import ebl_nlg; ebl_nlg.load_grammar(sys.argv[2])"
)
_MEGABYTE = 1e6
_NAME_PATTERN = re.compile(r'(\[ named\b[^\]]*CARG: ")')
_MAX_STREAM_EP_COUNT = 4
_GENERIC_NAME_ADDITIONS = {
    "english.tdl": """
:begin :instance :status generic-lex-entry.
any_name := person-name & [ ORTH < "_" > ].
:end :instance.
""",
    "config.tdl": "generic-les-for-semantic-index := any_name.\ngenerics-overwrite-orth := yes.\n",
}


def report_loading(benchmark):
    """Time whole processes, including interpreter start-up and imports."""
    with tempfile.TemporaryDirectory(dir=benchmark.work_directory) as temporary_directory:
        directory, cache, image = (
            Path(temporary_directory, name) for name in ("erg", "cache", "erg.dat")
        )
        shutil.copytree(
            get_erg_config(benchmark.data_directory).parents[1],
            directory,
            copy_function=shutil.copyfile,
        )
        config, ace_cells = directory / "ace" / "config.tdl", ["-", "-"]

        def time_loading():
            command = [sys.executable, "-c", _LOAD_SCRIPT, Path(COMMAND[1]).parent, config]
            return f"{measure_command(command, EBL_NLG_CACHE=str(cache)).cpu:.2f}"

        cold, cached = time_loading(), time_loading()
        with (directory / "lexicon.tdl").open("a", encoding="utf-8") as lexicon:
            lexicon.write("\n; An edit.\n")
        edited = time_loading()
        size = max(path.stat().st_size for path in cache.glob("*.image")) / _MEGABYTE
        if benchmark.ace_path:
            ace_usage = measure_command([benchmark.ace_path, "-g", config, "-G", image])
            ace_cells = [f"{ace_usage.cpu:.2f}", image.stat().st_size / _MEGABYTE]
    lines = [
        ["cold, CPU s", cold, ace_cells[0], "15"],
        ["after an edit to the lexicon, CPU s", edited, ace_cells[0], "3"],
        ["from the cache, CPU s", cached, "-", "0.3"],
        ["image, MB", size, ace_cells[1], "half of ACE's"],
    ]
    print_table(["Loading the ERG", "ours", "ACE", "target"], lines)


def report_memory(benchmark):
    rows = filter_by_status(
        read_set("mrs", benchmark.data_directory, benchmark.work_directory), "ok"
    )
    config, lines = get_erg_config(benchmark.data_directory), []
    load_grammar(config)
    for count in (
        max(1000 // benchmark.step, len(rows)),
        max(10_000 // benchmark.step, 2 * len(rows)),
    ):
        renamed = [
            {"mrs": mrs} for mrs in _cycle_with_new_names([row["mrs"] for row in rows], count)
        ]
        usage = measure_command(
            [*COMMAND, "generate", benchmark.write_inputs(renamed), "-g", config]
        )
        lines.append([f"{count:,} inputs", usage.megabytes])
    print_table(["Memory", "peak MB"], lines)


def report_streaming(benchmark):
    """Pipe small MRSs to `generate`, and sample the summed peak memory of its processes."""
    corpus, path = (
        files.get_bundled_directory("corpora") / "corpus.mrs",
        benchmark.work_directory / "stream.ebl",
    )
    directory = _copy_grammar_with_generic_name(benchmark.work_directory / "english")
    measure_command([*COMMAND, "train", corpus, "-g", directory, "-o", path])
    generator = Generator(load_grammar(directory))
    small_mrss = [
        mrs
        for mrs in (item.mrs for item in read_items(corpus))
        if _NAME_PATTERN.search(mrs) and mrs.count("LBL:") <= _MAX_STREAM_EP_COUNT
        # A new name generates only if the original is a person's.
        if generator.generate(next(_cycle_with_new_names([mrs], 1))).strings
    ]
    lines = []
    for count, arguments in ((1_000_000, []), (100_000, ["--jobs", "2"])):
        count //= benchmark.step
        peaks = _measure_stream([*COMMAND, "generate", "-s", path, *arguments], small_mrss, count)
        lines.append([" ".join(["generate -s", *arguments]), f"{count:,}", *peaks])
    print_table(
        ["Through a pipe", "inputs", "realised", "peak MB at 10%", "50%", "100%", "CPU s"], lines
    )


def _copy_grammar_with_generic_name(directory):
    """Copy the bundled grammar to `directory`, and add a generic entry for unknown names."""
    shutil.copytree(get_bundled_config().parent, directory, dirs_exist_ok=True)
    for name, text in _GENERIC_NAME_ADDITIONS.items():
        with (directory / name).open("a", encoding="utf-8") as file:
            file.write(text)
    return directory


def _measure_stream(command, mrs_inputs, count):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def write_inputs():
            process.stdin.writelines(
                f"{mrs}\n".encode() for mrs in _cycle_with_new_names(mrs_inputs, count)
            )
            process.stdin.flush()

        threading.Thread(target=write_inputs, daemon=True).start()
        realised_count, peaks = 0, []
        for line_number, line in enumerate(itertools.islice(process.stdout, count), 1):
            realised_count += f"N{line_number - 1}".encode() in line
            if line_number in (count // 10, count // 2, count):
                peaks.append(sum(map(_read_peak_megabytes, _list_process_tree(process.pid))))
        seconds = sum(map(read_cpu_milliseconds, _list_process_tree(process.pid))) / 1000
        process.stdin.close()
    return f"{realised_count:,}", *peaks, seconds


def _list_process_tree(pid):
    children = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(int(child) for path in children for child in path.read_text().split())]


def _read_peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def _cycle_with_new_names(mrs_inputs, count):
    """Yield `count` MRSs, each with a unique name, so that caches cannot hide memory growth."""
    for index, mrs in zip(range(count), itertools.cycle(mrs_inputs)):
        yield _NAME_PATTERN.sub(rf"\1N{index}", mrs)


def report_jobs(benchmark):
    path, config = (
        benchmark.write_inputs(filter_by_status(benchmark.read_rows("vm31"), "ok")),
        get_erg_config(benchmark.data_directory),
    )
    load_grammar(config)
    command = [*COMMAND, "generate", path, "-g", config, "--all", "--jobs"]
    serial_seconds, parallel_seconds = (measure_command([*command, count]).wall for count in (1, 2))
    line = [
        "vm31, all strings",
        serial_seconds,
        parallel_seconds,
        format_ratio(serial_seconds, parallel_seconds),
        "1.7x",
    ]
    print_table(["Jobs, wall s", "one", "two", "speed-up", "target"], [line])

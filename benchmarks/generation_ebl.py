"""Generation with a subgrammar, on held-out sentences."""

from collections import Counter

from benchmarks.generation_chart import format_speedups_by_size
from benchmarks.generation_runs import (
    COMMAND,
    format_percentage,
    format_ratio,
    measure_command,
    print_table,
    sum_milliseconds,
    time_first_string,
)
from benchmarks.wording_inputs import has_wording_choice, normalise_letters, shuffle_mrs
from ebl_nlg import Subgrammar, files, load_subgrammar, read_items, train
from ebl_nlg.ebl.application.phases import RETRIEVAL
from ebl_nlg.grammar.grammar import get_bundled_config, load_grammar
from ebl_nlg.tools.profile.report import SIZES
from tests.reference_answers import (
    filter_by_status,
    filter_comparable,
    get_erg_config,
)

TRAINING_SECTIONS = {"vm31": ("vm6", "vm13"), "ecpa": ("ecoc", "ecos")}

_MIN_SPEEDUP = {"vm31": "100x", "ecpa": "70x"}
_MIN_WORDING = {"vm31": "80%", "ecpa": "70%"}
_LATENCY_TARGET_MS = 250

_trained_sets = set()


def train_subgrammar_once(benchmark, name):
    """Return the path of the subgrammar for `name`, trained on whole sections once per run."""
    path = benchmark.work_directory / f"{name}.ebl"
    if name not in _trained_sets and not ("training" in benchmark.reuses and path.exists()):
        config = get_erg_config(benchmark.data_directory)
        load_grammar(config)
        corpora = [
            benchmark.data_directory / "erg" / "treebanks" / section
            for section in TRAINING_SECTIONS[name]
        ]
        usage = measure_command([*COMMAND, "train", *corpora, "-g", config, "-o", path])
        template_count = len(load_subgrammar(path).templates)
        line = [
            " ".join(TRAINING_SECTIONS[name]),
            template_count,
            usage.cpu,
            "180",
            usage.megabytes,
            "2,048",
        ]
        print_table(["Training", "templates", "CPU s", "target", "peak MB", "target"], [line])
    _trained_sets.add(name)
    return path


def _load_sets(benchmark):
    for name in benchmark.select_sets(TRAINING_SECTIONS):
        yield (
            name,
            benchmark.read_rows(name),
            load_subgrammar(train_subgrammar_once(benchmark, name)),
        )


def report_speed(benchmark):
    header = ["rows", "EBL ms", "chart ms", "ACE ms", "over chart", "over ACE", "target"]
    for name, rows, subgrammar in _load_sets(benchmark):
        rows = filter_comparable(rows)
        ebl, chart, ace = (
            benchmark.run_generator(rows, 1, subgrammar),
            benchmark.run_generator(rows, 1),
            benchmark.time_ace(rows, 1),
        )
        realised = [index for index, row in enumerate(rows) if row["status"] == "ok"]
        groups = {"all that ACE realises": realised}
        for route in ("template", "phrasal", "learned", "chart"):
            groups[f"  {route}"] = [index for index in realised if ebl[index].route == route]
        groups["no realisation"] = [index for index, run in enumerate(chart) if not run.strings]
        targets = {"all that ACE realises": _MIN_SPEEDUP[name]}
        lines = [
            [label, *_compare_times(indices, ebl, chart, ace), targets.get(label, "")]
            for label, indices in groups.items()
        ]
        print_table([f"EBL on {name}, one string", *header], lines)
        runs = [ebl[index] for index in realised]
        sizes = format_speedups_by_size(runs, [ace[index] for index in realised])
        print_table(["Over ACE (rows) by EPs", *SIZES], [[name, *sizes]])
        phases = sum((Counter(run.phases) for run in runs), Counter())
        print_table(["Wall ms by phase", *phases], [[name, *phases.values()]])
        _report_soundness(name, ebl, chart)


def _compare_times(indices, ebl, chart, ace):
    ebl_ms, chart_ms = (
        float(sum_milliseconds(runs[index] for index in indices)) for runs in (ebl, chart)
    )
    ace_ms = float(sum(ace[index] for index in indices))
    return (
        len(indices),
        ebl_ms,
        chart_ms,
        ace_ms,
        format_ratio(chart_ms, ebl_ms),
        format_ratio(ace_ms, ebl_ms),
    )


def _report_soundness(name, ebl, chart):
    pairs = list(zip(ebl, chart, strict=True))
    lost = [run for run, chart_run in pairs if chart_run.strings and not run.strings]
    gained = [run for run, chart_run in pairs if run.strings and chart_run.status == "none"]
    checked_runs = [run for run in ebl if run.row["ace"] and run.strings]
    unlisted = [run for run in checked_runs if run.strings[0] not in run.row["ace"]]
    for run in (*lost, *gained, *unlisted):
        print(f"{run.row['name']} ({run.status}, {run.route}): {run.strings}")
    header = ["No loss", "lost", "realised only by EBL", "not among ACE's", "target"]
    print_table(header, [[name, len(lost), len(gained), len(unlisted), 0]])


def report_small_corpora(benchmark):
    """Train on every other row that ACE realises, and time the rest."""
    lines = []
    for name in benchmark.select_sets(("INDRA", "jacy", "norsource")):
        rows = filter_by_status(benchmark.read_rows(name), "ok")
        training_rows, rows = rows[::2], rows[1::2]
        subgrammar = train(load_grammar(rows[0]["config"]), [benchmark.write_inputs(training_rows)])
        ebl, chart = (benchmark.run_generator(rows, 1, variant) for variant in (subgrammar, None))
        ebl_ms, chart_ms = sum_milliseconds(ebl), sum_milliseconds(chart)
        chart_count = sum(run.route == "chart" for run in ebl)
        ratio = format_ratio(chart_ms, ebl_ms)
        lines.append([name, len(rows), chart_count, ebl_ms, chart_ms, ratio, "2x"])
    header = ["rows", "by chart", "EBL ms", "chart ms", "over chart", "target"]
    print_table(["Trained on half the rows", *header], lines)


def report_hard_inputs(benchmark):
    """Count each row without a string as a failure, unless its search was exhaustive."""
    lines = []
    for name, rows, subgrammar in _load_sets(benchmark):
        rows = [row for row in filter_by_status(rows, "limit") if "frag" not in row["gold_root"]]
        runs = [run for run in benchmark.run_generator(rows, 1, subgrammar) if run.status != "none"]
        fast_count = sum(bool(run.strings) and run.ms <= _LATENCY_TARGET_MS for run in runs)
        realised_count = sum(bool(run.strings) for run in runs)
        counts = (
            len(rows),
            len(rows) - len(runs),
            realised_count,
            fast_count,
            format_percentage(fast_count, len(runs)),
        )
        lines.append([name, *counts, "90%" if name == "vm31" else ""])
    header = [
        "rows",
        "no realisation",
        "realised",
        f"within {_LATENCY_TARGET_MS} ms",
        "share",
        "target",
    ]
    print_table(["Sentences past ACE's limit", *header], lines)


def report_strict_coverage(benchmark):
    lines = []
    for name, rows, subgrammar in _load_sets(benchmark):
        runs = benchmark.run_generator(filter_by_status(rows, "ok"), 1, subgrammar, mode="strict")
        realised_count, target = (
            sum(bool(run.strings) for run in runs),
            "80%" if name == "vm31" else "",
        )
        lines.append(
            [name, len(runs), realised_count, format_percentage(realised_count, len(runs)), target]
        )
    print_table(["Strict mode", "rows", "realised", "share", "target"], lines)


def report_wording(benchmark):
    lines = []
    for name, rows, subgrammar in _load_sets(benchmark):
        rows = [row | {"mrs": shuffle_mrs(row["mrs"])} for row in rows if has_wording_choice(row)]
        first = [
            text
            for run in benchmark.run_generator(rows, 1, subgrammar)
            for text in run.strings or [""]
        ]
        shortest = [min(row["ace"], key=len) for row in rows]
        percentages = [
            format_percentage(
                sum(
                    normalise_letters(text) == normalise_letters(row["text"])
                    for text, row in zip(texts, rows, strict=True)
                ),
                len(rows),
            )
            for texts in (first, shortest)
        ]
        lines.append([name, len(rows), *percentages, _MIN_WORDING[name]])
    print_table(["Source wording", "rows", "our first", "ACE's shortest", "target"], lines)


def report_retrieval(benchmark):
    lines = []
    for name, rows, subgrammar in _load_sets(benchmark):
        rows = filter_by_status(rows, "ok")
        for templates in (subgrammar.templates[::10], subgrammar.templates):
            runs = benchmark.run_generator(rows, 1, Subgrammar(templates), mode="template")
            retrieval_ms = sum(run.phases.get(RETRIEVAL, 0.0) for run in runs)
            lines.append([name, len(templates), 1000 * retrieval_ms / len(runs)])
    print_table(["Retrieval", "templates", "µs an input"], lines)


def report_startup(benchmark):
    lines = []
    for name in benchmark.select_sets(TRAINING_SECTIONS):
        row, path = (
            filter_by_status(benchmark.read_rows(name), "ok")[0],
            train_subgrammar_once(benchmark, name),
        )
        lines.append([name, f"{time_first_string(benchmark, row, '-s', path):.2f}", "0.5"])
    print_table(["First string with a subgrammar", "wall s", "target"], lines)


def report_bundled_grammar(benchmark):
    corpora, path = files.get_bundled_directory("corpora"), benchmark.work_directory / "bundled.ebl"
    measure_command([*COMMAND, "train", corpora / "corpus.mrs", "-o", path])
    rows = [
        {"mrs": item.mrs, "config": get_bundled_config(), "status": "ok", "ace": None}
        for item in read_items(corpora / "unseen.mrs")
    ]
    ebl, chart = (
        benchmark.run_generator(rows, 1, load_subgrammar(path)),
        benchmark.run_generator(rows, 1),
    )
    hits = [index for index, run in enumerate(ebl) if run.route == "template"]
    lines = []
    for label, indices, target in (("hits", hits, ""), ("all", range(len(rows)), "3x")):
        ebl_ms, chart_ms = (
            float(sum_milliseconds(runs[index] for index in indices)) for runs in (ebl, chart)
        )
        lines.append(
            [label, len(indices), ebl_ms, chart_ms, format_ratio(chart_ms, ebl_ms), target]
        )
    print_table(
        ["Bundled grammar, unseen.mrs", "rows", "EBL ms", "chart ms", "speed-up", "target"], lines
    )
    seconds = time_first_string(benchmark, rows[0], "-s", path)
    print_table(
        ["First string", "wall s", "target"], [["bundled grammar", f"{seconds:.2f}", "0.3"]]
    )

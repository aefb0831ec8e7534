"""Run one target for some CPU minutes. A crash or a hang is recorded, and the fuzzer restarted."""

import argparse
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import atheris

TARGETS = ("inputs", "grammars", "stored", "kernel")
TIMEOUT = 60
MAX_MEGABYTES = 3000
IS_CHECKED = Path("build/checked").exists()
MUTATOR_LIBRARY = find_spec("atheris.custom_mutator").origin
SANITISER_ENVIRONMENT = {
    # A preloaded libFuzzer takes a custom mutator only if that is loaded with it.
    "LD_PRELOAD": f"{atheris.path()}/asan_with_fuzzer.so {MUTATOR_LIBRARY}",
    "PYTHONMALLOC": "malloc",  # So that the sanitiser knows where each `bytes` ends.
    "ASAN_OPTIONS": "detect_leaks=0 malloc_context_size=0 quarantine_size_mb=32 "
    "allocator_may_return_null=1",
}


def build_environment(work_directory: Path) -> dict[str, str]:
    overrides = {"OPENBLAS_NUM_THREADS": "1", "EBL_NLG_CACHE": str(work_directory / "cache")}
    return os.environ | overrides | (SANITISER_ENVIRONMENT if IS_CHECKED else {})


def get_child_cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--work", type=Path, default=Path("build/fuzz"))
    parser.add_argument("--replay", nargs="+", metavar="FILE", help="run these inputs instead")
    options = parser.parse_args()
    work_directory = options.work.resolve() / options.target
    for name in ("corpus", "findings"):
        (work_directory / name).mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "fuzz.harness", options.target, str(work_directory)]
    if options.replay:
        return subprocess.call(
            [*command, "inf", *options.replay], env=build_environment(work_directory)
        )

    run_count = 0
    while (remaining_seconds := 60 * options.minutes - get_child_cpu_seconds()) > 0:
        flags = {
            "mutate_depth": 2,
            "reduce_inputs": 0,
            "detect_leaks": 0,
            "entropic": 0,  # Its bookkeeping would take nine tenths of the time.
            "print_funcs": 0,
            "timeout": TIMEOUT,
            "rss_limit_mb": MAX_MEGABYTES,
            "artifact_prefix": f"{work_directory}/findings/",
            "print_final_stats": 1,
        }
        with (work_directory / "log").open("a+", errors="replace") as log:
            start = log.tell()
            arguments = [
                *(f"-{name}={value}" for name, value in flags.items()),
                work_directory / "corpus",
            ]
            subprocess.call(
                [*command, str(remaining_seconds), *arguments],
                env=build_environment(work_directory),
                stdout=log,
                stderr=log,
            )
            log.seek(start)
            output = log.read()
        if "INITED" not in output:
            sys.exit(f"the fuzzer did not start: see {work_directory / 'log'}")
        run_count += int(
            re.findall(r"(?m)^(?:#|stat::number_of_executed_units: )(\d+)", output)[-1]
        )
        if ubsan_reports := re.findall(r".*runtime error:.*\n", output):
            (work_directory / "findings" / "undefined-behaviour.txt").write_text(
                "".join(ubsan_reports)
            )
        cpu_minutes = get_child_cpu_seconds() / 60
        print(f"{options.target}: {cpu_minutes:.1f} CPU minutes, {run_count:,} runs", flush=True)
    findings = sorted((work_directory / "findings").iterdir())
    print(*findings, sep="\n")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())

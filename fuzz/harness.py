"""Runs a fuzz target under atheris, and records each failure without stopping.

An input is the name of a case, a line feed, and the bytes for that case. A target is a module with
a class `Target`, which takes a work directory and has `list_seeds`, `mutate` and `check`.
"""

import contextlib
import importlib
import os
import random
import signal
import sys
import time
import traceback
import zlib
from pathlib import Path

import atheris

from ebl_nlg.errors import EblError

MAX_INPUT_SECONDS = 10


class Harness:
    def __init__(self, name: str, work_directory: Path, cpu_seconds: float) -> None:
        self.findings_directory = work_directory / "findings"
        self.cpu_seconds = cpu_seconds
        self.target = importlib.import_module(f"fuzz.{name}").Target(work_directory)
        self.seeds = [f"{case}\n".encode() + data for case, data in self.target.list_seeds()]
        for index, seed in enumerate(self.seeds):
            (work_directory / "corpus" / f"seed-{index}").write_bytes(seed)
        self.cases = {seed.partition(b"\n")[0] for seed in self.seeds}

    def mutate(self, content: bytes, size: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if content.partition(b"\n")[0] not in self.cases or rng.random() < 0.1:
            content = rng.choice(self.seeds)
        case, _, data = content.partition(b"\n")
        return (case + b"\n" + self.target.mutate(case.decode(), data, rng))[:size]

    def check(self, content: bytes) -> None:
        case, _, data = content.partition(b"\n")
        if case not in self.cases:
            return
        if (start_time := time.process_time()) > self.cpu_seconds:
            signal.raise_signal(signal.SIGTERM)  # libFuzzer's own limit is in wall-clock time.
        try:
            with contextlib.suppress(EblError):
                self.target.check(case.decode(), data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last_frame = next(
                frame
                for frame in reversed(frames)
                if "ebl_nlg" in frame.filename or "fuzz" in frame.filename
            )
            name = f"{type(error).__name__}-{Path(last_frame.filename).stem}-{last_frame.lineno}"
            self.record_finding(name, content, traceback.format_exc(limit=-12))
        if (seconds := time.process_time() - start_time) > MAX_INPUT_SECONDS:
            self.record_finding(f"slow-{zlib.crc32(content):08x}", content, f"{seconds:.0f} s")

    def record_finding(self, name: str, content: bytes, report: str) -> None:
        """Store `content` and `report` as `name`, unless a shorter input is already stored."""
        path = self.findings_directory / name
        if not path.exists() or len(content) <= path.stat().st_size:
            path.write_bytes(content)
            path.with_suffix(".txt").write_text(report, errors="backslashreplace")


def main(name: str, work_directory: str, cpu_seconds: str, *flags: str) -> None:
    os.environ.pop("LD_PRELOAD", None)  # It would break the sanitiser's symboliser.
    # The kernel's coverage comes from its compiled modules. Tracing the rest would only slow it.
    with atheris.instrument_imports(include=["ebl_nlg.api" if name == "kernel" else "ebl_nlg"]):
        harness = Harness(name, Path(work_directory), float(cpu_seconds))
        max_length = max(20_000, 2 * max(map(len, harness.seeds)))
        arguments = [name, f"-max_len={max_length}", *flags]
        atheris.Setup(arguments, harness.check, custom_mutator=harness.mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

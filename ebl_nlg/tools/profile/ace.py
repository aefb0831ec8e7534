"""Timing of ACE's generator, one input at a time."""

import contextlib
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence

from ebl_nlg import files
from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs, normalise_predicate
from ebl_nlg.tdl.definitions import STRING
from ebl_nlg.tools.profile.report import Timing

# No grammar realises this MRS, but its lexical lookup forces a generator to finish loading.
WARM_UP = "[ LTOP: h0 INDEX: e2 RELS: < [ _warm+up_x LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"

_FINAL_LINE_PREFIXES = ("NOTE: tsdb parse:", "(:results .")
_PREDICATE = re.compile(r"(?<=\[ )\S+(?= LBL: )")
_REPORTED_CPU_TIME = re.compile(r"\(:tcpu \. (\d+)\)")
_ENVIRONMENT = {"LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"}


class AceMrsEncoder:
    """Encodes an MRS for ACE, which without a SEM-I needs the grammar's exact predicate symbols."""

    def __init__(self, grammar: Grammar) -> None:
        self._symbols: dict[str, str] = {}
        if not grammar.context.interface.is_declared:
            signature, lexicon = grammar.context.signature, grammar.lexicon
            entry_predicates = [
                value
                for entry_id in range(len(lexicon.names))
                for definition in lexicon.get_definitions(entry_id)
                for path, kind, value in definition.constraints
                if kind == STRING and path[-1:] == ("PRED",)
            ]
            types = [name for name in signature.type_names if name.endswith("_rel")]
            quoted_strings = [f'"{text}"' for text in (*signature.strings, *entry_predicates)]
            self._symbols = {normalise_predicate(text): text for text in (*quoted_strings, *types)}
            self._symbols |= {text: text for text in quoted_strings}

    def encode(self, mrs: Mrs) -> str:
        text = simplemrs.encode(mrs).replace("\n", " ")
        return _PREDICATE.sub(lambda match: self._get_symbol(match[0]), text)

    def _get_symbol(self, symbol: str) -> str:
        return self._symbols.get(symbol) or self._symbols.get(normalise_predicate(symbol), symbol)


class AceProcess:
    """An ACE generator subprocess for the grammar `image`, restarted if an input terminates it."""

    def __init__(self, executable: str, image: str, arguments: Sequence[str] = ()) -> None:
        self._command = [executable, "-g", image, "-e", "--tsdb-notes", *arguments]
        self._process: subprocess.Popen[str] | None = None
        self.last_line = ""  # ACE's statistics line for the latest input.

    def generate(self, text: str) -> Timing:
        """Return ACE's strings and CPU time for `text`, one line from `AceMrsEncoder`."""
        if text.count("[") != text.count("]"):
            return Timing("error", 0.0, [], reason="the MRS has unbalanced brackets")
        process = self._process or self._start_process()
        start_ms = read_cpu_milliseconds(process.pid)
        lines = self._send_request(process, text)
        if lines is None:
            self.close()
            return Timing("error", 0.0, [], reason="the ACE process exited")
        reported_time = _REPORTED_CPU_TIME.search(self.last_line)
        ms = read_cpu_milliseconds(process.pid) - start_ms or (
            float(reported_time[1]) if reported_time else 0.0
        )
        strings = list(dict.fromkeys(line for line in lines if not line.startswith("NOTE: ")))
        status = "limit" if "ran out of" in self.last_line else "ok" if strings else "none"
        return Timing(status, ms, strings)

    def close(self) -> None:
        if self._process is not None:
            with contextlib.suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None

    def _start_process(self) -> subprocess.Popen[str]:
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
            env=os.environ | _ENVIRONMENT,
        )
        if self._send_request(self._process, WARM_UP) is None:
            self.close()
            raise EblError(f"ACE exited during start-up; command: {' '.join(self._command)}")
        return self._process

    def _send_request(self, process: subprocess.Popen[str], text: str) -> list[str] | None:
        """Send `text` and return the non-empty response lines, or None if `process` exited."""
        assert process.stdin is not None
        assert process.stdout is not None
        lines: list[str] = []
        with contextlib.suppress(BrokenPipeError):
            print(text, file=process.stdin, flush=True)
            for line in map(str.strip, process.stdout):
                if line.startswith(_FINAL_LINE_PREFIXES):
                    self.last_line = line
                    return lines
                lines += [line] if line else []
        return None


def read_cpu_milliseconds(pid: int) -> float:
    """Return the CPU time of process `pid`, or 0.0 except on Linux, which has a clock for it."""
    if sys.platform != "linux":
        return 0.0
    return 1000 * time.clock_gettime(~pid << 3 | 2)


def compile_with_ace(executable: str, config: str, image: str) -> None:
    """Compile the grammar at `config` to `image`. Raise `EblError` if ACE fails."""
    try:
        completed = subprocess.run(
            [executable, "-g", config, "-G", image],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | _ENVIRONMENT,
            check=False,
        )
    except OSError as cause:
        raise EblError(
            f"cannot run ACE: {files.describe_os_error(cause)}", Location(executable)
        ) from None
    if completed.returncode or not os.path.isfile(image):
        stderr_tail = "\n".join(completed.stderr.splitlines()[-5:])
        raise EblError(f"ACE cannot compile the grammar\n{stderr_tail}".strip(), Location(config))


@contextlib.contextmanager
def start_compiled_ace(
    executable: str, config: str, roots: Sequence[str], timeout: float
) -> Iterator[AceProcess]:
    """Yield an ACE process that returns one string per input, using a temporary image."""
    arguments = ["-1", *(["-r", " ".join(roots)] if roots else [])]
    arguments += [f"--timeout={math.ceil(timeout)}"] if timeout < 2**31 else []
    with tempfile.TemporaryDirectory(prefix="ebl-nlg-") as directory:
        image = os.path.join(directory, "grammar.dat")
        compile_with_ace(executable, config, image)
        with contextlib.closing(AceProcess(executable, image, arguments)) as ace:
            yield ace

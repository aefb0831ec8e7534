"""Running `ebl-nlg` as users do: the installed script if there is one, else the launcher."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

_INSTALLED_SCRIPT = shutil.which("ebl-nlg", path=sysconfig.get_path("scripts"))
COMMAND = (
    [_INSTALLED_SCRIPT]
    if _INSTALLED_SCRIPT
    else [sys.executable, str(Path(__file__).parents[2] / "cli.py")]
)
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def start_command(line, **environment):
    """Start `ebl-nlg` with the arguments in `line`. Its output is buffered, as it is for users."""
    environment = os.environ | {"PYTHONUNBUFFERED": ""} | environment
    return subprocess.Popen([*COMMAND, *line.split()], encoding="utf-8", env=environment, **PIPES)


def run_command(line, *inputs, status=0, **environment):
    """Pipe `inputs` to the command, assert its exit `status`, and return the completed process."""
    with start_command(line, **environment) as process:
        stdout, stderr = process.communicate("".join(f"{text}\n" for text in inputs), timeout=120)
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr
    return subprocess.CompletedProcess(line, status, stdout, stderr)


def parse_records(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def write_lines(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

"""A command on a cached grammar imports only what it uses."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.toys import build_intransitive_mrs

UNUSED_MODULES = {
    "ebl_nlg.corpus.profiles",
    "ebl_nlg.ebl.subgrammar",
    "ebl_nlg.grammar.compiler",
    "ebl_nlg.tdl.reader",
    "delphin",
    "numpy",
    "regex",
    "tqdm",
}


@pytest.mark.parametrize(
    ("command", "text", "other_direction"),
    [
        ("generate", build_intransitive_mrs(), "ebl_nlg.parsing"),
        ("parse", "Hen slept", "ebl_nlg.generation"),
    ],
)
def test_command_imports_no_unused_module(toy, command, text, other_direction):
    script = Path(__file__).resolve().parents[2] / "cli.py"
    arguments = [sys.executable, "-X", "importtime", script, command, "-g", toy().config.path]
    process = subprocess.run(arguments, input=text, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "ebl_nlg.grammar.grammar" in imported
    assert not imported & {*UNUSED_MODULES, other_direction}

"""A file size limit simulates a full disk, or kills the process in the middle of a write."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ebl_nlg import Generator, load_grammar, load_subgrammar, train
from tests.toys import build_intransitive_mrs, build_transitive_mrs, write_toy

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")

LAUNCHER = """
import resource, signal, sys
from ebl_nlg.commands.main import main
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv.pop(1)))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
main()
"""
FULL_DISK, KILL = "SIG_IGN", "SIG_DFL"


@pytest.fixture
def directory(tmp_path, monkeypatch):
    """Return a directory with a compiled grammar, a corpus, and a subgrammar of half the corpus."""
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "cache"))
    grammar = load_grammar(write_toy(tmp_path / "toy"))
    (tmp_path / "corpus").write_text(build_intransitive_mrs())
    train(grammar, tmp_path / "corpus").save(tmp_path / "old.ebl")
    (tmp_path / "corpus").write_text(build_intransitive_mrs() + build_transitive_mrs())
    return tmp_path


def run_with_size_limit(directory, signal_action, command):
    return subprocess.run(
        [
            sys.executable,
            "-B",
            "-c",
            LAUNCHER,
            signal_action,
            *command.split(),
            "-g",
            "toy",
            "corpus",
        ],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
        capture_output=True,
        text=True,
        check=False,
    )


def read_visible_files(directory):
    return {path.name: path.is_file() and path.read_bytes() for path in directory.glob("[!.]*")}


@pytest.mark.parametrize("signal_action", [FULL_DISK, KILL])
@pytest.mark.parametrize("command", ["train -o old.ebl", "generate --profile new"])
def test_interrupted_write_changes_no_visible_file(directory, command, signal_action):
    expected = read_visible_files(directory)
    process = run_with_size_limit(directory, signal_action, command)
    assert read_visible_files(directory) == expected
    if signal_action == KILL:
        assert process.returncode == -signal.SIGXFSZ
    else:
        assert process.returncode != 0
        assert "cannot write the" in process.stderr
        assert not list(directory.glob(".*"))


@pytest.mark.parametrize("signal_action", [FULL_DISK, KILL])
def test_interrupted_cache_write_does_not_affect_later_runs(directory, signal_action):
    write_toy(directory / "toy", lexicon="; An edit.")
    process = run_with_size_limit(directory, signal_action, "generate -s old.ebl")
    assert ("Fox saw hen" in process.stdout) == (signal_action == FULL_DISK)
    generator = Generator(load_grammar(directory / "toy"), load_subgrammar(directory / "old.ebl"))
    assert generator.generate(build_intransitive_mrs()).strings == ["Hen slept"]

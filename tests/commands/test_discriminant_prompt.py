"""`train --choose`, at a pseudo-terminal."""

import contextlib
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ebl_nlg import load_subgrammar
from ebl_nlg.treebanking.choices import Choices
from tests.parsing_toys import AMBIGUOUS
from tests.toys import write_toy

pty = pytest.importorskip("pty")

FIRST_SENTENCE, SECOND_SENTENCE = "Kim near hen near fox slept", "fox near Kim near hens slept"
LEFT_BRANCHING = "noun-place noun-place place"
PROMPT = "q) "


class Terminal:
    def __init__(self, command, directory):
        self._controller_fd, terminal_fd = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal_fd)
        self.process = subprocess.Popen(command, cwd=directory, **streams)
        os.close(terminal_fd)

    def read_output(self, until=PROMPT):
        """Return the terminal's output up to `until`, or up to the end of the process."""
        output = b""
        with contextlib.suppress(OSError):
            while not output.endswith(until.encode()):
                assert select.select([self._controller_fd], [], [], 60)[0], output
                output += (chunk := os.read(self._controller_fd, 4096))
                if not chunk:
                    break
        return output.decode()

    def send_keys(self, keys):
        os.write(self._controller_fd, keys.encode())
        return self.read_output()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._controller_fd)


@pytest.fixture
def start_terminal(tmp_path):
    (tmp_path / "in.txt").write_text(
        f"Kim slept\n{FIRST_SENTENCE}\n{SECOND_SENTENCE}\n", encoding="utf-8"
    )
    launcher, config = (
        Path(__file__).parents[2] / "cli.py",
        write_toy(tmp_path / "toy", **AMBIGUOUS),
    )
    command = [sys.executable, launcher, "train", "in.txt", "-g", config]
    with contextlib.ExitStack() as stack:
        yield lambda *flags: stack.enter_context(
            contextlib.closing(Terminal([*command, *flags], tmp_path))
        )


@pytest.mark.parametrize(("reply", "count"), [("y", 1), ("n", 0)])
def test_chosen_reading_is_learned_and_reused_without_prompting(
    start_terminal, tmp_path, reply, count
):
    terminal = start_terminal("--choose")
    assert (
        "Kim [near hen] near fox slept\r\nIs the part in brackets one phrase?"
        in terminal.read_output()
    )
    assert "is not one of" in terminal.send_keys("maybe\n")
    assert SECOND_SENTENCE in terminal.send_keys(f"{reply}\n")
    assert "Learned from 2 of 3" in terminal.send_keys("r\n")
    assert terminal.process.wait(60) == 0
    expected_bytes = (tmp_path / "in.ebl").read_bytes()
    assert load_subgrammar(tmp_path / "in.ebl").parse_counts.get(LEFT_BRANCHING, 0) == count
    for flags in ((), ("--choose",)):
        assert "Learned from 2 of 3" in start_terminal(*flags).read_output()
        assert (tmp_path / "in.ebl").read_bytes() == expected_bytes


def test_interrupted_session_resumes_at_first_unanswered_sentence(start_terminal, tmp_path):
    terminal = start_terminal("--choose")
    terminal.read_output()
    assert "[Kim near hen] near fox slept" in terminal.send_keys("?\n")
    terminal.send_keys("y\n")
    terminal.process.send_signal(signal.SIGINT)
    # Python handles a signal that arrives just before its read only after the next line.
    assert "Traceback" not in terminal.send_keys("\n")
    assert terminal.process.wait(60) == 130
    assert Choices(tmp_path / "in.txt.choices").get(FIRST_SENTENCE)

    terminal = start_terminal("--choose")
    first_prompt = terminal.read_output()
    assert SECOND_SENTENCE in first_prompt
    assert FIRST_SENTENCE not in first_prompt
    assert "Learned from 3 of 3" in terminal.send_keys("q\n")
    assert Choices(tmp_path / "in.txt.choices").get(SECOND_SENTENCE) is None

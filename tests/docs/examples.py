"""Running a page's examples in the current directory. docs/contributing.md has the conventions."""

import doctest
import re
import subprocess

from tests.docs.command_lines import check_commands
from tests.docs.pages import read_blocks

_DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:>(?: .*)?\n)*)", re.MULTILINE)
_EXAMPLE_LINE = re.compile(r"^(\$ |>>> |ebl-nlg(-ace)? [^A-Z]*$)", re.MULTILINE)


def check_page(page):
    variables = {"__name__": "__main__"}
    for block in read_blocks(page):
        if block.language not in _RUNNERS:
            assert not _EXAMPLE_LINE.search(block.text), f"{block.location}: no language"
        elif block.is_run:
            _RUNNERS[block.language](block, variables)
        elif block.language == "python":
            compile(block.text, block.location, "exec")
        else:
            assert block.language == "sh", f"{block.location}: output that nothing checks"
            check_commands(block.text, block.location)


def _check_console_block(block, _variables):
    preamble, *parts = _PROMPT.split(block.text)
    assert not preamble, f"{block.location}: output without a command"
    for command, expected in zip(parts[::2], parts[1::2], strict=True):
        status, actual = _run_bash(re.sub(r"(?m)^> ?", "", command))
        actual += f"[exit status {status}]\n" if status else ""
        is_match = doctest.OutputChecker().check_output(expected, actual, _DOCTEST_FLAGS)
        # An ellipsis must not hide a failure.
        is_match &= not status or f"[exit status {status}]" in expected
        assert is_match, f"{block.location}: $ {command}Expected:\n{expected}Actual:\n{actual}"


def _check_shell_block(block, _variables):
    status, actual = _run_bash(block.text)
    assert status == 0, f"{block.location}: exit status {status}\n{actual}"


def _run_bash(script):
    process = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    return process.returncode, process.stdout


def _check_python_block(block, variables):
    exec(compile(block.text, block.location, "exec"), variables)


def _check_doctest_block(block, variables):
    test = doctest.DocTestParser().get_doctest(block.text, variables, block.location, None, 0)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=_DOCTEST_FLAGS)
    failed, attempted = runner.run(test, out=report.append, clear_globs=False)
    variables.update(test.globs)
    assert attempted, f"{block.location}: no >>> line"
    assert not failed, "".join(report)


_RUNNERS = {
    "console": _check_console_block,
    "sh": _check_shell_block,
    "python": _check_python_block,
    "pycon": _check_doctest_block,
}

import os
import sys
import sysconfig
import tomllib

import pytest

from tests.commands.executable import run_command
from tests.docs.examples import check_page
from tests.docs.pages import PAGES, ROOT, get_page_name

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for bash")


@pytest.fixture
def directory(tmp_path, monkeypatch):
    """Change to an empty directory, with the installed commands or the checkout's on PATH."""
    launchers = tmp_path / "bin"
    launchers.mkdir()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for name, entry_point in project["scripts"].items():
        module, function = entry_point.split(":")
        (launchers / name).write_text(
            f"#!{sys.executable}\nimport sys\nsys.path.insert(0, {str(ROOT)!r})\n"
            f"from {module} import {function}\nif __name__ == '__main__':\n    {function}()\n"
        )
        (launchers / name).chmod(0o755)
    path = os.pathsep.join([sysconfig.get_path("scripts"), str(launchers), os.environ["PATH"]])
    monkeypatch.setenv("PATH", path)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_examples_produce_the_documented_output(page, directory):
    run_command("example .")
    check_page(page)


NOT_RUN = "<!-- not run: for a test -->\n"


@pytest.mark.parametrize(
    ("template", "valid", "invalid"),
    [
        ("```console\n$ echo one two\n{}\n```", "one ...", "one"),
        ("```console\n$ echo one >&2\n{}```", "one\n", ""),
        ("```console\n$ echo one; false\n...\n{}```", "[exit status 1]\n", ""),
        ("```console\n$ cat <<END\n> one\n> END\n{}\n```", "one", "two"),
        ("```sh\n{} | cat\ntrue\n```", "true", "false"),
        ("```python\nx = 1\n```\n```pycon\n>>> x\n{}\n```", "1", "2"),
        ("```{}\n$ true\n```", "console", ""),
        (NOT_RUN + "```{}\n$ false\n```", "sh", "console"),
        (NOT_RUN + "```sh\ncat a | ebl-nlg generate b.mrs {} > c\n```", "--all", "--every"),
        (NOT_RUN + "```sh\nA=b ebl-nlg generate \\\n --mode {}\n```", "strict", "lax"),
        (NOT_RUN + "```sh\nebl-nlg ranker {} a -o b\n```", "train", "learn"),
        (NOT_RUN + "```sh\nebl-nlg-ace -g a.dat {}\n```", "-1e", "-O"),
        (NOT_RUN + "```sh\npython benchmarks/generation.py {} a\n```", "--ace", "--peer"),
    ],
)
def test_wrong_example_fails(template, valid, invalid, directory):
    page = directory / "page.md"
    page.write_text(template.format(valid) + "\n")
    check_page(page)
    page.write_text(template.format(invalid) + "\n")
    with pytest.raises(AssertionError, match=r"page\.md:"):
        check_page(page)

"""Smoke-test the installed commands in an empty directory, on any operating system."""

import contextlib
import importlib.resources
import os
import subprocess
import sysconfig
import tempfile
import urllib.request
from pathlib import Path


def run_command(line, stdin_text=""):
    program, *arguments = line.split()
    command = [Path(sysconfig.get_path("scripts"), program), *arguments]
    return subprocess.check_output(command, input=stdin_text, encoding="utf-8")


def check_commands():
    run_command("ebl-nlg example .")
    run_command("ebl-nlg train corpora/corpus.mrs")
    strings = run_command("ebl-nlg generate corpora/unseen.mrs -s corpus.ebl")
    sentences = Path("corpora/unseen.txt").read_text(encoding="utf-8").splitlines()
    assert len(list(filter(None, strings.splitlines()))) == len(sentences)
    assert run_command("ebl-nlg generate corpora/unseen.mrs -s corpus.ebl --jobs 2") == strings

    report = run_command(
        "ebl-nlg profile corpora/unseen.mrs -s corpus.ebl --steps 1 --html report.html"
    )
    assert "Hit rate" in report
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")

    mrs = run_command("ebl-nlg parse", "Sandy gives a chair to Kim.\n")
    assert "Sandy gives Kim a chair." in run_command(
        "ebl-nlg-ace -g grammars/english/config.tdl -e", mrs
    )


def check_server():
    command = [Path(sysconfig.get_path("scripts"), "ebl-nlg"), "serve", "--port", "0"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = process.stdout.readline().strip()
            for path, expected in (
                ("", b"page/main.js"),
                ("page/main.js", b"import"),
                ("parse?input=Kim+sleeps.", b"_sleep_v"),
            ):
                with opener.open(url + path, timeout=60) as response:
                    assert expected in response.read()
        finally:
            process.terminate()


if __name__ == "__main__":
    assert importlib.resources.files("ebl_nlg").joinpath("py.typed").is_file()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        os.environ["EBL_NLG_CACHE"] = os.path.join(directory, "cache")
        check_commands()
        check_server()
    print("The installed commands work.")

"""Starting `ebl-nlg serve` and a browser. The benchmarks import this module too."""

import contextlib
import shutil
import subprocess
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from playwright.sync_api import sync_playwright

from tests.commands.executable import COMMAND

CORPUS_DIRECTORY = Path(__file__).parents[2] / "corpora"
# 30 words.
LONG_SENTENCE = (
    "If you can meet with me on Tuesday morning after the seminar, we will discuss the report "
    "that Abrams wrote and then decide whether Browne should hire another consultant soon."
)
GERMAN_ENTRY = """
Hund := masculine-noun-lex & [ STEM < "Hund" >, SYNSEM.LKEYS.KEYREL.PRED "_hund_n_rel" ].
"""


class Server(NamedTuple):
    url: str
    client: httpx.Client
    process: psutil.Popen


@contextlib.contextmanager
def start_server(*arguments):
    """Serve on an unused loopback port, and stop the server at the end of the block."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield Server(url, client, process)
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


@contextlib.contextmanager
def start_browser():
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=find_chromium(), args=arguments) as browser:
            yield browser


def wait_until_idle(page):
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")


def submit_input(page, text):
    page.fill("textarea[name=input]", text)
    page.keyboard.press("Enter")
    wait_until_idle(page)


def wait_until(condition, timeout=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def unpack_german_grammar(data_directory, output_directory):
    """Return the directory of a new copy of the Matrix grammar of German."""
    with tarfile.open(data_directory / "matrix.tar.xz") as archive:
        members = (member for member in archive if member.name.startswith("matrix/German/"))
        archive.extractall(output_directory, members, filter="data")
    return output_directory / "matrix" / "German"


def append_text(path, text):
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)

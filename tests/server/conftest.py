import os

import pytest

from ebl_nlg import load_grammar, train
from tests.server.processes import CORPUS_DIRECTORY, find_chromium, start_browser, start_server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Return a server of the bundled grammar, with a subgrammar."""
    subgrammar_path = tmp_path_factory.mktemp("server") / "corpus.ebl"
    train(load_grammar(), [CORPUS_DIRECTORY / "corpus.mrs"]).save(subgrammar_path)
    with start_server("-s", subgrammar_path, "--allow-host", "nlg.test") as running_server:
        yield running_server


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
        fail_or_skip("needs chromium on PATH")
    with start_browser() as running_browser:
        yield running_browser


@pytest.fixture
def open_page(browser):
    """Return a function that opens a server's page. A script error or another host fails a test."""
    problems = []

    def open_url(url):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on(
            "request", lambda request: request.url.startswith(origin) or problems.append(request)
        )
        origin = url.partition("#")[0]
        page.goto(url)
        page.wait_for_selector("#run:not(:empty)")
        return page

    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(90_000)
        yield open_url
    assert problems == []

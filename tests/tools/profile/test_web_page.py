import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from ebl_nlg import load_grammar, train
from tests.commands.executable import parse_records, run_command, write_lines
from tests.toys import build_intransitive_mrs, build_transitive_mrs, write_toy

MARKUP = """</script><script>alert("a'b")</script>"""
TEMPLATE_SYNTAX_TYPE = "odd`{{7*7}}`type"  # TDL allows no quotes or angle brackets in a name.
MARKUP_ADDITIONS = {
    "types": f"{TEMPLATE_SYNTAX_TYPE} := noun.",
    "lexicon": f"odd := {TEMPLATE_SYNTAX_TYPE} & "
    f'[ ORTH < {json.dumps(MARKUP)} >, KEY.PRED "_odd_n_1" ].',
}
# The page's Content-Security-Policy blocks other scripts, so the driver loads it in an iframe.
DRIVER = """<iframe src="page.html" width="1200"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, query = page.getElementById("query");
  const search = (text) => {
    query.value = text;
    query.dispatchEvent(new Event("input"));
    return [...page.querySelectorAll("details:not([hidden]) > summary")]
      .map((summary) => summary.firstChild.data);
  };
  const results = { all: search(""), none: search("stoat"), odd: search("<SCRIPT> saw") };
  const leaves = [...page.querySelectorAll("details[open] i")];
  const boxes = leaves.map((leaf) => leaf.getBoundingClientRect());
  results.leaves = boxes.map((box) => [box.left, box.right]);
  document.querySelector("pre").textContent = encodeURIComponent(JSON.stringify(results));
};
</script>"""


class PageParser(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.links = []
        self.texts = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """A directory with the page, `page.html`, and the same report as `report.json`."""
    directory = tmp_path_factory.mktemp("profile")
    markup_item = {"id": MARKUP, "mrs": build_transitive_mrs(thing="odd")}
    write_lines(
        directory / "corpus.jsonl",
        json.dumps(markup_item),
        json.dumps({"mrs": build_intransitive_mrs()}),
    )
    grammar = load_grammar(write_toy(directory / "toy", **MARKUP_ADDITIONS))
    train(grammar, [directory / "corpus.jsonl"]).save(directory / "toy.ebl")
    write_lines(
        directory / "in.jsonl",
        json.dumps(markup_item),
        build_transitive_mrs(),
        build_intransitive_mrs("fox"),
        build_intransitive_mrs("owl"),
        "[ <b> ]",
    )
    command_line = (
        f"profile {directory}/in.jsonl -s {directory}/toy.ebl --json --html {directory}/page.html"
    )
    (directory / "report.json").write_text(json.dumps(parse_records(run_command(command_line))[0]))
    return directory


def test_page_escapes_markup_and_has_no_external_links(directory):
    page = PageParser((directory / "page.html").read_text(encoding="utf-8"))
    assert (page.tags.count("script"), page.tags.count("svg")) == (1, 3)
    assert page.texts.count(f"Fox saw {MARKUP}") == 3  # A slow input, a template and its use.
    assert {MARKUP, TEMPLATE_SYNTAX_TYPE} <= set(page.texts)
    assert page.links == ["#unreadable-inputs"]


def test_rule_costs_match_between_page_and_json(directory):
    costs = json.loads((directory / "report.json").read_text())["by_rule"]
    texts = list(
        filter(None, PageParser((directory / "page.html").read_text(encoding="utf-8")).texts)
    )
    assert sum(cost["chart_edges"] for cost in costs) > sum(cost["ebl_edges"] for cost in costs)
    for cost in costs:
        assert cost["chart_unifications"] >= cost["chart_edges"]
        start = texts.index(cost["rule"])
        assert texts[start : start + 5] == [str(value) for value in cost.values()]


@pytest.mark.parametrize(
    ("name", "cause"), [("toy.ebl", "not overwritten"), ("no/p.html", "no such")]
)
def test_html_option_rejects_invalid_output_path(directory, name, cause):
    command_line = f"profile {directory}/in.jsonl -s {directory}/toy.ebl --html {directory}/{name}"
    assert cause in run_command(command_line, status=2).stderr


def test_browser_filters_templates_and_renders_trees(directory):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("needs Chromium")
    (directory / "driver.html").write_text(DRIVER)
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run"
    flags += " --disable-component-update --allow-file-access-from-files --dump-dom"
    command = [browser, *flags.split(), f"--user-data-dir={directory}/browser"]
    document = subprocess.run(
        [*command, (directory / "driver.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    results = json.loads(unquote(re.search("<pre>(.*)</pre>", document)[1]))
    assert "Hen slept" in results["all"]
    assert (results["none"], results["odd"]) == ([], [f"Fox saw {MARKUP}"])
    edges = [edge for leaf in results["leaves"] for edge in leaf]
    assert len(set(edges)) == 6
    assert edges == sorted(edges)

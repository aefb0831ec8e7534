import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ebl_nlg import Parser, load_grammar
from ebl_nlg.commands.main import group
from tests.commands.test_dialogue import directory, run_respond  # noqa: F401


def run_command(command_line):
    return CliRunner().invoke(group, command_line.split(), catch_exceptions=False)


@pytest.fixture
def mrss(tmp_path, monkeypatch):
    """Change to a directory with `style.ebl` and an MRS file for each key of the result."""
    monkeypatch.chdir(tmp_path)
    Path("style.txt").write_text("Kim paid your invoice.\nThe invoice is overdue.\n")
    assert run_command("train style.txt -o style.ebl").exit_code == 0
    sentences = {
        "dog": "The dog ate your invoice.",
        "passive": "The invoice was paid by Kim.",
        "monday": "On Monday, Kim canceled the meeting.",
    }
    parser = Parser(load_grammar())
    mrss = {name: parser.parse(text).readings[0].simplemrs() for name, text in sentences.items()}
    for name, mrs in mrss.items():
        Path(f"{name}.mrs").write_text(mrs)
    return mrss


@pytest.mark.usefixtures("mrss")
def test_generate_and_explain_take_the_controlled_language_options():
    record = json.loads(
        run_command("generate dog.mrs -s style.ebl --closed-vocabulary --json").stdout
    )
    assert (record["unlicensed"], record["nearest"]) == (["dog", "eat"], "Kim paid your invoice.")
    Path("words.txt").write_bytes(b"\xef\xbb\xbfdog  # a pet\r\n\r\neat\r\n")
    result = run_command("generate dog.mrs -s style.ebl --vocabulary words.txt")
    assert result.stdout == "The dog ate your invoice.\n"
    result = run_command("explain passive.mrs -s style.ebl --mode strict")
    assert result.exit_code == 1
    assert "passive-of-one" in result.stdout
    assert '"Kim paid the invoice."' in result.stdout
    assert run_command("explain passive.mrs -s style.ebl").exit_code == 0


def test_dialogue_responses_stay_in_the_controlled_language(directory, mrss):  # noqa: F811
    def respond(fields, *options):
        line = json.dumps({"context": ["Hello."], **fields})
        result = run_respond(directory, [line], "--json", "-n", 9, "-s", "style.ebl", *options)
        return json.loads(result.stdout)["strings"]

    fields = {
        "mrs": [mrss["dog"], mrss["passive"]],
        "candidates": ["The invoices are overdue.", "Pay up, buddy, lol"],
    }
    assert len(respond(fields)) >= 4
    assert set(respond(fields, "--mode", "strict")) == {
        "The dog ate your invoice.",
        "The invoices are overdue.",
    }
    assert respond(fields, "--mode", "strict", "--closed-vocabulary") == [
        "The invoices are overdue."
    ]
    assert respond({}, "--closed-vocabulary") == []
    fields = {"candidates": ["Kim canceled the meeting on Monday.", "The invoice is overdue."]}
    fields["context"] = ["Kim canceled the meeting on Monday."]
    assert respond(fields, "--prefer-unambiguous")[0] == "The invoice is overdue."

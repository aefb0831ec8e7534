import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ebl_nlg import Generator, load_grammar
from ebl_nlg.commands.dialogue import dialogue
from ebl_nlg.errors import EblError
from ebl_nlg.files import get_bundled_directory

DIALOGUES = [
    ["Hello.", "Do you want tea?", "Yes, I would like some tea."],
    ["Hello.", "Is it raining?", "No, the sun is out now."],
    ["Good night.", "See you tomorrow.", "Sleep well, my dear friend."],
]
FAST_OPTIONS = ["--hidden", "16", "--epochs", "4"]


def run_command(*arguments, **options):
    return CliRunner().invoke(
        dialogue, list(map(str, arguments)), catch_exceptions=False, **options
    )


def run_respond(directory, lines, *arguments):
    (directory / "input").write_text("\n".join(lines), encoding="utf-8")
    return run_command("respond", directory / "input", "-m", directory / "model", *arguments)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dialogue")
    data = directory / "data"
    data.write_text("".join(json.dumps({"turns": turns}) + "\n" for turns in DIALOGUES * 8))
    assert (
        run_command(
            "train", data, "--tune", data, "-o", directory / "model", *FAST_OPTIONS
        ).exit_code
        == 0
    )
    return directory


def test_each_line_gets_one_record_and_invalid_lines_do_not_affect_others(directory):
    lines = [
        '{"context": ["Hello.", "Is it raining?"], "id": "rain"}',
        "oops",
        "",
        '{"context": ["Hello.", " "]}',
        '{"context": ["", "Do you want tea?"]}',
        '{"context": ["Hello."], "candidates": []}',
    ]
    result = run_respond(directory, lines, "--json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(record["id"], record["status"], record["strings"]) for record in records] == [
        ("rain", "ok", [DIALOGUES[1][2]]),
        (2, "error", []),
        (3, "error", []),
        (4, "ok", [DIALOGUES[0][2]]),
        (5, "none", []),
    ]
    assert "input:2: the line is not JSON" in records[1]["error"]
    assert "input:4: the last turn is empty" in result.stderr
    assert "input:5: turn 1 is empty" in result.stderr
    assert result.exit_code == 1


@pytest.mark.parametrize("names_grammar", [False, True])
def test_responses_to_supplied_mrss_are_their_realisations(directory, names_grammar):
    mrs_inputs = (
        (get_bundled_directory("corpora") / "corpus.mrs").read_text("utf-8").splitlines()[:2]
    )
    line = json.dumps({"context": ["Hello."], "mrs": [*mrs_inputs, "[ broken"]})
    options = ["-g", get_bundled_directory("grammars") / "english"] if names_grammar else []
    result = run_respond(directory, [line], "--json", "-n", 99, *options)
    generator = Generator(load_grammar())
    expected = {text for mrs in mrs_inputs for text in generator.generate(mrs, n=None).strings}
    assert set(json.loads(result.stdout)["strings"]) == expected >= {"The chairs arrived."}
    assert "input:1: MRS 3 gives no string" in result.stderr


@pytest.mark.parametrize("identifier", ["NaN", "1e999", r'"\ud800"', r'["\ud800"]'])
def test_unserialisable_id_fails_only_its_line(directory, identifier):
    lines = [f'{{"context": ["Hello."], "id": {identifier}}}', '{"context": ["Hello."]}']
    records = map(json.loads, run_respond(directory, lines, "--json").stdout.splitlines())
    assert [(record["id"], record["status"]) for record in records] == [(1, "error"), (2, "ok")]


def test_training_does_not_overwrite_its_input(directory):
    data = directory / "data"
    with pytest.raises(EblError, match="not a dialogue model file"):
        run_command("train", data, "--tune", data, "-o", data)


def test_chat_responds_to_plain_turns(directory):
    result = run_respond(directory, ["Do you want tea?", "", "Is it raining?"], "--chat")
    assert result.stdout.splitlines() == [DIALOGUES[0][2], DIALOGUES[1][2]]
    assert result.exit_code == 0


def test_nbest_list_ids_match_input_order(directory):
    (directory / "nbest").write_text("1 ||| second ||| LM= 0 ||| 0\n0 ||| first ||| LM= 0 ||| 0\n")
    result = run_respond(directory, ['{"context": ["Hello."]}'] * 2, "--nbest", directory / "nbest")
    assert result.stdout == "first\nsecond\n"


def test_table_scores_every_system_of_the_paper(directory):
    data = directory / "data"
    result = run_command(
        "table",
        data,
        "--tune",
        data,
        "--test",
        data,
        "--tuning-size",
        4,
        "--size",
        4,
        *FAST_OPTIONS,
    )
    rows = [
        "base",
        "CMM",
        "base + CMM",
        "RLMT",
        "DCGM-I",
        "DCGM-II",
        "DCGM-I + CMM",
        "DCGM-II + CMM",
    ]
    cells = [line.split("|")[1:3] for line in result.stdout.splitlines()[2:] if "|" in line]
    bleu = {name.strip(): float(score.split()[0]) for name, score in cells}
    assert {f"{source}: {row}" for source in ("ir", "mt") for row in rows} <= set(bleu)
    # The test triples are in the training data, so retrieval finds their exact responses.
    assert bleu["BM25 alone"] == bleu["ir: base"] == bleu["retrieval: default"] == 100
    assert bleu["random"] < 100
    assert 0 < bleu["mt: default"] <= 100


def test_mined_references_are_used_in_evaluation_and_csv_is_not_overwritten(directory):
    data, csv_path, pairs = (
        directory / "data",
        directory / "references.csv",
        directory / "pairs.csv",
    )
    mine = ["references", "mine", data, "--from", data, "-n", 1, "-o", csv_path]
    assert run_command(*mine).exit_code == 0
    with pytest.raises(EblError, match="not a new file"):
        run_command(*mine)
    assert "3 unrated" in run_command("references", "check", csv_path).stdout
    options = ["--references", csv_path, "--pairs", pairs, "--compare", "human", "random"]
    assert (
        "unrated references"
        in run_command("evaluate", data, "-m", directory / "model", *options).stdout
    )
    pairs.write_bytes(pairs.read_bytes().replace(b",\r\n", b",tie\r\n"))
    assert "preference for human" in run_command("tally", pairs, "--key", f"{pairs}.key").stdout


def test_triples_are_printed_in_three_columns(directory):
    assert run_command("triples", directory / "data").stdout.splitlines()[0] == "\t".join(
        DIALOGUES[0]
    )


@pytest.mark.parametrize(
    ("name", "context"),
    [("quoted-newline.tsv", "Hello there. second line"), ("extra-column.tsv", "Hello there.")],
)
def test_triples_reads_spreadsheet_exports(shared, name, context):
    result = run_command("triples", shared / "faults" / name)
    assert result.output.splitlines() == [
        f"{context}\tCan I help you?\tBook a table for two.",
        "Good morning.\tWhat time is it?\tIt is ten.",
    ]


def test_importing_the_commands_does_not_import_numpy():
    program = "import sys, ebl_nlg.commands.dialogue; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])

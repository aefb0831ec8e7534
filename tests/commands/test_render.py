import json
import subprocess

from ebl_nlg import load_grammar, train
from ebl_nlg.corpus import Item
from ebl_nlg.errors import Location
from tests.commands.executable import COMMAND


def run_render(*arguments, stdin=""):
    return subprocess.run(
        [*COMMAND, "render", *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_failed_record_gives_an_empty_line_and_the_batch_continues():
    process = run_render("{who=Kim} owes {sum=$5}.", stdin='who,sum\nAl,"1,234"\nBo,2\n')
    assert (process.returncode, process.stdout) == (1, "\nBo owes $2.\n")
    assert process.stderr.startswith("<stdin>:2: slot 'sum', value '1,234': the number is either")


def test_options_reach_the_pattern(tmp_path):
    subgrammar, records = tmp_path / "a.ebl", tmp_path / "a.csv"
    train(load_grammar(), [Item(1, Location("a"), text="Kim paid.")]).save(subgrammar)
    records.write_text("who,sum,day\nAl;Bo,1.234,01/02/2027\n", encoding="utf-8")
    process = run_render(
        "{who=Kim and Lee} paid {sum=$5} on {day=June 5}.",
        records,
        *("-s", subgrammar, "--json", "--tense", "future", "--negate", "--question"),
        *("--decimal-mark", ",", "--date-order", "dmy"),
    )
    expected = "Will Al and Bo not pay $1,234 on February 1?"
    assert json.loads(process.stdout) == {"id": 1, "status": "ok", "text": expected}
    assert process.returncode == 0


def test_pattern_without_a_parse_is_an_error_before_any_record():
    process = run_render("{who=Kim} the the.", stdin="who\nAl\n")
    assert (process.returncode, process.stdout) == (2, "")
    assert "(slots who='Kim') has no parse" in process.stderr

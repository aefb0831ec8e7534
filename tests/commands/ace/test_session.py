import re
import subprocess
import sys

import pytest

import ebl_nlg
from ebl_nlg.ranking import Example, train_ranker
from tests.parsing_toys import AMBIGUOUS
from tests.ranking.test_ranker import FAST_SETTINGS
from tests.toys import build_intransitive_mrs, build_transitive_mrs, write_toy

COUNT_NOTE = (
    r"NOTE: \d+ passive, \d+ active edges in final generation chart; "
    r"built \d+ passives total\. \[(\d+) results\]"
)


def test_version_flag_imports_no_heavy_module(executable):
    command = [sys.executable, "-X", "importtime", executable, "-V"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert process.stdout.startswith("ACE version 0.9.30\n")
    assert not re.search(r"\b(argparse|click|attrs|ebl_nlg\.grammar)\b", process.stderr)


def test_each_success_prints_one_note_in_ace_format(run_ace):
    process = run_ace("-1e -r root", build_transitive_mrs(), build_intransitive_mrs())
    *notes, summary = process.stderr.splitlines()
    assert [re.fullmatch(COUNT_NOTE, note)[1] for note in notes] == ["1", "1"]
    assert re.fullmatch(r"NOTE: generated 2 / 2 sentences, avg \d+k, time \d+\.\d+s", summary)
    assert re.fullmatch(r"Fox saw hen\n\nHen \w+\n\n", process.stdout)


def test_run_without_results_prints_reason_and_exits_with_255(run_ace):
    process = run_ace("-e", build_intransitive_mrs("stoat"))
    assert (process.stdout, process.returncode) == ("\n", 255)
    assert "_stoat_n_1" in process.stderr
    assert re.findall(COUNT_NOTE, process.stderr) == ["0"]


@pytest.mark.parametrize("flags", ["", "-Tf1", "-q --udx --show-prob", "-n2 --rooted-derivations"])
def test_the_parser_can_be_piped_into_the_generator(run_ace, flags):
    parsed = run_ace(
        flags, "\ufeffKim saw geese\r", "", "[ Kim ] ran", "Kim saw \udcff", "Kim saw hens"
    )
    assert parsed.stdout.count("SKIP: ") == 3
    assert run_ace("-e", parsed.stdout).stdout == "Kim saw geese\n\nKim saw hens\n\n"


def test_plain_readings_use_ace_layout(run_ace):
    lines = run_ace("-Tf", "Kim slept").stdout.split("\n")
    starts = [line.split(" ")[0] for line in lines]
    assert starts == ["SENT:", "[", "INDEX:", "RELS:", "", "HCONS:", "", "", ""]
    assert lines[1] == "[ LTOP: h0"
    assert run_ace("-R", "Kim slept").stdout == "\n\n"
    assert run_ace("-E", " Kim  slept").stdout == "Kim slept\n\n\n"
    assert run_ace("--max-words 2", "Kim saw hens").stdout == "SKIP: Kim saw hens\n\n\n"


def test_input_may_have_comments_several_mrss_per_line_and_unclosed_mrs(run_ace, tmp_path):
    path = tmp_path / "inputs.mrs"
    path.write_text(
        f"; {build_intransitive_mrs()}\n"
        f"{build_transitive_mrs()} {build_transitive_mrs('hen', 'fox')}\n"
        f"{build_intransitive_mrs()[:-1]}\n{build_transitive_mrs()}"
    )
    assert run_ace(f"-e --udx {path}").stdout == "Fox saw hen\n\nHen saw fox\n\n\nFox saw hen\n\n"
    tsdb_process = run_ace(
        "-e --tsdb-stdout",
        build_intransitive_mrs()[:-1],
        build_transitive_mrs(),
        build_transitive_mrs()[:-1],
    )
    assert re.findall(r":readings \. (\d)", tsdb_process.stdout) == ["0", "1", "0"]


def test_the_subsumption_test_can_be_turned_off(run_ace):
    unbound = build_intransitive_mrs().replace("h0 qeq h1", "h0 qeq h1 h8 qeq h9")
    assert run_ace("-e", unbound).stdout == "\n"
    assert "Hen slept\n" in run_ace("-e --disable-subsumption-test", unbound).stdout


def test_environment_variable_selects_subgrammar(run_ace, config, tmp_path, monkeypatch):
    corpus, path = tmp_path / "corpus.txt", tmp_path / "learned.ebl"
    corpus.write_text("hens saw Kim\n")
    ebl_nlg.train(ebl_nlg.load_grammar(config), [corpus]).save(path)
    mrs = run_ace("-1T", "foxes saw Kim").stdout
    assert "NOTE: 0 passive" not in run_ace("-1e", mrs).stderr
    monkeypatch.setenv("EBL_NLG_SUBGRAMMAR", str(path))
    process = run_ace("-1e", mrs)
    assert (process.stdout, process.stderr[:15]) == ("Foxes saw Kim\n\n", "NOTE: 0 passive")


@pytest.mark.parametrize("verb", ["dozed", "napped"])
def test_environment_variable_selects_ranker(run_ace, tmp_path, monkeypatch, verb):
    candidate_lists = [
        [f"Hen{index} {word}" for word in ("slept", "dozed", "napped")] for index in range(30)
    ]
    examples = [
        Example(f"Hen{index} {verb}", strings, []) for index, strings in enumerate(candidate_lists)
    ]
    train_ranker(examples, [], FAST_SETTINGS).save(tmp_path / "ranker")
    monkeypatch.setenv("EBL_NLG_RANKER", str(tmp_path / "ranker"))
    process = run_ace("-1e --tsdb-stdout", build_intransitive_mrs())
    assert re.findall(r':surface \. "(.*?)"', process.stdout) == [f"Hen {verb}"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-n 0", "expected a positive integer"),
        ("-O", "-O is not supported"),
        ("--itsdb-forest", "--itsdb-forest is not supported"),
        ("-r rot", "no root 'rot'"),
        ("absent.txt", "absent.txt: cannot read the file"),
        ("-G config.tdl", "not overwritten"),
    ],
)
def test_startup_error_is_printed_with_exit_status_2(run_ace, flags, message):
    process = run_ace(flags, "Kim slept")
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_probability_is_normalised_over_all_readings(run_ace, tmp_path):
    grammar, sentence = write_toy(tmp_path, **AMBIGUOUS), "Kim near hen near fox near goose slept"
    lines = run_ace("-1 --show-probability", sentence, grammar=grammar).stdout.splitlines()
    assert [line for line in lines if line.startswith("probability")] == ["probability = 0.200000"]
    assert run_ace("--tsdb-stdout", sentence, grammar=grammar).stdout.count("ility . 0.200000") == 5
    assert ":probability" not in run_ace("-1 --tsdb-stdout", sentence, grammar=grammar).stdout


def test_string_is_printed_for_each_derivation_and_positions_count_words(run_ace, tmp_path):
    entries = [
        f'{name} := noun & [ ORTH < "sea", "hen" >, KEY.PRED "_skua_n_1" ].' for name in "ab"
    ]
    config, mrs = write_toy(tmp_path, lexicon="\n".join(entries)), build_intransitive_mrs("skua")
    assert run_ace("-e", mrs, grammar=config).stdout == "Sea hen slept\nSea hen slept\n\n"
    tree = run_ace("-e1 --show-realization-trees", mrs, grammar=config).stdout
    assert re.findall(r'(\d) (\d) \("(.*?)"', tree) == [("0", "2", "sea hen"), ("2", "3", "slept")]

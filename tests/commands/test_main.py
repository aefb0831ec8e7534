import os
import signal
import subprocess
import sys

import pytest

from ebl_nlg.commands.main import COMMANDS
from ebl_nlg.version import VERSION
from tests.commands.executable import COMMAND, run_command, start_command, write_lines
from tests.toys import build_adverb_mrs, build_intransitive_mrs, write_toy

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and devices")


def test_help_lists_every_command():
    output = run_command("--help").stdout
    assert all(f"\n  {name} " in output for name in COMMANDS)
    assert run_command("--version").stdout == f"ebl-nlg {VERSION}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate absent.mrs", "absent.mrs"),
        ("generate -g absent.tdl", "absent.tdl"),
        ("generate -s corpus.mrs", "corpus.mrs: this is not a subgrammar"),
        ("generate -g toy --mode strict", "needs a subgrammar"),
        ("generate -g toy --roots rot", "no root 'rot'"),
        ("generate -n 2 --all", "either -n or --all"),
        ("generate --timeout nan", "greater than 0, got nan"),
        ("generate -s toy.ebl --learn -j 2", "single job"),
        ("genrate", "genrate"),
    ],
)
def test_startup_error_is_printed_with_exit_status_2(project, line, message):
    process = run_command(line, status=2)
    assert message in process.stderr
    assert process.stdout == ""


def test_text_is_utf_8_in_any_locale(project):
    write_toy(project / "other", lexicon='e := noun & [ ORTH < "é鶏" >, KEY.PRED "_é_n_1" ].')
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = run_command(
        "generate -g other",
        build_intransitive_mrs("é"),
        build_intransitive_mrs("鶏"),
        status=1,
        **locale,
    )
    assert process.stdout == "É鶏 slept\n\n"
    assert "_鶏_n_1" in process.stderr


def test_chart_generation_imports_neither_templates_nor_parser(project):
    output = run_command("generate -g toy corpus.mrs", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "ebl_nlg.generation.realiser" in output
    assert "ebl_nlg.ebl.application.matching" not in output
    assert "ebl_nlg.parsing" not in output


def test_generating_imports_no_heavy_library(project):
    run_command("generate -s toy.ebl corpus.mrs")
    output = run_command("generate -s toy.ebl corpus.mrs", PYTHONPROFILEIMPORTTIME="1").stderr
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "click" in imported
    assert not imported & {
        "ebl_nlg.ranking",
        "numpy",
        "networkx",
        "lark",
        "delphin",
        "tqdm",
        "multiprocessing",
    }


@posix_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_broken_pipe_exits_with_141_and_no_message(project, jobs):
    with start_command(f"generate -g toy -j {jobs}") as process:
        process.stdout.close()
        print(build_intransitive_mrs(), file=process.stdin, flush=True)
        assert (process.wait(60), process.stderr.read()) == (141, "")


@posix_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_sigint_during_search_exits_with_130_and_no_message(project, jobs):
    with start_command(f"generate -g toy --all -j {jobs}") as process:
        print(
            build_intransitive_mrs(), build_adverb_mrs(28), sep="\n", file=process.stdin, flush=True
        )
        assert process.stdout.readline() == "Hen slept\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.wait(10), process.stderr.read()) == (130, "")


@posix_only
def test_a_progress_bar_appears_only_on_a_terminal(project):
    write_lines("in.mrs", *[build_adverb_mrs(28)] * 4)
    line = "generate -g toy in.mrs --timeout 0.2"
    assert "Generating" not in run_command(line, status=1).stderr
    controller_fd, terminal_fd = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal_fd, (24, 80))
    subprocess.run(
        [*COMMAND, *line.split()], stdout=subprocess.PIPE, stderr=terminal_fd, check=False
    )
    os.close(terminal_fd)
    with open(controller_fd, "rb", buffering=0) as stream:
        assert b"Generating" in stream.read(4096)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_reported(project):
    write_lines("in.mrs", build_intransitive_mrs())
    with open("/dev/full", "w") as full_device:
        command = [*COMMAND, "generate", "-g", "toy", "in.mrs"]
        process = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, check=False)
    assert (process.returncode, process.stderr) == (
        2,
        b"cannot continue: no space left on device\n",
    )


def test_the_example_is_copied_and_never_overwrites_an_edit(project):
    run_command("example demo")
    assert (
        run_command("generate demo/corpora/unseen.mrs -g demo/grammars/english").stdout.count("\n")
        >= 100
    )
    write_lines("demo/corpora/unseen.mrs", "; mine")
    assert "unseen.mrs: this differs" in run_command("example demo", status=2).stderr
    assert (project / "demo/corpora/unseen.mrs").read_text() == "; mine\n"


@posix_only
@pytest.mark.parametrize("closed_fd", [0, 1, 2])
def test_closed_standard_stream_is_treated_as_null_device(project, closed_fd):
    command = ["sh", "-c", f'"$@" {closed_fd}>&-', "sh", *COMMAND, "generate", "-g", "toy"]
    process = subprocess.run(
        command, input=build_intransitive_mrs().encode(), capture_output=True, check=False
    )
    assert (process.returncode, process.stderr) == (0, b"")
    assert process.stdout == (b"Hen slept\n" if closed_fd == 2 else b"")


@pytest.mark.parametrize(("prefix", "expected"), [("sh", "plain,show"), ("to", "file,to")])
def test_the_shell_completes_a_subcommand_of_templates_or_else_a_file(prefix, expected):
    words = {"COMP_WORDS": f"ebl-nlg templates {prefix}", "COMP_CWORD": "2"}
    assert run_command("", _EBL_NLG_COMPLETE="bash_complete", **words).stdout.strip() == expected

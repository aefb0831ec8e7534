"""Concurrent and interrupted updates of a subgrammar or a choices file lose nothing."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from ebl_nlg import EblError, Generator, files, load_grammar, load_subgrammar, train
from ebl_nlg.commands.main import group
from ebl_nlg.commands.signals import save_on_exit
from ebl_nlg.ebl.extraction.updates import save_additions
from ebl_nlg.treebanking.choices import Choice, Choices
from tests.commands.executable import run_command, start_command, write_lines
from tests.toys import build_intransitive_mrs, build_transitive_mrs, write_toy

pytestmark = pytest.mark.usefixtures("project")
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


def invoke_command(line):
    return CliRunner().invoke(group, line.split(), catch_exceptions=False)


def list_items(path="toy.ebl"):
    templates = load_subgrammar(path).templates
    return sorted(
        use.item for template in templates if template.kind == "whole" for use in template.uses
    )


def test_four_parallel_trainings_keep_all_100_items():
    expected = list_items()
    for index in range(4):
        write_lines(
            f"{index}.mrs",
            *[build_intransitive_mrs(), build_transitive_mrs()] * 12,
            build_intransitive_mrs("fox"),
        )
        expected += [f"{index}.mrs:{line}" for line in range(1, 26)]
    with ThreadPoolExecutor(4) as executor:
        list(
            executor.map(run_command, [f"train {index}.mrs --add-to toy.ebl" for index in range(4)])
        )
    assert list_items() == sorted(expected)


def test_additions_are_merged_with_changes_made_since_loading():
    base = load_subgrammar("toy.ebl")
    write_lines("more.txt", "hen slept", "fox saw hen")
    extended = train(load_grammar("toy"), ["more.txt"], base)
    extended.save("expected.ebl")
    save_additions("toy.ebl", base, extended)
    assert Path("toy.ebl").read_bytes() == Path("expected.ebl").read_bytes()
    base.pruned(min_count=2).save("toy.ebl")
    assert save_additions("toy.ebl", base, extended).parse_counts == extended.parse_counts != {}
    assert list_items() == ["more.txt:1", "more.txt:2"]


@pytest.mark.parametrize("command", ["prune", "merge"])
def test_update_in_place_reads_the_file_after_it_has_the_lock(command):
    write_lines("more.mrs", build_transitive_mrs())
    extended = train(load_grammar("toy"), ["more.mrs"], load_subgrammar("toy.ebl"))
    with ThreadPoolExecutor(1) as executor:
        with files.lock_file("toy.ebl"):
            future = executor.submit(invoke_command, f"templates {command} toy.ebl -o toy.ebl")
            with pytest.raises(TimeoutError):
                future.result(timeout=0.3)
            extended.save("toy.ebl")
        assert future.result().exit_code == 0
    assert list_items() == ["corpus.mrs:1", "more.mrs:1"]


def test_parallel_saves_keep_every_choice():
    texts = [f"sentence {index}" for index in range(20)]
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda text: Choices("c").save({text: Choice({})}), texts))
    assert all(map(Choices("c").get, texts))


@needs_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_learning_is_merged_on_a_termination_signal(name):
    previous_handler = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The child inherits SIG_IGN.
    with start_command("generate -s toy.ebl --learn") as process:
        signal.signal(signal.SIGHUP, previous_handler)
        print(build_transitive_mrs(), file=process.stdin, flush=True)
        assert process.stdout.readline() == "Fox saw hen\n"
        invoke_command("train corpus.mrs --add-to toy.ebl")
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == 128 + signal.Signals[name]
    assert list_items() == ["corpus.mrs:1", "corpus.mrs:1", "generated"]


@needs_posix
def test_signal_during_the_save_takes_effect_after_it():
    def save():
        signal.raise_signal(signal.SIGTERM)
        Path("saved").touch()

    with pytest.raises(SystemExit, match="143"), save_on_exit(save):
        pass
    assert Path("saved").exists()


def test_learning_with_another_grammar_is_rejected():
    expected = Path("toy.ebl").read_bytes()
    english = files.get_bundled_directory("grammars") / "english"
    with pytest.raises(EblError, match="trained with another grammar"):
        invoke_command(f"train corpus.mrs --add-to toy.ebl -g {english}")
    with pytest.raises(EblError, match="trained with another grammar"):
        Generator(load_grammar(), load_subgrammar("toy.ebl"), learn=True)
    assert Path("toy.ebl").read_bytes() == expected


def test_grammar_with_the_same_rules_and_other_entries_is_another_grammar():
    lexicon = write_toy(Path("other")).with_name("lexicon.tdl")
    lexicon.write_text(lexicon.read_text().replace(" := ", "_x := "))
    with pytest.raises(EblError, match="only 0 of its 2 lexical entries"):
        invoke_command("train corpus.mrs --add-to toy.ebl -g other")


def test_edited_or_moved_grammar_is_accepted_and_a_move_is_reported():
    with open("toy/types.tdl", "a", encoding="utf-8") as stream:
        stream.write("new-type := *top*.\n")
    assert invoke_command("train corpus.mrs --add-to toy.ebl").stderr == ""
    shutil.move("toy", "moved")
    assert (
        "grammar changes from"
        in invoke_command("train corpus.mrs --add-to toy.ebl -g moved").stderr
    )
    assert load_subgrammar("toy.ebl").grammar_path.parent.name == "moved"
    assert len(list_items()) == 3

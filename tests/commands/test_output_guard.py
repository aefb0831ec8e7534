"""No option of any command overwrites an input, a grammar file or a file of another kind."""

import ast
import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from ebl_nlg import EblError, files, load_ranker, load_subgrammar
from ebl_nlg.api.readings import FORMATS
from ebl_nlg.commands.main import group
from ebl_nlg.commands.paths import InputPath, OutputPath
from ebl_nlg.treebanking.choices import Choices
from tests.commands.executable import COMMAND, write_lines

# The parameters that take free text which is not a path.
TEXT_PARAMETERS = {
    "ignore_signs",
    *("chunk_filters", "compare", "context", "expect", "names", "queries", "roots", "scheduler"),
    *("upper_bounds", "lookup path", "add-word word", "add-word part_of_speech"),
    *("render pattern", "serve host", "serve host_names", "transfer rules"),
}
# The modules that write without `files.write_output`: only to the cache or a temporary directory.
UNGUARDED_MODULES = {
    "cache",
    "chunks",
    "guard",
    "image",
    "plain",
    "processes",
    "profiles",
    "snapshots",
}
WRITE_FUNCTIONS = {"write_atomically", "write_bytes", "write_text", "copyfile", "copytree"}


def list_parameters(command=group, command_names=()):
    if isinstance(command, click.Group):
        for name in command.commands:
            yield from list_parameters(command.commands[name], (*command_names, name))
    yield from ((command_names, parameter) for parameter in command.params)


OUTPUTS = [
    pytest.param(command_names, parameter, id=" ".join([*command_names, parameter.opts[-1]]))
    for command_names, parameter in list_parameters()
    if isinstance(parameter.type, OutputPath)
]


def invoke_command(line):
    result = CliRunner().invoke(group, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def read_all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_rejected(line, message):
    expected = read_all_files()
    with pytest.raises(EblError, match=message):
        invoke_command(line)
    assert read_all_files() == expected


@pytest.fixture(autouse=True)
def sentence_file(project):
    write_lines("in.txt", "hen slept")


def test_every_parameter_that_can_hold_a_path_is_declared_as_input_or_output():
    undeclared = [
        (*command_names, parameter.name)
        for command_names, parameter in list_parameters()
        if isinstance(parameter.type, click.Path | click.File | click.types.StringParamType)
        and not isinstance(parameter.type, InputPath | OutputPath)
        and TEXT_PARAMETERS.isdisjoint({parameter.name, " ".join([*command_names, parameter.name])})
    ]
    assert undeclared == []
    assert len(OUTPUTS) >= 16


def test_only_the_listed_modules_write_without_the_guard():
    modules = {
        path.stem
        for path in files.PACKAGE_DIRECTORY.rglob("*.py")
        if any(name in path.read_text("utf-8") for name in WRITE_FUNCTIONS)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in WRITE_FUNCTIONS
    }
    assert {"guard"} <= modules <= UNGUARDED_MODULES


@pytest.mark.parametrize(("command_names", "parameter"), OUTPUTS)
def test_output_does_not_replace_a_file_of_another_kind(command_names, parameter):
    files.write_versioned("other.bin", "other", 1, b"content")
    flag = parameter.opts[0] if isinstance(parameter, click.Option) else ""
    for name in ("in.txt", "other.bin", "toy/irregs.tab"):
        assert_rejected(f"{' '.join(command_names)} {flag} {name}", "so it was not overwritten")


@pytest.mark.parametrize(("command_names", "parameter"), OUTPUTS)
def test_output_does_not_replace_any_input_of_its_command(command_names, parameter):
    """The input is empty, so that only its role can protect it."""
    write_lines("empty")
    os.link("empty", "hard-link")
    inputs = [
        other
        for other_names, other in list_parameters()
        if other_names == command_names
        and isinstance(other.type, InputPath)
        and other.type.updated_as != parameter.type.kind
    ]
    assert inputs or command_names[0] in ("example", "templates")
    message = "an input of this command" if parameter.type.file_okay else "not overwritten"
    for other in inputs:
        flag = other.opts[0] if isinstance(other, click.Option) else ""
        line = f"{' '.join(command_names)} {flag} empty {parameter.opts[0]} hard-link"
        assert_rejected(line, message)


@pytest.mark.parametrize("command", ["parse in.txt -o", "train corpus.mrs -o"])
def test_output_does_not_replace_or_create_a_file_that_the_grammar_reads(command):
    write_lines("toy/cleanup.mtr")
    Path("link").symlink_to("toy/cleanup.mtr")
    with open("toy/config.tdl", "a", encoding="utf-8") as stream:
        stream.write("version := version.lsp.\n")
    for name in ("toy/lexicon.tdl", "toy/cleanup.mtr", "link", "toy/version.lsp"):
        assert_rejected(f"{command} {name} -g toy", "a grammar file")


def test_output_does_not_change_an_input_profile():
    invoke_command("parse in.txt -g toy --profile p")
    for name in ("item", "relations"):
        assert_rejected(f"parse p -g toy -o p/{name}", "so it was not overwritten")
    write_lines("p/result")
    for name in ("result", "item.gz"):
        assert_rejected(f"parse p -g toy -o p/{name}", "a file of an input profile")
    assert_rejected("parse p -g toy --profile p", "so it was not overwritten")


def test_derived_output_names_are_guarded():
    write_lines("corpus.ebl", "notes")
    assert_rejected("train corpus.mrs -g toy", "not a subgrammar file")
    assert_rejected("generate corpus.mrs -g toy --learn -s corpus.ebl", "not a subgrammar file")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o corpus.mrs < corpus.mrs", "this is standard input"),
        ("-o corpus.mrs < /dev/null", "there are no sentences"),
        ("in.txt -o /dev/stdout >> corpus.mrs", "standard output is appended"),
    ],
)
def test_parse_preserves_its_output_file_with_redirected_streams(arguments, message):
    expected = read_all_files()
    line = f"{shlex.join(COMMAND)} parse -g toy {arguments}"
    process = subprocess.run(line, shell=True, capture_output=True, text=True, check=False)
    assert (process.returncode, read_all_files()) == (2, expected)
    assert message in process.stderr


@pytest.mark.parametrize("options", [*(f"-f {name}" for name in FORMATS), "--json", "--sentences"])
def test_parse_replaces_its_own_output(options):
    write_lines("in.txt", "Kim slept.")
    invoke_command(f"parse in.txt {options} -o out")
    first_output = Path("out").read_bytes()
    write_lines("in.txt", "Sandy slept.")
    invoke_command(f"parse in.txt {options} -o out")
    assert Path("out").read_bytes() != first_output


@pytest.mark.parametrize(
    "content",
    ['{"id": 1, "status": "ok", "strings": []}', '{"text": "a"}', "(in-package :lkb)", "[section]"],
)
def test_parse_does_not_replace_similar_formats(content):
    write_lines("out", content)
    assert_rejected("parse in.txt -g toy -o out", "not an output of `parse`")


def test_profile_replaces_only_its_own_page():
    for _ in range(2):
        invoke_command("profile corpus.mrs -s toy.ebl --steps 1 --html report.html")
    write_lines("index.html", "<!doctype html><title>Home</title>")
    assert_rejected("profile corpus.mrs -s toy.ebl --html index.html", "not a page")


def test_save_methods_do_not_replace_a_file_of_another_kind():
    ranker = load_ranker(Path(__file__).parents[1] / "ranking" / "format-1.ranker")
    expected = Path("in.txt").read_bytes(), Path("toy.ebl").read_bytes()
    with pytest.raises(EblError, match="not a subgrammar file"):
        load_subgrammar("toy.ebl").save("in.txt")
    with pytest.raises(EblError, match="not a ranker file"):
        ranker.save("toy.ebl")
    with pytest.raises(EblError, match="not a file of choices"):
        Choices("in.txt").save({})
    assert (Path("in.txt").read_bytes(), Path("toy.ebl").read_bytes()) == expected


def run_ace(line):
    command = [sys.executable, "-m", "ebl_nlg.commands.ace.main", *line.split()]
    environment = os.environ | {"PYTHONPATH": str(files.PACKAGE_DIRECTORY.parent)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_ace_compilation_replaces_only_a_compiled_grammar():
    assert [run_ace("-g toy -G toy.dat").returncode for _ in range(2)] == [0, 0]
    expected = read_all_files()
    for line in (
        "toy -G toy.ebl",
        "toy -G corpus.mrs",
        "toy -G toy/semi.vpm",
        "toy.dat -G toy.dat",
    ):
        process = run_ace(f"-g {line}")
        assert (process.returncode, read_all_files()) == (2, expected)
        assert "so it was not overwritten" in process.stderr

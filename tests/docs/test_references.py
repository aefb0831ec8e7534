import inspect
import re

import attrs
import click
import pytest

import ebl_nlg
from ebl_nlg.commands.ace.flags import read_flags
from tests.docs.command_lines import collect_commands
from tests.docs.pages import (
    PAGES,
    ROOT,
    get_page_name,
    read_code_spans,
    read_linked_text,
    read_links,
    read_sections,
)

COMMANDS_PAGE = ROOT / "docs" / "commands.md"
API_PAGE = ROOT / "docs" / "python-api.md"
COMMANDS = collect_commands()


def list_option_names(command):
    """Return the list of names of each option of `command`."""
    return [
        parameter.opts + parameter.secondary_opts
        for parameter in command.params
        if isinstance(parameter, click.Option)
    ]


def extract_words(text):
    return set(re.findall(r"[\w-]+", text))


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_relative_links_resolve(page):
    for link in read_links(page):
        if "://" not in link:
            assert (page.parent / link.partition("#")[0]).exists(), link
            assert "#" not in link or read_linked_text(page, link)


def test_readme_lists_every_page():
    documented = {ROOT / link for link in read_links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= documented


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented_in_the_section_of_its_command(name):
    table = COMMANDS_PAGE.read_text(encoding="utf-8")
    row = re.search(rf"(?m)^\|.*\[`{name}`\]\((.+?)\).*", table)
    assert row, f"commands.md has no row for {name}"
    text = (
        row[0]
        + read_linked_text(COMMANDS_PAGE, row[1])
        + read_sections(COMMANDS_PAGE)["shared-options"]
    )
    assert list(filter(extract_words(text).isdisjoint, list_option_names(COMMANDS[name]))) == []


@pytest.mark.parametrize("page", ["commands", "parsing", "ranking", "dialogue", "debugging"])
def test_option_tables_list_only_defined_options(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"(?m)^\| (`-.*?) \| ", text))
    documented = {word for word in extract_words(first_cells) if word.startswith("-")}
    defined = {
        name
        for command in COMMANDS.values()
        for names in list_option_names(command)
        for name in names
    }
    assert documented - defined == set()


def test_every_flag_of_ebl_nlg_ace_is_documented(capsys):
    with pytest.raises(SystemExit):
        read_flags(["--help"], "")
    flags = re.findall(r"(?m)^  (-[\w-]+|EBL_\w+)", capsys.readouterr().out)
    assert "-e" in flags
    assert set(flags) <= extract_words(
        " ".join(read_code_spans(ROOT / "docs" / "coming-from-ace.md"))
    )


@pytest.mark.parametrize("name", ebl_nlg.__all__)
def test_every_public_name_is_described_with_its_arguments_or_fields(name):
    public_object = getattr(ebl_nlg, name)
    if attrs.has(public_object):
        parts = [
            field.name for field in attrs.fields(public_object) if not field.name.startswith("_")
        ]
    elif public_object is ebl_nlg.Grammar:  # Only `load_grammar` makes one.
        parts = []
    else:
        parts = inspect.signature(public_object).parameters
    assert {name, *parts} - extract_words(" ".join(read_code_spans(API_PAGE))) == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_untruncated_summary_and_describes_every_option(name):
    command = COMMANDS[name]
    assert not command.get_short_help_str(limit=64).endswith("...")
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    assert [option.name for option in options if not option.help] == []

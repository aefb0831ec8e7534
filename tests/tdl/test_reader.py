import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from delphin import tdl

from ebl_nlg.errors import GrammarError
from ebl_nlg.tdl import parser
from ebl_nlg.tdl.reader import TdlReader

ENTRIES = [f'w{index} := word &\n  [ ORTH "{index}" ].\n' for index in range(1500)]


@pytest.fixture
def parsed_texts(tmp_path, monkeypatch):
    """Use an empty cache, and return the list of the texts that reach the parser."""
    texts, parse = [], parser.parse_statements
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        parser, "parse_statements", lambda text, is_last: texts.append(text) or parse(text, is_last)
    )
    return texts


def test_environments_nest_and_includes_inherit_them(read_tdl, tmp_path):
    reader = read_tdl(
        ':begin :type. a := t. :BEGIN :instance :status Rule. :include "rules". :end :instance.\n'
        "b := t. :end :type. :begin :instance. root := t. :end :instance.",
        rules="\nr := t.",
    )
    names = {
        status: [definition.name for definition in group]
        for status, group in reader.definitions.items()
    }
    assert names == {"type": ["a", "b"], "rule": ["r"], "": ["root"]}
    rules = str(tmp_path / "rules.tdl")
    assert reader.definitions["rule"][0].location == (rules, 2, 1)
    assert reader.sources[rules] == hashlib.sha256(b"\nr := t.").hexdigest()


def test_byte_order_mark_and_crlf_do_not_change_definitions(read_tdl):
    text = "; note\nr :=\n%suffix (* s)\nrule.\n"
    assert read_tdl("\ufeff" + text.replace("\n", "\r\n")).definitions == read_tdl(text).definitions


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (':include "absent".', r"main.tdl:1:1: .*no file .*absent.tdl"),
        ("\n:begin :type.", "main.tdl:2:1: .*has no ':end"),
        (":end :type.", "has no ':begin"),
        (":begin :type.\n:end :instance.", "main.tdl:2:1: expected ':end :type.'"),
    ],
)
def test_missing_include_or_unbalanced_block_is_a_warning(read_tdl, text, cause):
    reader = read_tdl(f"{text}\na := b.")
    [warning] = reader.warnings
    assert re.search(cause, warning)
    assert [definition.name for definition in reader.definitions["type"]] == ["a"]


def test_include_cycle_is_rejected(read_tdl):
    with pytest.raises(GrammarError, match=r"other.tdl:1:1: .*main.tdl -> other.tdl -> main.tdl"):
        read_tdl(':include "other".', other=':include "main".')


def test_recovery_in_a_late_chunk_preserves_definitions_and_lines(read_tdl):
    entries = [*ENTRIES[:1400], "ma'o := word &\n  [ ORTH x, ].\n", *ENTRIES[1400:]]
    reader = read_tdl("".join(entries))
    assert [definition.line for definition in reader.definitions["type"]] == list(range(1, 3002, 2))
    assert "main.tdl:2801:" in reader.warnings[0]


@pytest.mark.parametrize(
    ("depth", "repeat_count", "cause"), [(60, 1, "50 deep"), (40, 2, "2,000 files")]
)
def test_includes_that_exceed_a_limit_are_rejected(read_tdl, depth, repeat_count, cause):
    chain = {f"f{index}": f':include "f{index + 1}".' * repeat_count for index in range(depth)}
    with pytest.raises(GrammarError, match=cause):
        read_tdl(':include "f0".', **chain, **{f"f{depth}": ""})


def test_edit_reparses_one_chunk_and_shifts_later_lines(read_tdl, parsed_texts):
    read_tdl("".join(ENTRIES))
    assert len(parsed_texts) > 3
    parsed_texts.clear()
    definitions = read_tdl("".join([*ENTRIES[:700], "new := word.\n", *ENTRIES[700:]])).definitions
    assert len(parsed_texts) == 1
    assert definitions["type"][-1].line == 3000


@pytest.mark.parametrize(("opening", "closing"), [("#|", "|#"), ('a :+ """', '""".')])
def test_chunk_boundary_within_a_comment_does_not_change_definitions(
    read_tdl, parsed_texts, opening, closing
):
    text = "".join([*ENTRIES[:10], opening, *ENTRIES[10:1400], closing, *ENTRIES[1400:]])
    words = [
        definition
        for definition in read_tdl(text).definitions["type"]
        if not definition.is_addendum
    ]
    assert [(definition.name, definition.line) for definition in words] == [
        (f"w{index}", 2 * index + 1) for index in [*range(10), *range(1400, 1500)]
    ]
    parsed_texts.clear()
    read_tdl(text)
    assert not parsed_texts


def test_error_in_a_late_chunk_reports_its_line_in_the_file(read_tdl):
    with pytest.raises(GrammarError, match=r"main\.tdl:2801:"):
        read_tdl("".join([*ENTRIES[:1400], "bad := .\n", *ENTRIES[1400:]]))


def test_corrupt_or_unwritable_cache_causes_a_reparse(
    read_tdl, parsed_texts, tmp_path, monkeypatch
):
    expected = read_tdl("a := b.").definitions
    [cache_path] = (tmp_path / "cache").glob("*.parsed")
    cache_path.write_bytes(cache_path.read_bytes()[:-3] + b"xyz")
    assert read_tdl("a := b.").definitions == expected
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "main.tdl" / "impossible"))
    assert read_tdl("a := b.").definitions == expected
    assert len(parsed_texts) == 3


def test_cached_chunk_with_another_key_is_rejected(read_tdl, parsed_texts, tmp_path):
    read_tdl("a := b.")
    [expected_path] = (tmp_path / "cache").glob("*.parsed")
    read_tdl("c := d.")
    [other_path] = set(expected_path.parent.glob("*.parsed")) - {expected_path}
    other_path.replace(expected_path)
    assert read_tdl("a := b.").definitions["type"][0].name == "a"


def test_cached_file_is_read_without_lark(read_tdl, tmp_path):
    read_tdl("a := b.")
    script = (
        "import sys, pathlib, ebl_nlg.tdl.config as config;"
        "config.TdlReader().read(pathlib.Path(sys.argv[1])); sys.exit('lark' in sys.modules)"
    )
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", script, tmp_path / "main.tdl"], cwd=root, check=True)


@pytest.mark.parametrize("name", ["fundamentals.tdl", "inflr.tdl", "idioms.mtr", "tmr/ne1.tdl"])
def test_names_parents_and_lines_agree_with_pydelphin(shared, name):
    path = shared / "erg" / "grammar" / name
    reader = TdlReader()
    reader.read(path)
    assert [
        (definition.name, definition.parents, definition.line)
        for definition in reader.definitions["type"]
    ] == [
        (node.identifier.lower(), tuple(str(parent).lower() for parent in node.supertypes), line)
        for _, node, line in tdl.iterparse(path)
        if isinstance(node, tdl.TypeDefinition)
    ]

import shutil
from pathlib import Path

import pytest

import ebl_nlg
from ebl_nlg import EblError, Generator, Subgrammar, load_subgrammar
from ebl_nlg.ebl.templates import Template, Use, iterate_subtrees
from ebl_nlg.errors import StoredFileError
from ebl_nlg.files import get_bundled_directory, read_versioned, write_versioned

SENTENCES = ("Sandy gives a chair to Kim.", "The chairs arrived.", "The tables arrived.")


def test_training_output_is_deterministic(train_on, tmp_path):
    for name in ("a.ebl", "b.ebl"):
        train_on(*SENTENCES).save(tmp_path / name)
    assert (tmp_path / "a.ebl").read_bytes() == (tmp_path / "b.ebl").read_bytes()
    assert load_subgrammar(tmp_path / "a.ebl").templates == train_on(*SENTENCES).templates


def test_a_tree_is_stored_once_with_all_its_uses(train_on):
    most_frequent = train_on(*SENTENCES).templates[0]
    assert [use.text for use in most_frequent.uses] == list(SENTENCES[1:])


def test_merging_and_incremental_training_equal_single_training(train_on):
    expected = [t.tree for t in train_on(*SENTENCES).templates]
    first, rest = train_on(SENTENCES[0]), train_on(*SENTENCES[1:])
    assert [t.tree for t in Subgrammar.merged([first, rest]).templates] == expected
    assert [t.tree for t in train_on(*SENTENCES[1:], base=first).templates] == expected


def test_a_pruned_template_is_no_longer_licensed(english, train_on, parse_mrs):
    subgrammar = train_on(*SENTENCES)
    rare = parse_mrs(SENTENCES[0])
    assert Generator(english, subgrammar, mode="strict").generate(rare).strings
    assert not Generator(english, subgrammar.pruned(2), mode="strict").generate(rare).strings
    with pytest.raises(EblError, match="no template named w0"):
        subgrammar.pruned(names=["w0"])


def test_chunking_filters_choose_the_phrases(train_on):
    def extract_phrases(*filters):
        templates = train_on("Kim signed the new contract.", chunk_filters=filters).templates
        return {
            template.uses[0].text.lower() for template in templates if template.kind == "phrase"
        }

    assert extract_phrases("saturated-np", "two-daughters") == {"the new contract"}
    assert extract_phrases("two-daughters") > {"the new contract", "new contract"}
    assert extract_phrases("none") == set()
    with pytest.raises(EblError, match="neither a chunking filter nor a type"):
        extract_phrases("saturated-nps")


def test_templates_invalidated_by_grammar_edit_are_reported(train_on, parse_mrs, tmp_path):
    subgrammar = train_on(*SENTENCES)
    plural, ditransitive = (
        template for template in subgrammar.templates if template.kind == "whole"
    )
    rules = [
        {node[0] for node in iterate_subtrees(template.tree) if not isinstance(node, str)}
        for template in (plural, ditransitive)
    ]
    removed_rule = min(rules[0] - rules[1])
    edited = shutil.copytree(get_bundled_directory("grammars") / "english", tmp_path / "english")
    for file in edited.rglob("*.tdl"):
        text = file.read_text(encoding="utf-8")
        file.write_text(
            text.replace(f"\n{removed_rule} :=", f"\n{removed_rule}-renamed :="), encoding="utf-8"
        )
    generator = Generator(ebl_nlg.load_grammar(edited), subgrammar)
    assert generator.unused_templates[plural.name] == f"the rule '{removed_rule}' is undefined"
    assert generator.generate(parse_mrs(SENTENCES[0])).route == "template"
    assert generator.generate(parse_mrs(SENTENCES[1])).strings == [SENTENCES[1]]


def test_a_file_of_the_first_format_opens():
    subgrammar = load_subgrammar(Path(__file__).with_name("format-1.ebl"))
    assert subgrammar.grammar_path is None
    assert [use.text for use in subgrammar.templates[0].uses] == list(SENTENCES[1:])
    assert len(subgrammar.templates) == 4


def test_file_of_the_first_format_is_saved_unchanged(tmp_path):
    path = Path(__file__).with_name("format-1.ebl")
    load_subgrammar(path).save(tmp_path / "copy.ebl")
    assert (tmp_path / "copy.ebl").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("kind", "fields"), [("treebank", {}), ("whole", {"source": "KIM"}), ("whole", {"root": "s"})]
)
def test_content_that_the_first_format_lacks_is_saved_in_the_second(tmp_path, kind, fields):
    template = Template(kind, ("rule", "name"), (Use("corpus:1", "Kim", ("kim",), **fields),))
    Subgrammar([template]).save(tmp_path / "new.ebl")
    assert load_subgrammar(tmp_path / "new.ebl").templates == (template,)
    with pytest.raises(StoredFileError, match="has the newer format 2"):
        read_versioned(tmp_path / "new.ebl", "subgrammar", 1)


@pytest.mark.parametrize(
    "line",
    [b"{", b"[]", b'{"kind":"whole","tree":["rule"],"uses":[]}', b"[" * 100_000],
    ids=["truncated", "list", "no daughters", "deep"],
)
def test_invalid_template_line_is_reported_with_line_number(tmp_path, line):
    header = b'{"grammar":null,"upper_bounds":[]}\n'
    write_versioned(tmp_path / "bad.ebl", "subgrammar", 1, header + line + b"\n")
    with pytest.raises(StoredFileError, match=r"bad.ebl:3: invalid template record"):
        len(load_subgrammar(tmp_path / "bad.ebl").templates)

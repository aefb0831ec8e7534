"""Errors that do not stop a grammar from loading: each gives a warning, and results are intact."""

import re

import pytest

from ebl_nlg import Generator, Parser, check_grammar, load_grammar
from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.builder import StructureBuilder
from tests.toys import TOY_DIRECTORY, build_intransitive_mrs, write_toy

ENTRY = 'cat := noun & [ ORTH < "cat" >, KEY.PRED "_cat_n_1"'


def wrap_instances(text, status=""):
    return f":begin :instance{status and f' :status {status}'}. {text}\n:end :instance."


def count_readings(grammar, sentence="hen slept"):
    return len(Parser(grammar).parse(sentence, None).readings)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("top", ":begin :type.", "has no ':end"),
        ("top", "hen := noun & [ CAT v ].", "outside any ':begin' block"),
        ("top", wrap_instances("spare := sign & [ CAT nothing ]."), "'nothing' is not defined"),
        ("top", wrap_instances("spare :+ [ CAT s ]."), "addendum to 'spare' comes before"),
        ("top", wrap_instances("r := absent.", "post-generation-mapping-rule"), "is ignored"),
        ("top", wrap_instances("r := noun.", "lex-entri"), "not used. Nearest: lex-entry"),
        ("types", ':include "nowhere".', "nowhere"),
        ("types", "t := sign & [ CAT s, CAT n ].", "gives CAT two incompatible values"),
        ("lexicon", ENTRY + ', ORTH < "a", "b" > ].', "gives ORTH.FIRST two incompatible"),
        ("lexicon", ENTRY + ", ].", "expected a feature"),
        ("lexicon", 'cat := noun & [ ORTH < "cat > ].', "string is never closed"),
        ("rules", "r := sign & [ ARGS < > ].", "'r' lists 0 daughters"),
        ("inflection", "r := binary.", "a lexical rule has one"),
        ("inflection", "r := %suffix (!q !qs) unary.", "!q.* must be a letter set"),
        ("triggers", 'r := transfer & [ CONTEXT.RELS <! [ PRED "~(" ] !> ].', "regular expression"),
        ("triggers", "r := transfer & [ CONTEXT ].", "expected a type"),
        ("fixup", "r := transfer & [ INPUT.RELS <! [ ARG0 handle ] !> ].", "transfer rule 'r'"),
        ("config", "generation-roots := rot root.", "root 'rot' is not defined. Nearest: root"),
        ("config", "non-idiom-root := rot.", "root 'rot' is not defined"),
        ("config", "generation-trigger-rules := absent.mtr.", "there is no such file"),
        ("config", "generation-ignore-rules := absent.set.", "there is no such file"),
        ("config", "maxent-model := absent.mem.", "there is no such file"),
        ("top", wrap_instances("spare := sign & [ CAT s, CAT np ]."), "two incompatible values"),
        ("config", "ortho-max-rules := many.", "must be an integer"),
        ("config", 'variable-property-mapping := "semi.vpm",.', "there is no such file"),
        ("config", "semarg-type := absent.", "'absent', which is not a type"),
        ("config", "ortho-max-rules := 5", "the final '.' of 'ortho-max-rules' is missing"),
    ],
)
def test_tolerated_error_is_a_warning_that_check_reports_too(tmp_path, file, text, cause):
    original = next(TOY_DIRECTORY.glob(f"{file}.*"))
    line = original.read_text().count("\n") + 1
    pattern = rf"\S*{original.name}:{line}\b.*({cause})"
    config = write_toy(tmp_path, **{file: text})
    grammar = load_grammar(config)
    assert re.match(pattern, grammar.warnings[0])
    assert count_readings(grammar) == 1
    assert Generator(grammar).generate(build_intransitive_mrs(), None).strings == ["Hen slept"]
    assert any(re.match(pattern, str(problem)) for problem in check_grammar(config))


def test_first_of_two_values_in_one_avm_is_kept(toy):
    grammar = toy(lexicon=ENTRY + ', ORTH < "a", "b" > ].')
    assert grammar.lexicon.find_entry("cat").words == ("cat",)


def test_unification_failure_between_conjuncts_is_an_error(toy):
    with pytest.raises(GrammarError, match="clashes"):
        toy(lexicon=ENTRY + ' ] & [ ORTH < "dog" > ].')


def test_quick_check_instances_give_no_warning(toy):
    instances = "fast := sign & [ ARGS.CAT s ]. spare := *top* & [ ARGS.CAT s ]."
    assert toy(top=wrap_instances(instances), config="quickcheck-instance := fast.").warnings == []


@pytest.mark.parametrize("constraint", ["CATT np", "CAT.TENSE past"])
def test_undefined_or_inappropriate_feature_in_a_root_constrains_nothing(toy, constraint):
    root = wrap_instances(f"other := sign & [ CAT s, {constraint} ].")
    grammar = toy(top=root, config="parsing-roots := other.")
    assert (count_readings(grammar), count_readings(grammar, "hen")) == (1, 0)
    assert "the constraints on that feature are ignored" in grammar.warnings[0]


def test_lack_of_any_defined_root_stops_only_its_own_task(toy):
    grammar = toy(config="generation-roots := absent.")
    assert count_readings(grammar) == 1
    with pytest.raises(GrammarError, match="has no root 'absent'"):
        Generator(grammar)


@pytest.mark.parametrize("key", ["lex-rels-path", "skolem-feature"])
def test_undefined_feature_that_only_generation_needs_does_not_stop_parsing(toy, key):
    grammar = toy(config=f"{key} := ABSENT.")
    assert "no type introduces the feature ABSENT" in grammar.warnings[0]
    assert count_readings(grammar) == 1


@pytest.mark.parametrize("model", ["[1 a b c] 0.5", "oid sha256:0\nsize 12"])
def test_model_without_features_is_not_used(toy, model):
    grammar = toy(config="maxent-model := model.tdl.", model=model)
    assert re.match(r"\S*model.tdl:1: the model has no feature", grammar.warnings[0])
    assert Generator(grammar).generate(build_intransitive_mrs()).strings == ["Hen slept"]


def test_old_semantic_interface_setting_is_ignored(toy):
    assert toy(config="semantic-interface := absent.smi.").warnings == []


def test_byte_that_is_not_utf8_is_a_warning(tmp_path):
    config = write_toy(tmp_path)
    with (tmp_path / "lexicon.tdl").open("ab") as stream:
        stream.write(b"; caf\xe9\n")
    grammar = load_grammar(config)
    assert "lexicon.tdl:7: byte 0xe9 is not UTF-8" in grammar.warnings[0]
    assert count_readings(grammar) == 1


def test_orthography_that_is_not_utf8_is_an_error(tmp_path):
    config = write_toy(tmp_path)
    with (tmp_path / "lexicon.tdl").open("ab") as stream:
        stream.write(b'cafe := noun & [ ORTH < "caf\xe9" > ].')
    with pytest.raises(
        GrammarError, match=r"lexicon.tdl:7:1: the orthography of 'cafe' is not UTF-8"
    ):
        load_grammar(config)


def test_missing_include_is_read_once_it_exists(tmp_path):
    config = write_toy(tmp_path, lexicon=':include "more".')
    assert count_readings(load_grammar(config), "cat slept") == 0
    (tmp_path / "more.tdl").write_text(ENTRY + " ].")
    assert count_readings(load_grammar(config), "cat slept") == 1


def test_ignored_text_is_reported_before_the_errors_that_it_causes(toy):
    with pytest.raises(GrammarError, match=r'(?s)^\S* cannot include "more".*\'bird\' is not def'):
        toy(types=':include "more".', lexicon="owl := bird.")


@pytest.mark.parametrize(("relation", "expected"), [("none", []), ("qq", []), ("leq", ["leq"])])
def test_top_hcons_type_sets_the_constraint_on_the_top(toy, relation, expected):
    grammar = toy(config=f"top-hcons-type := {relation}.")
    [reading] = Parser(grammar).parse("hen slept").readings
    assert [relation for _, relation, _ in reading.mrs.hcons] == expected
    assert reading.mrs.top not in [predication.label for predication in reading.mrs.predications]
    assert Generator(grammar).generate(reading.mrs).strings == ["Hen slept"]


def test_string_table_does_not_grow_with_the_lexicon_while_compiling(toy, monkeypatch):
    string_counts, build_instance = [], StructureBuilder.build_instance

    def record_string_count(builder, definitions, kind):
        string_counts.append(len(builder._signature.strings))
        return build_instance(builder, definitions, kind)

    monkeypatch.setattr(StructureBuilder, "build_instance", record_string_count)
    entries = (
        f'w{index} := noun & [ ORTH < "w{index}" >, KEY.PRED "_w{index}_n_1" ].'
        for index in range(300)
    )
    grammar = toy(lexicon="\n".join(entries))
    assert max(string_counts) < 50
    assert count_readings(grammar, "w299 slept") == 1


def test_vpm_value_may_look_like_an_operator(toy):
    assert count_readings(toy(semi=">> <> past")) == 1

"""Predicate symbols, letter case and string-valued roles, from the grammar to each output."""

import pickle

import pytest
from delphin.codecs import simplemrs as delphin_simplemrs

from ebl_nlg import Generator, Item, Paraphraser, Parser, train
from ebl_nlg.api.readings import FORMATS
from ebl_nlg.errors import InputError, Location
from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.semantics import simplemrs
from tests.toys import build_intransitive_mrs, write_toy

SYMBOLS = {
    "types": "_cat_n_rel := predsort.",
    "lexicon": """cat := noun & [ ORTH < "cat" >, KEY.PRED _cat_n_rel ].
        pair := noun & [ ORTH < "pair" >, KEY.PRED "_and_coord_rel" ].
        tv := noun & [ ORTH < "telly" >, KEY.PRED "_TV_n_1_rel" ].""",
}
CASE_VARIANT = {"lexicon": 'network := noun & [ ORTH < "network" >, KEY.PRED "_FOX_n_1" ].'}
UNITS = {
    "types": "measure := relation & [ UNIT string ].",
    "lexicon": """kilo := noun & [ ORTH < "kilo" >, KEY [ PRED "_unit_n_1", UNIT "kg" ] ].
        pound := noun & [ ORTH < "pound" >, KEY [ PRED "_unit_n_1", UNIT "lb" ] ].""",
}


def parse_sentence(grammar, sentence):
    return Parser(grammar).parse(sentence).readings[0]


def build_template_generator(grammar, sentence):
    subgrammar = train(grammar, [Item(1, Location("corpus"), text=sentence)])
    return Generator(grammar, subgrammar, mode="template")


def build_unit_mrs(unit):
    return build_intransitive_mrs("unit").replace("_unit_n_1 ", f'_unit_n_1 UNIT: "{unit}" ')


@pytest.mark.parametrize(
    ("word", "symbol"),
    [("cat", "_cat_n_rel"), ("pair", '"_and_coord_rel"'), ("telly", '"_TV_n_1_rel"')],
)
def test_without_a_semi_a_predicate_is_written_as_in_the_tdl(toy, word, symbol):
    text = parse_sentence(toy(**SYMBOLS), f"{word} slept").simplemrs()
    assert f"[ {symbol}<-1:-1> LBL:" in text
    assert len(delphin_simplemrs.decode(text).rels) == 2


def test_with_a_semi_a_predicate_loses_quotes_and_suffix_but_not_case(tmp_path):
    config = write_toy(tmp_path, config="semantic-interface-2016 := toy.smi.", **SYMBOLS)
    (tmp_path / "toy.smi").write_text("predicates:\n")
    assert "[ _TV_n_1<" in parse_sentence(load_grammar(config), "telly slept").simplemrs()


def test_a_cleanup_rule_writes_its_new_predicate_as_a_string(toy):
    grammar = toy(
        cleanup="""rename := transfer &
            [ INPUT.RELS <! [ PRED "_hen_n_1", LBL #h, ARG0 #x ] !>,
              OUTPUT.RELS <! [ PRED "_bird_n_rel", LBL #h, ARG0 #x ] !> ]."""
    )
    assert '[ "_bird_n_rel"<' in parse_sentence(grammar, "hen slept").simplemrs()


@pytest.mark.parametrize("uses_templates", [False, True])
def test_letter_case_is_ignored_only_if_no_entry_matches_exactly(toy, uses_templates):
    grammar = toy(**CASE_VARIANT)
    generator = Generator(grammar)
    if uses_templates:
        generator = build_template_generator(grammar, "hen slept")
    for lemma, expected in [
        ("fox", ["Fox slept"]),
        ("FOX", ["Network slept"]),
        ("Fox", ["Fox slept", "Network slept"]),
        ("HEN", ["Hen slept"]),
    ]:
        assert sorted(generator.generate(build_intransitive_mrs(lemma), None).strings) == expected


def test_letter_case_is_preserved_by_every_form_of_a_reading(toy):
    grammar = toy(**CASE_VARIANT)
    reading, generator = parse_sentence(grammar, "network slept"), Generator(grammar)
    unpickled = pickle.loads(pickle.dumps(reading.mrs))
    for mrs in (unpickled, reading.simplemrs(), reading.to_delphin(), FORMATS["mrs-json"](reading)):
        assert generator.generate(mrs, None).strings == ["Network slept"]
    assert Paraphraser(Parser(grammar), generator).paraphrase("network slept").strings == []


@pytest.mark.parametrize("uses_templates", [False, True])
def test_a_string_valued_role_selects_the_entry(toy, uses_templates):
    grammar = toy(**UNITS)
    generator = Generator(grammar)
    if uses_templates:
        generator = build_template_generator(grammar, "hen slept")
    for mrs, expected in [
        (build_unit_mrs("kg"), ["Kilo slept"]),
        (build_unit_mrs("lb"), ["Pound slept"]),
        (build_unit_mrs("oz"), []),
        (build_intransitive_mrs("unit"), ["Kilo slept", "Pound slept"]),
        (build_intransitive_mrs("hen"), ["Hen slept"]),
        (build_unit_mrs("kg").replace("_unit_", "_hen_"), []),
    ]:
        assert sorted(generator.generate(mrs, None).strings) == expected


def test_a_reading_has_its_string_valued_roles(toy):
    grammar = toy(**UNITS)
    reading = parse_sentence(grammar, "pound slept")
    assert 'UNIT: "lb"' in reading.simplemrs()
    assert "UNIT=lb" in FORMATS["dmrs"](reading)
    assert Generator(grammar).generate(FORMATS["mrs-json"](reading), None).strings == [
        "Pound slept"
    ]


@pytest.mark.parametrize(
    "roles", ['UNIT: "a" UNIT: "b"', 'UNIT: "a" UNIT: x2', 'UNIT: x2 UNIT: "a"']
)
def test_a_repeated_string_valued_role_is_an_error(roles):
    with pytest.raises(InputError, match="UNIT twice"):
        simplemrs.decode(f"[ RELS: < [ a LBL: h1 {roles} ] > ]")


def test_an_output_wildcard_of_the_vpm_copies_a_value_that_a_type_matched(toy):
    grammar = toy(semi="NUM : COUNT\n  singular >> *")
    assert "COUNT: singular" in parse_sentence(grammar, "hen slept").simplemrs()


def test_the_sort_handle_is_the_sort_h(toy):
    mrs = build_intransitive_mrs().replace(" h", " handle")
    assert Generator(toy()).generate(mrs).strings == ["Hen slept"]

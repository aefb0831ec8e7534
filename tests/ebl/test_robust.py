"""The `robust` mode gives a string for any input, and names each departure."""

import pytest

from ebl_nlg import Generator, Item, Parser, Trainer, load_subgrammar, train
from ebl_nlg.ebl.robust.typography import apply_replacements, learn_replacements
from ebl_nlg.errors import EblError, Location
from ebl_nlg.export.generation_records import build_record, format_derivations
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs, Predication
from tests.toys import ADVERBS, build_adverb_mrs, build_intransitive_mrs, build_transitive_mrs

BLOCK_LIST = {"config": 'generation-ignore-signs := "blocked.tdl".'}
CHASED = 'chased := {} & [ ORTH < "chased" >, KEY.PRED "_chase_v_1" ].'


def create_treebank_item(grammar, sentence):
    [reading] = Parser(grammar).parse(sentence).readings
    return Item(1, Location("treebank"), reading.simplemrs(), sentence, derivation=reading.udf())


def add_ep(mrs, predicate):
    """Return `mrs` with an EP that shares no variable with the others."""
    mrs = to_mrs(mrs)
    eps = [*mrs.predications, Predication(predicate, "h90", {"ARG0": "e91"})]
    return Mrs(
        mrs.top, mrs.index, eps, mrs.variables | {"h90": (), "e91": ()}, mrs.hcons, mrs.icons
    )


@pytest.mark.parametrize("has_subgrammar", [False, True])
def test_realisable_input_gets_the_string_of_auto_without_relaxations(
    english, office_subgrammar, parse_mrs, has_subgrammar
):
    subgrammar = office_subgrammar if has_subgrammar else None
    mrs = parse_mrs("The manager did not send the old report to Kim.")
    result = Generator(english, subgrammar, mode="robust").generate(mrs)
    assert result.strings == Generator(english, subgrammar).generate(mrs).strings
    assert (result.status, result.relaxations) == ("ok", ())


def test_failure_of_auto_mentions_the_mode(toy):
    assert "'robust'" in Generator(toy()).generate(build_intransitive_mrs("stoat")).reason


@pytest.mark.parametrize("has_subgrammar", [False, True])
def test_fragments_keep_negation_and_name_each_ep_outside_them(
    english, office_subgrammar, parse_mrs, has_subgrammar
):
    generator = Generator(english, office_subgrammar if has_subgrammar else None, mode="robust")
    mrs = add_ep(add_ep(parse_mrs("Kim did not arrive."), "_zork_z_1"), "mystery")
    result = generator.generate(mrs)
    assert result.route == "fragments"
    assert all(word in result.strings[0] for word in ("Kim", "arrive", "zork"))
    assert "did not" in result.strings[0] or "didn't" in result.strings[0]
    assert {"bare word: _zork_z_1", "omitted EP: mystery"} <= set(result.relaxations)


def test_fragments_have_a_derivation_and_a_json_record(toy):
    generator = Generator(toy(), mode="robust", labels=True)
    result = generator.generate(add_ep(build_transitive_mrs(), "_zork_z_1"), meanings=True)
    record = build_record(Item(1, Location("inputs")), result)
    assert (record["route"], record["strings"]) == ("fragments", ["Fox saw hen zork"])
    assert "bare word: _zork_z_1" in record["relaxations"]
    assert format_derivations(result, generator)[0].split()[1] == "fragments"


def test_missing_word_borrows_the_entry_of_a_similar_one(toy):
    result = Generator(toy(), mode="robust").generate(build_transitive_mrs("fox", "stoat"))
    assert result.strings == ["Fox saw stoat"]
    assert result.relaxations == ("generic entry: hen for 'stoat'",)


def test_property_that_no_entry_expresses_is_dropped_and_named(toy):
    mrs = build_intransitive_mrs().replace("ARG0: e2", "ARG0: e2 [ e TENSE: pres ]")
    result = Generator(toy(), mode="robust").generate(mrs)
    assert result.strings == ["Hen slept"]
    assert result.relaxations == ("property: TENSE: pres of e2 is not expressed",)


def test_unexpressed_icons_is_named(english, parse_mrs):
    mrs = to_mrs(parse_mrs("Kim arrived."))
    link = mrs.index, "emphasis", mrs.index
    mrs = Mrs(mrs.top, mrs.index, mrs.predications, mrs.variables, mrs.hcons, [link])
    result = Generator(english, mode="robust").generate(mrs)
    assert result.strings == ["Kim arrived."]
    assert result.relaxations == (f"ICONS: {' '.join(link)} is not expressed",)


def test_timeout_leaves_time_for_fragments(toy):
    mrs = add_ep(build_adverb_mrs(30), "_sleep_v_1")
    result = Generator(toy(**ADVERBS), mode="robust", timeout=0.5).generate(mrs)
    assert result.route == "fragments"
    words = result.strings[0].lower().replace("slept", "sleep").split()
    assert sorted(words) == sorted(["hen", "sleep", "sleep", *map("a{}".format, range(30))])
    assert "share of the limits" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "relaxation"),
    [("saw", "blocked entry: saw"), ("head-object", "blocked rule: head-object")],
)
def test_blocked_sign_of_a_treebank_is_used_only_in_robust_mode(toy, tmp_path, name, relaxation):
    grammar = toy(blocked=name, **BLOCK_LIST)
    trainer = Trainer(grammar)
    assert trainer.add(create_treebank_item(grammar, "Kim saw hen")) is None
    trainer.subgrammar().save(tmp_path / "toy.ebl")
    subgrammar = load_subgrammar(tmp_path / "toy.ebl")
    assert [template.kind for template in subgrammar.templates] == ["treebank"]
    assert Generator(grammar, subgrammar).generate(build_transitive_mrs()).status == "none"
    result = Generator(grammar, subgrammar, mode="robust").generate(build_transitive_mrs())
    assert (result.strings, result.relaxations) == (["Fox saw hen"], (relaxation,))


@pytest.mark.parametrize("definition", ["", CHASED.format("intransitive")])
def test_tree_with_undefined_or_mistyped_entry_is_learned_with_another_entry(toy, definition):
    item = create_treebank_item(toy(lexicon=CHASED.format("transitive")), "Kim chased hen")
    grammar = toy(lexicon=definition)
    trainer = Trainer(grammar)
    assert trainer.add(item) is None
    [use] = trainer.subgrammar().templates[0].uses
    assert use.entries == ("kim", "saw", "hen")


def test_replacement_entry_is_not_in_the_closed_vocabulary(toy):
    item = create_treebank_item(toy(lexicon=CHASED.format("transitive")), "Kim chased hen")
    grammar = toy(lexicon=CHASED.format("intransitive"))
    subgrammar = train(grammar, [item, create_treebank_item(grammar, "hen slept")])
    generator = Generator(grammar, subgrammar, closed_vocabulary=True)
    assert generator.generate(build_intransitive_mrs()).strings == ["Hen slept"]
    assert generator.generate(build_transitive_mrs("hen", "hen")).status == "none"


def test_entry_is_used_without_a_requirement_that_nothing_satisfies(toy):
    grammar = toy(
        types="_on_p := category.",
        lexicon="""spied := verb & [ ORTH < "spied" >, CAT _on_p, OBJ #object,
            KEY [ PRED "_spy_v_on", ARG2 #object ] ].""",
    )
    subgrammar = train(grammar, [create_treebank_item(grammar, "fox saw hen")])
    mrs = build_transitive_mrs().replace("_see_v_1", "_spy_v_on")
    result = Generator(grammar, subgrammar, mode="robust").generate(mrs)
    assert result.strings == ["Fox spied hen"]
    assert result.relaxations == ("relaxed entry: spied without CAT _on_p",)


def test_preposition_under_an_abstract_predicate_of_a_rule_is_not_dropped(toy):
    grammar = toy(
        types="location := predsort. _across_p := location.",
        rules="""locative := sign & [ CAT vp, SUBJ #subject,
            C-CONT.RELS <! #relation & [ PRED location, LBL #label, ARG1 #event ] !>,
            CONT [ HOOK #hook, HCONS #hcons, RELS [ LIST < #relation . #first >, LAST #last ] ],
            ARGS < [ CAT vp, SUBJ #subject, CONT [ HOOK #hook & [ LTOP #label, INDEX #event ],
                     HCONS #hcons, RELS [ LIST #first, LAST #last ] ] ] > ].""",
    )
    mrs = build_intransitive_mrs("hen", "sg", "_across_p LBL: h1 ARG0: e9 ARG1: e2")
    result = Generator(grammar, mode="robust").generate(mrs)
    assert "across" in result.strings[0]
    assert "bare word: _across_p" in result.relaxations


def test_index_that_is_in_no_ep_is_named(toy):
    mrs = build_intransitive_mrs().replace("INDEX: e2", "INDEX: e9 [ e TENSE: pres ]")
    result = Generator(toy(), mode="robust").generate(mrs)
    assert result.strings == ["Hen slept"]
    assert result.relaxations == ("index: e9 is in no EP, and is not expressed",)


def test_fragments_have_one_full_stop_at_the_end(english, parse_mrs):
    mrs = add_ep(parse_mrs("Kim did not arrive."), "_zork_z_1")
    [text] = Generator(english, mode="robust").generate(mrs).strings
    assert text.endswith(" arrive zork.")


def test_skipped_items_are_counted_by_cause(toy):
    trainer = Trainer(toy())
    for word in ("stoat", "vole"):
        trainer.add(Item(word, Location("corpus"), build_intransitive_mrs(word)))
    assert trainer.count_skipped_by_cause() == {"no entry has the predicate": 2}


def test_controlled_language_is_rejected(toy):
    with pytest.raises(EblError, match="excludes ignore_signs"):
        Generator(toy(), mode="robust", ignore_signs=["hen"])


def test_typography_generalises_to_unseen_words():
    pairs = [
        (
            f"Then mr. {name} paid $ {n}.5 for buy -outs.",
            f"Then Mr. {name} paid ${n}.5 for buy-outs.",
        )
        for n, name in enumerate(("Ames", "Bell", "Cole"))
    ]
    replacements = learn_replacements(pairs)
    actual = apply_replacements("So mr. Dunn lost $ 7.25 on sell -offs.", replacements)
    assert actual == "So Mr. Dunn lost $7.25 on sell-offs."


def test_typography_never_learns_to_drop_a_sign_or_a_word():
    replacements = learn_replacements([("It is not -5 now.", "It is 5 now.")] * 9)
    assert apply_replacements("It is not -5 now.", replacements) == "It is not -5 now."

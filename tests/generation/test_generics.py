import json
import re

import pytest

from ebl_nlg import Generator, Paraphraser, Parser, load_grammar, train
from ebl_nlg.grammar.conventions import is_english

PAST = "TENSE: past PERF: - PROG: -"
PRESENT = "TENSE: pres PERF: - PROG: -"
PERFECT = "TENSE: pres PERF: + PROG: -"
PROGRESSIVE = "TENSE: pres PERF: - PROG: +"
KIM = """[ proper_q LBL: h4 ARG0: x3 [ x NUM: sg PERS: 3 ] RSTR: h5 BODY: h6 ]
    [ named LBL: h7 ARG0: x3 CARG: "Kim" ]"""


def build_mrs(relations, properties=PAST, qeqs=""):
    return f"""[ TOP: h0 INDEX: e2 [ e SF: prop {properties} ] RELS: < {relations} >
        HCONS: < h0 qeq h1 h5 qeq h7 {qeqs} > ]"""


def build_subject_mrs(noun, quantifier="_the_q", number="sg", other=""):
    """`noun` is a predicate with any CARG; its label is h7 and its variable x3."""
    return build_mrs(
        f"""[ {quantifier} LBL: h4 ARG0: x3 [ x PERS: 3 NUM: {number} ] RSTR: h5 BODY: h6 ]
        [ {noun} LBL: h7 ARG0: x3 ] {other} [ _arrive_v_1 LBL: h1 ARG0: e2 ARG1: x3 ]"""
    )


def build_object_mrs(verb, properties=PAST, noun="_dog_n_1", quantifier="_the_q"):
    return build_mrs(
        f"""{KIM} [ {verb} LBL: h1 ARG0: e2 ARG1: x3 ARG2: x8 ]
        [ {quantifier} LBL: h9 ARG0: x8 [ x NUM: sg PERS: 3 ] RSTR: h10 BODY: h11 ]
        [ {noun} LBL: h12 ARG0: x8 ]""",
        properties,
        "h10 qeq h12",
    )


def build_modified_mrs(modifier, quantifier="_the_q", other=""):
    relation = f"[ {modifier} LBL: h7 ARG0: e9 ARG1: x3 ] {other}"
    return build_subject_mrs("_dog_n_1", quantifier, other=relation)


def build_possessive_mrs(possessor, number):
    return build_mrs(
        f"""[ _the_q LBL: h9 ARG0: x8 [ x NUM: {number} PERS: 3 ] RSTR: h10 BODY: h11 ]
        [ {possessor} LBL: h12 ARG0: x8 ]
        [ def_explicit_q LBL: h4 ARG0: x3 [ x NUM: sg PERS: 3 ] RSTR: h5 BODY: h6 ]
        [ poss LBL: h7 ARG0: e13 ARG1: x3 ARG2: x8 ] [ _dog_n_1 LBL: h7 ARG0: x3 ]
        [ _arrive_v_1 LBL: h1 ARG0: e2 ARG1: x3 ]""",
        qeqs="h10 qeq h12",
    )


@pytest.fixture(scope="module")
def erg(shared):
    return load_grammar(shared / "erg" / "grammar")


@pytest.fixture(scope="module")
def edit_gold_mrs(shared):
    lines = (shared / "erg" / "answers" / "mrs.jsonl").read_text(encoding="utf-8").splitlines()
    by_text = {row["text"]: row["mrs"] for row in map(json.loads, lines)}
    return lambda text, old, new: by_text[text].replace(old, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("Three bark.", '"3"', '"4711"', "4711 bark."),
        ("Abrams barked.", '"Abrams"', '"Zorg Blat"', "Zorg Blat barked."),
        ("Every cat barked.", "_cat_n_1", "_blicket/NN_u_unknown", "Every blicket barked."),
        ("Cats go.", "_cat_n_1", "_blicky/NN_u_unknown", "Blickies go."),
        ("Cats go.", "_cat_n_1", "_blickies/NNS_u_unknown", "Blickies go."),
        ("Abrams barked.", "_bark_v_1", "_glorp/VB_u_unknown", "Abrams glorped."),
        ("Abrams barked.", "_bark_v_1", "_glorped/VBD_u_unknown", "Abrams glorped."),
        ("The dog is barking.", "_bark_v_1", "_glorp/VB_u_unknown", "The dog is glorping."),
        ("The cat is old.", "_old_a_1", "_blorkish/JJ_u_unknown", "The cat is blorkish."),
        ("The dog barked softly.", "_soft_a_1", "_glibly/RB_u_unknown", "The dog barked glibly."),
    ],
)
def test_unknown_word_is_realised_and_inflected(erg, edit_gold_mrs, text, old, new, expected):
    assert Generator(erg).generate(edit_gold_mrs(text, old, new)).strings == [expected]


@pytest.mark.parametrize(("stem", "phrase"), [("obble", " an obble "), ("bobble", " a bobble ")])
def test_unknown_word_gets_onset_of_entries_with_same_initial(erg, edit_gold_mrs, stem, phrase):
    text = "Abrams bet Browne a cigarette that it rained."
    result = Generator(erg).generate(
        edit_gold_mrs(text, "_cigarette_n_1", f"_{stem}/NN_u_unknown"), None
    )
    assert [phrase in string for string in result.strings] == [True]


def test_a_misspelt_predicate_becomes_a_word_only_on_request(erg, edit_gold_mrs):
    mrs = edit_gold_mrs("Abrams barked.", "_bark_v_1", "_brak_v_1")
    result = Generator(erg).generate(mrs)
    assert result.status == "none"
    assert "no entry has the predicate _brak_v_1" in result.reason
    assert Generator(erg, invent_words=True).generate(mrs).strings[0].startswith("Abrams brak")


@pytest.fixture(scope="module")
def subgrammar(erg, tmp_path_factory):
    nouns = ["_dog_n_1", "_obble/NN_u_unknown", "_blick/NN_u_unknown", 'named CARG: "Zorg"']
    inputs = [
        *(build_subject_mrs(noun, "_a_q") for noun in nouns),
        *(build_subject_mrs(noun, number="pl") for noun in nouns),
        *(build_object_mrs("_zorp/VB_u_unknown", tense) for tense in (PAST, PRESENT, PERFECT)),
        build_object_mrs("_be_v_id", PRESENT, 'named CARG: "Zorg"', "proper_q"),
        build_modified_mrs('ord CARG: "4711"', "_a_q"),
        build_possessive_mrs("_blick/NN_u_unknown", "pl"),
    ]
    corpus = tmp_path_factory.mktemp("generics") / "corpus.mrs"
    corpus.write_text("\n".join(inputs), encoding="utf-8")
    return train(erg, corpus)


@pytest.fixture(scope="module", params=["chart", "subgrammar"])
def generate_first(request, erg):
    """One generator for all cases, so that a result cached for one word can affect the next."""
    subgrammar = request.getfixturevalue("subgrammar") if request.param == "subgrammar" else None
    generator = Generator(erg, subgrammar, invent_words=True)
    return lambda mrs: next(iter(generator.generate(mrs).strings), None)


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        ("_obble/NN_u_unknown", "An obble"),
        ("_unicyclist/NN_u_unknown", "A unicyclist"),
        ("_hourglass/NN_u_unknown", "An hourglass"),
        ("_hobbit/NN_u_unknown", "A hobbit"),
        ("_LED/NN_u_unknown", "An LED"),
        ("_iZorg/NN_u_unknown", "An iZorg"),
        ("_eulogist_n_1", "A eulogist"),
        ('named CARG: "MRI"', "An MRI"),
        ('named CARG: "NASCAR"', "A NASCAR"),
        ('named CARG: "Okonkwo"', "An Okonkwo"),
        ('named CARG: "Zanele"', "A Zanele"),
    ],
)
def test_the_article_agrees_with_the_first_sound(generate_first, noun, expected):
    assert generate_first(build_subject_mrs(noun, "_a_q")) == f"{expected} arrived."


@pytest.mark.parametrize(
    ("number", "expected"),
    [("104", "A 104th"), ("111", "A 111th"), ("822", "An 822nd"), ("1003", "A 1003rd")],
)
def test_an_ordinal_has_its_suffix(generate_first, number, expected):
    mrs = build_modified_mrs(f'ord CARG: "{number}"', "_a_q")
    assert generate_first(mrs) == f"{expected} dog arrived."


@pytest.mark.parametrize(
    ("noun", "number", "expected"),
    [
        ("_stepchild/NN_u_unknown", "pl", "stepchildren"),
        ("_blorkmen/NNS_u_unknown", "pl", "blorkmen"),
        ("_blorkmen/NNS_u_unknown", "sg", "blorkman"),
        ("_cacti/NNS_u_unknown", "pl", "cacti"),
        ("_cacti/NNS_u_unknown", "sg", "cactus"),
        ("_werewolf_n_1", "pl", "werewolves"),
        ("_space+blicky_n_1", "pl", "space blickies"),
        ('named CARG: "Zorby"', "pl", "Zorbys"),
        ('named CARG: "Zorbas"', "pl", "Zorbases"),
        ('named CARG: "Zorbman"', "pl", "Zorbmans"),
    ],
)
def test_a_noun_is_inflected_once(generate_first, noun, number, expected):
    assert generate_first(build_subject_mrs(noun, number=number)) == f"The {expected} arrived."


def test_an_irregular_plural_has_the_possessive_of_a_known_one(erg):
    generator = Generator(erg)
    known = generator.generate(build_possessive_mrs("_child_n_1", "pl"), 2).strings
    actual = generator.generate(build_possessive_mrs("_stepchild/NN_u_unknown", "pl"), 2).strings
    assert any("’s" in string for string in actual)
    assert actual == [string.replace("child", "stepchild") for string in known]


@pytest.mark.parametrize(
    ("verb", "properties", "expected"),
    [
        ("_frob/VB_u_unknown", PAST, "frobbed"),
        ("_blicket/VB_u_unknown", PAST, "blicketed"),
        ("_ghostwrite/VB_u_unknown", PAST, "ghostwrote"),
        ("_ghostwrite/VB_u_unknown", PERFECT, "has ghostwritten"),
        ("_ghostwrote/VBD_u_unknown", PROGRESSIVE, "is ghostwriting"),
        ("_skyped/VBD_u_unknown", PRESENT, "skypes"),
        ("_frobbing/VBG_u_unknown", PRESENT, "frobs"),
        ("_snorkelled/VBD_u_unknown", PAST, "snorkelled"),
        ("_glorbitted/VBD_u_unknown", PROGRESSIVE, "is glorbitting"),
        ("_outswim_v_1", PAST, "outswam"),
        ("_frob_v_up", PAST, "frobbed up"),
    ],
)
def test_a_verb_is_inflected_from_its_lemma(generate_first, verb, properties, expected):
    assert generate_first(build_object_mrs(verb, properties)) == f"Kim {expected} the dog."


@pytest.mark.parametrize("tense", ["past", "pres", "fut"])
@pytest.mark.parametrize("aspect", ["PERF: + PROG: +", "PERF: + PROG: -", "PERF: - PROG: +"])
def test_an_unknown_verb_has_the_strings_of_a_known_one(erg, tense, aspect):
    generator, properties = Generator(erg), f"TENSE: {tense} {aspect}"
    known = generator.generate(build_object_mrs("_chase_v_1", properties), None).strings
    actual = generator.generate(build_object_mrs("_blase/VB_u_unknown", properties), None).strings
    assert known
    assert sorted(actual) == sorted(string.replace("chas", "blas") for string in known)


@pytest.mark.parametrize(
    ("adjective", "degree", "expected"),
    [
        ("_glorpier/JJR_u_unknown", "comp LBL: h7 ARG0: e10 ARG1: e9", "glorpier"),
        ("_glorpier/JJR_u_unknown", "more_comp LBL: h7 ARG0: i10 ARG1: x3", "glorpier"),
        ("_glorpiest/JJS_u_unknown", "superl LBL: h7 ARG0: e10 ARG1: e9", "glorpiest"),
        ("_frob/JJ_u_unknown", "comp LBL: h7 ARG0: e10 ARG1: e9", "frobber"),
        ("_glorpy_a_1", "superl LBL: h7 ARG0: e10 ARG1: e9", "glorpiest"),
        ("_blorkish/JJ_u_unknown", "comp LBL: h7 ARG0: e10 ARG1: e9", "more blorkish"),
    ],
)
def test_degree_is_marked_once(erg, subgrammar, adjective, degree, expected):
    """Training has no degree, so the subgrammar may put any of the chart's strings first."""
    mrs = build_modified_mrs(adjective, other=f"[ {degree} ]")
    chart = Generator(erg, invent_words=True)
    assert chart.generate(mrs).strings == [f"The {expected} dog arrived."]
    strings = chart.generate(mrs, None).strings
    assert not any(re.search(r"mo(re|st) \w+(er|est)\b", string) for string in strings)
    assert Generator(erg, subgrammar, invent_words=True).generate(mrs).strings[0] in strings


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Zorg Inc.", "Zorg Inc."), ("Zorç", "Zorç."), ("Zorg*", "Zorg*."), ("Пётр", "Пётр.")],
)
def test_any_name_can_end_a_sentence(generate_first, name, expected):
    mrs = build_object_mrs("_be_v_id", PRESENT, f'named CARG: "{name}"', "proper_q")
    assert generate_first(mrs) == f"Kim is {expected}"


def test_a_blank_name_is_not_realised(generate_first):
    assert generate_first(build_subject_mrs('named CARG: " "', "proper_q")) is None


def test_english_is_recognised_by_version_or_setting(erg, toy):
    assert is_english(erg)
    assert is_english(load_grammar())
    assert not is_english(toy())
    assert is_english(toy(config="language := en-GB."))
    assert not is_english(toy(config="language := nob."))


def test_a_name_keeps_its_letter_case_at_the_start_of_a_sentence(generate_first):
    assert generate_first(build_subject_mrs('named CARG: "iZorg"', "proper_q")) == "iZorg arrived."


def test_paraphrase_keeps_the_letter_case_of_an_unknown_word(erg):
    paraphrases = Paraphraser(Parser(erg), Generator(erg)).paraphrase("Kim saw an mRNA.", 1)
    assert paraphrases.strings == ["An mRNA was seen by Kim."]

import json
import pickle

import pytest
from delphin.codecs import simplemrs as oracle
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.errors import InputError
from ebl_nlg.semantics.formats import to_delphin
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort, normalise_predicate
from ebl_nlg.semantics.simplemrs import decode, encode

CANONICAL = (
    "[ TOP: h0 INDEX: e2 [ e SF: prop TENSE: past ] RELS: < "
    '[ named LBL: h4 CARG: "Kim" ARG0: x3 ] [ _sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] > '
    "HCONS: < h0 qeq h1 > ICONS: < e2 topic x3 > ]"
)


def test_every_part_is_read():
    mrs = decode(CANONICAL)
    assert (mrs.top, mrs.index) == ("h0", "e2")
    assert [(ep.predicate, ep.label, ep.arguments, ep.constant) for ep in mrs.predications] == [
        ("named", "h4", {"ARG0": "x3"}, "Kim"),
        ("_sleep_v_1", "h1", {"ARG0": "e2", "ARG1": "x3"}, None),
    ]
    without_properties = dict.fromkeys(["h0", "h1", "h4", "x3"], ())
    assert mrs.variables == without_properties | {"e2": (("SF", "prop"), ("TENSE", "past"))}
    assert (mrs.hcons, mrs.icons) == ([("h0", "qeq", "h1")], [("e2", "topic", "x3")])


@pytest.mark.parametrize(
    "text",
    [
        CANONICAL.replace("TOP", '<0:9> "Kim [slept" LTOP'),
        CANONICAL.replace("_sleep_v_1", '"_SLEEP_v_1_rel"<-1:-1> "slept"'),
        CANONICAL.replace("named", "'named_rel<0 1>"),
        CANONICAL.replace(" ", "\r\n\t"),
        CANONICAL.replace("[ ", "[").replace(" ]", "]").replace(": ", ":"),
        CANONICAL.replace(" ", "\xa0"),
        CANONICAL.upper().replace("KIM", "Kim"),
        CANONICAL.lower().replace("kim", "Kim"),
        CANONICAL.replace('"Kim"', "Kim"),
        CANONICAL.replace("e SF: prop TENSE: past", "TENSE: past SF: prop"),
        CANONICAL.replace(" TENSE: past", "").replace("ARG0: e2", "ARG0: e2 [ e TENSE: past ]"),
        CANONICAL.replace("RELS:", "; a comment ]\nRELS:"),
        f'\ufeffSENT: Kim [slept\n{CANONICAL} ;  (1 rule 0.0 0 1 ("]"))\nNOTE: 1 readings\n',
    ],
    ids=range(13),
)
def test_syntactic_variants_decode_to_the_same_mrs(text):
    mrs = decode(text)
    for predication in mrs.predications:
        predication.symbol = predication.predicate
    assert encode(mrs) == CANONICAL


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("x3 > ]", "x3 >", "closing ']', but found the end"),
        ("x3 ] [", "x3 [", "']' is missing"),
        ("x3 ] >", "x3 >", "']' that closes _sleep_v_1"),
        ("past ]", "past", "']' is missing"),
        ("] > HCONS", "] HCONS", "'>' that closes RELS"),
        ("x3 > ]", "x3 ]", "'>' that closes ICONS"),
        ("ARG0: e2", "ARG0: e2 [ e TENSE: pres ]", "e2: TENSE is both 'past' and 'pres'"),
        ("SF: prop", "SF:", "expected 'PROPERTY: value'"),
        ("ARG1: x3", "ARG1: kim", "expected a variable, such as x3, but found 'kim'"),
        ("ARG1: x3", "ARG1 x3", "colon"),
        ("ARG1", "ARG0", "ARG0 twice"),
        ("LBL: h4", "", "named has no LBL"),
        ("named", "", "expected a predicate"),
        ('"Kim"', '"Kim', "string is not closed"),
        ("qeq", "", "expected a relation"),
        ("INDEX", "INDX", "INDX"),
        ("x3 > ]", "x3 > ] [", "expected nothing after"),
        ("x3 > ]", "x3 > ]\0", "expected nothing after"),
        ("Kim", "\udce9", "Unicode"),
        (CANONICAL, "", "expected the '['"),
    ],
    ids=range(20),
)
def test_syntax_error_names_its_cause(old, new, cause):
    with pytest.raises(InputError) as error_info:
        decode(CANONICAL.replace(old, new))
    assert cause in error_info.value.message


def test_syntax_error_has_line_and_column_in_characters():
    with pytest.raises(InputError) as error_info:
        decode("[ RELS: <\n[ _é_n LBL: ? ] > ]")
    assert error_info.value.location[1:] == (2, 13)


def test_input_above_a_limit_is_rejected():
    assert len(decode(f"[ RELS: < {'[ a LBL: h1 ]' * 500} > ]").predications) == 500
    with pytest.raises(InputError, match="limit of 500 EPs"):
        decode(f"[ RELS: < {'[ a LBL: h1 ]' * 501} > ]")
    with pytest.raises(InputError, match="limit of 1,000,000"):
        decode(CANONICAL + " " * 1_000_000)


def test_tokens_that_collide_in_the_cache_stay_distinct():
    names = [f"x{index}" for index in range(10_000)] * 2
    assert [decode(f"[ INDEX: {name} ]").index for name in names] == names


def test_mrs_can_be_pickled():
    assert encode(pickle.loads(pickle.dumps(decode(CANONICAL)))) == CANONICAL


def test_names_are_normalised():
    assert (get_variable_sort("ref-ind12"), normalise_predicate('"_A_n_REL"')) == (
        "ref-ind",
        "_a_n",
    )


@given(st.text("a_\"'\\[]<>:; é0").map(str.strip).filter(bool), st.text('aB"\\[]; é'))
def test_any_predicate_and_constant_round_trip(predicate, constant):
    mrs = Mrs(None, None, [Predication(predicate, "h1", {}, constant)], {"h1": ()}, [], [])
    assert repr(decode(encode(mrs))) == repr(mrs)


@given(st.integers(0, len(CANONICAL) - 1))
def test_truncated_mrs_is_never_accepted(length):
    with pytest.raises(InputError):
        decode(CANONICAL[:length])


def test_real_mrss_are_read_as_pydelphin_reads_them(shared):
    with (shared / "erg" / "answers" / "ecpa.jsonl").open(encoding="utf-8") as rows:
        texts = [json.loads(row)["mrs"] for row in rows][::3]
    assert len(texts) > 400
    for text in texts:
        actual = to_delphin(decode(text))
        for predication in actual.rels:
            predication.predicate = predication.predicate.lower()  # As PyDelphin's reader does.
        assert actual == oracle.decode(text)

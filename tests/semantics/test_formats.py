import pytest
from delphin import dmrs, mrs
from delphin.codecs import dmrsjson, dmrx, mrsjson, mrx, simpledmrs, simplemrs

from ebl_nlg.errors import EblError, InputError
from ebl_nlg.semantics.formats import to_delphin, to_mrs

MRS = simplemrs.decode(
    "[ TOP: h0 INDEX: e2 [ e TENSE: past ] RELS: < [ proper_q<0:3> LBL: h4 ARG0: x3 [ x NUM: sg ] "
    'RSTR: h5 BODY: h6 ] [ named<0:3> LBL: h7 CARG: "Kim" ARG0: x3 ] '
    "[ _sleep_v_1<4:9> LBL: h1 ARG0: e2 ARG1: x3 ] > HCONS: < h0 qeq h1 h5 qeq h7 > ]"
)
DMRS = dmrs.from_mrs(MRS)
INPUTS_BY_FORMAT = {
    "object": MRS,
    "SimpleMRS": "\n" + simplemrs.encode(MRS, indent=True),
    "JSON text": mrsjson.encode(MRS),
    "JSON": mrsjson.to_dict(MRS),
    "MRX": mrx.encode(MRS),
    "MRX document": '<?xml version="1.0"?>\n' + mrx.dumps([MRS], indent=True),
    "DMRS object": DMRS,
    "DMRS JSON text": dmrsjson.encode(DMRS),
    "DMRS JSON": dmrsjson.to_dict(DMRS),
    "DMRX": dmrx.encode(DMRS),
    "SimpleDMRS": simpledmrs.encode(DMRS),
    "Mrs object": to_mrs(MRS),
}


@pytest.mark.parametrize("format_name", INPUTS_BY_FORMAT)
def test_every_format_decodes_to_the_same_mrs(format_name):
    actual = to_delphin(to_mrs(INPUTS_BY_FORMAT[format_name]))
    assert mrs.is_isomorphic(actual, MRS)
    assert actual.variables[actual.index] == {"TENSE": "past"}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "NoneType"),
        ({}, '"relations"'),
        ({"top": "h0", "relations": [{"label": "h1"}]}, "'predicate' is missing"),
        ({"top": "h0", "relations": [{"label": "?", "predicate": "a"}]}, "variable"),
        ({"top": "h0", "relations": 3}, "MRS JSON: relations must be an array, but is an integer"),
        ({"relations": [None]}, r"relations\[0\] must be an object, but is null"),
        ({"relations": [{"label": "h1", "predicate": {"lemma": "a"}}]}, "'pos' is missing"),
        ({"relations": [], "constraints": [{"high": "h0", "relation": "qeq"}]}, "'low' is missing"),
        ({"relations": [], "variables": {"e2": "e"}}, "variables.e2 must be an object"),
        ({"nodes": ["a"]}, r"DMRS JSON: nodes\[0\] must be an object"),
        ({"nodes": [], "links": [{"from": 1, "to": 2}]}, "no node with the id 1"),
        ({"top": "e2", "nodes": {"e2": {"label": "_rain_v_1"}}}, "is EDS JSON"),
        ("{e2: e2:_rain_v_1[]}", "is EDS,"),
        ("(e2 / _rain_v_1)", "is PENMAN"),
        ("< h0, e2, { h1:_rain_v_1(e2) }, { h0 qeq h1 } >", "is Indexed MRS"),
        ("psoa(h0,e2,[],hcons([]))", "is Prolog MRS"),
        ("{ nonsense", "as JSON: .* line 1, column 3"),
        ('{"a":' * 501 + "1" + "}" * 501, "too deeply nested"),
        ("<mrs><ep>", "as MRX: no element found"),
        ("<mrs><ep/></mrs>", "as MRX: a required part is missing"),
        ("<dmrs><node/></dmrs>", "as DMRX: a required part is missing"),
        ("<mrs></mrs><mrs></mrs>", "found 2"),
        ("dmrs { 1 [", "as SimpleDMRS"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_malformed_value_is_an_input_error(value, cause):
    with pytest.raises(InputError, match=cause):
        to_mrs(value)


def test_error_names_handle_constraint_unsupported_by_pydelphin():
    with pytest.raises(EblError, match="geq"):
        to_delphin(to_mrs("[ TOP: h0 HCONS: < h0 geq h1 > ]"))


def test_a_json_predicate_may_be_an_object():
    document = mrsjson.to_dict(MRS)
    document["relations"][2]["predicate"] = {"lemma": "sleep", "pos": "v", "sense": "1"}
    assert mrs.is_isomorphic(to_delphin(to_mrs(document)), MRS)

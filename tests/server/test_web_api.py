import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from delphin.codecs import simplemrs
from delphin.mrs import is_isomorphic
from delphin.web import client

from ebl_nlg import Generator, Parser, Reading, load_grammar, load_ranker
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.server.schemas import RenderResponse, SearchResponse
from ebl_nlg.server.web_api import format_semantics
from tests.server.processes import CORPUS_DIRECTORY, start_server

SENTENCE = "Sandy gives a chair to Kim."
STRINGS = {SENTENCE, "Sandy gives Kim a chair."}
ALL_NOTATIONS = dict.fromkeys(("derivation", "mrs", "dmrs", "eds"), "json")


@pytest.fixture(scope="module")
def mrs():
    return Parser(load_grammar()).parse(SENTENCE).readings[0].simplemrs()


def test_pydelphin_client_parses(server, mrs):
    response = client.parse(SENTENCE, server.url, dict(ALL_NOTATIONS))
    [result] = response.results()
    assert is_isomorphic(result.mrs(), simplemrs.decode(mrs))
    assert [leaf.form for leaf in result.derivation().terminals()][1:3] == ["gives", "a"]
    assert len(result.dmrs().nodes) == len(result.eds().nodes) == len(result.mrs().rels)
    assert SearchResponse.model_validate(response).status == "ok"


def test_pydelphin_client_generates(server, mrs):
    parameters = {"results": 5, "mode": "chart", **ALL_NOTATIONS}
    response = client.generate(mrs, server.url, parameters)
    assert {result["surface"] for result in response.results()} == STRINGS
    assert (response["route"], response["complete"], response["readings"]) == ("chart", True, 2)
    for result in response.results():
        assert is_isomorphic(result.mrs(), simplemrs.decode(mrs))
        assert result.derivation().terminals()[1].form == "gives"
    SearchResponse.model_validate(response)


def test_invalid_mrs_does_not_end_a_client_batch(server, mrs):
    invalid, valid = client.generate_from_iterable(["[ TOP:", mrs], server.url)
    assert (invalid["status"], invalid["results"]) == ("error", [])
    assert "line 1" in invalid["error"]
    assert (valid["route"], valid["readings"]) == ("template", 1)


def test_text_notations_and_null(server, mrs):
    parameters = {"input": SENTENCE, "mrs": "simple", "derivation": "udf", "eds": "null"}
    [result] = server.client.get("parse", params=parameters).json()["results"]
    assert result["mrs"] == mrs
    assert result["derivation"].startswith("(root")
    assert "eds" not in result


def test_robust_mode_reports_its_relaxations(server, mrs):
    request = {"input": mrs.replace("TENSE: pres", "TENSE: pres COLOUR: red"), "mode": "robust"}
    response = server.client.post("generate", json=request | {"mrs": "json"}).json()
    assert response["results"][0]["surface"] in STRINGS
    assert "COLOUR" in response["relaxations"][0]


def test_context_without_a_ranker_is_reported(server, mrs):
    response = server.client.post("generate", json={"input": mrs, "context": ["Hello."]}).json()
    assert "--ranker" in response["notes"][0]


def test_ranker_reads_the_context(tmp_path):
    lines = (CORPUS_DIRECTORY / "dialogues.jsonl").read_text(encoding="utf-8").splitlines()
    ranker_path = Path(__file__).parents[1] / "ranking" / "format-1.ranker"
    mrs, context = json.loads(lines[1])["mrs"], ["Hello.", "What did Tom hand Kim?"]
    generator = Generator(load_grammar(), ranker=load_ranker(ranker_path))
    expected, without_context = (
        [scored.score for scored in generator.generate(mrs, 2, context=turns).scores]
        for turns in (context, ())
    )
    assert expected != without_context
    with start_server("--ranker", ranker_path, "--workers", 1) as server:
        response = client.generate(mrs, server.url, {"results": 2, "context": context})
    assert [result["score"] for result in response.results()] == pytest.approx(expected)


def test_mrs_without_an_eds_keeps_its_other_notations(toy):
    derivation = Parser(toy()).parse("hen slept").readings[0].derivation
    mrs = to_mrs("[ TOP: h0 RELS: < [ _rain_v_1 LBL: h1 ] > HCONS: < h0 qeq h1 > ]")
    fields = format_semantics(Reading(mrs, derivation, "root", 0), {"mrs": "json", "eds": "json"})
    assert (fields["mrs"]["top"], fields["eds"]) == ("h0", None)
    assert "eds" in fields["notes"][0]


def test_render_reports_each_record(server):
    records = [{"who": "Ann", "count": 1, "item": "desks"}, {"who": "Ann"}]
    request = {"pattern": "{who=Kim} bought {count=3} {item=chairs}.", "records": records}
    response = server.client.post("render", json=request | {"negate": True}).json()
    valid, invalid = RenderResponse.model_validate(response).results
    assert valid.text == "Ann did not buy 1 desk."
    assert (invalid.status, invalid.slot) == ("error", "count")


def test_openapi_describes_the_public_routes(server):
    paths = server.client.get("openapi.json").json()["paths"]
    assert set(paths) == {"/parse", "/generate", "/render"}
    names = {parameter["name"] for parameter in paths["/generate"]["get"]["parameters"]}
    assert names >= {"input", "results", "mode", "context"}


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("parse", "{}", "input"),
        ("parse", '{"input": "a", "results": 0}', "results"),
        ("parse", '{"input": "a", "results": 1001}', "results"),
        ("parse", '{"input": "a", "timeout": NaN}', "timeout"),
        ("parse", '{"input": "a", "mrs": "latex"}', "'json' or 'simple'"),
        ("parse", '{"input": "a", "roots": "rot"}', "no root 'rot'"),
        ("generate", '{"input": "a", "mode": "fast"}', "'chart'"),
        ("render", '{"pattern": "{who=Kim", "records": []}', "{"),
        ("render", "{", "JSON"),
        pytest.param("render", "[" * 200_000, "recursion", id="deep nesting"),
    ],
)
def test_invalid_request_gets_a_json_error(server, path, body, expected):
    response = server.client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["status"]) == (400, "error")
    assert expected in response.json()["error"]


@pytest.mark.parametrize("path", ["parse", "generate"])
@pytest.mark.parametrize("text", ["", "\0", "\ud800", "a " * 5000], ids=range(4))
def test_unusual_text_is_no_server_error(server, path, text):
    body, headers = json.dumps({"input": text}), {"Content-Type": "application/json"}
    response = server.client.post(path, content=body, headers=headers)
    assert response.status_code in (200, 400)
    assert response.json()["status"] in ("error", "none")


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "nlg.test", "Origin": "https://nlg.test"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_foreign_host_or_origin_is_rejected(server, headers, expected):
    assert server.client.get("parse?input=Kim", headers=headers).status_code == expected


def test_another_site_can_link_to_the_page(server):
    response = server.client.get("", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.status_code == 200
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_only_the_page_files_are_served(server):
    assert server.client.get("page/main.js").status_code == 200
    for path in ("page/..%2Fpool.py", "page/%2E%2E", "pool.py"):
        assert server.client.get(path).status_code == 404


def test_oversized_body_is_rejected(server):
    assert server.client.post("parse", json={"input": "a" * 2**20}).status_code == 413
    chunks = (b" " * 2**16 for _ in range(17))
    assert server.client.post("parse", content=chunks).status_code == 413


@pytest.mark.parametrize(("url_size", "header_size"), [(2**17, 1), (1, 2**22)])
def test_oversized_url_or_header_is_rejected(server, url_size, header_size):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    try:
        connection.request(
            "GET", "/parse?input=" + "a" * url_size, headers={"X": "a" * header_size}
        )
        status = connection.getresponse().status
    except ConnectionError:  # The server closed the connection before the end of the request.
        status = 400
    finally:
        connection.close()
    assert status == 400

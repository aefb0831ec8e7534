"""PyDelphin's own clients, against `ebl-nlg-ace`."""

import subprocess
import sys

import pytest
from delphin import ace, commands, itsdb

from ebl_nlg.grammar.grammar import get_bundled_config
from tests.toys import build_intransitive_mrs, build_transitive_mrs

STRINGS = ["Hen dozed", "Hen napped", "Hen slept"]
SPECIAL_WORD = '<script>"(a\\'
INVALID_ITEMS = [
    "[ nonsense ]",
    "[ _hen_n_1 LBL: h1 ]",
    build_intransitive_mrs("stoat"),
    build_intransitive_mrs(number="dual"),
    build_intransitive_mrs("hen", "sg", 'named LBL: h8 CARG: "Kim'),
    build_intransitive_mrs("hen", "sg", 'named LBL: h8\nCARG: "Kim'),
    "[ TOP: h0 ; RELS: < > ]",
    f"[ TOP: h0 RELS: < {build_transitive_mrs()} > ]",
    "; [ a comment ]",
]


def get_surface_strings(response):
    return sorted(result.get("surface") or result["SENT"] for result in response.results())


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_generator_stays_synchronised_after_invalid_items(executable, config, tsdbinfo):
    with ace.ACEGenerator(config, executable=executable, tsdbinfo=tsdbinfo) as generator:
        for invalid_item in INVALID_ITEMS:
            assert get_surface_strings(generator.interact(build_intransitive_mrs())) == STRINGS
            failure = generator.interact(invalid_item)
            assert failure.results() == []
            assert "error" in (failure if tsdbinfo else failure["NOTES"][0])
        for text in (
            f"1: {build_transitive_mrs()}",
            f"{build_transitive_mrs()} {build_intransitive_mrs()}",
            build_transitive_mrs().replace(" [", "\n["),
        ):
            assert get_surface_strings(generator.interact(text)) == ["Fox saw hen"]
        assert generator.close() == 0
    assert len(generator.run_infos) == 1


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_parser_stays_synchronised_after_invalid_items(executable, config, tsdbinfo):
    texts = ["Kim slept", "Kim ran", "slept Kim", "Kim " * 900, "(:results . ())", "Kim saw geese"]
    with ace.ACEParser(config, executable=executable, tsdbinfo=tsdbinfo) as parser:
        responses = [parser.interact(text) for text in texts]
    assert [len(response.results()) for response in responses] == [1, 0, 0, 0, 0, 1]
    reading = responses[-1].result(0)
    assert {ep.predicate for ep in reading.mrs().rels} == {"named", "_see_v_1", "_goose_n_1"}
    assert [leaf.form for leaf in reading.derivation().terminals()] == ["Kim", "saw", "geese"]
    if tsdbinfo:
        assert ["error" in response for response in responses[:4]] == [False, True, False, True]
        assert [token.form for token in responses[0].tokens("initial").tokens] == [
            "Kim",
            "slept",
        ]


def test_realisation_has_derivation_mrs_and_labelled_tree(executable, tmp_path):
    image, flags = tmp_path / "english.dat", ["-1", "--rooted-derivations", "--udx", "all"]
    ace.compile(get_bundled_config(), image, executable=executable)
    reading = ace.parse(image, "The chairs arrived.", executable=executable).result(0)
    response = ace.generate(image, reading["mrs"], executable=executable, cmdargs=flags)
    result = response.result(0)
    assert result["surface"] == "The chairs arrived."
    assert [ep.predicate for ep in result.mrs().rels] == ["_the_q", "_chair_n_1", "_arrive_v_1"]
    assert result["tree"] == reading["tree"].replace("The", "the")
    assert '("NP" ("DET" ("the"))' in result["tree"]
    tree = result.derivation()
    assert tree.is_root()
    assert all(node.type for node in (*tree.internals()[1:], *tree.preterminals()))
    assert response["run"]["lexicon"] > 500


def test_markup_and_quotes_are_escaped_in_both_directions(executable, config):
    response = ace.generate(config, build_transitive_mrs("fox", "odd"), executable=executable)
    assert get_surface_strings(response) == [f"Fox saw {SPECIAL_WORD}"]
    with ace.ACEParser(config, executable=executable) as parser:
        known, unknown = (
            parser.interact(f"Kim saw {word}") for word in (SPECIAL_WORD, '</script>")')
        )
    assert "_odd_n_1" in known.result(0)["mrs"]
    assert '("<script>\\"(a\\\\")' in known.result(0)["derivation"]
    assert '</script>")' in unknown["error"]


def test_delphin_process_fills_profiles_in_both_directions(executable, config, tmp_path):
    def run_process(*arguments):
        command = [sys.executable, "-m", "delphin.main", "process", "--executable", executable]
        subprocess.run([*command, "-g", config, *map(str, arguments)], check=True)

    schema, sentences = tmp_path / "relations", tmp_path / "sentences.txt"
    parsed, generated = tmp_path / "parsed", tmp_path / "generated"
    schema.write_text(SCHEMA)
    sentences.write_text("Kim saw geese\nKim ran\nhens saw Kim\nhens slept\n")
    commands.mkprof(parsed, source=sentences, schema=schema, quiet=True)
    commands.mkprof(generated, source=parsed, quiet=True)
    run_process(parsed)
    source = itsdb.TestSuite(parsed)
    assert [row["readings"] for row in source["parse"]] == [1, 0, 1, 1]
    source["result"].update(1, {"mrs": "[ nonsense ]"})
    source.commit()
    run_process("-e", "-s", parsed, generated)
    profile = itsdb.TestSuite(generated)
    outcomes = [(row["readings"], bool(row["error"])) for row in profile["parse"]]
    assert outcomes == [(1, False), (0, True), (3, False)]
    assert profile["result"][0]["surface"] == "Kim saw geese"


SCHEMA = "\n\n".join(
    f"{table}:\n" + "\n".join(f"  {field}" for field in fields.split(", "))
    for table, fields in {
        "item": "i-id :integer :key, i-input :string, i-wf :integer, i-length :integer",
        "run": "run-id :integer :key, application :string, grammar :string",
        "parse": "parse-id :integer :key, run-id :integer :key, i-id :integer :key, "
        "readings :integer, error :string",
        "result": "parse-id :integer :key, result-id :integer, derivation :string, "
        "surface :string, mrs :string, flags :string",
    }.items()
)


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_a_carriage_return_does_not_end_an_item(executable, config, tsdbinfo):
    with ace.ACEParser(config, executable=executable, tsdbinfo=tsdbinfo) as parser:
        responses = [parser.interact(text) for text in ("hen\rslept", "fox\r\r\rhen", "fox slept")]
    assert [len(response.results()) for response in responses] == [1, 0, 1]
    assert "_fox_n_1" in responses[2].result(0)["mrs"]


@pytest.mark.parametrize(
    ("client", "flags", "tsdbinfo", "cause"),
    [
        (ace.ACEParser, [], True, "absent.dat"),
        (ace.ACEGenerator, [], False, "absent.dat"),
        (ace.ACEGenerator, ["-n", "0"], True, "positive integer"),
    ],
)
def test_each_response_has_the_startup_error(executable, client, flags, tsdbinfo, cause):
    with client("absent.dat", [*flags], executable=executable, tsdbinfo=tsdbinfo) as process:
        for _ in range(2):
            response = process.interact(build_intransitive_mrs())
            assert response.results() == []
            assert cause in (response["error"] if tsdbinfo else response["ERRORS"][0])
        assert process.close() == 2

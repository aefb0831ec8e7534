import pytest
from delphin import derivation

from ebl_nlg import Parser
from ebl_nlg.parsing.input_tokens import InputToken
from ebl_nlg.parsing.yy import format_yy, read_yy
from tests.commands.executable import run_command
from tests.parsing_toys import TOKENS
from tests.toys import write_toy

TAGGED_TOKENS = TOKENS | {
    "config": TOKENS["config"] + " token-postags-path := +TAGS. token-id-path := +ID.",
    "types": TOKENS["types"] + " token :+ [ +TAGS list, +ID diff-list ].",
    "top": """:begin :instance :status generic-lex-entry.
        any-name := generic-name &
          [ ORTH < "_" >, KEY.CARG #form, TOKENS < [ +FORM #form, +TAGS < "NNP" > ] > ].
        :end :instance.""",
}


def build_token(start, end, form, fields='"null"'):
    return f'({start + 7}, {start}, {end}, 1, "{form}", 0, {fields})'


def list_entities(reading):
    return [node.sign.name for node in reading.derivation.nodes()]


def test_all_fields_are_read_and_written():
    text = r'(3, 0, 1, <0:4>, 1 2, "a\"b" "A\"B", 0, "$r" "s", "NN" 0.75 "VB" 2.5e-1)'
    tags = ("NN", "0.750000"), ("VB", "0.250000")
    assert read_yy(text) == [InputToken(3, 0, 1, (0, 4), 'a"b', 'A"B', tags, ("$r", "s"))]
    expected = r'(3, 0, 1, <0:4>, 1, "a\"b", 0, "null", "NN" 0.750000 "VB" 0.250000)'
    assert format_yy(read_yy(text)) == expected


def test_each_path_of_a_lattice_is_parsed_whatever_its_vertex_numbers(toy):
    tokens = [(5, 9, "slept"), (3, 5, "hens"), (3, 4, "unknown"), (4, 5, "word"), (3, 5, "Kim")]
    text = " ".join(build_token(*token) for token in tokens)
    readings = Parser(toy(), input_format="yy").parse(text, None).readings
    forms = [derivation.from_string(reading.udf()).terminals()[0].form for reading in readings]
    assert sorted(forms) == ["Kim", "hens"]


@pytest.mark.parametrize(("tag", "status"), [("NNP", "ok"), ("VB", "none")])
def test_tags_select_generic_entries(toy, tag, status):
    text = build_token(0, 1, "zed", f'"null", "{tag}" 1.0') + build_token(1, 2, "slept")
    assert Parser(toy(**TAGGED_TOKENS), input_format="yy").parse(text).status == status


@pytest.mark.parametrize("additions", [{}, TAGGED_TOKENS], ids=["plain", "token mapping"])
def test_rules_of_a_token_replace_morphological_analysis(toy, additions):
    grammar = toy(**additions)
    parser = Parser(grammar, input_format="yy-rules")
    [expected] = Parser(grammar).parse("hens slept", None).readings
    [rule] = [rule.name for rule in grammar.rules if rule.has_affix]
    verb = build_token(1, 2, "slept")
    [actual] = parser.parse(build_token(0, 1, "hen", f'"${rule}"') + verb, None).readings
    assert list_entities(actual) == list_entities(expected)
    for fields in (f'"{rule}"', '"zero"'):
        assert parser.parse(build_token(0, 1, "hens", fields) + verb).uncovered == ("hens",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hens slept", "at column 1"),
        (build_token(0, 1, "hens") + " (8, 1", "at column 33"),
        (build_token(0, 1, "a") + build_token(2, 3, "b"), "must start at one vertex, got [0, 2]"),
        (build_token(0, 1, "a") + build_token(0, 2, "b"), "must end at one vertex, got [1, 2]"),
        (build_token(1, 1, "a"), "cycle at vertex 1"),
        (build_token(0, 1, "hen", '"dual"'), "'dual' of token 7 is not an orthographemic rule"),
        ("".join(build_token(index, index + 1, "a") for index in range(129)), "the limit is 128"),
        ("", "no words"),
    ],
    ids=range(8),
)
def test_invalid_input_is_an_error_result(toy, text, message):
    result = Parser(toy(), input_format="yy-rules").parse(text)
    assert result.status == "error"
    assert message in result.error


def test_parse_command_reads_yy_tokens_with_their_rules(tmp_path):
    text = build_token(0, 1, "hen", '"plural-noun"') + build_token(1, 2, "slept")
    process = run_command(f"parse -g {write_toy(tmp_path)} --yy-rules", text)
    assert "NUM: pl" in process.stdout


def test_token_structures_stay_valid_after_a_later_input(toy):
    parser = Parser(toy(**TAGGED_TOKENS), input_format="yy")
    first, _ = (
        parser.parse(build_token(0, 1, name, '"null", "NNP" 1.0') + build_token(1, 2, "slept"))
        for name in ("Zed", "Yan")
    )
    [token] = derivation.from_string(first.readings[0].udf()).terminals()[0].tokens
    assert token.tfs.replace('\\"', '"') == (
        'token [ +FORM "Zed" +ID diff-list [ LIST cons [ FIRST "7" REST list ] LAST list ] '
        '+TAGS cons [ FIRST "NNP" REST null ] +CAPITAL bool ]'
    )

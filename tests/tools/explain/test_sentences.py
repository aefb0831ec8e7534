import json

import pytest

from ebl_nlg import SentenceExplainer, load_grammar
from tests.parsing_toys import AMBIGUOUS, IDIOM, TOKENS

SLEEPS = 'sleeps := intransitive & [ ORTH < "sleeps" >, KEY.PRED "_sleep_v_1", SUBJ.NUM singular ].'


@pytest.fixture
def explain(toy):
    def explain_with_toy(text, n=1, **additions):
        return SentenceExplainer(toy(**additions)).explain(text, n)

    return explain_with_toy


def list_origins(clash):
    return [
        (side.value, side.origins[0].definition.name) for side in (clash.expected, clash.actual)
    ]


def test_bundled_grammar_names_rule_property_values_and_definitions():
    explanation = SentenceExplainer(load_grammar()).explain("The managers sleeps.")
    finding = explanation.findings[0]
    assert (explanation.status, finding.sign.name, finding.confirmed) == (
        "none",
        "subject-head",
        True,
    )
    assert [phrase.text for phrase in explanation.constituents] == ["The managers", "sleeps", "."]
    (clash,) = finding.clashes
    assert list_origins(clash) == [("3pl", "plural-noun"), ("3sg", "present-3sg")]
    assert "(NUM: pl against sg)" in str(explanation)
    assert "3pl comes from plural-noun (inflection.tdl:" in str(explanation)
    assert json.loads(json.dumps(explanation.as_record()))["findings"][0]["stage"] == "chart"


def test_bundled_grammar_prefers_the_case_clash_to_exotic_rules():
    (clash,) = SentenceExplainer(load_grammar()).explain("Kim sees he.").findings[0].clashes
    assert {clash.expected.value, clash.actual.value} == {"accusative", "nominative"}


def test_value_is_attributed_to_its_type_and_the_entry_that_inherits_it(explain):
    finding = explain(
        "hens snores",
        types="third := intransitive & [ SUBJ.NUM singular ]. noisy := third.",
        lexicon='snores := noisy & [ ORTH < "snores" >, KEY.PRED "_snore_v_1" ].',
    ).findings[0]
    origin = finding.clashes[0].actual.origins[0]
    assert (origin.definition.name, origin.path, origin.sign.name) == (
        "third",
        "SUBJ.NUM",
        "snores",
    )
    assert [reference.name for reference in origin.inherited_through] == ["noisy"]


def test_clash_inside_a_phrase_is_found_below_the_largest_constituents(explain):
    lexicon = 'bit := transitive & [ ORTH < "bit" >, KEY.PRED "_bite_v_1", OBJ.NUM singular ].'
    finding = explain("Kim bit hens", lexicon=lexicon).findings[0]
    assert finding.message.endswith('cannot join "bit" and "hens"')
    assert list_origins(finding.clashes[0]) == [("singular", "bit"), ("plural", "plural-noun")]


def test_two_errors_are_both_reported(explain):
    lexicon = """bites := transitive &
        [ ORTH < "bites" >, KEY.PRED "_bite_v_1", SUBJ.NUM singular, OBJ.NUM singular ]."""
    findings = explain("hens bites foxes", lexicon=lexicon).findings
    first_alternative = [finding.sign.name for finding in findings if finding.alternative == 0]
    assert first_alternative == ["head-object", "subject-head"]


def test_one_definition_that_fails_twice_is_reported_once(explain):
    inflection = "singular-noun :+ [ ARGS < [ SUBJ.NUM plural ] > ]."
    findings = explain(
        "hen saw fox", types="noun :+ [ SUBJ.NUM singular ].", inflection=inflection
    ).findings
    assert [finding.sign.name for finding in findings if finding.alternative == 0] == [
        "singular-noun"
    ]
    assert list_origins(findings[0].clashes[0]) == [
        ("plural", "singular-noun"),
        ("singular", "noun"),
    ]


def test_wrong_order_is_reported(explain):
    reason = explain("slept Kim").reason
    assert reason.startswith("subject-head (rules.tdl:1)")
    assert reason.endswith('joins "Kim" and "slept" only in this order')


def test_root_that_rejects_the_whole_is_named(explain):
    finding = explain("Kim").findings[0]
    assert (finding.stage, finding.sign.name) == ("roots", "root")
    assert finding.message.endswith("which these accept: root_np")
    assert list_origins(finding.clashes[0]) == [("s", "root"), ("np", "name")]


def test_affix_that_does_not_unify_with_its_stem(explain):
    lexicon = 'rice := noun & [ ORTH < "rice" >, KEY [ PRED "_rice_n_1", ARG0.NUM singular ] ].'
    finding = explain("rices slept", lexicon=lexicon).findings[0]
    assert (finding.stage, finding.sign.name) == ("morphology", "plural-noun")
    assert list_origins(finding.clashes[0]) == [("plural", "plural-noun"), ("singular", "rice")]


@pytest.mark.parametrize(
    ("text", "additions", "stage", "expected"),
    [
        ("Kim slapt", {}, "lexicon", 'no entry is spelled "slapt". Nearest: slept'),
        ("gooseling slept", {}, "morphology", 'derives it from "goose", of the entry goose'),
        (
            "ice slept",
            {"lexicon": 'dessert := noun & [ ORTH < "ice", "cream" >, KEY.PRED "_ice_n_1" ].'},
            "lexicon",
            '"ice" only starts the entry dessert',
        ),
        (
            "x-ray slept",
            {
                "config": 'preprocessor := "split.tdl".',
                "split": ":[ -]",
                "lexicon": 'ray := noun & [ ORTH < "x-ray" >, KEY.PRED "_ray_n_1" ].',
            },
            "tokenising",
            '"x-ray" is in the lexicon, but the preprocessor turns it into "x", "ray"',
        ),
        (
            "Kim slept",
            {"config": 'preprocessor := "drop.tdl".', "drop": ":[ ]\n!Kim\t\t"},
            "tokenising",
            'the preprocessor removes "Kim"',
        ),
        (
            "Kim slept",
            TOKENS
            | {
                "top": TOKENS["top"].replace(
                    "known :=", "no-verb := map & [ +INPUT < [ CAT vp ] > ].\nknown :="
                )
            },
            "filtering",
            "rule no-verb (top.tdl:",
        ),
        ("Kim cooked hens", IDIOM, "idioms", "_cook_v_i"),
    ],
)
def test_stage_that_loses_a_token_is_named(explain, text, additions, stage, expected):
    finding = explain(text, **additions).findings[0]
    assert finding.stage == stage
    assert expected in finding.message


def test_derivation_of_a_sentence_that_parses_has_locations(explain):
    assert list(
        explain("hens sleeps", lexicon=SLEEPS.replace("singular", "plural")).format_lines()
    )[2:] == [
        '  root (top.tdl:21) "hens sleeps"',
        '    subject-head (rules.tdl:1) "hens sleeps"',
        '      plural-noun (inflection.tdl:4) "hens"',
        '        hen (lexicon.tdl:2) "hen" _hen_n_1',
        '      sleeps (lexicon.tdl:7) "sleeps" _sleep_v_1',
    ]


def test_differences_tell_all_readings_apart(explain):
    explanation = explain("Kim near hen near fox near goose slept", None, **AMBIGUOUS)
    assert explanation.reading_count == len(explanation.derivations) == 5
    signatures = {
        tuple(number in difference.readings for difference in explanation.differences)
        for number in range(1, 6)
    }
    assert len(signatures) == 5


@pytest.mark.parametrize("text", ["", "hen " * 200])
def test_invalid_sentence_is_an_error(explain, text):
    assert explain(text).status == "error"


def test_timeout_is_reported(toy):
    explainer = SentenceExplainer(toy(**AMBIGUOUS), timeout=1e-9)
    assert explainer.explain("hen near " * 20 + "slept").findings[-1].stage == "limit"

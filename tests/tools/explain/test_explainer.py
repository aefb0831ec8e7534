import json

import pytest

from ebl_nlg import Explainer, Generator, load_grammar, read_items
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.tools.explain.findings import NearMiss
from tests.tools.additions import LOOP, PARTICLE, PARTICLE_TRIGGER, RAINS
from tests.toys import (
    build_intransitive_mrs,
    build_mrs,
    build_noun_eps,
    build_transitive_mrs,
    write_toy,
)

MEETING_MRS = """[ TOP: h0 INDEX: e2
  RELS: < [ _the_q LBL: h4 ARG0: x3 [ x NUM: sg ] RSTR: h5 BODY: h6 ]
          [ _big_a_1 LBL: h7 ARG0: e8 ARG1: x3 ] [ _meeting_n_1 LBL: h7 ARG0: x3 ]
          [ _arrive_v_1 LBL: h1 ARG0: e2 [ e SF: prop TENSE: past PROG: - PERF: - ] ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ]"""


@pytest.fixture
def explain_with_toy(toy):
    def run_explainer(mrs, expect=None, **additions):
        return Explainer(Generator(toy(**additions))).explain(mrs, expect)

    return run_explainer


@pytest.fixture(scope="module")
def english_generator():
    return Generator(load_grammar())


def test_realisable_input_has_no_findings(explain_with_toy):
    explanation = explain_with_toy(build_intransitive_mrs())
    assert (explanation.status, explanation.text, explanation.findings) == ("ok", "Hen slept", ())


@pytest.mark.parametrize(
    ("old", "new", "culprits", "edit"),
    [
        ("_meeting_n", "_meetnig_n", {"_meetnig_n_1"}, "change _meetnig_n_1 to _meeting_n_1"),
        ("NUM: sg", "NUMBER: sg", {"x3", "NUMBER"}, "change NUMBER: sg to NUM: sg on x3"),
        ("NUM: sg", "NUM: singular", {"x3", "NUM"}, "change NUM: singular to NUM: sg on x3"),
        (" h5 qeq h7", "", {"h5"}, "add h5 qeq h7"),
        ("h5 qeq h7", "h5 qeq h9", {"h9"}, "change h5 qeq h9 to h5 qeq h7"),
        ("h0 qeq h1", "h0 qeq h4", {"h4"}, "change h0 qeq h4 to h0 qeq h1"),
        ("h0 qeq h1", "h0 qeq h7", {"h1"}, "change h0 qeq h7 to h0 qeq h1"),
        ("] ARG1", "] ARG3", {"_arrive_v_1", "ARG3"}, "change ARG3 to ARG1 in _arrive_v_1"),
        ("e8 ARG1: x3", "e8 ARG1: x9", {"_big_a_1", "ARG1"}, "make x3 the ARG1 of _big_a_1"),
        ("LBL: h7 ARG0: e8", "LBL: h9 ARG0: e8", {"h9"}, "give _big_a_1 the label h7"),
        ("INDEX: e2", "INDEX: x3", {"INDEX"}, "make e2 the INDEX"),
        ("TENSE: past", "TENSE: untensed", {"e2", "TENSE"}, None),
    ],
)
def test_first_finding_names_error_and_fix_generates(english_generator, old, new, culprits, edit):
    invalid_mrs = MEETING_MRS.replace(old, new)
    explanation = Explainer(english_generator).explain(invalid_mrs)
    assert explanation.status == english_generator.generate(invalid_mrs).status != "ok"
    assert explanation.findings[0].confirmed
    assert culprits <= set(explanation.findings[0].culprits)
    assert edit is None or explanation.fix.edits == (edit,)
    assert explanation.fix.text in english_generator.generate(explanation.fix.mrs, None).strings


def test_fix_corrects_multiple_errors(english_generator):
    invalid_mrs = MEETING_MRS.replace("NUM:", "NUMBER:").replace("_big_", "_bigg_")
    explanation = Explainer(english_generator).explain(invalid_mrs.replace("_arrive_", "_arive_"))
    assert len(explanation.fix.edits) == 3
    assert explanation.fix.text == "The big meeting arrived."


def test_near_miss_lists_unknown_predicate_as_unrealised(english_generator):
    explanation = Explainer(english_generator).explain(
        MEETING_MRS.replace("_big_a", "_xyzzyplugh_a")
    )
    assert explanation.near_misses == (NearMiss("The meeting arrived.", ("_xyzzyplugh_a_1",)),)


def test_property_clash_reports_entry_location(explain_with_toy):
    explanation = explain_with_toy(
        build_intransitive_mrs().replace("ARG0: e2", "ARG0: e2 [ e TENSE: pres ]")
    )
    assert "slept (lexicon.tdl:5)" in explanation.reason
    assert explanation.fix.edits == ("change TENSE: pres to TENSE: past on e2",)


def test_rejected_string_is_reported_with_mismatched_property(explain_with_toy):
    entry = 'ran := intransitive & [ ORTH < "ran" >, KEY.PRED "_run_v_1" ].'
    explanation = explain_with_toy(
        build_mrs(build_noun_eps("hen"), "_run_v_1 LBL: h1 ARG0: e2 [ e TENSE: past ] ARG1: x3"),
        lexicon=entry,
    )
    assert explanation.findings[0].stage == "comparison"
    assert '"Hen ran" was built' in explanation.reason
    assert explanation.near_misses[0] == NearMiss("Hen ran", ("TENSE: past on e2",))


def test_fragment_finding_names_compatible_root(explain_with_toy):
    explanation = explain_with_toy(
        f"[ TOP: h0 INDEX: x3 RELS: < [ {build_noun_eps('hen')} ] > HCONS: < h0 qeq h4 > ]"
    )
    assert explanation.findings[0].culprits == ("root_np",)
    assert "at CAT, np clashes with s. Try --roots root,root_np" in explanation.reason


def test_missing_trigger_rule_is_reported(explain_with_toy):
    explanation = explain_with_toy(RAINS, **PARTICLE)
    assert (explanation.findings[0].stage, explanation.findings[0].culprits) == (
        "triggers",
        ("it",),
    )
    assert explain_with_toy(RAINS, **PARTICLE, **PARTICLE_TRIGGER).text == "It rained"


def test_blocked_rule_is_reported(explain_with_toy):
    blocked = {"config": "generation-ignore-rules := blocked.tdl.", "blocked": "head-object"}
    assert explain_with_toy(build_transitive_mrs(), **blocked).findings[0].culprits == (
        "head-object",
    )


def test_rule_cycle_is_reported(explain_with_toy):
    assert "'again' feeds itself" in str(explain_with_toy(build_mrs(build_noun_eps("hen")), **LOOP))


def test_unification_failure_reports_rule_path_and_types(explain_with_toy):
    entry = 'ate := verb & [ ORTH < "ate" >, CAT v, KEY.PRED "_eat_v_1", OBJ.INSTLOC "none" ].'
    explanation = explain_with_toy(
        build_intransitive_mrs().replace("_sleep", "_eat"), lexicon=entry
    )
    assert not any(finding.confirmed for finding in explanation.findings)
    assert 'the largest constituents are "ate", "hen"' in str(explanation)
    assert "head-object (rules.tdl:4)" in str(explanation)
    assert 'at OBJ.INSTLOC, "none" clashes with x3' in str(explanation)


def test_unreadable_input_returns_error_status(explain_with_toy):
    assert explain_with_toy("[ TOP: h0").status == "error"


@pytest.mark.parametrize(
    ("sentence", "expected_message"),
    [
        ("Hen slept", 'generates "Hen slept"'),
        ("hen slept!", "differs only in case, spaces or punctuation"),
        ("Hen snored", "the lexicon does not cover 'snored'"),
        ("Slept hen", "does not parse"),
        ("Hens slept", "has NUM: pl, where the input asks for sg"),
        ("Fox slept", "there is no _hen_n_1; the input lacks _fox_n_1"),
    ],
)
def test_expect_reports_why_sentence_is_not_generated(explain_with_toy, sentence, expected_message):
    assert expected_message in str(explain_with_toy(build_intransitive_mrs(), sentence))


def test_expect_reports_untriggered_entry(explain_with_toy):
    assert explain_with_toy(RAINS, "It rained", **PARTICLE).findings[0].culprits == ("it",)


def test_bundled_inputs_have_status_ok(english_generator):
    explainer = Explainer(english_generator)
    items = list(read_items(get_bundled_directory("corpora") / "unseen.mrs"))[:20]
    assert [explainer.explain(item.mrs).status for item in items] == ["ok"] * 20


def test_reference_cases_mention_expected_names_within_four_lines(shared):
    explainer = Explainer(Generator(load_grammar(shared / "mistakes" / "grammar")))
    lines = (shared / "mistakes" / "cases.jsonl").read_text("utf-8").splitlines()
    assert lines
    for line in lines:
        case = json.loads(line)
        explanation = explainer.explain(case["mrs"])
        assert (explanation.status == "ok") == bool(case["strings"]), case["id"]
        assert [name for name in case["explain_names"] if name not in str(explanation)] == []
        assert len(list(explanation.lines())) <= 4
        assert "RELS" not in str(explanation)


def test_omitted_property_with_vpm_default_is_reported(tmp_path):
    config = write_toy(tmp_path, semi="  present << [e]")
    explanation = Explainer(Generator(load_grammar(config))).explain(build_intransitive_mrs())
    assert explanation.findings[0].culprits == ("e2", "TENSE")
    assert explanation.fix.edits == ("add TENSE: past to e2",)


def test_disconnected_ep_is_reported_first_with_its_variable(explain_with_toy):
    explanation = explain_with_toy(
        build_intransitive_mrs("hen", "sg", build_noun_eps("fox", variable=8))
    )
    assert explanation.reason == "_fox_n_1 is disconnected: no other EP has x8"
    assert explanation.fix.text == "Hen slept"


def test_root_failure_is_traced_to_its_definitions(explain_with_toy):
    mrs = "[ TOP: h0 INDEX: x3 RELS: < [ _hen_n_1 LBL: h1 ARG0: x3 ] > HCONS: < h0 qeq h1 > ]"
    explanation = explain_with_toy(mrs)
    assert "s comes from root (top.tdl:21)" in str(explanation)
    assert json.dumps(explanation.as_record())

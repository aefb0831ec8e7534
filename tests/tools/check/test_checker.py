import pytest

from ebl_nlg import EblError, Generator, TriggerProposer, check_grammar
from ebl_nlg.corpus import Item
from ebl_nlg.errors import Location
from tests.tools.additions import LOOP, PARTICLE, PARTICLE_TRIGGER, RAINS
from tests.toys import write_toy


@pytest.fixture
def check_toy(tmp_path):
    def run_check(**additions):
        problems = check_grammar(write_toy(tmp_path, **additions))
        return [
            (problem.kind, problem.location.file.rpartition("/")[2], problem.location.line)
            for problem in problems
        ]

    return run_check


def test_valid_grammar_has_no_problems(check_toy):
    assert check_toy(**PARTICLE, **PARTICLE_TRIGGER) == []


def test_bundled_grammar_has_no_problems():
    assert check_grammar() == []


def test_errors_and_warnings_are_reported_in_one_run(check_toy):
    assert check_toy(
        config="generation-root := root.",
        lexicon="""bad := noun & [ CAT v ].
            hen := noun & [ ORTH < "hen" >, KEY.PRED "_hen_n_1" ].
            um := empty-word & [ ORTH < "um" > ].""",
        rules=LOOP["rules"] + "\nworse := unary & [ CAT nonsense ].",
        triggers="""lost := transfer & [ FLAGS.TRIGGER "uh" ].
            idle := transfer & [ FLAGS.TRIGGER "fox" ].""",
    ) == [
        ("build", "lexicon.tdl", 7),
        ("build", "rules.tdl", 9),
        ("config-key", "config.tdl", 17),
        ("redefinition", "lexicon.tdl", 8),
        ("no-trigger", "lexicon.tdl", 9),
        ("rule-cycle", "rules.tdl", 8),
        ("absent-entry", "triggers.mtr", 2),
        ("idle-trigger", "triggers.mtr", 3),
    ]


def test_cycle_of_two_rules_is_reported(check_toy):
    rules = """there := unary & [ CAT v, ARGS < [ CAT vp ] > ].
        back := unary & [ CAT vp, ARGS < [ CAT v ] > ]."""
    assert check_toy(rules=rules) == [("rule-cycle", "rules.tdl", 8)]


def test_rule_that_shortens_list_is_not_a_cycle(check_toy):
    assert check_toy(rules="shed := unary & [ ORTH #rest, ARGS < [ ORTH.REST #rest ] > ].") == []


@pytest.mark.parametrize(("subrule", "is_cycle"), [("(* a)", 1), ("(!s !ses)", 1), ("(x y)", 0)])
def test_affix_is_a_cycle_only_if_it_matches_its_own_output(check_toy, subrule, is_cycle):
    rule = f"again :=\n%suffix {subrule}\nunary & [ CAT n, ARGS < [ CAT n ] > ]."
    assert check_toy(inflection=rule) == [("rule-cycle", "inflection.tdl", 7)] * is_cycle


@pytest.mark.parametrize(
    ("row", "kinds"),
    [
        ("foxen plural-noun fox", []),
        ("foxen plural-nuon fox\nhenen plural-nuon hen", ["absent-rule"]),
        ("oxen plural-noun ox", ["absent-stem"]),
        ("hen plural-noun chicks", ["swapped-columns"]),
        ("gice plural-noun goose", ["shadowed-form"]),
        ("geese plural-noun goose", []),
        ("geeses singular-noun geese", []),  # The stem is derived by another rule.
    ],
)
def test_irregular_form_that_is_never_generated_is_reported(check_toy, row, kinds):
    assert check_toy(irregs=row) == [(kind, "irregs.tab", 2) for kind in kinds]


@pytest.mark.parametrize(
    ("subrules", "count"),
    [
        ("(* a) (x xb) (ox oxc)", 0),
        ("(x xb) (* a)", 1),
        ("(!s !sb) (x xc)", 0),
        ("(x xc) (!s !sb)", 1),
        ("(!s!s !sb) (ss a) (xx a) (zz a)", 1),
        ("(x xa) (* a)", 0),  # Both give the same form.
    ],
)
def test_subrule_is_shadowed_if_later_ones_override_all_its_matches(check_toy, subrules, count):
    problems = check_toy(inflection=f"dual :=\n%suffix {subrules}\nnoun-inflection.")
    assert problems == [("shadowed-subrule", "inflection.tdl", 7)] * count


def test_tag_that_occurs_once_in_a_definition_is_reported(check_toy):
    types = """shared := sign & [ SUBJ #a, OBJ #A, CONT.RELS <! !> ].
        misspelt := sign & [ SUBJ #subject, OBJ #subjcet ].
        shared :+ [ CONT.HOOK.INDEX #a ]."""
    assert check_toy(types=types) == [
        ("single-tag", "types.tdl", 28),
        ("single-tag", "types.tdl", 29),
    ]


def test_entry_without_a_predicate_is_reported(check_toy):
    lexicon = """cat := noun & [ ORTH < "cat" >, KEY.PRED _cat_n_1 ].
        dog := noun & [ ORTH < "dog" > ].
        cow := noun & [ ORTH < "cow" >, KEY.PRED string ].
        twine := noun & [ ORTH < "twine" >, KEY.PRED "string" ]."""
    assert check_toy(types="_cat_n_1 := predsort.", lexicon=lexicon) == [
        ("no-predicate", "lexicon.tdl", 8),
        ("no-predicate", "lexicon.tdl", 9),
    ]


def test_stem_that_the_tokeniser_splits_is_reported(check_toy):
    orthographies = ['"sea", "hen"', '"b52"', '"sea hen"', '"sea-hen"', '"quail"']
    lexicon = "\n".join(
        f'entry{index} := noun & [ ORTH < {orthography} >, KEY.PRED "_hen_n_1" ].'
        for index, orthography in enumerate(orthographies)
    )
    problems = check_toy(lexicon=lexicon, config="preprocessor := repp.tdl.", repp=":[ q-]")
    assert problems == [("tokenisation", "lexicon.tdl", line) for line in (9, 10, 11)]


def test_undefined_name_in_block_list_is_reported(check_toy):
    problems = check_toy(config="generation-ignore-lexemes := blocked.tdl.", blocked="hen foxx")
    assert problems == [("block-list", "config.tdl", 17)]


def test_syntax_error_is_returned_as_build_problem(check_toy):
    assert [problem[:2] for problem in check_toy(lexicon="oops := [.")] == [
        ("build", "lexicon.tdl")
    ]


def test_missing_config_raises_error(tmp_path):
    with pytest.raises(EblError, match="no such file"):
        check_grammar(tmp_path / "config.tdl")


@pytest.mark.parametrize(
    "item_fields",
    [
        {"text": "it rained"},
        {
            "mrs": RAINS,
            "derivation": '(1 dummy-head 0 0 2 (2 it 0 0 1 ("it")) (3 rained 0 1 2 ("r")))',
        },
    ],
)
def test_proposed_trigger_rule_enables_generation(toy, item_fields):
    grammar = toy(**PARTICLE)
    location = Location("corpus", 1)
    proposer = TriggerProposer(grammar)
    others = [Item(2, location, text="Kim slept"), Item(3, location, text="Kim snored")]
    (proposal,) = proposer.proposals([Item(1, location, **item_fields), *others])
    assert (proposal.entry, proposal.needed, proposal.idle) == ("it", 1, 0)
    assert len(proposer.skipped) == 1
    assert Generator(grammar).generate(RAINS).strings == []
    fixed_grammar = toy(**PARTICLE, triggers=str(proposal))
    assert Generator(fixed_grammar).generate(RAINS).strings == ["It rained"]
    assert TriggerProposer(fixed_grammar).proposals([Item(1, location, **item_fields)]) == []

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ebl_nlg
from ebl_nlg import Generator, Subgrammar
from ebl_nlg.errors import Location
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs, Predication
from tests.reference_answers import unpack_matrix_grammars

ITEMS = [
    item.mrs
    for name in ("corpus.mrs", "unseen.mrs")
    for item in ebl_nlg.read_items(get_bundled_directory("corpora") / name)
]
OTHER_VALUES = {"NUM": ["sg", "pl"], "TENSE": ["past", "pres", "fut"], "SF": ["prop", "ques"]}


@st.composite
def draw_mutated_mrs(draw, sources):
    """An input with arguments swapped, a property changed or left open, or a predicate twice."""
    mrs = to_mrs(draw(st.sampled_from(sources)))
    variables = dict(mrs.variables)
    predications = [
        Predication(ep.predicate, ep.label, dict(ep.arguments), ep.constant)
        for ep in draw(st.permutations(mrs.predications))
    ]
    change = draw(st.sampled_from(["none", "swap", "change", "open", "twice"]))
    with_properties = sorted(name for name in variables if variables[name])
    binary = [ep.arguments for ep in predications if {"ARG1", "ARG2"} <= set(ep.arguments)]
    if change == "swap" and binary:
        roles = draw(st.sampled_from(binary))
        roles["ARG1"], roles["ARG2"] = roles["ARG2"], roles["ARG1"]
    elif change in ("change", "open") and with_properties:
        name = draw(st.sampled_from(with_properties))
        properties = dict(variables[name])
        key = draw(st.sampled_from(sorted(properties)))
        del properties[key]
        if change == "change" and key in OTHER_VALUES:
            properties[key] = draw(st.sampled_from(OTHER_VALUES[key]))
        variables[name] = tuple(sorted(properties.items()))
    elif change == "twice":
        source = draw(st.sampled_from(predications))
        for ep in predications:
            if set(ep.arguments) == set(source.arguments):
                ep.predicate, ep.constant = source.predicate, source.constant
    return Mrs(mrs.top, mrs.index, predications, variables, mrs.hcons, mrs.icons)


def create_generators(grammar, subgrammar):
    modes = ("chart", "template", "strict", "auto")
    return {mode: Generator(grammar, subgrammar, mode=mode, timeout=5) for mode in modes}


def compare_with_chart(by_mode, mrs):
    """Assert that no mode adds a string and that `auto` loses no input. Count what was compared."""
    expected = by_mode["chart"].generate(mrs, None)
    if expected.status == "limit":
        return Counter(["limit"])
    counts = Counter()
    for mode, n in (("template", None), ("strict", None), ("strict", 2), ("auto", 3)):
        result = by_mode[mode].generate(mrs, n)
        assert set(result.strings) <= set(expected.strings), mode
        counts[f"{mode} n={n}"] += bool(result.strings)
    result = by_mode["auto"].generate(mrs)
    assert bool(result.strings) == bool(expected.strings)
    counts[result.route if result.strings else "unrealisable"] += 1
    return counts


def compare_mutated_inputs(by_mode, sources, input_count):
    counts = Counter()

    @settings(max_examples=input_count)
    @given(draw_mutated_mrs(sources))
    def compare_input(mrs):
        counts.update(compare_with_chart(by_mode, mrs))

    compare_input()
    return counts


def assert_minimum_counts(counts, template, phrasal, learned, unrealisable):
    """Without these minimums, the comparison would also pass if every input went to the chart."""
    minimums = Counter(
        template=template, phrasal=phrasal, learned=learned, unrealisable=unrealisable
    )
    minimums["template n=None"] = template
    minimums["strict n=None"] = minimums["strict n=2"] = template + phrasal
    assert not minimums - counts, f"too few inputs were answered: {counts}"
    assert counts["limit"] <= 3, counts


@pytest.fixture(scope="module")
def bundled_generators(english, office_subgrammar):
    return create_generators(english, office_subgrammar)


def test_ebl_strings_are_subset_of_chart_strings_with_equal_coverage(bundled_generators):
    counts = compare_mutated_inputs(bundled_generators, ITEMS, 400)
    assert_minimum_counts(counts, template=220, phrasal=10, learned=3, unrealisable=20)


def test_comparison_with_chart_fails_for_empty_subgrammar(english):
    counts = compare_mutated_inputs(create_generators(english, Subgrammar()), ITEMS, 10)
    with pytest.raises(AssertionError, match="too few inputs"):
        assert_minimum_counts(counts, template=1, phrasal=0, learned=0, unrealisable=0)


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def build_items(rows):
    return [ebl_nlg.Item(n, Location("rows", n), row["mrs"]) for n, row in enumerate(rows)]


@pytest.fixture(scope="module")
def erg(shared):
    """The ERG's generators, trained on a part of a treebank, and some short inputs."""
    grammar = ebl_nlg.load_grammar(shared / "erg" / "grammar")
    trainer = ebl_nlg.Trainer(grammar)
    items = list(ebl_nlg.read_items(shared / "erg" / "treebanks" / "mrs"))
    for item in items:
        trainer.add(item)
    assert trainer.learned > 100
    return create_generators(grammar, trainer.subgrammar()), [
        item.mrs for item in items if item.mrs
    ]


def test_erg_ebl_strings_are_subset_of_chart_strings_with_equal_coverage(erg):
    counts = compare_mutated_inputs(*erg, 150)
    assert_minimum_counts(counts, template=90, phrasal=1, learned=1, unrealisable=3)


@pytest.mark.parametrize(("stem", "plural"), [("child", "children"), ("mouse", "mice")])
@pytest.mark.parametrize("mode", ["template", "strict", "auto", "chart"])
def test_irregular_form_precedes_licensed_regular_form(erg, stem, plural, mode):
    by_mode, sources = erg
    cats_go = next(mrs for mrs in sources if "_go_v_1" in mrs and "_cat_n_1" in mrs)
    result = by_mode[mode].generate(cats_go.replace("_cat_n_1", f"_{stem}_n_1"))
    assert result.strings == [f"{plural.capitalize()} go."]


@pytest.mark.parametrize("shard", range(4))
def test_matrix_ebl_strings_are_subset_of_chart_strings(shared, tmp_path, shard):
    counts = Counter()
    for directory in unpack_matrix_grammars(shared, tmp_path)[shard::16]:
        rows = [
            row
            for row in read_rows(directory / "generate.jsonl")
            if row["status"] == "ok" and row["ace"]
        ]
        if len(rows) > 1:
            grammar = ebl_nlg.load_grammar(directory)
            by_mode = create_generators(grammar, ebl_nlg.train(grammar, build_items(rows[::2])))
            counts["grammars"] += 1
            for row in rows:
                counts.update(compare_with_chart(by_mode, row["mrs"]))
    assert counts["grammars"] >= 20
    assert_minimum_counts(counts, template=75, phrasal=0, learned=20, unrealisable=0)


def test_first_string_is_independent_of_ep_order(bundled_generators, shuffle_eps):
    for mrs in ITEMS[::5]:
        for mode in ("chart", "auto"):
            first_strings = {
                bundled_generators[mode].generate(shuffle_eps(mrs, seed)).strings[0]
                for seed in range(4)
            }
            assert len(first_strings) == 1


def test_strict_mode_generates_only_licensed_strings(english, train_on, parse_mrs):
    subgrammar = train_on("Kim signed the contract.", "Sandy read the report on Friday.")
    strict, auto = (Generator(english, subgrammar, mode=mode) for mode in ("strict", "auto"))
    passive = parse_mrs("The contract was signed by Kim.")
    assert strict.generate(passive).status == "none"
    assert auto.generate(passive).strings == ["The contract was signed by Kim."]
    fronted = parse_mrs("Kim signed the contract on Monday.")
    assert "On Monday Kim signed the contract." in [
        text.replace(",", "") for text in auto.generate(fronted, None).strings
    ]
    assert strict.generate(fronted, None).strings == ["Kim signed the contract on Monday."]


def test_learning_adds_template_for_fallback_result(english, train_on, parse_mrs):
    generator = Generator(english, train_on("Sandy arrived."), learn=True)
    assert generator.generate(parse_mrs("Kim signed the contract.")).route != "template"
    assert generator.generate(parse_mrs("Peter signed the report.")).route == "template"
    assert sum(template.kind == "whole" for template in generator.subgrammar.templates) == 2


def test_only_the_full_chart_is_complete(bundled_generators):
    assert not bundled_generators["auto"].generate(ITEMS[0]).complete
    all_strings = bundled_generators["auto"].generate(ITEMS[0], None)
    assert (all_strings.route, all_strings.complete) == ("chart", True)


def test_icons_that_root_forbids_are_rejected_before_search(erg):
    by_mode, sources = erg
    unfocused = next(mrs for mrs in sources if "_go_v_1" in mrs and "_cat_n_1" in mrs)
    focused = to_mrs(unfocused)
    focused.icons.append((focused.index, "focus", focused.predications[0].arguments["ARG0"]))
    result = by_mode["auto"].generate(focused)
    assert result.status == "none"
    assert "the root root_gen_nofocus does not allow the ICONS" in result.reason


@pytest.mark.parametrize(
    ("mode", "route"),
    [("template", "template"), ("strict", "learned"), ("auto", "chart"), ("chart", "chart")],
)
def test_unreadable_mrs_reports_a_route_of_its_mode(english, office_subgrammar, mode, route):
    batch = ebl_nlg.Batch(english, office_subgrammar, mode=mode)
    items = [
        ebl_nlg.Item(1, Location("in.mrs", 1), "[ TOP"),
        ebl_nlg.Item(2, Location("in.mrs", 2), error="invalid UTF-8"),
    ]
    actual = [(result.status, result.route) for _, result in batch.generate(items)]
    assert actual == [("error", route)] * 2


def test_batch_result_keeps_templates_without_derivations(
    english, office_subgrammar, bundled_generators
):
    ((_, result),) = ebl_nlg.Batch(english, office_subgrammar).generate(
        build_items([{"mrs": ITEMS[0]}])
    )
    assert (result.route, result.derivations) == ("template", [])
    assert result.templates == bundled_generators["auto"].generate(ITEMS[0]).templates
    assert len(result.templates[0]) == 1


def test_learning_does_not_change_costs_of_beam_search(english, train_on, parse_mrs):
    subgrammar = train_on("Kim signed the contract.", "Sandy arrived.")
    generator = Generator(english, subgrammar, learn=True, matching="none")
    for mrs in ITEMS[:20]:
        generator.generate(mrs)
    assert len(generator.subgrammar.templates) > len(subgrammar.templates) + 5
    unseen = parse_mrs("The big old client signed the new cheap contract in the office on Friday.")
    actual = generator.generate(unseen)
    expected = Generator(english, subgrammar, matching="none").generate(unseen)
    assert (actual.route, actual.strings) == (expected.route, expected.strings)
    assert actual.derivations[0].cost == pytest.approx(expected.derivations[0].cost)


@pytest.mark.parametrize(("mode", "n"), [("auto", None), ("strict", None), ("chart", 1)])
def test_learning_does_not_count_known_template_again(english, train_on, parse_mrs, mode, n):
    subgrammar = train_on("Kim signed the contract.")
    generator = Generator(english, subgrammar, mode=mode, learn=True)
    assert generator.generate(parse_mrs("Peter signed the report."), n).strings
    assert generator.subgrammar.templates == subgrammar.templates


def test_learning_from_all_strings_adds_new_template_once(english, parse_mrs):
    generator = Generator(english, learn=True)
    for _ in range(3):
        generator.generate(parse_mrs("Sandy arrived."), None)
    assert [t.count for t in generator.subgrammar.templates if t.kind == "whole"] == [1]

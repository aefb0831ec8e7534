import pytest

from ebl_nlg import Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.errors import InputError
from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.parsing.chart_parser import ChartParser
from tests.parsing_toys import AMBIGUOUS, IDIOM, TOKENS


def parse_to_trees(grammar, text, **options):
    chart_parser, limiter = ChartParser(grammar, **options), ResourceLimiter()
    sentence = chart_parser.read_sentence(text, limiter)
    words = chart_parser.filter_words(
        sentence, chart_parser.build_words(sentence, limiter), limiter
    )
    parses = chart_parser.find_parses(sentence, words, limiter)
    return sorted(repr(parse.derivation) for parse in parses)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("KIM slept", "(kim)"),
        ("hen slept", "(singular-noun (hen))"),
        ("foxes slept", "(plural-noun (fox))"),
        ("geese slept", "(plural-noun (goose))"),
    ],
)
def test_inflected_word_is_analysed_to_its_entry(toy, text, subject):
    assert parse_to_trees(toy(), text) == [f"(subject-head {subject} (slept))"]


@pytest.mark.parametrize("text", ["slept Kim", "Kim saw", "Kims slept", "Kim slept slept"])
def test_an_ungrammatical_sentence_has_no_reading(toy, text):
    assert parse_to_trees(toy(), text) == []


def test_suffix_attaches_to_last_word_and_prefix_to_first_word(toy):
    grammar = toy(
        lexicon='sea-hen := noun & [ ORTH < "sea", "hen" >, KEY.PRED "_sea-hen_n_1" ].',
        inflection="many :=\n%prefix (* ma)\nnoun-inflection.",
    )
    assert parse_to_trees(grammar, "sea hens slept") == [
        "(subject-head (plural-noun (sea-hen)) (slept))"
    ]
    assert parse_to_trees(grammar, "masea hen slept") == ["(subject-head (many (sea-hen)) (slept))"]
    assert (
        parse_to_trees(grammar, "seas hen slept")
        == parse_to_trees(grammar, "sea mahen slept")
        == []
    )


def test_no_word_has_more_affixes_than_the_grammar_allows(toy):
    rule = "again :=\n%prefix (* re)\nunary & [ CAT vp, ARGS < [ CAT vp ] > ]."
    grammar = toy(inflection=rule, config="ortho-max-rules := 2.")
    assert [
        len(parse_to_trees(grammar, f"Kim {'re' * prefix_count}slept")) for prefix_count in range(4)
    ] == [1, 1, 1, 0]


def test_every_attachment_is_found_with_or_without_shortcuts(toy):
    grammar, text = toy(**AMBIGUOUS), "Kim near Kim near Kim near Kim near Kim slept"
    actual = parse_to_trees(grammar, text)
    assert len(set(actual)) == len(actual) == 14
    assert parse_to_trees(grammar, text, shortcuts=Shortcuts.none()) == actual


def test_a_spanning_only_rule_applies_to_the_whole_input_alone(toy):
    grammar = toy(**AMBIGUOUS, config="spanning-only-rules := noun-place.")
    assert len(parse_to_trees(grammar, "Kim near Kim", roots=["root_np"])) == 1
    assert parse_to_trees(grammar, "Kim near Kim slept") == []


def test_word_with_unsatisfied_chart_dependency_is_filtered(toy):
    grammar = toy(
        types="needy := intransitive & [ NEEDS category ].",
        lexicon='rose := needy & [ ORTH < "rose" >, KEY.PRED "_rise_v_1", NEEDS n ].',
        config='chart-dependencies := "NEEDS" "CAT".',
    )
    assert (len(parse_to_trees(grammar, "hen rose")), len(parse_to_trees(grammar, "Kim rose"))) == (
        1,
        0,
    )


def test_an_idiomatic_word_needs_the_rest_of_its_idiom(toy):
    grammar = toy(**IDIOM)
    assert len(parse_to_trees(grammar, "hens cooked geese")) == 1
    assert parse_to_trees(grammar, "geese cooked hens") == []


def test_root_constrains_feature_only_where_it_is_appropriate(toy):
    grammar = toy(
        types="finite-s := s & [ FINITE bool ]. other-s := s.",
        lexicon="""yes := word & [ ORTH < "yes" >, CAT other-s, KEY.PRED "yes" ].
            go := word & [ ORTH < "go" >, CAT finite-s & [ FINITE - ], KEY.PRED "go" ].""",
        top=":begin :instance. finite := sign & [ CAT s & [ FINITE + ] ]. :end :instance.",
    )
    assert [parse_to_trees(grammar, text, roots=["finite"]) for text in ("yes", "go")] == [
        ["(yes)"],
        [],
    ]


def test_generic_entry_is_used_only_without_native_entry(toy):
    grammar = toy(**TOKENS)
    assert parse_to_trees(grammar, "Zed slept") == ["(subject-head (any-name) (slept))"]
    assert parse_to_trees(grammar, "Kim slept") == ["(subject-head (kim) (slept))"]
    assert parse_to_trees(grammar, "zed slept") == []


def test_the_preprocessor_runs_its_includes_and_its_active_modules(toy, tmp_path):
    modules = {"main": ":[ ]\n>on\n>off\n<more.rpp", "on": "!'d\t slept", "more": "![.]\t"}
    for name, text in {**modules, "off": "!Kim\tnobody"}.items():
        (tmp_path / f"{name}.rpp").write_text(text, encoding="utf-8")
    grammar = toy(config="preprocessor := ../main.rpp. preprocessor-modules := ../on.rpp.")
    assert parse_to_trees(grammar, "Kim'd.") == ["(subject-head (kim) (slept))"]


def test_sentence_at_token_limit_is_parsed_and_longer_one_rejected(toy):
    rule = "topic := binary & [ CAT s, ARGS < [ CAT np ], [ CAT s ] > ]."
    grammar = toy(rules=rule)
    assert len(parse_to_trees(grammar, "Kim " * 127 + "slept")) == 1
    with pytest.raises(InputError, match="129 tokens; the limit is 128"):
        parse_to_trees(grammar, "Kim " * 128 + "slept")


def test_an_unknown_english_word_gets_a_part_of_speech(shared):
    parser = Parser(load_grammar(shared / "erg" / "grammar"))
    parse = parser.parse("The snarks blorked 32 cats.").readings[0]
    actual = {
        ep.predicate: span for ep, span in zip(parse.mrs.predications, parse.spans, strict=True)
    }
    assert actual["_snarks/nns_u_unknown"] == (4, 10)
    assert actual["_blorked/vbd_u_unknown"] == (11, 18)
    assert actual["card"] == (19, 21)


def test_lexical_filtering_stops_at_timeout(toy):
    chart_parser, limiter = ChartParser(toy(**TOKENS)), ResourceLimiter()
    sentence = chart_parser.read_sentence("Kim slept", limiter)
    words = chart_parser.build_words(sentence, limiter)
    assert chart_parser.filter_words(sentence, words, limiter)
    assert chart_parser.filter_words(sentence, words, ResourceLimiter(1e-9)) == []


def test_an_irregular_form_blocks_the_regular_form(toy):
    grammar = toy(irregs="henne singular-noun hen")
    texts = "geese slept", "gooses slept", "henne slept", "hen slept"
    assert [len(parse_to_trees(grammar, text)) for text in texts] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("stem", "word"),
    [("işçi", "İşçi"), ("İzmir", "izmir"), ("\xf1u", "n\u0303u"), ("n\u0303u", "\xd1u")],
)
def test_lookup_ignores_letter_case_and_normal_form(toy, stem, word):
    grammar = toy(lexicon=f'new := noun & [ ORTH < "{stem}" >, KEY.PRED "_new_n_1" ].')
    assert parse_to_trees(grammar, f"{word}s slept") == [
        "(subject-head (plural-noun (new)) (slept))"
    ]


def test_token_mapping_stops_at_timeout(toy):
    limiter = ResourceLimiter(1e-9)
    ChartParser(toy(**TOKENS)).read_sentence("Kim slept", limiter)
    assert limiter.limit == "the time limit of 1e-09 s was reached"


def test_affix_applies_after_rules_that_leave_the_form_unchanged(toy):
    grammar = toy(
        lexicon='peck := noun & [ ORTH < "peck" >, KEY.PRED "_peck_n_1" ].',
        inflection="convert := unary & [ CAT vp, ARGS < [ CAT np ] > ].\n"
        "past :=\n%suffix (* ed)\nunary & [ CAT vp, ARGS < [ CAT vp ] > ].",
    )
    assert parse_to_trees(grammar, "Kim pecksed") == [
        "(subject-head (kim) (past (convert (plural-noun (peck)))))"
    ]


def test_edge_at_input_boundary_starts_no_rule_that_needs_a_sister_beyond_it(toy):
    parser = Parser(toy())
    for text in ("Kim", "slept"):
        assert parser.parse(text).status == "none"
    assert parser.chart_parser.chart.passive_count > 0
    assert parser.chart_parser.chart.active_count == 0

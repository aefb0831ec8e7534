import pytest

from ebl_nlg import (
    Batch,
    EblError,
    Explainer,
    Generator,
    Item,
    Parser,
    Workers,
    load_grammar,
    train,
)
from ebl_nlg.errors import Location

STYLE = (
    "The invoice is overdue.",
    "Kim booked a room.",
    "Maria sent the report to Omar.",
    "Kim gave Sandy the chair.",
    "Omar gave the desk to Anna.",
    "Anna booked the room on Friday.",
    "The meeting starts on Monday.",
    "Kim paid your invoice.",
    "Kim fixed the frobnicators.",
)
PASSIVE = "The contract was signed by Maria."
AMBIGUOUS, UNAMBIGUOUS = (
    "Kim canceled the meeting on Monday.",
    "On Monday, Kim canceled the meeting.",
)
# Each search stage is the first to answer in at least one of these.
SEARCHES = [
    ("template", 1),
    ("strict", 1),
    ("strict", None),
    ("auto", 1),
    ("auto", None),
    ("chart", 1),
]


@pytest.fixture(scope="module")
def style(train_on):
    return train_on(*STYLE)


@pytest.fixture(scope="module")
def strict(english, style):
    return Generator(english, style, mode="strict")


@pytest.fixture(scope="module")
def parse_plain(english):
    """Return a function from a sentence to its MRS with the fewest EPs."""
    parser = Parser(english)

    def parse(sentence):
        mrss = [reading.mrs for reading in parser.parse(sentence, None).readings]
        return min(mrss, key=lambda mrs: len(mrs.predications))

    return parse


def list_sign_names(result):
    return {node.sign.name for tree in result.derivations for node in tree.nodes()}


@pytest.mark.parametrize("n", [1, None])
@pytest.mark.parametrize(
    "sentence",
    [
        "The invoices are overdue.",
        "The invoices were overdue.",
        "The invoice will be overdue.",
        "I am overdue.",
        "We book a room.",
        "Zorblax will book a room.",
        "The meetings will start on Monday.",
    ],
)
def test_strict_mode_generalises_over_number_person_tense_and_names(strict, parse_mrs, sentence, n):
    assert strict.generate(parse_mrs(sentence), n).strings == [sentence]


def test_training_in_the_future_tense_licenses_the_other_tenses(english, train_on, parse_mrs):
    generator = Generator(english, train_on("We will arrive."), mode="strict")
    for sentence in ("We arrived.", "Kim arrives."):
        assert generator.generate(parse_mrs(sentence)).strings == [sentence]


@pytest.mark.parametrize("n", [1, None])
@pytest.mark.parametrize(
    ("sentence", "culprit", "nearest"),
    [
        (PASSIVE, "passive-of-one", "Maria signed the contract."),
        ("The room will be booked by Kim.", "passive-of-one", "Kim will book the room."),
        ("Kim is booking a room.", "present-participle", "Kim books a room."),
        ("Kim has booked a room.", "have_perfect", "Kim books a room."),
        ("Did Lee book a room?", "inversion", "Lee booked a room."),
        ("Lee booked a large room.", "adjective-noun", "Lee booked a room."),
        ("Book a room.", "command", "Kim booked a room."),
    ],
)
def test_refusal_names_the_construction_and_the_nearest_licensed_sentence(
    strict, parse_mrs, sentence, culprit, nearest, n
):
    result = strict.generate(parse_mrs(sentence), n)
    assert (result.status, result.refusal.nearest) == ("none", nearest)
    assert culprit in result.refusal.culprits
    assert culprit in result.reason
    assert nearest in result.reason


def test_erg_generalises_over_its_forms_of_be_and_its_inflection(shared):
    grammar = load_grammar(shared / "erg" / "grammar")
    parser, chart = Parser(grammar), Generator(grammar)

    def parse_mrs(sentence):
        mrss = [reading.mrs for reading in parser.parse(sentence, None).readings]
        mrss.sort(key=lambda mrs: len(mrs.predications))
        return next(mrs for mrs in mrss if sentence in chart.generate(mrs, None).strings)

    sentences = "The invoice is large.", "Kim booked the room."
    items = [Item(1, Location("items", 1), parse_mrs(text), text) for text in sentences]
    generator = Generator(grammar, train(grammar, items), mode="strict")
    for sentence in (
        "The invoices are large.",
        "The invoices were large.",
        "The invoice will be large.",
        "We will book the rooms.",
        "She books the room.",
    ):
        assert sentence in generator.generate(parse_mrs(sentence), None).strings
    for sentence in (
        "Kim is booking the room.",
        "Kim has booked the room.",
        "The room was booked.",
    ):
        result = generator.generate(parse_mrs(sentence), None)
        assert (result.strings, bool(result.refusal.culprits)) == ([], True)


def test_future_tense_licenses_no_other_combination(english, train_on, parse_mrs):
    generator = Generator(english, train_on("Kim booked a room.", "Kim arrived."), mode="strict")
    assert generator.generate(parse_mrs("Kim will arrive.")).strings == ["Kim will arrive."]
    assert generator.generate(parse_mrs("Kim will book Sandy.")).status == "none"


def test_input_without_a_string_in_the_grammar_is_no_refusal(strict, english):
    mrs = Parser(english).parse(STYLE[1]).readings[0].simplemrs().replace("_room_", "_rooom_")
    result = strict.generate(mrs)
    assert result.refusal is None
    assert "no entry has the predicate _rooom_" in result.reason


@pytest.mark.parametrize(("mode", "n"), SEARCHES)
def test_closed_vocabulary_has_only_trained_and_listed_content_words(
    english, style, parse_mrs, mode, n
):
    unrestricted = Generator(english, style, mode=mode)
    closed = Generator(english, style, mode=mode, closed_vocabulary=True)
    extended = Generator(english, style, mode=mode, vocabulary=["Dog", "eat", "blorf"])
    for sentence, word in [("Kim ate your invoice.", "eat"), ("Kim fixed the blorfs.", "blorf")]:
        mrs = parse_mrs(sentence)
        assert sentence in unrestricted.generate(mrs, n).strings
        assert sentence in extended.generate(mrs, n).strings
        result = closed.generate(mrs, n)
        assert (result.strings, result.refusal.culprits) == ([], (word,))
    for sentence in ("Anna booked a meeting.", "Lee fixed the frobnicators."):
        assert closed.generate(parse_mrs(sentence), n).strings == [sentence]


def test_closed_vocabulary_needs_a_source_of_words(english):
    with pytest.raises(EblError, match="needs a subgrammar or a list of words"):
        Generator(english, closed_vocabulary=True)


@pytest.mark.parametrize(("mode", "n"), SEARCHES)
def test_ignored_entry_is_blocked_for_one_call(english, style, parse_mrs, mode, n):
    generator, mrs = Generator(english, style, mode=mode), parse_mrs(STYLE[3])
    result = generator.generate(mrs, n, ignore_signs="GIVE_V_NP_NP")
    assert result.strings == ["Kim gave the chair to Sandy."]
    assert STYLE[3] in generator.generate(mrs, None).strings


@pytest.mark.parametrize("mode", ["strict", "auto"])
def test_restrictions_hold_on_every_route(english, office_subgrammar, parse_mrs, mode):
    sentences = (
        "Kim gave Sandy the chair.",
        "The manager gave the new client a report on Monday.",
        "Anna sent the manager of the team the invoice.",
        "Kim canceled the meeting on Monday.",
        "The workshop starts on Friday.",
    )
    generator = Generator(english, office_subgrammar, mode=mode)
    routes, answer_count = set(), 0
    for mrs in map(parse_mrs, sentences):
        first = generator.generate(mrs)
        routes.add(first.route)
        for name in sorted(list_sign_names(first)):
            result = generator.generate(mrs, ignore_signs=[name])
            assert name not in list_sign_names(result)
            assert result.strings or result.refusal
            answer_count += bool(result.strings)
    assert "template" in routes
    assert routes & {"learned", "phrasal"}
    assert answer_count >= (3 if mode == "strict" else 5)


def test_ignored_phrasal_rule_leaves_exactly_the_other_strings(english, parse_plain):
    generator, mrs = Generator(english), parse_plain(UNAMBIGUOUS)
    assert UNAMBIGUOUS in generator.generate(mrs, None).strings
    names = "opener-with-comma, opener-without-comma"
    result = generator.generate(mrs, None, ignore_signs=names)
    assert (result.strings, result.complete) == ([AMBIGUOUS], True)


def test_unknown_sign_is_an_error_with_suggestions(english):
    with pytest.raises(EblError, match=r"'give_v_np_n' to ignore\. Nearest: give_v_np_np"):
        Generator(english, ignore_signs="give_v_np_n")


@pytest.mark.parametrize("n", [1, 2, None])
@pytest.mark.parametrize("mode", ["auto", "chart"])
def test_unambiguous_string_comes_first(english, style, parse_plain, mode, n):
    mrs = parse_plain(UNAMBIGUOUS)
    plain = Generator(english, style, mode=mode).generate(mrs, n)
    generator = Generator(english, style, mode=mode, prefer_unambiguous=True)
    result = generator.generate(mrs, n, meanings=True)
    assert plain.strings[0] == AMBIGUOUS
    assert result.strings[0].startswith("On Monday")
    assert len(result.meanings) == len(result.strings) == (n or len(plain.strings))
    assert result.derivations[0].words[0] == ("on",)


def test_preference_for_one_reading_stays_within_the_licence(english, style, parse_plain):
    generator = Generator(english, style, mode="strict", prefer_unambiguous=True)
    assert generator.generate(parse_plain(UNAMBIGUOUS)).strings == [AMBIGUOUS]


def test_batch_passes_the_settings_to_its_workers(english, style, parse_mrs):
    sentences = "The dog ate your invoice.", "Kim gave Sandy the table."
    items = [Item(n, Location("items", n), parse_mrs(text)) for n, text in enumerate(sentences)]
    batch = Batch(
        english, style, Workers(2), vocabulary=iter(["table"]), ignore_signs="give_v_np_np"
    )
    rejected, realised = (result for _, result in batch.generate(items))
    assert rejected.refusal.culprits == ("dog", "eat")
    assert realised.strings == ["Kim gave the table to Sandy."]


def test_explainer_reports_what_the_mode_excludes(strict, parse_mrs, parse_plain):
    explainer = Explainer(strict)
    (finding,) = explainer.explain(parse_mrs(PASSIVE)).findings
    assert (finding.stage, "passive-of-one" in finding.culprits) == ("licence", True)
    mrs = parse_plain(UNAMBIGUOUS)
    assert explainer.explain(mrs, AMBIGUOUS).status == "ok"
    assert "opener-with-comma" in explainer.explain(mrs, UNAMBIGUOUS).reason

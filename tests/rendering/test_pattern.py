import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from ebl_nlg import EblError, PatternError, RecordError, SentencePattern, load_grammar
from ebl_nlg.rendering.search import GuidedSearch

PURCHASE = "{who=Kim} bought {count=3} {item=chairs}."
REQUEST = "{who=Kim} has an {item=apple}"
OWNER = "The {owner=client}'s order came from {shop=Acme}."
PAYMENT = "{who=Kim} paid {sum=$12.50} on {day=January 5, 2027} at {time=3:30 PM}."
PAIR = ["Al", "Bo"]


def render_values(pattern, values):
    return pattern.render(dict(zip(pattern.slot_names, values, strict=True)))


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        (PURCHASE, ("Zoë", 1, "apples"), "Zoë bought 1 apple."),
        (PURCHASE, ("李明", 0, "mouse"), "李明 bought 0 mice."),
        (PURCHASE, ("eBay", "12", "box of nails"), "eBay bought 12 boxes of nails."),
        (PURCHASE, ('"A" & {b}', 2, "iPad"), '"A" & {b} bought 2 iPads.'),
        (PURCHASE, (["A", "B", "C", "D"], 2, "стол"), "A, B, C and D bought 2 стол."),
        (REQUEST, (["Al", "Bo"], "pear"), "Al and Bo have a pear."),
        (REQUEST, (["Al"], "chairs"), "Al has a chair."),
        (
            REQUEST,
            ("Al", ["hour", "user", "egg", "cup", "MRI"]),
            "Al has an hour, a user, an egg, a cup and an MRI.",
        ),
        (OWNER, ("clients", "Acme Ltd."), "The clients' order came from Acme Ltd."),
        (OWNER, ("children", "X"), "The children's order came from X."),
        (OWNER, ("boss", ["X", "Y Inc."]), "The boss's order came from X and Y Inc."),
        ("{who=James}' order arrived.", ("Al",), "Al's order arrived."),
        ("{who=James}' order arrived.", (["Al", "Bo", "Cy"],), "Al, Bo and Cy's order arrived."),
        (
            PAYMENT,
            ("Al", 1234.5, "2027-03-01", "08:05"),
            "Al paid $1,234.50 on March 1, 2027 at 8:05 AM.",
        ),
        ("There are {n=3} new messages.", (1,), "There is 1 new message."),
        (
            "There is {n=1} {item=ticket} in the queue.",
            (5, "bug"),
            "There are 5 bugs in the queue.",
        ),
        ("You have {n=three} messages.", (1,), "You have 1 message."),
        ("{n=3} people are waiting.", (1,), "1 person is waiting."),
        ("{n=3} of your {item=files} were deleted.", (1, "photo"), "1 of your photos was deleted."),
        ("{n=3} {item=chairs} cost ${price=5}.", (1, "pen", 2), "1 pen costs $2."),
        ("Order {id=1234} ships in {n=3} days.", ("007", 1), "Order 007 ships in 1 day."),
        ("It arrived {n=3} {unit=days} ago.", (1, "week"), "It arrived 1 week ago."),
        ("We had a {n=3}-day delay.", (8,), "We had an 8-day delay."),
        ("You owe a {fee=$5} fee.", (11,), "You owe an $11 fee."),
        ("Kim bought a {colour=red} chair.", ("orange",), "Kim bought an orange chair."),
        ("{item=invoices} are overdue.", ("bill",), "Bills are overdue."),
        ("{item=Invoices} are overdue.", ("iPad",), "iPads are overdue."),
        (
            "The {item=invoice} for Kim is late.",
            (["bill", "fee"],),
            "The bill and fee for Kim are late.",
        ),
        ("{who=Kim and Sandy} are away.", ("Al",), "Al is away."),
        ("{who=Kim or Sandy} will call.", (["A", "B", "C"],), "A, B or C will call."),
        (
            "We sent the {x=chairs, desks, and lamps}.",
            (["pen", "cup", "box"],),
            "We sent the pens, cups, and boxes.",
        ),
        (
            "We sent the {x=chairs, desks, and lamps}.",
            (["pen", "cup"],),
            "We sent the pens and cups.",
        ),
        ("{who=Kim} doesn’t need it.", (["A", "B"],), "A and B don’t need it."),
        (
            "Hi {who=Kim}, your order is {status=late}!",
            ("Al", "on hold"),
            "Hi Al, your order is on hold!",
        ),
        ('Mr. Lee ordered "{title=Dune}" for $5.', ("It",), 'Mr. Lee ordered "It" for $5.'),
        ("{who=Kim} thanked {who}.", ("Al",), "Al thanked Al."),
        (
            "Kim sold {a=3} {x=chairs} and {b=3} {y=chairs}.",
            (2, "pen", 1, "cup"),
            "Kim sold 2 pens and 1 cup.",
        ),
        ("{who=Kim} is a {role=manager}.", (PAIR, "engineer"), "Al and Bo are engineers."),
        ("{who=Kim} is a {role=manager}.", ("Al", "engineers"), "Al is an engineer."),
        ("{who=Kim and Sandy} are {role=managers}.", ("Al", "engineer"), "Al is an engineer."),
        (
            "{who=Kim and Sandy} are {level=senior} {role=managers}.",
            ("Al", "expert", "cook"),
            "Al is an expert cook.",
        ),
        ("{who=Kim or Sandy} is a member.", (PAIR,), "Al or Bo is a member."),
        ("Is {who=Kim} a member?", (PAIR,), "Are Al and Bo members?"),
        ("{who=Kim} is not a manager.", (PAIR,), "Al and Bo are not managers."),
        ("{who=Kim} became the {role=host}.", (PAIR, "owner"), "Al and Bo became the owners."),
        ("We hired {who=Kim} as an engineer.", (PAIR,), "We hired Al and Bo as engineers."),
        ("{n=3} {item=files} are duplicates.", (1, "photo"), "1 photo is a duplicate."),
        ("Your {item=parcel} is on its way.", ("shoes",), "Your shoes are on their way."),
        ("Add the {item=chair} to it.", ("desks",), "Add the desks to it."),
        ("{who=Kim} and {n=2} others called.", (PAIR, 5), "Al, Bo and 5 others called."),
        ("We invited Sandy and {who=Kim}.", (PAIR,), "We invited Sandy, Al and Bo."),
        ("{who=Kim}'s order is late.", (["Al", "James"],), "Al and James's order is late."),
        (
            "We charged the card ending in {card=4242}.",
            ("0071",),
            "We charged the card ending in 0071.",
        ),
        ("These {n=3} {item=forms} are ready.", (1, "form"), "This 1 form is ready."),
        ("Flight {id=BA123} to Paris is delayed.", ("LH4",), "Flight LH4 to Paris is delayed."),
        ("We found a {name=Kim} in the list.", ("Yvonne",), "We found an Yvonne in the list."),
    ],
)
def test_render_adapts_the_example_to_the_values(compile_pattern, text, values, expected):
    assert render_values(compile_pattern(text), values) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("{who=Kim} signed it.", {"tense": "future"}, "Al and Bo will sign it."),
        ("{who=Kim} signed it.", {"negate": True}, "Al and Bo did not sign it."),
        ("{who=Kim} signed it.", {"question": True}, "Did Al and Bo sign it?"),
        (
            "{who=Kim} signed it.",
            {"tense": "present", "negate": True, "question": True},
            "Do Al and Bo not sign it?",
        ),
        ("The clerk is calling {who=Kim}.", {"question": True}, "Is the clerk calling Al and Bo?"),
        ('"{who=Kim}" is late!', {"question": True}, 'Are "Al and Bo" late?'),
        ("Hi {who=Kim}, it is ready.", {"question": True}, "Hi Al and Bo, is it ready?"),
        ("Hi {who=Kim}, it is ready.", {"negate": True}, "Hi Al and Bo, it is not ready."),
        ("{who=Kim} must sign it.", {"negate": True}, "Al and Bo must not sign it."),
        ("{who=Kim} didn't pay.", {"negate": True}, "Al and Bo didn't pay."),
        ("Call {who=Kim}.", {"negate": True}, "Do not call Al and Bo."),
        (
            "{who=Kim} left because it broke.",
            {"negate": True},
            "Al and Bo did not leave because it broke.",
        ),
    ],
)
def test_transforms_change_the_main_clause(compile_pattern, text, options, expected):
    assert compile_pattern(text, **options).render({"who": ["Al", "Bo"]}) == expected


@pytest.mark.parametrize(
    ("slot", "value", "message"),
    [
        ("count", "many", "slot 'count', value 'many': expected a number"),
        ("count", True, "slot 'count', value True: expected a number"),
        ("count", [1, 2], r"slot 'count', value \[1, 2\]: the grammar cannot realise"),
        ("who", None, "slot 'who' has no value"),
        ("who", " ", "slot 'who', value ' ': the value is empty"),
        ("who", [], "the value is empty"),
        ("who", [["Al"]], "expected text"),
        ("who", "\x1b[0m", "control character"),
        ("item", "\ud800", "not valid Unicode"),
    ],
)
def test_record_error_names_the_slot_and_value(compile_pattern, slot, value, message):
    with pytest.raises(RecordError, match=message) as caught:
        compile_pattern(PURCHASE).render({"who": "Al", "count": 2, "item": "pen", slot: value})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.slot, error.value, str(error)) == (slot, value, str(caught.value))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("{who=Kim left.", {}, "unmatched '{' at column 1"),
        ("{who} left.", {}, "needs a name and an example"),
        ("", {}, "the pattern has no words"),
        ("{who=Kim} the the.", {}, r"'Kim the the\.' \(slots who='Kim'\) has no parse"),
        ("Come on {day=01/02/2027}.", {}, "slot 'day', example '01/02/2027': either number"),
        ("Call {who=Kim}.", {"tense": "past"}, "a command or a fragment has no other tense"),
        ("{who=Kim} must go.", {"tense": "future"}, "no future-tense form"),
    ],
)
def test_invalid_pattern_raises_pattern_error(text, options, message):
    with pytest.raises(PatternError, match=message):
        SentencePattern(load_grammar(), text, **options)


def test_unknown_tense_is_rejected():
    with pytest.raises(EblError, match="'perfect' is not a tense"):
        SentencePattern(load_grammar(), PURCHASE, tense="perfect")


def test_grammar_of_another_language_is_rejected(toy):
    with pytest.raises(PatternError, match="English grammar"):
        SentencePattern(toy(), "{who=Kim} slept")


def test_new_values_of_a_known_class_need_no_generation_and_no_memory(monkeypatch):
    pattern = SentencePattern(load_grammar(), PURCHASE)
    pattern.render({"who": "Al", "count": 2, "item": "pen"})
    monkeypatch.delattr(GuidedSearch, "generate_strings")
    tracemalloc.start()
    try:
        for number in range(2, 5000):
            text = pattern.render({"who": f"Al {number}", "count": number, "item": "pen"})
            assert text == f"Al {number} bought {number} pens."
        assert tracemalloc.get_traced_memory()[1] < 50_000
    finally:
        tracemalloc.stop()


def test_threads_can_share_a_pattern():
    pattern = SentencePattern(load_grammar(), REQUEST)
    records = [
        {"who": ["Al"] * count, "item": item} for count in (1, 2, 3) for item in ("egg", "cup")
    ]
    with ThreadPoolExecutor(6) as pool:
        actual = list(pool.map(pattern.render, records))
    assert actual == list(map(SentencePattern(load_grammar(), REQUEST).render, records))

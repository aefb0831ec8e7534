"""The expected articles are model-labelled."""

import pytest

from ebl_nlg.english.pronunciation import starts_with_vowel_sound


@pytest.mark.parametrize(
    "words",
    [
        "hour honest heirloom honorarium hourglass herb honourable",
        "umbrella unimportant uninstaller uninflected unironic upcycler unidentified ugli usher",
        "onerous obble yttrium Émile O'Brien Yves Yvonne Euler Uber Oxford Xbox",
        "8 85 11 18 1800 18,000 11000000 800 8th 11:30 80s $85",
        "FBI MRI SUV LED HTML NGO NCAA HSBC NAACP LLM RSVP IOU MP3 mp3 fbi html",
        "X-ray F-16 S&P M.D. A4 iPad eBay mRNA",
    ],
)
def test_initial_vowel_sound_is_detected(words):
    assert [word for word in words.split() if not starts_with_vowel_sound(word)] == []


@pytest.mark.parametrize(
    "words",
    [
        "hotel historic hobbit honeypot homunculus frob yak xylophone xenon",
        "unicycle unicyclist unibrow unimodal unidirectional ukulele usability utensil urinal",
        "eulogy euro eucalyptus ewe Ewan European one-off once-over Ouija Ukrainian Utah",
        "uvula unary uveitis",
        "1 12 110 180 1,800 100 104 9:15 -8",
        "NASA NATO UFO URL USB UNESCO FIFA RAM SIM SCUBA CIA BBC UK U-turn T-shirt",
        "McDonald Nguyen Mbeki Mr. L'Oréal shlep rhombus mnemonic schnauzer llama fjord Пётр",
    ],
)
def test_initial_consonant_sound_is_detected(words):
    assert [word for word in words.split() if starts_with_vowel_sound(word)] == []

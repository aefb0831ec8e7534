"""Inflecting and lemmatising words. Tags are the Penn Treebank's, in upper case."""

import re
from collections.abc import Iterator

lazy import lemminflect

from ebl_nlg.english import dictionary

# Forms by which a grammar's rules and entries are recognised, each with its tag.
REGULAR_LEMMA = "walk"
REGULAR_FORMS = frozendict(
    {
        "n": {"walks": "NNS"},
        "v": {"walks": "VBZ", "walked": "VBN", "walking": "VBG"},
    }
)
IRREGULAR_PLURAL = ("child", "children")
IRREGULAR_PASTS = (("take", "took"), ("see", "saw"), ("go", "went"), ("give", "gave"))
GRADED_FORMS = frozendict({"JJR": "bigger", "JJS": "biggest", "RBR": "faster", "RBS": "fastest"})
NUMERAL_CONSTANT = "3"
CARDINAL_FORMS = frozenset({"3", "three"})
ORDINAL_FORMS = frozenset({"3rd", "third"})

PARTICLES = frozenset(
    """about across after against ahead along apart around aside at away back by down for forward
    from in into of off on onto out over through to together under up upon with""".split()  # noqa: SIM905
)

_UNIVERSAL_TAGS = frozendict({"N": "NOUN", "V": "VERB", "J": "ADJ", "R": "ADV"})
_SUFFIXES = frozendict(
    {
        "NNS": "s",
        "VBZ": "s",
        "VBD": "ed",
        "VBN": "ed",
        "VBG": "ing",
        "JJR": "er",
        "RBR": "er",
        "JJS": "est",
        "RBS": "est",
    }
)
_PLURAL_CODE = re.compile(r"(\d|[A-Z]{2}|\d[A-Z])'?s$")
_HEAD_BOUNDARY = re.compile(r"-|(?<=[a-z])(?=[A-Z][a-z])")
_PLURAL_SUFFIX = re.compile(r"\w{3}(?:ist|ista|ite|ian|can|ee|er|et|ic)s$")
_PREFIX = re.compile(
    r"(?:.*-)?(?:anti|auto|be|co|counter|cross|cyber|de|dis|down|fore|inter|mega|micro|mini|mis"
    r"|multi|non|off|out|over|pre|re|self|semi|sub|super|un|under|up|with)*"
)
_MIN_PART_LENGTH = 3
# Heads that keep their irregular plural after any first part, even one that is not a word.
_PRODUCTIVE_HEADS = frozendict(
    {
        "woman": "women",
        "man": "men",
        "child": "children",
        "person": "people",
        "foot": "feet",
        "tooth": "teeth",
        "goose": "geese",
        "mouse": "mice",
        "wife": "wives",
        "knife": "knives",
        "leaf": "leaves",
        "shelf": "shelves",
        "wolf": "wolves",
    }
)
# Plurals that the dictionary lacks or would derive from a head.
_EXCEPTIONAL_PLURALS = frozendict(
    {
        "ox": "oxen",
        "person": "people",
        "caiman": "caimans",
        "ottoman": "ottomans",
        "lowlife": "lowlifes",
    }
)
_EXCEPTIONAL_SINGULARS = frozendict(
    {plural: singular for singular, plural in _EXCEPTIONAL_PLURALS.items()}
)
# The dictionary lists these like mass nouns, whose plural is regular when they are counted.
_INVARIANT_PLURAL = re.compile(
    r"(?:sheep|deer|fish|moose|swine|bison|salmon|trout|offspring|series|species|chassis|corps"
    r"|(?:air|space|hover|water)craft|\w{2}[nmu]ese|folk)$"
)
_POSTMODIFIER = re.compile(r"(?<=\w\w)-(?:in|of|at)-\w+$|(?:(?<=er)|(?<=ers))-(?:by|on|up)$")
_SHORT_MONOSYLLABLE = re.compile(r"(?:[^aeiou]*|s?qu)[aeiou][bdgklmnprstvz]")
_SUFFIX_GRADABLE = re.compile(r"[^aeiou]*[aeiou]+[^aeiouy]*e?|[^aeiou]*[aeiou]+[^aeiou]*y")


def inflect_word(lemma: str, tag: str) -> str:
    """Return the form of `lemma` for `tag`, in the letter case of `lemma`."""
    if tag == "NNS" and (modifier := _POSTMODIFIER.search(lemma)):
        return inflect_word(lemma[: modifier.start()], tag) + modifier[0]
    if lemma.isupper():
        return inflect_name(lemma, tag)
    return _copy_case(lemma, _inflect_lower_case(lemma.lower(), tag))


def reinflect_word(form: str, form_tag: str, tag: str) -> str:
    """Return the form for `tag` of a `form` that is inflected for `form_tag`.

    The spelling of `form` takes precedence over the dictionary: "cacti", "travelled".
    """
    lemma = lemmatise_word(form, form_tag)
    if tag == form_tag and (lemma != form or tag == "NNS"):
        return form
    inflected = inflect_word(lemma, tag)
    is_doubled = form == _double_consonant(lemma, form_tag) and _SUFFIXES[form_tag] != "s"
    if is_doubled and _SUFFIXES[tag] != "s" and inflected == lemma + _SUFFIXES[tag]:
        return _double_consonant(lemma, tag)
    return inflected


def inflect_name(name: str, tag: str) -> str:
    """Return `name` with the regular suffix for `tag` and no change of stem: "Kennedys".

    A name that is already a plural, such as "M500s", "Democrats" or "eBooks", is unchanged.
    """
    suffix, head = _SUFFIXES[tag], _HEAD_BOUNDARY.split(name)[-1]
    if suffix == "s" and (_PLURAL_CODE.search(name) or _is_regular_plural(head.lower())):
        return name
    return name + ("es" if suffix == "s" and _ends_in_sibilant(name) else suffix)


def lemmatise_word(form: str, tag: str) -> str:
    """Return the lemma of `form`, which is inflected for `tag`, in the letter case of `form`."""
    if tag == "NNS" and (modifier := _POSTMODIFIER.search(form)):
        return lemmatise_word(form[: modifier.start()], tag) + modifier[0]
    word = form.lower()
    if tag == "NNS" and word in _EXCEPTIONAL_SINGULARS:
        return _copy_case(form, _EXCEPTIONAL_SINGULARS[word])
    lemmas = _get_lemmas(word, tag) or (
        lemma for lemma in _guess_lemmas(word, tag) if lemma and _is_form_of(word, lemma, tag)
    )
    return _copy_case(form, next(iter(lemmas), word))


def get_parts_of_speech(word: str) -> set[str]:
    """Return the universal tags, such as "NOUN", under which the dictionary has `word`."""
    return set(dictionary.get_lemmas(word.lower()))


def add_ordinal_suffix(number: str) -> str:
    """Return "22nd" for "22". A `number` that does not end in a digit is returned unchanged."""
    if not number[-1:].isdigit():
        return number
    suffixes = {} if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    return number + suffixes.get(number[-1], "th")


def is_compared_by_suffix(adjective: str) -> bool:
    """Return True for one syllable, or for two that end in "y"."""
    return bool(_SUFFIX_GRADABLE.fullmatch(adjective.lower()))


def _inflect_lower_case(lemma: str, tag: str) -> str:
    if tag == "NNS" and _INVARIANT_PLURAL.search(lemma):
        return lemma
    if tag == "NNS" and lemma in _EXCEPTIONAL_PLURALS:
        return _EXCEPTIONAL_PLURALS[lemma]
    if forms := _get_forms(lemma, tag):
        return forms[0]
    if tag == "NNS":
        if _is_regular_plural(lemma):
            return lemma
        for singular, plural in _PRODUCTIVE_HEADS.items():
            if lemma.endswith((singular, plural)) and len(lemma) > len(singular) + 1:
                return lemma.removesuffix(singular).removesuffix(plural) + plural
        if lemma.endswith("sis"):
            return lemma[:-2] + "es"
    for modifier, head in _split_compound(lemma):
        if forms := _get_forms(head, tag):
            return modifier + forms[0]
    return _add_suffix(lemma, _SUFFIXES[tag])


def _is_regular_plural(word: str) -> bool:
    """Return True if `word` is a noun or adjective plus "s", or has a suffix of plurals."""
    stem = word.removesuffix("s")
    if stem == word or stem.endswith("s"):
        return False
    return bool(_PLURAL_SUFFIX.search(word) or get_parts_of_speech(stem) & {"NOUN", "ADJ"})


def _get_forms(lemma: str, tag: str) -> list[str]:
    """Return the dictionary's forms of `lemma` for `tag`, the most usual first."""
    paradigm = dictionary.get_inflections(lemma)
    forms = paradigm.get(tag) or paradigm.get("VBD" if tag == "VBN" else tag, ())
    return [
        form
        for form in forms
        if form.count("-") == lemma.count("-") and (tag != "NNS" or form != lemma)
    ]


def _get_lemmas(form: str, tag: str) -> list[str]:
    """Return the dictionary's lemmas of `form`, those that have it for `tag` first."""
    lemmas = dictionary.get_lemmas(form).get(_UNIVERSAL_TAGS[tag[0]], ())
    return sorted(
        (lemma for lemma in lemmas if lemma.count("-") == form.count("-")),
        key=lambda lemma: form not in _get_forms(lemma, tag),
    )


def _split_compound(word: str) -> Iterator[tuple[str, str]]:
    """Yield each split of `word` into a prefix or word and a possible head, longest head first."""
    for index in range(1, len(word) - 1):
        modifier, head = word[:index], word[index:]
        if _PREFIX.fullmatch(modifier) or (
            min(index, len(head)) >= _MIN_PART_LENGTH and dictionary.get_inflections(modifier)
        ):
            yield modifier, head


def _add_suffix(lemma: str, suffix: str) -> str:
    """Apply the regular spelling rules. A polysyllable is taken to end unstressed."""
    if re.search(r"[^aeiou]y$", lemma) and suffix != "ing":
        return lemma[:-1] + ("ies" if suffix == "s" else "i" + suffix)
    if suffix == "s":
        return lemma + ("es" if _ends_in_sibilant(lemma) else "s")
    if lemma.endswith("ie") and suffix == "ing":
        return lemma[:-2] + "ying"
    if lemma.endswith("e") and (suffix != "ing" or not lemma.endswith(("ee", "oe", "ye"))):
        return lemma[:-1] + suffix
    if re.search(r"[aeiou]c$", lemma):
        return lemma + "k" + suffix
    is_stressed = any(
        _PREFIX.fullmatch(lemma[:index]) and _SHORT_MONOSYLLABLE.fullmatch(lemma[index:])
        for index in range(len(lemma) - 2)
    )
    return lemma + (lemma[-1] if is_stressed else "") + suffix


def _guess_lemmas(form: str, tag: str) -> Iterator[str]:
    """Yield possible lemmas of a `form` that is not in the dictionary, the likeliest first."""
    if tag == "NNS":
        for singular, plural in _PRODUCTIVE_HEADS.items():
            if form.endswith(plural):
                yield form.removesuffix(plural) + singular
    for modifier, head in _split_compound(form):
        yield from (modifier + lemma for lemma in _get_lemmas(head, tag) if lemma != head)
    stem = form.removesuffix(_SUFFIXES[tag])
    if stem == form:
        return
    if re.search(r"([bdgkmnprtv])\1$", stem) and _SUFFIXES[tag] != "s":
        yield stem[:-1]
    if _SUFFIXES[tag] != "s" or form.endswith("es"):  # The model is slow to load.
        universal_tag = _UNIVERSAL_TAGS[tag[0]]
        yield from lemminflect.getAllLemmasOOV(form, universal_tag).get(universal_tag, ())
    yield from (re.sub(r"ie?$", "y", stem), stem, stem + "e", stem[:-1])


def _is_form_of(form: str, lemma: str, tag: str) -> bool:
    """Accept a doubled final consonant too, since the stress of `lemma` may be unknown."""
    tags = ("VBD", "VBN") if _SUFFIXES[tag] == "ed" else (tag,)
    if tag == "NNS" and form == lemma.removesuffix("person") + "people":
        return True
    return form == _double_consonant(lemma, tag) or any(
        form == _inflect_lower_case(lemma, other) for other in tags
    )


def _double_consonant(lemma: str, tag: str) -> str:
    return lemma + lemma[-1] + _SUFFIXES[tag]


def _ends_in_sibilant(word: str) -> bool:
    return word.lower().endswith(("s", "x", "z", "ch", "sh"))


def _copy_case(original: str, form: str) -> str:
    """Return `form`, with its common prefix with `original` spelled as in `original`."""
    length = max(
        size for size in range(len(original) + 1) if form.startswith(original[:size].lower())
    )
    return original[:length] + form[length:]

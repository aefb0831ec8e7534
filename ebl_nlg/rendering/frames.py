"""A reading of a pattern with the EP of each slot, and the MRS that it gives for other values."""

import re
from collections.abc import Mapping, Sequence

import attrs

from ebl_nlg.rendering.agreement import (
    Agreement,
    find_agreements,
    is_noun,
    set_indefinite_determiner,
)
from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.rendering.coordination import Attachment, collapse_list, expand_list
from ebl_nlg.rendering.graph import MrsGraph, set_predicate
from ebl_nlg.rendering.nouns import inflect_noun
from ebl_nlg.rendering.placeholders import SINGULAR_NUMBERS
from ebl_nlg.rendering.slots import IDENTIFIER, ParsedPattern, Slot, SlotKind, Word
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from ebl_nlg.text.letters import fold_case

type SlotWords = Sequence[Sequence[Word]]  # The words of each slot: several for a list.
type Probes = Sequence[Sequence[str]]  # The texts that each slot had when the pattern was parsed.


@attrs.frozen
class Role:
    """What a slot is in one reading.

    `words` are those that were parsed. `ep_index` is None if they have no single EP of their own.
    `counted_variable` is set for a number that counts something, and `counter_index` is the index
    of the slot that counts this noun. `agreement` is set for a predicate noun.
    """

    slot: Slot
    words: tuple[Word, ...]
    ep_index: int | None
    counted_variable: str | None = None
    counter_index: int | None = None
    agreement: Agreement | None = None

    def is_plural(self, words: Sequence[Word]) -> bool:
        """Return the number of the slot's phrase with `words`. "A or B" has the example's."""
        if len(words) > 1 and self.slot.conjunction == "and":
            return True
        return (words if len(words) == 1 else self.words)[0].word_class.is_plural


@attrs.frozen
class Frame:
    """In `mrs`, a slot whose example is a list has only its first item.

    `agreements` includes those of `roles`.
    """

    mrs: Mrs
    roles: tuple[Role, ...]
    agreements: tuple[Agreement, ...] = ()

    def build_mrs(self, slot_words: SlotWords, attachments: Mapping[int, Attachment]) -> Mrs:
        """Return the MRS with `slot_words` in its slots. `attachments` has one for each list."""
        graph = MrsGraph(self.mrs)
        slots = [
            (index, role, graph.eps[role.ep_index], words)
            for index, (role, words) in enumerate(zip(self.roles, slot_words, strict=True))
            if role.ep_index is not None
        ]
        for _, role, _, words in slots:
            if role.counted_variable and words[0].word_class != role.words[0].word_class:
                _set_number(graph, role.counted_variable, words[0].word_class.is_plural)
        for slot_index, variable, is_indefinite in self.agreements:
            is_plural = self.roles[slot_index].is_plural(slot_words[slot_index])
            for _, role, ep, words in slots:
                if role.agreement and ep.arguments["ARG0"] == variable:
                    is_plural = words[0].word_class.is_plural
            if is_plural != (graph.properties[variable]["NUM"] == "pl"):
                graph.properties[variable].pop("GEND", None)
                _set_number(graph, variable, is_plural)
                if is_indefinite:
                    set_indefinite_determiner(graph, variable, is_plural)
        for index, role, ep, words in slots:
            eps = [ep]
            if len(words) > 1:
                are_plural = [word.word_class.is_plural for word in words]
                eps = expand_list(graph, ep, are_plural, role.slot.conjunction, attachments[index])
            for item, word in zip(eps, words, strict=True):
                _fill_ep(graph, item, role, word, is_copy=item is not ep)
        return graph.build_mrs()

    def is_conjunct(self, role: Role, argument: str) -> bool:
        """Return True if the slot of `role` is the `argument` of its own lists' conjunction."""
        conjunction = load_conventions().conjunctions[role.slot.conjunction]
        eps = self.mrs.predications
        return role.ep_index is not None and any(
            ep.predicate == conjunction
            and ep.arguments.get(argument) == eps[role.ep_index].arguments.get("ARG0")
            for ep in eps
        )

    def list_agreeing_plurals(self, mrs: Mrs) -> list[str]:
        """Return the spelling of each plural predicate noun in `mrs`, a result of `build_mrs`."""
        plurals = {each.variable for each in self.agreements} & {
            name for name, properties in mrs.variables.items() if ("NUM", "pl") in properties
        }
        nouns = (ep for ep in mrs.predications if ep.arguments.get("ARG0") in plurals)
        return [inflect_noun(form).plural for form in map(_get_noun_form, nouns) if form]

    def is_outside_agreement(self, role: Role) -> bool:
        """Return True if the slot of `role` is only a possessor or an addressee."""
        if role.ep_index is None:
            return False
        variable = self.mrs.predications[role.ep_index].arguments.get("ARG0")
        uses = {
            f"{ep.predicate} {name}"
            for ep in self.mrs.predications
            for name, value in ep.arguments.items()
            if value == variable and name != "ARG0"
        }
        pattern = load_conventions().non_agreeing_argument_pattern
        return bool(uses) and all(re.search(pattern, use) for use in uses)


def build_frame(mrs: Mrs, pattern: ParsedPattern, probes: Probes) -> Frame:
    """Find the role of each slot in `mrs`, a reading of `pattern` with `probes` in its slots."""
    graph = MrsGraph(mrs)
    texts = [pattern.literals[0]]
    for words, literal in zip(probes, pattern.literals[1:], strict=True):
        texts += [" ".join(words), literal]
    anchors = []
    for index, (slot, words) in enumerate(zip(pattern.slots, probes, strict=True)):
        before = "".join(texts[: 2 * index + 1])
        eps = [
            _find_ep(graph, slot, word, " ".join([before, *words[:position]]), "".join(texts))
            for position, word in enumerate(words)
        ]
        anchors.append(eps)
    heads = [_select_head(graph, eps) for eps in anchors]
    counted = [
        _find_counted_variable(graph, slot, ep, words[0])
        for slot, ep, words in zip(pattern.slots, heads, probes, strict=True)
    ]
    roles = []
    for slot, words, ep, variable in zip(pattern.slots, probes, heads, counted, strict=True):
        is_plural, counter_index = bool(variable) and words[0] not in SINGULAR_NUMBERS, None
        if ep is not None and slot.kind is SlotKind.NOUN:
            own_variable = ep.arguments["ARG0"]
            number = graph.properties[own_variable].get("NUM")
            is_plural = number == "pl" if number else inflect_noun(words[0]).is_given_as_plural
            counter_index = counted.index(own_variable) if own_variable in counted else None
        classified = tuple(slot.build_word(word, is_plural) for word in words)
        ep_index = None if ep is None else graph.eps.index(ep)
        roles.append(Role(slot, classified, ep_index, variable, counter_index))
    return _add_agreements(graph, roles)


def _add_agreements(graph: MrsGraph, roles: list[Role]) -> Frame:
    """Return the frame of `graph` and `roles`, with what agrees with each slot."""
    variables = [
        None if role.ep_index is None else graph.eps[role.ep_index].arguments.get("ARG0")
        for role in roles
    ]
    agreements = {
        agreement.variable: agreement
        for index, (role, own_variable) in enumerate(zip(roles, variables, strict=True))
        if (variable := role.counted_variable or own_variable)
        for agreement in find_agreements(graph, index, variable, role.is_plural(role.words))
    }
    gains_article = any(
        is_indefinite and graph.properties[variable]["NUM"] == "pl"
        for _, variable, is_indefinite in agreements.values()
    )
    for index, role in enumerate(roles):
        if (
            gains_article
        ):  # Any slot may be the first word of "managers", which becomes "a manager".
            slot = attrs.evolve(role.slot, follows_article=True)
            words = tuple(slot.build_word(text, each.is_plural) for text, each in role.words)
            role = attrs.evolve(role, slot=slot, words=words)
        roles[index] = attrs.evolve(role, agreement=agreements.get(variables[index] or ""))
    return Frame(graph.build_mrs(), tuple(roles), tuple(agreements.values()))


def has_complement(noun: Predication) -> bool:
    """Return True if `noun` has an expressed argument, as in "the invoice for Kim"."""
    return len(_get_expressed_arguments(noun)) > 1


def _get_expressed_arguments(ep: Predication) -> dict[str, str]:
    return {
        role: variable
        for role, variable in ep.arguments.items()
        if role == "ARG0" or get_variable_sort(variable) in ("x", "h", "e")
    }


def _find_ep(
    graph: MrsGraph, slot: Slot, word: str, before: str, sentence: str
) -> Predication | None:
    """Return the EP of the occurrence of `word` in `sentence` that follows `before`.

    A parser lists the EPs of words from left to right, which tells equal words apart.
    """
    word = fold_case(word)
    if slot.kind is SlotKind.NOUN:
        forms = {word, *inflect_noun(word)[:2]}
        eps = [ep for ep in graph.eps if _get_noun_form(ep) in forms]
    else:
        forms = {word}
        eps = [ep for ep in graph.eps if ep.constant and fold_case(ep.constant) == word]
    if len(eps) <= 1:
        return eps[0] if eps else None
    occurrence = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, forms))})(?!\w)")
    if len(occurrence.findall(fold_case(sentence))) != len(eps):
        return None
    return eps[len(occurrence.findall(fold_case(before)))]


def _get_noun_form(ep: Predication) -> str | None:
    return re.split(r"[_/]", ep.predicate)[1] if is_noun(ep) else None


def _select_head(graph: MrsGraph, eps: list[Predication | None]) -> Predication | None:
    """Return the one EP of a slot, after collapsing a list to its first item."""
    first, last = eps[0], eps[-1]
    if first is None or last is None or first not in graph.eps or last not in graph.eps:
        return None
    return first if len(eps) == 1 or collapse_list(graph, first, last) else None


def _find_counted_variable(
    graph: MrsGraph, slot: Slot, ep: Predication | None, word: str
) -> str | None:
    """Return the variable whose number agrees with the numeral `ep`: not in "a 3-day delay"."""
    if ep is None or ep.predicate not in load_conventions().counting_predicates:
        return None
    variable = ep.arguments.get("ARG1", "")
    if IDENTIFIER.fullmatch(slot.examples[0]) and any(
        other.predicate == load_conventions().implicit_noun and other.label == ep.label
        for other in graph.eps
    ):
        return None  # "The card ending in 4242"
    expected = "sg" if word in SINGULAR_NUMBERS else "pl"
    is_instance = get_variable_sort(variable) == "x"
    return variable if is_instance and graph.properties[variable].get("NUM") == expected else None


def _fill_ep(graph: MrsGraph, ep: Predication, role: Role, word: Word, is_copy: bool) -> None:
    if role.slot.kind is not SlotKind.NOUN:
        if word.text != role.words[0].text:
            ep.constant = word.text
        return
    conventions, is_plural = load_conventions(), word.word_class.is_plural
    variable = ep.arguments["ARG0"]
    if is_plural != role.words[0].word_class.is_plural:
        _set_number(graph, variable, is_plural)
    if is_copy or word.text not in inflect_noun(role.words[0].text)[:2]:
        pattern = (
            conventions.unknown_plural_noun if is_plural else conventions.unknown_singular_noun
        )
        set_predicate(ep, pattern.format(word.text))
        ep.arguments = _get_expressed_arguments(ep)
        properties = graph.properties[variable].items()
        graph.properties[variable] = {name: value for name, value in properties if name == "PERS"}
        _set_number(graph, variable, is_plural)


def _set_number(graph: MrsGraph, variable: str, is_plural: bool) -> None:
    """Set NUM, and remove IND, which a noun's other form may not state."""
    graph.properties[variable]["NUM"] = "pl" if is_plural else "sg"
    graph.properties[variable].pop("IND", None)
    for ep in graph.eps:
        for pair in load_conventions().number_pairs:
            is_other_number = ep.predicate == pair[not is_plural]
            if is_other_number and ep.arguments.get("ARG0") == variable:
                set_predicate(ep, pair[is_plural])
                ep.arguments = _get_expressed_arguments(ep)

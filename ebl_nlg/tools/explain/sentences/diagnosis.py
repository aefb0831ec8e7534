"""Diagnosis of a sentence without readings, from its tokens to its roots."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import attrs

from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.chart.idioms import IdiomChecker
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.parsing.chart_parser import ChartParser, Sentence
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.parsing.lookup import Stem
from ebl_nlg.tools.explain.clashes import ClashFinder
from ebl_nlg.tools.explain.constraint_index import build_reference
from ebl_nlg.tools.explain.sentences.lost_tokens import LostTokenFinder, get_entry
from ebl_nlg.tools.explain.sentences.readings import format_phrase, format_tokens
from ebl_nlg.tools.explain.sentences.repairs import Repair
from ebl_nlg.tools.explain.sentences.results import Constituent, SentenceFinding, Stage
from ebl_nlg.tools.explain.sentences.search import NearParse, NearParseSearch, select_largest
from ebl_nlg.tools.explain.variants import list_all_roots

_MAX_ALTERNATIVES = 3
_MAX_TRACED_PARSES = 10
_FILTERED_WORD_COST = 1000.0  # Puts the reading with the fewest filtered words first.
_MAX_COST_DIFFERENCE = 60.0  # Between the first alternative and the others.


class SentenceDiagnoser:
    """Diagnoses sentences with the parsing roots of `grammar`, or with those named in `roots`."""

    def __init__(self, grammar: Grammar, roots: Sequence[str]) -> None:
        self._grammar = grammar
        self._roots = grammar.get_roots(roots or grammar.config.get_words("parsing-roots"))
        self._parser = ChartParser(grammar, roots)
        self._lost_tokens = LostTokenFinder(grammar, self._parser)
        self._clash_finder = ClashFinder(grammar)

    @cached_property
    def _idioms(self) -> IdiomChecker:
        return IdiomChecker(self._grammar, DerivationReconstructor(self._grammar))

    def diagnose(
        self, text: str, limiter: ResourceLimiter
    ) -> tuple[list[SentenceFinding], list[Constituent]]:
        """Return why `text` has no reading, and its largest constituents."""
        parser = self._parser
        sentence = parser.read_sentence(text, limiter)
        findings = list(self._lost_tokens.find_tokenising_losses(text, sentence))
        lookup_losses = list(self._lost_tokens.find_lookup_losses(sentence))
        if lookup_losses or not sentence.tokens:
            return list(dict.fromkeys(findings + lookup_losses)), []
        all_words = parser.build_words(sentence, limiter)
        words = parser.filter_words(sentence, all_words, limiter)
        filtering_losses = [
            self._lost_tokens.describe_filtering(word, all_words, sentence, limiter)
            for word in self._find_needed_words(sentence, all_words, words, limiter)
        ]
        sentence = sentence._replace(stems=_list_repairable_stems(sentence, all_words, words))
        search = NearParseSearch(self._grammar, parser, self._roots, sentence, words, limiter)
        constituents = [
            Constituent(format_phrase(derivation), start, end, build_reference(derivation.sign))
            for derivation, start, end in select_largest(search.edges)
        ]
        alternatives = [
            alternative
            for alternative in (filtering_losses, self._find_incomplete_idioms(search))
            if alternative
        ]
        if not (filtering_losses and sentence.find_uncovered(words)):
            alternatives += self._describe_near_parses(search)
        findings += [
            attrs.evolve(finding, alternative=index)
            for index, alternative in enumerate(
                alternatives or [[_describe_unrepairable_failure(sentence, words)]]
            )
            for finding in alternative
        ]
        return findings, constituents

    def _find_needed_words(
        self, sentence: Sentence, all_words: list[Word], words: list[Word], limiter: ResourceLimiter
    ) -> list[Word]:
        """Return the filtered words that a reading needs, or else those of tokens with no other.

        Filtering is meant to remove a generic entry if the token has another word.
        """
        retained = set(words)
        covered = {position for word in words for position in range(word.start, word.end)}
        removed = {
            word.derivation: word
            for word in all_words
            if word not in retained and not (word.start in covered and get_entry(word).is_generic)
        }
        if not removed or limiter.is_exhausted:
            return []
        for derivation in removed:
            derivation.cost += _FILTERED_WORD_COST
        candidates = [*words, *removed.values()]
        for parse in self._parser.find_parses(sentence, candidates, limiter.create_child()):
            return [removed[node] for node in parse.derivation.nodes() if node in removed]
        return [
            *{word.start: word for word in removed.values() if word.start not in covered}.values()
        ]

    def _find_incomplete_idioms(self, search: NearParseSearch) -> list[SentenceFinding]:
        """Report the idiom check, which alone can reject a phrase that a root accepts."""
        for derivation in search.spanning_phrases:
            if search.root_checker.find_compatible_root(derivation.structure) >= 0:
                mrs = search.root_checker.extract_mrs(derivation.structure)
                for note in self._idioms.build_notes(mrs, derivation):
                    return [SentenceFinding("idioms", note, confirmed=True)]
        return []

    def _describe_near_parses(self, search: NearParseSearch) -> list[list[SentenceFinding]]:
        """Return the findings of the best near parses, then of a root that rejects the whole."""
        alternatives: list[list[SentenceFinding]] = []
        reported: set[object] = set()
        for near_parse in itertools.islice(
            _select_distinct(search.find_near_parses()), _MAX_TRACED_PARSES
        ):
            findings = self._describe_near_parse(near_parse)
            causes = set(map(_identify_cause, findings))
            if not causes <= reported:
                alternatives.append(findings)
                reported |= causes
            if len(alternatives) == _MAX_ALTERNATIVES:
                break
        if all(findings[0].stage != "roots" for findings in alternatives) and (
            root_repair := search.find_root_repair()
        ):
            alternatives = [findings for findings in alternatives if findings[0].confirmed]
            alternatives.append(self._describe_near_parse(root_repair))
        return alternatives

    def _describe_near_parse(self, near_parse: NearParse) -> list[SentenceFinding]:
        """Return a finding for each distinct cause among the repairs of `near_parse`."""
        findings: dict[object, SentenceFinding] = {}
        for finding in map(self._describe_repair, near_parse.repairs):
            findings.setdefault(
                _identify_cause(finding), attrs.evolve(finding, confirmed=near_parse.is_spanning)
            )
        return list(findings.values())

    def _describe_repair(self, repair: Repair) -> SentenceFinding:
        host, daughters = repair.host, repair.daughters
        reference = build_reference(host)
        phrases = [f'"{format_phrase(daughter)}"' for daughter in daughters]
        stage: Stage = "chart"
        if isinstance(host, Instance):
            stage = "roots"
            message = f"the root {reference} rejects {phrases[0]} ({daughters[0].sign.name})"
            if accepting := self._find_accepting_roots(daughters[0]):
                message += f", which these accept: {', '.join(accepting)}"
        elif not repair.failures:
            unifier = self._grammar.context.unifier
            unifier.clear()
            rule_type = self._clash_finder.tracer.get_type_reference(
                unifier.get_type(unifier.load(host.structure))
            )
            message = (
                f"{reference}{f', of the type {rule_type},' if rule_type else ''} joins "
                f"{' and '.join(phrases)} only in this order"
            )
        elif len(daughters) > 1:
            message = f"{reference} cannot join {' and '.join(phrases)}"
        else:
            stage = "morphology" if host.is_lexical else "chart"
            message = f"{reference} does not apply to {phrases[0]} ({daughters[0].sign.name})"
            if host.has_affix:
                message += f' to give "{format_tokens(daughters[0])}"'
        clashes = self._clash_finder.trace_failures(host, daughters, repair.failures)
        return SentenceFinding(stage, message, reference, clashes)

    def _find_accepting_roots(self, phrase: Derivation) -> list[str]:
        are_unifiable = self._grammar.context.unifier.are_unifiable
        roots = list_all_roots(self._grammar)
        names = (root.name for root in roots if are_unifiable(root.structure, phrase.structure))
        return list(dict.fromkeys(names))[:_MAX_ALTERNATIVES]


def _select_distinct(near_parses: list[NearParse]) -> Iterator[NearParse]:
    """Yield the `near_parses` of low cost that have a clash which no earlier one has."""
    seen_keys: set[object] = set()
    for near_parse in near_parses:
        keys = {repair.key for repair in near_parse.repairs}
        if near_parse.cost <= near_parses[0].cost + _MAX_COST_DIFFERENCE and not keys <= seen_keys:
            seen_keys |= keys
            yield near_parse


def _describe_unrepairable_failure(sentence: Sentence, words: list[Word]) -> SentenceFinding:
    if uncovered := sentence.find_uncovered(words):
        message = f'no sequence of lexical rules derives "{uncovered[0]}" from its stem'
        return SentenceFinding("morphology", message, confirmed=True)
    return SentenceFinding("chart", "no rule was found that nearly joins these constituents")


def _identify_cause(finding: SentenceFinding) -> object:
    """Return a value that is equal for findings whose clashes come from the same constraints."""
    origins = frozenset(
        (origin.definition, origin.path)
        for clash in finding.clashes
        for origin in (*clash.expected.origins[:1], *clash.actual.origins[:1])
    )
    return origins or finding.message


def _list_repairable_stems(
    sentence: Sentence, all_words: list[Word], words: list[Word]
) -> list[Stem]:
    """Return the stems that have one of `words`, and the native ones without any of `all_words`."""
    built, retained = (
        {(get_entry(word), word.start) for word in group} for group in (all_words, words)
    )
    return [
        stem
        for stem in sentence.stems
        if (key := (stem.entry, stem.tokens[0].start)) in retained
        or not (key in built or stem.entry.is_generic)
    ]

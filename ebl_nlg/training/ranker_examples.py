"""A ranker's training examples: an item's sentence, and the other realisations of its MRS."""

from collections.abc import Sequence

import attrs

from ebl_nlg.api.derivation_features import build_candidates
from ebl_nlg.api.search_scores import SearchScoreRecorder
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.corpus import Item
from ebl_nlg.ebl.application.cascade import SearchCascade
from ebl_nlg.ebl.extraction.examples import DerivationFinder
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.errors import InputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.ranking import Candidate, Example
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.treebanking.sentences import ReadingSelector, is_unparsed

DEFAULT_TIMEOUT = 2.0

_MAX_CANDIDATES = 40
# A search is limited by memory rather than time, so that training is machine-independent.
_GUIDED_MEGABYTES = 4
_UNGUIDED_MEGABYTES = 12


class CandidateGenerator:
    """Finds the derivation of an item's sentence, and other strings with the same MRS.

    Templates are not used: one that was learned from the same item would be its only string.
    `subgrammar` also favours the sentences that it was trained on, so only a held-out item gets
    search scores, from `held_out_subgrammar`, which was not trained on it.
    """

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None,
        held_out_subgrammar: Subgrammar | None,
        roots: Sequence[str],
        timeout: float,
    ) -> None:
        self._timeout = timeout
        self._reading_selector = ReadingSelector(grammar, subgrammar, timeout)
        with grammar.lock:
            self._realiser = realiser = Realiser(grammar, roots)
            self._finder = DerivationFinder(realiser)
            self._cascade, self._held_out_cascade = (
                SearchCascade(realiser, variant, matching="none")
                for variant in (subgrammar, held_out_subgrammar)
            )

    def build_example(self, item: Item, is_held_out: bool) -> tuple[Example, str | None]:
        """Return the example for `item`, and None or the reason why it has only its text."""
        text_example = Example(item.text or "", (), item.context)
        limiter = ResourceLimiter(self._timeout)
        item = self._reading_selector.select_best(item, limiter) if is_unparsed(item) else item
        if item.error is not None:
            return text_example, item.error
        try:
            with self._realiser.grammar.lock:
                mrs = to_mrs(item.mrs)
                reference = self._finder.find_derivation(mrs, item.text, item.derivation, limiter)
                root = self._realiser.find_compatible_root(reference.derivation.structure)
                candidates = self._generate_candidates(mrs, limiter, is_held_out) if root else []
        except (InputError, UnrealisableError) as error:
            return text_example, error.message if isinstance(error, InputError) else str(error)
        (reference_candidate,) = build_candidates([reference.text], [reference.derivation])
        return Example(
            text_example.text, candidates, item.context, reference_candidate.symbols
        ), None

    def _generate_candidates(
        self, mrs: Mrs, item_limiter: ResourceLimiter, is_held_out: bool
    ) -> list[Candidate]:
        cascade = self._held_out_cascade if is_held_out else self._cascade
        model = cascade.model
        limiter = item_limiter.create_child(_GUIDED_MEGABYTES if model else _UNGUIDED_MEGABYTES)
        task = self._realiser.start_task(mrs, limiter, model)
        search = cascade.create_template_free_search(task, _MAX_CANDIDATES)
        recorder, realisations, routes = SearchScoreRecorder(task), [], []
        for realisation in search:
            routes.append(search.get_route([realisation]))
            realisations.append(recorder.record(realisation, routes[-1] == routes[0]))
        candidates = recorder.build_candidates(realisations) if realisations else []
        return candidates if is_held_out else [attrs.evolve(c, search=None) for c in candidates]

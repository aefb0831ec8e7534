"""The settings of a `Generator` that restrict the words and rules of its strings."""

import functools
from collections.abc import Iterable

from ebl_nlg.api.arguments import Names, parse_names
from ebl_nlg.errors import EblError
from ebl_nlg.generation.restriction import SignFilter
from ebl_nlg.grammar.grammar import Grammar
lazy from ebl_nlg.ebl.licensing.vocabulary import ClosedVocabulary
lazy from ebl_nlg.ebl.subgrammar import Subgrammar

_MAX_CACHED_FILTERS = 16


class SignControls:
    """Builds the `SignFilter` of each call. `default_filter` is None if nothing is restricted."""

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None,
        ignore_signs: Names,
        closed_vocabulary: bool,
        vocabulary: Iterable[str] | None,
    ) -> None:
        if closed_vocabulary and subgrammar is None and vocabulary is None:
            raise EblError("a closed vocabulary needs a subgrammar or a list of words")
        is_in_vocabulary = None
        if closed_vocabulary or vocabulary is not None:
            words = [vocabulary] if isinstance(vocabulary, str) else vocabulary or ()
            templates = subgrammar.templates if subgrammar else ()
            is_in_vocabulary = ClosedVocabulary(grammar, templates, words).contains_leaf
        self._ignored_names = parse_names(ignore_signs)
        self._build_filter = functools.lru_cache(_MAX_CACHED_FILTERS)(
            functools.partial(SignFilter, grammar, is_in_vocabulary=is_in_vocabulary)
        )
        is_restricted = self._ignored_names or is_in_vocabulary
        self.default_filter = self._build_filter(self._ignored_names) if is_restricted else None

    def get_filter(self, ignore_signs: Names) -> SignFilter | None:
        """Return the filter for a call that also ignores the signs named in `ignore_signs`."""
        if not ignore_signs:
            return self.default_filter
        return self._build_filter(self._ignored_names + parse_names(ignore_signs))

"""Generating the strings of an MRS, those whose derivation is most like the example's first."""

import itertools
import re

from ebl_nlg.api.readings import Reading
from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, ResourceLimiter
from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.errors import EblError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.semantics.mrs import Mrs

_NEW_TREE_COST, _NEW_RULE_COST, _NEW_ENTRY_COST = 0.5, 1.0, 2.0
_MAX_STRINGS = 100
_MAX_DERIVATIONS = 1000
_DETACHED_APOSTROPHE = re.compile(r"\\'| ?’")
_SPLIT_CANNOT = re.compile(r"(?<=\bcan) (?=not\b)")
_BARE_POSSESSIVE = re.compile(r"((?<!\S)'[^']*')|(?<=[^\Ws])'(?!\w)")  # Outside a quotation.


class SearchLimitError(EblError):
    """The timeout or the memory limit ended a search before it found a string."""


class GuidedSearch:
    """A chart generator whose scoring model prefers the entries and local trees of `example`."""

    def __init__(self, realiser: Realiser, example: Reading, timeout: float) -> None:
        self._realiser, self._timeout = realiser, timeout
        nodes = list(example.derivation.nodes())
        self._entry_names = {node.sign.name for node in nodes if not node.daughters}
        self._local_trees = {
            (node.sign.label, *[*(d.sign.label for d in node.daughters), ABSENT_LABEL][:2])
            for node in nodes
            if node.daughters
        }
        self._rule_labels = {tree[0] for tree in self._local_trees}
        self._model = ScoringModel(CostTable(self._get_tree_cost), self._get_entry_cost)

    def generate_strings(self, mrs: Mrs, needs_inversion: bool = False) -> list[str]:
        """Return the best verified strings. Raise `SearchLimitError` if a limit leaves none.

        With `needs_inversion`, a statement with a question mark is not among them.
        """
        limiter = ResourceLimiter(self._timeout, DEFAULT_MEGABYTES)
        strings: dict[str, None] = {}
        with self._realiser.grammar.lock:
            try:
                task = self._realiser.start_task(mrs, limiter, self._model, uses_lookahead=True)
                roots = self._realiser.validator.roots
                derivations = task.build_forest().unpack_derivations(roots, None)
                for derivation in itertools.islice(derivations, _MAX_DERIVATIONS):
                    is_eligible = not needs_inversion or has_inversion(derivation)
                    if is_eligible and (realisation := task.realise_derivation(derivation)):
                        strings[_normalise_spelling(realisation.text)] = None
                    if len(strings) == _MAX_STRINGS:
                        break
            except EblError:  # The grammar cannot represent `mrs`.
                return []
        if limiter.limit and not strings:
            raise SearchLimitError(limiter.limit)
        return list(strings)

    def _get_tree_cost(self, rule: int, first: int, second: int) -> float:
        if rule == ROOT_LABEL or (rule, first, second) in self._local_trees:
            return 0.0
        if rule not in self._rule_labels:
            return _NEW_RULE_COST
        return 0.0 if UNKNOWN_LABEL in (first, second) else _NEW_TREE_COST

    def _get_entry_cost(self, entry: Entry) -> float:
        return 0.0 if entry.name in self._entry_names else _NEW_ENTRY_COST


def has_inversion(derivation: Derivation) -> bool:
    pattern = re.compile(load_conventions().inversion_rule_pattern)
    return any(node.daughters and pattern.search(node.sign.name) for node in derivation.nodes())


def _normalise_spelling(text: str) -> str:
    """Give apostrophes, "cannot" and possessives such as "children's" their usual spelling."""
    text = _SPLIT_CANNOT.sub("", _DETACHED_APOSTROPHE.sub("'", text))
    return _BARE_POSSESSIVE.sub(lambda match: match[1] or "'s", text)

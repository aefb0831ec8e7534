"""Rewriting an MRS with an ordered list of rules, for transfer, fix-up and clean-up.

Each rule applies to each candidate MRS until it no longer matches. An obligatory rule replaces the
candidate; an optional one keeps it and adds alternatives. Candidates are in ACE's order: after each
rule, they are sorted by how many times that rule was applied to them.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from ebl_nlg.errors import GrammarError
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.patterns import PatternMatcher, TransferRule
from ebl_nlg.semantics.predicate_patterns import PredicatePatterns, estimate_generality
from ebl_nlg.semantics.rule_application import RuleApplier
lazy from ebl_nlg.semantics.isomorphism import MrsGraph

DEFAULT_MAX_RESULTS = 5000

_MAX_APPLICATIONS = 300  # More than an input has EPs.
_MAX_MATCHES = 100_000  # Of an optional rule in one MRS.
_BYTES_PER_PREDICATION = 300


class Limiter(Protocol):
    """The part of `chart.limits.ResourceLimiter` that rewriting uses."""

    def check_limits(self) -> bool: ...

    def poll_clock(self) -> bool: ...

    def charge_memory(self, size: int) -> bool: ...


class Rewriting(NamedTuple):
    """The results, to which every rule has been applied. `limit` is set if some are missing."""

    results: list[Mrs]
    limit: str | None = None


class _MrsSet:
    """A set of MRSs up to isomorphism. It compares only those that have the same predicates."""

    def __init__(self, members: Iterable[Mrs] = ()) -> None:
        self._unindexed: dict[tuple[str, ...], list[Mrs]] = {}
        self._graphs: set[MrsGraph] = set()
        for mrs in members:
            self._unindexed.setdefault(_sort_predicates(mrs), []).append(mrs)

    def add(self, mrs: Mrs) -> bool:
        """Add `mrs` and return True, unless a member is isomorphic to it."""
        key = _sort_predicates(mrs)
        if key not in self._unindexed:
            self._unindexed[key] = [mrs]
            return True
        self._graphs.update(map(MrsGraph, self._unindexed[key]))
        self._unindexed[key].clear()
        size = len(self._graphs)
        self._graphs.add(MrsGraph(mrs))
        return len(self._graphs) > size


class MrsRewriter:
    """Applies `rules` in order.

    If `is_exhaustive` is False, only the first result is needed, and an optional rule uses only its
    first match. With `bridges_qeqs`, one variable of a rule can match both sides of a qeq.
    """

    def __init__(
        self,
        rules: Sequence[TransferRule],
        pattern_matcher: PatternMatcher,
        applier: RuleApplier,
        *,
        bridges_qeqs: bool,
        is_exhaustive: bool,
    ) -> None:
        self.rules = list(rules)
        # An optional rule changes the first result only through a later obligatory rule.
        while self.rules and self.rules[-1].optional and not is_exhaustive:
            self.rules.pop()
        self._pattern_matcher, self._applier = pattern_matcher, applier
        self._bridges_qeqs, self._is_exhaustive = bridges_qeqs, is_exhaustive
        self._rule_ids_by_pattern = _index_rules(self.rules)
        self._patterns = PredicatePatterns(self._rule_ids_by_pattern, applier.interface)

    def rewrite(self, mrs: Mrs) -> Mrs:
        """Return the first result for `mrs`."""
        return self.rewrite_all(mrs).results[0]

    def rewrite_all(
        self, mrs: Mrs, limiter: Limiter | None = None, max_count: int = DEFAULT_MAX_RESULTS
    ) -> Rewriting:
        """Return up to `max_count` distinct results, or none if `limiter` is exhausted first.

        Raise `GrammarError` if an obligatory rule does not terminate.
        """
        candidates, limit = [mrs], None
        pending_ids = list(self._rule_ids_by_pattern.get(None, ()))
        seen_patterns: set[str | None] = {None}
        self._schedule_rules(candidates, -1, seen_patterns, pending_ids)
        while pending_ids:
            rule_id = heapq.heappop(pending_ids)
            rule = self.rules[rule_id]
            if rule.optional:
                results, rule_limit = self._apply_optional_rule(
                    rule, candidates, limiter, max_count
                )
                limit = limit or rule_limit
            else:
                results = self._apply_obligatory_rule(rule, candidates, limiter)
            if limiter and limiter.check_limits():
                return Rewriting([])
            if results != candidates:
                self._schedule_rules(results, rule_id, seen_patterns, pending_ids)
            candidates = results
        return Rewriting(candidates, limit)

    def _schedule_rules(
        self,
        candidates: list[Mrs],
        current_id: int,
        seen_patterns: set[str | None],
        pending_ids: list[int],
    ) -> None:
        """Add the later rules that a new predicate of `candidates` indexes to `pending_ids`."""
        for predicate in {ep.predicate for mrs in candidates for ep in mrs.predications}:
            for pattern in self._patterns.find_matching(predicate) - seen_patterns:
                seen_patterns.add(pattern)
                for rule_id in self._rule_ids_by_pattern[pattern]:
                    if rule_id > current_id:
                        heapq.heappush(pending_ids, rule_id)

    def _apply_obligatory_rule(
        self, rule: TransferRule, candidates: list[Mrs], limiter: Limiter | None
    ) -> list[Mrs]:
        """Apply `rule` to `candidates` and to its own outputs, breadth first."""
        results, pending = [], candidates
        for _ in range(_MAX_APPLICATIONS):
            outputs = []
            for mrs in pending:
                if output := next(self._generate_outputs(rule, mrs, limiter), None):
                    outputs.append(output)
                else:
                    results.append(mrs)
            if not outputs:
                if pending is candidates:
                    return candidates
                return [*filter(_MrsSet().add, _stop_at_limit(results, limiter))]
            pending = outputs
        raise GrammarError(_describe_cycle(rule))

    def _apply_optional_rule(
        self, rule: TransferRule, candidates: list[Mrs], limiter: Limiter | None, max_count: int
    ) -> Rewriting:
        """Return `candidates`, followed by their alternatives under `rule`, breadth first."""
        results, pending, seen = list(candidates), candidates, _MrsSet(candidates)
        for _ in range(_MAX_APPLICATIONS):
            start = len(results)
            for mrs in pending:
                for output in filter(seen.add, self._generate_outputs(rule, mrs, limiter)):
                    if len(results) == max_count:
                        limit = f"the rule '{rule.name}' exceeds the limit of {max_count:,} results"
                        return Rewriting(results, limit)
                    results.append(output)
            if not (pending := results[start:]):
                return Rewriting(results)
        return Rewriting(results, _describe_cycle(rule))

    def _generate_outputs(
        self, rule: TransferRule, mrs: Mrs, limiter: Limiter | None
    ) -> Iterator[Mrs]:
        """Yield the output of the first match that changes `mrs`, or of each for alternatives."""
        yields_all = rule.optional and self._is_exhaustive
        matcher = self._pattern_matcher
        matcher.set_mrs(mrs, None, _assign_skolems(mrs) if self._bridges_qeqs else None)
        matcher.should_stop = limiter.check_limits if limiter else None
        for match in matcher.find_matches(rule, _MAX_MATCHES if yields_all else _MAX_APPLICATIONS):
            output = self._applier.apply_rule(rule, match, mrs)
            if limiter and (
                not limiter.charge_memory(_BYTES_PER_PREDICATION * len(output.predications))
                or limiter.poll_clock()  # The caller's isomorphism test can be slow.
            ):
                return
            if not _is_identical(output, mrs):
                yield output
                if not yields_all:
                    return


def _describe_cycle(rule: TransferRule) -> str:
    return f"the transfer rule '{rule.name}' keeps matching its own output"


def _stop_at_limit(candidates: list[Mrs], limiter: Limiter | None) -> Iterator[Mrs]:
    return itertools.takewhile(lambda _: not (limiter and limiter.poll_clock()), candidates)


def _index_rules(rules: Sequence[TransferRule]) -> dict[str | None, list[int]]:
    """Return the index of each of `rules`, under the most selective predicate that it requires."""
    patterns_by_rule = [
        [relation.predicate for relation in rule.match_pattern.relations] for rule in rules
    ]
    frequencies = Counter(pattern for patterns in patterns_by_rule for pattern in patterns)
    rule_ids: dict[str | None, list[int]] = {}
    for rule_id, patterns in enumerate(patterns_by_rule):
        key = min(
            patterns,
            key=lambda pattern: (estimate_generality(pattern), frequencies[pattern]),
            default=None,
        )
        rule_ids.setdefault(key, []).append(rule_id)
    return rule_ids


def _assign_skolems(mrs: Mrs) -> dict[str, int]:
    """Return an id for each variable of `mrs`, which the two sides of a qeq share."""
    skolems = {name: index for index, name in enumerate(mrs.variables)}
    return skolems | {high: skolems[low] for high, relation, low in mrs.hcons if relation == "qeq"}


def _is_identical(first: Mrs, second: Mrs) -> bool:
    """Return True if two MRSs differ at most in the order of their EPs and handle constraints."""
    return bool(
        _sort_predicates(first) == _sort_predicates(second)
        and (first.top, first.index, first.variables)
        == (second.top, second.index, second.variables)
        and sorted(first.hcons) == sorted(second.hcons)
        and _count_predications(first) == _count_predications(second)
    )


def _sort_predicates(mrs: Mrs) -> tuple[str, ...]:
    return tuple(sorted([ep.predicate for ep in mrs.predications]))


def _count_predications(mrs: Mrs) -> Counter[tuple[object, ...]]:
    return Counter(
        (ep.predicate, ep.label, ep.constant, ep.other_constants, frozenset(ep.arguments.items()))
        for ep in mrs.predications
    )

# cython: boundscheck=False, infer_types=True
"""Assign one input EP to each relation of a sign, without unification."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.ebl_nlg.chart.bitsets import (
    Cover,
    cover_to_int,
    make_cover,
    make_singleton_cover,
    unite_covers,
)
from cython.cimports.ebl_nlg.generation.alignment import COINDEX_LIMIT
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.semantics.mrs import Predication

from ebl_nlg.grammar.signs import RelationSignatures
from ebl_nlg.semantics.patterns import LABEL

Alignment: TypeAlias = tuple[int, ...]  # For each relation of a sign, the index of an input EP.
Choices: TypeAlias = list[list[int]]  # For each relation, the indices of its candidate EPs.
Coverage: TypeAlias = int  # A bit set of EP indices.
EpIndices: TypeAlias = Iterable[int]
Roles: TypeAlias = tuple[tuple[str, int], ...]

_LABEL = cython.declare(str, LABEL)
_UNBOUND = cython.declare(cython.int, 0)
# Most searches end sooner, and would only be slowed by computing the equivalence classes.
_STEPS_PER_CHECKPOINT = cython.declare(cython.int, 512)


def compute_cover(alignment: EpIndices) -> Coverage:
    """Return the bit set of the EP indices in `alignment`."""
    cover: Cover = make_cover(0, 0)
    for ep_index in alignment:
        cover = unite_covers(cover, make_singleton_cover(ep_index))
    return cover_to_int(cover)


class Aligner:
    """A backtracking search. Unless `max_steps` is 0, it stops there and sets `is_truncated`.

    EPs are interchangeable if they differ only in variables that no other EP has, like the
    adjectives of one noun. Where one fails, the others are skipped, to avoid a factorial search.
    """

    if TYPE_CHECKING:
        chosen: list[int]
        alignments: list[Alignment]
        equivalence_classes: list[int]
        skolems: list[int]
        trail: list[int]
        trail_size: int

    def __init__(self, max_steps: int = 0) -> None:
        self.max_steps = max_steps

    def find_alignments(
        self,
        semantics: InputSemantics,
        relations: RelationSignatures,
        choices: Choices,
        max_count: cython.int = 100_000,
    ) -> list[Alignment]:
        """Return up to `max_count` assignments of distinct EPs from `choices` to `relations`.

        In each assignment, coindexed roles have the same variable.
        """
        self.semantics, self.relations, self.choices = semantics, relations, choices
        self.max_count = max_count
        self.chosen, self.alignments, self.equivalence_classes = [], [], []
        self.step_count, self.is_truncated = 0, False
        self._undo_bindings(0)
        self._extend_alignment()
        return self.alignments

    def _extend_alignment(self) -> cython.bint:
        """Align the remaining relations. Return True if the search must stop."""
        depth, trail_size = len(self.chosen), self.trail_size
        if depth == len(self.relations):
            self.alignments.append(tuple(self.chosen))
            return len(self.alignments) >= self.max_count
        failed_classes: int = 0  # A bit set.
        for ep_index in self.choices[depth]:
            if ep_index in self.chosen or (
                failed_classes and failed_classes >> self.equivalence_classes[ep_index] & 1
            ):
                continue
            if self._count_step():
                return True
            alignment_count = len(self.alignments)
            if self._bind_roles(
                self.relations[depth][2], self.semantics.mrs.predications[ep_index]
            ):
                self.chosen.append(ep_index)
                if self._extend_alignment():
                    return True
                self.chosen.pop()
            self._undo_bindings(trail_size)
            if self.equivalence_classes and len(self.alignments) == alignment_count:
                failed_classes |= compute_cover((self.equivalence_classes[ep_index],))
        return False

    def _count_step(self) -> cython.bint:
        """Return True if `max_steps` is exceeded. Handle pending signals at each checkpoint."""
        self.step_count += 1
        if self.step_count % _STEPS_PER_CHECKPOINT == 0:
            PyErr_CheckSignals()
            if not self.equivalence_classes:
                self.equivalence_classes = self._compute_equivalence_classes()
            self.is_truncated = 0 < self.max_steps < self.step_count
        return self.is_truncated

    def _compute_equivalence_classes(self) -> list[int]:
        """Return a class id for each EP. Exchanging two EPs of one class preserves alignments."""
        skolems, skolems_by_ep = self.semantics.skolems, []
        predication: Predication
        for predication in self.semantics.mrs.predications:
            variables = [(LABEL, predication.label), *predication.arguments.items()]
            skolems_by_ep.append([(role, skolems[name]) for role, name in sorted(variables)])
        ep_counts: Counter[int] = Counter()
        for pairs in skolems_by_ep:
            ep_counts.update({skolem for _, skolem in pairs})
        class_ids: dict[tuple[object, ...], int] = {}
        classes = []
        for ep_index, pairs in enumerate(skolems_by_ep):
            key: list[object] = [ep_index in ep_indices for ep_indices in self.choices]
            private: dict[int, int] = {}  # Numbered from -1 downwards, by first occurrence.
            for role, skolem in pairs:
                is_shared = ep_counts[skolem] > 1
                key += role, skolem if is_shared else private.setdefault(skolem, ~len(private))
            classes.append(class_ids.setdefault(tuple(key), len(class_ids)))
        return classes

    def _bind_roles(self, roles: Roles, predication: Predication) -> cython.bint:
        """Bind each coindex in `roles` to a skolem of `predication`. Return False on a conflict."""
        role: str
        coindex: cython.int
        for role, coindex in roles:
            name = predication.label if role == _LABEL else predication.arguments.get(role)
            if name is None or coindex >= COINDEX_LIMIT:
                continue
            skolem: cython.int = self.semantics.skolems[name]
            skolem += 1
            if self.skolems[coindex] == _UNBOUND:
                self.skolems[coindex] = skolem
                self.trail[self.trail_size] = coindex
                self.trail_size += 1
            elif self.skolems[coindex] != skolem:
                return False
        return True

    def _undo_bindings(self, trail_size: cython.int) -> cython.void:
        """Unbind the latest coindices until the trail has `trail_size` items."""
        while self.trail_size > trail_size:
            self.trail_size -= 1
            self.skolems[self.trail[self.trail_size]] = _UNBOUND

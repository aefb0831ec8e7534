# cython: boundscheck=False, wraparound=False, infer_types=True, cdivision=True
"""Logistic regression over hashed features (Weinberger et al. 2009), trained by Adagrad.

All models share one table. The weight of a feature for an output is at their sum, so the weights
that one feature has for related outputs share cache lines.
"""

import random
from typing import Any

import cython
from cython.cimports.ebl_nlg.ebl.beam.weights import Features, Term, sum_weights
from cython.cimports.libc.math import expf, fabsf, sqrtf

_EPOCH_COUNT = 3
_MIN_EXAMPLE_SENTENCES = 3000  # A smaller corpus gets more epochs, up to `_MAX_EPOCH_COUNT`.
_MAX_EPOCH_COUNT = 20
_LEARNING_RATE = 0.16
# A table above the second size misses the CPU's caches, and pays only for a very large corpus.
_MIN_TABLE_BITS, _USUAL_TABLE_BITS, _MAX_TABLE_BITS = 14, 20, 22
_MIN_GRADIENT = cython.declare(cython.float, 0.0005)
_SMOOTHING = cython.declare(cython.float, 0.3)


class WeightTable:
    """A view of `buffer`, which holds 32-bit floats. Their number is a power of two."""

    def __init__(self, buffer: Any) -> None:
        view: cython.const[cython.uchar][::1] = buffer  # type: ignore[valid-type]
        self.buffer = buffer
        self.weights = cython.cast(cython.p_float, cython.address(view[0]))
        self.mask = len(buffer) // cython.sizeof(cython.float) - 1


class ExampleSet:
    """Labelled examples. An example is a run of terms, of which the last has the label."""

    def __init__(self) -> None:
        self.hashes, self.terms = bytearray(), bytearray()
        self.sentence_ends: list[int] = []

    def add_features(self, features: cython.pointer[Features]) -> cython.int:
        """Store `features`, and return their offset for `add_term`."""
        feature_offset = len(self.hashes) // 4
        self.hashes += cython.cast(cython.p_char, features.hashes)[: 4 * features.count]
        return feature_offset

    def add_term(
        self,
        feature_offset: cython.int,
        feature_count: cython.int,
        output: cython.uint,
        label: cython.int,
    ) -> cython.int:
        term = Term(feature_offset, output, feature_count, label)
        self.terms += cython.cast(cython.p_char, cython.address(term))[: cython.sizeof(Term)]
        return 0

    def end_sentence(self) -> None:
        self.sentence_ends.append(len(self.terms) // cython.sizeof(Term))

    def train_weights(self) -> bytearray:
        """Return the buffer of a `WeightTable`. The same examples give the same weights."""
        term_count: int = len(self.terms) // cython.sizeof(Term)
        bits = term_count.bit_length()
        bits = max(_MIN_TABLE_BITS, min(bits + 1, _USUAL_TABLE_BITS), bits - 2)
        size = 4 << min(bits, _MAX_TABLE_BITS)
        weights, squares = bytearray(size), bytearray(size)
        table: WeightTable = WeightTable(weights)
        square_sums = cython.cast(cython.p_float, cython.cast(cython.p_char, squares))
        spans = list(zip([0, *self.sentence_ends], self.sentence_ends))  # noqa: B905
        shuffler = random.Random(0)
        epoch_count = max(_EPOCH_COUNT, _MIN_EXAMPLE_SENTENCES // (len(spans) + 1))
        for _ in range(min(epoch_count, _MAX_EPOCH_COUNT)):
            shuffler.shuffle(spans)
            for start, end in spans:
                self._update_weights(table, square_sums, start, end, _LEARNING_RATE)
        return weights

    def _update_weights(
        self,
        table: WeightTable,
        squares: cython.p_float,
        start: cython.int,
        end: cython.int,
        rate: cython.float,
    ) -> cython.void:
        """Take one gradient step for each example in the terms from `start` to `end`."""
        hashes = cython.cast(cython.p_uint, cython.cast(cython.p_char, self.hashes))
        terms = cython.cast(cython.pointer[Term], cython.cast(cython.p_char, self.terms))
        first: cython.pointer[Term] = terms + start
        logit: cython.float = 0
        index: cython.int
        i: cython.int
        for index in range(start, end):
            last: cython.pointer[Term] = terms + index
            logit += sum_weights(
                table, hashes + last.feature_offset, last.feature_count, last.output
            )
            if last.label < 0:
                continue
            gradient: cython.float = last.label - 1 / (1 + expf(-logit))
            while first <= last and fabsf(gradient) > _MIN_GRADIENT:
                for i in range(first.feature_count):
                    slot: cython.uint = (
                        hashes[first.feature_offset + i] + first.output
                    ) & table.mask
                    squares[slot] += gradient * gradient
                    table.weights[slot] += rate * gradient / sqrtf(squares[slot] + _SMOOTHING)
                first += 1
            first, logit = last + 1, 0

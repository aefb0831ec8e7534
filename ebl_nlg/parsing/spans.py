# cython: boundscheck=False, infer_types=True
"""Read the character span of each predication of a parse."""

from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.grammar.core import CLEANUP
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs

Span: TypeAlias = tuple[int, int] | None


@cython.final
@cython.cclass
class SpanReader:
    """Reads CFROM and CTO, to which a grammar with token mapping copies the tokens' offsets."""

    context: Any
    unifier: Unifier
    start_path: Any
    end_path: Any
    relations_path: Any
    is_enabled: cython.bint
    is_rewritten: cython.bint

    def __init__(self, grammar: Grammar) -> None:
        self.context = context = grammar.context
        self.unifier = context.unifier
        geometry = context.settings.geometry
        self.start_path = context.signature.resolve_path(["CFROM"])
        self.end_path = context.signature.resolve_path(["CTO"])
        has_paths = self.start_path is not None and self.end_path is not None
        self.is_enabled = has_paths and grammar.config.get_flag("token-mapping")
        self.is_rewritten = bool(grammar.config.get_words(CLEANUP))
        self.relations_path = context.lists.get_wrapper_path(
            (*geometry.semantics, *(geometry.relations or ()))
        )

    def read_spans(self, mrs: Mrs) -> tuple[Span, ...]:
        """Return a span for each EP of `mrs`, or (). Its sign must be at arena position 0."""
        if not self.is_enabled:
            return ()
        position = self.unifier.find_path(0, self.relations_path)
        relations = self.context.lists.read_wrapped_items(position)
        spans = tuple([self._read_span(relation) for relation in relations])
        if not self.is_rewritten:
            return spans
        original_eps = self.context.extractor.extract(0).predications
        spans_by_ep = {
            (ep.predicate, ep.label): span for ep, span in zip(original_eps, spans, strict=True)
        }
        return tuple([spans_by_ep.get((ep.predicate, ep.label)) for ep in mrs.predications])

    @cython.cfunc
    def _read_span(self, relation: cython.int) -> Any:
        unifier, signature = self.unifier, self.unifier.signature
        start = signature.get_string(unifier.get_type(unifier.find_path(relation, self.start_path)))
        end = signature.get_string(unifier.get_type(unifier.find_path(relation, self.end_path)))
        if start and end and start.isdecimal() and end.isdecimal():
            return int(start), int(end)
        return None

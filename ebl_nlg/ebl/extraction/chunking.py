"""Selecting the subtrees that become phrasal templates (Neumann 1997, section 4)."""

from collections.abc import Callable, Iterator, Sequence

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.text.suggestions import format_suggestions

SATURATED_NP, TWO_DAUGHTERS, NO_RECURSION, NONE = (
    "saturated-np",
    "two-daughters",
    "no-recursion",
    "none",
)
DEFAULT_FILTERS = (SATURATED_NP, TWO_DAUGHTERS, NO_RECURSION)

type NodePredicate = Callable[[Derivation], bool]


class ChunkFilter:
    """The conjunction of `filters`: built-in names, `TYPE` or `PATH.TO.VALUE=TYPE`."""

    def __init__(self, grammar: Grammar, filters: Sequence[str] = DEFAULT_FILTERS) -> None:
        self._context = grammar.context
        built_in: dict[str, NodePredicate] = {
            NONE: lambda node: False,
            TWO_DAUGHTERS: lambda node: len(node.daughters) >= 2,
            NO_RECURSION: lambda node: all(
                daughter.sign is not node.sign for daughter in node.daughters
            ),
        }
        names_by_cost = sorted(
            (name.lower() for name in filters), key=lambda name: name not in built_in
        )
        built_in[SATURATED_NP] = self._is_saturated_np
        self._predicates = [
            built_in.get(name) or self._compile_constraint(name) for name in names_by_cost
        ]

    def accepts(self, node: Derivation) -> bool:
        """Return True if `node`, whose structure must be built, is a phrase that passes."""
        return not node.is_word and all(predicate(node) for predicate in self._predicates)

    def _is_saturated_np(self, node: Derivation) -> bool:
        """Return True if the MRS of `node` quantifies its index: a grammar-independent test."""
        if any(
            daughter.is_word
            and not any(descendant.sign.relations for descendant in daughter.nodes())
            for daughter in node.daughters
        ):
            return False  # A noun phrase with a marker, which only some heads select.
        unifier = self._context.unifier
        unifier.clear()
        mrs = self._context.extractor.extract(unifier.load(node.structure))
        return any(
            "RSTR" in predication.arguments and predication.arguments.get("ARG0") == mrs.index
            for predication in mrs.predications
        )

    def _compile_constraint(self, specification: str) -> NodePredicate:
        unifier, signature = self._context.unifier, self._context.signature
        features, _, type_name = (part.strip() for part in specification.rpartition("="))
        path = signature.resolve_path(features.upper().replace(".", " ").split())
        if path is None:
            raise EblError(
                f"the chunking filter '{specification}' names a feature that the grammar lacks"
            )
        if type_name not in signature.type_ids:
            suggestions = format_suggestions(type_name, [*DEFAULT_FILTERS, *signature.type_ids])
            raise EblError(f"'{type_name}' is neither a chunking filter nor a type{suggestions}")

        def satisfies_constraint(node: Derivation) -> bool:
            unifier.clear()
            actual_type = unifier.get_type(unifier.find_path(unifier.load(node.structure), path))
            return bool(
                actual_type >= 0 and signature.subsumes(signature.type_ids[type_name], actual_type)
            )

        return satisfies_constraint


def extract_chunks(derivation: Derivation, chunk_filter: ChunkFilter) -> Iterator[Derivation]:
    """Yield the maximal proper subtrees of `derivation` that `chunk_filter` accepts, in order."""
    for daughter in derivation.daughters:
        yield from (
            [daughter] if chunk_filter.accepts(daughter) else extract_chunks(daughter, chunk_filter)
        )

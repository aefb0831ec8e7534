"""Every clash between a rule or a root and its daughters, with the definitions of the values."""

from collections.abc import Iterator, Sequence

import attrs

from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.errors import InputError
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.semantics.vpm import INTERNAL
from ebl_nlg.tools.explain.constraint_index import DefinitionReference
from ebl_nlg.tools.explain.lenient_unification import Failure, list_slot_paths, unify_leniently
from ebl_nlg.tools.explain.provenance import Origin, TreeNode, ValueTracer

_MAX_DISPLAYED_ORIGINS = 3


@attrs.frozen
class ClashingValue:
    """A type with its `definition`, or a quoted string. `origins` is ordered nearest first."""

    value: str
    origins: tuple[Origin, ...]
    definition: DefinitionReference | None = None


@attrs.frozen
class PropertyClash:
    """An MRS property to which the VPM maps the two clashing types differently."""

    name: str
    expected: str
    actual: str

    def __str__(self) -> str:
        return f"{self.name}: {self.expected} against {self.actual}"


@attrs.frozen
class Clash:
    """A unification failure at `path` of the daughter with the 0-based `daughter_index`.

    `actual` is that daughter's value. `expected` comes from the rule and its other daughters.
    `properties` restates the clash in the terms of an MRS, if those are different.
    """

    daughter_index: int
    path: str
    expected: ClashingValue
    actual: ClashingValue
    properties: tuple[PropertyClash, ...] = ()

    def __str__(self) -> str:
        path = self.path or "the top node"
        text = f"at {path}, {self.expected.value} clashes with {self.actual.value}"
        return f"{text} ({'; '.join(map(str, self.properties))})" if self.properties else text

    def format_lines(self) -> Iterator[str]:
        yield str(self)
        yield from self.format_origins()

    def format_origins(self) -> Iterator[str]:
        """Yield a line for each of the nearest origins, then one for the coreferences."""
        coreferences: list[DefinitionReference] = []
        for side in (self.expected, self.actual):
            for origin in side.origins[:_MAX_DISPLAYED_ORIGINS]:
                is_sign_type = not self.path and side.definition and origin.value == side.value
                yield f"{side.definition if is_sign_type else origin.value} comes from {origin}"
            coreferences += side.origins[0].coreferences if side.origins else ()
        if coreferences:
            yield f"the coreferences are in {', '.join(map(str, dict.fromkeys(coreferences)))}"


class ClashFinder:
    """Finds the clashes of `grammar`. The first one that it finds reads the TDL files."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.tracer = ValueTracer(grammar)

    def find_clashes(
        self, host: Rule | Instance, daughters: Sequence[Derivation | None]
    ) -> tuple[Clash, ...]:
        """Unify `daughters` into the rule or root `host`, left to right, and return all clashes.

        None leaves a slot empty. The values below a clash are not compared. Raise `InputError` if
        there are too many `daughters`, or if one is not a valid derivation.
        """
        slot_paths = list_slot_paths(host, self._grammar)
        if len(daughters) > len(slot_paths):
            raise InputError(f"'{host.name}' has {len(slot_paths)} slot(s), got {len(daughters)}")
        unifier, structure = self._grammar.context.unifier, host.structure
        failures = []
        with self._grammar.lock:
            for index, daughter in enumerate(daughters):
                if daughter is None:
                    continue
                if DerivationReconstructor(self._grammar).build_structure(daughter) is None:
                    raise InputError(f"daughter {index + 1}, {daughter!r}, does not unify")
                daughter_failures, root = unify_leniently(
                    unifier, structure, slot_paths[index], daughter.structure
                )
                structure = unifier.store(root) or structure
                failures += [(index, failure) for failure in daughter_failures]
            return self.trace_failures(host, daughters, failures)

    def trace_failures(
        self,
        host: Rule | Instance,
        daughters: Sequence[Derivation | None],
        failures: Sequence[tuple[int, Failure]],
    ) -> tuple[Clash, ...]:
        """Return a clash for each of `failures`, which are paired with indices of `daughters`."""
        if not failures:
            return ()
        tree = self.tracer.build_tree(host, daughters)
        return tuple(self._build_clash(tree, index, failure) for index, failure in failures)

    def _build_clash(self, tree: TreeNode, daughter_index: int, failure: Failure) -> Clash:
        signature = self._grammar.context.signature
        path = list_slot_paths(tree.sign, self._grammar)[daughter_index] + failure.path
        types = failure.expected_type, failure.actual_type
        expected, actual = (
            ClashingValue(
                signature.format_type(own),
                self.tracer.find_origins(tree, path, own, opposing),
                self.tracer.get_type_reference(own),
            )
            for own, opposing in (types, types[::-1])
        )
        path_text = ".".join(signature.feature_names[feature] for feature in failure.path)
        properties = self._map_properties(path_text, expected.value, actual.value)
        return Clash(daughter_index, path_text, expected, actual, tuple(properties))

    def _map_properties(self, path: str, expected: str, actual: str) -> Iterator[PropertyClash]:
        mapping = self._grammar.context.variables.mapping
        for name, source in mapping.find_single_source_paths().items():
            if f".{path}".endswith(f".{source}"):
                first, second = (
                    mapping.map_properties("u", {source: value}, INTERNAL).get(name)
                    for value in (expected, actual)
                )
                is_restated = (first, second) != (expected, actual)
                if first and second and first != second and is_restated:
                    yield PropertyClash(name, first, second)

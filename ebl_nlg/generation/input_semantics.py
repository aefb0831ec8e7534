# cython: boundscheck=False, infer_types=True
"""An input MRS, prepared for unification into entries and rules."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.ebl_nlg.chart.bitsets import COVER_LIMIT
from cython.cimports.ebl_nlg.semantics.comparison import sort_by_connectivity
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from cython.cimports.ebl_nlg.semantics.variables import VariableConstraint, VariableMapper
from cython.cimports.ebl_nlg.structures.cells import NOTHING, SKOLEM_LIMIT

from ebl_nlg.errors import InputError
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.semantics.rewriting import MrsRewriter

_MAX_REFINEMENTS = 3


class InputSemantics:
    """`original` is the MRS that a result must realise; `mrs` is its fixed-up form, for the search.

    The EPs of `mrs` are sorted, so that neither their input order nor the variable names, which
    reveal the word order of a source sentence, can break a tie between two results.
    Each variable has a skolem constant, which the two sides of a qeq share.

    With `uses_lookahead`, the search prunes edges that cannot pass validation. Its forest is then
    invalid for other roots and for diagnosing a failure.
    """

    if TYPE_CHECKING:
        original: Mrs
        mrs: Mrs
        skolems: dict[str, int]
        variable_positions: dict[str, int]
        matching_order: list[Predication] | None

    def __init__(
        self,
        mrs: Mrs,
        context: GrammarContext,
        fixup: MrsRewriter | None,
        uses_lookahead: cython.bint = False,
    ) -> None:
        self.uses_lookahead = uses_lookahead
        geometry = context.settings.geometry
        self.context = context
        self.case_variants = context.interface.case_variants
        self.get_predicate_type = context.interface.predicates.get_type
        self.unifier = context.unifier
        self.label_feature = geometry.label
        self.predicate_feature = geometry.predicate
        self.constant_feature = geometry.constant
        self.original = _add_top_handle(mrs, geometry.top_relation)
        self.mrs = _sort_predications(
            self.original if fixup is None else fixup.rewrite(self.original)
        )
        count = len(self.mrs.predications)
        if count > COVER_LIMIT:
            raise InputError(f"the MRS has {count} predications; the limit is {COVER_LIMIT}")
        self.full_coverage = (cython.cast(object, 1) << count) - 1
        variables: VariableMapper = context.variables
        self.variable_constraints = {
            name: variables.get_constraint(get_variable_sort(name), properties)
            for name, properties in self.mrs.variables.items()
        }
        self._skolemise()

    def _skolemise(self) -> object:
        merged: dict[str, str] = {}
        for high, _, low in self.mrs.hcons:
            high, low = _find_representative(high, merged), _find_representative(low, merged)
            if high != low:
                merged[high] = low
        skolems: dict[str, int] = {}
        count: cython.int = 0
        predication: Predication
        for predication in self.mrs.predications:
            count = _assign_skolem(predication.label, merged, skolems, count)
            for name in predication.arguments.values():
                count = _assign_skolem(name, merged, skolems, count)
        if len(skolems) < len(self.variable_constraints):
            for name in self.variable_constraints:
                count = _assign_skolem(name, merged, skolems, count)
        self.skolems = skolems
        if count > SKOLEM_LIMIT:
            raise InputError(f"the MRS has {count} variables; the limit is {SKOLEM_LIMIT}")
        return None

    def get_matching_order(self) -> list[Predication]:
        """Return the EPs of `original` in the order in which `MrsMatcher` assigns them."""
        if self.matching_order is None:
            self.matching_order = sort_by_connectivity(self.original)
        return self.matching_order

    def describe_arguments(self, predication: Predication) -> tuple[object, ...]:
        """Return the roles of `predication` and its variables' constraints, without their names."""
        description: list[object] = [self.variable_constraints[predication.label]]
        for role, name in predication.arguments.items():
            description.append(role)
            description.append(self.variable_constraints[name])
        return tuple(description)

    def load_structure(self, structure: bytes) -> cython.int:
        """Clear the arena and the variable bindings, load `structure` and return its position."""
        self.variable_positions = {}
        self.unifier.clear()
        return self.unifier.load(structure)

    def specialise(self, relation: cython.int, predication: Predication) -> cython.bint:
        """Unify `predication` into the arena position `relation`. Return False on failure."""
        unifier, uses_lookahead = self.unifier, self.uses_lookahead
        if not self._unify_variable(
            unifier.get_value(relation, self.label_feature), predication.label, uses_lookahead
        ):
            return False
        for role, variable in predication.arguments.items():
            feature = unifier.signature.feature_ids.get(role)
            if feature is None or not self._unify_variable(
                unifier.get_value(relation, feature), variable, uses_lookahead
            ):
                return False
        if predication.constant is not None:
            if self.constant_feature == NOTHING:
                return False
            constant = unifier.signature.intern_temporary_string(predication.constant)
            if not unifier.narrow(unifier.get_value(relation, self.constant_feature), constant):
                return False
        for role, value in predication.other_constants:
            feature = unifier.signature.feature_ids.get(role)
            constant = unifier.signature.intern_temporary_string(value)
            if feature is None or not unifier.narrow(
                unifier.get_value(relation, feature), constant
            ):
                return False
        has_variants = predication.predicate in self.case_variants
        if has_variants and self.differs_in_case(relation, predication):
            return False
        return self._narrow_predicate(relation, predication.predicate)

    def differs_in_case(self, relation: int, predication: Predication) -> bool:
        """Return True if letter case excludes the arena position `relation` for `predication`."""
        if predication.predicate not in self.case_variants:
            return False
        _, symbol = self.context.extractor.read_predicate(relation)
        return bool(self.context.interface.differs_in_case(predication, symbol))

    def bind_variable(self, position: cython.int, variable: str) -> cython.bint:
        """Unify the input's `variable` into the arena at `position`. Return False on failure."""
        return self._unify_variable(position, variable, False)

    def _unify_variable(
        self, position: cython.int, variable: str, uses_lookahead: cython.bint
    ) -> cython.bint:
        variable_position = self.variable_positions.get(variable)
        if variable_position is None:
            constraint: VariableConstraint = self.variable_constraints[variable]
            if uses_lookahead and constraint.pinned is not None:
                constraint = constraint.pinned
            variable_position = self.variable_positions[variable] = constraint.load(
                self.unifier, self.skolems[variable]
            )
        return self.unifier.unify(variable_position, position)

    def _narrow_predicate(self, relation: cython.int, predicate: str) -> cython.bint:
        """Narrow the type of the relation's predicate to `predicate`, if the two have a GLB.

        Having no GLB is not a failure: the SEM-I has already found the two comparable.
        """
        unifier = self.unifier
        position = unifier.get_value(relation, self.predicate_feature)
        current_type = unifier.get_type(position)
        if current_type == NOTHING or current_type >= unifier.signature.type_count:
            return bool(current_type != NOTHING)
        input_type: cython.int = self.get_predicate_type(predicate)
        if (
            input_type in (NOTHING, current_type)
            or unifier.signature.compute_glb(current_type, input_type) == NOTHING
        ):
            return True
        return unifier.narrow(position, input_type)


@cython.cfunc
def _add_top_handle(mrs: Mrs, relation: str | None) -> Mrs:
    """If the top of `mrs` is a label, as in older MRSs, add a handle above it by `relation`."""
    predication: Predication
    for predication in mrs.predications:
        if predication.label == mrs.top and relation:
            top = "h0"
            while top in mrs.variables:
                top += "0"
            hcons = [(top, relation, mrs.top), *mrs.hcons]
            return Mrs(
                top, mrs.index, mrs.predications, mrs.variables | {top: ()}, hcons, mrs.icons
            )
    return mrs


@cython.cfunc
def _find_representative(name: str, merged: dict[str, str]) -> str:
    while name in merged:
        name = merged[name]
    return name


@cython.cfunc
def _assign_skolem(
    name: str, merged: dict[str, str], skolems: dict[str, int], count: cython.int
) -> cython.int:
    """Add the variable `name` to `skolems`, which uses `count` ids. Return the new count."""
    if name in skolems:
        return count
    if name not in merged:
        skolems[name] = count
        return count + 1
    representative = _find_representative(name, merged)
    is_new: cython.bint = representative not in skolems
    skolems[name] = skolems.setdefault(representative, count)
    return count + is_new


@cython.cfunc
def _sort_predications(mrs: Mrs) -> Mrs:
    """Sort the EPs by predicate and constant, and break ties by the uses of their variables."""
    predications: list[Predication] = mrs.predications
    keys: list[Any] = [
        (predication.predicate, predication.constant or "") for predication in predications
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    ranks = [0] * len(keys)
    for _ in range(_MAX_REFINEMENTS):
        tied_ranks = _assign_ranks(keys, order, ranks)
        if not tied_ranks:
            break
        keys = _refine_sort_keys(ranks, tied_ranks, mrs)
        order.sort(key=keys.__getitem__)
    return Mrs(
        mrs.top,
        mrs.index,
        [predications[ep_index] for ep_index in order],
        mrs.variables,
        mrs.hcons,
        mrs.icons,
    )


@cython.cfunc
def _assign_ranks(keys: list[Any], order: list[int], ranks: list[int]) -> set[int]:
    """Set `ranks` to the dense ranks of `keys`, which `order` sorts. Return those with ties."""
    tied_ranks = set()
    rank: cython.int = -1
    previous_key = None
    for ep_index in order:
        if keys[ep_index] == previous_key:
            tied_ranks.add(rank)
        else:
            rank += 1
        ranks[ep_index], previous_key = rank, keys[ep_index]
    return tied_ranks


@cython.cfunc
def _refine_sort_keys(ranks: list[int], tied_ranks: set[int], mrs: Mrs) -> list[Any]:
    """Return a key for each EP: its rank and, if that is tied, the ranks of its neighbours."""
    uses: dict[str, list[Any]] = {name: [] for name in mrs.variables}
    predication: Predication
    ep_index: cython.int
    for ep_index, predication in enumerate(mrs.predications):
        cython.cast(list, uses[predication.label]).append((ranks[ep_index], ""))
        for role, name in predication.arguments.items():
            cython.cast(list, uses[name]).append((ranks[ep_index], role))
    for high, _, low in mrs.hcons:
        uses[high] = uses[low] = uses[high] + uses[low]
    refined_keys = []
    for ep_index, predication in enumerate(mrs.predications):
        key: list[Any] = [ranks[ep_index]]
        if ranks[ep_index] in tied_ranks:
            key += sorted(uses[predication.label]), mrs.variables[predication.label]
            for role, name in predication.arguments.items():
                key += role, sorted(uses[name]), mrs.variables[name]
        refined_keys.append(tuple(key))
    return refined_keys

"""Detection of unary rules that can apply to their own output without bound."""

from collections.abc import Iterator

from ebl_nlg.chart.derivation import DerivationReconstructor
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.tools.check.morphology import can_repeat_affixes
from ebl_nlg.tools.check.problems import Problem

_MAX_CYCLE_LENGTH = 4
_ITERATION_COUNT = 12  # A cycle that applies this many times in succession counts as unbounded.


def find_rule_cycles(grammar: Grammar) -> Iterator[Problem]:
    """Yield a warning for each cycle. Rules that add an EP are bounded by the input, so skipped."""
    for cycle in _CycleFinder(grammar).find_cycles():
        names = " -> ".join(rule.name for rule in (*cycle, cycle[0]))
        description = (
            f"'{cycle[0].name}' feeds itself" if len(cycle) == 1 else f"{names} can repeat"
        )
        yield Problem("warning", "rule-cycle", cycle[0].location, f"{description} without bound")


class _CycleFinder:
    def __init__(self, grammar: Grammar) -> None:
        self._reconstructor = DerivationReconstructor(grammar)
        self._mother_restrictor = grammar.context.settings.mother_restrictor
        self._unifier = grammar.context.unifier
        self._reader, self._morphology = grammar.reader, grammar.morphology
        self._first_feature = grammar.context.lists.first_feature
        self._rules = [
            rule
            for rule in grammar.rules
            if rule.arity == 1 and not rule.relations and rule.name not in grammar.blocked_rules
        ]
        self._successors = {
            rule: [other for other in self._rules if _can_feed(rule, other)] for rule in self._rules
        }

    def find_cycles(self) -> Iterator[tuple[Rule, ...]]:
        """Yield cycles, shortest first. Each rule is reported once, which omits longer variants."""
        reported: set[Rule] = set()
        chains: list[tuple[tuple[Rule, ...], bytes]] = [
            ((rule,), self._build_mother(rule)) for rule in self._rules
        ]
        for length in range(1, _MAX_CYCLE_LENGTH + 1):
            for chain, structure in chains:
                if reported.isdisjoint(chain) and self._is_unbounded(chain, structure):
                    reported.update(chain)
                    yield chain
            chains = [
                ((*chain, rule), mother)
                for chain, structure in (chains if length < _MAX_CYCLE_LENGTH else ())
                if reported.isdisjoint(chain)
                for rule in self._successors[chain[-1]]
                if rule.label > chain[0].label and rule not in chain and rule not in reported
                if (mother := self._apply_rule(rule, structure))
            ]

    def _is_unbounded(self, chain: tuple[Rule, ...], structure: bytes | None) -> bool:
        if chain[0] not in self._successors[chain[-1]]:
            return False
        for rule in chain * _ITERATION_COUNT:
            structure = structure and self._apply_rule(rule, structure)
        return (
            structure is not None
            and can_repeat_affixes(
                [rule.name for rule in chain], _ITERATION_COUNT, self._morphology
            )
            and not self._consumes_daughter(chain)
        )

    def _consumes_daughter(self, chain: tuple[Rule, ...]) -> bool:
        """Return True if each iteration requires longer lists in the first daughter.

        Other growth, such as that of an append-list's copies, is compatible with any daughter.
        """
        unifier = self._unifier
        required = self._build_mother(chain[-1])
        sizes = []
        for rule in chain[::-1] * _ITERATION_COUNT:
            unifier.clear()
            root = unifier.load(rule.structure)
            if not unifier.unify(root, unifier.load(required)):
                return False
            required = (
                unifier.store(self._reader.get_daughter(root, 0), self._mother_restrictor)
                or required
            )
            sizes.append(self._count_list_cells(required))
        return sizes[-1] > sizes[-1 - len(chain)]

    def _count_list_cells(self, structure: bytes) -> int:
        unifier = self._unifier
        unifier.clear()
        queue, nodes = [unifier.load(structure)], set()
        for position in queue:
            arcs = unifier.list_arcs(position)  # May move the node, so call it first.
            if (node := unifier.get_node_id(position)) not in nodes:
                nodes.add(node)
                queue += [value for _, value in arcs]
        has_feature = unifier.signature.has_feature
        return sum(has_feature(unifier.get_type(node), self._first_feature) for node in nodes)

    def _build_mother(self, rule: Rule) -> bytes:
        return self._unifier.restrict(rule.structure, self._mother_restrictor)

    def _apply_rule(self, rule: Rule, daughter: bytes) -> bytes | None:
        return self._reconstructor.apply_rule(rule.structure, (daughter,), self._mother_restrictor)


def _can_feed(first: Rule, second: Rule) -> bool:
    """Return True if `second` can apply to the output of `first`. Lexical rules skip phrases."""
    passes_rule_filter = first.fillable_slots[second.first_slot >> 3] >> (second.first_slot & 7) & 1
    return bool(passes_rule_filter and (first.is_lexical or not second.is_lexical))

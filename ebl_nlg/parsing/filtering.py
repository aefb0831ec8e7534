"""Filter words before any phrase is built, by lexical-filtering rules and chart dependencies."""

from collections.abc import Sequence

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart_mapping.lattice import Lattice, Token, make_item
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.structures.unifier import FeaturePath
lazy from ebl_nlg.chart_mapping.mapper import LatticeMapper

_STATUS = "lexical-filtering-rule"


class LexicalFilter:
    def __init__(self, grammar: Grammar) -> None:
        self._mapper = LatticeMapper(grammar, _STATUS) if grammar.instances.get(_STATUS) else None

    def filter_words(
        self, words: list[Word], last_position: int, limiter: ResourceLimiter
    ) -> list[Word]:
        """Return the `words` that the rules retain, or none if `limiter` is exhausted first."""
        if self._mapper is None:
            return words
        items = {
            make_item(Token(word.derivation.structure), word.start, word.end): word
            for word in words
        }
        lattice = self._mapper.rewrite(Lattice([*items], last_position), limiter)
        if limiter.is_exhausted:
            return []
        return [items[item] for item in lattice.items if item in items]


class ChartDependencies:
    """A sign with a type on the first path of a pair needs another with that type on the second.

    For example, a verb that selects a particle is removed from a sentence that lacks the particle.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._unifier, self._signature = grammar.context.unifier, grammar.context.signature
        config = grammar.config
        paths = [
            self._signature.resolve_path(path.upper().split())
            for path in config.get_words("chart-dependencies")
        ]
        self._pairs = [pair for pair in zip(paths[::2], paths[1::2], strict=False) if all(pair)]
        self.precede_lexical_rules = config.get_flag(
            "process-chart-dependencies-before-lexical-parsing"
        )

    def check_signs(self, signs: Sequence[bytes]) -> list[bool]:
        """Return, for each of `signs`, whether the other signs satisfy its dependencies."""
        is_satisfied = [True] * len(signs)
        for required_path, provided_path in self._pairs:
            required_types = self._read_types(signs, required_path)
            if max(required_types, default=-1) < 0:
                continue
            providers: dict[int, list[int]] = {}
            for index, type in enumerate(self._read_types(signs, provided_path)):
                providers.setdefault(type, []).append(index)
            providers.pop(-1, None)
            for index, type in enumerate(required_types):
                if type >= 0 and is_satisfied[index]:
                    is_satisfied[index] = any(
                        provider_indices != [index]
                        and self._signature.compute_glb(type, provided_type) >= 0
                        for provided_type, provider_indices in providers.items()
                    )
        return is_satisfied

    def _read_types(self, signs: Sequence[bytes], path: FeaturePath | None) -> list[int]:
        unifier, types = self._unifier, []
        for sign in signs:
            unifier.clear()
            types.append(unifier.get_type(unifier.find_path(unifier.load(sign), path)))
        return types

"""Extracting templates from derivations (Neumann 1997, section 3)."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.abstraction import validate_upper_bounds
from ebl_nlg.ebl.extraction.chunking import DEFAULT_FILTERS, ChunkFilter, extract_chunks
from ebl_nlg.ebl.extraction.examples import Example
from ebl_nlg.ebl.extraction.updates import check_same_grammar
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.ebl.templates import Kind, Template, Tree, Use, build_tree, list_entry_names
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import get_bundled_config


class ExtractedTemplates(NamedTuple):
    """A template and its nested phrases. It is picklable and independent of earlier items."""

    template: Template
    phrases: list[ExtractedTemplates]


class Learner:
    """Accumulates templates, starting from those of `base` if it is not None."""

    def __init__(
        self,
        realiser: Realiser,
        base: Subgrammar | None = None,
        upper_bounds: Sequence[str] = (),
        chunk_filters: Sequence[str] = DEFAULT_FILTERS,
    ) -> None:
        validate_upper_bounds(realiser.grammar, upper_bounds)
        if base is not None:
            check_same_grammar(base, realiser.grammar)
        self._realiser = realiser
        self._chunk_filter = ChunkFilter(realiser.grammar, chunk_filters)
        self._upper_bounds = list(
            dict.fromkeys([*(base.upper_bounds if base else ()), *upper_bounds])
        )
        self.parse_counts = Counter(base.parse_counts if base else {})
        self._templates = list(base.templates if base else ())
        self._phrase_trees: set[Tree] = {t.tree for t in self._templates if t.kind == "phrase"}

    def learn(self, derivation: Derivation, item_name: str) -> list[Template]:
        """Extract, add and return the templates of `derivation`, which is of the current input."""
        return self.add_templates(self.extract_templates(derivation, item_name))

    def extract_templates(self, derivation: Derivation, item_name: str) -> ExtractedTemplates:
        """Return the templates of `derivation`, without adding them.

        Every node of `derivation` must have its structure, and its input must be the current one.
        """
        return self._extract_from_node("whole", derivation, item_name)

    def extract_example(self, example: Example, item_name: str, source: str) -> ExtractedTemplates:
        """As `extract_templates`, for a corpus item whose text is `source`."""
        kind: Kind = "whole" if example.is_generable else "treebank"
        template, phrases = self._extract_from_node(kind, example.derivation, item_name)
        [use] = template.uses
        use = use._replace(source="" if source == use.text else source, root=example.root)
        return ExtractedTemplates(Template(kind, template.tree, (use,)), phrases)

    def add_templates(self, extracted: ExtractedTemplates) -> list[Template]:
        """Add the templates of `extracted` and return them.

        A phrase that is already stored is counted, but its nested phrases are not.
        """
        template, added = extracted.template, [extracted.template]
        self._templates.append(template)
        if template.kind == "phrase":
            if template.tree in self._phrase_trees:
                return added
            self._phrase_trees.add(template.tree)
        return added + [
            nested_template
            for phrase in extracted.phrases
            for nested_template in self.add_templates(phrase)
        ]

    def build_subgrammar(self) -> Subgrammar:
        path = Path(self._realiser.grammar.config.path)
        is_bundled = path.resolve() == get_bundled_config().resolve()
        return Subgrammar(
            self._templates, None if is_bundled else path, self._upper_bounds, self.parse_counts
        )

    def _extract_from_node(
        self, kind: Kind, node: Derivation, item_name: str
    ) -> ExtractedTemplates:
        use = Use(
            item_name, self._realiser.surface.build_string(node.words), list_entry_names(node)
        )
        phrases = [
            self._extract_from_node("phrase", phrase, item_name)
            for phrase in extract_chunks(node, self._chunk_filter)
            if kind != "treebank"
        ]
        return ExtractedTemplates(Template(kind, build_tree(node), (use,)), phrases)

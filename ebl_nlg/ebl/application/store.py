"""A subgrammar compiled for one grammar, and cached. It is rebuilt when either one changes."""

import marshal

from ebl_nlg.ebl.abstraction import TypeAbstraction
from ebl_nlg.ebl.application.decision_tree import DecisionTree
from ebl_nlg.ebl.application.expansion import ExpansionError, TemplateExpander, TemplateRecord
from ebl_nlg.ebl.statistics.counts import TrainingCounts
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.ebl.templates import Template
from ebl_nlg.ebl.treebank_trees import describe_invalid_rule
from ebl_nlg.files.image import CachedImage, Image, build_record_sections, pack_sections
from ebl_nlg.grammar.cache import TEMPLATE_INDEPENDENT_PACKAGES, compute_code_digest
from ebl_nlg.grammar.grammar import Grammar


class TemplateStore:
    """Expanded templates by index, their decision trees and their counts.

    `unused_templates` gives the reason for each template, by name, that is invalid in the grammar.
    """

    def __init__(
        self, grammar: Grammar, subgrammar: Subgrammar, abstraction: TypeAbstraction
    ) -> None:
        self._grammar = grammar
        self.expander = TemplateExpander(grammar, abstraction)
        self.trees = {"whole": DecisionTree({}), "phrase": DecisionTree({})}
        self.unused_templates: dict[str, str] = {}
        self._added_records: list[TemplateRecord] = []
        self._stored_count = 0
        code_digest = compute_code_digest(TEMPLATE_INDEPENDENT_PACKAGES)
        self.cache_key = " ".join([code_digest, grammar.fingerprint, subgrammar.digest])
        cached = CachedImage(self.cache_key, "templates")
        self._load_image(cached.open() or cached.store(self._build_image(subgrammar)))

    def __len__(self) -> int:
        return self._stored_count + len(self._added_records)

    def get_record(self, template_index: int) -> TemplateRecord:
        if template_index >= self._stored_count:
            return self._added_records[template_index - self._stored_count]
        record: TemplateRecord = self._image.load_record("records", template_index)
        return record

    def add(self, template: Template) -> bool:
        """Add `template` in memory, not to the cache.

        Return False if it is invalid in the grammar. `counts` is not updated, because
        `GenerationStatistics` normalises it once.
        """
        try:
            records = self.expander.expand(template)
        except ExpansionError as error:
            self.unused_templates[template.name] = str(error)
            return False
        for record in records:
            symbols = [signature[0] for signature in record["relations"]]
            self.trees[template.kind].add(symbols, len(self))
            self._added_records.append(record)
        return True

    def _build_image(self, subgrammar: Subgrammar) -> bytes:
        counts = TrainingCounts()
        for template in subgrammar.templates:
            if template.kind == "treebank":
                if reason := describe_invalid_rule(template, self._grammar):
                    self.unused_templates[template.name] = reason
            elif self.add(template) and template.kind == "whole":
                counts.add(template, self._grammar)
        records, self._added_records = self._added_records, []
        summary = (
            {kind: tree.root for kind, tree in self.trees.items()},
            counts.list_tables(),
            self.unused_templates,
        )
        return pack_sections(
            {"summary": marshal.dumps(summary), **build_record_sections("records", records)}
        )

    def _load_image(self, image: Image) -> None:
        roots, counts, self.unused_templates = image.load_value("summary")
        self.trees = {kind: DecisionTree(root) for kind, root in roots.items()}
        self.counts = TrainingCounts(*counts)
        self._image, self._stored_count = image, image.count_records("records")

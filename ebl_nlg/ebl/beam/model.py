"""What training leaves for the beam search, and the objects that work with it."""

from collections.abc import Collection
from typing import NamedTuple, Self

import attrs

from ebl_nlg.ebl.beam.builder import EdgeBuilder
from ebl_nlg.ebl.beam.forms import Chain, FormBuilder
from ebl_nlg.ebl.beam.graph import InputGraph
from ebl_nlg.ebl.beam.tagger import Hypertagger, VacuousWords
from ebl_nlg.ebl.beam.weights import WeightTable
from ebl_nlg.generation.generation_chart import GenerationChart
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.copying import Restrictor


class Inventory(NamedTuple):
    """The chains of lexical rules and the semantically empty words that training saw.

    `chart_edges_per_ep` is the size of the plain chart on some training sentences.
    """

    chart_edges_per_ep: float
    chains: list[Chain]
    chain_ids_by_label: dict[int, tuple[int, ...]]  # See `FormBuilder`.
    vacuous_words: VacuousWords
    blocked_signs: set[str]  # The names of those that the treebank trees use.
    joining_labels: set[int]  # The rules with EPs whose first daughter usually ends a sentence.
    skips_fragments: bool  # Whether `lacks_root_supplier` predicts failure in this grammar.


@attrs.frozen
class BeamComponents:
    chart: GenerationChart
    graph: InputGraph
    forms: FormBuilder
    tagger: Hypertagger
    builder: EdgeBuilder

    @classmethod
    def create(
        cls,
        realiser: Realiser,
        inventory: Inventory,
        table: WeightTable | None,
        excluded_rules: Collection[Rule] = (),
    ) -> Self:
        """`table` is None for training."""
        grammar, lexical, graph = realiser.grammar, realiser.lexical, InputGraph()
        chart = realiser.forest_builder.chart
        is_admissible = None if table is None else realiser.forest_builder.root_features.accepts
        forms = FormBuilder(
            grammar,
            lexical.inflector,
            inventory.chains,
            inventory.chain_ids_by_label,
            is_admissible,
        )
        ignored, deleted = (
            _list_ignored_features(grammar),
            grammar.context.settings.deleted_features,
        )
        restrictor, rule_restrictor = Restrictor(deleted, ignored), Restrictor((), ignored)
        tagger = Hypertagger(grammar, graph, lexical.lookup, forms, inventory.vacuous_words, table)
        absent_names = grammar.blocked_rules - inventory.blocked_signs
        rules = [
            rule
            for rule in grammar.rules
            if not (rule.is_lexical or rule.relations or rule.name in absent_names)
            and rule.arity <= 2
        ]
        excluded_rules = {*excluded_rules, *(r for r in rules if r.name in grammar.blocked_rules)}
        builder = EdgeBuilder(
            chart, graph, lexical.lookup, rules, restrictor, rule_restrictor, excluded_rules
        )
        return cls(chart, graph, forms, tagger, builder)


def _list_ignored_features(grammar: Grammar) -> list[int]:
    """Return the features of the generation restrictor that hold spellings and MRS lists.

    The others are there to help packing. The beam does not pack, and they make it fail sooner.
    """
    settings, signature = grammar.context.settings, grammar.context.signature
    geometry = settings.geometry
    tokens_path = signature.resolve_path(grammar.config.get_feature_path("lexicon-tokens-path"))
    paths = (
        geometry.relations,
        geometry.hcons,
        geometry.icons,
        settings.orthography_path,
        tokens_path,
    )
    return [
        path[0] for path in paths if path and path[0] in settings.generation_restrictor_features
    ]

"""Training the beam search's models from a subgrammar's whole templates and treebank trees."""

import contextlib
import marshal
from collections import Counter
from collections.abc import Sequence

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.beam.examples import StepExampleCollector
from ebl_nlg.ebl.beam.gold_trees import (
    GoldAligner,
    GoldNode,
    GoldPhrase,
    GoldSentence,
    GoldWord,
    iterate_nodes,
)
from ebl_nlg.ebl.beam.graph import InputGraph
from ebl_nlg.ebl.beam.model import BeamComponents, Inventory
from ebl_nlg.ebl.beam.substitutes import find_substitute, is_generable
from ebl_nlg.ebl.beam.tagger import RULE_CHAIN_ID
from ebl_nlg.ebl.beam.weights import ExampleSet
from ebl_nlg.ebl.templates import Template
from ebl_nlg.ebl.treebank_trees import find_blocked_signs, unblock_signs
from ebl_nlg.errors import InputError
from ebl_nlg.files.image import pack_sections
from ebl_nlg.generation.alignment import compute_cover
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.semantics.variables import UnrealisableError

_MAX_REPEATS = 3  # Of one tree with the same entries.
_CHART_SAMPLE_SIZE = 30
_CHART_SAMPLE_MEGABYTES = 16
_FRAGMENT_SAMPLE_SIZE = 500
_MAX_SENTENCES = 16_000  # Of a larger corpus, an even sample trains the weights.


def compile_models(
    realiser: Realiser,
    templates: Sequence[Template],
    final_rules: Sequence[Rule],
    placeholder: Rule | None = None,
) -> bytes:
    """Return an image with the `Inventory` and the weights.

    The roots of `realiser` select the substitute trees and decide `skips_fragments`. With other
    roots the image is still valid, but the search may order or route an input differently.
    """
    graph, plain_realiser = InputGraph(), realiser
    if names := find_blocked_signs(templates, realiser.grammar):
        root_names = [root.name for root in realiser.roots]
        realiser = Realiser(unblock_signs(realiser.grammar, names), root_names)
    aligner = GoldAligner(realiser.grammar, graph, final_rules, placeholder)
    uses = [
        (template.tree, entry_names)
        for template in templates
        for entry_names, count in Counter(use.entries for use in template.uses).items()
        for _ in range(min(count, _MAX_REPEATS))
    ]
    sample = uses[:: 1 + len(uses) // _MAX_SENTENCES]
    sentences = [sentence for use in sample if (sentence := aligner.align_tree(*use))]
    substitutes = [find_substitute(plain_realiser, sentence) for sentence in sentences]
    sentences += filter(None, (aligner.align_tree(*use) for use in substitutes if use))
    inventory = _build_inventory(plain_realiser, graph, sentences, names, final_rules)
    components = BeamComponents.create(realiser, inventory, None)
    examples = ExampleSet()
    lookup = realiser.lexical.lookup
    collector = StepExampleCollector(components.builder, components.forms, examples, final_rules)
    for sentence in sentences:
        realiser.grammar.context.start_input()
        components.chart.set_input(sentence.semantics)
        components.graph.read(sentence.semantics)
        lookup.set_input(sentence.semantics)
        _add_tagging_examples(realiser, components, sentence, examples)
        collector.add_examples(sentence)
        examples.end_sentence()
    weights = bytes(examples.train_weights())
    return pack_sections({"inventory": marshal.dumps(tuple(inventory)), "weights": weights})


def _build_inventory(
    realiser: Realiser,
    graph: InputGraph,
    sentences: list[GoldSentence],
    blocked_signs: set[str],
    final_rules: Sequence[Rule],
) -> Inventory:
    nodes = [*iterate_nodes(sentence.tree) for sentence in sentences]
    chain_counts = Counter(node.chain for node in nodes if isinstance(node, GoldWord))
    chain_ids = {chain: index for index, (chain, _) in enumerate(chain_counts.most_common())}
    vacuous_words: dict[int, dict[int, set[int]]] = {}
    for sentence in sentences:
        graph.read(sentence.semantics)
        for node in iterate_nodes(sentence.tree):
            if isinstance(node, GoldWord) and not node.entry.relations:
                words = vacuous_words.setdefault(graph.get_sort_hash(node.anchor), {})
                entry_id = realiser.grammar.lexicon.get_entry_id(node.entry)
                words.setdefault(entry_id, set()).add(chain_ids[node.chain])
    return Inventory(
        _measure_chart_size(realiser, sentences),
        list(chain_ids),
        {},
        {
            sort: [(entry_id, tuple(sorted(ids))) for entry_id, ids in words.items()]
            for sort, words in vacuous_words.items()
        },
        blocked_signs,
        _find_joining_labels(nodes, {rule.label for rule in final_rules}),
        _is_fragment_test_reliable(realiser, sentences),
    )


def _is_fragment_test_reliable(realiser: Realiser, sentences: list[GoldSentence]) -> bool:
    """Return False if most of the `sentences` that seem to lack a root supplier are generable."""
    balance = 0
    for sentence in sentences[:: 1 + len(sentences) // _FRAGMENT_SAMPLE_SIZE]:
        with contextlib.suppress(InputError, UnrealisableError):
            task = realiser.start_task(sentence.semantics.original, ResourceLimiter())
            if task.lacks_root_supplier():
                balance += -1 if is_generable(realiser, sentence) else 1
    return balance >= 0


def _find_joining_labels(nodes: list[GoldNode], final_labels: set[int]) -> set[int]:
    balances: Counter[int] = Counter()
    for node in nodes:
        if isinstance(node, GoldPhrase) and node.alignment and len(node.daughters) == 2:
            *_, word = iterate_nodes(node.daughters[0])
            ends_sentence = isinstance(word, GoldWord) and not final_labels.isdisjoint(word.chain)
            balances[node.rule.label] += 1 if ends_sentence else -1
    return {label for label, balance in balances.items() if balance > 0}


def _measure_chart_size(realiser: Realiser, sentences: list[GoldSentence]) -> float:
    """Return the passive edges per EP that the plain chart builds on a sample of `sentences`."""
    counters, ep_count = realiser.chart_counters, 1
    initial_count = counters.passive_count
    for sentence in sentences[:: 1 + len(sentences) // _CHART_SAMPLE_SIZE]:
        limiter = ResourceLimiter(megabytes=_CHART_SAMPLE_MEGABYTES)
        with contextlib.suppress(InputError, UnrealisableError):
            realiser.start_task(sentence.semantics.original, limiter).build_forest()
            ep_count += len(sentence.semantics.mrs.predications)
    return (counters.passive_count - initial_count) / ep_count


def _add_tagging_examples(
    realiser: Realiser, components: BeamComponents, sentence: GoldSentence, examples: ExampleSet
) -> None:
    gold, generic_entries = set(), {}
    for node in iterate_nodes(sentence.tree):
        if isinstance(node, GoldWord):
            gold.add((node.entry.name, components.forms.chain_ids[node.chain], node.anchor))
            if node.entry.is_generic:
                generic_entries[node.entry] = Derivation(node.entry, (), (node.entry.words,))
        elif node.alignment:
            anchor = components.graph.find_head_index(compute_cover(node.alignment))
            gold.add((node.rule.name, RULE_CHAIN_ID, anchor))
    generic_words = [(leaf, entry.relations) for entry, leaf in generic_entries.items()]
    lookup = realiser.lexical.lookup
    components.tagger.score_candidates(lookup.find_entries(), generic_words, lookup.find_rules())
    components.tagger.add_examples(examples, gold)

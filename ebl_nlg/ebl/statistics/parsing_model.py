"""The parser's scoring model and pruning policies, from the counts of a subgrammar.

Templates are generation trees, and a grammar may parse with other rules, such as those that attach
punctuation as words. So a subgrammar also counts the parse trees that its corpus came with. A key
of those counts is an entry's name, or a local tree written as its rule and daughters, where `^` is
the rule above the top node and `:type` a word of that lexical type.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.chart.udf import iterate_udf_nodes
from ebl_nlg.ebl.statistics.counts import TrainingCounts
from ebl_nlg.ebl.statistics.generation_model import GenerationStatistics
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.ebl.templates import Tree, iterate_subtrees
from ebl_nlg.grammar.grammar import Grammar

_ROOT_NAME, _TYPE_PREFIX = "^", ":"
# For each pruned search, the maximum surprisal of a local tree and the beam width, in nats.
_PRUNING_THRESHOLDS = ((6.0, 8.0), (100.0, 16.0))


def build_parsing_model(
    subgrammar: Subgrammar, grammar: Grammar
) -> tuple[ScoringModel, list[PruningPolicy]]:
    """Return the model that orders readings, and pruning policies with the narrowest first.

    If `subgrammar` has no `parse_counts`, its whole templates are counted instead.
    """
    counts = _convert_to_labels(
        subgrammar.parse_counts or Counter(_extract_template_keys(subgrammar)), grammar
    )
    statistics = GenerationStatistics(counts, len(grammar.rules))
    return statistics.model, [
        statistics.build_policy(max_local_cost, beam)
        for max_local_cost, beam in _PRUNING_THRESHOLDS
    ]


def extract_count_keys(udf: str, grammar: Grammar) -> Iterator[str]:
    """Yield the count key of each entry and each local tree of the derivation `udf`."""
    open_nodes = [[_ROOT_NAME]]
    for node in iterate_udf_nodes(udf):
        if node is not None:
            open_nodes.append([_ROOT_NAME if node.is_root else node.name])
        elif len(open_nodes) > 1:
            name, *daughters = open_nodes.pop()
            if name == _ROOT_NAME:
                open_nodes[-1] += daughters
            elif daughters:
                yield " ".join([name, *daughters[:2]])
                open_nodes[-1].append(name)
            else:
                entry = grammar.lexicon.find_entry(name)
                yield from [name] if entry else []
                open_nodes[-1].append(_TYPE_PREFIX + (entry.type if entry else ""))
    if open_nodes[0][1:]:
        yield " ".join(open_nodes[0][:2])


def _extract_template_keys(subgrammar: Subgrammar) -> Iterator[str]:
    def get_name(tree: Tree) -> str:
        return _TYPE_PREFIX + tree if isinstance(tree, str) else str(tree[0])

    for template in subgrammar.templates:
        nodes = [
            node
            for node in iterate_subtrees((_ROOT_NAME, template.tree))
            if not isinstance(node, str)
        ]
        for use in template.uses if template.kind == "whole" else ():
            yield from use.entries
            yield from (" ".join([get_name(node), *map(get_name, node[1:3])]) for node in nodes)


def _convert_to_labels(counts: Mapping[str, int], grammar: Grammar) -> TrainingCounts:
    """Return `counts` by label, without the keys that `grammar` does not define."""
    labels = {rule.name: rule.label for rule in grammar.rules} | {_ROOT_NAME: ROOT_LABEL}
    type_ids = grammar.context.signature.type_ids
    label_counts = TrainingCounts()
    for key, count in counts.items():
        names = key.split()
        for name in names:
            if name.startswith(_TYPE_PREFIX) and name[1:] in type_ids:
                labels[name] = len(grammar.rules) + type_ids[name[1:]]
        if len(names) == 1:
            label_counts.entry_counts[key] += count
        elif names and all(name in labels for name in names):
            rule, first, second, *_ = *map(labels.__getitem__, names), ABSENT_LABEL
            label_counts.local_tree_counts[rule, first, second] += count
    return label_counts

# cython: boundscheck=False, wraparound=False, infer_types=True
"""The features of the hypertagger and of the two rule-application models.

The hypertagger sees an EP, and the graph within two arcs of it.
The slot model gives the probability that a correct edge is a given daughter of a given rule. It
sees the edge's features. The step model gives the probability that a binary rule joins two correct
edges. It sees the features of both, and those of the pair.
"""

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    Cover,
    count_covered,
    covers_overlap,
    make_singleton_cover,
)
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.ebl.beam.edges import BeamEdge, BeamRule, WordTag
from cython.cimports.ebl_nlg.ebl.beam.graph import InputGraph, Node, pop_lowest
from cython.cimports.ebl_nlg.ebl.beam.weights import Features, add_feature, hash_text, mix

_MAX_NEIGHBOURS = cython.declare(cython.int, 6)
_MAX_UNCOVERED_NEIGHBOURS = cython.declare(cython.int, 5)


def extract_ep_features(
    graph: InputGraph, index: cython.int, features: cython.pointer[Features]
) -> cython.int:
    """Fill `features` for the EP at `index`. The first 12 ignore what its neighbours are."""
    node: cython.pointer[Node] = graph.nodes + index
    arcs: cython.uint = 0
    i: cython.int
    for i in range(node.arc_count):
        arcs += mix(node.arcs[i].label, graph.nodes[node.arcs[i].target].sort)
    features.count = 0
    add_feature(features, 1, 0, 0, 0)
    add_feature(features, 2, node.predicate, 0, 0)
    add_feature(features, 3, node.category, 0, 0)
    add_feature(features, 4, node.category, node.properties, 0)
    add_feature(features, 5, node.predicate, node.properties, 0)
    add_feature(features, 6, node.predicate, node.constant, 0)
    add_feature(features, 7, node.category, node.status, 0)
    add_feature(features, 8, node.category, node.frame, 0)
    add_feature(features, 9, node.category, arcs, 0)
    add_feature(features, 10, node.predicate, arcs, 0)
    add_feature(features, 11, node.sense, node.frame, 0)
    add_feature(features, 12, node.category, node.status, node.properties)
    for property_hash in graph.property_hashes[index][:_MAX_NEIGHBOURS]:
        add_feature(features, 13, node.category, property_hash, 0)
    _extract_neighbour_features(graph, index, features)
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _extract_neighbour_features(
    graph: InputGraph, index: cython.int, features: cython.pointer[Features]
) -> cython.void:
    """Add features of paths of one arc, then of two, until the capacity is reached."""
    nodes: cython.pointer[Node] = graph.nodes
    node: cython.pointer[Node] = nodes + index
    i: cython.int
    j: cython.int
    for i in range(min(node.arc_count, _MAX_NEIGHBOURS)):
        neighbour: cython.pointer[Node] = nodes + node.arcs[i].target
        label = node.arcs[i].label
        add_feature(features, 14, label, neighbour.category, node.category)
        add_feature(features, 15, label, neighbour.predicate, node.category)
        add_feature(features, 16, label, neighbour.properties, node.properties)
        add_feature(features, 17, label, neighbour.predicate, node.predicate)
        add_feature(features, 18, label, neighbour.sense, neighbour.status)
    for i in range(node.arc_count):
        neighbour = nodes + node.arcs[i].target
        path = mix(mix(node.category, node.arcs[i].label), neighbour.category)
        for j in range(neighbour.arc_count):
            if neighbour.arcs[j].target != index:
                distant: cython.pointer[Node] = nodes + neighbour.arcs[j].target
                add_feature(features, 19, path, neighbour.arcs[j].label, distant.category)


def compute_word_tag(word: Derivation) -> WordTag:
    spelling: cython.uint = 0
    for token in word.words[0]:
        spelling = mix(spelling, hash_text(token))
    tag: cython.uint = word.sign.label
    while word.daughters:
        word = word.daughters[0]
        tag = mix(tag, word.sign.label)
    return WordTag(tag, spelling)


def extract_edge_features(
    graph: InputGraph, edge: cython.pointer[BeamEdge], category: cython.uint
) -> cython.void:
    """Fill `edge.features`. `category` is a hash of the rule slots that the edge can fill."""
    features: cython.pointer[Features] = edge.features
    head: cython.pointer[Node] = graph.nodes + edge.head
    label, missing_count = edge.passive.label, graph.node_count - edge.width
    features.count = 1  # The first is for `set_rule_feature`.
    uncovered: cython.uint = 0
    uncovered_count: cython.int = 0
    i: cython.int
    for i in range(head.arc_count):
        neighbour: cython.pointer[Node] = graph.nodes + head.arcs[i].target
        if not covers_overlap(edge.passive.cover, make_singleton_cover(head.arcs[i].target)):
            uncovered += mix(head.arcs[i].label, neighbour.category)
            uncovered_count += 1
            if uncovered_count <= _MAX_UNCOVERED_NEIGHBOURS:
                add_feature(features, 21, head.arcs[i].label, neighbour.category, category)
                add_feature(features, 22, head.arcs[i].label, neighbour.predicate, 0)
    open_arc_count = _count_open_arcs(graph, edge)
    add_feature(features, 23, label, 0, 0)
    add_feature(features, 24, category, 0, 0)
    add_feature(features, 25, label, edge.head_word.tag, 0)
    add_feature(features, 26, category, head.properties, head.status)
    add_feature(features, 27, label, edge.first_word.tag, 0)
    add_feature(features, 28, edge.first_word.spelling, head.properties, 0)
    add_feature(features, 29, category, uncovered, 0)
    add_feature(features, 30, label, uncovered_count, open_arc_count)
    add_feature(features, 31, label, head.predicate, head.frame)
    add_feature(features, 32, category, min(missing_count, 3), open_arc_count)
    add_feature(features, 33, head.sense, head.frame, _get_size_class(edge))
    add_feature(features, 34, edge.last_word.tag, 0, 0)
    add_feature(features, 35, edge.head_word.tag, uncovered, 0)


def set_rule_feature(
    graph: InputGraph, edge: cython.pointer[BeamEdge], rule: cython.pointer[BeamRule]
) -> cython.void:
    """Set the one feature of `edge` that depends on the EPs which `rule`, or NULL, adds."""
    has_eps = rule is not cython.NULL and rule.head >= 0
    edge.features.hashes[0] = mix(20, graph.find_arc(rule.head, edge.head) + 1 if has_eps else 0)


def extract_pair_features(
    graph: InputGraph,
    rule: cython.pointer[BeamRule],
    left: cython.pointer[BeamEdge],
    right: cython.pointer[BeamEdge],
    features: cython.pointer[Features],
) -> cython.void:
    first: cython.pointer[Node] = graph.nodes + left.head
    second: cython.pointer[Node] = graph.nodes + right.head
    arc = graph.find_arc(left.head, right.head)
    is_complete = left.width + right.width + count_covered(rule.cover) == graph.node_count
    features.count = 0
    add_feature(features, 41, left.passive.label, right.passive.label, 0)
    add_feature(features, 42, left.head_word.tag, right.head_word.tag, 0)
    add_feature(features, 43, arc, is_complete, 0)
    add_feature(features, 44, arc, first.predicate, 0)
    add_feature(features, 45, arc, second.predicate, 0)
    add_feature(features, 46, arc, first.category, second.category)
    add_feature(features, 47, arc, left.passive.label, right.passive.label)
    add_feature(features, 48, first.predicate, second.predicate, 0)
    add_feature(features, 49, left.last_word.spelling, right.first_word.spelling, 0)
    add_feature(features, 50, left.last_word.tag, right.first_word.tag, 0)
    add_feature(features, 51, _get_size_class(left), _get_size_class(right), 0)
    add_feature(features, 52, arc, left.head_word.tag, right.first_word.tag)
    add_feature(features, 53, left.first_word.spelling, second.properties, arc)
    add_feature(features, 54, left.last_word.spelling, second.predicate, 0)


@cython.cfunc
@cython.exceptval(check=False)
def _get_size_class(edge: cython.pointer[BeamEdge]) -> cython.int:
    return edge.width if edge.width < 4 else min(3 + edge.width // 4, 6)


@cython.cfunc
@cython.exceptval(check=False)
def _count_open_arcs(graph: InputGraph, edge: cython.pointer[BeamEdge]) -> cython.int:
    """Return how many arcs, up to 2, leave `edge` from EPs other than its head."""
    cover: Cover = edge.passive.cover
    count: cython.int = 0
    index: cython.int
    i: cython.int
    while count < 2 and (index := pop_lowest(cython.address(cover))) >= 0:
        node: cython.pointer[Node] = graph.nodes + index
        for i in range(0 if index == edge.head else node.arc_count):
            target = make_singleton_cover(node.arcs[i].target)
            count += not covers_overlap(edge.passive.cover, target)
    return min(count, 2)

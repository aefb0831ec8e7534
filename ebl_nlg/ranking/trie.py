"""A prefix tree of a candidate list, so that a model processes each shared prefix once."""

from typing import Self

import attrs
import numpy as np

from ebl_nlg.ranking.sentences import END, EncodedSentences, IntArray


@attrs.frozen(eq=False)
class Trie:
    """Nodes are in breadth-first order. Node 0 is the empty prefix, and its word is `END`."""

    words: IntArray
    parents: IntArray
    level_ends: list[int]  # The end index of each level's nodes.
    paths: IntArray  # A column of nodes for each sentence, padded with 0.
    leaves: IntArray  # The last node of each sentence.

    @classmethod
    def from_sentences(cls, sentences: EncodedSentences) -> Self:
        lengths = sentences.lengths
        padded = np.zeros((int(lengths.max()) + 1, len(sentences)), np.int64)  # One row per level.
        padded[1:].T[np.arange(len(padded) - 1) < lengths[:, None]] = sentences.tokens
        order = np.lexsort(padded[::-1])
        padded = padded.take(order, 1)
        is_present = padded != END
        is_present[0] = True
        # In sorted order, a sentence adds nodes from its first difference with its predecessor.
        is_new_node = is_present.copy()
        is_new_node[:, 1:] &= np.logical_or.accumulate(padded[:, 1:] != padded[:, :-1])
        counts = is_new_node.cumsum().reshape(is_new_node.shape)
        nodes = (counts - 1) * is_present
        paths = nodes.take(order.argsort(), 1)
        flat_indices = is_new_node.ravel().nonzero()[0]
        return cls(
            words=padded.take(flat_indices),
            parents=nodes.take(flat_indices - len(sentences)),
            level_ends=counts[:-1, -1].tolist(),
            paths=paths,
            leaves=paths.max(axis=0),
        )

"""The log-likelihood of sentences under hierarchical softmax."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats, Key

_WORDS_AT_ONCE = 4096


class _Tree:
    def __init__(self, merges: Array, nodes: Floats) -> None:
        self._slots, self._nodes, self._root = np.argsort(merges), nodes, len(merges)

    def log_probabilities(self, hidden: Floats, words: Array) -> Array:
        """Of each word given its row of ``hidden``. All climb to the root together."""
        totals, at = np.zeros(len(words)), words.copy()
        while len(rows := np.flatnonzero(at != self._root)):
            merge, side = np.divmod(self._slots[at[rows]], 2)
            at[rows] = self._root // 2 + 1 + merge
            scores = np.einsum("ij,ij->i", hidden[rows], self._nodes[self._root - at[rows]])
            totals[rows] -= np.logaddexp(0, scores * (2 * side - 1))
        return totals


def _word_scores(model: Any, tree: _Tree, ids: Array, owners: Array) -> Array:
    """``owners`` numbers the sentence of each word."""
    words, places = np.unique(ids, return_inverse=True)
    inputs, scores = model.input_vectors(words), np.zeros(len(ids))
    reach = min(model.window, np.bincount(owners).max(initial=1) - 1)
    for first in range(0, len(ids), _WORDS_AT_ONCE):
        block = np.arange(first, min(first + _WORDS_AT_ONCE, len(ids)))
        sums, sizes = np.zeros((len(block), inputs.shape[1]), np.float32), np.zeros(len(block))
        for offset in (*range(-reach, 0), *range(1, reach + 1)):
            centres = block[(block + offset >= 0) & (block + offset < len(ids))]
            centres = centres[owners[centres + offset] == owners[centres]]
            context = inputs[places[centres + offset]] * model.offset_weights([offset])
            if model.sg:
                scores[centres] += tree.log_probabilities(context, ids[centres])
            else:
                sums[centres - first] += context
                sizes[centres - first] += 1
        if not model.sg:
            sums /= np.maximum(sizes, 1)[:, None] if model.cbow_mean else 1
            scores[block] = tree.log_probabilities(sums, ids[block])
    return scores


def score(
    self: Any,
    sentences: Iterable[Iterable[Key]],
    total_sentences: int = 1_000_000,
    chunksize: int = 100,
    queue_factor: int = 2,
    report_delay: float = 1,
) -> Floats:
    """Each sentence's log-likelihood, over full windows of its known words. It needs ``hs=1``."""
    self._require_vocabulary()
    if not self.hs:
        raise RuntimeError("score needs hierarchical softmax: train with hs=1")
    tree, rows = _Tree(self._current_tree(), self._output_tables()[1]), self.wv.key_to_index
    remaining = islice(sentences, int(total_sentences))
    scores: list[Array] = [np.zeros(0)]
    while batch := [[rows[k] for k in each if k in rows] for each in islice(remaining, 1000)]:
        ids = np.array([row for sentence in batch for row in sentence], np.intp)
        owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))
        scores.append(np.bincount(owners, _word_scores(self, tree, ids, owners), len(batch)))
    return np.concatenate(scores).astype(np.float32)

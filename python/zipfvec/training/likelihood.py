"""What a trained word2vec model predicts: the likely words, and the likelihood of sentences."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._types import Array, Floats, Key
from zipfvec.training.model import WordModel
from zipfvec.training.progress import logger
from zipfvec.vectors.search import top
from zipfvec.zipf import keep_probability

_WORDS_AT_ONCE = 4096


def context_offsets(model: WordModel, reach: int) -> list[int]:
    """The places within this reach that training takes context from."""
    return [*range(-reach, 0), *range(1, 0 if model.left_only else reach + 1)]


def offset_shares(model: WordModel, offsets: ArrayLike) -> Floats:
    """How much a context word counts at each offset, by ``left_only`` and ``recency``."""
    places = np.asarray(offsets, np.intp)
    shares = model.recency ** (np.abs(places).clip(1, model.window) - 1.0)
    return (shares * (places < 0 if model.left_only else 1)).astype(np.float32)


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


def _word_scores(model: WordModel, tree: _Tree, ids: Array, owners: Array) -> Array:
    """``owners`` numbers the sentence of each word."""
    words, places = np.unique(ids, return_inverse=True)
    inputs, scores = model.input_vectors(words), np.zeros(len(ids))
    reach = min(model.window, np.bincount(owners).max(initial=1) - 1)
    offsets = context_offsets(model, reach)
    for first in range(0, len(ids), _WORDS_AT_ONCE):
        block = np.arange(first, min(first + _WORDS_AT_ONCE, len(ids)))
        sums, sizes = np.zeros((len(block), inputs.shape[1]), np.float32), np.zeros(len(block))
        for offset, share in zip(offsets, offset_shares(model, offsets), strict=True):
            centres = block[(block + offset >= 0) & (block + offset < len(ids))]
            centres = centres[owners[centres + offset] == owners[centres]]
            context = inputs[places[centres + offset]] * model.offset_weights([offset])
            if model.sg:
                scores[centres] += tree.log_probabilities(context, ids[centres])
            else:
                sums[centres - first] += share * context
                sizes[centres - first] += share
        if not model.sg:
            sums /= (sizes + (sizes == 0))[:, None] if model.cbow_mean else 1
            scores[block] = tree.log_probabilities(sums, ids[block])
    return scores


def sentence_scores(model: WordModel, sentences: Iterator[Iterable[Key]]) -> Floats:
    """Under hierarchical softmax, over full windows of the known words."""
    tree, rows = _Tree(model.weights["tree"], model.weights["syn1"]), model.weights.rows
    scores: list[Array] = [np.zeros(0)]
    while batch := [[rows[k] for k in each if k in rows] for each in islice(sentences, 1000)]:
        ids = np.array([row for sentence in batch for row in sentence], np.intp)
        owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))
        scores.append(np.bincount(owners, _word_scores(model, tree, ids, owners), len(batch)))
    return np.concatenate(scores).astype(np.float32)


def _context(model: WordModel, words: list[Any]) -> tuple[list[Key], list[Key]]:
    """The known words that count, before the place of the None and after it."""
    usual = len(words) if model.left_only else len(words) // 2
    centre = words.index(None) if None in words else usual
    sides = words[:centre], [] if model.left_only else words[centre:]
    before, after = ([key for key in side if key in model.wv] for side in sides)
    is_cut = model.left_only or model.recency != 1
    return (before[-model.window :], after[: model.window]) if is_cut else (before, after)


def centre_words(model: WordModel, words: list[Any], topn: int) -> list[tuple[Key, float]] | None:
    """The likeliest words amid these, by softmax."""
    if "syn1neg" not in model.weights:
        raise RuntimeError("predict_output_word needs negative sampling or NCE")
    before, after = _context(model, words)
    if not (before or after):
        logger.warning("none of the context words is in the vocabulary")
        return None
    counts, outputs = model.weights.counts, model.weights["syn1neg"]
    offsets = [*range(-len(before), 0), *range(1, len(after) + 1)]
    context = model.input_vectors_of(before + after) * model.offset_weights(offsets)
    shares = offset_shares(model, offsets)
    scores = outputs @ (shares @ context / (shares.sum() if model.cbow_mean else 1))
    if counts.any():  # A key that was added by hand has no odds until it is trained.
        scores[(counts == 0) & (scores == 0)] = -np.inf
    odds = np.exp(scores - scores.max())
    if model.nce:  # NCE's scores are relative to the words' own frequencies.
        odds = odds * counts * keep_probability(counts, model.sample_rate)
    odds /= odds.sum()
    return [(model.weights.keys[row], float(odds[row])) for row in top(odds, topn)]

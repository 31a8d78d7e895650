"""Choosing the features of a classifier, and the word vectors that it keeps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.classifying.alphabet import ALPHABET
from zipfvec.classifying.answers import Answers
from zipfvec.classifying.tables import WIDTH, Tuning
from zipfvec.training.ranks import Ranks
from zipfvec.vectors import embedding
from zipfvec.vectors.weights import Weights

_STEPS = 12
"""A rarity is the idf in twelfths, which fits a byte."""
_MOST_FEATURES, _MOST_NUMBERS = 1 << 22, 3 << 26
_FEW_TEXTS, _FEW_OF_A_LABEL = 1000, 5
"""With fewer, even a feature that one text has is kept."""
_MOST_MEANINGS = 250_000
_MOST_EARLIER = 6
"""Earlier texts for each new one that slow a row down. With all, a small update would not take."""


class Chosen(NamedTuple):
    """Features, in the order of their rows."""

    keys: Array
    rarities: Array

    @property
    def length(self) -> float:
        """How many of them a text has, on average."""
        return float(shares_of(self.rarities).sum())


def rarities_of(shares: Array) -> Array:
    return np.rint(_STEPS * (1 - np.log(shares))).clip(1, 255).astype(np.uint8)


def shares_of(rarities: Array) -> Array:
    return np.exp(1 - rarities / _STEPS).clip(0, 1)


def most_features(labels: int) -> int:
    return min(_MOST_FEATURES, _MOST_NUMBERS // min(labels, WIDTH))


def census(texts: _core.TrainingTexts, answers: Answers, labels: int, ranks: Ranks) -> Chosen:
    """The commonest first. Texts that weigh nothing are not looked at."""
    is_counted = answers.weights > 0
    counts = ranks.sum(replace(answers, weights=is_counted.astype("f4")).counts(labels))
    is_small = sum(ranks.gathered(len(answers))) < _FEW_TEXTS
    is_precious = answers.have(counts < _FEW_OF_A_LABEL) | is_small
    own = texts.census(is_counted, is_precious, 2 if ranks.size == 1 else 1)
    counted, *columns = zip(*ranks.gathered(own), strict=True)
    keys, places = np.unique(np.concatenate(columns[0]), return_inverse=True)
    having, precious = (np.bincount(places, np.concatenate(each)) for each in columns[1:])
    merits = having + (precious > 0) * (having == 1)
    order = np.argsort(-merits, kind="stable")[: min((merits > 1).sum(), most_features(labels))]
    return Chosen(keys[order], rarities_of((having[order] + 1) / (sum(counted) + 1)))


def extended(weights: Weights, found: Chosen, added: float, labels: int) -> tuple[Chosen, Array]:
    """The features after an update with texts of that weight, and each row's pace.

    Known features keep their rarities, on which their rows depend. A row learns the more slowly,
    the more of its texts came earlier. So an update moves little that the model was sure of.
    """
    known, earlier = weights["feature_keys"], Tuning.of(weights).texts
    _, rows, places = np.intersect1d(known, found.keys, assume_unique=True, return_indices=True)
    new = np.delete(np.arange(len(found.keys)), places)
    new = new[: max(2 * most_features(labels) - len(known), 0)]
    having = np.full(len(known), 0.5)
    having[rows] += added * shares_of(found.rarities[places])
    had = min(earlier, _MOST_EARLIER * added) * shares_of(weights["rarities"])
    paces = having / (having + had)
    rarities = rarities_of(shares_of(found.rarities[new]) * added / (added + earlier))
    return (
        Chosen(np.append(known, found.keys[new]), np.append(weights["rarities"], rarities)),
        np.concatenate([np.zeros(weights["meanings"].shape[1]), paces, np.ones(len(new))]),
    )


def meanings_of(vectors: Weights | None) -> tuple[Array, Floats]:
    """The keys of the commonest words, and the rows whose mean is what ``embed`` gives."""
    if vectors is None:
        return np.zeros(0, np.uint32), np.zeros((0, 0), np.float32)
    order = np.argsort(-embedding.word_shares(vectors), kind="stable")
    keys = ALPHABET.word_keys(tuple(str(vectors.keys[row]) for row in order.tolist()))
    chosen = np.sort(np.unique(keys, return_index=True)[1])
    chosen = chosen[keys[chosen] >= 0][:_MOST_MEANINGS]
    if not len(chosen):
        raise ValueError("no key of the vectors is a word")
    rows = embedding.folded(vectors)["embeddings"][order[chosen]]
    return keys[chosen].astype(np.uint32), rows

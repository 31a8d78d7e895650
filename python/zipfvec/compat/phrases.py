"""gensim's view of phrases: functions that score, and tables by spelling that can be edited."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.io.model_file import key_tensors

JOINT = "\n"
"""Stands between a phrase's tokens in the core."""
_INTEGER_MARK = "\udcff\0"
"""Stands before an integer's digits there."""


def spelt_phrase(phrase: Any, delimiter: str) -> str:
    """Of the core's word or phrase."""
    return str(phrase).replace(_INTEGER_MARK, "").replace(JOINT, delimiter)


def tokens_in(phrase: str) -> list[Any]:
    tokens = phrase.split(JOINT)
    return [int(t[len(_INTEGER_MARK) :]) if t.startswith(_INTEGER_MARK) else t for t in tokens]


def core_text(key: Any) -> str:
    return key if isinstance(key, str) else f"{_INTEGER_MARK}{key}"


class Scorer(str):
    """The name of a score that the core has, which can also be called, as gensim's function."""

    __name__: str

    def __call__(
        self,
        worda_count: int,
        wordb_count: int,
        bigram_count: int,
        len_vocab: int,
        min_count: int,
        corpus_word_count: int,
    ) -> float:
        chance = worda_count * wordb_count
        if not chance or (self == "npmi" and bigram_count < max(min_count, 1)):
            return -math.inf
        if self == "npmi":
            surprise = math.log(corpus_word_count / bigram_count)
            return math.log(bigram_count * corpus_word_count / chance) / surprise
        scale = len_vocab if self == "default" else corpus_word_count
        return (bigram_count - min_count) / chance * scale

    def __reduce__(self) -> tuple[Any, ...]:
        return scorer_of, (str(self),)


SCORERS = {
    "original_scorer": Scorer("default"),
    "npmi_scorer": Scorer("npmi"),
    "word2phrase": Scorer("word2phrase"),
}
for _name, _scorer in SCORERS.items():
    _scorer.__name__ = _name


def scorer_of(scoring: Any) -> Any:
    """The Scorer for a name, or for gensim's own function. Anything else as it is."""
    if getattr(scoring, "__module__", None) == "gensim.models.phrases":
        return SCORERS.get(scoring.__name__, scoring)
    return next((scorer for scorer in SCORERS.values() if scorer == scoring), scoring)


def _readings(
    spelling: str, delimiter: str, connectors: Collection[str]
) -> Iterator[tuple[str, ...]]:
    """Each way to read it as a word, any connectors, and a word."""

    def endings(rest: str) -> Iterator[tuple[str, ...]]:
        if rest not in connectors:
            yield (rest,)
        for connector in connectors:
            if rest.startswith(connector + delimiter) and connector + delimiter:
                for ending in endings(rest[len(connector) + len(delimiter) :]):
                    yield connector, *ending

    cut = 0
    while 0 < (cut := spelling.find(delimiter, cut + 1)) < len(spelling):
        if spelling[:cut] not in connectors:
            for ending in endings(spelling[cut + len(delimiter) :]):
                yield spelling[:cut], *ending


def phrases_by_reading(
    scores: Mapping[str, float], delimiter: str, connectors: Iterable[str]
) -> dict[str, Array]:
    """The tensors of a FrozenPhrases that joins whatever spells one of these phrases."""
    between = frozenset(connectors)
    found = {
        JOINT.join(reading): score
        for spelling, score in scores.items()
        for reading in _readings(spelling, delimiter, between)
    }
    return key_tensors(list(found)) | {"scores": np.array(list(found.values()), float)}


def counts_by_reading(
    vocab: Mapping[str, int], tokens: int, delimiter: str, connectors: Iterable[str]
) -> dict[str, Array]:
    """The tensors of a Phrases with this ``vocab``.

    The core pools the counts of all that has one spelling, so how a count is shared among its
    readings does not matter, as long as each has some.
    """
    between = frozenset(connectors)
    counted = {key: int(count) for key, count in vocab.items() if count > 0 and key not in between}

    def pairs_of(spelling: str) -> list[tuple[str, ...]]:
        readings = _readings(spelling, delimiter, between)
        return [each for each in readings if each[0] in counted and each[-1] in counted]

    parts = {word for key in counted for each in pairs_of(key) for word in (each[0], each[-1])}
    rows = {word: row for row, word in enumerate(sorted(between, key=utf8))}
    counts, pairs = Counter[int](), []
    for key, count in counted.items():
        readings = pairs_of(key)
        readings = ([(key,)] * (key in parts or not readings) + readings)[:count]
        for number, (*left, last) in enumerate(readings):
            share = 1 if number else count - len(readings) + 1
            row = rows.setdefault(last, len(rows))
            if left:
                pairs.append((rows.setdefault(JOINT.join(left), len(rows)), row, share))
            else:
                counts[row] = share
    return key_tensors(list(rows)) | {
        "counts": np.array([counts[row] for row in range(len(rows))], np.uint64),
        "pairs": np.array(pairs, np.uint64).reshape(-1, 3),
        "tokens": np.array([tokens], np.uint64),
    }


def utf8(key: Any) -> bytes:
    return core_text(key).encode("utf-8", "surrogateescape")

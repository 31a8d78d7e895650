"""The training texts' labels, as numbers."""

from array import array
from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec._warnings import warn
from zipfvec.corpus.ids import speller
from zipfvec.corpus.labelled import Labelled
from zipfvec.training.ranks import Ranks

_LEAST_WEIGHT, _MOST_AMONG_FEW, _MOST_WEIGHT = 1e-9, 10, 100
"""In usual texts. One that outweighed all others would leave them no rate to learn at."""


@dataclass(frozen=True)
class Answers:
    """Each text has the labels whose ``numbers`` lie before its end, and after the last text's."""

    numbers: Array
    ends: Array
    weights: Floats

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def sizes(self) -> Array:
        return np.diff(self.ends, prepend=0)

    def counts(self, labels: int) -> Array:
        """The total weight of each label's texts."""
        return np.bincount(self.numbers, np.repeat(self.weights, self.sizes), labels).astype(float)

    def have(self, flags: Array) -> Array:
        """Whether each text has a label that is flagged."""
        found = np.zeros(len(self), bool)
        found[np.searchsorted(self.ends, np.flatnonzero(flags[self.numbers]), "right")] = True
        return found

    def table(self, texts: Array, labels: int) -> Array:
        """For each of these texts, whether it has each label."""
        found = np.zeros((len(texts), labels), bool)
        for row, text in enumerate(texts.tolist()):
            found[row, self.numbers[self.ends[text - 1] if text else 0 : self.ends[text]]] = True
        return found

    def without(self, texts: Array) -> "Answers":
        """The flagged texts keep their places, but weigh nothing."""
        return replace(self, weights=np.where(texts, np.float32(0), self.weights))

    def followed_by(self, numbers: Array) -> "Answers":
        """Further texts, each of one label and of weight 1."""
        ends = len(self.numbers) + np.arange(1, len(numbers) + 1)
        pairs = (self.numbers, numbers), (self.ends, ends), (self.weights, np.ones(len(numbers)))
        return Answers(*(np.append(own, more.astype(own.dtype)) for own, more in pairs))


class Gatherer:
    """Collects the labels of batch after batch."""

    def __init__(self) -> None:
        self.has_lists = False
        self._seen: dict[Any, int] = defaultdict(count().__next__)
        self._numbers, self._sizes, self._weights = array("I"), array("I"), array("d")

    def add(self, batch: Labelled) -> None:
        self.has_lists |= batch.has_lists
        labels = chain.from_iterable(batch.labels) if batch.has_lists else batch.labels
        self._numbers.extend(map(self._seen.__getitem__, labels))
        self._sizes.extend(map(len, batch.labels) if batch.has_lists else [1] * len(batch.labels))
        self._weights.frombytes(batch.weights.tobytes())

    def finish(
        self, known: Sequence[Any], unit: float | None, ranks: Ranks
    ) -> tuple[list[Any], Answers, float]:
        """All ranks' labels, the ``known`` first; the answers; and the weight that counts 1."""
        rows, weights = dict.fromkeys(known), np.asarray(self._weights)
        own = [label.item() if isinstance(label, np.generic) else label for label in self._seen]
        own = list(map(speller(known), own))
        new = [label for label in dict.fromkeys(chain(*ranks.gathered(own))) if label not in rows]
        with suppress(TypeError):
            new = sorted(new)
        labels = [*known, *new]
        places = {label: place for place, label in enumerate(labels)}
        numbers = np.array([places[label] for label in own], np.uint32)[np.asarray(self._numbers)]
        _warn_of_joined(new, places)
        most: float = _MOST_WEIGHT
        if unit is None:
            most = min(most, max(sum(ranks.gathered(len(weights))) / 2, _MOST_AMONG_FEW))
            unit = _unit(weights, most, ranks)
        counted = (weights.clip(_LEAST_WEIGHT * unit, most * unit) / unit).astype(np.float32)
        return labels, Answers(numbers, np.cumsum(self._sizes, dtype=np.int64), counted), unit


def _unit(weights: Array, most: float, ranks: Ranks) -> float:
    """The mean weight, where none counts as more than ``most`` times that mean."""
    texts = sum(ranks.gathered(len(weights)))
    unit = max(ranks.gathered(float(weights.max(initial=0))))
    while texts:
        share = sum(ranks.gathered(float((weights / unit).clip(0, most).sum()))) / texts
        unit *= share
        if share > 0.999:
            break
    return unit or 1.0


def _warn_of_joined(new: list[Any], labels: Container[Any]) -> None:
    for label in (label for label in new if isinstance(label, str)):
        for between in "|;,":
            if between in label and all(part.strip() in labels for part in label.split(between)):
                return warn(
                    f"{label!r:.60} is taken for one label: if it is several, give lists, or "
                    f"{between!r} as the label separator"
                )
    return None

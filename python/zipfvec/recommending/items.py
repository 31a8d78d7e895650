"""All that is learnt about the items, kept in step with the model's keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from zipfvec._types import Array, Key
from zipfvec.corpus.events import respelt
from zipfvec.recommending.pairs import Pairs
from zipfvec.recommending.scoring import Scorer
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.lookup import key_list
from zipfvec.vectors.rearranging import earlier_rows, moved
from zipfvec.vectors.weights import Weights

_MOST_REMEMBERED = 5_000_000


class Items:
    """``remembered`` has the rows of the latest sessions' items, with -1 after each session."""

    def __init__(self, weights: Weights, workers: int) -> None:
        self.weights, self.workers = weights, workers
        self.tags: dict[Key, list[Any]] = {}
        self.pairs, self.remembered = Pairs.blank(len(weights)), np.zeros(0, np.int32)
        self._keys = list(weights.keys)

    def follow_keys(self) -> None:
        if self._keys == self.weights.keys:
            return
        earlier = earlier_rows(self._keys, self.weights.keys, renames=True)
        later = np.full(len(self._keys) + 1, -1, np.int32)
        later[earlier[earlier >= 0]] = np.flatnonzero(earlier >= 0)
        pairs, ids = (
            Pairs(moved(self.pairs.partners, earlier, -1), moved(self.pairs.weights, earlier)),
            self.remembered,
        )
        if not np.array_equal(later[:-1], np.arange(len(self._keys))):
            pairs.partners, ids = later[pairs.partners], later[ids][(ids < 0) | (later[ids] >= 0)]
            self.tags = {key: tags for key, tags in self.tags.items() if key in self.weights.rows}
        self.pairs, self.remembered, self._keys = pairs, ids, list(self.weights.keys)

    def take(self, ids: Array) -> None:
        """Count the pairs of some sessions, and remember them."""
        self.follow_keys()
        self.pairs.add(ids, self.workers)
        self.remembered = np.append(self.remembered, ids[-_MOST_REMEMBERED:])[-_MOST_REMEMBERED:]
        self.weights.touch()

    def recalled(self, events: int, random: np.random.Generator) -> list[list[Key]]:
        """Some of the remembered sessions, with about this many items."""
        self.follow_keys()
        ends = np.append(-1, np.flatnonzero(self.remembered < 0))
        chosen = random.permutation(len(ends) - 1)
        chosen = chosen[np.diff(ends)[chosen].cumsum() <= events]
        spans = (self.remembered[ends[n] + 1 : ends[n + 1]].tolist() for n in chosen)
        return [[self._keys[row] for row in rows] for rows in spans]

    def add(self, tags: Mapping[Key, Any]) -> None:
        """Give items their tags. One that nobody has bought gets rows like those with its tags."""
        weights = self.weights
        given = {
            respelt(k, weights.rows): list(dict.fromkeys(key_list(t))) for k, t in tags.items()
        }
        weights.append([key for key in given if key not in weights.rows])
        self.tags |= given
        self.start(weights.counts == 0)

    def start(self, is_new: Array) -> None:
        """Zeros would not do: most trained items score below zero."""
        weights = self.weights
        if is_new.any():
            shared = Tags(weights.keys, self.tags)
            for name in ("vectors", "syn1neg"):
                table = np.require(weights[name], requirements="W")
                table[is_new] = shared.guessed(table, is_new)
                weights.put(**{name: table})
        weights.touch()

    @property
    def scorer(self) -> Scorer:
        def made() -> Scorer:
            self.follow_keys()
            weights = self.weights
            tables = weights["vectors"], weights["syn1neg"], weights.counts
            return Scorer(*tables, self.pairs, Tags(weights.keys, self.tags), self.workers)

        return self.weights.cached("scorer", made)

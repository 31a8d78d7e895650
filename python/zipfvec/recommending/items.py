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
from zipfvec.vectors.rearranging import earlier_rows
from zipfvec.vectors.weights import Weights


class Items:
    def __init__(self, weights: Weights, workers: int, pairs: Pairs | None = None) -> None:
        self.weights, self.workers = weights, workers
        self.tags: dict[Key, list[Any]] = {}
        self._pairs, self._keys = pairs or Pairs.blank(len(weights)), list(weights.keys)

    @property
    def pairs(self) -> Pairs:
        """They follow any change of the keys."""
        if self._keys != self.weights.keys:
            self._pairs = self._pairs.rearranged(earlier_rows(self._keys, self.weights.keys, True))
            self._keys = list(self.weights.keys)
            self.tags = {key: tags for key, tags in self.tags.items() if key in self.weights.rows}
        return self._pairs

    def count_pairs(self, ids: Array) -> None:
        self.pairs.add(ids, self.workers)
        self.weights.touch()

    def add(self, tags: Mapping[Key, Any]) -> None:
        """Give items their tags. One that nobody has bought gets rows from those with its tags."""
        weights = self.weights
        given = {
            respelt(k, weights.rows): list(dict.fromkeys(key_list(t))) for k, t in tags.items()
        }
        weights.append([key for key in given if key not in weights.rows])
        self.tags |= given
        is_new = weights.counts == 0
        if is_new.any():
            shared = Tags(weights.keys, self.tags)
            for name in ("vectors", "syn1neg"):
                table = np.require(weights[name], requirements="W")
                table[is_new] = shared.guessed(table, ~is_new)[is_new]
                weights.put(**{name: table})
        weights.touch()

    @property
    def scorer(self) -> Scorer:
        def made() -> Scorer:
            weights, pairs = self.weights, self.pairs
            tables = weights["vectors"], weights["syn1neg"], weights.counts
            return Scorer(*tables, pairs, Tags(weights.keys, self.tags), self.workers)

        return self.weights.cached("scorer", made)

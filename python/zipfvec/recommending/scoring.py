"""An item's score after a history: a weighted sum of terms. docs/recommending.md lists them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.recommending.histories import Histories, Sparse
from zipfvec.recommending.pairs import Pairs
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.search import weighted_sums

Blend: TypeAlias = Mapping[str, float]
"""The weight of each term. One that is left out has none."""

NEVER = -1e30
SPANS = {"last": (1.0, 1), "recent": (0.7, 10), "long": (0.95, 40)}
"""Three views of a history: how fast its items fade, and how many count."""
DENSE = [f"{way} {span}" for way in ("forward", "reverse") for span in SPANS]
SPARSE = ["pairs recent", "pairs long", "pairs plain", "tags recent", "tags long"]
REPEATS = ["again", "again often", "again soon", "again at once"]
TERMS = [*DENSE, "count", *SPARSE, *REPEATS]
_NO_TABLE = Sparse(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))


@dataclass
class Scorer:
    inputs: Floats
    outputs: Floats
    counts: Array
    pairs: Pairs
    tags: Tags
    workers: int

    def __post_init__(self) -> None:
        self._log_counts = np.log(np.maximum(self.counts, 1), dtype=np.float32)
        self._pairs = self.pairs.table

    def _means(self, histories: Histories, term: str) -> tuple[Floats, Floats]:
        """A dense term's queries, and the rows that they meet."""
        way, span = term.split()
        own, met = (self.inputs, self.outputs)[:: 1 if way == "forward" else -1]
        starts, rows, weights = histories.weighted(*SPANS[span], is_mean=True)
        return weighted_sums(own, rows, weights, starts[1:]), met

    def _sparse(self, histories: Histories, term: str) -> tuple[Sparse, Sparse, float]:
        """What is asked, the table that it is multiplied by, and the knee of its logarithm."""
        kind, _, span = term.partition(" ")
        if kind == "tags":
            asked = histories.weighted(*SPANS[span], is_mean=True)
            return self.tags.profiles(asked), self.tags.items, 0
        if kind == "pairs":
            asked = histories.weighted(*SPANS.get(span, SPANS["recent"]))
            asked.values[:] /= np.sqrt(np.maximum(self.counts[asked.columns], 1))
            return asked, self._pairs, 0 if span == "plain" else 0.05
        if span == "soon" or span == "at once":
            return histories.weighted(*SPANS["recent" if span == "soon" else "last"]), _NO_TABLE, 0
        bought = histories.weighted(1, math.inf).merged(len(self.counts))
        return (
            (bought, _NO_TABLE, 1)
            if span
            else (bought._replace(values=bought.values**0), _NO_TABLE, 0)
        )

    def _ranked(
        self, histories: Histories, blend: Blend, topn: int, allowed: Array | None, explains: bool
    ) -> tuple[Array, Floats, Floats]:
        biases = np.float32(blend.get("count", 0)) * self._log_counts
        if allowed is not None:
            biases = np.where(allowed, biases, np.float32(NEVER))
        dense = []
        for terms in (DENSE[: len(SPANS)], DENSE[len(SPANS) :]):
            if parts := [(blend[t], *self._means(histories, t)) for t in terms if blend.get(t)]:
                queries = sum(np.float32(weight) * means for weight, means, _ in parts)
                dense.append((np.asarray(queries), parts[0][2]))
        sparse = [
            (*self._sparse(histories, term), blend.get(term, 0))
            for term in SPARSE + REPEATS
            if explains or blend.get(term)
        ]
        topn = min(topn, len(self.counts))
        return _core.rank_items(len(histories), biases, dense, sparse, topn, explains, self.workers)

    def best(
        self, histories: Histories, blend: Blend, topn: int, allowed: Array | None = None
    ) -> tuple[Array, Floats]:
        """Each history's best rows and their scores. -1 stands where there are too few."""
        return self._ranked(histories, blend, topn, allowed, False)[:2]

    def explained(
        self, histories: Histories, blend: Blend, answers: Array, topn: int
    ) -> tuple[Array, Floats]:
        """For each history whose answer is among the best: its place, and all their TERMS."""
        rows, _, sparse = self._ranked(histories, blend, topn, None, True)
        found, places = np.nonzero((rows == answers[:, None]) & (rows >= 0))
        rows = np.where(rows < 0, rows[:, :1], rows)[found]
        means = [self._means(histories, term) for term in DENSE]
        dense = np.empty((*rows.shape, len(DENSE)), np.float32)
        for at, (history, items) in enumerate(zip(found, rows, strict=True)):
            for way in (slice(len(SPANS)), slice(len(SPANS), None)):
                queries = np.array([each[history] for each, _ in means[way]])
                dense[at, :, way] = means[way][0][1][items] @ queries.T
        return places, np.dstack([dense, self._log_counts[rows], sparse[found]])

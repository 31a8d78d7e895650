"""An item's score after a history: a weighted sum of terms. docs/recommending.md lists them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats
from zipfvec.recommending import items
from zipfvec.recommending.histories import Histories, Sparse
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.weights import Weights

Blend: TypeAlias = Mapping[str, float]
"""The weight of each term. One that is left out has none."""
Span: TypeAlias = tuple[float, float]
"""A view of a history: how fast its items fade, and how many count."""

NEVER = -1e30
_LAST, _RECENT, _LONG, _ALL = (1.0, 1), (0.7, 10), (0.95, 40), (1, math.inf)
NO_TABLE = Sparse(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))


def offers_repeats(blend: Blend) -> bool:
    return blend.get("again", 0) > NEVER


def has_fitted_repeats(blend: Blend) -> bool:
    """Otherwise a repeat in the log is a doubled row, or is never offered."""
    return "again often" in blend


class Scorer:
    def __init__(self, weights: Weights, workers: int) -> None:
        items.complete(weights)
        self._inputs, self._outputs = weights["vectors"], weights["syn1neg"]
        self._counts, self._tags, self._workers = weights.counts, Tags(weights["tags"]), workers
        self._log_counts = np.log(np.maximum(self._counts, 1), dtype=np.float32)
        self._pairs = Sparse.padded(weights["partners"], weights["nearness"])

    @classmethod
    def of(cls, weights: Weights, workers: int) -> Scorer:
        watched = weights.counts, weights["vectors"], weights["syn1neg"]
        return weights.cached("scorer", lambda: cls(weights, workers), *watched)

    # Each kind of term gives what a history asks, and the table that this is multiplied by.

    def forward(self, histories: Histories, span: Span) -> tuple[Floats, Floats]:
        return histories.means(self._inputs, *span), self._outputs

    def reverse(self, histories: Histories, span: Span) -> tuple[Floats, Floats]:
        return histories.means(self._outputs, *span), self._inputs

    def pairs(self, histories: Histories, span: Span) -> tuple[Sparse, Sparse]:
        asked = histories.weighted(*span)
        asked.values[:] /= np.sqrt(np.maximum(self._counts[asked.columns], 1))
        return asked, self._pairs

    def tags(self, histories: Histories, span: Span) -> tuple[Sparse, Sparse]:
        return self._tags.profiles(histories.weighted(*span, is_mean=True)), self._tags.items

    def lately(self, histories: Histories, span: Span) -> tuple[Sparse, Sparse]:
        return histories.weighted(*span), NO_TABLE

    def often(self, histories: Histories, span: Span) -> tuple[Sparse, Sparse]:
        return histories.weighted(*span).merged(len(self._counts)), NO_TABLE

    def ever(self, histories: Histories, span: Span) -> tuple[Sparse, Sparse]:
        bought, _ = self.often(histories, span)
        return bought._replace(values=bought.values**0), NO_TABLE

    def _dense(self, histories: Histories, blend: Blend) -> list[list[tuple[Any, ...]]]:
        """For each way, the terms that count: the weight, the queries and the rows they meet."""
        ways: dict[Any, list[tuple[Any, ...]]] = {}
        for name, term in _DENSE.items():
            if weight := blend.get(name):
                ways.setdefault(term.kind, []).append(
                    (weight, *term.kind(self, histories, term.span))
                )
        return list(ways.values())

    def _ranked(
        self, histories: Histories, blend: Blend, topn: int, allowed: Array | None, explains: bool
    ) -> tuple[Array, Floats, Floats]:
        biases = np.float32(blend.get("count", 0)) * self._log_counts
        if allowed is not None:
            biases = np.where(allowed, biases, np.float32(NEVER))
        dense = [
            (np.asarray(sum(np.float32(weight) * means for weight, means, _ in way)), way[0][2])
            for way in self._dense(histories, blend)
        ]
        sparse: list[Any] = [
            (*term.kind(self, histories, term.span), term.knee, blend.get(name, 0))
            for name, term in _SPARSE.items()
            if explains or blend.get(name)
        ]
        topn = min(topn, len(self._counts))
        return _core.rank_items(
            len(histories), biases, dense, sparse, topn, explains, self._workers
        )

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
        ways = self._dense(histories, dict.fromkeys(_DENSE, 1))
        dense = np.empty((*rows.shape, len(_DENSE)), np.float32)
        for at, (history, best) in enumerate(zip(found, rows, strict=True)):
            queries = [np.array([means[history] for _, means, _ in way]) for way in ways]
            dense[at] = np.hstack([w[0][2][best] @ q.T for w, q in zip(ways, queries, strict=True)])
        return places, np.dstack([dense, self._log_counts[rows], sparse[found]])

    def pushes(self, history: Histories, blend: Blend, targets: Array) -> Floats:
        """For one history: how far each of its items lifts each target above the mean item."""
        # Each item as a history of its own gives its part of a term, but for its age and knee.
        each = Histories(np.ones(len(history.rows), np.int64), history.rows, 0 * history.ages)
        total = np.zeros((len(history.rows), len(targets)), np.float32)
        for name, term in (_DENSE | _SPARSE).items():
            if (weight := blend.get(name, 0)) <= NEVER or not weight:
                continue
            count = int(min(term.span[1], len(total)))
            shares = history.weighted(*term.span, is_mean=term.kind in _MEANS).values[:, None]
            asked, table = term.kind(self, each.latest(count), _LAST)
            if name in _DENSE:
                parts = shares * (asked @ (table[targets] - self._centres[term.kind]).T)
            else:
                parts = shares * self._sparse_at(asked, table, targets)
                sums = parts.sum(axis=0)
                counted = np.log1p(sums / term.knee) if term.knee else sums
                parts *= np.where(sums > 0, 1 if term.kind is Scorer.ever else counted, 0) / (
                    sums + (sums == 0)
                )
            total[-count:] += weight * parts
        return total

    def _sparse_at(self, asked: Sparse, table: Sparse, targets: Array) -> Floats:
        if table is not self._tags.items:
            return (asked if table is NO_TABLE else asked.times(table)).at(targets)
        # A tag may have most of the items, so the product goes by the targets' own tags.
        own = Sparse.picking(targets).times(self._tags.of_items)
        return asked.at(tags := np.unique(own.columns)) @ own.at(tags).T

    @cached_property
    def _centres(self) -> dict[Any, Floats]:
        return {
            Scorer.forward: self._outputs.mean(axis=0),
            Scorer.reverse: self._inputs.mean(axis=0),
        }


class Term(NamedTuple):
    kind: Any = None
    span: Span = _ALL
    prior: float = 0
    """Its weight for a log without held-out items, and where a fit starts."""
    knee: float = 0
    """Above this, it grows as a logarithm. With 0 it is linear."""
    is_repeat: bool = False


_MEANS = (Scorer.forward, Scorer.reverse, Scorer.tags)
_DENSE = {
    "forward last": Term(Scorer.forward, _LAST),
    "forward recent": Term(Scorer.forward, _RECENT, prior=0.7),
    "forward long": Term(Scorer.forward, _LONG),
    "reverse last": Term(Scorer.reverse, _LAST),
    "reverse recent": Term(Scorer.reverse, _RECENT, prior=0.2),
    "reverse long": Term(Scorer.reverse, _LONG),
}
_SPARSE = {
    "pairs recent": Term(Scorer.pairs, _RECENT, prior=0.7, knee=0.05),
    "pairs long": Term(Scorer.pairs, _LONG, knee=0.05),
    "pairs plain": Term(Scorer.pairs, _RECENT),
    "tags recent": Term(Scorer.tags, _RECENT, prior=1.0),
    "tags long": Term(Scorer.tags, _LONG),
    "again": Term(Scorer.ever, _ALL, is_repeat=True),
    "again often": Term(Scorer.often, _ALL, knee=1, is_repeat=True),
    "again soon": Term(Scorer.lately, _RECENT, is_repeat=True),
    "again at once": Term(Scorer.lately, _LAST, is_repeat=True),
}
TERMS = _DENSE | {"count": Term(prior=0.3)} | _SPARSE
RIVALS = {"counting pairs": {"pairs plain": 1.0, "count": 1e-6}, "commonest items": {"count": 1.0}}

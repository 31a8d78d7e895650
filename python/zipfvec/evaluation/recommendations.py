"""Next-item prediction: how often a session's last item is among those recommended before it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zipfvec._types import Doubles, Key
from zipfvec.corpus.events import respelt
from zipfvec.evaluation.scores import Z_95, Accuracy
from zipfvec.vectors.lookup import key_list


@dataclass(frozen=True)
class NextItemResult:
    """The scores of recommendations, as shares from 0 to 1.

    Attributes
    ----------
    gains : ndarray
        For each session: 1 / log2(rank + 1) of its last item, or 0 for a miss.
    recommended, items : int
        The items that were recommended at least once, and those that the model has.
    """

    gains: Doubles = field(repr=False)
    recommended: int
    items: int

    @property
    def hit_rate(self) -> float:
        """The share of sessions whose last item was recommended."""
        return float(np.mean(self.gains > 0))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `hit_rate`."""
        return Accuracy(float((self.gains > 0).sum()), len(self.gains), len(self.gains)).interval

    @property
    def ndcg(self) -> float:
        """The mean of the gains."""
        return float(self.gains.mean())

    @property
    def ndcg_interval(self) -> tuple[float, float]:
        """The 95% interval of `ndcg`."""
        half = Z_95 * float(self.gains.std()) / math.sqrt(len(self.gains))
        return max(self.ndcg - half, 0), min(self.ndcg + half, 1)

    @property
    def coverage(self) -> float:
        """The share of the model's items that were recommended at least once."""
        return self.recommended / self.items

    @property
    def coverage_interval(self) -> tuple[float, float]:
        """The 95% interval of `coverage`, with the items taken as independent."""
        return Accuracy(self.recommended, self.items, self.items).interval

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        names = "hit_rate interval ndcg ndcg_interval coverage coverage_interval"
        return {name: getattr(self, name) for name in names.split()}


def next_item(
    recommender: Any, sessions: Iterable[Iterable[Key]], topn: int = 10
) -> NextItemResult:
    """Ask for each session's last item, given those before it. Every item is ranked.

    Parameters
    ----------
    recommender : Recommender
        It should not have been trained on those last items.
    sessions : iterable of lists of items
        Those with one item are passed over. A last item that the model lacks is a miss.
    topn : int
        How many recommendations count.

    Returns
    -------
    NextItemResult

    Raises
    ------
    ValueError
        If no session has two items.
    """
    asked = [items for items in map(key_list, sessions) if len(items) > 1]
    if not asked:
        raise ValueError("no session has two items, so there is nothing to predict")
    found = recommender.recommend_batch([items[:-1] for items in asked], topn)
    ranks = [{item: rank for rank, (item, _) in enumerate(best, 1)} for best in found]
    last = [
        rank.get(respelt(items[-1], rank), math.inf)
        for rank, items in zip(ranks, asked, strict=True)
    ]
    return NextItemResult(
        1 / np.log2(np.add(last, 1)), len(set[Key]().union(*ranks)), len(recommender.wv)
    )

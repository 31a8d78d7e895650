"""Next-item prediction: how often a session's last item is among those recommended before it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from zipfvec._types import Doubles, Key
from zipfvec.corpus.ids import respelt
from zipfvec.evaluation.scores import Z_95, Accuracy
from zipfvec.vectors.lookup import key_list


@dataclass(frozen=True, repr=False)
class NextItemResult:
    """The scores of recommendations, as shares from 0 to 1.

    Attributes
    ----------
    gains : ndarray
        For each session: 1 / log2(rank + 1) of its last item, or 0 for a miss.
    recommended, items : int
        The items that were recommended at least once, and those that the model has.
    """

    gains: Doubles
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

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"NextItemResult<hit rate {self.hit_rate:.1%} ({low:.1%} to {high:.1%}), NDCG "
            f"{self.ndcg:.1%}, coverage {self.coverage:.1%}, of {len(self.gains):,} sessions>"
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        names = "hit_rate interval ndcg ndcg_interval coverage coverage_interval"
        return {name: getattr(self, name) for name in names.split()}


def next_item(
    recommender: Any, sessions: Iterable[Iterable[Key]], topn: int = 10
) -> NextItemResult:
    """Ask for each session's last item, given those before it. Every item is ranked.

    The recommender should not have been trained on those last items. A session of one item is
    passed over, and a last item that the model lacks is a miss.
    """
    return judged(
        map(key_list, sessions), recommender.wv, partial(recommender.recommend_batch, topn=topn)
    )


def judged(
    sessions: Iterable[list[Key]], items: Any, recommend: Callable[[Any], list[Any]]
) -> NextItemResult:
    asked = [each for each in sessions if len(each) > 1]
    if not asked:
        raise ValueError("no session has two items, so there is nothing to predict")
    found = recommend([each[:-1] for each in asked])
    ranks = [{item: rank for rank, (item, _) in enumerate(best, 1)} for best in found]
    answers = zip(ranks, (each[-1] for each in asked), strict=True)
    gains = 1 / np.log2([rank.get(respelt(last, rank), math.inf) + 1 for rank, last in answers])
    return NextItemResult(gains, len(set[Key]().union(*ranks)), len(items))

"""Recommendations and their reasons, as lists of items."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.recommending.given import items_in, sessions_in
from zipfvec.recommending.histories import Histories, rows_of
from zipfvec.recommending.scoring import Blend, Scorer, offers_repeats
from zipfvec.vectors.queries import Neighbours, ranked
from zipfvec.vectors.weights import Weights

_HISTORIES_AT_ONCE = 1 << 13
_TOO_MANY_FOR_CHANCE = 10


def unknown_ids(what: str, example: Any, weights: Weights) -> ValueError:
    return ValueError(
        f"the model knows no item of {what}, such as {example!r:.60}: its own are like "
        f"{weights.keys[:3]!r:.120}"
    )


def _allowed(weights: Weights, candidates: Any, exclude: Any) -> Array | None:
    if candidates is None and exclude is None:
        return None
    allowed = np.full(len(weights), candidates is None)
    allowed[rows_of(listed := items_in(candidates), weights.rows)] = True
    if len(listed) >= _TOO_MANY_FOR_CHANCE and not allowed.any():
        raise unknown_ids("the candidates", listed[0], weights)
    allowed[rows_of(exclude, weights.rows)] = False
    return allowed


def recommended(
    weights: Weights,
    blend: Blend,
    histories: Iterable[Any],
    topn: int,
    candidates: Any = None,
    exclude: Any = None,
    workers: int = -1,
) -> list[Neighbours]:
    if topn < 0:
        raise ValueError(f"topn must not be negative, not {topn}")
    scorer, allowed = Scorer.of(weights, workers), _allowed(weights, candidates, exclude)
    remaining, lists, firsts, knows_any = iter(sessions_in(histories)), [], [], False
    while some := list(islice(remaining, _HISTORIES_AT_ONCE)):
        if not offers_repeats(blend):  # Then a repeat is a doubled row.
            some = [list(dict.fromkeys(history)) for history in some]
        batch = Histories.of(some, weights.rows)
        found, scores = scorer.best(batch, blend, topn, allowed)
        if (is_empty := batch.lengths == 0).any():
            commonest = scorer.best(Histories.of([[]], {}), {"count": 1}, topn, allowed)
            found[is_empty], scores[is_empty] = commonest
        lists += ranked(weights, found, scores)
        knows_any |= len(batch.rows) > 0
        firsts += [] if knows_any else [items[0] for items in some if items]
    if not knows_any and len(firsts) >= _TOO_MANY_FOR_CHANCE:
        raise unknown_ids("any history", firsts[0], weights)
    return lists


def reasons(
    weights: Weights, blend: Blend, history: Any, targets: Array, workers: int
) -> list[Neighbours]:
    if not len((asked := Histories.of([history], weights.rows)).rows):
        return [[] for _ in targets]
    rows, owners = np.unique(asked.rows, return_inverse=True)
    pushes = np.zeros((len(rows), len(targets)))
    np.add.at(pushes, owners, Scorer.of(weights, workers).pushes(asked, blend, targets))
    order, shares = np.argsort(-pushes.T, kind="stable"), pushes.T.clip(0)
    shares = np.take_along_axis(shares / shares.sum(1, keepdims=True).clip(1e-30), order, 1)
    return ranked(weights, np.where(shares > 0, rows[order], -1), shares)

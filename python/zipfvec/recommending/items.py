"""What is kept about the items beside their vectors."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key
from zipfvec.corpus.ids import spelt_like
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.declared import KEYS, TABLES, declare
from zipfvec.vectors.weights import Weights

declare("partners", KEYS, refers_to=KEYS, fill=-1, holder="Recommender")
declare("nearness", KEYS, holder="Recommender")
declare("company", KEYS, refers_to=KEYS, fill=-1, holder="Recommender")
declare("shared", KEYS, holder="Recommender")
declare("buyers", KEYS, holder="Recommender")
declare("tags", KEYS, fill=None, holder="Recommender")
declare("remembered", refers_to=KEYS, holder="Recommender")  # Only earlier releases wrote it.

_KINDS = {"partners": "i4", "nearness": "f4", "company": "i4", "shared": "f4", "buyers": "i8"}
_NEAR = 8, 0.7, 0.5, 0
"""The farthest pair, how it fades with distance, its share backwards, and its least weight."""
_FEWEST_SHARED = 2
"""What one buyer alone had together would give that buyer away."""
_MANY_EVENTS = 5
"""Enough for a vector of some worth, even from one buyer."""
_MOST_COUNTED = 2_000_000_000


def blank(count: int) -> dict[str, Array]:
    """Only each item's commonest partners are kept, so memory is linear in the items."""
    near, shared = ((count, width) for width in ((256, 64) if count <= 100_000 else (64, 16)))
    shapes = zip(_KINDS.items(), (near, near, shared, shared, count), strict=True)
    tables = {name: np.full(shape, TABLES[name].fill, kind) for (name, kind), shape in shapes}
    return tables | {"tags": np.full(count, None)}


def complete(weights: Weights) -> None:
    if "partners" not in weights:
        weights.put(blank(len(weights)))


def require_fit(weights: Weights) -> None:
    kinds = (_KINDS | {"tags": "O"}).items()
    if any(name not in weights or weights[name].dtype != kind for name, kind in kinds) or any(
        weights[rows].shape != weights[values].shape
        for rows, values in (("partners", "nearness"), ("company", "shared"))
    ):
        raise ValueError("the items' pairs or tags are missing or malformed")


def count_company(ids: Array, is_old: Array, tables: Mapping[str, Array], workers: int) -> None:
    """Add each item's buyers, and those that it shares with others, to the tables."""
    is_first, buyers = ~_core.repeats_in(ids), tables["buyers"]
    ids, is_old = ids[is_first], is_old[is_first]
    buyers += np.bincount(ids[(ids >= 0) & ~is_old], minlength=len(buyers))
    farthest = int(np.clip(_MOST_COUNTED // (2 * len(ids) + 1), 50, 1000))
    rule, scales = (farthest, 0, 1, _FEWEST_SHARED), np.maximum(buyers, 1) ** np.float32(-0.5)
    _core.add_pairs(ids, tables["company"], tables["shared"], rule, scales, is_old, workers)


def count_near(weights: Weights, ids: Array, is_old: Array, workers: int) -> None:
    """The pairs that recommendations use. A trial needs no others."""
    complete(weights)
    partners, nearness = (weights.writable(weights[name]) for name in ("partners", "nearness"))
    _core.add_pairs(ids, partners, nearness, _NEAR, np.zeros(0, np.float32), is_old, workers)
    weights.put({"partners": partners, "nearness": nearness})


def take(weights: Weights, ids: Array, workers: int, is_old: Array | None = None) -> None:
    """Count the pairs of some sessions. -1 follows each session's rows.

    A session may start with items that are marked as counted already.
    """
    is_old = np.zeros(len(ids), bool) if is_old is None else is_old
    count_near(weights, ids, is_old, workers)
    tables = {name: weights.writable(weights[name]) for name in ("company", "shared", "buyers")}
    count_company(ids, is_old, tables, workers)
    weights.put(tables | {"unlisted": (tables["buyers"] == 1) & (weights.counts < _MANY_EVENTS)})


def take_sessions(
    weights: Weights, sessions: list[tuple[list[Key], list[Key]]], workers: int
) -> None:
    """`take` each person's new items, after those that were counted before."""
    rows = weights.rows
    pasts = [[rows[item] for item in past] for past, _ in sessions]
    news = [[*(rows[item] for item in own if item in rows), -1] for _, own in sessions]
    parts = list(chain.from_iterable(zip(pasts, news, strict=True)))
    is_old = np.repeat([True, False] * len(sessions), list(map(len, parts)))
    take(weights, np.fromiter(chain(*parts), np.int32), workers, is_old)


def add(weights: Weights, tags: Mapping[Key, Any]) -> None:
    """Give items their tags. One that nobody has bought gets rows like those with its tags."""
    complete(weights)
    given: dict[Key, list[Any]] = {}
    for key, own in zip(spelt_like(tags, weights.rows), tags.values(), strict=True):
        given[key] = list(dict.fromkeys([*given.get(key, ()), *own]))
    weights.append([key for key in given if key not in weights.rows])
    rows, lists = [weights.rows[key] for key in given], np.fromiter(given.values(), object)
    weights.put({"tags": weights.written(weights["tags"], rows, lists)})
    start(weights, (weights.counts == 0) & np.not_equal(weights["tags"], np.array(None)))


def start(weights: Weights, is_new: Array) -> None:
    """Zeros would not do: most trained items score below zero."""
    complete(weights)
    if is_new.any():
        shared, tables = Tags(weights["tags"]), {n: weights[n] for n in ("vectors", "syn1neg")}
        rows = {name: shared.guessed(table, is_new) for name, table in tables.items()}
        weights.put({name: weights.written(tables[name], is_new, rows[name]) for name in tables})

"""What is kept about the items beside their vectors."""

from collections.abc import Mapping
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


def count_company(ids: Array, tables: Mapping[str, Array], workers: int) -> None:
    """Add each item's buyers, and those that it shares with others, to the tables."""
    firsts, buyers = ids[~_core.repeats_in(ids)], tables["buyers"]
    buyers += np.bincount(firsts[firsts >= 0], minlength=len(buyers))
    farthest = int(np.clip(_MOST_COUNTED // (2 * len(ids) + 1), 50, 1000))
    rule, scales = (farthest, 0, 1, _FEWEST_SHARED), np.maximum(buyers, 1) ** np.float32(-0.5)
    _core.add_pairs(firsts, tables["company"], tables["shared"], rule, scales, workers)


def take(weights: Weights, ids: Array, workers: int) -> None:
    """Count the pairs of some sessions. -1 follows each session's rows."""
    complete(weights)
    tables = {name: weights.writable(weights[name]) for name in _KINDS}
    _core.add_pairs(ids, tables["partners"], tables["nearness"], _NEAR, np.zeros(0, "f4"), workers)
    count_company(ids, tables, workers)
    weights.put(tables | {"unlisted": tables["buyers"] == 1})


def add(weights: Weights, tags: Mapping[Key, Any]) -> None:
    """Give items their tags. One that nobody has bought gets rows like those with its tags."""
    complete(weights)
    given = dict(zip(spelt_like(tags, weights.rows), tags.values(), strict=True))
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

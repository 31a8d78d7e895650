"""What is kept about the items beside their vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key
from zipfvec.corpus.ids import respelt
from zipfvec.recommending.tags import Tags
from zipfvec.vectors.declared import KEYS, declare
from zipfvec.vectors.lookup import key_list
from zipfvec.vectors.weights import Weights

declare("partners", KEYS, refers_to=KEYS, fill=-1, holder="Recommender")
declare("nearness", KEYS, holder="Recommender")
declare("tags", KEYS, fill=None, holder="Recommender")
declare("remembered", refers_to=KEYS, holder="Recommender")

_MOST_REMEMBERED = 5_000_000


def complete(weights: Weights) -> None:
    """Only each item's commonest partners are kept, so memory is linear in the items."""
    if "partners" not in weights:
        shape = len(weights), 256 if len(weights) <= 100_000 else 64
        pairs = {"partners": np.full(shape, -1, np.int32), "nearness": np.zeros(shape, np.float32)}
        weights.put(pairs | {"tags": np.full(shape[0], None), "remembered": np.zeros(0, np.int32)})


def require_fit(weights: Weights) -> None:
    kinds = {"partners": "i4", "nearness": "f4", "tags": "O", "remembered": "i4"}
    is_wrong = any(name not in weights or weights[name].dtype != t for name, t in kinds.items())
    if is_wrong or weights["partners"].shape != weights["nearness"].shape:
        raise ValueError("the items' pairs, tags or sessions are missing or malformed")


def take(weights: Weights, ids: Array, workers: int) -> None:
    """Count the pairs of some sessions, and remember them. -1 follows each session's rows."""
    complete(weights)
    partners, nearness = (weights.writable(weights[name]) for name in ("partners", "nearness"))
    _core.add_pairs(ids, partners, nearness, workers)
    remembered = np.append(weights["remembered"], ids[-_MOST_REMEMBERED:])[-_MOST_REMEMBERED:]
    weights.put({"partners": partners, "nearness": nearness, "remembered": remembered})


def recalled(weights: Weights, events: int, random: np.random.Generator) -> list[list[Key]]:
    """Some of the remembered sessions, with about this many items."""
    remembered, keys = weights["remembered"], weights.keys
    ends = np.append(-1, np.flatnonzero(remembered < 0))
    chosen = random.permutation(len(ends) - 1)
    chosen = chosen[np.diff(ends)[chosen].cumsum() <= events]
    return [[keys[row] for row in remembered[ends[n] + 1 : ends[n + 1]].tolist()] for n in chosen]


def add(weights: Weights, tags: Mapping[Key, Any]) -> None:
    """Give items their tags. One that nobody has bought gets rows like those with its tags."""
    complete(weights)
    given = {respelt(k, weights.rows): list(dict.fromkeys(key_list(t))) for k, t in tags.items()}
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

"""Changes to the vectors and attributes of chosen keys."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zipfvec.vectors.checks import require_shapes
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.weights import Weights


def set_attribute(weights: Weights, row: int, name: str, value: Any) -> None:
    dtype = np.asarray(value).dtype if isinstance(value, (int, float, np.number)) else np.dtype("O")
    values = weights.attributes.get(name)
    if values is None:
        values = np.zeros(len(weights), dtype)
    elif not np.can_cast(dtype, values.dtype):
        values = values.astype(np.result_type(values.dtype, dtype))
    weights.put_attributes({name: weights.written(values, row, value)})


def add_vectors(
    weights: Weights,
    keys: list[Any],
    vectors: ArrayLike,
    extras: Mapping[str, Sequence[Any]],
    replace: bool,
) -> None:
    given = np.atleast_2d(np.asarray(vectors, weights["vectors"].dtype))
    if given.shape != (len(keys), weights.size) and (keys or given.size):
        raise ValueError(f"expected shape {(len(keys), weights.size)}, not {given.shape}")
    if any(len(values) != len(keys) for values in extras.values()):
        raise ValueError(f"each of the extras needs {len(keys)} values")
    taken: dict[Any, int] = {}
    for place, key in enumerate(keys):
        if replace or not (key in weights.rows or key in taken):
            taken[key] = place
    new, first = [key for key in taken if key not in weights.rows], weights.filled
    weights.reserve(len(new))  # They are named last, so that no query finds them empty.
    reserved = dict(zip(new, range(first, first + len(new)), strict=True))
    rows = [weights.rows.get(key, reserved.get(key, -1)) for key in taken]
    for name, values in extras.items():
        for row, place in zip(rows, taken.values(), strict=True):
            set_attribute(weights, row, name, values[place])
    table = weights["vectors"]
    if len(table) < len(weights):
        table = moved(table, np.arange(len(weights)))
    if taken:
        weights.put({"vectors": weights.written(table, rows, given[list(taken.values())])})
    weights.append(new)


def remove_keys(weights: Weights, keys: list[Any]) -> None:
    require_shapes(weights)
    stays = np.ones(len(weights), bool)
    for key in keys:
        if key not in weights.rows:
            raise KeyError(f"Key {key!r} not present")
        stays[weights.rows[key]] = False
    weights.keep(np.flatnonzero(stays))


def allocate(weights: Weights, types: Mapping[str, Any]) -> None:
    """Give every attribute a value for each key, and start those in ``types`` at zero."""
    fresh = {name: np.zeros(0, object if kind is str else kind) for name, kind in types.items()}
    named, rows = {**fresh, **weights.attributes}.items(), np.arange(len(weights))
    weights.put_attributes({n: moved(each, rows) for n, each in named if len(each) != len(rows)})


def resize(weights: Weights, seed: int) -> None:
    """Match the vectors to keys and a size that were edited by hand. New numbers are random."""
    shape, earlier = (len(weights), weights.size), weights["vectors"]
    weights.fit_vectors_to_keys()
    if earlier.shape != shape:
        vectors = (2 * np.random.default_rng(seed).random(shape, np.float32) - 1) / shape[1]
        kept = weights["vectors"][: shape[0], : shape[1]]
        np.copyto(vectors[: len(kept), : kept.shape[1]], kept, where=kept.any(1, keepdims=True))
        weights.put({"vectors": vectors})
    allocate(weights, {})

"""Whether weights are whole, after what users have done to them or a file has given."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from zipfvec._core import DivergenceError
from zipfvec.vectors.coded import Coded
from zipfvec.vectors.declared import DIMENSIONS, KEYS, NODES, OUTPUTS, TABLES
from zipfvec.vectors.weights import Weights


def require_shapes(weights: Weights) -> None:
    """Of the vectors and the attributes."""
    count, shape = len(weights), weights.table("vectors").shape
    if any(values.shape != (count,) for values in weights.attributes.values()):
        raise ValueError("an attribute does not have one value for each key")
    if shape != (count, weights.size):
        raise ValueError(f"{count} keys of dimension {weights.size} have vectors of shape {shape}")


def require_tables(weights: Weights) -> None:
    """Each must have the shape that its declaration gives."""
    require_shapes(weights)
    sizes: dict[Any, int] = {space: len(keys) for space, keys in weights.spaces.items()}
    sizes |= {
        KEYS: len(weights),
        OUTPUTS: (outputs := len(weights) + weights.specials),
        NODES: outputs,
    }
    if not weights.specials:  # A network's layers have widths of their own, which it checks.
        sizes[DIMENSIONS] = weights.size
    for name in set(weights.names()) - {"vectors"}:
        kind, table = TABLES[name], weights.table(name)
        shape = [sizes.get(kind.rows, len(table)), *table.shape[1:]]
        if kind.columns:
            shape[1:] = [sizes.get(kind.columns, table.shape[-1])]
        is_wrong = list(table.shape) != shape or (kind.trains and table.dtype != np.float32)
        if is_wrong and not kind.is_lock:
            raise ValueError(f"{name} should be {'float32 ' * kind.trains}of shape {tuple(shape)}")


def require_whole(weights: Weights, names: Iterable[str] = ("vectors",)) -> None:
    """The check before any file is written from these tables."""
    if weights.has_diverged:
        raise DivergenceError("the model has diverged, so nothing is saved")
    for name in () if isinstance(weights.table("vectors"), Coded) else names:
        table = weights[name] if TABLES[name].is_stored else np.zeros(0)
        is_floats = table.size and table.dtype.kind == "f"
        if is_floats and not np.isfinite([table.min(), table.max()]).all():
            raise DivergenceError("some weights are not finite, so nothing is saved")
    try:
        require_shapes(weights)
    except ValueError as error:
        raise ValueError(f"nothing is saved: {error}") from None
    rows = list(map(weights.rows.get, weights.keys))
    if len(weights.rows) != len(weights) or rows != list(range(len(weights))):
        raise ValueError(
            "nothing is saved: index_to_key and key_to_index differ, or a row has no key yet"
        )

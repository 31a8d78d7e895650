"""Weights, from a column of any type."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec.io.batches import cells_of

_DECIMAL_COMMA = re.compile(r"\s*-?(?:0|(?!\d+,\d{3}\s*$)\d+),\d+\s*")


def _number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(str(cell)) else cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def numbers_in(cells: Any) -> Array:
    """Of a list or a column. NaN stands for what is no number."""
    with suppress(TypeError, ValueError, NotImplementedError, OverflowError):
        is_arrows = hasattr(cells, "to_pylist")
        found = np.asarray(cells.cast("float64", safe=False) if is_arrows else cells, float)
        if found.ndim == 1:
            return found
    return np.array([_number(cell) for cell in cells_of(cells)], float)


def weights_in(cells: Iterable[Any], place: Callable[[int], str]) -> Array:
    """One that is negative or missing is refused."""
    own: Any = cells if hasattr(cells, "take") else list(cells)
    found = numbers_in(own)
    for row in np.flatnonzero(~(np.isfinite(found) & (found >= 0))).tolist():
        cell = next(cells_of(own[row : row + 1]))
        shown = cell.item() if isinstance(cell, np.generic) else cell
        raise ValueError(f"{place(row)} has the weight {shown!r:.40}: give a plain number, from 0")
    return found

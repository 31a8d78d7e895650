"""A model's tables of weights, in the layout that training needs."""

from __future__ import annotations

from zipfvec import _core
from zipfvec._types import Array, Floats


def copied(array: Array, rows: int | None = None) -> Floats:
    """A copy for training, with zero rows added up to ``rows``."""
    matrix = _core.new_matrix(len(array) if rows is None else rows, array.shape[1])
    matrix[: len(array)] = array
    return matrix


def as_matrix(array: Array, rows: int | None = None) -> Floats:
    """The same as ``copied``, but ``array`` itself if it will do."""
    return array if _core.is_matrix(array) and rows in (None, len(array)) else copied(array, rows)


def grown(table: Array | None, shape: _core.TableShape, workers: int) -> Floats:
    """``table`` with the rows that it lacks started."""
    if table is None:
        table = _core.new_matrix(0, shape.columns)
    matrix = as_matrix(table, shape.rows)
    shape.start(matrix, len(table), workers)
    return matrix

"""Lists of items as rows of a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec.corpus.ids import respelt
from zipfvec.recommending.given import items_in
from zipfvec.vectors.search import weighted_sums


class Sparse(NamedTuple):
    """Row i has the entries from ``starts[i]`` up to ``starts[i + 1]``."""

    starts: Array
    columns: Array
    values: Floats

    @classmethod
    def of(cls, lengths: Any, columns: Any, values: Any) -> Sparse:
        starts = np.append(0, np.cumsum(lengths, dtype=np.int64))
        return cls(starts, np.asarray(columns, np.int32), np.asarray(values, np.float32))

    @classmethod
    def padded(cls, columns: Array, values: Floats) -> Sparse:
        """From matrices with a row for each, where the column -1 stands for no entry."""
        return cls(np.arange(len(columns) + 1) * columns.shape[1], columns.ravel(), values.ravel())

    @classmethod
    def picking(cls, columns: Array) -> Sparse:
        """A row for each, with a 1 there."""
        return cls.of(np.ones(len(columns)), columns, np.ones(len(columns)))

    @property
    def owners(self) -> Array:
        """Each entry's row."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def times(self, table: Sparse) -> Sparse:
        """The product, in which a row may list a column several times."""
        sizes = np.diff(table.starts)[self.columns]
        ends = np.append(0, sizes.cumsum())
        at = np.repeat(table.starts[self.columns] - ends[:-1], sizes) + np.arange(ends[-1])
        values = table.values[at] * np.repeat(self.values, sizes)
        return Sparse(ends[self.starts], table.columns[at], values)

    def at(self, columns: Array) -> Floats:
        """These columns, in full."""
        entries, places = np.nonzero(self.columns[:, None] == columns)
        found = np.zeros((len(self.starts) - 1, len(columns)), np.float32)
        np.add.at(found, (self.owners[entries], places), self.values[entries])
        return found

    def merged(self, width: int) -> Sparse:
        """With each column once in a row."""
        cells, which = np.unique(self.owners * width + self.columns, return_inverse=True)
        lengths = np.bincount(cells // width, minlength=len(self.starts) - 1)
        return Sparse.of(lengths, cells % width, np.bincount(which, self.values, len(cells)))


def rows_of(items: Iterable[Any], rows: Mapping[Any, int]) -> list[int]:
    """An unknown item is passed over."""
    found = (rows[i] if i in rows else rows.get(respelt(i, rows)) for i in items_in(items))
    return [row for row in found if row is not None]


@dataclass(frozen=True)
class Histories:
    lengths: Array
    rows: Array
    ages: Array
    """0 for each history's latest item."""

    @classmethod
    def of(cls, histories: Iterable[Iterable[Any]], rows: Mapping[Any, int]) -> Histories:
        lists = [rows_of(history, rows) for history in histories]
        lengths = np.array(list(map(len, lists)), np.int64)
        flat = np.array([row for each in lists for row in each], np.int64)
        return cls(lengths, flat, np.repeat(lengths.cumsum(), lengths) - 1 - np.arange(len(flat)))

    def __len__(self) -> int:
        return len(self.lengths)

    def latest(self, count: int) -> Histories:
        """Of histories that have one item each."""
        return Histories(self.lengths[-count:], self.rows[-count:], self.ages[-count:])

    def weighted(self, decay: float, most: float, is_mean: bool = False) -> Sparse:
        """The ``most`` latest items, each of which weighs ``decay`` of the next."""
        kept, lengths = self.ages < most, np.minimum(self.lengths, most).astype(np.int64)
        found = Sparse.of(lengths, self.rows[kept], decay ** self.ages[kept].astype(float))
        if is_mean:
            owners = found.owners
            found.values[:] /= np.bincount(owners, found.values)[owners]
        return found

    def means(self, table: Floats, decay: float, most: float) -> Floats:
        starts, rows, weights = self.weighted(decay, most, is_mean=True)
        return weighted_sums(table, rows, weights, starts[1:])

"""A table that is held as a few bytes a row, by product quantisation."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec.vectors.deferred import Deferred
from zipfvec.vectors.search import lengths, unit

CENTROIDS = 256
PARTS = ("codes", "centroids", "scales")
"""What a file holds of a table."""
_ROWS_AT_ONCE, _SAMPLE, _ITERATIONS = 4096, 16_384, 8


def _edges(columns: int, parts: int) -> Array:
    return np.arange(parts + 1) * columns // parts


def _nearest(points: Floats, centroids: Floats) -> Array:
    if points.shape[1] == 1:
        order = np.argsort(values := centroids[:, 0])
        return order[np.searchsorted((values[order][1:] + values[order][:-1]) / 2, points[:, 0])]
    # With one more column, a product is the squared distance less a constant.
    table = np.vstack([-2 * centroids.T, np.square(centroids).sum(axis=1)])
    blocks = np.array_split(
        np.pad(points, ((0, 0), (0, 1)), constant_values=1), 1 + len(points) // 512
    )
    return np.concatenate([(block @ table).argmin(axis=1) for block in blocks])


def _centroids(points: Floats) -> Floats:
    """By k-means, on points in random order."""
    centroids = points[:CENTROIDS].copy()
    if points.shape[1] == 1 and len(points) > CENTROIDS:
        centroids[:, 0] = np.linspace(points.min(), points.max(), CENTROIDS)
    for _ in range(_ITERATIONS):
        nearest = _nearest(points, centroids)
        sizes = np.bincount(nearest, minlength=len(centroids))
        sums = np.transpose([np.bincount(nearest, column, len(sizes)) for column in points.T])
        centroids[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return centroids


class Coded(Deferred):
    """A row is a length, and a byte for each part of its direction, which names a centroid.

    A slice of it is coded too. Its ``whole`` is read-only, so the codes always say what it holds.
    """

    def __init__(self, codes: Array, centroids: Array, scales: Array) -> None:
        """``scales`` are the upper halves of float32s."""
        if codes.dtype != np.uint8 or scales.shape != codes.shape[:1]:
            raise ValueError("the compressed vectors' parts do not match")
        self.codes, self.centroids, self.scales = codes, centroids, scales
        self._numbers = centroids.astype(np.float32).T.ravel()
        self._part_of = np.repeat(
            np.arange(codes.shape[1]), np.diff(_edges(centroids.shape[1], codes.shape[1]))
        )
        self._firsts = np.arange(centroids.shape[1], dtype=np.int32) * len(centroids)
        super().__init__((len(codes), centroids.shape[1]), self._all, self._decoded, source=Coded)

    @classmethod
    def of(cls, table: Array, parts: int) -> Coded:
        count, spans = len(table), list(pairwise(_edges(table.shape[1], parts)))
        sample = unit(table[np.random.default_rng(0).permutation(count)[:_SAMPLE]]).astype(
            np.float32
        )
        books = [_centroids(sample[:, a:b]).astype(np.float16) for a, b in spans] if count else []
        codes = np.empty((count, parts), np.uint8)
        for first in range(0, count, _ROWS_AT_ONCE):
            units = unit(table[first : first + _ROWS_AT_ONCE]).astype(np.float32)
            for part, (a, b) in enumerate(spans):
                codes[first : first + len(units), part] = _nearest(
                    units[:, a:b], books[part].astype(np.float32)
                )
        scales = (lengths(table).astype(np.float32).view(np.uint32) + 0x8000) >> 16
        centroids = np.hstack(books) if count else np.zeros((1, table.shape[1]), np.float16)
        return cls(codes, centroids, scales.astype(np.uint16))

    def _decoded(self, rows: Any) -> Floats:
        directions = self._numbers.take(
            self.codes[rows].take(self._part_of, axis=-1) + self._firsts, mode="clip"
        )
        directions *= (self.scales[rows].astype(np.uint32) << 16).view(np.float32)[..., None]
        return directions

    def _all(self) -> Floats:
        table = np.empty(self.shape, np.float32)
        for first in range(0, len(table), _ROWS_AT_ONCE):
            table[first : first + _ROWS_AT_ONCE] = self._decoded(
                slice(first, first + _ROWS_AT_ONCE)
            )
        table.setflags(write=False)
        return table

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice) and self.array is None:
            return Coded(self.codes[rows], self.centroids, self.scales[rows])
        return super().__getitem__(rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The floats, which are not kept."""
        return np.asarray(self._all(), dtype)

"""Vectors in a file of a given size. docs/formats.md has its layout."""

import math
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.io import state
from zipfvec.io.model_file import Stored
from zipfvec.vectors.coded import CENTROIDS, PARTS, Coded
from zipfvec.vectors.composition import digests_of, give_subwords
from zipfvec.vectors.deferred import Deferred
from zipfvec.vectors.embedding import word_shares
from zipfvec.vectors.ngrams import NO_ROW, Ngrams
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.weights import Weights

_MOST_COLUMNS_IN_BYTE = 5
"""Beyond this, dropping rare rows loses less."""
_FEWEST_KEPT = 0.1
_SPARE_BYTES = 2000
"""For the header and the state."""


def _packed(value: Any) -> Array:
    return np.frombuffer(zlib.compress(state.encode(value).encode()), np.uint8)


def _unpacked(tensor: Array) -> Any:
    return state.decode(zlib.decompress(tensor.tobytes()), has_tags=True)


def _index(keys: list[Any], attributes: dict[str, Array]) -> Array:
    return _packed([keys, attributes])


def _buckets(row_of_bucket: Array) -> Array:
    """Byte by byte, so that the rows' upper bytes pack well."""
    planes = (row_of_bucket + 1).astype("<u4").view(np.uint8).reshape(-1, 4)
    used = planes.any(axis=1)
    return np.frombuffer(
        zlib.compress(np.packbits(used).tobytes() + planes[used].T.tobytes()), "u1"
    )


def _rows_of_buckets(tensor: Array, count: int) -> Array:
    data = np.frombuffer(zlib.decompress(tensor.tobytes()), np.uint8)
    rows, used = np.full(count, NO_ROW, np.int32), np.unpackbits(data, count=count) > 0
    rows[used] = data[(count + 7) // 8 :].reshape(4, -1).T.copy().view("<i4")[:, 0] - 1
    return rows


def is_compressed(weights: Weights) -> bool:
    names = ["vectors", "ngrams"][: 1 + bool(weights.ngrams)]
    return all(isinstance(weights.table(name), Coded) for name in names)


def describe(weights: Weights) -> tuple[dict[str, Any], dict[str, Array]]:
    described: dict[str, Any] = {}
    tensors = {"index": _index(list(weights.keys), dict(weights.attributes))}
    if ngrams := weights.ngrams:
        details = ("min_n", "max_n", "bucket", "word_weight", "encoding", "of_line_end")
        described["ngrams"] = {name: getattr(ngrams, name) for name in details}
        tensors["buckets"] = _buckets(ngrams.rows())
    for name in ["vectors", "ngrams"][: 1 + bool(ngrams)]:
        tensors |= {f"{name}.{part}": getattr(weights.table(name), part) for part in PARTS}
    return described, tensors


def _weights(
    keys: list[Any], attributes: Any, vectors: Coded, ngrams: Ngrams | None, table: Any
) -> Weights:
    weights = Weights.of(keys, vectors, attributes)
    if ngrams is not None:
        inputs = Deferred(vectors.shape, lambda: ngrams.decompose(keys, np.asarray(vectors), table))
        digests = Deferred((len(keys),), lambda: digests_of(np.asarray(vectors)))
        give_subwords(weights, ngrams, table)
        weights.put({"vectors": vectors, "inputs": inputs, "digests": digests})
    return weights


def restore(stored: Stored) -> Weights:
    def coded(name: str) -> Coded:
        return Coded(*(stored.tensors[f"{name}.{part}"] for part in PARTS))

    keys, attributes = _unpacked(stored.tensors["index"])
    ngrams = table = None
    if details := stored.state.get("ngrams"):
        rows = _rows_of_buckets(stored.tensors["buckets"], details["bucket"])
        ngrams, table = Ngrams(**details, row_of_bucket=rows), coded("ngrams")
    return _weights(keys, attributes, coded("vectors"), ngrams, table)


def compressed(weights: Weights, size: float) -> Weights:
    """Of which a file takes at most ``size`` bytes.

    Rows get fewer bytes first, down to one for five numbers. Then the rarest rows go.
    """
    columns, count, ngrams = weights.size, len(weights), weights.ngrams
    order = np.argsort(-word_shares(weights), kind="stable")
    earlier = np.zeros(0, int)
    if ngrams:
        counts = weights.attributes.get("count", np.ones(count)).astype(np.uint64)
        ngrams, earlier = ngrams.laid_out(weights.keys, counts)
    thinnest = -(-columns // _MOST_COLUMNS_IN_BYTE)

    def choice(share: float) -> tuple[Array, int, float]:
        """The keys and the number of n-grams that stay, and the bytes that are left for codes."""
        rows, kept = np.sort(order[: math.ceil(share * count)]), math.ceil(share**2 * len(earlier))
        fixed = len(_index(*_subset(weights, rows))) + _SPARE_BYTES
        if ngrams:
            fixed += len(
                _buckets(np.where(ngrams.row_of_bucket < kept, ngrams.row_of_bucket, NO_ROW))
            )
        fixed += sum(2 * n + 2 * columns * max(min(n, CENTROIDS), 1) for n in (len(rows), kept))
        return rows, kept, size - fixed

    share = 1.0
    rows, kept, room = choice(share)
    while room < thinnest * (len(rows) + kept):
        needed = size - room + thinnest * (len(rows) + kept)
        if share <= _FEWEST_KEPT:
            raise ValueError(
                f"these vectors need at least {math.ceil(needed / 1e3) / 1e3} megabytes"
            )
        share = max(share * min(math.sqrt(max(size, 0) / needed), 0.98), _FEWEST_KEPT)
        rows, kept, room = choice(share)
    if len(rows) < count:
        warn(f"at this size, the {count - len(rows):,} rarest keys are dropped")
    # Known keys are asked for most, so they get their bytes before the n-grams do.
    parts = int(min(columns, (room - thinnest * kept) // max(len(rows), 1)))
    vectors, table = Coded.of(weights.table("vectors")[rows], parts), None
    if ngrams:
        ngram_parts = int(min(columns, (room - parts * len(rows)) // max(kept, 1)))
        table = Coded.of(moved(weights.table("ngrams"), earlier[:kept]), max(ngram_parts, 1))
        buckets = np.where(ngrams.row_of_bucket < kept, ngrams.row_of_bucket, np.int32(NO_ROW))
        ngrams = replace(ngrams, row_of_bucket=buckets, is_laid_out=False)
    return _weights(*_subset(weights, rows), vectors, ngrams, table)


def _subset(weights: Weights, rows: Array) -> tuple[list[Any], dict[str, Array]]:
    attributes = {name: np.array(values[rows]) for name, values in weights.attributes.items()}
    return [weights.keys[row] for row in rows.tolist()], attributes

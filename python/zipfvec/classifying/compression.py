"""A classifier in a file of a given size, and how either kind of table is stored."""

import math
import zlib

import numpy as np

from zipfvec._types import Array
from zipfvec.classifying import tables
from zipfvec.classifying.features import shares_of
from zipfvec.io import state
from zipfvec.vectors.coded import CENTROIDS, Coded
from zipfvec.vectors.deferred import Table
from zipfvec.vectors.weights import Weights

_COLUMNS_IN_BYTE, _ENOUGH_BYTES = 4, 32
"""Rows get fewer bytes down to either bound. Then dropping features loses less."""
_SPARE_BYTES = 3000
"""For the header and the state."""
_MEANINGS_SHARE = 0.3
_FEWEST_FEATURES = 100


def packed_keys(keys: Array) -> Array:
    """Their differences, byte by byte. Those of sorted keys have upper bytes that pack well."""
    planes = np.diff(keys, prepend=np.uint32(0)).astype("<u4").view(np.uint8).reshape(-1, 4).T
    return np.frombuffer(zlib.compress(planes.tobytes()), np.uint8)


def unpacked_keys(packed: Array, count: int) -> Array:
    planes = np.frombuffer(zlib.decompressobj().decompress(packed.tobytes(), 4 * count + 1), "u1")
    return planes.reshape(4, count).T.copy().view("<u4")[:, 0].cumsum(dtype=np.uint32)


def _centroid_bytes(columns: int) -> int:
    return 2 * columns * CENTROIDS


def _fitted(keys: Array, columns: int, room: float, extra: int) -> tuple[Array, int]:
    """Which of the first keys fit, in rising order, and the bytes of each row's code.

    Each also has two bytes of scale, and ``extra`` bytes.
    """
    thinnest, count = min(math.ceil(columns / _COLUMNS_IN_BYTE), _ENOUGH_BYTES), len(keys)
    while True:
        chosen = np.argsort(keys[:count])
        fixed = len(packed_keys(keys[chosen])) + _centroid_bytes(columns) + (2 + extra) * count
        if (needed := fixed + thinnest * count) <= room or not count:
            return chosen, int(np.clip((room - fixed) // max(count, 1), thinnest, columns))
        count = min(int(count * max(room, 0) / needed), int(0.995 * count))


def compressed(weights: Weights, size: float) -> Weights:
    """The features that move the scores least are dropped, and the texts' rarest words' vectors."""
    if not 0 < size < math.inf:
        raise ValueError(f"the megabytes must be finite and above 0, not {size / 1e6}")
    rows, rarities, vectors = weights["feature_rows"], weights["rarities"], weights["vectors"]
    keys, meaning_keys = weights["feature_keys"], weights["meaning_keys"]
    meanings: Table = weights["meanings"]
    (labels, width), first, columns = vectors.shape, meanings.shape[1], rows.shape[1]
    room = size - _SPARE_BYTES - len(state.encode(list(weights.keys))) - 8 * labels
    room -= first * (columns + 2)
    small = Weights.of(weights.keys, vectors, weights.attributes)
    if width:
        small.put({"vectors": Coded.of(vectors, width // 2)})
        room -= labels * (width // 2 + 2) + _centroid_bytes(width)
    if first:
        _, features, words = np.intersect1d(keys, meaning_keys, return_indices=True)
        ranks = np.full(len(meaning_keys), 256)
        ranks[words] = rarities[features]
        order = np.argsort(ranks, kind="stable")
        kept, parts = _fitted(meaning_keys[order], first, _MEANINGS_SHARE * room, 0)
        meanings, meaning_keys = Coded.of(meanings[order[kept]], parts), meaning_keys[order[kept]]
        room -= len(kept) * (parts + 2) + _centroid_bytes(first)
        room -= len(packed_keys(meaning_keys))
    effects = np.einsum("rc,rc->r", rows[first:], rows[first:]) * shares_of(rarities)
    order = np.argsort(-effects * np.square(rarities, dtype=float), kind="stable")
    kept, parts = _fitted(keys[order], columns, room, 1)
    if len(kept) < min(_FEWEST_FEATURES, len(order)):
        raise ValueError(f"{size / 1e6:g} megabytes leave no room for this classifier's features")
    kept = order[kept]
    small.put(
        {
            "feature_rows": Coded.of(rows[np.append(np.arange(first), first + kept)], parts),
            "feature_keys": keys[kept],
            "rarities": rarities[kept],
            "meanings": meanings,
            "meaning_keys": meaning_keys,
            **{name: weights[name] for name in ("tuning", "curve")},
        }
    )
    tables.predictor(small)
    return small

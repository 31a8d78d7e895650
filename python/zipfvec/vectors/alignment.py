"""Comparing two models, whose spaces differ by a rotation."""

import numpy as np

from zipfvec._types import Array, Floats, Key
from zipfvec.vectors import composition
from zipfvec.vectors.declared import TABLES
from zipfvec.vectors.embedding import spelt_rows, word_shares
from zipfvec.vectors.search import unit
from zipfvec.vectors.weights import Weights

_KEYS_IN_BAND = 300
_MOST_ANCHORS = 100_000
_ROWS_AT_ONCE = 1 << 14


def _present(weights: Weights) -> Array:
    """For each row, whether it has a direction. A zero row, such as padding, stands for no key."""
    table, firsts = weights.scanned, range(0, len(weights), _ROWS_AT_ONCE)
    blocks = (np.asarray(table[first : first + _ROWS_AT_ONCE]).any(axis=1) for first in firsts)
    return np.concatenate([np.zeros(0, bool), *blocks])


def shared_keys(one: Weights, other: Weights) -> tuple[list[Key], Array, Array, Array]:
    """The commonest first: the keys, their rows in each, and the smaller of their two shares."""
    if one.size != other.size:
        raise ValueError(f"the vectors have dimensions {one.size} and {other.size}")
    in_one, in_other = _present(one), _present(other)
    known = spelt_rows(other)  # A text file spells integers out.
    places = {key: (row, known.get(key, known.get(str(key)))) for key, row in one.rows.items()}
    keys = [k for k, (own, at) in places.items() if at is not None and in_one[own] and in_other[at]]
    if not keys:
        raise ValueError("the vectors have no key in common")
    # Fewer keys than dimensions leave the rotation open, unless there are no others to turn.
    if len(keys) < min(one.size, max(in_one.sum(), in_other.sum())):
        raise ValueError(
            f"the vectors share only {len(keys)} keys, and a rotation in {one.size} dimensions "
            f"needs at least {one.size}"
        )
    own, theirs = np.array([places[key] for key in keys]).T
    shares = np.minimum(word_shares(one)[own], word_shares(other)[theirs])
    order = np.argsort(-shares, kind="stable")
    return [keys[at] for at in order], own[order], theirs[order], shares[order]


def rotation(source: Weights, target: Weights) -> Floats:
    """Orthogonal Procrustes on unit vectors, each weighted by the root of its key's share."""
    own, theirs, shares = (part[:_MOST_ANCHORS] for part in shared_keys(source, target)[1:])
    # A key that was added by hand has no count, and weighs as the rarest that has one.
    weights = np.sqrt(shares.clip(shares.min(initial=1, where=shares > 0)))[:, None]
    moments = (unit(source.table("vectors")[own]) * weights).T @ unit(
        target.table("vectors")[theirs]
    )
    left, _, right = np.linalg.svd(moments)
    return (left @ right).astype(np.float32)


def rotate(weights: Weights, rotation: Floats) -> None:
    by_hand = composition.set_rows(weights)
    names = [name for name in weights.names() if TABLES[name].rotates]
    weights.put({name: (weights[name] @ rotation).astype(weights[name].dtype) for name in names})
    if "inputs" in weights:
        composition.note_composed(weights, by_hand)


def changes(old: Weights, new: Weights) -> list[tuple[Key, float]]:
    """Each key's distance, in robust standard deviations of the keys that are about as frequent."""
    keys, old_rows, new_rows, _ = shared_keys(old, new)
    moved = unit(new.table("vectors")[new_rows]) @ rotation(new, old)
    distances = 1 - (unit(old.table("vectors")[old_rows]) * moved).sum(axis=1, dtype=float)
    bands = np.array_split(np.arange(len(keys)), max(len(keys) // _KEYS_IN_BAND, 1))
    centres = [band.mean() for band in bands]

    def usual(values: Array) -> Array:
        return np.interp(np.arange(len(keys)), centres, [np.median(values[band]) for band in bands])

    excess = distances - usual(distances)
    scores = excess / np.maximum(1.4826 * usual(np.abs(excess)), 1e-4)
    return [(keys[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")]

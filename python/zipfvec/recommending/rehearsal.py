"""Sessions to train on beside an update's, so that the model does not forget the earlier ones."""

from typing import Any

import numpy as np

from zipfvec._errors import NothingToTrainError
from zipfvec._types import Array, Key
from zipfvec.recommending.given import corpus_of
from zipfvec.recommending.log import ids_of
from zipfvec.vectors.weights import Weights

_STEPS = 4
_SHARPNESS = 3
"""A partner's chance follows this power of its weight, since the table counts far pairs too."""
_WALKS_AT_ONCE = 1 << 12


def _walks(weights: Weights, starts: Array, random: np.random.Generator) -> Array:
    """A row for each, which ends in -1s after a dead end."""
    partners, nearness, steps = weights["partners"], weights["nearness"], [starts]
    while len(steps) < _STEPS:
        near = partners[steps[-1]]
        is_open = (near >= 0) & (steps[-1] >= 0)[:, None]
        for earlier in steps[-2:]:
            is_open &= near != earlier[:, None]
        sums = (nearness[steps[-1]] ** _SHARPNESS * is_open).cumsum(axis=1)
        places = (sums > random.random((len(near), 1)) * sums[:, -1:]).argmax(axis=1)
        steps.append(np.where(sums[:, -1] > 0, near[np.arange(len(near)), places], -1))
    return np.transpose(steps)


def walked(weights: Weights, events: int, random: np.random.Generator) -> list[list[Key]]:
    """Along the counted pairs, with about this many items."""
    counts, keys = weights.counts.astype(float), weights.keys
    if not (count := int(min(events, counts.sum()) + _STEPS - 1) // _STEPS):
        return []
    starts = random.choice(len(keys), count, p=counts / counts.sum())
    parts = np.array_split(starts, 1 + count // _WALKS_AT_ONCE)
    walks = (walk for part in parts for walk in _walks(weights, part, random).tolist())
    return [[keys[row] for row in walk if row >= 0] for walk in walks]


def recalled(log: Any, events: int, random: np.random.Generator) -> list[list[Key]]:
    """Some sessions of a log, with about this many items."""
    try:
        ids, keys = ids_of(corpus := corpus_of(log)), np.fromiter(corpus.keys, object)
    except NothingToTrainError:
        raise ValueError("the earlier log has no session of two items") from None
    ends = np.append(-1, np.flatnonzero(ids < 0))
    chosen = random.permutation(len(ends) - 1)
    chosen = chosen[np.append(0, np.diff(ends)[chosen].cumsum()[:-1]) < events]
    return [keys[ids[ends[n] + 1 : ends[n + 1]]].tolist() for n in chosen]

"""What changed between two models."""

from __future__ import annotations

from zipfvec._types import Key
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.vectors import alignment


def drift(old: KeyedVectors, new: KeyedVectors) -> list[tuple[Key, float]]:
    """Rank the keys that two models share by how much their vectors changed.

    Rare keys move between any two runs. So after aligning the models, each key's distance is
    compared with the distances of keys that are about as frequent. A key whose vector is zero
    counts as absent.

    Parameters
    ----------
    old, new : KeyedVectors
        Of the same dimension.

    Returns
    -------
    list of (key, float)
        The most changed first. A score counts standard deviations above the usual distance.

    Raises
    ------
    ValueError
        If the dimensions differ, or too few keys are shared to fix a rotation.
    """
    return alignment.changes(old.weights, new.weights)

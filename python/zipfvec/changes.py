"""What changed between two models."""

from zipfvec._types import Key
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.vectors import alignment


def drift(old: KeyedVectors, new: KeyedVectors) -> list[tuple[Key, float]]:
    """Rank the keys that two models share by how much their vectors changed, the most first.

    Rare keys move between any two runs. So after aligning the models, a key's score counts the
    standard deviations by which it moved more than keys that are about as frequent. A key whose
    vector is zero counts as absent. Too few shared keys to fix a rotation raise `ValueError`.
    """
    return alignment.changes(old.weights.snapshot(), new.weights.snapshot())

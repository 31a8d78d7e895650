"""A classifier's tables as the tensors of its file. docs/formats.md lists them."""

from collections.abc import Mapping
from typing import Any

from zipfvec._types import Array
from zipfvec.classifying.compression import packed_keys, unpacked_keys
from zipfvec.vectors.coded import PARTS, Coded
from zipfvec.vectors.weights import Weights

_PLAIN = ("rarities", "tuning", "curve")
_KEYS_OF = {"feature_rows": "feature_keys", "meanings": "meaning_keys", "vectors": None}


def tensors_of(weights: Weights) -> dict[str, Array]:
    """Where rows are coded, their keys are packed."""
    found = {"counts": weights.counts} | {name: weights[name] for name in _PLAIN}
    for name, keys in _KEYS_OF.items():
        if isinstance(table := weights.table(name), Coded):
            found |= {f"{name}.{part}": getattr(table, part) for part in PARTS}
            found |= {f"{keys}.packed": packed_keys(weights[keys])} if keys else {}
        else:
            found |= {each: weights[each] for each in (name, keys) if each}
    return found


def weights_of(labels: list[Any], tensors: Mapping[str, Array]) -> Weights:
    found: dict[str, Any] = {name: tensors[name] for name in _PLAIN}
    for name, keys in _KEYS_OF.items():
        if name in tensors:
            found |= {each: tensors[each] for each in (name, keys) if each}
            continue
        found[name] = Coded(*(tensors[f"{name}.{part}"] for part in PARTS))
        if keys:
            count = len(found["rarities" if name == "feature_rows" else name])
            found[keys] = unpacked_keys(tensors[f"{keys}.packed"], count)
    weights = Weights.of(labels, found["vectors"], {"count": tensors["counts"]})
    weights.put(found)
    return weights

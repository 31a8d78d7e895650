"""From an object's description to its file, and what a file cannot hold."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.io import model_file, state
from zipfvec.io.model_file import Stored

_ADDED = ("added", "added to vectors")
"""The parts of a state that hold the attributes which a user added to a model, and to its wv."""


class Live(dict[str, Any]):
    """The part of a state that only a copy in memory keeps. A pickle cannot hold a lambda."""

    def __reduce__(self) -> tuple[Any, ...]:
        named = {k: v for k, v in self.items() if "<" not in getattr(v, "__qualname__", "")}
        return dict, (named,)

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        return deepcopy(dict(self), memo)


def flattened(stored: Stored) -> Stored:
    """A model's description with that of its ``wv`` inside it."""
    if "wv" not in stored.state:
        return stored
    wv, own = stored.state["wv"].__getstate__(), dict(stored.state)
    del own["wv"]
    return Stored(stored.kind, wv.state | own, {**wv.tensors, **stored.tensors})


def added_attributes(stored: Stored, part: str) -> dict[str, Any]:
    arrays = (name for name in stored.tensors if name.startswith(f"{part}."))
    found = {name.removeprefix(f"{part}."): stored.tensors[name] for name in arrays}
    return stored.state.get(part, {}) | found


def _for_file(stored: Stored) -> Stored:
    kept = {name: value for name, value in stored.state.items() if not isinstance(value, Live)}
    tensors: dict[str, Array] = dict(stored.tensors)
    lost = []
    for part in kept.keys() & _ADDED:
        added, kept[part] = kept[part], {}
        for name, value in added.items():
            if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biuf":
                tensors[f"{part}.{name}"] = value
                continue
            try:
                state.encode(value)
                kept[part][name] = value
            except (TypeError, RecursionError):
                lost.append(f"{name} (a {type(value).__name__})")
    if lost:
        message = f"a file holds only plain data, so it leaves out {', '.join(lost)}"
        warnings.warn(message, stacklevel=4)
    return Stored(stored.kind, kept, tensors)


def save(location: Location, stored: Stored, restore: Callable[[Stored], object]) -> None:
    """Write it only if ``restore``, which will load it, accepts it."""
    stored = _for_file(flattened(stored))
    with model_file.blamed("the model is inconsistent, so nothing is saved"):
        restore(stored)
    model_file.save(location, stored)

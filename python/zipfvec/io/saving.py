"""From an object's description to its file, and what a file cannot hold."""

import io
import pickle
import sys
from collections.abc import Callable, Collection
from contextvars import ContextVar
from copy import deepcopy
from typing import IO, Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec._warnings import warn
from zipfvec.io import model_file, state
from zipfvec.io.model_file import Stored

_ADDED = ("added", "added to vectors")
"""The parts of a state that hold the attributes which a user added to a model, and to its wv."""


_is_trying = ContextVar("is_trying", default=False)


def _can_pickle(kind: Callable[[IO[bytes]], Any], value: Any) -> bool:
    try:
        pickler = kind(io.BytesIO())
    except (TypeError, ValueError):  # One that writes no file, such as joblib's hasher.
        pickler = pickle.Pickler(io.BytesIO())
    trial = _is_trying.set(True)
    try:
        pickler.dump(value)
    except Exception:  # An object's own methods may raise anything.
        return False
    finally:
        _is_trying.reset(trial)
    return True


class Live(dict[str, Any]):
    """The part of a state that no file keeps.

    A copy shares its functions. A pickle has those that its pickler can hold: cloudpickle takes a
    lambda, and none takes the method of an object with a lock.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        if _is_trying.get():  # The function refers to the model.
            return dict, ()
        # Nothing else tells which pickler is asking. The standard one has no frame.
        asking = sys._getframe(1).f_locals.get("self")  # noqa: SLF001
        is_pickler = isinstance(asking, (pickle.Pickler, pickle._Pickler))  # noqa: SLF001
        kind = type(asking) if is_pickler else pickle.Pickler
        return dict, ({k: v for k, v in self.items() if not callable(v) or _can_pickle(kind, v)},)

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        return {k: v if callable(v) else deepcopy(v, memo) for k, v in self.items()}


def added_to(holder: object, own: Collection[str]) -> dict[str, Any]:
    """The attributes that a user gave it."""
    return {name: value for name, value in vars(holder).items() if name not in own}


def added_and_live(holder: object, own: Collection[str], live: Collection[str]) -> dict[str, Any]:
    """Those two parts of its state. The rest of it has the attributes that are its ``own``."""
    held = Live({name: vars(holder)[name] for name in live})
    return {"added": added_to(holder, {*own, *live}), "live": held}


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
        warn(message)
    return Stored(stored.kind, kept, tensors)


def save(location: Location, stored: Stored, restore: Callable[[Stored], object]) -> None:
    """Write it only if ``restore``, which will load it, accepts it."""
    stored = _for_file(flattened(stored))
    with model_file.blamed("the model is inconsistent, so nothing is saved"):
        restore(stored)
    model_file.save(location, stored)

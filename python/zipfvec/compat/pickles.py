"""Reading what gensim saved, without gensim and without running anything that the file names.

Every name stands for something inert, and for a new one in every file, since a pickle can
set attributes on whatever it names. NumPy's own loaders are not used: they trust their input.
"""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from typing import IO, Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.io.paths import is_open, local_path, name_of
from zipfvec.io.reading import on_disk, open_stored


def is_pickle(head: bytes) -> bool:
    return head[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


class UnknownObjectError(Exception):
    """An object that only its own code could make."""


class StandIn:
    """Keeps what the pickle gave an object, and does nothing with it."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __call__(self, *arguments: Any) -> StandIn:
        """A pickle may also call an object, or fill it as a container."""
        return self

    __setitem__ = add = append = extend = __call__


def _bytes(data: Any) -> Any:
    return data.encode("latin-1") if isinstance(data, str) else data  # Python 2's strings.


def _dtype(saved: StandIn) -> np.dtype[Any]:
    dtype = np.dtype(str(saved.arguments[0])).newbyteorder(saved.state[1])
    if dtype.kind not in "biufSUO":
        raise UnknownObjectError(f"an array of {dtype}")
    return dtype


def _scalar(dtype: StandIn, data: Any) -> Any:
    return np.frombuffer(_bytes(data), _dtype(dtype)).item() if data else ""


def _value(make: Callable[..., Any], stand_in: type[StandIn], *arguments: Any) -> Any:
    """One that needs an unknown part, such as a time zone of pytz's, is unknown itself."""
    try:
        return make(*arguments)
    except (TypeError, UnknownObjectError):
        return stand_in(*arguments)


def as_array(saved: Any) -> Array:
    if not isinstance(saved, StandIn):
        return np.asanyarray(saved)
    if saved.name == "_frombuffer":
        data, dtype, shape, order = saved.arguments[:4]
    else:
        *_, shape, dtype, is_fortran, data = saved.state
        order = "F" if is_fortran else "C"
    if _dtype(dtype).kind == "O":
        return np.fromiter(map(plain, data), object, len(data)).reshape(shape)
    if not math.prod(shape):
        return np.zeros(shape, _dtype(dtype))
    flat = np.frombuffer(_bytes(data), _dtype(dtype))
    return np.array(flat.reshape(shape, order=order), flat.dtype.newbyteorder("="), order="C")


def plain(value: Any) -> Any:
    """With arrays in place of their stand-ins. Any other stand-in is an UnknownObjectError."""
    if isinstance(value, StandIn) and value.name in ("_reconstruct", "_frombuffer"):
        return as_array(value)
    if isinstance(value, (StandIn, Saved)) or StandIn in getattr(value, "__mro__", ()):
        raise UnknownObjectError(value.kind if isinstance(value, Saved) else value.name)
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    return type(value)(map(plain, value)) if type(value) in (list, tuple, set, frozenset) else value


_VALUES: dict[str, Callable[..., Any]] = {
    "builtins.bytes": lambda: b"",
    "builtins.set": set,
    "builtins.frozenset": frozenset,
    "collections.defaultdict": lambda factory=None: {},
    "collections.Counter": lambda counts: dict(counts),
    "collections.OrderedDict": dict,
    **{f"datetime.{kind.__name__}": kind for kind in (date, datetime, timedelta, timezone)},
    "pathlib.PosixPath": Path,
    "_codecs.encode": lambda text, encoding: _bytes(text),
    "numpy.core.multiarray.scalar": _scalar,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        home = module.replace("__builtin__", "builtins").replace("numpy._core", "numpy.core")
        is_known = home.partition(".")[0] in ("gensim", "numpy")
        stand_in = type("StandIn", (StandIn,), {"name": name if is_known else f"{home}.{name}"})
        if make := _VALUES.get(f"{home}.{name}"):
            return lambda *arguments: _value(make, stand_in, *arguments)
        return stand_in


class Saved:
    """An object that gensim saved. Its large arrays are in files that begin with its own name."""

    def __init__(self, stand_in: StandIn, source: Location, mmap: Any, stem: str = "") -> None:
        self.kind, self._fields = stand_in.name, dict(stand_in.state)
        self._source, self._mmap, self._stem = source, mmap, stem

    def names(self) -> list[str]:
        return [*self._fields, *self._fields.get("__numpys", ())]

    def __getattr__(self, field: str) -> Any:
        if field in self._fields.get("__numpys", ()):
            return self._side_array(field)
        if field not in self._fields:
            raise AttributeError(f"its {self.kind} has no {field}")
        value = self._fields[field]
        if isinstance(value, StandIn) and isinstance(value.state, dict):
            return Saved(value, self._source, self._mmap, f"{self._stem}.{field}")
        return value

    def _side_array(self, field: str) -> Array:
        source, name = self._source, name_of(self._source)
        is_packed = name.endswith((".gz", ".bz2"))
        side = f"{name}{self._stem}.{field}.{'npz' if is_packed else 'npy'}"
        if is_open(source) and not isinstance(getattr(source, "name", None), str):
            raise ValueError(f"its {field} are in a file beside it, so give its path")
        path = local_path(side)
        if path is not None and not path.exists():
            raise FileNotFoundError(f"{name} needs {side}, which gensim saved beside it")
        if self._mmap and path is not None and not is_packed:
            return np.load(path, self._mmap)
        with open_stored(side) as stored, on_disk(stored) as file:
            return np.load(file)["val"] if is_packed else np.load(file)


def unpickle(file: IO[bytes], source: Location, mmap: Any) -> Saved:
    found = _Unpickler(file, encoding="latin-1").load()
    if not (isinstance(found, StandIn) and isinstance(found.state, dict)):
        raise UnknownObjectError(getattr(found, "name", f"builtins.{type(found).__name__}"))
    return Saved(found, source, mmap)

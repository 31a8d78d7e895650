"""Reading what gensim saved, without gensim and without running anything that the file names.

Each allowed name stands for something inert, and for a new one in every file, since a pickle can
set attributes on whatever it names. NumPy's own loaders are not used: they trust their input.
"""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.io.paths import is_open, local_path, name_of
from zipfvec.io.reading import on_disk, open_stored


def is_pickle(head: bytes) -> bool:
    return head[:2] in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


class RefusedNameError(Exception):
    pass


class StandIn:
    """Keeps what the pickle gave an object, and does nothing with it."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _bytes(data: Any) -> Any:
    return data.encode("latin-1") if isinstance(data, str) else data  # Python 2's strings.


def _dtype(saved: StandIn) -> np.dtype[Any]:
    dtype = np.dtype(str(saved.arguments[0])).newbyteorder(saved.state[1])
    if dtype.kind not in "biufSUO":
        raise ValueError(f"it holds an array of {dtype}")
    return dtype


def _scalar(dtype: StandIn, data: Any) -> Any:
    return np.frombuffer(_bytes(data), _dtype(dtype)).item() if data else ""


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
    """With arrays in place of their stand-ins."""
    if isinstance(value, StandIn) and value.name in ("_reconstruct", "_frombuffer"):
        return as_array(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return type(value)(map(plain, value)) if isinstance(value, (list, tuple)) else value


_VALUES: dict[str, Callable[..., Any]] = {
    "builtins.bytes": lambda: b"",
    "builtins.set": set,
    "builtins.frozenset": frozenset,
    "collections.defaultdict": lambda factory=None: {},
    "collections.Counter": lambda counts: dict(counts),
    "collections.OrderedDict": dict,
    "_codecs.encode": lambda text, encoding: _bytes(text),
    "numpy.core.multiarray.scalar": _scalar,
}
_STAND_INS = {
    "builtins": "hash int long",
    "gensim.models.fasttext": "FastText FastTextKeyedVectors FastTextTrainables FastTextVocab",
    "gensim.models.keyedvectors": """CompatVocab EuclideanKeyedVectors FastTextKeyedVectors
        KeyedVectors Vocab Word2VecKeyedVectors""",
    "gensim.models.phrases": "FrozenPhrases Phraser Phrases npmi_scorer original_scorer",
    "gensim.models.word2vec": "Vocab Word2Vec Word2VecTrainables Word2VecVocab",
    "gensim.models.wrappers.fasttext": "FastText FastTextKeyedVectors",
    "gensim.utils": "call_on_class_only",
    "numpy": "dtype memmap ndarray",
    "numpy.core.multiarray": "_reconstruct",
    "numpy.core.numeric": "_frombuffer",
    "numpy.random": "__RandomState_ctor",
    "numpy.random._mt19937": "MT19937",
    "numpy.random._pcg64": "PCG64",
    "numpy.random._pickle": "__bit_generator_ctor __generator_ctor __randomstate_ctor",
    "numpy.random.bit_generator": "SeedSequence __pyx_unpickle_SeedSequence",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        home = module.replace("__builtin__", "builtins").replace("numpy._core", "numpy.core")
        if make := _VALUES.get(f"{home}.{name}"):
            return lambda *arguments: make(*arguments)
        if name in _STAND_INS.get(home, "").split():
            return type(name, (StandIn,), {"name": name})
        raise RefusedNameError(f"{module}.{name}")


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
    if not isinstance(found, StandIn):
        raise RefusedNameError(f"builtins.{type(found).__name__}")
    return Saved(found, source, mmap)

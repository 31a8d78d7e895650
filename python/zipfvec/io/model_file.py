"""The model file: one versioned safetensors file, described in docs/formats.md."""

import io
import json
import math
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, Literal

import numpy as np

from zipfvec import _core
from zipfvec._errors import WrongKindError
from zipfvec._types import Array, Key, Location
from zipfvec.io import state as state_json
from zipfvec.io.fingerprint import pieces_of
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, is_model, on_disk, open_bytes

FORMAT_VERSION = 4
_MOST_HEADER_BYTES = 100_000_000  # safetensors' limit.
_FAULTS = (AttributeError, LookupError, OverflowError, TypeError, ValueError, zlib.error)
_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"} | {
    f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)
}
_NAMES = {np.dtype(dtype): name for name, dtype in _DTYPES.items()}


@dataclass
class Stored:
    """The one description of an object's state: for its file, its pickle, copies and gensim."""

    kind: str
    state: dict[str, Any]
    tensors: Mapping[str, Array]

    def keys(self) -> list[Any]:
        if "keys" in self.state:
            return self.state["keys"]
        return _core.unpack_keys(self.tensors["keys.bytes"], self.tensors["keys.ends"])


def key_tensors(keys: Sequence[Key]) -> dict[str, Array]:
    return dict(zip(("keys.bytes", "keys.ends"), _core.pack_keys(keys), strict=True))


def attribute_parts(attributes: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    """The state and the tensors that hold the keys' attributes."""
    numeric = {name: values for name, values in attributes.items() if values.dtype.kind in "biuf"}
    other = {name: values.tolist() for name, values in attributes.items() if name not in numeric}
    return {"attributes": other}, {f"attribute.{n}": values for n, values in numeric.items()}


def _little_endian(name: str, tensor: Array) -> Array:
    dtype = tensor.dtype.newbyteorder("<")
    if dtype not in _NAMES:
        raise TypeError(f"{name} holds {tensor.dtype}, which a model file cannot")
    return np.atleast_1d(tensor).astype(dtype, copy=False)


def save(location: Location, stored: Stored) -> None:
    state, tensors = dict(stored.state), dict(stored.tensors)
    if "keys" in state and set(map(type, state["keys"])) <= {str, int}:
        tensors |= key_tensors(state.pop("keys"))
    tensors["state"] = np.frombuffer(state_json.encode(state).encode(), np.uint8)
    # The lowest version that holds it, so that earlier releases read all that they can.
    is_newest = any(name.startswith(("space.", "table.")) for name in state)
    version = FORMAT_VERSION if is_newest else 3 if "vectors.codes" in tensors else 2
    write_tensors(location, tensors, {"zipfvec": str(version), "kind": stored.kind})


def write_tensors(location: Location, tensors: dict[str, Array], metadata: dict[str, str]) -> None:
    """Stream the tensors out. safetensors' own writer would copy them all, and is not atomic."""
    tensors = {name: _little_endian(name, tensor) for name, tensor in tensors.items()}
    header: dict[str, Any] = {"__metadata__": metadata}
    ordered = sorted(tensors.items(), key=lambda item: -item[1].itemsize)  # Keeps each aligned.
    end = 0
    for name, tensor in ordered:
        span = [end, end := end + tensor.nbytes]
        header[name] = {"dtype": _NAMES[tensor.dtype], "shape": tensor.shape, "data_offsets": span}
    text = json.dumps(header).encode()
    text += b" " * (-(8 + len(text)) % 64)
    if len(text) > _MOST_HEADER_BYTES:
        raise ValueError("the names of the model's attributes are too long for a model file")
    with atomic_output(location) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, tensor in ordered:
            file.writelines(pieces_of(tensor))


class Tensors(Mapping[str, Array]):
    """A safetensors file's tensors, each read when it is first asked for, from one descriptor."""

    def __init__(self, file: IO[bytes], mmap: Any) -> None:
        self._file, self._mmap = file, mmap
        self._read: dict[str, Array] = {}
        size = int.from_bytes(file.read(8), "little")
        if size > _MOST_HEADER_BYTES:
            raise ValueError("its header is too long")
        self._entries: dict[str, Any] = json.loads(file.read(size))
        self.metadata = dict(self._entries.pop("__metadata__", None) or {})
        self._start, reached = 8 + size, 0
        for begin, end in sorted(entry["data_offsets"] for entry in self._entries.values()):
            if not reached == begin <= end:
                raise ValueError("its tensors overlap or leave a gap")
            reached = end
        found = os.fstat(file.fileno()).st_size
        if found != self._start + reached:
            raise ValueError(f"it has {found:,} bytes, and should have {self._start + reached:,}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, name: str) -> Array:
        if name not in self._read:
            self._read[name] = self._tensor(name, self._entries[name])
        return self._read[name]

    def _tensor(self, name: str, entry: dict[str, Any]) -> Array:
        if entry["dtype"] not in _DTYPES:
            raise ValueError(f"{name} has the unknown type {entry['dtype']}")
        dtype, shape = np.dtype(_DTYPES[entry["dtype"]]), tuple(entry["shape"])
        begin, end = entry["data_offsets"]
        if math.prod(shape) * dtype.itemsize != end - begin:
            raise ValueError(f"the size of {name} does not match its shape")
        if self._mmap is not None and end > begin:
            return np.memmap(self._file, dtype, self._mmap, self._start + begin, shape)
        _core.require_memory(end - begin, "a tensor that is not opened with mmap='r'")
        tensor = np.empty(shape, dtype)
        self._file.seek(self._start + begin)
        file: Any = self._file
        if file.readinto(tensor.reshape(-1).view(np.uint8)) != end - begin:
            raise ValueError("it was cut short while it was being read")
        return tensor


def _check_metadata(metadata: dict[str, Any], name: str, kinds: Sequence[str] | None) -> None:
    version = str(metadata.get("zipfvec", ""))
    if not version.isdecimal():
        raise ValueError(f"{name} is a safetensors file, but not a zipfvec model")
    if int(version) > FORMAT_VERSION:
        raise ValueError(
            f"{name} has model format {version}, newer than this zipfvec's {FORMAT_VERSION}: "
            "upgrade zipfvec"
        )
    require_kind(metadata.get("kind"), name, kinds)


def require_kind(kind: object, name: str, kinds: Sequence[str] | None) -> None:
    if kinds is not None and kind not in kinds:
        raise WrongKindError(f"{name} holds a {kind}, not a {kinds[0]}")


def require_mode(mmap: object) -> None:
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' or 'c', not {mmap!r}")


@contextmanager
def blamed(fault: str, *more: type[Exception]) -> Iterator[None]:
    """Whatever the block finds missing or malformed is reported as ``fault``."""
    faults: tuple[type[Exception], ...] = (*_FAULTS, *more)
    try:
        yield
    except faults as error:
        cause = error if type(error) is ValueError else repr(error)
        raise ValueError(f"{fault}: {cause}") from error


@contextmanager
def contents(
    source: io.BufferedReader, name: str, kinds: Sequence[str] | None, mmap: str | None = None
) -> Iterator[Stored]:
    """What a file from ``open_bytes`` holds. Faults that the block finds are the file's."""
    require_mode(mmap)
    head = source.peek(HEAD_BYTES)
    if not is_model(head):
        _core.refuse_known_format(head, name)
        raise ValueError(
            f"{name} is not a zipfvec model, nor gensim's or fastText's; in Python, word2vec's "
            "formats open with load_word2vec_format"
        )
    with on_disk(source) as file:
        with blamed(f"{name} is cut short or damaged"):
            tensors = Tensors(file, mmap)
        metadata = tensors.metadata
        _check_metadata(metadata, name, kinds)
        with blamed(f"{name} is damaged"):
            is_tensor = int(metadata["zipfvec"]) >= 2
            text = tensors["state"].tobytes() if is_tensor else metadata["state"]
            yield Stored(metadata["kind"], state_json.decode(text, is_tensor), tensors)


@contextmanager
def opened(
    location: Location, kinds: Sequence[str] | None, mmap: Literal["r", "c"] | None = None
) -> Iterator[Stored]:
    with open_bytes(location) as file, contents(file, name_of(location), kinds, mmap) as stored:
        yield stored

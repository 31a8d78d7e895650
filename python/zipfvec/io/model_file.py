"""The model file: one versioned safetensors file, described in docs/formats.md."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key, PathLike
from zipfvec.io.outputs import atomic_output

FORMAT_VERSION = 1
_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"} | {
    f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)
}
_NAMES = {np.dtype(dtype): name for name, dtype in _DTYPES.items()}


@dataclass
class Stored:
    kind: str
    state: dict[str, Any]
    tensors: dict[str, Array]

    def keys(self, name: str = "keys") -> list[Key]:
        return _core.unpack_keys(self.tensors[f"{name}.bytes"], self.tensors[f"{name}.ends"])

    def matrix(self, name: str, rows: int, columns: int) -> Array:
        tensor = self.tensors[name]
        if tensor.shape != (rows, columns) or tensor.dtype != np.float32:
            raise ValueError(f"{name} should be float32 of shape {(rows, columns)}")
        return tensor


def key_tensors(keys: Sequence[Key], name: str = "keys") -> dict[str, Array]:
    packed, ends = _core.pack_keys(keys)
    return {f"{name}.bytes": packed, f"{name}.ends": ends}


def _plain(value: Any) -> Any:
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored in a model file")


def save(path: PathLike, kind: str, state: Mapping[str, Any], tensors: Mapping[str, Array]) -> None:
    """Stream the tensors out. safetensors' own writer would copy them all, and is not atomic."""
    metadata = {
        "zipfvec": str(FORMAT_VERSION),
        "kind": kind,
        "state": json.dumps(state, default=_plain),
    }
    header: dict[str, Any] = {"__metadata__": metadata}
    ordered = sorted(tensors.items(), key=lambda item: -item[1].itemsize)  # Keeps each aligned.
    end = 0
    for name, tensor in ordered:
        span = [end, end := end + tensor.nbytes]
        header[name] = {"dtype": _NAMES[tensor.dtype], "shape": tensor.shape, "data_offsets": span}
    text = json.dumps(header).encode()
    text += b" " * (-(8 + len(text)) % 64)
    with atomic_output(path, compress=False) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, tensor in ordered:
            rows = max(1, (1 << 24) // max(tensor[:1].nbytes, 1))
            for first in range(0, len(tensor), rows):
                file.write(tensor[first : first + rows].tobytes())


def _is_safetensors(head: bytes) -> bool:
    return head[6:10] == b'\0\0{"'


def is_model_file(path: PathLike) -> bool:
    with Path(path).open("rb") as file:
        return _is_safetensors(file.read(10))


def _read_header(path: PathLike) -> tuple[dict[str, Any], int]:
    import safetensors

    with Path(path).open("rb") as file:
        head = file.read(16)
        if not _is_safetensors(head):
            _core.refuse_known_format(head, path)
            raise ValueError(
                f"{path} is not a zipfvec model; word2vec's formats open with load_word2vec_format"
            )
        try:
            safetensors.safe_open(path, "numpy")  # Checks every offset against the file's size.
        except safetensors.SafetensorError as error:
            raise ValueError(f"{path} is cut short or damaged: {error}") from error
        size = int.from_bytes(head[:8], "little")
        file.seek(8)
        return json.loads(file.read(size)), 8 + size


def _tensor(path: PathLike, entry: dict[str, Any], start: int, mmap: Any) -> Array:
    dtype, shape = np.dtype(_DTYPES[entry["dtype"]]), tuple(entry["shape"])
    begin, end = entry["data_offsets"]
    if mmap is not None and end > begin:
        return np.memmap(path, dtype, mmap, start + begin, shape)
    _core.require_memory(end - begin, "a tensor that is not opened with mmap='r'")
    return np.fromfile(path, dtype, (end - begin) // dtype.itemsize, offset=start + begin).reshape(
        shape
    )


@contextmanager
def opened(
    path: PathLike, kinds: Sequence[str], mmap: Literal["r", "c"] | None = None
) -> Iterator[Stored]:
    """The file's contents. Whatever the block finds missing or malformed is blamed on the file."""
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' or 'c', not {mmap!r}")
    header, start = _read_header(path)
    metadata = header.pop("__metadata__", None) or {}
    version = metadata.get("zipfvec", "")
    if not version.isdecimal():
        raise ValueError(f"{path} is a safetensors file, but not a zipfvec model")
    if int(version) > FORMAT_VERSION:
        raise ValueError(
            f"{path} has model format {version}, newer than this zipfvec's {FORMAT_VERSION}: "
            "upgrade zipfvec"
        )
    if metadata.get("kind") not in kinds:
        raise ValueError(f"{path} holds a {metadata.get('kind')}, not a {kinds[0]}")
    try:
        tensors = {name: _tensor(path, entry, start, mmap) for name, entry in header.items()}
        yield Stored(metadata["kind"], json.loads(metadata["state"]), tensors)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error


def kind_of(path: PathLike) -> str:
    return str((_read_header(path)[0].get("__metadata__") or {}).get("kind"))

"""Opening fastText's ``.bin`` and ``.ftz`` files, which docs/formats.md describes."""

import io
import struct
from typing import IO, Any, NamedTuple

import numpy as np

from zipfvec import _core

LABEL_PREFIX = "__label__"
TREE_LOSS, SKIP_GRAM, SUPERVISED = 1, 2, 3
_MAGIC = struct.pack("<i", 793_712_314)
_SETTINGS = struct.Struct("<12id")


class Header(NamedTuple):
    """With fastText's names, in the file's order."""

    dim: int
    ws: int
    epoch: int
    minCount: int
    neg: int
    wordNgrams: int
    loss: int
    model: int
    bucket: int
    minn: int
    maxn: int
    lrUpdateRate: int
    t: float


def is_fasttext(head: bytes) -> bool:
    """The oldest files have no mark, and are known by their settings."""
    if head.startswith(_MAGIC) or len(head) < _SETTINGS.size:
        return head.startswith(_MAGIC)
    header = Header(*_SETTINGS.unpack_from(head))
    return 0 < header.dim <= 1 << 16 and 1 <= header.loss <= 4 and 1 <= header.model <= SUPERVISED


def read(file: IO[bytes], name: str) -> _core.FastTextModel:
    """Large matrices stay in the file, which must be on disk."""
    return _core.FastTextModel.of_file(file.fileno(), name, LABEL_PREFIX)


def as_bytes(model: _core.FastTextModel) -> bytes:
    model.write((file := io.BytesIO()).write)
    return file.getvalue()


def of_bytes(file: Any, label_prefix: str = LABEL_PREFIX) -> _core.FastTextModel:
    return _core.FastTextModel.of_bytes(np.frombuffer(file, np.uint8), label_prefix)

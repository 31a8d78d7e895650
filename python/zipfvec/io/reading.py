"""The one place where a file is opened for reading."""

import io
import lzma
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any

import webencodings

from zipfvec import _core
from zipfvec._errors import CutShortError
from zipfvec._types import Location
from zipfvec.io.paths import compression_of, is_open, local_path, name_of
from zipfvec.io.remote import RemoteReader, open_remote

HEAD_BYTES = 1024
PARQUET_START, ARROW_START = b"PAR1\x15", b"ARROW1\0\0"


def is_model(head: bytes) -> bool:
    return head[6:10] == b'\0\0{"'


def is_corpus(head: bytes) -> bool:
    return head.startswith(b"\x89ZVCORP\n")


def is_columnar(head: bytes) -> bool:
    """Whether it is Parquet, or Arrow's file or stream."""
    is_stream = head.startswith(b"\xff" * 4) and head[7:8] == b"\0"
    return is_stream or head.startswith((PARQUET_START, ARROW_START))


class _Borrowed(io.RawIOBase):
    """Another's file, which stays open, as bytes. Text comes as UTF-8. The first read is full."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self.name, self._held = file, name, memoryview(b"")
        head = b""
        while len(head) < HEAD_BYTES and (piece := self._next(HEAD_BYTES)):
            head += piece
        self._held = memoryview(head)

    def _next(self, size: int) -> bytes:
        try:
            piece = self._file.read(size)
            return piece.encode("utf-8", "surrogateescape") if isinstance(piece, str) else piece
        except UnicodeError as error:
            raise ValueError(f"{self.name} is not in the encoding given: {error}") from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(self._next(len(buffer)))
        size = min(len(held), len(buffer))
        buffer[:size], self._held = held[:size], held[size:]
        return size


def _borrowed(file: Any, name: str) -> io.BufferedReader:
    return io.BufferedReader(_Borrowed(file, name))


@contextmanager
def open_stored(location: Any, may_grow: bool = False) -> Iterator[io.BufferedReader]:
    """The bytes as they are stored. A local file that changes meanwhile is refused at the end."""
    path, name = local_path(location), name_of(location)
    if is_open(location):
        yield _borrowed(location, name)
    elif path is None:
        with open_remote(name, "rb") as remote:
            yield _borrowed(RemoteReader(remote, name), name)
    else:
        with open(0, "rb", closefd=False) if location == "-" else path.open("rb") as file:
            before = os.fstat(file.fileno())
            is_regular = stat.S_ISREG(before.st_mode) and location != "-"
            yield file if is_regular else _borrowed(file, name)
            after = os.fstat(file.fileno())
        is_same = (before.st_size, before.st_mtime_ns) == (after.st_size, after.st_mtime_ns)
        if is_regular and not (is_same or (may_grow and after.st_size > before.st_size)):
            raise ValueError(f"{name} changed while it was being read")


@contextmanager
def open_bytes(location: Location, may_grow: bool = False) -> Iterator[io.BufferedReader]:
    """Unpacks by the name's ending. ``-`` is standard input. ``peek`` gives HEAD_BYTES or more."""
    name, compression = name_of(location), compression_of(location)
    with open_stored(location, may_grow) as file:
        head = file.peek(HEAD_BYTES)
        # Earlier releases left their own formats unpacked, whatever the name. Parquet packs inside.
        if not compression or is_model(head) or is_corpus(head) or is_columnar(head):
            yield file
            return
        from smart_open.compression import compression_wrapper

        try:
            with compression_wrapper(_borrowed(file, name), "rb", compression) as unpacked:
                yield _borrowed(unpacked, name)
        except Exception as error:
            is_damage = isinstance(error, (EOFError, OSError, zlib.error, lzma.LZMAError))
            is_damage |= type(error).__name__ == "ZstdError"  # Of one of three packages.
            is_named = isinstance(error, (ValueError, FileNotFoundError))
            if not is_damage or is_named or getattr(error, "errno", None):
                raise
            kind = CutShortError if isinstance(error, EOFError) else ValueError
            raise kind(f"cannot unpack {name}: {error}") from error


@contextmanager
def on_disk(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """What ``open_bytes`` gave, with a descriptor that can seek: itself, or a temporary copy."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy, 1 << 20)
        copy.seek(0)
        yield copy


def exists(location: Location) -> bool:
    path = local_path(location)
    if path is not None:
        return path.exists()
    try:
        with open_stored(location):
            return True
    except FileNotFoundError:
        return False


def is_text(location: Location) -> bool:
    """Whether this is an open file that deals in ``str``."""
    return is_open(location) and hasattr(location, "encoding")


@contextmanager
def decoded(
    file: io.BufferedReader,
    location: Location,
    encoding: str | None,
    errors: str = "strict",
    newline: str | None = None,
) -> Iterator[io.TextIOWrapper]:
    """Without an encoding it is UTF-8 or what a BOM says, and stray bytes survive as surrogates.

    An encoding may name its way with errors, as in ``utf-8:replace``.
    """
    if encoding is None or is_text(location):
        head = file.peek(HEAD_BYTES)
        start, marked = webencodings.decode(head, "utf-8")
        is_wide = marked.name != "utf-8"
        _core.require_text(start.encode() if is_wide else head, name_of(location))
        encoding = "utf-16" if is_wide else "utf-8-sig:surrogateescape"
    encoding, _, chosen = encoding.partition(":")
    text = io.TextIOWrapper(file, encoding, chosen or errors, newline)
    try:
        yield text
    except UnicodeDecodeError as error:
        raise ValueError(f"{name_of(location)} is not in the encoding given: {error}") from error
    finally:
        text.detach()


@contextmanager
def as_utf8(file: io.BufferedReader, location: Location, encoding: str | None) -> Iterator[Any]:
    """The bytes of what `decoded` gives. Those of UTF-8 come as they are, with any BOM."""
    with decoded(file, location, encoding, newline="") as text:
        is_plain = not encoding and text.encoding == "utf-8-sig"
        yield file if is_plain else _borrowed(text, name_of(location))


@contextmanager
def open_text(
    location: Location, encoding: str | None = None, errors: str = "strict", may_grow: bool = False
) -> Iterator[IO[str]]:
    with open_bytes(location, may_grow) as file, decoded(file, location, encoding, errors) as text:
        yield text


@contextmanager
def _transcoded(location: Location, encoding: str, errors: str, may_grow: bool) -> Iterator[Any]:
    with open_text(location, encoding, errors, may_grow) as text:
        yield _borrowed(text, name_of(location))


def open_utf8(
    location: Location, encoding: str | None, errors: str = "strict", may_grow: bool = False
) -> AbstractContextManager[io.BufferedReader]:
    """Text for the core, which reads UTF-8."""
    if encoding is None:
        return open_bytes(location, may_grow)
    return _transcoded(location, encoding, errors, may_grow)


def whole_text(name: str, pieces: Iterable[str], line: int = 1) -> Iterator[str]:
    """Refuses stray bytes, which would split words."""
    for piece in pieces:
        try:
            piece.isascii() or piece.encode()
        except UnicodeEncodeError as error:
            line += piece.count("\n", 0, error.start)
            raise ValueError(
                f"{name}, line {line} is not UTF-8: give its encoding, as in --encoding cp1252; "
                "utf-8:replace passes over damaged bytes"
            ) from None
        line += piece.count("\n")
        yield piece


def read_bytes(location: Location) -> bytes:
    with open_bytes(location) as file:
        return file.read()


def read_lines(location: Location, encoding: str | None = None) -> Iterator[str]:
    with open_text(location, encoding, may_grow=True) as text:
        while line := text.readline():
            yield line

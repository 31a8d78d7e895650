"""The one place where a file is opened for writing. Files appear whole or not at all."""

import codecs
import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import IO, Any

from zipfvec import _core
from zipfvec._types import Location
from zipfvec.io.paths import compression_of, is_open, is_standard_stream, local_path, name_of
from zipfvec.io.reading import exists, is_text, open_stored
from zipfvec.io.remote import open_remote, store_errors

_PIECE = 1 << 20


class _Group:
    """Finished outputs that wait to take their places."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.local: list[_core.AtomicFile] = []
        self.others: list[tuple[IO[bytes], Location]] = []

    def commit(self) -> None:
        for contents, location in self.others:
            contents.seek(0)
            _deliver(contents, location)
        _core.commit_together(self.local)


def _deliver(contents: IO[bytes], location: Any) -> None:
    if is_text(location):
        pieces = iter(lambda: contents.read(_PIECE), b"")
        location.writelines(codecs.iterdecode(pieces, "utf-8", "surrogateescape"))
    elif is_open(location):
        shutil.copyfileobj(contents, location, _PIECE)
    else:
        remote = open_remote(name_of(location), "wb")
        with store_errors(name_of(location)), remote:
            shutil.copyfileobj(contents, remote, _PIECE)


_open_group: ContextVar[_Group | None] = ContextVar("outputs", default=None)


@contextmanager
def _grouped() -> Iterator[_Group]:
    if (group := _open_group.get()) is not None:
        yield group
        return
    with ExitStack() as cleanup:
        yield (group := _Group(cleanup))
        group.commit()


def write_together(write: Callable[[], object]) -> None:
    """The files that ``write`` makes all appear when it returns, or none of them does."""
    earlier = _open_group.get()
    with _grouped() as group:
        try:
            _open_group.set(group)
            write()
        finally:
            _open_group.set(earlier)


class _Output(io.RawIOBase):
    def __init__(self, file: Any, name: str) -> None:
        self._file, self.name = file, name

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(data)
        return memoryview(data).nbytes


@contextmanager
def atomic_output(
    location: Location, *, compress: bool = True, append: bool = False, text: bool = False
) -> Iterator[IO[bytes]]:
    """A file that takes its place only if the block ends well, packed by the name's ending.

    Only what is ``text``, in UTF-8, can go to a file that is open for text.
    """
    path, name = local_path(location), name_of(location)
    if path is None:
        require_writable(location)
    if is_text(location) and not text:
        raise TypeError(f"{name} is open for text, and this format is binary: open it with 'wb'")
    with _grouped() as group:
        file: Any
        if path is None:
            file = group.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        else:
            if is_standard_stream(location) and sys.stdout:
                sys.stdout.flush()
            file = _core.AtomicFile(path)
            group.cleanup.callback(file.discard)
        output: Any = io.BufferedWriter(_Output(file, name), _PIECE)
        with output, ExitStack() as packing:
            is_file = not (is_open(location) or is_standard_stream(location))
            if append and is_file and (path.is_file() if path else exists(location)):
                # Packed streams may follow one another.
                with open_stored(location) as earlier:
                    shutil.copyfileobj(earlier, output, _PIECE)
            if compress and compression_of(location):
                from smart_open.compression import compression_wrapper

                packed = compression_wrapper(output, "wb", compression_of(location))
                yield packing.enter_context(packed)
            else:
                yield output
        if path is None:
            group.others.append((file, location))
        else:
            group.local.append(file)


def write_text(location: Location, text: str) -> None:
    with atomic_output(location, text=True) as file:
        file.write(text.encode("utf-8", "surrogateescape"))


def require_writable(location: Any) -> None:
    """Fail now, rather than after the work, if ``location`` cannot be written."""
    path, name = local_path(location), name_of(location)
    if compression_of(location):
        from smart_open.compression import compression_wrapper

        compression_wrapper(io.BytesIO(), "wb", compression_of(location)).close()
    if path is not None:
        if not path.is_fifo():
            _core.AtomicFile(path).discard()
    elif is_open(location):
        if not getattr(location, "writable", lambda: True)():
            raise ValueError(f"{name} is not open for writing")
    elif name.startswith(("http://", "https://")):
        raise ValueError(f"cannot write {name}: a web address can only be read")
    else:
        from smart_open.transport import get_transport

        get_transport(name.partition("://")[0])

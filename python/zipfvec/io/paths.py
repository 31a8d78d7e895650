"""What a file argument means. It is a path, a URL or an open file, for every reader and writer."""

import io
import os
import re
from pathlib import Path
from typing import Any

from zipfvec import _core
from zipfvec._types import Location, Paths

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def is_open(location: object) -> bool:
    is_named = isinstance(location, (str, bytes, os.PathLike))
    return not is_named and any(callable(getattr(location, n, None)) for n in ("read", "write"))


def name_of(location: Any) -> str:
    if not is_open(location):
        return os.fsdecode(location)
    name = getattr(location, "name", None)
    return os.fsdecode(name) if isinstance(name, (str, os.PathLike)) else "the open file"


def local_path(location: Location) -> Path | None:
    """With ``~`` expanded. None for an open file, or a URL other than ``file://``."""
    name = name_of(location).removeprefix("file://")
    if is_open(location) or "://" in name:
        return None
    return Path(os.path.expanduser(name))  # noqa: PTH111  Path's own refuses a name like "~$a".


def _file_name(location: Location) -> str:
    """In lower case, and without a web address's query."""
    name = name_of(location).lower()
    return re.split("[?#]", name)[0] if name.startswith(("http://", "https://")) else name


def compression_of(location: Location) -> str:
    """The name's ending, if it calls for compression. A file from ``gzip.open`` has its own."""
    if is_open(location) and not isinstance(getattr(location, "raw", location), io.FileIO):
        return ""
    return next((ending for ending in _COMPRESSED if _file_name(location).endswith(ending)), "")


def ending_of(location: Location) -> str:
    """In lower case, and before any ending for compression."""
    return Path(_file_name(location).removesuffix(compression_of(location))).suffix


def plain_path(location: Location) -> Path | None:
    """The path of a local file that is not compressed, which the core can read by itself."""
    return None if compression_of(location) else local_path(location)


def is_folder(location: Location) -> bool:
    path = local_path(location)
    return path is not None and path.is_dir()


def inside(folder: Location, name: str) -> str:
    """A file of a folder for results, which is made if it is local."""
    path = local_path(folder)
    if path is not None:
        path.mkdir(parents=True, exist_ok=True)
    return f"{name_of(folder).rstrip('/')}/{name}"


def stamp_of(location: Location) -> _core.Source | None:
    """A local file's size and time, by which a change shows."""
    path = local_path(location)
    return None if path is None else _core.Source.of(path)


def is_location(value: object) -> bool:
    return isinstance(value, (str, os.PathLike)) or is_open(value)


def listed(paths: Any) -> list[Any]:
    found = [paths] if is_location(paths) else list(paths)
    for path in found:
        if not is_location(path):
            raise TypeError(
                f"expected a path, not {type(path).__name__}: pass tokens as sentences="
            )
    return found


def is_standard_stream(location: Location) -> bool:
    return not is_open(location) and name_of(location) in ("-", "/dev/stdout", "/dev/stderr")


def expand(paths: Paths) -> list[Any]:
    """The files that the paths name. A folder gives those beneath it, sorted, hidden ones aside."""
    found = []
    for path in listed(paths):
        folder = local_path(path)
        if folder is None or not folder.is_dir():
            found.append(path if is_open(path) else os.fspath(path))
            continue
        seen = (f for f in folder.rglob("*") if "/." not in f"/{f.relative_to(folder)}")
        files = [str(file) for file in sorted(seen) if file.is_file()]
        if not files:
            raise ValueError(f"the folder {path} holds no files")
        found += files
    return found

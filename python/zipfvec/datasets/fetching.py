"""Finding, downloading and unpacking a data set."""

import lzma
import os
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zipfvec.datasets.catalogue import describe, rows_of
from zipfvec.datasets.downloads import download
from zipfvec.datasets.wordnet import generate_synonyms
from zipfvec.io.outputs import atomic_output

SOURCES = Path(__file__).with_name("sources.tsv")


class Source(NamedTuple):
    file: str
    sha256: str
    url: str


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("ZIPFVEC_CACHE") or pooch.os_cache("zipfvec")).expanduser()


def _sources(location: str) -> Iterator[Source]:
    rows = map(Source._make, rows_of(SOURCES))
    return (row for row in rows if f"{row.file}/".startswith(f"{location}/"))


def _download(location: str) -> Path:
    for source in _sources(location):
        try:
            download(source.url, source.sha256, cache_folder() / source.file)
        except OSError as error:
            raise OSError(
                f"cannot download {source.url} ({type(error).__name__}): check the connection, or "
                f"set ZIPFVEC_DATA to a folder that holds {location}"
            ) from error
    return cache_folder() / location


def _untar(parts: list[Path], location: str) -> Path:
    """A folder that is kept as xz-packed tar files."""
    folder = cache_folder() / location
    if all((cache_folder() / source.file).exists() for source in _sources(location)):
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    for part in parts:
        with lzma.open(part) as packed, tarfile.open(fileobj=packed, mode="r|") as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    with atomic_output(folder / Path(member.name).name) as file:
                        shutil.copyfileobj(content, file)
    return folder


def _unzip(path: Path) -> Path:
    target = cache_folder() / path.stem
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path) as archive, atomic_output(target) as file:
            shutil.copyfileobj(archive.open(path.stem), file)
    return target


def fetch(name: str) -> Path:
    """Find a data set's file or folder in ``ZIPFVEC_DATA``, or else download it once."""
    location = describe(name).location
    local = Path(os.environ.get("ZIPFVEC_DATA", ""), location).expanduser()
    if os.environ.get("ZIPFVEC_DATA") and local.exists():
        parts = sorted(local.glob("*.tar.xz")) if local.is_dir() else []
        path = _untar(parts, location) if parts else local
    elif location.startswith("wordnet"):
        path = cache_folder() / location
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            generate_synonyms(path)
    else:
        path = _download(location)
    return _unzip(path) if path.suffix == ".zip" else path

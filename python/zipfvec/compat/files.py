"""Any saved object or export, also gensim's and fastText's, as the contents of a model file."""

import io
import pickle
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from zipfvec._types import Location
from zipfvec.compat import facebook, from_gensim, pickles
from zipfvec.io import model_file
from zipfvec.io.fasttext_file import is_fasttext
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, is_model, open_bytes
from zipfvec.vectors import exported

_PICKLE_FAULTS = (EOFError, RecursionError, pickle.UnpicklingError, zipfile.BadZipFile, zlib.error)


def is_saved(head: bytes) -> bool:
    return (
        is_model(head) or is_fasttext(head) or pickles.is_pickle(head) or exported.is_export(head)
    )


def _unpickled(file: io.BufferedReader, location: Location, mmap: str | None) -> model_file.Stored:
    name = name_of(location)
    try:
        with model_file.blamed(f"{name} is cut short or damaged", *_PICKLE_FAULTS):
            found = pickles.unpickle(file, location, mmap)
        with model_file.blamed(f"{name} holds a model that zipfvec cannot use", *_PICKLE_FAULTS):
            return from_gensim.saved(found)
    except pickles.UnknownObjectError as error:
        raise ValueError(
            f"{name} is a pickle that names {str(error)!r:.200}, which is refused: only gensim's "
            "Word2Vec, FastText, KeyedVectors, Phrases and FrozenPhrases are read"
        ) from None


@contextmanager
def contents(
    file: io.BufferedReader,
    location: Location,
    kinds: Sequence[str],
    mmap: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[model_file.Stored]:
    """As ``model_file.contents``, and for the other files. fastText's are in ``encoding``."""
    name, head = name_of(location), file.peek(HEAD_BYTES)
    if (is_model(head) and not exported.is_export(head)) or not is_saved(head):
        with model_file.contents(file, name, kinds, mmap) as stored:
            yield stored
        return
    model_file.require_mode(mmap)
    if exported.is_export(head):
        stored = exported.read(file, location, mmap)
    elif is_fasttext(head):
        stored = facebook.converted(file, name, mmap, encoding)
    else:
        stored = _unpickled(file, location, mmap)
    model_file.require_kind(stored.kind, name, kinds)
    with model_file.blamed(f"{name} holds a model that zipfvec cannot use"):
        yield stored


@contextmanager
def opened(
    location: Location, kinds: Sequence[str], mmap: str | None = None, encoding: str = "utf-8"
) -> Iterator[model_file.Stored]:
    location = exported.file_of(location)
    with open_bytes(location) as file, contents(file, location, kinds, mmap, encoding) as stored:
        yield stored

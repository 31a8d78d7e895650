"""``save`` and ``load`` with gensim's arguments, files and lifecycle events, for every class."""

from __future__ import annotations

import io
import logging
import pickle
import platform
import sys
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeVar

from zipfvec import _core
from zipfvec._types import Location
from zipfvec.compat import conversion, facebook, pickles
from zipfvec.io import model_file
from zipfvec.io.fasttext_file import is_fasttext
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, is_model, open_bytes

logger = logging.getLogger("zipfvec")
Loaded = TypeVar("Loaded", bound="SaveLoad")

_EVENTS_AT_EACH_END = 500
_PICKLE_FAULTS = (EOFError, RecursionError, pickle.UnpicklingError, zipfile.BadZipFile, zlib.error)


def is_saved(head: bytes) -> bool:
    return is_model(head) or is_fasttext(head) or pickles.is_pickle(head)


def _unpickled(file: io.BufferedReader, location: Location, mmap: str | None) -> model_file.Stored:
    name = name_of(location)
    try:
        with model_file.blamed(f"{name} is cut short or damaged", *_PICKLE_FAULTS):
            return conversion.converted(pickles.unpickle(file, location, mmap))
    except pickles.RefusedNameError as error:
        raise ValueError(
            f"{name} is a pickle that names {str(error)!r:.200}, which is refused: only gensim's "
            "own Word2Vec, FastText, KeyedVectors, Phrases and FrozenPhrases are read"
        ) from None


@contextmanager
def contents(
    file: io.BufferedReader,
    location: Location,
    kinds: Sequence[str],
    mmap: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[model_file.Stored]:
    """As ``model_file.contents``, and for gensim's files and fastText's, in ``encoding``."""
    name, head = name_of(location), file.peek(HEAD_BYTES)
    if is_model(head) or not is_saved(head):
        with model_file.contents(file, name, kinds, mmap) as stored:
            yield stored
        return
    model_file.require_mode(mmap)
    if is_fasttext(head):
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
    with open_bytes(location) as file, contents(file, location, kinds, mmap, encoding) as stored:
        yield stored


class SaveLoad(ABC):
    _LOADS: ClassVar[tuple[str, ...]]
    """The kinds of file that ``load`` opens."""
    _EXTRAS: ClassVar[tuple[str, ...]] = ("lifecycle_events",)
    """gensim's attributes that are stored, and that a file may lack."""

    @abstractmethod
    def _write(self, location: Location) -> None: ...

    @classmethod
    @abstractmethod
    def _restore(cls: type[Loaded], stored: model_file.Stored) -> Loaded: ...

    @cached_property
    def lifecycle_events(self) -> list[dict[str, Any]] | None:
        """What has been done to this object. Set it to None to record nothing."""
        return []

    def add_lifecycle_event(
        self, event_name: str, log_level: int | None = logging.INFO, **event: Any
    ) -> None:
        event = deepcopy(event) | {
            "datetime": datetime.now().isoformat(),
            "zipfvec": _core.__version__,
            "python": sys.version,
            "platform": f"{platform.system()}-{platform.release()}-{platform.machine()}",
            "event": event_name,
        }
        if log_level:
            logger.log(log_level, "%s lifecycle event %s", type(self).__name__, event)
        if self.lifecycle_events is not None:
            self.lifecycle_events.append(event)
            del self.lifecycle_events[_EVENTS_AT_EACH_END:-_EVENTS_AT_EACH_END]

    def _note(self, event_name: str, **event: Any) -> None:
        self.add_lifecycle_event(event_name, logging.DEBUG, **event)

    def _extras(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self._EXTRAS if name in vars(self)}

    def _take_extras(self, stored: model_file.Stored) -> None:
        vars(self).update({n: stored.state[n] for n in self._EXTRAS if n in stored.state})

    def save(
        self,
        fname: Any = None,
        separately: Any = None,
        sep_limit: Any = None,
        ignore: Any = None,
        pickle_protocol: Any = None,
        *,
        fname_or_handle: Any = None,
    ) -> None:
        """Write the whole object as one safetensors file, atomically.

        The arguments that lay out gensim's pickles have no effect.
        """
        if (fname is None) == (fname_or_handle is None):
            raise TypeError("save needs one path or open file")
        self._note("saving")
        self._write(fname_or_handle if fname is None else fname)

    @classmethod
    def load(cls: type[Loaded], fname: Location, mmap: Literal["r", "c"] | None = None) -> Loaded:
        """Open what zipfvec or gensim saved. With ``mmap`` the weights stay in their file."""
        # Earlier releases stored a subclass of Phrases under its own name.
        with opened(fname, (*cls._LOADS, cls.__name__), mmap) as stored:
            loaded = cls._restore(stored)
            loaded._note("loaded")
        return loaded

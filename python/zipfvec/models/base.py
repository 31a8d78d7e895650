"""Saving, loading, copying and lifecycle events, with gensim's arguments, for every class."""

import logging
import platform
import sys
from abc import ABCMeta, abstractmethod
from copy import deepcopy
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from zipfvec import _core
from zipfvec._types import Location, Mmap
from zipfvec.compat import files
from zipfvec.compat.arguments import also_named
from zipfvec.compat.upgrade import upgraded
from zipfvec.io import saving
from zipfvec.io.model_file import Stored

logger = logging.getLogger("zipfvec")
Loaded = TypeVar("Loaded", bound="Saveable")

_EVENTS_AT_EACH_END = 500


class Saveable(metaclass=ABCMeta):
    """``__getstate__`` describes the object once, for its file, its pickle and its copies."""

    KIND: ClassVar[str]
    """Its name in a file."""
    LOADS: ClassVar[tuple[str, ...]]
    """The kinds of file that ``load`` opens."""
    ADDED: ClassVar[str] = "added"
    """The part of the description that has the attributes which a user added."""

    @abstractmethod
    def __getstate__(self) -> Stored: ...

    @abstractmethod
    def _restore(self, stored: Stored) -> None: ...

    def __setstate__(self, stored: Stored | dict[str, Any]) -> None:
        self._restore(stored := upgraded(self, stored))
        vars(self).update(saving.added_attributes(stored, self.ADDED))

    def __reduce_ex__(self, protocol: Any) -> Any:
        """The description is read after this returns, so the object stays steady to its end."""
        weights, caller = getattr(self, "weights", None), sys._getframe(1)  # noqa: SLF001
        pickling = None if weights is None else weights.versions.pickled_in(caller)
        reduced = super().__reduce_ex__(max(protocol, 2))
        if isinstance(reduced, tuple) and isinstance(stored := reduced[2:3] and reduced[2], Stored):
            vars(stored)["end"] = pickling
        return reduced

    def _require_fit(self) -> None:  # noqa: B027
        """Refuse parts that do not match."""

    def _require_storable(self) -> None:  # noqa: B027
        """Refuse what no file should hold. This may read every weight."""

    @classmethod
    def _class_for(cls: type[Loaded], stored: Stored) -> type[Loaded]:
        return cls

    @classmethod
    def restored(cls: type[Loaded], stored: Stored) -> Loaded:
        """The object that was described. No constructor is called, since a subclass has its own."""
        kind = cls._class_for(stored)
        self = kind.__new__(kind)
        self.__setstate__(stored)
        self._require_fit()
        return self

    @cached_property
    def lifecycle_events(self) -> list[dict[str, Any]] | None:
        """What has been done to this object. Set it to None to record nothing."""
        return []

    def add_lifecycle_event(
        self, event_name: str, log_level: int | None = logging.INFO, **event: Any
    ) -> None:
        """Record an event and its details in ``lifecycle_events``, and log it at ``log_level``."""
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

    def _steady(self: Any) -> Any:
        """The lock that keeps the object whole."""
        return self.weights.versions.steady

    @also_named(fname_or_handle="fname")
    def save(
        self,
        fname: Location,
        separately: object = None,
        sep_limit: object = None,
        ignore: object = None,
        pickle_protocol: object = None,
    ) -> None:
        """Write the whole object as one model file. An earlier file is replaced only on success.

        ``fname`` is a path, a URL or an open file. The other arguments are gensim's, and have no
        effect. An object that is inconsistent raises `ValueError`, and one with a weight that is
        not finite `DivergenceError`.
        """
        self.add_lifecycle_event("saving", logging.DEBUG)
        with self._steady():
            self._require_storable()
            saving.save(fname, self.__getstate__(), self.restored)

    @classmethod
    @also_named(fname_or_handle="fname")
    def load(
        cls: type[Loaded], fname: Location, mmap: Mmap = None, *, rethrow: object = None
    ) -> Loaded:
        """Open what zipfvec or gensim saved, or what ``export`` wrote. No code from the file runs.

        A file that is damaged, or of another kind, raises `ValueError`.

        Parameters
        ----------
        fname
            A path, a URL or an open file.
        mmap
            ``"r"`` or ``"c"`` maps the weights from the file, read-only or copy-on-write. The
            file must then stay as it is. Parquet and a model2vec folder are always read into
            memory.
        rethrow
            Accepted for gensim's programs, and without effect.
        """
        # Earlier releases stored a subclass of Phrases under its own name.
        with files.opened(fname, (*cls.LOADS, cls.__name__), mmap) as stored:
            loaded = cls.restored(stored)
        loaded.add_lifecycle_event("loaded", logging.DEBUG)
        return loaded

"""The one owner of a model's keys, counts and tables."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import Any, TypeVar

import numpy as np

from zipfvec._types import Array
from zipfvec._watched import WatchedDict, WatchedList, watch
from zipfvec.vectors.coded import Coded
from zipfvec.vectors.deferred import Table, whole
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.rearranging import earlier_rows, moved, rearranged

Derived = TypeVar("Derived")


def _note_edit(owner: Callable[[], Weights | None], name: str) -> None:
    if (weights := owner()) is not None:
        weights.note_edit(name)


class Weights:
    """A model and its ``wv`` are two views of this. Tables have the names in docs/formats.md.

    Its operations keep all tables in step. Programs also edit the keys and assign tables by hand,
    as in gensim, one after the other. ``settle`` then brings along what they left behind.
    """

    def __init__(self, keys: Iterable[Any], vectors: Table) -> None:
        self.changing = RLock()
        """Held throughout a call that changes anything."""
        self.steady = RLock()
        """Held while things are half changed, or are being copied."""
        self.version = 0
        """Rises with every change, which empties the cache."""
        self.numbering = 0
        """Rises when keys get other rows."""
        self.has_model = False
        self._cache: dict[str, Any] = {}
        owner = weakref.ref(self)  # A cycle would keep the tables until the next collection.
        self._hooks = {
            name: partial(_note_edit, owner, name) for name in ("keys", "rows", "attributes")
        }
        self.reset(keys, vectors)

    def reset(self, keys: Iterable[Any], vectors: Table) -> None:
        """Other keys, with nothing but these vectors."""
        self.size: int = vectors.shape[1]
        self.ngrams: Ngrams | None = None
        self.context_share = 0.0
        """Of the output vectors, in ``vectors``."""
        self.specials = 0
        """Outputs that follow those of the keys."""
        self.has_diverged = False
        self.run: dict[str, Any] | None = None
        """What identifies the run that is checkpointed."""
        self._unedited: tuple[list[Any], dict[str, Array], dict[str, Table]] | None = None
        self._take(keys, {}, {"vectors": vectors, "vectors_lockf": np.ones(1, np.float32)})

    def _take(self, keys: Iterable[Any], attributes: Any, tables: dict[str, Table]) -> None:
        listed = watch(WatchedList(keys), self._hooks["keys"])
        rows = WatchedDict(zip(listed, range(len(listed)), strict=True))
        if None in rows:  # Rows that are reserved.
            dict.pop(rows, None)
        elif len(rows) != len(listed):
            raise ValueError("a key is listed twice")
        self.numbering += 1
        self.attributes = watch(WatchedDict(attributes), self._hooks["attributes"])
        self.keys, self.rows, self.tables = listed, watch(rows, self._hooks["rows"]), tables
        self.touch()

    def become(self, other: Weights) -> None:
        for name in ("size", "ngrams", "context_share", "specials", "has_diverged", "run"):
            setattr(self, name, getattr(other, name))
        self._unedited = None
        self._take(other.keys, other.attributes, other.tables)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, name: str) -> Array:
        return whole(self.tables[name])

    @property
    def scanned(self) -> Any:
        """The vectors, for a pass over slices of them. Compressed ones stay so."""
        table = self.tables["vectors"]
        return table if isinstance(table, Coded) and table.array is None else whole(table)

    def get(self, name: str) -> Array | None:
        return self[name] if name in self.tables else None

    @property
    def counts(self) -> Array:
        self.settle()
        return self.attributes["count"]

    def touch(self) -> None:
        self.version += 1
        self._cache = {}

    def cached(self, name: str, make: Callable[[], Derived]) -> Derived:
        cache = self._cache  # What is made across a change goes to the old one.
        if name not in cache:
            cache[name] = make()
        return cache[name]

    def put(self, **tables: Table | None) -> None:
        """None removes a table."""
        self.tables = {n: table for n, table in (self.tables | tables).items() if table is not None}
        self.touch()

    def put_attributes(self, attributes: Mapping[str, Array]) -> None:
        dict.update(self.attributes, attributes)
        self.touch()

    def undoer(self) -> Callable[[], None]:
        """What brings back this moment's state, but for what is written into arrays."""
        state, attributes = vars(self).copy(), dict(self.attributes)
        keys, rows, size, filled = self.keys, self.rows, len(self.keys), len(self.rows)

        def undo() -> None:
            while len(rows) > filled:
                list.__setitem__(keys, dict.popitem(rows)[1], None)
            list.__delitem__(keys, slice(size, None))
            for name in state["attributes"].keys() - attributes.keys():
                dict.pop(state["attributes"], name)
            dict.update(state["attributes"], attributes)
            vars(self).update(state, version=self.version + 1, numbering=self.numbering, _cache={})

        return undo

    def append(self, keys: Sequence[Any]) -> None:
        """New keys take the reserved rows, and then rows of zeros."""
        self.settle()
        first, count = len(self.rows), len(self)
        if first + len(keys) > count:
            earlier = np.append(np.arange(count), np.full(first + len(keys) - count, -1))
            self.put(**rearranged(self.tables, earlier, count, self.specials))
            self.put_attributes({n: moved(each, earlier) for n, each in self.attributes.items()})
        if keys:
            self._note_new_keys()
        list.extend(self.keys, [None] * (first + len(keys) - count))
        dict.update(self.rows, zip(keys, range(first, first + len(keys)), strict=True))
        list.__setitem__(self.keys, slice(first, first + len(keys)), keys)
        self.touch()

    def keep(self, rows: Array) -> None:
        """Only the keys of these rows stay, in this order."""
        self.settle()
        self._take(
            [self.keys[row] for row in rows.tolist()],
            {name: moved(values, rows) for name, values in self.attributes.items()},
            self.tables | rearranged(self.tables, rows, len(self), self.specials),
        )

    def _note_new_keys(self) -> None:
        self.ngrams = self.ngrams and replace(self.ngrams, is_laid_out=False)

    def note_edit(self, name: str) -> None:
        """Comes before any edit by hand."""
        if self._unedited is None:
            self.get("digests")  # Composed vectors are made while the keys are as they were.
            tables = {n: table for n, table in self.tables.items() if n != "vectors"}
            self._unedited = list(self.keys), dict(self.attributes), tables
        self.numbering += name == "keys"
        self.touch()

    def assign(self, name: str, table: Any) -> None:
        """A table, by hand."""
        self.note_edit(name)
        self.put(**{name: None if table is None else np.require(table, requirements="C")})

    def assign_container(self, name: str, contents: Any) -> None:
        """The keys, rows or attributes, by hand."""
        self.note_edit(name)
        setattr(self, name, watch(type(getattr(self, name))(contents), self._hooks[name]))

    def settle(self, resizes_vectors: bool = False) -> None:
        """What was not assigned follows its keys. ``vectors`` stay, unless asked to resize."""
        if self._unedited is None:
            return
        with self.steady:
            keys, attributes, tables = self._unedited or (self.keys, {}, {})
            if keys == self.keys:
                self._unedited = None
                return
            earlier = earlier_rows(keys, self.keys, renames=True)
            left = {n: t for n, t in tables.items() if self.tables.get(n) is t or n == "syn1"}
            if resizes_vectors and len(self.tables["vectors"]) == len(keys) != len(self):
                left["vectors"] = self.tables["vectors"]
            followed = self.tables | rearranged(left, earlier, len(keys), self.specials)
            if "digests" in followed:  # A key with another spelling has other sub-words.
                whole(followed["digests"])[earlier_rows(keys, self.keys) < 0] = 0
            values = {
                name: each if attributes.get(name) is not each else moved(attributes[name], earlier)
                for name, each in self.attributes.items()
            }
            self._note_new_keys()
            watched = watch(WatchedDict(values), self._hooks["attributes"])
            vars(self).update(tables=followed, attributes=watched, _unedited=None, _cache={})

    def require_shapes(self) -> None:
        self.settle()
        if self.tables["vectors"].shape != (len(self), self.size):
            raise ValueError(
                f"{len(self)} keys of dimension {self.size} have vectors of shape "
                f"{self.tables['vectors'].shape}"
            )
        if any(values.shape != (len(self),) for values in self.attributes.values()):
            raise ValueError("an attribute does not have one value for each key")

"""The one owner of a model's keys, counts and tables."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._types import Array
from zipfvec._watched import WatchedDict, watch
from zipfvec.corpus.tokenizer import Tokenizer
from zipfvec.vectors import hand_edits
from zipfvec.vectors.cache import Cache
from zipfvec.vectors.coded import Coded
from zipfvec.vectors.contents import Contents, numbered
from zipfvec.vectors.declared import KEYS, TABLES, held_by
from zipfvec.vectors.deferred import Table, made, whole
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.rearranging import extended, moved, rearranged
from zipfvec.vectors.versions import Versions

Value = TypeVar("Value")


class _Field(Generic[Value]):
    """A field of the contents that the caller sees."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, weights: Weights, owner: type) -> Value:
        return getattr(weights.versions.scope().value, self._name)


def _on_edit(owner: Callable[[], Weights | None], name: str) -> None:
    if (weights := owner()) is not None:
        weights.edit(name)


class Weights:
    """A model and its ``wv`` are two views of this. `declared` says what each table is.

    Each operation gives new `Contents`, in which all tables are in step.
    """

    __slots__ = ("__weakref__", "_hook", "versions")
    keys, rows, size = _Field[list[Any]](), _Field[dict[Any, int]](), _Field[int]()
    ngrams, specials, filled = _Field[Ngrams | None](), _Field[int](), _Field[int]()
    spaces, numbering = _Field[Mapping[str, list[Any]]](), _Field[int]()
    context_share, tokenizer = _Field[float](), _Field[Tokenizer | None]()
    has_model, has_diverged, run = _Field[bool](), _Field[bool](), _Field[dict[str, Any] | None]()

    def __init__(self, contents: Contents) -> None:
        self.versions = Versions(contents)
        # A cycle would keep the tables until the next collection.
        self._hook = partial(_on_edit, weakref.ref(self))

    @classmethod
    def of(cls, keys: Iterable[Any], vectors: Table, attributes: Any = ()) -> Weights:
        tables = {"vectors": vectors, "vectors_lockf": np.ones(1, np.float32)}
        parts = {"attributes": WatchedDict(attributes), "tables": tables, **numbered(keys)}
        return cls(Contents(**parts, size=vectors.shape[1], cache=Cache()))

    @property
    def _as_left(self) -> Contents:
        """Perhaps in the middle of an edit by hand."""
        return self.versions.scope().value

    @property
    def _now(self) -> Contents:
        now = self._as_left
        return now if now.unedited is None else self.versions.restate(hand_edits.settled)

    def _replace(self, contents: Callable[[], Contents]) -> None:
        def step() -> None:
            self.versions.scope().value = contents()

        self.versions.atomically(step)

    def snapshot(self) -> Weights:
        """To read from, whatever happens to these."""
        return Weights(self._now._replace(lent={}))

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, name: str) -> bool:
        return name in self._as_left.tables

    def __getitem__(self, name: str) -> Array:
        return whole(self.table(name))

    def get(self, name: str, default: Any = None) -> Any:
        return whole(self.table(name)) if name in self else default

    def table(self, name: str) -> Table:
        """Without making it, if it is deferred."""
        follows = name != "vectors" and name != "ngrams"
        return (self._now if follows else self._as_left).tables[name]

    def names(self, *holders: str) -> list[str]:
        """Of the tables that these hold, or else of all, in the order of their declarations."""
        return [n for n in (held_by(self._as_left, *holders) if holders else TABLES) if n in self]

    @property
    def scanned(self) -> Any:
        """The vectors, for a pass over slices of them. Compressed ones stay so."""
        table = self.table("vectors")
        return table if isinstance(table, Coded) and table.array is None else whole(table)

    @property
    def attributes(self) -> Mapping[str, Array]:
        return self._now.attributes

    @property
    def counts(self) -> Array:
        return self.attributes["count"]

    def cached(self, name: str, make: Callable[[], Value], *sources: Any) -> Value:
        """Kept until the next change, or until a user writes into one of the arrays ``sources``."""
        return self._as_left.cache.get(name, make, sources)

    def note(self, **fields: Any) -> None:
        """Fields on which no table and nothing in the cache depends."""
        self._replace(lambda: self._as_left._replace(**fields))

    def touch(self) -> None:
        self.note(cache=Cache())

    def put(self, tables: Mapping[str, Table | None], **fields: Any) -> None:
        """None removes a table."""
        for name in tables.keys() - TABLES.keys():
            raise KeyError(f"the table {name} is not declared")

        def contents() -> Contents:
            present = {n: t for n, t in {**self._now.tables, **tables}.items() if t is not None}
            return self._now._replace(tables=present, cache=Cache(), **fields)

        self._replace(contents)

    def put_attributes(self, attributes: Mapping[str, Array]) -> None:
        self.put({}, attributes=WatchedDict({**self.attributes, **attributes}))

    def become(self, other: Weights, *kept: str) -> None:
        """Take the other's contents. The tokenizer stays, and so do the tables ``kept``."""
        theirs = other.versions.published.value
        tables = {**theirs.tables, **{name: self.table(name) for name in kept}}
        own: Any = {"tables": tables, "tokenizer": self.tokenizer, "has_model": self.has_model}
        own |= {"lent": {}, "cache": Cache()}
        self.note(**{**theirs._asdict(), **own, "numbering": self.numbering + 1})

    def _is_published(self, array: Array) -> bool:
        now = self.versions.published.value
        arrays = map(made, (*now.tables.values(), *now.attributes.values()))
        return any(each is not None and np.may_share_memory(each, array) for each in arrays)

    def writable(self, table: Table) -> Array:
        """To write anywhere into, and then put. A call that may yet be undone gets a copy."""
        array = np.require(whole(table), requirements=["C", "W"])
        is_draft = self.versions.scope().outer is not None
        return array.copy() if is_draft and self._is_published(array) else array

    def written(self, array: Array, rows: Any, values: ArrayLike) -> Array:
        """With some rows set, to be put. It is the same array where that is safe."""
        if self.versions.scope().only_reads or not array.flags.writeable:
            array = np.array(array)
        elif self._is_published(array):
            self.versions.on_failure(partial(array.__setitem__, rows, array[rows]))
        array[rows] = values
        return array

    def _rearrange(self, space: str, earlier: Array, keys: list[Any], /, **fields: Any) -> None:
        now = self._now
        count = len(now.keys if space == KEYS else now.spaces.get(space, ()))
        if space == KEYS:
            attributes = WatchedDict((n, moved(v, earlier)) for n, v in now.attributes.items())
            fields = numbered(keys) | {"attributes": attributes} | fields
        else:
            fields |= {"spaces": {**now.spaces, space: list(numbered(keys)["keys"])}}
        self.put(rearranged(now.tables, space, earlier, count, now.specials), **fields)

    def keep(self, rows: Array, space: str = KEYS) -> None:
        """Only the keys of these rows stay, in this order."""
        keys = self._now.keys if space == KEYS else self.spaces[space]
        self._rearrange(space, rows, [keys[n] for n in rows.tolist()], numbering=self.numbering + 1)

    def reserve(self, count: int) -> None:
        """See that there are rows for this many more keys."""
        now = self._now
        if (more := now.filled + count - len(now.keys)) > 0:
            earlier = extended(len(now.keys), more)
            keys, rows = type(now.keys)(now.keys + [None] * more), type(now.rows)(now.rows)
            self._rearrange(KEYS, earlier, [], keys=keys, rows=rows, lent=now.lent)

    def append(self, keys: Sequence[Any], space: str = KEYS) -> None:
        """New keys take the reserved rows first. Each table gives them its ``fill``."""
        if space != KEYS:
            known = self.spaces.get(space, [])
            return self._rearrange(space, extended(len(known), len(keys)), [*known, *keys])
        return self.versions.atomically(partial(self._name_rows, keys))

    def _name_rows(self, keys: Sequence[Any]) -> None:
        self.reserve(len(keys))
        listed, rows, first = self.keys, self.rows, self.filled
        name = partial(list.__setitem__, listed, slice(first, first + len(keys)))
        self.versions.on_failure(lambda: [dict.pop(rows, key, None) for key in keys])
        self.versions.on_failure(partial(name, [None] * len(keys)))
        name(keys)
        dict.update(rows, zip(keys, range(first, first + len(keys)), strict=True))
        self.put({}, ngrams=self._now.ngrams_for_new_keys if keys else self.ngrams)

    def change(self, call: Callable[[], Value]) -> Value:
        """All or nothing. The keys that users hold follow."""

        def in_turn() -> Value:
            result = self.versions.atomically(call)
            for name in () if self.versions.scope().outer else list(self._as_left.lent):
                hand_edits.lent_copy(self._as_left, name, self._hook)
            return result

        return self.versions.alone(in_turn)

    def lend(self, name: str) -> Array | None:
        """A table for the user, who may write into it, or be about to assign it."""
        is_inside = self.versions.scope().outer is not None
        if name not in self:
            return None
        array = self[name] if is_inside else whole(self._as_left.tables[name])
        self._as_left.cache.note_lent(array)
        return array

    def container(self, name: str) -> Any:
        """The keys, their rows or their attributes, for the user."""
        scope = self.versions.scope()
        if scope.outer is not None:
            found = self.attributes if name == "attributes" else getattr(scope.value, name)
        elif (found := (level := scope.value.cache.containers).get(name)) is None:
            found = level[name] = hand_edits.lent_copy(scope.value, name, self._hook)
        for values in found.values() if name == "attributes" else ():
            self._as_left.cache.note_lent(values)
        return found

    def edit(self, name: str, contents: Any = None) -> None:
        """Follows an edit of a container by hand, or assigns it."""

        def edited() -> Contents:
            now = self._as_left
            own = (
                now.lent[name] if name in now.lent else hand_edits.lent_copy(now, name, self._hook)
            )
            own = own if contents is None else watch(type(own)(contents), own.on_edit)
            return hand_edits.edited(now, **{name: own}, lent=now.lent | {name: own})

        self.change(partial(self._replace, edited))

    def assign(self, name: str, table: Any) -> None:
        """A table, by hand. None removes it."""
        given: Any = None if table is None else np.require(table, requirements="C")

        def edited() -> Contents:
            now = self._as_left
            tables = {n: t for n, t in {**now.tables, name: given}.items() if t is not None}
            size = given.shape[1] if name == "vectors" and np.ndim(given) == 2 else now.size
            return hand_edits.edited(now, tables=tables, size=size)

        self.change(partial(self._replace, edited))

    def fit_vectors_to_keys(self) -> None:
        """After an edit by hand that left the vectors behind."""
        self._replace(lambda: hand_edits.settled(self._as_left, resizes_vectors=True))

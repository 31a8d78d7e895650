"""Keys, their vectors and their attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from zipfvec._core import DivergenceError
from zipfvec._turns import Turn, changes, query, reads_whole, takes_turn
from zipfvec._types import Array, Floats, Key
from zipfvec.corpus.tokenizer import LostTokenizer, Tokenizer, name_of_tokenizer
from zipfvec.vectors.publication import Publication
from zipfvec.vectors.search import lengths, unit, working_type

KEY_TYPES = (str, int, np.integer)
Table = TypeVar("Table", bound="VectorTable")
Derived = TypeVar("Derived")


def key_list(keys: Key | Iterable[Key]) -> list[Key]:
    return [keys] if isinstance(keys, KEY_TYPES) else list(keys)


class VectorTable:
    """The storage half of KeyedVectors. A key is never taken for a row number."""

    _EMPTY_CACHES: ClassVar[dict[str, None]] = {"norms": None}
    tokenizer: Tokenizer | None = None
    """What split the raw text, and so splits queries."""
    _owner: Callable[[], Any] | None = None
    """A weak reference to the model whose other tables have these rows."""

    def __init__(self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        self.vector_size = vector_size
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self._vectors: Floats = np.zeros((count, vector_size), dtype)
        self._publication = Publication()
        self.expandos: dict[str, Array] = {}
        self.vectors_lockf: Array = np.ones(1, np.float32)
        self.norms: Floats | None = None
        self._revision = 0
        """Rises when a key's count is set."""
        self._numbering = 0
        """Rises when keys get other rows."""
        self._diverged = False
        self._derived: dict[str, tuple[Any, ...]] = {}
        self._turn = Turn()

    def _parts(self) -> tuple[object, ...]:
        return self, self._publication

    @property
    def vectors(self) -> Floats:
        if self._publication.pending is not None:
            self._publication.update(self)
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Floats) -> None:
        self._publication.update(self)
        self._vectors = vectors

    @reads_whole
    def __getstate__(self) -> dict[str, Any]:
        vectors = self.vectors
        tokenizer = self.tokenizer
        if "<" in getattr(tokenizer, "__qualname__", ""):  # A lambda cannot be pickled.
            tokenizer = LostTokenizer(name_of_tokenizer(tokenizer))
        return vars(self) | {
            "_vectors": vectors,
            "_owner": None,
            "tokenizer": tokenizer,
            "_derived": {},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases had a plain attribute for the vectors.
        vars(self).update(vars(VectorTable(0)) | state)
        self._vectors = vars(self).pop("vectors", self._vectors)

    @classmethod
    def from_vectors(cls: type[Table], keys: Iterable[Key], vectors: ArrayLike) -> Table:
        """Wrap a matrix, without copying it if it is float32."""
        return cls._of(keys, np.asanyarray(vectors, np.float32))

    @classmethod
    def _of(cls: type[Table], keys: Iterable[Key], matrix: Array) -> Table:
        _, columns = matrix.shape
        table = cls(columns)
        table._fill(keys, matrix)
        return table

    def _fill(self, keys: Iterable[Key], vectors: Floats) -> None:
        listed = list(keys)
        rows = dict(zip(listed, range(len(vectors)), strict=True))
        if len(rows) != len(vectors):
            raise ValueError("a key is listed twice")
        self._publication.update(self)
        numbering = self._numbering + (listed[: len(self)] != self.index_to_key)
        # In one step, for the queries of other threads.
        vars(self).update(
            index_to_key=listed,
            key_to_index=rows,
            _vectors=vectors,
            norms=None,
            _numbering=numbering,
        )

    def _reorder(self, order: Array) -> None:
        """Row ``order[n]`` becomes row n."""
        owner = self._owner and self._owner()
        moved = owner._reordered(order) if owner is not None and owner.wv is self else {}
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        if len(self.vectors_lockf) > 1:
            self.vectors_lockf = np.resize(self.vectors_lockf, len(self))[order]
        self._fill([self.index_to_key[row] for row in order], self.vectors[order])
        self._publication.note(self.vectors)
        if moved:
            vars(owner).update(moved)

    def _require_whole(self, *other_weights: Array) -> None:
        """The check before any file is written."""
        for matrix in (self.vectors, *other_weights):
            if self._diverged or (
                matrix.size and not np.isfinite([matrix.min(), matrix.max()]).all()
            ):
                cause = (
                    "the model has diverged" if self._diverged else "some weights are not finite"
                )
                raise DivergenceError(f"{cause}, so nothing is saved")
        if self.vectors.shape != (len(self), self.vector_size):
            raise ValueError(
                f"nothing is saved: {len(self)} keys of dimension {self.vector_size} have vectors "
                f"of shape {self.vectors.shape}"
            )
        rows = list(map(self.key_to_index.get, self.index_to_key))
        if len(self.key_to_index) != len(self) or rows != list(range(len(self))):
            raise ValueError(
                "nothing is saved: index_to_key and key_to_index differ, or a row has no key yet"
            )

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def _tokens_in(self, key: Any) -> list[Any]:
        """A string that is no key, as the model's text would have it."""
        tokenizer = self.tokenizer
        if tokenizer is None or isinstance(tokenizer, LostTokenizer) or not isinstance(key, str):
            return [key]
        return [key] if key in self.key_to_index else list(tokenizer(key)) or [key]

    def _spelt(self, key: Any) -> Any:
        tokens = self._tokens_in(key)
        return tokens[0] if len(tokens) == 1 else key

    def __contains__(self, key: object) -> bool:
        return key in self.key_to_index or (
            self.tokenizer is not None and self._spelt(key) in self.key_to_index
        )

    has_index_for = __contains__

    def get_index(self, key: Key, default: int | None = None) -> int:
        index = self.key_to_index.get(key)
        if index is None:
            index = self.key_to_index.get(self._spelt(key), default)
        if index is None:
            raise KeyError(f"Key {key!r} not present")
        return index

    @query
    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """The key's row as a read-only view, or its unit vector."""
        vector = self.vectors[self.get_index(key)]
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Floats:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self.vectors_of(key_or_keys)

    @query
    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        """A row for each key. Every query gets its vectors here."""
        return self.vectors[[self.get_index(key) for key in keys]]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def get_vecattr(self, key: Key, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    @changes
    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        index = self.get_index(key)
        dtype = (
            np.asarray(val).dtype if isinstance(val, (int, float, np.number)) else np.dtype(object)
        )
        values = self.expandos.get(attr)
        if values is None:
            values = np.zeros(len(self), dtype)
        elif not (values.flags.writeable and np.can_cast(dtype, values.dtype)):
            values = values.astype(np.result_type(values.dtype, dtype))
        values[index] = val
        self.expandos = self.expandos | {attr: values}
        self._revision += attr == "count"

    def _grow_attributes(self) -> None:
        self.expandos = {
            name: np.append(values, np.zeros(len(self) - len(values), values.dtype))
            for name, values in self.expandos.items()
        }
        if len(self.vectors_lockf) > 1:
            missing = np.ones(len(self) - len(self.vectors_lockf), np.float32)
            self.vectors_lockf = np.append(self.vectors_lockf, missing)

    @changes
    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: dict[str, Sequence[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Add rows for new keys. Keys that are present change only with ``replace``."""
        names: list[Any] = key_list(keys)
        rows = np.atleast_2d(np.asarray(weights, self.vectors.dtype))
        if rows.shape != (len(names), self.vector_size) and (names or rows.size):
            raise ValueError(f"expected shape {(len(names), self.vector_size)}, not {rows.shape}")
        taken: dict[Any, int] = {}
        for row, key in enumerate(names):
            if replace or not (key in self.key_to_index or key in taken):
                taken[key] = row
        if any(len(values) != len(names) for values in (extras or {}).values()):
            raise ValueError(f"each of the extras needs {len(names)} values")
        fresh = [key for key in taken if key not in self.key_to_index]
        first = len(self.key_to_index)  # Rows past it were reserved by the constructor's count.
        places = {key: first + n for n, key in enumerate(fresh)}
        size, reserved = len(self), self.index_to_key[first : first + len(fresh)]
        missing = max(first + len(fresh), size) - len(self.vectors)
        if missing > 0 or not self.vectors.flags.writeable:
            self.vectors = np.pad(self.vectors, ((0, max(missing, 0)), (0, 0)))
        self.norms = None
        if taken:
            targets = [places[key] if key in places else self.key_to_index[key] for key in taken]
            self.vectors[targets] = rows[list(taken.values())]
        try:
            self.index_to_key[first : first + len(fresh)] = fresh
            self.key_to_index.update(places)
            if len(self) > size:
                self._grow_attributes()
            for attr, values in (extras or {}).items():
                for key, row in taken.items():
                    self.set_vecattr(key, attr, values[row])
        except BaseException:
            for key in fresh:
                self.key_to_index.pop(key, None)
            self.index_to_key[first : first + len(fresh)] = reserved
            raise

    @takes_turn
    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        self.add_vectors([key], [vector], replace=True)  # type: ignore[arg-type]
        return self.get_index(key)

    def fill_norms(self, force: bool = False) -> Floats:
        """The rows' lengths, kept in ``norms``. Queries measure them anew, and do not use these."""
        if self.norms is None or force or len(self.norms) != len(self.vectors):
            self.norms = lengths(self.vectors).astype(working_type(self.vectors))
        return self.norms

    def _derive(self, name: str, make: Callable[[], Derived]) -> Derived:
        """What follows from all the vectors and counts. It is kept as long as ``norms`` is."""
        norms, kept = self.fill_norms(), self._derived.get(name)
        if kept is None or kept[0] is not norms or kept[1] != self._revision:
            kept = self._derived[name] = norms, self._revision, make()
        return kept[2]

    def get_normed_vectors(self) -> Floats:
        units, dtype = unit(self.vectors), self.vectors.dtype
        return units.astype(dtype, copy=False) if dtype.kind == "f" else units

    @changes
    def unit_normalize_all(self) -> None:
        self.vectors, self.norms = self.get_normed_vectors(), None

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

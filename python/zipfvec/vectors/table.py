"""Keys, their vectors and their attributes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from zipfvec._types import Array, Floats, Key
from zipfvec.vectors.publication import Publication
from zipfvec.vectors.search import unit

KEY_TYPES = (str, int, np.integer)
Table = TypeVar("Table", bound="VectorTable")


class VectorTable:
    """The storage half of KeyedVectors. A key is never taken for a row number."""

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

    @property
    def vectors(self) -> Floats:
        self._vectors = self._publication.current(self._vectors)
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Floats) -> None:
        self._publication.current(self._vectors)
        self._vectors = vectors

    def __getstate__(self) -> dict[str, Any]:
        vectors = self.vectors
        return vars(self) | {"_vectors": vectors}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases had a plain attribute for the vectors.
        vars(self).update(vars(VectorTable(0)) | state)
        self._vectors = vars(self).pop("vectors", self._vectors)

    @classmethod
    def from_vectors(cls: type[Table], keys: Iterable[Key], vectors: ArrayLike) -> Table:
        """Wrap a matrix, without copying it if it is float32."""
        matrix = np.asanyarray(vectors, np.float32)
        table = cls(matrix.shape[1])
        table._fill(keys, matrix)
        return table

    def _fill(self, keys: Iterable[Key], vectors: Floats) -> None:
        self.index_to_key = list(keys)
        self.key_to_index = dict(zip(self.index_to_key, range(len(vectors)), strict=True))
        if len(self.key_to_index) != len(vectors):
            raise ValueError("a key is listed twice")
        self.vectors = vectors
        self.norms = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        return key in self.key_to_index

    def has_index_for(self, key: Key) -> bool:
        return key in self

    def get_index(self, key: Key, default: int | None = None) -> int:
        index = self.key_to_index.get(key, default)
        if index is None:
            raise KeyError(f"Key {key!r} not present")
        return index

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

    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        """A row for each key. Every query gets its vectors here."""
        return self.vectors[[self.get_index(key) for key in keys]]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def get_vecattr(self, key: Key, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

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
        self.expandos[attr] = values
        self._revision += attr == "count"

    def _grow_attributes(self) -> None:
        for name, values in self.expandos.items():
            self.expandos[name] = np.append(values, np.zeros(len(self) - len(values), values.dtype))
        if len(self.vectors_lockf) > 1:
            missing = np.ones(len(self) - len(self.vectors_lockf), np.float32)
            self.vectors_lockf = np.append(self.vectors_lockf, missing)

    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: dict[str, Sequence[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Add rows for new keys. Keys that are present change only with ``replace``."""
        names: list[Any] = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
        rows = np.atleast_2d(np.asarray(weights, self.vectors.dtype))
        if rows.shape != (len(names), self.vector_size) and (names or rows.size):
            raise ValueError(f"expected shape {(len(names), self.vector_size)}, not {rows.shape}")
        taken: dict[Any, int] = {}
        for row, key in enumerate(names):
            if replace or not (key in self or key in taken):
                taken[key] = row
        fresh = [key for key in taken if key not in self]
        reserved = range(len(self.key_to_index), len(self))  # From the constructor's count.
        self.index_to_key[reserved.start : reserved.start + len(fresh)] = fresh
        self.key_to_index.update({key: reserved.start + n for n, key in enumerate(fresh)})
        if len(self) > len(self.vectors) or not self.vectors.flags.writeable:
            self.vectors = np.pad(self.vectors, ((0, len(self) - len(self.vectors)), (0, 0)))
            self._grow_attributes()
        if taken:
            self.vectors[[self.key_to_index[key] for key in taken]] = rows[list(taken.values())]
        self.norms = None
        for attr, values in (extras or {}).items():
            for key, row in taken.items():
                self.set_vecattr(key, attr, values[row])

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        self.add_vectors([key], [vector], replace=True)  # type: ignore[arg-type]
        return self.get_index(key)

    def fill_norms(self, force: bool = False) -> Floats:
        """The rows' lengths, kept in ``norms``. Queries measure them anew, and do not use these."""
        if self.norms is None or force or len(self.norms) != len(self.vectors):
            self.norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        return self.norms

    def get_normed_vectors(self) -> Floats:
        return unit(self.vectors)

    def unit_normalize_all(self) -> None:
        self.vectors, self.norms = unit(self.vectors), None

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

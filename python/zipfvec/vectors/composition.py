"""Word vectors that are made of other tables: input rows, n-grams and added context.

They are made when they are next read, so that a small call of ``train`` stays small. A digest of
each row is kept, which tells the rows that a user has set since.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats
from zipfvec.vectors.checks import require_shapes
from zipfvec.vectors.declared import SUBWORD_LOCKS
from zipfvec.vectors.deferred import Deferred, Table, source_of
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.weights import Weights

NO_ROWS = np.zeros(0, np.intp)
_NUMBERS_AT_ONCE = 1 << 20


def digests_of(vectors: Array) -> Array:
    """Never 0, which marks a row as set."""
    bits = np.asarray(vectors, np.float32).view(np.uint32)
    factors = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64) | 1
    return np.einsum("ij,j->i", bits, factors, dtype=np.uint64) | np.uint64(1 << 63)


@dataclass(eq=False)
class _Recipe:
    keys: Sequence[Any]
    tables: dict[str, Table]
    ngrams: Ngrams | None
    context_share: float
    kept: Array
    """The rows, in order, that stay as in ``earlier``."""
    earlier: Array | None

    def some(self, rows: Array) -> Floats:
        vectors = np.asarray(self.tables["inputs"][rows], np.float32)
        if self.ngrams:
            keys = [self.keys[row] or "" for row in rows.tolist()]
            vectors = self.ngrams.compose(keys, vectors, self.tables["ngrams"])
        if self.context_share and "syn1neg" in self.tables:
            vectors += np.float32(self.context_share) * self.tables["syn1neg"][rows]
        if self.earlier is not None:
            stays = self.kept.take(self.kept.searchsorted(rows), mode="clip") == rows
            vectors[stays] = self.earlier[rows[stays]]
        return vectors


def _deferred(recipe: _Recipe) -> dict[str, Table]:
    shape = recipe.tables["inputs"].shape
    digests = np.empty(shape[0], np.uint64)

    def make() -> Floats:
        vectors, size = np.empty(shape, np.float32), 1 + _NUMBERS_AT_ONCE // shape[1]
        for first in range(0, shape[0], size):
            rows = np.arange(first, min(first + size, shape[0]))
            vectors[rows] = block = recipe.some(rows)
            digests[rows] = digests_of(block)
        return vectors

    def made_digests() -> Array:
        vectors.whole()
        return digests

    vectors = Deferred(shape, make, recipe.some, recipe)
    return {"vectors": vectors, "digests": Deferred(digests.shape, made_digests)}


def earlier_vectors(weights: Weights, kept: Array) -> Array | None:
    """Rows that hold the present vectors of the ``kept`` words, at the least cost."""
    recipe = source_of(weights.table("vectors"))
    if isinstance(recipe, _Recipe) and np.array_equal(recipe.kept, kept):
        return recipe.earlier
    return weights["vectors"] if len(kept) else None


def _parts(weights: Weights, others: Mapping[str, Table]) -> dict[str, Table]:
    names = (name for name in ("inputs", "ngrams", "syn1neg") if name in weights or name in others)
    return {name: others[name] if name in others else weights.table(name) for name in names}


def recompose(
    weights: Weights,
    kept: Array = NO_ROWS,
    earlier: Array | None = None,
    tables: Mapping[str, Table] = {},
    **fields: Any,
) -> None:
    """With other ``tables`` and ``fields``. The ``kept`` rows stay as they are in ``earlier``."""
    parts = _parts(weights, tables)
    fields = {"ngrams": weights.ngrams, "context_share": weights.context_share} | fields
    recipe = _Recipe(weights.keys, parts, kept=kept, earlier=earlier, **fields)
    weights.put({**tables, **_deferred(recipe)}, **fields)


def give_subwords(weights: Weights, ngrams: Ngrams, table: Table) -> None:
    """To vectors that have none yet. Their rows become the words' own."""
    locks = {name: np.ones(1, np.float32) for name in SUBWORD_LOCKS}
    tables = {"inputs": weights.table("vectors"), "ngrams": table, **locks}
    recompose(weights, tables=tables, ngrams=ngrams)


def note_composed(weights: Weights, set_rows: Array = NO_ROWS) -> None:
    """Take the vectors as composed, but for ``set_rows``. A read-only map is not read yet."""
    vectors = weights["vectors"]

    def digests() -> Array:
        found = digests_of(vectors)
        found[set_rows] = 0
        return found

    is_map = not vectors.flags.writeable
    weights.put({"digests": Deferred((len(vectors),), digests) if is_map else digests()})


def set_rows(weights: Weights) -> Array:
    """The rows that a user has set since they were composed."""
    require_shapes(weights)
    if "inputs" not in weights or source_of(weights.table("vectors")):
        return NO_ROWS
    return np.flatnonzero(digests_of(weights["vectors"]) != weights["digests"])


def inputs(weights: Weights) -> Table:
    """The words' own input rows. A word whose vector was set has the row that gives that vector."""
    rows = set_rows(weights)
    if len(rows):
        vectors = weights["vectors"][rows].astype(np.float32)
        if weights.context_share and "syn1neg" in weights:
            vectors -= np.float32(weights.context_share) * weights.table("syn1neg")[rows]
        if weights.ngrams:
            keys = [weights.keys[row] or "" for row in rows.tolist()]
            vectors = weights.ngrams.decompose(keys, vectors, weights.table("ngrams"))
        weights.put({"inputs": weights.written(weights["inputs"], rows, vectors)})
    return weights.table("inputs" if "inputs" in weights else "vectors")


def input_vectors(weights: Weights, rows: Array) -> Floats:
    """Words as training sees them: with their sub-words, and without added context."""
    tables = _parts(weights, {"inputs": inputs(weights)})
    return _Recipe(weights.keys, tables, weights.ngrams, 0, NO_ROWS, None).some(rows)


def replace_part(weights: Weights, ngrams: Ngrams | None, tables: Mapping[str, Table]) -> None:
    """Compose the vectors of other parts. Those that were set stay so."""
    kept = set_rows(weights)
    recompose(weights, kept, earlier_vectors(weights, kept), tables, ngrams=ngrams)
    if len(kept):
        weights["digests"][kept] = 0

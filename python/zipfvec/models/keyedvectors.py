"""KeyedVectors: vectors by key, with their files and evaluations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from zipfvec._turns import changes, reads_whole
from zipfvec._types import Array, Key, Location, PathLike
from zipfvec.compat import saving
from zipfvec.compat.arguments import whole
from zipfvec.compat.vectors import (  # noqa: F401  gensim has these here.
    REAL,
    GensimVectors,
    _load_word2vec_format,
    pseudorandom_weak_vector,
)
from zipfvec.io import model_file
from zipfvec.io.outputs import write_together
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, open_bytes
from zipfvec.vectors import files as vector_files
from zipfvec.vectors.projector import write_projector


class KeyedVectors(GensimVectors):
    """gensim 4's KeyedVectors. docs/migration.md lists the differences."""

    _LOADS = ("KeyedVectors", "Word2Vec", "NNLM")

    @reads_whole
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A copy with only those of ``keys`` that are present. Nothing can be inferred."""
        present = [key for key in dict.fromkeys(keys) if key in self]
        subset = self._of(present, self[present])
        subset.expandos["count"] = np.arange(len(present), 0, -1)
        if copy_vecattrs:
            rows = [self.get_index(key) for key in present]
            subset.expandos |= {name: values[rows] for name, values in self.expandos.items()}
        return subset

    @classmethod
    def load_word2vec_format(
        cls,
        fname: Location,
        fvocab: Location | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "surrogateescape",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> KeyedVectors:
        """Read word2vec's text or binary format, or with ``no_header`` GloVe's text.

        Counts come from the vocabulary file ``fvocab``, or else only reflect the rows' order.
        """
        keys, vectors = vector_files.read(
            fname,
            binary=binary,
            no_header=no_header,
            limit=whole(limit),
            encoding=encoding,
            errors=unicode_errors,
            as_doubles=np.dtype(datatype).itemsize > 4,
        )
        with np.errstate(over="ignore"):
            table = cls._of(keys, vectors.astype(datatype, copy=False))
        if table.vectors is not vectors and not np.isfinite(table.vectors).all():
            raise ValueError(f"{name_of(fname)} has values too large for {np.dtype(datatype)}")
        table.expandos["count"] = (
            np.arange(len(keys), 0, -1)
            if fvocab is None
            else vector_files.read_counts(fvocab, keys, encoding, unicode_errors)
        )
        table._note("load_word2vec_format", binary=bool(binary), encoding=encoding)
        return table

    @reads_whole
    def save_word2vec_format(
        self,
        fname: Location,
        fvocab: Location | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's text or binary format, by falling ``sort_attr`` if the keys have it."""
        self._require_whole()
        keys, vectors = self.index_to_key, self.vectors
        ranking = self.expandos.get(sort_attr)
        if ranking is None and fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no {sort_attr!r}")
        if ranking is not None and (ranking[1:] > ranking[:-1]).any():
            order = len(keys) - 1 - np.argsort(ranking[::-1], kind="stable")[::-1]
            keys, vectors, ranking = [keys[row] for row in order], vectors[order], ranking[order]
        names = vector_files.spell(keys, prefix)
        header = f"{total_vec or len(self)} {self.vector_size}\n".encode() if write_header else b""

        def write() -> None:
            vector_files.write(fname, names, vectors, binary=binary, header=header, append=append)
            if fvocab is not None and ranking is not None:
                vector_files.write_counts(fvocab, names, ranking, append)

        write_together(write)

    @reads_whole
    def save_projector(self, folder: PathLike) -> None:
        """Write the files that ``tensorboard --logdir FOLDER`` shows in its projector."""
        self._require_whole()
        write_projector(folder, self.index_to_key, self.vectors)

    @changes
    def intersect(self, other: Any, lockf: float = 0.0) -> int:
        """Take ``other``'s vectors for the keys in both, and return how many there are.

        A ``lockf`` of 0 freezes those rows in training, and 1 leaves them free.
        """
        if other.vector_size != self.vector_size:
            raise ValueError(
                f"the vectors have dimension {other.vector_size}, not {self.vector_size}"
            )
        spelt = {key: key if key in other.key_to_index else str(key) for key in self}
        shared = [key for key, name in spelt.items() if name in other.key_to_index]
        self.lock(shared, lockf)
        self.add_vectors(
            shared, other.vectors[[other.key_to_index[spelt[k]] for k in shared]], replace=True
        )
        return len(shared)

    @changes
    def lock(self, keys: Iterable[Key], lockf: float = 0.0) -> None:
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        self.vectors_lockf[[self.get_index(key) for key in keys]] = lockf

    def intersect_word2vec_format(
        self, fname: Location, lockf: float = 0.0, binary: bool = False, **options: Any
    ) -> None:
        self.intersect(self.load_word2vec_format(fname, binary=binary, **options), lockf)

    def _stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        state, tensors = model_file.attribute_parts(self.expandos)
        tensors |= {"vectors": self.vectors, "vectors_lockf": np.asarray(self.vectors_lockf)}
        return state, model_file.key_tensors(self.index_to_key) | tensors

    @classmethod
    def _restore(cls, stored: model_file.Stored) -> KeyedVectors:
        table = cls._of(stored.keys(), stored.tensors["vectors"])
        table.vectors_lockf = np.array(stored.tensors["vectors_lockf"])
        for name, values in stored.state["attributes"].items():
            table.expandos[name] = np.fromiter(values, object, len(values))
        for name in stored.tensors:
            if name.startswith("attribute."):
                table.expandos[name.removeprefix("attribute.")] = stored.tensors[name]
        if any(values.shape != (len(table),) for values in table.expandos.values()):
            raise ValueError("an attribute does not have one value for each key")
        if stored.kind == "KeyedVectors":
            table._take_extras(stored)
        return table

    @reads_whole
    def _write(self, location: Location) -> None:
        self._require_whole()
        state, tensors = self._stored()
        stored = model_file.Stored("KeyedVectors", state | self._extras(), tensors)
        stored.save(location, KeyedVectors._restore)


Word2VecKeyedVectors = KeyedVectors


def load_vectors(path: Location) -> KeyedVectors:
    """Open any vector file: zipfvec's, gensim's, word2vec's text or binary, or GloVe's text."""
    with open_bytes(path) as file:
        if saving.is_saved(file.peek(HEAD_BYTES)):
            with saving.contents(file, path, KeyedVectors._LOADS) as stored:
                return KeyedVectors._restore(stored)
        replay: Any = vector_files.Replay(file, name_of(path))
        try:
            return KeyedVectors.load_word2vec_format(replay)
        except ValueError as error:
            # The reader's refusal names the option that this file needs.
            options: dict[str, Any] = {
                name: True
                for name in ("binary", "no_header")
                if str(error).endswith(f"pass {name}=True")
            }
            if not (options and replay.rewind()):
                raise
        return KeyedVectors.load_word2vec_format(replay, **options)

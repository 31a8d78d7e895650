"""KeyedVectors: vectors by key, with their files and evaluations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from zipfvec._turns import changes, reads_whole
from zipfvec._types import Array, Key, Location, PathLike
from zipfvec.compat import saving
from zipfvec.compat.arguments import whole
from zipfvec.compat.conversion import SUBWORD_LOCKS
from zipfvec.compat.patch import gensims_own
from zipfvec.compat.vectors import (  # noqa: F401  gensim has these here.
    REAL,
    GensimVectors,
    _load_word2vec_format,
    pseudorandom_weak_vector,
)
from zipfvec.corpus.tokenizer import name_of_tokenizer, tokenizer_named
from zipfvec.io import model_file
from zipfvec.io.fasttext_file import is_fasttext
from zipfvec.io.outputs import write_together
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, open_bytes
from zipfvec.vectors import files as vector_files
from zipfvec.vectors.ngrams import NgramVectors
from zipfvec.vectors.projector import write_projector
from zipfvec.vectors.subwords import SubwordTable

_WITH_SUBWORDS = ("FastTextKeyedVectors", "FastText")


class KeyedVectors(GensimVectors):
    """gensim 4's KeyedVectors. docs/migration.md lists the differences."""

    _LOADS: ClassVar[tuple[str, ...]] = ("KeyedVectors", "Word2Vec", "NNLM", *_WITH_SUBWORDS)

    @reads_whole
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A copy with only those of ``keys`` that have vectors, perhaps inferred from sub-words."""
        has_vector = self.__contains__ if allow_inference else self.has_index_for
        present = [key for key in dict.fromkeys(keys) if has_vector(key)]
        subset = self._plain_kind()._of(present, self[present])
        subset.tokenizer = self.tokenizer
        subset.expandos["count"] = np.arange(len(present), 0, -1)
        if copy_vecattrs:
            rows = [self.get_index(key, -1) for key in present]
            for name, values in self.expandos.items():
                subset.expandos[name] = np.append(values, np.zeros(1, values.dtype))[rows]
        return subset

    @classmethod
    def _plain_kind(cls) -> type[KeyedVectors]:
        """The class for vectors without sub-words."""
        return cls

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
            table = cls._plain_kind()._of(keys, vectors.astype(datatype, copy=False))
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
        if self.tokenizer is not None:
            state["tokenizer"] = name_of_tokenizer(self.tokenizer)
        return state, model_file.key_tensors(self.index_to_key) | tensors

    @classmethod
    def _of_stored(cls, stored: model_file.Stored) -> KeyedVectors:
        return cls._of(stored.keys(), stored.tensors["vectors"])

    @classmethod
    def _restore(cls, stored: model_file.Stored) -> KeyedVectors:
        has_subwords = stored.kind in _WITH_SUBWORDS and cls is KeyedVectors
        table = (FastTextKeyedVectors if has_subwords else cls)._of_stored(stored)
        table.tokenizer = tokenizer_named(stored.state.get("tokenizer", ""))
        table.vectors_lockf = np.array(stored.tensors["vectors_lockf"])
        for name, values in stored.state["attributes"].items():
            table.expandos[name] = np.fromiter(values, object, len(values))
        for name in stored.tensors:
            if name.startswith("attribute."):
                table.expandos[name.removeprefix("attribute.")] = stored.tensors[name]
        if any(values.shape != (len(table),) for values in table.expandos.values()):
            raise ValueError("an attribute does not have one value for each key")
        if stored.kind == table._KIND:
            table._take_extras(stored)
        return table

    @reads_whole
    def _write(self, location: Location) -> None:
        self._require_whole()
        state, tensors = self._stored()
        stored = model_file.Stored(self._KIND, state | self._extras(), tensors)
        stored.save(location, KeyedVectors._restore)


Word2VecKeyedVectors = KeyedVectors


class FastTextKeyedVectors(SubwordTable, KeyedVectors):
    """gensim 4's FastTextKeyedVectors, which gives any string a vector from its n-grams."""

    _KIND = "FastTextKeyedVectors"
    _LOADS = _WITH_SUBWORDS
    compatible_hash = True

    @classmethod
    def _plain_kind(cls) -> type[KeyedVectors]:
        return KeyedVectors

    @property
    def buckets_word(self) -> list[Array]:
        return [self._ngrams.buckets_of(key) for key in self]

    def get_sentence_vector(self, sentence: Sequence[Key]) -> Array:
        return self.get_mean_vector(sentence)

    @reads_whole
    def to_gensim(self) -> Any:
        kind = gensims_own("gensim.models.fasttext", "FastTextKeyedVectors")
        table = kind(self.vector_size, self.min_n, self.max_n, self.bucket)
        vars(table).update(vars(super().to_gensim()))
        self._copy_rows(table, self.vectors)
        return table

    def _copy_rows(self, table: Any, vectors: Array) -> None:
        """Into gensim's vectors, whose words are the plain mean of their rows."""
        as_in_gensim = replace(self._ngrams, of_line_end=True, encoding="utf-8")
        table.vectors_vocab = as_in_gensim.decompose(self, vectors, 1)
        table.vectors_ngrams = np.array(self._ngrams.by_bucket())
        table.recalc_char_ngram_buckets()
        table.vectors = np.array(vectors)

    def _stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        (state, tensors), (more_state, more_tensors) = super()._stored(), self._ngrams.stored()
        tensors |= {name: np.asarray(getattr(self, name)) for name in SUBWORD_LOCKS}
        tensors |= more_tensors | {"inputs": self.vectors_vocab}
        return state | more_state | {"word_weight": self.word_weight}, tensors

    @classmethod
    def _of_stored(cls, stored: model_file.Stored) -> KeyedVectors:
        """Other programs' files have no composed vectors. Those are made when they are needed."""
        keys, (_, size) = stored.keys(), stored.tensors["inputs"].shape
        own, vectors = stored.matrix("inputs", len(keys), size), stored.tensors.get("vectors")
        table = cls._of(keys, np.zeros(own.shape, np.float32) if vectors is None else vectors)
        table._own, table._ngrams = own, NgramVectors.restore(stored, table.vector_size)
        table.word_weight = float(stored.state["word_weight"])
        vars(table).update(
            {n: np.array(stored.tensors[n]) for n in SUBWORD_LOCKS if n in stored.tensors}
        )
        if vectors is None:
            table._recompose()
        else:
            table._publication.note(vectors)
        return table


def load_vectors(path: Location) -> KeyedVectors:
    """Open any vector file: zipfvec's, gensim's, fastText's, word2vec's or GloVe's."""
    with open_bytes(path) as file:
        if saving.is_saved(head := file.peek(HEAD_BYTES)):
            mmap = "c" if is_fasttext(head) else None
            with saving.contents(file, path, KeyedVectors._LOADS, mmap) as stored:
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

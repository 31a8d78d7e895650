"""KeyedVectors: vectors by key, with gensim's interface. Its methods call those of ``vectors``."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from zipfvec._types import Array, Floats, Key, Location, PathLike
from zipfvec.compat import earlier_pickles, evaluation, files, from_gensim, to_gensim
from zipfvec.compat.arguments import whole
from zipfvec.corpus.tokenizer import Tokenizer, name_of_tokenizer, tokenizer_named, tokens_of
from zipfvec.io.model_file import Stored
from zipfvec.io.reading import HEAD_BYTES, open_bytes
from zipfvec.io.saving import Live
from zipfvec.models.attributes import Container, TableOf
from zipfvec.models.base import Saveable
from zipfvec.training.tables import give_subwords
from zipfvec.vectors import (
    alignment,
    composition,
    compression,
    description,
    editing,
    embedding,
    export,
    neighbours,
    queries,
)
from zipfvec.vectors import files as vector_files
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.deferred import whole as whole_table
from zipfvec.vectors.lookup import KEY_TYPES, Lookup, key_list
from zipfvec.vectors.ngrams import Ngrams
from zipfvec.vectors.projector import write_projector
from zipfvec.vectors.queries import Neighbours, nearest_to_each
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.search import bounded, cosines, lengths, unit, working_type
from zipfvec.vectors.weights import Weights

REAL = np.float32
Vectors = TypeVar("Vectors", bound="KeyedVectors")
_WITH_SUBWORDS = ("FastTextKeyedVectors", "FastText")


class KeyedVectors(Saveable):
    """gensim 4's KeyedVectors. docs/migration.md lists the differences."""

    KIND = "KeyedVectors"
    LOADS: ClassVar[tuple[str, ...]] = (KIND, "Word2Vec", "NNLM", "Recommender", *_WITH_SUBWORDS)
    _ADDED = "added to vectors"
    _LOOKUP: ClassVar[type[Lookup]] = Lookup

    index_to_key = Container[list[Any]]("keys")
    key_to_index = Container[dict[Any, int]]("rows")
    expandos = Container[dict[str, Array]]("attributes")
    vectors_lockf = TableOf[Array]("vectors_lockf")

    def __init__(self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        self._hold(Weights([None] * count, np.zeros((count, vector_size), dtype)))

    def _hold(self, weights: Weights, tokenizer: Tokenizer | None = None) -> None:
        self.weights, self.lookup = weights, self._LOOKUP(weights, tokenizer)

    @classmethod
    def from_vectors(cls: type[Vectors], keys: Iterable[Key], vectors: ArrayLike) -> Vectors:
        """Wrap a matrix, without copying it if it is packed float32."""
        return cls._of(key_list(keys), np.require(vectors, np.float32, "C"))

    @classmethod
    def _of(cls: type[Vectors], keys: Sequence[Key], vectors: Array) -> Vectors:
        self = cls.__new__(cls)
        if vectors.ndim != 2 or len(vectors) != len(keys):
            raise ValueError(f"{len(keys)} keys cannot have vectors of shape {vectors.shape}")
        self._hold(Weights(keys, vectors))
        return self

    @classmethod
    def _plain_class(cls) -> type[KeyedVectors]:
        """For vectors without sub-words."""
        return cls

    @classmethod
    def _class_for(cls, stored: Stored) -> Any:
        return (
            FastTextKeyedVectors if stored.kind in _WITH_SUBWORDS and cls is KeyedVectors else cls
        )

    @copies
    def __getstate__(self) -> Stored:
        state, tensors = description.describe(self.weights)
        state["tokenizer"] = name_of_tokenizer(self.tokenizer)
        state["live vectors"] = Live(tokenizer=self.tokenizer, rows=dict(self.key_to_index))
        state[self._ADDED] = {k: v for k, v in vars(self).items() if k not in ("weights", "lookup")}
        return Stored(self.KIND, state, tensors)

    def __setstate__(self, stored: Stored | dict[str, Any]) -> None:
        stored = stored if isinstance(stored, Stored) else earlier_pickles.vectors(stored)
        live, named = stored.state.get("live vectors", {}), stored.state.get("tokenizer", "")
        self._hold(description.restore(stored), live.get("tokenizer") or tokenizer_named(named))
        if live.get("rows", self.key_to_index) != self.key_to_index:
            self.key_to_index = live["rows"]
        self._take_added(stored)

    def _require_fit(self) -> None:
        self.weights.require_shapes()

    def _require_storable(self) -> None:
        description.require_whole(self.weights, description.vector_tables(self.weights))

    def _steady(self) -> Any:
        return self.weights.steady

    @property
    def vectors(self) -> Floats:
        return self.weights["vectors"]

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        self.weights.assign("vectors", vectors)
        self.weights.size = self.vectors.shape[1] if self.vectors.ndim == 2 else self.vector_size

    @property
    def vector_size(self) -> int:
        return self.weights.size

    @vector_size.setter
    def vector_size(self, size: int) -> None:
        self.weights.size = size

    @property
    def tokenizer(self) -> Tokenizer | None:
        """What split the raw text, and so splits queries."""
        return self.lookup.tokenizer

    @tokenizer.setter
    def tokenizer(self, tokenizer: Tokenizer | None) -> None:
        self.lookup.tokenizer = tokenizer

    @property
    def norms(self) -> Floats | None:
        """What ``fill_norms`` found, until the vectors change."""
        return next(iter(self.weights.cached("norms", list[Floats])), None)

    @norms.setter
    def norms(self, norms: Floats | None) -> None:
        self.weights.touch()
        self.weights.cached("norms", lambda: [] if norms is None else [norms])

    def fill_norms(self, force: bool = False) -> Floats:
        """The rows' lengths. ``force`` tells every query that an array was written into."""
        if force:
            self.weights.touch()
        if not (kept := self.weights.cached("norms", list[Floats])):
            kept.append(lengths(self.vectors).astype(working_type(self.vectors)))
        return kept[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.weights)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.weights.keys)

    def __contains__(self, key: object) -> bool:
        return key in self.weights.rows or key in self.lookup

    def has_index_for(self, key: object) -> bool:
        return self.lookup.row(key, -1) >= 0

    def get_index(self, key: Key, default: int | None = None) -> int:
        return self.lookup.row(key, default)

    @query
    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """The key's row as a read-only view, or its unit vector."""
        vector = self.lookup.vector(key)
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        """A row for each key."""
        return self.lookup.vectors(keys)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Floats:
        return self.get_vector(keys) if isinstance(keys, KEY_TYPES) else self.vectors_of(keys)

    def get_normed_vectors(self) -> Floats:
        units, dtype = unit(self.vectors), self.vectors.dtype
        return units.astype(dtype, copy=False) if dtype.kind == "f" else units

    def get_vecattr(self, key: Key, attr: str) -> Any:
        self.weights.settle()
        return self.expandos[attr][self.get_index(key)]

    @changes
    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        editing.set_attribute(self.weights, self.get_index(key), attr, val)

    @changes
    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None
    ) -> None:
        """Give every attribute a value for each key, and start the named ones at zero."""
        editing.allocate(self.weights, dict(zip(attrs or (), types or (), strict=True)))

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    @changes
    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        self.add_vectors([key], np.asarray(vector)[None], replace=True)
        return self.get_index(key)

    @changes
    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: dict[str, Sequence[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Add rows for new keys. Keys that are present change only with ``replace``."""
        editing.add_vectors(self.weights, key_list(keys), weights, extras or {}, replace)

    @changes
    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop these keys from every table. The others keep their vectors and their order."""
        editing.remove_keys(self.weights, key_list(keys))

    @changes
    def resize_vectors(self, seed: int = 0) -> None:
        """Match the rows to ``index_to_key``, which a program has edited. New rows are random."""
        editing.resize(self.weights, seed)

    @changes
    def sort_by_descending_frequency(self) -> None:
        """Of equal counts the later key comes first, as in gensim. A model's tables follow."""
        if len(self):
            self.weights.keep(np.argsort(self.weights.counts, kind="stable")[::-1])

    @changes
    def unit_normalize_all(self) -> None:
        self.vectors = self.get_normed_vectors()

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    @changes
    def lock(self, keys: Iterable[Key], lockf: float = 0.0) -> None:
        self.weights.settle()
        locks = np.resize(self.vectors_lockf, len(self))
        locks[[self.get_index(key) for key in key_list(keys)]] = lockf
        self.weights.put(vectors_lockf=locks)

    @changes
    def intersect(self, other: KeyedVectors, lockf: float = 0.0) -> int:
        """Take ``other``'s vectors for the keys in both, and return how many there are.

        A ``lockf`` of 0 freezes those rows in training, and 1 leaves them free.
        """
        if other.vector_size != self.vector_size:
            raise ValueError(
                f"the vectors have dimension {other.vector_size}, not {self.vector_size}"
            )
        rows = {key: other.key_to_index.get(key, other.key_to_index.get(str(key))) for key in self}
        shared = {key: row for key, row in rows.items() if row is not None}
        self.lock(shared, lockf)
        self.add_vectors(list(shared), other.vectors[list(shared.values())], replace=True)
        return len(shared)

    def intersect_word2vec_format(
        self,
        fname: Location,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "surrogateescape",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> None:
        options = binary, encoding, unicode_errors, limit, datatype, no_header
        self.intersect(self.load_word2vec_format(fname, None, *options), lockf)

    @copies
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A copy with only those of ``keys`` that have vectors, perhaps inferred from sub-words."""
        has_vector = self.__contains__ if allow_inference else self.has_index_for
        present = [key for key in dict.fromkeys(key_list(keys)) if has_vector(key)]
        kind, rows = self._plain_class(), self.lookup.rows(present)
        state = {"keys": present, "attributes": {}, "live vectors": {"tokenizer": self.tokenizer}}
        subset = kind.restored(Stored(kind.KIND, state, {"vectors": self[present]}))
        copied = {n: moved(each, rows) for n, each in self.expandos.items() if copy_vecattrs}
        subset.weights.put_attributes({"count": np.arange(len(present), 0, -1)} | copied)
        return subset

    @query
    def get_mean_vector(
        self,
        keys: Sequence[Key | Array],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """The weighted mean of keys' vectors, and of any vectors among them."""
        mean = queries.mean_vector(self.lookup, keys, weights, pre_normalize, ignore_missing)
        return unit(mean) if post_normalize else mean

    @query
    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The nearest keys and their cosines; with ``topn=None``, the array of all cosines.

        Each term is a key, a vector, or a pair of either and a weight.
        """
        target, excluded = queries.target(self.lookup, positive, negative)
        if indexer is not None and topn is not None:
            return indexer.most_similar(target, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        if topn is None:
            return cosines(self.weights.scanned[rows], target)
        return queries.nearest_keys(self.lookup, target[None], [excluded], topn, rows)[0]

    @query
    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """``most_similar(positive=query)`` for each query, as blocked matrix products."""
        return nearest_to_each(self.lookup, key_list(queries), topn, slice(restrict_vocab))

    @query
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The best keys by Levy and Goldberg's multiplicative objective, 3CosMul."""
        return queries.cosmul(self.lookup, positive, negative, topn, slice(restrict_vocab))

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        terms = [np.asarray(vector, float)]
        return self.most_similar(terms, topn=topn, restrict_vocab=restrict_vocab)

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        return bounded(unit(vectors_all) @ unit(vector_1))

    def similarity(self, w1: Key, w2: Key) -> float:
        return bounded(np.dot(*unit(self.vectors_of((w1, w2)))))

    def distance(self, w1: Key, w2: Key) -> float:
        return 1 - self.similarity(w1, w2)

    @query
    def distances(self, word_or_vector: Key | Array, other_words: Sequence[Key] = ()) -> Array:
        """Cosine distances to the other keys, or to all keys."""
        vector: Any = (
            self[word_or_vector] if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        )
        others = key_list(other_words)
        return 1 - self.cosine_similarities(vector, self[others] if others else self.vectors)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        if not (key_list(ws1) and key_list(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return bounded(np.dot(*(self.get_mean_vector(k, None, False, True) for k in (ws1, ws2))))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return key_list(keys_list)[int(self.distances(key1, keys_list).argmin())]

    @query
    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        distances, own, other = self.distances(key1), *self.lookup.rows([key1, key2])
        bar = distances[other] if other >= 0 else self.distance(key1, key2)
        return [self.index_to_key[row] for row in np.flatnonzero(distances < bar) if row != own]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        return len(self.closer_than(key1, key2)) + 1

    @query
    def rank_by_centrality(
        self, words: Sequence[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        return queries.centralities(self.lookup, key_list(words), use_norm)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        return float(self.similarity(wa, wb)) / sum(s for _, s in self.similar_by_key(wa, topn))

    @query
    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Word Mover's Distance over the known words, or infinity if a document has none."""
        return queries.movers_distance(self.lookup, (document1, document2), norm)

    @query
    def neighbours(
        self,
        keys: Key | Iterable[Key] | None = None,
        topn: int = 10,
        exact: bool = True,
        progress: bool | None = None,
    ) -> tuple[Array, Floats]:
        """For each of the keys, or of all keys: the rows of its nearest others, and their cosines.

        ``exact=False`` builds an index, which needs the ``ann`` extra, and keeps it.
        """
        asked = self.index_to_key if keys is None else key_list(keys)
        return neighbours.at_once(self.lookup, asked, topn, exact, progress)

    def neighbours_in_batches(
        self, keys: list[Key], topn: int, exact: bool = True, progress: bool | None = None
    ) -> Iterator[tuple[slice, Array, Floats]]:
        """``neighbours``, in bounded memory. Each batch says which of the keys it is for."""
        return neighbours.in_batches(self.lookup, key_list(keys), topn, exact, progress)

    @query
    def embed(self, texts: Iterable[Any], weights: str = "semantic", whiten: bool = True) -> Floats:
        """A float32 row for each text, in order. A text is a raw string or a list of tokens.

        One without a known word gets zeros, and a warning counts those. With ``weights="equal"``
        and ``whiten=False``, a row is the plain mean.
        """
        blanks, none = embedding.Blanks(), np.zeros((0, self.vector_size), np.float32)
        rows = np.concatenate([none, *self.embed_in_batches(texts, blanks, weights, whiten)])
        blanks.warn()
        return rows

    def embed_in_batches(
        self,
        texts: Iterable[Any],
        blanks: embedding.Blanks,
        weights: str = "semantic",
        whiten: bool = True,
    ) -> Iterator[Floats]:
        """``embed``, in bounded memory. It counts into ``blanks``."""
        return embedding.embed(self.lookup, texts, blanks, weights, whiten)

    def evaluate_word_analogies(
        self,
        analogies: Location,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's correct and incorrect questions, then those of all."""
        options = restrict_vocab, case_insensitive, dummy4unknown
        return evaluation.word_analogies(self, analogies, similarity_function, *options)

    def evaluate_word_pairs(
        self,
        pairs: Location,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """SciPy's Pearson and Spearman results, and the percentage of unknown pairs."""
        options = restrict_vocab, case_insensitive, dummy4unknown
        return evaluation.word_pairs(self, pairs, delimiter, encoding, *options)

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
        decoding = encoding, unicode_errors
        keys, vectors = vector_files.read(
            fname, binary, no_header, whole(limit), datatype, *decoding
        )
        counts = np.arange(len(keys), 0, -1)
        if fvocab is not None:
            counts = vector_files.read_counts(fvocab, keys, *decoding)
        kind, tensors = cls._plain_class(), {"vectors": vectors, "attribute.count": counts}
        loaded = kind.restored(Stored(kind.KIND, {"keys": keys, "attributes": {}}, tensors))
        event = {"binary": bool(binary), "encoding": encoding}
        loaded.add_lifecycle_event("load_word2vec_format", logging.DEBUG, **event)
        return loaded

    @copies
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
        description.require_whole(self.weights)
        ranking = self.expandos.get(sort_attr)
        if ranking is None and fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no {sort_attr!r}")
        header = f"{total_vec or len(self)} {self.vector_size}\n" if write_header else ""
        names = vector_files.spell(self.index_to_key, prefix)
        vector_files.write(fname, fvocab, names, self.vectors, ranking, binary, header, append)

    @copies
    def save_projector(self, folder: PathLike) -> None:
        """Write the files that ``tensorboard --logdir FOLDER`` shows in its projector."""
        description.require_whole(self.weights)
        write_projector(folder, self.index_to_key, self.vectors)

    @copies
    def export(
        self, path: Location, format: str | None = None, *, padding: bool | str = False
    ) -> None:
        """Write the vectors for another tool.

        Parameters
        ----------
        path : path
            A file, or for model2vec a folder.
        format : {"parquet", "npy", "safetensors", "model2vec"}, optional
            By default, the path's ending. Parquet has the columns ``key`` and ``vector``. With
            ``v.npy`` or ``v.safetensors``, the keys go into ``v.keys.json``, in the rows' order.
        padding : bool or str
            Put a row of zeros first, with this key or ``"<pad>"``. model2vec needs none.

        Raises
        ------
        ValueError
            If the format is unknown, or cannot hold these keys or this tokenizer.
        """
        description.require_whole(self.weights)
        export.export(self.lookup, path, format, "<pad>" if padding is True else padding or None)

    @copies
    def aligned_to(self: Vectors, other: KeyedVectors) -> Vectors:
        """Rotate a copy of these vectors into another model's space.

        The rotation fits the keys that both have, and the frequent ones best. Sub-words rotate too.

        Parameters
        ----------
        other : KeyedVectors

        Returns
        -------
        KeyedVectors
            Its cosines among its own keys are unchanged.

        Raises
        ------
        ValueError
            If the dimensions differ, or no key is shared.
        """
        rotation, turned = alignment.rotation(self.weights, other.weights), deepcopy(self)
        alignment.rotate(turned.weights, rotation)
        return turned

    @copies
    def compressed(self: Vectors, megabytes: float) -> Vectors:
        """Make a small copy, which is saved, loaded and queried like any other vectors.

        Each row becomes a few bytes. Where that is not enough, the rarest keys and n-grams are
        dropped, with a warning. The copy stays small in memory until its ``vectors`` are read or
        changed.

        Parameters
        ----------
        megabytes : float
            The most that its saved file may take, in millions of bytes.

        Returns
        -------
        KeyedVectors

        Raises
        ------
        ValueError
            If the size cannot be reached. The message gives the least that can.
        """
        description.require_whole(self.weights)
        state, tensors = compression.describe(compression.compressed(self.weights, megabytes * 1e6))
        state |= {
            "live vectors": {"tokenizer": self.tokenizer},
            self._ADDED: {"lifecycle_events": None},
        }
        return self.restored(Stored(self.KIND, state, tensors))

    @classmethod
    def from_gensim(cls: type[Vectors], vectors: Any) -> Vectors:
        """Copy a gensim KeyedVectors."""
        return cls.restored(
            from_gensim.copied(from_gensim.vectors(vectors, cls.KIND in _WITH_SUBWORDS))
        )

    @copies
    def to_gensim(self) -> Any:
        """A copy as gensim's class of this name."""
        return to_gensim.vectors(self.__getstate__())


Word2VecKeyedVectors = KeyedVectors


class FastTextKeyedVectors(KeyedVectors):
    """gensim 4's FastTextKeyedVectors, which gives any string a vector from its n-grams."""

    KIND = "FastTextKeyedVectors"
    LOADS = _WITH_SUBWORDS
    compatible_hash = True
    vectors_vocab_lockf = TableOf[Array]("vectors_vocab_lockf")
    vectors_ngrams_lockf = TableOf[Array]("vectors_ngrams_lockf")

    def __init__(
        self,
        vector_size: int,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 0,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self._give_subwords(Ngrams.without_rows(min_n, max_n, bucket))

    def _give_subwords(self, ngrams: Ngrams) -> None:
        vectors = self.vectors
        give_subwords(self.weights, ngrams, np.zeros((0, self.vector_size), np.float32))
        self.weights.put(vectors=vectors, inputs=np.zeros(vectors.shape, np.float32))
        composition.note_composed(self.weights, np.arange(len(self)))

    @classmethod
    def _of(cls, keys: Sequence[Key], vectors: Array) -> FastTextKeyedVectors:
        self = super()._of(keys, vectors)
        self._give_subwords(Ngrams.without_rows(3, 6, 0))
        return self

    @classmethod
    def _plain_class(cls) -> type[KeyedVectors]:
        return KeyedVectors

    @property
    def _ngrams(self) -> Ngrams:
        assert self.weights.ngrams is not None
        return self.weights.ngrams

    @property
    def min_n(self) -> int:
        return self._ngrams.min_n

    @property
    def max_n(self) -> int:
        return self._ngrams.max_n

    @property
    def bucket(self) -> int:
        return self._ngrams.bucket

    @property
    def buckets_word(self) -> list[Array]:
        buckets, counts = self._ngrams.buckets_of(self)
        return np.split(buckets, counts.cumsum())[:-1]

    @property
    def word_weight(self) -> float:
        return self._ngrams.word_weight

    @word_weight.setter
    def word_weight(self, weight: float) -> None:
        self._replace(replace(self._ngrams, word_weight=float(weight)))

    @property
    def vectors_vocab(self) -> Floats:
        """The words' own rows. A word whose vector was set by hand has the row that gives it."""
        return whole_table(composition.inputs(self.weights))

    @vectors_vocab.setter
    def vectors_vocab(self, rows: ArrayLike) -> None:
        self._replace(self._ngrams, inputs=self._shaped(rows, len(self)))

    @property
    def vectors_ngrams(self) -> Floats:
        """A row for each bucket. Where only trained rows are kept, it is a read-only copy."""
        return self.weights.cached(
            "buckets", lambda: self._ngrams.by_bucket(self.weights["ngrams"])
        )

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: ArrayLike) -> None:
        dense = replace(self._ngrams, row_of_bucket=np.zeros(0, np.int32), is_laid_out=False)
        self._replace(dense, ngrams=self._shaped(rows, self.bucket))

    def _shaped(self, rows: ArrayLike, count: int) -> Floats:
        if np.shape(rows) != (count, self.vector_size):
            raise ValueError(f"expected shape {(count, self.vector_size)}, not {np.shape(rows)}")
        return np.ascontiguousarray(rows, np.float32)

    @changes
    def _replace(self, ngrams: Ngrams, /, **tables: Array) -> None:
        composition.replace_part(self.weights, ngrams, **tables)

    def adjust_vectors(self) -> None:
        """Compose the words' vectors anew, after a change to their own rows or their n-grams'."""
        self._replace(self._ngrams)

    def get_sentence_vector(self, sentence: str | Sequence[Key]) -> Array:
        return self.get_mean_vector(tokens_of(sentence, embedding.text_tokenizer(self.lookup)))


def load_vectors(path: Location) -> KeyedVectors:
    """Open any vector file: zipfvec's, gensim's, fastText's, word2vec's or GloVe's."""
    with open_bytes(path) as file:
        if not files.is_saved(file.peek(HEAD_BYTES)):
            return vector_files.in_any_layout(file, path, KeyedVectors.load_word2vec_format)
        with files.contents(file, path, KeyedVectors.LOADS) as stored:
            return KeyedVectors.restored(stored)


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[str], int] = hash
) -> Floats:
    """Small random numbers, which are the same for the same hash of ``seed_string``."""
    seed = hashfxn(seed_string) % 2**32 if seed_string else None
    return (np.random.Generator(np.random.SFC64(seed)).random(size).astype(REAL) - 0.5) / size

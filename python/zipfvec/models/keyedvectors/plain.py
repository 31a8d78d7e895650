"""KeyedVectors: vectors by key, with gensim's interface. Its methods call those of ``vectors``."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from zipfvec._types import Array, Floats, Key, Location, PathLike
from zipfvec.compat import evaluation, from_gensim, to_gensim
from zipfvec.compat.arguments import also_named, whole
from zipfvec.corpus.ids import respelt
from zipfvec.corpus.tokenizer import Tokenizer, name_of_tokenizer, tokenizer_named
from zipfvec.io.model_file import Stored
from zipfvec.io.saving import Live
from zipfvec.models.attributes import Container, Field, TableOf
from zipfvec.models.base import Saveable
from zipfvec.vectors import (
    alignment,
    checks,
    compression,
    description,
    editing,
    embedding,
    export,
    neighbours,
    queries,
)
from zipfvec.vectors import files as vector_files
from zipfvec.vectors.access import changes, copies, one_at_a_time, query
from zipfvec.vectors.declared import VECTORS
from zipfvec.vectors.deferred import made
from zipfvec.vectors.lookup import KEY_TYPES, Lookup, key_list
from zipfvec.vectors.projector import write_projector
from zipfvec.vectors.queries import Neighbours, nearest_to_each
from zipfvec.vectors.rearranging import moved
from zipfvec.vectors.search import bounded, cosines, lengths, unit, working_type
from zipfvec.vectors.weights import Weights

Vectors = TypeVar("Vectors", bound="KeyedVectors")
SUBWORD_KINDS = ("FastTextKeyedVectors", "FastText")


class KeyedVectors(Saveable):
    """Vectors by key, with gensim's interface.

    ``wv[key]`` gives one vector, and ``wv[keys]`` a row for each. ``index_to_key`` lists the keys
    in the order of the rows of ``vectors``, and ``key_to_index`` maps them to their rows.
    ``tokenizer`` is what split the raw text, and so splits queries.

    An unknown key raises `KeyError`, unless a method says otherwise. ``restrict_vocab`` searches
    only that many of the first keys. A file is a path, a URL or an open file.

    Parameters
    ----------
    count
        Rows to reserve for `add_vector`.
    mapfile_path
        Accepted for gensim's programs, and without effect.
    """

    KIND = "KeyedVectors"
    LOADS: ClassVar[tuple[str, ...]] = (
        KIND,
        "Word2Vec",
        "NNLM",
        "Node2Vec",
        "Recommender",
        *SUBWORD_KINDS,
    )
    ADDED = "added to vectors"
    WITH_SUBWORDS: ClassVar[type[KeyedVectors]]
    """What ``load`` gives for a file that has them."""
    _LOOKUP: ClassVar[type[Lookup]] = Lookup

    index_to_key = Container[list[Any]]("keys")
    key_to_index = Container[dict[Any, int]]("rows")
    expandos = Container[dict[str, Array]]("attributes")
    vectors, vectors_lockf = TableOf[Floats](), TableOf[Array]()
    vector_size, tokenizer = Field[int]("size"), Field[Tokenizer | None]("tokenizer")

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: object = None,
    ) -> None:
        self._hold(Weights.of([None] * count, np.zeros((count, vector_size), dtype)))

    def _hold(self, weights: Weights) -> None:
        self.weights, self.lookup = weights, self._LOOKUP(weights)

    @classmethod
    def from_vectors(cls: type[Vectors], keys: Iterable[Key], vectors: ArrayLike) -> Vectors:
        """Wrap a matrix that has a row for each key. Packed float32 is not copied."""
        return cls._of(key_list(keys), np.require(vectors, np.float32, "C"))

    @classmethod
    def _of(cls: type[Vectors], keys: Sequence[Key], vectors: Array) -> Vectors:
        self = cls.__new__(cls)
        if vectors.ndim != 2 or len(vectors) != len(keys):
            raise ValueError(f"{len(keys)} keys cannot have vectors of shape {vectors.shape}")
        self._hold(Weights.of(keys, vectors))
        return self

    @classmethod
    def _plain_class(cls) -> type[KeyedVectors]:
        """For vectors without sub-words."""
        return cls

    @classmethod
    def _class_for(cls, stored: Stored) -> Any:
        return cls.WITH_SUBWORDS if stored.kind in SUBWORD_KINDS and cls is KeyedVectors else cls

    @copies
    def __getstate__(self) -> Stored:
        state, tensors = description.describe(self.weights)
        state["tokenizer"] = name_of_tokenizer(self.tokenizer)
        state["live vectors"] = Live(tokenizer=self.tokenizer, rows=dict(self.weights.rows))
        state[self.ADDED] = {k: v for k, v in vars(self).items() if k not in ("weights", "lookup")}
        return Stored(self.KIND, state, tensors)

    def _restore(self, stored: Stored) -> None:
        live, named = stored.state.get("live vectors", {}), stored.state.get("tokenizer", "")
        self._hold(description.restore(stored))
        self.tokenizer = live.get("tokenizer") or tokenizer_named(named)
        if live.get("rows", self.weights.rows) != self.weights.rows:
            self.key_to_index = live["rows"]

    def _require_fit(self) -> None:
        checks.require_tables(self.weights)

    def _require_storable(self) -> None:
        checks.require_whole(self.weights, self.weights.names(VECTORS))

    @property
    def norms(self) -> Floats | None:
        """What ``fill_norms`` found. After a write into ``vectors``, call that again."""
        return next(iter(self._norms()), None)

    @norms.setter
    def norms(self, norms: Floats | None) -> None:
        self.weights.touch()
        self._norms(made(self.weights.table("vectors"))).extend([] if norms is None else [norms])

    def _norms(self, *sources: Any) -> list[Floats]:
        return self.weights.cached("norms", list, *sources)

    @query
    def _filled_norms(self) -> Floats:
        if not (kept := self._norms(vectors := self.weights["vectors"])):
            kept.append(lengths(vectors).astype(working_type(vectors)))
        return kept[0]

    def fill_norms(self, force: bool = False) -> Floats:
        """Compute the vectors' lengths.

        ``force`` says that ``vectors`` was written into, so that no query uses what it kept.
        """
        if force:
            self.weights.touch()
        return self._filled_norms()

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.weights)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.weights.keys)

    def __contains__(self, key: object) -> bool:
        return key in self.weights.rows or key in self.lookup

    def has_index_for(self, key: object) -> bool:
        """Tell whether a key has a row of its own, and not only a vector from sub-words."""
        return self.lookup.row(key, -1) >= 0

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Find a key's row. An unknown key gives ``default``, if there is one."""
        return self.lookup.row(key, default)

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """Get a key's vector, as a read-only array. ``norm`` scales it to length 1."""
        vector = self.lookup.vector(key)
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        """Get a row for each key."""
        return self.lookup.vectors(keys)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Floats:
        is_one = isinstance(keys, KEY_TYPES) or self.lookup.is_one_key(keys)
        return self.get_vector(keys) if is_one else self.vectors_of(keys)  # type: ignore[arg-type]

    def get_normed_vectors(self) -> Floats:
        """Scale all vectors to length 1, in a new matrix. A zero vector stays zero."""
        units = unit(vectors := self.weights["vectors"])
        return units.astype(vectors.dtype, copy=False) if vectors.dtype.kind == "f" else units

    @query
    def get_vecattr(self, key: Key, attr: str) -> Any:
        """Read one of a key's attributes, such as ``"count"``."""
        return self.weights.attributes[attr][self.get_index(key)]

    @changes
    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Set one of a key's attributes. A new attribute starts at zero for the other keys."""
        editing.set_attribute(self.weights, self.get_index(key), attr, val)

    @changes
    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None
    ) -> None:
        """Give every attribute a value for each key. The new ``attrs`` start at zero."""
        editing.allocate(self.weights, dict(zip(attrs or (), types or (), strict=True)))

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    @one_at_a_time
    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add a key, or replace its vector. Returns its row."""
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
        """Add rows for new keys.

        Parameters
        ----------
        extras
            Attributes by name, with a value for each key.
        replace
            Also change the keys that are there.
        """
        editing.add_vectors(self.weights, key_list(keys), weights, extras or {}, replace)

    @changes
    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop these keys from every table. The others keep their vectors and their order."""
        has_ids = self.tokenizer is str.split
        spelt = [respelt(key, self.weights.rows) if has_ids else key for key in key_list(keys)]
        editing.remove_keys(self.weights, spelt)

    @changes
    def resize_vectors(self, seed: int = 0) -> None:
        """Match the rows to ``index_to_key``, after you have edited it. New rows are random."""
        editing.resize(self.weights, seed)

    @changes
    def sort_by_descending_frequency(self) -> None:
        """Order the keys by their counts. Of equal ones the later comes first, as in gensim."""
        if len(self):
            self.weights.keep(np.argsort(self.weights.counts, kind="stable")[::-1])

    @changes
    def unit_normalize_all(self) -> None:
        """Replace the vectors by unit vectors."""
        self.vectors = self.get_normed_vectors()

    def init_sims(self, replace: bool = False) -> None:
        """Compute the vectors' lengths, as old programs do. ``replace`` makes them all 1."""
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    @changes
    def lock(self, keys: Iterable[Key], lockf: float = 0.0) -> None:
        """Freeze these keys' rows in training. A ``lockf`` of 1 frees them again."""
        locks = np.resize(self.vectors_lockf, len(self))
        locks[[self.get_index(key) for key in key_list(keys)]] = lockf
        self.weights.put({"vectors_lockf": locks})

    @changes
    def intersect(self, other: KeyedVectors, lockf: float = 0.0) -> int:
        """Take other vectors for the keys that both have, and return how many those are.

        A ``lockf`` of 0 freezes those rows in training, and 1 leaves them free.
        """
        if other.vector_size != self.vector_size:
            raise ValueError(
                f"the vectors have dimension {other.vector_size}, not {self.vector_size}"
            )
        known, vectors = query(lambda wv: (wv.key_to_index, wv.vectors))(other)
        rows = {key: known.get(key, known.get(str(key))) for key in self}
        shared = {key: row for key, row in rows.items() if row is not None}
        self.lock(shared, lockf)
        self.add_vectors(list(shared), vectors[list(shared.values())], replace=True)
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
        """Call `intersect` with what `load_word2vec_format` reads."""
        options = binary, encoding, unicode_errors, limit, datatype, no_header
        self.intersect(self.load_word2vec_format(fname, None, *options), lockf)

    @copies
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """Copy the vectors of those of the keys that have any.

        Parameters
        ----------
        allow_inference
            Include unseen words, by their sub-words.
        copy_vecattrs
            Copy the keys' attributes too.
        """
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
        """Average the vectors of some keys. Vectors may stand among the keys.

        Parameters
        ----------
        pre_normalize
            Scale each key's vector to length 1 first.
        post_normalize
            Scale the mean to length 1.
        ignore_missing
            Pass over unknown keys.
        """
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
        """Find the keys that are nearest to a sum of terms, as pairs of a key and its cosine.

        The nearest comes first, and the terms' own keys are left out.

        Parameters
        ----------
        positive, negative
            Terms that count for an answer, and against it. A term is a key, a vector, or a pair
            of either and a weight.
        topn
            None gives the array of all cosines instead.
        clip_start, clip_end
            The first row to search, and the row to stop before.
        indexer
            One of gensim's indexers, to search with.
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
        """Call `most_similar` with each query as its ``positive``. Many at once are much faster."""
        return nearest_to_each(self.lookup, key_list(queries), topn, slice(restrict_vocab))

    @query
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """Answer as `most_similar` does, by Levy and Goldberg's multiplicative score, 3CosMul."""
        return queries.cosmul(self.lookup, positive, negative, topn, slice(restrict_vocab))

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one vector."""
        terms = [np.asarray(vector, float)]
        return self.most_similar(terms, topn=topn, restrict_vocab=restrict_vocab)

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        """Compute one vector's cosine with each row of a matrix."""
        return bounded(unit(vectors_all) @ unit(vector_1))

    @query
    def similarity(self, w1: Key, w2: Key) -> float:
        """Compute two keys' cosine."""
        return bounded(np.dot(*unit(self.vectors_of((w1, w2)))))

    def distance(self, w1: Key, w2: Key) -> float:
        """Compute one less two keys' cosine."""
        return 1 - self.similarity(w1, w2)

    @query
    def distances(self, word_or_vector: Key | Array, other_words: Sequence[Key] = ()) -> Array:
        """Compute one less the cosine with each of ``other_words``, by default with every key."""
        one: Any = self[word_or_vector] if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = self[keys] if (keys := key_list(other_words)) else self.weights["vectors"]
        return 1 - self.cosine_similarities(one, others)

    @query
    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """Compute the cosine of two sets' means. An empty set raises `ZeroDivisionError`."""
        if not (key_list(ws1) and key_list(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return bounded(np.dot(*(self.get_mean_vector(k, None, False, True) for k in (ws1, ws2))))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """Choose the one of ``keys_list`` that is nearest to ``key1``."""
        return key_list(keys_list)[int(self.distances(key1, keys_list).argmin())]

    @query
    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """List the keys that are nearer to ``key1`` than ``key2`` is, in the order of the rows."""
        distances, own, other = self.distances(key1), *self.lookup.rows([key1, key2])
        bar = distances[other] if other >= 0 else self.distance(key1, key2)
        return [self.index_to_key[row] for row in np.flatnonzero(distances < bar) if row != own]

    words_closer_than = also_named(word1="key1", word2="key2")(closer_than)

    def rank(self, key1: Key, key2: Key) -> int:
        """Find the place of ``key2`` among the neighbours of ``key1``, from 1 for the nearest."""
        return len(self.closer_than(key1, key2)) + 1

    @query
    def rank_by_centrality(
        self, words: Sequence[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        """Order the known keys by how near they are to their mean, as pairs of a score and a key.

        ``use_norm`` scales the vectors to length 1 first.
        """
        return queries.centralities(self.lookup, key_list(words), use_norm)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        """Find the known key that is farthest from the mean of all."""
        return self.rank_by_centrality(words)[-1][1]

    @query
    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Divide two keys' cosine by the sum of those of the first one's ``topn`` neighbours."""
        return float(self.similarity(wa, wb)) / sum(s for _, s in self.similar_by_key(wa, topn))

    @query
    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Measure the Word Mover's Distance of two lists of tokens. It needs the ``wmd`` extra.

        It is infinite if a list has no known word. ``norm`` scales the vectors to length 1 first.
        """
        return queries.movers_distance(self.lookup, (document1, document2), norm)

    @query
    def neighbours(
        self,
        keys: Key | Iterable[Key] | None = None,
        topn: int = 10,
        exact: bool = True,
        progress: bool | None = None,
    ) -> tuple[Array, Floats]:
        """Find the nearest other keys of many keys, or by default of all, on all cores.

        The two arrays have a line for each key: its neighbours' rows, and their cosines.

        Parameters
        ----------
        exact
            False builds an index and keeps it, which needs the ``ann`` extra.
        progress
            Force the progress bar on or off. By default it shows in terminals and notebooks.
        """
        asked = self.index_to_key if keys is None else key_list(keys)
        return neighbours.at_once(self.lookup, asked, topn, exact, progress)

    def neighbours_in_batches(
        self, keys: list[Key], topn: int, exact: bool = True, progress: bool | None = None
    ) -> Iterator[tuple[slice, Array, Floats]]:
        """Call `neighbours` in bounded memory. A batch is its slice of ``keys``, and the arrays."""
        return neighbours.in_batches(self.lookup.snapshot(), key_list(keys), topn, exact, progress)

    @query
    def embed(self, texts: Iterable[Any], weights: str = "semantic", whiten: bool = True) -> Floats:
        """Turn each text into a vector: the weighted mean of its words.

        A text without a known word gets zeros, and a warning counts those.

        Parameters
        ----------
        texts
            Raw strings, or lists of tokens.
        weights
            How words are weighted: ``"semantic"`` (by log rank), ``"sif"`` or ``"equal"``.
        whiten
            Centre the words, and even out their variance. Such rows compare with each other, and
            not with word vectors. The weights then average 1 over the corpus, not over each text.
        """
        blanks, none = embedding.Blanks(), np.zeros((0, self.vector_size), np.float32)
        rows = np.concatenate([none, *embedding.embed(self.lookup, texts, blanks, weights, whiten)])
        blanks.warn()
        return rows

    def embed_in_batches(
        self,
        texts: Iterable[Any],
        blanks: embedding.Blanks,
        weights: str = "semantic",
        whiten: bool = True,
    ) -> Iterator[Floats]:
        """Call `embed` in bounded memory. ``blanks`` counts the texts that get zeros."""
        return embedding.embed(self.lookup.snapshot(), texts, blanks, weights, whiten)

    def evaluate_word_analogies(
        self,
        analogies: Location,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Score a file with four words a line, as gensim does. `evaluation.analogy` tells more.

        Returns the accuracy, and each section's correct and incorrect questions, then those of all.

        Parameters
        ----------
        dummy4unknown
            Count a question with an unknown word as wrong, instead of skipping it.
        similarity_function
            ``"most_similar"`` or ``"most_similar_cosmul"``.
        """
        options = {"restrict_vocab": restrict_vocab, "case_insensitive": case_insensitive}
        return evaluation.word_analogies(
            self, analogies, similarity_function, dummy4unknown, **options
        )

    def evaluate_word_pairs(
        self,
        pairs: Location,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Score a file of word pairs and ratings as gensim does. `evaluation.similarity` tells
        more.

        Returns SciPy's Pearson and Spearman results, and the percentage of unknown pairs.
        ``dummy4unknown`` gives those the cosine 0, instead of skipping them.
        """
        options = {"restrict_vocab": restrict_vocab, "case_insensitive": case_insensitive}
        return evaluation.word_pairs(self, pairs, delimiter, encoding, dummy4unknown, **options)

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
        """Read word2vec's text or binary format, or GloVe's text.

        Parameters
        ----------
        fvocab
            A file with a word and its count on each line. Without it, the counts only reflect the
            rows' order.
        unicode_errors
            How to treat bytes that do not fit the encoding, as in `bytes.decode`.
        limit
            Read only this many rows.
        no_header
            Whether the file lacks the first line with its sizes, as GloVe's do.
        """
        decoding = encoding, unicode_errors
        layout = binary, no_header, whole(limit), datatype
        keys, vectors = vector_files.read(fname, *layout, *decoding)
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
        """Write word2vec's text or binary format, which cannot hold a key with white space.

        Parameters
        ----------
        fvocab
            A file for a word and its count on each line.
        total_vec
            The number of rows that the header gives, if more will be appended.
        write_header
            False gives GloVe's text.
        prefix
            Goes before each key.
        sort_attr
            The rows are written by this attribute, the highest first, if the keys have it.
        """
        checks.require_whole(self.weights)
        ranking = self.expandos.get(sort_attr)
        if ranking is None and fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no {sort_attr!r}")
        header = f"{total_vec or len(self)} {self.vector_size}\n" if write_header else ""
        names = vector_files.spell(self.index_to_key, prefix)
        vector_files.write(fname, fvocab, names, self.vectors, ranking, binary, header, append)

    @copies
    def save_projector(self, folder: PathLike) -> None:
        """Write the files that ``tensorboard --logdir FOLDER`` shows in its projector."""
        checks.require_whole(self.weights)
        write_projector(folder, self.index_to_key, self.vectors)

    @copies
    def export(
        self, path: Location, format: str | None = None, *, padding: bool | str = False
    ) -> None:
        """Write the vectors for another tool. `load` opens the result too.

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
            If the format is unknown, or cannot hold these keys, this tokenizer or sub-words. Also
            if the file of keys belongs to another export, whose keys differ.
        """
        checks.require_whole(self.weights)
        export.export(self.lookup, path, format, "<pad>" if padding is True else padding or None)

    @copies
    def aligned_to(self: Vectors, other: KeyedVectors) -> Vectors:
        """Rotate a copy of these vectors into another model's space.

        The rotation fits the keys that both have, and the frequent ones best. Sub-words rotate too.
        Too few shared keys to fix a rotation raise `ValueError`.
        """
        rotation = alignment.rotation(self.weights, other.weights.snapshot())
        turned = deepcopy(self)
        alignment.rotate(turned.weights, rotation)
        return turned

    @copies
    def compressed(self: Vectors, megabytes: float) -> Vectors:
        """Make a copy whose file takes at most so many million bytes. It is used like any vectors.

        Each row becomes a few bytes. Where that is not enough, the rarest keys and n-grams are
        dropped, with a warning. If the size cannot be reached, a `ValueError` gives the least that
        can. The copy stays small in memory until its ``vectors`` are read or changed.
        """
        checks.require_whole(self.weights)
        small = type(self).__new__(type(self))
        small._hold(compression.compressed(self.weights, megabytes * 1e6))  # noqa: SLF001
        small.tokenizer, small.lifecycle_events = self.tokenizer, None
        return small

    @classmethod
    def from_gensim(cls: type[Vectors], vectors: Any) -> Vectors:
        """Copy gensim's vectors."""
        stored = from_gensim.vectors(vectors, cls.KIND in SUBWORD_KINDS)
        return cls.restored(from_gensim.copied(stored))

    @copies
    def to_gensim(self) -> Any:
        """Copy the vectors to gensim's class of this name."""
        return to_gensim.vectors(self.__getstate__())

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
from zipfvec.compat.arguments import also_named, whole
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
    exported,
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
    """Vectors by key, with gensim's interface.

    ``wv[key]`` gives one vector, and ``wv[keys]`` a row for each. ``index_to_key`` lists the keys
    in the order of the rows, and ``key_to_index`` maps them to their rows.

    Parameters
    ----------
    vector_size
        Numbers in a vector.
    count
        Rows to reserve for `add_vector`.
    dtype
        The type of the numbers.
    mapfile_path
        Accepted for gensim's programs, and without effect.
    """

    KIND = "KeyedVectors"
    LOADS: ClassVar[tuple[str, ...]] = (KIND, "Word2Vec", "NNLM", "Recommender", *_WITH_SUBWORDS)
    _ADDED = "added to vectors"
    _LOOKUP: ClassVar[type[Lookup]] = Lookup

    index_to_key = Container[list[Any]]("keys")
    key_to_index = Container[dict[Any, int]]("rows")
    expandos = Container[dict[str, Array]]("attributes")
    vectors_lockf = TableOf[Array]("vectors_lockf")

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: object = None,
    ) -> None:
        self._hold(Weights([None] * count, np.zeros((count, vector_size), dtype)))

    def _hold(self, weights: Weights, tokenizer: Tokenizer | None = None) -> None:
        self.weights, self.lookup = weights, self._LOOKUP(weights, tokenizer)

    @classmethod
    def from_vectors(cls: type[Vectors], keys: Iterable[Key], vectors: ArrayLike) -> Vectors:
        """Wrap a matrix. Packed float32 is not copied.

        Parameters
        ----------
        keys
            A key for each row.
        vectors
            The matrix.

        Returns
        -------
        KeyedVectors
            The vectors.

        Raises
        ------
        ValueError
            If a key is listed twice, or the numbers of keys and rows differ.
        """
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
        """The matrix, with a row for each key."""
        return self.weights["vectors"]

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        self.weights.assign("vectors", vectors)
        self.weights.size = self.vectors.shape[1] if self.vectors.ndim == 2 else self.vector_size

    @property
    def vector_size(self) -> int:
        """Numbers in a vector."""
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
        """Compute the vectors' lengths.

        Parameters
        ----------
        force
            Say that ``vectors`` was written into, so that no query uses what it kept.

        Returns
        -------
        ndarray
            A length for each row.
        """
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
        """Tell whether a key has a row of its own.

        Parameters
        ----------
        key
            A word, or any other key.

        Returns
        -------
        bool
            False for a word that only sub-words give a vector.
        """
        return self.lookup.row(key, -1) >= 0

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Find a key's row.

        Parameters
        ----------
        key
            A word, or any other key.
        default
            What an unknown key gives.

        Returns
        -------
        int
            The row's number.

        Raises
        ------
        KeyError
            If the key is unknown, and there is no default.
        """
        return self.lookup.row(key, default)

    @query
    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """Get a key's vector.

        Parameters
        ----------
        key
            A word, or any other key.
        norm
            Scale it to length 1.

        Returns
        -------
        ndarray
            A read-only array.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        vector = self.lookup.vector(key)
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def vectors_of(self, keys: Iterable[Key]) -> Floats:
        """Get several keys' vectors.

        Parameters
        ----------
        keys
            One key or several.

        Returns
        -------
        ndarray
            A row for each.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return self.lookup.vectors(keys)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Floats:
        return self.get_vector(keys) if isinstance(keys, KEY_TYPES) else self.vectors_of(keys)

    def get_normed_vectors(self) -> Floats:
        """Scale all vectors to length 1.

        Returns
        -------
        ndarray
            A new matrix. A zero vector stays zero.
        """
        units, dtype = unit(self.vectors), self.vectors.dtype
        return units.astype(dtype, copy=False) if dtype.kind == "f" else units

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """Read one of a key's attributes.

        Parameters
        ----------
        key
            A word, or any other key.
        attr
            The attribute's name, such as ``"count"``.

        Returns
        -------
        object
            Its value.

        Raises
        ------
        KeyError
            If the key or the attribute is unknown.
        """
        self.weights.settle()
        return self.expandos[attr][self.get_index(key)]

    @changes
    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Set one of a key's attributes.

        Parameters
        ----------
        key
            A word, or any other key.
        attr
            The attribute's name, such as ``"count"``.
        val
            Its new value.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        editing.set_attribute(self.weights, self.get_index(key), attr, val)

    @changes
    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None
    ) -> None:
        """Give every attribute a value for each key.

        Parameters
        ----------
        attrs
            New attributes, which start at zero.
        types
            Their types.
        """
        editing.allocate(self.weights, dict(zip(attrs or (), types or (), strict=True)))

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    @changes
    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add a key, or replace its vector.

        Parameters
        ----------
        key
            A word, or any other key.
        vector
            As many numbers as the dimension.

        Returns
        -------
        int
            The key's row.

        Raises
        ------
        ValueError
            If the dimension is wrong.
        """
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
        keys
            One key or several.
        weights
            A row for each key.
        extras
            Attributes by name, with a value for each key.
        replace
            Also change the keys that are there.

        Raises
        ------
        ValueError
            If the shapes do not match.
        """
        editing.add_vectors(self.weights, key_list(keys), weights, extras or {}, replace)

    @changes
    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop these keys from every table. The others keep their vectors and their order.

        Parameters
        ----------
        keys
            One key or several.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        editing.remove_keys(self.weights, key_list(keys))

    @changes
    def resize_vectors(self, seed: int = 0) -> None:
        """Match the rows to ``index_to_key``, after you have edited it.

        Parameters
        ----------
        seed
            Of the new rows, which are random.
        """
        editing.resize(self.weights, seed)

    @changes
    def sort_by_descending_frequency(self) -> None:
        """Order the keys by their counts.

        Of equal counts the later key comes first, as in gensim.
        """
        if len(self):
            self.weights.keep(np.argsort(self.weights.counts, kind="stable")[::-1])

    @changes
    def unit_normalize_all(self) -> None:
        """Replace the vectors by unit vectors."""
        self.vectors = self.get_normed_vectors()

    def init_sims(self, replace: bool = False) -> None:
        """Compute the vectors' lengths, as old gensim programs do.

        Parameters
        ----------
        replace
            Replace the vectors by unit vectors.
        """
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    @changes
    def lock(self, keys: Iterable[Key], lockf: float = 0.0) -> None:
        """Freeze or free some keys' rows in training.

        Parameters
        ----------
        keys
            One key or several.
        lockf
            0 freezes those rows in training, and 1 leaves them free.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        self.weights.settle()
        locks = np.resize(self.vectors_lockf, len(self))
        locks[[self.get_index(key) for key in key_list(keys)]] = lockf
        self.weights.put(vectors_lockf=locks)

    @changes
    def intersect(self, other: KeyedVectors, lockf: float = 0.0) -> int:
        """Take other vectors for the keys that both have.

        Parameters
        ----------
        other
            The vectors to take.
        lockf
            0 freezes those rows in training, and 1 leaves them free.

        Returns
        -------
        int
            How many keys those are.

        Raises
        ------
        ValueError
            If the dimensions differ.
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
        """Call `intersect` with the vectors of a file.

        Parameters
        ----------
        fname
            A path, a URL or an open file.
        lockf
            0 freezes those rows in training, and 1 leaves them free.
        binary
            Whether the file has word2vec's binary format.
        encoding
            The text's encoding, if it is not UTF-8.
        unicode_errors
            How to treat bytes that do not fit the encoding, as in `bytes.decode`.
        limit
            Read only this many rows.
        datatype
            The type of the numbers.
        no_header
            Whether the file lacks the first line with its sizes, as GloVe's do.

        Raises
        ------
        ValueError
            If the file is damaged, or the dimensions differ.
        """
        options = binary, encoding, unicode_errors, limit, datatype, no_header
        self.intersect(self.load_word2vec_format(fname, None, *options), lockf)

    @copies
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """Copy the vectors of some keys.

        Parameters
        ----------
        keys
            One key or several.
        allow_inference
            Include unseen words, by their sub-words.
        copy_vecattrs
            Copy the keys' attributes too.

        Returns
        -------
        KeyedVectors
            New vectors, for those of the keys that have any.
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
        """Average some vectors.

        Parameters
        ----------
        keys
            Keys, or vectors.
        weights
            One for each.
        pre_normalize
            Scale each key's vector to length 1 first.
        post_normalize
            Scale the mean to length 1.
        ignore_missing
            Pass over unknown keys.

        Returns
        -------
        ndarray
            The mean.

        Raises
        ------
        ValueError
            If there are no keys.
        KeyError
            For an unknown key, unless ``ignore_missing``.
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
        """Find the keys that are nearest to a sum of terms.

        Parameters
        ----------
        positive
            Terms that count for an answer. A term is a key, a vector, or a pair of either and a
            weight.
        negative
            Terms that count against it.
        topn
            How many answers to give. None gives the array of all cosines.
        clip_start
            The first row to search.
        clip_end
            The row to stop before.
        restrict_vocab
            Use only this many of the first keys.
        indexer
            One of gensim's indexers, to search with.

        Returns
        -------
        object
            Pairs of a key and its cosine, the nearest first. The terms' own keys are left out.

        Raises
        ------
        KeyError
            If a key is unknown.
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
        """Call `most_similar` for many queries at once, which is much faster.

        Parameters
        ----------
        queries
            What each would give as ``positive``.
        topn
            How many answers to give.
        restrict_vocab
            Use only this many of the first keys.

        Returns
        -------
        list[list]
            Each query's answers.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return nearest_to_each(self.lookup, key_list(queries), topn, slice(restrict_vocab))

    @query
    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """Answer an analogy by Levy and Goldberg's multiplicative objective, 3CosMul.

        Parameters
        ----------
        positive
            Keys or vectors that count for an answer.
        negative
            Those that count against it.
        topn
            How many answers to give.
        restrict_vocab
            Use only this many of the first keys.

        Returns
        -------
        object
            Pairs of a key and its score, the best first.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return queries.cosmul(self.lookup, positive, negative, topn, slice(restrict_vocab))

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one key.

        Parameters
        ----------
        key
            A word, or any other key.
        topn
            How many answers to give.
        restrict_vocab
            Use only this many of the first keys.

        Returns
        -------
        object
            Pairs of a key and its cosine.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one word.

        Parameters
        ----------
        word
            A word, or any other key.
        topn
            How many answers to give.
        restrict_vocab
            Use only this many of the first keys.

        Returns
        -------
        object
            Pairs of a key and its cosine.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Call `most_similar` with one vector.

        Parameters
        ----------
        vector
            As many numbers as the dimension.
        topn
            How many answers to give.
        restrict_vocab
            Use only this many of the first keys.

        Returns
        -------
        object
            Pairs of a key and its cosine.
        """
        terms = [np.asarray(vector, float)]
        return self.most_similar(terms, topn=topn, restrict_vocab=restrict_vocab)

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        """Compare one vector with many.

        Parameters
        ----------
        vector_1
            The one.
        vectors_all
            The others, as rows.

        Returns
        -------
        ndarray
            A cosine for each row.
        """
        return bounded(unit(vectors_all) @ unit(vector_1))

    def similarity(self, w1: Key, w2: Key) -> float:
        """Compare two keys.

        Parameters
        ----------
        w1
            A key.
        w2
            Another key.

        Returns
        -------
        float
            Their cosine.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return bounded(np.dot(*unit(self.vectors_of((w1, w2)))))

    def distance(self, w1: Key, w2: Key) -> float:
        """Compare two keys.

        Parameters
        ----------
        w1
            A key.
        w2
            Another key.

        Returns
        -------
        float
            One less their cosine.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return 1 - self.similarity(w1, w2)

    @query
    def distances(self, word_or_vector: Key | Array, other_words: Sequence[Key] = ()) -> Array:
        """Compare one key or vector with many keys.

        Parameters
        ----------
        word_or_vector
            The one.
        other_words
            The others. By default, all keys.

        Returns
        -------
        ndarray
            One less the cosine, for each.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        vector: Any = (
            self[word_or_vector] if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        )
        others = key_list(other_words)
        return 1 - self.cosine_similarities(vector, self[others] if others else self.vectors)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """Compare two sets of keys.

        Parameters
        ----------
        ws1
            Some keys.
        ws2
            Some other keys.

        Returns
        -------
        float
            The cosine of their means.

        Raises
        ------
        ZeroDivisionError
            If a set is empty, as in gensim.
        """
        if not (key_list(ws1) and key_list(ws2)):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return bounded(np.dot(*(self.get_mean_vector(k, None, False, True) for k in (ws1, ws2))))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """Choose among some keys.

        Parameters
        ----------
        key1
            A key.
        keys_list
            The keys to choose from.

        Returns
        -------
        Key
            The one that is nearest to ``key1``.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return key_list(keys_list)[int(self.distances(key1, keys_list).argmin())]

    @query
    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """Find the keys that are nearer to ``key1`` than ``key2`` is.

        Parameters
        ----------
        key1
            A key.
        key2
            Another key.

        Returns
        -------
        list[Key]
            Those keys, in the order of the rows.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        distances, own, other = self.distances(key1), *self.lookup.rows([key1, key2])
        bar = distances[other] if other >= 0 else self.distance(key1, key2)
        return [self.index_to_key[row] for row in np.flatnonzero(distances < bar) if row != own]

    words_closer_than = also_named(word1="key1", word2="key2")(closer_than)

    def rank(self, key1: Key, key2: Key) -> int:
        """Find the place of ``key2`` among the neighbours of ``key1``.

        Parameters
        ----------
        key1
            A key.
        key2
            Another key.

        Returns
        -------
        int
            1 for the nearest.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return len(self.closer_than(key1, key2)) + 1

    @query
    def rank_by_centrality(
        self, words: Sequence[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        """Order keys by how near they are to their mean.

        Parameters
        ----------
        words
            A list of keys.
        use_norm
            Scale the vectors to length 1 first.

        Returns
        -------
        list[tuple[float, Key]]
            Pairs of a score and a key, the most central first.

        Raises
        ------
        ValueError
            If no key is known.
        """
        return queries.centralities(self.lookup, key_list(words), use_norm)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        """Find the odd one out.

        Parameters
        ----------
        words
            A list of keys.

        Returns
        -------
        Key
            The key that is farthest from the mean of all.

        Raises
        ------
        ValueError
            If no key is known.
        """
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Compare two keys, beside the first one's neighbours.

        Parameters
        ----------
        wa
            A key.
        wb
            Another key.
        topn
            How many neighbours count.

        Returns
        -------
        float
            Their cosine, over the sum of the cosines of those neighbours.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return float(self.similarity(wa, wb)) / sum(s for _, s in self.similar_by_key(wa, topn))

    @query
    def wmdistance(
        self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True
    ) -> float:
        """Measure the Word Mover's Distance of two documents. It needs the ``wmd`` extra.

        Parameters
        ----------
        document1
            A list of tokens.
        document2
            Another.
        norm
            Scale the vectors to length 1 first.

        Returns
        -------
        float
            The distance over the known words, or infinity if a document has none.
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
        """Find the nearest other keys of many keys, on all cores.

        Parameters
        ----------
        keys
            By default, all.
        topn
            How many answers to give.
        exact
            False builds an index and keeps it, which needs the ``ann`` extra.
        progress
            Force the progress bar on or off. By default it shows in terminals and notebooks.

        Returns
        -------
        tuple[ndarray, ndarray]
            Two arrays with a line for each key: its neighbours' rows, and their cosines.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        asked = self.index_to_key if keys is None else key_list(keys)
        return neighbours.at_once(self.lookup, asked, topn, exact, progress)

    def neighbours_in_batches(
        self, keys: list[Key], topn: int, exact: bool = True, progress: bool | None = None
    ) -> Iterator[tuple[slice, Array, Floats]]:
        """Call `neighbours` in bounded memory.

        Parameters
        ----------
        keys
            One key or several.
        topn
            How many answers to give.
        exact
            False builds an index and keeps it, which needs the ``ann`` extra.
        progress
            Force the progress bar on or off. By default it shows in terminals and notebooks.

        Returns
        -------
        Iterator[tuple[slice, ndarray, ndarray]]
            For each batch: its slice of ``keys``, and the two arrays.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        return neighbours.in_batches(self.lookup, key_list(keys), topn, exact, progress)

    @query
    def embed(self, texts: Iterable[Any], weights: str = "semantic", whiten: bool = True) -> Floats:
        """Turn each text into a vector: the weighted mean of its words.

        Parameters
        ----------
        texts
            Raw strings, or lists of tokens.
        weights
            How words are weighted: ``"semantic"`` (by log rank), ``"sif"`` or ``"equal"``.
        whiten
            Centre the words, and even out their variance. Such rows compare with each other, and
            not with word vectors. The weights then average 1 over the corpus, not over each text.

        Returns
        -------
        ndarray
            A float32 row for each text, in order. One without a known word gets zeros, and a
            warning counts those.

        Raises
        ------
        TypeError
            If ``texts`` is one string, or a table.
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
        """Call `embed` in bounded memory.

        Parameters
        ----------
        texts
            Raw strings, or lists of tokens.
        blanks
            Counts the texts that get zeros.
        weights
            How words are weighted: ``"semantic"`` (by log rank), ``"sif"`` or ``"equal"``.
        whiten
            Centre the words, and even out their variance. Such rows compare with each other, and
            not with word vectors. The weights then average 1 over the corpus, not over each text.

        Returns
        -------
        Iterator[ndarray]
            The rows, a batch at a time.
        """
        return embedding.embed(self.lookup, texts, blanks, weights, whiten)

    def evaluate_word_analogies(
        self,
        analogies: Location,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Score analogies as gensim does. `evaluation.analogy` tells more.

        Parameters
        ----------
        analogies
            A file with four words a line.
        restrict_vocab
            Use only this many of the first keys.
        case_insensitive
            Match words whatever their case.
        dummy4unknown
            Count a question with an unknown word as wrong, instead of skipping it.
        similarity_function
            ``"most_similar"`` or ``"most_similar_cosmul"``.

        Returns
        -------
        tuple[float, list[dict[str, object]]]
            The accuracy, and each section's correct and incorrect questions, then those of all.

        Raises
        ------
        ValueError
            If a line cannot be read. The message names it.
        """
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
        """Score word similarity as gensim does. `evaluation.similarity` tells more.

        Parameters
        ----------
        pairs
            A file with two words and a rating on each line.
        delimiter
            What separates them.
        encoding
            The text's encoding, if it is not UTF-8.
        restrict_vocab
            Use only this many of the first keys.
        case_insensitive
            Match words whatever their case.
        dummy4unknown
            Count a question with an unknown word as wrong, instead of skipping it.

        Returns
        -------
        tuple[object, object, float]
            SciPy's Pearson and Spearman results, and the percentage of unknown pairs.

        Raises
        ------
        ValueError
            If a line cannot be read. The message names it.
        """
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
        """Read word2vec's text or binary format, or GloVe's text.

        Parameters
        ----------
        fname
            A path, a URL or an open file.
        fvocab
            A vocabulary file, with a word and its count on each line.
        binary
            Whether the file has word2vec's binary format.
        encoding
            The text's encoding, if it is not UTF-8.
        unicode_errors
            How to treat bytes that do not fit the encoding, as in `bytes.decode`.
        limit
            Read only this many rows.
        datatype
            The type of the numbers.
        no_header
            Whether the file lacks the first line with its sizes, as GloVe's do.

        Returns
        -------
        KeyedVectors
            The vectors. Without ``fvocab``, their counts only reflect the rows' order.

        Raises
        ------
        ValueError
            If the file is damaged, or of another kind.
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
        """Write word2vec's text or binary format.

        Parameters
        ----------
        fname
            A path, a URL or an open file.
        fvocab
            A vocabulary file, with a word and its count on each line.
        binary
            Whether the file has word2vec's binary format.
        total_vec
            The number of rows that the header gives, if more will be appended.
        write_header
            False gives GloVe's text.
        prefix
            Goes before each key.
        append
            Add to the file.
        sort_attr
            The rows are written by this attribute, the highest first, if the keys have it.

        Raises
        ------
        ValueError
            If a key has white space, which the format cannot hold.
        """
        description.require_whole(self.weights)
        ranking = self.expandos.get(sort_attr)
        if ranking is None and fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no {sort_attr!r}")
        header = f"{total_vec or len(self)} {self.vector_size}\n" if write_header else ""
        names = vector_files.spell(self.index_to_key, prefix)
        vector_files.write(fname, fvocab, names, self.vectors, ranking, binary, header, append)

    @copies
    def save_projector(self, folder: PathLike) -> None:
        """Write the files that ``tensorboard --logdir FOLDER`` shows in its projector.

        Parameters
        ----------
        folder
            Where they go.
        """
        description.require_whole(self.weights)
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
            If the dimensions differ, or too few keys are shared to fix a rotation.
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
        """Copy gensim's vectors.

        Parameters
        ----------
        vectors
            gensim's object.

        Returns
        -------
        KeyedVectors
            The copy.
        """
        return cls.restored(
            from_gensim.copied(from_gensim.vectors(vectors, cls.KIND in _WITH_SUBWORDS))
        )

    @copies
    def to_gensim(self) -> Any:
        """Copy the vectors to gensim's class of this name.

        Returns
        -------
        object
            gensim's object.

        Raises
        ------
        ImportError
            If gensim is not installed.
        """
        return to_gensim.vectors(self.__getstate__())


Word2VecKeyedVectors = KeyedVectors


class FastTextKeyedVectors(KeyedVectors):
    """Vectors with sub-words, which give any string a vector.

    Parameters
    ----------
    vector_size
        Numbers in a vector.
    min_n
        Characters in the shortest sub-word.
    max_n
        Characters in the longest sub-word.
    bucket
        Buckets that sub-words are hashed into.
    count
        Rows to reserve for `add_vector`.
    dtype
        The type of the numbers.
    """

    KIND = "FastTextKeyedVectors"
    LOADS = _WITH_SUBWORDS
    compatible_hash = True
    get_vector = word_vec = also_named(word="key")(KeyedVectors.get_vector)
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
        """Characters in the shortest sub-word."""
        return self._ngrams.min_n

    @property
    def max_n(self) -> int:
        """Characters in the longest sub-word."""
        return self._ngrams.max_n

    @property
    def bucket(self) -> int:
        """The number of buckets that sub-words are hashed into."""
        return self._ngrams.bucket

    @property
    def buckets_word(self) -> list[Array]:
        """For each key, the buckets of its sub-words."""
        buckets, counts = self._ngrams.buckets_of(self)
        return np.split(buckets, counts.cumsum())[:-1]

    @property
    def word_weight(self) -> float:
        """A word's own row counts as this many of its sub-words."""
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
        """Average a sentence's unit vectors.

        Parameters
        ----------
        sentence
            A list of tokens, or a string to split.

        Returns
        -------
        ndarray
            The mean.

        Raises
        ------
        ValueError
            If the sentence is empty.
        """
        return self.get_mean_vector(
            tokens_of(sentence, embedding.text_tokenizer(self.tokenizer, self.key_to_index))
        )


def load_vectors(path: Location) -> KeyedVectors:
    """Open any vector file: a model, an export, or gensim's, fastText's, word2vec's or GloVe's."""
    with open_bytes(path := exported.file_of(path)) as file:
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

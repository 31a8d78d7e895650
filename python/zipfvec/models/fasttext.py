"""FastText: word2vec with sub-words, with gensim's interface and fastText's files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from zipfvec import noise
from zipfvec._types import Location, Mmap, PathLike, Paths, Sentences
from zipfvec.compat import facebook, files
from zipfvec.corpus import Corpus
from zipfvec.corpus.vocabulary import TrimRule
from zipfvec.models.attributes import ModelVectors
from zipfvec.models.keyedvectors import FastTextKeyedVectors
from zipfvec.models.preset import unless_preset
from zipfvec.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec
from zipfvec.training import settings
from zipfvec.vectors.ngrams import Ngrams

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(Word2Vec):
    """Word vectors with sub-words, so that any string has a vector.

    A word is the mean of its own row and the rows of its character n-grams. Given a corpus, the
    constructor trains on it. It has `Word2Vec`'s arguments and methods, and these arguments too.

    Parameters
    ----------
    min_n, max_n
        Characters in the shortest sub-word, and in the longest. A ``max_n`` of 0 gives none.
    bucket
        Buckets that sub-words are hashed into.
    word_weight
        A word's own row counts as this many of its sub-words.
    word_ngrams
        Only 1 is accepted.
    """

    KIND = "FastText"
    LOADS = (KIND,)
    SETTINGS: ClassVar[Mapping[str, settings.Setting]] = settings.FASTTEXT
    _VECTORS: ClassVar[type[FastTextKeyedVectors]] = FastTextKeyedVectors
    wv = ModelVectors[FastTextKeyedVectors]()
    min_n: int
    max_n: int
    bucket: int
    word_ngrams = 1

    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = unless_preset(1e-3),
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 1e-4,
        negative: int = unless_preset(5),
        ns_exponent: float | None = None,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = unless_preset(5),
        null_word: int = 0,
        min_n: int = unless_preset(3),
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = MAX_WORDS_IN_BATCH,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: int = unless_preset(1),
        *,
        word_weight: float = unless_preset(1.0),
        preset: str | None = None,
        noise: noise.NoisePolicy = "sub-l2",
        nce: int = 0,
        position_weights: int = unless_preset(0),
        left_only: int = 0,
        recency: float = 1.0,
        weight_decay: float = 0.0,
        add_context: float = unless_preset(0.0),
        init_range: float = unless_preset(1.0),
        node_range: float = 4.0,
        precision: str = "auto",
        deterministic: int = 0,
        shards: int = 0,
        comment: str | None = None,
        initial_vectors: Any = None,
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        comm: Any = None,
        **gensims: Any,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError("word_ngrams must be 1: only fastText's classifiers use more")
        self._construct(dict(locals()))

    def _blank_vectors(self) -> FastTextKeyedVectors:
        return self._VECTORS(self.vector_size, self.min_n, self.max_n, self.bucket)

    @classmethod
    def load_fasttext_format(cls, model_file: Location, encoding: str = "utf-8") -> FastText:
        """Do what `load_facebook_model` does."""
        return opened_as(cls, model_file, encoding, None)


def opened_as(kind: Any, path: Location, encoding: str, mmap: Mmap) -> Any:
    with files.opened(path, [FastText.KIND], mmap, encoding) as stored:
        return kind.restored(stored)


def model_for(corpus: Corpus | None = None, **given: Any) -> Word2Vec:
    """A FastText if any argument is about sub-words, and else a Word2Vec."""
    return (FastText if given.keys() & settings.SUBWORDS.keys() else Word2Vec)(corpus, **given)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """Find the buckets of a word's n-grams of ``minn`` to ``maxn`` characters, as fastText does."""
    return Ngrams(minn, maxn, num_buckets).buckets_of([word])[0].tolist()


def load_facebook_model(path: Location, encoding: str = "utf-8", *, mmap: Mmap = None) -> FastText:
    """Open fastText's ``.bin`` as a model that can train on. It refuses a classifier's.

    A large file's rows are read when they are needed. ``mmap`` is as for `FastText.load`.
    """
    return opened_as(FastText, path, encoding, mmap)


def load_facebook_vectors(path: Location, encoding: str = "utf-8", *, mmap: Mmap = None) -> Any:
    """Open only the `FastTextKeyedVectors` of what `load_facebook_model` opens."""
    return opened_as(FastTextKeyedVectors, path, encoding, mmap)


def save_facebook_model(
    model: FastText,
    path: Location,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
    *,
    bucket: int | None = None,
) -> None:
    """Write a ``.bin`` from which fastText gives the model's vectors.

    The format has no place for the nodes of zipfvec's tree. A warning names the settings that it
    lacks.

    Parameters
    ----------
    lr_update_rate, word_ngrams
        Settings of fastText's, for the header.
    bucket
        Write only this many buckets, which makes the file smaller. Known words keep their
        vectors.
    """
    facebook.write(model, path, encoding, lr_update_rate, word_ngrams, bucket)

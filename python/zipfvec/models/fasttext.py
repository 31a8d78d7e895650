"""FastText: word2vec with sub-words, with gensim's interface and fastText's files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

from zipfvec import noise
from zipfvec._types import Location, PathLike, Paths, Sentences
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
    """Word2Vec in which a word is the mean of its own row and its character n-grams' rows.

    It takes Word2Vec's arguments, and ``min_n``, ``max_n``, ``bucket`` and ``word_weight``.
    Its ``wv`` has a vector for any string.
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
        with files.opened(model_file, [cls.KIND], None, encoding) as stored:
            return cls.restored(stored)


def model_for(corpus: Corpus | None = None, **given: Any) -> Word2Vec:
    """A FastText if any argument is about sub-words, and else a Word2Vec."""
    return (FastText if given.keys() & settings.SUBWORDS.keys() else Word2Vec)(corpus, **given)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    return Ngrams(minn, maxn, num_buckets).buckets_of([word])[0].tolist()


def load_facebook_model(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = None
) -> FastText:
    """Open fastText's ``.bin``. A large file's rows are read when they are needed."""
    with files.opened(path, [FastText.KIND], mmap, encoding) as stored:
        return FastText.restored(stored)


def load_facebook_vectors(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = None
) -> Any:
    """The ``wv`` of ``load_facebook_model``."""
    with files.opened(path, [FastText.KIND], mmap, encoding) as stored:
        return FastTextKeyedVectors.restored(stored)


def save_facebook_model(
    model: FastText,
    path: Location,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
    *,
    bucket: int | None = None,
) -> None:
    """Write a ``.bin`` from which fastText gives the vectors of ``model.wv``.

    The format has no place for position weights, nor for the nodes of zipfvec's tree.
    """
    with model.weights.steady:
        facebook.write(model, path, encoding, lr_update_rate, word_ngrams, bucket)

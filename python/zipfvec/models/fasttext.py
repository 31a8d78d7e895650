"""FastText: word2vec with sub-words, with gensim's interface and fastText's files."""

from __future__ import annotations

import codecs
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from zipfvec import _core
from zipfvec._types import Location, Paths, Sentences
from zipfvec.compat import arguments, saving
from zipfvec.compat.patch import gensims_own
from zipfvec.corpus import Corpus
from zipfvec.io.outputs import atomic_output
from zipfvec.models import settings
from zipfvec.models.keyedvectors import FastTextKeyedVectors
from zipfvec.models.subword_tables import SubwordTables
from zipfvec.models.word2vec import Word2Vec
from zipfvec.vectors.ngrams import NgramVectors, spelt

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(SubwordTables, Word2Vec):
    """Word2Vec in which a word is the mean of its own row and its character n-grams' rows.

    It takes Word2Vec's arguments, and ``min_n``, ``max_n``, ``bucket`` and ``word_weight``.
    Its ``wv`` has a vector for any string.
    """

    _KIND = "FastText"
    _LOADS = (_KIND,)
    _SETTINGS = settings.FASTTEXT
    word_ngrams = 1

    @settings.takes(_SETTINGS, like=Word2Vec.__init__)
    @arguments.by_position(arguments.FASTTEXT_ORDER)
    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        **given: Any,
    ) -> None:
        if given.pop("word_ngrams", 1) != 1:
            raise NotImplementedError("word_ngrams must be 1: only fastText's classifiers use more")
        super().__init__(sentences, corpus_file, **given)

    @classmethod
    def load_fasttext_format(cls, model_file: Location, encoding: str = "utf-8") -> FastText:
        return load_facebook_model(model_file, encoding)

    def _new_gensim(self, settings: dict[str, Any]) -> Any:
        shape = {"min_n": self.wv.min_n, "max_n": self.wv.max_n, "bucket": self.wv.bucket}
        settings.pop("comment")
        return gensims_own("gensim.models.fasttext", "FastText")(**settings, **shape)

    def _copy_inputs(self, wv: Any) -> None:
        self.wv._copy_rows(wv, self.input_vectors(range(len(self.wv))))


def model_for(corpus: Corpus | None = None, **given: Any) -> Word2Vec:
    """A FastText if any argument is about sub-words, and else a Word2Vec."""
    return (FastText if given.keys() & settings.SUBWORDS.keys() else Word2Vec)(corpus, **given)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    return (
        NgramVectors(minn, maxn, num_buckets, np.zeros((0, 0), np.float32))
        .buckets_of(word)
        .tolist()
    )


def load_facebook_model(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = "c"
) -> FastText:
    """Open fastText's ``.bin``. The weights stay in the file until training goes on."""
    with saving.opened(path, [FastText._KIND], mmap, encoding) as stored:
        return FastText._restore(stored)


def load_facebook_vectors(
    path: Location, encoding: str = "utf-8", *, mmap: Literal["r", "c"] | None = "c"
) -> Any:
    """The ``wv`` of ``load_facebook_model``."""
    with saving.opened(path, [FastText._KIND], mmap, encoding) as stored:
        return FastTextKeyedVectors._restore(stored)


def save_facebook_model(
    model: FastText,
    path: Location,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write a ``.bin`` from which fastText gives the vectors of ``model.wv``.

    The format has no place for position weights, nor for the nodes of zipfvec's tree.
    """
    with model._turn.steady:
        wv, outputs = model.wv, model._output_tables()[0]
        model._require_vocabulary()
        wv._require_whole(*model._weights().values())
        words = spelt(map(str, wv), codecs.lookup(encoding).name)
        if len(set(words)) < len(words):
            raise ValueError(f"two keys are spelt the same in {encoding}: use save()")
        with atomic_output(path) as file:
            _core.write_fasttext(
                model._checked(sample=model.sample_rate),
                words,
                model._counts,
                model.corpus_total_words or 0,
                np.asarray(wv.vectors, np.float32),
                replace(wv._ngrams, of_line_end=False).table(),
                np.zeros((0, wv.vector_size), np.float32) if outputs is None else outputs,
                lr_update_rate,
                word_ngrams,
                file.write,
            )

"""NNLM: Bengio's neural language model. docs/nnlm.md describes it."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._turns import changes, reads_whole, takes_turn
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.io import model_file
from zipfvec.io.outputs import require_writable
from zipfvec.models import settings
from zipfvec.models.base import Trainable
from zipfvec.models.tables import as_matrix, grown
from zipfvec.training.epochs import Run, train_epochs
from zipfvec.training.progress import logger
from zipfvec.training.team import Team
from zipfvec.vectors.search import top

OBJECTIVES = ("softmax", "hs", "nce")
UNKNOWN, END = "<unk>", "</s>"

_LIMITS = {"window": 1000, "hidden_size": 65_536, "batch_size": 8192}
_MOST_DEFAULT_WORKERS = 4
"""Threads update the dense layers without locks, so more of them act as a larger batch."""
_IDS_AT_ONCE = 1 << 16


class NNLM(Trainable):
    """Predicts a word from the ``window`` words before it. Given a corpus, it trains on it.

    All words outside the vocabulary are one unknown word, and a sentence's end is a word too.
    Probabilities are normalised exactly over those, whatever the ``objective``.

    Attributes
    ----------
    wv : KeyedVectors
        The embeddings of the vocabulary's words.
    losses : list of float
        The objective's mean loss per predicted word, for every epoch so far.
    validation_perplexities : list of float
        One for each epoch of the last run, if it had a validation corpus.
    """

    _KIND = "NNLM"
    _LOADS = (_KIND,)
    _SETTINGS = settings.NNLM
    _STATE = ("validation_perplexities", "stopped_early", "_special_counts")

    @settings.takes(_SETTINGS)
    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = _SETTINGS["vector_size"].default,
        *,
        validation: Sentences | None = None,
        callbacks: Iterable[Any] = (),
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        **given: Any,
    ) -> None:
        objective = given.get("objective", "nce")
        if objective in ("softmax", "hs") and (
            given.get("nce") or given.get("noise", "sub-l2") != "sub-l2"
        ):
            raise ValueError(f"nce and noise do not go with the objective {objective}")
        if given.get("nce") is None:
            given["nce"] = 64 if objective == "nce" else 0
        super().__init__(
            given | {"vector_size": vector_size}, progress, encoding, memory_mb, scratch
        )
        threads = self._checked().thread_count
        self.workers = (
            min(threads, _MOST_DEFAULT_WORKERS) if given.get("workers") is None else threads
        )
        self.validation_perplexities: list[float] = []
        self.stopped_early = False
        self.special_vectors = self.hidden = self.outputs = np.zeros((0, 0), np.float32)
        self._special_counts = [1, 1]
        self._embeddings: tuple[Floats | None, ...] = (None, None, None)
        self._validation: _core.Corpus | None = None
        if sentences is not None or corpus_file is not None:
            self.train(
                sentences,
                corpus_file,
                validation=validation,
                callbacks=callbacks,
                checkpoint=checkpoint,
            )
        elif validation is not None or checkpoint is not None or callbacks:
            raise ValueError("without a corpus, give validation, callbacks and checkpoint to train")

    def __repr__(self) -> str:
        return f"NNLM<vocab={len(self.wv)}, window={self.window}, objective={self.objective}>"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_embeddings": (None, None, None), "_validation": None}

    def _checked(self, **overrides: Any) -> _core.Settings:
        """Check the settings. The core knows the ranges of those that word2vec has too."""
        if self.objective not in OBJECTIVES:
            raise ValueError(f"objective must be one of {OBJECTIVES}, not {self.objective!r}")
        for name, most in _LIMITS.items():
            if not 1 <= operator.index(getattr(self, name)) <= most:
                raise ValueError(f"{name} must be from 1 to {most}, not {getattr(self, name)}")
        if not 0 <= self.weight_decay < math.inf:
            raise ValueError(f"weight_decay must be finite and at least 0, not {self.weight_decay}")
        if self.objective == "nce" and self.nce == 0:
            raise ValueError("the objective nce needs nce above 0")
        return super()._checked(hs=self.objective == "hs", **overrides)

    @takes_turn
    def train(
        self,
        sentences: Sentences | None = None,
        corpus_file: Paths | None = None,
        *,
        epochs: int | None = None,
        validation: Sentences | None = None,
        callbacks: Iterable[Any] = (),
        checkpoint: PathLike | None = None,
    ) -> None:
        """Train. The first call chooses the vocabulary, and later ones keep it.

        The first epoch that raises the perplexity of ``validation`` is undone, and is the last.
        """
        epochs = self.epochs if epochs is None else epochs
        self._checked(epochs=epochs)
        if checkpoint is not None:
            require_writable(checkpoint)
        source = self._input(sentences, corpus_file)
        held_out = None if validation is None else self._input(validation, None)
        corpus = self._encode(source) if len(self.wv) else self._choose_words(source)
        self._validation = None if held_out is None else self._encode(held_out)
        self.validation_perplexities, self.stopped_early = [], False
        rates = self.alpha, min(self.min_alpha, self.alpha)
        team = Team()
        feed = Feed(source, corpus, self._encode, team)
        train_epochs(self, Run(feed, epochs, *rates, callbacks, checkpoint, team))

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        source = super()._input(sentences, corpus_file)
        corpus = Corpus.of(source)
        if corpus is None:
            return source
        if not corpus.is_whole:
            raise ValueError("an encoded corpus has lost its rare words: give an NNLM the text")
        self.wv.tokenizer = self.wv.tokenizer or corpus.tokenizer
        return Input(corpus, None, source.reading)

    def _encode(self, source: Input) -> _core.Corpus:
        self._require_vocabulary()
        corpus = Builder().encode(source, self.wv.key_to_index, keeps_unknown=True)
        if not len(corpus):
            raise ValueError(f"there are no words in {source.name}")
        return corpus

    def _choose_words(self, source: Input) -> _core.Corpus:
        selection = Selection(self.min_count, self.max_final_vocab)
        words, corpus, _ = Builder().build(source, selection, keeps_unknown=True)
        self._start(words, corpus)
        return corpus

    @changes
    def _start(self, words: _core.Vocabulary, corpus: _core.Corpus) -> None:
        counts = words.counts().astype(np.int64)
        self.corpus_count, self.corpus_total_words = corpus.totals.sentences, corpus.totals.tokens
        unknown = self.corpus_total_words - int(counts.sum())
        self._special_counts = [max(unknown, 1), self.corpus_count]

        embeddings, hidden, outputs = (
            grown(None, s, self.workers) for s in self._shapes(len(words))
        )
        self.wv._fill(words.keys(), embeddings[:-2])
        self.wv.expandos = {"count": counts}
        self.special_vectors, self.hidden, self.outputs = embeddings[-2:], hidden, outputs

    def _shapes(self, words: int) -> list[_core.TableShape]:
        return _core.network_shapes(self._checked(), self.hidden_size, self.direct, words + 2)

    def _tables(self) -> tuple[Floats, Floats, Floats]:
        """The embeddings, of which ``wv`` is a part; the hidden layer; and the outputs."""
        self._require_vocabulary()
        joined, words, special = self._embeddings
        is_joined = words is self.wv.vectors and special is self.special_vectors
        if joined is None or not (
            is_joined and all(map(_core.is_matrix, (self.hidden, self.outputs)))
        ):
            joined = self._join_tables()
        return joined, self.hidden, self.outputs

    @reads_whole
    def _join_tables(self) -> Floats:
        joined, words, special = self._embeddings
        if joined is None or words is not self.wv.vectors or special is not self.special_vectors:
            joined = as_matrix(self.wv.vectors, len(self.wv) + 2)
            joined[-2:] = self.special_vectors
            self.wv.vectors, self.special_vectors = joined[:-2], joined[-2:]
            self._embeddings = joined, self.wv.vectors, self.special_vectors
        self.hidden, self.outputs = as_matrix(self.hidden), as_matrix(self.outputs)
        return joined

    def _method(self, noise: Array) -> _core.LanguageModel:
        shape = self.hidden_size, self.direct, self.batch_size, self.weight_decay
        return _core.LanguageModel(self._checked(), *shape, self._all_counts, noise)

    def _scorer(self) -> _core.LanguageModel:
        self._require_vocabulary()
        sources = (self._counts, self.wv._revision, self._settings())
        return self._kept.get("scorer", sources, lambda: self._method(np.zeros(0)))

    @property
    def _all_counts(self) -> Array:
        return np.append(self._counts, self._special_counts)

    @property
    def output_keys(self) -> list[Key]:
        """What can come next: the vocabulary, the unknown word and the end of the sentence."""
        # A space keeps the two apart from words of the corpus that are spelled the same.
        return [*self.wv.index_to_key, *(key + " " * (key in self.wv) for key in (UNKNOWN, END))]

    def _begin_training(self, run: Run) -> _core.Method:
        self.stop_training = self.stopped_early  # As a checkpoint may have left it.
        if self.objective != "nce":
            return self._scorer()
        ranked, keys = np.argsort(-self._all_counts, kind="stable"), self.output_keys
        noise = np.empty(len(ranked))
        noise[ranked] = self._fit_noise(self._all_counts[ranked], [keys[i] for i in ranked])
        return self._method(noise)

    @contextmanager
    def _epoch(self, method: _core.Method) -> Iterator[_core.Trainer]:
        tables = self._tables()
        before = [table.copy() for table in tables if self.validation_perplexities]
        try:
            yield self._trainer(method, tables)
        finally:
            self.wv.norms = None
        if self._validation is not None and not self._improves(self._validation):
            for table, earlier in zip(tables, before, strict=True):
                table[:] = earlier
            self.stop_training = self.stopped_early = True

    def _improves(self, validation: _core.Corpus) -> bool:
        history = self.validation_perplexities
        history.append(self._perplexity(validation))
        logger.info("validation perplexity %.2f", history[-1])
        return history[-1] == min(history)

    def _ids(self, words: Iterable[Key]) -> list[int]:
        if isinstance(words, (str, bytes)):
            raise TypeError(f"give a list of tokens, not the string {words!r:.40}: use .split()")
        return [self.wv.key_to_index.get(word, len(self.wv)) for word in words]

    def next_word_probabilities(self, words: Iterable[Key] = ()) -> Floats:
        """After a sentence that begins with ``words``: a probability for each of output_keys."""
        return self._scorer().next_probabilities(
            self._tables(), np.array(self._ids(words), np.uint32)
        )

    def predict_next(self, words: Iterable[Key] = (), topn: int = 10) -> list[tuple[Key, float]]:
        """The likeliest of ``output_keys`` after ``words``, with their probabilities."""
        probabilities, keys = self.next_word_probabilities(words), self.output_keys
        return [(keys[index], float(probabilities[index])) for index in top(probabilities, topn)]

    def word_log_probabilities(self, sentence: Iterable[Key]) -> Floats:
        """The natural logarithm of each word's probability, and last of the sentence's end."""
        ids = np.array([*self._ids(sentence), _core.SENTENCE_END], np.uint32)
        return self._scorer().log_probabilities(self._tables(), ids, 0)

    def log_probability(self, sentence: Iterable[Key]) -> float:
        """The natural logarithm of the probability of the whole sentence, its end included."""
        return float(self.word_log_probabilities(sentence).sum(dtype=float))

    def perplexity(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> float:
        """Over all words, known or not, and the end of every sentence that is not empty."""
        return self._perplexity(self._encode(self._input(sentences, corpus_file)))

    def _perplexity(self, corpus: _core.Corpus) -> float:
        scorer, tables, total = self._scorer(), self._tables(), 0.0
        for first in range(0, len(corpus), _IDS_AT_ONCE):
            context = min(first, self.window)
            ids = corpus.read(first - context, context + _IDS_AT_ONCE)
            total += scorer.log_probabilities(tables, ids, context).sum(dtype=float)
        return float(np.exp(-total / len(corpus)))

    def _other_inputs(self) -> dict[str, Any]:
        return {"validation text": self._validation}

    def _weights(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("special_vectors", "hidden", "outputs")}

    def _take_weights(self, stored: model_file.Stored) -> None:
        if not len(self.wv):
            return
        if len(self._special_counts) != 2 or self._all_counts.min() < 1:
            raise ValueError("a count is missing")
        _, hidden, outputs = self._shapes(len(self.wv))
        self.special_vectors = stored.matrix("special_vectors", 2, self.vector_size)
        self.hidden = stored.matrix("hidden", hidden.rows, hidden.columns)
        self.outputs = stored.matrix("outputs", outputs.rows, outputs.columns)

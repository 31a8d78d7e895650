"""NNLM: Bengio's neural language model. docs/nnlm.md describes it."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from zipfvec import _core, storage
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.corpus import Input
from zipfvec.files import require_writable
from zipfvec.noise import NoisePolicy, resolve
from zipfvec.progress import logger
from zipfvec.team import Team
from zipfvec.trainable import EpochTrainer, Report, Run, Trainable, as_matrix
from zipfvec.vocabulary import choose_words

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
    _SETTINGS = (
        "vector_size", "window", "hidden_size", "direct", "objective", "nce", "weight_decay",
        "batch_size", "min_count", "max_final_vocab", "alpha", "min_alpha", "epochs", "workers",
        "seed",
    )  # fmt: skip
    _STATE = ("validation_perplexities", "stopped_early", "_special_counts")

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = 100,
        *,
        window: int = 4,
        hidden_size: int = 200,
        direct: bool = False,
        objective: str = "nce",
        nce: int | None = None,
        noise: NoisePolicy = "sub-l2",
        weight_decay: float = 1e-6,
        batch_size: int = 64,
        min_count: int = 5,
        max_final_vocab: int | None = None,
        alpha: float = 0.01,
        min_alpha: float = 0.0,
        epochs: int = 5,
        workers: int | None = None,
        seed: int = 1,
        validation: Sentences | None = None,
        callbacks: Iterable[Any] = (),
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
    ) -> None:
        if objective != "nce" and objective in OBJECTIVES and (nce or noise != "sub-l2"):
            raise ValueError(f"nce and noise do not go with the objective {objective}")
        resolve(noise)
        self.vector_size, self.window, self.hidden_size = vector_size, window, hidden_size
        self.direct, self.objective = bool(direct), objective
        self.nce = (64 if objective == "nce" else 0) if nce is None else nce
        self.weight_decay, self.batch_size = weight_decay, batch_size
        self.min_count, self.max_final_vocab = min_count, max_final_vocab
        self.alpha, self.min_alpha, self.epochs, self.seed = alpha, min_alpha, epochs, seed
        self.workers: Any = workers
        threads = self._options().thread_count
        self.workers = min(threads, _MOST_DEFAULT_WORKERS) if workers is None else threads
        super().__init__(vector_size, noise, progress)
        self.encoding, self.memory_mb, self.scratch = encoding, memory_mb, scratch
        self.validation_perplexities: list[float] = []
        self.stopped_early = False
        self.special_vectors = self.hidden = self.outputs = np.zeros((0, 0), np.float32)
        self._special_counts = [1, 1]
        self._built: tuple[Floats, _core.Network] | None = None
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
        return super().__getstate__() | {"_built": None, "_validation": None}

    def _options(self, **overrides: Any) -> _core.Options:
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
        if self.max_final_vocab is not None and self.max_final_vocab < 2:
            raise ValueError(f"max_final_vocab must be 2 or more, not {self.max_final_vocab}")
        return _core.Options(**{name: getattr(self, name) for name in self._SETTINGS} | overrides)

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
        self._options(epochs=epochs)
        if checkpoint is not None:
            require_writable(checkpoint)
        source = self._input(sentences, corpus_file)
        held_out = None if validation is None else self._input(validation, None)
        corpus = self._encode(source) if len(self.wv) else self._start(source)
        self._validation = None if held_out is None else self._encode(held_out)
        self.validation_perplexities, self.stopped_early = [], False
        rates = self.alpha, min(self.min_alpha, self.alpha)
        self._train(Run(corpus, epochs, *rates, callbacks, checkpoint, Team()))

    @staticmethod
    def _read(source: Input) -> _core.RawCorpus:
        if source.encoded() is not None:
            raise ValueError("an encoded corpus has lost its rare words: give an NNLM the text")
        return source.read()

    def _encode(self, source: Input) -> _core.Corpus:
        self._require_vocabulary()
        words = _core.Vocabulary(self.wv.index_to_key, self._counts)
        corpus = self._read(source).encode(words, unknown=len(words))
        if not len(corpus):
            raise ValueError(f"there are no words in {source.name}")
        return corpus

    def _start(self, source: Input) -> _core.Corpus:
        """Choose the words, and start the weights."""
        raw = self._read(source)
        words, min_count = choose_words(raw, max(self.min_count, 1), self.max_final_vocab)
        corpus = raw.encode(words, unknown=len(words))
        _core.require_trainable(corpus.totals, words, min_count, source.name)
        counts = words.counts().astype(np.int64)
        self.corpus_count, self.corpus_total_words = corpus.totals.sentences, corpus.totals.tokens
        unknown = self.corpus_total_words - int(counts.sum())
        self._special_counts = [max(unknown, 1), self.corpus_count]

        embeddings, hidden, outputs = (_core.new_matrix(*s) for s in self._shapes(len(words)))
        _core.randomize(embeddings, 0, 0.1, self.seed, self.workers)
        _core.randomize(hidden, 1, 3 / len(hidden) ** 0.5, self.seed + 1, self.workers)
        self.wv._fill(words.keys(), embeddings[:-2])
        self.wv.expandos = {"count": counts}
        self.special_vectors, self.hidden, self.outputs = embeddings[-2:], hidden, outputs
        return corpus

    def _shapes(self, words: int) -> list[tuple[int, int]]:
        """Of the embeddings, the hidden layer and the outputs."""
        inputs = 1 + self.window * self.vector_size
        features = self.hidden_size + (inputs if self.direct else 1)
        return [(words + 2, self.vector_size), (inputs, self.hidden_size), (words + 2, features)]

    def _network(self, noise: Array | None = None) -> _core.Network:
        """The core's view of the weights. It trains with NCE if it is given the noise."""
        self._require_vocabulary()
        if noise is None and self._built is not None and self._built[0] is self.wv.vectors:
            return self._built[1]
        embeddings = as_matrix(self.wv.vectors, len(self.wv) + 2)
        embeddings[-2:] = self.special_vectors
        self.wv.vectors, self.special_vectors = embeddings[:-2], embeddings[-2:]
        self.hidden, self.outputs = as_matrix(self.hidden), as_matrix(self.outputs)
        network = _core.Network(
            *(embeddings, self.hidden, self.outputs, self._all_counts),
            *(np.zeros(0) if noise is None else noise, self.objective == "hs"),
            *(0 if noise is None else self.nce, self.workers, self.seed),
        )
        self._built = self.wv.vectors, network
        return network

    @property
    def _all_counts(self) -> Array:
        return np.append(self._counts, self._special_counts)

    @property
    def output_keys(self) -> list[Key]:
        """What can come next: the vocabulary, the unknown word and the end of the sentence."""
        # A space keeps the two apart from words of the corpus that are spelled the same.
        return [*self.wv.index_to_key, *(key + " " * (key in self.wv) for key in (UNKNOWN, END))]

    def _epoch_trainer(self, run: Run) -> EpochTrainer:
        self.stop_training = self.stopped_early  # As a checkpoint may have left it.
        noise = None
        if self.objective == "nce":
            ranked, keys = np.argsort(-self._all_counts, kind="stable"), self.output_keys
            noise = np.empty(len(ranked))
            noise[ranked] = self._fit_noise(self._all_counts[ranked], [keys[i] for i in ranked])

        def train_epoch(number: int, first: float, last: float, report: Report) -> _core.Tally:
            self._built = None  # A callback may have replaced any of the arrays.
            network = self._network(noise)
            weights = [self.wv.vectors, *self._weights().values()]
            before = [matrix.copy() for matrix in weights if self.validation_perplexities]
            part = _core.Pass(number, first, last)
            tally = network.train_pass(run.corpus, self.batch_size, self.weight_decay, part, report)
            if self._validation is not None and not self._improves(self._validation):
                for matrix, earlier in zip(weights, before, strict=True):
                    matrix[:] = earlier
                self.stop_training = self.stopped_early = True
            return tally

        return train_epoch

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
        return self._network().next_probabilities(np.array(self._ids(words), np.uint32))

    def predict_next(self, words: Iterable[Key] = (), topn: int = 10) -> list[tuple[Key, float]]:
        """The likeliest of ``output_keys`` after ``words``, with their probabilities."""
        probabilities, keys = self.next_word_probabilities(words), self.output_keys
        best = np.argsort(-probabilities, kind="stable")[: max(topn, 0)]
        return [(keys[index], float(probabilities[index])) for index in best]

    def word_log_probabilities(self, sentence: Iterable[Key]) -> Floats:
        """The natural logarithm of each word's probability, and last of the sentence's end."""
        ids = np.array([*self._ids(sentence), _core.SENTENCE_END], np.uint32)
        return self._network().log_probabilities(ids, 0)

    def log_probability(self, sentence: Iterable[Key]) -> float:
        """The natural logarithm of the probability of the whole sentence, its end included."""
        return float(self.word_log_probabilities(sentence).sum(dtype=float))

    def perplexity(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> float:
        """Over all words, known or not, and the end of every sentence that is not empty."""
        return self._perplexity(self._encode(self._input(sentences, corpus_file)))

    def _perplexity(self, corpus: _core.Corpus) -> float:
        network, total = self._network(), 0.0
        for first in range(0, len(corpus), _IDS_AT_ONCE):
            context = min(first, self.window)
            ids = corpus.read(first - context, context + _IDS_AT_ONCE)
            total += network.log_probabilities(ids, context).sum(dtype=float)
        return float(np.exp(-total / len(corpus)))

    def _weights(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("special_vectors", "hidden", "outputs")}

    def _take_weights(self, stored: storage.Stored) -> None:
        if not len(self.wv):
            return
        if len(self._special_counts) != 2 or self._all_counts.min() < 1:
            raise ValueError("a count is missing")
        _, hidden, outputs = self._shapes(len(self.wv))
        self.special_vectors = stored.matrix("special_vectors", 2, self.vector_size)
        self.hidden = stored.matrix("hidden", *hidden)
        self.outputs = stored.matrix("outputs", *outputs)

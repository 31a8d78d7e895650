"""NNLM: Bengio's neural language model. docs/nnlm.md describes it."""

import math
import operator
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any, ClassVar

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.compat import arguments
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.io.outputs import require_writable
from zipfvec.models.attributes import TableOf
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.trainable import Trainable
from zipfvec.noise import NoisePolicy, resolve
from zipfvec.training import network, settings, state, tables
from zipfvec.training.epochs import train_epochs
from zipfvec.training.model import Run
from zipfvec.training.ranks import Ranks
from zipfvec.vectors.access import changes, one_at_a_time, query
from zipfvec.vectors.search import top
from zipfvec.vectors.weights import Weights

OBJECTIVES = ("softmax", "hs", "nce")
UNKNOWN, END = "<unk>", "</s>"

_LIMITS = {"window": 1000, "hidden_size": 65_536, "batch_size": 8192}
_MOST_DEFAULT_WORKERS = 4
"""Threads update the dense layers without locks, so more of them act as a larger batch."""
_IDS_AT_ONCE = 1 << 16


class NNLM(Trainable):
    """Bengio's feed-forward language model, which predicts a word from the words before it.

    Given a corpus, the constructor trains on it. All words outside the vocabulary are one unknown
    word, and a sentence's end is a word too. The arguments that are not listed are `Word2Vec`'s.

    Parameters
    ----------
    window
        The previous words that a prediction sees.
    hidden_size
        Units in the tanh layer.
    direct
        1 connects words to outputs too.
    objective
        The output layer: softmax, hs or nce.
    nce
        Noise words. By default, 64 with the objective nce.
    batch_size
        Examples in one step.
    weight_decay
        The penalty on squared weights.
    workers
        Threads. By default, the usable cores, up to 4.
    validation
        Sentences whose rising perplexity stops the run.

    Attributes
    ----------
    wv : KeyedVectors
        The embeddings of the vocabulary's words.
    losses : list of float
        The objective's mean loss per predicted word, for every epoch so far.
    validation_perplexities : list of float
        One for each epoch of the last run, if it had a validation corpus.
    """

    KIND = "NNLM"
    LOADS = (KIND,)
    SETTINGS: ClassVar[Mapping[str, settings.Setting]] = settings.NNLM
    HISTORY: ClassVar[Mapping[str, Any]] = state.HISTORY | {
        "validation_perplexities": [],
        "stopped_early": False,
        "_special_counts": [1, 1],
    }

    special_vectors, hidden = TableOf[Floats](), TableOf[Floats]()
    hidden_size: int
    direct: int
    objective: str
    batch_size: int
    weight_decay: float
    validation_perplexities: list[float]

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = 100,
        *,
        window: int = 4,
        hidden_size: int = 200,
        direct: int = 0,
        objective: str = "nce",
        nce: int | None = None,
        noise: NoisePolicy = "sub-l2",
        epochs: int = 5,
        batch_size: int = 64,
        alpha: float = 0.01,
        min_alpha: float = 0.0,
        weight_decay: float = 1e-6,
        min_count: int = 5,
        max_final_vocab: int | None = None,
        seed: int = 1,
        workers: int | None = None,
        validation: Sentences | None = None,
        callbacks: Iterable[Any] = (),
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
    ) -> None:
        if objective in ("softmax", "hs") and (nce or noise != "sub-l2"):
            raise ValueError(f"nce and noise do not go with the objective {objective}")
        nce = 64 * (objective == "nce") if nce is None else nce
        state.begin(self, locals() | arguments.settings_in(locals(), self.SETTINGS))
        resolve(noise)
        threads = self.checked().thread_count
        self.workers = min(threads, _MOST_DEFAULT_WORKERS) if workers is None else threads
        self.wv = KeyedVectors(self.vector_size)
        if sentences is not None or corpus_file is not None:
            options = {"validation": validation, "callbacks": callbacks, "checkpoint": checkpoint}
            self.train(sentences, corpus_file, **options)  # type: ignore[arg-type]
        elif validation is not None or checkpoint is not None or callbacks:
            raise ValueError("without a corpus, give validation, callbacks and checkpoint to train")

    def __repr__(self) -> str:
        return f"NNLM<vocab={len(self.wv)}, window={self.window}, objective={self.objective}>"

    @property
    def outputs(self) -> Floats:
        """A row for each of ``output_keys``, or for each node of the tree."""
        return self.weights.lend(network.outputs_name(self.weights))  # type: ignore[return-value]

    @outputs.setter
    def outputs(self, table: Floats) -> None:
        self.weights.assign(network.outputs_name(self.weights), table)

    def _require_fit(self) -> None:
        super()._require_fit()
        shapes = [(shape.rows, shape.columns) for shape in self._shapes(len(self.wv))[1:]]
        found = map(np.shape, (self.weights.get("special_vectors"), self.hidden, self.outputs))
        if self.hidden is not None and [*found] != [(2, self.vector_size), *shapes]:
            raise ValueError("the layers do not match the settings")

    def checked(self, **overrides: Any) -> _core.Settings:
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
        overrides["hs"] = self.objective == "hs"
        return settings.for_core(state.settings_of(self) | overrides)

    @one_at_a_time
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
        """Train the network, with arguments as for the constructor.

        The first call chooses the vocabulary, and later ones keep it. The first epoch that raises
        the perplexity of ``validation`` is undone, and is the last.
        """
        epochs = self.epochs if epochs is None else epochs
        self.checked(epochs=epochs)
        if checkpoint is not None:
            require_writable(checkpoint)
        source = self._input(sentences, corpus_file)
        self.wv.tokenizer = self.wv.tokenizer or source.tokenizer
        held_out = None if validation is None else self._input(validation, None)
        corpus = self._choose_words(source) if self.hidden is None else self._encode(source)
        checked = None if held_out is None else self._encode(held_out)
        self.validation_perplexities, self.stopped_early = [], False
        rates, ranks = (self.alpha, min(self.min_alpha, self.alpha)), Ranks()
        feed = Feed(source, corpus, self._encode, ranks)
        run = Run(feed, epochs, *rates, list(callbacks), checkpoint, ranks)
        train_epochs(self, run, lambda: self._training(checked))

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        corpus = Corpus.of(source := Input(sentences, corpus_file, self._reading()))
        if corpus is None:
            return source
        if not corpus.is_whole:
            raise ValueError("an encoded corpus has lost its rare words: give an NNLM the text")
        return Input(corpus, None, source.reading)

    def _encode(self, source: Input) -> _core.Corpus:
        tables.require_words(self.weights)
        corpus = Builder().encode(source, self.weights.rows, keeps_unknown=True)
        if not len(corpus):
            raise ValueError(f"there are no words in {source.name}")
        return corpus

    @changes
    def _choose_words(self, source: Input) -> _core.Corpus:
        selection = Selection(self.min_count, self.max_final_vocab)
        words, corpus, _ = Builder().build(source, selection, keeps_unknown=True)
        counts = words.counts().astype(np.int64)
        self.corpus_count, self.corpus_total_words = corpus.totals.sentences, corpus.totals.tokens
        unknown = self.corpus_total_words - int(counts.sum())
        self._special_counts = [max(unknown, 1), self.corpus_count]
        embeddings, hidden, outputs = (
            tables.unstarted(shape, self.workers).whole() for shape in self._shapes(len(words))
        )
        self.weights.become(Weights.of(words.keys(), embeddings[:-2], {"count": counts}))
        layers = {"syn1neg": outputs}
        if self.objective == "hs":
            layers = {"syn1": outputs, "tree": tables.tree_of(self._all_counts)}
        self.weights.put(layers | {"special_vectors": embeddings[-2:], "hidden": hidden})
        return corpus

    def _shapes(self, words: int) -> list[_core.TableShape]:
        return _core.network_shapes(self.checked(), self.hidden_size, self.direct, words + 2)

    def _method(self, noise: Array) -> _core.LanguageModel:
        shape = self.hidden_size, self.direct, self.batch_size, self.weight_decay
        tree = self.weights.get("tree", tables.NO_TREE)
        return _core.LanguageModel(self.checked(), *shape, self._all_counts, noise, tree)

    def _predictor(self) -> _core.Predictor:
        tables.require_words(self.weights)
        sources = self.weights.counts, *map(self.weights.get, self.weights.names())

        def made() -> _core.Predictor:
            return _core.Predictor(self._method(np.zeros(0)), network.tables_of(self))

        return self.weights.cached(repr(state.settings_of(self)), made, *sources)

    @property
    def _all_counts(self) -> Array:
        """A key that was added by hand counts as seen once."""
        return np.append(self.weights.counts, self._special_counts).clip(1)

    @property
    def output_keys(self) -> list[Key]:
        """What can come next: the vocabulary, the unknown word and the end of the sentence."""
        # A space keeps the two apart from words of the corpus that are spelled the same.
        return [*self.weights.keys, *(key + " " * (key in self.wv) for key in (UNKNOWN, END))]

    def _training(self, validation: _core.Corpus | None) -> network.NetworkTraining:
        self.stop_training = self.stopped_early  # As a checkpoint may have left it.
        noise = np.zeros(0)
        if self.objective == "nce":
            counts, keys = self._all_counts, self.output_keys
            ranked, noise = np.argsort(-counts, kind="stable"), np.empty(len(counts))
            noise[ranked] = state.fit_noise(self, counts[ranked], [keys[row] for row in ranked])
        return network.NetworkTraining(self, self._method(noise), validation, self._perplexity)

    def _ids(self, words: Iterable[Key]) -> list[int]:
        if isinstance(words, (str, bytes)):
            raise TypeError(f"give a list of tokens, not the string {words!r:.40}: use .split()")
        return list(map(self.weights.rows.get, words, repeat(len(self.wv))))

    @query
    def next_word_probabilities(self, words: Iterable[Key] = ()) -> Floats:
        """Compute the probability of each of ``output_keys`` after the start of a sentence."""
        return self._predictor().next_probabilities(np.array(self._ids(words), np.uint32))

    @query
    def predict_next(self, words: Iterable[Key] = (), topn: int = 10) -> list[tuple[Key, float]]:
        """Find the likeliest words after the start of a sentence, each with its probability."""
        probabilities, keys = self.next_word_probabilities(words), self.output_keys
        return [(keys[index], float(probabilities[index])) for index in top(probabilities, topn)]

    @query
    def word_log_probabilities(self, sentence: Iterable[Key]) -> Floats:
        """Compute the natural logarithm of each token's probability, and last that of the end."""
        ids = np.array([*self._ids(sentence), _core.SENTENCE_END], np.uint32)
        return self._predictor().log_probabilities(ids, 0)

    def log_probability(self, sentence: Iterable[Key]) -> float:
        """Compute the natural logarithm of a sentence's probability, its end included."""
        return float(self.word_log_probabilities(sentence).sum(dtype=float))

    @query
    def perplexity(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> float:
        """Measure it over all words, known or not, and the end of each sentence that has any."""
        return self._perplexity(self._encode(self._input(sentences, corpus_file)))

    def _perplexity(self, corpus: _core.Corpus) -> float:
        predictor, total = self._predictor(), 0.0
        for first in range(0, len(corpus), _IDS_AT_ONCE):
            context = min(first, self.window)
            ids = corpus.read(first - context, context + _IDS_AT_ONCE)
            total += predictor.log_probabilities(ids, context).sum(dtype=float)
        return float(np.exp(-total / len(corpus)))

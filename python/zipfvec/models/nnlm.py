"""NNLM: Bengio's neural language model. docs/nnlm.md describes it."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.compat import arguments, earlier_pickles
from zipfvec.corpus import Corpus, Input, Reading
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.vocabulary import Builder, Selection
from zipfvec.io.model_file import Stored, blamed
from zipfvec.io.outputs import require_writable
from zipfvec.models.attributes import ModelVectors, TableOf
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.noise import NoisePolicy, resolve
from zipfvec.training import network, settings, state, tables
from zipfvec.training.epochs import train_epochs
from zipfvec.training.model import Run
from zipfvec.training.ranks import Ranks
from zipfvec.vectors.access import changes, copies, one_at_a_time
from zipfvec.vectors.deferred import whole
from zipfvec.vectors.description import require_whole
from zipfvec.vectors.search import top
from zipfvec.vectors.weights import Weights

OBJECTIVES = ("softmax", "hs", "nce")
UNKNOWN, END = "<unk>", "</s>"

_LIMITS = {"window": 1000, "hidden_size": 65_536, "batch_size": 8192}
_MOST_DEFAULT_WORKERS = 4
"""Threads update the dense layers without locks, so more of them act as a larger batch."""
_IDS_AT_ONCE = 1 << 16


class NNLM(Saveable):
    """Bengio's feed-forward language model, which predicts a word from the words before it.

    Given a corpus, the constructor trains on it. All words outside the vocabulary are one unknown
    word, and a sentence's end is a word too.

    Parameters
    ----------
    sentences
        Lists of tokens, or a `Corpus`. A token is a string or an integer.
    corpus_file
        Files or folders of tokenised text, with a sentence on each line. Give this or the
        sentences.
    vector_size
        Numbers in a vector.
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
    noise
        The noise distribution: a spec such as ``"sub-l2"`` or ``"power:0.75"``, or a function from
        counts to weights.
    epochs
        Passes over the corpus.
    batch_size
        Examples in one step.
    alpha
        First learning rate.
    min_alpha
        Last learning rate.
    weight_decay
        The penalty on squared weights.
    min_count
        Drop words seen fewer times.
    max_final_vocab
        Keep at most this many words. By default, all.
    seed
        Seed of the random numbers.
    workers
        Threads. By default, the usable cores, up to 4.
    validation
        Sentences whose rising perplexity stops the run.
    callbacks
        Objects with the methods of `CallbackAny2Vec`.
    checkpoint
        A file to save to after each epoch, and to resume from.
    progress
        Force the progress bar on or off. By default it shows in terminals and notebooks.
    encoding
        The text's encoding, if it is not UTF-8.
    memory_mb
        Memory for the corpus. The rest goes to disk.
    scratch
        The folder for what goes to disk.

    Attributes
    ----------
    wv : KeyedVectors
        The embeddings of the vocabulary's words.
    losses : list of float
        The objective's mean loss per predicted word, for every epoch so far.
    validation_perplexities : list of float
        One for each epoch of the last run, if it had a validation corpus.

    Raises
    ------
    ValueError
        If a setting is out of range.
    DivergenceError
        If training diverges.
    """

    KIND = "NNLM"
    LOADS = (KIND,)
    SETTINGS: ClassVar[Mapping[str, settings.Setting]] = settings.NNLM
    HISTORY: ClassVar[Mapping[str, Any]] = state.HISTORY | {
        "validation_perplexities": [],
        "stopped_early": False,
        "_special_counts": [1, 1],
    }

    wv = ModelVectors[KeyedVectors]()
    special_vectors = TableOf[Floats]("special_vectors")
    hidden = TableOf[Floats]("hidden")

    vector_size: int
    window: int
    hidden_size: int
    direct: int
    objective: str
    nce: int
    noise: Any
    batch_size: int
    weight_decay: float
    epochs: int
    min_count: int
    max_final_vocab: int | None
    alpha: float
    min_alpha: float
    noise_rate: float | None
    losses: list[float]
    validation_perplexities: list[float]
    train_count: int
    total_train_time: float
    running_training_loss: float
    stop_training: bool
    progress: bool | None
    encoding: str | None
    memory_mb: int | None
    scratch: PathLike | None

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
        threads = self._checked().thread_count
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
    def weights(self) -> Weights:
        """The owner of the keys and tables, which the model shares with ``wv``."""
        return self.wv.weights

    @property
    def outputs(self) -> Floats:
        """A row for each of ``output_keys``, or for each node of the tree."""
        return self.weights.get(self._outputs_name)  # type: ignore[return-value]

    @outputs.setter
    def outputs(self, table: Floats) -> None:
        self.weights.assign(self._outputs_name, table)

    @property
    def _outputs_name(self) -> str:
        return "syn1" if "syn1" in self.weights.tables else "syn1neg"

    @copies
    def __getstate__(self) -> Stored:
        return state.describe(self)

    def __setstate__(self, stored: Stored | dict[str, Any]) -> None:
        stored = stored if isinstance(stored, Stored) else earlier_pickles.model(self, stored)
        self.wv = stored.state["wv"] if "wv" in stored.state else KeyedVectors.restored(stored)
        state.restore(self, stored)
        self._take_added(stored)

    def _require_storable(self) -> None:
        require_whole(self.weights, self.weights.tables)
        with blamed("nothing is saved"):
            self._checked()

    def _require_fit(self) -> None:
        state.require_fit(self)
        shapes = [(shape.rows, shape.columns) for shape in self._shapes(len(self.wv))[1:]]
        if self.hidden is not None and [self.hidden.shape, self.outputs.shape] != shapes:
            raise ValueError("the layers do not match the settings")

    def _steady(self) -> Any:
        return self.weights.steady

    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop these words, which then count as the unknown word. Training can go on.

        Parameters
        ----------
        keys
            One key or several.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
        self.wv.remove_keys(keys)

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
        return settings.for_core(
            state.settings_of(self) | overrides | {"hs": self.objective == "hs"}
        )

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
        """Train the network.

        The first call chooses the vocabulary, and later ones keep it. The first epoch that raises
        the perplexity of ``validation`` is undone, and is the last.

        Parameters
        ----------
        sentences
            Lists of tokens, or a `Corpus`. A token is a string or an integer.
        corpus_file
            Files or folders of tokenised text, with a sentence on each line. Give this or the
            sentences.
        epochs
            In place of the model's own number.
        validation
            Sentences whose rising perplexity stops the run.
        callbacks
            Objects with the methods of `CallbackAny2Vec`.
        checkpoint
            A file to save to after each epoch, and to resume from.

        Raises
        ------
        DivergenceError
            If training diverges.
        """
        epochs = self.epochs if epochs is None else epochs
        self._checked(epochs=epochs)
        if checkpoint is not None:
            require_writable(checkpoint)
        source = self._input(sentences, corpus_file)
        held_out = None if validation is None else self._input(validation, None)
        corpus = self._choose_words(source) if self.hidden is None else self._encode(source)
        checked = None if held_out is None else self._encode(held_out)
        self.validation_perplexities, self.stopped_early = [], False
        rates, ranks = (self.alpha, min(self.min_alpha, self.alpha)), Ranks()
        feed = Feed(source, corpus, self._encode, ranks)
        run = Run(feed, epochs, *rates, list(callbacks), checkpoint, ranks)
        train_epochs(self, run, lambda: self._training(checked))

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        reading = Reading(
            self.workers, self.encoding, self.memory_mb, self.scratch, self.wv.lookup.split
        )
        corpus = Corpus.of(source := Input(sentences, corpus_file, reading))
        if corpus is None:
            return source
        if not corpus.is_whole:
            raise ValueError("an encoded corpus has lost its rare words: give an NNLM the text")
        self.wv.tokenizer = self.wv.tokenizer or corpus.tokenizer
        return Input(corpus, None, reading)

    def _encode(self, source: Input) -> _core.Corpus:
        tables.require_words(self.weights)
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
            tables.unstarted(shape, self.workers).whole() for shape in self._shapes(len(words))
        )
        self.weights.reset(words.keys(), embeddings[:-2])
        self.weights.put_attributes({"count": counts})
        self.weights.specials = 2
        self.weights.put(special_vectors=embeddings[-2:], hidden=hidden)
        if self.objective == "hs":
            self.weights.put(syn1=outputs, tree=tables.tree_of(self._all_counts))
        else:
            self.weights.put(syn1neg=outputs)

    def _shapes(self, words: int) -> list[_core.TableShape]:
        return _core.network_shapes(self._checked(), self.hidden_size, self.direct, words + 2)

    def _method(self, noise: Array) -> _core.LanguageModel:
        shape = self.hidden_size, self.direct, self.batch_size, self.weight_decay
        tree = self.weights.tables.get("tree", tables.NO_TREE)
        return _core.LanguageModel(self._checked(), *shape, self._all_counts, noise, whole(tree))

    def _predictor(self) -> _core.Predictor:
        tables.require_words(self.weights)
        return self.weights.cached(
            repr(state.settings_of(self)),
            lambda: _core.Predictor(self._method(np.zeros(0)), network.tables_of(self)),
        )

    @property
    def _all_counts(self) -> Array:
        """A key that was added by hand counts as seen once."""
        return np.append(self.weights.counts, self._special_counts).clip(1)

    @property
    def output_keys(self) -> list[Key]:
        """What can come next: the vocabulary, the unknown word and the end of the sentence."""
        # A space keeps the two apart from words of the corpus that are spelled the same.
        return [*self.wv.index_to_key, *(key + " " * (key in self.wv) for key in (UNKNOWN, END))]

    def _training(self, validation: _core.Corpus | None) -> network.NetworkTraining:
        self.stop_training = self.stopped_early  # As a checkpoint may have left it.
        noise = np.zeros(0)
        if self.objective == "nce":
            ranked, keys = np.argsort(-self._all_counts, kind="stable"), self.output_keys
            noise = np.empty(len(ranked))
            noise[ranked] = state.fit_noise(
                self, self._all_counts[ranked], [keys[i] for i in ranked]
            )
        return network.NetworkTraining(self, self._method(noise), validation, self._perplexity)

    def _ids(self, words: Iterable[Key]) -> list[int]:
        if isinstance(words, (str, bytes)):
            raise TypeError(f"give a list of tokens, not the string {words!r:.40}: use .split()")
        return [self.wv.key_to_index.get(word, len(self.wv)) for word in words]

    def next_word_probabilities(self, words: Iterable[Key] = ()) -> Floats:
        """Predict the next word.

        Parameters
        ----------
        words
            The start of a sentence.

        Returns
        -------
        ndarray
            A probability for each of ``output_keys``.
        """
        return self._predictor().next_probabilities(np.array(self._ids(words), np.uint32))

    def predict_next(self, words: Iterable[Key] = (), topn: int = 10) -> list[tuple[Key, float]]:
        """Find the likeliest next words.

        Parameters
        ----------
        words
            The start of a sentence.
        topn
            How many answers to give.

        Returns
        -------
        list[tuple[Key, float]]
            Pairs of a word and its probability, the likeliest first.
        """
        probabilities, keys = self.next_word_probabilities(words), self.output_keys
        return [(keys[index], float(probabilities[index])) for index in top(probabilities, topn)]

    def word_log_probabilities(self, sentence: Iterable[Key]) -> Floats:
        """Score each word of a sentence.

        Parameters
        ----------
        sentence
            A list of tokens.

        Returns
        -------
        ndarray
            The natural logarithm of each word's probability, and last that of the sentence's end.
        """
        ids = np.array([*self._ids(sentence), _core.SENTENCE_END], np.uint32)
        return self._predictor().log_probabilities(ids, 0)

    def log_probability(self, sentence: Iterable[Key]) -> float:
        """Score a whole sentence.

        Parameters
        ----------
        sentence
            A list of tokens.

        Returns
        -------
        float
            The natural logarithm of its probability, its end included.
        """
        return float(self.word_log_probabilities(sentence).sum(dtype=float))

    def perplexity(
        self, sentences: Sentences | None = None, corpus_file: Paths | None = None
    ) -> float:
        """Measure how well the model predicts a text.

        Parameters
        ----------
        sentences
            Lists of tokens, or a `Corpus`. A token is a string or an integer.
        corpus_file
            Files or folders of tokenised text, with a sentence on each line. Give this or the
            sentences.

        Returns
        -------
        float
            The perplexity over all words, known or not, and the end of every sentence that is not
            empty.
        """
        return self._perplexity(self._encode(self._input(sentences, corpus_file)))

    def _perplexity(self, corpus: _core.Corpus) -> float:
        predictor, total = self._predictor(), 0.0
        for first in range(0, len(corpus), _IDS_AT_ONCE):
            context = min(first, self.window)
            ids = corpus.read(first - context, context + _IDS_AT_ONCE)
            total += predictor.log_probabilities(ids, context).sum(dtype=float)
        return float(np.exp(-total / len(corpus)))

"""Word2Vec: CBOW and skip-gram, with gensim's interface."""

from __future__ import annotations

import logging
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core, noise
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.compat import arguments, from_gensim, to_gensim
from zipfvec.corpus import Corpus, Input, vocabulary
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.sentences import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)
from zipfvec.corpus.vocabulary import TrimRule
from zipfvec.io.model_file import Stored
from zipfvec.io.outputs import require_writable
from zipfvec.io.saving import flattened
from zipfvec.models.attributes import TableOf
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.models.preset import Preset, Unchosen, adapt_preset, unless_preset
from zipfvec.models.trainable import Trainable
from zipfvec.models.vocabulary import Choice, scanned
from zipfvec.training import likelihood, settings, state, tables
from zipfvec.training.epochs import train_epochs
from zipfvec.training.model import Run
from zipfvec.training.mpi import ranks_of
from zipfvec.training.ranks import Ranks
from zipfvec.training.words import WordTraining
from zipfvec.vectors import composition
from zipfvec.vectors.access import changes, copies, one_at_a_time, query
from zipfvec.vectors.lookup import key_list
from zipfvec.zipf import rate_of_sample

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

FAST_VERSION = 1
"""Programs assert that this is above -1, which in gensim means that its C code is in use."""
Model = TypeVar("Model", bound="Word2Vec")


class Word2Vec(Trainable):
    """Word vectors by CBOW or skip-gram, with gensim's interface.

    Given a corpus, the constructor trains on it.

    Parameters
    ----------
    sentences
        Lists of tokens, or a `Corpus`. A token is a string or an integer.
    corpus_file
        Files or folders of tokenised text, with a sentence on each line. Give this or the
        sentences.
    vector_size
        Numbers in a vector.
    alpha
        First learning rate. By default, 0.05 for CBOW, 0.025 for skip-gram.
    window
        Farthest context word.
    min_count
        Drop words seen fewer times.
    sample
        Sub-sampling rate of the corpus; 0 keeps every word.
    seed
        Seed of the random numbers. None draws one.
    workers
        Threads. By default, the usable cores.
    min_alpha
        Last learning rate.
    sg
        1 for skip-gram, 0 for CBOW.
    hs
        1 trains hierarchical softmax.
    negative
        Noise words for negative sampling; 0 turns it off.
    ns_exponent
        The same as ``noise="power:EXPONENT"``.
    cbow_mean
        1 averages CBOW's context, 0 sums it.
    epochs
        Passes over the corpus.
    null_word
        Only gensim's default is accepted.
    trim_rule
        ``rule(word, count, min_count)`` returns ``RULE_KEEP``, ``RULE_DISCARD`` or
        ``RULE_DEFAULT``.
    sorted_vocab
        Only gensim's default is accepted.
    callbacks
        Objects with the methods of `CallbackAny2Vec`.
    comment
        A note to keep in the model file. By default, none.
    max_final_vocab
        Keep at most this many words. By default, all.
    shrink_windows
        1 draws each window's reach at random.
    preset
        ``"best"`` chooses settings that suit the corpus, for the arguments that are not given.
    noise
        The noise distribution: a spec such as ``"sub-l2"`` or ``"power:0.75"``, or a function from
        counts to weights.
    nce
        Noise words for NCE, in place of negative sampling.
    position_weights
        1 learns a vector of weights for each place in CBOW's window.
    left_only
        1 takes only earlier words for the context.
    recency
        In CBOW, each word weighs this much of the next nearer one.
    weight_decay
        A row shrinks by this, times the rate, when it is an input or a target.
    add_context
        Add this multiple of the output vectors to the word vectors.
    init_range
        Initial weights are within this, divided by the vector size.
    node_range
        As ``init_range``, for the nodes of hierarchical softmax.
    precision
        The numbers that are trained on: ``"auto"``, ``"float32"`` or ``"int16"``. Results are
        float32 either way.
    deterministic
        1 gives the same bytes on every run.
    shards
        Chunks trained side by side in a deterministic run; 0 for one a thread.
    initial_vectors
        A vector file or `KeyedVectors` to start from.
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
    comm
        An MPI communicator, to train on several machines.
    **gensims
        Further arguments of gensim's, which have no effect.
    max_vocab_size, hashfxn, batch_words, compute_loss
        Accepted for gensim's programs, and without effect.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    syn1neg, syn1 : ndarray or None
        The output vectors of negative sampling or NCE, and the nodes of hierarchical softmax.
    positions : ndarray or None
        With ``position_weights``, a row for each offset from ``-window`` to ``window``, but 0.
    losses : list of float
        The mean loss per example of every epoch so far.
    noise_rate : float or None
        The noise's sub-sampling rate in the last run, if it has one.

    Raises
    ------
    ValueError
        If a setting is out of range, or the corpus has fewer than two words.
    DivergenceError
        If training diverges.
    """

    KIND = "Word2Vec"
    LOADS: ClassVar[tuple[str, ...]] = (KIND,)
    SETTINGS: ClassVar[Mapping[str, settings.Setting]] = settings.WORD2VEC
    HISTORY: ClassVar[Mapping[str, Any]] = state.HISTORY | {"effective_min_count": 0}

    syn1neg, syn1 = TableOf[Floats | None](), TableOf[Floats | None]()
    positions = TableOf[Floats | None]()

    sample: float
    sg: int
    hs: int
    negative: int
    cbow_mean: int
    position_weights: int
    left_only: int
    recency: float
    add_context: float
    seed: int
    batch_words, compute_loss, max_vocab_size = MAX_WORDS_IN_BATCH, False, None
    hashfxn, null_word, sorted_vocab = staticmethod(hash), 0, 1
    _preset: Preset | None = None
    _trim_rule: TrimRule | None = None
    _pending: tuple[object, _core.Corpus] | None = None
    """An iterator that build_vocab has spent, and what it gave."""

    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = unless_preset(1e-3),
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 1e-4,
        sg: int = 0,
        hs: int = 0,
        negative: int = unless_preset(5),
        ns_exponent: float | None = None,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = unless_preset(5),
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: int = unless_preset(1),
        *,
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
        initial_vectors: Any = None,
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        comm: Any = None,
        **gensims: Any,
    ) -> None:
        self._construct(dict(locals()))

    def _construct(self, given: dict[str, Any]) -> None:
        sources, ranks = (given["sentences"], given["corpus_file"]), ranks_of(given["comm"])
        trains = any(source is not None for source in sources)
        own = next(kind for kind in type(self).__mro__ if "KIND" in vars(kind))
        vars(self).update(arguments.gensims_own(self, own, given, trains))
        values = arguments.settings_in(given, self.SETTINGS)
        chosen = {name: value for name, value in values.items() if not isinstance(value, Unchosen)}
        if chosen["alpha"] is None:
            del chosen["alpha"]
        if chosen["seed"] is None:
            chosen["seed"] = ranks.gathered(secrets.randbits(31))[0]
        chosen["workers"] = ranks.workers if chosen["workers"] is None else chosen["workers"]
        if given["preset"] is not None:
            self._preset = Preset.of(given["preset"], chosen, self.SETTINGS)
            chosen |= self._preset.values
        state.begin(self, {n: v for n, v in given.items() if n not in self.SETTINGS} | chosen)
        noise.resolve(self.noise)
        checked = self.checked()
        self.alpha, self.workers = checked.first_rate, checked.thread_count
        self.effective_min_count, self._trim_rule = self.min_count, given["trim_rule"]
        self.wv = self._blank_vectors()
        self.add_lifecycle_event("created", logging.DEBUG)
        checkpoint, initial_vectors = given["checkpoint"], given["initial_vectors"]
        if not trains:
            if any(value is not None for value in (initial_vectors, checkpoint, given["comm"])):
                raise ValueError(
                    "without a corpus, give checkpoint and comm to train(), and "
                    "initial_vectors to warm_start()"
                )
            return
        with ranks.together():
            if checkpoint is not None and ranks.leads:
                require_writable(checkpoint)
            source = self._input(*sources)
            corpus = Choice(self, False, self._trim_rule).from_corpus(source, ranks)
            if initial_vectors is not None:
                self.warm_start(initial_vectors)
            feed = self._feed(source, corpus, ranks)
            rates = self.alpha, min(self.min_alpha, self.alpha)
            self._train(Run(feed, self.epochs, *rates, list(given["callbacks"]), checkpoint, ranks))

    def _blank_vectors(self) -> KeyedVectors:
        return self._VECTORS(self.vector_size)

    def checked(self, **overrides: Any) -> _core.Settings:
        return settings.for_core(state.settings_of(self) | overrides)

    def __repr__(self) -> str:
        sizes = f"vocab={len(self.wv)}, vector_size={self.vector_size}"
        return f"{self.KIND}<{sizes}, alpha={self.alpha}>"

    @copies
    def __getstate__(self) -> Stored:
        stored = state.describe(self, "_preset", "_trim_rule", "_pending")
        stored.state["preset"] = self._preset and [self._preset.name, self._preset.values]
        stored.state["live"]["trim_rule"] = self._trim_rule
        return stored

    def _restore(self, stored: Stored) -> None:
        super()._restore(stored)
        self._preset = Preset(*preset) if (preset := stored.state.get("preset")) else None
        self._trim_rule = stored.state.get("live", {}).get("trim_rule")

    @classmethod
    def from_gensim(cls: type[Model], model: Any) -> Model:
        """Copy gensim's model of this kind, so that its training can go on here."""
        return cls.restored(from_gensim.copied(from_gensim.word2vec(model, cls.KIND == "FastText")))

    @copies
    def to_gensim(self) -> Any:
        """Copy the model to gensim, so that its training can go on there.

        gensim builds its own tree, whose nodes start afresh. A warning names the settings that it
        lacks.
        """
        inputs = self.input_vectors(range(len(self.wv)))
        return to_gensim.model(flattened(self.__getstate__()), inputs)

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        if not len(self.wv):  # A setting may have been changed since the preset chose.
            adapt_preset(self, None)
        if isinstance(sentences, Corpus):
            sentences = sentences.spelt_like(self.weights.rows)
        return Input(sentences, corpus_file, self._reading())

    @cached_property
    def raw_vocab(self) -> dict[Key, int]:
        """Every word's count, after ``scan_vocab`` or with ``keep_raw_vocab``."""
        return defaultdict(int)

    @changes
    def build_vocab(
        self,
        corpus_iterable: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        comm: Any = None,
        **gensims: Any,
    ) -> None:
        """Choose the words of a corpus, and start their vectors.

        The corpus, ``trim_rule`` and ``comm`` are as for the constructor.

        Parameters
        ----------
        update
            Add to the words and counts that the model has.
        keep_raw_vocab
            Keep every word's count in ``raw_vocab``.
        progress_per
            Accepted for gensim's programs, and without effect.
        """
        if gensims.keys() & {"dry_run", "min_count", "sample"}:
            totals = self.scan_vocab(corpus_iterable, corpus_file)
            self.prepare_vocab(update, keep_raw_vocab, trim_rule, **gensims)
            self.corpus_total_words, self.corpus_count = totals
            return
        arguments.refuse_unsupported(gensims)
        ranks, counts, rule = ranks_of(comm), dict[Key, int](), trim_rule or self._trim_rule
        choice = Choice(
            self, update, vocabulary.recording(rule, counts) if keep_raw_vocab else rule
        )
        with ranks.together():
            corpus = choice.from_corpus(self._input(corpus_iterable, corpus_file), ranks)
        self.raw_vocab = counts
        self._pending = (corpus_iterable, corpus) if isinstance(corpus_iterable, Iterator) else None

    @changes
    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
        **gensims: Any,
    ) -> None:
        """Do what `build_vocab` does, from each word's count. ``corpus_count`` counts sentences."""
        arguments.refuse_unsupported(gensims)
        Choice(self, update, trim_rule or self._trim_rule).from_counts(word_freq, corpus_count or 0)
        self.raw_vocab = dict(word_freq) if keep_raw_vocab else {}

    @changes
    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: Paths | None = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count a corpus into ``raw_vocab``. Returns the numbers of tokens and of sentences."""
        self.raw_vocab, tokens, sentences = scanned(self._input(corpus_iterable, corpus_file))
        return tokens, sentences

    @changes
    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Do what `build_vocab` does, from ``raw_vocab``. Returns figures on what was kept.

        ``min_count`` and ``sample`` replace the model's own. ``dry_run`` only reports.
        """
        choice = Choice(self, update, trim_rule or self._trim_rule)
        report = choice.from_scan(min_count or self.min_count, sample or self.sample, dry_run)
        if not (dry_run or keep_raw_vocab):
            self.raw_vocab = defaultdict(int)
        return report

    @changes
    def prepare_weights(self, update: bool = False) -> None:
        """Start the rows that are missing. Without ``update``, all output vectors start afresh."""
        self.wv.resize_vectors(self.seed)
        tables.require_words(self.weights)
        if not update:
            self.weights.put({"syn1neg": None, "syn1": None})
        tables.complete(self.weights, self.checked())

    def init_weights(self) -> None:
        """Call `prepare_weights`."""
        self.prepare_weights()

    def update_weights(self) -> None:
        """Call `prepare_weights` with ``update=True``."""
        self.prepare_weights(update=True)

    @changes
    def reset_from(self, other_model: Word2Vec) -> None:
        """Take another model's words and counts, with new weights."""
        other, fresh = other_model.wv, self._blank_vectors()  # As in gensim, the earlier ones stay.
        words = _core.Vocabulary(other.index_to_key, other.expandos["count"])
        has_subwords = bool(fresh.weights.ngrams)
        fresh.weights.become(tables.started(self.checked(), words, tables.NO_TREE, has_subwords))
        self.effective_min_count = other_model.effective_min_count
        self.corpus_count, self.wv = other_model.corpus_count, fresh

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Start the words from a vector file or `KeyedVectors`. Returns how many those had.

        ``freeze`` keeps those words' vectors as they are in training.
        """
        tables.require_words(self.weights)
        source = vectors if hasattr(vectors, "key_to_index") else load_vectors(vectors)
        return self.wv.intersect(source, lockf=0 if freeze else 1)

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> None:
        """Keep these words' vectors as they are in training. ``frozen=False`` frees them again."""
        self.wv.lock(keys, 0 if frozen else 1)

    @one_at_a_time
    def train(
        self,
        corpus_iterable: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = True,
        callbacks: Iterable[Any] = (),
        *,
        checkpoint: PathLike | None = None,
        comm: Any = None,
        **gensims: Any,
    ) -> tuple[int, int]:
        """Train on a corpus. Words that the model lacks are passed over.

        The corpus, ``callbacks``, ``checkpoint`` and ``comm`` are as for the constructor. Returns
        the words that were trained and the tokens that were read, over all epochs.

        Parameters
        ----------
        epochs, start_alpha, end_alpha
            For this call, in place of the model's ``epochs``, ``alpha`` and ``min_alpha``.
        total_examples, total_words, word_count, queue_factor, report_delay, compute_loss
            Accepted for gensim's programs, and without effect.
        """
        arguments.refuse_unsupported(gensims)
        tables.require_words(self.weights)
        count = arguments.whole(self.epochs if epochs is None else epochs)
        first = self.alpha if start_alpha is None else start_alpha
        last = min(self.min_alpha, first) if end_alpha is None else end_alpha
        self.checked(epochs=count, alpha=first, min_alpha=last)
        ranks = ranks_of(comm)
        with ranks.together():
            if checkpoint is not None and ranks.leads:
                require_writable(checkpoint)
            source = self._input(corpus_iterable, corpus_file)
            corpus = ranks.as_rows(source, self.weights)
            if self._pending and self._pending[0] is corpus_iterable and not corpus.totals.tokens:
                corpus = self._pending[1]
            feed = self._feed(source, corpus, ranks)
            return self._train(Run(feed, count, first, last, list(callbacks), checkpoint, ranks))

    @one_at_a_time
    def _train(self, run: Run) -> tuple[int, int]:
        return train_epochs(self, run, lambda: WordTraining(self, run))

    def _feed(self, source: Input, corpus: _core.Corpus, ranks: Ranks) -> Feed:
        return Feed(source, corpus, lambda source: ranks.as_rows(source, self.weights), ranks)

    def get_latest_training_loss(self) -> float:
        """Get the loss of the current or last call of `train`, summed over its examples."""
        return self.running_training_loss

    @property
    def sample_rate(self) -> float:
        """``sample`` as a rate. In gensim, a value of 1 or more is a count."""
        return rate_of_sample(self.sample, self.weights.counts)

    @property
    @query
    def cum_table(self) -> Array | None:
        """The noise's cumulative distribution, scaled to 2**31 - 1. Training does not read it."""
        if not (len(self.wv) and self.negative):
            return None
        totals = state.fitted_noise(self, self.weights.counts, self.weights.keys).weights.cumsum()
        return np.round(totals / totals[-1] * (2**31 - 1)).astype(np.uint32)

    @property
    def ns_exponent(self) -> float | None:
        """The exponent of the noise, if it is a power of the counts."""
        return arguments.exponent_of(self.noise)

    @ns_exponent.setter
    def ns_exponent(self, exponent: float) -> None:
        self.noise = f"power:{exponent}"

    @property
    def layer1_size(self) -> int:
        """gensim's other name for ``vector_size``."""
        return self.vector_size

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Estimate the bytes of each part and the ``"total"``. The corpus adds 4 bytes a token."""
        words, report = vocab_size or len(self.wv), report or {}
        for shape in tables.shapes_of(self.weights, self.checked(), max(words, 1)).values():
            if shape.rows:
                report[shape.name.replace("inputs", "vectors")] = int(shape.bytes) * bool(words)
        report["vocab"] = words * (400 if self.hs else 250)
        return report | {"total": sum(report.values())}

    def init_sims(self, replace: bool = False) -> None:
        """Call `KeyedVectors.init_sims`."""
        self.wv.init_sims(replace)

    @query
    def input_vectors(self, rows: Iterable[int]) -> Floats:
        """Get these rows of ``wv`` as training sees them, without ``add_context``."""
        return composition.input_vectors(self.weights, np.fromiter(rows, np.intp))

    @query
    def input_vectors_of(self, keys: Iterable[Key]) -> Floats:
        """Call `input_vectors` by key."""
        rows = self.wv.lookup.rows(keys := key_list(keys))
        vectors = np.array(self.wv[keys], np.float32)
        vectors[rows >= 0] = self.input_vectors(rows[rows >= 0])
        return vectors

    def offset_weights(self, offsets: ArrayLike) -> Floats:
        """Get the position weights of each place, counted from the predicted word.

        One beyond the window has the weights of its edge. Without position weights, all are 1.
        """
        if "positions" not in self.weights or not self.position_weights:
            return np.ones((np.size(offsets), self.vector_size), np.float32)
        return tables.offset_weights(self.weights["positions"], offsets)

    @property
    @query
    def output_vectors(self) -> KeyedVectors:
        """The output vectors by key, without a copy."""
        if self.syn1neg is None:
            raise RuntimeError("only a model with negative sampling or NCE has output vectors")
        return KeyedVectors.from_vectors(self.weights.keys, self.syn1neg)

    @query
    def predict_output_word(
        self, context_words_list: Iterable[Key | None], topn: int = 10
    ) -> list[tuple[Key, float]] | None:
        """Predict the word in the middle of a context, as pairs of a word and its probability.

        A None marks the predicted word's place. That is otherwise the middle, or with ``left_only``
        the end. With that or ``recency``, only the window's words count. The answer is None if no
        word is known. It needs negative sampling or NCE.
        """
        return likelihood.centre_words(self, key_list(context_words_list), topn)

    @query
    def score(
        self,
        sentences: Iterable[Iterable[Key]],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """Compute the log-likelihood of each list of tokens, over full windows of its known words.

        It needs ``hs=1``. At most ``total_sentences`` are scored. The other arguments have no
        effect.
        """
        tables.require_words(self.weights)
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax: train with hs=1")
        tables.complete(self.weights, self.checked())
        return likelihood.sentence_scores(self, islice(sentences, int(total_sentences)))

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
from zipfvec._errors import NothingToTrainError
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.compat import arguments, earlier_pickles, from_gensim, to_gensim
from zipfvec.corpus import Corpus, Input, Reading, vocabulary
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.sentences import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)
from zipfvec.corpus.vocabulary import Selection, TrimRule
from zipfvec.io.model_file import Stored, blamed
from zipfvec.io.outputs import require_writable
from zipfvec.io.saving import flattened
from zipfvec.models.attributes import ModelVectors, TableOf
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.models.preset import Preset, Unchosen, unless_preset
from zipfvec.training import likelihood, settings, state, tables
from zipfvec.training.epochs import train_epochs
from zipfvec.training.model import Run
from zipfvec.training.mpi import ranks_of
from zipfvec.training.progress import logger
from zipfvec.training.ranks import Ranks
from zipfvec.training.words import WordTraining
from zipfvec.vectors import composition
from zipfvec.vectors.access import changes, copies, one_at_a_time
from zipfvec.vectors.description import require_whole
from zipfvec.vectors.lookup import key_list
from zipfvec.vectors.weights import Weights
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


class Word2Vec(Saveable):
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
    _VECTORS: ClassVar[type[KeyedVectors]] = KeyedVectors

    wv = ModelVectors[KeyedVectors]()
    syn1neg = TableOf[Floats | None]("syn1neg")
    syn1 = TableOf[Floats | None]("syn1")
    positions = TableOf[Floats | None]("positions")

    vector_size: int
    window: int
    sample: float
    sg: int
    hs: int
    negative: int
    nce: int
    noise: Any
    cbow_mean: int
    position_weights: int
    left_only: int
    recency: float
    add_context: float
    epochs: int
    min_count: int
    max_final_vocab: int | None
    alpha: float
    min_alpha: float
    workers: int
    seed: int
    noise_rate: float | None
    losses: list[float]
    train_count: int
    total_train_time: float
    running_training_loss: float
    corpus_count: int
    corpus_total_words: int
    stop_training: bool
    progress: bool | None
    encoding: str | None
    memory_mb: int | None
    scratch: PathLike | None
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
        chosen = {
            name: value
            for name, value in arguments.settings_in(given, self.SETTINGS).items()
            if not (isinstance(value, Unchosen) or (value is None and name == "alpha"))
        }
        if chosen["seed"] is None:
            chosen["seed"] = ranks.gathered(secrets.randbits(31))[0]
        chosen["workers"] = ranks.workers if chosen["workers"] is None else chosen["workers"]
        if given["preset"] is not None:
            self._preset = Preset.of(given["preset"], chosen, self.SETTINGS)
            chosen |= self._preset.values
        state.begin(self, {n: v for n, v in given.items() if n not in self.SETTINGS} | chosen)
        noise.resolve(self.noise)
        checked = self._checked()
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
            feed = self._feed(source, self._build(source, ranks, None, update=False), ranks)
            if initial_vectors is not None:
                self.warm_start(initial_vectors)
            rates = self.alpha, min(self.min_alpha, self.alpha)
            self._train(Run(feed, self.epochs, *rates, list(given["callbacks"]), checkpoint, ranks))

    def _blank_vectors(self) -> KeyedVectors:
        return self._VECTORS(self.vector_size)

    @property
    def weights(self) -> Weights:
        """The owner of the keys and tables, which the model shares with ``wv``."""
        return self.wv.weights

    def _checked(self, **overrides: Any) -> _core.Settings:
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

    def __setstate__(self, stored: Stored | dict[str, Any]) -> None:
        stored = stored if isinstance(stored, Stored) else earlier_pickles.model(self, stored)
        self.wv = stored.state["wv"] if "wv" in stored.state else self._VECTORS.restored(stored)
        state.restore(self, stored)
        self._preset = Preset(*preset) if (preset := stored.state.get("preset")) else None
        self._trim_rule = stored.state.get("live", {}).get("trim_rule")
        self._take_added(stored)

    def _require_fit(self) -> None:
        state.require_fit(self)

    def _require_storable(self) -> None:
        require_whole(self.weights, self.weights.tables)
        with blamed("nothing is saved"):
            self._checked()

    def _steady(self) -> Any:
        return self.weights.steady

    @classmethod
    def from_gensim(cls: type[Model], model: Any) -> Model:
        """Copy gensim's model of this kind, so that its training can go on here.

        Parameters
        ----------
        model
            gensim's model.

        Returns
        -------
        Word2Vec
            The copy.
        """
        return cls.restored(from_gensim.copied(from_gensim.word2vec(model, cls.KIND == "FastText")))

    @copies
    def to_gensim(self) -> Any:
        """Copy the model to gensim, so that its training can go on there.

        gensim builds its own tree, whose nodes start afresh. A warning names the settings that
        it lacks.

        Returns
        -------
        object
            gensim's model.

        Raises
        ------
        ImportError
            If gensim is not installed.
        """
        return to_gensim.model(
            flattened(self.__getstate__()), self.input_vectors(range(len(self.wv)))
        )

    def _input(self, sentences: Any, corpus_file: Paths | None) -> Input:
        if self._preset and not len(self.wv):  # A setting may have been changed since.
            self._adapt_preset(None)
        workers = self._checked().thread_count
        reading = Reading(
            workers, self.encoding, self.memory_mb, self.scratch, self.wv.lookup.split
        )
        if isinstance(sentences, Corpus):
            sentences = sentences.spelt_like(self.weights.rows)
        return Input(sentences, corpus_file, reading)

    def _adapt_preset(self, corpus: _core.CorpusShape | None) -> None:
        if self._preset:
            self._preset = self._preset.adapted(state.settings_of(self), self.SETTINGS, corpus)
            vars(self).update(self._preset.values)

    @cached_property
    def raw_vocab(self) -> dict[Key, int]:
        """Every word's count, after ``scan_vocab`` or with ``keep_raw_vocab``."""
        return defaultdict(int)

    @one_at_a_time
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

        Parameters
        ----------
        corpus_iterable
            Lists of tokens, or a `Corpus`.
        corpus_file
            Files or folders of tokenised text, with a sentence on each line. Give this or the
            sentences.
        update
            Add to the words and counts that the model has.
        keep_raw_vocab
            Keep every word's count in ``raw_vocab``.
        trim_rule
            ``rule(word, count, min_count)`` returns ``RULE_KEEP``, ``RULE_DISCARD`` or
            ``RULE_DEFAULT``.
        comm
            An MPI communicator, to train on several machines.
        **gensims
            Further arguments of gensim's, which have no effect.
        progress_per
            Accepted for gensim's programs, and without effect.

        Raises
        ------
        ValueError
            If fewer than two words reach ``min_count``.
        """
        if gensims.keys() & {"dry_run", "min_count", "sample"}:
            totals = self.scan_vocab(corpus_iterable, corpus_file)
            self.prepare_vocab(update, keep_raw_vocab, trim_rule, **gensims)
            self.corpus_total_words, self.corpus_count = totals
            return
        arguments.refuse_unsupported(gensims)
        ranks, counts = ranks_of(comm), dict[Key, int]()
        if keep_raw_vocab:
            trim_rule = vocabulary.recording(trim_rule or self._trim_rule, counts)
        with ranks.together():
            corpus = self._build(
                self._input(corpus_iterable, corpus_file), ranks, trim_rule, update
            )
        self.raw_vocab = counts
        self._pending = (corpus_iterable, corpus) if isinstance(corpus_iterable, Iterator) else None

    @one_at_a_time
    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
        **gensims: Any,
    ) -> None:
        """Choose the words from given counts, and start their vectors.

        Parameters
        ----------
        word_freq
            Each word's count.
        keep_raw_vocab
            Keep every word's count in ``raw_vocab``.
        corpus_count
            The number of sentences.
        trim_rule
            ``rule(word, count, min_count)`` returns ``RULE_KEEP``, ``RULE_DISCARD`` or
            ``RULE_DEFAULT``.
        update
            Add to the words and counts that the model has.
        **gensims
            Further arguments of gensim's, which have no effect.

        Raises
        ------
        ValueError
            If fewer than two words reach ``min_count``.
        """
        arguments.refuse_unsupported(gensims)
        words, min_count = self._selection(trim_rule, update, self.min_count).of_counts(word_freq)
        if not update and len(words) < 2:
            raise NothingToTrainError(f"fewer than two words reach min_count {min_count}")
        self._take_words(words, min_count, update, corpus_count or 0)
        self.raw_vocab = dict(word_freq) if keep_raw_vocab else {}

    @one_at_a_time
    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: Paths | None = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count a corpus into ``raw_vocab``.

        Parameters
        ----------
        corpus_iterable
            Lists of tokens, or a `Corpus`.
        corpus_file
            Files or folders of tokenised text, with a sentence on each line. Give this or the
            sentences.
        workers
            Has no effect.
        trim_rule
            Has no effect here.
        progress_per
            Accepted for gensim's programs, and without effect.

        Returns
        -------
        tuple[int, int]
            The numbers of tokens and of sentences.
        """
        raw = self._input(corpus_iterable, corpus_file).read()
        words = raw.count(1)
        totals = raw.encode(words, None, np.zeros(0, np.uint32)).totals
        self.raw_vocab = defaultdict(int, zip(words.keys(), words.counts().tolist(), strict=True))
        return totals.tokens, max(totals.sentences, words.line_ends)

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
        """Choose the words from ``raw_vocab``, and start their vectors.

        Parameters
        ----------
        update
            Add to the words and counts that the model has.
        keep_raw_vocab
            Keep every word's count in ``raw_vocab``.
        trim_rule
            ``rule(word, count, min_count)`` returns ``RULE_KEEP``, ``RULE_DISCARD`` or
            ``RULE_DEFAULT``.
        min_count
            In place of the model's own.
        sample
            In place of the model's own.
        dry_run
            Only report.

        Returns
        -------
        dict[str, int]
            Figures on what was kept.
        """
        least, sample = arguments.least_count(min_count or self.min_count), sample or self.sample
        self._checked(min_count=least, sample=sample)
        words, in_effect = self._selection(trim_rule, update, least).of_counts(self.raw_vocab)
        report = arguments.vocabulary_report(words.counts(), len(self.raw_vocab), sample)
        self.effective_min_count = in_effect
        if not dry_run:
            if not update:
                self.min_count, self.sample = least, sample
            self._take_words(words, in_effect, update, self.corpus_count or 0)
            self.raw_vocab = self.raw_vocab if keep_raw_vocab else defaultdict(int)
        return report

    @changes
    def prepare_weights(self, update: bool = False) -> None:
        """Start the rows that are missing.

        Parameters
        ----------
        update
            False also starts all output vectors afresh.

        Raises
        ------
        RuntimeError
            If the model has no words yet.
        """
        self.wv.resize_vectors(self.seed)
        tables.require_words(self.weights)
        if not update:
            self.weights.put(syn1neg=None, syn1=None)
        tables.complete(self.weights, self._checked())

    def init_weights(self) -> None:
        """Call `prepare_weights`."""
        self.prepare_weights()

    def update_weights(self) -> None:
        """Call `prepare_weights` with ``update=True``."""
        self.prepare_weights(update=True)

    @one_at_a_time
    def reset_from(self, other_model: Word2Vec) -> None:
        """Take another model's words and counts, with new weights.

        Parameters
        ----------
        other_model
            That model.
        """
        words = _core.Vocabulary(other_model.wv.index_to_key, other_model.wv.expandos["count"])
        fresh = self._blank_vectors()  # As in gensim, the earlier ones stay as they are.
        tables.start(fresh.weights, self._checked(), words, tables.NO_TREE)
        self.wv, self.corpus_count = fresh, other_model.corpus_count
        self.effective_min_count = other_model.effective_min_count

    def _selection(self, rule: TrimRule | None, update: bool, min_count: int) -> Selection:
        if update and not len(self.wv):
            raise RuntimeError(
                "there is no vocabulary to update: call build_vocab without update first"
            )
        known = self.wv.index_to_key if update else ()
        return Selection(min_count, self.max_final_vocab, rule or self._trim_rule, known)

    @changes
    def _take_words(
        self,
        words: _core.Vocabulary,
        min_count: int,
        update: bool,
        sentences: int,
        places: Array = tables.NO_TREE,
        **facts: int,
    ) -> None:
        if update:
            tables.grow(self.weights, self._checked(), words)
        else:
            self._adapt_preset(_core.CorpusShape(words.counts(), sentences))
            tables.start(self.weights, self._checked(), words, places)
        vars(self).update({"effective_min_count": min_count, "corpus_count": sentences} | facts)
        self.add_lifecycle_event(
            "build_vocab", logging.DEBUG, update=bool(update), words=len(words)
        )

    def _build(
        self, source: Input, ranks: Ranks, rule: TrimRule | None, update: bool
    ) -> _core.Corpus:
        selection, encoded = self._selection(rule, update, self.min_count), ranks.encoded(source)
        words, corpus, min_count = (
            encoded.select(selection, source) if encoded else ranks.build(source, selection)
        )
        totals, places = ranks.totals(corpus), tables.NO_TREE
        if self.hs and not update:
            places = ranks.leaders(corpus.first_places(len(words)))
        lines = max(totals.sentences, words.line_ends)
        facts = {"corpus_count": lines, "corpus_total_words": totals.tokens}
        self._take_words(words, min_count, update, totals.sentences, places, **facts)
        if encoded and encoded.tokenizer:
            self.wv.tokenizer = encoded.tokenizer
        logger.info("%d words from %d tokens of %s", len(self.wv), totals.tokens, source.name)
        return corpus

    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Drop these words. The others keep all that they learned, and training can go on.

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

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Start the words from other vectors.

        Parameters
        ----------
        vectors
            A vector file, or `KeyedVectors`.
        freeze
            Keep those words' vectors as they are in training.

        Returns
        -------
        int
            How many of the model's words those had.

        Raises
        ------
        ValueError
            If the dimensions differ.
        """
        tables.require_words(self.weights)
        source = vectors if hasattr(vectors, "key_to_index") else load_vectors(vectors)
        return self.wv.intersect(source, lockf=0 if freeze else 1)

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> None:
        """Keep these words' vectors as they are in training.

        Parameters
        ----------
        keys
            One key or several.
        frozen
            False frees them again.

        Raises
        ------
        KeyError
            If a key is unknown.
        """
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

        Parameters
        ----------
        corpus_iterable
            Lists of tokens, or a `Corpus`.
        corpus_file
            Files or folders of tokenised text, with a sentence on each line. Give this or the
            sentences.
        epochs
            For this call, in place of the model's own.
        start_alpha
            This call's first learning rate.
        end_alpha
            This call's last learning rate.
        callbacks
            Objects with the methods of `CallbackAny2Vec`.
        checkpoint
            A file to save to after each epoch, and to resume from.
        comm
            An MPI communicator, to train on several machines.
        **gensims
            Further arguments of gensim's, which have no effect.
        total_examples, total_words, word_count, queue_factor, report_delay, compute_loss
            Accepted for gensim's programs, and without effect.

        Returns
        -------
        tuple[int, int]
            The words that were trained and the tokens that were read, over all epochs.

        Raises
        ------
        RuntimeError
            If the model has no words yet.
        DivergenceError
            If training diverges.
        """
        arguments.refuse_unsupported(gensims)
        tables.require_words(self.weights)
        count = arguments.whole(self.epochs if epochs is None else epochs)
        first = self.alpha if start_alpha is None else start_alpha
        last = min(self.min_alpha, first) if end_alpha is None else end_alpha
        self._checked(epochs=count, alpha=first, min_alpha=last)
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
        """Get the loss of the current or last call of `train`.

        Returns
        -------
        float
            Its sum over all examples, as in gensim.
        """
        return self.running_training_loss

    @property
    def sample_rate(self) -> float:
        """``sample`` as a rate. In gensim, a value of 1 or more is a count."""
        return rate_of_sample(self.sample, self.weights.counts)

    @property
    def cum_table(self) -> Array | None:
        """The noise's cumulative distribution, scaled to 2**31 - 1. Training does not read it."""
        if not (len(self.wv) and self.negative):
            return None
        totals = state.fit_noise(self, self.weights.counts, self.wv.index_to_key).cumsum()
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
        """Estimate the model's memory. The corpus adds 4 bytes a token.

        Parameters
        ----------
        vocab_size
            In place of the model's own number of words.
        report
            A dictionary to add to.

        Returns
        -------
        dict[str, int]
            The bytes of each part, and their ``"total"``.
        """
        words, report = vocab_size or len(self.wv), report or {}
        for shape in tables.shapes_of(self.weights, self._checked(), max(words, 1)):
            if shape.rows:
                report[shape.name.replace("inputs", "vectors")] = int(shape.bytes) * bool(words)
        report["vocab"] = words * (400 if self.hs else 250)
        return report | {"total": sum(report.values())}

    def init_sims(self, replace: bool = False) -> None:
        """Call `KeyedVectors.init_sims`.

        Parameters
        ----------
        replace
            Replace the vectors by unit vectors.
        """
        self.wv.init_sims(replace)

    def input_vectors(self, rows: Iterable[int]) -> Floats:
        """Get words' vectors as training sees them, without ``add_context``.

        Parameters
        ----------
        rows
            The words' rows in ``wv``.

        Returns
        -------
        ndarray
            A row for each.
        """
        return composition.input_vectors(self.weights, np.fromiter(rows, np.intp))

    def input_vectors_of(self, keys: Iterable[Key]) -> Floats:
        """Call `input_vectors` by key.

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
        rows = self.wv.lookup.rows(keys := key_list(keys))
        vectors = np.array(self.wv[keys], np.float32)
        vectors[rows >= 0] = self.input_vectors(rows[rows >= 0])
        return vectors

    def offset_weights(self, offsets: ArrayLike) -> Floats:
        """Get the position weights that multiply a context word.

        Parameters
        ----------
        offsets
            Places relative to the predicted word. One beyond the window has the weights of its
            edge.

        Returns
        -------
        ndarray
            A row for each offset. Without position weights, all are 1.
        """
        if self.positions is None or not self.position_weights:
            return np.ones((np.size(offsets), self.vector_size), np.float32)
        return tables.offset_weights(self.positions, offsets)

    @property
    def output_vectors(self) -> KeyedVectors:
        """The output vectors by key, without a copy."""
        self.weights.settle()
        if self.syn1neg is None:
            raise RuntimeError("only a model with negative sampling or NCE has output vectors")
        return KeyedVectors.from_vectors(self.wv.index_to_key, self.syn1neg)

    def predict_output_word(
        self, context_words_list: Iterable[Key | None], topn: int = 10
    ) -> list[tuple[Key, float]] | None:
        """Predict the word in the middle of a context.

        Parameters
        ----------
        context_words_list
            The context. A None marks the predicted word's place. That is otherwise the middle, or
            with ``left_only`` the end. With that or ``recency``, only the window's words count.
        topn
            How many answers to give.

        Returns
        -------
        list[tuple[Key, float]] | None
            Pairs of a word and its probability, or None if no context word is known.

        Raises
        ------
        RuntimeError
            If the model has no output vectors.
        """
        if self.syn1neg is None:
            raise RuntimeError("predict_output_word needs negative sampling or NCE")
        words: list[Any] = key_list(context_words_list)
        usual = len(words) if self.left_only else len(words) // 2
        centre = words.index(None) if None in words else usual
        sides = words[:centre], [] if self.left_only else words[centre:]
        before, after = ([key for key in side if key in self.wv] for side in sides)
        if self.left_only or self.recency != 1:
            before, after = before[-self.window :], after[: self.window]
        if not (before or after):
            logger.warning("none of the context words is in the vocabulary")
            return None
        return likelihood.centre_words(self, before, after, topn)

    def score(
        self,
        sentences: Iterable[Iterable[Key]],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """Score sentences under hierarchical softmax.

        Parameters
        ----------
        sentences
            Lists of tokens.
        total_sentences
            The most to score.
        chunksize, queue_factor, report_delay
            Accepted for gensim's programs, and without effect.

        Returns
        -------
        ndarray
            Each sentence's log-likelihood, over full windows of its known words.

        Raises
        ------
        RuntimeError
            Without ``hs=1``.
        """
        tables.require_words(self.weights)
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax: train with hs=1")
        tables.complete(self.weights, self._checked())
        return likelihood.sentence_scores(self, islice(sentences, int(total_sentences)))

"""Word2Vec: CBOW and skip-gram, with gensim's interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from zipfvec import _core, interop, storage
from zipfvec._types import Array, Floats, Key, PathLike, Paths, Sentences
from zipfvec.arguments import refuse_unsupported, takes_preset
from zipfvec.corpus import Corpus, Input
from zipfvec.files import require_writable
from zipfvec.keyedvectors import KeyedVectors, load_vectors
from zipfvec.noise import NoisePolicy, resolve
from zipfvec.progress import logger
from zipfvec.team import Team, team_of
from zipfvec.trainable import EpochTrainer, Report, Run, Trainable, as_matrix
from zipfvec.vocabulary import Countable, TrimRule, choose_words
from zipfvec.zipf import keep_probability


class Word2Vec(Trainable):
    """Word vectors by CBOW or skip-gram. Given a corpus, the constructor trains on it.

    The arguments that gensim 4 has keep its meanings. docs/python.md describes the others, and
    docs/migration.md the differences.

    Attributes
    ----------
    wv : KeyedVectors
        The input vectors, which are the word vectors.
    syn1neg, syn1 : ndarray or None
        The output vectors of negative sampling or NCE, and the nodes of hierarchical softmax.
    losses : list of float
        The mean loss per example of every epoch so far.
    noise_rate : float or None
        The noise's sub-sampling rate in the last run, if it has one.
    """

    _KIND = "Word2Vec"
    _SETTINGS = (
        "vector_size", "window", "min_count", "sg", "hs", "negative", "sample", "alpha",
        "min_alpha", "epochs", "workers", "seed", "nce", "cbow_mean", "shrink_windows",
        "max_final_vocab", "init_range", "add_context", "deterministic", "shards", "comment",
    )  # fmt: skip
    _STATE = ("effective_min_count", "_context_added")

    @takes_preset
    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = 100,
        *,
        window: int = 5,
        min_count: int = 5,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        sample: float = 1e-3,
        alpha: float | None = None,
        epochs: int = 5,
        workers: int | None = None,
        seed: int = 1,
        noise: NoisePolicy = "sub-l2",
        nce: int = 0,
        deterministic: bool = False,
        ns_exponent: float | None = None,
        min_alpha: float = 0.0001,
        cbow_mean: int = 1,
        shrink_windows: bool = True,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        compute_loss: bool = True,
        comment: str | None = None,
        preset: str | None = None,
        init_range: float = 0.5,
        add_context: float = 0.0,
        shards: int = 0,
        initial_vectors: Any = None,
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        comm: Any = None,
        **unsupported: Any,
    ) -> None:
        refuse_unsupported(unsupported)
        if ns_exponent is not None:
            if noise != "sub-l2":
                raise ValueError("give noise or ns_exponent, not both")
            noise = f"power:{ns_exponent}"
        if max_final_vocab is not None and max_final_vocab < 2:
            raise ValueError(f"max_final_vocab must be 2 or more, not {max_final_vocab}")
        if sg not in (0, 1):
            raise ValueError(f"sg must be 0 or 1, not {sg!r}")
        resolve(noise)
        self.vector_size, self.window, self.sample = vector_size, window, sample
        self.sg, self.hs, self.negative, self.nce = int(sg), hs, negative, nce
        self.min_count = self.effective_min_count = min_count
        self.max_final_vocab = max_final_vocab
        self.alpha: Any = alpha
        team = team_of(comm)
        self.workers: Any = team.workers if workers is None else workers
        self.min_alpha, self.epochs, self.seed = min_alpha, epochs, seed
        self.cbow_mean, self.shrink_windows = cbow_mean, shrink_windows
        self.init_range, self.add_context = init_range, add_context
        self.deterministic, self.shards, self.comment = deterministic, shards, comment
        options = self._options()
        self.alpha, self.workers = options.first_rate, options.thread_count
        super().__init__(vector_size, noise, progress)
        self.syn1neg: Floats | None = None
        self.syn1: Floats | None = None
        self.encoding, self.memory_mb, self.scratch = encoding, memory_mb, scratch
        self._trim_rule = trim_rule
        self._context_added = 0.0
        self._pending: tuple[object, _core.Corpus] | None = None

        if sentences is None and corpus_file is None:
            if (
                initial_vectors is not None
                or checkpoint is not None
                or comm is not None
                or callbacks
            ):
                raise ValueError(
                    "without a corpus, give callbacks, checkpoint and comm to train(), and "
                    "initial_vectors to warm_start()"
                )
            return
        with team.together():
            if checkpoint is not None and team.leads:
                require_writable(checkpoint)
            corpus = self._build(self._input(sentences, corpus_file), team, trim_rule, update=False)
            if initial_vectors is not None:
                self.warm_start(initial_vectors)
            last_rate = min(min_alpha, self.alpha)
            self._train(Run(corpus, epochs, self.alpha, last_rate, callbacks, checkpoint, team))

    def __repr__(self) -> str:
        return f"Word2Vec<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_trim_rule": None}

    def _options(self, **overrides: Any) -> _core.Options:
        settings = {name: getattr(self, name) for name in self._SETTINGS}
        return _core.Options(**settings | {"cbow": 1 - self.sg} | overrides)

    @property
    def sample_rate(self) -> float:
        """``sample`` as a rate. In gensim a value of 1 or more is a count."""
        return (
            self.sample
            if self.sample < 1
            else int(self.sample * (3 + 5**0.5) / 2) / int(self._counts.sum())
        )

    @property
    def ns_exponent(self) -> float | None:
        name, _, exponent = str(self.noise).partition(":")
        return float(exponent) if name == "power" else None

    @ns_exponent.setter
    def ns_exponent(self, exponent: float) -> None:
        self.noise = f"power:{exponent}"

    @property
    def layer1_size(self) -> int:
        return self.vector_size

    def build_vocab(
        self,
        corpus_iterable: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        update: bool = False,
        *,
        trim_rule: TrimRule | None = None,
        comm: Any = None,
        **unsupported: Any,
    ) -> None:
        """Choose the words and start their vectors. ``update`` adds to the words and counts."""
        refuse_unsupported(unsupported)
        team = team_of(comm)
        with team.together():
            corpus = self._build(self._input(corpus_iterable, corpus_file), team, trim_rule, update)
        # An iterator cannot be read again, so what it gave is kept for train().
        self._pending = (corpus_iterable, corpus) if isinstance(corpus_iterable, Iterator) else None

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        *,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
        **unsupported: Any,
    ) -> None:
        refuse_unsupported(unsupported)
        counts = np.array(list(word_freq.values()))
        if not (counts >= 0).all() or (counts % 1).any():
            raise ValueError("word_freq must hold whole counts, none of them negative")
        counter = SimpleNamespace(count=_core.Vocabulary(word_freq, counts).ranked)
        words, min_count = self._choose(counter, trim_rule, update)
        if not update and len(words) < 2:
            raise ValueError(f"fewer than two words reach min_count {min_count}")
        self._install(words, min_count, update)
        self.corpus_count = corpus_count or 0

    def _choose(
        self, counter: Countable, rule: TrimRule | None, update: bool
    ) -> tuple[_core.Vocabulary, int]:
        if update and not len(self.wv):
            raise RuntimeError(
                "there is no vocabulary to update: call build_vocab without update first"
            )
        known = self.wv.key_to_index if update else {}
        return choose_words(
            counter, max(self.min_count, 1), self.max_final_vocab, rule or self._trim_rule, known
        )

    def _build(
        self, source: Input, team: Team, rule: TrimRule | None, update: bool
    ) -> _core.Corpus:
        encoded = team.encoded(source)
        if encoded is not None:
            if update or rule or self._trim_rule or self.max_final_vocab:
                raise ValueError("an encoded corpus has its words: it cannot be updated or trimmed")
            _core.require_min_count(encoded.min_count, self.min_count, source.name)
            words, min_count, corpus = encoded.vocabulary, self.min_count, encoded.ids
        else:
            raw = team.read(source)
            words, min_count = self._choose(team.counter(raw), rule, update)
            keys = list(dict.fromkeys(self.wv.index_to_key + words.keys())) if update else []
            corpus = raw.encode(_core.Vocabulary(keys, np.zeros(len(keys))) if update else words)
        totals = _core.CorpusTotals(*team.totals(corpus))
        if not update:
            _core.require_trainable(totals, words, min_count, source.name)
        self._install(words, min_count, update)
        self.corpus_count = max(totals.sentences, words.line_ends)
        self.corpus_total_words = totals.tokens
        logger.info("%d words from %d tokens of %s", len(self.wv), totals.tokens, source.name)
        return corpus

    def _install(self, words: _core.Vocabulary, min_count: int, update: bool) -> None:
        """Make room for the words, start the new rows, and add the counts."""
        options, wv, found = self._options(), self.wv, words.keys()
        kept = len(wv) if update else 0
        keys = list(dict.fromkeys(wv.index_to_key + found)) if update else found
        _core.require_model_memory(options, len(keys))
        if not update:
            wv.expandos, wv.vectors_lockf = {"count": np.zeros(0, np.int64)}, np.ones(1, np.float32)
            wv.vectors, wv.vector_size = (
                np.zeros((0, self.vector_size), np.float32),
                self.vector_size,
            )
            self.syn1neg, self._context_added = None, 0.0
        wv._fill(keys, as_matrix(wv.vectors, len(keys)))
        wv._grow_attributes()
        rows = [wv.key_to_index[key] for key in found] if update else slice(None)
        self._counts[rows] += words.counts().astype(np.int64)
        _core.randomize(
            wv.vectors, kept, self.init_range / self.vector_size, self.seed, options.thread_count
        )
        self.syn1 = None  # New counts give a new tree, whose nodes start afresh.
        self.effective_min_count = min_count
        self._prepare_outputs(options)

    def _prepare_outputs(self, options: _core.Options) -> None:
        def prepared(matrix: Floats | None) -> Floats:
            return as_matrix(self.wv.vectors[:0] if matrix is None else matrix, len(self.wv))

        if options.noise_count:
            self.syn1neg = prepared(self.syn1neg)
        if self.hs:
            self.syn1 = prepared(self.syn1)

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Start from any vector file or KeyedVectors, and return how many words it covered."""
        self._require_vocabulary()
        source = load_vectors(vectors) if isinstance(vectors, (str, os.PathLike)) else vectors
        self._add_context(0)
        return self.wv.intersect(source, lockf=0 if freeze else 1)

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> None:
        """Keep these words' vectors as they are during training, or free them again."""
        self.wv.lock(keys, 0 if frozen else 1)

    def train(
        self,
        corpus_iterable: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        *,
        compute_loss: bool = True,
        callbacks: Iterable[Any] = (),
        checkpoint: PathLike | None = None,
        comm: Any = None,
        **unsupported: Any,
    ) -> tuple[int, int]:
        """Train, and return the words trained and the tokens read, over all epochs.

        The corpus is measured as it is read, so ``total_examples`` and ``total_words`` are not
        needed. If ``checkpoint`` holds this same run, training goes on from its last epoch.
        """
        refuse_unsupported(unsupported)
        self._require_vocabulary()
        epochs = self.epochs if epochs is None else epochs
        first_rate = self.alpha if start_alpha is None else start_alpha
        last_rate = min(self.min_alpha, first_rate) if end_alpha is None else end_alpha
        self._options(epochs=epochs, alpha=first_rate, min_alpha=last_rate)
        team = team_of(comm)
        with team.together():
            if self._pending is not None and self._pending[0] is corpus_iterable:
                corpus = self._pending[1]
            else:
                corpus = self._encode(self._input(corpus_iterable, corpus_file), team)
            return self._train(
                Run(corpus, epochs, first_rate, last_rate, callbacks, checkpoint, team)
            )

    def _encode(self, source: Input, team: Team) -> _core.Corpus:
        encoded = team.encoded(source)
        if encoded is not None and encoded.keys != self.wv.index_to_key:
            raise ValueError("the encoded corpus has other words than the model: train on its text")
        words = _core.Vocabulary(self.wv.index_to_key, self._counts)
        corpus = encoded.ids if encoded else team.read(source).encode(words)
        totals = _core.CorpusTotals(*team.totals(corpus))
        _core.require_trainable(totals, words, self.effective_min_count, source.name)
        return corpus

    def _epoch_trainer(self, run: Run) -> EpochTrainer:
        options = self._options(sample=self.sample_rate, seed=self.seed + run.team.rank)
        weights = (
            self._fit_noise(self._counts, self.wv.index_to_key)
            if options.noise_count
            else np.zeros(0)
        )
        plan = _core.Plan(options, self._counts, weights)
        logger.info(
            "kernel %s, %d threads, noise rate %s",
            _core.kernel(),
            options.thread_count,
            self.noise_rate,
        )

        def train_epoch(
            number: int, first_rate: float, last_rate: float, report: Report
        ) -> _core.Tally:
            # A callback may have replaced any of the arrays since the last epoch.
            self.wv.vectors = as_matrix(self.wv.vectors)
            self._prepare_outputs(options)
            self._add_context(0)
            outputs = self.syn1neg if options.noise_count else None
            matrices = (self.wv.vectors, outputs, self.syn1 if self.hs else None)
            schedule = (number, first_rate, last_rate)
            return run.team.train_pass(plan, run.corpus, matrices, self._frozen(), schedule, report)

        return train_epoch

    def _frozen(self) -> Array:
        locks = np.asarray(self.wv.vectors_lockf)
        if not np.isin(locks, (0, 1)).all():
            raise ValueError("vectors_lockf supports only 0 (frozen) and 1 (free)")
        return np.zeros(0, bool) if locks.all() else np.resize(locks == 0, len(self.wv))

    def _add_context(self, share: float) -> None:
        """Make ``wv`` the input vectors plus ``share`` times the output vectors."""
        if share != self._context_added and self.syn1neg is not None:
            self.wv.vectors = as_matrix(self.wv.vectors)
            free = np.resize(self.wv.vectors_lockf, len(self.wv)).astype(np.float32)[:, None]
            self.wv.vectors += np.float32(share - self._context_added) * free * self.syn1neg
            self._context_added = share

    def _after_epoch(self) -> None:
        self._add_context(self.add_context)
        super()._after_epoch()

    def input_vectors(self, rows: Sequence[int]) -> Floats:
        """Rows of ``wv`` as they were trained, before any ``add_context``."""
        if self._context_added and self.syn1neg is not None:
            return self.wv.vectors[list(rows)] - self._context_added * self.syn1neg[list(rows)]
        return self.wv.vectors[list(rows)]

    @property
    def output_vectors(self) -> KeyedVectors:
        """The output vectors by key, without a copy."""
        if self.syn1neg is None:
            raise RuntimeError("only a model with negative sampling or NCE has output vectors")
        return KeyedVectors.from_vectors(self.wv.index_to_key, self.syn1neg)

    def predict_output_word(
        self, context_words_list: Iterable[Key], topn: int = 10
    ) -> list[tuple[Key, float]] | None:
        """The likeliest centre words by softmax, or None if no context word is known."""
        if self.syn1neg is None:
            raise RuntimeError("predict_output_word needs negative sampling or NCE")
        rows = [self.wv.key_to_index[key] for key in context_words_list if key in self.wv]
        if not rows:
            logger.warning("none of the context words is in the vocabulary")
            return None
        scores = self.syn1neg @ (
            self.input_vectors(rows).sum(axis=0) / (len(rows) if self.cbow_mean else 1)
        )
        odds = np.exp(scores - scores.max())
        if self.nce:  # NCE's scores are relative to the words' own frequencies.
            odds = odds * self._counts * keep_probability(self._counts, self.sample_rate)
        return self.wv._best(odds / odds.sum(), topn, set())

    def get_latest_training_loss(self) -> float:
        """The loss summed over the current or last call of ``train``, as in gensim."""
        return self.running_training_loss

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes for a vocabulary of this size. The encoded corpus adds 4 a token."""
        words, options, report = vocab_size or len(self.wv), self._options(), report or {}
        names = ["vectors"] + ["syn1"] * bool(self.hs) + ["syn1neg"] * bool(options.noise_count)
        report |= dict.fromkeys(names, int(_core.model_bytes(options, words)) // len(names))
        report["vocab"] = words * (400 if self.hs else 250)
        return report | {"total": sum(report.values())}

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    @classmethod
    def from_gensim(cls, model: Any) -> Word2Vec:
        """Copy a gensim Word2Vec, so that its training can go on here."""
        return interop.from_gensim(cls, model)

    def to_gensim(self) -> Any:
        """A copy as a gensim Word2Vec, so that its training can go on there."""
        return interop.to_gensim(self)

    def _weights(self) -> dict[str, Array]:
        matrices = {"syn1neg": self.syn1neg, "syn1": self.syn1}
        return {name: matrix for name, matrix in matrices.items() if matrix is not None}

    def _take_weights(self, stored: storage.Stored) -> None:
        for name in ("syn1neg", "syn1"):
            # Keys added to wv by hand have no output rows until the next training.
            rows = min(len(self.wv), len(stored.tensors.get(name, ())))
            setattr(self, name, stored.matrix(name, rows, self.vector_size) if rows else None)

"""Word2Vec: CBOW and skip-gram, with gensim's interface."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from zipfvec import _core
from zipfvec._errors import NothingToTrainError
from zipfvec._turns import changes, takes_turn
from zipfvec._types import Array, Key, PathLike, Paths, Sentences
from zipfvec.compat import arguments, conversion
from zipfvec.compat.vocabulary import recording
from zipfvec.compat.word2vec import FAST_VERSION, GensimWord2Vec
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.sentences import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)
from zipfvec.corpus.vocabulary import Selection, TrimRule
from zipfvec.io.outputs import require_writable
from zipfvec.models import settings
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.models.preset import Preset
from zipfvec.models.word_tables import WordTables
from zipfvec.noise.zipf import keep_probability
from zipfvec.training.epochs import Run, train_epochs
from zipfvec.training.mpi import team_of
from zipfvec.training.progress import logger
from zipfvec.training.team import Team
from zipfvec.vectors.search import top

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]


class Word2Vec(GensimWord2Vec, WordTables):
    """Word vectors by CBOW or skip-gram. Given a corpus, the constructor trains on it.

    The arguments that gensim 4 has keep its meanings. docs/python.md describes the others, and
    docs/migration.md the differences.

    Attributes
    ----------
    wv : KeyedVectors
        The input vectors, which are the word vectors.
    syn1neg, syn1 : ndarray or None
        The output vectors of negative sampling or NCE, and the nodes of hierarchical softmax.
    positions : ndarray or None
        With ``position_weights``, a row for each offset from ``-window`` to ``window``, but 0.
    losses : list of float
        The mean loss per example of every epoch so far.
    noise_rate : float or None
        The noise's sub-sampling rate in the last run, if it has one.
    """

    _KIND = "Word2Vec"
    _LOADS: ClassVar[tuple[str, ...]] = (_KIND,)
    _SETTINGS = settings.WORD2VEC

    @settings.takes(_SETTINGS)
    @arguments.by_position(arguments.CONSTRUCTOR_ORDER)
    def __init__(
        self,
        sentences: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        vector_size: int = _SETTINGS["vector_size"].default,
        *,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        preset: str | None = None,
        initial_vectors: Any = None,
        checkpoint: PathLike | None = None,
        progress: bool | None = None,
        encoding: str | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
        comm: Any = None,
        **given: Any,
    ) -> None:
        trains, team = sentences is not None or corpus_file is not None, team_of(comm)
        self._as_in_gensim(given, trains, callbacks)
        given = arguments.translated(given) | {"vector_size": vector_size}
        if given.get("seed", 0) is None:
            given["seed"] = team.gathered(secrets.randbits(31))[0]
        if given.get("workers") is None:
            given["workers"] = team.workers
        self._preset = None if preset is None else Preset(preset, given, self._SETTINGS)
        given |= self._preset.values if self._preset else {}
        super().__init__(given, progress, encoding, memory_mb, scratch)
        checked = self._checked()
        self.alpha, self.workers = checked.first_rate, checked.thread_count
        self._trim_rule = trim_rule
        self._pending: tuple[object, _core.Corpus] | None = None

        self._note("created")
        if not trains:
            if any(value is not None for value in (initial_vectors, checkpoint, comm)):
                raise ValueError(
                    "without a corpus, give checkpoint and comm to train(), and "
                    "initial_vectors to warm_start()"
                )
            return
        with team.together():
            if checkpoint is not None and team.leads:
                require_writable(checkpoint)
            source = self._input(sentences, corpus_file)
            feed = self._feed(source, self._build(source, team, trim_rule, update=False), team)
            if initial_vectors is not None:
                self.warm_start(initial_vectors)
            rates = self.alpha, min(self.min_alpha, self.alpha)
            train_epochs(self, Run(feed, self.epochs, *rates, callbacks, checkpoint, team))

    def _checked(self, **overrides: Any) -> _core.Settings:
        """A preset's position weights give way if the model is then made a skip-gram."""
        is_presets = self._preset is not None and "position_weights" in self._preset.values
        return super()._checked(
            **overrides | ({"position_weights": 0} if is_presets and self.sg else {})
        )

    def __repr__(self) -> str:
        sizes = f"vocab={len(self.wv)}, vector_size={self.vector_size}"
        return f"{self._KIND}<{sizes}, alpha={self.alpha}>"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_trim_rule": None, "_pending": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "noise" not in state:  # gensim's own pickle, under patch_gensim.
            state = vars(self._own_kind().from_gensim(conversion.held(state)))
        super().__setstate__(state)

    @takes_turn
    @arguments.by_position("progress_per keep_raw_vocab trim_rule")
    def build_vocab(
        self,
        corpus_iterable: Sentences | Corpus | None = None,
        corpus_file: Paths | None = None,
        update: bool = False,
        *,
        trim_rule: TrimRule | None = None,
        keep_raw_vocab: bool = False,
        comm: Any = None,
        **gensims: Any,
    ) -> None:
        """Choose the words and start their vectors. ``update`` adds to the words and counts."""
        if gensims.keys() & {"dry_run", "min_count", "sample"}:
            gensims |= {"update": update, "keep_raw_vocab": keep_raw_vocab, "trim_rule": trim_rule}
            self._build_in_steps(corpus_iterable, corpus_file, **gensims)
            return
        arguments.refuse_unsupported(gensims)
        team, counts = team_of(comm), dict[Key, int]()
        if keep_raw_vocab:
            trim_rule = recording(trim_rule or self._trim_rule, counts)
        with team.together():
            corpus = self._build(self._input(corpus_iterable, corpus_file), team, trim_rule, update)
        self.raw_vocab = counts
        # An iterator may now be spent, so what it gave is kept for train().
        self._pending = (corpus_iterable, corpus) if isinstance(corpus_iterable, Iterator) else None

    @takes_turn
    @arguments.by_position("keep_raw_vocab corpus_count trim_rule update")
    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        *,
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
        **gensims: Any,
    ) -> None:
        arguments.refuse_unsupported(gensims)
        words, min_count = self._chosen(word_freq, trim_rule, update, self.min_count)
        if not update and len(words) < 2:
            raise NothingToTrainError(f"fewer than two words reach min_count {min_count}")
        self._take_words(words, min_count, update, corpus_count or 0)
        self.raw_vocab = dict(word_freq) if keep_raw_vocab else {}

    def _chosen(
        self, word_freq: Mapping[Key, int], rule: TrimRule | None, update: bool, min_count: int
    ) -> tuple[_core.Vocabulary, int]:
        counts = np.array(list(word_freq.values()))
        if not (counts >= 0).all() or (counts % 1).any():
            raise ValueError("word_freq must hold whole counts, none of them negative")
        selection = replace(self._selection(rule, update), min_count=min_count)
        return selection.apply(_core.Vocabulary(word_freq, counts).ranked)

    @changes
    def _take_words(
        self,
        words: _core.Vocabulary,
        min_count: int,
        update: bool,
        sentences: int,
        places: Array | None = None,
        **facts: Any,
    ) -> None:
        if self._preset and not update:
            shape = _core.CorpusShape(words.counts(), sentences)
            vars(self).update(self._preset.adapt(self._settings(), shape))
            self.alpha = self._checked().first_rate
        self._install(words, min_count, update, places)
        vars(self).update({"corpus_count": sentences} | facts)
        self._note("build_vocab", update=bool(update), words=len(self.wv))

    def _selection(self, rule: TrimRule | None, update: bool) -> Selection:
        if update and not len(self.wv):
            raise RuntimeError(
                "there is no vocabulary to update: call build_vocab without update first"
            )
        known = self.wv.index_to_key if update else ()
        return Selection(self.min_count, self.max_final_vocab, rule or self._trim_rule, known)

    def _build(
        self, source: Input, team: Team, rule: TrimRule | None, update: bool
    ) -> _core.Corpus:
        selection, encoded = self._selection(rule, update), team.encoded(source)
        words, corpus, min_count = (
            encoded.select(selection, source) if encoded else team.build(source, selection)
        )
        totals = team.totals(corpus)
        facts: dict[str, Any] = {
            "corpus_count": max(totals.sentences, words.line_ends),
            "corpus_total_words": totals.tokens,
        }
        if self.hs and not update:
            facts["places"] = team.leaders(corpus.first_places(len(words)))
        self._take_words(words, min_count, update, totals.sentences, **facts)
        if encoded and encoded.tokenizer:
            self.wv.tokenizer = encoded.tokenizer
        logger.info("%d words from %d tokens of %s", len(self.wv), totals.tokens, source.name)
        return corpus

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Start from any vector file or KeyedVectors, and return how many words it covered."""
        self._require_vocabulary()
        source = vectors if hasattr(vectors, "key_to_index") else load_vectors(vectors)
        return self.wv.intersect(source, lockf=0 if freeze else 1)

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> None:
        """Keep these words' vectors as they are during training, or free them again."""
        self.wv.lock(keys, 0 if frozen else 1)

    @takes_turn
    @arguments.by_position("word_count queue_factor report_delay compute_loss callbacks")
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
        **gensims: Any,
    ) -> tuple[int, int]:
        """Train, and return the words trained and the tokens read, over all epochs.

        The corpus is measured as it is read, so ``total_examples`` and ``total_words`` are not
        needed. If ``checkpoint`` holds this same run, training goes on from its last epoch.
        """
        arguments.refuse_unsupported(gensims)
        self._require_vocabulary()
        epochs = arguments.whole(self.epochs if epochs is None else epochs)
        first_rate = self.alpha if start_alpha is None else start_alpha
        last_rate = min(self.min_alpha, first_rate) if end_alpha is None else end_alpha
        self._checked(epochs=epochs, alpha=first_rate, min_alpha=last_rate)
        team = team_of(comm)
        with team.together():
            if checkpoint is not None and team.leads:
                require_writable(checkpoint)
            source = self._input(corpus_iterable, corpus_file)
            corpus = self._encode(source, team)
            if self._pending and self._pending[0] is corpus_iterable and not corpus.totals.tokens:
                corpus = self._pending[1]
            feed = self._feed(source, corpus, team)
            return train_epochs(
                self, Run(feed, epochs, first_rate, last_rate, callbacks, checkpoint, team)
            )

    def _feed(self, source: Input, corpus: _core.Corpus, team: Team) -> Feed:
        return Feed(source, corpus, lambda source: self._encode(source, team), team)

    def _encode(self, source: Input, team: Team) -> _core.Corpus:
        encoded = team.encoded(source)
        if encoded is not None and encoded.keys != self.wv.index_to_key:
            if not encoded.is_whole:
                raise ValueError(
                    "the encoded corpus has other words than the model: train on its text"
                )
            source, encoded = Input(encoded, None, source.reading), None
        return encoded.ids if encoded else team.encode(source, self.wv.key_to_index)

    @property
    def output_vectors(self) -> KeyedVectors:
        """The output vectors by key, without a copy."""
        if self.syn1neg is None:
            raise RuntimeError("only a model with negative sampling or NCE has output vectors")
        return KeyedVectors.from_vectors(self.wv.index_to_key, self.syn1neg)

    def predict_output_word(
        self, context_words_list: Iterable[Key | None], topn: int = 10
    ) -> list[tuple[Key, float]] | None:
        """The likeliest centre words by softmax, or None if no context word is known.

        For position weights, a None among the words marks the centre. Else it is their middle.
        """
        if self.syn1neg is None:
            raise RuntimeError("predict_output_word needs negative sampling or NCE")
        words = list(context_words_list)
        centre = words.index(None) if None in words else len(words) // 2
        before, after = (
            [k for k in side if k in self.wv] for side in (words[:centre], words[centre:])
        )
        if not (known := before + after):
            logger.warning("none of the context words is in the vocabulary")
            return None
        offsets = [*range(-len(before), 0), *range(1, len(after) + 1)]
        context = self.input_vectors_of(known) * self.offset_weights(offsets)
        scores = self.syn1neg @ (context.sum(axis=0) / (len(known) if self.cbow_mean else 1))
        odds = np.exp(scores - scores.max())
        if self.nce:  # NCE's scores are relative to the words' own frequencies.
            odds = odds * self._counts * keep_probability(self._counts, self.sample_rate)
        odds /= odds.sum()
        return [(self.wv.index_to_key[row], float(odds[row])) for row in top(odds, topn)]

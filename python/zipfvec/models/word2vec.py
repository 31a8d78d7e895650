"""Word2Vec: CBOW and skip-gram, with gensim's interface."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._turns import changes, takes_turn
from zipfvec._types import Key, PathLike, Paths, Sentences
from zipfvec.compat.arguments import refuse_unsupported, translated
from zipfvec.compat.word2vec import GensimWord2Vec
from zipfvec.corpus import Corpus, Input
from zipfvec.corpus.feed import Feed
from zipfvec.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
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

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]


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
    losses : list of float
        The mean loss per example of every epoch so far.
    noise_rate : float or None
        The noise's sub-sampling rate in the last run, if it has one.
    """

    _KIND = "Word2Vec"
    _SETTINGS = settings.WORD2VEC

    @settings.takes(_SETTINGS)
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
        given, team = translated(given) | {"vector_size": vector_size}, team_of(comm)
        if given.get("workers") is None:
            given["workers"] = team.workers
        self._preset = None if preset is None else Preset(preset, given)
        given |= self._preset.values if self._preset else {}
        super().__init__(given, progress, encoding, memory_mb, scratch)
        checked = self._checked()
        self.alpha, self.workers = checked.first_rate, checked.thread_count
        self._trim_rule = trim_rule
        self._pending: tuple[object, _core.Corpus] | None = None

        if sentences is None and corpus_file is None:
            if callbacks or any(value is not None for value in (initial_vectors, checkpoint, comm)):
                raise ValueError(
                    "without a corpus, give callbacks, checkpoint and comm to train(), and "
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

    def __repr__(self) -> str:
        return f"Word2Vec<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_trim_rule": None, "_pending": None}

    @takes_turn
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
        # An iterator may now be spent, so what it gave is kept for train().
        self._pending = (corpus_iterable, corpus) if isinstance(corpus_iterable, Iterator) else None

    @takes_turn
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
        counter = _core.Vocabulary(word_freq, counts).ranked
        words, min_count = self._selection(trim_rule, update).apply(counter)
        if not update and len(words) < 2:
            raise ValueError(f"fewer than two words reach min_count {min_count}")
        self._take_words(
            words, min_count, update, corpus_count or 0, corpus_count=corpus_count or 0
        )

    @changes
    def _take_words(
        self, words: _core.Vocabulary, min_count: int, update: bool, sentences: int, **facts: Any
    ) -> None:
        if self._preset and not update:
            shape = _core.CorpusShape(words.counts(), sentences)
            vars(self).update(self._preset.adapt(self._settings(), shape))
        self._install(words, min_count, update)
        vars(self).update(facts)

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
            encoded.select(selection, source.name) if encoded else team.build(source, selection)
        )
        totals = team.totals(corpus)
        facts: dict[str, Any] = {
            "corpus_count": max(totals.sentences, words.line_ends),
            "corpus_total_words": totals.tokens,
        }
        if self.hs and not update:
            facts["_tree_places"] = team.leaders(corpus.first_places(len(words)))
        self._take_words(words, min_count, update, totals.sentences, **facts)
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
            raise ValueError("the encoded corpus has other words than the model: train on its text")
        return encoded.ids if encoded else team.encode(source, self.wv.key_to_index)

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
        odds /= odds.sum()
        return [(self.wv.index_to_key[row], float(odds[row])) for row in top(odds, topn)]

"""Recommender: what a person will want next, from vectors, counted pairs and tags."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from zipfvec._errors import NothingToTrainError
from zipfvec._types import Key, Sentences
from zipfvec.corpus import Corpus
from zipfvec.corpus.ids import respelt
from zipfvec.corpus.raw_text import each_text
from zipfvec.io.model_file import Stored
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.word2vec import Word2Vec
from zipfvec.recommending import items, tuning
from zipfvec.recommending.histories import Histories, rows_of
from zipfvec.recommending.log import Log, ids_of
from zipfvec.recommending.scoring import Blend, Scorer
from zipfvec.training.progress import logger
from zipfvec.vectors import checks, description
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.declared import held_by
from zipfvec.vectors.lookup import KEY_TYPES, key_list
from zipfvec.vectors.weights import Weights

_HISTORIES_AT_ONCE = 1 << 13
_LARGE_LOG = 2_000_000
"""Events. From here on, one trial is all that is worth its time."""
_REHEARSED = 12
"""An update also trains on this many earlier events for each new one, or it would forget them."""
_DECAYS = (0.04, 0.01, 0.1, 0.0025)
"""The first two are tried, and then the one beyond the better."""


def _settings_for(log: Log) -> dict[str, Any]:
    events, is_large = log.corpus.tokens, log.corpus.tokens > _LARGE_LOG
    return {
        "vector_size": 128 if len(log.corpus.vocabulary) < 500_000 else 64,
        "negative": 10 if is_large else 32,
        "epochs": int(np.clip(4_000_000 // events, 2 if events > 10 * _LARGE_LOG else 5, 20)),
        "window": 8,
        "left_only": int(log.ordered),
        "recency": 0.7 if log.ordered else 1.0,
        "weight_decay": _DECAYS[1 if is_large else 0],
        "alpha": 0.2,
        "shrink_windows": 0,
        "sample": 0,
        "min_count": 1,
        "noise": "power:0.5",
    }


def _trained(corpus: Corpus, tags: Mapping[Key, Any], settings: dict[str, Any]) -> Word2Vec:
    model = Word2Vec(corpus, **settings)
    rows = np.array([*(model.weights.rows.get(key, -2) for key in corpus.keys), -1], np.int32)
    ids = rows[ids_of(corpus)]
    items.take(model.weights, ids[ids > -2], model.workers)
    items.add(model.weights, tags)
    return model


class Recommender(Saveable):
    """Recommends the items that will follow a history. It tunes itself, and then trains.

    Parameters
    ----------
    sessions : iterable of lists of items, or Corpus
        Each person's items, the earliest first. An item is a string or an integer.
    tags : mapping of item to list of tags, optional
        Such as brands and categories. An item that is in no session is added by its tags.
    ordered : bool
        False for baskets, whose items have no order.
    **settings
        Arguments of `Word2Vec`. Those that are given are not tuned.

    Attributes
    ----------
    held_out : dict of str to float
        Hit rates at 10 on the last items that tuning held out: of the ``"recommender"``, of
        ``"counting pairs"`` and of the ``"commonest items"``. Empty for a tiny log.
    blend : dict of str to float
        The weight of each term of the score.
    model : Word2Vec
        The model of the vectors, with the settings that were chosen.

    Raises
    ------
    ValueError
        If the sessions have fewer than two items, or a setting is out of range.
    """

    KIND = "Recommender"
    LOADS = (KIND,)
    _OWN = ("blend", "held_out", "ordered")

    def __init__(
        self,
        sessions: Sentences | Corpus,
        tags: Mapping[Key, Iterable[Any]] | None = None,
        *,
        ordered: bool = True,
        **settings: Any,
    ) -> None:
        checked, tags = Word2Vec(**settings), dict(tags or {})
        if not (checked.negative or checked.nce) or checked.add_context or checked.position_weights:
            raise ValueError(
                "a Recommender needs noise words, and no added context or position weights"
            )
        log = Log(sessions, ordered, checked.seed)
        chosen = _settings_for(log)
        if checked.sg:
            chosen |= {"recency": 1.0, "alpha": 0.05}
        if "ns_exponent" in settings:
            del chosen["noise"]
        self.ordered, self.blend = log.ordered, tuning.prior(log.has_repeats)
        self.held_out: dict[str, float] = {}
        tunes = "weight_decay" not in settings and log.corpus.tokens <= _LARGE_LOG
        chosen = self._tune(log, tags, chosen | settings, tunes)
        logger.info("training on all sessions")
        self.model = _trained(log.corpus, tags, chosen)

    def _tune(
        self, log: Log, tags: Mapping[Key, Any], settings: dict[str, Any], tunes: bool
    ) -> dict[str, Any]:
        """Sets ``blend`` and ``held_out``, and returns the best settings."""
        rest, asked = log.split()
        try:
            corpus = replace(Corpus.read(rest if asked else [], min_count=1), tokenizer=str.split)
        except NothingToTrainError:
            return settings
        results: dict[float, tuple[float, Blend, float]] = {}

        def trial(decay: float) -> None:
            model = _trained(corpus, tags, settings | {"weight_decay": decay})
            rows, scorer = model.weights.rows, Scorer.of(model.weights, model.workers)
            answers = np.array([rows.get(session[-1], -1) for session in asked])
            histories = Histories.of((session[:-1] for session in asked), rows)
            questions = tuning.Questions(histories, answers, log.has_repeats)
            if not results:
                self.held_out = questions.baselines(scorer)
                self.blend = questions.fitted(scorer, self.blend)
            ranks = questions.ranks(scorer, blend := questions.fitted(scorer, self.blend))
            results[decay] = tuning.merit(ranks), blend, tuning.hit_rate(ranks)
            logger.info(
                "weight_decay %g finds %.1f%% of held-out items", decay, 100 * results[decay][2]
            )

        trial(settings["weight_decay"])
        if tunes:
            trial(_DECAYS[1])
            trial(_DECAYS[2 if results[_DECAYS[0]][0] > results[_DECAYS[1]][0] else 3])
        best = max(results, key=lambda decay: results[decay][0])
        _, self.blend, found = results[best]
        self.held_out = {"recommender": found} | self.held_out
        logger.info(
            "held-out hit rates: %s", ", ".join(f"{n} {r:.1%}" for n, r in self.held_out.items())
        )
        return settings | {"weight_decay": best}

    def __repr__(self) -> str:
        return f"Recommender<{len(self.wv)} items>"

    @property
    def wv(self) -> KeyedVectors:
        """The items' vectors, for finding similar items."""
        return self.model.wv

    @property
    def weights(self) -> Weights:
        """The owner of the keys and tables."""
        return self.model.weights

    def recommend(
        self, history: Iterable[Key], topn: int = 10, candidates: Iterable[Key] | None = None
    ) -> list[tuple[Key, float]]:
        """Rank the items that may come next.

        Parameters
        ----------
        history : list of items
            The earliest first. Unknown items are passed over. Without a known one, the answer is
            the commonest items.
        topn : int
            How many to give, at most.
        candidates : iterable of items, optional
            The only items to choose from, such as those in stock.

        Returns
        -------
        list of (item, float)
            The best first. Scores compare items within one answer.
        """
        return self.recommend_batch([history], topn, candidates)[0]

    @query
    def recommend_batch(
        self,
        histories: Iterable[Iterable[Key]],
        topn: int = 10,
        candidates: Iterable[Key] | None = None,
    ) -> list[list[tuple[Key, float]]]:
        """Call `recommend` for many histories, on all cores."""
        if topn < 0:
            raise ValueError(f"topn must not be negative, not {topn}")
        scorer = Scorer.of(self.weights, self.model.workers)
        keys, rows, allowed = self.weights.keys, self.weights.rows, None
        if candidates is not None:
            (allowed := np.zeros(len(keys), bool))[rows_of(candidates, rows)] = True
        remaining, lists = each_text(histories), []
        while batch := Histories.of(islice(remaining, _HISTORIES_AT_ONCE), rows):
            found, scores = scorer.best(batch, self.blend, topn, allowed)
            if (is_empty := batch.lengths == 0).any():
                commonest = scorer.best(Histories.of([[]], rows), {"count": 1}, topn, allowed)
                found[is_empty], scores[is_empty] = commonest
            lists += [
                [(keys[row], score) for row, score in zip(*best, strict=True) if row >= 0]
                for best in zip(found.tolist(), scores.tolist(), strict=True)
            ]
        return lists

    @changes
    def add_items(self, tags: Mapping[Key, Iterable[Any]]) -> None:
        """Add items that nobody has bought yet, with their tags, or give known items other tags."""
        items.add(self.weights, tags)

    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Retire items. An unknown one raises `KeyError`, and nothing is removed then."""
        self.model.remove_keys(keys)

    @changes
    def update(self, sessions: Sentences | Corpus) -> None:
        """Learn from further sessions, such as a day's. New items are added, and counts add up."""
        model, weights = self.model, self.weights
        random, rows = np.random.default_rng(model.train_count), weights.rows
        sessions = list(each_text(sessions))
        if any(isinstance(each, KEY_TYPES) for each in sessions):
            raise TypeError("each session must be a list of items: for one session, pass [items]")
        sessions = [[respelt(item, rows) for item in key_list(each)] for each in sessions]
        if not self.ordered:
            sessions = [[each[at] for at in random.permutation(len(each))] for each in sessions]
        if not any(sessions):
            return
        counts, known = Counter(chain.from_iterable(sessions)), len(self.wv)
        model.build_vocab_from_freq(counts, update=True)
        items.start(weights, np.arange(len(weights)) >= known)
        mixed = sessions + items.recalled(weights, _REHEARSED * counts.total(), random)
        mixed = [mixed[at] for at in random.permutation(len(mixed))]
        model.train(mixed, epochs=1 + model.epochs // 2, start_alpha=model.alpha / 4)
        ids = [row for each in sessions for row in (*rows_of(each, weights.rows), -1)]
        items.take(weights, np.array(ids, np.int32), model.workers)

    @copies
    def __getstate__(self) -> Stored:
        stored, own = self.model.__getstate__(), {name: vars(self)[name] for name in self._OWN}
        state, tensors = description.of_tables(self.weights, self.weights.names(self.KIND))
        added = {n: v for n, v in vars(self).items() if n not in (*self._OWN, "model")}
        state |= {"recommender": own, "added": added}
        return Stored(self.KIND, stored.state | state, {**stored.tensors, **tensors})

    def _restore(self, stored: Stored) -> None:
        state = stored.state
        self.model = Word2Vec.restored(Stored("Word2Vec", state | {"added": {}}, stored.tensors))
        vars(self).update({name: state["recommender"][name] for name in self._OWN})
        description.restore_tables(self.weights, stored, held_by(self.weights, self.KIND))

    def _require_fit(self) -> None:
        checks.require_tables(self.weights)
        items.require_fit(self.weights)

    def _require_storable(self) -> None:
        checks.require_whole(self.weights, self.weights.names())

"""Recommender: what a person will want next, from vectors, counted pairs and tags."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from zipfvec._types import Array, Floats, Key, Sentences
from zipfvec._warnings import warn
from zipfvec.corpus import Corpus
from zipfvec.evaluation.rates import Rate
from zipfvec.evaluation.recommendations import NextItemResult, judged
from zipfvec.io.model_file import Stored
from zipfvec.io.saving import added_to
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.shop_training import ShopTraining
from zipfvec.models.word2vec import Word2Vec
from zipfvec.recommending import given, items, rehearsal, tuning
from zipfvec.recommending.histories import rows_of
from zipfvec.recommending.lists import reasons, recommended
from zipfvec.recommending.log import Log
from zipfvec.recommending.scoring import has_fitted_repeats, offers_repeats
from zipfvec.recommending.similar import Likeness
from zipfvec.vectors import checks, description
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.declared import held_by
from zipfvec.vectors.queries import Neighbours, ranked
from zipfvec.vectors.weights import Weights

_REHEARSED = 12
"""For each new event, an update also trains on this many earlier ones, or steps of walks."""
_RATES = ("held_out", "next_visit")


class Recommender(Saveable):
    """Recommends the items that will follow a history. It tunes itself, and then trains.

    Parameters
    ----------
    sessions : iterable of lists of items, or Corpus
        Each person's items, the earliest first. An item is a string or an integer.
    tags : mapping of item to list of tags, optional
        Such as brands and categories. An item that is in no session is added by its tags. A pandas
        Series will do, or a table with a column of items and one of tags.
    ordered : bool
        False for baskets, whose items have no order.
    repeats : bool, optional
        Whether to offer people items that they have had. By default, only if they come back to
        items in these sessions.
    **settings
        Arguments of `Word2Vec`. Those that are given are not tuned.

    Attributes
    ----------
    held_out : dict of str to float
        Hit rates at 10 on last items that chose nothing: of the ``"recommender"``, of
        ``"counting pairs"`` and of the ``"commonest items"``. Each has an ``interval``. Empty for
        a tiny log.
    next_visit : dict of str to float
        The same, for the first item of a person's last visit. Empty unless the sessions came from
        `Corpus.from_events` with times.
    retired : list of str
        The items that `remove_keys` took out, which updates pass over.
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
    _OWN = ("blend", "rivals", "ordered", "retired", "end", *_RATES)

    def __init__(
        self,
        sessions: Sentences | Corpus,
        tags: Mapping[Key, Iterable[Any]] | None = None,
        *,
        ordered: bool = True,
        repeats: bool | None = None,
        **settings: Any,
    ) -> None:
        checked, tags = Word2Vec(**settings), given.tags_in(tags)
        if not (checked.negative or checked.nce) or checked.add_context or checked.position_weights:
            raise ValueError(
                "a Recommender needs noise words, and no added context or position weights"
            )
        if repeats not in (None, False, True):
            raise ValueError(f"repeats must be True, False or None, not {repeats!r:.60}")
        log = Log(sessions, ordered, checked.seed)
        given.require_known(tags, log.corpus.keys)
        done = ShopTraining(log, tags, repeats, settings)
        self.model, self.blend, self.rivals = done.model, done.blend, done.rivals
        self.held_out, self.next_visit = done.held_out, done.next_visit
        self.ordered, self.end, self.retired = ordered, log.end, list[str]()

    def __repr__(self) -> str:
        return f"Recommender<{len(self.wv)} items>"

    @property
    def wv(self) -> KeyedVectors:
        """The items' vectors. `similar_items` knows more than their cosines do."""
        return self.model.wv

    @property
    def weights(self) -> Weights:
        """The owner of the keys and tables."""
        return self.model.weights

    @property
    def repeats(self) -> bool:
        """Whether people are offered items that they have had."""
        return offers_repeats(self.blend)

    def recommend(
        self,
        history: Iterable[Key],
        topn: int = 10,
        candidates: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> Neighbours:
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
        exclude : iterable of items, optional
            Items to leave out, such as those in the basket.

        Returns
        -------
        list of (item, float)
            The best first. Scores compare items within one answer.
        """
        return self.recommend_batch([given.items_in(history)], topn, candidates, exclude)[0]

    @query
    def recommend_batch(
        self,
        histories: Iterable[Iterable[Key]],
        topn: int = 10,
        candidates: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> list[Neighbours]:
        """Call `recommend` for many histories, on all cores.

        Ten or more histories or candidates without one known item raise `ValueError`.
        """
        choice = candidates, exclude
        return recommended(self.weights, self.blend, histories, topn, *choice, self.model.workers)

    def explain(self, history: Iterable[Key], item: Key) -> Neighbours:
        """Name the earlier items that speak for an item, the strongest first.

        Each has its share of all that the history adds to the item's score, so the shares sum to 1.
        The list is empty if only the item's popularity speaks for it. An unknown ``item`` raises
        `KeyError`.
        """
        return self.explain_all(history, [item])[0]

    @query
    def explain_all(self, history: Iterable[Key], items: Iterable[Key]) -> list[Neighbours]:
        """Call `explain` for several items, in little more than the time of one."""
        return reasons(self.weights, self.blend, history, self._rows(items), self.model.workers)

    @query
    def similar_items(self, item: Key, topn: int = 10) -> Neighbours:
        """Rank the items to show beside this one. An unknown one raises `KeyError`.

        A score is a mean of cosines: of the two items' buyers, of how near they stand in sessions,
        of their vectors and of their tags.
        """
        return ranked(self.weights, *self.neighbours([item], topn))[0]

    @query
    def neighbours(self, items: Iterable[Key], topn: int = 10) -> tuple[Array, Floats]:
        """Call `similar_items` on all cores. It gives the answers' rows in ``wv``, and scores."""
        if topn < 0:
            raise ValueError(f"topn must not be negative, not {topn}")
        return Likeness.of(self.weights).best(self._rows(items), topn, self.model.workers)

    def _rows(self, items: Iterable[Key]) -> Array:
        rows, listed = self.weights.rows, given.items_in(items)
        for unknown in (item for item in listed if not rows_of([item], rows)):
            raise KeyError(f"Key {unknown!r} not present")
        return np.array(rows_of(listed, rows), np.int64)

    @query
    def evaluate(self, sessions: Sentences | Corpus, topn: int = 10) -> dict[str, NextItemResult]:
        """Call `evaluation.next_item` for the recommender, and for the rivals of ``held_out``."""
        asked, blends = list(given.sessions_in(sessions)), {"recommender": self.blend} | self.rivals
        recommend = partial(recommended, self.weights, topn=topn, workers=self.model.workers)
        return {name: judged(asked, self.wv, partial(recommend, b)) for name, b in blends.items()}

    @changes
    def add_items(self, tags: Mapping[Key, Iterable[Any]]) -> None:
        """Add new or retired items, with their tags, or give known items other tags."""
        names = set(map(str, listed := given.tags_in(tags)))
        self.retired = [name for name in self.retired if name not in names]
        items.add(self.weights, listed)

    @changes
    def remove_keys(self, keys: Key | Iterable[Key]) -> None:
        """Retire items, until `add_items` names them again.

        One that the model never had raises `KeyError`, and nothing is removed then.
        """
        retired = set(self.retired)
        rows = self._rows(key for key in given.items_in(keys) if str(key) not in retired)
        leaving = [self.weights.keys[row] for row in np.unique(rows)]
        self.model.remove_keys(leaving)
        self.retired = [*self.retired, *map(str, leaving)]

    @changes
    def update(
        self, sessions: Sentences | Corpus, earlier: Sentences | Corpus | None = None
    ) -> None:
        """Learn from further sessions, such as a day's. New items are added, and counts add up.

        So that it does not forget, the model also trains on walks along its counted pairs. Some of
        the ``earlier`` sessions, which it has counted already, serve a little better. If both are
        event logs, and one ends before the other, each person's new items are joined to their last.
        The new sessions first test the model, and move `blend` towards what would have served them.
        """
        model, weights, retired = self.model, self.weights, set(self.retired)
        random, timing = np.random.default_rng(model.train_count), getattr(sessions, "timing", None)

        def spelt(lists: Any) -> list[list[Key]]:
            return self._as_trained(given.spelt_sessions(lists, weights.rows, retired), random)

        new = spelt(sessions)
        pasts = [
            [i for i in past if i in weights.rows] for past in spelt(given.pasts(sessions, earlier))
        ]
        pasts = pasts or [[]] * len(new)
        if not self.repeats:
            new = [
                [i for i in own if i not in had]
                for own, had in zip(new, map(set, pasts), strict=True)
            ]
        if not (counts := Counter(chain.from_iterable(new))):
            return
        if timing and self.end is not None and timing.start <= self.end:
            warn("these events begin before the model's latest, so some may now count twice")
        most = _REHEARSED * counts.total()
        old = (
            rehearsal.walked(weights, most, random)
            if earlier is None
            else spelt(rehearsal.recalled(earlier, most, random))
        )
        joined = [(past, own) for past, own in zip(pasts, new, strict=True) if own]
        blend = tuning.refitted(
            self.blend, [past + own for past, own in joined], weights, model.workers
        )
        known = len(weights)
        model.build_vocab_from_freq(counts, update=True)
        items.start(weights, np.arange(len(weights)) >= known)
        mixed = [past[-model.window :] + own for past, own in joined] + old
        random.shuffle(mixed)
        model.train(mixed, epochs=1 + model.epochs // 2, start_alpha=model.alpha / 5)
        items.take_sessions(weights, joined, model.workers)
        self.blend = blend
        if timing:
            self.end = timing.end if self.end is None else max(self.end, timing.end)

    def _as_trained(self, sessions: list[list[Key]], random: np.random.Generator) -> Any:
        if not has_fitted_repeats(self.blend):
            sessions = [list(dict.fromkeys(each)) for each in sessions]
        for each in () if self.ordered else sessions:
            random.shuffle(each)
        return sessions

    @changes
    def forget_sessions(self) -> None:
        """Drop the sessions that a file of an earlier release holds. No answer changes."""
        self.weights.put({"remembered": None})

    @copies
    def __getstate__(self) -> Stored:
        stored, own = self.model.__getstate__(), {name: vars(self)[name] for name in self._OWN}
        state, tensors = description.of_tables(self.weights, self.weights.names(self.KIND))
        own["questions"] = {n: r.questions for n in _RATES for r in own[n].values()}
        own |= {n: {name: float(rate) for name, rate in own[n].items()} for n in _RATES}
        state |= {"recommender": own, "added": added_to(self, (*self._OWN, "model"))}
        return Stored(self.KIND, stored.state | state, {**stored.tensors, **tensors})

    def _restore(self, stored: Stored) -> None:
        state = stored.state
        self.model = Word2Vec.restored(Stored("Word2Vec", state | {"added": {}}, stored.tensors))
        vars(self).update({name: state["recommender"][name] for name in self._OWN})
        for kind in _RATES:
            count = state["recommender"]["questions"].get(kind, 0)
            vars(self)[kind] = {name: Rate(rate, count) for name, rate in vars(self)[kind].items()}
        description.restore_tables(self.weights, stored, held_by(self.weights, self.KIND))

    def _require_fit(self) -> None:
        checks.require_tables(self.weights)
        items.require_fit(self.weights)

    def _require_storable(self) -> None:
        checks.require_whole(self.weights, self.weights.names())

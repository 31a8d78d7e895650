"""A shop's sessions, and the items that are held out of them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Key
from zipfvec.corpus import Corpus
from zipfvec.corpus.numbered import Numbered
from zipfvec.recommending.given import corpus_of
from zipfvec.recommending.tuning import most_questions

_RARE_RETURNS, _RARE_ECHOES = 0.02, 0.1
"""Below these rates, coming back to an item, or having it twice in a row, is a fault of the log."""


def ids_of(corpus: Corpus) -> Array:
    """With -1 after each session."""
    return corpus.ids.read(0, len(corpus.ids)).view(np.int32)


class Split(NamedTuple):
    """Each list has sessions of other people, up to an item that ``rest`` lacks."""

    rest: Corpus
    to_fit: list[list[Key]]
    to_choose: list[list[Key]]
    to_report: list[list[Key]]
    next_visits: list[list[Key]]
    """Those to report, up to the first item of their last visit."""


class Log:
    def __init__(self, sessions: Any, ordered: bool, seed: int) -> None:
        self._random, self.ordered = np.random.default_rng(seed), ordered
        self._hold(corpus := corpus_of(sessions))
        self.end, ids = corpus.timing and corpus.timing.end, self._ids
        visits = (ordered and corpus.timing and corpus.timing.last_visits) or self._lengths
        self._earlier = self._lengths - visits
        """Each session's items before its last visit."""
        repeats = _core.repeats_in(ids)
        echoes = self._rate(np.append(False, ids[1:] == ids[:-1]))
        self.repeat_rate = self._rate(repeats)
        self.has_repeats = self.repeat_rate - echoes >= _RARE_RETURNS or echoes >= _RARE_ECHOES
        if not self.has_repeats and repeats.any():
            dropped = np.flatnonzero(repeats)
            self._earlier -= dropped.searchsorted(
                self._starts + self._earlier
            ) - dropped.searchsorted(self._starts)
            self._hold(self._corpus_of(ids[~repeats]))
        if not ordered:
            places = np.cumsum(self._ids < 0) + self._random.uniform(0.1, 0.9, len(self._ids)) * (
                self._ids >= 0
            )
            self._hold(self._corpus_of(self._ids[places.argsort()]))

    def _hold(self, corpus: Corpus) -> None:
        self.corpus = replace(corpus, min_count=1, tokenizer=str.split)
        self._ids, self._keys = ids_of(corpus), np.fromiter(corpus.keys, object)
        ends = np.flatnonzero(self._ids < 0)
        self._starts = np.append(0, ends[:-1] + 1)
        self._lengths = ends - self._starts

    def _corpus_of(self, ids: Array) -> Corpus:
        numbered: Any = Numbered(self.corpus.vocabulary, ids.view(np.uint32))
        return replace(Corpus.read(numbered, min_count=1), tokenizer=str.split)

    def _rate(self, marks: Array) -> float:
        """Each session counts alike, so that no few of them decide."""
        owners = self._starts.searchsorted(np.flatnonzero(marks), "right") - 1
        return float(np.sum(1 / (self._lengths[owners] - 1)) / max(np.sum(self._lengths > 1), 1))

    def _sessions(self, numbers: Array, lengths: Array) -> list[list[Key]]:
        spans = zip(self._starts[numbers], lengths[numbers], strict=True)
        return [self._keys[self._ids[start : start + length]].tolist() for start, length in spans]

    def split(self) -> Split:
        """Raises NothingToTrainError if too little is left."""
        lengths = self._lengths
        eligible, most = np.flatnonzero(lengths > 1), most_questions(len(self._keys))
        if 4 * np.sum(lengths == 2) > len(eligible):  # They teach nothing without their last items.
            most = min(most, len(eligible) // 2)
        chosen = self._random.permutation(eligible)[:most]
        parts = np.split(chosen, [3 * len(chosen) // 10, 13 * len(chosen) // 20])
        visitors = parts[2][(self._earlier[parts[2]] > 0) & (self._earlier < lengths)[parts[2]]]
        is_kept = np.ones(len(self._ids), bool)
        is_kept[(self._starts + lengths - 1)[chosen]] = False
        for n in visitors:
            is_kept[self._starts[n] + self._earlier[n] : self._starts[n] + lengths[n]] = False
        to_fit, to_choose, to_report = (self._sessions(part, lengths) for part in parts)
        visits = self._sessions(visitors, self._earlier + 1)
        return Split(self._corpus_of(self._ids[is_kept]), to_fit, to_choose, to_report, visits)

"""A run's text from epoch to epoch: read again if it changes, and kept as ids if it does not."""

import zlib
from collections.abc import Callable

import numpy as np

from zipfvec import _core
from zipfvec.corpus.encoded import Corpus
from zipfvec.corpus.inputs import Input
from zipfvec.corpus.vocabulary import Builder
from zipfvec.io.fingerprint import fingerprint
from zipfvec.io.paths import stamp_of


def _stamp(source: Input, has_callbacks: bool) -> object:
    """What changes when the text does, or None if only reading it can tell."""
    sentences = source.sentences
    if source.files is not None:
        return list(map(stamp_of, source.files))
    if isinstance(sentences, Corpus):
        return ()
    if type(sentences) not in (list, tuple, np.ndarray):
        return None
    if not has_callbacks:  # No other code of the user's runs between epochs.
        return ()
    if isinstance(sentences, np.ndarray) and sentences.dtype != object:
        return zlib.crc32(np.ascontiguousarray(sentences).data)
    return hash(tuple(map(hash, map(tuple, sentences))))


class Feed:
    """An iterable is taken to repeat itself once two passes agree, unless a callback could act."""

    def __init__(
        self,
        source: Input,
        corpus: _core.Corpus,
        encode: Callable[[Input], _core.Corpus],
        builder: Builder,
    ) -> None:
        self.corpus = corpus
        self._source, self._encode, self._builder = source, encode, builder
        self._has_callbacks = self._is_used = False
        self._repeats: bool | None = None
        self._stamp: object = None

    def begin(self, has_callbacks: bool) -> None:
        self._has_callbacks = has_callbacks
        self._stamp = _stamp(self._source, has_callbacks)

    def next_epoch(self) -> _core.Corpus:
        stamp = _stamp(self._source, self._has_callbacks)
        if stamp is None:
            is_stale = self._is_used and (self._has_callbacks or not self._repeats)
        else:  # A file that has gone is better trained from its ids than not at all.
            is_stale = stamp != self._stamp and not (isinstance(stamp, list) and None in stamp)
        self._stamp, self._is_used = stamp, True
        if self._builder.any(is_stale):
            self._read_again()
        return self.corpus

    @property
    def may_vary(self) -> bool:
        return self._stamp is None and not self._repeats

    def varies(self) -> bool:
        """Whether two passes differ. Finding out may take one."""
        if self._builder.any(self.may_vary):
            self._read_again()
        return self._builder.any(self.may_vary)

    def _read_again(self) -> None:
        fresh = self._encode(self._source)
        if self._builder.totals(fresh).tokens == 0:  # An iterator that is spent.
            fresh = self.corpus
        if self._repeats is None:
            self._repeats = fresh is self.corpus or fingerprint(fresh) == fingerprint(self.corpus)
        self.corpus = fresh

"""Sentences from text files, as in gensim. Training reads their files directly, in parallel."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from zipfvec._types import Location, Paths
from zipfvec.io.paths import expand, is_open, name_of
from zipfvec.io.reading import read_lines

MAX_WORDS_IN_BATCH = 10_000

split = re.compile(r"[^ \t\n\r\v\f]+").findall
"""A line's tokens. Only ASCII white space separates them."""


class LineSentence:
    """The sentences of a text file, one on each line.

    Parameters
    ----------
    source
        Paths, plain or compressed, or an open file.
    max_sentence_length
        Iterating cuts lines at this many tokens.
    limit
        Read only this many lines of each file.
    encoding
        The text's encoding, if it is not UTF-8.
    """

    def __init__(
        self,
        source: Paths,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        self.encoding = encoding

    def whole_files(self) -> list[str] | None:
        """The files, if reading them whole gives the same sentences as iterating."""
        source: Any = self.source
        customised = type(self).__iter__ is not LineSentence.__iter__
        cut = self.limit is not None or self.max_sentence_length != MAX_WORDS_IN_BATCH
        return None if customised or cut or is_open(source) else expand(source)

    def _lines(self) -> Iterable[str]:
        source: Any = self.source
        if is_open(source) and source.seekable():
            source.seek(0)
        files = (islice(read_lines(file, self.encoding), self.limit) for file in expand(source))
        return chain.from_iterable(files)

    def __iter__(self) -> Iterator[list[str]]:
        for line in self._lines():
            tokens = split(line)
            for start in range(0, len(tokens), self.max_sentence_length):
                yield tokens[start : start + self.max_sentence_length]


class PathLineSentences(LineSentence):
    """The sentences of every file in a folder, in order of name.

    It takes `LineSentence`'s arguments.
    """

    @property
    def input_files(self) -> list[str]:
        """The files that are read."""
        source: Any = self.source
        return expand(source)


class Text8Corpus(LineSentence):
    """The sentences of a corpus that is one long line, such as text8. Iterating cuts it."""

    def __init__(self, fname: Location, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        super().__init__(fname, max_sentence_length)
        self.fname = name_of(fname)

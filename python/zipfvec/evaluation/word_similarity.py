"""Word similarity: how well cosines follow people's ratings."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from zipfvec._types import Doubles, Location
from zipfvec.evaluation.layouts import (
    Row,
    Text,
    drop_row_numbers,
    number,
    pick,
    read_rows,
    split_header,
)
from zipfvec.evaluation.lookup import Lookup
from zipfvec.evaluation.scores import Z_95, figures_of
from zipfvec.vectors.access import query
from zipfvec.vectors.search import bounded

_FIRST = ("word1", "w1", "worda", "term1", "first")
_SECOND = ("word2", "w2", "wordb", "term2", "second")
_SCORE = "simlex999 similarity score humanmean sim rating gold relatedness mean"
_PART_OF_SPEECH = re.compile(r"-[nvja]$", re.IGNORECASE)


def _ranks(values: Doubles) -> Doubles:
    """Equal values share the mean of their ranks."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[which]


def _correlation(a: Doubles, b: Doubles) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 1 and a.std() and b.std() else math.nan


@dataclass(frozen=True)
class SimilarityResult:
    """How well cosines follow people's ratings."""

    ratings: Doubles = field(repr=False)
    cosines: Doubles = field(repr=False)
    total: int
    """All pairs, those that were skipped for an unknown word included."""
    unseen: SimilarityResult | None = None
    """Of the skipped pairs, if sub-words can answer any."""

    @property
    def answered(self) -> int:
        """The pairs that were scored."""
        return len(self.ratings)

    @property
    def skipped(self) -> int:
        """The pairs that had an unknown word."""
        return self.total - self.answered

    @property
    def coverage(self) -> float:
        """The share of the pairs that were scored."""
        return self.answered / self.total

    @property
    def pearson(self) -> float:
        """Pearson's correlation."""
        return _correlation(self.ratings, self.cosines)

    @property
    def spearman(self) -> float:
        """Spearman's correlation."""
        return _correlation(_ranks(self.ratings), _ranks(self.cosines))

    def _fisher(self, correlation: float, variance: float) -> tuple[float, float]:
        if self.answered <= 3:
            return -1.0, 1.0
        centre = np.arctanh(np.clip(correlation, -1 + 1e-15, 1 - 1e-15))
        half = Z_95 * math.sqrt(variance / (self.answered - 3))
        return math.tanh(centre - half), math.tanh(centre + half)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ``pearson``, by Fisher's transformation."""
        return self._fisher(self.pearson, 1)

    @property
    def spearman_interval(self) -> tuple[float, float]:
        """The 95% interval of `spearman`."""
        variance = 1 + self.spearman**2 / 2  # Bonett and Wright's.
        return self._fisher(self.spearman, variance)

    def as_dict(self) -> dict[str, Any]:
        """Return the figures by name."""
        names = "pearson interval spearman spearman_interval coverage answered total"
        return figures_of(self, names.split())


def _is_header(row: Row) -> bool:
    has_no_score = all(number(field) is None for field in row.fields[:3])
    return row.column(*_FIRST) is not None and has_no_score


def _named_columns(header: Row, first: Row) -> list[int]:
    columns = [header.column(*names) for names in (_FIRST, _SECOND, _SCORE.split())]
    if columns[2] is None:
        cells = enumerate(zip(header.names, map(number, first.fields), strict=False))
        free = (
            (at, name) for at, (name, value) in cells if value is not None and at not in columns
        )
        numeric = [at for at, name in free if name not in ("", "id", "index")]
        columns[2] = numeric[0] if len(numeric) == 1 else None
    if None in columns:
        header.refuse("name the columns word1, word2 and score")
    return [column for column in columns if column is not None]


def read_pairs(source: Location | Text) -> list[tuple[str, str, float]]:
    """Without a header, a row is two words, and then the score as its first number."""
    path = Text.of(source)
    header, rows = split_header(read_rows(path), _is_header)
    if not rows:
        raise ValueError(f"{path} holds no word pairs")
    if header is not None:
        columns = _named_columns(header, rows[0])
    else:
        drop_row_numbers(rows, 3)
        numeric = [at for at, cell in enumerate(rows[0].fields[2:], 2) if number(cell) is not None]
        if not numeric:
            rows[0].refuse(
                "expected two words and a score, or a header with word1, word2 and score"
            )
        columns = [0, 1, numeric[0]]
    pairs = []
    for row in rows:
        first, second, text = pick(row, columns)
        score = number(text)
        if score is None:
            row.refuse(f"the score {text!r} is not a number")
        pairs.append((first, second, score))
    if all(_PART_OF_SPEECH.search(word) for pair in pairs for word in pair[:2]):  # As in MEN.
        return [(first[:-2], second[:-2], score) for first, second, score in pairs]
    return pairs


@query
def similarity(
    wv: Any,
    path: Location | Text,
    *,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
    unknown_as_zero: bool = False,
    encoding: str | None = None,
    separator: str | None = None,
) -> SimilarityResult:
    """Correlate the cosines of words with ratings, from a file with a pair and a rating a line.

    A pair with an unknown word is skipped and counted, or with ``unknown_as_zero`` gets the cosine
    0. The rest is as for `analogy`.
    """
    lookup = Lookup(wv, restrict_vocab, case_insensitive)
    pairs = read_pairs(Text.of(path, encoding, separator))
    rows = np.array([(lookup.row(first), lookup.row(second)) for first, second, _ in pairs])
    ratings, cosines = np.array([score for _, _, score in pairs]), np.zeros(len(pairs))
    known: Any = (rows >= 0).all(axis=1)
    scored = known | lookup.infers
    answered = list(compress(pairs, scored.tolist()))
    firsts = lookup.units(first for first, _, _ in answered)
    cosines[scored] = bounded((firsts * lookup.units(second for _, second, _ in answered)).sum(1))
    used, inferred = known | unknown_as_zero, scored & ~known
    unseen = SimilarityResult(ratings[inferred], cosines[inferred], int(inferred.sum()))
    return SimilarityResult(
        ratings[used], (cosines * known)[used], len(pairs), unseen if unseen.total else None
    )

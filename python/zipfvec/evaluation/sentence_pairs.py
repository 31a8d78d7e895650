"""Sentence similarity: how well the cosines of embedded sentences follow people's ratings."""

from typing import Any

import numpy as np

from zipfvec._types import Location
from zipfvec.evaluation.layouts import Row, Text, as_bytes, drop_row_numbers, number, split_header
from zipfvec.evaluation.word_similarity import SimilarityResult
from zipfvec.vectors.access import query
from zipfvec.vectors.embedding import Blanks
from zipfvec.vectors.search import bounded, unit

_COLUMNS = (
    ("sentence1", "text1", "sentencea", "s1"),
    ("sentence2", "text2", "sentenceb", "s2"),
    ("score", "similarityscore", "similarity", "relatednessscore", "label"),
)
_ORIGINAL_LAYOUT = (5, 6, 4)


def _columns(header: Row | None, rows: list[Row]) -> Any:
    if header is not None:
        named = [header.column(*names) for names in _COLUMNS]
        if None in named:
            header.refuse("name the columns sentence1, sentence2 and score")
        return named
    drop_row_numbers(rows, 3)
    first = rows[0].fields
    if len(first) >= 7:
        return _ORIGINAL_LAYOUT
    return (1, 2, 0) if number(first[0]) is not None and number(first[-1]) is None else (0, 1, 2)


def read_sentence_pairs(text: Text) -> list[tuple[str, str, float]]:
    """Two sentences and a score, under a header or none; or the STS benchmark's own layout."""
    dialect = text.dialect(text.lines)
    rows = text.rows(dialect.records(dialect.standard(as_bytes("\n".join(text.lines))), 1)[0])
    header, rows = split_header(rows, lambda row: row.column(*_COLUMNS[0]) is not None)
    if not rows:
        raise ValueError(f"{text} holds no sentence pairs")
    columns, pairs = _columns(header, rows), []
    for row in rows:
        first, second, rating = (row.fields[at] if at < len(row.fields) else "" for at in columns)
        score = number(rating)
        if score is None or not (first and second):
            row.refuse("expected two sentences and a score")
        pairs.append((first, second, score))
    return pairs


@query
def sentence_similarity(
    wv: Any,
    path: Location,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    **embedding: Any,
) -> SimilarityResult:
    """Correlate the cosines of embedded sentences with ratings, from a row for each pair.

    ``embedding`` has options of `KeyedVectors.embed`. A pair with an empty vector has the cosine 0.
    """
    wv = getattr(wv, "wv", wv)
    firsts, seconds, ratings = zip(
        *read_sentence_pairs(Text.of(path, encoding, separator)), strict=True
    )
    left, right = (
        unit(np.concatenate(list(wv.embed_in_batches(side, Blanks(), **embedding))))
        for side in (firsts, seconds)
    )
    cosines = bounded((left * right).sum(axis=1, dtype=float))
    return SimilarityResult(np.array(ratings), cosines, len(ratings))

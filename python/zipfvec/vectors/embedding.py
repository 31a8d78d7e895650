"""A vector for each text: the weighted mean of its words, whitened."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Doubles, Floats, Key
from zipfvec._warnings import warn
from zipfvec.corpus.markup import visible_text
from zipfvec.corpus.raw_text import raw_texts
from zipfvec.corpus.tokenizer import Tokenizer, keeping_whole, split_words, tokens_of
from zipfvec.corpus.vocabulary import index_of
from zipfvec.vectors.deferred import Table
from zipfvec.vectors.lookup import Lookup
from zipfvec.vectors.search import weighted_sums
from zipfvec.vectors.weights import Weights

WEIGHTS = ("semantic", "sif", "equal")
_SIF_SHARE = 1e-3
_ADDED_VARIANCE = 0.1
"""Of the mean variance. Without it, whitening would blow up directions that hold only noise."""
_TOKENS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1 << 14


@dataclass
class Blanks:
    """How many texts were embedded, and how many of them got the vector zero."""

    texts: int = 0
    empty: int = 0
    unknown: int = 0

    def __str__(self) -> str:
        return (
            f"{self.empty + self.unknown:,} of {self.texts:,} texts have the vector zero: "
            f"{self.empty:,} are empty, and {self.unknown:,} have no known word"
        )

    def warn(self) -> None:
        if self.empty or self.unknown:
            warn(str(self))


def _batches(texts: Iterable[Any], tokenizer: Tokenizer) -> Iterator[list[Any]]:
    batch, size = [], 0
    for text in texts:
        batch.append(tokens := tokens_of(text, tokenizer))
        size += 8 + len(tokens)
        if size >= _TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def word_shares(weights: Weights) -> Doubles:
    """Each word's share of the text. A vector file has no counts, so Zipf's law stands in."""
    counts = weights.attributes.get("count", np.zeros(0)).astype(float)
    if not counts.any() or np.array_equal(counts, np.arange(len(weights), 0, -1)):
        counts = 1 / np.arange(1, len(weights) + 1)
    return counts / counts.sum()


def _word_weights(weights: Weights, kind: str) -> Floats:
    """For each row, and last for an unseen word. In running text their mean is 1."""
    shares = np.append(word_shares(weights), 0)
    if kind == "semantic":  # The paper's log rank, from 2 so that every word counts.
        found = np.log(2 + np.argsort(np.argsort(-shares, kind="stable")))
    else:
        found = _SIF_SHARE / (_SIF_SHARE + shares) if kind == "sif" else np.ones(len(shares))
    return (found / (found @ shares or 1)).astype(np.float32)


def _whitening(weights: Weights) -> tuple[Floats, Floats]:
    """The centre and the matrix that whiten the words of running text (Yokoi et al. 2024)."""
    shares, size = word_shares(weights), weights.size
    centre, moments = np.zeros(size), np.zeros((size, size))
    for first in range(0, len(weights), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        rows = np.asarray(weights.scanned[block], float)
        centre += shares[block] @ rows
        moments += (rows.T * shares[block]) @ rows
    variances, axes = np.linalg.eigh(moments - np.outer(centre, centre))
    if not variances.mean() > 1e-12 * (centre @ centre):
        return np.zeros(size, np.float32), np.eye(size, dtype=np.float32)
    scales = (variances.clip(0) + _ADDED_VARIANCE * variances.mean()) ** -0.5
    return centre.astype(np.float32), ((axes * scales) @ axes.T).astype(np.float32)


def folded(weights: Weights) -> dict[str, Floats]:
    """Rows whose plain mean is what ``embed`` gives by default, and what `unfolded` needs."""
    (centre, matrix), scales = _whitening(weights), _word_weights(weights, WEIGHTS[0])[:-1]
    rows = (np.asarray(weights.scanned, np.float32) - centre) @ matrix
    rows *= scales[:, None]
    return {"embeddings": rows, "scales": scales, "centre": centre, "whitening": matrix}


def unfolded(parts: Mapping[str, Array]) -> Floats:
    undoing = np.linalg.inv(parts["whitening"].astype(float)).astype(np.float32)
    rows = parts["embeddings"] / parts["scales"][:, None] @ undoing + parts["centre"]
    return rows.astype(np.float32, copy=False)


def text_tokenizer(own: Tokenizer | None, known: Container[Any]) -> Tokenizer:
    """Without one of its own, a model keeps what it knows as written and tokenises the rest."""

    def split(text: str) -> list[str]:
        return [
            t
            for piece in visible_text(text).split()
            for t in ([piece] if piece in known else split_words(piece, known))
        ]

    return keeping_whole(own, known) or split


def spelt_rows(weights: Weights) -> Mapping[Any, int]:
    """Each key's row. In a text, an integer key is also known by its digits."""

    def with_digits() -> Mapping[Any, int]:
        digits = {str(key): row for row, key in enumerate(weights.keys) if isinstance(key, int)}
        return digits | weights.rows if digits else weights.rows

    return weights.cached("spelt rows", with_digits)


def _word_index(weights: Weights) -> tuple[_core.Vocabulary, Array]:
    """Several times as fast as the dictionary. An unknown word's id and row are -1."""
    rows = dict(spelt_rows(weights))
    return index_of(list(rows)), np.array([*rows.values(), -1])


def _sums(lookup: Lookup, batch: list[Any], word_weights: Floats) -> tuple[Floats, Array]:
    """Each text's weighted sum; and in two rows, its total weight and its known words."""
    words, rows_of_ids = lookup.weights.cached("words", lambda: _word_index(lookup.weights))
    rows = rows_of_ids[_core.ids_of_tokens(words, batch)]
    owners = np.repeat(np.arange(len(batch)), list(map(len, batch)))

    def summed(table: Table, places: Array, chosen: Array) -> tuple[Floats, Array]:
        weights, texts = word_weights[rows[chosen]], owners[chosen]
        counts = np.bincount(texts, minlength=len(batch))
        totals = np.array([np.bincount(texts, weights, len(batch)), counts], np.float32)
        return weighted_sums(table, places, weights, counts.cumsum()), totals

    sums, totals = summed(lookup.weights.scanned, rows[rows >= 0], rows >= 0)
    if lookup.weights.tokenizer is None and lookup.weights.ngrams is None:
        return sums, totals
    missing = list(compress(chain.from_iterable(batch), (rows < 0).tolist()))
    others: list[Key] = [token for token in dict.fromkeys(missing) if token in lookup]
    vectors, own_rows = lookup.vectors(others), lookup.rows(others)
    # A word of which no n-gram was trained is as unknown as one without sub-words.
    known = np.flatnonzero((own_rows >= 0) | vectors.any(axis=1)).tolist()
    numbers = {others[number]: number for number in known}
    places = np.array([numbers.get(token, -1) for token in missing], int)
    inferred, places = np.flatnonzero(rows < 0)[places >= 0], places[places >= 0]
    rows[inferred] = own_rows[places]
    more, more_totals = summed(vectors, places, inferred)
    return sums + more, totals + more_totals


def embed(
    lookup: Lookup, texts: Iterable[Any], blanks: Blanks, kind: str, whiten: bool
) -> Iterator[Floats]:
    """The texts' rows, a batch at a time. It counts into ``blanks``."""
    if kind not in WEIGHTS:
        raise ValueError(f"weights must be one of {', '.join(WEIGHTS)}, not {kind!r}")
    weights = lookup.weights
    seen, whitening = weights.attributes.get("count"), partial(_whitening, weights)
    word_weights = weights.cached(kind, lambda: _word_weights(weights, kind), seen)
    for batch in _batches(raw_texts(texts), text_tokenizer(weights.tokenizer, spelt_rows(weights))):
        sums, (totals, counts) = _sums(lookup, batch, word_weights)
        is_blank, empty = counts == 0, sum(not len(tokens) for tokens in batch)
        if whiten and len(weights):
            # Dividing by the count makes it a plain mean of rows, which other libraries can take.
            centre, matrix = weights.cached("whitening", whitening, weights.scanned, seen)
            sums, totals = (sums - totals[:, None] * centre) @ matrix, counts
        sums /= (totals + is_blank)[:, None]
        blanks.texts += len(batch)
        blanks.empty += empty
        blanks.unknown += int(is_blank.sum()) - empty
        yield sums

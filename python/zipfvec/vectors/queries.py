"""The arithmetic of gensim's similarity queries."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._extras import optional
from zipfvec._types import Array, Floats, Key
from zipfvec.vectors.lookup import Lookup, key_list
from zipfvec.vectors.search import cosines, nearest, unit, working_type
from zipfvec.vectors.weights import Weights

logger = logging.getLogger(__name__)

Neighbours: TypeAlias = list[tuple[Key, float]]


def _listed(lookup: Lookup, terms: Any) -> list[Any]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    return [terms] if is_vector or lookup.is_one_key(terms) else list(terms)


def mean_vector(
    lookup: Lookup, terms: Any, weights: ArrayLike | None, of_units: bool, ignore_missing: bool
) -> Floats:
    """The weighted mean of keys' vectors, and of any vectors among them."""
    if not (terms := key_list(terms)):
        raise ValueError("cannot compute mean with no input")
    shares = np.ones(len(terms)) if weights is None else np.asarray(weights)
    if len(shares) != len(terms):
        raise ValueError("keys and weights array must have same number of elements")
    mean, total, named, named_shares = np.zeros(lookup.weights.size), 0.0, [], []
    for term, share in zip(terms, shares.tolist(), strict=True):
        if isinstance(term, np.ndarray):
            mean += share * term.astype(float)
        elif ignore_missing and term not in lookup:
            continue
        else:
            named.append(term)
            named_shares.append(share)
        total += abs(share)
    vectors = lookup.vectors(named)
    mean += named_shares @ (unit(vectors.astype(float)) if of_units else vectors)
    return (mean / (total or 1)).astype(working_type(vectors))


def _rows_of(lookup: Lookup, terms: Iterable[Any]) -> set[int]:
    return {lookup.row(term, -1) for term in terms if not isinstance(term, np.ndarray)} - {-1}


def target(lookup: Lookup, positive: Any, negative: Any = None) -> tuple[Floats, set[int]]:
    """The unit vector that a query asks about, and the rows of the keys in it."""
    weighted = [
        term if isinstance(term, (tuple, list)) and not lookup.is_one_key(term) else (term, sign)
        for terms, sign in ((positive, 1.0), (negative, -1.0))
        for term in _listed(lookup, terms)
    ]
    weighted = [(token, weight) for term, weight in weighted for token in lookup.tokens_in(term)]
    terms, weights = [term for term, _ in weighted], [weight for _, weight in weighted]
    return unit(mean_vector(lookup, terms, weights, True, False)), _rows_of(lookup, terms)


def ranked(weights: Weights, rows: Array, scores: Floats) -> list[Neighbours]:
    """Each query's keys and scores. A row of -1 is no answer."""
    keys = weights.keys
    return [
        [(keys[row], score) for row, score in zip(*best, strict=True) if row >= 0]
        for best in zip(rows.tolist(), scores.tolist(), strict=True)
    ]


def nearest_keys(
    lookup: Lookup,
    queries: Array,
    excluded: Sequence[set[int]],
    topn: int,
    rows: slice,
    positives: int = 0,
) -> list[Neighbours]:
    weights = lookup.weights
    vectors = weights.scanned[: len(weights)]
    span, candidates, listed = range(*rows.indices(len(vectors))), vectors[rows], None
    if (unlisted := weights.get("unlisted")) is not None and unlisted.any():
        kept = np.flatnonzero(~unlisted[span.start : span.stop])
        if len(kept) > topn + max(map(len, excluded)):
            listed, name = kept, f"listed {rows}"
            candidates = weights.cached(name, lambda: vectors[span.start + kept], weights.scanned)
    barred = np.full((len(excluded), max(map(len, excluded))), -1)
    for line, own in zip(barred, excluded, strict=True):
        line[: len(own)] = [row - span.start for row in own]
    topn = max(min(topn, len(candidates)), 0)
    found, scores = nearest(
        candidates, queries, topn, excluded=barred, labels=listed, positives=positives
    )
    places = found if listed is None else listed[found]
    return ranked(weights, np.where(found < 0, -1, span.start + places), scores)


def nearest_to_each(lookup: Lookup, queries: list[Any], topn: int, rows: slice) -> list[Neighbours]:
    if not queries:
        return []
    vectors, excluded = zip(*(target(lookup, terms) for terms in queries), strict=True)
    return nearest_keys(lookup, np.array(vectors), excluded, topn, rows)


def cosmul(lookup: Lookup, positive: Any, negative: Any, topn: int | None, rows: slice) -> Any:
    positive, negative = _listed(lookup, positive), _listed(lookup, negative)
    if not positive:
        raise ValueError("cannot compute similarity with no input")
    terms, count = positive + negative, len(positive)
    units = np.array([t if isinstance(t, np.ndarray) else unit(lookup.vector(t)) for t in terms])
    if topn is not None:
        return nearest_keys(lookup, units[:, None], [_rows_of(lookup, terms)], topn, rows, count)[0]
    lengths, vectors = np.linalg.norm(units, axis=1, keepdims=True), lookup.weights.scanned[rows]
    shifted = (1 + lengths * [cosines(vectors, term) for term in unit(units)]) / 2
    return shifted[:count].prod(axis=0) / (shifted[count:].prod(axis=0) + 1e-6)


def centralities(lookup: Lookup, words: list[Key], of_units: bool) -> list[tuple[float, Key]]:
    known = [word for word in words if word in lookup]
    if len(known) < len(words):
        logger.warning("ignoring keys without vectors: %s", set(words) - set(known))
    if not known:
        raise ValueError("cannot select a word from an empty list")
    vectors = unit(lookup.vectors(known)) if of_units else lookup.vectors(known)
    centre = unit(vectors.mean(axis=0, dtype=float)).astype(working_type(vectors))
    return sorted(zip(vectors @ centre, known, strict=True), reverse=True)


def movers_distance(lookup: Lookup, documents: Iterable[Iterable[Key]], of_units: bool) -> float:
    transport, distance = optional("ot"), optional("scipy.spatial.distance")
    bags = [Counter(key for key in key_list(each) if key in lookup) for each in documents]
    if not all(bags):
        return math.inf
    shares = [np.fromiter(bag.values(), float) / bag.total() for bag in bags]
    points = [unit(lookup.vectors(bag)) if of_units else lookup.vectors(bag) for bag in bags]
    return float(transport.emd2(*shares, distance.cdist(*points)))

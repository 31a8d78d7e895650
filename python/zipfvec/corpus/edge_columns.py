"""Which columns of a table hold the edges' ends, and which their weights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product, zip_longest
from typing import Any, Literal, NamedTuple

import numpy as np

from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.io.headers import Name, matches, places_of, stem_of


def _pairs(text: str) -> set[tuple[str, ...]]:
    return {tuple(pair.split()) for pair in text.split(", ")}


_SURE_ENDS = _pairs(
    "source target, src dst, src dest, src tgt, src trg, source destination, follower followee, "
    "follower followed, follower following, citing cited, sender receiver, sender recipient, "
    "origin destination, origin dest, head tail, subject object"
)
_LIKELY_ENDS = _pairs("from to, start end, u v, parent child, left right")
"""These may also be times or traits, so they count only before the other columns."""
_WEIGHTS = re.compile(r"(edge)?weights?|combinedscore|w|score|strength|count|value")
_TIME = re.compile(r"(?:.* )?((?:date)?time|date|year|ts|timestamp|created|at|since)(?: \w{1,4})?")
_ROW_NUMBER = re.compile(r"|index|edge|unnamed0|indexlevel0")
_PEOPLE = re.compile(r"user|customer|visitor|client|author|student|actor")
_THINGS = re.compile(r"item|movie|film|product|book|song|track|artist|article|paper|business|tag")
_TRAITS = re.compile(r"rating|amount|cost|distance|length|price|n|freq\w*|label|type|sign")
_MOST_UNNAMED, _MOST_CHECKED = 4, 8
_NO_WEIGHTS = "weight=False or --unweighted"


class Wanted(NamedTuple):
    """What the user says of the columns. What is None is found from the table."""

    source: Name | None = None
    target: Name | None = None
    weight: Name | Literal[False] | None = None
    earlier: Wanted | None = None
    """The columns that a model was trained on. They serve where a table has them too."""

    @property
    def names(self) -> list[Name]:
        return [name for name in self[:3] if name is not None and name is not False]

    @property
    def any_weight(self) -> Name | Literal[False] | None:
        return self.earlier.weight if self.weight is None and self.earlier else self.weight

    def for_header(self, header: Sequence[Any]) -> Wanted:
        def has(name: Any) -> bool:
            is_place = str(name).isdecimal()
            return bool(matches(name, header)) and not (is_place and ends_in(header))

        source, target, weight, _ = self.earlier or Wanted()
        has_ends = self.source is None and source is not None and has(source) and has(target)
        has_weight = weight is False or (weight is not None and has(weight))
        return Wanted(
            *((source, target) if has_ends else self[:2]),
            weight if has_weight and self.weight is None else self.weight,
        )


class Roles(NamedTuple):
    ends: list[int]
    weights: list[int]
    """The places of columns that may have them."""
    reason: Literal["name", "place", "none"] = "name"
    """What speaks for that."""


def _words(name: Any) -> str:
    last = re.sub(r"^.*\.|(?<=\w):[a-z]+$", "", str(name))  # Neo4j writes weight:float.
    last = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", last)
    return re.sub(r"[\W_]+", " ", last.lower()).strip()


def _plain(name: Any) -> str:
    """Without what stands around a role, as in FromNodeId or links.source."""
    letters = _words(name).replace(" ", "")
    return re.sub(r"^node(?=\w\w)|(?<=\w)(node)?(id|name)?$", "", letters, count=2)


def _unexplained(header: Sequence[Any]) -> list[int]:
    """The places of the names that tell of no weight, time or row's number."""

    def is_explained(name: Any) -> bool:
        is_known = _WEIGHTS.fullmatch(_plain(name)) or _ROW_NUMBER.fullmatch(_plain(name))
        return bool(is_known or _TIME.fullmatch(_words(name)))

    return [at for at, name in enumerate(header) if not is_explained(name)]


def _differ_in_role(one: Any, other: Any) -> bool:
    """As from_address and to_address do."""
    pairs = zip_longest(_words(one).split(), _words(other).split())
    differing = [pair for pair in pairs if pair[0] != pair[1]]
    return len(differing) == 1 and differing[0] in _SURE_ENDS | _LIKELY_ENDS


def ends_in(header: Sequence[Any]) -> list[int]:
    """The places of two names such as source and target, or id_1 and id_2. Or else none."""
    names = list(map(_plain, header[:100]))
    pairs = list(product(range(len(names)), repeat=2))
    for a, b in pairs:
        if (names[a], names[b]) in _SURE_ENDS:
            return [a, b]
    early = [at for at in _unexplained(header[:100]) if names[at] != "id"][:2]
    for a, b in pairs:
        stem, counts = names[a][:-1], (names[a][-1:], names[b][-1:])
        is_counted = stem and stem == names[b][:-1] and counts in (("1", "2"), ("a", "b"))
        is_likely = (is_counted and f"{stem}0" not in names) or (names[a], names[b]) in _LIKELY_ENDS
        if min(a, b) in early and (is_likely or _differ_in_role(header[a], header[b])):
            return [a, b]
    return []


def has_ends(header: Sequence[Any]) -> bool:
    """Whether two of the columns may have nodes."""
    return len(_unexplained(header)) > 1


def are_two_kinds(names: Sequence[Any]) -> bool:
    """Such as users and films."""
    plain = list(map(_plain, names))
    return all(any(map(kind.fullmatch, plain)) for kind in (_PEOPLE, _THINGS))


def is_unnamed(header: Sequence[Any]) -> bool:
    """Whether a program numbered all columns, as in 0, 1, 2 or V1, V2, V3."""
    stems = {stem_of(str(name)) for name in header if name != ""}
    return len(stems) == 1 and None not in stems


def _ends_by_place(table: str, header: Sequence[Any], free: list[int]) -> list[int]:
    if is_unnamed(header) and len(free) > _MOST_UNNAMED:
        raise ValueError(
            f"{table} has {len(header):,} columns, but an edge is a row with two nodes: name their "
            "columns with source and target, transpose an edge_index, or give a matrix as SciPy's"
        )
    names = [_plain(header[at]) for at in free]
    has_traits = all(map(_TRAITS.fullmatch, names[2:])) and (len(free) < 3 or names[0] != "id")
    if len(free) < 2 or not (has_traits or are_two_kinds(names[:2]) or is_unnamed(header)):
        raise ValueError(
            f"name the columns of nodes in {table}, as with source= or --source, among "
            f"{[*header]!r:.200}"
        )
    return free[:2]


def roles_in(table: str, header: Sequence[Any], wanted: Wanted) -> Roles:
    if (wanted.source is None) != (wanted.target is None):
        raise ValueError("name both columns of nodes, with source and target")
    if len(header) < 2:
        raise ValueError(f"{table} has one column, but an edge has two nodes: see separator")
    given = places_of(table, wanted.names, header)
    if len(set(given)) < len(given):
        raise ValueError(f"one column of {table} is named twice")
    ends, weights = (given[:2], given[2:]) if wanted.source is not None else ([], given)
    free = [at for at in _unexplained(header) if at not in weights]
    ends = ends or ends_in(header) or _ends_by_place(table, header, free)
    others = [at for at in free if at not in ends and _words(header[at]).split()[-1] != "id"]
    if wanted.weight is not None:
        return Roles(ends, weights)
    if is_unnamed(header) and (len(others) == 1 or (others and others[0] > max(ends))):
        return Roles(ends, others[:1], "place")
    names = {_plain(name): at for at, name in enumerate(header) if at not in ends}
    likely = sorted(filter(_WEIGHTS.fullmatch, names), key=lambda n: ("weight" not in n, -len(n)))
    return (
        Roles(ends, [names[likely[0]]]) if likely else Roles(ends, others[:_MOST_CHECKED], "none")
    )


def _are_times(numbers: Array) -> bool:
    """Whether they look like years, dates without marks, or seconds since 1970."""
    are_whole, low = not (numbers % 1).any(), np.quantile(numbers, 0.25, method="higher")
    return bool(low >= 1e8 or (are_whole and (low >= 1e7 or 1800 <= low <= numbers.max() <= 2100)))


def check_third(table: str, name: Any, numbers: Array, is_file: bool) -> None:
    """Says so if the first numbers of a column without a name may be no weights."""
    doubt, option = f"column {name} of {table} could be a weight or a time", f"weight={name}"
    if _are_times(numbers):
        raise ValueError(f"{doubt}: give {option} or --weight {name}, or else {_NO_WEIGHTS}")
    are_counted = is_file and not (numbers % 1).any() and numbers.max() > 1
    rise = (np.diff(numbers) >= 0).all() and len(np.unique(numbers)) > 10
    if are_counted or rise or np.median(numbers) == 0:
        warn(
            f"{doubt}, and is taken for a weight, so that 0 is no edge: give {option} or "
            f"--weight {name} to confirm that, or else {_NO_WEIGHTS}"
        )

"""Which columns of a table hold the edges' ends, and which their weights."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from zipfvec._types import Array
from zipfvec._warnings import warn
from zipfvec.io.headers import Name, places_of, stem_of

_ENDS = (
    "source target, src dst, src dest, src tgt, src trg, source destination, from to, start end, "
    "u v, head tail, subject object, parent child, follower followee, follower followed, "
    "follower following, citing cited, sender receiver, sender recipient, origin destination, "
    "origin dest, left right"
)
_TARGETS = {tuple(pair.split()) for pair in _ENDS.split(", ")}
_WEIGHTS = (
    "weight",
    "weights",
    "edgeweight",
    "combinedscore",
    "w",
    "score",
    "strength",
    "count",
    "value",
)
_TIME = re.compile(r".*(time|date|year|ts|stamp|created|at)")
_ROW_NUMBER = re.compile(r"|id|index|edge|edgeid|unnamed0")
_NO_WEIGHTS = "weight=False or --unweighted"


class Wanted(NamedTuple):
    """What the user says of the columns. What is None is found from the table."""

    source: Name | None = None
    target: Name | None = None
    weight: Name | Literal[False] | None = None

    @property
    def names(self) -> list[Name]:
        return [name for name in self if name is not None and name is not False]


class Roles(NamedTuple):
    places: list[int]
    """Of the sources, the targets, and any column that may have weights."""
    third: Literal["weights", "unnamed", "other"] = "weights"


def _plain(name: Any) -> str:
    """Without what stands around a role, as in FromNodeId or links.source."""
    letters = re.sub(r"[\W_]", "", str(name).rpartition(".")[2].lower())
    return re.sub(r"^node(?=\w\w)|(?<=\w)(node)?(id|name)?$", "", letters, count=2)


def ends_in(header: Sequence[Any]) -> list[int]:
    """The places of two names such as source and target, or none."""
    names = list(map(_plain, header))
    pairs = [(a, b) for a in range(len(names)) for b in range(len(names))]
    return next(([a, b] for a, b in pairs if (names[a], names[b]) in _TARGETS), [])


def _numbered_ends(header: Sequence[Any]) -> list[int]:
    """Such as id_1 and id_2, or geneA and geneB."""
    names = [re.sub(r"[\W_]|id$", "", str(name).lower()) for name in header]
    for at, name in enumerate(names):
        partner = name[:-1] + {"1": "2", "a": "b"}.get(name[-1:], "?")
        if name[1:] and partner in names and f"{name[:-1]}0" not in names:
            return [at, names.index(partner)]
    return []


def is_unnamed(header: Sequence[Any]) -> bool:
    """Whether a program numbered all columns, as in 0, 1, 2 or V1, V2, V3."""
    stems = {stem_of(str(name)) for name in header if name != ""}
    return len(stems) == 1 and None not in stems


def roles_in(table: str, header: Sequence[Any], wanted: Wanted) -> Roles:
    if (wanted.source is None) != (wanted.target is None):
        raise ValueError("name both columns of nodes, with source and target")
    if len(header) < 2:
        raise ValueError(f"{table} has one column, but an edge has two nodes: see separator")
    given = places_of(table, wanted.names, header)
    if len(set(given)) < len(given):
        raise ValueError(f"one column of {table} is named twice")
    has_weight = wanted.weight is not None and wanted.weight is not False
    free = [at for at in range(len(header)) if at not in given[-1:] * has_weight]
    skips = len(free) > 2 and _ROW_NUMBER.fullmatch(re.sub(r"[\W_]", "", str(header[0]).lower()))
    free = free[1:] if skips else free
    named = given[:2] if wanted.source is not None else ends_in(header) or _numbered_ends(header)
    ends = named or free[:2]
    others = [at for at in free if at not in ends]
    if wanted.weight is not None:
        return Roles([*ends, *given[-1:] * has_weight])
    if is_unnamed(header):
        return Roles(ends + others[:1] * (wanted.source is None or len(others) == 1), "unnamed")
    by_name = {_plain(header[at]): at for at in others}
    weights = [by_name[name] for name in _WEIGHTS if name in by_name][:1]
    unknown = [
        at for name, at in by_name.items() if not _TIME.fullmatch(name) and at not in weights
    ]
    if len(unknown) > 1 and not named:
        raise ValueError(
            f"name the columns of nodes in {table}, as with source= or --source, among "
            f"{[*header]!r:.200}"
        )
    if weights or len(unknown) != 1 or _ROW_NUMBER.fullmatch(_plain(header[unknown[0]])):
        return Roles(ends + weights)
    return Roles(ends + unknown, "other")


def are_times(numbers: Array) -> bool:
    """Whether they look like years, dates without marks, or seconds since 1970."""
    are_whole, least = not (numbers % 1).any(), numbers.min()
    return bool(
        least >= 1e8 or (are_whole and (least >= 1e7 or 1800 <= least <= numbers.max() <= 2100))
    )


def are_weights(table: str, name: Any, roles: Roles, numbers: Array, is_file: bool) -> bool:
    """Decides on a third column by its first numbers. Where it is not sure, it says so."""
    known, option = numbers[np.isfinite(numbers)], f"weight={name!r} or --weight {name}"
    if roles.third == "weights" or not len(known):
        return roles.third == "weights"
    if roles.third == "other":
        warn(f"column {name!r} of {table} is not used: if it has the weights, give {option}")
        return False
    if are_times(known):
        raise ValueError(
            f"column {name} of {table} could be a weight or a time: give {option}, or else "
            f"{_NO_WEIGHTS}"
        )
    if is_file and not (known % 1).any() and known.max() > 1:
        warn(
            f"column {name} of {table} could be a weight or a time, and is taken for a weight: "
            f"give {option} to confirm that, or else {_NO_WEIGHTS}"
        )
    return True

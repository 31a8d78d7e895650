"""Items, sessions and tags, from whatever container a caller has them in."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from zipfvec._types import Key
from zipfvec.corpus import Corpus
from zipfvec.corpus.ids import parts_of, spelt_like
from zipfvec.corpus.numbered import Numbered
from zipfvec.corpus.raw_text import each_text, texts_of
from zipfvec.io import frames
from zipfvec.io.batches import cells_of, decoded, is_missing, rows_of
from zipfvec.vectors.lookup import KEY_TYPES, key_list

_CONTAINERS = (list, tuple, set, dict, np.ndarray)


def items_in(items: Any) -> list[Any]:
    """One item, or those of any container. A table or a matrix must have one column."""
    if type(items) is not list:
        if frames.is_table(items):
            if len(header := frames.of_frame(items).header) != 1:
                raise TypeError(f"choose the table's column of items: {header!r:.300}")
            items = texts_of(items, 0)
        elif isinstance(items, np.ndarray) and items.shape[1:] == (1,):
            items = items[:, 0]
        elif isinstance(items, Iterable) and not isinstance(items, (str, bytes)):
            items = cells_of(items)
        elif not hasattr(items, "__getitem__") or isinstance(items, (*KEY_TYPES, bytes)):
            items = [items]
    if set(map(type, found := key_list(items))) <= {str, int}:
        return found
    for item in (each for each in found if isinstance(each, _CONTAINERS)):
        raise TypeError(f"an item must be a string or an integer, not {item!r:.60}")
    kept = (decoded(item) for item in found if not is_missing(item))
    return [int(i) if isinstance(i, (float, np.floating)) and i.is_integer() else i for i in kept]


def sessions_in(sessions: Any) -> Iterable[list[Any]]:
    for items in sessions if isinstance(sessions, Numbered) else each_text(sessions):
        if isinstance(items, KEY_TYPES):
            raise TypeError("each session must be a list of items: for one session, pass [items]")
        yield items_in(items)


def spelt_sessions(sessions: Any, known: Mapping[Key, int], without: set[Any]) -> list[list[Key]]:
    """With the ids as the model has them, and without some."""
    lists = list(sessions_in(sessions))
    keys = list(dict.fromkeys(item for items in lists for item in items))
    own = dict(zip(keys, spelt_like(keys, known), strict=True))
    return [[own[item] for item in items if str(item) not in without] for items in lists]


def pasts(sessions: Any, earlier: Any) -> list[list[Key]]:
    """For each session, the earlier one with its id. Empty unless one log follows the other."""
    if not all(isinstance(log, Numbered) and log.timing for log in (sessions, earlier)):
        return []
    ids, earlier_ids = sessions.groups, earlier.groups
    if not (ids and earlier_ids and earlier.timing.end < sessions.timing.start):
        return []
    wanted = {str(name) for name, items in zip(ids, sessions, strict=True) if items}
    found = {
        name: items
        for name, items in zip(map(str, earlier_ids), earlier, strict=True)
        if name in wanted
    }
    return [found.get(str(name), []) for name in ids]


def corpus_of(sessions: Any) -> Corpus:
    """With each id in one spelling."""
    is_matrix = isinstance(sessions, np.ndarray) and sessions.dtype.kind in "iu"
    is_plain = is_matrix or isinstance(sessions, (Numbered, str)) or frames.is_table(sessions)
    given = sessions if is_plain else sessions_in(sessions)
    corpus = given if isinstance(given, Corpus) else Corpus.read(given, min_count=1)
    if len(set(map(str, keys := corpus.keys))) == len(keys):
        return corpus
    return Corpus.read(spelt_sessions(corpus, {}, set()), min_count=1)


def _own_tags(tags: Any) -> list[Any]:
    """A record, such as ``{"brand": "x"}``, gives a tag for each field."""
    if isinstance(tags, Mapping):
        return [(name, tag) for name, own in tags.items() for tag in items_in(own)]
    is_list = isinstance(tags, (list, tuple, set))
    return (
        [t for tag in tags for t in ([tag] if isinstance(tag, tuple) else items_in([tag]))]
        if is_list
        else items_in(tags)
    )


def tags_in(tags: Any) -> dict[Key, list[Any]]:
    """From a mapping, a pandas Series, or a table or list of pairs of an item and its tags."""
    if frames.is_table(tags):
        if len(header := (table := frames.of_frame(tags)).header) != 2:
            raise TypeError(f"choose the table's columns of items and of tags: {header!r:.300}")
        names = header[::-1] if str(header[0]).lower() in ("tag", "tags") else header
        tags = (
            (item, [p for p in parts_of(cell) if p != ""])
            for item, cell in rows_of(table.batches(names))
        )
    found: dict[Key, list[Any]] = {}
    for pair in () if tags is None else tags.items() if hasattr(tags, "items") else tags:
        if isinstance(pair, KEY_TYPES) or len(pair) != 2:
            raise TypeError(f"tags must map each item to its tags, and {pair!r:.60} is no pair")
        for item in items_in([pair[0]]):
            found.setdefault(item, []).extend(_own_tags(pair[1]))
    return found


def require_known(tags: Mapping[Key, Any], items: Iterable[Key]) -> None:
    if len(tags) > 1 and set(map(str, items)).isdisjoint(map(str, tags)):
        raise ValueError(
            f"the tags name no item of the sessions: theirs are like {[*tags][:3]!r:.120}"
        )

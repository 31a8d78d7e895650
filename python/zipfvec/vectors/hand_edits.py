"""Programs edit the keys and assign tables by hand, as in gensim, one after the other.

They edit copies, so that no query meets a list that grows. What they leave behind follows later.
"""

from collections.abc import Callable
from typing import Any

from zipfvec._watched import WatchedDict, watch
from zipfvec.vectors.cache import Cache
from zipfvec.vectors.contents import Contents
from zipfvec.vectors.declared import KEYS, NODES, TABLES
from zipfvec.vectors.deferred import whole
from zipfvec.vectors.rearranging import earlier_rows, moved, rearranged


def lent_copy(now: Contents, name: str, on_edit: Callable[[str], None]) -> Any:
    """Of the keys, rows or attributes, with whatever was added since it was last asked for."""
    own = getattr(now, name)
    if name not in now.lent:
        now.lent.setdefault(name, watch(type(own)(own), lambda: on_edit(name)))
    copy, end = now.lent[name], now.filled
    if now.unedited is not None:
        return copy
    if name == "attributes":
        dict.update(copy, own)
    elif (first := max(end - len(own) + len(copy), 0)) < end and name == "rows":
        dict.update(copy, zip(now.keys[first:end], range(first, end), strict=False))
    elif name == "keys" and end and copy[end - 1 : end] != own[end - 1 : end]:
        first = min(len(copy), end)
        while first and copy[first - 1] is None:
            first -= 1
        list.__setitem__(copy, slice(first, end), own[first:end])
    return copy


def edited(now: Contents, **fields: Any) -> Contents:
    left = {name: table for name, table in now.tables.items() if name != "vectors"}
    before = now.unedited or now._replace(tables=left, cache=Cache())
    if "keys" in fields:
        fields |= {"numbering": now.numbering + 1, "ngrams": now.ngrams_for_new_keys}
    return now._replace(**fields, unedited=before, cache=Cache())


def settled(now: Contents, resizes_vectors: bool = False) -> Contents:
    """What was not assigned follows its keys. ``vectors`` stay, unless asked to resize."""
    before = now.unedited
    lent: dict[str, Any] = {
        n: type(c)(c) for n, c in now.lent.copy().items() if c is getattr(now, n)
    }
    now = now._replace(**lent, unedited=None)
    if before is None or before.keys == now.keys:
        return now
    count, earlier = len(before.keys), earlier_rows(before.keys, now.keys, renames=True)

    def is_left(name: str, table: Any) -> bool:
        has_old_rows = TABLES[name].rows is not None and len(table) == count != len(now.keys)
        is_kept = before.tables.get(name) is table or TABLES[name].rows == NODES
        return is_kept or (has_old_rows and (name != "vectors" or resizes_vectors))

    left = {name: table for name, table in now.tables.items() if is_left(name, table)}
    left |= {n: before.tables[n] for n in left.keys() & before.tables if TABLES[n].rows == NODES}
    tables = {**now.tables, **rearranged(left, KEYS, earlier, count, now.specials)}
    if "digests" in tables:  # A key with another spelling has other sub-words.
        whole(tables["digests"])[earlier_rows(before.keys, now.keys) < 0] = 0
    attributes = WatchedDict(
        (name, moved(values, earlier) if before.attributes.get(name) is values else values)
        for name, values in now.attributes.items()
    )
    return now._replace(tables=tables, attributes=attributes, cache=Cache())

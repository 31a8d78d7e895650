"""Lists and dictionaries that users may edit, and whose owner must know of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type)
_EDITS = """__delitem__ __iadd__ __imul__ __ior__ __setitem__ append clear extend insert pop popitem
    remove reverse setdefault sort update"""


def _refuse() -> None:
    raise RuntimeError("the keys cannot be edited by hand from inside another call on them")


def _watching(kind: Kind) -> Kind:
    """Each edit first calls ``before_edit``. Copies and pickles are of the plain type."""
    plain = kind.__bases__[0]

    def announced(method: Callable[..., Any]) -> Callable[..., Any]:
        def edit(container: WatchedList | WatchedDict, *arguments: Any, **options: Any) -> Any:
            container.before_edit()
            return method(container, *arguments, **options)

        return edit

    methods = {n: announced(getattr(plain, n)) for n in _EDITS.split() if hasattr(plain, n)}
    methods["__reduce_ex__"] = lambda container, protocol: (plain, (plain(container),))
    for name, method in methods.items():
        setattr(kind, name, method)
    return kind


@_watching
class WatchedList(list[Any]):
    before_edit: Callable[[], object] = staticmethod(_refuse)


@_watching
class WatchedDict(dict[Any, Any]):
    before_edit: Callable[[], object] = staticmethod(_refuse)


@_watching
class WatchedCounter(Counter[Any]):
    before_edit: Callable[[], object] = object  # Its constructor edits.


Watched = TypeVar("Watched", WatchedList, WatchedDict, WatchedCounter)


def watch(container: Watched, before_edit: Callable[[], object]) -> Watched:
    container.before_edit = before_edit
    return container

"""Lists and dictionaries that users may edit, and whose owner must know of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type)
_EDITS = """__delitem__ __iadd__ __imul__ __ior__ __setitem__ append clear extend insert pop popitem
    remove reverse setdefault update"""


def _watching(kind: Kind) -> Kind:
    """Each edit then calls ``on_edit``, and is refused without one. Copies are plain."""
    plain = kind.__bases__[0]

    def announced(method: Callable[..., Any]) -> Callable[..., Any]:
        def edit(container: WatchedList | WatchedDict, *arguments: Any, **options: Any) -> Any:
            if container.on_edit is None:
                raise RuntimeError("the keys cannot be edited by hand inside another call on them")
            try:
                return method(container, *arguments, **options)
            finally:
                container.on_edit()

        return edit

    methods = {n: announced(getattr(plain, n)) for n in _EDITS.split() if hasattr(plain, n)}
    methods["__reduce_ex__"] = lambda container, protocol: (plain, (plain(container),))
    for name, method in methods.items():
        setattr(kind, name, method)
    return kind


@_watching
class WatchedList(list[Any]):
    on_edit: Callable[[], object] | None = None

    def sort(self, **options: Any) -> None:
        self[:] = sorted(self, **options)  # A list is empty while it sorts itself.


@_watching
class WatchedDict(dict[Any, Any]):
    on_edit: Callable[[], object] | None = None


@_watching
class WatchedCounter(Counter[Any]):
    on_edit: Callable[[], object] | None = object  # Its constructor edits.


Watched = TypeVar("Watched", WatchedList, WatchedDict, WatchedCounter)


def watch(container: Watched, on_edit: Callable[[], object]) -> Watched:
    container.on_edit = on_edit
    return container

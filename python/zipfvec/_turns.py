"""The one rule for what may run at once on an object. docs/python.md states it for users.

Calls that change an object take turns. Calls that copy all of it wait for a moment at which it is
whole, such as the end of an epoch. Queries wait for nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class Turn:
    """An object's ``_turn``. A model shares that of its vectors."""

    def __init__(self) -> None:
        self.changing = RLock()
        """Held throughout a call that changes the object."""
        self.steady = RLock()
        """Held while the object is half changed, or is being copied."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Turn, ()


def takes_turn(method: Method) -> Method:
    """For a long call, which leaves the object whole between its steps."""

    @wraps(method)
    def in_turn(self: Any, *arguments: Any, **options: Any) -> Any:
        with self._turn.changing:
            return method(self, *arguments, **options)

    return cast(Method, in_turn)


def changes(method: Method) -> Method:
    """All or nothing: after an exception, each of ``_parts()`` has its earlier attributes again.

    So the method binds attributes to new values, and writes into an old one only as its last step.
    """

    @wraps(method)
    def at_once(self: Any, *arguments: Any, **options: Any) -> Any:
        with self._turn.changing, self._turn.steady:
            earlier = [(part, vars(part).copy()) for part in self._parts()]
            try:
                return method(self, *arguments, **options)
            except BaseException:
                for part, attributes in earlier:
                    vars(part).update(attributes | getattr(part, "_EMPTY_CACHES", {}))
                raise

    return cast(Method, at_once)


def reads_whole(method: Method) -> Method:
    @wraps(method)
    def while_steady(self: Any, *arguments: Any, **options: Any) -> Any:
        with self._turn.steady:
            return method(self, *arguments, **options)

    return cast(Method, while_steady)


def query(method: Method) -> Method:
    """Runs beside anything, and fails if the keys got other rows meanwhile."""

    @wraps(method)
    def checked(self: Any, *arguments: Any, **options: Any) -> Any:
        numbering = self._numbering
        result = method(self, *arguments, **options)
        if self._numbering != numbering:
            raise RuntimeError("another thread replaced the vocabulary during this query")
        return result

    return cast(Method, checked)

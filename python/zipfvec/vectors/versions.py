"""A value that is replaced and never changed, and who sees which version of it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Condition, RLock, get_ident, local
from traceback import walk_stack
from typing import Any, Generic, TypeVar
from weakref import WeakSet

Value = TypeVar("Value")
Result = TypeVar("Result")


@dataclass(eq=False, slots=True)
class Scope(Generic[Value]):
    """The version that a call works on. Without an outer one, it is the one that all see."""

    value: Value
    outer: Scope[Value] | None = None
    only_reads: bool = False
    undoing: list[Callable[[], Any]] = field(default_factory=list)
    """What a failure must call, for all that was done in place."""


@dataclass(eq=False)
class Pickling:
    """Lasts until a pickler reaches it, or leaves the frame. A lock would outlive a failure."""

    frame: Any
    thread: int = field(default_factory=get_ident)

    def __reduce__(self) -> tuple[Any, ...]:
        self.frame = None
        return bool, ()

    def runs_elsewhere(self) -> bool:
        top = self.thread != get_ident() and sys._current_frames().get(self.thread)  # noqa: SLF001
        return bool(top and any(frame is self.frame for frame, _ in walk_stack(top)))


class Versions(Generic[Value]):
    def __init__(self, value: Value) -> None:
        self.changing = RLock()
        """Held throughout a call that changes anything."""
        self.steady = RLock()
        """Held while the next version is made, and while arrays are written into or copied."""
        self.published = Scope(value)
        self._here = local()
        self.scope: Callable[[], Scope[Value]] = partial(getattr, self._here, "in", self.published)
        self._picklings = WeakSet[Pickling]()

    def _within(self, scope: Scope[Value], call: Callable[[], Result]) -> Result:
        here, left = vars(self._here), self.scope()
        try:
            here["in"] = scope
            return call()
        finally:
            here["in"] = left

    def await_picklers(self) -> None:
        """With ``steady`` held. A pickler reads an object after it was described."""
        while self._picklings and any(each.runs_elsewhere() for each in list(self._picklings)):
            Condition(self.steady).wait(0.001)

    def pickled_in(self, frame: Any) -> Pickling:
        with self.steady:
            self.await_picklers()
            self._picklings.add(pickling := Pickling(frame))
        return pickling

    def reading(self, call: Callable[[], Result]) -> Result:
        """It sees one version throughout. Whatever it makes of that is its own."""
        here = self.scope()
        return call() if here.only_reads else self._within(Scope(here.value, here, True), call)

    def atomically(self, call: Callable[[], Result]) -> Result:
        """Others see what it did only when it has ended well."""
        here = self.scope()
        if here.only_reads:
            return call()
        with self.steady:
            self.await_picklers()
            draft = Scope(here.value, here, undoing=here.undoing if here.outer else [])
            earlier = len(draft.undoing)
            try:
                result = self._within(draft, call)
                here.value = draft.value
            except BaseException:
                while len(draft.undoing) > earlier:
                    draft.undoing.pop()()
                raise
        return result

    def alone(self, call: Callable[[], Result]) -> Result:
        """It takes effect even if a query has called it, as through the user's generator."""
        here = self.scope()
        with self.changing:
            if here.outer is None or not here.only_reads:
                return call()
            try:
                return self._within(here.outer, call)
            finally:
                here.value = here.outer.value

    def on_failure(self, undo: Callable[[], Any]) -> None:
        if (here := self.scope()).outer:
            here.undoing.append(undo)

    def restate(self, restated: Callable[[Value], Value]) -> Value:
        """Put the same contents in another form, also for others unless that would mean waiting."""
        here, earlier = self.scope(), self.scope().value
        value = restated(earlier)
        if here.outer:
            here.value = value
        if self.steady.acquire(blocking=False):
            try:
                if self.published.value is earlier:
                    self.published.value = value
            finally:
                self.steady.release()
        return value

"""The one rule for what may run at once on an object. docs/python.md states it for users.

Calls that change an object run one at a time. Calls that copy all of it wait for a moment at which
it is whole, such as the end of an epoch. Queries wait for nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

from zipfvec.vectors.weights import Weights

Method = TypeVar("Method", bound=Callable[..., Any])


class Holder(Protocol):
    @property
    def weights(self) -> Weights: ...


def one_at_a_time(method: Method) -> Method:
    """For a long call, which leaves the object whole between its steps."""

    @wraps(method)
    def alone(holder: Holder, /, *arguments: Any, **options: Any) -> Any:
        with holder.weights.changing:
            return method(holder, *arguments, **options)

    return cast(Method, alone)


def changes(method: Method) -> Method:
    """All or nothing: after an exception, the object and its weights have their attributes again.

    So the method binds attributes to new values, and writes into an old one only as its last step.
    """

    @wraps(method)
    def at_once(holder: Holder, /, *arguments: Any, **options: Any) -> Any:
        with holder.weights.changing, holder.weights.steady:
            attributes, undo = vars(holder).copy(), holder.weights.undoer()
            try:
                return method(holder, *arguments, **options)
            except BaseException:
                vars(holder).update(attributes)
                undo()
                raise

    return cast(Method, at_once)


def copies(method: Method) -> Method:
    @wraps(method)
    def while_steady(holder: Holder, /, *arguments: Any, **options: Any) -> Any:
        with holder.weights.steady:
            holder.weights.settle()
            return method(holder, *arguments, **options)

    return cast(Method, while_steady)


def query(method: Method) -> Method:
    """Runs beside anything, and fails if the keys got other rows meanwhile."""

    @wraps(method)
    def checked(holder: Holder, /, *arguments: Any, **options: Any) -> Any:
        numbering = holder.weights.numbering
        result = method(holder, *arguments, **options)
        if holder.weights.numbering != numbering:
            raise RuntimeError("another thread replaced the vocabulary during this query")
        return result

    return cast(Method, checked)

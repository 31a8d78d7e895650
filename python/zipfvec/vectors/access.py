"""The one rule for what may run at once on an object. docs/python.md states it for users.

Calls that change an object run one at a time. Calls that copy all of it wait for a moment at which
it is whole, such as the end of an epoch. Queries wait for nothing.
"""

from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from typing import Any, Protocol, TypeVar, cast

from zipfvec.vectors.weights import Weights

Method = TypeVar("Method", bound=Callable[..., Any])


class Holder(Protocol):
    @property
    def weights(self) -> Weights: ...


def _rule(run: Callable[[Any, Weights, Callable[[], Any]], Any]) -> Callable[[Method], Method]:
    """For a call whose first argument has weights. One of another library's has no rule."""

    def decorate(method: Method) -> Method:
        first = next(iter(signature(method).parameters))

        @wraps(method)
        def ruled(*arguments: Any, **options: Any) -> Any:
            holder = arguments[0] if arguments else options.get(first)
            weights, call = getattr(holder, "weights", None), partial(method, *arguments, **options)
            return run(holder, weights, call) if isinstance(weights, Weights) else call()

        return cast(Method, ruled)

    return decorate


def _undoer(attributes: dict[str, Any]) -> Callable[[], None]:
    """For a call that binds attributes anew, and appends to lists."""
    earlier = attributes.copy()
    lists = [(value, len(value)) for value in earlier.values() if type(value) is list]

    def undo() -> None:
        attributes.update(earlier)
        for name in attributes.keys() - earlier.keys():
            del attributes[name]
        for value, length in lists:
            del value[length:]

    return undo


@_rule
def one_at_a_time(holder: Holder, weights: Weights, call: Callable[[], Any]) -> Any:
    """For a long call, which leaves the object whole between its steps."""
    return weights.versions.alone(call)


@_rule
def changes(holder: Holder, weights: Weights, call: Callable[[], Any]) -> Any:
    """All or nothing, for the weights and for the object's attributes."""

    def undoably() -> Any:
        weights.versions.on_failure(_undoer(vars(holder)))
        return call()

    return weights.change(undoably)


@_rule
def copies(holder: Holder, weights: Weights, call: Callable[[], Any]) -> Any:
    with weights.versions.steady:
        return weights.versions.atomically(call)


@_rule
def query(holder: Holder, weights: Weights, call: Callable[[], Any]) -> Any:
    """It sees the weights as they were when it began, and can change nothing in them."""

    def checked() -> Any:
        numbering, result = weights.numbering, call()
        if weights.numbering != numbering or holder.weights is not weights:
            raise RuntimeError("something replaced the vocabulary during this query")
        return result

    return weights.versions.reading(checked)

"""The attributes through which gensim's programs read and assign what the weights own."""

import weakref
from copy import copy
from typing import Any, Generic, TypeVar

import numpy as np

from zipfvec.training import state
from zipfvec.vectors.access import Holder

Value = TypeVar("Value")


class Container(Generic[Value]):
    """The keys, their rows or their attributes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, holder: Holder | None, kind: type) -> Value:
        return self if holder is None else holder.weights.container(self._name)  # type: ignore[return-value]

    def __set__(self, holder: Holder, contents: Value) -> None:
        holder.weights.edit(self._name, contents)


class Field(Container[Value]):
    def __get__(self, holder: Holder | None, kind: type) -> Value:
        return self if holder is None else getattr(holder.weights, self._name)  # type: ignore[return-value]

    def __set__(self, holder: Holder, value: Value) -> None:
        holder.weights.change(lambda: holder.weights.note(**{self._name: value}))


class TableOf(Generic[Value]):
    """The table of the attribute's name, or None."""

    def __set_name__(self, kind: type, name: str) -> None:
        self._name = name

    def __get__(self, holder: Holder | None, kind: type) -> Value:
        return self if holder is None else holder.weights.lend(self._name)  # type: ignore[return-value]

    def __set__(self, holder: Holder, table: Any) -> None:
        holder.weights.assign(self._name, table)

    def __delete__(self, holder: Holder) -> None:
        holder.weights.assign(self._name, None)


class ModelVectors(Generic[Value]):
    """A model's ``wv``. Its weights hold the model's other tables while the model lives."""

    def __get__(self, model: object, kind: type) -> Value:
        return self if model is None else vars(model)["wv"]  # type: ignore[return-value]

    def __set__(self, model: Any, wv: Any) -> None:
        earlier, release_earlier = vars(model).get("wv"), vars(model).get("_release", bool)
        if wv is earlier:
            return
        wv = copy(wv) if wv.weights.has_model else wv
        if earlier is not None:
            wv.weights.change(lambda: state.hand_over(earlier.weights, wv.weights))
        elif not len(wv):
            wv.weights.put_attributes({"count": np.zeros(0, np.int64)})
        wv.weights.note(has_model=True)
        release = weakref.finalize(model, state.release, wv.weights)
        release.atexit = False
        vars(model).update(wv=wv, _release=release)
        release_earlier()

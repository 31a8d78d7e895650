"""The attributes through which gensim's programs read and assign what the weights own."""

from __future__ import annotations

import weakref
from copy import copy
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from zipfvec.training import state
from zipfvec.vectors.access import Holder

if TYPE_CHECKING:
    from zipfvec.models.keyedvectors import KeyedVectors

Value = TypeVar("Value")
Vectors = TypeVar("Vectors", bound="KeyedVectors")


class Container(Generic[Value]):
    """The keys, their rows or their attributes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, holder: Holder | None, kind: type) -> Value:
        return self if holder is None else getattr(holder.weights, self._name)  # type: ignore[return-value]

    def __set__(self, holder: Holder, contents: Value) -> None:
        holder.weights.assign_container(self._name, contents)


class TableOf(Generic[Value]):
    """None if there is no such table."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, holder: Holder | None, kind: type) -> Value:
        return self if holder is None else holder.weights.get(self._name)  # type: ignore[return-value]

    def __set__(self, holder: Holder, table: Value) -> None:
        holder.weights.assign(self._name, table)

    def __delete__(self, holder: Holder) -> None:
        holder.weights.assign(self._name, None)


class ModelVectors(Generic[Vectors]):
    """A model's ``wv``. Its weights hold the model's other tables while the model lives."""

    def __get__(self, model: object, kind: type) -> Vectors:
        return self if model is None else vars(model)["wv"]  # type: ignore[return-value]

    def __set__(self, model: Any, wv: Vectors) -> None:
        earlier = vars(model).get("wv")
        if wv is earlier:
            return
        wv = copy(wv) if wv.weights.has_model else wv
        if earlier is not None:
            state.hand_over(earlier.weights, wv.weights)
            vars(model)["_release"]()
        elif not len(wv):
            wv.weights.put_attributes({"count": np.zeros(0, np.int64)})
        wv.weights.has_model = True
        release = weakref.finalize(model, state.release, wv.weights)
        release.atexit = False
        vars(model).update(wv=wv, _release=release)

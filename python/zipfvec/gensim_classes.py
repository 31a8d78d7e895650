"""What ``patch_gensim`` hands out: zipfvec's classes, with gensim's habits where the two differ.

Packages look for "gensim" in the name of a type, which this module's name provides.
"""

from abc import ABCMeta
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._types import Key, Location, Mmap
from zipfvec.compat.installed_gensim import replaced_classes
from zipfvec.io.model_file import Stored
from zipfvec.models import fasttext, keyedvectors, word2vec
from zipfvec.vectors.lookup import Lookup


class _StandsIn(ABCMeta):
    """``isinstance`` also accepts zipfvec's own class, and gensim's, which Doc2Vec still uses."""

    def __subclasscheck__(cls, other: type) -> bool:
        kinds = (
            (cls.__base__, replaced_classes.get(cls.__name__)) if cls.__module__ == __name__ else ()
        )
        return any(kind in other.__mro__ for kind in (cls, *kinds))

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)


class _RowsAreKeys(Lookup):
    def row(self, key: Any, default: int | None = None) -> int:
        is_row = isinstance(key, (int, np.integer)) and 0 <= key < len(self.weights)
        return super().row(key, int(key) if is_row else default)


def _keeping_schedule(train: Callable[..., Any]) -> Any:
    @wraps(train)
    def call(model: Any, *arguments: Any, **options: Any) -> Any:
        given = signature(train).bind(model, *arguments, **options).arguments
        result = train(model, *arguments, **options)
        names = {"epochs": "epochs", "alpha": "start_alpha", "min_alpha": "end_alpha"}
        vars(model).update({own: given[name] for own, name in names.items() if given.get(name)})
        return result

    return call


class KeyedVectors(keyedvectors.KeyedVectors, metaclass=_StandsIn):
    """A row's number can stand for its key, and ``add_vector`` leaves a known key as it is."""

    _LOOKUP = _RowsAreKeys
    next_index = property(lambda wv: wv.weights.filled, lambda wv, index: None)

    @classmethod
    def _class_for(cls, stored: Stored) -> Any:
        return FastTextKeyedVectors if "ngrams" in stored.state and cls is KeyedVectors else cls

    def __setstate__(self, stored: Stored | dict[str, Any]) -> None:
        """gensim's own pickle stays gensim's object, since it may be part of a Doc2Vec."""
        theirs = replaced_classes.get("KeyedVectors")
        if theirs and type(self) is KeyedVectors and not isinstance(stored, Stored):
            self.__class__ = theirs
            vars(self).update(stored)
        else:
            super().__setstate__(stored)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        known = self.weights.rows.get(key)
        return super().add_vector(key, vector) if known is None else known


class FastTextKeyedVectors(keyedvectors.FastTextKeyedVectors, metaclass=_StandsIn):
    _LOOKUP = _RowsAreKeys
    next_index = property(lambda wv: wv.weights.filled, lambda wv, index: None)

    @classmethod
    def _plain_class(cls) -> type[KeyedVectors]:
        return KeyedVectors


class Word2Vec(word2vec.Word2Vec, metaclass=_StandsIn):
    """The epochs and rates that ``train`` is given stay on the model."""

    KIND = "Word2Vec"
    _VECTORS: ClassVar[type[KeyedVectors]] = KeyedVectors
    train = _keeping_schedule(word2vec.Word2Vec.train)


class FastText(fasttext.FastText, metaclass=_StandsIn):
    KIND = "FastText"
    _VECTORS: ClassVar[type[FastTextKeyedVectors]] = FastTextKeyedVectors
    train = _keeping_schedule(fasttext.FastText.train)


Word2VecKeyedVectors = KeyedVectors


def load_facebook_model(path: Location, encoding: str = "utf-8", *, mmap: Mmap = None) -> FastText:
    return fasttext.opened_as(FastText, path, encoding, mmap)


def load_facebook_vectors(path: Location, encoding: str = "utf-8", *, mmap: Mmap = None) -> Any:
    return fasttext.opened_as(FastTextKeyedVectors, path, encoding, mmap)


def _load_word2vec_format(cls: type[KeyedVectors], *arguments: Any, **options: Any) -> Any:
    options.pop("binary_chunk_size", None)
    return cls.load_word2vec_format(*arguments, **options)

"""Vectors by key, and the other names that gensim's module has."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from zipfvec._types import Floats, Location
from zipfvec.compat import files
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, open_bytes
from zipfvec.models.keyedvectors.plain import KeyedVectors
from zipfvec.models.keyedvectors.subwords import FastTextKeyedVectors
from zipfvec.vectors import exported
from zipfvec.vectors import files as vector_files

__all__ = ["FastTextKeyedVectors", "KeyedVectors", "Word2VecKeyedVectors", "load_vectors"]

REAL = np.float32
Word2VecKeyedVectors = KeyedVectors
_ONLY_NUMBERS = re.compile(rb"-?\d\.\d{6,}(e-\d+)?[\t,]-?\d")


def load_vectors(path: Location) -> KeyedVectors:
    """Open any vector file: a model, an export, or gensim's, fastText's, word2vec's or GloVe's."""
    return load_model(path, ())


def load_model(path: Location, classes: Iterable[Any]) -> Any:
    """An object of one of these classes if the file holds one, and else its vectors."""
    kinds = {each.KIND: each for each in classes}
    with open_bytes(path := exported.file_of(path)) as file:
        if _ONLY_NUMBERS.match(file.peek(HEAD_BYTES)):
            raise ValueError(f"{name_of(path)} has vectors without keys: give `embed` an --id")
        if not files.is_saved(file.peek(HEAD_BYTES)):
            return vector_files.in_any_layout(file, path, KeyedVectors.load_word2vec_format)
        with files.contents(file, path, (*KeyedVectors.LOADS, *kinds)) as stored:
            return kinds.get(stored.kind, KeyedVectors).restored(stored)


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[str], int] = hash
) -> Floats:
    """Small random numbers, which are the same for the same hash of ``seed_string``."""
    seed = hashfxn(seed_string) % 2**32 if seed_string else None
    return (np.random.Generator(np.random.SFC64(seed)).random(size).astype(REAL) - 0.5) / size

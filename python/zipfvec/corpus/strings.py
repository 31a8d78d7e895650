"""The texts of any container, as batches of strings."""

import numbers
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from zipfvec.corpus.raw_text import column_of, raw_texts
from zipfvec.io import frames
from zipfvec.io.batches import ROWS_AT_ONCE, is_missing
from zipfvec.io.paths import is_location

_MOST_CHARACTERS = 1 << 24


def _string(text: Any) -> str:
    if isinstance(text, str) or is_missing(text):
        return text if isinstance(text, str) else ""
    if isinstance(text, (bytes, numbers.Number)):
        return text.decode() if isinstance(text, bytes) else str(text)
    if isinstance(text, (list, tuple, np.ndarray)):
        return " ".join(map(_string, text))
    raise TypeError(f"a text must be a string or a list of tokens, not {text!r:.60}")


def strings(texts: Iterable[Any]) -> tuple[str, ...]:
    """A missing text is empty, and tokens are joined."""
    texts = tuple(texts)
    return texts if {*map(type, texts)} <= {str} else tuple(map(_string, texts))


def as_iterable(given: Any) -> Any:
    is_array = hasattr(given, "__array__") and not isinstance(given, Iterable)
    return column_of(given) if frames.is_table(given) or not is_array else np.asarray(given)


def text_batches(texts: Any, most: int = ROWS_AT_ONCE) -> Iterator[tuple[str, ...]]:
    """Of any container. A stream of long texts comes in smaller batches."""
    if is_location(texts) and not isinstance(texts, (str, bytes)) and not hasattr(texts, "read"):
        raise TypeError(f"expected a list of texts, not the path {texts}")
    texts = as_iterable(texts)
    if isinstance(texts, np.ndarray) and texts.ndim > 1 and texts.dtype.kind in "fc":
        raise TypeError("expected raw texts, not a matrix of numbers")
    given, size = raw_texts(texts), 256
    while batch := strings(islice(given, min(size, most))):
        yield batch
        size = max(_MOST_CHARACTERS * len(batch) // (1 + sum(map(len, batch))), 1)

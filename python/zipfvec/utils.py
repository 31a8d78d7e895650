"""The helpers of ``gensim.utils`` that programs use to feed a model."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from zipfvec._types import Location
from zipfvec.corpus.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from zipfvec.io.outputs import atomic_output

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "deaccent",
    "save_as_line_sentence",
    "simple_preprocess",
    "to_unicode",
    "tokenize",
]

_LETTERS = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes. A string stays as it is."""
    return text if isinstance(text, str) else str(text, encoding, errors)


def deaccent(text: str | bytes) -> str:
    """Remove accents."""
    parts = unicodedata.normalize("NFD", to_unicode(text))
    bare = "".join(part for part in parts if unicodedata.category(part) != "Mn")
    return unicodedata.normalize("NFC", bare)


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Split a text into its runs of letters and underscores, as gensim's function does.

    ``lowercase``, ``to_lower`` and ``lower`` all lower the case, and ``deacc`` removes accents.
    """
    text = to_unicode(text, encoding, errors)
    text = text.lower() if lowercase or to_lower or lower else text
    return iter(_LETTERS.findall(deaccent(text) if deacc else text))


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """Give the lower-case tokens of these lengths, but none that starts with an underscore."""
    tokens = tokenize(doc, lower=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: Location) -> None:
    """Write each list of tokens on a line."""
    with atomic_output(filename, text=True) as file:
        for sentence in corpus:
            if isinstance(sentence, (str, bytes)):
                raise TypeError(f"a sentence must be a list of tokens: split {sentence!r:.60}")
            line = " ".join(to_unicode(t) if isinstance(t, bytes) else str(t) for t in sentence)
            file.write(line.encode("utf-8", "surrogateescape") + b"\n")

"""The one tokenizer of raw text, and how a model remembers which one it had."""

from __future__ import annotations

import html
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from zipfvec._types import Key

Tokenizer: TypeAlias = Callable[[str], Iterable[Key]]

JOINERS = "\u200c\u200d"
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
_ENTITY = re.compile(r"&#?\w{1,32};")
_MARKUP = re.compile(
    r"<(script|style)\b[^<>]*>[^<]*(?:<(?!/?\1)[^<]*)*</\1\s*>"
    r"|</?[a-z][\w:-]*(?:[\s/][^<>]*)?>|<[!?][^<>]*>",
    re.IGNORECASE,
)
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{6}"
)  # Thai, Lao, Burmese, Khmer, kana and Han.
_ASCII_WORDS = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ")
    for byte in range(256)
)


class Translation(dict[int, "str | None"]):
    """A table for ``str.translate``, which learns each character when it first meets it."""

    def __init__(self, replace: Callable[[str], str | None]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str | None:
        return self.setdefault(code, self._replace(chr(code)))


def is_letter(character: str) -> bool:
    """Marks count, since many scripts write their vowels with them."""
    return unicodedata.category(character)[0] in "LM" and character not in _EMOJI_MARKS


def _in_word(character: str) -> str | None:
    if is_letter(character) or character.isalnum() or character in JOINERS:
        return character
    is_invisible = unicodedata.category(character) == "Cf" and character != "\u200b"
    return None if is_invisible else " "


_WORDS = Translation(_in_word)


@lru_cache(1 << 16)
def _normalised(piece: str) -> list[str]:
    # Symbols go first, or a trade mark sign would become letters of its word.
    plain = unicodedata.normalize("NFKC", piece.translate(_WORDS)).lower().replace("i\u0307", "i")
    words = (word.strip(JOINERS) for word in plain.translate(_WORDS).split())
    return [word for word in words if any(map(str.isalnum, word))]


def without_markup(text: str) -> str:
    """HTML's entities as characters, and its tags as spaces. The lines stay as many."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\n", " "), text)
    if "<" in text:
        text = _MARKUP.sub(lambda tag: " " + "\n" * tag[0].count("\n"), text)
    return text


def split_words(text: str) -> list[str]:
    """``tokenize``, for text without markup."""
    spaced = text.encode("utf-8", "replace").translate(_ASCII_WORDS).decode()
    if spaced.isascii():
        return spaced.split()
    tokens = []
    for piece in spaced.split():
        if piece.isascii():
            tokens.append(piece)
            continue
        tokens += _normalised(piece) if len(piece) < 100 else _normalised.__wrapped__(piece)
        if _UNSPACED.search(piece):
            warnings.warn(
                "some text has no spaces between its words, as in Chinese, so whole phrases become "
                "tokens: pass Corpus.from_text a tokenizer= for that language, or split it first",
                stacklevel=1,
            )
    return tokens


def tokenize(text: str) -> list[str]:
    """Runs of any script's letters, marks and digits, in NFKC and lower case, without HTML."""
    return split_words(without_markup(text))


_BUILT_IN: dict[str, Tokenizer] = {"words": tokenize, "keys": str.split}


class LostTokenizer:
    """Stands for a user's function, whose code no file holds."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, text: str) -> Any:
        raise ValueError(
            f"this model's text was split by the {self.name}, which was not stored: set "
            "wv.tokenizer to it again, or give lists of tokens"
        )


def name_of_tokenizer(tokenizer: Tokenizer | None) -> str:
    if tokenizer is None or isinstance(tokenizer, LostTokenizer):
        return tokenizer.name if tokenizer else ""
    own = f"function {getattr(tokenizer, '__name__', type(tokenizer).__name__)}"
    return next((name for name, known in _BUILT_IN.items() if known is tokenizer), own)


def tokenizer_named(name: str) -> Tokenizer | None:
    return _BUILT_IN.get(name) or (LostTokenizer(name) if name else None)


def is_missing(value: Any) -> bool:
    """None, or what pandas has for an empty cell."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def tokens_of(text: Any, tokenizer: Tokenizer) -> Any:
    """A raw text's tokens, or else the tokens that were given."""
    if isinstance(text, (list, tuple)):
        return text
    if is_missing(text):
        return []
    if isinstance(text, (str, int, float)):
        tokens = tokenizer(str(text))
        if isinstance(tokens, str):
            raise TypeError("a tokenizer must return a list of tokens, not a string")
        return tokens if isinstance(tokens, list) else list(tokens)
    if isinstance(text, (bytes, dict)) or not isinstance(text, Iterable):
        raise TypeError(f"a text must be a string or a list of tokens, not {text!r:.60}")
    return list(text)

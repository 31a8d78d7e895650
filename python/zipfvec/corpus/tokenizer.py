"""The one tokenizer of raw text, and how a model remembers which one it had."""

import numbers
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any, TypeAlias

from zipfvec import _core
from zipfvec._types import Key
from zipfvec.corpus.markup import visible_text
from zipfvec.io.batches import is_missing

Tokenizer: TypeAlias = Callable[[str], Iterable[Key]]

JOINERS = "\u200c\u200d"
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
EMOJI_TAGS = "\U000e0020-\U000e007f"
PICTURE = (
    "[\u231a\u231b\u23e9-\u23fa\u2600-\u2767\u2794-\u27bf\u2b1b\u2b1c\u2b50\u2b55"
    "\U0001f000-\U0001faff]"
)
MORE_EMOJI = f"(?:[\ufe0f\U0001f3fb-\U0001f3ff{EMOJI_TAGS}]|\u200d{PICTURE})"
EMOJI = re.compile(
    "([\U0001f1e6-\U0001f1ff]{2}"  # A flag.
    f"|{PICTURE}{MORE_EMOJI}*"
    "|[\xa9\xae\u203c-\u2bff\u3030\u303d]\ufe0f)"  # A sign that asks to be drawn as an emoji.
)
KATAKANA = "\u30a1-\u30ff"
UNSPACED = (  # Thai, Lao, Burmese, Khmer, hiragana and Han, without their digits.
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1050-\u108f\u1780-\u17dd\u3005-\u3007\u3041-\u309f"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
)
_MARK = r"[^\w\s]"  # Among a word's characters.
_UNITS = re.compile(rf"[{UNSPACED}]{_MARK}*|[{KATAKANA}]+{_MARK}*|[^{UNSPACED}{KATAKANA}]+")
_HAS_UNITS = re.compile(rf"(?=\w)[{UNSPACED}{KATAKANA}]")
_MANY_MARKS = re.compile(rf"((?:{_MARK}|[\uff9e\uff9f]){{64}})")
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


def in_word(character: str) -> str | None:
    """The character itself, a space if it parts words, or None if it is invisible."""
    if is_letter(character) or character.isalnum() or character in JOINERS:
        return character
    is_invisible = unicodedata.category(character) == "Cf" and character != "\u200b"
    return None if is_invisible else " "


_WORDS = Translation(in_word)


def _words(piece: str) -> list[str]:
    # Symbols go first, or a trade mark sign would become letters of its word. Normalising takes
    # quadratic time on a run of marks, so a long run goes in parts.
    parts = _MANY_MARKS.split(piece.translate(_WORDS))
    plain = "".join(unicodedata.normalize("NFKC", part) for part in parts).lower()
    words = (
        word.strip(JOINERS) for word in plain.replace("i\u0307", "i").translate(_WORDS).split()
    )
    return [word for word in words if any(map(str.isalnum, word))]


def _units(word: str) -> list[str]:
    if not _HAS_UNITS.search(word):
        return [word]
    return [unit.strip(JOINERS) for unit in _UNITS.findall(word) if any(map(str.isalnum, unit))]


@lru_cache(1 << 16)
def _normalised(piece: str) -> list[tuple[str, list[str]]]:
    """Each word or emoji, with its tokens."""
    found = []
    for place, part in enumerate(EMOJI.split(piece)):
        if place % 2 == 0:
            found += [(word, _units(word)) for word in _words(part)]
        else:
            bare = part.replace("\ufe0f", "")
            found.append((part, [bare if EMOJI.fullmatch(bare) else part]))
    return found


def split_words(text: str, known: Container[Any] = ()) -> list[str]:
    """``tokenize``, for text without markup."""
    spaced = text.encode("utf-8", "replace").translate(_ASCII_WORDS).decode()
    if spaced.isascii():
        return spaced.split()
    tokens = []
    for piece in spaced.split():
        if piece.isascii():
            tokens.append(piece)
            continue
        for word, units in (_normalised if len(piece) < 100 else _normalised.__wrapped__)(piece):
            tokens += [word] if word in known else units
    return tokens


def tokenize(text: str, known: Container[Any] = ()) -> list[str]:
    """Split raw text into tokens.

    A token is a run of letters, marks and digits, in NFKC and lower case, or an emoji. In scripts
    that have no spaces it is one character, or one run of katakana. HTML is dropped.

    Parameters
    ----------
    text : str
    known : container of str, optional
        Runs that stay whole in scripts without spaces, such as a model's keys.

    Returns
    -------
    list of str
    """
    return split_words(visible_text(text), known)


def keeping_whole(tokenizer: Tokenizer | None, known: Container[Any]) -> Tokenizer | None:
    """The built-in one is told the keys. Any other is returned as it is."""
    return partial(tokenize, known=known) if tokenizer is tokenize else tokenizer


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


def tokens_of(text: Any, tokenizer: Tokenizer) -> Any:
    """A raw text's tokens, or else the tokens that were given."""
    if isinstance(text, (list, tuple)):
        return text
    if not isinstance(text, str):
        if is_missing(text):
            return []
        if isinstance(text, Iterable) and not isinstance(text, (bytes, Mapping)):
            return list(text)
        if not isinstance(text, numbers.Number):
            raise TypeError(f"a text must be a string or a list of tokens, not {text!r:.60}")
        text = str(text)
    tokens = tokenizer(text)
    if isinstance(tokens, str):
        raise TypeError("a tokenizer must return a list of tokens, not a string")
    return tokens if isinstance(tokens, list) else list(tokens)


def add_texts(raw: _core.RawCorpus, texts: Iterable[Any], tokenizer: Tokenizer) -> None:
    """Add `tokens_of` each. The core does the built-in tokenizer's work on whole blocks."""
    if tokenizer is not tokenize:
        return raw.add_sentences(tokens_of(text, tokenizer) for text in texts)

    def without_markup(text: Any) -> Any:
        return visible_text(text) if isinstance(text, str) else tokens_of(text, tokenize)

    return raw.add_texts(texts, without_markup, _ASCII_WORDS, split_words)

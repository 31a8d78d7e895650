"""What each character does in a classifier's text. Stored models depend on it."""

import re
import unicodedata

from zipfvec import _core
from zipfvec._core import Kind
from zipfvec.corpus.tokenizer import KATAKANA, UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}{KATAKANA}]")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")


def _described(character: str) -> tuple[Kind, str]:
    """Letters are taken apart, so that NFC and NFD agree, unless NFD reorders two marks."""
    category = unicodedata.category(character)
    if category[0] == "Z" or category == "Cc" or character == "\u200b":
        return Kind.SPACE, ""
    if category in ("Cf", "Cs") or _SELECTORS.match(character):
        return Kind.HIDDEN, ""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    plain = plain.replace(" ", "").translate(_TYPED)
    if category[0] not in "LMN":
        return Kind.SIGN, plain
    if unicodedata.category(plain[0])[0] == "M":
        return Kind.MARK, plain
    return Kind.UNSPACED if _UNSPACED.match(plain) else Kind.LETTER, plain


ALPHABET = _core.Alphabet(lambda first, end: [_described(chr(code)) for code in range(first, end)])

"""``embed``'s way of splitting a text, as a tokenizer.json for Hugging Face's ``tokenizers``.

Such a tokenizer normalises the whole text, splits it, and only then looks up each token. So where
``embed`` first asks whether a piece is a key, a pattern of those keys marks the piece instead.
"""

import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import groupby
from os.path import commonprefix
from typing import Any, NamedTuple

from zipfvec.corpus import markup
from zipfvec.corpus import tokenizer as words

_KEPT, _DRAWN, _SIGN, _SIGN_END = "\ufdd0\ufdd1\ufdd2\ufdd3"
"""Unicode's noncharacters. They stand before a piece that is a key, before an emoji whose key has a
variation selector, and around a sign like ™."""
_ENTITIES = {
    "&(?!(?:amp|lt|gt|quot|apos|#39|#x27);)#?\\w{1,32};": " ",  # Most others are signs or spaces.
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&(?:apos|#39|#x27);": "'",
    "&amp;": "&",
}
_DEEPEST_PATTERN = 25


@cache
def _assigned() -> str:
    every = map(chr, range(sys.maxunicode + 1))
    return "".join(c for c in every if unicodedata.category(c) not in ("Cn", "Co", "Cs"))


def _characters(holds: Callable[[str], object]) -> str:
    """A class of them, spelt out, so that it means the same in every engine and Unicode version."""
    codes = map(ord, filter(holds, _assigned()))
    runs = (
        [code for _, code in run] for _, run in groupby(enumerate(codes), lambda n: n[1] - n[0])
    )
    return f"[{''.join(f'{re.escape(chr(run[0]))}-{re.escape(chr(run[-1]))}' for run in runs)}]"


def _any_of(keys: Iterable[str], depth: int = 0) -> str:
    """A pattern in the shape of a tree, so that a match costs little more than the key's length."""
    branches: list[str] = []
    for _, group in groupby(sorted(keys), lambda key: key[:1]):
        alike = list(group)
        if len(alike) == 1 or depth == _DEEPEST_PATTERN:
            branches += map(re.escape, alike)
        else:
            start = commonprefix(alike)  # noqa: RUF071
            branches.append(re.escape(start) + _any_of((k[len(start) :] for k in alike), depth + 1))
    return f"(?:{'|'.join(branches)})"


def _nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


class _Step(NamedTuple):
    """One step of normalising: for tokenizer.json, and as a function."""

    described: dict[str, Any]
    apply: Callable[[str], str]


def _replacement(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _replacing(pattern: str, content: str) -> _Step:
    compiled = re.compile(pattern)
    return _Step(_replacement(pattern, content), lambda text: compiled.sub(content, text))


class _Rules:
    """``split_words`` as steps and patterns."""

    def __init__(self) -> None:
        self._is_picture = re.compile(words.PICTURE).match
        self._letter = _characters(lambda c: self._is_in_word(c) and c not in words.JOINERS)

    def _is_in_word(self, character: str) -> bool:
        return words.in_word(character) not in (" ", None) and not self._is_picture(character)

    def _is_sign(self, character: str) -> bool:
        """Whether normalising would take it for something else."""
        plain = _nfkc(character)
        if plain == character or self._is_in_word(character):
            return False
        return bool(self._is_picture(character)) or any(map(self._is_in_word, plain))

    @cached_property
    def steps(self) -> list[_Step]:
        is_tag = re.compile(f"[{words.EMOJI_TAGS}]").match
        hidden = _characters(lambda c: words.in_word(c) is None and not is_tag(c))
        drawn = _characters(lambda c: _nfkc(c) != c and words.EMOJI.fullmatch(f"{c}\ufe0f"))
        cased = _characters(lambda c: c.islower() or c.istitle())
        return [
            _replacing(f"{hidden}|(?<={words.PICTURE})\ufe0f+", ""),
            _replacing(f"(?={_characters(self._is_sign)}|{drawn}\ufe0f)", _SIGN),
            _replacing(f"(?<={_SIGN}.)", _SIGN_END),
            _Step({"type": "NFKC"}, _nfkc),
            _replacing(f"(?<={cased})\u03a3(?!{cased})", "\u03c2"),  # A word's last sigma.
            _Step({"type": "Lowercase"}, lambda text: "".join(map(str.lower, text))),
            _replacing("i\u0307", "i"),
        ]

    def whole_word(self, pattern: str) -> str:
        letter, joiner = self._letter, f"[{words.JOINERS}]"
        return f"(?<!{letter})(?<!{letter}{joiner}){pattern}(?!{joiner}*{letter})"

    @cached_property
    def token(self) -> re.Pattern[str]:
        def among(ranges: str) -> str:
            matches = re.compile(ranges).match
            return _characters(lambda c: matches(c) and self._is_in_word(c))

        unspaced, katakana = among(f"[{words.UNSPACED}]"), among(f"[{words.KATAKANA}]")
        spaced, marks = among(f"[^{words.UNSPACED}{words.KATAKANA}]"), among(r"\W")
        joiner = f"[{words.JOINERS}]"
        plain = among(rf"\W|[^{words.UNSPACED}{words.KATAKANA}]")
        whole = self.whole_word(f"{plain}+")
        word = f"(?!{joiner})(?:{whole}|(?:{unspaced}|{katakana}+){marks}*|{spaced}+)(?<!{joiner})"
        emoji = f"{_DRAWN}?(?:{_SIGN}[^{_SIGN_END}]*{_SIGN_END}\ufe0f?|{words.EMOJI.pattern})"
        return re.compile(f"{emoji}|{word}")


_rules = cache(_Rules)


def _described(
    steps: list[dict[str, Any]], token: str, spellings: Sequence[str | None]
) -> dict[str, Any]:
    """``spellings`` has each row's token, or None if no text gives it.

    An unknown word must give no token, since sentence-transformers would count it in the mean. BPE
    then looks up its characters, and finds none, as every entry starts with a space.
    """
    entries: dict[str, int] = {}
    for row, spelling in enumerate(spellings):
        is_reached = spelling and f" {spelling}" not in entries
        entries[f" {spelling}" if is_reached else f"[unused{row}]"] = row
    split = {"type": "Split", "pattern": {"Regex": token}, "behavior": "Removed", "invert": True}
    space = {"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False}
    return dict.fromkeys(("truncation", "padding", "post_processor", "decoder")) | {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, space]},
        "model": {"type": "BPE", "vocab": entries, "merges": [], "ignore_merges": True},
    }


def _can_be_written(key: str) -> bool:
    """Whether a text for ``tokenizers`` can hold it. A byte that is not UTF-8 cannot."""
    return not re.search(f"[\ud800-\udfff{_KEPT}-{_SIGN_END}]", key)


def is_piece(key: str) -> bool:
    """Whether such a text can hold it between two spaces."""
    return _can_be_written(key) and key.split() == [key]


def at_spaces(keys: Sequence[str]) -> dict[str, Any]:
    """As ``str.split``."""
    spellings = [key if _can_be_written(key) else None for key in keys]
    return _described([], f"[^{_characters(str.isspace)[1:]}+", spellings)


def _marking_drawn(keys: Sequence[str]) -> list[_Step]:
    """An emoji loses its variation selector, unless it is a key with it."""
    marked = (key for key in keys if "\ufe0f" in key and words.EMOJI.fullmatch(key))
    drawn = [key for key in marked if words.split_words(key) != [key]]
    if not drawn:
        return []
    return [_replacing(f"(?<!\u200d)(?={_any_of(drawn)}(?!{words.MORE_EMOJI}))", _DRAWN)]


def as_words(keys: Sequence[str], keeps_keys: bool) -> dict[str, Any]:
    """As ``tokenize``. With ``keeps_keys``, a piece between spaces that is a key stays one."""
    rules, known = _rules(), set(keys)
    normalising = _marking_drawn(keys) + rules.steps
    spellings: list[str | None] = []
    runs, kept, namesakes = [], defaultdict(list), Counter[str]()
    for key in keys:
        if not is_piece(key):
            spellings.append(None)
            continue
        plain = key.lower() if key.isascii() else reduce(lambda k, s: s.apply(k), normalising, key)
        if words.split_words(key, known) == [key]:
            if (first := rules.token.match(plain)) is None or first[0] != plain:
                runs.append(plain)
            spellings.append(plain)
        elif keeps_keys:
            # Keys that are alike once normalised, such as US and Us, get different marks.
            namesakes[plain] += 1
            kept[mark := _KEPT * namesakes[plain]].append(key)
            spellings.append(mark + plain)
        else:
            spellings.append(key if any(map(str.isalnum, key)) else None)
    steps = [
        _replacement(f"(?i){markup.INLINE_TAG.pattern}", ""),
        _replacement(f"(?i){markup.TAG.pattern}", " "),
        *(_replacement(entity, character) for entity, character in _ENTITIES.items()),
        {"type": "Prepend", "prepend": "\n"},
        _replacement(f"(?:{_characters(str.isspace)}|[{_KEPT}-{_SIGN_END}])+", "\n"),
        *(_replacement(f"\n(?={_any_of(kept[mark])}(?![^\n]))", f"\n{mark}") for mark in kept),
        *(step.described for step in normalising),
    ]
    whole = f"{rules.whole_word(_any_of(runs))}|" if runs else ""
    return _described(steps, f"{_KEPT}[^\n]*|{whole}{rules.token.pattern}", spellings)

"""Tokens as lines of text for any program, with a hidden note of what such lines cannot hold."""

import json
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from zipfvec._types import Key, Location
from zipfvec._warnings import warn
from zipfvec.corpus.numbered import Timing
from zipfvec.corpus.tokenizer import Tokenizer, name_of_tokenizer, tokenizer_named
from zipfvec.io.outputs import atomic_output, write_text
from zipfvec.io.paths import is_standard_stream, local_path, name_of

_STAMPED_BYTES = 1 << 16


class Note(NamedTuple):
    tokenizer: Tokenizer | None
    keys: dict[str, Key]
    """The keys that the text spells otherwise, such as ``Red hat`` for ``Red_hat``."""
    timing: Timing | None


def _paths(location: Location) -> tuple[Path, Path] | None:
    """A local text, and its note."""
    text = None if is_standard_stream(location) else local_path(location)
    if text is None or not text.is_file():
        return None
    return (text := text.resolve()), text.with_name(f".{text.name}.zipfvec.json")


def _stamp(text: Path) -> list[int]:
    """It holds for a copy too."""
    with text.open("rb") as file:
        return [text.stat().st_size, zlib.crc32(file.read(_STAMPED_BYTES))]


def note_of(location: Location) -> Note | None:
    if not (paths := _paths(location)) or not paths[1].exists():
        return None
    try:
        stored = json.loads(paths[1].read_bytes())
        if stored["text"] == _stamp(paths[0]):
            timing = stored["timing"] and Timing(*stored["timing"])
            return Note(tokenizer_named(stored["tokenizer"]), stored["keys"], timing)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{paths[1]} is damaged: prepare {paths[0].name} again") from error
    warn(f"{name_of(location)} has changed since it was prepared, so {paths[1].name} is not used")
    return None


def forget(location: Location) -> None:
    if paths := _paths(location):
        paths[1].unlink(missing_ok=True)


def write(
    sentences: Iterable[Iterable[Key]],
    output: Location,
    tokenizer: Tokenizer,
    timing: Timing | None,
    shown: Callable[[str], str],
) -> None:
    words, keys = dict[Any, str](), dict[str, Key]()

    def word_for(key: Key) -> str:
        if key not in words:
            word = "_".join(str(key).split()) or "_"
            while word in keys or word == "</s>":
                word += "_"
            words[key], keys[word] = word, key
        return words[key]

    with atomic_output(output, text=True) as file:
        for sentence in sentences:
            line = " ".join(k if type(k) is str and k.isalnum() else word_for(k) for k in sentence)
            file.write(shown(line).encode("utf-8", "surrogateescape") + b"\n")
    keys = {word: key for word, key in keys.items() if word != key}
    if paths := _paths(output):
        stored = {"text": _stamp(paths[0]), "tokenizer": name_of_tokenizer(tokenizer), "keys": keys}
        write_text(paths[1], json.dumps(stored | {"timing": timing}))
    elif respelt := [key for key in keys.values() if isinstance(key, str)]:
        warn(f"keys such as {respelt[0]!r:.60} keep their spelling only in a local file")

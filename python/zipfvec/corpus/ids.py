"""Which cells of a column are one id, and how it is spelt."""

import json
import numbers
import re
from array import array
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._extras import arrow, compute
from zipfvec._types import Array, Key
from zipfvec.io.batches import Column, cells_of, decoded, is_missing, packed

NULLS = ("", "NULL", "null", "\\N", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "None")
"""What programs write into CSV for a missing value."""
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,80}")
_WRITTEN_LIST = re.compile(r"(?s)\[(.*)\]|\{(.*)\}|c?\((\s*['\"].*)\)")
_NUMPY_SCALAR = re.compile(r"""\bnp\.\w+\(('[^']*'|"[^"]*"|[^()]*)\)""")
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\(['"\\/])""")
_LISTED = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|([^,\s][^,]*)""")


def text_of(cell: Any) -> str:
    """A whole float is its integer, and a decimal gets no exponent."""
    is_whole = isinstance(cell, (float, np.floating)) and cell.is_integer()
    shown = int(cell) if is_whole else f"{cell:f}" if isinstance(cell, Decimal) else cell
    return "" if is_missing(cell) else str(decoded(shown)).strip()


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or json.loads(f'"{found[0]}"'), text)


def parts_of(cell: Any) -> list[Any]:
    """Of a list, of one as Python, R or a database writes it, or between ``|``, ``,`` or ``;``."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if not (written := _WRITTEN_LIST.fullmatch(cell.strip())):
        return re.split(r"[|,;]\s*", cell)
    inner = _NUMPY_SCALAR.sub(r"\1", written[written.lastindex or 0])
    found = _LISTED.findall(",".join(inner.split()) if re.fullmatch(r"[-\d\s]*", inner) else inner)
    return [plain or _unescaped(quoted[1:-1]) for quoted, plain in found]


def respelt(key: Any, known: Container[Any]) -> Any:
    """7, 7.0 and "7" are one id. This gives the one that is known, or else the key itself."""
    if key in known:
        return key
    text = key.strip() if isinstance(key, str) else text_of(key).removesuffix(".0")
    others = (text, int(text)) if _INTEGER.fullmatch(text) else ()
    return next((other for other in others if other in known), key)


def spelt_like(keys: Iterable[Any], known: Collection[Any]) -> list[Any]:
    """`respelt` each. A new whole number takes the type of the first that is known, or given."""
    keys = [respelt(key, known) for key in keys]
    new = {key for key in keys if key not in known}
    kinds = (type(key) for key in chain(known, keys) if _INTEGER.fullmatch(str(key)))
    are_texts = bool(known) and all(isinstance(key, str) for key in islice(known, 100))
    kind = str if not new or are_texts else next(kinds, str)
    own = {
        key: (str if kind is str else int)(text)
        for key in new
        if _INTEGER.fullmatch(text := text_of(key))
    }
    return [own.get(key, key) for key in keys] if own else keys


def speller(known: Sequence[Any]) -> Callable[[Any], Any]:
    """Gives a label as a model has it. A file spells numbers, truth values and dates as text."""

    def plain(label: Any) -> str:
        text = re.sub(r"^(-?\d+)\.0+$", r"\1", text_of(label))
        return text.lower() if text.lower() in ("true", "false") else text

    labels, by_text = set(known), {plain(label): label for label in known}
    are_integers = {*map(type, known)} == {int}

    def spelt(label: Any) -> Any:
        if label in labels:
            return label
        text = plain(label)
        return int(text) if are_integers and _INTEGER.fullmatch(text) else by_text.get(text, label)

    return spelt


def spelt(column: Column) -> tuple[Column, Any]:
    """`text_of` each cell, or else integers; and whether each, or all, are numbers."""
    kind = str(getattr(column, "type", ""))
    if kind in ("string", "large_string"):
        return compute.utf8_trim_whitespace(column.cast("large_string").fill_null("")), False
    if kind == "double" and np.array_equal(v := np.asarray(column), v.clip(-9e18, 9e18) // 1, True):
        return spelt(arrow.array(v, "int64", from_pandas=True))  # A gap makes pandas use floats.
    if re.fullmatch(r"int\d+|uint(8|16|32)", kind):
        return column, True
    if re.fullmatch(r"uint64|decimal.*, 0\)", kind):
        return column.cast("large_string").fill_null(""), True
    cells = list(cells_of(column))
    texts = [text_of(cell).encode(errors="surrogateescape") for cell in cells]
    return arrow.array(texts, "large_binary"), np.array(
        [isinstance(c, numbers.Number) for c in cells], bool
    )


class Ids:
    """Numbers the ids of a column in the order that they come."""

    def __init__(self) -> None:
        self._index, self._numbers, self._are_numbers = _core.Numbering(), array("I"), bytearray()

    def add(self, texts: Column, are_numbers: Any) -> None:
        found = self._index.add(np.asarray(texts) if "int" in str(texts.type) else packed(texts))
        self._numbers.frombytes(found.tobytes())
        self._are_numbers += bytes(len(self._index) - len(self._are_numbers))
        np.frombuffer(self._are_numbers, bool)[found[are_numbers]] = True

    def finish(self) -> Array:
        """Each cell's number. 7.0 is 7 only in a column that has nothing but whole numbers."""
        buffers = [None, *map(arrow.py_buffer, self._index.distinct())]
        self.texts = arrow.Array.from_buffers(arrow.large_binary(), len(self._index), buffers)
        del self._index
        found, has = np.asarray(self._numbers), compute.match_substring_regex
        if np.any(has(self.texts, r"\.0+$")) and np.all(has(self.texts, r"^([-+]?\d+(\.0+)?)?$")):
            merged = compute.replace_substring_regex(self.texts, r"\.0+$", "").dictionary_encode()
            self.texts, new = merged.dictionary, np.asarray(merged.indices).view(np.uint32)
            found[:], self._are_numbers = (
                new[found],
                bytearray(np.bincount(new, self._are_numbers) > 0),
            )
        return found

    def keys(self) -> list[Key]:
        """By their numbers. An id that came as a whole number is an integer."""
        _, ends, data = self.texts.buffers()
        texts: Any = _core.unpack_keys(
            np.frombuffer(data, np.uint8), np.frombuffer(ends, np.uint64, len(self.texts), 8)
        )
        pairs = zip(texts, self._are_numbers, strict=True)
        return [int(text) if flag and _INTEGER.fullmatch(text) else text for text, flag in pairs]

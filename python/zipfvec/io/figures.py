"""Figures as a Markdown table or as JSON."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

_JOINERS = "\u200c\u200d"  # Part of the spelling of Persian and Indic words.
# What Markdown would act on within a cell. Inside a word, an underscore is only itself.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@", re.IGNORECASE
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_FORMULA = re.compile(r"(?![-+][0-9]+(\.[0-9]+)?\Z)'*(\s*[=+@-]|[\t\r])")


def printable(text: object) -> str:
    """Users' text with control characters and stray bytes escaped, so that it stays text."""
    spelt = (c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in str(text))
    return "".join(spelt)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    cells = [[printable(_MARKUP.sub(r"\\\g<0>", str(c))) for c in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _valid(value: Any) -> Any:
    if isinstance(value, dict):
        return {_valid(key): _valid(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_valid(item) for item in value]
    if isinstance(value, str):
        return _SURROGATE.sub(lambda stray: printable(stray[0]), value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON: a figure that does not exist is null, and stray bytes are spelt out."""
    return json.dumps(_valid(value), indent=indent, default=str)


def as_text_cell(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run, or `from_text_cell` would change."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell

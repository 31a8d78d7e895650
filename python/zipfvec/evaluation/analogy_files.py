"""Analogy questions, from Google's and MSR's files, tables, and the pair lists of BATS."""

import re
from collections import defaultdict
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from zipfvec._types import Location
from zipfvec.evaluation.layouts import Row, Text, drop_row_numbers, pick, read_rows, split_header
from zipfvec.io.paths import compression_of, ending_of, expand, is_folder, name_of

_COLUMNS = (("word1",), ("word2",), ("word3",), ("target", "word4", "answer"))
_MOST_PAIRS = 2000


class Question(NamedTuple):
    """``a`` is to ``b`` as ``c`` is to any of ``answers``."""

    a: str
    b: str
    c: str
    answers: tuple[str, ...]


def is_syntactic(section: str) -> bool | None:
    """Google's gram sections, BATS's morphology and MSR's tag pairs are; no section is neither."""
    if not section:
        return None
    return bool(re.match(r"(?i:gram)|[ID]\d\d\b|[A-Z]{2,4}_[A-Z]{2,5}$", section))


def _from_pairs(rows: list[Row]) -> list[Question]:
    if len(rows) > _MOST_PAIRS:
        rows[_MOST_PAIRS].refuse(f"a list of pairs may have {_MOST_PAIRS} at most")
    pairs = [(row.fields[0], tuple(filter(None, row.fields[1].split("/")))) for row in rows]
    return [Question(a, b[0], c, d) for (a, b), (c, d) in permutations(pairs, 2) if b]


def _is_header(row: Row) -> bool:
    return all(row.column(*names) is not None for names in _COLUMNS)


def _is_section(row: Row) -> bool:
    """Four words are a question, even if the first is like ``:-)``."""
    return row.fields[0] == ":" or (row.fields[0].startswith(":") and len(row.fields) != 4)


def _stem(name: str) -> str:
    return Path(name[: len(name) - len(compression_of(name))]).stem


def _read_file(path: Text, default_section: str, sections: dict[str, list[Question]]) -> None:
    header, rows = split_header(read_rows(path), _is_header)
    if header is None and all(len(row.fields) == 2 and row.fields[0] != ":" for row in rows):
        sections[_stem(path.name)] += _from_pairs(rows)
        return
    if header is None:
        drop_row_numbers(rows, 4)
    columns = [header.column(*names) or 0 for names in _COLUMNS] if header else [0, 1, 2, 3]
    named = header.column("type", "section", "category", "relation") if header else None
    marks = [index for index, row in enumerate(rows[:5]) if _is_section(row)]
    section = default_section
    for index, row in enumerate(rows):
        if _is_section(row):
            section = " ".join(row.fields)[1:].strip()
        elif header is not None or len(row.fields) == 4:
            a, b, c, d = pick(row, columns)
            own = section if named is None else pick(row, [named])[0]
            sections[own].append(Question(a, b, c, (d,)))
        elif not marks or index > marks[0]:  # Above the first section, it is a title.
            row.refuse(f"expected four words, found {len(row.fields)}")


def read_analogies(
    path: Location, encoding: str | None = None, separator: str | None = None
) -> dict[str, list[Question]]:
    """The questions of a file, or of a folder's ``.txt`` files, by section."""
    sections: dict[str, list[Question]] = defaultdict(list)
    for file in expand(path):
        if not is_folder(path) or ending_of(file) == ".txt":
            text = Text.of(file, encoding, separator)
            _read_file(text, _stem(file) if is_folder(path) else "", sections)
    if not any(sections.values()):
        raise ValueError(f"{name_of(path)} holds no analogy questions")
    return dict(sections)

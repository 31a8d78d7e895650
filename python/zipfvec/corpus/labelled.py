"""Texts with their labels: from lists, a table's columns, or fastText's ``__label__`` lines."""

import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from itertools import chain, compress, islice
from typing import Any, NamedTuple

import numpy as np

from zipfvec._types import Array, Location
from zipfvec.corpus.amounts import weights_in
from zipfvec.corpus.ids import parts_of
from zipfvec.corpus.raw_text import Files
from zipfvec.corpus.strings import as_iterable, strings, text_batches
from zipfvec.io import frames
from zipfvec.io.batches import ROWS_AT_ONCE, cells_of, is_missing
from zipfvec.io.columns import Layout, read_columns
from zipfvec.io.fasttext_file import LABEL_PREFIX as PREFIX
from zipfvec.io.headers import Name
from zipfvec.io.lines import line_batches
from zipfvec.io.paths import expand, is_location, listed, name_of

_LABEL = re.compile(rf"(?<![^\0\s]){PREFIX}([^\0\s]*)")
_LEADING = re.compile(rf"{PREFIX}([^\0\s]+)")
_SURELY_A_LIST = re.compile(r"""(?s)\[\s*(?:['"].*|np\..*|.*,.*|-?\d+\s+[-\d\s]+)?\]""")
_LISTS = (list, tuple, set, frozenset, np.ndarray)

Place = Callable[[int], str]


class Labelled(NamedTuple):
    """A batch of texts."""

    texts: tuple[str, ...]
    labels: list[Any]
    """One for each text, or else a list of distinct ones."""
    has_lists: bool
    weights: Array

    def chosen(self, flags: Array) -> "Labelled":
        texts, labels = (compress(each, flags.tolist()) for each in self[:2])
        return Labelled(tuple(texts), list(labels), self.has_lists, self.weights[flags])

    def without_weightless(self) -> "Labelled":
        return self if self.weights.all() else self.chosen(self.weights > 0)


def _is_absent(label: Any) -> bool:
    return is_missing(label) or (isinstance(label, str) and not label.strip())


def _listed(labels: Any, place: Callable[[], str]) -> list[Any]:
    if not isinstance(labels, _LISTS):
        return [labels]
    own = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    are_bits = all(
        isinstance(label, (numbers.Number, np.bool_)) and label in (0, 1) for label in own
    )
    if are_bits and len(set(own)) < len(own):
        raise ValueError(f"{place()} has flags in place of labels: list the labels that it has")
    return sorted(own, key=repr) if isinstance(labels, (set, frozenset)) else own


def _checked(texts: Iterable[Any], labels: list[Any], weights: Any, place: Place) -> Labelled:
    if has_lists := any(issubclass(kind, _LISTS) for kind in {*map(type, labels)}):
        labels = [_listed(own, partial(place, row)) for row, own in enumerate(labels)]
    try:
        distinct = set(chain.from_iterable(labels) if has_lists else labels)
    except TypeError as error:
        raise TypeError(f"a label must be a string or a number: {error}") from None
    if any(map(_is_absent, distinct)):
        lists = labels if has_lists else zip(labels)
        row = next(row for row, own in enumerate(lists) if any(map(_is_absent, own)))
        raise ValueError(f"{place(row)} has a missing label: give it one, or leave the text out")
    labels = [list(dict.fromkeys(own)) for own in labels] if has_lists else labels
    amounts = np.ones(len(labels)) if weights is None else weights_in(weights, place)
    return Labelled(strings(texts), labels, has_lists, amounts)


def _cells(values: Any, name: str) -> Iterator[Any]:
    values = as_iterable(values)
    if isinstance(values, (str, bytes, Mapping, set)) or frames.is_table(values):
        raise TypeError(f"{name} must be a list with an entry for each text, or a column's name")
    if isinstance(values, np.ndarray):
        values = values[:, 0] if values.shape[1:] == (1,) else values
        values = values.astype("M8[us]") if values.dtype == "M8[ns]" else values  # Else integers.
        starts = range(0, len(values), ROWS_AT_ONCE)
        return chain.from_iterable(values[at : at + ROWS_AT_ONCE].tolist() for at in starts)
    return cells_of(values)


def _of_lists(texts: Any, labels: Any, weights: Any) -> Iterator[Labelled]:
    given = {"labels": labels} | ({} if weights is None else {"weights": weights})
    cells, done = {name: _cells(values, name) for name, values in given.items()}, 0
    batches = text_batches(texts)
    for batch in chain(batches, [()]):
        if not done and isinstance(texts, Sized):
            for name, values in given.items():
                if isinstance(values, Sized) and len(values) != len(texts):
                    raise ValueError(f"there are {len(texts):,} texts, but {len(values):,} {name}")
        taken = {name: list(islice(each, len(batch) or 1)) for name, each in cells.items()}
        for name in (name for name in taken if len(taken[name]) != len(batch)):
            raise ValueError(f"there are {'fewer' if batch else 'more'} {name} than texts")
        place = partial(lambda first, row: f"the text at index {first + row}", done)
        yield _checked(batch, taken["labels"], taken.get("weights"), place)
        done += len(batch)


def _written(cell: Any, separator: str | None, has_brackets: bool) -> Any:
    """A table's cell may spell out a list."""
    if not isinstance(cell, str) or not (cell := cell.strip()):
        return cell
    if has_brackets and cell.startswith("[") and cell.endswith("]"):
        return [part.strip() for part in parts_of(cell)]
    return cell if separator is None else [p.strip() for p in cell.split(separator) if p.strip()]


def _of_table(
    source: Any, names: list[Name], layout: Layout, separator: str | None
) -> Iterator[Labelled]:
    """A cell such as ``[spam]`` is a list only where others surely are. Empty rows are skipped."""
    if len({str(name).lower() for name in names}) < len(names):
        raise ValueError(f"the column {names[1]!r} is named twice")
    has_brackets = False
    for batch in read_columns(source, names, layout):
        texts, labels = (list(cells_of(column)) for column in batch.columns[:2])
        if batch.is_text and "" in labels:
            rows = np.flatnonzero(
                [bool(a.strip() or b) for a, b in zip(texts, labels, strict=True)]
            )
            batch = batch.take(rows)
            texts, labels = (list(cells_of(column)) for column in batch.columns[:2])
        if batch.is_text:
            has_brackets |= any(_SURELY_A_LIST.fullmatch(cell.strip()) for cell in set(labels))
        if batch.is_text or separator is not None:
            labels = [_written(cell, separator, has_brackets) for cell in labels]
        yield _checked(texts, labels, next(map(cells_of, batch.columns[2:]), None), batch.place)


def split_line(line: str) -> tuple[str, list[str]]:
    """As in fastText, a label may stand anywhere in its line."""
    if (first := _LEADING.match(line)) and line.find(PREFIX, first.end()) < 0:
        return line[first.end() :], [first[1]]
    return (_LABEL.sub("", line), _LABEL.findall(line)) if PREFIX in line else (line, [])


def _of_lines(path: Location, encoding: str | None) -> Iterator[Labelled]:
    first, name = 1, name_of(path)
    for lines in line_batches(path, encoding):
        rows = [at for at, line in enumerate(lines, first) if line and not line.isspace()]
        parts = [split_line(lines[at - first]) for at in rows]
        for at in (at for at, (_, labels) in zip(rows, parts, strict=True) if not labels):
            raise ValueError(
                f"{name}, line {at} has no label, such as {PREFIX}sport. For a table, name the "
                "columns of the texts and the labels"
            )
        labels = [own if len(set(own)) > 1 else own[0] for _, own in parts]
        place = partial(lambda rows, row: f"{name}, line {rows[row]}", rows)
        yield _checked((text for text, _ in parts), labels, None, place)
        first += len(lines)


def are_files(texts: Any) -> bool:
    """A string in a list is a text."""
    if isinstance(texts, (list, tuple)) and not isinstance(texts, Files):
        return bool(texts) and all(
            is_location(t) and not isinstance(t, (str, bytes)) for t in texts
        )
    return isinstance(texts, Files) or is_location(texts)


def labelled(
    texts: Any,
    labels: Any = None,
    weights: Any = None,
    column: Name | None = None,
    label_separator: str | None = None,
    layout: Layout = Layout(),
) -> Iterator[Labelled]:
    """With ``column``, the labels and weights are columns too. Without labels, files have lines."""
    if column is not None:
        names = [column, labels, *[weights] * (weights is not None)]
        if not all(isinstance(name, (str, int)) for name in names):
            raise TypeError("with column=, the labels and any weights are names of columns too")
        return _of_table(texts, names, layout, label_separator)
    if label_separator is not None or isinstance(labels, (str, int)):
        raise TypeError("give a list of labels, or name a table's column of texts with column=")
    if labels is not None:
        return _of_lists(texts, labels, weights)
    if not are_files(texts) or weights is not None:
        raise TypeError(f"give the labels, or a file of {PREFIX} lines and no weights")
    return chain.from_iterable(_of_lines(path, layout.encoding) for path in expand(listed(texts)))

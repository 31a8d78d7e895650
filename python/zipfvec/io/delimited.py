"""The records of CSV and its kin. pyarrow parses them, but for ragged rows and stray quotes."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

import numpy as np

from zipfvec._extras import arrow, arrow_csv
from zipfvec.io.reading import whole_text

MOST_BYTES_IN_CELL = 1 << 26
BLOCK = 1 << 19
LONE = "\uffff"
"""The separator of a table with one column, whose cells need no quotes for a comma."""
_ESCAPED_CELL = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"', re.S)
_ESCAPE = re.compile(rb'\\(["\\\r\n])')
_QUOTE, _TAB, _LF, _CR = b'"\t\n\r'

Record: TypeAlias = tuple[int, list[Any]]
"""The number of its first line, and its cells."""


def _unescaped(cell: re.Match[bytes]) -> bytes:
    return _ESCAPE.sub(lambda escape: escape[1].replace(b'"', b'""'), cell[0])


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether the lines of one quoted TSV record are whole rows, with stray quotes in them."""
    is_evident = width > 2 or len(lines) > 2 or all(line[0].isdigit() for line in lines)
    is_stray = re.search(r'(^|\t)"[^\s"]', lines[0]) and '""' not in "".join(lines)
    return bool(is_evident and is_stray) and {line.count("\t") + 1 for line in lines} == {width}


@dataclass
class Dialect:
    name: str
    separator: str
    """A space stands for any run of spaces."""
    is_spaced: bool = True
    """Whether spaces after a separator are no part of a cell."""
    has_escapes: bool = False
    width: int = 0

    def _sound(self, block: bytes, avoids_tabs: bool = False) -> int:
        """The bytes of the first records whose quotes are in order. pyarrow would not check."""
        data = np.frombuffer(b"\n%b\0" % block, np.uint8)
        quotes, edges = (
            np.flatnonzero(data == _QUOTE),
            [*f'"\r\n{self.separator}'.encode("ascii", "ignore")],
        )
        tabs = np.flatnonzero(data == _TAB) if avoids_tabs else quotes[:0]
        faults = (
            quotes[::2][~np.isin(data[quotes[::2] - 1], edges + [ord(" ")] * self.is_spaced)],
            quotes[1::2][~np.isin(data[quotes[1::2] + 1], edges)],
            tabs[quotes.searchsorted(tabs) % 2 == 1],
        )
        data = data[: np.concatenate(faults).min(initial=len(data))]
        ends = np.flatnonzero((data == _LF) | (data == _CR))
        return int(ends[quotes.searchsorted(ends) % 2 == 0][-1])

    def require_text(self, block: bytes, first: int = 1) -> None:
        try:
            block.isascii() or block.decode()
        except UnicodeError:
            next(whole_text(self.name, [block.decode(errors="surrogateescape")], first))

    def standard(self, block: bytes) -> bytes:
        """With quotes doubled. Backslashes are escapes if more records are then in order."""
        if b"\\" not in block or not (self.has_escapes or b'\\"' in block):
            return block
        both = block, _ESCAPED_CELL.sub(_unescaped, block)
        plain, escaped = (len(each[self._sound(each + b"\n") :].splitlines()) for each in both)
        self.has_escapes = self.has_escapes if plain == escaped else escaped < plain
        return both[self.has_escapes]

    def records(
        self, block: bytes, first: int, is_last: bool = True, is_lenient: bool = False
    ) -> tuple[list[Record], int]:
        """Those that end in a standard block, whatever their widths; and their number of lines."""
        csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES_IN_CELL))
        mark = self.separator if len(self.separator) == 1 else LONE
        gap = "\t" if mark == " " and b'"' not in block else self.separator
        texts = (line.decode(errors="surrogateescape") for line in block.splitlines(True))
        lines = [line.replace(gap, mark) for line in texts]
        options: Any = {"delimiter": mark, "skipinitialspace": self.is_spaced, "strict": True}
        found, at = list[Record](), 0

        def unquoted(end: int) -> Iterator[Record]:
            for number, line in enumerate(lines[at:end], first + at):
                yield number, line.split() if mark == " " else line.rstrip("\r\n").split(mark)

        while (start := at) < len(lines):
            rows = csv.reader(map(lines.__getitem__, range(at, len(lines))), **options)
            try:
                for cells in rows:
                    end, width = start + rows.line_num, self.width or len(cells)
                    is_joined = end > at + 1 and mark == "\t" and _are_rows(lines[at:end], width)
                    found += unquoted(end) if is_joined else [(first + at, cells)]
                    at = end
            except csv.Error as error:
                is_endless = len(lines) > at + 999 and _are_rows(lines[at : at + 999], self.width)
                if "end of data" in str(error) and not (is_last or (mark == "\t" and is_endless)):
                    break
                if mark in ",;|" and not is_lenient:  # Many other files know no quoting.
                    raise ValueError(
                        f"{self.name}, line {first + at}: a quoted cell does not end as it should "
                        f"({error}); within one, a quote is written twice"
                    ) from error
                found += unquoted(end := max(at + 1, start + rows.line_num - 1))
                at = end
        if mark != self.separator:
            found = [(n, [c.replace(mark, self.separator) for c in cells]) for n, cells in found]
        return found, at

    def blocks(
        self, rest: bytes, first: int, file: IO[bytes]
    ) -> Iterator[tuple[bytes, int, list[Record]]]:
        """Standard blocks of whole records. Each has its first line, and any records parsed."""
        while given := rest + (more := file.read(max(BLOCK, len(rest))) + file.readline()):
            self.require_text(given, first)
            given += b"" if given.endswith((b"\r", b"\n")) else b"\n"
            block, found = self.standard(given), list[Record]()
            size = self._sound(block, self.separator == "\t") if b'"' in block else len(block)
            if 2 * size < len(block):
                found, count = self.records(
                    block, first, not more or len(block) > MOST_BYTES_IN_CELL
                )
                size = sum(map(len, block.splitlines(True)[:count]))
            whole = block[:size]
            count = int(np.count_nonzero(np.frombuffer(whole, np.uint8) == _LF))
            count += whole.count(b"\r") - whole.count(b"\r\n") if b"\r" in whole else 0
            yield whole, first, found
            rest = block[size:] if block is given else b"".join(given.splitlines(True)[count:])
            first += count

    def columns(self, block: bytes, places: Sequence[int]) -> list[Any]:
        """Empty for a block that pyarrow would refuse, or read otherwise than `records`."""
        gap, names = self.separator.encode(), list(map(str, range(self.width)))
        odd = [b"  ", b"\t", b"\n "] if gap == b" " else [gap + b" ", b' "'] * self.is_spaced
        if any(each in block for each in odd + [b'"'] * (len(self.separator) > 1)):
            return []
        data = block.replace(gap, b"\x1f") if len(gap) > 1 else block
        wanted = dict.fromkeys((names[place] for place in places), arrow.large_string())
        reading = arrow_csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names)
        parsing = arrow_csv.ParseOptions(
            delimiter="\x1f" if len(gap) > 1 else gap.decode(),
            newlines_in_values=True,
            ignore_empty_lines=self.width > 1,
        )
        types = arrow_csv.ConvertOptions(
            check_utf8=False, column_types=wanted, include_columns=list(wanted)
        )
        try:
            pool = arrow.system_memory_pool()  # The default one keeps 40 MB more.
            table = arrow_csv.read_csv(arrow.py_buffer(data), reading, parsing, types, pool)
        except arrow.ArrowInvalid:
            return []
        return [table[names[place]].combine_chunks(pool) for place in places]

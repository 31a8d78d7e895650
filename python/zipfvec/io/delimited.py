"""The records of CSV and its kin. pyarrow parses them, but for ragged rows and stray quotes."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

from zipfvec._extras import arrow, arrow_csv
from zipfvec.io.quoting import line_ends, sound_start, with_doubled_quotes, with_quotes
from zipfvec.io.reading import whole_text

MOST_BYTES_IN_CELL = 1 << 26
BLOCK = 1 << 19
LONE = "\uffff"
"""The separator of a table with one column, whose cells need no quotes for a comma."""
_ALWAYS_QUOTING = ",;|"
"""Many files with another separator know no quoting."""

Record: TypeAlias = tuple[int, list[Any]]
"""The number of its first line, and its cells."""


def _are_rows(lines: list[str], mark: str, width: int) -> bool:
    """Whether the lines of one quoted record are whole rows, with stray quotes in them."""
    is_evident = width > 2 or len(lines) > 2 or all(line[0].isdigit() for line in lines)
    rows = sum(len(line.split(mark.strip(" ") or None)) == width > 1 for line in lines)
    return mark not in _ALWAYS_QUOTING and is_evident and rows > 0.8 * len(lines)


@dataclass
class Dialect:
    name: str
    separator: str
    """A space stands for any run of spaces."""
    is_spaced: bool = True
    """Whether spaces after a separator are no part of a cell."""
    has_escapes: bool = False
    width: int = 0

    @property
    def _gaps(self) -> bytes:
        return self.separator.encode("ascii", "ignore") + b" " * self.is_spaced

    def require_text(self, block: bytes, first: int = 1) -> None:
        try:
            block.isascii() or block.decode()
        except UnicodeError:
            next(whole_text(self.name, [block.decode(errors="surrogateescape")], first))

    def standard(self, block: bytes) -> bytes:
        """Without backslash escapes, and with as many lines."""
        if b"\\" not in block:
            return block
        if self.has_escapes or b'\\"' in block:
            block, self.has_escapes = with_doubled_quotes(block, self._gaps, self.has_escapes)
        is_sign = self.separator in (*_ALWAYS_QUOTING, "\t") and not self.has_escapes
        return with_quotes(block, self.separator.encode()) if is_sign else block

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
                    is_joined = end > at + 1 and _are_rows(lines[at:end], mark, width)
                    found += unquoted(end) if is_joined else [(first + at, cells)]
                    at = end
            except csv.Error as error:
                is_cut = "end of data" in str(error) and not is_last
                if is_cut and not _are_rows(lines[at + 999 : at + 1099], mark, self.width):
                    break
                if mark in _ALWAYS_QUOTING and not is_lenient:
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
        while given := rest + (more := file.read(max(BLOCK, len(rest)))):
            if len(rest) > MOST_BYTES_IN_CELL:
                raise ValueError(f"{self.name}, line {first}: the row, or a quote, runs over 64 MB")
            given += b"" if more or given.endswith((b"\r", b"\n")) else b"\n"
            end = max(given.rfind(b"\n"), given.rfind(b"\r", 0, -1)) + 1 if more else len(given)
            self.require_text(lines := given[:end], first)
            block, found = self.standard(lines), list[Record]()
            size = (
                sound_start(block, self._gaps, self.separator == "\t")[0]
                if b'"' in block
                else len(block)
            )
            if 2 * size < len(block):
                found, count = self.records(block, first, not more)
                size = sum(map(len, block.splitlines(True)[:count]))
            yield (whole := block[:size]), first, found
            first += (count := line_ends(whole))
            rest = given[size:] if block is lines else b"".join(given.splitlines(True)[count:])

    def columns(self, block: bytes, places: Sequence[int]) -> list[Any]:
        """Empty for a block that pyarrow would refuse, or read otherwise than `records`."""
        gap, names = self.separator.encode(), list(map(str, range(self.width)))
        odd = [b"  ", b"\t", b"\n "] if gap == b" " else [gap + b" ", b' "'] * self.is_spaced
        odd += [b'"'] * (self.separator not in (*_ALWAYS_QUOTING, "\t", LONE))
        if any(each in block for each in odd):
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

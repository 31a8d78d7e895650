"""What files of edges have beyond a table: comments, declarations and networkx's attributes."""

import re
from collections.abc import Callable, Sequence
from typing import IO

from zipfvec.io.delimited import BLOCK, MOST_BYTES_IN_CELL
from zipfvec.io.headers import Name

_LINE_START = rb"(?<![^\r\n])[ \t]*"
_SURE_COMMENT = re.compile(_LINE_START + rb"(?:[#%]+(?![^\s])|[#%]{2})[^\r\n]*")
_ANY_COMMENT = re.compile(_LINE_START + rb"[#%][^\r\n]*")
_MATRIX_MARKET = re.compile(rb"%+\s*matrixmarket\s+(.*)", re.I)
_KONECT = re.compile(rb"%\s*(sym|asym|bip)\s+(\w+)\s*")
_MIXED_GAPS = re.compile(rb"\s*\d+(?: +[-+.\de]+ *\t|\t[-+.\de]+ +)[-+.\de\s]*\d\s*")
_ATTRIBUTES = rb"(?<=[ \t,;])\{(?:'[^\r\n]*)?\}(?=[ \t]*(?:[\r\n]|$))"
_ATTRIBUTE = (
    rb"(?<=[ \t,;])\{(?:(?:[^{}\r\n]|\{[^{}\r\n]*\})*, )?'%b': "
    rb"(?:np\.\w+\()?([^,})\s]*)[^\r\n]*\}"
)


def _is_comment(line: bytes) -> bool:
    return bool(_SURE_COMMENT.match(line) or _MATRIX_MARKET.match(line) or _KONECT.match(line))


class EdgeSyntax:
    """Hands on a file's bytes as a plain table, whose lines keep their numbers."""

    def __init__(
        self, name: str, attribute: Name | None, is_header: Callable[[list[str]], bool]
    ) -> None:
        """``attribute`` is networkx's for the weight. ``is_header`` judges a comment's words."""
        self._name, self._is_header, self._rest = name, is_header, b""
        self._comment, self._has_attributes, self._mixes_gaps = _SURE_COMMENT, False, False
        self._attribute = attribute
        self._weight = re.compile(
            _ATTRIBUTE % re.escape(str(attribute or "weight").encode(errors="surrogateescape"))
        )
        self.is_symmetric = self.is_bipartite = False
        self.has_weights: bool | None = None
        """None unless the file says what its third column is."""
        self.sizes: list[int] = []
        """Matrix Market's rows, columns and entries."""

    @property
    def is_declared(self) -> bool:
        """Whether the columns' places are known, and no row is a header."""
        return self.has_weights is not None

    def __call__(
        self, file: IO[bytes], names: Sequence[Name]
    ) -> tuple["EdgeSyntax", Sequence[Name]]:
        """Itself as the plain file, and the names that its table has."""
        self._file, lines = file, list[bytes]()
        while all(not n.strip() or _is_comment(n) for n in lines[:-3]) and (more := self._lines()):
            lines += (more if lines else more.removeprefix(b"\xef\xbb\xbf")).splitlines(True)
        self._head = b"".join(self._read_head(lines))
        return self, (0, 1) if self._has_attributes else names

    def _lines(self) -> bytes:
        """The next whole ones."""
        block, self._rest = self._rest, b""
        while len(block) < MOST_BYTES_IN_CELL and (more := self._file.read(max(BLOCK, len(block)))):
            block += more
            if end := max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1:
                block, self._rest = block[:end], block[end:]
                break
        return block

    def _read_head(self, lines: list[bytes]) -> list[bytes]:
        first = next((line.strip() for line in lines if line.strip()), b"")
        first = first.replace("\N{NO-BREAK SPACE}".encode(), b" ")
        banner, konect = _MATRIX_MARKET.match(first), _KONECT.fullmatch(first)
        starts = (n.lstrip()[:1] for n in lines[:200] if not _ANY_COMMENT.match(n))
        are_numbers = b"".join(starts).isdigit()
        if banner or konect or are_numbers:
            self._comment = _ANY_COMMENT
        rows = (at for at, n in enumerate(lines) if n.strip() and not self._comment.match(n))
        start = next(rows, len(lines))
        head, row = [b"#\n"] * start, b"".join(lines[start : start + 1])
        self._mixes_gaps = bool(banner or konect or (are_numbers and _MIXED_GAPS.fullmatch(row)))
        if banner:
            self._declare_matrix(banner[1].lower().split(), row.split())
            return [*head, b"#\n", self._plain(b"".join(lines[start + 1 :]))]
        if konect:
            self.is_symmetric, self.is_bipartite = konect[1] == b"sym", konect[1] == b"bip"
            self.has_weights = (
                konect[2] != b"unweighted" and len(row.replace(b",", b" ").split()) > 2
            )
        elif re.search(_ATTRIBUTES, row):
            self._has_attributes = self.has_weights = True
            if self._attribute and not any(map(self._weight.search, lines)):
                raise ValueError(f"the edges of {self._name} have no attribute {self._attribute!r}")
        else:
            gap = next((mark for mark in (b"\t", b",", b";") if mark in row), b" ")
            for at, line in enumerate(lines[max(start - 3, 0) : start], max(start - 3, 0)):
                width, text = len(row.split(gap.strip(b" ") or None)), line.strip(b"#% \t\r\n")
                words = (
                    text.split(gap) if text.count(gap) == width - 1 else re.split(rb"[\s,;]+", text)
                )
                is_even = len(words) == width
                if is_even and self._is_header([word.decode(errors="replace") for word in words]):
                    head[at] = gap.join(words) + b"\n"
                    head[at + 1 :] = [b"\n"] * (start - at - 1)
                    break
        return [*head, self._plain(b"".join(lines[start:]))]

    def _declare_matrix(self, words: list[bytes], sizes: list[bytes]) -> None:
        if b"coordinate" not in words or {b"complex", b"skew-symmetric"} & {*words}:
            raise ValueError(f"{self._name} is no sparse matrix of numbers from 0, so no graph")
        if len(sizes) != 3 or not all(size.isdigit() and len(size) < 11 for size in sizes):
            raise ValueError(
                f"{self._name} lacks Matrix Market's line of rows, columns and entries"
            )
        self.sizes, self.has_weights = list(map(int, sizes)), b"pattern" not in words
        self.is_symmetric, self.is_bipartite = b"symmetric" in words, sizes[0] != sizes[1]

    def _plain(self, block: bytes) -> bytes:
        if b"#" in block or b"%" in block:
            block = self._comment.sub(b"", block)
        if self._has_attributes:  # As in networkx, an edge without the attribute weighs 1.
            block = re.sub(_ATTRIBUTES, b"1", self._weight.sub(rb"\1", block))
        return block.replace(b"\t", b" ") if self._mixes_gaps else block

    def read(self, size: int = -1) -> bytes:
        """Some whole lines, whatever the size."""
        block, self._head = self._head, b""
        while not block and (lines := self._lines()):
            block = self._plain(lines)
        return block

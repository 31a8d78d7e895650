"""Whether the quotes in a block of CSV are in order, and backslash escapes as quotes."""

import re

import numpy as np

_QUOTED_CELL = re.compile(rb'(?<!\\)"[^"\\]*(?:\\.[^"\\]*)*"', re.S)
_QUOTE, _TAB, _LF, _CR = b'"\t\n\r'


def line_ends(block: bytes) -> int:
    returns = block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
    return returns + int(np.count_nonzero(np.frombuffer(block, np.uint8) == _LF))


def sound_start(block: bytes, gaps: bytes, avoids_tabs: bool = False) -> tuple[int, int]:
    """The bytes of the first records whose quotes are in order, and those up to the first fault.

    A quote may stand beside one of the ``gaps``. pyarrow would check none of this.
    """
    data, edges = np.frombuffer(b"\n%b\n" % block, np.uint8), [_QUOTE, _LF, _CR, *gaps]
    quotes = np.flatnonzero(data == _QUOTE)
    tabs = np.flatnonzero(data == _TAB) if avoids_tabs else quotes[:0]
    beside = data[quotes + np.resize([-1, 1], len(quotes))]
    faults = quotes[~np.isin(beside, edges)], tabs[quotes.searchsorted(tabs) % 2 == 1]
    fault = int(np.concatenate(faults).min(initial=len(data) - 1))
    ends = np.flatnonzero((data[:fault] == _LF) | (data[:fault] == _CR))
    return int(ends[quotes.searchsorted(ends) % 2 == 0][-1]), fault


def _unescaped(cell: bytes, escaped: bytes = b'"') -> bytes:
    pattern = rb"\\([\\\r\n%b])" % re.escape(escaped)
    return re.sub(pattern, lambda escape: escape[1].replace(b'"', b'""'), cell)


def with_doubled_quotes(block: bytes, gaps: bytes, had_escapes: bool) -> tuple[bytes, bool]:
    """Also whether backslashes are escapes, which they are if they mend the first fault."""
    both = block, _QUOTED_CELL.sub(lambda cell: _unescaped(cell[0]), block)
    (size, fault), (mended, _) = (sound_start(each + b"\n", gaps) for each in both)
    gain = line_ends(both[1][:mended]) - line_ends(block[:size])
    has_escapes = gain >= 0 if had_escapes else gain > 0 and b'\\"' in block[size:fault]
    return both[has_escapes], has_escapes


def with_quotes(block: bytes, gap: bytes) -> bytes:
    """MySQL and Hive escape separators and line ends. It shows in rows that would be uneven."""
    ends = re.escape(gap) + rb"\r\n"
    if not re.search(rb"\\[%b]" % ends, block) or re.search(rb'(^|[%b])"' % ends, block):
        return block
    both = block, re.sub(rb"(?s)\\.", b"", block)
    plain, escaped = ({n.count(gap) for n in each.split(b"\n")[:-1] if n} for each in both)
    if len(plain) < 2 or len(escaped) != 1:
        return block
    cell = re.compile(rb"(?s)(?:[^\\%b]|\\.)+" % ends)
    return cell.sub(lambda n: b'"%b"' % _unescaped(n[0], gap).replace(b'"', b'""'), block)

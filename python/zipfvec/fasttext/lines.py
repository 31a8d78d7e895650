"""Files of labelled lines, as fastText reads them."""

import re
from collections.abc import Iterator

from zipfvec._types import Location
from zipfvec.io.lines import any_line_batches

EOS = "</s>"
_TOKEN = re.compile(r"[^ \n\r\t\v\f\0]+|\n")
_LITERAL_END = re.compile(rf"(?<![^ \r\t\v\f\0]){EOS}(?![^ \r\t\v\f\0])")


def tokenize(text: str) -> list[str]:
    """Split at ASCII white space and NUL. Each line break gives the token ``</s>``."""
    return [EOS if token == "\n" else token for token in _TOKEN.findall(text)]


def lines_of(path: Location) -> Iterator[tuple[str, ...]]:
    """In batches, without blank ones. A literal ``</s>`` ends a line."""
    for lines in any_line_batches(path):
        if any(EOS in line for line in lines):
            lines = [part for line in lines for part in _LITERAL_END.split(line)]
        yield tuple(line for line in lines if line and not line.isspace())

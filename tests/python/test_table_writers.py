"""A random table comes back as other programs wrote it, wherever the reader's blocks end."""

import csv
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from zipfvec.io import columns, delimited
from zipfvec.io.batches import rows_of


def _write(path, rows, separator, spell, end="\n", encoding="utf-8"):
    path.write_bytes("".join(separator.join(map(spell, r)) + end for r in rows).encode(encoding))


def python(path, rows, separator):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def pandas(path, rows, separator):
    pd.DataFrame(rows[1:], columns=rows[0]).to_csv(path, sep=separator, index=separator == ";")


def polars(path, rows, separator):
    pl.DataFrame(rows[1:], rows[0], orient="row").write_csv(path, separator=separator)


def arrow(path, rows, separator):
    table = pa.table(pd.DataFrame(rows[1:], columns=rows[0]))
    pa.csv.write_csv(table, path, pa.csv.WriteOptions(delimiter=separator))


def r_csv(path, rows, separator):
    """``write.csv`` quotes every string, and names the rows."""
    named = [[str(number or ""), *row] for number, row in enumerate(rows)]
    _write(path, named, separator, lambda cell: '"' + cell.replace('"', '""') + '"')


def r_table(path, rows, separator):
    """``write.table`` has no name above the rows' names. R itself cannot read its backslashes."""
    rows[1][-1] = 'The "Blue" Door'  # It shows the escapes, and that the last column is in use.
    assume(len(rows[0]) > 1)
    rows[:] = [[cell.replace("\\", "/") for cell in row] for row in rows]
    named = [rows[0], *([str(number), *row] for number, row in enumerate(rows[1:], 1))]
    _write(path, named, separator, lambda cell: '"' + cell.replace('"', '\\"') + '"')


def excel(path, rows, separator):
    def spell(cell):
        return '"' + cell.replace('"', '""') + '"' if set(cell) & {*'"\r\n', separator} else cell

    _write(path, rows, separator, spell, "\r\n", "utf-16" if separator == "\t" else "utf-8-sig")


def spark(path, rows, separator):
    """Only an escaped quote shows that its backslashes are doubled, so the first row has one."""

    def spell(cell):
        is_quoted = not cell or set(cell) & {*'"\r\n', separator}
        return '"' + re.sub(r'["\\]', r"\\\g<0>", cell) + '"' if is_quoted else cell

    rows[1][0] = 'The "Blue" Door'
    _write(path, rows, separator, spell)


PIECES = [*',;\t|"\n \\#é', "\r\n", "::", "body", "oak", "007"]
CELL = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@pytest.mark.parametrize("write", [python, pandas, polars, arrow, r_csv, r_table, excel, spark])
@given(
    rows=st.lists(st.lists(CELL, min_size=3, max_size=3), min_size=1, max_size=6),
    names=st.sampled_from([["body"], ["a", "body"], ["body", "b", "c"]]),
    separator=st.sampled_from(",;\t| "),
    block=st.sampled_from([1, 20, delimited.BLOCK]),
)
def test_what_is_read_is_what_was_written(write, rows, names, separator, block):
    is_usual = len(names) > 1 and (separator != " " or write is r_table)
    separator = separator if is_usual else ","
    head = [["elm"] * 3] * (
        columns.HEAD_LINES if block < delimited.BLOCK else 0
    )  # It is one block.
    table = [names, *(row[: len(names)] for row in head + rows)]
    # Such rows can be the very bytes of a table that knows no quoting.
    is_joined = any({"\n", separator} <= {*"".join(row)} for row in table[1:])
    assume(separator not in "\t " or not is_joined)
    write(path := Path("t.tsv" if separator == "\t" else "t.csv"), table, separator)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK", block)
        patch.setattr(columns, "BLOCK", block)
        assert list(map(list, rows_of(columns.read_columns(path, names)))) == table[1:]

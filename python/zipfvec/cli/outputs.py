"""Where a command's result goes, and in which format."""

import csv
import io
import os
import pickle
import tempfile
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from zipfvec._extras import arrow, parquet
from zipfvec.corpus.ids import text_of
from zipfvec.io.figures import as_text_cell, printable, to_json
from zipfvec.io.outputs import atomic_output, require_writable
from zipfvec.io.paths import ending_of, expand, is_standard_stream, local_path

_FORMATS = """
    .arrow .csv .feather .h5 .html .json .jsonl .ndjson .npy .npz .onnx .parquet .pdf .png .pt
    .safetensors .svg .tsv .xls .xlsx .xml .zip .zipfvec
""".split()  # noqa: SIM905
MODEL_ENDINGS = (".zipfvec", ".safetensors")
TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")


def require_format(output: str | None, offered: Collection[str] = ()) -> None:
    """Refuse an ending that names a format which would not be written."""
    if output and (ending := ending_of(output)) in _FORMATS and ending not in offered:
        choices = ", ".join(offered) or "another ending, such as .txt"
        raise ValueError(f"{output}: this result cannot be written as {ending}: use {choices}")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Before any work, refuse an output that cannot be written or that would destroy a file."""
    taken = {_place(name) for name in expand(list(filter(None, inputs))) if name != "-"}
    for output in filter(None, outputs):
        require_writable(output)
        place = _place("/dev/stdout" if output == "-" else output)
        if place in taken and not (isinstance(place, Path) and place.is_char_device()):
            raise ValueError(
                f"{output} is named twice, so writing it would destroy an input or another output"
            )
        taken.add(place)


def _place(location: str) -> Path | str:
    path = local_path(location)
    return location if path is None else path.resolve()


def is_terminal(output: str) -> bool:
    is_stream = is_standard_stream(output)
    return output == "/dev/tty" or (is_stream and os.isatty(2 if output == "/dev/stderr" else 1))


def _column(cells: Sequence[Any]) -> Any:
    """A column has one type, so ids of several are spelt out."""
    try:
        return arrow.array(cells)
    except UnicodeError as error:
        raise ValueError("Parquet cannot hold a key that is not UTF-8: use .csv") from error
    except (arrow.ArrowException, OverflowError):
        return arrow.array([None if cell is None else str(cell) for cell in cells])


def id_cell(key: Any) -> Any:
    """A cell of a column of ids, as it is written again."""
    return key if type(key) in (int, str) and key != "" else text_of(key) or None


def _common_type(kinds: set[Any]) -> Any:
    typed = kinds - {arrow.null(), arrow.list_(arrow.null())}
    if len(typed) == 1:
        return typed.pop()
    has_lists = any(isinstance(kind, arrow.ListType) for kind in kinds)
    return arrow.list_(arrow.string()) if has_lists else arrow.string()


def _write_parquet(output: str, header: Sequence[str], batches: Iterable[Iterable[Any]]) -> None:
    """The batches wait on disk until the columns' types are known."""
    seen, count = [set[Any]() for _ in header], 0
    with tempfile.TemporaryFile() as spool:
        for rows in filter(None, batches):
            pickle.dump(columns := list(map(_column, zip(*rows, strict=True))), spool)
            count += 1
            for kinds, column in zip(seen, columns, strict=True):
                kinds.add(column.type)
        types = list(map(_common_type, seen))
        spool.seek(0)
        schema = arrow.schema(zip(header, types, strict=True))
        with atomic_output(output) as file, parquet.ParquetWriter(file, schema) as writer:
            for _ in range(count):
                writer.write_table(arrow.table(pickle.load(spool), list(header)).cast(schema))


def write_rows(
    output: str, header: Sequence[str], batches: Iterable[Iterable[Any]], shows_header: bool = True
) -> None:
    """As Parquet, JSON Lines, CSV or TSV. No cell acts in a spreadsheet or on a terminal."""
    if ending_of(output) == ".parquet":
        return _write_parquet(output, header, batches)
    ending, spell = ending_of(output), printable if is_terminal(output) else str

    def inert(cell: Any) -> Any:
        return spell(as_text_cell(cell)) if isinstance(cell, str) else cell

    def as_json(rows: Iterable[Any]) -> str:
        return "".join(to_json(dict(zip(header, row, strict=True)), None) + "\n" for row in rows)

    def as_cells(rows: Iterable[Any]) -> str:
        # csv quotes a carriage return only if lines end in one, so that is taken off afterwards.
        writer = csv.writer(lines := _Lines(), delimiter="," if ending == ".csv" else "\t")
        writer.writerows(map(inert, row) for row in rows)
        return lines.getvalue()

    is_json = ending in (".jsonl", ".ndjson")
    texts = (
        map(as_json, batches)
        if is_json
        else map(as_cells, chain([[header] * shows_header], batches))
    )
    with atomic_output(output, text=True) as file:
        for text in texts:
            file.write(text.encode("utf-8", "surrogateescape"))
            file.flush()
    return None


class _Lines(io.StringIO):
    def write(self, line: str) -> int:
        return super().write(line.removesuffix("\r\n") + "\n")

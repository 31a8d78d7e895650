"""Write a vector for each line of a text, or each row of a table."""

import argparse
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from zipfvec._types import Floats, Key
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import check_outputs, id_cell, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.io.batches import rows_of
from zipfvec.io.columns import read_columns
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.io.reading import exists
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.vectors.embedding import WEIGHTS, Blanks
from zipfvec.vectors.export import write_matrix, write_npy_header
from zipfvec.vectors.exported import keys_file, table_header


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("vectors", "Any vector or model file")
    add("texts", "Files or folders; - for standard input", nargs="+")
    common.add_output(parser, "By its ending: .parquet, .npy, .csv, or else numbers between tabs")
    add("--id NAME", "Write this column's ids beside the vectors, so that `neighbours` reads them")
    add("--weights", "Of the words", choices=WEIGHTS, default=WEIGHTS[0])
    add("--no-whiten", "Keep the weighted mean as it is", dest="whiten", action="store_false")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _texts(arguments: argparse.Namespace, ids: deque[Any]) -> Iterator[Any]:
    """With --id, each text's id is added to ``ids`` as the text is read."""
    if arguments.id is None:
        yield from raw_input.texts(arguments, arguments.texts, whole_lines=True)
        return
    if not raw_input.is_asked(arguments) or arguments.column is None:
        raise ValueError("--id needs --column")
    if arguments.group_by not in (None, arguments.id):
        raise ValueError("a group has one vector, so --id must be the column of --group-by")
    if arguments.group_by:
        rows: Any = raw_input.groups(arguments, arguments.texts)
    else:
        names = arguments.id, arguments.column
        rows = rows_of(read_columns(arguments.texts, names, common.layout(arguments)))
    for key, text in rows:
        ids.append(id_cell(key))
        yield text


def _write_matrix(
    batches: Iterable[Floats], size: int, ids: deque[Key] | None, output: str
) -> None:
    """The rows wait on disk until all are there. Without ids, Parquet has their numbers."""
    with tempfile.TemporaryFile() as spool:
        count = sum(spool.write(batch.tobytes()) for batch in batches) // (4 * size)
        spool.flush()
        rows = (
            np.memmap(spool, np.float32, "r", 0, (count, size))
            if count
            else np.zeros((0, size), np.float32)
        )
        if ids is not None or ending_of(output) == ".parquet":
            return write_matrix(output, ending_of(output)[1:], list(ids or range(count)), rows)
        with atomic_output(output) as file:
            write_npy_header(file, "<f4", count, size)
            spool.seek(0)
            return shutil.copyfileobj(spool, file)


def run(arguments: argparse.Namespace) -> None:
    output, ending = arguments.output, ending_of(arguments.output)
    require_format(output, (".parquet", ".npy", ".csv", ".tsv"))
    check_outputs([output], [arguments.vectors, *arguments.texts])
    if ending == ".npy" and arguments.id is None and exists(keys_file(output)):
        raise ValueError(
            f"{keys_file(output)} would give these rows other ids: delete it, or give --id"
        )
    wv, ids, blanks = load_vectors(arguments.vectors), deque[Any](), Blanks()
    texts, has_ids = _texts(arguments, ids), arguments.id is not None
    batches = wv.embed_in_batches(texts, blanks, arguments.weights, arguments.whiten)
    if ending in (".parquet", ".npy"):
        _write_matrix(batches, wv.vector_size, ids if has_ids else None, output)
    elif has_ids:
        rows = ([[ids.popleft(), *row] for row in batch] for batch in batches)
        write_rows(output, table_header(wv.vector_size), rows)
    else:
        with atomic_output(output, text=True) as file:
            for batch in batches:
                np.savetxt(file, batch, "%.9g", "," if ending == ".csv" else "\t")
    blanks.warn()

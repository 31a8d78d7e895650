"""Write a vector for each line of a text, or each row of a table."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from collections.abc import Iterable

import numpy as np

from zipfvec._types import Floats
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import (
    check_outputs,
    require_format,
)
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.vectors.embedding import WEIGHTS, Blanks, spelt_rows, text_tokenizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="Any vector or model file")
    parser.add_argument("texts", nargs="+", help="Files or folders; - for standard input")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        help="By its ending: .npy, .csv, or else numbers between tabs (default: standard output)",
    )
    parser.add_argument("--weights", choices=WEIGHTS, default=WEIGHTS[0], help="Of the words")
    parser.add_argument(
        "--no-whiten", dest="whiten", action="store_false", help="Keep the weighted mean as it is"
    )
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _write_array(batches: Iterable[Floats], columns: int, output: str) -> None:
    """The header needs the number of rows, so they wait on disk."""
    with tempfile.TemporaryFile() as rows, atomic_output(output) as file:
        count = sum(rows.write(batch.tobytes()) for batch in batches) // (4 * columns)
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, columns)}
        np.lib.format.write_array_header_1_0(file, header)
        rows.seek(0)
        shutil.copyfileobj(rows, file)


def run(arguments: argparse.Namespace) -> None:
    output, blanks = arguments.output, Blanks()
    require_format(output, (".npy", ".csv", ".tsv"))
    check_outputs([output], [arguments.vectors, *arguments.texts])
    wv = load_vectors(arguments.vectors)
    texts = raw_input.sentences(
        arguments,
        arguments.texts,
        text_tokenizer(wv.tokenizer, spelt_rows(wv.weights)),
        whole_lines=True,
    )
    batches = wv.embed_in_batches(texts, blanks, arguments.weights, arguments.whiten)
    if ending_of(output) == ".npy":
        _write_array(batches, wv.vector_size, output)
    else:
        with atomic_output(output, text=True) as file:
            for batch in batches:
                np.savetxt(file, batch, "%.9g", "," if ending_of(output) == ".csv" else "\t")
    blanks.warn()

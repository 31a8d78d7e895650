"""Write a vector for each line of a text, or each row of a table."""

import argparse
import shutil
import tempfile
from collections.abc import Iterable

import numpy as np

from zipfvec._types import Floats
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import check_outputs, require_format
from zipfvec.cli.parser import adder
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.vectors.embedding import WEIGHTS, Blanks, spelt_rows, text_tokenizer
from zipfvec.vectors.export import write_npy_header


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("vectors", "Any vector or model file")
    add("texts", "Files or folders; - for standard input", nargs="+")
    common.add_output(parser, "By its ending: .npy, .csv, or else numbers between tabs")
    add("--weights", "Of the words", choices=WEIGHTS, default=WEIGHTS[0])
    add("--no-whiten", "Keep the weighted mean as it is", dest="whiten", action="store_false")
    common.add_encoding(parser)
    raw_input.add_arguments(parser)


def _write_array(batches: Iterable[Floats], columns: int, output: str) -> None:
    """The header needs the number of rows, so they wait on disk."""
    with tempfile.TemporaryFile() as rows, atomic_output(output) as file:
        count = sum(rows.write(batch.tobytes()) for batch in batches) // (4 * columns)
        write_npy_header(file, "<f4", count, columns)
        rows.seek(0)
        shutil.copyfileobj(rows, file)


def run(arguments: argparse.Namespace) -> None:
    output, blanks = arguments.output, Blanks()
    require_format(output, (".npy", ".csv", ".tsv"))
    check_outputs([output], [arguments.vectors, *arguments.texts])
    wv = load_vectors(arguments.vectors)
    split = text_tokenizer(wv.tokenizer, spelt_rows(wv.weights))
    texts = raw_input.sentences(arguments, arguments.texts, split, whole_lines=True)
    batches = wv.embed_in_batches(texts, blanks, arguments.weights, arguments.whiten)
    if ending_of(output) == ".npy":
        _write_array(batches, wv.vector_size, output)
    else:
        with atomic_output(output, text=True) as file:
            for batch in batches:
                np.savetxt(file, batch, "%.9g", "," if ending_of(output) == ".csv" else "\t")
    blanks.warn()

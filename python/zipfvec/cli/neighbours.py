"""Write every key's nearest neighbours, or those of some keys."""

from __future__ import annotations

import argparse
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from zipfvec._types import Array, Key
from zipfvec.cli import common
from zipfvec.cli.outputs import (
    TABLE_ENDINGS,
    check_outputs,
    require_format,
    write_rows,
)
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors

_COLUMNS = ("key", "rank", "neighbour", "cosine")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="Any vector or model file")
    parser.add_argument("keys", nargs="*", help="Default: all")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        help="By its ending: .csv, .jsonl, .npz, or else TSV (default: standard output)",
    )
    parser.add_argument("-n", "--topn", type=int, default=10, help="For each key (default 10)")
    parser.add_argument(
        "--approximate", action="store_true", help="Use an index, which is faster for many keys"
    )
    parser.add_argument("--quiet", action="store_true", help="Show no progress")


def _rows(wv: KeyedVectors, keys: list[Key], options: dict[str, Any]) -> Iterator[list[Any]]:
    names = wv.index_to_key
    for batch, rows, cosines in wv.neighbours_in_batches(keys, **options):
        rounded = cosines.astype(float).round(6).tolist()
        yield [
            (key, rank, names[row], cosine)
            for key, *found in zip(keys[batch], rows.tolist(), rounded, strict=True)
            for rank, (row, cosine) in enumerate(zip(*found, strict=True), 1)
            if row >= 0
        ]


def _write_arrays(output: str, keys: list[str], **arrays: Array) -> None:
    """NumPy pads every key to the longest, so they are packed as they are written."""
    kind = np.dtype(f"<U{max(map(len, [*keys, ' ']))}")
    with atomic_output(output) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array)
        with archive.open("keys.npy", "w", force_zip64=True) as member:
            header = {"descr": kind.str, "fortran_order": False, "shape": (len(keys),)}
            np.lib.format.write_array_header_1_0(member, header)
            member.writelines(np.array(key, kind).tobytes() for key in keys)


def run(arguments: argparse.Namespace) -> None:
    output, ending = arguments.output, ending_of(arguments.output)
    require_format(output, (*TABLE_ENDINGS, ".npz"))
    check_outputs([output], [arguments.vectors])
    wv = load_vectors(arguments.vectors)
    keys = [
        key for word in arguments.keys for key in common.typed_keys(wv, word)
    ] or wv.index_to_key
    options = {
        "topn": arguments.topn,
        "exact": not arguments.approximate,
        "progress": False if arguments.quiet else None,
    }
    if ending == ".npz":
        rows, cosines = wv.neighbours(keys, **options)
        _write_arrays(output, list(map(str, wv.index_to_key)), rows=rows, cosines=cosines)
    else:
        write_rows(output, _COLUMNS, _rows(wv, keys, options))

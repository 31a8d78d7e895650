"""Write every key's nearest neighbours, or those of some keys."""

from __future__ import annotations

import argparse
import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from zipfvec._types import Key
from zipfvec.cli import common
from zipfvec.io.figures import to_json
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors

_COLUMNS = ("key", "rank", "neighbour", "cosine")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r']")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("vectors", help="Any vector or model file")
    parser.add_argument("keys", nargs="*", help="Default: all")
    parser.add_argument(
        "-o",
        "--output",
        default="/dev/stdout",
        help="By its ending: .csv, .jsonl, .npz, or else TSV (default: standard output)",
    )
    parser.add_argument("-n", "--topn", type=int, default=10, help="For each key (default 10)")
    parser.add_argument(
        "--approximate", action="store_true", help="Use an index, which is faster for many keys"
    )
    parser.add_argument("--quiet", action="store_true", help="Show no progress")


def _as_text(key: Key) -> Key:
    """An apostrophe keeps a spreadsheet from taking the cell for a formula."""
    return f"'{key}" if isinstance(key, str) and _FORMULA.match(key) else key


def _tables(
    wv: KeyedVectors, keys: list[Key], options: dict[str, Any], ending: str
) -> Iterator[str]:
    spell = (lambda key: key) if ending == ".jsonl" else _as_text
    names, separator = list(map(spell, wv.index_to_key)), "," if ending == ".csv" else "\t"
    if ending != ".jsonl":
        yield separator.join(_COLUMNS) + "\n"
    for batch, rows, cosines in wv.neighbours_in_batches(keys, **options):
        rounded = cosines.astype(float).round(6).tolist()
        lines = [
            (key, rank, names[row], cosine)
            for key, *found in zip(map(spell, keys[batch]), rows.tolist(), rounded, strict=True)
            for rank, (row, cosine) in enumerate(zip(*found, strict=True), 1)
            if row >= 0
        ]
        text = io.StringIO()
        if ending == ".jsonl":
            text.writelines(
                to_json(dict(zip(_COLUMNS, line, strict=True)), None) + "\n" for line in lines
            )
        else:
            csv.writer(text, delimiter=separator, lineterminator="\n").writerows(lines)
        yield text.getvalue()


def run(arguments: argparse.Namespace) -> None:
    output, ending = arguments.output, ending_of(arguments.output)
    common.check_outputs([output], [arguments.vectors])
    wv = load_vectors(arguments.vectors)
    keys = [
        key for word in arguments.keys for key in common.typed_keys(wv, word)
    ] or wv.index_to_key
    options = {
        "topn": arguments.topn,
        "exact": not arguments.approximate,
        "progress": False if arguments.quiet else None,
    }
    with atomic_output(output, text=ending != ".npz") as file:
        if ending != ".npz":
            file.writelines(
                t.encode("utf-8", "surrogateescape") for t in _tables(wv, keys, options, ending)
            )
            return
        rows, cosines = wv.neighbours(keys, **options)
        arrays = io.BytesIO()
        np.savez(arrays, rows=rows, cosines=cosines, keys=np.array(wv.index_to_key, np.str_))
        file.write(arrays.getbuffer())

"""Write the nearest neighbours of every key or of some, or a recommender's similar items."""

import argparse
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from zipfvec._types import Array, Key
from zipfvec.cli import common
from zipfvec.cli.outputs import TABLE_ENDINGS, check_outputs, require_format, write_rows
from zipfvec.cli.parser import adder
from zipfvec.io.bars import progress_bar
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.models.keyedvectors import load_model
from zipfvec.models.recommender import Recommender
from zipfvec.vectors.export import write_npy_header

_COLUMNS = ("key", "rank", "neighbour", "cosine")
_ITEMS_AT_ONCE = 4096


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("vectors", "Any vector or model file")
    add("keys", "Default: all", nargs="*")
    common.add_output(parser, "By its ending: .csv, .jsonl, .parquet, .npz, or else TSV")
    add("-n --topn N", "For each key (default 10)", int, default=10)
    add("--approximate", "Use an index, which is faster for many keys")
    add("--quiet", "Show no progress")


def _batches(model: Any, keys: list[Key], options: dict[str, Any]) -> Iterator[Any]:
    if not isinstance(model, Recommender):
        yield from model.neighbours_in_batches(keys, **options)
        return
    shown = options["progress"] if len(keys) > _ITEMS_AT_ONCE else False
    with progress_bar(len(keys), " items", shown) as bar:
        for first in range(0, len(keys), _ITEMS_AT_ONCE):
            batch = slice(first, first + _ITEMS_AT_ONCE)
            yield batch, *model.neighbours(keys[batch], options["topn"])
            bar.update(len(keys[batch]))


def _rows(names: list[Key], keys: list[Key], batches: Iterator[Any]) -> Iterator[list[Any]]:
    for batch, rows, cosines in batches:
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
            write_npy_header(member, kind.str, len(keys))
            member.writelines(np.array(key, kind).tobytes() for key in keys)


def run(arguments: argparse.Namespace) -> None:
    output, ending = arguments.output, ending_of(arguments.output)
    require_format(output, (*TABLE_ENDINGS, ".npz"))
    check_outputs([output], [arguments.vectors])
    model = load_model(arguments.vectors, [Recommender])
    wv = getattr(model, "wv", model)
    typed = [key for word in arguments.keys for key in common.typed_keys(wv, word)]
    keys, progress = typed or wv.index_to_key, False if arguments.quiet else None
    options = {"topn": arguments.topn, "exact": not arguments.approximate, "progress": progress}
    if ending == ".npz":
        is_shop = model is not wv
        rows, cosines = model.neighbours(keys, **{"topn": arguments.topn} if is_shop else options)
        _write_arrays(output, list(map(str, wv.index_to_key)), rows=rows, cosines=cosines)
    else:
        write_rows(output, _COLUMNS, _rows(wv.index_to_key, keys, _batches(model, keys, options)))

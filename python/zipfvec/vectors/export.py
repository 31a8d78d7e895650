"""Vectors for other tools: vector stores, NumPy, PyTorch and model2vec."""

from typing import Any

import numpy as np

from zipfvec._extras import arrow, parquet
from zipfvec._types import Floats, Key, Location
from zipfvec.io.model_file import write_tensors
from zipfvec.io.outputs import atomic_output, write_together
from zipfvec.io.paths import ending_of, is_open, name_of
from zipfvec.vectors import exported, static_model
from zipfvec.vectors.lookup import Lookup, key_list

FORMATS = ("parquet", "npy", "safetensors", "model2vec")
_ROWS_IN_GROUP = 1 << 16


def _key_columns(keys: list[Key]) -> dict[str, list[Any]]:
    """A column has one type. So keys of several types, or beyond 64 bits, are spelt out."""
    are_integers = [isinstance(key, int) for key in keys]
    fit = all(-(2**63) <= key < 2**63 for key in keys if isinstance(key, int))
    if fit and len({type(key) for key in keys if key is not None}) <= 1:
        return {"key": keys}
    names = [None if key is None else str(key) for key in keys]
    if len(set(names)) < len(set(keys)):
        raise ValueError("Parquet has one type of key, and two keys are spelt the same")
    return {"key": names, "is_integer": are_integers}


def _write_parquet(path: Location, keys: list[Key], vectors: Floats) -> None:
    try:
        table = arrow.table(_key_columns(keys))
    except UnicodeEncodeError as error:
        raise ValueError(f"Parquet cannot hold the key {error.object!r:.60}: use .npy") from None
    rows = arrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    with atomic_output(path) as file:
        parquet.write_table(table.add_column(1, "vector", rows), file, _ROWS_IN_GROUP)


def write_npy_header(file: Any, dtype: str, *shape: int) -> None:
    """``np.save`` needs the whole array, and may write past a stream's compression."""
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def _write_array(path: Location, form: str, keys: list[Key], vectors: Floats) -> None:
    if is_open(path) or name_of(path) == "-":
        raise TypeError("the keys go into a file beside the vectors, so give a path")
    if form == "npy":
        with atomic_output(path) as file:
            write_npy_header(file, "<f4", *vectors.shape)
            file.write(vectors.data)
    else:
        write_tensors(path, {"vectors": vectors}, exported.METADATA)
    exported.write_keys(path, keys)


def write_matrix(path: Location, form: str, keys: list[Key], vectors: Floats) -> None:
    if form == "parquet":
        return _write_parquet(path, keys, vectors)
    return write_together(lambda: _write_array(path, form, keys, vectors))


def export(lookup: Lookup, path: Location, form: str | None, padding: str | None) -> None:
    form, weights = form or ending_of(path)[1:], lookup.weights
    if form not in FORMATS:
        choices = ", ".join(FORMATS)
        raise ValueError(f"cannot export {name_of(path)} as {form!r}: choose from {choices}")
    if form == "model2vec":
        return write_together(lambda: static_model.write(path, lookup))
    keys, vectors = key_list(weights.keys), np.ascontiguousarray(weights.scanned, np.float32)
    if padding is not None:
        if padding in weights.rows:
            raise ValueError(f"{padding!r} is a key already: name another for the padding")
        keys, vectors = [padding, *keys], np.pad(vectors, ((1, 0), (0, 0)))
    return write_matrix(path, form, keys, vectors)

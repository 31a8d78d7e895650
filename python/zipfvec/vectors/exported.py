"""What ``export`` wrote, read back, and the file of keys that goes beside a matrix."""

import io
import json
import re
from collections import Counter
from tokenize import TokenError
from typing import Any

import numpy as np

from zipfvec._extras import arrow, compute, parquet
from zipfvec._types import Array, Key, Location
from zipfvec.io import model_file
from zipfvec.io.batches import cells_of
from zipfvec.io.columns import Layout, open_table
from zipfvec.io.figures import from_text_cell
from zipfvec.io.outputs import write_text
from zipfvec.io.paths import compression_of, ending_of, is_folder, local_path, name_of, plain_path
from zipfvec.io.reading import HEAD_BYTES, PARQUET_START, exists, on_disk, open_bytes
from zipfvec.vectors import embedding

METADATA = {"format": "pt"}
IN_FOLDER = "model.safetensors"
_NPY = b"\x93NUMPY"
_TENSORS = json.dumps({"__metadata__": METADATA})[:-1].encode()
_TABLE_START = re.compile(rb"(?i)\W{0,4}key\W{0,2}[,;\t]\W{0,3}v0\b")


def _is_matrix(head: bytes) -> bool:
    return head.startswith(_NPY) or head[8:].startswith(_TENSORS)


def is_export(head: bytes) -> bool:
    return _is_matrix(head) or head.startswith(PARQUET_START) or bool(_TABLE_START.match(head))


def file_of(location: Location) -> Location:
    """A model2vec folder stands for its matrix."""
    inner = f"{name_of(location).rstrip('/')}/{IN_FOLDER}"
    return inner if is_folder(location) and exists(inner) else location


def _stem(matrix: Location) -> str:
    name = name_of(matrix)
    return name[: len(name) - len(ending_of(matrix) + compression_of(matrix))]


def keys_file(matrix: Location) -> str:
    return f"{_stem(matrix)}.keys.json"


def _key_texts(matrix: Location) -> bytes:
    with open_bytes(keys_file(matrix)) as file:
        return file.read()


def write_keys(matrix: Location, keys: list[Key]) -> None:
    """It refuses to change the keys of another matrix with the same stem."""
    text, path = json.dumps(keys), local_path(matrix)
    if path and exists(keys_file(matrix)) and _key_texts(matrix) != text.encode():
        for other in path.parent.iterdir():
            if other == path or _stem(other) != _stem(path) or not other.is_file():
                continue
            with open_bytes(other) as file:
                if _is_matrix(file.peek(HEAD_BYTES)):
                    raise ValueError(
                        f"{keys_file(matrix)} holds the keys of {other}, which differ from "
                        "these: choose another name, or delete that file"
                    )
    write_text(keys_file(matrix), text)


def _read_parquet(file: Any, name: str) -> tuple[list[Any], Array, Array | None]:
    with model_file.blamed(f"{name} is cut short or damaged", arrow.ArrowException, OSError):
        opened = parquet.ParquetFile(file)
        has_columns = {"key", "vector"} <= set(opened.schema_arrow.names)
        table = opened.read() if has_columns else None
    if table is None:
        raise ValueError(f"{name} is a Parquet table without the columns key and vector")
    keys = table["key"].to_pylist()
    column = table["vector"]
    with model_file.blamed(f"{name} is not a table of vectors", arrow.ArrowException):
        if "is_integer" in table.column_names:
            pairs = zip(keys, table["is_integer"].to_pylist(), strict=True)
            keys = [int(key) if is_integer else key for key, is_integer in pairs]
        sizes = compute.list_value_length(column).unique().to_pylist()
        if len(sizes) > 1 or None in sizes:
            raise ValueError("some rows have other numbers of values than the rest")
        size = sizes[0] if sizes else getattr(column.type, "list_size", 0)
        numbers = np.array(compute.list_flatten(column).to_numpy())
        return keys, numbers.reshape(len(keys), size), None


def table_header(size: int) -> list[str]:
    return ["key", *(f"v{column}" for column in range(size))]


def _read_table(file: Any, name: str) -> tuple[list[Any], Array, Array | None]:
    keys, parts = list[str | None](), list[Array]()
    with open_table(file, ["key"], Layout()) as table:
        names = [each for each in table.header or [] if re.fullmatch(r"(?i) *v\d+ *", each)]
        for (own, *columns), *_ in table.batches(["key", *names]):
            keys += (from_text_cell(key) or None for key in cells_of(own))
            with model_file.blamed(f"{name} is not a table of vectors"):
                numbers = (compute.replace_substring(each, ",", ".") for each in columns)
                parts.append(np.transpose([each.cast("float") for each in numbers]))
    return keys, np.concatenate([np.zeros((0, len(names)), np.float32), *parts]), None


def _read_matrix(file: Any, location: Location, mmap: Any) -> tuple[list[Any], Array, Array | None]:
    name = name_of(location)
    if not exists(keys_file(location)):
        raise ValueError(f"{name} is a matrix, whose keys should be in {keys_file(location)}")
    with model_file.blamed(f"{keys_file(location)} is damaged"):
        keys = json.loads(_key_texts(location))
    with model_file.blamed(f"{name} is cut short or damaged", EOFError, SyntaxError, TokenError):
        is_npy = file.read(len(_NPY)) == _NPY
        file.seek(0)
        if is_npy:
            path = plain_path(location) if mmap else None
            return keys, np.load(path, mmap) if path else np.load(file), None
        tensors = model_file.Tensors(file, mmap)
        rows = tensors["vectors"] if "vectors" in tensors else embedding.unfolded(tensors)
        return keys, rows, tensors.get("counts")


def _hashable(key: Any) -> Any:
    """Both formats write a tuple as a list."""
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def read(file: io.BufferedReader, location: Location, mmap: str | None) -> model_file.Stored:
    """Only model2vec's folder has counts. Elsewhere the rows' order stands in for them."""
    name, head = name_of(location), file.peek(HEAD_BYTES)
    with on_disk(file) as whole:
        reader = _read_parquet if head.startswith(PARQUET_START) else _read_table
        keys, rows, counts = (
            _read_matrix(whole, location, mmap) if _is_matrix(head) else reader(whole, name)
        )
    is_numeric = rows.ndim == 2 and rows.dtype.kind in "iuf"
    if not (is_numeric and isinstance(keys, list) and len(keys) == len(rows)):
        raise ValueError(f"{name} does not have one row of numbers for each of its keys")
    with np.errstate(over="ignore"):
        rows = rows.astype(np.float32, copy=False)
    if None in keys or (rows.size and not np.isfinite([rows.min(), rows.max()]).all()):
        raise ValueError(f"{name} has a missing key, or a value that is not finite")
    if len(set(keys := list(map(_hashable, keys)))) < len(keys):
        raise ValueError(
            f"{name} has several rows for the key {Counter(keys).most_common(1)[0][0]!r:.80}"
        )
    state = {"keys": keys, "attributes": {}}
    counts = np.arange(len(keys), 0, -1) if counts is None else counts
    return model_file.Stored("KeyedVectors", state, {"vectors": rows, "attribute.count": counts})

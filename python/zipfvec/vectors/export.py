"""Vectors for other tools: vector stores, NumPy, PyTorch and model2vec."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from zipfvec._extras import optional
from zipfvec._types import Floats, Key, Location
from zipfvec.corpus.tokenizer import LostTokenizer, tokenize
from zipfvec.io.model_file import write_tensors
from zipfvec.io.outputs import atomic_output, write_text, write_together
from zipfvec.io.paths import compression_of, ending_of, inside, is_open, name_of
from zipfvec.vectors.embedding import folded_rows
from zipfvec.vectors.lookup import Lookup

FORMATS = ("parquet", "npy", "safetensors", "model2vec")
_TOKEN = (
    r"[\p{Han}\p{Hiragana}]|[\p{Katakana}\u30fc]+|\p{So}"
    r"|[\p{L}\p{M}\p{N}&&[^\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
"""The nearest that one pattern comes to ``tokenize``."""


def _write_parquet(path: Location, keys: list[Key], vectors: Floats) -> None:
    arrow = optional("pyarrow")
    names = (
        keys
        if all(isinstance(key, int) and abs(key) < 2**63 for key in keys)
        else list(map(str, keys))
    )
    if len(set(names)) < len(names):
        raise ValueError("Parquet has one type of key, and two keys are spelt the same")
    rows = arrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    with atomic_output(path) as file:
        optional("pyarrow.parquet").write_table(arrow.table({"key": names, "vector": rows}), file)


def _write_array(path: Location, form: str, keys: list[Key], vectors: Floats) -> None:
    if is_open(path) or name_of(path) == "-":
        raise TypeError("the keys go into a file beside the vectors, so give a path")
    if form == "npy":
        with atomic_output(path) as file:
            # np.save may write to the descriptor below a stream, past its compression.
            header = np.lib.format.header_data_from_array_1_0(vectors)
            np.lib.format.write_array_header_1_0(file, header)
            file.write(vectors.data)
    else:
        write_tensors(path, {"vectors": vectors}, {"format": "pt"})
    name = name_of(path)
    stem = name[: len(name) - len(ending_of(path) + compression_of(path))]
    write_text(f"{stem}.keys.json", json.dumps(keys, default=int))


def _write_model2vec(folder: Location, lookup: Lookup) -> None:
    """model2vec takes a plain mean, so the rows carry ``embed``'s weights and whitening."""
    if isinstance(lookup.tokenizer, LostTokenizer) or lookup.tokenizer not in (
        None,
        tokenize,
        str.split,
    ):
        raise ValueError("model2vec cannot run this model's own tokenizer")
    keys, unknown = list(map(str, lookup.weights.keys)), "[UNK]"
    while unknown in lookup.weights.rows:
        unknown += "_"
    is_text = lookup.tokenizer is not str.split
    is_lower = is_text and all(key == key.lower() for key in keys)
    words = {"type": "Split", "pattern": {"Regex": _TOKEN}, "behavior": "Removed", "invert": True}
    tokenizer: dict[str, Any] = dict.fromkeys(
        ("truncation", "padding", "post_processor", "decoder")
    )
    tokenizer |= {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [{"type": "NFKC"}] * is_text + [{"type": "Lowercase"}] * is_lower,
        },
        "pre_tokenizer": words if is_text else {"type": "WhitespaceSplit"},
        "model": {
            "type": "WordLevel",
            "vocab": {key: row for row, key in enumerate([unknown, *keys])},
            "unk_token": unknown,
        },
    }
    if len(tokenizer["model"]["vocab"]) <= len(keys):
        raise ValueError("model2vec's keys are strings, and two keys are spelt the same")
    rows = np.pad(folded_rows(lookup.weights), ((1, 0), (0, 0)))
    write_tensors(inside(folder, "model.safetensors"), {"embeddings": rows}, {"format": "pt"})
    write_text(inside(folder, "tokenizer.json"), json.dumps(tokenizer))
    config = {"model_type": "model2vec", "hidden_dim": rows.shape[1], "normalize": True}
    write_text(inside(folder, "config.json"), json.dumps(config))


def export(lookup: Lookup, path: Location, form: str | None, padding: str | None) -> None:
    form, weights = form or ending_of(path)[1:], lookup.weights
    if form not in FORMATS:
        raise ValueError(
            f"cannot export {name_of(path)} as {form!r}: choose from {', '.join(FORMATS)}"
        )
    if form == "model2vec":
        return write_together(lambda: _write_model2vec(path, lookup))
    keys, vectors = list(weights.keys), np.ascontiguousarray(weights.scanned, np.float32)
    if padding is not None:
        if padding in weights.rows:
            raise ValueError(f"{padding!r} is a key already: name another for the padding")
        keys, vectors = [padding, *keys], np.pad(vectors, ((1, 0), (0, 0)))
    if form == "parquet":
        return _write_parquet(path, keys, vectors)
    return write_together(lambda: _write_array(path, form, keys, vectors))

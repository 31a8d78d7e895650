"""A fastText ``.bin`` file as the contents of a model file, and a model as such a file."""

import codecs
import math
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np

from zipfvec import _core
from zipfvec._types import Array, Location
from zipfvec.compat.arguments import warn_of_lost_settings
from zipfvec.io import fasttext_file
from zipfvec.io.fasttext_file import LABEL_PREFIX, Header
from zipfvec.io.model_file import Stored
from zipfvec.io.outputs import atomic_output
from zipfvec.io.reading import on_disk
from zipfvec.io.stored_rows import OpenFile, StoredRows
from zipfvec.training import state, tables
from zipfvec.training.model import WordModel
from zipfvec.training.settings import for_core
from zipfvec.vectors.access import copies
from zipfvec.vectors.checks import require_whole
from zipfvec.vectors.deferred import Deferred, Table, whole
from zipfvec.vectors.ngrams import Ngrams, spelt
from zipfvec.vectors.search import weighted_sums
from zipfvec.vectors.weights import Weights

READ_AT_ONCE = 1 << 27
"""The bytes of a file that is small enough to be read when it is opened."""
_MANY_ROWS = 30_000
"""Whatever asks for this many rows at once is going through them all."""


def _table(rows: StoredRows, file: IO[bytes], mmap: Any) -> Table:
    """Mapped if that was asked for. Otherwise a large file's rows are read when they are needed."""
    if mmap and math.prod(rows.shape):
        return np.memmap(file, "<f4", mmap, rows.start, rows.shape)
    if rows.file.size <= READ_AT_ONCE:
        return rows.whole()

    def some(wanted: Array) -> Array:
        if len(wanted) > _MANY_ROWS:
            with suppress(MemoryError):
                return table.whole()[wanted]
        return rows.some(wanted)

    table = Deferred(rows.shape, rows.whole, some)
    return table


def converted(file: IO[bytes], name: str, mmap: str | None, encoding: str) -> Stored:
    with on_disk(file) as seekable:
        found = fasttext_file.read(seekable, name)
        header, words = Header(*found.header), found.words
        if header.model == fasttext_file.SUPERVISED:
            return Stored("Classifier", {"fasttext": found}, {})
        if found.is_quantised:
            raise ValueError(
                f"{name} has quantised word vectors, which only zipfvec.fasttext opens"
            )
        opened, buckets = OpenFile(seekable, name), header.bucket * (0 < header.maxn >= header.minn)
        own, others = (StoredRows(opened, start or 0, words, header.dim) for start in found.starts)
        parts = own, own.part(words, buckets), others
        inputs, ngrams, outputs = (_table(rows, seekable, mmap) for rows in parts)
    has_tree, encoding = header.loss == fasttext_file.TREE_LOSS, codecs.lookup(encoding).name
    shape = {"min_n": header.minn, "max_n": header.maxn, "bucket": header.bucket}
    keys = [word.decode(encoding, "surrogateescape") for word in found.spellings(0, words)]
    counts = found.counts(0, words)
    tensors: dict[str, Any] = {"attribute.count": counts, "inputs": inputs, "ngrams": ngrams}
    if not has_tree:
        tensors["syn1neg"] = outputs
    elif words > 1:
        tensors["tree"] = _core.fasttext_merges(counts)
        # The root comes first.
        tensors["syn1"] = Deferred(outputs.shape, lambda: np.roll(whole(outputs)[::-1], -1, axis=0))
    settings = shape | {
        "vector_size": header.dim,
        "window": header.ws,
        "epochs": header.epoch or 5,
        "min_count": header.minCount,
        "negative": 0 if has_tree else header.neg,
        "hs": int(has_tree),
        "sg": int(header.model == fasttext_file.SKIP_GRAM),
        "sample": header.t if header.t < 1 else 0,  # From 1 on, gensim's is a count.
        "noise": "power:0.5",
    }
    settings["alpha"] = for_core({"sg": settings["sg"]}).first_rate  # The file has none.
    described = {
        "keys": keys,
        "settings": settings,
        "attributes": {},
        "corpus_total_words": found.tokens,
        "effective_min_count": header.minCount,
        "word_weight": 1.0,
        "ngrams": shape | {"encoding": encoding, "of_line_end": found.version == 0},
    }
    return Stored("FastText", described, tensors)


def _folded(weights: Weights, ngrams: Ngrams, bucket: int) -> tuple[Ngrams, Array]:
    """With fewer buckets. Each is the mean of the known words' n-grams that now fall into it."""
    fewer = replace(ngrams, bucket=bucket, row_of_bucket=np.zeros(0, np.int32))
    before, after = (each.buckets_of(weights.keys)[0].astype(np.int64) for each in (ngrams, fewer))
    after, before = np.divmod(np.unique(after * ngrams.bucket + before), ngrams.bucket)
    rows = ngrams.rows()[before]
    after, rows = after[rows >= 0], rows[rows >= 0]
    sizes = np.bincount(after, minlength=bucket)
    return fewer, weighted_sums(
        weights["ngrams"], rows, (1 / sizes[after]).astype(np.float32), sizes.cumsum()
    )


@copies
def as_fasttext(
    model: WordModel,
    encoding: str,
    rate_update: int,
    word_ngrams: int,
    bucket: int | None,
    label_prefix: str = LABEL_PREFIX,
) -> _core.FastTextModel:
    """It reads the model's own arrays, so it holds only while they stay as they are."""
    weights = model.weights
    tables.require_words(weights)
    require_whole(weights, weights.names())
    if weights.ngrams is None:
        raise ValueError(f"fastText's format needs a model with sub-words, not a {model.KIND}")
    words = spelt(map(str, weights.keys), codecs.lookup(encoding).name)
    if len(set(words)) < len(words):
        raise ValueError(f"two keys are spelt the same in {encoding}: use save()")
    values, table = state.settings_of(model) | {"sample": model.sample_rate}, weights["ngrams"]
    ngrams, outputs = replace(weights.ngrams, of_line_end=False), weights.get("syn1neg")
    if bucket is not None and bucket != ngrams.bucket:
        if not 0 < bucket < ngrams.bucket:
            raise ValueError(f"bucket must be from 1 to the model's {ngrams.bucket}, not {bucket}")
        (ngrams, table), values["bucket"] = _folded(weights, ngrams, bucket), bucket
    settings = for_core(values)
    warn_of_lost_settings(values, "fastText", "cbow_mean")
    return _core.FastTextModel.of_words(
        *(settings, words, weights.counts, model.corpus_total_words or 0),
        np.asarray(weights["vectors"], np.float32),
        _core.NgramTable(ngrams.hashing, ngrams.row_of_bucket, table),
        np.zeros((0, weights.size), np.float32) if outputs is None else outputs,
        *(rate_update, word_ngrams, label_prefix),
    )


@copies
def write(model: WordModel, path: Location, *options: Any) -> None:
    """The options are those of `as_fasttext`."""
    converted = as_fasttext(model, *options)
    with atomic_output(path) as file:
        converted.write(file.write)

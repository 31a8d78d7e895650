"""A folder from which model2vec and sentence-transformers give ``embed``'s rows."""

import json
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from zipfvec._types import Location
from zipfvec.corpus import markup
from zipfvec.corpus.tokenizer import Tokenizer, tokenize
from zipfvec.io.model_file import write_tensors
from zipfvec.io.outputs import write_text
from zipfvec.io.paths import inside
from zipfvec.vectors import embedding, exported, static_tokenizer
from zipfvec.vectors.lookup import Lookup, key_list

_KEYS_AT_ONCE = 1 << 14
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}


def _is_plain(key: str) -> bool:
    """Whether a text can hold it as one piece that is not markup."""
    is_markup = markup.TAG.search(key) or markup.ENTITY.search(key)
    return static_tokenizer.is_piece(key) and not is_markup


def _require_same_tokens(described: str, rows: dict[str, int], split: Tokenizer) -> None:
    """Each key, as a text, must give the rows that it gives in ``embed``."""
    theirs = import_module("tokenizers").Tokenizer.from_str(described)
    keys = [k for k in rows if _is_plain(k)]
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        batch = keys[first : first + _KEYS_AT_ONCE]
        for key, found in zip(batch, theirs.encode_batch(batch), strict=True):
            if found.ids != [rows[token] for token in split(key) if token in rows]:
                raise ValueError(
                    f"model2vec would read the key {key!r:.60} otherwise than embed does: drop it "
                    "with remove_keys, or set wv.tokenizer = str.split"
                )


def _tokenizer(lookup: Lookup) -> str:
    keys = list(map(str, lookup.weights.keys))
    rows = {key: row for row, key in enumerate(keys)}
    if len(rows) < len(keys):
        raise ValueError("model2vec's keys are strings, and two keys are spelt the same")
    if lookup.weights.tokenizer is str.split:
        described: dict[str, Any] = static_tokenizer.at_spaces(keys)
    elif lookup.weights.tokenizer is None or lookup.weights.tokenizer is tokenize:
        described = static_tokenizer.as_words(keys, keeps_keys=lookup.weights.tokenizer is None)
    else:
        raise ValueError(
            "model2vec cannot run this model's own tokenizer: set wv.tokenizer = str.split, and "
            "give model2vec tokens with spaces between them"
        )
    text = json.dumps(described)
    if find_spec("tokenizers"):  # It comes with model2vec.
        _require_same_tokens(text, rows, embedding.text_tokenizer(lookup.weights.tokenizer, rows))
    return text


def write(folder: Location, lookup: Lookup) -> None:
    weights = lookup.weights
    if lookup.can_infer(""):
        raise ValueError(
            "model2vec has no sub-words, so it would pass over words that embed uses: export "
            "wv.vectors_for_all(wv.index_to_key, copy_vecattrs=True), or convert with --limit"
        )
    if not len(weights):
        raise ValueError("there are no vectors to export")
    tokenizer = _tokenizer(lookup)
    config = {"model_type": "model2vec", "hidden_dim": weights.size}
    files = {
        "tokenizer.json": tokenizer,
        "config.json": json.dumps(config | {"normalize": False, "max_length": None}),
        "modules.json": json.dumps([_MODULE]),
    }
    for name, text in files.items():
        write_text(inside(folder, name), text)
    path = inside(folder, exported.IN_FOLDER)
    counts = {"counts": weights.attributes["count"]} if "count" in weights.attributes else {}
    write_tensors(path, embedding.folded(weights) | counts, exported.METADATA)
    exported.write_keys(path, key_list(weights.keys))

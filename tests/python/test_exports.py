"""Exports open in their own libraries and in zipfvec, and model2vec's gives embed's rows."""
# ruff: noqa: RUF001

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model2vec import StaticModel
from safetensors.numpy import load_file

from support import refusal, succeed
from zipfvec import Corpus, FastText, KeyedVectors, Word2Vec
from zipfvec.corpus.tokenizer import tokenize
from zipfvec.vectors import static_tokenizer

pytestmark = pytest.mark.filterwarnings("ignore:.*have the vector zero")

VECTORS = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
KEYS = [f"w{n}" for n in range(300)]
FILES = ["v.npy", "v.npy.gz", "v.safetensors", "v.parquet"]
TEXTS = [
    "The King's men, and the king. U.S. us US Us",
    "ice_cream Hot_Dog SKU-1 sku-1, isn't e.g. C++ -",
    "ฉันชอบแมว ຂ້ອຍມັກແມວ ខ្ញុំចូលចិត្ត ကျွန်တော် ปี2024",
    "我们 喜欢 猫。我们喜欢狗 コーヒーを飲む ｶﾞｲﾄﾞ T恤 ＡＢＣ１２",
    "ΟΔΟΣ Σ İstanbul STRAẞE café cafe\u0301 ﬁn co\xadop x²",
    "می\u200cخواهم हिन्दी \u200cedge\u200d",
    "I❤️it ❤ ❤️ 👍🏽👍 👨\u200d👩\u200d👧 🇩🇪🇫🇷 Brand™ ™️ \u2139️ 🈶 有 1️⃣ ©️ 20℃",
    "one<br />two <b>bold</b> <i>o</i>ne a<b AT&amp;T",
    "it&#x27;s one&#8217;two tab\there\x1cnext\xa0line\r\n",
]


def with_keys(keys):
    return KeyedVectors.from_vectors(keys, VECTORS[: len(keys)])


def static(wv):
    wv.export("folder", "model2vec")
    return StaticModel.from_pretrained(Path("folder").resolve())


@pytest.mark.parametrize("form", ["npy", "safetensors", "parquet"])
def test_exports_open_in_their_own_libraries(form):
    with_keys(KEYS).save("v")
    succeed("zipfvec", "convert", "v", f"out.{form}", "--padding")
    if form == "parquet":
        keys, rows = pd.read_parquet("out.parquet").to_dict("list").values()
    else:
        keys = json.loads(Path("out.keys.json").read_text())
        rows = np.load("out.npy") if form == "npy" else load_file("out.safetensors")["vectors"]
    assert keys == ["<pad>", *KEYS]
    np.testing.assert_array_equal(rows, [np.zeros(6), *VECTORS])


@pytest.mark.parametrize("keys", [KEYS, [7, 8, -1], ["a b", 7, "8", ""], [2**63, 1]], ids=str)
@pytest.mark.parametrize("name", [*FILES, "folder"])
def test_exports_load_with_the_types_of_their_keys(name, keys):
    with_keys(keys).export(name, "model2vec" if name == "folder" else None)
    loaded = KeyedVectors.load(name)
    assert loaded.index_to_key == keys
    np.testing.assert_allclose(loaded.vectors, VECTORS[: len(keys)], atol=1e-5 * (name == "folder"))
    loaded[keys[0]] = np.ones(6)


@pytest.mark.parametrize("name", ["v.npy", "v.safetensors"])
def test_a_matrix_can_be_mapped(name):
    with_keys(KEYS).export(name)
    mapped = KeyedVectors.load(name, mmap="r").vectors
    assert not mapped.flags.writeable and np.array_equal(mapped, VECTORS)


def test_commands_open_exports():
    wv = with_keys(KEYS)
    wv.export("v.parquet"), wv.export("v.npy"), wv.export("folder", "model2vec")
    for name in ("v.parquet", "v.npy", "folder"):
        assert wv.most_similar("w1")[0][0] in succeed("zipfvec", "similar", name, "w1")
    pd.DataFrame({"text": ["a"]}).to_parquet("table.parquet")
    assert "key and vector" in refusal("zipfvec", "neighbours", "table.parquet")
    Path("v.keys.json").write_text('["w0"]')
    assert "one row" in refusal("zipfvec", "neighbours", "v.npy")
    Path("v.keys.json").unlink()
    assert "v.keys.json" in refusal("zipfvec", "neighbours", "v.npy")


@pytest.mark.parametrize("name", FILES)
def test_an_export_that_is_cut_short_is_refused(name):
    with_keys(KEYS).export(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-100])
    with pytest.raises(ValueError, match=name):
        KeyedVectors.load(name)


@pytest.mark.parametrize("keys", [[7, 8], ["oak", "elm"]], ids=str)
@pytest.mark.parametrize(
    "container",
    [np.array, pd.Series, pd.Index, pl.Series, pa.array, lambda keys: pa.chunked_array([keys])],
)
def test_keys_from_any_container_are_plain(container, keys):
    added = KeyedVectors(6)
    added.add_vectors(container(keys), VECTORS[:2])
    for wv in (with_keys(container(keys)), added):
        assert list(map(repr, wv.index_to_key)) == list(map(repr, keys))
        np.testing.assert_array_equal(wv[container(keys)], VECTORS[:2])
        assert all(key in wv for key in container(keys))
        wv.export("v.parquet")
        assert pd.read_parquet("v.parquet")["key"].tolist() == keys


def test_an_export_keeps_the_keys_of_the_one_beside_it():
    wv = with_keys(KEYS)
    wv.export("v.npy"), wv.export("v.safetensors")
    with pytest.raises(ValueError, match=r"holds the keys of v\.npy"):
        wv.export("v.safetensors", padding=True)
    assert KeyedVectors.load("v.safetensors").index_to_key == KEYS
    wv.save("v.safetensors")
    wv.export("v.npy", padding=True)
    assert len(KeyedVectors.load("v.npy")) == 301


@pytest.mark.parametrize("source", ["raw text", "tokens", "spaces", "segmented"])
def test_model2vec_gives_embeds_rows(source):
    corpus = {
        "raw text": Corpus.from_text(TEXTS),
        "tokens": [text.split() for text in TEXTS] + [tokenize(text)[::2] for text in TEXTS],
        "spaces": Corpus.from_text(TEXTS, tokenizer=str.split),
        "segmented": Corpus.from_text([["我们", "喜欢", "猫", "แมว"], *TEXTS[:2]]),
    }[source]
    wv = Word2Vec(corpus, min_count=1, vector_size=8, workers=1).wv
    texts = [*TEXTS, *map(str.upper, TEXTS), *" ".join(TEXTS).split(" "), "", "qqq a"]
    texts.append("king " * 600 + "men " * 600)
    np.testing.assert_allclose(static(wv).encode(texts), wv.embed(texts), atol=2e-4)
    loaded = KeyedVectors.load("folder")
    loaded.tokenizer = wv.tokenizer
    np.testing.assert_allclose(loaded.embed(texts), wv.embed(texts), atol=2e-3)


PIECES = st.text("aAbΣσ1_-. ,\n我们のカタ・แม่วé™ﬁ👍🏽❤", max_size=6)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(PIECES, min_size=3, max_size=20), st.sampled_from([None, tokenize, str.split]))
def test_model2vec_agrees_on_any_keys(pieces, tokenizer):
    wv = with_keys(list(dict.fromkeys([*pieces[::2], *tokenize(" ".join(pieces[::3]))])))
    wv.tokenizer = tokenizer
    texts = [a + gap + b for a in pieces for b in pieces[:4] for gap in ("", " ", ", ")]
    np.testing.assert_allclose(static(wv).encode(texts), wv.embed(texts), atol=1e-4)


@pytest.mark.parametrize("tokenizer", [None, tokenize, str.split])
def test_integer_keys_are_known_by_their_digits(tokenizer):
    wv, texts = with_keys([10, 20, -1, 1, "a"]), ["10 a 20", "-1", "20, 1"]
    wv.tokenizer = tokenizer
    np.testing.assert_allclose(wv.embed(texts[:1]), wv.embed([[10, "a", 20]]), atol=1e-6)
    np.testing.assert_allclose(static(wv).encode(texts), wv.embed(texts), atol=1e-5)


def test_model2vec_passes_over_a_key_that_is_not_utf8():
    wv = with_keys(["oak", "caf\udce9", "elm"])
    np.testing.assert_allclose(static(wv).encode(["elm oak"]), wv.embed(["elm oak"]), atol=1e-5)
    assert KeyedVectors.load("folder").index_to_key == wv.index_to_key


def test_what_model2vec_cannot_reproduce_is_refused(sentences, monkeypatch):
    subwords = FastText(sentences[:99], vector_size=6, bucket=100, epochs=1, workers=1).wv
    with pytest.raises(ValueError, match="no sub-words"):
        static(subwords)
    wv = subwords.vectors_for_all(subwords.index_to_key, copy_vecattrs=True)
    wv.tokenizer = str.lower
    with pytest.raises(ValueError, match="own tokenizer"):
        static(wv)
    monkeypatch.setattr(static_tokenizer, "_any_of", lambda keys: "nothing")
    with pytest.raises(ValueError, match="the key 'SKU-1'"):
        static(with_keys(["oak", "SKU-1"]))
    assert not Path("folder").exists()


def test_an_unknown_word_gives_no_token_that_sentence_transformers_would_count():
    theirs = static(with_keys(["a", "oak"])).tokenizer
    assert theirs.encode("Oak ash a").ids == [1, 0] and theirs.truncation is None


def test_sentence_transformers_gives_embeds_rows():
    transformer = pytest.importorskip("sentence_transformers").SentenceTransformer
    wv = Word2Vec(Corpus.from_text(TEXTS[:5]), min_count=1, vector_size=8, workers=1).wv
    wv.export("folder", "model2vec")
    texts = [*TEXTS, "king " * 600 + "men " * 600]
    found = transformer(str(Path("folder").resolve()), device="cpu").encode(texts)
    np.testing.assert_allclose(found, wv.embed(texts), atol=2e-4)

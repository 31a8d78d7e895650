"""Comparing two models, compressing vectors, and handing them to other tools."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import succeed, topic_purity
from zipfvec import FastText, KeyedVectors, drift
from zipfvec.models.fasttext import load_facebook_vectors, save_facebook_model
from zipfvec.vectors.search import unit

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.normal(size=(3000, 20)).astype(np.float32)
KEYS = [f"w{n}" for n in range(3000)]
TURN = np.linalg.qr(RANDOM.normal(size=(20, 20)))[0].astype(np.float32)


@pytest.fixture(scope="module")
def subwords(sentences):
    return FastText(sentences, vector_size=20, bucket=5000, sample=0, workers=1, add_context=1)


def test_a_planted_rotation_is_undone_for_unseen_words_too(subwords):
    wv, words = subwords.wv, ["t0w1", "t0w1x"]
    before = wv[words]
    aligned = wv.aligned_to(KeyedVectors.from_vectors(wv.index_to_key, wv.vectors @ TURN))
    aligned.adjust_vectors()
    np.testing.assert_allclose(aligned[words], before @ TURN, atol=1e-3)
    np.testing.assert_array_equal(wv[words], before)


def test_drift_allows_for_the_noise_of_rare_keys():
    noisy = VECTORS + RANDOM.normal(size=VECTORS.shape) * np.linspace(0.05, 1, 3000)[:, None]
    noisy[[40, 500]] += 0.8 * RANDOM.normal(size=(2, 20))
    old, new = (KeyedVectors.from_vectors(KEYS, rows) for rows in (VECTORS, noisy @ TURN))
    assert {key for key, _ in drift(old, new)[:2]} == {"w40", "w500"}
    old.save("old"), new.save("new")
    first, _ = json.loads(
        succeed("zipfvec", "drift", "old", "new", "-n", "2", "--json", "--plot", "p.png")
    )
    assert first["old"][0] == old.most_similar(first["key"])[0][0] and Path("p.png").stat().st_size


@pytest.mark.parametrize(("megabytes", "cosine"), [(0.1, 0.999), (0.05, 0.9)])
def test_compressed_vectors_fit_and_answer_without_floats(megabytes, cosine):
    KeyedVectors.from_vectors(KEYS, VECTORS).compressed(megabytes).save("small")
    assert Path("small").stat().st_size <= megabytes * 1e6
    small = pickle.loads(pickle.dumps(KeyedVectors.load("small")))
    assert (unit(small[KEYS]) * unit(VECTORS)).sum(axis=1).mean() > cosine
    plain = KeyedVectors.from_vectors(KEYS, small[KEYS])
    assert dict(small.most_similar("w7")) == pytest.approx(dict(plain.most_similar("w7")), abs=1e-5)
    np.testing.assert_array_equal(small.neighbours(KEYS[:9])[0], plain.neighbours(KEYS[:9])[0])
    np.testing.assert_allclose(small.embed(["w1 w2"]), plain.embed(["w1 w2"]), atol=1e-4)
    assert small.weights.tables["vectors"].array is None
    small["new"] = VECTORS[0]
    small.save("edited")
    np.testing.assert_array_equal(KeyedVectors.load("edited")["new"], VECTORS[0])


def test_a_size_out_of_reach_names_the_least():
    wv = KeyedVectors.from_vectors(KEYS, VECTORS)
    with pytest.raises(ValueError, match="at least") as refusal:
        wv.compressed(0.001)
    with pytest.warns(UserWarning, match="rarest keys are dropped"):
        assert "w0" in wv.compressed(float(re.search(r"[\d.]+", str(refusal.value))[0]))


def test_compressed_subwords_answer_for_unseen_words(subwords):
    subwords.wv.compressed(0.04).save("small")
    for path in ("small", Path(__file__).with_name("fixtures") / "compressed-3.zipfvec"):
        small = KeyedVectors.load(path)
        assert topic_purity(small) == 1 and small.most_similar("t3w4x")[0][0].startswith("t3")
    small = KeyedVectors.load("small")
    assert unit(small["t3w4x"]) @ unit(subwords.wv["t3w4x"]) > 0.99


def test_a_bin_with_fewer_buckets(subwords):
    save_facebook_model(subwords, "m.bin", bucket=1500)
    wv = load_facebook_vectors("m.bin")
    np.testing.assert_allclose(wv[subwords.wv.index_to_key], subwords.wv.vectors, atol=1e-4)
    assert wv.bucket == 1500 and wv.most_similar("t3w4x")[0][0].startswith("t3")


@pytest.mark.parametrize("form", ["npy", "safetensors", "parquet"])
def test_exports_open_in_their_own_libraries(form):
    KeyedVectors.from_vectors(KEYS, VECTORS).save("v")
    parquet = form == "parquet" and pytest.importorskip("pyarrow.parquet")
    succeed("zipfvec", "convert", "v", f"out.{form}", "--padding")
    if parquet:
        keys, rows = parquet.read_table("out.parquet").to_pydict().values()
    else:
        keys = json.loads(Path("out.keys.json").read_text())
        rows = np.load("out.npy") if form == "npy" else load_file("out.safetensors")["vectors"]
    assert keys == ["<pad>", *KEYS]
    np.testing.assert_array_equal(rows, [np.zeros(20), *VECTORS])


def test_model2vec_gives_embeds_directions(model):
    static = pytest.importorskip("model2vec").StaticModel
    model.wv.export("folder", "model2vec")
    texts = ["T0w1, t3w11 unknown!", "t2w2 t2w2 t5w0"]
    found = static.from_pretrained(Path("folder").resolve()).encode(texts)
    np.testing.assert_allclose(found, unit(model.wv.embed(texts)), atol=1e-4)


def test_text_embedder_in_a_grid_search(sentences):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    from zipfvec.sklearn import TextEmbedder

    texts, topics = [" ".join(words) for words in sentences], [words[0][1] for words in sentences]
    pipeline = make_pipeline(TextEmbedder(settings={"sample": 0}), LogisticRegression())
    search = GridSearchCV(pipeline, {"textembedder__vector_size": [1, 16]}, cv=2, n_jobs=2)
    assert search.fit(texts, topics).best_score_ > 0.99
    assert search.best_params_ == {"textembedder__vector_size": 16}


def test_text_embedder_passes_the_checks_that_apply_to_text(model):
    from sklearn.utils import estimator_checks as checks

    from zipfvec.sklearn import TextEmbedder

    for name in (
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "set_params",
        "get_params_invariance",
        "estimator_cloneable",
        "transformers_unfitted",
        "valid_tag_types",
        "mixin_order",
    ):
        getattr(checks, f"check_{name}")("TextEmbedder", TextEmbedder())
    rows = TextEmbedder(model.wv).fit_transform(iter(["t0w1 t0w2"]))
    np.testing.assert_array_equal(rows, model.wv.embed(["t0w1 t0w2"]))

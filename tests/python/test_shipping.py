"""Comparing two models, compressing vectors, and handing them to scikit-learn."""

import json
import pickle
import re
import threading
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from support import succeed, topic_purity
from zipfvec import Corpus, FastText, KeyedVectors, Word2Vec, drift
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


@pytest.mark.parametrize("compare", [KeyedVectors.aligned_to, drift])
def test_too_few_shared_keys_are_refused(compare):
    rows = VECTORS.copy()
    rows[19:] = 0
    whole = KeyedVectors.from_vectors(KEYS, VECTORS)
    for other in (whole.vectors_for_all(KEYS[:19]), KeyedVectors.from_vectors(KEYS, rows)):
        with pytest.raises(ValueError, match="only 19 keys"):
            compare(whole, other)
    compare(whole, whole.vectors_for_all(KEYS[:20]))
    compare(*[whole.vectors_for_all(KEYS[:5])] * 2)


def test_keys_without_counts_help_to_align():
    wv = KeyedVectors.from_vectors(KEYS, VECTORS)
    wv.expandos["count"] = np.pad([5, 4, 3], (0, 2997))
    aligned = wv.aligned_to(KeyedVectors.from_vectors(KEYS, VECTORS @ TURN))
    np.testing.assert_allclose(aligned.vectors, VECTORS @ TURN, atol=1e-3)


def test_an_integer_key_is_its_digits_in_another_model():
    numbers, digits = (KeyedVectors.from_vectors(map(f, range(3000)), VECTORS) for f in (int, str))
    assert len(drift(numbers, digits)) == len(drift(digits, numbers)) == 3000


def test_drift_leaves_out_zero_rows():
    old, new = VECTORS.copy(), VECTORS + 0.1 * VECTORS[::-1]
    old[:10] = new[5:15] = 0
    ranked = drift(*(KeyedVectors.from_vectors(KEYS, rows) for rows in (old, new)))
    assert {key for key, _ in ranked} == set(KEYS[15:])


class Segmenter:
    def __init__(self):
        self.lock = threading.RLock()

    def cut(self, text):
        return text.split("/")


def test_copies_share_a_tokenizer_and_pickles_keep_what_they_can():
    import cloudpickle
    from sklearn.base import clone

    from zipfvec.sklearn import TextEmbedder

    corpus = Corpus.from_text(["oak/elm", "cod/eel"] * 5, tokenizer=(cut := Segmenter().cut))
    model = Word2Vec(corpus, vector_size=4, workers=1)
    wv = model.wv
    for copied in (wv.aligned_to(wv), deepcopy(model).wv, deepcopy(corpus)):
        assert copied.tokenizer == cut
    assert clone(TextEmbedder(tokenizer=cut)).tokenizer == cut
    with pytest.raises(ValueError, match="not stored"):
        pickle.loads(cloudpickle.dumps(wv)).embed(["oak/elm"])
    wv.tokenizer = lambda text: [token for token in text.split("/") if token in wv]
    assert pickle.loads(cloudpickle.dumps(model)).wv.embed(["oak/elm"]).any()
    with pytest.raises(ValueError, match="not stored"):
        pickle.loads(pickle.dumps(wv)).embed(["oak/elm"])


def test_a_cache_tells_tokenizers_apart():
    import joblib

    hashes, wv = set(), KeyedVectors.from_vectors(KEYS, VECTORS)
    for wv.tokenizer in (partial(str.split, sep="/"), partial(str.split, sep="|")):
        hashes.add(joblib.hash(wv))
    assert len(hashes) == 2


def test_an_array_of_texts_is_never_taken_for_tokens(model):
    from zipfvec.sklearn import TextEmbedder

    table = np.array([["t0w1 t0w2", "t1w1"], ["t2w1", "t3w3"]], object)
    for call in (model.wv.embed, Corpus.from_text, TextEmbedder().fit):
        with pytest.raises(TypeError, match="2 columns"):
            call(table)
    with pytest.raises(TypeError, match="2 columns"):
        TextEmbedder().fit(table[1:])
    np.testing.assert_array_equal(model.wv.embed(table[:, :1]), model.wv.embed(table[:, 0]))
    np.testing.assert_array_equal(model.wv.embed(table[1:]), model.wv.embed(["t2w1 t3w3"]))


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
    assert small.weights.table("vectors").array is None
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

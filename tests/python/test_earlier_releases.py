"""Programs, files and pickles of commits 171e953, a8b2145 and 9255cc9."""

import importlib
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import through_a_file
from zipfvec import NNLM, Corpus, FastText, KeyedVectors, Recommender, Word2Vec, noise

FIXTURES = Path(__file__).resolve().with_name("fixtures") / "171e953"
EXPECTED = np.load(FIXTURES / "expected.npz")
TEXT = [
    ["bank", "of", "york", "the", "cat", "sat", 7],
    ["the", "dog", "sat", "bank", "of", "york"],
] * 20
NAMES = """
    callbacks.EarlyStopping completion.complete distributed.MpiTeam models.callbacks.CallbackAny2Vec
    models.fasttext.load_facebook_model models.keyedvectors.KeyedVectors models.phrases.Phraser
    models.keyedvectors.FastTextKeyedVectors models.word2vec.LineSentence plots.loss
    utils.simple_preprocess zipf.fit
"""
SECOND = FIXTURES.with_name("a8b2145")
THIRD = FIXTURES.with_name("9255cc9")
TEXTS = ["The King, and the Queen of York!", "The cat sat by the bank of York."] * 20


@pytest.fixture
def objects():
    pytest.importorskip("numpy._core", reason="NumPy 2 wrote the arrays in this pickle")
    return pickle.loads((FIXTURES / "objects.pickle").read_bytes())


@pytest.mark.parametrize("name", NAMES.split())
def test_the_import_paths_that_the_manual_showed(name):
    module, _, attribute = name.rpartition(".")
    assert getattr(importlib.import_module(f"zipfvec.{module}"), attribute) is not None


@pytest.mark.parametrize("stored", ["pickle", "file"])
def test_a_model_with_added_context_opens_whole_and_trains_on(objects, stored):
    model = (
        objects["word2vec"] if stored == "pickle" else Word2Vec.load(FIXTURES / "context.zipfvec")
    )
    for name, found in (
        ("vectors", model.wv.vectors),
        ("syn1neg", model.syn1neg),
        ("syn1", model.syn1),
    ):
        np.testing.assert_array_equal(found, EXPECTED[name])
    np.testing.assert_allclose(
        model.input_vectors([model.wv.get_index("dog")]), EXPECTED["dog_input"], atol=1e-6
    )
    assert (model.comment, model.window, str(model.noise), model.init_range) == (
        "kept",
        3,
        "power:0.5",
        0.5,
    )
    assert model.wv.get_vecattr("dog", "colour") == "red"
    frozen = model.wv["cat"].copy()
    model.train(TEXT)
    model.save("model")
    np.testing.assert_array_equal(Word2Vec.load("model").wv["cat"], frozen)
    assert len(model.losses) == 4


def test_the_other_pickles(objects):
    np.testing.assert_allclose(
        objects["nnlm"].next_word_probabilities(["the"]), EXPECTED["next_word"], rtol=1e-4
    )
    for name in ("nnlm", "function_noise"):
        objects[name].train(TEXT, epochs=1)
    objects["untrained"].build_vocab(TEXT)
    assert (objects["untrained"].epochs, len(objects["untrained"].wv)) == (6, 8)
    assert len(objects["vectors"].most_similar("cat")) == 7
    for name in ("phrases", "frozen"):
        assert objects[name][["bank", "of", "york"]] == ["bank_of_york"]
    assert next(iter(objects["joined"]))[0] == "bank_of_york"
    Path("text.txt").write_text("a b\n" * 9)
    assert list(objects["lines"]) == [["a", "b"]] * 3
    assert objects["subsampled"] == noise.Subsampled("wlse1", 2)
    assert objects["accuracy"].accuracy == 0.5


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (Word2Vec, {"vector_size": 4, "sample": 0, "min_count": 1}),
        (NNLM, {"vector_size": 3, "hidden_size": 4, "window": 2}),
    ],
)
def test_checkpoints_resume(kind, settings):
    shutil.copy(FIXTURES / f"{kind.__name__.lower()}.checkpoint", "run")
    (first,) = kind.load("run").losses
    resumed = kind(TEXT, workers=1, epochs=3, checkpoint="run", **settings)
    assert (resumed.losses[0], len(resumed.losses)) == (first, 3)


@pytest.fixture
def second():
    pytest.importorskip("numpy._core", reason="NumPy 2 wrote the arrays in this pickle")
    return pickle.loads((SECOND / "objects.pickle").read_bytes())


@pytest.mark.parametrize("stored", ["pickle", "file"])
@pytest.mark.parametrize("name", ["fasttext", "word2vec", "padded", "nnlm"])
def test_the_second_releases_models_open_whole_and_train_on(second, name, stored):
    expected, model = np.load(SECOND / "expected.npz"), second[name]
    assert model.catalogue == {"king": "oak"}
    if stored == "file":
        model = type(model).load(SECOND / f"{name}.zipfvec")
    np.testing.assert_array_equal(model.wv.vectors, expected[f"{name}.vectors"])
    assert model.wv.get_vecattr("King!", "colour") == ("red", 1)
    answers = {
        "inputs": lambda: model.input_vectors_of(["queen"]),
        "odds": lambda: [odds for _, odds in model.predict_output_word(["the", None, "of"])],
        "score": lambda: model.score([["the", "king", "of", "york"]]),
        "next": lambda: model.next_word_probabilities(["the"]),
        "ngrams": lambda: model.wv.vectors_ngrams,
    }
    for question in (key.partition(".")[2] for key in expected if key.startswith(name)):
        if question != "vectors":
            found = answers[question]()
            np.testing.assert_allclose(found, expected[f"{name}.{question}"], 1e-4, 1e-6)
    model.alpha, alpha = 0, model.alpha
    model.train(TEXTS, epochs=1)
    # That release made a row that was set by hand the input row, as soon as it saved the model.
    is_input = name == "fasttext" or (name, stored) == ("word2vec", "file")
    cat = model.input_vectors_of(["cat"]) if is_input else model.wv["cat"]
    np.testing.assert_allclose(cat, 1, atol=1e-5)
    york, model.alpha = model.wv["york"].copy(), alpha
    model.train(TEXTS, epochs=1)
    assert np.array_equal(model.wv["york"], york) == (name in ("fasttext", "word2vec"))
    model.save("model")
    assert type(model).load("model").losses == model.losses


def test_the_second_releases_other_objects(second):
    expected = np.load(SECOND / "expected.npz")
    for wv in (second["subwords"], KeyedVectors.load(SECOND / "subwords.zipfvec")):
        np.testing.assert_array_equal(wv.vectors, expected["fasttext.vectors"])
        np.testing.assert_array_equal(wv.vectors_ngrams, expected["fasttext.ngrams"])
    assert second["subwords"] is second["fasttext"].wv
    assert second["vectors"].most_similar("King!")[0][0] == "cat"
    second["preset"].build_vocab(TEXT)
    assert (second["preset"].epochs, second["preset"].word_weight) == (2, 1)
    second["function_noise"].train(TEXTS, epochs=1)
    with pytest.raises(ValueError, match="lambda"):
        second["own_tokenizer"].train(TEXTS)
    assert next(iter(second["joined"])) == second["frozen"][["bank", "of", "york"]]
    assert (second["stopping"].tolerance, second["similarity"].answered) == (0.5, 3)
    assert second["fit"].rate > 0


def test_the_second_releases_checkpoint_resumes_on_its_saved_corpus():
    shutil.copy(SECOND / "fasttext.checkpoint", "run")
    (first,) = FastText.load("run").losses
    settings = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "window": 2}
    settings |= {"bucket": 50, "position_weights": True, "add_context": 0.5, "word_weight": 2}
    resumed = FastText(Corpus.load(SECOND / "corpus.ids"), epochs=3, checkpoint="run", **settings)
    assert (resumed.losses[0], len(resumed.losses)) == (first, 3)
    assert resumed.wv.has_index_for("Queen!")


@pytest.fixture
def third():
    pytest.importorskip("numpy._core", reason="NumPy 2 wrote the arrays in this pickle")
    return pickle.loads((THIRD / "objects.pickle").read_bytes())


@pytest.mark.parametrize("stored", ["pickle", "file"])
def test_the_third_releases_models_open_whole_and_go_on(third, stored):
    expected, names = np.load(THIRD / "expected.npz"), ("shop", "fasttext", "nnlm")
    shop, fasttext, nnlm = models = [
        third[name] if stored == "pickle" else type(third[name]).load(THIRD / f"{name}.zipfvec")
        for name in names
    ]
    assert [model.branch for model in models] == ["north"] * 3
    answers = {
        "shop": [score for _, score in shop.recommend(["beer"])],
        "remembered": shop.weights["remembered"],
        "fasttext": fasttext.wv[["king", "kings"]],
        "nnlm": nnlm.next_word_probabilities(["the"]),
    }
    for name, found in answers.items():
        np.testing.assert_allclose(found, expected[name], 1e-4, 1e-6)
    tags = {key: own for key, own in zip(shop.wv, shop.weights["tags"], strict=True) if own}
    assert tags == {"beer": ["drink", 1], "tea": ["drink"], "cocoa": ["drink"]}
    shop.update([["tea", "cake"]] * 9)
    assert "cake" in dict(shop.recommend(["tea"], topn=3))
    for model in (fasttext, nnlm):
        model.train(third["corpus"], epochs=1)
    np.testing.assert_allclose(third["compressed"]["King!"], expected["fasttext"][0], atol=0.02)


def test_the_third_releases_checkpoint_resumes():
    shutil.copy(THIRD / "word2vec.checkpoint", "run")
    (first,) = Word2Vec.load("run").losses
    settings = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "window": 2, "hs": 1}
    resumed = Word2Vec(Corpus.from_text(TEXTS), epochs=3, checkpoint="run", **settings)
    assert (resumed.losses[0], len(resumed.losses)) == (first, 3)


def test_the_third_releases_pickles_under_the_patch(gensim, third):
    script = (
        "import pickle, sys, zipfvec; zipfvec.patch_gensim()\n"
        "ours, theirs = pickle.load(open(sys.argv[1], 'rb'))\n"
        "assert (ours.wv['tea'] == theirs['tea']).all() and not hasattr(theirs, 'lookup')"
    )
    subprocess.run([sys.executable, "-c", script, THIRD / "patched.pickle"], check=True)


def test_format_4_has_the_tags_as_a_table():
    shop = Recommender.load(FIXTURES.with_name("recommender-4.zipfvec"))
    assert shop.weights["tags"][shop.wv.get_index("beer")] == ["drink", 1]
    answers = shop.recommend(["beer"]), shop.similar_items("beer")
    assert shop.weights["buyers"].max() == 20 and "remembered" in through_a_file(shop).weights
    shop.forget_sessions()
    shop = through_a_file(shop)
    assert "remembered" not in shop.weights
    for each in (shop, Recommender.load(FIXTURES.with_name("recommender-4-company.zipfvec"))):
        assert (each.recommend(["beer"]), each.similar_items("beer")) == answers
    assert shop.recommend(["beer"]) == Recommender.load(THIRD / "shop.zipfvec").recommend(["beer"])

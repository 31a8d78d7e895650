"""Programs, files and pickles of commit 171e953."""

import importlib
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import zipfvec
from zipfvec import NNLM, Word2Vec, noise

FIXTURES = Path(__file__).resolve().with_name("fixtures") / "171e953"
EXPECTED = np.load(FIXTURES / "expected.npz")
TEXT = [
    ["bank", "of", "york", "the", "cat", "sat", 7],
    ["the", "dog", "sat", "bank", "of", "york"],
] * 20
NAMES = """
    arguments.refuse_unsupported callbacks.EarlyStopping compare.compare compare.summary
    completion.complete completion.questions.Question completion.scorers.Candidate corpus.Corpus
    corpus.Input distributed.MpiTeam evaluation.gensim_style.evaluate_word_pairs
    evaluation.suite.Task files.expand files.write_text keyedvectors.load_vectors
    models.callbacks.CallbackAny2Vec models.keyedvectors.KeyedVectors models.phrases.Phraser
    models.phrases.ENGLISH_CONNECTOR_WORDS models.word2vec.LineSentence nnlm.OBJECTIVES
    noise.distribution phrases.Phrases plots.loss prepare.prepare progress.logger
    queries.VectorQueries sentences.Text8Corpus storage.kind_of tabulate.table team.team_of
    trainable.Trainable vector_files.write_projector vector_table.unit vocabulary.RULE_KEEP
    word2vec.Word2Vec zipf.fit
"""


@pytest.fixture
def objects():
    pytest.importorskip("numpy._core", reason="NumPy 2 wrote the arrays in this pickle")
    return pickle.loads((FIXTURES / "objects.pickle").read_bytes())


@pytest.mark.parametrize("name", NAMES.split())
def test_import_paths(name):
    module, _, attribute = name.rpartition(".")
    assert getattr(importlib.import_module(f"zipfvec.{module}"), attribute) is not None


def test_an_old_path_gives_the_same_class():
    assert zipfvec.word2vec.Word2Vec is Word2Vec
    assert (
        importlib.import_module("zipfvec.completion.questions").Question
        is zipfvec.completion.Question
    )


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

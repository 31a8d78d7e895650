import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
import safetensors.numpy

from support import topic_purity, vectors_of
from zipfvec import Corpus, FrozenPhrases, KeyedVectors, Phrases, Word2Vec
from zipfvec.training.state import settings_of

FIXTURES = Path(__file__).resolve().with_name("fixtures")
SMALL = {"vector_size": 20, "sample": 0, "workers": 1, "hs": 1}


def assert_same_model(a, b):
    assert (a.wv.index_to_key, a.losses, settings_of(a)) == (
        b.wv.index_to_key,
        b.losses,
        settings_of(b),
    )
    for matrices in ((a.wv.vectors, b.wv.vectors), (a.syn1neg, b.syn1neg), (a.syn1, b.syn1)):
        np.testing.assert_array_equal(*matrices)


@pytest.mark.parametrize("noise", ["sub-l2", lambda counts: counts**0.5])
@pytest.mark.parametrize(
    "reopen",
    [Word2Vec.load, lambda path: Word2Vec.load(path, mmap="r"), lambda _: joblib.load("pickled")],
)
def test_a_reopened_model_trains_on_identically(sentences, noise, reopen):
    model = Word2Vec(sentences, noise=noise, epochs=1, add_context=0.5, **SMALL)
    model.freeze(["t0w0"])
    model.save("model")
    joblib.dump(model, "pickled")
    saved, reopened = Path("model").read_bytes(), reopen("model")
    for each in (model, reopened):
        each.train(sentences)
    assert_same_model(model, reopened)
    assert Path("model").read_bytes() == saved


def test_the_file_is_plain_safetensors_and_maps(model):
    model.save("model")
    np.testing.assert_array_equal(safetensors.numpy.load_file("model")["vectors"], model.wv.vectors)
    assert isinstance(Word2Vec.load("model", mmap="r").wv.vectors, np.memmap)
    assert topic_purity(KeyedVectors.load("model", mmap="r")) == 1


def test_any_key_and_attribute_is_kept():
    keys = ["new york", "", "7", 7, -(2**70), "caf\udce9", "a\nb"]
    wv = KeyedVectors.from_vectors(keys, np.eye(7))
    wv.set_vecattr(7, "colour", "red")
    wv.save("vectors")
    loaded = KeyedVectors.load("vectors")
    assert loaded.index_to_key == keys
    assert loaded.get_vecattr(7, "colour") == "red"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda whole: whole[:-1], "cut short"),
        (lambda whole: whole[:30], "cut short"),
        (lambda whole: whole.replace(b'"zipfvec": "2"', b'"zipfvec": "9"'), "format 9, newer"),
        (lambda whole: whole.replace(b"keys.ends", b"keys.else"), "damaged"),
        (lambda _: safetensors.numpy.save({"a": np.zeros(1)}), "not a zipfvec model"),
        (lambda _: pickle.dumps([]), "pickle"),
        (lambda _: b"1 1\na 1\n", "load_word2vec_format"),
    ],
)
def test_bad_files_are_refused_by_name(model, change, cause):
    model.save("model")
    Path("model").write_bytes(change(Path("model").read_bytes()))
    with pytest.raises(ValueError, match=f"^model .*{cause}"):
        Word2Vec.load("model")


def test_vectors_are_not_taken_for_a_model():
    vectors_of(a=[1]).save("vectors")
    with pytest.raises(ValueError, match="holds a KeyedVectors, not a Word2Vec"):
        Word2Vec.load("vectors")


def test_fuzzed_models_load_or_are_refused():
    whole, random, refused = (
        (FIXTURES / "word2vec-1.zipfvec").read_bytes(),
        np.random.default_rng(0),
        0,
    )
    for _ in range(1500):
        mutant = bytearray(whole)
        mutant[random.integers(len(whole))] = random.choice([*b'0123456789-"e.', 0, 255])
        Path("mutant").write_bytes(mutant)
        try:
            Word2Vec.load("mutant")
        except ValueError as error:
            assert "mutant" in str(error)
            refused += 1
    assert refused > 500


def test_files_of_format_1_still_open():
    model = Word2Vec.load(FIXTURES / "word2vec-1.zipfvec")
    assert model.wv.index_to_key == ["new york", 7, "caf\udce9"]
    assert model.wv.expandos["count"].tolist() == [15, 10, 5]
    assert model.wv.vectors.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert (model.window, model.noise, len(model.losses), model.syn1.shape) == (
        3,
        "sub-l1",
        2,
        (3, 2),
    )
    corpus = Corpus.load(FIXTURES / "corpus-1.ids")
    assert corpus.keys == model.wv.index_to_key
    assert model.train(corpus, epochs=1)[1] == 30
    for kind, name in ((Phrases, "phrases-1.zipfvec"), (FrozenPhrases, "frozen-phrases-1.zipfvec")):
        assert kind.load(FIXTURES / name)[["a", "bank", "of", "york"]] == ["a", "bank_of_york"]


def test_a_killed_run_resumes_to_the_same_result(corpus):
    settings = SMALL | {"corpus_file": corpus, "epochs": 6, "add_context": 1.0}
    script = f"""
import os, zipfvec
class Kill(zipfvec.CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.losses) == 2:
            os.kill(os.getpid(), 9)
zipfvec.Word2Vec(checkpoint="checkpoint", callbacks=[Kill()], **{settings})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert len(Word2Vec.load("checkpoint").losses) == 2
    assert_same_model(Word2Vec(checkpoint="checkpoint", **settings), Word2Vec(**settings))
    with pytest.raises(ValueError, match="another run, with other window"):
        Word2Vec(checkpoint="checkpoint", window=2, **settings)

"""Files that gensim saved, which open without it."""

import gzip
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import log_likelihood, refusal, succeed, topic_purity
from zipfvec import FrozenPhrases, KeyedVectors, Phrases, Word2Vec


@pytest.fixture(scope="module")
def theirs(gensim, sentences):
    return gensim.models.Word2Vec(sentences, vector_size=12, hs=1, sg=1, sample=0, workers=1)


@pytest.fixture
def datapath(gensim):
    return pytest.importorskip("gensim.test.utils").datapath


@pytest.mark.parametrize(
    ("name", "options", "mmap"),
    [
        ("model", {}, None),
        ("model", {"pickle_protocol": 2}, "r"),
        ("model", {"pickle_protocol": 5}, None),
        ("model", {"sep_limit": 0}, None),
        ("model", {"sep_limit": 0}, "r"),
        ("model.gz", {"sep_limit": 0}, None),
        ("model.bz2", {"sep_limit": 0}, "r"),
    ],
)
def test_a_model_opens_whole_and_trains_on(theirs, sentences, name, options, mmap):
    theirs.save(name, **options)
    model = Word2Vec.load(name, mmap)
    assert isinstance(model.wv.vectors, np.memmap) == (
        name == "model" and "sep_limit" in options and bool(mmap)
    )
    assert model.wv.index_to_key == theirs.wv.index_to_key
    assert np.array_equal(model.wv.vectors, theirs.wv.vectors)
    assert np.array_equal(model.syn1neg, theirs.syn1neg)
    assert np.array_equal(model.wv.expandos["count"], theirs.wv.expandos["count"])
    for setting in ("alpha", "corpus_count", "epochs", "hs", "ns_exponent", "sample", "sg"):
        assert getattr(model, setting) == getattr(theirs, setting)
    assert np.allclose(
        model.score(sentences[:9]), [log_likelihood(theirs, s) for s in sentences[:9]]
    )
    model.build_vocab([["new", "t0w0"]] * 5, update=True)
    model.train(sentences, epochs=1)
    model.save("ours")
    assert topic_purity(Word2Vec.load("ours").wv) > 0.95
    assert np.array_equal(KeyedVectors.load(name).vectors, theirs.wv.vectors)


def test_the_tree_of_gensim_3_is_kept(gensim, datapath, monkeypatch):
    path = datapath("model-from-gensim-3.8.0.w2v")
    theirs = gensim.models.Word2Vec.load(path)
    monkeypatch.setitem(sys.modules, "gensim", None)
    ours, words = Word2Vec.load(path), theirs.wv.index_to_key
    assert np.array_equal(ours.wv.vectors, theirs.wv.vectors)
    assert np.allclose(
        ours.score([[w] for w in words]), [log_likelihood(theirs, [w]) for w in words]
    )


def test_a_tree_is_kept_that_the_counts_would_not_give(gensim, sentences):
    theirs = gensim.models.Word2Vec(sentences[:300], vector_size=4, hs=1, sample=0)
    theirs.wv.expandos["count"][:] = 5
    theirs.save("theirs")
    Word2Vec.load("theirs").save("ours")
    ours, before = Word2Vec.load("ours"), log_likelihood(theirs, sentences[0])
    assert ours.score(sentences[:1]) == pytest.approx(before, rel=1e-5)
    ours.train(sentences, epochs=1)
    assert ours.score(sentences[:1]) > before


def test_vectors_keep_their_keys_and_attributes(gensim):
    theirs = gensim.models.KeyedVectors(2, dtype=np.float16)
    theirs.add_vectors(["green tea", np.int64(7), "é"], np.arange(6).reshape(3, 2))
    theirs.set_vecattr("é", "code", "A-1")
    theirs.set_vecattr("green tea", "price", 2.5)
    theirs.save("vectors")
    wv = KeyedVectors.load("vectors")
    assert (wv.index_to_key, wv.vectors.dtype) == (["green tea", 7, "é"], np.float16)
    assert (wv.get_vecattr("é", "code"), wv.get_vecattr("green tea", "price")) == ("A-1", 2.5)
    with pytest.raises(AttributeError, match="holds a KeyedVectors, not a Word2Vec"):
        Word2Vec.load("vectors")


def test_every_command_opens_them(theirs):
    theirs.save("model", sep_limit=0)
    assert theirs.wv.most_similar("t0w0")[0][0] in succeed("zipfvec", "similar", "model", "t0w0")
    succeed("zipfvec", "convert", "model", "vectors.txt")
    assert np.allclose(KeyedVectors.load_word2vec_format("vectors.txt").vectors, theirs.wv.vectors)
    assert "t0w1" in succeed("zipfvec", "complete", "model", "t0w0 ___ t0w2", "t0w1", "t3w1")
    Path("model.wv.vectors.npy").unlink()
    assert "needs model.wv.vectors.npy" in refusal("zipfvec", "similar", "model", "t0w0")


@given(
    text=st.lists(st.lists(st.sampled_from([*"abcd", "of", "a_b", "b_c", "_"]), max_size=12)),
    delimiter=st.sampled_from(["_", "__"]),
    scoring=st.sampled_from(["default", "npmi"]),
)
def test_phrases_join_as_in_gensim(gensim, text, delimiter, scoring):
    theirs = gensim.models.Phrases(
        [*text, ["x", "y", "z"]] * 3, 2, 0.01, 10**6, delimiter, 10**6, scoring, {"of"}
    )
    for saved in (theirs, theirs.freeze()):
        saved.save("phrases")
        ours = Phrases.load("phrases")
        assert type(ours).__name__ == type(saved).__name__
        assert ours.find_phrases(text) == pytest.approx(saved.find_phrases(text))
        assert list(ours[text]) == list(saved[text])


def test_phrases_go_on_counting(gensim, sentences):
    gensim.models.Phrases(sentences[:700], threshold=0.1).save("phrases.gz")
    phrases, whole = FrozenPhrases.load("phrases.gz"), Phrases(sentences, threshold=0.1)
    phrases.add_vocab(sentences[700:])
    assert (phrases.vocab, phrases.export_phrases()) == (whole.vocab, whole.export_phrases())
    assert len(whole.export_phrases()) > 10


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("kind", [Word2Vec, KeyedVectors, Phrases])
def test_another_name_is_refused_and_not_run(kind):
    Path("model").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(ValueError, match=r"names 'posix\.mkdir', which is refused"):
        kind.load("model")
    assert not Path("made").exists()


def test_a_side_file_cannot_hold_a_pickle(theirs):
    theirs.save("model", sep_limit=0)
    np.save("model.syn1neg.npy", np.array([MakesAFolder()]))
    with pytest.raises(ValueError, match=r"damaged|allow_pickle"):
        Word2Vec.load("model")
    assert not Path("made").exists()


def test_a_damaged_file_gets_a_value_error(gensim):
    gensim.models.Word2Vec([list("abcab")], vector_size=2, min_count=1, hs=1).save("model")
    whole, random = Path("model").read_bytes(), np.random.default_rng(0)
    for size in range(2, len(whole), 97):
        Path("cut.gz").write_bytes(gzip.compress(whole[:size]))
        with pytest.raises(ValueError, match="cut short or damaged"):
            Word2Vec.load("cut.gz")
    for place in random.integers(2, len(whole), 400):
        Path("changed").write_bytes(whole[:place] + random.bytes(1) + whole[place + 1 :])
        try:
            assert Word2Vec.load("changed").wv.vectors.shape == (3, 2)
        except ValueError as error:
            assert "changed" in str(error)

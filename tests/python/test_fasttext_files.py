"""fastText's .bin files, against the vectors that fastText itself gives."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from support import succeed, topic_purity
from zipfvec import FastText, KeyedVectors
from zipfvec.models.fasttext import load_facebook_model, load_facebook_vectors, save_facebook_model
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.training.state import settings_of

SMALL = {"vector_size": 20, "sample": 0, "workers": 1, "bucket": 999}
UNSEEN = ["t3w99", "übel", "мир", "x"]


@pytest.fixture
def theirs(gensim):
    return Path(gensim.__file__).parent / "test" / "test_data"


def assert_as_fasttext(fasttext, path, wv, encoding="utf-8"):
    words = [*wv.index_to_key[:300], *UNSEEN[: 2 if encoding != "utf-8" else None]]
    lines = fasttext(f"print-word-vectors {path}", " ".join(words).encode(encoding)).splitlines()
    expected = [list(map(float, line.split()[1:])) for line in lines]
    assert_allclose(wv[words], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", ["lee_fasttext", "toy-model", "crime-and-punishment"])
def test_known_words_are_as_in_the_vec_file(theirs, name):
    wv, listed = load_facebook_vectors(theirs / f"{name}.bin"), load_vectors(theirs / f"{name}.vec")
    assert wv.index_to_key == listed.index_to_key
    assert_allclose(wv[wv.index_to_key], listed.vectors, rtol=1e-4, atol=1e-5)
    assert_allclose(wv.vectors, listed.vectors, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("lee_fasttext_new", "utf-8"), ("non_ascii_fasttext", "utf-8"), ("cp852_fasttext", "cp852")],
)
def test_every_word_is_as_in_fasttext(fasttext, theirs, name, encoding):
    path = theirs / f"{name}.bin"
    if path.read_bytes()[:4] == struct.pack("<i", 793712314):
        shutil.copy(path, "marked.bin")
    else:  # Today's fastText needs the mark and the flags that the oldest files lack.
        save_facebook_model(load_facebook_model(path, encoding), "marked.bin", encoding)
    assert_as_fasttext(fasttext, "marked.bin", load_facebook_vectors(path, encoding), encoding)


@pytest.mark.parametrize(
    "options", [{}, {"word_weight": 8, "add_context": 1}, {"max_n": 0}], ids=str
)
def test_fasttext_reads_what_python_writes(fasttext, sentences, options):
    model = FastText(sentences, **SMALL | options)
    save_facebook_model(model, "model.bin")
    assert_as_fasttext(fasttext, "model.bin", model.wv if model.wv.bucket else Padded(model.wv))


class Padded:
    """Without sub-words, fastText gives an unseen word zeros."""

    def __init__(self, wv):
        self.wv, self.index_to_key = wv, wv.index_to_key

    def __getitem__(self, words):
        return [self.wv[word] if word in self.wv else np.zeros(20) for word in words]


def test_fasttext_reads_what_the_binary_writes(fasttext, corpus):
    flags = "-size 20 -sample 0 -maxn 5 -bucket 999 -word-weight 4 -save-fasttext model.bin"
    succeed("zipfvec-train", "-train", corpus, "-output", "text", *flags.split())
    wv = load_vectors("model.bin")
    assert_allclose(wv.vectors, load_vectors("text").vectors, atol=1e-5)
    assert_as_fasttext(fasttext, "model.bin", wv)
    assert topic_purity(wv) > 0.95


@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_training_goes_on_from_where_fasttext_stopped(fasttext, corpus, loss):
    flags = f"-input {corpus} -output model -dim 20 -bucket 999 -t 1 -loss {loss} -thread 1"
    fasttext(f"skipgram {flags}")
    before, model = Path("model.bin").read_bytes(), load_facebook_model("model.bin")
    fresh = FastText(corpus_file=corpus, **settings_of(model) | {"epochs": 1, "alpha": 1e-4})
    model.train(corpus_file=corpus, epochs=1, start_alpha=1e-4)
    assert model.losses[0] < 0.7 * fresh.losses[0]
    assert topic_purity(model.wv) > 0.95
    assert Path("model.bin").read_bytes() == before


def test_loading_and_looking_up_copy_nothing(theirs):
    wv = load_facebook_model(theirs / "lee_fasttext_new.bin", mmap="c").wv
    assert wv[["the", "unseen"]].any(axis=1).all()
    assert not (wv.vectors_vocab.flags.owndata or wv.vectors_ngrams.flags.owndata)
    assert wv.weights.table("vectors").array is None


def test_other_kinds_are_refused_by_name(fasttext):
    Path("labelled").write_text("".join(f"__label__{n % 2} w{n} w{n + 1}\n" for n in range(400)))
    fasttext("supervised -input labelled -output model -dim 4 -epoch 1 -thread 1")
    fasttext("quantize -input labelled -output model")
    for name in ("model.bin", "model.ftz"):
        with pytest.raises(ValueError, match=f"{name} holds a Classifier, not a"):
            load_vectors(name)
    with pytest.raises(ValueError, match="load_facebook_vectors"):
        KeyedVectors.load_word2vec_format("model.bin", binary=True)


def test_a_damaged_file_opens_or_is_refused():
    tiny = FastText([["ab", "cd", "éf"]] * 9, vector_size=2, bucket=5, hs=1, negative=0, workers=1)
    save_facebook_model(tiny, "whole.bin")
    whole = Path("whole.bin").read_bytes()
    for size in range(4, len(whole)):
        Path(f"{size}.bin").write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"\.bin is a fastText model that is cut short"):
            load_facebook_model(f"{size}.bin")

    @settings(max_examples=400)
    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), max_size=3))
    def damage(changes):
        Path("bad.bin").unlink(missing_ok=True)
        Path("bad.bin").write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(whole)))
        try:
            wv = load_facebook_model("bad.bin").wv
        except ValueError as error:
            assert "bad.bin" in str(error)
        else:
            assert wv[wv.index_to_key].shape == wv.vectors.shape == (3, 2)

    damage()

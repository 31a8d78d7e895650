"""FastText against a plain reference, planted spellings and gensim."""

import json
import logging
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import refusal, succeed, threads_at_work, topic_purity
from zipfvec import Corpus, FastText, KeyedVectors, Word2Vec, completion, evaluation
from zipfvec.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes
from zipfvec.models.keyedvectors import load_vectors

SMALL = {"vector_size": 20, "sample": 0, "workers": 1, "bucket": 5000, "min_n": 2, "max_n": 4}
UNSEEN = ["t3w99", "übel", "мир", "x"]


def plain_buckets(word, min_n, max_n, bucket):
    text, found = f"<{word}>", []
    for first in range(len(text)):
        for end in range(first + max(min_n, 1), min(first + max_n, len(text)) + 1):
            if end - first > 1 or 0 < first < len(text) - 1:
                value = 2166136261
                for byte in np.frombuffer(text[first:end].encode(), np.int8).tolist():
                    value = (value ^ byte) * 16777619 % 2**32
                found.append(value % bucket)
    return found


@pytest.fixture(scope="module")
def trained(sentences):
    return FastText(sentences, word_weight=3, **SMALL)


def copy_of(model):
    return pickle.loads(pickle.dumps(model))


def test_the_hash_is_fasttexts():
    hashes = [ft_ngram_hashes(w, n, n, 2**32 - 1)[0] for w, n in (("wh", 3), ("üb", 3), ("мир", 5))]
    assert hashes == [1048167652, 2515793082, 2370515400]
    for word in ("", "a", "aaaaaa", "straße", "日本語😀"):
        for lengths in ((1, 2), (3, 6), (0, 1), (4, 3)):
            assert ft_ngram_hashes(word, *lengths, 999) == plain_buckets(word, *lengths, 999)


def test_a_word_is_the_weighted_mean_of_its_rows(trained):
    wv = trained.wv
    for word in [*wv.index_to_key[:20], *UNSEEN]:
        rows = list(wv.vectors_ngrams[plain_buckets(word, 2, 4, 5000)])
        rows += [wv.vectors_vocab[wv.key_to_index[word]]] * 3 if wv.has_index_for(word) else []
        assert_allclose(wv[word], np.mean(rows, axis=0), atol=1e-6)
    assert_array_equal(wv[wv.index_to_key], wv.vectors)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    "options",
    [{}, {"nce": 5}, {"hs": 1, "negative": 0}, {"hs": 1, "noise": "uniform"}],
    ids=str,
)
def test_unseen_words_join_their_topic(sentences, sg, options):
    wv = FastText(sentences, sg=sg, **SMALL | options).wv
    assert topic_purity(wv) > 0.95
    for topic in range(8):
        assert all(word[1] == str(topic) for word, _ in wv.most_similar(f"t{topic}wq", topn=5))


@pytest.mark.parametrize("sg", [0, 1])
def test_threads_share_the_ngrams(long_text, caplog, sg):
    with caplog.at_level(logging.INFO, "zipfvec"):
        wv = FastText(long_text, sg=sg, hs=1, **SMALL | {"workers": 3, "epochs": 1}).wv
    assert threads_at_work(caplog.text) == 3
    assert all(wv.most_similar(f"t{topic}wq")[0][0][1] == str(topic) for topic in range(8))


def test_sharing_rows_changes_nothing_but_memory(sentences):
    shared = FastText(**SMALL)
    shared.build_vocab(sentences)
    apart = copy_of(shared)
    apart.wv.vectors_ngrams = apart.wv.vectors_ngrams.copy()
    for model in (shared, apart):
        model.train(sentences, epochs=1)
    assert len(shared.weights["ngrams"]) < 500 < len(apart.weights["ngrams"])
    assert np.corrcoef(shared.wv.vectors.ravel(), apart.wv.vectors.ravel())[0, 1] > 0.99


def test_deterministic_threads_give_the_same_bytes(sentences):
    options = SMALL | {"deterministic": True, "shards": 4, "position_weights": True, "epochs": 1}
    one, three = (FastText(sentences * 6, **options | {"workers": n}) for n in (1, 3))
    assert_array_equal(one.wv[[*one.wv, *UNSEEN]], three.wv[[*one.wv, *UNSEEN]])
    assert_array_equal(one.positions, three.positions)


def test_a_resumed_run_is_the_same_run(corpus):
    class Stop:
        def on_epoch_end(self, model):
            model.stop_training = len(model.losses) == 2

    options = SMALL | {"corpus_file": corpus, "add_context": 0.5, "position_weights": True}
    whole = FastText(**options)
    assert len(FastText(checkpoint="run", callbacks=[Stop()], **options).losses) == 2
    assert_array_equal(FastText(checkpoint="run", **options).wv.vectors, whole.wv.vectors)


def test_a_run_out_of_core_is_the_same_run(long_text):
    small, large = (Corpus.read(long_text * 4, memory_mb=budget) for budget in (1, None))
    assert small.ids.spilled_bytes > 0 == large.ids.spilled_bytes
    spilled, held = (FastText(each, **SMALL | {"epochs": 1}).wv for each in (small, large))
    assert_array_equal(spilled.vectors, held.vectors)


def test_new_words_change_no_vector_until_they_are_trained(trained):
    model, words = copy_of(trained), [*trained.wv, *UNSEEN]
    fresh = [["t3new", "t3w0", "t3w1", "t3w2"]] * 200
    model.build_vocab(fresh, update=True)
    assert_allclose(model.wv[words], trained.wv[words], atol=1e-6)
    model.train(fresh, epochs=1)
    assert model.wv.most_similar("t3new")[0][0].startswith("t3")


def test_frozen_and_edited_words_keep_their_vectors(trained, sentences):
    model = copy_of(trained)
    model.wv["t0w1"], model.wv["added"] = np.ones(20), np.full(20, 2)
    model.freeze(["t0w0", "t0w1", "added"])
    before = model.wv[["t0w0", "t0w1", "added", "t1w0"]]
    model.train(sentences, epochs=1)
    model.wv.adjust_vectors()
    assert_allclose(model.wv[["t0w0", "t0w1", "added"]], before[:3], atol=1e-5)
    assert not np.allclose(model.wv["t1w0"], before[3], atol=1e-3)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_the_file_holds_only_trained_rows(sentences, mmap):
    model = FastText(sentences, **SMALL | {"bucket": 2_000_000})
    model.save("model"), model.wv.save("wv")
    assert Path("model").stat().st_size < 100_000
    words, loaded = [*model.wv, *UNSEEN], FastText.load("model", mmap)
    for wv in (loaded.wv, FastTextKeyedVectors.load("wv", mmap), KeyedVectors.load("model")):
        assert_array_equal(wv[words], model.wv[words])
    for each in (model, loaded):
        each.train(sentences, epochs=1)
    assert_array_equal(loaded.wv[words], model.wv[words])
    with pytest.raises(ValueError, match="holds a FastText, not a Word2Vec"):
        Word2Vec.load("model")


def test_integers_and_models_without_subwords_infer_nothing(sentences):
    assert 7 not in FastText([[1, 2, 3]] * 9, **SMALL).wv
    plain, words = FastText(sentences, **SMALL | {"max_n": 0}), {"vector_size": 20, "sample": 0}
    assert_array_equal(plain.wv.vectors, Word2Vec(sentences, workers=1, **words).wv.vectors)
    with pytest.raises(KeyError):
        plain.wv["t3w99"]


def test_gensims_models_come_and_go(gensim, trained, sentences):
    theirs = gensim.models.FastText(sentences, vector_size=8, bucket=300, epochs=1, hs=1)
    words = [*theirs.wv.index_to_key, *UNSEEN]
    theirs.save("model", sep_limit=1), theirs.wv.save("wv")
    for wv in (FastText.load("model").wv, FastText.from_gensim(theirs).wv, load_vectors("wv")):
        assert_allclose(wv[words], theirs.wv[words], atol=1e-6)
    for copy in (trained.to_gensim().wv, trained.wv.to_gensim()):
        copy.adjust_vectors()
        assert_allclose(copy[words], trained.wv[words], atol=1e-5)


def test_unseen_words_are_scored_apart(trained):
    Path("pairs").write_text("t0w0 t0w1 9\nt0w0 t1w1 1\nt2wx t2w1 9\nt2wx t3w1 1\nt4wx t4wy 8\n")
    result = evaluation.similarity(trained, "pairs")
    assert (result.answered, result.unseen.answered) == (2, 3)
    assert result.unseen.pearson > 0.9
    Path("synonyms").write_text("word,a,b,answer\nt0wx,t0w1,t1w1,t0w1\n")
    assert evaluation.synonyms(trained, "synonyms").unseen.accuracy == 1
    (best, _), *_ = trained.wv.most_similar(["t1wx", "t0w0"], ["t0w1"])
    Path("analogies").write_text(f"t0w1 t0w0 t1wx {best}\n")
    result = evaluation.analogy(trained, "analogies")
    assert (result.answered, result.unseen.correct) == (0, 1)
    for scorer in ("swm", "pmi"):
        ranked = completion.complete(trained, "t2w5 t2w3 ___ t2w4", ["t1wx", "t2wx"], scorer)
        assert ranked[0].word == "t2wx"


def test_the_commands_know_unseen_words(corpus):
    options = "--model fasttext --vector-size 20 --sample 0 --bucket 999 --quiet --save model"
    succeed("zipfvec", "train", corpus, *options.split(), "--save-fasttext", "model.bin")
    Path("pairs").write_text("t0w0 t0w1 9\nt2wx t2w1 9\nt2wx t3w1 1\n")
    assert "with unseen words" in succeed("zipfvec", "eval", "model", "--similarity", "pairs")
    found = json.loads(succeed("zipfvec", "similar", "model.bin", "t3wx", "--json"))
    assert found[0]["word"].startswith("t3")
    assert "--max-n does not go" in refusal("zipfvec", "train", corpus, "--max-n", 4, "--save", "m")


def test_a_stored_model_gives_what_it_gave():
    model = FastText.load(Path(__file__).with_name("fixtures") / "fasttext-1.zipfvec")
    expected = [[-0.429611, 0.672347, 0.550493, 0.309013], [-0.577027, 0.86274, 0.779317, 0.401495]]
    assert_allclose(model.wv[["kingly", "king"]], expected, atol=1e-6)
    ((word, odds),) = model.predict_output_word(["man", None, "king"], 1)
    assert (word, odds) == ("king", pytest.approx(0.288249, abs=1e-5))


def test_an_unseen_word_lies_near_its_word_whatever_was_added():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnop"), 9)) for _ in range(200)]
    text = [
        [words[10 * topic + n] for n in random.integers(10, size=8)] for topic in [*range(20)] * 40
    ]
    given = {"vector_size": 16, "bucket": 50_000, "workers": 1, "sample": 0, "word_weight": 7}
    plain, added = (FastText(text, add_context=share, **given) for share in (0, 3))
    assert np.median([added.wv.similarity(word, word + "x") for word in words]) > 0.95
    np.testing.assert_allclose(added.wv.vectors, plain.wv.vectors + 3 * plain.syn1neg, atol=1e-4)

import bz2
import gzip
import logging
import lzma
import math
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import as_text, threads_at_work, topic_purity
from zipfvec import (
    RULE_DISCARD,
    RULE_KEEP,
    CallbackAny2Vec,
    Corpus,
    DivergenceError,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
    Word2Vec,
    _core,
)
from zipfvec.callbacks import EarlyStopping

SMALL = {"vector_size": 20, "sample": 0, "sg": 1, "workers": 1}


def in_files(sentences, *packers):
    """The corpus in a folder, cut into one file for each (ending, compress) given."""
    Path("parts").mkdir()
    Path("parts/.hidden").write_text("junk " * 9)
    size = len(sentences) // len(packers)
    for index, (ending, pack) in enumerate(packers):
        text = as_text(sentences[index * size : (index + 1) * size]).rstrip()
        Path(f"parts/{index}{ending}").write_bytes(pack(text.encode()))
    return "parts"


PACKED = ((".txt", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress))
INPUTS = {
    "generator": lambda s: {"sentences": (tuple(words) for words in s)},
    "map": lambda s: {"sentences": map(str.split, as_text(s).splitlines())},
    "column": lambda s: {"sentences": pd.Series(s)},
    "array of strings": lambda s: {"sentences": np.array(s)},
    "folder": lambda s: {"corpus_file": in_files(s, *PACKED)},
    "files": lambda s: {"corpus_file": sorted(Path(in_files(s, *PACKED)).glob("[0-9]*"))},
    "utf-16": lambda s: {
        "corpus_file": in_files(s, (".txt", lambda b: b.decode().encode("utf-16"))),
        "encoding": "utf-16",
    },
    "LineSentence": lambda s: {"sentences": LineSentence(in_files(s, PACKED[1]) + "/0.gz")},
    "LineSentence with a limit": lambda s: {
        "sentences": LineSentence(in_files(s * 2, PACKED[0]), limit=len(s))
    },
    "PathLineSentences": lambda s: {"sentences": PathLineSentences(in_files(s, *PACKED))},
    "Text8Corpus": lambda s: {
        "sentences": Text8Corpus(in_files([[w for line in s for w in line]], PACKED[0]), 10)
    },
    "Corpus": lambda s: {"sentences": Corpus.read(s)},
}


@pytest.mark.parametrize("kind", INPUTS)
def test_every_input_trains_the_same_vectors(sentences, model, kind):
    other = Word2Vec(**INPUTS[kind](sentences), **SMALL)
    assert other.wv.index_to_key == model.wv.index_to_key
    np.testing.assert_array_equal(other.wv.vectors, model.wv.vectors)


def test_a_corpus_that_spills_to_disk_trains_the_same_vectors(sentences):
    spilled = Corpus.read(sentences * 12, memory_mb=1, scratch=".")
    assert spilled.ids.spilled_bytes > 0
    spilled.save("ids")
    expected = Word2Vec(sentences * 12, epochs=1, **SMALL).wv.vectors
    for source in ({"sentences": spilled}, {"corpus_file": "ids"}):
        np.testing.assert_array_equal(Word2Vec(**source, epochs=1, **SMALL).wv.vectors, expected)


def test_build_vocab_then_train_reads_a_generator_once(sentences, model):
    stream, stepwise = iter(sentences), Word2Vec(**SMALL)
    stepwise.build_vocab(stream)
    view = stepwise.wv.vectors
    assert stepwise.train(stream, total_examples=stepwise.corpus_count, epochs=5) == (
        75_000,
        75_000,
    )
    np.testing.assert_array_equal(view, model.wv.vectors)  # Trained in place, without a copy.


@pytest.mark.parametrize(
    "walks",
    [np.array([[7, 1, 0]] * 9), [np.array([7, 1, 0], np.uint8)] * 9, [[np.int64(7), 1, 0]] * 9],
)
def test_integer_keys_are_never_row_numbers(walks):
    wv = Word2Vec(walks, vector_size=4).wv
    assert sorted(wv.index_to_key) == [0, 1, 7]
    assert 2 not in wv
    assert {key for key, _ in wv.most_similar(np.int64(7))} == {0, 1}
    with pytest.raises(KeyError):
        wv[2]


def test_stray_bytes_come_back_the_same():
    Path("text").write_bytes(b"caf\xe9 no\xc2\xa0break\n" * 5)
    wv = Word2Vec(corpus_file="text", vector_size=2).wv
    assert wv.index_to_key == ["caf\udce9", "no\u00a0break"] == next(iter(LineSentence("text")))
    wv.save_word2vec_format("out")
    assert b"\ncaf\xe9 " in Path("out").read_bytes()
    assert "café" in Word2Vec(corpus_file="text", encoding="latin-1").wv


@pytest.mark.parametrize(
    ("wrong", "fix"),
    [
        (["red fox", "lazy dog"], r"text.split\(\)"),
        ("corpus.txt", "corpus_file="),
        (Path("a"), "corpus_file="),
        ([["a", None]], "drop missing"),
        ([["a", math.nan]], "drop missing"),
        (pd.Series([["a"], math.nan]), "dropna"),
        (pd.DataFrame([[1, 2]]), "one column"),
    ],
)
def test_wrong_types_show_the_fix(wrong, fix):
    with pytest.raises(TypeError, match=fix):
        Word2Vec(wrong)


@pytest.mark.parametrize(
    "settings",
    [
        {"window": 0},
        {"vector_size": 0},
        {"vector_size": 10**6},
        {"negative": 0},
        {"alpha": math.nan},
        {"noise": "best"},
        {"sg": 2},
        {"sorted_vocab": 0},
        {"null_word": 1},
        {"size": 9},
        {"window": 2.5},
        {"preset": "fast"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name_before_reading(settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        Word2Vec((pytest.fail("read") for _ in range(1)), **settings)


@pytest.mark.parametrize("weight", [math.nan, -1, 0])
def test_bad_noise_weights_are_refused(sentences, weight):
    with pytest.raises(ValueError, match="weights"):
        Word2Vec(sentences, noise=lambda counts: np.full(len(counts), weight))


def test_a_model_too_large_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"dimension 65536: 524\.3 GB needed"):
        Word2Vec(np.arange(10**6).reshape(-1, 1000), vector_size=65_536, min_count=1)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {"window": 500},
        {"negative": 100},
        {"vector_size": 7},
        {"vector_size": 1000},
        {"ns_exponent": -1},
        {"cbow_mean": 0, "alpha": 0.025},
    ],
    ids=str,
)
def test_unusual_settings_recover_the_topics(sentences, sg, settings):
    assert topic_purity(Word2Vec(sentences, **SMALL | {"sg": sg} | settings).wv) > 0.9


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(("workers", "at_work"), [(-1, _core.Settings().thread_count), (32, 8)])
def test_threads_recover_the_topics(long_text, caplog, sg, workers, at_work):
    with caplog.at_level(logging.INFO, "zipfvec"):
        model = Word2Vec(long_text, **SMALL | {"sg": sg, "workers": workers, "epochs": 1})
    assert threads_at_work(caplog.text) >= min(at_work, 8)
    assert topic_purity(model.wv) > 0.9


@pytest.mark.parametrize("settings", [{"vector_size": 1}, {"ns_exponent": 500}])
def test_extreme_settings_stay_finite(sentences, settings):
    assert np.isfinite(Word2Vec(sentences, **SMALL | settings).wv.vectors).all()


def test_divergence_is_an_error(sentences):
    with pytest.raises(DivergenceError, match="lower alpha"):
        Word2Vec(sentences, alpha=1e20, sample=0)


def test_python_noise_equals_the_built_in(sentences):
    ours, built_in = (
        Word2Vec(sentences, noise=noise, **SMALL) for noise in (lambda counts: counts**0, "uniform")
    )
    np.testing.assert_array_equal(ours.wv.vectors, built_in.wv.vectors)


def test_the_loss_is_exact_where_it_is_known(sentences):
    # At rate 0 every score is 0, so each decision costs log 2, and Huffman codes are near entropy.
    model = Word2Vec(sentences, alpha=0, hs=1, negative=0, sample=0, epochs=2)
    shares = model.wv.expandos["count"] / model.corpus_total_words
    entropy = -(shares * np.log(shares)).sum()
    assert entropy <= model.losses[0] <= entropy + 0.1
    assert model.get_latest_training_loss() == pytest.approx(2 * 15_000 * model.losses[0], rel=1e-5)
    nce = Word2Vec(sentences, alpha=0, nce=4, noise="unigram", sample=0)
    assert nce.losses[0] == pytest.approx(math.log(5) + 4 * math.log(5 / 4), rel=1e-3)


@pytest.mark.parametrize("noise", ["uniform", "sub-l2"])
def test_nce_learns_normalised_probabilities_under_any_noise(noise):
    pairs = [["a", "x"]] * 3000 + [["a", "y"]] * 1000 + [["b", "z"]] * 2000
    shuffled = np.random.default_rng(0).permutation(pairs)
    found = dict(Word2Vec(shuffled, nce=10, noise=noise, **SMALL).predict_output_word(["a"]))
    assert (found["x"], found["y"]) == pytest.approx((0.75, 0.25), abs=0.04)


def test_callbacks_progress_and_logging(sentences, caplog, capsys):
    calls = []

    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            calls.append(len(model.losses))
            model.stop_training = len(calls) == 2

    with caplog.at_level(logging.INFO, "zipfvec"):
        model = Word2Vec(sentences, callbacks=[Stop()], progress=True, **SMALL)
    assert calls == [1, 2]
    assert model.losses[1] < model.losses[0]
    assert "epoch 2/5: loss" in caplog.text
    assert "Epoch 2/5" in capsys.readouterr().err
    assert (
        len(Word2Vec(sentences, epochs=500, callbacks=[EarlyStopping(0.01)], **SMALL).losses) < 20
    )


def test_exceptions_reach_the_caller(sentences):
    def broken():
        yield from sentences
        raise ZeroDivisionError

    class Broken(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise ZeroDivisionError

    for arguments in ({"sentences": broken()}, {"sentences": sentences, "callbacks": [Broken()]}):
        with pytest.raises(ZeroDivisionError):
            Word2Vec(**arguments)


@pytest.mark.parametrize("deterministic", [False, True])
def test_ctrl_c_stops_every_thread_within_an_epoch(sentences, deterministic):
    lines = [[word for sentence in sentences for word in sentence]] * 20  # An epoch of hours.
    model = Word2Vec(
        window=5000,
        negative=200,
        sg=1,
        sample=0,
        alpha=1e-6,
        workers=3,
        deterministic=deterministic,
    )
    model.build_vocab(lines)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()  # Needs the GIL to be free.
    with pytest.raises(KeyboardInterrupt):
        model.train(lines)
    stopped = model.syn1neg.copy()
    threading.Event().wait(0.1)
    np.testing.assert_array_equal(model.syn1neg, stopped)


@pytest.mark.parametrize("hs", [0, 1])
def test_new_text_adds_words_and_refits_the_noise(sentences, hs):
    model = Word2Vec(sentences, hs=hs, **SMALL)
    before, rate, count = (
        model.wv.vectors.copy(),
        model.noise_rate,
        model.wv.get_vecattr("t1w1", "count"),
    )
    more = [[word.replace("t0w0", "t0new") for word in sentence] for sentence in sentences]
    model.build_vocab(more, update=True)
    np.testing.assert_array_equal(model.wv.vectors[:-1], before)
    model.train(more)
    assert model.wv.get_vecattr("t1w1", "count") == 2 * count
    assert model.noise_rate != rate
    assert model.wv.most_similar("t0new")[0][0].startswith("t0")


@pytest.mark.parametrize(
    "settings",
    [{"sg": 0}, {"workers": 3}, {"workers": 3, "deterministic": True}, {"add_context": 1.0}],
    ids=str,
)
def test_frozen_rows_stay_while_others_learn(long_text, caplog, model, settings):
    known = model.wv.vectors_for_all(["t0w0", "t1w3"])
    known.save_word2vec_format("start.bin", binary=True)
    warm = Word2Vec(**SMALL | settings)
    warm.build_vocab(long_text)
    assert warm.warm_start("start.bin", freeze=True) == 2
    with caplog.at_level(logging.INFO, "zipfvec"):
        warm.train(long_text, epochs=1)
    assert threads_at_work(caplog.text) == warm.workers
    np.testing.assert_array_equal(warm.wv[known.index_to_key], known.vectors)
    assert topic_purity(warm.wv) > 0.9


def test_add_context_adds_the_output_vectors(sentences, model):
    summed = Word2Vec(sentences, add_context=0.5, **SMALL)
    np.testing.assert_allclose(
        summed.wv.vectors, model.wv.vectors + 0.5 * model.output_vectors.vectors, atol=1e-3
    )


def test_trim_rule_decides():
    def rule(word, count, min_count):
        return {"rare": RULE_KEEP, "a": RULE_DISCARD}.get(word)

    assert Word2Vec([["a", "b", "c"]] * 5 + [["rare", "once"]], trim_rule=rule).wv.index_to_key == [
        "b",
        "c",
        "rare",
    ]


def test_added_context_never_reaches_the_weights(sentences):
    def trained(share):
        model = Word2Vec(sentences, add_context=share, epochs=1, **SMALL)
        model.freeze(["t0w0"])
        shown = model.wv["t0w0"].copy()
        model.build_vocab([["new", "t0w1"]] * 5, update=True)
        model.train(sentences)
        np.testing.assert_array_equal(model.wv["t0w0"], shown)
        return model

    plain, added = trained(0), trained(1)
    np.testing.assert_array_equal(added.input_vectors(range(97)), plain.wv.vectors)
    assert np.shares_memory(plain.wv.vectors, plain.weights["vectors"])
    assert "inputs" not in plain.weights


def test_a_row_set_in_vectors_with_added_context_is_where_training_goes_on(sentences):
    model = Word2Vec(sentences, add_context=1, epochs=1, **SMALL)
    other = model.input_vectors_of(["t1w1"])
    model.wv["t0w0"] = np.ones(20)
    model.train(sentences, start_alpha=0)
    np.testing.assert_allclose(model.wv["t0w0"], 1, atol=1e-3)
    np.testing.assert_allclose(model.input_vectors_of(["t1w1"]), other, atol=1e-3)

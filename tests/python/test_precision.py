"""16-bit rows give what floats give, and floats are taken where they would not."""

import logging
import re

import numpy as np
import pytest

import zipfvec
from precision_sweep import Draw, compare
from support import topic_purity
from zipfvec import FastText, Word2Vec

pytestmark = pytest.mark.skipif(zipfvec.kernel() == "baseline", reason="it has only floats")
SMALL = {"vector_size": 24, "sample": 0, "workers": 1}


@pytest.fixture
def precisions(caplog):
    caplog.set_level(logging.INFO, "zipfvec")
    return lambda: re.findall(r"at work, on (\w+)", caplog.text)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sg": 1},
        {"sg": 1, "hs": 1, "negative": 0},
        {"deterministic": 1, "shards": 3},
        {"position_weights": 1},
    ],
    ids=str,
)
def test_both_types_learn_alike(kind, options, sentences, precisions):
    fixed, floats = (kind(sentences, **SMALL | options, precision=p) for p in ("int16", "float32"))
    assert precisions() == ["int16"] * 5 + ["float32"] * 5
    assert fixed.losses[-1] == pytest.approx(floats.losses[-1], rel=0.02)
    assert topic_purity(fixed.wv) == 1 and fixed.wv.vectors.dtype == np.float32


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.001},
        {"alpha": 0.2},
        {"cbow_mean": 0},
        {"weight_decay": 0.01},
        {"init_range": 0},
        {"negative": 300},
    ],
    ids=str,
)
def test_auto_takes_floats_where_bits_are_too_few(options, sentences, precisions):
    Word2Vec(sentences, epochs=1, **SMALL | options)
    assert precisions() == ["float32"]


def test_auto_takes_16_bits_for_words_and_subwords(sentences, precisions):
    for kind in (Word2Vec, FastText):
        kind(sentences, epochs=1, **SMALL)
    assert precisions() == ["int16", "int16"]


@pytest.mark.parametrize("number", range(4))
def test_settings_drawn_at_random_learn_as_on_floats(number):
    assert (result := compare(Draw.of(number))).holds, result


@pytest.mark.parametrize(
    ("settings", "letters", "warm_scale"),
    [
        ({"vector_size": 500, "window": 10, "init_range": 0.5}, 0, None),
        ({"vector_size": 300, "window": 50, "shrink_windows": False}, 0, None),
        ({"vector_size": 250, "window": 2, "sg": 1, "init_range": 0.5}, 0, None),
        ({"vector_size": 100, "window": 5, "init_range": 0.5}, 60, None),
        ({"vector_size": 100, "window": 2, "sg": 1}, 20, 0.001),
    ],
    ids=str,
)
def test_a_faint_start_trains_every_dimension(settings, letters, warm_scale):
    draw = Draw(0, settings | {"epochs": 3, "sample": 0}, 60_000, letters, warm_scale, None)
    result = compare(draw)
    assert result.holds and result.floats.purity > 0.5 and result.default.is_int16, result


def test_scores_beyond_128_do_not_wrap(sentences, precisions):
    losses = []
    for precision in ("float32", "auto"):
        model = Word2Vec(**SMALL | {"vector_size": 100}, sg=1, precision=precision)
        model.build_vocab(sentences)
        model.wv.vectors = np.ones_like(model.wv.vectors)
        model.syn1neg = np.full_like(model.syn1neg, -1.5)
        model.train(sentences, epochs=1)
        losses += model.losses
    assert losses[1] == pytest.approx(losses[0], rel=0.01) and precisions()[1] == "int16"


def test_products_of_long_rows_on_a_path_do_not_wrap():
    losses, random = [], np.random.default_rng(0)
    text, start = random.integers(8, size=(10, 20)), random.uniform(-5, 5, (8, 200))
    for precision in ("float32", "auto"):
        tree = {"vector_size": 200, "sg": 1, "hs": 1, "negative": 0, "precision": precision}
        model = Word2Vec(**SMALL | tree, alpha=0.008, min_alpha=0.008)
        model.build_vocab(text)
        model.wv.vectors = start.astype(np.float32)
        model.train(text, epochs=1)
        losses += model.losses
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


def test_subwords_with_long_vectors_stay_on_floats(sentences, precisions):
    FastText(sentences, epochs=2, bucket=2000, **SMALL | {"vector_size": 300})
    assert precisions() == ["float32"] * 2


def test_position_weights_learn_as_much_in_both_types():
    text = np.random.default_rng(1).integers(50, size=(3000, 1)) + np.arange(8)
    fixed, floats = (
        Word2Vec(text, **SMALL, position_weights=1, precision=p).positions - 1
        for p in ("int16", "float32")
    )
    assert np.linalg.norm(fixed - floats) < 0.2 * np.linalg.norm(floats)


def test_frozen_and_untouched_rows_keep_their_bits(sentences, precisions):
    model = Word2Vec([*sentences, *[["alone"]] * 5], epochs=1, **SMALL, precision="float32")
    model.wv["t0w1"] = np.linspace(-12, 12, 24)  # Beyond the first range.
    model.freeze(["t0w1"])
    before, model.precision = model.wv[["t0w1", "alone", "t0w2"]], "auto"
    model.train(sentences, epochs=1)
    assert precisions()[-1] == "int16"
    assert (model.wv[["t0w1", "alone", "t0w2"]] == before).all(axis=1).tolist() == [
        True,
        True,
        False,
    ]


def test_the_range_grows_within_an_epoch(precisions):
    text = np.random.default_rng(0).integers(300, size=(3000, 1)) + np.arange(100) % 7
    wide = {"vector_size": 2, "window": 30, "alpha": 0.1, "epochs": 1}
    fixed, floats = (Word2Vec(text, **SMALL | wide, precision=p) for p in ("int16", "float32"))
    assert precisions() == ["int16", "float32"]
    assert abs(fixed.wv.vectors).max() > 8.01 and abs(floats.wv.vectors).max() > 8.01


def test_subwords_stop_at_16_and_the_unit_stays_fine(sentences, caplog, precisions):
    model = FastText(sentences, epochs=1, bucket=2000, **SMALL)
    ngrams = model.wv.vectors_ngrams.copy()
    ngrams[:, 0] = np.resize([-16, 16], 2000)
    model.wv.vectors_ngrams = ngrams
    model.train(sentences, epochs=2)
    assert precisions() == ["int16"] * 3 and abs(model.wv.vectors_ngrams).max() == 16
    assert (model.syn1neg * 2**11 % 2 == 1).any()
    assert "range" not in caplog.text


def test_left_only_windows_learn_what_follows():
    model = Word2Vec([list("abcdefgh")] * 300, **SMALL, window=3, left_only=1, recency=0.3)
    assert [model.predict_output_word([word], 1)[0][0] for word in "bcdef"] == list("cdefg")


@pytest.mark.parametrize("precision", ["int16", "float32"])
def test_each_word_learns_recency_times_what_the_next_nearer_one_learns(precision, precisions):
    given = SMALL | {"window": 3, "left_only": 1, "recency": 0.5, "shrink_windows": 0}
    model = Word2Vec(**given, min_count=1, precision=precision, noise=lambda n: n == n.max())
    model.build_vocab_from_freq({"noise": 9, **dict.fromkeys("abcd", 5)})
    model.wv.vectors, model.syn1neg = np.full((5, 24), 0.25, "f4"), np.zeros((5, 24), "f4")
    model.syn1neg[model.wv.get_index("d")] = 0.25
    model.train([list("abcd")] * 2, epochs=1, start_alpha=0.05, end_alpha=0.05)
    farther, nearer = (model.wv[["a", "b"]] - 0.25).mean(axis=1)  # Both stand before c and d.
    assert precisions() == [precision]
    assert nearer > 0.01 and farther / nearer == pytest.approx(0.5, abs=0.02)


def test_weight_decay_shrinks_each_used_row_by_the_rate():
    given = SMALL | {"alpha": 0.01, "min_alpha": 0.01, "left_only": 1, "min_count": 1, "epochs": 1}
    start, decayed = Word2Vec(**given), Word2Vec([["a", "b"]], **given, weight_decay=0.5)
    start.build_vocab([["a", "b"]])
    np.testing.assert_allclose(decayed.wv[["a", "b"]], start.wv[["a", "b"]] * [[0.995], [1]], 1e-5)

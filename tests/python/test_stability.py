"""Planted groups in corpora that are unlike text, at any rate and thread count."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zipfvec import DivergenceError, FastText, Word2Vec

PAD, GROUPS, SIZE = -1, 20, 10


def baskets(shape, seed, count=2000, length=24):
    random = np.random.default_rng(seed)
    groups = random.integers(GROUPS, size=(count, 1))
    groups = np.sort(groups, axis=0) if shape == "sorted" else groups
    rows = SIZE * groups + random.integers(SIZE, size=(count, length))
    if shape == "padded":
        rows[np.arange(length) >= random.integers(2, 9, size=(count, 1))] = PAD
    if shape == "one key is most of it":
        rows[random.random(rows.shape) < 0.6] = PAD
    return np.repeat(rows[:, : length // 3], 3, axis=1) if shape == "stutter" else rows


def right_neighbours(wv):
    items = [key for key in wv if key != PAD]
    nearest = wv.vectors_for_all(items).most_similar_batch(items, topn=1)
    return np.mean([a // SIZE == b // SIZE for a, ((b, _),) in zip(items, nearest, strict=True)])


SHAPES = ("plain", "padded", "sorted", "one key is most of it", "stutter")
SMALL = {"vector_size": 32, "sample": 0, "epochs": 3, "workers": 1}


@settings(max_examples=60)
@given(
    shape=st.sampled_from(SHAPES),
    seed=st.integers(0, 1000),
    options=st.fixed_dictionaries(
        {
            "sg": st.sampled_from([0, 1]),
            "window": st.sampled_from([5, 12, 30]),
            "shrink_windows": st.booleans(),
            "cbow_mean": st.booleans(),
            "alpha": st.sampled_from([0.025, 0.05, 0.1]),
        }
    ),
    objective=st.sampled_from([{}, {"negative": 15}, {"nce": 5}, {"hs": 1, "negative": 0}]),
)
def test_weights_stay_small(shape, seed, options, objective):
    model = Word2Vec(baskets(shape, seed, 500), seed=seed, **SMALL | options | objective)
    assert abs(model.wv.vectors).max() < 100


@given(
    shape=st.sampled_from(SHAPES),
    model=st.sampled_from([{"sg": 1}, {}, {"cbow_mean": 0}, {"position_weights": True}]),
    window=st.sampled_from([5, 30]),
    alpha=st.sampled_from([0.025, 0.1]),
    objective=st.sampled_from([{}, {"nce": 5}, {"hs": 1, "negative": 0}]),
    prefix=st.sampled_from(["", "https://shop/item/"]),
)
def test_weights_stay_small_with_subwords(shape, model, window, alpha, objective, prefix):
    corpus = np.char.add(prefix, baskets(shape, 5, 500).astype(str)).tolist()
    options = SMALL | model | objective | {"window": window, "alpha": alpha, "bucket": 9999}
    assert abs(FastText(corpus, **options).wv.vectors).max() < 100


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": 30, "shrink_windows": False},
        {"cbow_mean": 0, "alpha": 0.025},
        {"sg": 1, "alpha": 0.1},
        {"sg": 1, "hs": 1, "negative": 0},
    ],
    ids=str,
)
def test_the_groups_are_learnt(shape, options):
    model = Word2Vec(baskets(shape, 1, 4000), **SMALL | options)
    assert right_neighbours(model.wv) > 0.9


@pytest.mark.parametrize("options", [{}, {"sg": 1, "hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize("shape", ["plain", "padded", "one key is most of it"])
def test_many_cores_reach_the_loss_of_one(monkeypatch, shape, options):
    corpus, options = baskets(shape, 2, 45_000), SMALL | options | {"epochs": 1}
    alone = Word2Vec(corpus, **options)
    monkeypatch.setenv("ZIPFVEC_INTERLEAVE", "1")
    together = Word2Vec(corpus, **options | {"workers": 64})
    assert right_neighbours(together.wv) == 1
    assert together.losses[0] < 1.3 * alone.losses[0]


@pytest.mark.parametrize("shape", ["padded", "sorted"])
def test_a_prefix_that_all_keys_have_does_not_overshoot(monkeypatch, shape):
    monkeypatch.setenv("ZIPFVEC_INTERLEAVE", "1")
    corpus = np.char.add("shop/item/", baskets(shape, 2, 12_000).astype(str)).tolist()
    options = SMALL | {"epochs": 1, "bucket": 9999, "position_weights": True}
    alone, together = (FastText(corpus, **options | {"workers": n}) for n in (1, 16))
    assert abs(together.wv.vectors).max() < 100
    assert max(alone.losses + together.losses) < 1.5  # Untrained, it is 4.2.


def test_interleaved_workers_repeat_themselves_and_are_not_one_worker(monkeypatch):
    monkeypatch.setenv("ZIPFVEC_INTERLEAVE", "1")
    first, again, alone = (
        Word2Vec(baskets("plain", 3, 4000), **SMALL | {"workers": workers}).wv.vectors
        for workers in (4, 4, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, alone)


@pytest.mark.parametrize("options", [{}, {"sg": 1}, {"hs": 1, "negative": 0}], ids=str)
def test_a_run_that_blows_up_says_so(options):
    with pytest.raises(DivergenceError):
        Word2Vec(baskets("plain", 4), alpha=50, **SMALL | options)


def test_a_run_that_ends_worse_than_it_began_says_so():
    class Ruin:
        def on_epoch_end(self, model):
            model.syn1neg = -15 * model.syn1neg if len(model.losses) == 2 else model.syn1neg

    with pytest.raises(DivergenceError):
        Word2Vec(baskets("plain", 4), callbacks=[Ruin()], **SMALL)

"""Position weights, on a corpus in which only order tells the answer."""

import numpy as np
import pytest

from zipfvec import FastText, Word2Vec, completion, plots

KINDS = 6


@pytest.fixture(scope="module")
def ordered():
    """The centre repeats the kind of the word before it. The word after it is a decoy."""
    draws = np.random.default_rng(0).integers(KINDS, size=(20_000, 2))
    return [[f"side{a}", f"centre{a}", f"side{b}"] for a, b in draws]


def train(ordered, kind=Word2Vec, **options):
    settings = {"vector_size": 16, "window": 2, "sample": 0, "workers": 1, "position_weights": True}
    return kind(ordered, **settings | options)


def accuracy(choose):
    pairs = [(a, b) for a in range(KINDS) for b in range(KINDS) if a != b]
    return np.mean([choose(f"side{a}", f"side{b}", f"centre{b}", f"centre{a}") for a, b in pairs])


def predicted(model):
    def choose(before, after, wrong, right):
        odds = dict(model.predict_output_word([before, None, after], 2 * KINDS))
        return odds[right] > odds[wrong]

    return accuracy(choose)


@pytest.mark.parametrize(
    "options",
    [{}, {"kind": FastText, "bucket": 99}, {"workers": 4}, {"workers": 2, "deterministic": True}],
    ids=str,
)
def test_order_is_learnt(ordered, options):
    assert predicted(train(ordered, **options)) == 1


def test_without_weights_order_is_lost(ordered):
    assert predicted(train(ordered, position_weights=False)) == 0.5


def test_the_weights_are_stored_and_used_by_every_prediction(ordered):
    train(ordered, hs=1).save("model")
    model = Word2Vec.load("model")

    def completes(before, after, wrong, right):
        return completion.complete(model, f"{before} ___ {after}", [wrong, right])[0].word == right

    def scores(before, after, wrong, right):
        return np.diff(model.score([[before, wrong, after], [before, right, after]]))[0] > 0

    assert predicted(model) == accuracy(scores) == 1
    assert accuracy(completes) > 0.8
    bars = plots.position_importance(model).axes[0].patches
    heights = {round(bar.get_x() + 0.4): bar.get_height() for bar in bars}
    assert heights[-1] == pytest.approx(np.sqrt(np.mean(model.positions[1] ** 2)))


def test_a_wider_window_keeps_each_offsets_weights(ordered):
    model = train(ordered[:500])
    before, model.window = model.positions.copy(), 3
    model.train(ordered[:1], start_alpha=0)
    np.testing.assert_array_equal(model.positions[1:-1], before)


def test_skip_gram_refuses_them():
    with pytest.raises(ValueError, match="position_weights needs CBOW"):
        Word2Vec(sg=1, position_weights=True)

"""Position weights, on a corpus in which only order tells the answer."""

import numpy as np
import pytest

from zipfvec import FastText, Word2Vec, completion, plots, zipf
from zipfvec.models.fasttext import save_facebook_model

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


def test_predictions_weigh_the_context_as_training_does():
    text = np.random.default_rng(0).choice(list("abcdefgh"), (300, 10)).tolist()
    model = Word2Vec(text, vector_size=8, window=2, left_only=1, recency=0.3, sample=0, workers=1)
    odds = np.exp(model.syn1neg @ (0.3 * model.wv["a"] + model.wv["b"]) / 1.3)
    expected = dict(zip(model.wv.index_to_key, odds / odds.sum(), strict=True))
    for context in (["a", "b"], ["a", "b", None, "c"], list("cdab")):
        assert dict(model.predict_output_word(context)) == pytest.approx(expected, rel=1e-4)
    assert model.predict_output_word([None, "c"]) is None


@pytest.mark.parametrize("options", [{"recency": 0.3}, {"sg": 1}], ids=str)
def test_scores_of_a_left_only_model_are_those_of_its_training(options):
    text = np.random.default_rng(0).integers(20, size=(300, 1)) + np.arange(6)
    same = {"hs": 1, "negative": 0, "left_only": 1, "shrink_windows": 0, "sample": 0, "workers": 1}
    model = Word2Vec(text, vector_size=8, precision="float32", **same | options)
    model.train(text, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    firsts = model.score(text[:, :1].tolist()).sum()  # Training passes over these.
    examples = 300 * (15 if model.sg else 5)
    found = (firsts - model.score(text.tolist()).sum()) / examples
    assert found == pytest.approx(model.losses[-1], rel=0.02)


@pytest.mark.parametrize("sg", [0, 1])
def test_completion_knows_which_side_was_trained(sg):
    model = Word2Vec([list("abc"), list("dae")] * 300, sg=sg, left_only=1, sample=0, workers=1)
    (found,) = completion.complete(model, "b ___ c", ["a"])
    scores = np.array(
        [model.wv["b"] @ model.syn1neg[0], model.wv["a"] @ model.syn1neg[model.wv.get_index("c")]]
    )
    kept = np.array([part for _, part in found.contributions]) / scores
    np.testing.assert_allclose(
        kept,
        zipf.semantic_information(model.wv.expandos["count"])[
            [model.wv.get_index(k) for k in "bc"]
        ],
        rtol=1e-4,
    )
    (found,) = completion.complete(model, "b ___ c", ["a"], "cm")
    assert found.contributions == [("b", 0), ("c", 1)]


def test_a_conversion_names_the_settings_that_it_loses(ordered, gensim):
    model = FastText(ordered[:99], vector_size=8, bucket=99, left_only=1, recency=0.5, workers=1)
    for convert in (model.to_gensim, lambda: save_facebook_model(model, "m.bin")):
        with pytest.warns(UserWarning, match=r"has no left_only=1, recency=0\.5"):
            convert()


def test_skip_gram_refuses_them():
    with pytest.raises(ValueError, match="position_weights needs CBOW"):
        Word2Vec(sg=1, position_weights=True)

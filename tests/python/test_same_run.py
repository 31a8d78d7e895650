"""Old results never pass for new: checkpoints, and the journal of a comparison."""

import random
from pathlib import Path

import numpy as np
import pytest

from support import vectors_of
from zipfvec import NNLM, Corpus, Word2Vec, compare
from zipfvec.evaluation.suite import Task

SMALL = {"vector_size": 8, "workers": 1, "epochs": 3, "checkpoint": "run"}
PAIRS = "t0w0 t0w1 9\nt0w0 t1w1 1\nt2w0 t2w1 8\nt3w0 t4w1 2\n"


class StopAfter:
    def __init__(self, epochs):
        self.epochs = epochs

    def on_epoch_end(self, model):
        if len(model.losses) == self.epochs:
            raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("kind", "first", "second", "named"),
    [
        (Word2Vec, {"noise": np.sqrt}, {"noise": np.ones_like}, "noise weights"),
        (Word2Vec, {}, {"initial_vectors": vectors_of(t0w0=np.ones(8))}, "starting vectors"),
        (Word2Vec, {}, {"init_range": 2}, "starting vectors"),
        (NNLM, {"validation": [["t0w0"]]}, {"validation": [["t0w1"]]}, "validation text"),
        (NNLM, {"noise": np.sqrt}, {"noise": np.ones_like}, "noise weights"),
    ],
)
def test_another_runs_checkpoint_is_refused(sentences, kind, first, second, named):
    kind(sentences, **SMALL, **first)
    with pytest.raises(ValueError, match=f"another run, with other {named}"):
        kind(sentences, **SMALL, **second)


def test_the_order_of_the_text_and_a_noise_files_contents_count(sentences):
    Path("noise").write_text("t0w0 1\nt0w1 1\n")
    Word2Vec(sentences, noise="file:noise", **SMALL)
    with pytest.raises(ValueError, match="other text"):
        Word2Vec(sentences[::-1], noise="file:noise", **SMALL)
    Path("noise").write_text("t0w0 1\nt0w1 2\n")
    with pytest.raises(ValueError, match="other noise weights"):
        Word2Vec(sentences, noise="file:noise", **SMALL)


@pytest.mark.parametrize("kind", [Word2Vec, NNLM])
@pytest.mark.parametrize("resumer", ["same", "loaded", "new"])
def test_the_same_call_resumes(sentences, kind, resumer):
    def fresh():
        model = kind(vector_size=8, workers=1, epochs=3)
        if kind is Word2Vec:
            model.build_vocab(sentences)
        return model

    whole, model = fresh(), fresh()
    whole.train(sentences)
    with pytest.raises(KeyboardInterrupt):
        model.train(sentences, checkpoint="run", callbacks=[StopAfter(2)])
    model = {"same": model, "loaded": kind.load("run"), "new": fresh()}[resumer]
    wv = model.wv
    model.train(sentences, checkpoint="run")
    np.testing.assert_array_equal(wv.vectors, whole.wv.vectors)
    with pytest.warns(UserWarning, match="finished"):
        model.train(sentences, checkpoint="run")
    assert model.losses == whole.losses


@pytest.mark.parametrize("change", [lambda m: m.wv.vectors.fill(1), lambda m: m.freeze(["t0w0"])])
def test_a_model_that_was_changed_since_does_not_resume(sentences, change):
    model = Word2Vec(vector_size=8)
    model.build_vocab(sentences)
    with pytest.raises(KeyboardInterrupt):
        model.train(sentences, checkpoint="run", callbacks=[StopAfter(1)])
    change(model)
    with pytest.raises(ValueError, match="another run"):
        model.train(sentences, checkpoint="run")


def test_a_corpus_that_reshuffles_itself_resumes(sentences):
    source = random.Random(0)

    class Shuffled:
        def __iter__(self):
            return iter(source.sample(sentences, len(sentences)))

    with pytest.raises(KeyboardInterrupt):
        Word2Vec(Shuffled(), callbacks=[StopAfter(1)], **SMALL)
    (first,) = Word2Vec.load("run").losses
    assert Word2Vec(Shuffled(), **SMALL).losses[::3] == [first]


def test_a_comparison_repeats_only_what_is_new(sentences, monkeypatch):
    scored, headline = [], Task.headline
    monkeypatch.setattr(Task, "headline", lambda *given: scored.append(1) or headline(*given))

    def runs(text=sentences, pairs=PAIRS, power=1.0, seeds=(1, 2)):
        def policy(counts):
            return counts**power

        scored.clear()
        Path("pairs").write_text(pairs)
        tasks = [Task.of("pairs", "similarity")]
        compare.compare(Corpus.read(text), {"noise": [policy]}, tasks, "out", seeds, vector_size=8)
        return len(scored)

    assert [runs(), runs(), runs(seeds=(1, 2, 3))] == [2, 0, 1]
    assert [runs(text=sentences[::-1]), runs(pairs=PAIRS.replace("9", "3")), runs(power=0.5)] == [
        2
    ] * 3

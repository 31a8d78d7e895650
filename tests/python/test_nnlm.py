import json
import pickle
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from support import as_text, refusal, succeed
from zipfvec import NNLM, CallbackAny2Vec, Corpus, DivergenceError, KeyedVectors, completion
from zipfvec.models.nnlm import OBJECTIVES

SMALL = {"vector_size": 8, "hidden_size": 24, "window": 2, "workers": 1}
STATES = 6
TRANSITIONS = np.random.default_rng(0).dirichlet(np.full(STATES, 0.3), (STATES, STATES))


def chain(length, seed):
    """One sentence from a second-order Markov chain, and its loss under the true chain."""
    random, states, loss = np.random.default_rng(seed), [0, 0], 0.0
    for draw in random.random(length):
        odds = TRANSITIONS[states[-2], states[-1]]
        states.append(int(np.searchsorted(odds.cumsum(), draw)))
        loss -= np.log(odds[states[-1]])
    return [[f"s{state}" for state in states[2:]]], loss / length


@pytest.fixture(scope="module")
def lm(sentences):
    return NNLM(sentences, epochs=2, max_final_vocab=80, **SMALL)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_reaches_a_planted_chains_entropy(objective, workers):
    held_out, entropy = chain(10_000, 2)
    settings = SMALL | {"workers": workers, "hidden_size": 48}
    model = NNLM(chain(60_000, 1)[0], objective=objective, epochs=8, **settings)
    assert np.log(model.perplexity(held_out)) == pytest.approx(entropy, abs=0.03)
    assert entropy < np.log(STATES) - 0.5


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_probabilities_sum_to_one_and_agree(sentences, objective, direct):
    model = NNLM(sentences, objective=objective, direct=direct, epochs=1, **SMALL)
    sentence = ["t1w0", "t1w1", "never seen", "t1w2"]
    rows = [model.output_keys.index(key) for key in ("t1w0", "t1w1", "<unk>", "t1w2", "</s>")]
    steps = [model.next_word_probabilities(sentence[:length]) for length in range(5)]
    assert np.sum(steps, axis=1) == pytest.approx(1, abs=1e-5)
    expected = np.log([step[row] for step, row in zip(steps, rows, strict=True)])
    assert model.word_log_probabilities(sentence) == pytest.approx(expected, abs=1e-4)
    assert model.log_probability(sentence) == pytest.approx(expected.sum(), abs=1e-3)
    assert model.perplexity([sentence, []]) == pytest.approx(np.exp(-expected.mean()), rel=1e-4)


def test_matches_the_network_written_in_numpy(sentences):
    model = NNLM(sentences, direct=True, epochs=1, max_final_vocab=50, **SMALL)
    inputs = np.concatenate([[1], model.special_vectors[1], model.wv["t1w0"]])
    counts = model.wv.expandos["count"]
    priors = np.append(counts, [10 * len(sentences) - counts.sum(), len(sentences)])
    odds = priors * np.exp(model.outputs @ np.append(np.tanh(inputs @ model.hidden), inputs))
    assert model.next_word_probabilities(["t1w0"]) == pytest.approx(odds / odds.sum(), rel=1e-4)
    assert model.predict_next(["t1w0"], 1)[0][0] == model.output_keys[odds.argmax()]


def test_perplexity_of_a_long_text_has_no_seams(lm, sentences):
    text = [[word for sentence in sentences * 5 for word in sentence]]
    expected = np.exp(-lm.word_log_probabilities(text[0]).mean(dtype=float))
    assert lm.perplexity(text) == pytest.approx(expected, rel=1e-6)


def test_weight_decay_shrinks_the_weights(sentences):
    free, decayed = (NNLM(sentences, weight_decay=decay, **SMALL) for decay in (0, 0.003))
    assert np.linalg.norm(decayed.wv.vectors) < 0.7 * np.linalg.norm(free.wv.vectors)


def test_validation_undoes_the_epoch_that_hurt(sentences):
    other_topics = np.random.default_rng(0).permutation(np.ravel(sentences[:50])).reshape(-1, 10)
    held_out = other_topics.tolist()
    settings = SMALL | {"epochs": 30, "validation": held_out, "checkpoint": "state"}
    model = NNLM(sentences, **settings)
    *_, best, worse = model.validation_perplexities
    assert model.stopped_early and worse > best and len(model.losses) < 30
    assert model.perplexity(held_out) == pytest.approx(best)
    assert NNLM(sentences, **settings).losses == model.losses


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("alpha", [50, 1e20])
def test_divergence_is_an_error(corpus, objective, alpha):
    with pytest.raises(DivergenceError, match="lower alpha"):
        NNLM(corpus_file=corpus, objective=objective, alpha=alpha, **SMALL)


def test_weights_that_are_not_finite_are_not_saved(lm):
    broken = pickle.loads(pickle.dumps(lm))
    broken.hidden[1, 1] = np.nan
    with pytest.raises(DivergenceError):
        broken.save("model")
    assert not Path("model").exists()


@pytest.mark.parametrize("mmap", [None, "r"])
def test_saves_loads_and_trains_on(lm, sentences, mmap):
    lm.save("model")
    for copy in (NNLM.load("model", mmap), pickle.loads(pickle.dumps(lm))):
        assert copy.perplexity(sentences) == lm.perplexity(sentences)
        copy.train(sentences, epochs=5)
        assert copy.perplexity(sentences) < lm.perplexity(sentences)
    assert np.array_equal(KeyedVectors.load("model").vectors, lm.wv.vectors)


def test_the_first_format_still_opens():
    model = NNLM.load(Path(__file__).with_name("fixtures") / "nnlm-1.zipfvec")
    assert model.predict_next(["the", "cat"], 1)[0][0] == "sat"


def test_a_resumed_run_equals_an_unbroken_one(sentences):
    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.stop_training = True

    NNLM(sentences, checkpoint="state", callbacks=[Stop()], epochs=3, **SMALL)
    resumed = NNLM(sentences, checkpoint="state", epochs=3, **SMALL)
    assert np.array_equal(resumed.outputs, NNLM(sentences, epochs=3, **SMALL).outputs)


def test_takes_any_noise_and_keys():
    ids = np.random.default_rng(0).integers(5, size=(200, 8))
    model = NNLM(ids, noise=np.sqrt, **SMALL)
    assert model.perplexity(ids) == pytest.approx(6, abs=0.6)
    spelled_alike = NNLM([["<unk>", "a", "b"]] * 10, **SMALL)
    assert len(set(spelled_alike.output_keys)) == 5


def test_ctrl_c_stops_training(sentences):
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    model = NNLM(epochs=10**6, **SMALL)
    with pytest.raises(KeyboardInterrupt):
        model.train(sentences)
    stopped = model.outputs.copy()
    time.sleep(0.1)
    assert np.array_equal(model.outputs, stopped)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "other"},
        {"objective": "hs", "nce": 5},
        {"objective": "softmax", "noise": "unigram"},
        {"nce": 0},
        {"window": 0},
        {"hidden_size": 10**6},
        {"weight_decay": np.nan},
        {"batch_size": 0},
    ],
    ids=str,
)
def test_refuses_bad_settings_by_name(settings):
    with pytest.raises(ValueError, match=list(settings)[-1]):
        NNLM(**settings)


def test_refuses_bad_input(lm, sentences):
    with pytest.raises(TypeError, match="split"):
        lm.log_probability("t1w0 t1w1")
    with pytest.raises(ValueError, match="no words"):
        lm.perplexity([])
    with pytest.raises(ValueError, match="rare words"):
        NNLM(Corpus.read(sentences))
    with pytest.raises(RuntimeError, match="no words yet"):
        NNLM().predict_next()


def test_completes_whole_sentences(lm):
    best, _, unknown = completion.complete(lm, "t1w0 ___ t1w2", ["t2w1", "zzz", "t1w1"])
    assert (best.word, unknown.score) == ("t1w1", -np.inf)
    assert best.score == pytest.approx(lm.log_probability(["t1w0", "t1w1", "t1w2"]))


def test_from_the_shell(corpus, sentences):
    Path("held-out").write_text(as_text(sentences[:99]))
    train = ("zipfvec", "train", corpus, "--save", "model")
    options = ("--objective", "hs", "--direct", "--hidden-size", 16, "--validation", "held-out")
    figures = json.loads(succeed(*train, "--model", "nnlm", *options, "--json"))
    perplexity = NNLM.load("model").perplexity(corpus_file="held-out")
    assert perplexity == pytest.approx(min(figures["validation_perplexities"]))
    ranked = succeed("zipfvec", "complete", "model", "t1w0 ___ t1w2", "t2w1", "t1w1", "--json")
    assert json.loads(ranked)[0]["word"] == "t1w1"
    assert "--sg does not go with" in refusal(*train, "--model", "nnlm", "--sg", 1)
    assert "--direct does not go with" in refusal(*train, "--direct")

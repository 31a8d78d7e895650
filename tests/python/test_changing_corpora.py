"""Each epoch trains the text as it then is."""

from pathlib import Path

import numpy as np
import pytest

from zipfvec import NNLM, CallbackAny2Vec, Word2Vec

TINY = {"vector_size": 4, "min_count": 1, "workers": 1, "epochs": 4}


class Passes:
    def __init__(self, sentences_of):
        self.sentences_of, self.count = sentences_of, 0

    def __iter__(self):
        self.count += 1
        return iter(self.sentences_of(self.count))


class BeforeEpoch(CallbackAny2Vec):
    def __init__(self, act):
        self.on_epoch_begin = lambda model: act()


def started():
    model = Word2Vec(sample=0, **TINY)
    model.build_vocab([["oak", "elm", "ash"]])
    return model


@pytest.mark.parametrize("kind", [Word2Vec, NNLM])
def test_a_corpus_that_reshuffles_is_read_in_every_epoch(kind):
    corpus = Passes(lambda n: [np.random.default_rng(n).permutation(20)])
    kind(corpus, **TINY)
    assert corpus.count == 4


def test_a_corpus_that_repeats_itself_is_read_twice_and_trains_as_a_list_does(sentences):
    corpus = Passes(lambda n: sentences)
    np.testing.assert_array_equal(
        Word2Vec(corpus, **TINY).wv.vectors, Word2Vec(sentences, **TINY).wv.vectors
    )
    assert corpus.count == 2


@pytest.mark.parametrize("wrapped", [False, True])
def test_sentences_that_a_callback_adds_are_trained(wrapped):
    rows, added = [["oak", "elm"]], iter([[], [], [["ash"]], [["ash"]]])
    corpus = Passes(lambda n: rows) if wrapped else rows
    _, read = started().train(corpus, callbacks=[BeforeEpoch(lambda: rows.extend(next(added)))])
    assert read == 2 + 2 + 3 + 4


def test_a_file_that_grows_is_read_again():
    def grow():
        with Path("t.txt").open("a") as file:
            file.write("ash\n")

    Path("t.txt").write_text("oak elm\n")
    assert started().train(corpus_file="t.txt", callbacks=[BeforeEpoch(grow)])[1] == 3 + 4 + 5 + 6


def test_an_iterator_that_restarts_is_read_again_and_a_spent_one_is_remembered():
    class Restarting:
        def __iter__(self):
            self.rest = iter(self.rows)
            return self

        def __next__(self):
            return next(self.rest)

    corpus, model = Restarting(), Word2Vec(**TINY)
    corpus.rows = [["oak", "elm", "ash"]] * 50
    model.build_vocab(corpus)
    corpus.rows = [["oak", "elm"]]
    assert model.train(corpus)[1] == 4 * 2
    model.build_vocab(once := iter([["oak", "elm", "ash"]]))
    assert model.train(once)[1] == 4 * 3


@pytest.mark.parametrize("batch", [[["yew", "fir"]], [["oak"]], []])
def test_a_batch_with_nothing_to_learn_changes_nothing(batch):
    model = started()
    before = model.wv.vectors.copy()
    model.train(batch)
    np.testing.assert_array_equal(model.wv.vectors, before)

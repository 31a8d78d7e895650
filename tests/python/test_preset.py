"""The preset follows the corpus, and gives way to the user."""

import logging
from pathlib import Path

import numpy as np

from support import as_text, run
from zipfvec import FastText, Word2Vec

TUNED = ("epochs", "sample", "negative", "init_range", "add_context", "position_weights", "alpha")


def tuned(model):
    return {name: getattr(model, name) for name in TUNED}


def for_counts(tokens, exponent=1.0, sentence=20, **given):
    shares = np.arange(1.0, 3001) ** -exponent
    counts = {f"w{rank}": int(n) for rank, n in enumerate(tokens * shares / shares.sum())}
    model = Word2Vec(preset="best", vector_size=4, **given)
    model.build_vocab_from_freq(counts, corpus_count=int(tokens // sentence))
    return model


def test_arguments_win_over_the_preset():
    assert Word2Vec(preset="best", epochs=3).epochs == 3 != Word2Vec(preset="best").epochs
    assert for_counts(1e5, epochs=6).epochs == 6 < for_counts(1e5).epochs


def test_a_setting_changed_before_counting_is_kept(sentences):
    model = Word2Vec(preset="best")
    model.epochs = 3
    model.build_vocab(sentences)
    assert tuned(model) == tuned(Word2Vec(epochs=3))


def test_a_smaller_text_gets_more_epochs_and_keeps_more_words():
    small, large = for_counts(1e5), for_counts(1e8)
    assert small.epochs > large.epochs == 5
    assert small.sample == 1e-3
    assert large.sample == 3e-5


def test_what_is_unlike_text_keeps_the_defaults(caplog):
    with caplog.at_level(logging.INFO, "zipfvec"):
        assert tuned(for_counts(1e6, exponent=0.5)) == tuned(Word2Vec())
    assert "unlike text: nothing is changed" in caplog.text
    assert tuned(for_counts(1e6, sentence=2)) == tuned(Word2Vec())


def test_order_and_spelling_are_used_where_they_can_be():
    assert for_counts(1e8).position_weights == 1 != for_counts(1e8, sg=1).position_weights
    assert FastText(preset="best").word_weight == 7
    switched = Word2Vec(preset="best", min_count=1, workers=1)
    switched.sg = 1
    switched.build_vocab([["a", "b"]])
    assert switched.positions is None


def test_skip_gram_keeps_its_word_vectors_alone():
    for kind in (Word2Vec, FastText):
        tuned, plain = kind(preset="best", sg=1), kind(sg=1)
        assert (tuned.add_context, tuned.init_range) == (0, plain.init_range)
        assert tuned.epochs > plain.epochs


def test_the_tree_alone_has_no_context_to_add():
    assert for_counts(1e5, hs=1, negative=0).add_context == 0


def test_the_binary_chooses_as_python_does(caplog):
    odds = 1 / np.arange(1, 501)
    text = np.random.default_rng(0).choice(500, (2000, 12), p=odds / odds.sum()).astype(str)
    Path("text").write_text(as_text(text))
    with caplog.at_level(logging.INFO, "zipfvec"):
        Word2Vec(corpus_file="text", preset="best", vector_size=4)
    (account,) = (m.removeprefix("preset best: ") for m in caplog.messages if "preset" in m)
    assert ", like text: epochs" in account
    flags = "-train text -output out -size 4 -preset best"
    assert account in run("zipfvec-train", *flags.split()).stderr

"""The arguments, steps and attributes that exist for gensim's programs."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import log_likelihood, topic_purity
from zipfvec import NNLM, CallbackAny2Vec, FastText, KeyedVectors, Phrases, Word2Vec, utils
from zipfvec.models.phrases import npmi_scorer, original_scorer

SMALL = {"vector_size": 8, "epochs": 2, "workers": 1}


def test_harmless_arguments_change_nothing(sentences):
    plain = Word2Vec(sentences, sample=0, **SMALL)
    loose = Word2Vec(
        None, None, 8.0, 0.05, 5.0, 4.5, 10, None, epochs=2.0, workers=1, batch_words=4,
        hashfxn=len, callbacks=[CallbackAny2Vec()],
    )  # fmt: skip
    loose.build_vocab(sentences, None, False, 7)
    loose.train(sentences, epochs=2.0, queue_factor=9, report_delay=0.1, word_count=0)
    assert np.array_equal(loose.wv.vectors, plain.wv.vectors)
    loose.save(fname_or_handle="model", separately=["syn1neg"], sep_limit=0, pickle_protocol=2)
    assert (loose.batch_words, Word2Vec.load("model").window) == (4, 5)


def test_no_seed_draws_one_that_repeats_the_run(sentences):
    first, second = (Word2Vec(sentences, seed=None, **SMALL) for _ in "ab")
    assert first.seed != second.seed
    assert np.array_equal(
        Word2Vec(sentences, seed=first.seed, **SMALL).wv.vectors, first.wv.vectors
    )


def test_a_subclass_is_told_what_will_not_be_called(sentences):
    with pytest.raises(TypeError, match="Own overrides _do_train_job"):
        type("Own", (Word2Vec,), {"_do_train_job": print})()
    with pytest.warns(UserWarning, match=r"does not call Own\.train"):
        type("Own", (Word2Vec,), {"train": print})(sentences, **SMALL)


@pytest.mark.parametrize("options", [{}, {"min_count": 100}, {"sample": 30}, {"dry_run": True}])
def test_the_steps_of_build_vocab(gensim, sentences, options):
    ours, theirs = (kind(max_final_vocab=60) for kind in (Word2Vec, gensim.models.Word2Vec))
    assert ours.scan_vocab(sentences) == theirs.scan_vocab(sentences)
    for model in (ours, theirs):
        del model.raw_vocab["t0w0"]
    assert ours.raw_vocab == theirs.raw_vocab
    assert ours.prepare_vocab(**options) == theirs.prepare_vocab(**options)
    assert set(ours.wv.index_to_key) == set(theirs.wv.index_to_key)
    assert (ours.min_count, ours.raw_vocab) == (theirs.min_count, theirs.raw_vocab)


def test_the_steps_give_the_model_that_build_vocab_gives(sentences):
    model = Word2Vec(**SMALL)
    model.scan_vocab(sentences)
    model.prepare_vocab()
    model.prepare_weights()
    model.train(sentences)
    assert np.array_equal(model.wv.vectors, Word2Vec(sentences, **SMALL).wv.vectors)


@pytest.mark.parametrize("options", [{}, {"min_count": 2}])
def test_raw_counts_are_kept_and_stored(options):
    model = Word2Vec(min_count=2)
    model.build_vocab(iter([["a", "b", "a", "b", "rare"]]), keep_raw_vocab=True, **options)
    model.save("model")
    assert Word2Vec.load("model").raw_vocab == {"a": 2, "b": 2, "rare": 1}
    assert (len(model.wv), model.corpus_count, model.corpus_total_words) == (2, 1, 5)


def test_reset_from_shares_nothing(model, sentences):
    fresh = Word2Vec(vector_size=20, sample=0, sg=1, workers=1)
    fresh.reset_from(model)
    fresh.train(sentences)
    assert np.array_equal(fresh.wv.vectors, model.wv.vectors)
    assert not np.shares_memory(fresh.wv.expandos["count"], model.wv.expandos["count"])


@pytest.mark.parametrize("settings", [{"sg": 1}, {"sg": 0}, {"sg": 0, "cbow_mean": 0}])
def test_score(gensim, sentences, settings):
    theirs = gensim.models.Word2Vec(sentences[:300], hs=1, negative=0, **SMALL | settings)
    asked = [*sentences[:30], [], ["t0w0"], ["t0w0", "unknown", "t1w1"], sentences[0] * 500]
    scores = Word2Vec.from_gensim(theirs).score(iter(asked))
    assert scores == pytest.approx([log_likelihood(theirs, words) for words in asked], rel=1e-5)
    assert scores == pytest.approx(theirs.score(asked), rel=0.03)


def test_scores_of_a_trained_tree_are_probabilities(sentences):
    model = Word2Vec(sentences, hs=1, negative=0, sample=0, **SMALL)
    assert np.exp(model.score([[word] for word in model.wv])).sum() == pytest.approx(1)
    own, mixed = model.score([["t0w0", "t0w1", "t0w2"], ["t0w0", "t1w1", "t2w2"]])
    assert own > mixed + 3


def test_sorting_moves_a_models_tables_too(sentences):
    model = Word2Vec(sentences, hs=1, sample=0, add_context=0.5, **SMALL)
    model.wv.set_vecattr("t0w11", "count", 10**6)
    model = pickle.loads(pickle.dumps(model))

    def behaviour():
        likely = model.predict_output_word(["t0w1"])
        return [*model.wv["t0w11"], *model.score(sentences[:5]), *(odds for _, odds in likely)]

    before = behaviour()
    model.wv.sort_by_descending_frequency()
    assert model.wv.index_to_key[0] == "t0w11"
    assert behaviour() == pytest.approx(before, rel=1e-5)
    model.train(sentences)
    assert topic_purity(model.wv) > 0.9
    network = NNLM(sentences[:50], **SMALL)
    odds = dict(network.predict_next(["t0w1"], 200))
    network.wv.sort_by_descending_frequency()
    assert dict(network.predict_next(["t0w1"], 200)) == pytest.approx(odds, rel=1e-4)


def test_tables_change_as_in_gensim(gensim):
    tables = [kind(3) for kind in (KeyedVectors, gensim.models.KeyedVectors)]
    for wv in tables:
        wv.add_vectors(list("abcd"), np.arange(12.0).reshape(4, 3) - 4)
        for key, count in zip("abcd", (1, 5, 1, 2), strict=True):
            wv.set_vecattr(key, "count", count)
        wv.key_to_index["e"] = 4
        wv.index_to_key.append("e")
        wv.resize_vectors(seed=3)
        wv.sort_by_descending_frequency()
    ours, theirs = tables
    assert ours.key_to_index == theirs.key_to_index
    assert np.array_equal(ours.vectors, theirs.vectors)
    assert np.array_equal(ours.expandos["count"], theirs.expandos["count"])
    pytest.importorskip("ot")
    for pair in (("aab", "cdex"), ("ab", "ba"), ("a", "a"), ("a", "x")):
        for norm in (True, False):
            expected = theirs.wmdistance(*pair, norm=norm)
            assert ours.wmdistance(*map(list, pair), norm=norm) == pytest.approx(expected, abs=1e-6)


def test_a_callback_sets_the_rate(sentences):
    class Slow(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            model.alpha = model.min_alpha = 0.01

    expected = Word2Vec(sentences, alpha=0.01, min_alpha=0.01, **SMALL).wv.vectors
    assert np.array_equal(Word2Vec(sentences, callbacks=[Slow()], **SMALL).wv.vectors, expected)


def test_lifecycle_events_are_stored(sentences):
    model = Word2Vec(sentences, **SMALL)
    model.add_lifecycle_event("checked", by="the nightly job")
    model.save("model")
    events = Word2Vec.load("model").lifecycle_events
    assert " ".join(e["event"] for e in events) == "created build_vocab train checked saving loaded"
    assert events[3]["by"] == "the nightly job"
    for number in range(2000):
        model.add_lifecycle_event(number)
    kept = [event["event"] for event in model.lifecycle_events]
    assert (len(kept), kept[0], kept[-1]) == (1000, "created", 1999)
    model.lifecycle_events = None
    model.save("model")
    assert Word2Vec.load("model").lifecycle_events is None


@pytest.mark.parametrize(
    "edit",
    [
        "del phrases.vocab[best]",
        "phrases.vocab.pop('t0w0')",
        "phrases.vocab['t0w0_t1w0'] = 900",
        "phrases.vocab = {key: 2 * count for key, count in phrases.vocab.items()}",
        "del phrases.vocab[best]; phrases.add_vocab([['t0w0', 't1w0']] * 300)",
        "phrases = phrases.freeze(); phrases.threshold = 3",
        "phrases = phrases.freeze(); del phrases.phrasegrams[best]",
        "phrases = phrases.freeze(); phrases.phrasegrams['t0w0_t1w0'] = float('inf')",
    ],
)
def test_edits_to_phrases_hold(gensim, sentences, edit):
    text, results = [*sentences, ["t0w0", "t1w0"]], []
    for kind in (gensim.models.Phrases, Phrases):
        names = {"phrases": kind(sentences, threshold=0.5)}
        before = names["phrases"].find_phrases(text)
        names["best"] = max(before, key=before.get)
        exec(edit, names)
        results.append(names["phrases"].find_phrases(text))
    assert results[1] == pytest.approx(results[0])
    assert results[1] != before
    names["phrases"].save("phrases")
    assert Phrases.load("phrases").find_phrases(text) == results[1]


def test_a_subclass_of_phrases_decides_what_is_joined(sentences):
    class OneTopic(Phrases):
        def score_candidate(self, word_a, word_b, in_between):
            found = super().score_candidate(word_a, word_b, in_between)
            return found if word_a.startswith("t0") else (None, None)

    phrases = OneTopic(sentences, threshold=0.5)
    for detector in (phrases, phrases.freeze()):
        assert {word[:2] for text in detector[sentences] for word in text if "_" in word} == {"t0"}


@pytest.mark.parametrize("scorer", [original_scorer, npmi_scorer])
def test_scorers(gensim, sentences, scorer):
    theirs = getattr(gensim.models.phrases, scorer.__name__)
    for counts in ((30, 20, 9, 100, 5, 1000), (30, 20, 2, 100, 5, 1000)):
        assert scorer(*counts) == pytest.approx(theirs(*counts))
    Phrases(sentences, threshold=0.1, scoring=theirs).save("phrases")
    assert Phrases.load("phrases").scoring is scorer


@given(text=st.text() | st.binary(), deacc=st.booleans())
def test_simple_preprocess(gensim, text, deacc):
    assert utils.simple_preprocess(text, deacc, 1) == gensim.utils.simple_preprocess(text, deacc, 1)


def test_a_string_is_not_saved_as_its_letters():
    with pytest.raises(TypeError, match="list of tokens"):
        utils.save_as_line_sentence([["oak"], "oak elm"], "text")
    utils.save_as_line_sentence([["oak", b"elm", 7]], "text")
    assert Path("text").read_text() == "oak elm 7\n"


def test_gensims_keyword_names(sentences):
    wv = FastText(sentences[:99], vector_size=8, bucket=99, workers=1).wv
    wv.save(fname_or_handle="v")
    assert type(wv).load(fname_or_handle="v").index_to_key == wv.index_to_key
    one, other = wv.index_to_key[:2]
    assert wv.words_closer_than(word1=one, word2=other) == wv.closer_than(one, other)
    np.testing.assert_array_equal(wv.get_vector(word=one), wv.get_vector(key=one))


def test_copying_sub_word_vectors_warns(gensim, sentences):
    theirs = gensim.models.FastText(sentences[:50], vector_size=4, bucket=100, epochs=1)
    with pytest.warns(UserWarning, match="unseen words"):
        assert np.array_equal(KeyedVectors.from_gensim(theirs.wv).vectors, theirs.wv.vectors)

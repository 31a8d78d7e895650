"""One owner of the weights: tables stay in step, answers stay fresh, and copies are whole."""

import copy
import datetime
import gc
import pickle
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from numpy.testing import assert_allclose, assert_array_equal

from support import COPIES, planted_sentences, through_a_file, topic_purity
from zipfvec import NNLM, Corpus, FastText, KeyedVectors, Phrases, Word2Vec
from zipfvec.models.fasttext import FastTextKeyedVectors, save_facebook_model

SMALL = {"vector_size": 6, "min_count": 1, "sample": 0, "workers": 1, "epochs": 1}
KINDS = {
    "plain": lambda text: Word2Vec(text, **SMALL),
    "tree and context": lambda text: Word2Vec(text, hs=1, add_context=1, **SMALL),
    "nce and positions": lambda text: Word2Vec(text, nce=3, position_weights=1, **SMALL),
    "sub-words": lambda text: FastText(text, bucket=200, **SMALL),
    "all": lambda text: FastText(text, bucket=200, hs=1, add_context=1, word_weight=3, **SMALL),
}
TEXT = planted_sentences(60)


def afresh(wv):
    """Vectors that were given only the arrays of ``wv``."""
    if isinstance(wv, FastTextKeyedVectors):
        fresh = FastTextKeyedVectors(wv.vector_size, wv.min_n, wv.max_n, wv.bucket)
        fresh.vectors_ngrams = wv.vectors_ngrams.copy()
    else:
        fresh = KeyedVectors(wv.vector_size)
    counts = [wv.get_vecattr(key, "count") for key in wv]
    fresh.add_vectors(list(wv), wv.vectors.copy(), {"count": counts})
    return fresh


def answers(wv):
    keys = [*wv.index_to_key[:2], wv.index_to_key[-1], *["t0w0x"] * ("t0w0x" in wv)]
    return [
        wv[keys],
        wv.embed([keys, keys[:1]]),
        wv.neighbours(keys, 3)[1],
        wv.most_similar(keys[-1], topn=None),
        wv.fill_norms(),
    ]


def by_key(model):
    """What each key has in the tables that training uses."""
    outputs = model.output_vectors
    return {
        key: [*model.wv[key], *outputs[key], model.wv.get_vecattr(key, "count")] for key in model.wv
    }


class AnyEdits(RuleBasedStateMachine):
    PLACES = st.integers(0, 1000)
    ROWS = st.integers(0, 99).map(lambda seed: np.random.default_rng(seed).normal(0, 0.3, 6))

    @initialize(kind=st.sampled_from(sorted(KINDS)))
    def start(self, kind):
        self.model = KINDS[kind](TEXT)

    def key(self, place):
        return self.model.wv.index_to_key[place % len(self.model.wv)]

    def others_stay(self, edit, *touched):
        before = by_key(self.model)
        edit()
        after = by_key(self.model)
        assert all(after[key] == before[key] for key in before.keys() - set(touched))

    @rule(key=st.sampled_from(["[pad]", "t0w0s", 7]), row=ROWS)
    def add(self, key, row):
        self.others_stay(lambda: self.model.wv.add_vector(key, row), key)

    @rule(place=PLACES)
    def remove(self, place):
        key = self.key(place)
        self.others_stay(lambda: self.model.remove_keys([key]), key)
        assert not self.model.wv.has_index_for(key)

    @rule(place=PLACES, cuts_outputs=st.booleans())
    def drop_and_shuffle_by_hand(self, place, cuts_outputs):
        model, wv, dropped = self.model, self.model.wv, self.key(place)

        def edit():
            rows = np.random.default_rng(place).permutation(len(wv))
            rows = rows[rows != wv.get_index(dropped)]
            wv.index_to_key = [wv.index_to_key[row] for row in rows]
            wv.key_to_index = {key: row for row, key in enumerate(wv.index_to_key)}
            wv.vectors = wv.vectors[rows]
            if cuts_outputs:
                model.syn1neg = model.syn1neg[rows]

        self.others_stay(edit, dropped)

    @rule(place=PLACES)
    def rename_by_hand(self, place):
        wv, old = self.model.wv, self.key(place)
        before, new = by_key(self.model)[old], f"{old}x{len(wv)}"
        wv.index_to_key[wv.get_index(old)] = new
        wv.key_to_index[new] = wv.key_to_index.pop(old)
        assert by_key(self.model)[new] == before

    @rule(place=PLACES, row=ROWS, in_place=st.booleans())
    def set_row(self, place, row, in_place):
        wv, key = self.model.wv, self.key(place)
        if in_place:
            wv.vectors[wv.get_index(key)] = row
        else:
            wv[key] = row

    @rule()
    def assign_all(self):
        self.model.wv.vectors = self.model.wv.vectors[:, ::-1]

    @precondition(lambda self: isinstance(self.model, FastText))
    @rule()
    def assign_ngrams(self):
        self.model.wv.vectors_ngrams = -self.model.wv.vectors_ngrams

    @rule(place=PLACES)
    def count_and_sort(self, place):
        self.model.wv.set_vecattr(self.key(place), "count", 1 + place)
        self.others_stay(self.model.wv.sort_by_descending_frequency)

    @rule(place=PLACES)
    def freeze(self, place):
        self.model.freeze([self.key(place)])

    @rule(seed=st.integers(1, 3))
    def update(self, seed):
        wv, keys = self.model.wv, list(self.model.wv)
        before = wv[keys]
        self.model.build_vocab([[f"new{seed}", "t0w1"]] * 3, update=True)
        assert_array_equal(wv[keys], before)

    @rule(lines=st.sampled_from([2, 60]), rate=st.sampled_from([0, 0.05]))
    def train(self, lines, rate):
        before = self.model.wv.vectors.copy()
        self.model.train(TEXT[:lines], start_alpha=rate)
        assert np.allclose(self.model.wv.vectors, before, atol=1e-4) == (rate == 0)

    @rule(copied=st.sampled_from(COPIES))
    def copy(self, copied):
        before, self.model = self.model, copied(self.model)
        assert by_key(self.model) == by_key(before)

    @invariant()
    def answers_as_if_built_afresh(self):
        model, wv = self.model, self.model.wv
        for found, expected in zip(answers(wv), answers(afresh(wv)), strict=True):
            assert_allclose(found, expected, atol=1e-5)
        for table in (wv.vectors, model.syn1neg, model.syn1, model.positions):
            assert table is None or (table.flags.c_contiguous and table.dtype == np.float32)
        assert len(model.predict_output_word([self.key(0)], 3)) == 3


TestAnyEdits = AnyEdits.TestCase
TestAnyEdits.settings = settings(max_examples=40, stateful_step_count=12, phases=[Phase.generate])


@pytest.mark.parametrize("options", [{}, {"hs": 1, "negative": 0}, {"add_context": 1}], ids=str)
@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_model_trains_on_without_the_removed_keys(sentences, kind, options):
    corpus = Corpus.read(sentences)
    model = kind(corpus, vector_size=20, sample=0, sg=1, workers=1, **options)
    retired = [key for key in model.wv if key.endswith(("w1", "w5"))]
    model.remove_keys(retired)
    model.train(corpus, epochs=1)
    assert len(model.wv) == 96 - len(retired) == len(through_a_file(model).wv)
    assert model.losses[-1] < 1.05 * model.losses[-2]
    assert topic_purity(model.wv) > 0.95
    with pytest.raises(KeyError, match="t0w1"):
        model.remove_keys(["t0w0", "t0w1"])
    assert model.wv.has_index_for("t0w0")


@pytest.mark.parametrize("objective", ["hs", "nce", "softmax"])
def test_a_network_keeps_its_odds_as_keys_come_and_go(objective):
    model = NNLM(TEXT, vector_size=6, hidden_size=5, min_count=1, objective=objective, workers=1)
    before = dict(model.predict_next(["t0w0"], 200))
    model.remove_keys("t7w0")
    model.wv.add_vector("[pad]", np.zeros(6))
    after = dict(through_a_file(model).predict_next(["t0w0"], 200))
    assert sum(after.values()) == pytest.approx(1, abs=1e-4)
    assert np.median([after[key] / before[key] for key in after if key in before]) == pytest.approx(
        1, abs=0.1
    )
    model.train(TEXT, epochs=1)


def test_many_added_keys_keep_the_tree_shallow():
    model = KINDS["tree and context"](TEXT)
    for number in range(300):
        model.wv.add_vector(number, np.zeros(6))
    assert model.score([[299, 298]])[0] > -30


def test_a_padding_key_is_never_predicted(model):
    padded = copy.deepcopy(model)
    padded.wv.add_vector("[pad]", np.zeros(20))
    assert padded.predict_output_word(["t0w0"], 96) == model.predict_output_word(["t0w0"], 96)


def test_the_index_follows_assigned_vectors():
    pytest.importorskip("faiss")
    random = np.random.default_rng(0)
    wv = KeyedVectors.from_vectors(range(20_000), random.normal(size=(20_000, 4)))
    wv.neighbours(0, exact=False)
    wv.vectors = wv.vectors[::-1]
    found, exact = (wv.neighbours(range(50), exact=each)[0] for each in (False, True))
    assert np.mean(found == exact) > 0.8


@pytest.mark.parametrize("order", ["vectors ngrams", "vectors vocab ngrams", "vocab ngrams"])
def test_subwords_can_be_rotated_by_hand(order):
    wv, keys = KINDS["sub-words"](TEXT).wv, ["t0w0", "t1w1", "t1w1x"]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0].astype(np.float32)
    expected = wv[keys] @ rotation
    for name in order.split():
        name = name if name == "vectors" else f"vectors_{name}"
        setattr(wv, name, getattr(wv, name) @ rotation)
    wv.adjust_vectors()
    assert_allclose(wv[keys], expected, atol=1e-6)


def test_looking_at_a_run_does_not_change_it(sentences):
    class Looker:
        def on_epoch_begin(self, model):
            seen.append(model.wv.vectors.copy())

    seen, options = [], SMALL | {"epochs": 3, "add_context": 1}
    watched = Word2Vec(sentences, callbacks=[Looker()], **options)
    assert_array_equal(watched.wv.vectors, Word2Vec(sentences, **options).wv.vectors)
    assert not np.array_equal(seen[1], seen[2])


def test_training_writes_into_the_array_that_the_user_holds():
    model = KINDS["plain"](TEXT)
    held, before = model.wv.vectors, model.wv.vectors.copy()
    model.train(TEXT)
    assert held is model.wv.vectors
    assert not np.array_equal(held, before)


def test_a_callback_that_changes_the_keys_ends_the_run():
    class Retire:
        def on_epoch_end(self, model):
            model.remove_keys("t0w0")

    with pytest.raises(RuntimeError, match="changed the keys"):
        Word2Vec(TEXT, callbacks=[Retire()], **SMALL | {"epochs": 2})


def test_vectors_outlive_their_model_without_its_tables():
    model = KINDS["tree and context"](TEXT)
    wv, expected, nodes = model.wv, model.wv["t0w0"].copy(), weakref.ref(model.syn1)
    gc.disable()
    try:
        del model
        assert nodes() is None
    finally:
        gc.enable()
    assert_array_equal(wv["t0w0"], expected)


def test_a_models_tables_follow_their_keys_to_an_assigned_wv():
    model = KINDS["tree and context"](TEXT)
    before = model.output_vectors["t1w0"].copy()
    model.wv = subset = model.wv.vectors_for_all(["t1w0", "t0w0", "t0w1"], copy_vecattrs=True)
    assert_array_equal(model.output_vectors["t1w0"], before)
    model.train(TEXT)
    assert model.wv is subset


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("kind", [*KINDS.values(), lambda text: NNLM(text, epochs=1), Phrases])
def test_copies_keep_what_the_user_added(kind, copied):
    added = {
        "when": datetime.date(2024, 5, 1),
        "prices": np.arange(3.0),
        "_notes": {7: ("a", None)},
    }
    thing = kind(TEXT)
    for owner in (thing, getattr(thing, "wv", thing)):
        vars(owner).update(added)
        np.testing.assert_equal({name: getattr(copied(owner), name) for name in added}, added)
    assert getattr(copied(thing), "wv", thing).when == added["when"]


def test_save_names_what_it_leaves_out(model):
    wv = copy.deepcopy(model.wv)
    wv.ranker, wv.shop = max, "north"
    with pytest.warns(UserWarning, match="leaves out ranker"):
        loaded = through_a_file(wv)
    assert (loaded.shop, hasattr(loaded, "ranker")) == ("north", False)


def test_a_copy_in_memory_keeps_functions_and_the_preset():
    corpus = Corpus.from_text(["A b c"] * 9, tokenizer=lambda text: text.split())
    model = Word2Vec(corpus, noise=lambda counts: counts, trim_rule=lambda *_: None, **SMALL)
    twin = copy.deepcopy(model)
    assert (twin.noise, twin.wv.tokenizer) == (model.noise, corpus.tokenizer)
    twin.build_vocab(["A d"], update=True)
    for copied in COPIES:
        waiting = copied(Word2Vec(preset="best", min_count=1))
        waiting.build_vocab([["a", "b"]])
        assert waiting.position_weights == 0


def test_a_corpus_can_be_pickled():
    Path("text").write_text("The King!\nThe Queen!\n")
    corpus = Corpus.from_text(Path("text"))
    pickled = pickle.dumps(corpus)
    Path("text").write_text("changed")
    twin = pickle.loads(pickled)
    assert (list(twin), twin.tokenizer) == (list(corpus), corpus.tokenizer)


@pytest.mark.parametrize("kind", KINDS)
def test_gensims_copy_has_added_keys_and_attributes(gensim, kind):
    model = KINDS[kind](TEXT)
    model.wv.add_vectors(["[pad]"], np.ones((1, 6)), {"colour": ["red"]})
    model.shop, model.wv.shelf = "north", 4
    theirs = model.to_gensim()
    theirs.wv["t0w0"] = np.full(6, 2, np.float32)
    back = type(model).from_gensim(theirs)
    assert (back.shop, back.wv.shelf, back.wv.get_vecattr("[pad]", "colour")) == ("north", 4, "red")
    back.train(TEXT, start_alpha=0)
    assert_allclose(back.wv[["[pad]", "t0w0"]], [[1] * 6, [2] * 6], atol=1e-3)
    if isinstance(model, FastText):
        save_facebook_model(model, "model.bin")
        assert_allclose(FastText.load("model.bin").wv["[pad]"], 1, atol=1e-5)


class SkipGram(Word2Vec):
    def __init__(self, text, shop):
        super().__init__(text, sg=1, **SMALL)
        self.shop = shop


class Plane(KeyedVectors):
    def __init__(self, shop):
        super().__init__(2)
        self.shop = shop


@pytest.mark.parametrize("copied", COPIES)
def test_a_subclass_is_loaded_without_its_constructor(copied):
    for thing in (SkipGram(TEXT, "north"), Plane("north")):
        assert (type(copied(thing)), copied(thing).shop) == (type(thing), "north")


@pytest.mark.parametrize("keys", [50, 30_000])
def test_answers_follow_writes_into_arrays(keys):
    rows = np.random.default_rng(0).normal(size=(keys, 6)).astype(np.float32)
    wv, texts = KeyedVectors.from_vectors(range(keys), rows), [[1, 2], [3]]
    wv.expandos["count"] = np.full(keys, 5)
    for write in ("wv.vectors[7] = 99", "rows[:, 0] += 3", "wv.expandos['count'][1] = 10**6"):
        wv.embed(texts), wv.fill_norms()
        exec(write, {"wv": wv, "rows": rows})
        fresh = KeyedVectors.from_vectors(range(keys), rows.copy())
        fresh.expandos = copy.deepcopy(wv.weights.attributes)
        assert_array_equal(wv.embed(texts), fresh.embed(texts))
        assert_array_equal(wv.fill_norms(), fresh.fill_norms())


def test_reading_the_vectors_keeps_the_cache(model):
    norms = model.wv.fill_norms()
    assert model.wv.vectors.any() and model.wv.fill_norms() is norms


@pytest.mark.parametrize("name", ["hidden", "outputs", "special_vectors"])
def test_a_network_follows_writes_into_its_layers(name):
    model = NNLM(TEXT, vector_size=6, hidden_size=5, min_count=1, workers=1)
    before = model.next_word_probabilities()
    getattr(model, name)[-1] += 1
    assert_array_equal(
        model.next_word_probabilities(), copy.deepcopy(model).next_word_probabilities()
    )
    assert not np.array_equal(model.next_word_probabilities(), before)


@pytest.mark.parametrize("reserved", [0, 3])
def test_containers_that_the_user_holds_follow_added_keys(reserved):
    wv = KeyedVectors(2, reserved)
    keys, rows, attributes = wv.index_to_key, wv.key_to_index, wv.expandos
    for number, key in enumerate("abcd"):
        wv.add_vectors([key], [[1, 2]], {"size": [number]})
        assert (keys[number], rows[key], attributes["size"][number]) == (key, number, number)
    keys[0], rows["z"] = "z", rows.pop("a")
    assert through_a_file(wv).index_to_key == list("zbcd") == keys


def test_a_change_from_inside_a_query_holds():
    wv = KeyedVectors(2)

    def added():
        wv.add_vector("a", [1, 2])
        yield "a"

    assert wv.vectors_of(added()).tolist() == wv[["a"]].tolist() == [[1, 2]]


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_knows_which_vectors_were_set_by_hand(copied, sentences):
    model = Word2Vec(sentences[:50], vector_size=4, min_count=1, add_context=1)
    model.wv.vectors[0] = 3
    other = copied(model)
    other.prepare_weights()  # With no context left, a vector that was set is all input.
    assert other.input_vectors(np.array([0])).tolist() == [[3] * 4]


def small_model(sentences):
    return Word2Vec(sentences[:50], vector_size=4, min_count=1, workers=1)


def test_an_answer_stays_when_its_key_gets_another_vector():
    wv = KeyedVectors.from_vectors(["a", "b"], np.eye(2))
    wv["a"], wv["b"] = wv["b"], wv["a"]
    assert wv.vectors.tolist() == [[0, 1], [1, 0]]


def test_an_edit_by_hand_may_ask_questions_as_it_goes(sentences):
    wv = small_model(sentences).wv
    counts = {key: wv.get_vecattr(key, "count") for key in wv}
    wv.index_to_key.reverse()
    wv.index_to_key.sort(key=lambda key: wv.get_vecattr(key, "count"))
    assert wv.expandos["count"].tolist() == sorted(counts.values())
    wv.index_to_key.extend(key.upper() for key in counts if wv.get_vecattr(key, "count"))
    assert len(wv) == 2 * len(counts)


@pytest.mark.parametrize("reserved", [0, 2])
@pytest.mark.parametrize("edit", [lambda rows: rows.pop("a"), lambda rows: rows.update(A=0)])
def test_a_new_key_takes_the_first_free_row_whatever_key_to_index_holds(edit, reserved):
    wv = KeyedVectors(2, 2 + reserved)
    wv.add_vectors(["a", "b"], np.eye(2))
    edit(rows := wv.key_to_index)
    assert wv.add_vector("c", [5, 5]) == rows["c"] == 2
    assert wv.index_to_key[:3] == ["a", "b", "c"] and wv["b"].tolist() == [0, 1]


def test_reading_the_norms_does_not_hide_the_write_that_follows():
    wv = KeyedVectors.from_vectors(range(1000), np.ones((1000, 100), np.float32))
    wv.fill_norms()
    wv.vectors[3] /= wv.norms[3]
    assert wv.fill_norms()[2:4] == pytest.approx([10, 1])


@pytest.mark.parametrize("copied", [copy.deepcopy, pickle.dumps])
def test_a_copy_that_failed_holds_up_no_other_thread(copied, sentences):
    model = small_model(sentences)
    model.lock = threading.Lock()
    with pytest.raises(TypeError) as kept:
        copied(model)
    other = threading.Thread(target=model.remove_keys, args=[sentences[0][0]], daemon=True)
    other.start()
    other.join(30)
    assert sentences[0][0] not in model.wv and kept.traceback


def test_a_generator_runs_in_its_users_context(sentences):
    def texts():
        with np.errstate(all="ignore"):
            yield from sentences[:9]

    next(rest := texts())
    assert len(small_model(sentences).wv.embed(rest)) == 8

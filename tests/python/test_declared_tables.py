"""A table that is declared in one place needs no other code."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from support import COPIES, planted_sentences, through_a_file
from zipfvec import NNLM, FastText, KeyedVectors, Recommender, Word2Vec
from zipfvec.vectors.declared import DIMENSIONS, KEYS, TABLES, VECTORS, declare

TEXT = planted_sentences(60)
SMALL = {"vector_size": 3, "min_count": 1, "sample": 0, "workers": 1, "epochs": 3}
LABELS = ["sport", 7, "art"]


@pytest.fixture(autouse=True)
def _declared():
    earlier = set(TABLES)
    declare("shadows", KEYS, DIMENSIONS, trains=True, rotates=True, holder=VECTORS)
    declare("rivals", KEYS, refers_to=KEYS, fill=-1)
    declare("notes", KEYS, fill=None)
    declare("scores", KEYS, "labels")
    declare("biases", "labels", fill=-1)
    declare("favourites", KEYS, refers_to="labels", fill=-1)
    yield
    for name in TABLES.keys() - earlier:
        del TABLES[name]


@pytest.fixture(params=[Word2Vec, FastText])
def model(request):
    model = request.param(hs=1, **SMALL)
    model.build_vocab(TEXT)
    weights, rows = model.weights, np.arange(len(model.wv))
    weights.append(LABELS, "labels")
    weights.put(
        {
            "shadows": -model.wv.vectors,
            "rivals": np.roll(rows, 1),
            "notes": np.fromiter(([key, None] for key in model.wv), object),
            "scores": 10.0 * rows[:, None] + [1, 2, 3],
            "biases": np.array([1.0, 2.0, 3.0]),
            "favourites": rows % 3,
        }
    )
    return model


def by_key(model):
    """What the tables say, without any row's number."""
    weights = model.weights
    keys, labels = [*model.wv, None], [*weights.spaces["labels"], None]
    found = {("bias", label): bias for label, bias in zip(labels, weights["biases"], strict=False)}
    for row, key in enumerate(keys[:-1]):
        found["shadow", key], found["note", key] = (
            weights["shadows"][row].tolist(),
            weights["notes"][row],
        )
        found["rival", key] = keys[weights["rivals"][row]]
        found["favourite", key] = labels[weights["favourites"][row]]
        scores = zip(labels[:-1], weights["scores"][row], strict=True)
        found |= {("score", key, label): score for label, score in scores}
    return found


def without(facts, gone):
    return {what: None if v == gone else v for what, v in facts.items() if gone not in what}


def test_it_follows_keys(model):
    expected, gone = by_key(model), model.wv.index_to_key[5]
    model.wv.set_vecattr("t3w3", "count", 999)
    model.wv.sort_by_descending_frequency()
    assert by_key(model) == expected
    model.remove_keys(gone)
    expected = without(expected, gone)
    assert by_key(model) == expected
    model.build_vocab([["new"]], update=True)
    model.wv.add_vector("[pad]", np.ones(3))
    for key in ("new", "[pad]"):
        expected |= dict.fromkeys((what, key) for what in ("note", "rival", "favourite"))
        expected |= {("shadow", key): [0, 0, 0]} | {("score", key, label): 0 for label in LABELS}
    assert by_key(model) == expected


def test_it_follows_keys_that_are_edited_by_hand_or_assigned(model):
    expected, wv = without(by_key(model), model.wv.index_to_key[0]), model.wv
    wv.index_to_key, wv.vectors = wv.index_to_key[:0:-1], wv.vectors[:0:-1]
    wv.key_to_index = {key: row for row, key in enumerate(wv.index_to_key)}
    assert by_key(model) == expected
    model.wv = other = through_a_file(wv)
    other.sort_by_descending_frequency()
    assert by_key(model) == expected


def test_it_follows_labels(model):
    expected = without(by_key(model), "sport") | {("bias", "law"): -1}
    model.weights.keep(np.array([2, 1]), "labels")
    model.weights.append(["law"], "labels")
    assert by_key(model) == expected | {("score", key, "law"): 0 for key in model.wv}
    assert model.weights.spaces["labels"] == ["art", 7, "law"]


@pytest.mark.parametrize("copied", COPIES)
def test_it_is_stored_with_its_holder(model, copied):
    assert by_key(copied(model)) == by_key(model)
    alone = copied(model.wv).weights
    assert_array_equal(alone["shadows"], model.weights["shadows"])
    assert "rivals" not in alone and not alone.spaces


def test_it_survives_a_checkpoint_and_identifies_its_run_if_it_trains(model):
    class StopAtOnce:
        def on_epoch_end(self, model):
            model.stop_training = True

    expected, (resumed, other) = by_key(model), (through_a_file(model) for _ in "ab")
    model.train(TEXT, checkpoint="run", callbacks=[StopAtOnce()])
    resumed.weights.put({"rivals": None})
    resumed.train(TEXT, checkpoint="run")
    assert (by_key(resumed), resumed.losses[:1], len(resumed.losses)) == (expected, model.losses, 3)
    other.weights["shadows"][0] += 1
    with pytest.raises(ValueError, match="other starting vectors"):
        other.train(TEXT, checkpoint="run")


def test_it_rotates(model):
    turned = model.wv.aligned_to(KeyedVectors.from_vectors(model.wv, model.wv.vectors[:, ::-1]))
    assert_allclose(turned.weights["shadows"], -model.wv.vectors[:, ::-1], atol=1e-5)


@pytest.mark.parametrize("name", ["shadows", "rivals", "scores", "biases"])
def test_one_of_the_wrong_shape_is_not_saved(model, name):
    model.weights.put({name: model.weights[name][..., 1:]})
    with pytest.raises(ValueError, match=f"{name} should be"):
        model.save("model")


def test_one_that_is_not_declared_is_refused(model):
    with pytest.raises(KeyError, match="ghosts is not declared"):
        model.weights.put({"ghosts": np.zeros(3)})


def test_a_name_is_declared_only_one_way():
    declare("notes", KEYS, fill=None)
    for name in ("notes", "partners", "state"):
        with pytest.raises(ValueError, match="is taken"):
            declare(name, KEYS)


@pytest.mark.parametrize("name", ["rivals", "notes"])
def test_a_table_that_nobody_declared_is_not_dropped_at_load(model, name):
    model.save("model")
    del TABLES[name]
    with pytest.raises(ValueError, match=f"has the table {name}"):
        type(model).load("model")


@pytest.mark.parametrize(
    ("make", "name", "damage"),
    [
        (partial(FastText, bucket=50), "inputs", None),
        (partial(Word2Vec, position_weights=1), "positions", lambda table: table[:3]),
        (
            lambda text, **_: NNLM(text, vector_size=3, hidden_size=4),
            "special_vectors",
            lambda table: table[:, :2],
        ),
        (Recommender, "partners", None),
        (Recommender, "company", lambda table: table[:, :3]),
        (Recommender, "nearness", lambda table: table[:, :3]),
        (Recommender, "nearness", np.float64),
    ],
)
def test_a_file_with_a_missing_or_misshapen_table_is_refused(make, name, damage):
    (model := make(TEXT, **SMALL)).save("model")
    with safe_open("model", "np") as file:
        metadata, tensors = file.metadata(), load_file("model")
    table = tensors.pop(name)
    tensors |= {name: np.ascontiguousarray(damage(table))} if damage else {}
    save_file(tensors, "model", metadata)
    with pytest.raises(ValueError, match="damaged"):
        type(model).load("model")

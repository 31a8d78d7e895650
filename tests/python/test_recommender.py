"""The Recommender, on shops with a planted rule."""

import pickle
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from support import sessions_of, through_a_file
from zipfvec import Corpus, KeyedVectors, Recommender, Word2Vec, evaluation
from zipfvec.io import model_file
from zipfvec.models import recommender
from zipfvec.recommending import items as item_tables
from zipfvec.recommending.given import tags_in
from zipfvec.recommending.log import Log

SMALL = {"vector_size": 16, "epochs": 8, "negative": 5, "workers": 1}


def names(found):
    return [item for item, _ in found]


@pytest.fixture(scope="module")
def trained():
    return Recommender(sessions_of(1500), {item: [item // 20] for item in range(200)}, **SMALL)


@pytest.fixture
def shop(trained):
    return pickle.loads(pickle.dumps(trained))


def test_it_finds_the_rule_and_reports_how_well(shop):
    assert set(names(shop.recommend([50, "unknown", "52"], topn=3))) == {53, 54, 55}
    assert shop.held_out["recommender"] > 0.99 and shop.held_out["commonest items"] < 0.2
    assert names(shop.recommend([52], candidates=[52, 54, 120, 999])) == [54, 120]
    counts = Counter(item for items in sessions_of(1500) for item in items)
    assert counts[names(shop.recommend([]))[0]] == max(counts.values())
    assert (shop.model.vector_size, shop.model.left_only) == (16, 1)


def test_scores_are_the_blend_of_the_terms(shop):
    shop.blend = {"forward last": 2, "count": 1, "again": -1e30}
    wv = shop.wv
    expected = 2 * shop.model.syn1neg @ wv[9] + np.log(wv.expandos["count"])
    found = dict(shop.recommend([7, 9], topn=1000))
    assert found == pytest.approx(
        {k: expected[wv.get_index(k)] for k in wv if k not in (7, 9)}, abs=1e-4
    )


def test_pairs_are_counted_as_a_plain_loop_counts_them():
    sessions = np.random.default_rng(0).integers(30, size=(40, 12))
    weights = Word2Vec([list(range(30))], min_count=1, vector_size=1).weights
    expected, found = np.zeros((30, 30)), np.zeros((30, 31))
    for half in (sessions[:20], sessions[20:]):
        item_tables.take(weights, np.pad(half, ((0, 0), (0, 1)), constant_values=-1).ravel(), 2)
    for gap in range(1, 9):
        np.add.at(expected, (sessions[:, :-gap], sessions[:, gap:]), gap**-0.7)
    np.put_along_axis(found, weights["partners"], weights["nearness"], axis=1)
    np.testing.assert_allclose(found[:, :30], expected + expected.T / 2, rtol=1e-5)


def test_it_learns_that_people_come_back():
    sessions = [[*items, items[1]] for items in sessions_of(800)]
    history = [10, 12, 13, 15, 17, 20]
    assert names(Recommender(sessions, **SMALL).recommend(history))[0] in history


def test_sorted_baskets_have_no_order():
    random = np.random.default_rng(0)
    baskets = [sorted(n % 20 * 8 + random.choice(8, 5, replace=False)) for n in range(800)]
    shop = Recommender(baskets, ordered=False, **SMALL)
    assert set(names(shop.recommend([14, 15], topn=6))) == set(range(8, 14))


def test_items_come_and_go(shop):
    shop.add_items({"near": [2], "far": [7]})
    assert names(shop.recommend([45], candidates=["near", "far"])) == ["near", "far"]
    for day in range(3):
        shop.update(sessions_of(300, first=1000, seed=day))
    shop.remove_keys([54, 0])
    shop.save("shop")
    for each in (shop, Recommender.load("shop", mmap="r")):
        assert set(names(each.recommend([1050, 1052], topn=3))) == {1053, 1054, 1055}
        assert {53, 55} < set(names(each.recommend([52], topn=4)))
        assert each.recommend([45]) == shop.recommend([45]) and 54 not in each.wv
    assert len(KeyedVectors.load("shop")) == 400


def test_next_item_counts_as_defined(shop):
    first, _, third = names(shop.recommend([52]))[:3]
    result = evaluation.next_item(shop, [[52, first], [52, third], [52, "new"], [52], [52, 150]])
    assert (result.hit_rate, result.ndcg, result.coverage) == (0.5, 1.5 / 4, 10 / 200)
    assert "hit rate 50.0%" in str(result)
    assert result.interval[0] < 0.5 < result.interval[1]


def test_a_tiny_log_needs_no_tuning():
    assert names(Recommender([["a", "b"]], **SMALL).recommend(["a"])) == ["b"]


def test_a_new_item_has_nothing_of_a_retired_one(shop):
    last = shop.wv.index_to_key[-1]
    shop.remove_keys(last)
    shop.add_items({"new": []})
    weights, row = shop.weights, shop.wv.get_index("new")
    assert row not in weights["partners"] and row not in weights["company"]
    assert weights["tags"][row] == [] and not weights["nearness"][row].any()


def test_no_file_holds_a_session():
    random = np.random.default_rng(0)
    sessions = [random.choice(300, 8, replace=False).tolist() for _ in range(200)]
    (shop := Recommender(sessions, **SMALL)).update(sessions[:50], sessions[50:])
    shop.save("shop")
    with model_file.opened("shop", None) as stored:
        arrays = [t.astype("i8").tobytes() for t in stored.tensors.values() if t.dtype.kind in "iu"]
    for items in sessions:
        rows = np.array(list(map(shop.wv.get_index, items)), "i8")
        assert not any(own.tobytes() in array for own in (rows, np.sort(rows)) for array in arrays)


def test_shared_buyers_are_counted_as_a_product_counts_them():
    sessions = np.random.default_rng(0).integers(30, size=(40, 12))
    weights = Word2Vec([list(range(30))], min_count=1, vector_size=1).weights
    item_tables.take(weights, np.pad(sessions, ((0, 0), (0, 1)), constant_values=-1).ravel(), 2)
    bought = (sessions[:, :, None] == np.arange(30)).any(axis=1).astype(int)
    expected, found = bought.T @ bought, np.zeros((30, 31))
    np.put_along_axis(found, weights["company"], weights["shared"], axis=1)
    np.testing.assert_array_equal(weights["buyers"], expected.diagonal())
    np.testing.assert_array_equal(found[:, :30], expected * (expected > 1) * (1 - np.eye(30)))


def test_similar_items_go_with_the_item():
    """Films 0 and 1 have the same viewers, who see them far apart. Some see a film of their own."""
    random = np.random.default_rng(0)
    sessions = [(2 + random.permutation(100)[:30]).tolist() for _ in range(300)]
    for number, items in enumerate(sessions[:60]):
        items[0], items[15], items[-1] = 0, 1000 + number, 1
    shop = Recommender(sessions, weight_decay=0.003, **SMALL)
    assert names(shop.similar_items("0", 1)) == [1] and len(shop.similar_items(0, 999)) == 161
    for found in (shop.similar_items, shop.wv.most_similar):
        assert max(other for item in range(2, 102) for other in names(found(item))) < 1000
    shop.add_items({"a": ["x"], "b": ["x"], "c": ["y"]})
    assert names(shop.similar_items("a", 1)) == ["b"]
    with pytest.raises(KeyError, match="'z'"):
        shop.similar_items("z")


def test_reasons_are_the_scores_parts(shop):
    assert names(shop.explain([120, "unknown", 52, 7], 53))[0] == 52
    assert shop.explain([], 53) == []
    shop.blend = {"forward recent": 1, "pairs plain": 0.5, "again": -1e30}
    outputs, row = shop.model.syn1neg, shop.wv.get_index(53)
    parts = {}
    for item, age in ((51, 1), (52, 0)):
        own = shop.wv.get_index(item)
        near = shop.weights["nearness"][own][shop.weights["partners"][own] == row].sum()
        pushed = shop.wv[item] @ (outputs[row] - outputs.mean(axis=0)) / 1.7
        parts[item] = 0.7**age * (pushed + 0.5 * near / shop.weights.counts[own] ** 0.5)
    expected = {item: part / sum(parts.values()) for item, part in parts.items()}
    assert dict(shop.explain([51, 52], 53)) == pytest.approx(expected, rel=1e-4)


def test_what_is_reported_has_chosen_nothing():
    """On noise, the release's own score was twice chance."""
    random = np.random.default_rng(0)
    logs = ([random.permutation(100)[:8].tolist() for _ in range(100)] for _ in range(30))
    rates = [Recommender(log, **SMALL | {"epochs": 2}).held_out["recommender"] for log in logs]
    assert np.mean(rates) < 10 / 93 + 0.025
    assert rates[0].interval == evaluation.Accuracy(rates[0] * 35, 35, 35).interval
    split = Log([[n, n + 100, n + 200] for n in range(100)], True, 1).split()
    asked = [items[-1] for part in split[1:] for items in part]
    assert len(set(asked)) == len(asked) == 100 and not set(asked) & set(split.rest.keys)


def share_of_own(shop, sessions):
    pairs = zip(shop.recommend_batch(sessions), sessions, strict=True)
    return np.mean([item in items for best, items in pairs for item in names(best)])


def test_a_few_doubled_rows_change_nothing(trained):
    sessions = sessions_of(1500)
    for items in sessions[::20]:
        items.insert(3, items[len(items) % 3])
    shop = Recommender(sessions, {item: [item // 20] for item in range(200)}, **SMALL)
    assert not shop.repeats and shop.held_out == trained.held_out
    assert shop.recommend_batch(sessions) == trained.recommend_batch(sessions)


def test_repeats_does_what_it_says():
    returning = [[*items, items[1]] for items in sessions_of(400)]
    assert share_of_own(Recommender(returning, repeats=False, **SMALL), returning) == 0
    shop = Recommender(sessions_of(400), repeats=True, **SMALL)
    assert shop.repeats and share_of_own(shop, sessions_of(400)) > 0.1


def test_exclude(shop):
    first, second, third = names(shop.recommend([52], 3))
    assert names(shop.recommend([52], 1, exclude=[str(first), "unknown"])) == [second]
    assert names(shop.recommend([52], candidates=[first, third], exclude=first)) == [third]
    assert shop.recommend([], 1, exclude=names(shop.recommend([], 1)))[0] == shop.recommend([])[1]


def test_a_retired_item_stays_so_until_it_is_added(shop):
    shop.remove_keys(["53", 53])
    shop = through_a_file(shop)
    shop.remove_keys(53)
    shop.update([[52, "53", 55]] * 9, earlier=sessions_of(50))
    assert 53 not in shop.wv and shop.retired == ["53"]
    shop.add_items({"53": []})
    shop.update([[52, 53]] * 9)
    assert shop.wv.get_vecattr(53, "count") == 9 and 53 in shop.wv.index_to_key


def test_walks_keep_what_updates_would_forget(monkeypatch):
    """The vectors alone must keep the rule, for items that no update has."""
    first, rates = Recommender(sessions_of(1500), weight_decay=0.01, **SMALL), []
    untouched = [items[:2] for items in sessions_of(400) if 50 < items[0] < 190]
    for rehearsed in (recommender._REHEARSED, 0):
        monkeypatch.setattr(recommender, "_REHEARSED", rehearsed)
        shop = through_a_file(first)
        for day in range(10):
            shop.update(np.array(sessions_of(300, seed=day)) * 7 % 40)
        shop.blend = {"forward last": 1, "again": -1e30}
        rates.append(evaluation.next_item(shop, untouched, 3).hit_rate)
    assert rates[0] > max(rates[1] + 0.05, 0.6), rates


def test_an_update_joins_each_persons_items():
    rows = [(n, item, at) for n, own in enumerate(sessions_of(300)) for at, item in enumerate(own)]
    read = partial(Corpus.from_events, pd.DataFrame(rows), 1, 0, 2)
    whole, shop = Recommender(read(), **SMALL), Recommender(read(until=2), **SMALL)
    shop.update(read(after=2), earlier=read(until=2))
    for name, values in (("partners", "nearness"), ("buyers", "buyers")):
        sums = [
            s.weights[values].reshape(200, -1).sum(1)[s.wv.lookup.rows(range(200))]
            for s in (shop, whole)
        ]
        np.testing.assert_allclose(*sums, rtol=1e-5, err_msg=name)
    with pytest.warns(UserWarning, match="count twice"):
        shop.update(read(after=2))


def test_short_sessions_are_asked_as_often_as_long_ones():
    split = Log([[1, 2], [1, 2, 3]] * 500, True, 1).split()
    assert 0.4 < np.mean([len(items) == 2 for items in split.to_report]) < 0.6


def test_ids_keep_the_models_spelling(shop):
    shop.update([["3", "777", 4.0]])
    shop.add_items({"778": ["2"]})
    assert {type(key) for key in shop.wv.index_to_key} == {int}
    texts = Recommender([["1", 2, "2", 1, "3"]] * 9, {4: ["x"], 1: []}, **SMALL)
    texts.update([[5, 1]])
    texts.wv.remove_keys([3])
    assert sorted(texts.wv.index_to_key) == ["1", "2", "4", "5"]


@pytest.mark.parametrize(
    "container",
    [
        pd.Series,
        pd.DataFrame,
        pl.Series,
        pl.DataFrame,
        pa.array,
        iter,
        np.float64,
        lambda x: np.c_[x],
    ],
)
def test_items_in_any_container(trained, container):
    expected = trained.recommend([50, 52], 5, [53, 54, 55], [54])
    assert (
        trained.recommend(container([50, 52]), 5, container([53, 54, 55]), container([54]))
        == expected
    )


def test_tags_in_any_container():
    table = pd.DataFrame({"item": [0, 0, 9, 8], "tag": ["red", "wool", "red", None]})
    assert tags_in({1: [("a", 2)], 2: {"a": 2}}) == {1: [("a", 2)], 2: [("a", 2)]}
    for tags in (
        table,
        table[["tag", "item"]],
        table.groupby("item").tag.agg(list),
        pl.from_pandas(table),
    ):
        assert tags_in(tags) == {0: ["red", "wool"], 9: ["red"], 8: []}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda shop: shop.recommend(pd.DataFrame({"a": [1], "b": [2]})), "column of items"),
        (lambda shop: shop.recommend([[50, 52]]), "must be a string or an integer"),
        (lambda shop: shop.recommend_batch([["SKU-1"]] * 10), "no item of any history"),
        (lambda shop: shop.recommend([1], candidates=range(500, 510)), "no item of the candidates"),
        (lambda shop: shop.recommend_batch(["50 52", "7"]), "list of items"),
        (lambda _: Recommender([[1, 2]], {"x": [1], "y": [1]}), "no item of the sessions"),
        (lambda shop: shop.add_items(["a", "b"]), "no pair"),
    ],
)
def test_input_is_not_taken_for_a_new_customers(shop, call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call(shop)


def test_a_vector_that_was_given_stays_when_items_are_added():
    shop = Recommender([["tea", "jam", "milk"]] * 9, {"tea": ["hot"]}, vector_size=4)
    shop.wv.add_vector("mine", np.ones(4))
    shop.add_items({"cocoa": ["hot"]})
    assert shop.wv["mine"].tolist() == [1] * 4 and shop.wv["cocoa"].any()


@pytest.mark.parametrize("sessions", [["tea jam", "jam milk"], [7, 8]])
def test_update_refuses_items_in_place_of_sessions(sessions):
    shop = Recommender([["tea", "jam", "milk"]] * 9, vector_size=4)
    with pytest.raises(TypeError, match="list of items"):
        shop.update(sessions)

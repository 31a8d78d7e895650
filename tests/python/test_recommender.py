"""The Recommender, on shops with a planted rule."""

import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import succeed
from zipfvec import KeyedVectors, Recommender, evaluation
from zipfvec.io import model_file
from zipfvec.recommending import items as item_tables

SMALL = {"vector_size": 16, "epochs": 8, "negative": 5, "workers": 1}


def sessions_of(count, first=0, seed=0):
    """Each item is followed by one of the three after it, in a ring of 200."""
    steps = np.random.default_rng(seed).integers(1, 4, (count, 6))
    steps[:, 0] = np.arange(count)
    return (first + steps.cumsum(axis=1) % 200).tolist()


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
    weights = KeyedVectors.from_vectors(range(30), np.ones((30, 1))).weights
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
    assert result.interval[0] < 0.5 < result.interval[1]


def test_a_tiny_log_needs_no_tuning():
    assert names(Recommender([["a", "b"]], **SMALL).recommend(["a"])) == ["b"]


def test_from_purchases_to_recommendations():
    rows = [
        (f"c{n}", item, at)
        for n, items in enumerate(sessions_of(600))
        for at, item in enumerate(items)
    ]
    log = pd.DataFrame(rows, columns=["customer", "item", "time"])
    log[::-1].to_csv("log.csv")
    Path("tags.csv").write_text("item,tags\n1,a|b\nnew,b\n")
    columns = ["log.csv", "--column", "item", "--group-by", "customer", "--order-by", "time"]
    small = ["--vector-size", "8", "--epochs", "4", "--weight-decay", "0.01"]
    printed = succeed(
        "zipfvec",
        "train",
        *columns,
        *small,
        "--model",
        "recommender",
        "--tags",
        "tags.csv",
        "-o",
        "m",
    )
    assert "201 items" in printed and "counting pairs" in printed
    succeed("zipfvec", "recommend", "m", *columns, "-n", "1", "-o", "out.csv")
    steps = pd.read_csv("out.csv", index_col="customer").item - log.groupby("customer").item.last()
    assert (steps % 200).between(1, 3).mean() > 0.9
    assert "hit rate" in succeed(
        "zipfvec", "compare", *columns, *small, "--next-item", "--seeds", "1"
    )


def test_a_new_item_has_nothing_of_a_retired_one(shop):
    last = shop.wv.index_to_key[-1]
    shop.remove_keys(last)
    shop.add_items({"new": []})
    weights, row = shop.weights, shop.wv.get_index("new")
    assert row not in weights["partners"] and row not in weights["remembered"]
    assert weights["tags"][row] == [] and not weights["nearness"][row].any()


def test_the_file_of_its_vectors_model_has_no_sessions(shop):
    shop.model.save("model")
    with model_file.opened("model", None) as stored:
        assert not {"remembered", "partners"} & set(stored.tensors)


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

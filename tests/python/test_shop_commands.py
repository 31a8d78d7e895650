"""A recommender's life, and other models' updates, without Python."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import as_text, refusal, run, sessions_of, succeed
from zipfvec import NNLM, Corpus, FastText, KeyedVectors, Recommender, Word2Vec

COLUMNS = "--column item --group-by customer --order-by time"
SMALL = "--model recommender --vector-size 8 --epochs 4 --weight-decay 0.01 --workers 1"


def zipfvec(command):
    return succeed("zipfvec", *command.split())


@pytest.fixture
def log():
    """Items follow a rule within a visit, and a visit starts anywhere. One is in each month."""
    visits = zip(
        sessions_of(500), np.random.default_rng(0).permutation(sessions_of(500)), strict=True
    )
    rows = [
        (f"c{n}", item, pd.Timestamp(2024, month, 1 + n % 28, 9, at))
        for n, own in enumerate(visits)
        for month, items in enumerate(own, 1)
        for at, item in enumerate(items)
    ]
    (log := pd.DataFrame(rows, columns=["customer", "item", "time"]))[::-1].to_csv("log.csv")
    return log


def test_training_reports_the_next_visit_in_a_few_lines(log):
    done = run("zipfvec", *f"train log.csv {COLUMNS} {SMALL} -o shop".split())
    assert not done.stderr and len(done.stdout.splitlines()) == 6 and "next visit" in done.stdout
    figures = json.loads(zipfvec(f"train log.csv {COLUMNS} {SMALL} --json -o shop"))
    assert figures["held_out"]["recommender"] > 0.9 > 0.15 > figures["next_visit"]["recommender"]
    low, high = figures["intervals"]["next_visit"]["counting pairs"]
    assert low <= figures["next_visit"]["counting pairs"] < high
    zipfvec(f"prepare log.csv {COLUMNS} -o sessions")
    assert json.loads(zipfvec(f"train sessions {SMALL} --json -o shop")) == figures
    assert "hit rate" in zipfvec(f"compare log.csv {COLUMNS} --epochs 1 --next-item --seeds 1")


@pytest.mark.parametrize("unit", [None, "s", "ms", "ns"])
def test_visits_and_periods(log, unit):
    if unit:
        log["time"] = (log.time - pd.Timestamp(0)) // pd.Timedelta(1, unit)
    events = "item", "customer", "time"
    assert Corpus.from_events(log, *events).timing.last_visits == [6] * 500
    later = Corpus.from_events(log, *events, after="2024-02-27 09:03", until="2024-02-27 09:05")
    assert later.groups[:2] == ["c26", "c54"] and {len(items) for items in later} == {2}


def test_a_date_is_never_compared_with_another_kind_of_number():
    log = pd.DataFrame({"u": 1, "i": list("abc"), "t": [6.2, 6.3, 6.4]})
    assert list(Corpus.from_events(log, "i", "u", "t", after=6.2)) == [["b", "c"]]
    for times, after in ((20240301123000, "2024-03-01"), (1709296200, "20240301")):
        with pytest.raises(ValueError, match="cannot be compared"):
            Corpus.from_events(log.assign(t=times), "i", "u", "t", after=after)


def test_a_model_is_scored_on_what_came_later(log):
    zipfvec(f"train log.csv {COLUMNS} {SMALL} --until 2024-01-31 -o shop")
    shop = Recommender.load("shop")
    visits = [list(map(str, items)) for _, items in log.groupby("customer").item]
    found = json.loads(zipfvec(f"eval shop log.csv {COLUMNS} --after 2024-01-31 --json"))
    hits = [items[6] in dict(shop.recommend(items[:6])) for items in visits]
    assert found["recommender"]["hit_rate"] == np.mean(hits) and len(found) == 3
    early = run("zipfvec", *f"eval shop log.csv {COLUMNS} --after 2024-01-10".split())
    assert "flatters" in early.stderr and "counting pairs" in early.stdout
    assert "give a date" in refusal("zipfvec", *f"eval shop log.csv {COLUMNS} --after May".split())


def test_every_night(log):
    Path("tags.csv").write_text("item,tags\n1,a|b\nnew,b\n7,b\n")
    Path("gone").write_text("7\n")
    Path("barred").write_text("8\n")
    zipfvec(f"train log.csv {COLUMNS} {SMALL} --until 2024-01-31 -o shop")
    update = f"update shop log.csv {COLUMNS} --after 2024-01-31 --tags tags.csv -o shop"
    assert "3,000 events" in zipfvec(f"{update} --earlier log.csv --retire gone")
    zipfvec(update)
    shop = Recommender.load("shop")
    assert "new" in shop.wv and "7" not in shop.wv and shop.retired == ["7"]
    Path("none").write_text("item\n")
    zipfvec("update shop --restore gone --retire none -o other")
    assert "7" in Recommender.load("other").wv
    zipfvec(f"recommend shop log.csv {COLUMNS} -n 1 --explain --exclude barred -o next.parquet")
    found = pd.read_parquet("next.parquet").set_index("customer")
    last = log.groupby("customer").item.last()
    assert ((found.item.astype(int) - last) % 200).between(1, 3).mean() > 0.8
    assert (found.because.astype(int) == last[found.index]).mean() > 0.6 and "8" not in set(
        found.item
    )
    zipfvec("neighbours shop 50 -o near.parquet")
    expected = [item for item, _ in shop.similar_items(50)]
    assert pd.read_parquet("near.parquet").neighbour.tolist() == expected
    assert zipfvec("similar shop 50").split()[1::2] == expected
    log.assign(item="SKU-" + log.item.astype(str)).to_csv("other.csv")
    assert "knows no item" in refusal(
        "zipfvec", *f"recommend shop other.csv {COLUMNS} -o n".split()
    )
    assert not Path("n").exists()


@pytest.mark.parametrize("kind", [Word2Vec, FastText, NNLM])
@pytest.mark.parametrize("source", ["text", "-", "t.csv --column body"])
def test_every_model_goes_on(sentences, kind, source):
    texts = [" ".join(words).upper() + ", Fresh!" for words in sentences[:50]]
    Path("text").write_text("\n".join(texts))
    pd.DataFrame({"body": texts}).to_csv("t.csv")
    first = Corpus.from_text(as_text(sentences).splitlines())
    (model := kind(first, vector_size=4, epochs=1, workers=1)).save("old")
    succeed("zipfvec", "update", "old", *source.split(), "-o", "new", input="\n".join(texts))
    if kind is not NNLM:
        model.build_vocab(texts, update=True)
    model.train(texts)
    new = kind.load("new")
    assert new.wv.index_to_key == model.wv.index_to_key and ("fresh" in new.wv.key_to_index) == (
        kind is not NNLM
    )
    np.testing.assert_array_equal(new.wv.vectors, model.wv.vectors)


def test_vectors_alone_cannot_go_on(corpus):
    KeyedVectors.from_vectors(["a"], np.ones((1, 2))).save("v")
    assert "KeyedVectors" in refusal("zipfvec", "update", "v", corpus, "-o", "new")

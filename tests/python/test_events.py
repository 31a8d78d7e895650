"""Event logs: which cells are one id, and in what order."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import refusal
from zipfvec import Corpus, Word2Vec

LOG = "who;item;when\nb;Red Hat;{}\na;x;{}\nb;y;{}\n;z;{}\na;w;{}\n"


@pytest.mark.parametrize(
    ("moments", "time_format"),
    [
        ((10, 5, 9, 1, 5), None),
        ([f"2024-01-{day:02} 08:00" for day in (10, 5, 9, 1, 5)], None),
        (("1/2/2024", "5/1/2024", "9/1/2024", "1/1/2024", "5/1/2024"), "%d/%m/%Y"),
    ],
)
def test_an_event_log_becomes_sessions(moments, time_format):
    Path("log.csv").write_text(LOG.format(*moments))
    for source in ("log.csv", pd.read_csv("log.csv", sep=";")):
        with pytest.warns(UserWarning, match="1 rows are left out"):
            corpus = Corpus.from_events(source, "item", "who", "when", time_format=time_format)
        assert list(corpus) == [["y", "Red Hat"], ["x", "w"]]


def test_an_ambiguous_date_asks_for_its_layout():
    Path("log.csv").write_text(LOG.format(*["1/2/2024"] * 5))
    with pytest.raises(ValueError, match=r"log.csv, line 2: when '1/2/2024' .* --time-format"):
        Corpus.from_events("log.csv", "item", "who", "when")


BIG = 1_700_000_000_000_000_000


@pytest.mark.parametrize(
    "times",
    [
        [BIG + 3, BIG + 2, BIG + 1],
        np.array([2**64 - 1, 2**64 - 2, 0], np.uint64),
        [Decimal(f"1700000000.00000000{n}") for n in (3, 2, 1)],
        pd.to_datetime([BIG + 3, BIG + 2, BIG + 1]),
        pd.to_datetime([BIG + 3, BIG + 2, BIG + 1], utc=True).tz_convert("Asia/Tokyo"),
        ["2024-01-01T01:00:00.5Z", "2024-01-01T05:00:00.25+04:00", "2024-01-01"],
        ["10:00:00", "09:30:00", "09:00"],
    ],
)
def test_order_is_exact(times):
    log = pd.DataFrame({"user": 1, "item": ["c", "b", "a"], "time": times})
    log.to_csv("log.csv")
    for source in (log, "log.csv"):
        assert list(Corpus.from_events(source, "item", "user", "time")) == [["a", "b", "c"]]


def test_an_id_is_the_same_in_any_type_of_file():
    Path("log.csv").write_text("user,item\n1,7.0\n1.0,007\nNULL,9\n1,\\N\n1,7\n1,8\n")
    with pytest.warns(UserWarning, match="2 rows are left out"):
        texts = Corpus.from_events("log.csv", "item", "user")
    assert list(texts) == [["7", "007", "7", "8"]]
    numbers = Corpus.from_events(pd.DataFrame({"u": [1, "1"], "i": [7.0, 8]}), "i", "u")
    model = Word2Vec(numbers, min_count=1, sample=0, vector_size=4)
    model.build_vocab(texts, update=True)
    assert model.wv.index_to_key == [7, 8, "007"]
    assert model.train(texts, epochs=1) == (4, 4)
    assert model.wv.get_index("7") == model.wv.get_index(7)


def test_a_list_is_no_id():
    with pytest.raises(ValueError, match="row 1: a cell must hold one id"):
        Corpus.from_events(pd.DataFrame({"u": [1], "i": [[7]]}), "i", "u")


def test_english_test_sets_do_not_score_a_log():
    Path("log.csv").write_text("user,item\n1,a\n1,b\n")
    options = ["--column", "item", "--group-by", "user"]
    assert "not text" in refusal("zipfvec", "compare", "log.csv", *options)

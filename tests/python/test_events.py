"""Event logs: which cells are one id, and in what order."""

from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import COPIES, refusal
from zipfvec import Corpus, Word2Vec
from zipfvec.io import columns, delimited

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
        ["9999-12-31 00:00:00 UTC", "20240101T100000", "1500-01-01 00:00:00,123456789"],
        [date(2024, 1, 3), date(2024, 1, 2), date(1, 1, 1)],
        [1e20, -0.25, -0.5],
        ["1e300", "1", "1e-99999999"],
        ["2024-02", "2024-01", "2023-12"],
    ],
)
def test_order_is_exact(times):
    log = pd.DataFrame({"user": 1, "item": ["c", "b", "a"], "time": times})
    log.to_csv("log.csv")
    for source in (log, "log.csv"):
        assert list(Corpus.from_events(source, "item", "user", "time")) == [["a", "b", "c"]]


def test_an_id_is_the_same_in_any_type_of_file():
    Path("log.csv").write_text("user,item\n1,7.0\n1.0,007\nNULL,9\n1,\\N\n1,7\n1,8\n")
    with pytest.warns(UserWarning, match=r"2 rows are left out, .* spelt NULL, \\N"):
        texts = Corpus.from_events("log.csv", "item", "user")
    assert list(texts) == [["7", "007", "7", "8"]]
    numbers = Corpus.from_events(pd.DataFrame({"u": [1, "1"], "i": [7.0, 8]}), "i", "u")
    model = Word2Vec(numbers, min_count=1, sample=0, vector_size=4)
    model.build_vocab(texts, update=True)
    assert model.wv.index_to_key == [7, 8, "007"]
    assert model.train(texts, epochs=1) == (4, 4)
    assert model.wv.get_index("7") == model.wv.get_index(7)


def test_a_list_is_no_group():
    with pytest.raises(ValueError, match="row 2: a cell must hold one id"):
        Corpus.from_events(pd.DataFrame({"u": [1, [1]], "i": [7, 8]}), "i", "u")


def test_each_item_in_an_array_is_an_event():
    lists = [["c"], [], ["a", "b"], ["c", "a"]]
    log = pd.DataFrame({"u": [1, 1, 1, 2], "t": [3, 2, 1, 4], "plain": lists})
    log["items"] = [[{"id": item} for item in items] for items in lists]
    log.to_json("log.jsonl", orient="records", lines=True)
    log.to_parquet("log.parquet")
    for source, column in product((log, "log.jsonl", "log.parquet"), ("plain", "items.id")):
        assert list(Corpus.from_events(source, column, "u", "t")) == [["a", "b", "c"], ["c", "a"]]


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["250", "250.0", "250.00", "250.01"], None),
        (["7.0", "7", "A"], None),
        ([71053, "85123A", "caf\udce9"], None),
        (["+49", "-7", "2020-01-01T00:00:00"], None),
        ([10**30 + 1, 10**30 + 2], None),
        (np.array([2**64 - 1, 3], np.uint64), [2**64 - 1, 3]),
        ([Decimal(10**30 + 1), Decimal("0E-10")], [10**30 + 1, 0]),
        ([12345678901.0, 2.0], [12345678901, 2]),
        ([250.0, 250.01], [250, "250.01"]),
        (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01", "2024-02"]),
        (pd.cut([1, 7], [0, 5, 9]), ["(0, 5]", "(5, 9]"]),
        ([" a ", "NA"], ["a", "NA"]),
        (pd.Categorical([3, 1]), [3, 1]),
        ([-(2**63), 2**63 - 1, 0], [-(2**63), 2**63 - 1, 0]),
    ],
)
def test_an_id_leaves_as_it_came(cells, keys):
    log = pd.DataFrame({"item": pd.Series(cells, dtype=object if keys is None else None), "u": 1})
    assert list(Corpus.from_events(log, "item", "u")) == [keys or cells]
    assert Corpus.from_events(pd.concat([log, log.assign(u=2)]), "u", "item").groups == (
        keys or cells
    )


def test_decimal_codes_stay_apart_in_files_and_updates():
    Path("log.csv").write_text("u,code\n1,250\n1,250.0\n1,250.01\n")
    corpus = Corpus.from_events("log.csv", "code", "u")
    assert list(corpus.spelt_like({"250"})) == [["250", "250.0", "250.01"]]
    ids = pa.array([Decimal(10**30 + 1), Decimal(5)], pa.decimal128(38, 0))
    pq.write_table(pa.table({"u": [1, 1], "code": ids}), "log.parquet")
    assert list(Corpus.from_events("log.parquet", "code", "u")) == [[10**30 + 1, 5]]


def test_a_repeated_header_is_no_event():
    Path("log.csv").write_text("u,i,t\n1,oak,2\n\ufeffu,i,t\n1,elm,1\nu,i,t\n2,oak,noon\n")
    with pytest.raises(ValueError, match="line 6: t 'noon'"):
        Corpus.from_events("log.csv", "i", "u", "t")
    assert list(Corpus.from_events("log.csv", "i", "u")) == [["oak", "elm"], ["oak"]]


@pytest.mark.parametrize(
    "times",
    [
        pa.array([datetime(9999, 12, 31), datetime(2020, 1, 2), datetime(1500, 1, 1)]),
        pa.array([BIG + 3, BIG + 2, BIG + 1], pa.timestamp("ns")),
    ],
)
def test_sparks_times(times):
    log = pa.table({"u": [1] * 3, "i": list("cba"), "t": times})
    pq.write_table(log, "log.parquet", use_deprecated_int96_timestamps=True)
    assert list(Corpus.from_events("log.parquet", "i", "u", "t")) == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("times", "layout"),
    [
        (
            ["1/2/24 9:00:00,5 PM", "1/2/24 9:00:00,25 PM", "1/2/24 10:00:00,75 AM"],
            "%d/%m/%y %I:%M:%S,%f %p",
        ),
        (
            ["1.1.2024 10:00 +0000", "1.1.2024 11:00 +02:00", "31.12.2023 23:00 +0000"],
            "%d.%m.%Y %H:%M %z",
        ),
        (["2024-10-1", "2024-02-7", "2024-02-1"], "%G-%V-%u"),
        ([20240101100003.0, 20240101100002.0, 20240101100001.0], "%Y%m%d%H%M%S"),
        ([20240301.0, 20240201.0, 20240131.0], "%Y%m%d"),
    ],
)
def test_times_in_a_layout(times, layout):
    log = pd.DataFrame({"u": 1, "i": list("cba"), "t": times})
    assert list(Corpus.from_events(log, "i", "u", "t", time_format=layout)) == [["a", "b", "c"]]


@pytest.mark.parametrize(("time", "layout"), [("10-05", None), ("Z", None), ("1/1/99", "%d/%m/%Y")])
def test_what_is_no_time_is_refused(time, layout):
    log = pd.DataFrame({"u": 1, "i": ["a", "b"], "t": time})
    with pytest.raises(ValueError, match=f"row 1: t '{time}' is not"):
        Corpus.from_events(log, "i", "u", "t", time_format=layout)


def test_objects_keep_their_meaning():
    one, two = UUID(int=1), UUID(int=2)
    log = pl.DataFrame({"u": [1] * 3, "i": pl.Series([one, two, UUID(int=1)], dtype=pl.Object)})
    assert list(Corpus.from_events(log, "i", "u")) == [[str(one), str(two), str(one)]]
    spans = pd.Series([timedelta(days=10), timedelta(days=2)], dtype=object)
    log = pd.DataFrame({"u": 1, "i": ["b", "a"], "t": spans})
    assert list(Corpus.from_events(log, "i", "u", "t")) == [["a", "b"]]


def test_numbers_and_times_do_not_mix():
    Path("log.csv").write_text("u,i,t\n1,a,2024-01-01\n1,b,20240102\n")
    with pytest.raises(ValueError, match=r"line 3: t '20240102' mixes"):
        Corpus.from_events("log.csv", "i", "u", "t")


SPELLINGS = [
    lambda n: f"{n - 3}" if n % 4 == 0 else f"{n - 3}.0",
    lambda n: f"1700000000.00000000{n}",
    lambda n: f"2024-01-01T00:00:00.{n:06}Z" if n % 2 else f"2024-01-01 02:00:00.{n:06}000+02",
]


@given(
    st.lists(st.tuples(*[st.integers(0, 9)] * 3), max_size=40),
    st.sampled_from(SPELLINGS),
    st.integers(1, 300),
    st.integers(1, 3),
)
def test_sessions_are_those_of_a_plain_sort(rows, spell, block, min_count):
    rows = [(10, 0, 0), (10, 1, 0)] * 3 + rows
    text = "".join(f"u{user},i{item},{spell(time)}\n" for user, item, time in rows)
    Path("log.csv").write_text(f"user,item,time\n{text}")
    counts, expected = Counter(item for _, item, _ in rows), {f"u{row[0]}": [] for row in rows}
    for user, item, _ in sorted(rows, key=lambda row: row[2]):
        expected[f"u{user}"] += [f"i{item}"] * (counts[item] >= min_count)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK", block)
        patch.setattr(columns, "BLOCK", block)
        patch.setattr(columns, "HEAD_LINES", 3)
        read = partial(Corpus.from_events, "log.csv", "item", "user", "time")
        for corpus in (read(min_count=min_count), Corpus.read(read(), min_count=min_count)):
            assert list(zip(corpus.groups, corpus, strict=True)) == [
                p for p in expected.items() if p[1]
            ]


def test_groups_are_stored():
    log = pd.DataFrame({"u": [7, "Ann Lee", 7], "i": ["oak", "elm", "Red hat"]})
    corpus, stored = Corpus.from_events(log, "i", "u"), Path(__file__).with_name("fixtures")
    for each in (*(copied(corpus) for copied in COPIES), Corpus.load(stored / "corpus-3.ids")):
        assert (each.groups, list(each)) == ([7, "Ann Lee"], [["oak", "Red hat"], ["elm"]])


def test_english_test_sets_do_not_score_a_log():
    Path("log.csv").write_text("user,item\n1,a\n1,b\n")
    options = ["--column", "item", "--group-by", "user"]
    assert "not text" in refusal("zipfvec", "compare", "log.csv", *options)

"""Tables as programs write them and as people save them."""

import csv
import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zipfvec import Corpus, Word2Vec
from zipfvec.io.columns import read_columns

TEXTS = ['The end.Start<br />again, "he" said', "Größe; zwei\nZeilen", "", "Last one"]
TOKENS = [
    ["the", "end", "start", "again", "he", "said"],
    ["größe", "zwei", "zeilen"],
    ["last", "one"],
]
FRAME = pd.DataFrame({"id": range(4), "Body": TEXTS, "stars": [1.5, 2, 3, 4]})
CSV = FRAME.to_csv(index=False)
TABLES = {
    "plain.csv": CSV,
    "excel.csv": "\ufeffsep=;\r\nBody\r\n\r\n" + FRAME.to_csv(sep=";", decimal=","),
    "titled.txt": "Our reviews,,\n,,\n" + CSV,
    "named.csv": "Export of id, body, and stars\n\n" + CSV,
    "notes.csv": "# note, on the body\n" * 25 + CSV,
    "tabs.tsv": FRAME.to_csv(sep="\t", index=False),
    "r.tsv": FRAME.to_csv(sep="\t", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "unquoted.tsv": 'id\tbody\n1\t"The end" Start again he said\n'
    '2\t"Größe zwei Zeilen\n3\t\n4\tLast one"',
    "alone.csv": 'body\nThe end, start again; he said\n"Größe zwei\nZeilen"\n\nLast one\n',
    "rows.jsonl": FRAME.replace("", None).to_json(orient="records", lines=True),
    "array.json": FRAME.to_json(orient="records", indent=2),
}


def cells(source, name="body"):
    return [cell or "" for _, _, (cell,) in read_columns(source, [name])]


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(name):
    Path(name).write_bytes(TABLES[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(TABLES[name].lstrip("\ufeff").encode("utf-16")))
    assert list(Corpus.from_text([name, f"{name}.gz"], column="body")) == TOKENS * 2
    assert len(cells(name)) == len(TEXTS)
    with pytest.raises(ValueError, match=r"(?i)no column 'bodi': its .*did you mean 'body'"):
        Corpus.from_text(name, column="bodi")


def _with_csv(frame, path, separator):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([frame.columns, *frame.to_numpy()])


def _with_pandas(frame, path, separator):
    frame.to_csv(path, sep=separator, index=False)


def _with_pyarrow(frame, path, separator):
    arrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.csv")
    writer.write_csv(arrow.table(frame), path, writer.WriteOptions(delimiter=separator))


CELL = st.lists(st.sampled_from([*',;\t|"\n ', "\r\n", "body", "oak"]), max_size=4).map("".join)


@pytest.mark.parametrize("write", [_with_csv, _with_pandas, _with_pyarrow])
@given(
    rows=st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=6),
    names=st.sampled_from([["body"], ["a", "body"], ["body", "b", "c"]]),
    separator=st.sampled_from(",;\t"),
)
def test_what_is_read_is_what_was_written(write, rows, names, separator):
    frame = pd.DataFrame([row[: len(names)] for row in rows], columns=names)
    separator = separator if len(names) > 1 else ","
    write(frame, path := Path("t.tsv" if separator == "\t" else "t.csv"), separator)
    assert cells(path) == frame["body"].tolist()


def test_other_sources():
    arrow, polars = pytest.importorskip("pyarrow"), pytest.importorskip("polars")
    FRAME.to_parquet("table.parquet")
    FRAME.to_feather("table.feather")
    Path("nested").write_text("".join(json.dumps({"a": {"b": t}}) + "\n" for t in TEXTS))
    for source in (
        ("table.parquet", "body"),
        ("table.feather", "body"),
        (FRAME, "Body"),
        (polars.DataFrame({"body": TEXTS}).lazy(), "body"),
        (arrow.table({"body": [text.encode() for text in TEXTS]}), "body"),
        ("nested", "a.b"),
        [FRAME.Body.astype("string").replace("", pd.NA)],
        [arrow.chunked_array([TEXTS])],
    ):
        assert list(Corpus.from_text(*source)) == TOKENS


def test_a_folder_from_spark():
    for day, text in [("007", "body\noak\n"), ("a%20b", "body\nelm\n"), ("c", "")]:
        Path(f"t/day={day}").mkdir(parents=True)
        Path(f"t/day={day}/part-0.csv").write_text(text)
    Path("t/_SUCCESS").write_text("{}")
    assert [row for *_, row in read_columns("t", ["day", "body"])] == [
        ["007", "oak"],
        ["a b", "elm"],
    ]


def test_a_field_that_only_a_late_record_has():
    Path("t.jsonl").write_text('{"id": 1}\n' * 9000 + '{"Body": "oak"}')
    assert cells("t.jsonl") == [""] * 9000 + ["oak"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t", "id,body\n1,a, b\n", "line 2 has 3 cells"),
        ("t", 'id,body\n1,ok\n2,"open\n3,b\n', "line 3: a quoted cell"),
        ("t", "body,body\na,b\n", "2 columns named"),
        ("t", "id,kind\n1,a\n2,body\n3,c\n", "header is on line 1, has no column"),
        ("t", '{"body": "a"}\n{"body": \n', "line 2 is not a JSON object"),
        ("t.json", '[{"body": "a"},\n', "cut short"),
        ("t.xlsx", "PK\3\4", "spreadsheet"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(ValueError, match=cause):
        Corpus.from_text(name, column="body")


def test_a_table_is_not_read_as_lines():
    Path("t.csv").write_text(CSV)
    with pytest.raises(ValueError, match="--column"):
        Corpus.from_text("t.csv")
    with pytest.warns(UserWarning, match="--column"):
        Word2Vec(corpus_file="t.csv", min_count=1)

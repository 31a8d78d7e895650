"""Tables as programs write them and as people save them."""

import csv
import gzip
import json
import sys
from pathlib import Path

import pandas as pd
import polars
import pyarrow as arrow
import pytest

from support import run
from zipfvec import Corpus, Word2Vec
from zipfvec.io.batches import rows_of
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
    return [cell or "" for (cell,) in rows_of(read_columns(source, [name]))]


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(name):
    Path(name).write_bytes(TABLES[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(TABLES[name].lstrip("\ufeff").encode("utf-16")))
    assert list(Corpus.from_text([name, f"{name}.gz"], column="body")) == TOKENS * 2
    assert len(cells(name)) == len(TEXTS)
    with pytest.raises(ValueError, match=r"(?i)no column 'bodi': its .*did you mean 'body'"):
        Corpus.from_text(name, column="bodi")


def test_other_sources():
    FRAME.to_parquet("table.parquet.gz", compression="gzip")
    polars.DataFrame({"body": TEXTS}).write_ipc("views.arrow")
    polars.DataFrame({"body": TEXTS}, {"body": polars.Categorical}).write_ipc_stream("stream.arrow")
    nested = pd.DataFrame({"a": [{"b": text} for text in TEXTS]})
    nested.to_parquet("nested.parquet")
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
        ("nested.parquet", "a.b"),
        (nested, "a.b"),
        ("table.parquet.gz", 1),
        ("views.arrow", "body"),
        ("stream.arrow", "body"),
        (FRAME.set_axis(["id", "body", "id"], axis=1), "body"),
        (FRAME.set_axis([1, 0, 2], axis=1), 0),
        (arrow.table({"body": TEXTS}).to_reader(), "body"),
        [polars.Series(TEXTS)],
        [FRAME.Body.astype("string").replace("", pd.NA)],
        [arrow.chunked_array([TEXTS])],
    ):
        assert list(Corpus.from_text(*source)) == TOKENS


def test_a_folder_from_spark():
    for day, text in [("007", "body\noak\n"), ("a%20b", "body\nelm\n"), ("c", "")]:
        Path(f"t/day={day}").mkdir(parents=True)
        Path(f"t/day={day}/part-0.csv").write_text(text)
    Path("t/_SUCCESS").write_text("{}")
    assert list(rows_of(read_columns("t", ["day", "body"]))) == [("007", "oak"), ("a b", "elm")]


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
        ("t", "1,a\n2,b\n", "no column 'body'"),
        ("t", "PAR1\x15 and no more", "cut short or damaged"),
        ("t", "id,text\n" + "1,a b\n" * 9 + "2,a body\n3,a b\n", "its columns are 'id', 'text'"),
        ("t", '"body" "time"\n"a" 2024-01-01 10:00:01\n', "line 2 has 3 cells"),
        ("t.xlsx", "PK\3\4", "spreadsheet"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(ValueError, match=cause):
        Corpus.from_text(name, column="body")


LOG = [("7", "Red hat", "2"), ("7", "30", "1"), ("8", "30", "3")]


@pytest.mark.parametrize(
    "text",
    [
        "7,Red hat,2\n7,30,1\n8,30,3",
        "7::Red hat::2\r\n7::30::1\r\n8::30::3\r\n",
        '  7  "Red hat"   2 \n  7  30 1\n\n  8  30   3\n',
        "# Clicks, in March\nOur log;;\n7;Red hat;2\n7;30;1\n8;30;3\n",
        "who|what|when\n7|Red hat|2\n7|30|1\nwho|what|when\n8|30|3\n",
        "Clicks, in, March\n\nwho,what,when\n7,Red hat,2\n7,30,1\n8,30,3\n",
        "V1,V2,V3\n7,Red hat,2\n7,30,1\n8,30,3\n",
        "7,Red hat,2\r7,30,1\r8,30,3\r",
    ],
)
def test_columns_by_place(text):
    Path("log.dat").write_bytes(text.encode())
    assert list(rows_of(read_columns("log.dat", [0, "1", 2]))) == LOG


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("alice,oak\nbob,elm\n", "alice"),
        ("user,item\nbob,elm\n", "bob"),
        ("0,1\n1,2\n", "0"),
        ("0,1\nbob,elm\n", "bob"),
        ("0,1,2\n7,8,9\n", "7"),
        ("david,android\nbob,elm\n", "david"),
        ("ham,hello there\nspam,win 100\n", "ham"),
        ("neg,,one\npos,a,b\npos,c,d\n", "neg"),
        ("userName,itemName\nbob,elm\n", "bob"),
        ("u1,i1\nu2,i2\n", "u1"),
        ("7,NULL\n8,9\n", "7"),
        ("7,2020-01-01 10:00\n8,2020-01-01 11:00\n", "7"),
        ("7,,a\n8,b,c\n9,d,e\n", "7"),
        ("name,id\noak\\, old,7\nelm,8\n", "oak, old"),
    ],
)
def test_a_first_row_of_data_is_data(text, first):
    Path("t").write_text(text)
    assert next(rows_of(read_columns("t", [0, 1])))[0] == first


@pytest.mark.parametrize(
    ("text", "bodies"),
    [
        ('id::body\n1::"so bad\n2::fine\n3::12"\n', ['"so bad', "fine", '12"']),
        ('id\tbody\n1\t" great\n2\tsay ""\n3\t15"\n', ['" great', 'say ""', '15"']),
        ('id,body\n1,"a, C:\\d\\"\n2,b\n3,15"\n', ["a, C:\\d\\", "b", '15"']),
        ('id,body\n1,a\\, b\n2,c\\\nd 5"\n3,\\N\n', ["a, b", 'c\nd 5"', "\\N"]),
        ("id,body\n1,C:\\\n2,D:\\\n", ["C:\\", "D:\\"]),
        ('"id","body"\n"1","aa",""\n"2","bb",""\n', ["aa", "bb"]),
        ("# id body time\n1 oak 5\n2 elm 6\n", ["oak", "elm"]),
        ('{"body": "a", "x": []}\n{"body": []}', ["a", ""]),
    ],
)
def test_no_row_is_joined_or_shifted(text, bodies):
    Path("t").write_text(text)
    assert cells("t") == bodies


def test_each_object_in_an_array_is_a_row():
    Path("t").write_text('{"data": [{"text": "A cat."}, null, {"text": "Dogs"}]}')
    assert list(Corpus.from_text("t", "data.text")) == [["a", "cat"], ["dogs"]]


def test_a_doubtful_header_is_named():
    Path("t").write_text("guest,home\n7,oak\n")
    with pytest.warns(UserWarning, match="line 1 is taken for a header"):
        assert cells("t", 1) == ["oak"]


def test_the_user_overrules_the_separator():
    Path("t").write_text('a,b<>c\nd,e<>"f<>g"\n')
    assert cells("t", 1) == ["b<>c", 'e<>"f<>g"']
    assert list(Corpus.from_text("t", 1, separator="<>")) == [["c"], ["f", "g"]]
    with pytest.raises(ValueError, match="cannot separate"):
        Corpus.from_text("t", 1, separator='"')


@pytest.mark.parametrize(
    "row", ['{}\t"oak\t5"\t"elm', '{}\t"oak\tx\ty', '{}\tx"\ty\t"oak', '{}\t\\"a\\"\tb\tc']
)
def test_stray_quotes_in_every_row_take_a_few_passes(monkeypatch, row):
    lines, reader = [], csv.reader
    monkeypatch.setattr(
        csv, "reader", lambda f, **o: reader((lines.append(1) or x for x in f), **o)
    )
    Path("t.tsv").write_text("id\ta\tb\tc\n" + "".join(row.format(n) + "\n" for n in range(3000)))
    assert cells("t.tsv", "id") == list(map(str, range(3000)))
    assert len(lines) < 20 * 3000


def test_plain_text_needs_no_pyarrow(corpus):
    script = f"""
import sys, zipfvec, zipfvec.cli
zipfvec.Word2Vec(corpus_file={str(corpus)!r}, epochs=1)
for options in (["--raw"], ["--model", "recommender", "--weight-decay", "0", "--vector-size", "4"]):
    assert zipfvec.cli.main(["train", {str(corpus)!r}, "--epochs", "1", "-o", "m", *options]) == 0
assert "pyarrow" not in sys.modules
"""
    result = run(Path(sys.executable).name, "-c", script)
    assert result.returncode == 0, result.stderr


def test_a_table_is_not_read_as_lines():
    Path("t.csv").write_text(CSV)
    with pytest.raises(ValueError, match="--column"):
        Corpus.from_text("t.csv")
    with pytest.warns(UserWarning, match="--column"):
        Word2Vec(corpus_file="t.csv", min_count=1)

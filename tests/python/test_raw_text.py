"""The tokenizer, tables as people save them, and event logs."""

# ruff: noqa: RUF001

import gzip
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zipfvec import NNLM, Corpus, FastText, KeyedVectors, Word2Vec
from zipfvec.corpus import raw_text
from zipfvec.corpus.tokenizer import tokenize

TEXTS = ['The end.Start<br />again, "he" said', "Größe; zwei\nZeilen", "", "Last one"]
TOKENS = [
    ["the", "end", "start", "again", "he", "said"],
    ["größe", "zwei", "zeilen"],
    ["last", "one"],
]
FRAME = pd.DataFrame({"id": range(4), "Body": TEXTS, "stars": [1.5, 2, 3, 4]})
SMALL = {"vector_size": 8, "workers": 1, "min_count": 1, "sample": 0}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't stop_me: 3.5%", "don t stop me 3 5"),
        ('<a href="x y">link</a><!-- note --><style>p {}</style>R&amp;D &lt;br&gt;', "link r d"),
        ("1 < 2 and 3 > 2, AT&T", "1 2 and 3 2 at t"),
        (
            "Cafe\u0301 \uff21\uff22 \ufb01ne Brand\u2122 soft\u00adware",
            "café ab fine brand software",
        ),
        ("ΟΔΟΣ \u0130zmir «Мир»\u00a0x", "οδος izmir мир x"),
        ("हिन्दी, தமிழ்! می\u200cخواهم ٣", "हिन्दी தமிழ் می\u200cخواهم ٣"),
        ("ok\u2764\ufe0f \U0001f468\u200d\U0001f469 a\u200bb", "ok a b"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@given(st.text())
def test_tokens_are_their_own_tokens(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


def test_text_without_spaces_asks_for_a_tokenizer():
    text = ["我们今天去公园散步 公园"]
    with pytest.warns(UserWarning, match="tokenizer="):
        Corpus.from_text(text)
    Word2Vec(Corpus.from_text(text, tokenizer=list), **SMALL).save("model")
    wv = KeyedVectors.load("model")
    with pytest.raises(ValueError, match="function list, which was not stored"):
        wv.embed(text)
    wv.tokenizer = list
    assert wv.embed(["公园"]).any()


TABLES = {
    "plain.csv": FRAME.to_csv(index=False),
    "excel.csv": "\ufeffsep=;\r\nBody\r\n\r\n" + FRAME.to_csv(sep=";", decimal=",") + ";;;\r\n",
    "titled.txt": "Our reviews,,\n,,\n" + FRAME.to_csv(index=False) + FRAME[:0].to_csv(index=False),
    "tabs.tsv": FRAME.to_csv(sep="\t", index=False),
    "unquoted.tsv": 'id\tbody\n1\t"The end" Start again he said\n'
    '2\t"Größe zwei Zeilen\n3\n4\tLast "one"',
    "alone.csv": 'body\nThe end, start again; he said\n"Größe zwei\nZeilen"\n""\nLast one\n',
    "rows.jsonl": FRAME.replace("", None).to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(name):
    Path(name).write_bytes(TABLES[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(TABLES[name].encode()))
    assert list(Corpus.from_text([name, f"{name}.gz"], column="body")) == TOKENS * 2
    assert len(list(raw_text.tokenized(name, "body", tokenize))) == len(TEXTS)
    with pytest.raises(
        ValueError, match=r"(?i)no column 'bodi': its .*'body'.*did you mean 'body'"
    ):
        Corpus.from_text(name, column="bodi")


def test_other_sources():
    pytest.importorskip("pyarrow")
    FRAME.to_parquet("table.parquet")
    Path("nested").write_text("".join(json.dumps({"a": {"b": t}}) + "\n" for t in TEXTS))
    column = FRAME.Body.astype("string").replace("", pd.NA)
    for source in (
        ("table.parquet", "body"),
        (FRAME, "Body"),
        ("nested", "a.b"),
        [column],
        [TEXTS],
    ):
        assert list(Corpus.from_text(*source)) == TOKENS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,body\n1,a, b\n", "line 2 has 3 cells"),
        ('id,body\n1,ok\n2,"open\n3,b\n', "line 3: a quoted cell"),
        ("body,body\na,b\n", "2 columns named"),
        ('{"body": "a"}\n{"body": \n', "line 2 is not a JSON object"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(text, cause):
    Path("table").write_text(text)
    with pytest.raises(ValueError, match=cause):
        Corpus.from_text("table", column="body")


def test_only_tables_are_warned_of(corpus):
    for name in ("plain.csv", "tabs.tsv", "rows.jsonl"):
        Path(name).write_text(TABLES[name])
        for read in (Corpus.from_text, lambda name: Word2Vec(corpus_file=name, **SMALL)):
            with pytest.warns(UserWarning, match="--column"):
                read(name)
    Path("prose.txt").write_text("Well, yes.\nWell, no.\nPerhaps, then.\nOr, not.\n")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        Corpus.from_text([corpus, "prose.txt"])


def test_another_encoding_is_named():
    Path("old.txt").write_bytes("Größe zwei".encode("cp1252"))
    with pytest.warns(UserWarning, match="--encoding"):
        Corpus.from_text("old.txt")
    assert list(Corpus.from_text("old.txt", encoding="cp1252")) == [["größe", "zwei"]]


def test_long_lines_and_tags_across_lines(monkeypatch):
    monkeypatch.setattr(raw_text, "PIECE", 20)
    Path("text").write_text("<p\nclass=x>One\n\n" + "Word, " * 50 + "\nend")
    lines = list(raw_text.tokenized("text", None, tokenize, whole_lines=True))
    assert lines == [[], ["one"], [], ["word"] * 50, ["end"]]
    assert Corpus.from_text("text").counts.tolist() == [50, 1, 1]


def test_a_model_chooses_its_own_words_from_raw_text(sentences):
    corpus = Corpus.from_text([" ".join(words).upper() for words in sentences])
    for options in ({}, {"min_count": 100}, {"max_final_vocab": 30}):
        raw, plain = (Word2Vec(text, **SMALL | options).wv for text in (corpus, sentences))
        np.testing.assert_array_equal(raw.vectors, plain.vectors)
    assert "T0W0" in NNLM(corpus, vector_size=4, hidden_size=4, epochs=1).wv


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_the_model_treats_queries_and_new_text_as_its_corpus(kind):
    Corpus.from_text(TEXTS).save("ids")
    trained = kind(corpus_file="ids", **SMALL)
    trained.save("model")
    for model in (kind.load("model"), pickle.loads(pickle.dumps(trained))):
        wv = model.wv
        np.testing.assert_array_equal(wv["GRÖßE!"], wv["größe"])
        assert wv.most_similar("The End") == wv.most_similar(["the", "end"])
        model.build_vocab(["Brand-New words"], update=True)
        assert model.train(["Brand-New words"], epochs=1) == (3, 3)
        assert "brand" in wv.key_to_index


def test_a_saved_corpus_of_version_2_opens():
    corpus = Corpus.load(Path(__file__).with_name("fixtures") / "corpus-2.ids")
    assert (list(corpus), corpus.tokenizer) == (TOKENS, tokenize)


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
    with pytest.raises(ValueError, match=r"row 1: when '1/2/2024' .* --time-format"):
        Corpus.from_events("log.csv", "item", "who", "when")

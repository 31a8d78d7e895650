"""The tokenizer, pages, and what is a text and what a file."""

# ruff: noqa: RUF001

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zipfvec import NNLM, Corpus, FastText, KeyedVectors, Word2Vec
from zipfvec.corpus import raw_text
from zipfvec.corpus.tokenizer import tokenize, tokens_of

TEXTS = ['The end.Start<br />again, "he" said', "Größe; zwei\nZeilen", "", "Last one"]
TOKENS = [
    ["the", "end", "start", "again", "he", "said"],
    ["größe", "zwei", "zeilen"],
    ["last", "one"],
]
SMALL = {"vector_size": 8, "workers": 1, "min_count": 1, "sample": 0}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't stop_me: 3.5%", "don t stop me 3 5"),
        (
            '<a href="x y">link</a><!-- note --><style>p {}</style>R&amp;D &lt;br&gt;',
            "link note p r d br",
        ),
        ("<div itemscope>oak<script>var x</script></div>", "oak"),
        ('<!-- x --><my-card\n id="a>b">oak<style>p {}</style></my-card>\n<!-- y -->', "oak"),
        ("Status: 200\n\n<html>\n<head><script>x</script></head>oak", "status 200 oak"),
        ("Write <html> if a<b and c>d", "write if a b and c d"),
        ("<p><b>O</b>ak e<wbr>l<span>m</span></p><p>ash</p>", "oak elm ash"),
        ("H<sub>2</sub>O<br>oak</s><s>elm", "h2o oak elm"),
        ("<s>one two</s><s>three</s>", "one two three"),
        ('see <a href="x">home</a><a href="y">about</a>!', "see home about"),
        ("<r><code>AB</code><style>ale</style><title><![CDATA[oak]]></title></r>", "ab ale oak"),
        ("if a<b and c>d, x<y or y>z", "if a b and c d x y or y z"),
        ("<p>a<script>if (1 > 0) b('<p>')</script><!-- > c --> &amp;lt;d</p>", "a lt d"),
        ("猫がコーヒーを飲む。iPhone15は", "猫 が コーヒー を 飲 む iphone15 は"),
        (
            "ข้าว ១២ \U0001f1eb\U0001f1f7\U0001f44d\U0001f3fd!",
            "ข้ า ว ១២ \U0001f1eb\U0001f1f7 \U0001f44d\U0001f3fd",
        ),
        ("1 < 2 and 3 > 2, AT&T", "1 2 and 3 2 at t"),
        (
            "Cafe\u0301 \uff21\uff22 \ufb01ne Brand\u2122 soft\u00adware",
            "café ab fine brand software",
        ),
        ("ΟΔΟΣ \u0130zmir «Мир»\u00a0x", "οδος izmir мир x"),
        ("हिन्दी, தமிழ்! می\u200cخواهم ٣", "हिन्दी தமிழ் می\u200cخواهم ٣"),
        (
            "ok\u2764\ufe0f \U0001f468\u200d\U0001f469 a\u200bb",
            "ok \u2764 \U0001f468\u200d\U0001f469 a b",
        ),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@given(st.text())
def test_tokens_are_their_own_tokens(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


PIECES = [*" \n\r\x1c\xa0<>&.Aé猫\u0301\udc80", "<b>", "&amp;", "</s>", "\U0001f44d", "Oak"]
TEXT = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@given(st.lists(TEXT | st.none() | st.integers() | st.just(["Red hat"])))
def test_a_corpus_has_the_tokenizers_tokens(texts):
    expected = [tokens_of(text, tokenize) for text in ["oak elm", *texts]]
    assert list(Corpus.from_text(["oak elm", *texts])) == list(filter(None, expected))


@given(st.text("ab é\n<>&猫", max_size=200), st.integers(1, 30))
def test_no_letter_is_lost_wherever_the_blocks_end(text, block):
    text = text.replace("<", "< ").replace("&", "& ")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raw_text, "PIECE", block)
        lines = raw_text.texts_of(raw_text.Files([io.StringIO(text)]), None)
        letters = "".join(token for line in lines for token in tokenize(line))
    assert letters == "".join(filter(str.isalpha, text))


def test_a_model_keeps_its_own_unspaced_keys_whole():
    wv = KeyedVectors.from_vectors(["公园", "猫", "x"], np.eye(3))
    wv.tokenizer = tokenize
    assert wv["公园。"].tolist() == [1, 0, 0]
    assert wv.embed(["公园, 小猫"], "equal", whiten=False).tolist() == [[0.5, 0.5, 0]]


def test_a_page_goes_through_a_parser_at_any_length(monkeypatch):
    monkeypatch.setattr(raw_text, "PIECE", 7)
    page = "<p\nid='a > b'>One &lt;table&gt;</p><![x]><script>\n" + "no <b> " * 99 + "</script>R&D"
    Path("page.html").write_text(page)
    assert set(Corpus.from_text("page.html").keys) == {"one", "table", "r", "d"}


def test_xml_loses_its_markup():
    Path("feed.xml").write_text(
        '<rss v="2"><a>oak</a><b>elm</b><note><![CDATA[<p>a&b</p>]]></note>'
        "<body>&lt;p&gt;<hi>F</hi>ir<lb/>ash</body></rss>"
    )
    assert list(Corpus.from_text("feed.xml")) == [["oak", "elm", "a", "b", "fir", "ash"]]


def test_strings_are_texts_and_paths_are_files():
    Path("thanks").write_text("private words")
    assert Corpus.from_text(Path().glob("thanks")).keys == ["private", "words"]
    assert sorted(Corpus.from_text(["thanks", "hi all"]).keys) == ["all", "hi", "thanks"]
    assert len(Corpus.from_text(pd.Series(["a b", "c"], ["read", "columns"])).keys) == 3
    for texts in (["thanks"], iter(["a.log", "my notes.txt"])):
        with pytest.raises(ValueError, match=r"pass Path objects .* or lists of tokens"):
            Corpus.from_text(texts)
    with pytest.raises(TypeError, match="values"):
        Corpus.from_text({"id": "text"})


def test_a_users_tokenizer_is_set_again_after_loading():
    text = ["我们今天去公园散步 公园"]
    Word2Vec(Corpus.from_text(text, tokenizer=list), **SMALL).save("model")
    wv = KeyedVectors.load("model")
    with pytest.raises(ValueError, match="function list, which was not stored"):
        wv.embed(text)
    wv.tokenizer = list
    assert wv.embed(["公园"]).any()


def test_another_encoding_is_named():
    Path("old.txt").write_bytes("Größe zwei".encode("cp1252"))
    with pytest.raises(ValueError, match=r"old\.txt, line 1 is not UTF-8.*--encoding"):
        Corpus.from_text("old.txt")
    assert list(Corpus.from_text("old.txt", encoding="utf-8:replace")) == [["gr", "e", "zwei"]]
    assert list(Corpus.from_text("old.txt", encoding="cp1252")) == [["größe", "zwei"]]


def test_a_long_line_is_cut_between_words(monkeypatch):
    monkeypatch.setattr(raw_text, "PIECE", 20)
    Path("text").write_text("One\n\n" + "<a href='x'>Word, " * 50 + "\nend")
    lines = raw_text.texts_of(raw_text.Files(["text"]), None, whole_lines=True)
    assert list(map(tokenize, lines)) == [["one"], [], ["word"] * 50, ["end"]]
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

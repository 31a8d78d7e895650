"""Words, numbers and rows stay what they are, in ``prepare``, evaluations, tables and queries."""

import io
import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from support import refusal, succeed, vectors_of
from zipfvec import KeyedVectors, Phrases, Word2Vec, evaluation
from zipfvec.corpus.prepare import clean
from zipfvec.io.figures import table, to_json


def test_prepare_keeps_the_marks_of_every_script():
    words = "दिन दान दीन ข้าว ขาว ba\u0301n كَتَبَ می\u200cروم"
    assert clean(f"{words}, \u2764\ufe0f\u200d\U0001f525!", unicode=True).split() == words.split()


@pytest.mark.parametrize(
    ("encoding", "flags", "advice"),
    [("utf-8", [], "--unicode"), ("cp1251", ["--unicode"], "--encoding")],
)
def test_prepare_refuses_to_erase_a_text(encoding, flags, advice):
    Path("text").write_text("мышь видит филина\n", encoding)
    assert advice in refusal("zipfvec", "prepare", "text", "-o", "out", *flags)
    assert not Path("out").exists()
    assert succeed("zipfvec", "prepare", "text", "--lossy", *flags).split() == []
    kept = succeed("zipfvec", "prepare", "text", "--unicode", "--encoding", encoding)
    assert kept == "мышь видит филина\n"


def test_hashtags_and_emoticons_are_words():
    wv = KeyedVectors.from_vectors(["#ai", "#ml", ":)", "cat", "dog"], np.eye(5) + 1)
    pairs = "# Pairs\n#by,me\nword1,word2,score\n#ai,#ml,9\ncat,dog,7\n#ai,cat,1\n"
    assert evaluation.similarity(wv, io.StringIO(pairs)).answered == 3
    questions = "#title\n: tags\n#ai #ml cat dog\n:) cat #ai dog\n"
    assert evaluation.analogy(wv, io.StringIO(questions)).sections["tags"].answered == 2
    assert evaluation.synonyms(wv, io.StringIO("#ai|#ml|cat\ndog|cat|#ml\n")).answered == 2


@pytest.mark.parametrize(
    ("one", "other"), [("maße", "masse"), ("k\u0131r", "kir"), ("\ufb01n", "fin")]
)
def test_ignoring_case_keeps_lower_case_words_apart(one, other):
    wv = KeyedVectors.from_vectors([one, other], np.eye(2))
    assert evaluation.similarity(wv, io.StringIO(f"{one} {other} 1\n")).cosines.tolist() == [0]


@pytest.mark.parametrize(
    ("key", "cell"),
    [
        ("<unk>", r"\<unk\>"),
        ("__init__", r"\_\_init\_\_"),
        ("new_york", "new_york"),
        ("[a](b)", r"\[a\](b)"),
        ("*`a`*", r"\*\`a\`\*"),
        ("&amp;", r"\&amp;"),
        ("a\\|b", r"a\\\|b"),
    ],
)
def test_keys_are_inert_in_markdown(key, cell):
    assert table(["w"], [[key]]).splitlines()[-1] == f"| {cell} |"


def test_stray_bytes_leave_json_and_labels_valid():
    assert json.loads(to_json({"caf\udce9": ["\udcff"]})) == {r"caf\udce9": [r"\udcff"]}
    KeyedVectors.from_vectors(["caf\udce9", "a\u2028b"], np.eye(2)).save_projector(".")
    assert len(Path("metadata.tsv").read_text("utf-8").splitlines()) == 2


def test_float64_keeps_its_digits_on_every_path():
    text = "2 2\noak 0.123456789012345 1e+200\nelm 1e+200 1e+200\n"
    wv = KeyedVectors.load_word2vec_format(io.StringIO(text), datatype=np.float64)
    wv.vectors_for_all(wv).save("vectors")
    KeyedVectors.load("vectors").save_word2vec_format(written := io.StringIO())
    assert written.getvalue() == text
    assert wv.similarity("oak", "elm") == pytest.approx(0.5**0.5, rel=1e-12)
    with pytest.raises(ValueError, match="too large"):
        wv.save_word2vec_format("binary", binary=True)


def test_float16_does_not_overflow():
    wv = KeyedVectors(2, dtype=np.float16)
    wv.add_vectors(["a", "b", "c"], [[6e4, 0], [6e4, 6e4], [0, 6e4]])
    found = [
        wv.similarity("a", "b"),
        wv.most_similar("a")[0][1],
        wv.n_similarity(["a", "a"], ["b", "b"]),
        1 - wv.distances("a")[1],
        wv.get_normed_vectors()[1, 0],
    ]
    assert found == pytest.approx([0.5**0.5] * 5, abs=1e-3)
    with pytest.raises(ValueError, match="too large for float16"):
        KeyedVectors.load_word2vec_format(io.StringIO("1 1\na 1e6\n"), datatype=np.float16)


@pytest.mark.parametrize("binary", [False, True])
def test_another_kind_of_file_gets_no_useless_advice(binary):
    Path("page").write_text("<!DOCTYPE html>\n<p>Error 503</p>\n")
    vectors_of(a=[1, 2]).save_word2vec_format("vectors")
    with tarfile.open("archive.gz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
        archive.add("vectors")
    for name in ("page", "archive.gz"):
        with pytest.raises(ValueError, match=f"{name}: this is not a vector file"):
            KeyedVectors.load_word2vec_format(name, binary=binary)
    with pytest.raises(ValueError, match="should be text"):
        Word2Vec(corpus_file="archive.gz")


@pytest.mark.parametrize("kind", [Word2Vec, Phrases])
def test_records_are_not_sentences(kind):
    with pytest.raises(TypeError, match="not the record"):
        kind([{"id": 1, "text": "a b"}] * 9)

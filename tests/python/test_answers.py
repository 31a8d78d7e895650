"""Vectors for texts and neighbours for keys, against plain NumPy, and their commands."""

import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import as_text, refusal, vectors_of
from zipfvec import Corpus, FastText, KeyedVectors, evaluation
from zipfvec.cli import _COMMANDS, main


def command(*arguments):
    """The exit code, the output and the errors."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
    return code, out.getvalue(), errors.getvalue()


def cosine_table(vectors):
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units @ units.T - 3 * np.eye(len(units))


def test_embed_follows_its_definition(model, sentences):
    wv, texts = model.wv, sentences[:50]
    shares = wv.expandos["count"] / wv.expandos["count"].sum()
    centred = wv.vectors - shares @ wv.vectors
    covariance = np.cov(wv.vectors.T, aweights=shares, ddof=0)
    inverse = np.linalg.inv(covariance + 0.1 * covariance.trace() / 20 * np.eye(20))
    rows = [[wv.key_to_index[word] for word in text] for text in texts]
    weights = np.log(np.arange(len(wv)) + 2)
    means = np.array([weights[r] @ centred[r] / len(r) for r in rows]) / (weights @ shares)
    found = wv.embed(texts)
    assert found.dtype == np.float32
    assert_allclose(found @ found.T, means @ inverse @ means.T, atol=1e-3)
    plain = [np.average(wv.vectors[r], 0, weights[r]) for r in rows]
    assert_allclose(wv.embed(texts, whiten=False), plain, atol=1e-5)
    assert_allclose(wv.embed(texts, "equal", False), [wv[t].mean(0) for t in texts], atol=1e-6)


def test_every_text_has_its_row(model):
    texts = ["T0w0, <b>t0w1</b> nope!", "", ["nope"], None, ["t0w0", "t0w1"], float("nan")]
    with pytest.warns(UserWarning, match="4 of 6 texts .* 3 are empty, and 1 have no known word"):
        rows = model.wv.embed(iter(texts))
    assert rows.any(axis=1).tolist() == [True, False, False, False, True, False]
    assert_allclose(rows[0], rows[4], atol=1e-6)
    assert model.wv.embed([]).shape == (0, 20)
    with pytest.raises(TypeError, match=r"pass \[text\]"):
        model.wv.embed("one text")


def test_unseen_words_and_later_changes_count(sentences):
    wv = FastText(sentences[:200], vector_size=8, bucket=99, epochs=1).wv
    texts = [["t0w0", "unseen", "unseen"], ["other", "t1w0"]]
    assert_allclose(wv.embed(texts, "equal", False), [wv[t].mean(0) for t in texts], atol=1e-6)
    before, wv["t5w0"] = wv.embed(texts), np.ones(8)
    assert not np.allclose(wv.embed(texts), before)


@pytest.mark.parametrize(
    "layout", ["{a},{b},{s}\n", "g\tf\t2012\t1\t{s}\t{a}\t{b}\n", "{s};{a};{b}\r\n"]
)
def test_sentence_similarity(model, layout):
    pairs = [("T0w1 t0w2.", "t0w3", 5), ("t0w1 t1w2", "t1w1", 3), ("t2w1", '"t3w1" t3w2', 0)]
    pairs[2] = pairs[2] if "\t" in layout else ("t2w1", "t3w1", 0)
    Path("pairs").write_text("".join(layout.format(a=a, b=b, s=s) for a, b, s in pairs))
    result = evaluation.sentence_similarity(model.wv, "pairs")
    assert result.ratings.tolist() == [5, 3, 0]
    assert result.spearman == pytest.approx(1)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_neighbours_are_exact(dtype):
    vectors = np.random.default_rng(0).normal(size=(4500, 12)).astype(dtype)
    wv = KeyedVectors(12, dtype=dtype)
    wv.add_vectors(range(4500), vectors)
    rows, cosines = wv.neighbours(topn=3)
    table = cosine_table(vectors.astype(np.float32))
    assert_allclose(np.take_along_axis(table, rows, 1), cosines, atol=1e-5)
    assert_allclose(cosines, -np.sort(np.partition(-table, 3)[:, :3]), atol=1e-5)
    assert_array_equal(wv.neighbours([7, 4400], 3)[0], rows[[7, 4400]])
    assert vectors_of(a=[1, 0], b=[0, 1]).neighbours()[0].tolist() == [[1], [0]]


def test_the_index_finds_nearly_all():
    pytest.importorskip("faiss")
    wv = KeyedVectors.from_vectors(range(20_000), np.random.default_rng(0).normal(size=(20_000, 7)))
    keys = range(0, 20_000, 50)
    (rows, cosines), (exact, best) = wv.neighbours(keys, exact=False), wv.neighbours(keys)
    assert np.mean([np.isin(a, b) for a, b in zip(rows, exact, strict=True)]) > 0.95
    assert_allclose(cosines[rows == exact], best[rows == exact], atol=1e-5)


def test_from_a_table_to_answers(sentences):
    bodies = [", ".join(words).title() for words in sentences]
    bodies[1] = ""
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("id", "body"), *enumerate(bodies)])
    options = ("reviews.csv", "--column", "body")
    assert command("train", *options, "--sample", 0, "--quiet", "-o", "model")[0] == 0
    wv = KeyedVectors.load("model")
    for name, load in (("rows.npy", np.load), ("rows.tsv", np.loadtxt)):
        assert "1 are empty" in command("embed", "model", *options, "-o", name)[2]
        assert_allclose(load(name)[2:], wv.embed(bodies[2:]), atol=1e-5)
        assert not load(name)[1].any()
    command("neighbours", "model", "-o", "near.npz")
    assert_array_equal(np.load("near.npz")["rows"], wv.neighbours()[0])
    command("prepare", *options, "-o", "text")
    assert Path("text").read_text() == as_text([sentences[0], [], *sentences[2:]])
    command("similar", "model", "T0W0!", "--json", "-o", "found")
    assert json.loads(Path("found").read_text())[0]["word"].startswith("t0")
    assert "--column" in command("train", "reviews.csv", "--quiet", "--epochs", 1, "-o", "m")[2]
    assert "named twice" in command("similar", "model", "t0w0", "-o", "model")[2]


@pytest.mark.parametrize("ending", ["parquet", "csv", "tsv.gz", "npy"])
def test_similar_documents_need_no_python(ending):
    vectors_of(oak=[1, 0.1], elm=[1, 0.2], cod=[0, 1], eel=[0.1, 1]).save("v")
    ids = ["007", "=SUM(1)", '\'=a,"b"\n', "-5"]
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("body", "no"), *zip(["Oak!", "cod", "elm", "eel"], ids, strict=True)]
        )
    assert command("embed", "v", "t.csv", "--column", 0, "--id", "no", "-o", f"d.{ending}")[0] == 0
    documents = KeyedVectors.load(f"d.{ending}")
    assert documents.index_to_key == ids
    assert_array_equal(
        documents.vectors, KeyedVectors.load("v").embed(["oak", "cod", "elm", "eel"])
    )
    command("neighbours", f"d.{ending}", "-n", 1, "-o", "near.jsonl")
    near = [json.loads(line)["neighbour"] for line in Path("near.jsonl").read_text().splitlines()]
    assert near == [ids[2], ids[3], ids[0], ids[1]]


def test_the_ids_of_rows_and_of_groups():
    vectors_of(oak=[1, 0], elm=[0, 1]).save("v")
    pd.DataFrame({"no": [7, 9, 7], "body": ["oak", None, "elm"]}).to_parquet("t.parquet")
    embed = "embed", "v", "t.parquet", "--column", "body", "-o", "d.parquet"
    for options, keys in (
        ([], [0, 1, 2]),
        (["--group-by", "no", "--id", "no"], [7]),
        (["--id", "no"], [7, 9, 7]),
    ):
        command(*embed, *options)
        assert pd.read_parquet("d.parquet").key.tolist() == keys
    assert "several rows for the key 7" in command("neighbours", "d.parquet")[2]
    for name in ("d.npy", "d.tsv"):
        command(*embed[:-1], name, *["--id", "no"] * (name == "d.npy"))
    assert "other ids" in command(*embed[:-1], "d.npy")[2]
    assert "without keys" in command("neighbours", "d.tsv")[2]
    assert "--id needs --column" in command("embed", "v", "t.parquet", "--id", "no")[2]


@pytest.mark.parametrize("model", ["word2vec", "fasttext", "nnlm", "recommender"])
@pytest.mark.parametrize("has_events", [False, True])
def test_prepare_loses_nothing(model, has_events):
    names = ["Red hat", "Red_hat", "Red  hat", "</s>", "x", "Größe, 5"]
    rows = [(n % 20, names[n * n % 7 % 6], names[n % 6]) for n in range(200)]
    pd.DataFrame(rows, columns=["u", "body", "i"]).to_csv("t.csv")
    options = ["--column", "i", "--group-by", "u"] if has_events else ["--column", "body"]
    if model == "recommender" and not has_events:
        pd.DataFrame(rows, columns=["i", "u", "x"]).to_parquet("t.parquet")
        options = ["--column", "i", "--group-by", "u"]
    table = "t.parquet" if Path("t.parquet").exists() else "t.csv"
    train = ["--model", model, "--workers", 1, "--vector-size", 4, "--epochs", 1, "--quiet", "-o"]
    assert command("prepare", table, *options, "-o", "text.txt")[0] == 0
    command("train", "text.txt", *train, "later")
    command("train", table, *options, *train, "direct")
    later, direct = KeyedVectors.load("later"), KeyedVectors.load("direct")
    assert (later.index_to_key, later.tokenizer) == (direct.index_to_key, direct.tokenizer)
    assert_array_equal(later.vectors, direct.vectors)


def test_another_text_does_not_take_a_prepared_ones_keys():
    Path("t.csv").write_text("u,i\n1,Red hat\n1,x\n")
    command("prepare", "t.csv", "--column", "i", "--group-by", "u", "-o", "text")
    assert Corpus.read(corpus_file="text", min_count=1).keys == ["Red hat", "x"]
    Path("text").write_text("Red_hat y\n")
    with pytest.warns(UserWarning, match="has changed"):
        assert Corpus.read(corpus_file="text", min_count=1).keys == ["Red_hat", "y"]


def test_only_a_formula_gets_an_apostrophe():
    keys = ["-7", "+49.5", "'tis", "-7+1", "'=1", "@a"]
    KeyedVectors.from_vectors(keys, np.eye(6) + 1).save("model")
    command("neighbours", "model", "-n", 1, "-o", "near.csv")
    written = [row[0] for row in csv.reader(Path("near.csv").read_text().splitlines()[1:])]
    assert written == ["-7", "+49.5", "'tis", "'-7+1", "''=1", "'@a"]


def test_keys_stay_text_in_a_spreadsheet():
    vectors_of(**{"=1+1": [1, 0], 'a,"b': [1, 1]}).save("model")
    command("neighbours", "model", "-o", "near.csv")
    command("neighbours", "model", "-o", "near.jsonl")
    rows = list(csv.reader(Path("near.csv").read_text().splitlines()))
    assert rows[:2] == [["key", "rank", "neighbour", "cosine"], ["'=1+1", "1", 'a,"b', "0.707107"]]
    assert json.loads(Path("near.jsonl").read_text().splitlines()[0])["key"] == "=1+1"


def test_every_command_takes_an_output():
    assert all("-o " in command(name, "--help")[1] for name in _COMMANDS)


def test_a_mistyped_name_gets_its_nearest_match():
    vectors_of(king=[1, 0], queen=[1, 1]).save("model")
    for typed, meant in (
        ("neighbors model", "neighbours"),
        ("train text --vector-sise 5", "--vector-size"),
        ("train text --model fastext", "fasttext"),
        ("similar model kign", "king"),
        ("neighbours model Queen", "queen"),
        ("eval model gogle", "google"),
    ):
        code, _, errors = command(*typed.split())
        assert code > 0
        assert f"did you mean {meant!r}?" in errors
    assert "did you mean -window?" in refusal("zipfvec-train", "-widow", 5)


@pytest.mark.parametrize(
    "order", ["in out --to glove", "in --to glove out", "--to glove in out", "in --to glove -o out"]
)
def test_convert_takes_options_anywhere(order, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_text("1 2\nword 0.5 0.25\n")
    assert command("convert", *order.split())[0] == 0
    assert Path("out").read_text().split() == ["word", "0.5", "0.25"]


def test_approximate_search_takes_numpy_integers_and_keeps_faiss_thread_limit(monkeypatch):
    faiss = pytest.importorskip("faiss")
    limits, search, usual = set(), faiss.IndexRefineFlat.search, faiss.omp_get_max_threads()

    def watched(*arguments):
        limits.add(faiss.omp_get_max_threads())
        return search(*arguments)

    monkeypatch.setattr(faiss.IndexRefineFlat, "search", watched)
    wv = KeyedVectors.from_vectors(range(20_000), np.random.default_rng(0).normal(size=(20_000, 3)))
    faiss.omp_set_num_threads(usual + 1)
    try:
        assert wv.neighbours([0], topn=np.int64(3), exact=False)[0].shape == (1, 3)
    finally:
        faiss.omp_set_num_threads(usual)
    assert limits == {usual + 1}

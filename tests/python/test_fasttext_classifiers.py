"""fastText's classifiers, against the answers of its own program."""

import lzma
import multiprocessing
import os
import pickle
import struct
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import COPIES, labelled_lines, planted_tickets, refusal, succeed
from zipfvec import Classifier, evaluation
from zipfvec.fasttext import load_model

FIXTURES = Path(__file__).parent / "fixtures"
SUBWORDS = "-minn 2 -maxn 4 -bucket 2000"
KINDS = {
    "plain": "-dim 8",
    "filter": "-dim 24 -wordNgrams 3 -bucket 3001",
    "tree": f"-dim 7 -loss hs -wordNgrams 2 {SUBWORDS}",
    "folded-tree": "-dim 20 -loss hs -minn 1 -maxn 1 -bucket 300 -minCount 3",
    "ova": f"-dim 20 -loss ova -wordNgrams 2 {SUBWORDS}",
    "noise": "-dim 5 -loss ns -neg 2",
    "many": f"-dim 5 -loss ova {SUBWORDS}",
}
QUANTISED = {
    "filter": "-dsub 5",
    "tree": "-qnorm -cutoff 500",
    "ova": "-qnorm -cutoff 256 -dsub 8",
    "many": "-qnorm -qout -cutoff 300",
}
FILES = [f"{kind}.bin" for kind in KINDS] + [f"{kind}.ftz" for kind in QUANTISED]
ODD = [
    "",
    " \t\r\v\f\0 ",
    "__label__1 __label__unknown wörd\0дни 世界 😀 a\xa0b\u2028c\x85d\x1ce",
    "x" * 70 + " " + "é" * 500,
    "a-word-of-many-letters a-word-of-many-letterz </s>x <s>",
    "stray \udcff\udc80 \udc80byte",
]


@pytest.fixture(scope="module")
def folder(fasttext, tmp_path_factory):
    path = tmp_path_factory.mktemp("classifiers")
    for name, labels in ("few", 7), ("many", 260):
        lines = labelled_lines(1200, labels) + [f"__label__{n % 2} {ODD[n]}" for n in range(6)]
        (path / name).write_text("\n".join(lines) + "\n", errors="surrogateescape")
    for kind, flags in KINDS.items():
        files = f"-input {path}/{'many' if kind == 'many' else 'few'} -output {path}/{kind}"
        fasttext(f"supervised {files} -thread 1 -lr 0.7 -epoch 12 {flags}")
        if kind in QUANTISED:
            fasttext(f"quantize {files} {QUANTISED[kind]}")
    return path


@pytest.fixture(scope="module")
def texts():
    usual = planted_tickets(400, 7, seed=5)[0]
    return [*ODD, *usual, " ".join(usual), " __label__3 ".join(usual[:150])]


def answers_of(fasttext, path, texts, options="-1"):
    lines = "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")
    rows = [row.split() for row in fasttext(f"predict-prob {path} - {options}", lines).splitlines()]
    return [
        dict(zip(map(bytes.decode, row[::2]), map(float, row[1::2]), strict=True)) for row in rows
    ]


def assert_same_answers(found, expected, of_all_labels=None):
    """Tied labels may stand in another order, or in each other's place."""
    for labels, chances, theirs, every in zip(
        *found, expected, of_all_labels or expected, strict=True
    ):
        assert_allclose(chances, list(theirs.values()), rtol=0, atol=2e-5)
        assert_allclose(chances, [every[label] for label in labels], rtol=0, atol=2e-5)


@pytest.mark.parametrize("name", FILES)
def test_answers_are_fasttexts(fasttext, folder, texts, name):
    model, path = load_model(folder / name), folder / name
    every, some = (answers_of(fasttext, path, texts, options) for options in ("-1", "3 0.1"))
    assert_same_answers(model.predict(texts, -1), every)
    assert_same_answers(model.predict(texts, 3, 0.1), some, every)
    assert_same_answers(zip(*(model.predict(t, 3, 0.1) for t in texts), strict=True), some, every)
    ours, best = Classifier.load(path), answers_of(fasttext, path, texts, "1")
    assert [f"__label__{label}" for label in ours.predict(texts)] == [
        next(iter(own)) for own in best
    ]
    assert_allclose(ours.predict_proba(texts).max(1), [max(b.values()) for b in best], atol=3e-5)


def test_a_score_at_the_edge_of_a_step_falls_as_in_fasttext(fasttext, folder):
    random = np.random.default_rng(0)
    words = np.array(" ".join(planted_tickets(200, 7)[0]).split())
    texts = [" ".join(row) for row in random.choice(words, (20_000, 60))]
    expected = answers_of(fasttext, folder / "ova.bin", texts)
    ours = Classifier.load(folder / "ova.bin")
    rows = [[own[f"__label__{label}"] for label in ours.labels] for own in expected]
    assert np.abs(ours.predict_proba(texts) - rows).max() < 2e-5


@pytest.mark.parametrize("name", ["filter.bin", "tree.bin", "folded-tree.bin", "ova.bin"])
def test_a_text_that_repeats_itself_is_rounded_as_in_fasttext(fasttext, folder, texts, name):
    spam = [f"{word} " * times for word in texts[7].split() for times in (1000, 40_000)]
    expected = answers_of(fasttext, folder / name, spam)
    for labels, chances, theirs in zip(
        *load_model(folder / name).predict(spam, 2), expected, strict=True
    ):
        assert_allclose(chances, [theirs[label] for label in labels], rtol=0, atol=1e-4)


def test_a_huge_word_and_a_negative_minn_are_as_in_fasttext(fasttext, texts):
    huge = "x" * 3_000_000
    Path("odd").write_text("\n".join([f"__label__0 {huge}", *labelled_lines(200, 3)]))
    fasttext("supervised -input odd -output odd -dim 2 -lr 1 -minn -1 -maxn 3 -bucket 9 -thread 1")
    asked = [huge, *texts[:40]]
    assert_same_answers(
        load_model("odd.bin").predict(asked, -1), answers_of(fasttext, "odd.bin", asked)
    )


@pytest.mark.parametrize("name", ["lid.176.ftz", "cooking.model.bin"])
def test_real_models_give_fasttexts_answers(fasttext, data, name):
    path, packed = data / "fasttext" / name, data / "labelled" / name.split(".")[0] / "test.txt.xz"
    texts = lzma.decompress(packed.read_bytes()).decode().split("\n")[:-1:5]
    expected = (answers_of(fasttext, path, texts, most) for most in ("5", "20"))
    assert_same_answers(load_model(path).predict(texts, 5), *expected)


def test_version_11_has_no_character_ngrams(fasttext, folder, texts):
    newer = (folder / "tree.bin").read_bytes()
    Path("old.bin").write_bytes(newer[:4] + struct.pack("<i", 11) + newer[8:])
    model, expected = load_model("old.bin"), answers_of(fasttext, "old.bin", texts)
    assert expected != answers_of(fasttext, folder / "tree.bin", texts)
    assert_same_answers(model.predict(texts, -1), expected)
    model.save_model("again.bin")
    assert answers_of(fasttext, "again.bin", texts) == expected


@pytest.mark.parametrize("name", ["filter.bin", "tree.ftz"])
def test_vectors_scores_and_copies_are_fasttexts(fasttext, folder, texts, name):
    path, model = folder / name, load_model(folder / name)
    lines = "".join(f"{text}\n" for text in texts[2:40]).encode(errors="surrogateescape")
    expected = np.loadtxt(fasttext(f"print-sentence-vectors {path}", lines).splitlines())
    assert_allclose([model.get_sentence_vector(t) for t in texts[2:40]], expected, 1e-4, 1e-6)
    lines = labelled_lines(300, 9, seed=3, noise=0.3)
    lines += [
        "no label",
        "",
        "__label__1 __label__2 __label__1 a",
        "__label__2 a </s> __label__3 b",
    ]
    Path("test.csv").write_text("\n".join(lines) + "\n")
    *rows, count, precision, recall = fasttext(f"test-label {path} test.csv 2 0.2").splitlines()
    figures = [float(line.split()[1]) for line in (count, precision, recall)]
    assert model.test("test.csv", 2, 0.2) == pytest.approx(figures, abs=1e-3)
    found = model.test_label("test.csv", 2, 0.2)
    assert len(found) == len(rows)
    for row in (row.decode().replace("--------", "nan").split() for row in rows):
        own = found[row[-1]]  # The program's own recall by label is broken in 0.9.2.
        assert_allclose(own["precision"], float(row[5]), atol=1e-5)
        if own["precision"] > 0:
            assert own["f1score"] == pytest.approx(2 / (1 / own["precision"] + 1 / own["recall"]))
    having = [" ".join(lines).split().count(label) for label in found]
    recalls = np.nan_to_num([own["recall"] for own in found.values()])
    assert np.average(recalls, weights=having) == pytest.approx(figures[2], abs=1e-3)
    pickle.loads(pickle.dumps(model)).save_model("copy")
    assert Path("copy").read_bytes() == path.read_bytes()


def test_a_literal_line_end_ends_the_text_and_a_break_is_a_space(folder, texts):
    model, (a, b) = Classifier.load(folder / "tree.bin"), texts[10:12]
    found = model.predict_proba([f"{a} </s> {b}", f"{a}\n{b}", None])
    assert_array_equal(found, model.predict_proba([a, f"{a} {b}", ""]))
    assert not np.allclose(found[0], found[1])


@pytest.mark.parametrize("name", ["filter.bin", "plain.bin", "tree.bin", "folded-tree.bin"])
def test_a_classifier_ranks_explains_and_copies(folder, name):
    model, (texts, labels) = Classifier.load(folder / name), planted_tickets(200, 7, seed=9)
    accuracy = evaluation.classification(model, texts, labels).accuracy
    assert accuracy == np.mean(np.array(model.predict(texts), int) == labels) > 0.3
    chances = model.predict_proba(texts)
    assert_allclose(chances.sum(axis=1), 1, atol=2e-4)
    ranked = [[chance for _, chance in own] for own in model.rank(texts, 99)]
    assert_allclose(ranked, -np.sort(-chances), atol=1e-7)
    if name != "folded-tree.bin":  # Its letters say as much as its words.
        common = set(" ".join(planted_tickets(500, 1)[0]).split())
        firsts = [model.explain(t)[0][0] for t, own in zip(texts, labels, strict=True) if own]
        assert np.mean([word not in common for word in firsts]) > 0.9
    for copy in COPIES:
        assert_array_equal(copy(model).predict_proba(texts), chances)
    for call in (lambda: model.update(texts, labels)), model.compressed:
        with pytest.raises(ValueError, match="train a Classifier"):
            call()


def test_the_commands_take_a_fasttext_model(fasttext, folder, texts):
    path = folder / "tree.ftz"
    lines = succeed("zipfvec", "classify", path, input="\n".join(texts[6:60])).splitlines()
    expected = [next(iter(own.items())) for own in answers_of(fasttext, path, texts[6:60], "1")]
    assert [f"__label__{line.split()[0]}" for line in lines] == [label for label, _ in expected]
    assert_allclose([float(line.split()[1]) for line in lines], [p for _, p in expected], atol=1e-4)
    Path("cut.ftz").write_bytes(path.read_bytes()[:-9])
    assert "cut.ftz is a fastText model that is cut" in refusal("zipfvec", "classify", "cut.ftz")


def test_a_cut_or_foreign_file_is_one_value_error(folder):
    whole = (folder / "many.ftz").read_bytes()
    for size in [*range(4, 120), *range(120, len(whole), 211)]:
        Path("cut").write_bytes(whole[:size])
        with pytest.raises(ValueError, match="cut is a fastText model that is cut short"):
            Classifier.load("cut")
    for contents in b"", b"<!DOCTYPE html>" * 20, (FIXTURES / "classifier-2.zipfvec").read_bytes():
        Path("foreign").write_bytes(contents)
        with pytest.raises(ValueError, match=r"foreign (has wrong file format|is zipfvec's own)"):
            load_model("foreign")
    with pytest.raises(ValueError, match="absent cannot be opened for loading"):
        load_model("absent")


def test_answers_outlive_the_file(folder, texts):
    Path("model.bin").write_bytes((folder / "ova.bin").read_bytes())
    model = load_model("model.bin")
    expected = model.predict(texts * 20, -1)[1]
    os.utime("model.bin", (1, 1))
    model.save_model("touched.bin")
    whole = Path("model.bin").read_bytes()
    assert Path("touched.bin").read_bytes() == whole
    for written in whole[:-99] + bytes(99), b"":
        Path("model.bin").write_bytes(written)
        assert_allclose(model.predict(texts * 20, -1)[1], expected, atol=0.008)
        with pytest.raises(ValueError, match=r"model\.bin has changed since it was opened"):
            model.save_model("copy.bin")
    assert not Path("copy.bin").exists()


def test_threads_forks_and_a_full_cache_give_the_same_answers(folder, texts):
    model = load_model(folder / "tree.bin")
    expected = model.predict(texts, 2)[1]
    flood = [" ".join(f"{n}x{m}" for m in range(500)) for n in range(600)]

    def is_same(first):
        return np.array_equal(model.predict(first + texts, 2)[1][len(first) :], expected)

    model.workers = 1
    assert is_same(flood)
    model.workers = 3
    with ThreadPoolExecutor(4) as pool, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of forking beside threads.
        results = pool.map(is_same, [texts * 10] * 12)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: os._exit(0 if is_same(texts * 10) else 1)
        )
        child.start()
        child.join(60)
        assert all(results) and child.exitcode == 0


def test_what_this_release_stored_opens():
    texts, labels = planted_tickets(50, 2, seed=1)
    saved = Classifier.load(FIXTURES / "classifier-fasttext-2.zipfvec")
    assert saved.predict(texts) == list(map(str, labels))
    pickled = pickle.loads((FIXTURES / "fasttext-module.pickle").read_bytes())
    assert pickled.predict(texts)[0] == [[f"__label__{label}"] for label in labels]
    assert (pickled.lr, pickled.loss.name, pickled.f.getArgs().dim) == (1, "softmax", 2)

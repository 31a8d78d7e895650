"""A classifier's containers, files, commands and scikit-learn estimator."""

import csv
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from support import planted_tickets, program, refusal, succeed
from zipfvec import Classifier, evaluation, plots

TEXTS, NUMBERS = planted_tickets(300)
NAMES = ["card", "=SUM(1)", "NA", "007"]
LABELS = [NAMES[n] for n in NUMBERS]
TABLE = {"id": [f"{n:03}" for n in range(300)], "body": TEXTS, "topic": LABELS}
COLUMNS = ("--column", "body", "--label", "topic")
TRAIN = ("zipfvec", "train", "--model", "classifier", "--deterministic", "-o", "model")
LINES = "".join(f"__label__{label} {text}\n" for label, text in zip(LABELS, TEXTS, strict=True))


@pytest.fixture(scope="module")
def sorter():
    return Classifier(TEXTS, LABELS, deterministic=True)


def assert_same(model, expected):
    assert model.labels == expected.labels
    assert np.array_equal(model.predict_proba(TEXTS), expected.predict_proba(TEXTS))


@pytest.mark.parametrize(
    "held",
    [
        iter,
        np.array,
        pa.array,
        pl.Series,
        lambda cells: np.array(cells, object)[:, None],
        lambda cells: pd.Series(cells, range(300, 0, -1), "category"),
        lambda cells: pd.DataFrame({"only": cells}),
    ],
)
def test_any_container_gives_the_same_model(sorter, held):
    assert_same(Classifier(held(TEXTS), held(LABELS), deterministic=True), sorter)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_gives_the_same_model(sorter, frame):
    assert_same(Classifier(frame(TABLE), "topic", column="body", deterministic=True), sorter)


@pytest.mark.parametrize(
    "contents",
    [
        LINES.encode(),
        ("\n" + LINES + " \n").replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.replace("\n", "\r").encode("utf-16"),
        "\n".join(
            f"{text}\t__label__{label}" for label, text in zip(LABELS, TEXTS, strict=True)
        ).encode(),
        LINES.replace(" ", " \r", 2).encode(),
        re.sub(r"(?m)^(\S+) ", "\\1\u3000\\1\xa0", LINES).encode(),
    ],
    ids=["plain", "Windows", "old Mac", "label last", "stray return", "twice, before wide spaces"],
)
def test_fasttexts_lines_give_the_same_model(sorter, contents):
    Path("lines.txt").write_bytes(contents)
    assert_same(Classifier("lines.txt", deterministic=True), sorter)


def test_a_cell_may_have_several_labels():
    lists = [[label, "all"][: 1 + n % 2] for n, label in enumerate(LABELS)]
    expected, table = (
        Classifier(TEXTS, lists, deterministic=True),
        pd.DataFrame({"body": TEXTS, "topic": lists}),
    )
    table.to_csv("written.csv")
    table.to_parquet("typed.parquet")
    table.assign(topic=[" ; ".join(own) for own in lists]).to_csv("joined.csv")
    for name, between in [("written.csv", None), ("typed.parquet", None), ("joined.csv", ";")]:
        options = {"column": "body", "label_separator": between, "deterministic": True}
        assert_same(Classifier(name, "topic", **options), expected)
    expected.save("model")
    succeed("zipfvec", "classify", "model", "joined.csv", "--column", "body", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["label"].to_list() == expected.predict(TEXTS)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([json.dumps(["café", "😀/"]), "[]"], ["café", "😀/"]),
        (["[a, b]", "[b]"], ["a", "b"]),
        (["[np.str_('a'), np.int64(-1)]", "[-1 2]"], ["-1", "2", "a"]),
        (["[spam]", "ham"], ["[spam]", "ham"]),
    ],
)
def test_lists_as_programs_write_them(cells, labels):
    pd.DataFrame({"body": ["ab", "cd", ""], "topic": [*cells, ""]}).to_csv("in.csv", index=False)
    assert Classifier("in.csv", "topic", column="body").labels == labels


@pytest.mark.parametrize("kind", [bool, float, int, "M8[ns]"])
def test_a_csv_spells_the_labels_that_a_model_has(kind):
    labels = (np.array(NUMBERS) % 2 * 86_400 * 10**9).astype(kind)
    model, spelt = Classifier(TEXTS, labels), [str(label) for label in pd.Series(labels)]
    known = model.labels
    pd.DataFrame({"body": TEXTS, "topic": spelt}).to_csv("in.csv")
    model.update("in.csv", "topic", column="body")
    assert (
        model.labels == known
        and np.array(known).astype(kind).tolist() == np.unique(labels).tolist()
    )
    assert evaluation.classification(model, "in.csv", "topic", column="body").accuracy == 1


def test_a_forgotten_separator_is_named():
    with pytest.warns(UserWarning, match="'a; b' is taken for one label"):
        Classifier(["x", "y", "z"], ["a", "b", "a; b"])


def test_parquet_takes_lists_that_are_all_empty():
    Classifier(["ab", "cd", "ef"], [["x"], ["y"], []]).save("model")
    succeed("zipfvec", "classify", "model", "-o", "out.parquet", input="ef\n")
    assert pl.read_parquet("out.parquet")["label"].to_list() == [[]]


def test_from_a_csv_to_answers(sorter):
    pd.DataFrame(TABLE).to_csv("tickets.csv", sep=";", index=False)
    figures = json.loads(succeed(*TRAIN, "tickets.csv", *COLUMNS, "--json"))
    assert figures["held_out"] == sorter.held_out
    assert_same(Classifier.load("model"), sorter)
    classify = "classify model tickets.csv --column body --id id --topn 2 -o out.csv"
    succeed("zipfvec", *classify.split())
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header == ["id", "label", "probability", "label_2", "probability_2"]
    assert [row[:2] for row in rows] == [
        [n, own.replace("=", "'=")] for n, own in zip(TABLE["id"], LABELS, strict=True)
    ]
    best = np.sort(sorter.predict_proba(TEXTS))[:, :-3:-1]
    np.testing.assert_allclose(np.array(rows)[:, 2::2].astype(float), best, atol=1e-4)
    scores = succeed("zipfvec", "eval", "model", "tickets.csv", *COLUMNS, "--plot", "plot.png")
    assert scores.strip() == str(evaluation.classification(sorter, TEXTS, LABELS))
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_update_and_weights_by_command(sorter):
    sorter.save("model")
    Path("new.csv").write_text("body,topic,w\n" + "zebra,zoo,2\n" * 5 + "lion,cat,0\n")
    said = succeed(
        "zipfvec", "update", "model", "new.csv", *COLUMNS, "--weight", "w", "-o", "model"
    )
    assert said == "5 labels, with the new 'zoo'. There were 4.\n"
    assert Classifier.load("model").predict(["zebra", TEXTS[0]]) == ["zoo", LABELS[0]]


def test_each_line_is_answered_as_it_comes(sorter):
    sorter.save("model")
    command, pipes = [program("zipfvec"), "classify", "model"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes, text=True) as process:
        own = TEXTS[NUMBERS.index(0)]
        for line in (own, f"__label__NA {own}\rmore", "", "<html>"):
            print(line, file=process.stdin, flush=True)
            label, chance = process.stdout.readline().split("\t")
            assert (label == "card" and float(chance) > 0.8) or own not in line
        assert process.communicate("no end")[0].count("\n") == 1


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ("body,topic\na,x\nb,\n", COLUMNS, "in.csv, line 3 has a missing label"),
        ("body,topic\na,x\nb,x\n", COLUMNS, "only one class"),
        ("body,topik\na,x\nb,y\n", COLUMNS, "has no column 'topic'"),
        (
            "body,topic,w\na,x,1\nb,y,much\n",
            (*COLUMNS, "--weight", "w"),
            "line 3 has the weight 'much'",
        ),
        ("body,topic\na,x\n", COLUMNS[:2], "--label"),
        ("body,topic\na,x\n", (), "is a table"),
        ("body,topic\na,x\n", (*COLUMNS, "--window", 3), "--window does not go with"),
    ],
)
def test_a_mistake_is_one_line(contents, options, message):
    Path("in.csv").write_text(contents)
    assert message in refusal(*TRAIN, "in.csv", *options)
    assert not Path("model").exists()


def test_a_line_without_a_label_is_named():
    Path("in.txt").write_text("__label__a x\n\nno label\n")
    with pytest.raises(ValueError, match=r"in\.txt, line 3 has no label"):
        Classifier("in.txt")


def test_the_plot_has_each_count_in_its_place(sorter):
    with pytest.warns(UserWarning, match="never gives 1 of these labels"):
        result = evaluation.classification(
            sorter, [TEXTS[NUMBERS.index(0)]] * 3, ["card", "$x$", "$x$"]
        )
    axes = plots.confusion(result).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["card", r"\$x\$"]
    assert {text.get_position(): text.get_text() for text in axes.texts} == {
        (0, 0): "1",
        (0, 1): "2",
    }


def test_the_plot_has_a_column_for_labels_that_it_leaves_out(sorter):
    result = evaluation.classification(sorter, TEXTS, ["card"] * 300)
    axes = plots.confusion(result, 2).axes[0]
    assert axes.get_xticklabels()[-1].get_text() == "(2 others)"
    assert sum(int(text.get_text()) for text in axes.texts) == 300


@pytest.mark.skipif(not Path(program("mpiexec")).exists(), reason="needs mpi4py and mpich")
def test_ranks_share_a_file(sorter):
    Path("lines.txt").write_text(LINES + "__label__zoo zebra\n")
    succeed("mpiexec", "-n", 3, program("zipfvec"), *TRAIN[1:], "lines.txt", "--mpi")
    model = Classifier.load("model")
    assert model.weights.counts.tolist() == [*sorter.weights.counts, 1]
    texts, numbers = planted_tickets(200, seed=1)
    assert evaluation.classification(model, texts, [NAMES[n] for n in numbers]).accuracy > 0.98


OF_NUMBERS = """
    check_complex_data check_dtype_object check_estimators_empty_data_messages
    check_estimators_nan_inf
    check_fit1d check_fit2d_predict1d check_n_features_in check_n_features_in_after_fitting
    check_classifiers_train check_sample_weight_equivalence_on_dense_data
""".split()  # noqa: SIM905
"""They test the numbers or the width of X. The last also needs a solver without chance."""


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_on_numbers_that_are_spelt_out(monkeypatch):
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    from zipfvec import sklearn

    def spelt(rows, plain=sklearn._texts):
        if hasattr(rows, "toarray"):
            return plain(rows)
        return [" ".join(f"c{n}v{x:.0f}" for n, x in enumerate(row)) for row in np.asarray(rows)]

    def tags(self, plain=sklearn.TextClassifier.__sklearn_tags__):
        (found := plain(self)).input_tags.two_d_array = True
        return found

    monkeypatch.setattr(sklearn, "_texts", spelt)
    monkeypatch.setattr(sklearn.TextClassifier, "__sklearn_tags__", tags)
    results = checks.check_estimator(sklearn.TextClassifier(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {name: error for name, error in failed.items() if name not in OF_NUMBERS} == {}
    assert len(results) - len(failed) > 40


def test_the_estimator_in_a_search():
    selection = pytest.importorskip("sklearn.model_selection")
    from zipfvec.sklearn import TextClassifier

    search = selection.GridSearchCV(
        TextClassifier(), {"seed": [1, 2]}, scoring="neg_log_loss", cv=2
    )
    assert search.fit(pd.Series(TEXTS), LABELS).best_score_ > -0.2
    assert search.predict(TEXTS).tolist() == LABELS
    weighted = TextClassifier().fit(TEXTS, NUMBERS, [number != 1 for number in NUMBERS])
    assert weighted.predict_proba(TEXTS).max(axis=0).round().tolist() == [1, 0, 1, 1]

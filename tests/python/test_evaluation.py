from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import vectors_of
from zipfvec import KeyedVectors, evaluation
from zipfvec.evaluation import analogies
from zipfvec.evaluation.analogy_files import read_analogies
from zipfvec.evaluation.word_similarity import read_pairs

WV = vectors_of(
    man=[1, 0, 0],
    woman=[1, 1, 0],
    king=[1, 0, 1],
    queen=[1, 1, 1],
    apple=[0, -1, 0.1],
    pear=[0, -1, 0.1],
)


def write(text, name="file"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        "man woman 7.5\nking queen 8\nman apple 1\nman zebra 2\n",
        "\ufeff# Ratings\r\nMan\tWoman\t7.5\r\n\r\nKING\tqueen\t8\r\nman\tapple\t1\r\n"
        "man\tzebra\t2",
        "My ratings,,\n,,\nScore,Word 2,Word "
        "1\n7.5,woman,man\n8,queen,king\n1,apple,man\n2,zebra,man\n",
        'word1;word2;sim\n"man";"woman";7,5\nking;queen;8\nman;apple;1\nman;zebra;2\n',
        "man,woman,7.5\nking,queen,8\nman,apple,1\n#NAME?,man,2\n",
        "man::woman::7.5\nking::queen::8\nman::apple::1\nman::zebra::2\n",
        "man woman 7,5\nking queen 8,0\nman apple 1,0\nman zebra 2,0\n",
        "Word 1,Word 2,Human (mean),1\nman,woman,7.5,1\nking,queen,8,2\n"
        "man,apple,1,3\nman,zebra,2,4",
        '"w1" "w2" "sim"\n"1" man woman 7.5\n"2" king queen 8\n"3" man apple 1\n"4" man zebra 2',
        "0,man,woman,7.5\n1,king,queen,8\n2,man,apple,1\n3,man,zebra,2\n",
        "man-n woman-n N 7.5\nking-n queen-n N 8\nman-n apple-n N 1\nman-n zebra-n N 2\n",
    ],
)
def test_similarity_in_any_layout(text):
    result = evaluation.similarity(WV, write(text))
    cosines = [
        WV.similarity("man", "woman"),
        WV.similarity("king", "queen"),
        WV.similarity("man", "apple"),
    ]
    assert result.pearson == pytest.approx(stats.pearsonr([7.5, 8, 1], cosines).statistic)
    assert (result.spearman, result.coverage, result.skipped) == (pytest.approx(1), 0.75, 1)


def test_a_test_set_is_any_table():
    pairs = pd.DataFrame([("man", "woman", 7.5), ("man", "apple", 1)], columns=["w1", "w2", "sim"])
    pairs.to_parquet("pairs.parquet")
    pairs.to_json("pairs.jsonl", orient="records", lines=True)
    pairs.to_csv("pairs.txt", sep="~")
    for name, separator in (("pairs.parquet", None), ("pairs.jsonl", None), ("pairs.txt", "~")):
        assert evaluation.similarity(WV, name, separator=separator).ratings.tolist() == [7.5, 1]


def test_intervals_match_scipy():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    assert evaluation.SimilarityResult(x, x + noise, 50).interval == pytest.approx(
        stats.pearsonr(x, x + noise).confidence_interval()
    )
    assert evaluation.Accuracy(7, 20, 30).interval == pytest.approx(
        stats.binomtest(7, 20).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize("method", analogies.METHODS)
@pytest.mark.parametrize(
    "text",
    [
        ": family\nman woman king queen\nman woman king zebra\n: gram1\nman woman king apple\n",
        "\ufeffMy questions\r\n: family\r\nMAN\tWoman\tking\tqueen\r\n\r\nman woman king "
        "zebra\r\n: gram1\r\nman woman king apple",
        "target,type,word1,word2,word3\nqueen,family,man,woman,king\nzebra,family,man,woman,king\napple,gram1,man,woman,king\n",
    ],
)
def test_analogies_in_any_layout(text, method):
    result = evaluation.analogy(WV, write(text), method=method)
    assert (
        result.accuracy,
        result.skipped,
        result.semantic.accuracy,
        result.syntactic.accuracy,
    ) == (0.5, 1, 1, 0)
    assert result.sections["family"].coverage == 0.5


def test_pair_lists_accept_any_listed_answer():
    Path("bats").mkdir()
    write("man\twoman\nking\tapple/queen\n", "bats/E10 [male - female].txt")
    result = evaluation.analogy(WV, "bats")
    assert (result.correct, result.semantic.total) == (1, 2)


@pytest.mark.parametrize("method", analogies.METHODS)
def test_blocks_agree_with_single_queries(monkeypatch, method):
    monkeypatch.setattr(analogies, "_QUESTIONS_AT_ONCE", 11)
    random = np.random.default_rng(0)
    wv = KeyedVectors.from_vectors([f"w{n}" for n in range(200)], random.normal(size=(200, 8)))
    query = wv.most_similar if method == "3cosadd" else wv.most_similar_cosmul
    triples = random.choice(wv.index_to_key, (100, 3)).tolist()
    text = "".join(f"{a} {b} {c} {query([b, c], [a])[0][0]}\n" for a, b, c in triples)
    assert evaluation.analogy(wv, write(text), method=method).accuracy == 1


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("king | queen | apple | pear\nman | apple | pear\nman | zebra | pear\n", None),
        ("king,apple,queen,queen\nman,apple,pear,pear\nman,zebra,pear,zebra\n", None),
        ("answer,question,a,b\nb,king,apple,queen\npear,man,apple,pear\na,man,zebra,pear\n", None),
        (
            "1.\tking\na.\tapple\nb.\tqueen\n\n2. man\na. apple\nb. pear\n3. man\na. zebra\nb. "
            "pear\n",
            "1\t(a,a,1)\t-\tb\n2 a\n3,a\n",
        ),
        ("word,a,b\nking,apple,queen\nman,apple,pear\nman,zebra,pear\n", "b,1\nA;2.0\n3.0,a\n"),
    ],
)
def test_synonym_ties_favour_no_option(text, key):
    result = evaluation.synonyms(WV, write(text), key and write(key, "key"))
    assert (result.correct, result.answered, result.total) == (1.5, 2, 3)


@pytest.mark.parametrize(
    ("task", "text", "cause"),
    [
        (evaluation.similarity, "a b 1\nc d high\n", "line 2: the score 'high' is not a number"),
        (evaluation.similarity, "word1,word2,x,y\na,b,1,2\n", "line 1: name the columns"),
        (evaluation.analogy, ": s\na b c d\na b c\n", "line 3: expected four words"),
        (evaluation.similarity, '"a\nb",c,1\nd,e,2\n', "line 1: a quoted cell does not end"),
        (evaluation.synonyms, "a,b,answer\nking,queen,a\n", "line 1: name the column"),
        (evaluation.synonyms, "word,a,b,answer\n", "holds no questions"),
        (evaluation.analogy, "\n# nothing\n", "holds no data"),
        (evaluation.synonyms, "question,a,b\nking,apple,queen\n", "which options are right"),
    ],
)
def test_bad_files_are_refused_with_the_cause(task, text, cause):
    with pytest.raises(ValueError, match=f"file.*{cause}"):
        task(WV, write(text))


@pytest.mark.parametrize(
    "names",
    [
        "faruqui/EN-WS-353-ALL.txt gensim/wordsim353.tsv original/wordsim353/combined.csv "
        "original/wordsim353/combined.tab",
        "faruqui/EN-SIMLEX-999.txt gensim/simlex999.txt original/SimLex-999/SimLex-999.txt",
        "faruqui/EN-SimVerb-3500.txt header-added/SimVerb-3500.txt vecto-csv/simverb-3500.csv",
        "faruqui/EN-RW-STANFORD.txt original/rw/rw.txt vecto-csv/rw.csv",
        "faruqui/EN-MEN-TR-3k.txt original/MEN/MEN_dataset_lemma_form_full vecto-csv/men.csv",
        "hyperwords/bruni_men.txt header-added/MEN_dataset_natural_form_full",
        "faruqui/EN-MTurk-771.txt vecto-csv/mturk-771.csv",
    ],
)
def test_published_layouts_hold_the_same_pairs(data, names):
    first, *others = (sorted(read_pairs(data / "eval/similarity" / name)) for name in names.split())
    assert all(other == first for other in others)


def test_published_analogies(data):
    def questions(name):
        return sorted(
            q for part in read_analogies(data / "eval/analogy" / name).values() for q in part
        )

    assert questions("hyperwords/msr.txt") == questions("vecto-csv/msr.csv")
    assert [len(questions(name)) for name in ("google/questions-words.txt", "BATS_3.0")] == [
        19_544,
        98_000,
    ]

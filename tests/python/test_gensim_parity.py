"""The same calls on gensim and on zipfvec."""

from pathlib import Path

import numpy as np
import pytest

import zipfvec.models
from support import topic_purity
from zipfvec import ENGLISH_CONNECTOR_WORDS, KeyedVectors, Word2Vec

KEYS = [f"w{n}" for n in range(150)] + [f"W{n}" for n in range(20)]
VECTORS = np.random.default_rng(0).normal(size=(len(KEYS), 6)).astype(np.float32)
QUERIES = [
    "wv.most_similar('w1')",
    "wv.most_similar(['w1', ('w2', 0.5), v], ['w3'], topn=4)",
    "wv.most_similar(negative='w1', restrict_vocab=20)",
    "wv.most_similar('w1', clip_start=5, clip_end=50)",
    "wv.most_similar('w1', topn=None)",
    "wv.most_similar('w1', topn=0)",
    "wv.most_similar_cosmul(['w1', 'w2'], ['w3'])",
    "wv.most_similar_cosmul('w1')",
    "wv.similar_by_vector(v, topn=3)",
    "wv.similar_by_word('w9')",
    "wv.similarity('w1', 'w2'), wv.distance('w1', 'w2')",
    "wv.n_similarity(['w1', 'w2'], ['w3', 'missing'])",
    "wv.doesnt_match(['w1', 'w2', 'w3', 'w4', 'missing'])",
    "wv.distances('w1'), wv.distances(v, ['w2', 'w3'])",
    "wv.rank('w1', 'w2'), wv.closer_than('w1', 'w2')",
    "wv.most_similar_to_given('w1', ['w5', 'w6', 'w7'])",
    "wv.relative_cosine_similarity('w1', 'w2')",
    "wv.get_mean_vector(['w1', 'missing', 'w2'], [1, 5, -2])",
    "wv.get_mean_vector(['w1', 'w2'], pre_normalize=False, post_normalize=True)",
    "wv[['w1', 'w2']], wv.get_vector('w1', norm=True), wv.get_normed_vectors(), wv.get_index('w4')",
    "wv.add_vectors(['w1', 'new'], [v, v]), wv.vectors, wv.index_to_key",
    "wv.add_vectors(['w1', 'new'], [v, v], replace=True), wv.vectors",
    "wv.set_vecattr('w1', 'count', 7), wv.get_vecattr('w1', 'count')",
    "wv.vectors_for_all(['w5', 'missing', 'w1']).vectors",
    "wv.evaluate_word_analogies('analogies')",
    "wv.evaluate_word_analogies('analogies', restrict_vocab=100, case_insensitive=False)",
    "[tuple(part) for part in wv.evaluate_word_pairs('pairs')[:2]], "
    "wv.evaluate_word_pairs('pairs')[2]",
    "tuple(wv.evaluate_word_pairs('pairs', dummy4unknown=True)[0])",
]


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        assert_same([ours[key] for key in theirs], list(theirs.values()))
    elif isinstance(theirs, (list, tuple)):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif theirs is None or isinstance(theirs, str):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


@pytest.fixture
def both(gensim):
    tables = [library.KeyedVectors(6) for library in (zipfvec.models, gensim.models)]
    for table in tables:
        table.add_vectors(KEYS, VECTORS)
    return tables


@pytest.mark.parametrize("query", QUERIES)
def test_query(both, query):
    random = np.random.default_rng(1)
    triples = [random.choice(KEYS[:150], 3, replace=False).tolist() for _ in range(120)]
    lines = [
        f"{a} {b} {c} {both[1].most_similar([b, c], [a])[n % 2][0]}\n"
        for n, (a, b, c) in enumerate(triples)
    ]
    Path("analogies").write_text(
        "".join([": one\n", *lines[:50], "w1 w2 w3 missing\n: gram-two\n", *lines[50:]])
    )
    Path("pairs").write_text(
        "w1\tmissing\t3\n" + "".join(f"{a}\t{b}\t{random.random()}\n" for a, b, _ in triples)
    )
    assert_same(*(eval(query, {"wv": wv, "v": VECTORS[7] + 1}) for wv in both))


def test_batched_queries_equal_single_ones(both):
    queries = ["w1", ["w2", ("w3", -1)], VECTORS[4]]
    assert_same(
        both[0].most_similar_batch(queries, topn=5),
        [both[1].most_similar(query, topn=5) for query in queries],
    )


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
def test_each_loads_the_others_files(both, binary, name):
    for writer, reader in (both, both[::-1]):
        writer.save_word2vec_format(name, binary=binary)
        for limit in (None, 9):
            loaded = reader.load_word2vec_format(name, binary=binary, limit=limit)
            assert loaded.index_to_key == KEYS[:limit]
            np.testing.assert_array_equal(loaded.vectors, VECTORS[:limit])


def test_vectors_convert_both_ways(both):
    assert_same(
        both[0].to_gensim().most_similar("w1"), KeyedVectors.from_gensim(both[1]).most_similar("w1")
    )


@pytest.mark.parametrize("settings", [{}, {"min_count": 100}, {"max_final_vocab": 30}], ids=str)
def test_vocabulary(gensim, sentences, settings):
    def counts(model):
        return {key: model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key}

    results = []
    for library in (zipfvec.models, gensim.models):
        model, listed = library.Word2Vec(**settings), library.Word2Vec(**settings)
        model.build_vocab(sentences)
        listed.build_vocab_from_freq({"a": 500, "b": 200, "c": 7, "d": 1})
        results.append(
            [
                counts(model),
                counts(listed),
                model.corpus_count,
                model.corpus_total_words,
                model.effective_min_count,
            ]
        )
    assert_same(*results)


@pytest.mark.parametrize("sample", [1e-3, 20])
def test_sub_sampling_keeps_as_many_words(gensim, sentences, sample):
    kept = []
    for library in (zipfvec.models, gensim.models):
        model = library.Word2Vec(vector_size=4, sample=sample)
        model.build_vocab(sentences)
        kept.append(model.train(sentences, total_examples=model.corpus_count, epochs=5))
    assert kept[0] == pytest.approx(kept[1], rel=0.02)


def test_models_convert_both_ways_and_go_on_training(gensim, sentences, model):
    theirs = model.to_gensim()
    ours = Word2Vec.from_gensim(theirs)
    assert_same(
        ours.predict_output_word(["t0w1", "t0w2"]), theirs.predict_output_word(["t0w1", "t0w2"])
    )
    for converted in (theirs, ours):
        converted.train(sentences, total_examples=len(sentences), epochs=1)
        assert topic_purity(converted.wv) > 0.95


@pytest.mark.parametrize("connectors", [frozenset(), ENGLISH_CONNECTOR_WORDS])
@pytest.mark.parametrize(
    "settings", [{"threshold": 1}, {"scoring": "npmi", "threshold": 0.3}], ids=str
)
def test_phrases_in_two_passes(gensim, settings, connectors):
    pieces = [
        "new york",
        "new york times",
        "york",
        "bank of the west",
        "of",
        "the",
        *(f"w{n}" for n in range(25)),
    ]
    random = np.random.default_rng(0)
    text = [" ".join(random.choice(pieces, 8)).split() for _ in range(600)]
    results = []
    for library in (zipfvec.models, gensim.models):
        first = library.Phrases(text[:300], connector_words=connectors, **settings)
        first.add_vocab(text[300:])
        second = library.Phrases(first[text], connector_words=connectors, **settings)
        results.append(
            [
                dict(first.vocab),
                first.export_phrases(),
                list(first.freeze()[text]),
                dict(second.vocab),
                list(second[first[text]]),
                second.find_phrases(first[text]),
            ]
        )
    assert {"new_york", "bank_of_the_west" if connectors else "bank_of"} <= results[0][1].keys()
    assert_same(*results)

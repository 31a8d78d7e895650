"""Micro-benchmarks of the kernels, the sampler and the tokenizer: `pytest -n 0 bench`."""

import numpy as np
import pytest

import zipfvec
from zipfvec import Corpus, Word2Vec, _core


def zipf_ids(words, tokens):
    return _core.draw_noise(1 / np.arange(1, words + 1), tokens, 1).reshape(-1, 50)


@pytest.fixture(scope="module")
def cached_corpus():
    """So few words that the model stays in the cache, and the arithmetic is what is timed."""
    return Corpus.read(np.sort(zipf_ids(300, 100_000)))  # Sorted lines leave something to learn.


@pytest.mark.parametrize("kernel", zipfvec.kernels())
@pytest.mark.parametrize("size", [100, 300])
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    "objective", [{"negative": 10}, {"nce": 10}, {"hs": 1, "negative": 0}], ids=str
)
def test_kernel(benchmark, monkeypatch, cached_corpus, kernel, size, sg, objective):
    monkeypatch.setenv("ZIPFVEC_SIMD", kernel)
    model = Word2Vec(cached_corpus, vector_size=size, sg=sg, epochs=1, workers=1, **objective)
    benchmark(model.train, cached_corpus)
    assert model.losses[-1] < model.losses[0]


@pytest.mark.parametrize("words", [1000, 1_000_000])
def test_sampler(benchmark, words):
    weights = 1 / np.arange(1, words + 1)
    drawn = benchmark(_core.draw_noise, weights, 10**7, 1)
    assert np.mean(drawn == 0) == pytest.approx(1 / weights.sum(), rel=0.01)


@pytest.mark.parametrize("workers", [1, 2])
def test_tokenizer(benchmark, tmp_path, workers):
    np.savetxt(tmp_path / "text", zipf_ids(200_000, 2_000_000), "w%d")
    assert (
        benchmark(Corpus.read, corpus_file=tmp_path / "text", workers=workers).tokens == 2_000_000
    )

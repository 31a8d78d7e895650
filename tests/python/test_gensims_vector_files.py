"""A vector file that gensim writes, with any keys, loads as it was written or is refused."""

import re
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from zipfvec import KeyedVectors

KEYS = st.text("ab1.-e \t\n\r\0\xa0\ufeffé", max_size=4) | st.text(st.characters(codec="utf-8"))


def written(gensim, keys, size, binary, header=True, seed=0):
    wv = gensim.models.KeyedVectors(size)
    wv.add_vectors(keys, np.random.default_rng(seed).normal(size=(len(keys), size)).astype("f"))
    wv.save_word2vec_format("vectors", binary=binary, write_header=header)
    return wv.vectors


@settings(max_examples=600, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    keys=st.lists(KEYS, min_size=1, max_size=5, unique=True),
    size=st.integers(1, 4),
    layout=st.sampled_from(["binary", "text", "glove"]),
    seed=st.integers(0, 9),
)
@example(keys=["pear", "green tea", "plum", "fig"], size=4, layout="binary", seed=0)
def test_any_keys(gensim, keys, size, layout, seed):
    # These give the very bytes of another valid file.
    assume(layout != "glove" or not re.search(r"^\ufeff|\s\S*\d\S*\s*$", keys[0]))
    assume(layout != "binary" or not any(re.search(r"(?s) .*\0", key) for key in keys))
    vectors = written(gensim, keys, size, layout == "binary", layout != "glove", seed)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            wv = KeyedVectors.load_word2vec_format(
                "vectors", binary=layout == "binary", no_header=layout == "glove"
            )
        except (ValueError, UserWarning):
            assert not all(key.isalpha() for key in keys)
            return
    assert wv.index_to_key == keys
    np.testing.assert_array_equal(wv.vectors, vectors)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("keys", [["oak", "", "elm"], ["oak", "\t", "elm"], [0, 1, 2]])
def test_what_gensim_reads_back_loads(gensim, keys, binary):
    vectors = written(gensim, keys, 3, binary)
    wv = KeyedVectors.load_word2vec_format("vectors", binary=binary)
    assert wv.index_to_key == list(map(str, keys))
    np.testing.assert_array_equal(wv.vectors, vectors)

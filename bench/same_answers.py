"""Check that packages which read gensim's vectors answer alike with and without `patch_gensim`.

It needs gensim, nlpaug, keybert and textaugment. Each side runs in a process of its own.
"""

import random
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np

import zipfvec

TEXT = "the server opens a socket and reads an integer from each file in the directory"


def train() -> None:
    import gensim

    sentences = list(zipfvec.datasets.standard_library_prose())[:10_000]
    model = gensim.models.Word2Vec(sentences, vector_size=32, workers=1)
    model.save("model")
    model.wv.save_word2vec_format("vectors.bin", binary=True)


def answer(library: str) -> None:
    if library == "zipfvec":
        zipfvec.patch_gensim()
    from gensim.models import KeyedVectors
    from keybert import KeyBERT
    from nlpaug.augmenter.word import WordEmbsAug
    from textaugment import Word2vec

    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  The packages draw from NumPy's global generator.
    for action in ("substitute", "insert"):
        print(WordEmbsAug("word2vec", "vectors.bin", action=action, top_k=5).augment(TEXT))
    wv = KeyedVectors.load_word2vec_format("vectors.bin", binary=True)
    print([(word, round(score, 3)) for word, score in KeyBERT(wv).extract_keywords(TEXT)])
    print(Word2vec(model="model", runs=3).augment(TEXT))


def main() -> int:
    with TemporaryDirectory() as folder, chdir(folder):
        train()
        theirs, ours = (
            subprocess.check_output([sys.executable, __file__, library], text=True)
            for library in ("gensim", "zipfvec")
        )
    print(f"gensim:\n{theirs}\nzipfvec:\n{ours}")
    return int(theirs != ours)


if __name__ == "__main__":
    sys.exit(answer(sys.argv[1]) if sys.argv[1:] else main())

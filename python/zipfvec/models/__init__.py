"""The import paths of `gensim.models`, so that only the package's name changes."""

from zipfvec import KeyedVectors, Phrases, Word2Vec
from zipfvec.models import callbacks, keyedvectors, phrases, word2vec

__all__ = [
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "keyedvectors",
    "phrases",
    "word2vec",
]

"""The classes that users hold, at the paths that they have in `gensim.models`."""

from zipfvec.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from zipfvec.models.fasttext import FastText
from zipfvec.models.keyedvectors import KeyedVectors
from zipfvec.models.phrases import Phrases
from zipfvec.models.word2vec import FAST_VERSION, Word2Vec

__all__ = ["FAST_VERSION", "FastText", "KeyedVectors", "Phrases", "Word2Vec"]
__all__ += ["callbacks", "fasttext", "keyedvectors", "phrases", "word2vec"]

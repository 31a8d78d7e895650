"""A fast word2vec whose noise distribution is fitted to the corpus's Zipf curve."""

from zipfvec import (
    callbacks,
    completion,
    datasets,
    distributed,
    evaluation,
    fasttext,
    noise,
    utils,
    zipf,
)
from zipfvec._core import DivergenceError, __version__, kernel, kernels
from zipfvec._pickled_paths import install as _install_pickled_paths
from zipfvec.callbacks import CallbackAny2Vec
from zipfvec.changes import drift
from zipfvec.corpus import Corpus
from zipfvec.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
from zipfvec.corpus.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from zipfvec.fasttext_patch import patch_fasttext
from zipfvec.models.classifier import Classifier
from zipfvec.models.fasttext import FastText
from zipfvec.models.fasttext_classifier import FastTextClassifier
from zipfvec.models.keyedvectors import KeyedVectors, Word2VecKeyedVectors
from zipfvec.models.nnlm import NNLM
from zipfvec.models.node2vec import Node2Vec
from zipfvec.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from zipfvec.models.recommender import Recommender
from zipfvec.models.word2vec import Word2Vec
from zipfvec.patch import patch_gensim

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "NNLM",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Classifier",
    "Corpus",
    "DivergenceError",
    "FastText",
    "FastTextClassifier",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "Node2Vec",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Recommender",
    "Text8Corpus",
    "Word2Vec",
    "Word2VecKeyedVectors",
    "__version__",
    "callbacks",
    "completion",
    "datasets",
    "distributed",
    "drift",
    "evaluation",
    "fasttext",
    "kernel",
    "kernels",
    "noise",
    "patch_fasttext",
    "patch_gensim",
    "utils",
    "zipf",
]

_install_pickled_paths()

"""A fast word2vec whose noise distribution is fitted to the corpus's Zipf curve."""

import importlib
from typing import Any

from zipfvec import datasets, evaluation, noise, utils
from zipfvec._core import DivergenceError, __version__, kernel, kernels
from zipfvec.compat.aliases import EARLIER_PATHS, Aliases
from zipfvec.compat.patch import patch_gensim
from zipfvec.corpus import Corpus
from zipfvec.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
from zipfvec.corpus.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from zipfvec.evaluation import completion
from zipfvec.models.fasttext import FastText
from zipfvec.models.keyedvectors import KeyedVectors, Word2VecKeyedVectors
from zipfvec.models.nnlm import NNLM
from zipfvec.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from zipfvec.models.word2vec import Word2Vec
from zipfvec.noise import zipf
from zipfvec.training.callbacks import CallbackAny2Vec

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "NNLM",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Corpus",
    "DivergenceError",
    "FastText",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Text8Corpus",
    "Word2Vec",
    "Word2VecKeyedVectors",
    "__version__",
    "completion",
    "datasets",
    "evaluation",
    "kernel",
    "kernels",
    "noise",
    "patch_gensim",
    "utils",
    "zipf",
]

Aliases(__name__, EARLIER_PATHS).install()


def __getattr__(name: str) -> Any:
    if name in EARLIER_PATHS:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

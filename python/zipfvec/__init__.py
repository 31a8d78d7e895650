"""A fast word2vec whose noise distribution is fitted to the corpus's Zipf curve."""

from zipfvec import completion, datasets, evaluation, noise, zipf
from zipfvec._core import DivergenceError, __version__, kernel, kernels
from zipfvec.callbacks import CallbackAny2Vec
from zipfvec.corpus import Corpus
from zipfvec.keyedvectors import KeyedVectors
from zipfvec.nnlm import NNLM
from zipfvec.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
from zipfvec.sentences import LineSentence, PathLineSentences, Text8Corpus
from zipfvec.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from zipfvec.word2vec import Word2Vec

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "NNLM",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "CallbackAny2Vec",
    "Corpus",
    "DivergenceError",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Text8Corpus",
    "Word2Vec",
    "__version__",
    "completion",
    "datasets",
    "evaluation",
    "kernel",
    "kernels",
    "noise",
    "zipf",
]

"""Module paths that are gone, and that pickles of earlier releases name. Only pickles use them."""

import importlib
import sys
from types import ModuleType

from zipfvec.compat.earlier_pickles import Attributes

_MOVED = {
    "compat.patch": "patch",
    "completion.questions": "evaluation.completion.questions",
    "completion.scorers": "evaluation.completion.scorers",
    "keyedvectors": "models.keyedvectors",
    "nnlm": "models.nnlm",
    "noise.zipf": "zipf",
    "training.callbacks": "callbacks",
    "sentences": "corpus.sentences",
    "storage": "io.model_file",
    "word2vec": "models.word2vec",
    "phrases": "models.phrases",
}
_GONE = {"_turns": "Turn", "training.kept": "Kept", "vectors.publication": "Publication"}


def install() -> None:
    for path, home in _MOVED.items():
        sys.modules[f"zipfvec.{path}"] = importlib.import_module(f"zipfvec.{home}")
    for path, name in _GONE.items():
        module = sys.modules[f"zipfvec.{path}"] = ModuleType(f"zipfvec.{path}")
        setattr(module, name, Attributes)
    vars(sys.modules["zipfvec.vectors.ngrams"])["NgramVectors"] = Attributes
    joined = vars(sys.modules["zipfvec.models.phrase_joining"])["_Transformed"]
    vars(sys.modules["zipfvec.models.phrases"])["_Transformed"] = joined

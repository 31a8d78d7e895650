"""``patch_gensim``: other packages' ``import gensim`` hands out zipfvec's classes."""

from __future__ import annotations

import copyreg
import importlib
import importlib.util
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from zipfvec import gensim_classes
from zipfvec._metadata import StandIn
from zipfvec.compat.installed_gensim import gensims_own, in_gensim, replaced_classes, unpatched

_VERSION = "4.4.0"
"""The gensim whose interface zipfvec has."""
_REPLACED = {
    "gensim.models.fasttext": """FastText FastTextKeyedVectors load_facebook_model
        load_facebook_vectors save_facebook_model""",
    "gensim.models.keyedvectors": "KeyedVectors Word2VecKeyedVectors _load_word2vec_format",
    "gensim.models.phrases": """FrozenPhrases Phraser Phrases _PhrasesTransformation npmi_scorer
        original_scorer""",
    "gensim.models.word2vec": "KeyedVectors LineSentence PathLineSentences Text8Corpus Word2Vec",
}


def _ours(module: str) -> dict[str, Any]:
    """The names that stand in for those of one of gensim's modules."""
    names = vars(importlib.import_module(module.replace("gensim", "zipfvec", 1)))
    thin = vars(gensim_classes)
    wanted = {*" ".join(_REPLACED.values()).split()} & {*names, *_REPLACED.get(module, "").split()}
    return names | {name: thin[name] for name in wanted & thin.keys()}


class _Overlay(ModuleType):
    """Stands in front of one of gensim's modules, which stays as it is for Doc2Vec and the rest."""

    def __init__(self, behind: ModuleType) -> None:
        super().__init__(behind.__name__, behind.__doc__)
        self.__spec__, self._behind = behind.__spec__, behind
        ours = _ours(behind.__name__)
        self._names = {name: ours[name] for name in _REPLACED[behind.__name__].split()}

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self._behind) if not each.startswith("_")]
        is_ours = name in self._names and not in_gensim.get()
        return self._names[name] if is_ours else getattr(self._behind, name)


def _blank(module: str, name: str) -> object:
    return object.__new__(gensims_own(module, name))


def _reduce(found: Any) -> Any:
    """pickle finds a class by its name, which outside gensim's own ``save`` now gives ours."""
    if in_gensim.get():
        return found.__reduce_ex__(2)
    return _blank, (type(found).__module__, type(found).__name__), vars(found)


def _overlay_installed() -> None:
    import gensim.models.poincare  # Its classes must build on gensim's own vectors.

    for path, names in _REPLACED.items():
        behind = sys.modules[path]
        sys.modules[path] = overlay = _Overlay(behind)
        setattr(gensim.models, path.rpartition(".")[2], overlay)
        for name in names.split():
            if hasattr(gensim.models, name):
                setattr(gensim.models, name, getattr(overlay, name))
            if isinstance(theirs := getattr(behind, name), type):
                copyreg.pickle(theirs, _reduce)
                replaced_classes[name] = theirs
    saving = gensim.utils.SaveLoad
    saving.save, saving.load = unpatched(saving.save), classmethod(unpatched(saving.load.__func__))


def _add_module(path: str, names: dict[str, Any]) -> None:
    def missing(name: str) -> Any:
        raise AttributeError(f"{path}.{name} needs gensim itself: zipfvec does not replace it")

    module = importlib.util.module_from_spec(ModuleSpec(path, None, is_package=True))
    vars(module).update(names, __getattr__=missing)
    sys.modules[path] = module
    parent, _, child = path.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _stand_in_for_absent() -> None:
    _add_module("gensim", {"__version__": _VERSION})
    for path in ("gensim.utils", "gensim.models", "gensim.models.callbacks", *_REPLACED):
        names = _ours(path).items()
        _add_module(path, {name: each for name, each in names if not name.startswith("__")})
    # Packages name this class in their annotations.
    _add_module("gensim.models.basemodel", {"BaseTopicModel": type("BaseTopicModel", (), {})})
    sys.meta_path.append(StandIn("gensim", _VERSION))


@cache
def patch_gensim() -> None:
    """From here on, ``import gensim`` gives zipfvec's Word2Vec, FastText, vectors and Phrases.

    Call it before importing the packages that use gensim. An installed gensim keeps its other
    models.
    """
    if importlib.util.find_spec("gensim") is None:
        _stand_in_for_absent()
    else:
        _overlay_installed()

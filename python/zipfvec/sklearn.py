"""Estimators of texts for scikit-learn, which they need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from zipfvec._types import Array, Floats
from zipfvec.corpus import Corpus
from zipfvec.corpus.raw_text import column_of, raw_texts, several_columns
from zipfvec.corpus.tokenizer import Tokenizer, tokenize, tokens_of
from zipfvec.models.classifier import Classifier
from zipfvec.models.fasttext import FastText
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.models.word2vec import Word2Vec


def _texts(given: Any) -> Iterable[Any]:
    # In a pipeline, an array's columns are always a table's.
    is_wide = isinstance(given, np.ndarray) and given.ndim == 2 and given.shape[1] > 1
    if is_wide and given.dtype.kind in "OUT":
        raise TypeError(several_columns(given))
    return raw_texts(column_of(given))


class TextEmbedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each text into a vector, as `KeyedVectors.embed` does.

    Parameters
    ----------
    vectors : KeyedVectors or path, optional
        Vectors to use as they are. Without them, `fit` trains on its texts.
    vector_size, min_count, preset, seed
        As for `Word2Vec`.
    subwords : bool
        Train a `FastText` model.
    tokenizer : callable, optional
        From a text to its tokens, in place of the built-in one.
    weights, whiten
        As for `KeyedVectors.embed`.
    workers : int, optional
        Threads that train. With one, a fit repeats exactly. None is all cores.
    settings : dict, optional
        Further arguments of the model.

    Attributes
    ----------
    wv_ : KeyedVectors
        The vectors, once fitted.
    """

    def __init__(
        self,
        vectors: Any = None,
        *,
        vector_size: int = 100,
        min_count: int = 2,
        preset: str | None = "best",
        seed: int = 1,
        subwords: bool = False,
        tokenizer: Tokenizer | None = None,
        weights: str = "semantic",
        whiten: bool = True,
        workers: int | None = 1,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.vectors, self.vector_size, self.min_count = vectors, vector_size, min_count
        self.preset, self.seed, self.subwords = preset, seed, subwords
        self.tokenizer, self.weights, self.whiten = tokenizer, weights, whiten
        self.workers, self.settings = workers, settings

    def fit(self, X: Any, y: object = None) -> TextEmbedder:
        """Train on the texts ``X``, or take the given vectors. ``y`` is ignored."""
        if self.vectors is not None:
            is_loaded = isinstance(self.vectors, KeyedVectors)
            self.wv_ = self.vectors if is_loaded else load_vectors(self.vectors)
            return self
        split = self.tokenizer or tokenize
        corpus = Corpus.from_text((tokens_of(text, split) for text in _texts(X)), tokenizer=split)
        names = ("vector_size", "min_count", "preset", "seed", "workers")
        given: dict[str, Any] = {name: getattr(self, name) for name in names} | {"progress": False}
        self.wv_ = (FastText if self.subwords else Word2Vec)(
            corpus, **given | (self.settings or {})
        ).wv
        return self

    def transform(self, X: Any) -> Floats:
        """Give a float32 row for each text. One without a known word gets zeros."""
        check_is_fitted(self)
        texts = _texts(X)
        if self.tokenizer is not None:
            texts = (tokens_of(text, self.tokenizer) for text in texts)
        return self.wv_.embed(texts, self.weights, self.whiten)

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """Call `fit` and then `transform`."""
        texts = list(X) if isinstance(X, Iterator) else X
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name the columns of the result."""
        check_is_fitted(self)
        return np.array([f"textembedder{n}" for n in range(self.wv_.vector_size)], object)

    def __sklearn_clone__(self) -> TextEmbedder:
        """It shares the tokenizer, which may belong to an object that cannot be copied."""
        bare = copy(self).set_params(tokenizer=None)
        return BaseEstimator.__sklearn_clone__(bare).set_params(tokenizer=self.tokenizer)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`Classifier`, for pipelines and searches.

    Parameters
    ----------
    vectors, seed, deterministic
        As for `Classifier`.
    workers : int, optional
        Threads. With one, a fit repeats exactly. None is all cores.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    model_ : Classifier
        The model, once fitted. It can explain, and be saved.
    """

    def __init__(
        self,
        vectors: Any = None,
        *,
        seed: int = 1,
        deterministic: bool = False,
        workers: int | None = 1,
    ) -> None:
        self.vectors, self.seed = vectors, seed
        self.deterministic, self.workers = deterministic, workers

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> TextClassifier:
        """Train on the texts ``X``. For several labels to a text, ``y`` is a matrix of 0 and 1."""
        if y is None:
            raise ValueError("TextClassifier requires y to be passed, but the target y is None")
        if type_of_target(y, "y") == "multilabel-indicator":
            flags = check_array(y.toarray() if hasattr(y, "toarray") else y, dtype=None)
            classes, kind = np.arange(flags.shape[1]), flags.dtype
            labels = [np.flatnonzero(row).tolist() for row in flags]
        else:
            check_classification_targets(y := column_or_1d(y, warn=True))
            classes, kind, labels = np.unique(y), None, y.tolist()
        options = self.get_params(deep=False) | {"sample_weight": sample_weight, "progress": False}
        self.model_ = Classifier(_texts(X), labels, **options)
        self.classes_, self._flags_type = classes, kind
        return self

    def _columns(self) -> dict[Any, int]:
        """A class may have had no text, or only texts of weight 0."""
        check_is_fitted(self)
        return {label: column for column, label in enumerate(self.classes_.tolist())}

    def predict_proba(self, X: Any) -> Floats:
        """Give each text a row with each class's probability."""
        columns, known = self._columns(), self.model_.predict_proba(_texts(X))
        found = np.zeros((len(known), len(columns)), np.float32)
        found[:, [columns[label] for label in self.model_.labels]] = known
        return found

    def predict(self, X: Any) -> Array:
        """Give each text its class, or a row of 0 and 1 if `fit` had those."""
        columns, answers = self._columns(), self.model_.predict(_texts(X))
        if self._flags_type is None:
            return self.classes_[[columns[label] for label in answers]]
        flags = np.zeros((len(answers), len(columns)), self._flags_type)
        for row, labels in zip(flags, answers, strict=True):
            row[labels] = 1
        return flags

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

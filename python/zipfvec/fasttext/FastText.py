"""The model of fastText's module, and the calls that make one."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np

from zipfvec import _core
from zipfvec._errors import RunawayError
from zipfvec._types import Array, Floats, Location
from zipfvec.corpus.raw_text import each_text
from zipfvec.fasttext import training
from zipfvec.fasttext.arguments import Arguments, arguments_of, loss_name, model_name
from zipfvec.fasttext.lines import EOS, tokenize
from zipfvec.fasttext.meter import Counts, Meter
from zipfvec.fasttext.native import Native, opening
from zipfvec.io.fasttext_file import Header
from zipfvec.vectors.search import nearest, unit

__all__ = [
    "BOW",
    "EOS",
    "EOW",
    "load_model",
    "loss_name",
    "model_name",
    "tokenize",
    "train_supervised",
    "train_unsupervised",
]

BOW, EOW = "<", ">"


def _require_one_line(text: str, call: str) -> None:
    if "\n" in text:
        raise ValueError(f"{call} processes one line at a time (remove '\\n')")


class _FastText:
    """A classifier or word vectors, with the methods and results of fastText's class.

    Any number of threads may use it, and it can be pickled.

    Attributes
    ----------
    workers : int or None
        Threads for a list of texts, and for `test`. By default, the usable cores.
    """

    workers: int | None = None

    def __init__(self, model_path: Location | None = None, args: Arguments | None = None) -> None:
        self.f = Native()
        if model_path is not None:
            self.f.loadModel(model_path)
        self.set_args(args)

    def set_args(self, args: Arguments | None = None) -> None:
        """Make the arguments attributes, such as ``dim``."""
        vars(self).update({k: v for k, v in vars(args).items() if k != "input"} if args else {})

    def predict(
        self, text: Any, k: int = 1, threshold: float = 0.0, on_unicode_error: str = "strict"
    ) -> tuple[Any, Any]:
        """Give the ``k`` best labels that reach ``threshold``, and their probabilities.

        A string gives a tuple and a float64 array. A list gives a list of lists, and a list of
        float32 arrays. ``k=-1`` sets no limit. A text with a line break raises `ValueError`.
        """
        if isinstance(text, str):
            return self.f.labeller().one(text, k, threshold, on_unicode_error, True)
        if isinstance(text, bytes) or not isinstance(text, Iterable):
            raise TypeError(f"predict takes a string or a list of them, not {text!r:.60}")
        threads = self.workers or -1
        return self.f.labeller().many(
            tuple(each_text(text)), k, threshold, on_unicode_error, threads
        )

    def test(self, path: Location, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """Count the lines that have a known label, and give the precision and recall on them."""
        counts = Counts(self.f, path, (k, threshold, self.workers or -1))
        return counts.lines, counts.scores()["precision"], counts.scores()["recall"]

    def test_label(
        self, path: Location, k: int = 1, threshold: float = 0.0
    ) -> dict[str, dict[str, float]]:
        """Give each label's ``precision``, ``recall`` and ``f1score``, or NaN where none is."""
        counts = Counts(self.f, path, (k, threshold, self.workers or -1))
        return {label: counts.scores(at) for at, label in enumerate(self.labels)}

    def get_meter(self, path: Location, k: int = -1) -> Meter:
        """Score a file, for curves of precision and recall."""
        return Meter(self.f, path, k, self.workers or -1)

    def save_model(self, path: Location) -> None:
        """Write fastText's file. An earlier one is replaced only on success."""
        self.f.saveModel(path)

    def quantize(self, *arguments: Any, **options: Any) -> NoReturn:
        """Raise `NotImplementedError`."""
        raise NotImplementedError(
            "zipfvec does not quantise fastText's model. For a small file of zipfvec's own, use "
            "zipfvec.Classifier('train.txt').compressed(megabytes=1), and Classifier.load"
        )

    def is_quantized(self) -> bool:
        return self.f.isQuant()

    def get_dimension(self) -> int:
        return Header(*self.f.model.header).dim

    def get_word_vector(self, word: str) -> Floats:
        """Give the mean of the word's own row and its sub-words' rows, or zeros if it has none."""
        return self.f.in_memory.word_vector(word)

    __getitem__ = get_word_vector

    def get_sentence_vector(self, text: str) -> Floats:
        """Give the mean of a classifier's rows, or else that of the words' vectors at length 1."""
        _require_one_line(text, "get_sentence_vector")
        model = self.f.in_memory
        if Header(*model.header).model == model_name.supervised:
            return model.text_vector(text)
        units = unit(model.word_vectors(text.encode(errors="surrogateescape").split()))
        return units.sum(axis=0) / np.float32(max(units.any(axis=1).sum(), 1))

    def _nearest(self, query: Floats, k: int, given: list[str], errors: str) -> list[Any]:
        model = self.f.model
        if k < 1 or not model.words:
            return []
        barred = [[model.entry_of(word) for word in given]]
        found = nearest(self.f.units(), unit(query)[None], min(k, model.words), excluded=barred)
        pairs = zip(*(each[0].tolist() for each in found), strict=True)
        return [(cos, self._entries(n, 1, False, errors)[0]) for n, cos in pairs if n >= 0]

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """Give pairs of a cosine and another word, the nearest first."""
        return self._nearest(self[word], k, [word], on_unicode_error)

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """Give the words nearest to A - B + C, likewise."""
        a, b, c = (unit(self[word]) for word in (wordA, wordB, wordC))
        return self._nearest(a - b + c, k, [wordA, wordB, wordC], on_unicode_error)

    def get_word_id(self, word: str) -> int:
        """Give -1 for an unknown word."""
        return self.f.model.entry_of(word)

    def get_label_id(self, label: str) -> int:
        """Give -1 for an unknown label."""
        return max(self.f.model.entry_of(label) - self.f.model.words, -1)

    def get_subword_id(self, subword: str) -> int:
        """Give the input row that it is hashed to."""
        return self.f.model.words + self.f.model.bucket_of(subword)

    def get_subwords(self, word: str, on_unicode_error: str = "strict") -> tuple[list[str], Array]:
        """Give the word, if it is known, and its n-grams; and their input rows."""
        ngrams, rows = self.f.model.subwords(word)
        spellings = [ngram.decode("utf-8", on_unicode_error) for ngram in ngrams]
        return [word] * (word in self) + spellings, np.array(rows, np.int64)

    def get_input_vector(self, ind: int) -> Floats:
        return self.f.in_memory.input_vector(ind)

    def _dense(self) -> _core.FastTextModel:
        if self.is_quantized():
            raise ValueError("Can't get quantized Matrix")
        return self.f.model

    def get_input_matrix(self) -> Floats:
        """Copy the rows of the words, and then those of the buckets."""
        return self._dense().inputs()

    def get_output_matrix(self) -> Floats:
        """Copy the output rows."""
        return self._dense().outputs()

    def set_matrices(self, input_matrix: Array, output_matrix: Array) -> None:
        """Take copies of these. Their rows may have another length than before."""
        copies = (np.array(each, np.float32, order="C") for each in (input_matrix, output_matrix))
        model, arguments = self.f.model.with_matrices(*copies), self.f.getArgs()
        arguments.dim = Header(*model.header).dim
        self.f.take(model, arguments)

    def _entries(self, first: int, count: int, with_counts: bool, errors: str) -> Any:
        model = self.f.model
        names = [each.decode("utf-8", errors) for each in model.spellings(first, first + count)]
        return (names, model.counts(first, first + count)) if with_counts else names

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """List the words by falling count, and perhaps give an array of the counts too."""
        return self._entries(0, self.f.model.words, include_freq, on_unicode_error)

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """List the labels likewise, with their prefix. Those of word vectors are the words."""
        model = self.f.model
        if Header(*model.header).model != model_name.supervised:
            return self.get_words(include_freq, on_unicode_error)
        return self._entries(model.words, model.labels, include_freq, on_unicode_error)

    def _listed(self, name: str, make: Callable[[], list[str]]) -> list[str]:
        return self.f.listed.get(name) or self.f.listed.setdefault(name, make())

    @property
    def words(self) -> list[str]:
        return self._listed("words", self.get_words)

    @property
    def labels(self) -> list[str]:
        return self._listed("labels", self.get_labels)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and 0 <= self.f.model.entry_of(word) < self.f.model.words

    def get_line(self, text: Any, on_unicode_error: str = "strict") -> tuple[list[Any], list[Any]]:
        """Split a line, or each of a list, into its words and its known labels."""
        if not isinstance(text, str):
            pairs = [self.get_line(line) for line in text]
            return [words for words, _ in pairs], [labels for _, labels in pairs]
        _require_one_line(text, "get_line")
        tokens, prefix = tokenize(text + "\n"), self.f.model.label_prefix
        words, labels = [], []
        for token in tokens[: tokens.index(EOS) + 1]:
            if self.get_label_id(token) >= 0:
                labels.append(token)
            elif token in self or not token.startswith(prefix):
                words.append(token)
        return words, labels


def load_model(path: Location) -> _FastText:
    """Open a ``.bin`` or ``.ftz``. A file that is missing, cut or foreign raises `ValueError`."""
    return _FastText(path)


def _trained(train: Callable[[Arguments], _core.FastTextModel], given: Arguments) -> _FastText:
    model = _FastText(args=given)
    try:
        with opening(given.input, "training"):
            model.f.take(train(given), given)
    except _core.DivergenceError:
        raise RunawayError(f"Encountered NaN: training diverged, so lower lr={given.lr}") from None
    return model


def train_supervised(*arguments: Any, **options: Any) -> _FastText:
    """Train fastText's classifier on a file of labelled lines, from fastText's arguments.

    ``thread`` is by default the usable cores, and with 1 a ``seed`` gives the same model again.
    ``ws``, ``t`` and ``lrUpdateRate`` are only stored. Autotuning raises `NotImplementedError`.
    """
    return _trained(training.supervised, arguments_of(arguments, options, True))


def train_unsupervised(*arguments: Any, **options: Any) -> _FastText:
    """Train word vectors with `zipfvec.FastText`, from fastText's arguments.

    The loss is ``ns`` or ``hs``. Unlike in fastText, ``</s>`` is not one of the words.
    """
    return _trained(training.unsupervised, arguments_of(arguments, options, False))

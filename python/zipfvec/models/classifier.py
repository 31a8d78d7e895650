"""Classifier: a text's labels, from its words, phrases and runs of characters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from zipfvec import _core
from zipfvec._types import Floats, PathLike
from zipfvec.classifying import compression, tables
from zipfvec.classifying import stored as stored_tables
from zipfvec.classifying.descent import STAGES
from zipfvec.classifying.tables import Tuning
from zipfvec.classifying.training import Training
from zipfvec.corpus.inputs import Reading
from zipfvec.corpus.labelled import Labelled, are_files, labelled
from zipfvec.corpus.strings import text_batches
from zipfvec.evaluation.rates import Rate
from zipfvec.io.columns import Layout
from zipfvec.io.headers import Name
from zipfvec.io.model_file import Stored
from zipfvec.io.paths import is_location
from zipfvec.io.saving import added_and_live
from zipfvec.models.base import Saveable
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.training.mpi import ranks_of
from zipfvec.training.ranks import Ranks
from zipfvec.vectors import checks
from zipfvec.vectors.access import changes, copies, query
from zipfvec.vectors.search import top
from zipfvec.vectors.weights import Weights

_MOST_SCORES_AT_ONCE = 1 << 22
_USUAL_MEMORY_MB = 1600


class Classifier(Saveable):
    """Learns to give texts their labels. It tunes itself, and then trains.

    ``load`` also opens fastText's ``.bin`` and ``.ftz``.

    Parameters
    ----------
    texts
        Raw texts, in any list or column. Or a table, as files or a data frame, with ``column``. Or,
        without ``labels``, files of fastText's ``__label__`` lines.
    labels
        A label for each text, or a list of them. With ``column``, the name of their column.
    vectors : KeyedVectors, model or path, optional
        Word vectors, which help when labelled texts are few. The classifier keeps what it needs.
    sample_weight
        How much each text counts, or the name of that column. A text of weight 0 is left out,
        and none counts as more than 100 usual ones.
    column : str or int, optional
        The table's column of texts: its name, or its place from 0.
    label_separator : str, optional
        What stands between several labels in one cell.
    separator, encoding
        As for `Corpus.from_text`.
    workers : int, optional
        Threads, for training and for predictions. By default, the usable cores.
    deterministic : bool
        The same seed then gives the same model, with any ``workers``.
    shards : int
        The threads that a deterministic run can use. Another number gives another model.
    comm
        An MPI communicator. Ranks split files among themselves, and any other texts are each
        rank's own share.
    memory_mb : int, optional
        For reading and holding the texts, 1,600 by default. The rest goes to disk.
    seed, progress, scratch
        As for `Word2Vec`.

    Attributes
    ----------
    held_out : float or None
        How often a trial's best label was right, on texts that trained and chose nothing in it.
        It has an ``interval``, and follows any weights. It is None with under 100 distinct texts,
        and after `compressed`. `update` leaves it as it is.

    Raises
    ------
    ValueError
        If there is only one label, a label is missing, the lengths differ or a column is unknown.
    """

    KIND = tables.KIND
    LOADS = (KIND,)
    OF_FASTTEXT: ClassVar[type[Classifier]]
    _SETTINGS = ("seed", "deterministic", "shards")
    _LOCAL = ("workers", "progress", "memory_mb", "scratch")

    def __init__(
        self,
        texts: Any,
        labels: Any = None,
        vectors: Any = None,
        sample_weight: Any = None,
        *,
        column: Name | None = None,
        label_separator: str | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        seed: int = 1,
        workers: int | None = None,
        deterministic: bool = False,
        shards: int = 1,
        comm: Any = None,
        progress: bool | None = None,
        memory_mb: int | None = None,
        scratch: PathLike | None = None,
    ) -> None:
        self.seed, self.deterministic, self.shards = seed, deterministic, shards
        self.progress, self.memory_mb, self.scratch = progress, memory_mb, scratch
        ranks = ranks_of(comm)
        self.workers = ranks.workers if workers is None else workers
        with ranks.together():
            training, layout = self._training(ranks), Layout(encoding, separator)
            batches = labelled(texts, labels, sample_weight, column, label_separator, layout)
            if ranks.size > 1 and are_files(texts):
                batches = _share_of(batches, ranks)
            self.weights, self.held_out = training.afresh(batches, _word_vectors(vectors))

    def __repr__(self) -> str:
        return f"Classifier<{len(self.weights)} labels>"

    def _training(self, ranks: Ranks) -> Training:
        if self.deterministic and self.shards < 1:
            raise ValueError(f"shards must be 1 or more, not {self.shards}")
        settings = _core.Settings(
            seed=self.seed,
            workers=self.workers,
            deterministic=self.deterministic,
            shards=self.shards if self.deterministic else 0,
            alpha=max(rate for rate, _ in STAGES),
        )
        memory_mb = _USUAL_MEMORY_MB if self.memory_mb is None else self.memory_mb
        reading = Reading(settings.thread_count, None, memory_mb, self.scratch)
        return Training(settings, reading, ranks, self.progress)

    @property
    def labels(self) -> list[Any]:
        """In the order of `predict_proba`'s columns: sorted, and then those of each update."""
        return list(self.weights.keys)

    @property
    def has_lists(self) -> bool:
        """Whether it was trained on lists of labels, and so predicts lists."""
        return bool(Tuning.of(self.weights).has_lists)

    def _predictor(self) -> Any:
        return tables.predictor(self.weights)

    def _batches(self, texts: Iterable[Any], scores: int) -> Iterator[tuple[str, ...]]:
        return text_batches(texts, 1 + _MOST_SCORES_AT_ONCE // scores)

    def _probabilities(self, texts: Iterable[Any]) -> Iterator[Floats]:
        predictor, threads = self._predictor(), self.workers or -1
        for batch in self._batches(texts, len(self.weights)):
            yield predictor.probabilities(batch, threads)

    @query
    def predict_proba(self, texts: Iterable[Any]) -> Floats:
        """Give each text a row with each label's probability.

        A row sums to 1, unless the model `has_lists`. A text in which nothing is known gets the
        labels' shares of the training texts.
        """
        return np.vstack([np.zeros((0, len(self.weights)), "f4"), *self._probabilities(texts)])

    @query
    def predict(self, texts: Iterable[Any]) -> list[Any]:
        """Give each text its best label. A model that `has_lists` gives lists, the best first.

        Such a list is empty only if a training text's was.
        """
        if self.has_lists:
            return [[label for label, _ in own] for own in self.rank(texts)]
        labels = self.weights.keys
        best = (found.argmax(axis=1).tolist() for found in self._probabilities(texts))
        return [labels[column] for columns in best for column in columns]

    @query
    def rank(self, texts: Iterable[Any], topn: int | None = None) -> list[list[tuple[Any, float]]]:
        """Give each text its ``topn`` best labels, with their probabilities.

        By default they are those that `predict` gives.
        """
        if topn is not None and topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        labels = self.weights.keys
        return [[(labels[n], chance) for n, chance in own] for own in self._ranked(texts, topn)]

    def _ranked(self, texts: Iterable[Any], topn: int | None) -> Iterator[Iterable[Any]]:
        """For each text, pairs of a column and its probability."""
        tuning = Tuning.of(self.weights)
        for chances in self._probabilities(texts):
            counts = np.full(len(chances), min(topn or 1, len(self.weights)))
            if topn is None and tuning.has_lists:
                counts = (chances >= tuning.threshold).sum(axis=1).clip(int(tuning.fewest))
            most = counts.max()  # One label needs no sort.
            columns = chances.argmax(axis=1)[:, None] if most == 1 else top(chances, most)
            best = np.take_along_axis(chances, columns, 1)
            for own, values, count in zip(
                *(a.tolist() for a in (columns, best, counts)), strict=True
            ):
                yield zip(own[:count], values, strict=False)

    @query
    def explain(
        self, text: str, label: Any = None, topn: int | None = None
    ) -> list[tuple[str, float]]:
        """Give a text's words, each with its push towards the best label, or towards ``label``.

        The strongest push comes first, and one against the label is negative. A word stands once,
        as it was first written, and has its part of each phrase that it is in.
        """
        if not isinstance(text, str):
            raise TypeError(f"explain takes one text, as a string, not {text!r:.60}")
        rows = self.weights.rows
        if label is not None and label not in rows:
            raise KeyError(f"Label {label!r} not present")
        column = rows[self.rank([text], 1)[0][0][0] if label is None else label]
        words: dict[Any, tuple[str, float]] = {}
        for word, spelling, push in self._pushes(text, column):
            first, earlier = words.get(word, (spelling, 0.0))
            words[word] = first, earlier + push
        return sorted(words.values(), key=lambda pair: -pair[1])[:topn]

    def _pushes(self, text: str, column: int) -> Iterator[tuple[Any, str, float]]:
        """For each place: what identifies its word, how that is written, and its push."""
        for start, end, word, push in self._predictor().pushes(text, column):
            yield word, text[start:end], push

    @changes
    def update(
        self,
        texts: Any,
        labels: Any = None,
        sample_weight: Any = None,
        *,
        column: Name | None = None,
        label_separator: str | None = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Learn from further texts, which may have new labels. The arguments are as above.

        So that it does not forget the labels that these texts are short of, the model also trains
        on texts that it makes up for those. Weights are on the scale of the first training's.
        """
        layout = Layout(encoding, separator)
        batches = labelled(texts, labels, sample_weight, column, label_separator, layout)
        self._training(Ranks()).further(batches, sample_weight is not None, self.weights)

    @copies
    def compressed(self, megabytes: float = 1) -> Classifier:
        """Make a copy whose file takes at most so many million bytes.

        Each row becomes a few bytes, and the features that matter least are dropped. A size that
        leaves room for next to none raises `ValueError`.
        """
        small = type(self).__new__(type(self))
        vars(small).update({name: vars(self)[name] for name in (*self._SETTINGS, *self._LOCAL)})
        small.weights = compression.compressed(self.weights, megabytes * 1e6)
        small.held_out = small.lifecycle_events = None
        return small

    @copies
    def __getstate__(self) -> Stored:
        attributes, rate = vars(self), self.held_out
        state = {
            "labels": self.labels,
            "settings": {name: attributes[name] for name in self._SETTINGS},
            "held_out": None if rate is None else [float(rate), rate.questions],
            **added_and_live(self, (*self._SETTINGS, "weights", "held_out"), self._LOCAL),
        }
        return Stored(self.KIND, state, stored_tables.tensors_of(self.weights))

    @classmethod
    def _class_for(cls, stored: Stored) -> Any:
        if "fasttext" in stored.state:
            return cls.OF_FASTTEXT
        return Classifier if cls is cls.OF_FASTTEXT else cls

    def _restore(self, stored: Stored) -> None:
        state = stored.state
        vars(self).update(dict.fromkeys(self._LOCAL) | state.get("live", {}))
        vars(self).update({name: state["settings"][name] for name in self._SETTINGS})
        self.held_out = state["held_out"] and Rate(*state["held_out"])
        self.weights = stored_tables.weights_of(state["labels"], stored.tensors)

    def _require_fit(self) -> None:
        checks.require_shapes(self.weights)
        self._predictor()


def _share_of(batches: Iterable[Labelled], ranks: Ranks) -> Iterator[Labelled]:
    for batch in batches:
        yield batch.chosen(np.arange(len(batch.texts)) % ranks.size == ranks.rank)


def _word_vectors(given: Any) -> Weights | None:
    if given is None:
        return None
    vectors = load_vectors(given) if is_location(given) else getattr(given, "wv", given)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(
            f"vectors must be zipfvec's, or a file of them, not a {type(given).__name__}: for "
            "gensim's, see KeyedVectors.from_gensim"
        )
    checks.require_whole(weights := vectors.weights.snapshot())
    return weights

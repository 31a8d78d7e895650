"""From labelled texts to a classifier's tables, afresh or on top of earlier ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from zipfvec import _core
from zipfvec._types import Array
from zipfvec.classifying import calibration, features, rehearsal, tables
from zipfvec.classifying.alphabet import ALPHABET
from zipfvec.classifying.answers import Gatherer
from zipfvec.classifying.descent import Descent, Run
from zipfvec.classifying.tables import Tuning
from zipfvec.classifying.tuning import Outcome, Trials
from zipfvec.corpus.inputs import Reading
from zipfvec.corpus.labelled import Labelled
from zipfvec.evaluation.rates import Rate
from zipfvec.io.bars import progress_bar
from zipfvec.training.ranks import Ranks
from zipfvec.vectors.weights import Weights

_STAGES_FOR_NEW_LABELS = 3
"""At least. A new label has no earlier rows to lean on."""
_TEXTS_FOR_FULL_PACE = 2000
"""Every text moves the word vectors' rows. With more texts they slow down, or they would jitter."""


@dataclass
class Training:
    settings: _core.Settings
    reading: Reading
    ranks: Ranks
    progress: bool | None

    @property
    def _seed(self) -> int:
        return self.settings.values()["seed"]

    def _read(self, batches: Iterable[Labelled]) -> tuple[_core.RawCorpus, Gatherer]:
        raw, gatherer = self.reading.start(), Gatherer()
        shown = self.progress if self.ranks.leads else False
        with progress_bar(None, " texts", shown, desc="Reading", delay=1) as bar:
            for batch in map(Labelled.without_weightless, batches):
                ALPHABET.add_texts(raw, batch.texts)
                gatherer.add(batch)
                bar.update(len(batch.texts))
        gatherer.has_lists = self.ranks.any(gatherer.has_lists)
        return raw, gatherer

    def afresh(
        self, batches: Iterable[Labelled], word_vectors: Weights | None
    ) -> tuple[Weights, Rate | None]:
        """The tables, and the trial's hit rate on the texts that chose nothing."""
        ranks, (meaning_keys, meanings) = self.ranks, features.meanings_of(word_vectors)
        raw, gatherer = self._read(batches)
        labels, answers, unit = gatherer.finish((), None, ranks)
        counts, total = ranks.sum(answers.counts(len(labels))), self._total(answers.weights)
        _require_choice(labels, counts, total)
        has_lists = gatherer.has_lists
        del gatherer  # Ranking the words is the peak of memory.
        texts = _core.TrainingTexts(raw)
        chosen = features.census(texts, answers, len(labels), ranks)
        if not len(chosen.keys):
            raise ValueError("there is nothing to learn: the texts are empty, or share nothing")
        vectors = tables.label_vectors(
            np.zeros((0, 0), "f4"), len(labels), len(chosen.keys), self._seed
        )
        offsets = tables.offsets(counts, total, vectors.size > 0)
        count = sum(ranks.gathered(len(answers)))
        pace = min(np.sqrt(_TEXTS_FOR_FULL_PACE / count), 1)
        start = count * chosen.length, offsets, vectors, np.full(meanings.shape[1], pace)
        descent = Descent(
            self.settings, ranks, self.progress, texts, meaning_keys, meanings, *start
        )
        outcome = Trials(descent, answers, self._seed).outcome()
        trained = Run(descent, chosen, answers, outcome.stages, "Epoch").trained()
        fewest = int(not ranks.any(not answers.sizes.all()))
        curve, threshold = _calibrated(outcome, has_lists, fewest)
        tuning = Tuning(outcome.stages, threshold, fewest, has_lists, total, unit)
        weights = Weights.of(labels, trained["vectors"], {"count": counts})
        found = {"feature_keys": chosen.keys, "rarities": chosen.rarities}
        found |= {"tuning": np.array(tuning, float)}
        found |= {"curve": curve, "meaning_keys": meaning_keys, "meanings": meanings}
        weights.put(trained | found)
        return weights, outcome.held_out

    def _total(self, weights: Array) -> float:
        return sum(self.ranks.gathered(float(weights.sum(dtype=float))))

    def further(self, batches: Iterable[Labelled], is_weighted: bool, weights: Weights) -> None:
        """Weights are on the scale of the first training's. Without any, each text counts 1."""
        tuning, (raw, gatherer) = Tuning.of(weights), self._read(batches)
        unit = tuning.unit if is_weighted else None
        labels, answers, _ = gatherer.finish(weights.keys, unit, self.ranks)
        if not len(answers):
            return
        if not tuning.has_lists and (answers.sizes != 1).any():
            raise ValueError("this model gives one label to a text: for lists, train a new one")
        added, counts = self._total(answers.weights), answers.counts(len(labels))
        random = np.random.default_rng([self._seed, round(tuning.texts)])
        rehearsed = answers.followed_by(rehearsal.add_texts(raw, weights, counts, random))
        texts = _core.TrainingTexts(raw)
        found = features.census(texts, answers, len(labels), self.ranks)
        chosen, paces = features.extended(weights, found, added, len(labels))
        vectors = tables.label_vectors(weights["vectors"], len(labels), len(paces), self._seed)
        earlier, new_labels = weights["feature_rows"], labels[len(weights) :]
        shape = np.array([len(paces), vectors.shape[1] or len(labels)])
        _core.require_memory(8.0 * shape.prod(), "the classifier's rows")
        rows = np.pad(earlier, [(0, more) for more in shape - earlier.shape])
        counts[: len(weights)] += weights.counts
        tuning = tuning._replace(texts=tuning.texts + added)
        offsets = tables.offsets(counts, tuning.texts, vectors.size > 0)
        design = len(answers) * found.length, offsets, vectors, paces, rows
        meaning_keys, meanings = weights["meaning_keys"], weights["meanings"]
        descent = Descent(
            self.settings, self.ranks, self.progress, texts, meaning_keys, meanings, *design
        )
        stages = max(int(tuning.stages), _STAGES_FOR_NEW_LABELS * bool(new_labels))
        trained = Run(descent, chosen, rehearsed, stages, "Epoch").trained()
        growth = 1 if tuning.has_lists else len(labels) / len(weights)
        grown = {"feature_keys": chosen.keys, "rarities": chosen.rarities}
        grown |= {"curve": calibration.for_more_labels(weights["curve"], growth)}
        weights.append(new_labels)
        weights.put_attributes({"count": counts})
        weights.put(trained | grown | {"tuning": np.array(tuning, float)}, size=vectors.shape[1])


def _require_choice(labels: list[object], counts: Array, total: float) -> None:
    if not total:
        raise ValueError("there are no texts to train on, or every weight is zero")
    if len(labels) < 2:
        own = f"one class, the label {labels[0]!r:.60}" if labels else "empty lists of labels"
        raise ValueError(f"the texts have only {own}: a classifier needs two or more")
    if np.allclose(counts, total, 1e-9):
        raise ValueError(f"every text has all of the labels {labels!r:.80}: list each text's own")


def _calibrated(outcome: Outcome, has_lists: bool, fewest: int) -> tuple[Array, float]:
    """The curve, and the probability from which a label is in a list."""
    if not has_lists or outcome.chose_by is None:
        return outcome.curve, 0.5
    curve = calibration.sigmoid_curve(outcome.chose_by)
    cut = np.full((1, 1), calibration.best_cut(outcome.chose_by, fewest), np.float32)
    return curve, calibration.sigmoids(curve, cut).item()

"""How word2vec's tables are started, trained, published as ``wv``, and stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from zipfvec import _core, noise
from zipfvec._types import Array, Floats
from zipfvec.io import model_file
from zipfvec.models.base import Trainable
from zipfvec.models.tables import as_matrix, copied, grown
from zipfvec.training.epochs import Run
from zipfvec.training.progress import logger


class WordTables(Trainable):
    """The model owns its tables. Where ``wv`` would equal the inputs, it is that very array."""

    _STATE = ("effective_min_count", "_context_added")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.syn1neg: Floats | None = None
        self.syn1: Floats | None = None
        self.effective_min_count = self.min_count
        self._inputs: Floats | None = None
        self._context_added = 0.0
        self._tree_places: Array = np.zeros(0, np.uint32)
        """Orders the tree's words of equal count. The words past its end follow, by their rows."""

    @property
    def sample_rate(self) -> float:
        """``sample`` as a rate. In gensim a value of 1 or more is a count."""
        if self.sample < 1:
            return self.sample
        return int(self.sample * (3 + 5**0.5) / 2) / int(self._counts.sum())

    def _install(self, words: _core.Vocabulary, min_count: int, update: bool) -> None:
        """Make room for the words, start the new rows, and add the counts."""
        settings, wv = self._checked(), self.wv
        shapes = _core.word2vec_shapes(settings, len(words))
        _core.require_model_memory(shapes)
        inputs = grown(self._input_table() if update else None, shapes[0], settings.thread_count)
        if not update:
            wv.expandos, wv.vectors_lockf = {"count": np.zeros(0, np.int64)}, np.ones(1, np.float32)
            wv.vector_size, wv._diverged = self.vector_size, False
            self.syn1neg, self._inputs, self._context_added = None, None, 0.0
            self._tree_places = self._tree_places[:0]
        if self._inputs is None:
            wv._fill(words.keys(), inputs)
        else:
            self._inputs = inputs
            wv._fill(words.keys(), np.vstack([wv.vectors, inputs[len(wv) :]]))
            wv._publication.note(wv.vectors)
        wv._grow_attributes()
        self._counts[:] += words.counts().astype(np.int64)
        self.syn1 = None  # New counts give a new tree, whose nodes start afresh.
        self.effective_min_count = min_count
        self._output_tables()

    def _input_table(self) -> Floats:
        """The input rows, with any that a user has set in ``wv`` since it was published."""
        wv = self.wv
        if self._inputs is None:
            return wv.vectors
        edited = wv._publication.edited_rows(wv)
        if len(edited) or len(self._inputs) != len(wv):
            self._inputs = as_matrix(self._inputs[: len(wv)], len(wv))
            self._inputs[edited] = wv.vectors[edited]
            wv._publication.note(wv.vectors)
        return self._inputs

    def _output_tables(self) -> list[Floats | None]:
        settings, tables = self._checked(), []
        for shape in _core.word2vec_shapes(settings, len(self.wv))[1:]:
            if shape.rows:
                setattr(
                    self, shape.name, grown(getattr(self, shape.name), shape, settings.thread_count)
                )
            tables.append(getattr(self, shape.name) if shape.rows else None)
        return tables

    def _frozen(self) -> Array:
        locks = np.asarray(self.wv.vectors_lockf)
        frozen = locks == 0
        if not (frozen | (locks == 1)).all():
            raise ValueError("vectors_lockf supports only 0 (frozen) and 1 (free)")

        def flags() -> Array:
            self.wv.vectors  # noqa: B018  Published first, by the locks that it was trained with.
            return np.resize(frozen, len(self.wv) * bool(frozen.any())).astype(np.uint8)

        return self._kept.get("frozen", (frozen.tobytes(), len(self.wv)), flags)

    def _begin_training(self, run: Run) -> _core.Method:
        def build() -> _core.Method:
            settings = self._checked(sample=self.sample_rate, seed=self.seed + run.team.rank)
            weights = np.zeros(0)
            if settings.noise_count:
                weights = self._fit_noise(self._counts, self.wv.index_to_key)
            logger.info(
                "kernel %s, %d threads, noise rate %s",
                _core.kernel(),
                settings.thread_count,
                self.noise_rate,
            )
            later = np.arange(len(self._tree_places), len(self.wv), dtype=np.uint32)
            places = np.append(self._tree_places, later)[: len(self.wv)]
            return _core.Word2Vec(settings, self._counts, weights, places)

        # What can change unseen is looked at again once the text is long enough to pay for that.
        if run.feed.corpus.totals.tokens >= len(self.wv):
            self._kept.watch(
                "method", self._counts.tobytes() if noise.spec_of(self.noise) else object()
            )
        sources = (
            self._counts,
            self.wv._revision,
            self.noise,
            self._settings(),
            run.team.rank,
            _core.kernel(),
        )
        return self._kept.get("method", sources, build)

    @contextmanager
    def _epoch(self, method: _core.Method) -> Iterator[_core.Trainer]:
        wv, share, frozen = self.wv, self.add_context, self._frozen()
        outputs, inputs = self._output_tables(), self._input_table()
        if share:
            inputs = self._inputs = copied(inputs) if self._inputs is None else as_matrix(inputs)
        else:
            inputs = wv.vectors = as_matrix(inputs)
            self._inputs = None
        self._context_added, context = share, outputs[0]

        def publish(vectors: Floats) -> Floats:
            vectors = as_matrix(vectors)
            _core.add_context(vectors, inputs, context, frozen, share)
            return vectors

        try:
            yield self._trainer(method, (inputs, *outputs), (frozen,))
        finally:
            wv.norms = None
            wv._publication.defer(publish if share else None)

    def input_vectors(self, rows: Sequence[int]) -> Floats:
        """Rows of ``wv`` as they were trained, before any ``add_context``."""
        return self._input_table()[list(rows)]

    def _other_inputs(self) -> dict[str, Any]:
        return {"frozen words": self._frozen()}

    def _weights(self) -> dict[str, Array]:
        inputs = None if self._inputs is None else self._input_table()
        tables = {"inputs": inputs, "syn1neg": self.syn1neg, "syn1": self.syn1}
        if len(self._tree_places):
            tables["tree_places"] = self._tree_places
        return {name: table for name, table in tables.items() if table is not None}

    def _take_weights(self, stored: model_file.Stored) -> None:
        tables = {}
        for name in ("inputs", "syn1neg", "syn1"):
            # Keys added to wv by hand have no output rows until the next training.
            rows = min(len(self.wv), len(stored.tensors.get(name, ())))
            tables[name] = stored.matrix(name, rows, self.vector_size) if rows else None
        self._inputs, self.syn1neg, self.syn1 = tables.values()
        self._tree_places = np.array(stored.tensors.get("tree_places", ()), np.uint32)
        self._recover_inputs()
        if self._inputs is not None:
            self.wv._publication.note(self.wv.vectors)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._recover_inputs()

    def _recover_inputs(self) -> None:
        """Earlier releases kept only the sum of the inputs and the context."""
        if self._context_added and self._inputs is None and self.syn1neg is not None:
            self._inputs = copied(self.wv.vectors)
            summed = self._inputs[: len(self.syn1neg)]
            _core.add_context(summed, summed, self.syn1neg, self._frozen(), -self._context_added)
            self.wv._publication.note(self.wv.vectors)

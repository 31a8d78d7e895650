"""How word2vec's tables are started, trained, published as ``wv``, and stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core, noise
from zipfvec._types import Array, Floats, Key
from zipfvec.io import model_file
from zipfvec.models.base import Trainable
from zipfvec.models.tables import as_matrix, copied, grown
from zipfvec.noise.zipf import rate_of_sample
from zipfvec.training.epochs import Run
from zipfvec.training.progress import logger

_NONE = np.zeros(0, np.uint32)


def _offsets(window: int) -> list[int]:
    return [*range(-window, 0), *range(1, window + 1)]


class WordTables(Trainable):
    """The model owns its tables. Where ``wv`` would equal the inputs, it is that very array."""

    _STATE = ("effective_min_count", "_context_added")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.syn1neg: Floats | None = None
        self.syn1: Floats | None = None
        self.positions: Floats | None = None
        self.effective_min_count = self.min_count
        self._inputs: Floats | None = None
        self._context_added = 0.0
        self._tree: Array = _NONE
        """The merges, as in cpp/objectives/huffman.h. If there are none, the counts give them."""

    @property
    def sample_rate(self) -> float:
        return rate_of_sample(self.sample, self._counts)

    def _shapes(self, words: int) -> list[_core.TableShape]:
        return _core.word2vec_shapes(self._checked(), words, 0)

    def _install(
        self, words: _core.Vocabulary, min_count: int, update: bool, places: Array | None = None
    ) -> None:
        """Make room for the words, start the new rows, and add the counts.

        ``places`` order the tree's words of equal count.
        """
        settings, wv = self._checked(), self.wv
        shapes = self._shapes(len(words))
        _core.require_model_memory(shapes)
        inputs = grown(self._input_table() if update else None, shapes[0], settings.thread_count)
        if not update:
            wv.expandos, wv.vectors_lockf = {"count": np.zeros(0, np.int64)}, np.ones(1, np.float32)
            wv.vector_size, wv._diverged = self.vector_size, False
            self.syn1neg = self.positions = self._inputs = None
            self._context_added = 0.0
        self._take_inputs(words.keys(), inputs, update)
        wv._grow_attributes()
        self._counts[:] += words.counts().astype(np.int64)
        self.syn1 = None  # New counts give a new tree, whose nodes start afresh.
        if places is None:
            places = self._places_in_tree() if update else _NONE
        self._tree = _core.huffman_merges(self._counts, places) if self.hs else _NONE
        self.effective_min_count = min_count
        self._output_tables()

    def _take_inputs(self, keys: list[Key], inputs: Floats, update: bool) -> None:
        wv = self.wv
        if self._inputs is None:
            wv._fill(keys, inputs)
        else:
            self._inputs = inputs
            wv._fill(keys, np.vstack([wv.vectors, inputs[len(wv) :]]))
            wv._publication.note(wv.vectors)

    def _places_in_tree(self) -> Array:
        """The order that the tree's words have now. Those that it lacks follow, by their rows."""
        leaves = self._tree[self._tree <= len(self._tree) // 2][::-1]
        places = np.append(np.argsort(leaves), np.arange(len(leaves), len(self.wv)))
        return places[: len(self.wv)].astype(np.uint32)

    def _current_tree(self) -> Array:
        if len(self._tree) == 2 * len(self.wv) - 2:
            return self._tree
        return _core.huffman_merges(self._counts, self._places_in_tree())

    def _reordered(self, order: Array) -> dict[str, Any]:
        tables = {"syn1neg": self.syn1neg}
        if self._inputs is not None:
            tables["_inputs"] = self._input_table()
        moved: dict[str, Any] = {
            name: as_matrix(table, len(order))[order]
            for name, table in tables.items()
            if table is not None
        }
        if self._noise_weights is not None and len(self._noise_weights) == len(order):
            moved["_noise_weights"] = self._noise_weights[order]
        if self.syn1 is not None:
            numbers = np.append(np.argsort(order), np.arange(len(order), 2 * len(order)))
            moved["_tree"] = numbers[self._current_tree()].astype(np.uint32)
        return moved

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
        """The outputs, the nodes and the position weights."""
        settings, tables = self._checked(), []
        if self.positions is not None and len(self.positions) != 2 * self.window:
            self.positions = self.offset_weights(_offsets(self.window))
        for shape in _core.word2vec_shapes(settings, len(self.wv), 0)[1:-1]:
            if shape.rows:
                setattr(
                    self, shape.name, grown(getattr(self, shape.name), shape, settings.thread_count)
                )
            tables.append(getattr(self, shape.name) if shape.rows else None)
        return tables

    def offset_weights(self, offsets: ArrayLike) -> Floats:
        """What multiplies a context word's input vector, at each offset from the predicted word.

        An offset beyond the window has the weights of its edge. Without any, all are 1.
        """
        offsets = np.asarray(offsets, np.intp)
        if self.positions is None or not self.position_weights:
            return np.ones((len(offsets), self.vector_size), np.float32)
        rows = len(self.positions) // 2 + offsets - (offsets > 0)
        return self.positions[np.clip(rows, 0, len(self.positions) - 1)]

    def _locked(self, name: str) -> Array:
        locks = np.asarray(getattr(self.wv, name))
        if not ((locks == 0) | (locks == 1)).all():
            raise ValueError(f"{name} supports only 0 (frozen) and 1 (free)")
        return locks == 0

    def _frozen(self) -> Array:
        frozen = self._locked("vectors_lockf")

        def flags() -> Array:
            self.wv.vectors  # noqa: B018  Published first, by the locks that it was trained with.
            return np.resize(frozen, len(self.wv) * bool(frozen.any())).astype(np.uint8)

        return self._kept.get("frozen", (frozen.tobytes(), len(self.wv)), flags)

    def _subwords(self) -> _core.Subwords:
        return _core.Subwords()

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
            tree = self._current_tree() if self.hs else _NONE
            return _core.Word2Vec(settings, self._counts, weights, tree, self._subwords())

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
            yield self._trainer(method, (inputs, *outputs, None), (frozen,))
        finally:
            wv.norms = None
            wv._publication.defer(publish if share else None)

    def input_vectors(self, rows: Iterable[int]) -> Floats:
        """Rows of ``wv`` as they were trained, before any ``add_context``."""
        return self._input_table()[list(rows)]

    def input_vectors_of(self, keys: Iterable[Any]) -> Floats:
        return self.input_vectors(map(self.wv.get_index, keys))

    def _other_inputs(self) -> dict[str, Any]:
        return {"frozen words": self._frozen()}

    def _weights(self) -> dict[str, Array]:
        inputs = None if self._inputs is None else self._input_table()
        tables = {"inputs": inputs, "syn1neg": self.syn1neg, "syn1": self.syn1}
        tables["positions"] = self.positions
        if len(self._tree):
            tables["tree"] = self._tree
        return {name: table for name, table in tables.items() if table is not None}

    def _take_weights(self, stored: model_file.Stored) -> None:
        tables = {}
        for name in ("inputs", "syn1neg", "syn1"):
            # Keys added to wv by hand have no output rows until the next training.
            rows = min(len(self.wv), len(stored.tensors.get(name, ())))
            tables[name] = stored.matrix(name, rows, self.vector_size) if rows else None
        self._inputs, self.syn1neg, self.syn1 = tables.values()
        self.positions = None
        if offsets := len(stored.tensors.get("positions", ())):
            self.positions = stored.matrix("positions", offsets // 2 * 2, self.vector_size)
        self._tree = np.array(stored.tensors.get("tree", ()), np.uint32)
        _core.require_tree(self._tree)
        self._take_inputs_apart()

    def _take_inputs_apart(self) -> None:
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

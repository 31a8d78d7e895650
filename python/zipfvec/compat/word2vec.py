"""The methods of Word2Vec that only gensim's programs need."""

from __future__ import annotations

from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._turns import reads_whole

_SHARED_SETTINGS = (
    "vector_size", "window", "min_count", "sg", "hs", "negative", "sample", "alpha", "min_alpha",
    "epochs", "workers", "seed", "cbow_mean", "shrink_windows", "max_final_vocab", "comment",
)  # fmt: skip
_SHARED_STATE = ("corpus_count", "corpus_total_words", "train_count", "total_train_time")


def _settings(model: Any) -> dict[str, Any]:
    exponent = 0.75 if model.ns_exponent is None else model.ns_exponent
    return {name: getattr(model, name) for name in _SHARED_SETTINGS} | {"ns_exponent": exponent}


def _copy_state(source: Any, target: Any) -> None:
    for name in _SHARED_STATE:
        setattr(target, name, getattr(source, name))
    target.wv.vectors_lockf = np.array(source.wv.vectors_lockf, np.float32)
    if getattr(source, "syn1neg", None) is not None:
        target.syn1neg = np.array(source.syn1neg, order="C")


class GensimWord2Vec:
    @property
    def ns_exponent(self: Any) -> float | None:
        name, _, exponent = str(self.noise).partition(":")
        return float(exponent) if name == "power" else None

    @ns_exponent.setter
    def ns_exponent(self: Any, exponent: float) -> None:
        self.noise = f"power:{exponent}"

    @property
    def layer1_size(self: Any) -> int:
        return self.vector_size

    def get_latest_training_loss(self: Any) -> float:
        """The loss summed over the current or last call of ``train``, as in gensim."""
        return self.running_training_loss

    def estimate_memory(
        self: Any, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes for a vocabulary of this size. The encoded corpus adds 4 a token."""
        words, report = vocab_size or len(self.wv), report or {}
        for shape in _core.word2vec_shapes(self._checked(), max(words, 1)):
            if shape.rows:
                report[shape.name.replace("inputs", "vectors")] = int(shape.bytes) * bool(words)
        report["vocab"] = words * (400 if self.hs else 250)
        return report | {"total": sum(report.values())}

    def init_sims(self: Any, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    @classmethod
    def from_gensim(cls: Any, model: Any) -> Any:
        """Copy a gensim Word2Vec, so that its training can go on here.

        The two number the nodes of the Huffman tree differently, so those start afresh.
        """
        copy = cls(**_settings(model))
        copy.wv = type(copy.wv).from_gensim(model.wv)
        copy.wv.expandos = {"count": copy.wv.expandos["count"].astype(np.int64)}
        _copy_state(model, copy)
        return copy

    @reads_whole
    def to_gensim(self: Any) -> Any:
        """A copy as a gensim Word2Vec, so that its training can go on there."""
        from gensim.models import Word2Vec

        settings = _settings(self) | {"negative": self.nce or self.negative}
        model = Word2Vec(**settings | {"min_count": 0, "max_final_vocab": None}, sorted_vocab=0)
        model.build_vocab_from_freq(dict(zip(self.wv, self._counts.tolist(), strict=True)))
        model.min_count, model.max_final_vocab = self.min_count, self.max_final_vocab
        model.wv.vectors = np.array(self._input_table(), order="C")
        _copy_state(self, model)
        return model

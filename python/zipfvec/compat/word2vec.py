"""The methods of Word2Vec that only gensim's programs need."""

from __future__ import annotations

import warnings
from typing import Any, ClassVar

import numpy as np

from zipfvec._turns import reads_whole
from zipfvec._types import Array
from zipfvec.compat import conversion, scoring
from zipfvec.compat.arguments import HARMLESS, refuse_hooks
from zipfvec.compat.patch import gensims_own
from zipfvec.compat.vocabulary import GensimVocabulary
from zipfvec.training.progress import logger

FAST_VERSION = 1
"""Programs assert that this is above -1, which in gensim means that its C code is in use."""


class GensimWord2Vec(GensimVocabulary):
    _EXTRAS: ClassVar[tuple[str, ...]] = ("lifecycle_events", "raw_vocab")
    batch_words, compute_loss, max_vocab_size = 10_000, False, None
    hashfxn, null_word, sorted_vocab = staticmethod(hash), 0, 1
    score = scoring.score

    def _as_in_gensim(self: Any, given: dict[str, Any], trains: bool, callbacks: Any) -> None:
        """The end of the constructor's checks."""
        refuse_hooks(self)
        vars(self).update(
            {name: given[name] for name in given.keys() & HARMLESS.keys() - {"hashfxn"}}
        )
        if callbacks and not trains:
            logger.warning("callbacks are not kept by the model: give them to train()")
        for name in ("build_vocab", "scan_vocab", "prepare_vocab", "train") * trains:
            if getattr(type(self), name) is not getattr(self._own_kind(), name):
                warnings.warn(
                    f"the constructor does not call {type(self).__name__}.{name}: give it no "
                    "corpus, and call the steps yourself",
                    stacklevel=4,
                )

    @property
    def cum_table(self: Any) -> Array | None:
        """The noise's cumulative distribution, scaled to 2**31 - 1. Training does not read it."""
        if not (len(self.wv) and self.negative):
            return None
        totals = self._fit_noise(self._counts, self.wv.index_to_key).cumsum()
        return np.round(totals / totals[-1] * (2**31 - 1)).astype(np.uint32)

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
        for shape in self._shapes(max(words, 1)):
            if shape.rows:
                report[shape.name.replace("inputs", "vectors")] = int(shape.bytes) * bool(words)
        report["vocab"] = words * (400 if self.hs else 250)
        return report | {"total": sum(report.values())}

    def init_sims(self: Any, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    @classmethod
    def from_gensim(cls: Any, model: Any) -> Any:
        """Copy gensim's model of this kind, so that its training can go on here."""
        return cls._restore(conversion.copied(conversion.word2vec(model, cls._KIND == "FastText")))

    def _new_gensim(self, settings: dict[str, Any]) -> Any:
        return gensims_own("gensim.models.word2vec", "Word2Vec")(**settings)

    def _copy_inputs(self: Any, wv: Any) -> None:
        wv.vectors = np.array(self._input_table(), order="C")
        wv.vectors_lockf = np.array(self.wv.vectors_lockf, np.float32)

    @reads_whole
    def to_gensim(self: Any) -> Any:
        """A copy as gensim's model, so that its training can go on there.

        gensim builds its own tree, whose nodes start afresh. It has no position weights.
        """
        settings = {name: getattr(self, name) for name in conversion.SHARED_SETTINGS} | {
            "ns_exponent": 0.75 if self.ns_exponent is None else self.ns_exponent,
            "negative": self.nce or self.negative,
            "min_count": 0,
            "max_final_vocab": None,
        }
        model = self._new_gensim(settings | {"sorted_vocab": 0})
        model.build_vocab_from_freq(dict(zip(self.wv, self._counts.tolist(), strict=True)))
        for name in ("min_count", "max_final_vocab", *conversion.SHARED_HISTORY):
            setattr(model, name, getattr(self, name))
        self._copy_inputs(model.wv)
        if self.syn1neg is not None:
            model.syn1neg = np.array(self.syn1neg, order="C")
        return model

"""gensim's steps of ``build_vocab``, for programs that take them one by one."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._turns import changes, takes_turn
from zipfvec._types import Key, Paths, Sentences
from zipfvec.compat.arguments import least_count
from zipfvec.corpus.vocabulary import TrimRule
from zipfvec.noise.zipf import keep_probability, rate_of_sample


def recording(rule: TrimRule | None, counts: dict[Key, int]) -> TrimRule:
    """``rule``, which also notes the count of every word, kept or not."""

    def record(word: Key, count: int, min_count: int) -> int | None:
        counts[word] = count
        return rule(word, count, min_count) if rule else None

    return record


class GensimVocabulary:
    @cached_property
    def raw_vocab(self) -> dict[Key, int]:
        """Every word's count, after ``scan_vocab`` or with ``keep_raw_vocab``."""
        return defaultdict(int)

    @takes_turn
    def scan_vocab(
        self: Any,
        corpus_iterable: Sentences | None = None,
        corpus_file: Paths | None = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count into ``raw_vocab``, and return the numbers of tokens and of sentences."""
        raw = self._input(corpus_iterable, corpus_file).read()
        words = raw.count(1)
        totals = raw.encode(words, None, np.zeros(0, np.uint32)).totals
        self.raw_vocab = defaultdict(int, zip(words.keys(), words.counts().tolist(), strict=True))
        return totals.tokens, max(totals.sentences, words.line_ends)

    @changes
    def prepare_vocab(
        self: Any,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from ``raw_vocab``, start their vectors, and report what was kept."""
        min_count, sample = least_count(min_count or self.min_count), sample or self.sample
        self._checked(min_count=min_count, sample=sample)
        words, in_effect = self._chosen(self.raw_vocab, trim_rule, update, min_count)
        counts: Any = words.counts()[words.counts() > 0]
        kept = keep_probability(counts, rate_of_sample(sample, counts)) if len(counts) else counts
        report = {
            "drop_unique": len(self.raw_vocab) - len(counts),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((kept < 1).sum()),
            "downsample_total": int(kept @ counts),
            "num_retained_words": len(counts),
        }
        self.effective_min_count = in_effect
        if not dry_run:
            if not update:
                self.min_count, self.sample = min_count, sample
            self._take_words(words, in_effect, update, self.corpus_count or 0)
            self.raw_vocab = self.raw_vocab if keep_raw_vocab else defaultdict(int)
        return report

    @changes
    def _build_in_steps(self: Any, *source: Any, progress_per: int = 0, **options: Any) -> None:
        self.corpus_total_words, self.corpus_count = self.scan_vocab(*source)
        self.prepare_vocab(**options)

    @changes
    def prepare_weights(self: Any, update: bool = False) -> None:
        """Start the rows that are missing and, unless ``update``, all output vectors."""
        self._require_vocabulary()
        self.wv.resize_vectors(self.seed)
        if not update:
            vars(self).update(syn1neg=None, syn1=None)
        self._output_tables()

    def init_weights(self) -> None:
        self.prepare_weights()

    def update_weights(self) -> None:
        self.prepare_weights(update=True)

    @changes
    def reset_from(self: Any, other_model: Any) -> None:
        """Take another model's words and counts, with new weights."""
        words = _core.Vocabulary(other_model.wv.index_to_key, other_model.wv.expandos["count"])
        self.wv = self._new_vectors()  # As in gensim, the earlier ones stay as they are.
        self._install(words, other_model.effective_min_count, update=False)
        self.corpus_count = other_model.corpus_count

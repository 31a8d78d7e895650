"""How a Word2Vec comes by its words: from a corpus or from counts, afresh or in addition."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._errors import NothingToTrainError
from zipfvec._types import Array, Key
from zipfvec.compat import arguments
from zipfvec.corpus import Input
from zipfvec.corpus.vocabulary import Selection, TrimRule
from zipfvec.models.preset import adapt_preset
from zipfvec.training import tables
from zipfvec.training.progress import logger
from zipfvec.training.ranks import Ranks


def scanned(source: Input) -> tuple[dict[Key, int], int, int]:
    """Every word's count, and the numbers of tokens and of sentences."""
    words = (raw := source.read()).count(1)
    totals = raw.encode(words, None, np.zeros(0, np.uint32)).totals
    counts = defaultdict(int, zip(words.keys(), words.counts().tolist(), strict=True))
    return counts, totals.tokens, max(totals.sentences, words.line_ends)


@dataclass
class Choice:
    """One choice of a model's words. With ``update``, they add to those that it has."""

    model: Any
    update: bool
    rule: TrimRule | None

    def _selection(self, min_count: int) -> Selection:
        if self.update and not len(self.model.wv):
            raise RuntimeError(
                "there is no vocabulary to update: call build_vocab without update first"
            )
        known = self.model.weights.keys if self.update else ()
        return Selection(min_count, self.model.max_final_vocab, self.rule, known)

    def _take(
        self, words: _core.Vocabulary, least: int, sentences: int, places: Array = tables.NO_TREE
    ) -> None:
        model, weights = self.model, self.model.weights
        if self.update:
            tables.grow(weights, model.checked(), words)
        else:
            adapt_preset(model, _core.CorpusShape(words.counts(), sentences))
            weights.become(tables.started(model.checked(), words, places, bool(weights.ngrams)))
        model.effective_min_count, model.corpus_count = least, sentences
        event = {"update": bool(self.update), "words": len(words)}
        model.add_lifecycle_event("build_vocab", logging.DEBUG, **event)

    def from_corpus(self, source: Input, ranks: Ranks) -> _core.Corpus:
        model, encoded = self.model, ranks.encoded(source)
        selection, places = self._selection(model.min_count), tables.NO_TREE
        words, corpus, least = (
            encoded.select(selection, source) if encoded else ranks.build(source, selection)
        )
        totals = ranks.totals(corpus)
        if model.hs and not self.update:
            places = ranks.leaders(corpus.first_places(len(words)))
        self._take(words, least, totals.sentences, places)
        model.corpus_count = max(totals.sentences, words.line_ends)
        model.corpus_total_words = totals.tokens
        model.wv.tokenizer = (encoded or source).tokenizer or model.wv.tokenizer
        logger.info("%d words from %d tokens of %s", len(model.wv), totals.tokens, source.name)
        return corpus

    def from_counts(self, counts: Mapping[Key, int], sentences: int) -> None:
        words, least = self._selection(self.model.min_count).of_counts(counts)
        if not self.update and len(words) < 2:
            raise NothingToTrainError(f"fewer than two words reach min_count {least}")
        self._take(words, least, sentences)

    def from_scan(self, min_count: int, sample: float, dry_run: bool) -> dict[str, int]:
        """Returns gensim's figures on what is kept."""
        model, min_count = self.model, arguments.least_count(min_count)
        model.checked(min_count=min_count, sample=sample)
        words, model.effective_min_count = self._selection(min_count).of_counts(model.raw_vocab)
        if not (dry_run or self.update):
            model.min_count, model.sample = min_count, sample
        if not dry_run:
            self._take(words, model.effective_min_count, model.corpus_count or 0)
        return arguments.vocabulary_report(words.counts(), len(model.raw_vocab), sample)

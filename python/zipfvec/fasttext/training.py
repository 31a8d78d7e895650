"""From fastText's arguments to a trained model."""

from contextlib import closing
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._warnings import warn
from zipfvec.compat import facebook
from zipfvec.corpus.inputs import Reading
from zipfvec.corpus.vocabulary import RULE_DEFAULT, RULE_DISCARD
from zipfvec.fasttext.arguments import Arguments, loss_name, model_name
from zipfvec.fasttext.lines import lines_of
from zipfvec.fasttext.native import opening
from zipfvec.io.paths import name_of
from zipfvec.models.fasttext import FastText
from zipfvec.models.keyedvectors import KeyedVectors, load_vectors
from zipfvec.training.progress import Progress


def _pretrained(given: Arguments) -> KeyedVectors | None:
    if not given.pretrainedVectors:
        return None
    with opening(given.pretrainedVectors, "loading"):
        vectors = load_vectors(given.pretrainedVectors)
    if vectors.vector_size != given.dim:
        raise ValueError(
            f"Dimension of pretrained vectors ({vectors.vector_size}) does not match dimension "
            f"({given.dim})!"
        )
    return vectors


def _lesson(given: Arguments, threads: int, words: list[str]) -> tuple[_core.Lesson, _core.Corpus]:
    raw, lines, name = Reading(threads).start(), 0, name_of(given.input)
    for batch in lines_of(given.input):
        _core.add_fasttext_lines(raw, batch)
        lines += len(batch)
    texts = _core.TrainingTexts(raw)
    lesson = _core.Lesson(texts, given.header, given.label, given.minCountLabel, words)
    if not lesson.labelled_texts:
        raise ValueError(
            f"no line of {name} has a label, such as {given.label}sport"
            + f", that comes minCountLabel={given.minCountLabel} times" * (given.minCountLabel > 1)
        )
    if not lesson.rows:
        raise ValueError("Empty vocabulary. Try a smaller minCount value.")
    if given.minCountLabel <= 1 and (unlabelled := lines - lesson.labelled_texts):
        warn(f"{unlabelled:,} of the {lines:,} lines of {name} have no label, and teach nothing")
    return lesson, texts.corpus


def supervised(given: Arguments) -> _core.FastTextModel:
    settings = _core.Settings(seed=given.seed % 2**32, workers=given.thread or None, alpha=given.lr)
    pretrained = _pretrained(given)
    words = [] if pretrained is None else list(map(str, pretrained.index_to_key))
    lesson, corpus = _lesson(given, settings.thread_count, words)
    method = _core.Supervised(settings, lesson)
    trainer, tables = _core.Trainer(method, [], False), list[Any](method.shapes)
    if pretrained is not None:
        shape, rows = tables[0], lesson.rows_of(words)
        shape.start(start := np.empty((shape.rows, given.dim), "f4"), 0, settings.thread_count)
        start[rows[rows >= 0]], tables[0] = pretrained.vectors[rows >= 0], start
    run = _core.Run(max(given.epoch, 1), given.lr, 0, 0)
    trainer.load(tables, corpus, run.epoch(0))
    with closing(Progress(corpus.totals.words, 0, given.epoch, given.progress)) as progress:
        for epoch in map(run.epoch, range(given.epoch)):
            progress.end_epoch(trainer.train(corpus, epoch, progress.update))
    trainer.store(True)
    return lesson.model(trainer.array(0), trainer.array(1))


def unsupervised(given: Arguments) -> _core.FastTextModel:
    if given.model == model_name.supervised:
        return supervised(given)
    if given.loss not in (loss_name.ns, loss_name.hs):
        raise ValueError(f"word vectors train with the loss ns or hs, not {given.loss.name}")

    def without_labels(word: Any, count: int, min_count: int) -> int:
        return RULE_DISCARD if word.startswith(given.label) else RULE_DEFAULT

    has_tree, pretrained = given.loss == loss_name.hs, _pretrained(given)
    model = FastText(
        corpus_file=given.input,
        sg=int(given.model == model_name.skipgram),
        hs=int(has_tree),
        negative=0 if has_tree else given.neg,
        vector_size=given.dim,
        alpha=given.lr,
        min_alpha=0,
        window=given.ws,
        epochs=given.epoch,
        min_count=given.minCount,
        sample=given.t if given.t < 1 else 0,  # From 1 on, gensim's is a count.
        min_n=given.minn,
        max_n=given.maxn,
        bucket=given.bucket,
        seed=given.seed % 2**32,
        workers=given.thread or None,
        trim_rule=without_labels,
        initial_vectors=pretrained,
        progress=given.progress,
    )
    if pretrained is not None:
        others = [word for word in pretrained.index_to_key if word not in model.wv.key_to_index]
        model.wv.add_vectors(others, pretrained[others], {"count": [1] * len(others)})
    return facebook.as_fasttext(
        model, "utf-8", given.lrUpdateRate, given.wordNgrams, None, given.label
    )

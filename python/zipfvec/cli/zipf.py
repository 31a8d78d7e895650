"""Fit Zipf's law to a corpus, and give its critical word and sub-sampling rate."""

import argparse
from dataclasses import asdict

import numpy as np

from zipfvec import _core, noise, plots, zipf
from zipfvec._types import Array, Key
from zipfvec._warnings import warn
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import check_outputs
from zipfvec.cli.parser import adder
from zipfvec.corpus import Corpus, Input, Reading
from zipfvec.io.figures import table
from zipfvec.io.outputs import write_together
from zipfvec.io.reading import open_utf8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_corpus(parser)
    raw_input.add_arguments(parser)
    add, repeated = adder(parser), "May be repeated (default wlse1 and wlse2)"
    add("--counts", "The input is a vocabulary file of `word count` lines")
    add("--min-count N", "Drop words seen fewer times (default 5)", int, default=5)
    add("--line-ends", "Count line ends as a word, as the paper did")
    add("--method", repeated, action="append", choices=zipf.METHODS)
    add("--word WORD", "Show this word's semantic and syntactic information", action="append")
    add("--plot IMAGE", "Plot the fit and the critical word")
    add("--plot-noise IMAGE", "Plot the noise distributions side by side")
    common.add_json(parser)


def _count(arguments: argparse.Namespace) -> tuple[list[Key], Array]:
    _core.Settings(min_count=arguments.min_count)
    if arguments.counts:
        if len(arguments.corpus) > 1:
            raise ValueError("--counts takes one vocabulary file")
        with open_utf8(arguments.corpus[0], arguments.encoding) as file:
            words = _core.parse_vocabulary(file.read(), arguments.corpus[0], arguments.min_count)
    elif raw_input.is_asked(arguments):
        words = raw_input.corpus(arguments, arguments.min_count).vocabulary
    else:
        source = Input(None, arguments.corpus, Reading(**common.reading(arguments)))
        saved = Corpus.of(source)
        words = saved.vocabulary if saved else source.read().count(arguments.min_count)
    keys, counts = words.keys(), words.counts()
    if len(keys) < 2:
        least, top = arguments.min_count, words.top_count
        raise ValueError(f"fewer than two words reach min_count {least} (top count {top})")
    if arguments.line_ends and words.line_ends:
        rank = int((counts > words.line_ends).sum())
        keys.insert(rank, "</s>")
        counts = np.insert(counts, rank, words.line_ends)
    return keys, counts


def _information(words: list[str], keys: list[Key], counts: Array) -> list[dict[str, object]]:
    semantic = zipf.semantic_information(counts).round(3)
    syntactic = zipf.syntactic_information(counts).round(3)
    for word in set(words).difference(keys):
        raise ValueError(f"{word!r} is not in the vocabulary")
    names, rows = ("word", "rank", "count", "semantic", "syntactic"), map(keys.index, words)
    cells = ((keys[n], n + 1, int(counts[n]), semantic[n], syntactic[n]) for n in rows)
    return [dict(zip(names, row, strict=True)) for row in cells]


def _plot(
    arguments: argparse.Namespace, keys: list[Key], counts: Array, fits: list[zipf.ZipfFit]
) -> None:
    if arguments.plot:
        plots.save(plots.zipf_fit(counts, fits, keys), arguments.plot)
    if arguments.plot_noise:
        specs = ["unigram", "power:0.75", *(str(noise.Subsampled(fit.method)) for fit in fits)]
        shown = {spec: noise.distribution(spec, counts).probabilities for spec in specs}
        plots.save(plots.noise_distributions(shown), arguments.plot_noise)


def _row(fit: zipf.ZipfFit, keys: list[Key]) -> list[object]:
    law = f"{fit.beta:.4f}", f"{fit.gamma:.4g}", f"{fit.r_squared:.3f}"
    word = keys[fit.critical_rank - 1], fit.critical_rank, f"{fit.critical_count:.1f}"
    return [fit.method, *law, *word, f"{fit.rate * 1e6:.3f}"]


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.plot, arguments.plot_noise], arguments.corpus)
    keys, counts = _count(arguments)
    fits = [zipf.fit(counts, method) for method in arguments.method or ("wlse1", "wlse2")]
    words = _information(arguments.word or [], keys, counts)
    if cause := zipf.fit(counts, "wlse1").warning:
        warn(f"this corpus fits Zipf's law badly: {cause}; check the noise with `zipfvec compare`")
    write_together(lambda: _plot(arguments, keys, counts, fits))
    laws = {f.method: asdict(f) | {"critical_word": keys[f.critical_rank - 1]} for f in fits}
    sizes = {"words": len(keys), "tokens": int(counts.sum())}
    header = ("method", "beta", "gamma", "R²", "critical word", "rank", "count", "t_c per million")
    text = f"{len(keys):,} words, {sizes['tokens']:,} tokens\n\n"
    text += table(header, [_row(fit, keys) for fit in fits])
    if words:
        text += "\n\n" + table(list(words[0]), [list(word.values()) for word in words])
    common.show(arguments, sizes | {"warning": cause, "fits": laws, "information": words}, text)

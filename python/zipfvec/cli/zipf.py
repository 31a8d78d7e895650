"""Fit Zipf's law to a corpus, and give its critical word and sub-sampling rate."""

from __future__ import annotations

import argparse
import warnings
from dataclasses import asdict

import numpy as np

from zipfvec import _core, noise, plots, zipf
from zipfvec._types import Array, Key
from zipfvec.cli import common, raw_input
from zipfvec.cli.outputs import (
    check_outputs,
)
from zipfvec.corpus import Corpus, Input, Reading
from zipfvec.io.figures import table
from zipfvec.io.outputs import write_together
from zipfvec.io.reading import open_utf8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_corpus(parser)
    raw_input.add_arguments(parser)
    parser.add_argument(
        "--counts", action="store_true", help="The input is a vocabulary file of `word count` lines"
    )
    parser.add_argument(
        "--min-count", type=int, default=5, help="Drop words seen fewer times (default 5)"
    )
    parser.add_argument(
        "--line-ends", action="store_true", help="Count line ends as a word, as the paper did"
    )
    parser.add_argument(
        "--method",
        action="append",
        choices=zipf.METHODS,
        help="May be repeated (default wlse1 and wlse2)",
    )
    parser.add_argument(
        "--word",
        action="append",
        default=[],
        help="Show this word's semantic and syntactic information",
    )
    parser.add_argument("--plot", metavar="IMAGE", help="Plot the fit and the critical word")
    parser.add_argument(
        "--plot-noise", metavar="IMAGE", help="Plot the noise distributions side by side"
    )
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
        raise ValueError(
            f"fewer than two words reach min_count {arguments.min_count} (top count "
            f"{words.top_count})"
        )
    if arguments.line_ends and words.line_ends:
        rank = int((counts > words.line_ends).sum())
        keys.insert(rank, "</s>")
        counts = np.insert(counts, rank, words.line_ends)
    return keys, counts


def _information(words: list[str], keys: list[Key], counts: Array) -> list[dict[str, object]]:
    semantic, syntactic = zipf.semantic_information(counts), zipf.syntactic_information(counts)
    for word in set(words).difference(keys):
        raise ValueError(f"{word!r} is not in the vocabulary")
    return [
        {
            "word": keys[row],
            "rank": row + 1,
            "count": int(counts[row]),
            "semantic": round(semantic[row], 3),
            "syntactic": round(syntactic[row], 3),
        }
        for row in map(keys.index, words)
    ]


def _plot(
    arguments: argparse.Namespace, keys: list[Key], counts: Array, fits: list[zipf.ZipfFit]
) -> None:
    if arguments.plot:
        plots.save(plots.zipf_fit(counts, fits, keys), arguments.plot)
    if arguments.plot_noise:
        policies: list[noise.NoisePolicy] = [
            "unigram",
            "power:0.75",
            *(noise.Subsampled(fit.method) for fit in fits),
        ]
        shown = {
            str(policy): noise.distribution(policy, counts).probabilities for policy in policies
        }
        plots.save(plots.noise_distributions(shown), arguments.plot_noise)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.plot, arguments.plot_noise], arguments.corpus)
    keys, counts = _count(arguments)
    fits = [zipf.fit(counts, method) for method in arguments.method or ("wlse1", "wlse2")]
    words = _information(arguments.word, keys, counts)
    warning = zipf.fit(counts, "wlse1").warning
    if warning:
        warnings.warn(
            f"this corpus fits Zipf's law badly: {warning}; check the noise with `zipfvec compare`",
            stacklevel=1,
        )
    write_together(lambda: _plot(arguments, keys, counts, fits))
    figures = {
        "words": len(keys),
        "tokens": int(counts.sum()),
        "warning": warning,
        "fits": {
            fit.method: asdict(fit) | {"critical_word": keys[fit.critical_rank - 1]} for fit in fits
        },
        "information": words,
    }
    rows = [
        (
            f.method,
            f"{f.beta:.4f}",
            f"{f.gamma:.4g}",
            f"{f.r_squared:.3f}",
            keys[f.critical_rank - 1],
            f.critical_rank,
            f"{f.critical_count:.1f}",
            f"{f.rate * 1e6:.3f}",
        )
        for f in fits
    ]
    header = ("method", "beta", "gamma", "R²", "critical word", "rank", "count", "t_c per million")
    text = f"{len(keys):,} words, {int(counts.sum()):,} tokens\n\n{table(header, rows)}"
    if words:
        text += "\n\n" + table(list(words[0]), [list(word.values()) for word in words])
    common.show(arguments, figures, text)

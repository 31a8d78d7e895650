"""Train a model on text, and write its vectors or the whole model."""

import argparse
import inspect
from typing import Any

from zipfvec import plots
from zipfvec._extras import optional
from zipfvec._warnings import warn
from zipfvec.cli import common, graph, labelled, raw_input, shop
from zipfvec.cli.convert import is_binary
from zipfvec.cli.outputs import MODEL_ENDINGS, check_outputs, is_terminal, require_format
from zipfvec.cli.parser import adder
from zipfvec.corpus.sentences import LineSentence
from zipfvec.io.outputs import write_together
from zipfvec.io.paths import ending_of
from zipfvec.models.classifier import Classifier
from zipfvec.models.fasttext import FastText, save_facebook_model
from zipfvec.models.nnlm import NNLM
from zipfvec.models.node2vec import Node2Vec
from zipfvec.models.recommender import Recommender
from zipfvec.models.word2vec import Word2Vec
from zipfvec.training.mpi import ranks_of
from zipfvec.training.settings import SUBWORDS

_NNLM_SETTINGS = [s for s in NNLM.SETTINGS.values() if s.name not in common.TRAINING_OPTIONS]
_NNLM_OPTIONS = (*(setting.name for setting in _NNLM_SETTINGS), "validation")
_READ_ALONE = ("classifier", "node2vec")
"""The models that read their own input."""
_HINTS = dict.fromkeys((*graph.COLUMNS, *graph.OPTIONS), ": give --model node2vec")
_HINTS |= {"label": ": give --model classifier", "vectors": ": see -o and --word-vectors"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_corpus(parser)
    raw_input.add_arguments(parser)
    add, formats = adder(parser), "word2vec's binary format for a name ending in .bin, else text"
    add("-o --output FILE", "--vectors for a name ending in .bin, .txt or .vec, and else --save")
    add(
        "--model",
        choices=("word2vec", "fasttext", "nnlm", "recommender", "classifier", "node2vec"),
        default="word2vec",
    )
    shop.add_tags(parser)
    again = "With --model recommender: offer people what they have had (default: if they come back)"
    add("--repeats", again, choices=("yes", "no"))
    add("--baskets", "With --model recommender: a group's items have no order", default=None)
    add("--vectors FILE", f"Write the vectors: {formats}")
    add("--save FILE", "Write the whole model")
    add("--save-fasttext FILE", "Write the model as fastText's .bin")
    add(
        "--save-corpus FILE", "Write the encoded corpus, which later runs take in place of the text"
    )
    add("--checkpoint FILE", "Save here after each epoch, and resume from here")
    add("--initial-vectors FILE", "Start from any vector file")
    add("--plot-loss IMAGE", "Plot the loss of each epoch")
    add("--plot-positions IMAGE", "Plot each offset's importance")
    add("--mpi", "Train on all ranks of this MPI job", default=None)
    add("--rounds N", "With --mpi: the exchanges in an epoch", int)
    add("--quiet", "Show no progress")
    common.add_json(parser)
    common.add_training_options(parser)
    common.add_settings(parser.add_argument_group("with --model fasttext"), SUBWORDS.values())
    common.add_settings(group := parser.add_argument_group("with --model nnlm"), _NNLM_SETTINGS)
    adder(group)("--validation TEXT", "Stop when this text's perplexity rises")
    add = labelled.add_arguments(parser)
    add("--word-vectors FILE", "Any vector or model file. It helps when labelled texts are few")
    add("--megabytes SIZE", "Compress the model to this size", float)
    graph.add_arguments(parser, trains=True)


def _trains(arguments: argparse.Namespace) -> bool:
    return bool(arguments.vectors or arguments.save or arguments.save_fasttext)


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.output:
        is_vectors = ending_of(arguments.output) in (".bin", ".txt", ".vec")
        is_vectors = (is_vectors and arguments.model != "classifier") or is_terminal(
            arguments.output
        )
        name = "vectors" if is_vectors else "save"
        if getattr(arguments, name):
            raise ValueError(f"-o {arguments.output} stands for --{name}, which is given too")
        setattr(arguments, name, arguments.output)
    if arguments.mpi and arguments.model not in _READ_ALONE and raw_input.is_asked(arguments):
        raise ValueError("--mpi takes tokenised text: write that first, with `zipfvec prepare`")
    if not (_trains(arguments) or arguments.save_corpus):
        raise ValueError("nothing would be written: give -o, --vectors or --save")
    if arguments.mpi and arguments.save_corpus:
        raise ValueError("--save-corpus does not go with --mpi: each rank reads only its share")
    if arguments.megabytes is not None and not arguments.megabytes > 0:
        raise ValueError(f"--megabytes must be above 0, not {arguments.megabytes}")
    if arguments.rounds is not None and not arguments.mpi:
        raise ValueError("--rounds needs --mpi")
    if arguments.plot_positions and not (arguments.position_weights or arguments.preset):
        raise ValueError("--plot-positions needs --position-weights")
    foreign = set(_NNLM_OPTIONS)
    if arguments.model == "nnlm":
        foreign = {*common.TRAINING_OPTIONS, "initial_vectors", "save_corpus", "mpi"}
        foreign -= inspect.signature(NNLM).parameters.keys()
    if arguments.model == "recommender":
        foreign |= {"mpi", "checkpoint", "initial_vectors", "save_corpus", "preset"}
        foreign |= {"plot_loss", "plot_positions"}
    else:
        foreign |= {"tags", "repeats", "tag_column", "item_column", "baskets"}
    if arguments.model == "classifier":
        foreign |= {*common.TRAINING_OPTIONS, "checkpoint", "initial_vectors", "save_corpus"}
        foreign = (foreign | {"vectors", "plot_loss", "plot_positions"}) - {*labelled.SETTINGS}
    else:
        foreign |= {*labelled.OPTIONS, "word_vectors", "megabytes"}
    if arguments.model == "node2vec":
        foreign |= {*common.TRAINING_OPTIONS, "checkpoint", "initial_vectors", "save_corpus"}
        foreign = (foreign | {"plot_loss", "plot_positions"}) - {*graph.SETTINGS, "weight"}
    else:
        foreign |= {*graph.COLUMNS, *graph.OPTIONS}
    if arguments.model != "fasttext":
        foreign |= {*SUBWORDS, "save_fasttext"}
    for name in common.given(arguments, sorted(foreign)):
        hint = _HINTS.get(name, "")
        raise ValueError(f"{common.flag(name)} does not go with --model {arguments.model}{hint}")


def _train(arguments: argparse.Namespace, comm: Any) -> Any:
    if arguments.model == "classifier":
        return labelled.trained(arguments, comm)
    if arguments.model == "node2vec":
        return graph.trained(arguments, comm)
    names = (*common.TRAINING_OPTIONS, *_NNLM_OPTIONS, "checkpoint", "initial_vectors")
    settings = common.given(arguments, (*names, *SUBWORDS))
    settings |= common.reading(arguments) | ({"progress": False} if arguments.quiet else {})
    is_raw = raw_input.is_asked(arguments)
    if arguments.model == "nnlm":
        if arguments.validation and is_raw:
            settings["validation"] = list(raw_input.sentences(arguments, [arguments.validation]))
        elif arguments.validation:
            settings["validation"] = LineSentence(arguments.validation, encoding=arguments.encoding)
        if is_raw:
            return NNLM(raw_input.corpus(arguments, 1), **settings)
        return NNLM(corpus_file=arguments.corpus, **settings)
    if arguments.model == "recommender":
        corpus = raw_input.corpus(arguments, 1, has_items=True)
        repeats = arguments.repeats and arguments.repeats == "yes"
        tags, ordered = shop.tags(arguments, corpus.keys), not arguments.baskets
        return Recommender(corpus, tags, ordered=ordered, repeats=repeats, **settings)
    kind = FastText if arguments.model == "fasttext" else Word2Vec
    if not (arguments.save_corpus or is_raw):
        return kind(corpus_file=arguments.corpus, comm=comm, **settings)
    min_count = Word2Vec(**common.given(arguments, common.TRAINING_OPTIONS)).min_count
    corpus = raw_input.corpus(arguments, min_count)
    if arguments.save_corpus:
        corpus.save(arguments.save_corpus)
    return kind(corpus, **settings) if _trains(arguments) else None


def _written(arguments: argparse.Namespace) -> list[str | None]:
    return [arguments.vectors, arguments.save, arguments.save_corpus, arguments.save_fasttext]


def _check_outputs(arguments: argparse.Namespace) -> None:
    images = [arguments.plot_loss, arguments.plot_positions]
    require_format(arguments.vectors)
    require_format(arguments.save_fasttext)
    require_format(arguments.save_corpus, [".zipfvec"])
    require_format(arguments.save, MODEL_ENDINGS)
    checkpoint = None if arguments.checkpoint == arguments.save else arguments.checkpoint
    inputs = [*arguments.corpus, arguments.validation, arguments.tags, arguments.word_vectors]
    check_outputs([*_written(arguments), *images, checkpoint], inputs)
    if any(images):
        optional("matplotlib")


def _write(arguments: argparse.Namespace, model: Any) -> None:
    if arguments.save:
        is_small = arguments.megabytes is not None
        (model.compressed(arguments.megabytes) if is_small else model).save(arguments.save)
    if arguments.vectors:
        model.wv.save_word2vec_format(arguments.vectors, binary=is_binary(arguments.vectors))
    if arguments.save_fasttext:
        save_facebook_model(model, arguments.save_fasttext)
    if arguments.plot_positions and getattr(model, "positions", None) is None:
        warn("the preset chose no position weights, so none are plotted")
    elif arguments.plot_positions:
        plots.save(plots.position_importance(model), arguments.plot_positions)
    if arguments.plot_loss:
        plots.save(plots.loss(model.losses), arguments.plot_loss)


def _summary(model: Any) -> tuple[dict[str, Any], str]:
    if isinstance(model, Recommender):
        return shop.summary(model)
    if isinstance(model, Classifier):
        return labelled.summary(model)
    if isinstance(model, Node2Vec):
        return graph.summary(model)
    figures = {
        "words": len(model.wv),
        "tokens": model.corpus_total_words,
        "noise_rate": model.noise_rate,
        "losses": model.losses,
        "training_seconds": model.total_train_time,
    }
    text = (
        f"{len(model.wv):,} words from {model.corpus_total_words:,} tokens; "
        f"loss {model.losses[-1]:.4f} after {model.total_train_time:.1f} s"
    )
    if perplexities := getattr(model, "validation_perplexities", None):
        figures["validation_perplexities"] = perplexities
        text += f"; validation perplexity {min(perplexities):.2f}"
    return figures, text


def run(arguments: argparse.Namespace) -> None:
    _check_options(arguments)
    ranks = ranks_of(optional("mpi4py.MPI").COMM_WORLD if arguments.mpi else None, arguments.rounds)
    with ranks.together():
        if ranks.leads:
            _check_outputs(arguments)
            if not arguments.quiet and arguments.model not in ("recommender", *_READ_ALONE):
                common.log_to_stderr()
    try:
        model = _train(arguments, ranks if arguments.mpi else None)
    except common.USER_ERRORS:
        if ranks.leads:
            raise
        raise SystemExit(0) from None  # All ranks met this error, and rank 0 reports it.
    if model is None or not ranks.leads:
        return
    write_together(lambda: _write(arguments, model))
    figures, text = _summary(model)
    with common.beside_results(_written(arguments)):
        common.show(arguments, figures, text)

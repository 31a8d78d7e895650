"""Train a saved model on, from a new log, text or list of edges."""

import argparse
from collections import Counter
from typing import Any

from zipfvec.cli import common, graph, labelled, raw_input, shop
from zipfvec.cli.outputs import MODEL_ENDINGS, check_outputs, require_format
from zipfvec.cli.parser import adder
from zipfvec.compat import files
from zipfvec.corpus.tokenizer import tokenize, tokens_of
from zipfvec.io.figures import printable
from zipfvec.io.paths import ending_of, expand, stamp_of
from zipfvec.models.classifier import Classifier
from zipfvec.models.fasttext import FastText, save_facebook_model
from zipfvec.models.nnlm import NNLM
from zipfvec.models.node2vec import Node2Vec
from zipfvec.models.recommender import Recommender
from zipfvec.models.word2vec import Word2Vec
from zipfvec.recommending.lists import unknown_ids

_KINDS: dict[str, Any] = {
    kind.KIND: kind for kind in (Word2Vec, FastText, NNLM, Recommender, Classifier, Node2Vec)
}
_OF_SHOPS = ("earlier", "tags", "tag_column", "item_column", "retire", "restore")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = adder(parser)
    add("model", "What `zipfvec train --save` wrote, or a model of gensim's or fastText's")
    common.add_corpus(parser, nargs="*")
    add("-o --output FILE", "The new model. It may replace the old one", required=True)
    add("--epochs N", "For words (default: the model's)", int)
    add("--earlier LOG", "For a recommender: a log that it has had, to rehearse", action="append")
    add("--retire FILE", "For a recommender: the items to take out")
    add("--restore FILE", "For a recommender: retired items to offer again")
    shop.add_tags(parser, ", --retire and --restore")
    add("--workers N", "Threads (default: the model's)", int)
    add("--quiet", "Show no progress")
    common.add_json(parser)
    raw_input.add_arguments(parser)
    labelled.add_arguments(parser)
    graph.add_arguments(parser)


def _logs(arguments: argparse.Namespace, model: Recommender) -> tuple[Any, Any]:
    """The new sessions, and the earlier ones. Before --after, the log itself has those."""
    paths, after = (arguments.corpus, arguments.earlier), arguments.after
    if not (raw_input.is_asked(arguments) and arguments.group_by and arguments.corpus):
        keys = model.wv.index_to_key
        lists = (
            own and [items for _, items in shop.histories(arguments, own, keys)] for own in paths
        )
        return next(lists), next(lists)
    periods = [(after, arguments.until), *[(None, after)] * (after is not None)]
    new, *before = raw_input.event_log(arguments, arguments.corpus, periods)
    if arguments.earlier:
        before = raw_input.event_log(arguments, arguments.earlier, [(None, after)])
    return new, next((log for log in before if any(len(items) > 1 for items in log)), None)


def _update_shop(arguments: argparse.Namespace, model: Recommender) -> str:
    """The files of items are read first, so that a fault in them costs no training."""
    sessions, earlier = _logs(arguments, model)
    counts, retired = Counter(item for each in sessions for item in each), set(model.retired)
    if len(counts) > 9 and not any(item in model.wv for item in counts):
        raise unknown_ids("the log", next(iter(counts)), model.weights)
    keys = {*model.wv.index_to_key, *retired, *counts}
    leaving, back = (
        raw_input.listed_items(arguments, path, keys, needs_known=False) if path else {}
        for path in (arguments.retire, arguments.restore)
    )
    tags, restored = shop.tags(arguments, keys, needs_known=False), retired & set(map(str, back))
    tagged = {item: own for item, own in tags.items() if str(item) not in retired - restored}
    model.add_items({item: [] for item in back if str(item) in restored} | tagged)
    model.update(sessions, earlier)
    model.remove_keys([item for item in leaving if item in model.wv])
    model.forget_sessions()
    return f"items, after {counts.total():,} events"


def _update_words(arguments: argparse.Namespace, model: Any) -> str:
    """An NNLM keeps its words. Raw text is split as the model's was."""
    if not arguments.corpus:
        raise ValueError("name the text to go on with")
    given: Any = None, arguments.corpus
    if raw_input.is_asked(arguments):
        given = raw_input.corpus(arguments, 1, tokenizer=model.wv.tokenizer or tokenize), None
    elif None in map(stamp_of, expand(arguments.corpus)):  # A pipe can be read only once.
        lines = raw_input.texts(arguments, arguments.corpus)
        given = [tokens_of(line, model.wv.lookup.split or str.split) for line in lines], None
    if isinstance(model, NNLM):
        model.train(given[0], corpus_file=given[1], epochs=arguments.epochs)
    else:
        model.build_vocab(*given, update=True)
        model.train(*given, epochs=arguments.epochs)
    return "words"


def _update_classifier(arguments: argparse.Namespace, model: Classifier) -> str:
    raw_input.is_asked(arguments)
    known = len(model.labels)
    model.update(**labelled.examples(arguments, arguments.corpus))
    new = model.labels[known:]
    return "labels" + f", with the new {printable(repr(new[:5])[1:-1])}" * bool(new)


_UPDATES: dict[str, tuple[Any, tuple[str, ...]]] = {
    Recommender.KIND: (_update_shop, _OF_SHOPS),
    Classifier.KIND: (_update_classifier, labelled.OPTIONS),
    Node2Vec.KIND: (graph.update, (*graph.COLUMNS, "weight")),
}
"""For each kind that is no model of words: its update, and the options that only it takes."""


def run(arguments: argparse.Namespace) -> None:
    require_format(arguments.output, MODEL_ENDINGS)
    inputs = [
        *arguments.corpus,
        *(arguments.earlier or ()),
        arguments.tags,
        arguments.retire,
        arguments.restore,
    ]
    check_outputs([arguments.output], inputs)
    with files.opened(arguments.model, list(_KINDS)) as stored:
        model = _KINDS[stored.kind].restored(stored)
    is_shop, is_bin = isinstance(model, Recommender), ending_of(arguments.output) == ".bin"
    update, taken = _UPDATES.get(model.KIND, (_update_words, ("epochs",)))
    for name in common.given(
        arguments, sorted({"epochs", *_OF_SHOPS, *labelled.OPTIONS, *graph.COLUMNS} - {*taken})
    ):
        raise ValueError(f"{common.flag(name)} does not go with a {model.KIND}")
    if ending_of(arguments.output) in (".txt", ".vec") or (is_bin and model.KIND != "FastText"):
        raise ValueError(
            f"{arguments.output} is named like vectors, but the whole model is written"
        )
    trained, known = model.model if is_shop else model, len(model.weights)
    options = common.reading(arguments) | ({"progress": False} if arguments.quiet else {})
    own = {name: vars(trained)[name] for name in options if name in vars(trained)}
    vars(trained).update({name: options[name] for name in own})
    what = update(arguments, model)
    vars(trained).update(own)
    save_facebook_model(model, arguments.output) if is_bin else model.save(arguments.output)
    figures = {"keys": len(model.weights), "earlier_keys": known}
    text = f"{len(model.weights):,} {what}. There were {known:,}."
    with common.beside_results([arguments.output]):
        common.show(arguments, figures, text)

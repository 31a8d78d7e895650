"""Train every combination of the listed settings over several seeds, and compare them."""

import argparse
from dataclasses import asdict

from zipfvec.cli import common, raw_input
from zipfvec.cli.parser import adder
from zipfvec.compare import NEXT_ITEM, compare, summary
from zipfvec.training.settings import SUBWORDS

# The last axis that varies is the one along which runs are paired.
_NAMES = """sg vector_size window epochs alpha sample hs negative nce position_weights recency
    weight_decay"""
_AXES = (*_NAMES.split(), *SUBWORDS, "noise")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_corpus(parser)
    raw_input.add_arguments(parser)
    add, text = adder(parser), "The folder for results, from which a run resumes (default results)"
    add("-o --output FOLDER", text, default="results")
    add("--seeds N", "How many seeds, counting up from --seed (default 3)", int, default=3)
    common.add_tasks(parser)
    add("--next-item", "Score recommenders on each session's last item")
    common.add_json(parser)
    common.add_training_options(parser, _AXES)
    group = parser.add_argument_group("sub-words, which any of these turns on")
    common.add_settings(group, SUBWORDS.values(), _AXES)


def run(arguments: argparse.Namespace) -> None:
    settings = common.given(arguments, (*common.TRAINING_OPTIONS, *SUBWORDS))
    listed = {name: list(dict.fromkeys(settings.pop(name))) for name in _AXES if name in settings}
    grid = {name: values for name, values in listed.items() if len(values) > 1}
    settings |= {name: values[0] for name, values in listed.items() if name not in grid}
    if not grid:
        grid["noise"] = [settings.pop("noise")] if "noise" in settings else ["power:0.75", "sub-l2"]
    first_seed, tasks = settings.pop("seed", 1), common.named_tasks(arguments)
    tasks += [NEXT_ITEM] * arguments.next_item
    common.log_to_stderr()
    if arguments.group_by and not tasks:
        common.default_tasks(is_text=False)
    least = settings.get("min_count", 1 if arguments.next_item else 5)
    corpus = raw_input.corpus(arguments, least, has_items=arguments.next_item)
    tasks = tasks or common.default_tasks(common.are_words(corpus.keys, corpus.tokenizer))
    seeds = range(first_seed, first_seed + arguments.seeds)
    cells = compare(corpus, grid, tasks, arguments.output, seeds, **settings)
    common.show(arguments, [asdict(cell) for cell in cells], summary(cells))

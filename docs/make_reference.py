"""Write reference.md from the code: python docs/make_reference.py"""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

import zipfvec
from zipfvec.models.fasttext import FastTextKeyedVectors

CLASSES = (
    zipfvec.Word2Vec, zipfvec.FastText, zipfvec.NNLM, zipfvec.KeyedVectors, FastTextKeyedVectors,
    zipfvec.Corpus, zipfvec.Phrases, zipfvec.FrozenPhrases, zipfvec.LineSentence,
)  # fmt: skip
GENSIMS = "See [Migration](migration.md#arguments)"
OTHER_ARGUMENTS = {
    "sentences": "Lists of tokens, or a `Corpus`",
    "corpus_file": "Files or folders of tokenised text, in place of `sentences`",
    "trim_rule": "`rule(word, count, min_count)` keeps or drops a word",
    "callbacks": "Objects with gensim's hooks, such as `on_epoch_end`",
    "preset": '`"best"`: [settings that suit the corpus](quality.md#the-preset)',
    "initial_vectors": "Start from any vector file or `KeyedVectors`",
    "checkpoint": "Save here after each epoch, and [resume](python.md#checkpoints) from here",
    "progress": "Force the bar on or off. By default it shows in terminals and notebooks",
    "encoding": "Of `corpus_file`, if it is not UTF-8",
    "memory_mb": "[Memory for the corpus](scale.md#one-machine); the rest goes to disk",
    "scratch": "The folder for that rest",
    "comm": "An MPI communicator, to train on [several machines](scale.md)",
    "validation": "Sentences whose rising perplexity stops the run",
}


def spelt(parameter: inspect.Parameter) -> str:
    stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
    if parameter.default is parameter.empty:
        return stars + parameter.name
    default = parameter.default
    return f"{parameter.name}={getattr(default, '__name__', None) or repr(default)}"


def call(name: str, function: Any) -> str:
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    words = [spelt(parameter) for parameter in parameters]
    kinds = [parameter.kind for parameter in parameters]
    if inspect.Parameter.KEYWORD_ONLY in kinds:
        words.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    return f"{name}({', '.join(words)})"


def arguments(kind: Any, inherited: Any) -> list[str]:
    rows = ["| Argument | Default | Meaning |", "|---|---|---|"]
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD or name in inherited:
            continue
        setting = kind.SETTINGS.get(name)
        default = (
            setting.automatic
            if setting and parameter.default is None
            else f"`{parameter.default!r}`"
        )
        meaning = setting.help if setting else OTHER_ARGUMENTS.get(name, GENSIMS)
        rows.append(f"| `{name}` | {default} | {meaning} |")
    return rows


def section(kind: Any) -> list[str]:
    base = next((other for other in CLASSES if other is not kind and issubclass(kind, other)), None)
    lines = [f"## {kind.__name__}", ""]
    if base:
        lines += [f"It has all that [{base.__name__}](#{base.__name__.lower()}) has, and:", ""]
    calls = [
        call(name, member)
        for name, member in inspect.getmembers(kind, callable)
        if not name.startswith("_")
        and name not in ("hashfxn", "restored")
        and not hasattr(base, name)
    ]
    if hasattr(kind, "SETTINGS"):
        lines += [*arguments(kind, inspect.signature(base).parameters if base else ()), ""]
    elif kind is not zipfvec.Corpus:
        calls.insert(0, call(kind.__name__, kind))
    return [*lines, "```", *calls, "```", ""]


def page() -> str:
    head = [
        "# Reference",
        "",
        "`docs/make_reference.py` writes this page from the code. `help()` describes each call.",
        "",
    ]
    return "\n".join([*head, *(line for kind in CLASSES for line in section(kind))])


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page())

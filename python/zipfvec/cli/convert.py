"""Convert any vector or model file to another format."""

import argparse

from zipfvec.cli.common import flag
from zipfvec.cli.outputs import check_outputs, require_format
from zipfvec.cli.parser import adder
from zipfvec.io.paths import ending_of
from zipfvec.models.fasttext import load_facebook_model, save_facebook_model
from zipfvec.models.keyedvectors import load_vectors
from zipfvec.vectors.export import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, formats = adder(parser), ("text", "binary", "glove", "zipfvec", "fasttext", "projector")
    add("input", "word2vec's text or binary format, GloVe's text, fastText's .bin, or a model file")
    endings = ".bin is binary, .zipfvec a model file, .parquet, .npy or .safetensors that format"
    # With nargs="?", argparse would give up on it at the first option after the input.
    add(
        "target", f"By its ending: {endings}, and any other text", metavar="output"
    ).required = False
    add("-o --output FILE", "The same, as an option")
    add("--to", "The format, whatever the ending", choices=(*formats, *FORMATS))
    add("--limit N", "Keep only the first N words", int)
    add("--align-to MODEL", "Rotate into this model's space")
    add("--megabytes N", "Compress to a model file this small", float)
    add("--padding", "Export a row of zeros first", default=None)
    add("--bucket N", "With --to fasttext: fewer buckets", int)


def is_binary(path: str) -> bool:
    """Whether the name ends in .bin, before any ending for compression."""
    return ending_of(path) == ".bin"


def _target(arguments: argparse.Namespace, output: str) -> str:
    endings = {".bin": "binary", ".zipfvec": "zipfvec"} | {f".{name}": name for name in FORMATS[:3]}
    if not arguments.to:
        require_format(output, [ending for ending in endings if ending != ".bin"])
    is_text = arguments.megabytes is None or ending_of(output) in (".txt", ".vec")
    target = arguments.to or endings.get(ending_of(output), "text" if is_text else "zipfvec")
    fits = {
        "limit": target != "fasttext",
        "align_to": target != "fasttext",
        "megabytes": target == "zipfvec",
        "padding": target in FORMATS[:3],
        "bucket": target == "fasttext",
    }
    for name, holds in fits.items():
        if not holds and getattr(arguments, name) is not None:
            raise ValueError(f"{flag(name)} does not go with the format {target}")
    return target


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output or arguments.target
    if (arguments.output is None) == (arguments.target is None):
        raise ValueError("name one output, after the input or with -o")
    if arguments.limit is not None and arguments.limit < 1:
        raise ValueError(f"--limit must be 1 or more, not {arguments.limit}")
    if (target := _target(arguments, output)) not in ("projector", "model2vec"):
        check_outputs([output], [arguments.input, arguments.align_to])
    if target == "fasttext":
        save_facebook_model(load_facebook_model(arguments.input), output, bucket=arguments.bucket)
        return
    wv = load_vectors(arguments.input)
    if arguments.limit:
        wv = wv.vectors_for_all(wv.index_to_key[: arguments.limit], copy_vecattrs=True)
    if arguments.align_to:
        wv = wv.aligned_to(load_vectors(arguments.align_to))
    if target in FORMATS:
        wv.export(output, target, padding=bool(arguments.padding))
    elif target == "projector":
        wv.save_projector(output)
    elif target == "zipfvec":
        (wv if arguments.megabytes is None else wv.compressed(arguments.megabytes)).save(output)
    else:
        wv.save_word2vec_format(output, binary=target == "binary", write_header=target != "glove")

"""The calls of ``fasttext.util``."""

import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from zipfvec._types import Array
from zipfvec.fasttext.FastText import _FastText
from zipfvec.io.outputs import atomic_output
from zipfvec.io.reading import open_bytes

_CRAWL = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl"
_ROWS_FOR_AXES = 100_000


def download_model(lang_id: str, if_exists: str = "strict", dimension: object = None) -> str | None:
    """Fetch fastText's word vectors of a language, such as ``en``, and give the file's name.

    It goes into the current folder, and takes about 7 GB. If it is there already, ``"ignore"``
    gives its name, ``"strict"`` gives None, and ``"overwrite"`` fetches it again. As in fastText,
    ``dimension`` has no effect.
    """
    if not re.fullmatch("[a-z]{2,3}", lang_id):
        raise ValueError(f"{lang_id!r:.40} is no language's code, such as 'en'")
    if if_exists not in ("strict", "ignore", "overwrite"):
        raise ValueError(f"if_exists must be strict, ignore or overwrite, not {if_exists!r:.40}")
    name = f"cc.{lang_id}.300.bin"
    if Path(name).is_file() and if_exists != "overwrite":
        return name if if_exists == "ignore" else None
    with open_bytes(f"{_CRAWL}/{name}.gz") as source, atomic_output(name) as file:
        shutil.copyfileobj(source, file, 1 << 20)
    return name


def reduce_model(ft_model: _FastText, target_dim: int) -> _FastText:
    """Shorten the model's rows in place, along the main axes of its first 100,000 input rows."""
    if not 1 <= target_dim <= ft_model.get_dimension():
        raise ValueError(f"target_dim must be from 1 to {ft_model.get_dimension()}")
    inputs = ft_model.get_input_matrix()
    _, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs[:_ROWS_FOR_AXES], rowvar=False)))
    main = axes[:, ::-1][:, :target_dim].astype(np.float32)
    ft_model.set_matrices(inputs @ main, ft_model.get_output_matrix() @ main)
    return ft_model


def test(
    predictions: Sequence[Collection[str]], labels: Sequence[Collection[str]], k: int = 1
) -> tuple[float, float]:
    """Give the precision and recall of ``k`` predictions for each text, against its labels."""
    pairs = list(zip(predictions, labels, strict=False))
    hits = sum(label in own for found, own in pairs for label in found)
    return hits / (k * len(pairs)), hits / sum(len(own) for _, own in pairs)


def find_nearest_neighbor(
    query: Array, vectors: Array, ban_set: Collection[int], cossims: Array | None = None
) -> int:
    """Give the row with the highest dot product that is not banned. ``cossims`` gets them all."""
    products = np.matmul(vectors, query, out=cossims)
    return int(np.where(np.isin(np.arange(len(products)), [*ban_set]), -np.inf, products).argmax())

"""The files of TensorBoard's projector."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zipfvec._types import Floats, Key, PathLike
from zipfvec.io.outputs import atomic_output, write_text

_SPACE = re.compile(r"[ \t\n\r\v\f]")


def write_projector(folder: PathLike, keys: Sequence[Key], vectors: Floats) -> None:
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_output(folder / "vectors.tsv") as file:
        np.savetxt(file, vectors, "%.9g", "\t")
    # The projector takes a tab for a second column, and skips a blank line.
    labels = (_SPACE.sub(" ", str(key)) if str(key).strip() else repr(key) for key in keys)
    write_text(folder / "metadata.tsv", "".join(f"{label}\n" for label in labels))
    write_text(
        folder / "projector_config.pbtxt",
        'embeddings {\n  tensor_name: "zipfvec"\n  tensor_path: "vectors.tsv"\n'
        '  metadata_path: "metadata.tsv"\n}\n',
    )

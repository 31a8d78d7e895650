"""The files of TensorBoard's projector."""

import re
from collections.abc import Sequence

import numpy as np

from zipfvec._types import Array, Key, PathLike
from zipfvec.io.figures import printable
from zipfvec.io.outputs import atomic_output, write_text, write_together
from zipfvec.io.paths import inside

_SPACE = re.compile(r"[ \t\n\r\v\f]")
_CONFIG = """embeddings {
  tensor_name: "zipfvec"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def _label(key: Key) -> str:
    """The projector takes a tab for a second column, and skips a blank line."""
    return printable(_SPACE.sub(" ", str(key))) if str(key).strip() else repr(key)


def write_projector(folder: PathLike, keys: Sequence[Key], vectors: Array) -> None:
    def write() -> None:
        with atomic_output(inside(folder, "vectors.tsv")) as file:
            np.savetxt(file, vectors, "%.9g" if vectors.itemsize <= 4 else "%.17g", "\t")
        write_text(inside(folder, "metadata.tsv"), "".join(f"{_label(key)}\n" for key in keys))
        write_text(inside(folder, "projector_config.pbtxt"), _CONFIG)

    write_together(write)

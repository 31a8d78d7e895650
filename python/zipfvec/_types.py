import os
from collections.abc import Iterable, Sequence
from typing import IO, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Key: TypeAlias = str | int
PathLike: TypeAlias = str | os.PathLike[str]
Location: TypeAlias = PathLike | IO[Any]
"""A path, a URL or an open file."""
Paths: TypeAlias = Location | Sequence[Location]
Mmap: TypeAlias = Literal["r", "c"] | None
Sentences: TypeAlias = Iterable[Iterable[Any]]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

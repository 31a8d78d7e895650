"""Imports of optional dependencies, which fail by naming the extra to install."""

import importlib
from typing import Any

_EXTRAS = {
    "scipy": "analysis",
    "matplotlib": "analysis",
    "mpi4py": "mpi",
    "ot": "wmd",
    "faiss": "ann",
    "pyarrow": "parquet",
}


def optional(module: str) -> Any:
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {package}: install it, or zipfvec's [{_EXTRAS[package]}] extra"
        ) from error

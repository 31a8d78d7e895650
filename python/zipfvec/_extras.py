"""Imports that wait until they are needed. An optional one fails by naming its extra."""

import importlib
from typing import Any

_EXTRAS = {
    "scipy": "analysis",
    "matplotlib": "analysis",
    "mpi4py": "mpi",
    "ot": "wmd",
    "faiss": "ann",
}


def optional(module: str) -> Any:
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {package}: install it, or zipfvec's [{_EXTRAS[package]}] extra"
        ) from error


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Tools that inspect a module's names ask for those.
            raise AttributeError(name)
        return getattr(importlib.import_module(self._module), name)


arrow, arrow_csv = _OnFirstUse("pyarrow"), _OnFirstUse("pyarrow.csv")
compute, parquet = _OnFirstUse("pyarrow.compute"), _OnFirstUse("pyarrow.parquet")

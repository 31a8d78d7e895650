"""Progress bars, which by default show in terminals and notebooks."""

import sys
from typing import Any


def is_shown(choice: bool | None) -> bool:
    if choice is None:
        choice = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return choice and sys.stderr is not None


def progress_bar(total: int | None, unit: str, choice: bool | None, **options: Any) -> Any:
    from tqdm.auto import tqdm

    options = {"unit_scale": True} | options
    return tqdm(total=total, unit=unit, disable=not is_shown(choice), **options)

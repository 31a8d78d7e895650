"""A checked download that outlasts a busy or unsteady server."""

import time
from pathlib import Path
from typing import Any

from zipfvec.io import remote

_PAUSES = (0.5, 1, 2, 4, 8, 16)
_BUSY = (408, 429, 500, 502, 503, 504)
_LONGEST_PAUSE = 300
_TRIES_WITHOUT_ANSWER = 4


def _pause(error: Any, tries: int) -> float | None:
    """How long to wait after so many tries, or None to give up."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    if error.response is None:
        return _PAUSES[tries - 1] if tries < _TRIES_WITHOUT_ANSWER else None
    if error.response.status_code not in _BUSY or tries > len(_PAUSES):
        return None
    try:
        asked = Retry().parse_retry_after(error.response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        asked = 0
    return max(asked, _PAUSES[tries - 1]) if asked <= _LONGEST_PAUSE else None


def download(url: str, sha256: str, target: Path) -> None:
    import pooch
    from requests import RequestException

    tries = 0
    while True:
        try:
            patient = pooch.HTTPDownloader(timeout=remote.TIMEOUT)  # pooch 1.7 has no limit.
            pooch.retrieve(url, sha256, target.name, target.parent, downloader=patient)
            return
        except RequestException as error:
            pause = _pause(error, tries := tries + 1)
            if pause is None:
                raise
        time.sleep(pause)

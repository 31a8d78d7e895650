"""Files behind a URL. Only "not found" is a FileNotFoundError, and every wait has a limit."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

TIMEOUT = 60.0
"""Seconds that a server may stay silent. The clients of S3, GCS and Azure have their own limits."""
_NOT_FOUND = ("404", "410", "NoSuchKey")


def _is_not_found(error: Any) -> bool:
    """Each store's client says so in its own way."""
    answer = getattr(getattr(error, "backend_error", error), "response", None)
    codes = (
        answer.get("Error", {}).get("Code") if isinstance(answer, dict) else None,  # S3
        getattr(answer, "status_code", None),  # HTTP
        getattr(error, "status_code", None),  # WebHDFS
    )
    is_named_so = type(error).__name__ in ("NotFound", "ResourceNotFoundError")  # GCS and Azure
    is_ftp = type(error).__name__ == "error_perm" and "no such file" in str(error).lower()
    is_missing = isinstance(error, FileNotFoundError) or is_named_so or is_ftp
    return is_missing or any(str(code) in _NOT_FOUND for code in codes)


@contextmanager
def store_errors(name: str) -> Iterator[None]:
    """Clients raise errors of their own types. Each becomes an OSError that names the file."""
    try:
        yield
    except (ImportError, NotImplementedError):
        raise
    except Exception as error:
        if _is_not_found(error):
            raise FileNotFoundError(errno.ENOENT, "No such file", name) from error
        raise OSError(errno.EIO, str(error) or type(error).__name__, name) from error


def _limits(name: str) -> dict[str, Any]:
    scheme = name.partition("://")[0]
    if scheme in ("ssh", "scp", "sftp"):
        return {"connect_kwargs": {"timeout": TIMEOUT}}
    return {"timeout": TIMEOUT} if scheme in ("http", "https", "ftp", "ftps") else {}


def open_remote(name: str, mode: str) -> IO[bytes]:
    """The bytes as they are stored."""
    import smart_open

    with store_errors(name):
        return smart_open.open(name, mode, compression="disable", transport_params=_limits(name))


class RemoteReader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name

    def read(self, size: int) -> bytes:
        with store_errors(self._name):
            return self._file.read(size)

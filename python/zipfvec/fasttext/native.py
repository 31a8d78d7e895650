"""What a fastText model holds. Programs reach it as ``model.f``."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zipfvec import _core
from zipfvec._errors import UnopenedError
from zipfvec._types import Floats, Location
from zipfvec.fasttext.arguments import Arguments
from zipfvec.io import fasttext_file
from zipfvec.io.fasttext_file import SUPERVISED, Header
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import name_of
from zipfvec.io.reading import HEAD_BYTES, is_model, on_disk, open_bytes
from zipfvec.vectors.search import unit


@contextmanager
def opening(path: Location, purpose: str) -> Iterator[None]:
    """fastText's programs catch a ValueError for a file that does not open."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise UnopenedError(f"{name_of(path)} cannot be opened for {purpose}: {error}") from error


_making = threading.Lock()
"""Held while a large part is made, so that threads do not each make one."""


def _renew_lock() -> None:
    global _making
    _making = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)


class Native:
    def __init__(self) -> None:
        self._model: _core.FastTextModel | None = None
        self._labeller: _core.FastTextLabeller | None = None
        self._units: Floats | None = None
        self._arguments, self.listed = Arguments(), dict[str, list[str]]()

    def take(self, model: _core.FastTextModel, arguments: Arguments | None = None) -> None:
        """What its usual calls need is made at once, so that forked workers share it."""
        header = Header(*model.header)
        labeller = _core.FastTextLabeller(model) if header.model == SUPERVISED else None
        is_on_disk = labeller is None and model.starts[0] is not None
        self._model = labeller.model if labeller else model.held() if is_on_disk else model
        self._labeller, self._units, self.listed = labeller, None, {}
        self._arguments = arguments or Arguments.of_file(header, model.label_prefix)

    @property
    def model(self) -> _core.FastTextModel:
        if self._model is None:
            raise RuntimeError("Model never trained")
        return self._model

    @property
    def in_memory(self) -> _core.FastTextModel:
        """For calls that read rows."""
        if self.model.starts[0] is not None:
            with _making:
                self._model = self.model.held()
        return self.model

    def labeller(self) -> _core.FastTextLabeller:
        if self._labeller is None:
            raise ValueError("Model needs to be supervised for prediction!")
        return self._labeller

    def units(self) -> Floats:
        """The words' vectors, at length 1."""
        model = self.in_memory
        with _making:
            if self._units is None:
                self._units = unit(model.known_vectors())
            return self._units

    def __getstate__(self) -> dict[str, Any]:
        kinds = {name: getattr(self._arguments, name).name for name in ("loss", "model")}
        arguments = vars(self._arguments) | kinds | {"input": "", "pretrainedVectors": ""}
        return {"file": fasttext_file.as_bytes(self.model), "arguments": arguments}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments = Arguments(**state["arguments"])
        self.take(fasttext_file.of_bytes(state["file"], arguments.label), arguments)

    # The rest has the names of fastText's own binding.

    def loadModel(self, path: Location) -> None:
        name = name_of(path)
        with opening(path, "loading"), open_bytes(path) as file:
            if is_model(head := file.peek(HEAD_BYTES)):
                raise ValueError(
                    f"{name} is zipfvec's own file: open it with Classifier.load or FastText.load"
                )
            if not fasttext_file.is_fasttext(head):
                raise ValueError(f"{name} has wrong file format: it is no .bin or .ftz of fastText")
            with on_disk(file) as seekable:
                self.take(fasttext_file.read(seekable, name))

    def saveModel(self, path: Location) -> None:
        with opening(path, "saving"), atomic_output(path) as file:
            self.model.write(file.write)

    def getArgs(self) -> Arguments:
        return Arguments(**vars(self._arguments))

    def isQuant(self) -> bool:
        return self.model.is_quantised

    def predict(
        self, text: str | bytes, k: int, threshold: float, errors: str
    ) -> list[tuple[float, str]]:
        """Of the first line. Without a line break after it, it lacks the token ``</s>``."""
        text = text.decode(errors="surrogateescape") if isinstance(text, bytes) else text
        line, end, _ = text.partition("\n")
        labels, chances = self.labeller().one(line, k, threshold, errors, bool(end))
        return list(zip(chances.tolist(), labels, strict=True))

    def multilinePredict(
        self, lines: Iterable[str], k: int, threshold: float, errors: str
    ) -> tuple[list[list[str]], list[Floats]]:
        answers = [self.predict(line, k, threshold, errors) for line in lines]
        chances = [np.array([chance for chance, _ in own], np.float32) for own in answers]
        return [[label for _, label in own] for own in answers], chances

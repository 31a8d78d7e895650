"""What a fastText model holds. Programs reach it as ``model.f``."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from zipfvec import _core
from zipfvec._errors import UnopenedError
from zipfvec._types import Floats, Location
from zipfvec.fasttext.arguments import Arguments
from zipfvec.io import fasttext_file
from zipfvec.io.fasttext_file import Header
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


class Native:
    """Its parts are made when they are first needed. Threads that race make equal ones."""

    def __init__(self) -> None:
        self._model: _core.FastTextModel | None = None
        self._labeller: _core.FastTextLabeller | None = None
        self._units: Floats | None = None
        self._arguments = Arguments()

    def take(self, model: _core.FastTextModel, arguments: Arguments | None = None) -> None:
        self._arguments = arguments or Arguments.of_file(Header(*model.header), model.label_prefix)
        self._model, self._labeller, self._units = model, None, None

    @property
    def model(self) -> _core.FastTextModel:
        if self._model is None:
            raise RuntimeError("Model never trained")
        return self._model

    @property
    def in_memory(self) -> _core.FastTextModel:
        """For calls that read rows."""
        if self.model.starts[0] is not None:
            self._model = self.model.held()
        return self.model

    def labeller(self) -> _core.FastTextLabeller:
        if (labeller := self._labeller) is None:
            labeller = self._labeller = _core.FastTextLabeller(self.model)
            self._model = labeller.model
        return labeller

    def units(self) -> Floats:
        """The words' vectors, at length 1."""
        if (units := self._units) is None:
            units = self._units = unit(self.in_memory.known_vectors())
        return units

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
                raise ValueError(f"{name} is zipfvec's own file: open it with its class's load")
            if not fasttext_file.is_fasttext(head):
                raise ValueError(f"{name} has wrong file format: it is no .bin or .ftz of fastText")
            with on_disk(file) as seekable:
                self.take(fasttext_file.read(seekable, name))
            if self._arguments.model == fasttext_file.SUPERVISED:
                self.labeller()
            else:
                self._model = self.in_memory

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
        firsts = tuple(line.partition("\n")[0] for line in lines)
        return self.labeller().many(firsts, k, threshold, errors, -1)

"""What a reader parsed while it looked for a file's columns, kept on disk so that it need not parse the file again."""

import os
import pickle
import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkstemp
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Kept(Generic[_Value]):
    """Values in a file in a run's spill folder. It is open only while in use, as a source may have thousands."""

    def __init__(self, folder: Path) -> None:
        descriptor, name = mkstemp(dir=folder)
        os.close(descriptor)
        self._path = Path(name)
        self._count = 0
        weakref.finalize(self, self._path.unlink, missing_ok=True)

    def add(self, value: _Value) -> None:
        with self._path.open("ab") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[_Value]:
        with self._path.open("rb") as file:
            for _ in range(self._count):
                yield pickle.load(file)

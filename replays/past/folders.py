"""Folders that reach no disk or server."""

import json
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from connections.files import FileError, FileStore, FoundFile, InputFile, PgpKey, outside_the_folder
from lines.engine.step import Step
from replays.kept import requests
from replays.past.shelf import Shelf


class EmptyFolder(FileStore):
    """For a replay's file targets, which only ask where a name leads and what is there already."""

    def __init__(self, connection: str) -> None:
        self.pgp = PgpKey()
        self.connection = connection

    def resolve(self, name: str) -> str:
        plain = posixpath.normpath(name)
        if plain.split("/")[0] == "..":
            raise outside_the_folder(name)
        return f"{self.connection.lower()}:{plain}"

    def file(self, name: str) -> FoundFile | None:
        return None

    def put(self, name: str, source: Path, tag: str) -> None:
        raise FileError("A replay writes no file.")

    def remove(self, name: str) -> None:
        raise FileError("A replay removes no file.")

    def _names_in(self, parent: str) -> Iterable[str]:
        return ()


class KeptFolder(EmptyFolder):
    """What a file source found in the run. Of what the run did not look for, it knows nothing, and says so."""

    def __init__(self, connection: str, shelf: Shelf, step: Step) -> None:
        super().__init__(connection)
        self._shelf = shelf
        self._step = step

    def find(self, pattern: str) -> list[FoundFile]:
        if take := self._shelf.take(self._step, requests.for_listing(self.connection, pattern)):
            return [_KeptFile(self, *file) for file in take.about["files"]]
        has_wildcard = "*" in pattern or "?" in pattern
        for known in () if has_wildcard else self._shelf.manifest.takes:
            kind, connection, *file = json.loads(known.request) if known.content else ("", "")
            if (kind, connection) == ("file", self.connection.lower()) and self.resolve(file[0]) == self.resolve(
                pattern
            ):
                return [_KeptFile(self, str(Path(pattern)), file[1], file[2], known.content)]
        why = f"run {self._shelf.run.pk} did not look for files by that pattern" if has_wildcard else ""
        raise self._shelf.lacks(self._step, self._named(pattern), why)

    def fetch(self, file: "_KeptFile") -> InputFile:
        take = self._shelf.take(self._step, requests.for_file(self.connection, file))
        if not (digest := take.content if take else file.digest):
            raise self._shelf.lacks(self._step, self._named(file.name))
        return self._shelf.file(self._step, file.name, digest, file.place)

    def _named(self, name: str) -> str:
        return f"The file {name}" + (f' of the connection "{self.connection}"' if self.connection else "")


@dataclass(frozen=True)
class _KeptFile:
    folder: KeptFolder
    name: str
    size: int
    modified_ns: int
    digest: str = ""

    @property
    def place(self) -> str:
        return self.folder.resolve(self.name)

    def fetch(self, scratch: Path) -> InputFile:
        return self.folder.fetch(self)

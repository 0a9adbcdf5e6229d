"""Files that a line may reach: those inside one folder, and no others."""

import errno
import hashlib
import os
import shutil
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import Protocol, Self

from collectorweb.declarations.wording import did_you_mean, listed

Place = Path | str
"""Tells one file from every other: its path on this machine, or its address on a server."""


class FileError(Exception):
    """A file cannot be used. The message names it, and says why."""


_ADVICE = {
    (errno.ENOENT,): "It is not there. Check the path, and that its disk or share is mounted.",
    (errno.EACCES, errno.EPERM): "The account that runs Collectorweb may not use it. Give that account the right.",
    (errno.ENOTDIR,): "A part of the path is a file, not a folder. Correct the path.",
    (errno.EISDIR,): "It is a folder, not a file. Correct the path.",
    (errno.EROFS,): "Its disk or share is read-only. Mount it for writing.",
    (errno.ENOSPC, errno.EDQUOT): "Its disk is full. Make room.",
    (
        errno.ESTALE,
        errno.EHOSTDOWN,
        errno.ETIMEDOUT,
    ): "Its share does not answer. Check it, and mount it again.",
}


def advice_on_file(error: OSError) -> str:
    fitting = (advice for numbers, advice in _ADVICE.items() if error.errno in numbers)
    return next(fitting, f"{error.strerror or error}. Check the file and its folder.")


def details_of(error: OSError) -> str:
    name = errno.errorcode.get(error.errno or 0)
    return f"{name}, {error.strerror}" if name else ""


def changed_while_read(name: str) -> FileError:
    return FileError(f"{name} changed while it was read. Run the line again once the file is complete.")


def outside_the_folder(name: str) -> FileError:
    return FileError(f"{name} is outside the folder that this line may use. Name a file inside it.")


class FoundFile(Protocol):
    """One version of a file, which may be on a server."""

    @property
    def name(self) -> str: ...
    @property
    def place(self) -> Place: ...
    @property
    def size(self) -> int: ...
    @property
    def modified_ns(self) -> int: ...

    def fetch(self, scratch: Path) -> "InputFile":
        """The file on this machine. A copy is put in `scratch`, which the caller clears."""


@dataclass(frozen=True)
class InputFile:
    """One version of a file. Reading it fails if it was replaced or written to since it was found."""

    name: str
    path: Path
    size: int
    modified_ns: int
    origin: str = ""
    """The address of the file on a server that this is a copy of."""

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        """The file that an admin's setting names."""
        status = path.stat()
        return cls(path.name, path.resolve(), status.st_size, status.st_mtime_ns)

    @property
    def place(self) -> Place:
        return self.origin or self.path

    def fetch(self, scratch: Path) -> Self:
        return self

    @contextmanager
    def open(self) -> Iterator[BufferedReader]:
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise FileError(f"{self.name} cannot be opened. {advice_on_file(error)}") from error
        with file:
            self._check(os.fstat(file.fileno()))
            yield file

    def check_unchanged(self) -> None:
        with self.open():
            pass

    def checksum(self) -> str:
        with self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _check(self, status: os.stat_result) -> None:
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified_ns):
            raise changed_while_read(self.name)


@dataclass(frozen=True)
class PgpKey:
    """What opens the files of a connection that are encrypted with OpenPGP. Either part may be empty."""

    key: str = field(default="", repr=False)
    passphrase: str = field(default="", repr=False)


class FileStore(ABC):
    """Where file sources read and file targets write. Its methods raise `FileError`, or `AccessError` for a server."""

    pgp: PgpKey

    def session(self) -> AbstractContextManager[object]:
        """What is done inside shares one connection to the server, if there is one."""
        return nullcontext()

    @abstractmethod
    def resolve(self, name: str) -> Place:
        """Where a name leads. It contacts no server."""

    @abstractmethod
    def file(self, name: str) -> FoundFile | None:
        """The file of exactly this name, if there is one."""

    @abstractmethod
    def put(self, name: str, source: Path, tag: str) -> None:
        """Replaces a file with a copy of `source`, whole or not at all. `tag` is the same for every attempt at that."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """A file that is not there is no fault."""

    @abstractmethod
    def _names_in(self, parent: str) -> Iterable[str]:
        """Those of the files and folders in a folder. One that is not there has none."""

    def find(self, pattern: str) -> list[FoundFile]:
        """The files that a path names, in name order. `*` and `?` are wildcards, and at least one file must match."""
        self.resolve(pattern)
        names = [PurePosixPath()]
        with self.session():
            for part in PurePosixPath(pattern).parts:
                names = [name / match for name in names for match in self._expand(name, part)]
            if found := [file for name in sorted(names) if (file := self.file(str(name)))]:
                return found
            parent = PurePosixPath(pattern).parent
            present = [str(parent / name) for name in self._expand(parent, "*")]
        hint = did_you_mean(pattern, present) or (f" The folder has {listed(present, 10)}." if present else "")
        raise FileError(f'There is no file "{pattern}".{hint} Add the file, or correct the path.')

    def _expand(self, parent: PurePosixPath, part: str) -> list[str]:
        if "*" not in part and "?" not in part:
            return [part]
        # Hidden files and Office's "~$" lock files lie beside real exports, and are never data.
        visible = (name for name in sorted(self._names_in(str(parent))) if not name.startswith((".", "~$")))
        return [name for name in visible if fnmatchcase(name, part.replace("[", "[[]"))]


@dataclass(frozen=True)
class Folder(FileStore):
    """A folder of this machine. Writing in it raises `OSError`."""

    root: Path
    pgp: PgpKey = field(default_factory=PgpKey, kw_only=True)

    def resolve(self, name: str) -> Path:
        """Where a name leads, symbolic links followed."""
        root = self.root.resolve()
        try:
            path = (root / name).resolve()
        except (ValueError, OSError, RuntimeError):
            raise FileError(f"{name!r} is not a usable file name.") from None
        if not path.is_relative_to(root):
            raise outside_the_folder(name)
        return path

    def find(self, pattern: str) -> list[FoundFile]:
        # Following links is most of the cost, and a line that is called for each record pays it every time.
        is_name = "*" not in pattern and "?" not in pattern and str(PurePosixPath(pattern)) == pattern
        return [file] if is_name and (file := self.file(pattern)) else super().find(pattern)

    def file(self, name: str) -> InputFile | None:
        path = self.resolve(name)
        try:
            status = path.stat()
        except PermissionError as error:
            raise FileError(f"{name} cannot be opened. {advice_on_file(error)}") from error
        except OSError:
            return None
        return InputFile(name, path, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None

    def put(self, name: str, source: Path, tag: str) -> None:
        destination = self.resolve(name)
        destination.parent.mkdir(parents=True, exist_ok=True)
        partial = destination.with_name(f".{tag}.part")
        partial.unlink(missing_ok=True)
        try:
            with source.open("rb") as content, partial.open("xb") as file:
                if destination.is_file():
                    shutil.copymode(destination, partial)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(destination)
        finally:
            partial.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        self.resolve(name).unlink(missing_ok=True)

    def _names_in(self, parent: str) -> list[str]:
        try:
            return [entry.name for entry in self.resolve(parent).iterdir()]
        except OSError:
            return []

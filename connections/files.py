"""Files that a line may reach: those inside one folder, and no others."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from io import BufferedReader
from pathlib import Path, PurePosixPath

from collectorweb.declarations.wording import did_you_mean, listed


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


@dataclass(frozen=True)
class InputFile:
    """One version of a file. Reading it fails if it was replaced or written to since it was found."""

    name: str
    path: Path
    size: int
    modified_ns: int

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        """The file that an admin's setting names."""
        status = path.stat()
        return cls(path.name, path.resolve(), status.st_size, status.st_mtime_ns)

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
            raise FileError(f"{self.name} changed while it was read. Run the line again once the file is complete.")


@dataclass(frozen=True)
class Folder:
    root: Path

    def resolve(self, name: str) -> Path:
        """Where a name leads, symbolic links followed."""
        root = self.root.resolve()
        try:
            path = (root / name).resolve()
        except (ValueError, OSError, RuntimeError):
            raise FileError(f"{name!r} is not a usable file name.") from None
        if not path.is_relative_to(root):
            raise FileError(f"{name} is outside the folder that this line may use. Name a file inside it.")
        return path

    def find(self, pattern: str) -> list[InputFile]:
        """The files that a path names, in name order. `*` and `?` are wildcards, and at least one file must match."""
        self.resolve(pattern)
        names = [PurePosixPath()]
        for part in PurePosixPath(pattern).parts:
            names = [name / match for name in names for match in self._expand(name, part)]
        if found := [file for name in sorted(names) if (file := self._file(str(name)))]:
            return found
        parent = PurePosixPath(pattern).parent
        present = [str(parent / name) for name in self._expand(parent, "*")]
        hint = did_you_mean(pattern, present) or (f" The folder has {listed(present, 10)}." if present else "")
        raise FileError(f'There is no file "{pattern}".{hint} Add the file, or correct the path.')

    def _expand(self, parent: PurePosixPath, part: str) -> list[str]:
        if "*" not in part and "?" not in part:
            return [part]
        try:
            names = sorted(entry.name for entry in self.resolve(str(parent)).iterdir())
        except OSError:
            return []
        # Hidden files and Office's "~$" lock files lie beside real exports, and are never data.
        visible = (name for name in names if not name.startswith((".", "~$")))
        return [name for name in visible if fnmatchcase(name, part.replace("[", "[[]"))]

    def _file(self, name: str) -> InputFile | None:
        path = self.resolve(name)
        try:
            status = path.stat()
        except PermissionError as error:
            raise FileError(f"{name} cannot be opened. {advice_on_file(error)}") from error
        except OSError:
            return None
        return InputFile(name, path, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None

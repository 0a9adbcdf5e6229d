"""What the folders on servers share. A file is copied whole before it is read, so a reader never sees a part of one."""

import hashlib
import posixpath
from abc import abstractmethod
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from collectorweb.declarations.wording import counted
from connections.drivers.openpgp import key_report
from connections.errors import AccessError
from connections.files import (
    FileError,
    FileStore,
    InputFile,
    PgpKey,
    advice_on_file,
    changed_while_read,
    outside_the_folder,
)

BLOCK_BYTES = 2**20
MAX_ENTRIES = 200_000
"""In one folder's listing."""

Client = TypeVar("Client")


@dataclass(frozen=True)
class RemoteFile:
    store: "RemoteStore[Any]" = field(compare=False, repr=False)
    name: str
    size: int
    modified_ns: int = field(compare=False)
    version: str
    """Differs once the file was written again."""

    @property
    def place(self) -> str:
        return self.store.resolve(self.name)

    def fetch(self, scratch: Path) -> InputFile:
        """A run that names the same version twice copies it once."""
        copy = scratch / hashlib.sha256(repr((self.place, self.size, self.version)).encode()).hexdigest()
        if not copy.exists():
            partial = copy.with_suffix(".part")
            try:
                with partial.open("wb") as file, closing(self.store.content(self)) as blocks:
                    file.writelines(blocks)
                partial.replace(copy)
            except OSError as error:
                raise FileError(f"{self.name} cannot be copied to the data folder. {advice_on_file(error)}") from None
        return InputFile(self.name, copy, self.size, copy.stat().st_mtime_ns, self.place)


class RemoteStore(FileStore, Generic[Client]):
    """It connects for each call, or once for all those of a `session`."""

    def __init__(self, address: str, pgp: PgpKey) -> None:
        self.pgp = pgp
        self._address = address
        self._session: ExitStack | None = None
        self._connected: Client | None = None
        self._listings: dict[str, dict[str, RemoteFile | None]] = {}

    @abstractmethod
    def _connect(self) -> AbstractContextManager[Client]: ...

    @abstractmethod
    def _list(self, parent: str) -> Iterator[tuple[str, RemoteFile | None]]:
        """The names in a folder, each with its file if the listing tells enough."""

    @abstractmethod
    def _look_up(self, name: str) -> RemoteFile | None:
        """Asks the server how a file is now."""

    @abstractmethod
    def _read(self, file: RemoteFile) -> Generator[bytes, None, None]: ...

    @contextmanager
    def session(self) -> Iterator[None]:
        if self._session:
            yield
            return
        try:
            with ExitStack() as self._session:
                yield
        finally:
            self._session, self._connected, self._listings = None, None, {}

    def resolve(self, name: str) -> str:
        return posixpath.normpath(f"{self._address}/{relative(name)}")

    def file(self, name: str) -> RemoteFile | None:
        parent, last = posixpath.split(name)
        if listed := self._listings.get(parent or ".", {}).get(last):
            return listed
        with self.session():
            return self._look_up(name)

    def content(self, file: RemoteFile) -> Generator[bytes, None, None]:
        """Fails at the end, unless it gave all of that version, and the server still has it."""
        with self.session():
            size = 0
            with closing(self._read(file)) as blocks:
                for block in blocks:
                    size += len(block)
                    yield block
            if self._look_up(file.name) != file:
                raise changed_while_read(file.name)
            if size != file.size:
                raise AccessError(f"The server sent {size:,} of the {file.size:,} bytes of {file.name}. Run again.")

    def report(self) -> str:
        """For a test of the connection."""
        with self.session():
            files = sum(self._listings["."][name] is not None for name in self._names_in(".") if name[0] != ".")
        return f"The folder holds {counted(files, 'file')}.{key_report(self.pgp)}"

    @property
    def _client(self) -> Client:
        assert self._session
        if self._connected is None:
            self._connected = self._session.enter_context(self._connect())
        return self._connected

    def _names_in(self, parent: str) -> list[str]:
        if parent not in self._listings:
            entries: dict[str, RemoteFile | None] = {}
            for count, (name, file) in enumerate(self._list(parent), 1):
                if count > MAX_ENTRIES:
                    raise FileError(
                        f"The folder has more than {MAX_ENTRIES:,} entries, the limit for a listing. "
                        "Name the file without a wildcard, or move old files away."
                    )
                if name:
                    entries[name] = entries.get(name) or file
            self._listings[parent] = entries
        return list(self._listings[parent])


def relative(name: str) -> str:
    """A name as a plain path below the connection's folder, which itself is `.`."""
    path = posixpath.normpath(name)
    if path.startswith("/") or path.split("/")[0] == "..":
        raise outside_the_folder(name)
    # A server on Windows takes a backslash for a slash, and may take ".. " for "..".
    is_odd = path != "." and not all(part.strip(". ") for part in path.split("/"))
    if is_odd or "\\" in path or any(character < " " or "\ud800" <= character <= "\udfff" for character in path):
        raise FileError(f"{name!r} is not a usable file name. Put / between folders.")
    return path

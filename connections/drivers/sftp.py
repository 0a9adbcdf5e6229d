"""The files below one folder of an SFTP server."""

import posixpath
import stat
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

import paramiko

from connections.drivers.causes import LOST, quoted
from connections.drivers.remote import BLOCK_BYTES, RemoteFile, RemoteStore, relative
from connections.drivers.ssh import FAILURES, signed_in, within
from connections.errors import AccessError
from connections.files import FileError, changed_while_read, outside_the_folder
from connections.settings.files import SftpSettings


@dataclass(frozen=True)
class _Server:
    transport: paramiko.Transport
    sftp: paramiko.SFTPClient
    root: str
    """The connection's folder, with its links followed."""


class SftpStore(RemoteStore[_Server]):
    def __init__(self, settings: SftpSettings) -> None:
        # Only the server knows whether two logins see the same files.
        super().__init__(
            f"sftp:{settings.login}@{settings.host.lower()}:{settings.port}/{settings.path}", settings.pgp()
        )
        self._settings = settings

    def put(self, name: str, source: Path, tag: str) -> None:
        with self.session(), source.open("rb") as content:
            with self._asking(name, "written") as sftp:
                path = self._path(name, making_folders=True)
                old = _status(sftp, path)
                if old and not _is_file(old):
                    raise FileError(f"{name} is a folder, not a file. Correct the path.")
                partial = posixpath.join(posixpath.dirname(path), f".{tag}.part")
                _remove(sftp, partial)
            try:
                self._upload(name, content, partial, old)
                with self._asking(name, "written"):
                    _move(sftp, partial, path)
            except AccessError:
                with suppress(AccessError), self._asking(name, "written"):
                    _remove(sftp, partial)
                raise

    def remove(self, name: str) -> None:
        with self.session(), self._asking(name, "removed") as sftp, suppress(FileNotFoundError):
            sftp.remove(self._path(name))

    @contextmanager
    def _connect(self) -> Iterator[_Server]:
        with signed_in(self._settings) as transport:
            with within(self._settings.connect_timeout, transport):
                sftp = _start_sftp(transport)
                root = _root(sftp, self._settings.path)
            yield _Server(transport, sftp, root)

    def _list(self, parent: str) -> Iterator[tuple[str, RemoteFile | None]]:
        entries = []
        with self._asking("The folder" if parent == "." else parent, "listed") as sftp, suppress(FileNotFoundError):
            path = self._path(parent)
            if not _is_file(sftp.stat(path)):
                entries = sftp.listdir_attr(path)
        for entry in entries:
            is_plain = _is_file(entry) and entry.st_size is not None
            yield entry.filename, self._file(str(PurePosixPath(parent, entry.filename)), entry) if is_plain else None

    def _look_up(self, name: str) -> RemoteFile | None:
        with self._asking(name, "read") as sftp, suppress(FileNotFoundError):
            if _is_file(status := sftp.stat(self._path(name))):
                return self._file(name, status)
        return None

    def _file(self, name: str, status: paramiko.SFTPAttributes) -> RemoteFile:
        if status.st_size is None or status.st_mtime is None:
            raise FileError(f"The server does not tell the size and time of {name}, so a read cannot be checked.")
        return RemoteFile(self, name, status.st_size, status.st_mtime * 10**9, str(status.st_mtime))

    def _read(self, file: RemoteFile) -> Generator[bytes, None, None]:
        # SFTP's times are whole seconds, so a write in the same second as the last one would leave no trace.
        if 0 < (rest := file.modified_ns / 1e9 + 1 - time.time()) <= 1:
            time.sleep(rest)
        with self._asking(file.name, "read") as sftp:
            try:
                opened = sftp.open(self._path(file.name), "rb")
            except FileNotFoundError:
                raise changed_while_read(file.name) from None
        for start in range(0, file.size, BLOCK_BYTES):
            size = min(BLOCK_BYTES, file.size - start)
            with self._asking(file.name, "read"):
                [block] = opened.readv([(start, size)])
            yield block
            if len(block) < size:
                break
        with self._asking(file.name, "read"):
            opened.close()

    def _upload(self, name: str, content: IO[bytes], partial: str, old: paramiko.SFTPAttributes | None) -> None:
        with self._asking(name, "written") as sftp:
            file = sftp.open(partial, "wbx", bufsize=0)
            if old and old.st_mode:
                with suppress(OSError):  # Many servers have no permissions to set.
                    file.chmod(stat.S_IMODE(old.st_mode))
        while block := content.read(BLOCK_BYTES):
            with self._asking(name, "written"):
                # paramiko looks at the answers to pipelined writes only when one that is not pipelined follows.
                file.set_pipelined(True)
                file.write(block[:-1])
                file.set_pipelined(False)
                file.write(block[-1:])
        with self._asking(name, "written"):
            file.close()
            if (size := sftp.stat(partial).st_size) != content.tell():
                raise AccessError(f"The server kept {size} of the {content.tell()} bytes of {name}. Check its disk.")

    def _path(self, name: str, making_folders: bool = False) -> str:
        """Follows links, but none that leaves the root. One that leads nowhere may raise `FileNotFoundError`."""
        sftp, root = self._client.sftp, self._client.root
        path, parts = root, PurePosixPath(relative(name)).parts
        for depth, part in enumerate(parts, 1):
            path = posixpath.join(path, part)
            status = _status(sftp, path)
            if _is_link(status):
                path = sftp.normalize(path)
                # It is still a link if the server does not say where links lead.
                if not PurePosixPath(path).is_relative_to(root) or _is_link(_status(sftp, path)):
                    raise outside_the_folder(name)
            elif status is None and making_folders and depth < len(parts):
                sftp.mkdir(path)
        return path

    @contextmanager
    def _asking(self, name: str, verb: str) -> Iterator[paramiko.SFTPClient]:
        server = self._client
        try:
            with within(self._settings.timeout, server.transport):
                yield server.sftp
        except UnicodeDecodeError:
            raise AccessError(f"{name} cannot be {verb}: a name in it is not in UTF-8. Rename that file.") from None
        except FAILURES as error:
            if not isinstance(error, OSError) or server.sftp.sock.closed or not server.transport.is_active():
                advice = LOST
            elif isinstance(error, PermissionError):
                advice = "The login may not do that. Give it the right on the server."
            elif isinstance(error, FileNotFoundError):
                advice = "A part of its path is not a folder. Correct the path."
            else:
                advice = "The server refused. Check its disk, the login's quota, and that the file is not in use."
            raise AccessError(f"{name} cannot be {verb}. {advice}", quoted(error, "")) from None


def _start_sftp(transport: paramiko.Transport) -> paramiko.SFTPClient:
    try:
        channel = transport.open_session()
        channel.invoke_subsystem("sftp")
        return paramiko.SFTPClient(channel)
    except FAILURES as error:
        advice = "The server took the login, but did not start SFTP. Check that the account may use it."
        raise AccessError(advice, quoted(error, "")) from None


def _root(sftp: paramiko.SFTPClient, path: str) -> str:
    try:
        root = sftp.normalize(path or ".")
        if _is_file(sftp.stat(root)):
            raise NotADirectoryError("It is a file")
    except (*FAILURES, UnicodeError) as error:
        advice = f"The folder {path or 'of the login'} cannot be opened. Check the path, and the login's rights."
        raise AccessError(advice, quoted(error, "")) from None
    return root


def _move(sftp: paramiko.SFTPClient, partial: str, path: str) -> None:
    """SFTP's own rename replaces nothing. Without OpenSSH's, the old file steps aside, and returns on a failure."""
    with suppress(OSError):
        sftp.posix_rename(partial, path)
        return
    aside = f"{partial}.old"
    if replaces := _status(sftp, path) is not None:
        _remove(sftp, aside)
        sftp.rename(path, aside)
    try:
        sftp.rename(partial, path)
    except OSError:
        if replaces:
            sftp.rename(aside, path)
        raise
    with suppress(OSError):
        sftp.remove(aside)


def _status(sftp: paramiko.SFTPClient, path: str) -> paramiko.SFTPAttributes | None:
    try:
        return sftp.lstat(path)
    except FileNotFoundError:
        return None


def _remove(sftp: paramiko.SFTPClient, path: str) -> None:
    if _status(sftp, path):
        sftp.remove(path)


def _is_file(status: paramiko.SFTPAttributes) -> bool:
    return stat.S_ISREG(status.st_mode or 0)


def _is_link(status: paramiko.SFTPAttributes | None) -> bool:
    return status is not None and stat.S_ISLNK(status.st_mode or 0)

"""A line's own files: what people upload for its sources, and what its targets write beside them."""

import os
import stat
import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from collectorweb.errors import Refused
from connections.files import FileError, Folder
from lines.sensitive.guards import require_may_supply_files

# The web server takes requests of up to 1,024 MB.
MAX_UPLOAD_BYTES = 1000 << 20
MAX_NAME_BYTES = 200


class FileOwner(Protocol):
    """A line, or its draft's samples."""

    @property
    def id(self) -> str: ...

    @property
    def uploads(self) -> Path: ...


class NoSuchUpload(Refused):
    code = "not_found"


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    modified: datetime


def list_uploads(line: FileOwner) -> list[Upload]:
    """In name order, those in subfolders too."""
    names = sorted(path.relative_to(line.uploads).as_posix() for path in line.uploads.rglob("*"))
    return [upload for name in names if not _fault_in(name) and (upload := _upload(line.uploads / name, name))]


def store_upload(line: FileOwner, name: str, chunks: Iterable[bytes]) -> Upload:
    """Adds or replaces a file. A run sees the old one or the whole new one, and a failure leaves the old."""
    require_may_supply_files(line.id)
    # macOS sends "é" as two characters, and a line's author types it as one.
    name = unicodedata.normalize("NFC", name)
    path = _resolve(line, name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".upload-", dir=path.parent) as folder:
            staged = Path(folder) / ".part"
            write_limited(staged, name, chunks)
            status = staged.stat()
            staged.replace(path)
    except OSError as error:
        raise Refused(f"{name} could not be stored: {error.strerror}. The line's files are as they were.") from None
    return _upload_from_stat(name, status)


def copy_upload(origin: FileOwner, name: str, target: FileOwner) -> None:
    with upload_path(origin, name).open("rb") as file:
        store_upload(target, name, iter(partial(file.read, 1 << 20), b""))


def write_limited(path: Path, name: str, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        for chunk in chunks:
            if file.tell() + len(chunk) > MAX_UPLOAD_BYTES:
                raise Refused(
                    f"{name} is over the limit of {MAX_UPLOAD_BYTES >> 20:,} MB for an upload. "
                    "Read it through a Folder connection instead."
                )
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())


def upload_path(line: FileOwner, name: str) -> Path:
    path = _resolve(line, name)
    if not path.is_file():
        raise NoSuchUpload(f'The line "{line.id}" has no file "{name}".')
    return path


def delete_upload(line: FileOwner, name: str) -> None:
    upload_path(line, name).unlink(missing_ok=True)


def require_safe_name(name: str) -> None:
    if fault := _fault_in(name):
        raise Refused(f"{name[:MAX_NAME_BYTES]!r} cannot be a file's name: {fault}. Rename the file.")


def _resolve(line: FileOwner, name: str) -> Path:
    require_safe_name(name)
    try:
        return Folder(line.uploads).resolve(name)
    except FileError as error:
        raise Refused(str(error)) from None


def _fault_in(name: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs") or character in "\\*?" for character in name):
        return "it holds *, ?, \\ or a control character"
    if len(name.encode()) > MAX_NAME_BYTES:
        return f"it is longer than {MAX_NAME_BYTES} bytes"
    if not all(name.split("/")):
        return "it is empty, or starts or ends with /"
    if any(part.startswith((".", "~$")) for part in name.split("/")):
        return "a name that starts with . or ~$ is that of a hidden file or a lock file"
    return ""


def _upload(path: Path, name: str) -> Upload | None:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    return _upload_from_stat(name, status) if stat.S_ISREG(status.st_mode) else None


def _upload_from_stat(name: str, status: os.stat_result) -> Upload:
    return Upload(name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))

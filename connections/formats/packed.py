"""What a file holds: itself, or what gzip or a ZIP archive has packed."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO

from collectorweb.declarations.wording import listed
from connections.formats.records import FormatError, Opener
from connections.formats.signatures import GZIP, refuse_html

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_EXPANSION = 200
"""How many times its own size a file may unpack to, once that is more than `ALWAYS_UNPACKED_BYTES`."""
ALWAYS_UNPACKED_BYTES = 100 * 2**20

_ENCRYPTED = 1
_DAMAGE = (EOFError, NotImplementedError, OSError, UnicodeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Content:
    name: str
    """The file's name, followed by the member's for an archive, as in `export.zip/staff.csv`."""
    open: Opener
    size: int
    """In bytes, unpacked. For gzip it is what the file claims, which may be too little."""
    is_packed: bool = False
    member: str = ""
    modified: tuple[int, ...] = ()
    """When a member was last modified, from the year down to the second."""


def is_archive(name: str) -> bool:
    """Only the name tells, as most workbooks are ZIP files too."""
    return name.lower().endswith((".zip", ".zip.pgp", ".zip.gpg", ".zip.asc"))


def unpacking_limit(size: int) -> int:
    return min(MAX_UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * size))


def contents(name: str, opener: Opener, member: str = "") -> list[Content]:
    """The file itself, or in name order the members of an archive that match `member`, of which there must be one."""
    with opener() as file:
        is_gzip = file.read(len(GZIP)) == GZIP
        size = file.seek(0, io.SEEK_END)
        limit = unpacking_limit(size)
        if is_gzip:
            file.seek(max(size - 4, 0))
            claimed = int.from_bytes(file.read(), "little")
            return [Content(name, partial(_open_gzip, opener, limit, claimed > limit), claimed, is_packed=True)]
        if not is_archive(name):
            return [Content(name, opener, size)]
        refuse_html(opener)
        with _unpacking(), zipfile.ZipFile(file) as archive:
            members = _matching(archive.infolist(), member)
    if sum(each.file_size for each in members) > limit:
        raise _too_large(limit)
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise FormatError("The archive is protected by a password. Pack it without one.")
    return [
        Content(
            f"{name}/{each.filename}",
            partial(_open_member, opener, each, limit),
            each.file_size,
            is_packed=True,
            member=each.filename,
            modified=each.date_time,
        )
        for each in members
    ]


def only_content(name: str, opener: Opener, member: str = "") -> Content:
    first, *others = contents(name, opener, member)
    if others:
        names = listed(each.member for each in (first, *others))
        raise FormatError(f"The archive has several files to read: {names}. Name one in `member`.")
    return first


def _matching(entries: list[zipfile.ZipInfo], pattern: str) -> list[zipfile.ZipInfo]:
    # Windows PowerShell writes backslashes, and macOS adds hidden twins.
    paths = {entry: PurePosixPath(entry.filename.replace("\\", "/")) for entry in entries}
    files = {
        entry: path
        for entry, path in sorted(paths.items(), key=lambda pair: pair[1])
        if not entry.filename.endswith(("/", "\\")) and not path.name.startswith((".", "~$"))
    }
    if not files:
        raise FormatError("The archive is empty. Check that its export worked.")
    wanted = (pattern or "*").replace("\\", "/").replace("[", "[[]").lower()
    found = [entry for entry, path in files.items() if fnmatchcase(str(path).lower(), wanted)]
    found = found or [entry for entry, path in files.items() if fnmatchcase(path.name.lower(), wanted)]
    if not found:
        raise FormatError(f'The archive has no "{pattern}". Set `member` to one of {listed(map(str, files.values()))}.')
    return found


@contextmanager
def _open_gzip(opener: Opener, limit: int, claims_too_much: bool) -> Iterator[BinaryIO]:
    with opener() as file, gzip.GzipFile(fileobj=file) as stream, _Unpacked.buffered(stream, limit) as unpacked:
        if claims_too_much:
            # A file that was cut short ends in any four bytes, so only unpacking tells which fault it has.
            while unpacked.read(2**20):
                pass
            unpacked.seek(0)
        yield unpacked


@contextmanager
def _open_member(opener: Opener, member: zipfile.ZipInfo, limit: int) -> Iterator[BinaryIO]:
    # Python unpacks bzip2 and LZMA without a bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FormatError("The archive is packed by an unusual method. Pack it with Deflate, or with gzip.")
    with opener() as file:
        with _unpacking():
            archive = zipfile.ZipFile(file)
            stream = archive.open(member)
        with archive, stream, _Unpacked.buffered(stream, limit) as unpacked:
            yield unpacked


class _Unpacked(io.RawIOBase):
    """Raises `FormatError` for damage, and past `limit` bytes."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, limit: int) -> None:
        self._stream = stream
        self._limit = limit

    @classmethod
    def buffered(cls, stream: IO[bytes] | gzip.GzipFile, limit: int) -> BinaryIO:
        return io.BufferedReader(cls(stream, limit), 2**16)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self._take(2**20):
            pass
        with _unpacking():
            return self._stream.seek(min(offset + (self._stream.tell() if whence else 0), self._limit + 1))

    def _take(self, count: int) -> bytes:
        with _unpacking():
            data = self._stream.read(count)
        if self._stream.tell() > self._limit:
            raise _too_large(self._limit)
        return data


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise FormatError("The file cannot be unpacked: it is damaged or cut short. Export it again in full.") from None


def _too_large(limit: int) -> FormatError:
    return FormatError(
        f"The file unpacks to more than {limit >> 20:,} MB, the limit for one of its size. Unpack it, and read that."
    )

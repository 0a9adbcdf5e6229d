"""The ZIP archive of parts that an .xlsx, .xlsb or .ods file is, read as a stream and within limits."""

import io
import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, NamedTuple, TypeVar
from xml.parsers import expat

from collectorweb.overlap import in_parallel
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_NESTING, FormatError, Opener
from connections.formats.workbooks.sheets import DAMAGED, PROTECTED

MAX_SHEET_BYTES = 2 * 2**30
MAX_STRINGS_BYTES = 256 * 2**20
MAX_PART_BYTES = 32 * 2**20
MAX_EXPANSION = 200
"""How many times the size of the file a part may be, once it is over `MAX_PART_BYTES`."""
_CHUNK_BYTES = 2**16
_FIRST_PIECE_BYTES = 2**15
_PIECE_BYTES = 2**21
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    expat.ExpatError,
    EOFError,
    NotImplementedError,
    LookupError,
    ValueError,
)

Found = TypeVar("Found")


class Handler:
    """Is told of each element of a part, without its namespace. `text` is what came since the last tag."""

    plain: frozenset[str] = frozenset()
    """Frequent elements whose start it need not be told of, which saves time."""

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        pass

    def end(self, name: str, text: str) -> None:
        pass


class Relation(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive = archive
        self._size = size
        self._parts = {part_key(info.filename): info for info in archive.infolist()}

    def __contains__(self, part: str) -> bool:
        return part_key(part) in self._parts

    @property
    def names(self) -> list[str]:
        return [info.filename for info in self._parts.values() if not info.is_dir()]

    def main_part(self) -> str:
        """The part at which an Office document starts, or "" for any other archive."""
        return next((part for kind, part in self.relations("").values() if kind == "officeDocument"), "")

    def relations(self, part: str) -> dict[str, Relation]:
        """The parts that one refers to, by id."""
        if relations_part(part) not in self:
            return {}
        return {found["Id"]: relation(part, found) for _, found in self.elements(relations_part(part), "Relationship")}

    def elements(self, part: str, *names: str, limit: int = MAX_PART_BYTES) -> list[tuple[str, dict[str, str]]]:
        """The elements of a part that have one of these names, with their attributes."""
        collector = _Collector(names)
        self.parse_whole(part, collector, limit)
        return collector.found

    def parse_whole(self, part: str, handler: Handler, limit: int) -> None:
        for _ in self.parse(part, handler, limit):
            pass

    def open(self, part: str, limit: int) -> IO[bytes]:
        """Opens a part that unpacks to at most `limit` bytes."""
        info = self._parts[part_key(part)]
        if info.flag_bits & 1:
            raise FormatError(PROTECTED)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("no spreadsheet packs a part in this way")
        # zipfile never unpacks more than the stated size, so that can be trusted as a bound.
        limit = min(limit, max(MAX_PART_BYTES, MAX_EXPANSION * self._size))
        if info.file_size > limit:
            raise FormatError(
                f"A part of the workbook unpacks to {info.file_size // 2**20:,} MB, over the limit of "
                f"{limit // 2**20:,} MB for this file. Save the sheet as CSV."
            )
        return self._archive.open(info)

    def parse(self, part: str, handler: Handler, limit: int) -> Iterator[None]:
        """Feeds a part to a handler, pausing after each piece."""
        parser = Parser(handler)
        with self.open(part, limit) as file:
            while data := file.read(_CHUNK_BYTES):
                parser.feed(data)
                yield
        parser.finish()
        yield

    def skim(
        self,
        part: str,
        handler: Handler,
        limit: int,
        item: bytes,
        depth: int,
        shortcut: Callable[[bytes], Found | None],
    ) -> Iterator[Found | None]:
        """Like `parse`, for a part that has many elements `item` within `depth` others.

        Each piece is offered to the `shortcut`, in any thread. If that makes something of a piece that starts between
        two such elements, this is given, and the handler is told nothing.
        """
        parser = Parser(handler)
        with self.open(part, limit) as file:
            for piece, found in in_parallel(lambda piece: (piece, shortcut(piece)), _pieces(file, item)):
                if found is not None and parser.is_between_elements(depth):
                    yield found
                    continue
                for start in range(0, len(piece), _CHUNK_BYTES):
                    parser.feed(piece[start : start + _CHUNK_BYTES])
                    yield None
        parser.finish()
        yield None


def _pieces(file: IO[bytes], item: bytes) -> Iterator[bytes]:
    """Cuts a file after an element `item` where it can. The first pieces are small, since a header is among them."""
    up_to_last = re.compile(rb".*</(?:\w{1,20}:)?%b>" % item, re.DOTALL)
    size, rest = _FIRST_PIECE_BYTES, b""
    while data := file.read(size):
        cut = found.end() if (found := up_to_last.match(data)) else len(data)
        yield rest + data[:cut]
        size, rest = min(2 * size, _PIECE_BYTES), data[cut:]
    if rest:
        yield rest


@contextmanager
def open_package(opener: Opener) -> Iterator[Package]:
    """Opens a workbook. Within the block, a missing or senseless piece of it becomes a `FormatError`."""
    with opener() as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield Package(archive, file.seek(0, io.SEEK_END))
        except _DAMAGE as error:
            raise FormatError(DAMAGED) from error


def part_key(part: str) -> str:
    """One spelling of a part's name."""
    return part.replace("\\", "/").lstrip("/").lower()


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relation(part: str, attributes: Mapping[str, str]) -> Relation:
    """What a `Relationship` element of a part refers to."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(part), attributes["Target"]))
    return Relation(posixpath.basename(attributes["Type"]), target)


def without_prefixes(attributes: Mapping[str, str]) -> dict[str, str]:
    return {key.rpartition(":")[2]: value for key, value in attributes.items()}


class Parser:
    """Tells a handler of the XML that it is fed, within limits."""

    def __init__(self, handler: Handler) -> None:
        text, depth, plain = "", 0, handler.plain

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal text, depth
            if depth >= MAX_NESTING:
                raise ValueError("elements are nested too deeply")
            if name not in plain:
                handler.start(name.rpartition(":")[2] if ":" in name else name, attributes, text)
            text, depth = "", depth + 1

        def characters(data: str) -> None:
            nonlocal text
            text += data
            if len(text) > MAX_CELL_CHARACTERS:
                raise FormatError(f"A cell is longer than {MAX_CELL_CHARACTERS:,} characters. Shorten it.")

        def end(name: str) -> None:
            nonlocal text, depth
            handler.end(name.rpartition(":")[2] if ":" in name else name, text)
            text, depth = "", depth - 1

        self._place: Callable[[], tuple[str, int]] = lambda: (text, depth)
        self._fed = 0
        self._is_utf8 = True
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.buffer_size = _CHUNK_BYTES
        parser.StartElementHandler = start
        parser.CharacterDataHandler = characters
        parser.EndElementHandler = end
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.XmlDeclHandler = self._declared

    def feed(self, data: bytes) -> None:
        # XML holds no NUL, so this is half of a character in UTF-16.
        self._is_utf8 &= bool(self._fed) or b"\0" not in data
        self._expat.Parse(data, False)
        self._fed += len(data)
        if self._fed - self._expat.CurrentByteIndex > MAX_CELL_CHARACTERS:
            raise ValueError("a tag never ends")

    def finish(self) -> None:
        self._expat.Parse(b"", True)

    def is_between_elements(self, depth: int) -> bool:
        """Whether UTF-8 was fed up to the end of a tag, and so not into a comment or CDATA, at this depth."""
        return self._is_utf8 and self._expat.CurrentByteIndex == self._fed and self._place() == ("", depth)

    def _declared(self, version: str, encoding: str | None, standalone: int) -> None:
        self._is_utf8 &= (encoding or "utf-8").lower() == "utf-8"


def _refuse_doctype(*_: object) -> None:
    raise FormatError("The workbook declares an XML document type, which Excel never does. Save it from Excel.")


class _Collector(Handler):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self.found: list[tuple[str, dict[str, str]]] = []

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if name in self._names:
            self.found.append((name, without_prefixes(attributes)))

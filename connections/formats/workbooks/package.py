"""The ZIP archive of parts that an .xlsx, .xlsb or .ods file is, read as a stream and within limits."""

import io
import posixpath
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, NamedTuple
from xml.parsers import expat

from connections.formats.records import MAX_CELL_CHARACTERS, MAX_NESTING, FormatError, Opener
from connections.formats.workbooks.sheets import DAMAGED, PROTECTED

MAX_SHEET_BYTES = 2 * 2**30
MAX_STRINGS_BYTES = 256 * 2**20
MAX_PART_BYTES = 32 * 2**20
MAX_EXPANSION = 200
"""How many times the size of the file a part may be, once it is over `MAX_PART_BYTES`."""
_CHUNK_BYTES = 2**16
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
        parser = _parser(handler)
        with self.open(part, limit) as file:
            while data := file.read(_CHUNK_BYTES):
                parser.Parse(data, False)
                if file.tell() - parser.CurrentByteIndex > MAX_CELL_CHARACTERS:
                    raise ValueError("a tag never ends")
                yield
        parser.Parse(b"", True)
        yield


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


def _parser(handler: Handler) -> "expat.XMLParserType":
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

    def refuse_doctype(*_: object) -> None:
        raise FormatError("The workbook declares an XML document type, which Excel never does. Save it from Excel.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.buffer_size = _CHUNK_BYTES
    parser.StartElementHandler = start
    parser.CharacterDataHandler = characters
    parser.EndElementHandler = end
    parser.StartDoctypeDeclHandler = refuse_doctype
    return parser


class _Collector(Handler):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self.found: list[tuple[str, dict[str, str]]] = []

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if name in self._names:
            self.found.append((name, without_prefixes(attributes)))

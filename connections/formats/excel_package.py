"""The ZIP archive of XML parts that an .xlsx file is, read as a stream and within limits."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

from connections.formats.records import MAX_CELL_CHARACTERS, MAX_NESTING, FormatError, Opener

MAX_SHEET_BYTES = 2 * 2**30
MAX_STRINGS_BYTES = 256 * 2**20
MAX_PART_BYTES = 32 * 2**20
MAX_EXPANSION = 200
"""How many times the size of the file a part may be, once it is over `MAX_PART_BYTES`."""
_CHUNK_BYTES = 2**16
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_NOT_XLSX = "This is not an .xlsx workbook. Save it as one from Excel, or use a source that suits its format."
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, expat.ExpatError, NotImplementedError, LookupError, ValueError)


class Handler:
    """Is told of each element of a part, without its namespace. `text` is what came since the last tag."""

    def start(self, name: str, attributes: dict[str, str]) -> None:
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
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in archive.infolist()}

    def workbook(self) -> str:
        """The name of the main part."""
        relations = self.relations("").values() if "_rels/.rels" in self._parts else ()
        for kind, part in relations:
            if kind == "officeDocument" and part.endswith(".xml"):
                return part
        raise FormatError(_NOT_XLSX)

    def relations(self, part: str) -> dict[str, Relation]:
        """The parts that one refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            found["Id"]: Relation(
                posixpath.basename(found["Type"]), posixpath.normpath(posixpath.join(folder, found["Target"]))
            )
            for _, found in self.elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        }

    def elements(self, part: str, *names: str) -> list[tuple[str, dict[str, str]]]:
        """The elements of a small part that have one of these names, with their attributes."""
        collector = _Collector(names)
        for _ in self.parse(part, collector, MAX_PART_BYTES):
            pass
        return collector.found

    def parse(self, part: str, handler: Handler, limit: int) -> Iterator[None]:
        """Feeds a part to a handler, pausing after each piece."""
        info = self._parts[part.lstrip("/").lower()]
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FormatError(_NOT_XLSX)
        # zipfile never unpacks more than the stated size, so that can be trusted as a bound.
        limit = min(limit, max(MAX_PART_BYTES, MAX_EXPANSION * self._size))
        if info.file_size > limit:
            raise FormatError(
                f"A part of the workbook unpacks to {info.file_size // 2**20:,} MB, over the limit of "
                f"{limit // 2**20:,} MB for this file. Save the sheet as CSV."
            )
        parser = _parser(handler)
        with self._archive.open(info) as file:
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
        _check_signature(file)
        try:
            with zipfile.ZipFile(file) as archive:
                yield Package(archive, file.seek(0, io.SEEK_END))
        except _DAMAGE as error:
            raise FormatError("The workbook is damaged or was cut short. Copy it or save it again.") from error


def _check_signature(file: BinaryIO) -> None:
    start = file.read(4)
    if not start:
        raise FormatError("The file is empty. Copy it or save it again.")
    if start == _OLE_SIGNATURE:
        raise FormatError(
            "This is an old .xls workbook, or one protected by a password. Save it as .xlsx with no password."
        )
    if not start.startswith(b"PK"):
        raise FormatError(_NOT_XLSX)


def _parser(handler: Handler) -> "expat.XMLParserType":
    text, depth = "", 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal text, depth
        text, depth = "", depth + 1
        if depth > MAX_NESTING:
            raise ValueError("elements are nested too deeply")
        handler.start(name.rpartition(":")[2] if ":" in name else name, attributes)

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

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name in self._names:
            self.found.append((name, {key.rpartition(":")[2]: value for key, value in attributes.items()}))

"""XML documents, read one record at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from connections.formats import nested, sparse
from connections.formats.decoding import END_OF_FILE, open_text, wrong_encoding
from connections.formats.nodes import Parts
from connections.formats.pages import Page, is_paging_field
from connections.formats.record_blocks import Parsed, RecordBlock, in_blocks
from connections.formats.records import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_NESTING,
    FormatError,
    Opener,
)
from connections.formats.signatures import refuse_html
from connections.formats.xml_path import RecordFinder, check_record_path

__all__ = ["XmlReader", "check_record_path"]

_Element: TypeAlias = etree._Element

_CHUNK = 1 << 16
_LAST_KNOWN_LINE = 65_534
_SPACE = " \t\r\n"
_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_NIL = _XSI + "nil"
_NOT_DATA = frozenset({_NIL, _XSI + "schemaLocation", _XSI + "noNamespaceSchemaLocation"})


class XmlReader(nested.NestedReader):
    """Reads each element at `record_path`, with its attributes and descendants flattened."""

    unit = "line"

    def __init__(self, opener: Opener, *, record_path: str = "", encoding: str = "", spill: Path | None = None) -> None:
        try:
            check_record_path(record_path)
        except ValueError as error:
            raise FormatError(f"{error} Correct `record_path`.") from None
        self._opener = opener
        self._record_path = record_path
        self._encoding = encoding
        if not record_path:
            refuse_html(opener, fragments=False)
        try:
            super().__init__("/", spill)
        except FormatError:
            refuse_html(opener, fragments=False)
            raise

    def _blocks(self) -> Iterator[RecordBlock]:
        return in_blocks(self._parsed())

    def _parsed(self) -> Iterator[Parsed]:
        # Do not add collect_ids=False: it makes libxml2 read an external DTD, whatever load_dtd says.
        parser = etree.XMLPullParser(
            events=("start",),
            encoding="utf-8" if self._encoding else None,
            resolve_entities="internal",  # type: ignore[arg-type]
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        document = _Document(self._record_path)
        try:
            yield from document.read(parser, self._lines())
        except etree.XMLSyntaxError as error:
            raise _explained(error, self._encoding, document.is_all_read) from None
        document.finder.finish()
        self.pages = [document.page]

    def _lines(self) -> Iterator[bytes]:
        if self._encoding:
            with open_text(self._opener, self._encoding) as text:
                yield from map(str.encode, text.lines(_CHUNK))
        else:
            # The parser follows the byte-order mark and the declaration.
            with self._opener() as file:
                for piece, following in pairwise(chain(iter(partial(file.readline, _CHUNK), b""), [b""])):
                    yield piece if following else piece.rstrip(END_OF_FILE.encode())


class _Document:
    """Picks the records out of the parser's events, and lets go of what has been read."""

    def __init__(self, record_path: str) -> None:
        self.finder = RecordFinder(record_path)
        self.page = Page()
        self.is_all_read = False
        self._line = 1
        self._open: list[_Element] = []
        """The elements from the root down that have not ended, as far as a record."""
        self._records: dict[_Element, int] = {}
        """The last of those if it is a record, and the records within it, with their lines."""
        self._inner: list[_Element] = []
        """Its elements that are not yet counted. While they are held, lxml need not make their objects again."""
        self._bytes = 0
        self._values = 0

    def read(self, parser: Any, pieces: Iterable[bytes]) -> Iterator[Parsed]:
        """An element has ended when one starts that is not within it, which saves half of the events."""
        events = parser.read_events()
        records, inner, may_nest = self._records, self._inner, self.finder.records_may_nest
        small = min(sparse.MAX_RECORD_CHARACTERS, sparse.MAX_RECORD_VALUES)
        for piece in chain(filter(None, pieces), [b""]):
            if piece:
                parser.feed(piece)
            else:
                self.is_all_read = True
                parser.close()
            self._bytes += len(piece)
            after_record = self._after_record()
            for _, element in events:
                if element is after_record or not records:
                    yield from self._end_up_to(element.getparent())
                    self._start(element)
                    after_record = self._after_record()
                else:
                    inner.append(element)
                    if may_nest and self.finder.may_be_record(_local(element.tag)):
                        self._start_within_record(element)
            if self._bytes > small:
                self._check_size()
            self._line += piece.endswith(b"\n")
        yield from self._end_up_to(None)

    def _after_record(self) -> _Element | None:
        """The first element after the open record, if the parser has come that far."""
        for element in reversed(self._open):
            if (following := element.getnext()) is not None:
                return following
        return None

    def _check_size(self) -> None:
        self._values += sum(1 + len(element.attrib) for element in self._inner)
        self._inner.clear()
        if self._bytes > sparse.MAX_RECORD_CHARACTERS or self._values > sparse.MAX_RECORD_VALUES:
            raise sparse.record_too_large(next(iter(self._records.values()), self._line))

    def _end_up_to(self, parent: _Element | None) -> list[Parsed]:
        """Gives the records among the elements that end."""
        found: list[Parsed] = []
        while self._open and self._open[-1] is not parent:
            element = self._open.pop()
            self.finder.leave()
            if self._records:
                found = [(line, self._record(record, line), self._bytes) for record, line in self._records.items()]
                self.page.list_path = self.page.list_path or _path(element)
                self.page.records += len(found)
                self._records.clear()
                self._inner.clear()
            else:
                self._note_paging(element)
            self._bytes = self._values = 0
            _discard(element)
        return found

    def _note_paging(self, element: _Element) -> None:
        attributes = {_local(str(name)): value for name, value in element.items()}
        if "rel" in attributes or any(map(is_paging_field, (_local(element.tag), *attributes))):
            path = _path(element)
            self.page.note(path, (element.text or "").strip())
            self.page.note_link(path, attributes)
            for name, value in attributes.items():
                self.page.note((*path, name), value)

    def _start(self, element: _Element) -> None:
        if not self._open:
            _check_entities(element)
        elif len(self._open) >= MAX_NESTING:
            raise sparse.nested_too_deeply(self._line)
        if (attributes := len(element.attrib)) > MAX_COLUMNS:
            raise sparse.too_many_names(self._line)
        self._open.append(element)
        if self.finder.enter(_local(element.tag), attributes > 0):
            self._records[element] = _line_of(element, self._line)

    def _start_within_record(self, element: _Element) -> None:
        if self.finder.has_record_at(_path(element)[len(self._open) :]):
            self._records[element] = _line_of(element, self._line)

    def _record(self, element: _Element, line: int) -> Parts:
        depth = len(self._open) if len(self._records) == 1 else len(_path(element)) - 1
        text, parts = self._content(element, line, depth)
        if not text:
            return parts
        if (name := _local(element.tag)) in parts:
            raise _named_twice(name, element, line)
        return {name: text, **parts}

    def _content(self, element: _Element, line: int, depth: int) -> tuple[str, Parts]:
        """An element's own text, and its attributes and children."""
        text = (element.text or "").strip(_SPACE)
        attributes: Parts = {}
        if element.keys():
            attributes = _attributes(element, line)
            if element.get(_NIL, "").strip() in ("true", "1"):
                return "", attributes
        if depth + 1 >= MAX_NESTING and len(element):
            raise sparse.nested_too_deeply(_line_of(element[0], line))
        parts: dict[str | None, Any] = {**attributes}
        is_mixed, has_records = False, len(self._records) > 1
        for child in element:
            if text or ((tail := child.tail) and tail.strip(_SPACE)):
                is_mixed = True
            if has_records and child in self._records:
                continue
            node: Any
            if len(child) or child.keys():
                own_text, node = self._content(child, line, depth + 1)
                node[None] = own_text
            else:
                node = (child.text or "").strip(_SPACE)
            if (name := _local(child.tag)) not in parts:
                parts[name] = node
            elif name in attributes:
                raise _named_twice(name, element, line)
            elif isinstance(parts[name], list):
                parts[name].append(node)
            else:
                parts[name] = [parts[name], node]
        if is_mixed:
            text = etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip(_SPACE)
        return text, parts


def _line_of(element: _Element, otherwise: int) -> int:
    # libxml2 keeps an element's line in 16 bits, which is why the parser is fed line by line.
    known: Any = element.sourceline
    return known if known and known <= _LAST_KNOWN_LINE else otherwise


def _attributes(element: _Element, line: int) -> Parts:
    if len(element.attrib) > MAX_COLUMNS:
        raise sparse.too_many_names(_line_of(element, line))
    parts: Parts = {}
    for qualified, value in element.items():
        if qualified not in _NOT_DATA:
            name = _local(str(qualified))
            if name in parts:
                raise _named_twice(name, element, line)
            parts[name] = str(value).strip(_SPACE)
    return parts


@lru_cache(MAX_COLUMNS)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _path(element: _Element) -> tuple[str, ...]:
    return tuple(_local(each.tag) for each in (element, *element.iterancestors()))[::-1]


def _discard(element: _Element) -> None:
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    if (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]


def _check_entities(root: _Element) -> None:
    # The parser reports an entity's elements on its first use only, so records in one would go missing.
    dtd: Any = root.getroottree().docinfo.internalDTD
    for entity in dtd.iterentities() if dtd is not None else ():
        if "<" in (entity.content or ""):
            raise FormatError(f'The entity "{entity.name}" holds elements. Export the file with its entities expanded.')


def _named_twice(name: str, element: _Element, line: int) -> FormatError:
    return FormatError(
        f'Two different parts of <{_local(element.tag)}> would both be read as "{name}". '
        "Rename one of them in the export.",
        line,
    )


def _explained(error: Any, encoding: str, is_all_read: bool) -> FormatError:
    line = error.lineno or None
    cause = str(error.msg).split(", line ")[0].strip().rstrip(".")[:200]
    codes: Any = etree.ErrorTypes
    if "encoding" in cause.lower() or "Char 0x0 " in cause:
        return wrong_encoding(encoding or "that it declares (utf-8 if it declares none)", line)
    if error.code in (codes.ERR_UNDECLARED_ENTITY, codes.WAR_UNDECLARED_ENTITY, codes.ERR_ENTITY_IS_EXTERNAL):
        return FormatError(
            f"{cause}: external entities and DTDs are never read. Export the file with its entities expanded.", line
        )
    if "amplification" in cause or "entity nesting" in cause or error.code == codes.ERR_ENTITY_LOOP:
        return FormatError("An entity expands to too much text. Export the file with its entities expanded.", line)
    if "depth" in cause and "XML_PARSE_HUGE" in str(error.msg):
        return sparse.nested_too_deeply(line)
    if "XML_PARSE_HUGE" in str(error.msg):
        return FormatError(f"A value is longer than {MAX_CELL_CHARACTERS:,} bytes. Leave it out of the export.", line)
    if is_all_read:
        return FormatError(f"The file is empty or ends early ({cause}). Export it again in full.", line)
    return FormatError(f"The file is not well-formed XML ({cause}). Fix it, or export it again.", line)

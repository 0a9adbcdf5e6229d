"""XML documents, read one record at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from connections.formats import nested, sparse
from connections.formats.decoding import END_OF_FILE, open_text, wrong_encoding
from connections.formats.nodes import Node, Parts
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
_LINE_FEED = ord("\n")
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
            events=("start", "end"),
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
        self._outermost: _Element | None = None
        self._records: dict[_Element, int] = {}
        self._bytes = 0
        self._started: list[_Element] = []
        """While they are held, lxml need not make the objects for a record's elements again."""

    def read(self, parser: Any, pieces: Iterable[bytes]) -> Iterator[Parsed]:
        """Most elements stand within a record, so they pass through this loop without a call."""
        events = parser.read_events()
        depth = values = 0
        nests = self.finder.records_may_nest
        for piece in chain(pieces, [None]):
            if piece is None:
                self.is_all_read = True
                parser.close()
            else:
                parser.feed(piece)
                self._bytes += len(piece)
            outermost = self._outermost
            for event, element in events:
                if event == "start":
                    attributes = len(element.attrib)
                    if depth >= MAX_NESTING:
                        raise sparse.nested_too_deeply(self._line)
                    if attributes > MAX_COLUMNS:
                        raise sparse.too_many_names(self._line)
                    self._started.append(element)
                    depth += 1
                    values += 1 + attributes
                    if outermost is None or nests:
                        self._start(element, attributes > 0)
                        outermost = self._outermost
                    continue
                depth -= 1
                if outermost is None or element is outermost:
                    yield from self._end(element)
                    outermost, values = None, 0
                elif nests:
                    self.finder.leave()
            if self._bytes > sparse.MAX_RECORD_CHARACTERS or values > sparse.MAX_RECORD_VALUES:
                raise sparse.record_too_large(next(iter(self._records.values()), self._line))
            if piece and piece[-1] == _LINE_FEED:
                self._line += 1

    def _end(self, element: _Element) -> Iterator[Parsed]:
        """Takes an element that stands in no record."""
        self.finder.leave()
        if self._records:
            for record, line in self._records.items():
                yield line, self._record(record, line), self._bytes
            self.page.list_path = self.page.list_path or _path(element)
            self.page.records += len(self._records)
            self._outermost, self._records = None, {}
        else:
            self._note_paging(element)
        self._bytes = 0
        self._started.clear()
        _discard(element)

    def _note_paging(self, element: _Element) -> None:
        attributes = {_local(str(name)): value for name, value in element.items()}
        if "rel" in attributes or any(map(is_paging_field, (_local(element.tag), *attributes))):
            path = _path(element)
            self.page.note(path, (element.text or "").strip())
            self.page.note_link(path, attributes)
            for name, value in attributes.items():
                self.page.note((*path, name), value)

    def _start(self, element: _Element, has_attributes: bool) -> None:
        if not self.finder.depth:
            _check_entities(element)
        if self.finder.enter(_local(element.tag), has_attributes):
            # libxml2 keeps an element's line in 16 bits, which is why the parser is fed line by line.
            known: Any = element.sourceline
            self._records[element] = known if known and known <= _LAST_KNOWN_LINE else self._line
            if self._outermost is None:
                self._outermost = element

    def _record(self, element: _Element, line: int) -> Parts:
        node = self._node(element, line)
        parts: Parts = node if isinstance(node, dict) else {None: node}
        if text := parts.pop(None, None):
            name = _local(element.tag)
            if name in parts:
                raise _named_twice(name, element, line)
            return {name: text, **parts}
        return parts

    def _node(self, element: _Element, line: int) -> Node:
        text = (element.text or "").strip(_SPACE)
        attributes: Parts = {}
        if given := element.items():
            attributes = _attributes(given, element, line)
            if element.get(_NIL, "").strip() in ("true", "1"):
                return {None: "", **attributes}
        elif not len(element):
            return text
        children: dict[str | None, Any] = {}
        has_text, has_records = bool(text), len(self._records) > 1
        for child in element:
            if (tail := child.tail) and tail.strip(_SPACE):
                has_text = True
            if has_records and child in self._records:
                continue
            node = self._node(child, line) if len(child) or child.keys() else (child.text or "").strip(_SPACE)
            if (name := _local(child.tag)) not in children:
                children[name] = node
            elif isinstance(children[name], list):
                children[name].append(node)
            else:
                children[name] = [children[name], node]
        if has_text and len(element):
            text = etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip(_SPACE)
        if attributes and (twice := next((name for name in children if name in attributes), None)):
            raise _named_twice(twice, element, line)
        return {None: text, **attributes, **children}


def _attributes(given: Iterable[tuple[Any, Any]], element: _Element, line: int) -> Parts:
    parts: Parts = {}
    for qualified, value in given:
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

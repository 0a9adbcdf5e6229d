"""XML documents, read one record at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import Any, TypeAlias

from lxml import etree

from connections.formats import nested, sparse
from connections.formats.decoding import END_OF_FILE, open_text, wrong_encoding
from connections.formats.pages import Page, is_paging_field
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

    def __init__(self, opener: Opener, *, record_path: str = "", encoding: str = "") -> None:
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
            super().__init__("/")
        except FormatError:
            refuse_html(opener, fragments=False)
            raise

    def _records(self) -> Iterator[tuple[int, nested.Parts]]:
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
            for piece in self._lines():
                parser.feed(piece)
                yield from document.read(parser.read_events(), piece)
            document.is_all_read = True
            parser.close()
            yield from document.read(parser.read_events(), b"")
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
        self._elements = 0

    def read(self, events: Iterator[tuple[str, Any]], piece: bytes) -> Iterator[tuple[int, nested.Parts]]:
        for event, element in events:
            if event == "start":
                self._start(element)
                continue
            self.finder.leave()
            if element is self._outermost:
                for record, line in self._records.items():
                    yield line, self._record(record, line)
                self.page.list_path = self.page.list_path or _path(next(iter(self._records)))
                self.page.records += len(self._records)
                self._outermost, self._records = None, {}
            elif self._outermost is None:
                self._note_paging(element)
            if self._outermost is None:
                self._bytes = self._elements = 0
                _discard(element)
        self._bytes += len(piece)
        if self._bytes > sparse.MAX_RECORD_CHARACTERS or self._elements > sparse.MAX_RECORD_VALUES:
            raise sparse.record_too_large(next(iter(self._records.values()), self._line))
        self._line += piece.endswith(b"\n")

    def _note_paging(self, element: _Element) -> None:
        attributes = {_local(str(name)): value for name, value in element.items()}
        if "rel" in attributes or any(map(is_paging_field, (_local(element.tag), *attributes))):
            path = _path(element)
            self.page.note(path, (element.text or "").strip())
            self.page.note_link(path, attributes)
            for name, value in attributes.items():
                self.page.note((*path, name), value)

    def _start(self, element: _Element) -> None:
        depth = self.finder.depth
        if not depth:
            _check_entities(element)
        elif depth >= MAX_NESTING:
            raise sparse.nested_too_deeply(self._line)
        attributes = len(element.attrib)
        if attributes > MAX_COLUMNS:
            raise sparse.too_many_names(self._line)
        self._elements += 1 + attributes
        if self.finder.enter(_local(element.tag), attributes > 0):
            # libxml2 keeps an element's line in 16 bits, which is why the parser is fed line by line.
            known: Any = element.sourceline
            self._records[element] = known if known and known <= _LAST_KNOWN_LINE else self._line
            if self._outermost is None:
                self._outermost = element

    def _record(self, element: _Element, line: int) -> nested.Parts:
        node = self._node(element, line)
        parts: nested.Parts = node if isinstance(node, dict) else {None: node}
        if text := parts.pop(None, None):
            name = _local(element.tag)
            if name in parts:
                raise _named_twice(name, element, line)
            return {name: text, **parts}
        return parts

    def _node(self, element: _Element, line: int) -> nested.Node:
        text = (element.text or "").strip(_SPACE)
        if not len(element) and not element.attrib:
            return text
        attributes = _attributes(element, line)
        if element.get(_NIL, "").strip() in ("true", "1"):
            return {None: "", **attributes}
        children: dict[str, list[nested.Node]] = {}
        has_text = bool(text)
        for child in element:
            has_text = has_text or bool((child.tail or "").strip(_SPACE))
            if child not in self._records:
                children.setdefault(_local(child.tag), []).append(self._node(child, line))
        if has_text and len(element):
            text = etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip(_SPACE)
        parts: nested.Parts = {None: text, **attributes}
        for name, nodes in children.items():
            if name in parts:
                raise _named_twice(name, element, line)
            parts[name] = nodes if len(nodes) > 1 else nodes[0]
        return parts


def _attributes(element: _Element, line: int) -> nested.Parts:
    parts: nested.Parts = {}
    for qualified, value in element.items():
        if qualified not in _NOT_DATA:
            name = _local(str(qualified))
            if name in parts:
                raise _named_twice(name, element, line)
            parts[name] = str(value).strip(_SPACE)
    return parts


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

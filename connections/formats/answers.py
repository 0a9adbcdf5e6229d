"""One answer of a web API: its records, and the values around them, such as a next link."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from io import BytesIO
from typing import Any

from lxml import etree

from connections.formats import sparse
from connections.formats.csv import CsvReader
from connections.formats.decoding import open_text
from connections.formats.json import TOP
from connections.formats.json_stream import cause_of, is_cut_short
from connections.formats.nodes import Number
from connections.formats.pages import Page
from connections.formats.records import BadRecord, FormatError, Rows
from connections.formats.xml import XmlReader

DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number)
"""Keeps numbers digit for digit. It does not look for a name that an object repeats, which would double its time."""

_DEEPEST = 8


class Content(ABC):
    """Making one raises `FormatError` for an answer that cannot be read."""

    records: list[Any]
    has_list = True
    """False if the place for the records is missing, as in an error's message."""
    again: Callable[[], list[Any]] | None = None
    """Reads the records anew from the answer's bytes."""

    def __init__(self) -> None:
        self.page = Page()

    @property
    def count(self) -> int:
        return len(self.records)

    def repeats(self, earlier: "Content") -> bool:
        return self.records == earlier.records

    @abstractmethod
    def value(self, place: str) -> str:
        """The text at a place outside the records, or "" if there is none."""

    def record_paths(self) -> list[str]:
        """Where it has lists that could be the records."""
        return []


class NoContent(Content):
    def __init__(self) -> None:
        super().__init__()
        self.records = []

    def value(self, place: str) -> str:
        return ""


class JsonContent(Content):
    def __init__(self, body: bytes, encoding: str, record_path: str) -> None:
        super().__init__()
        self.document = _json(body, encoding)
        found = _json_records(self.document, record_path)
        self.has_list, self.records = found is not None, found or []
        self.again = partial(json_records, body, encoding, record_path)
        if record_path not in ("", TOP):
            self._note_paging(record_path)

    def value(self, place: str) -> str:
        return text_at(self.document, place)

    def record_paths(self) -> list[str]:
        return [".".join(path) for path, node in _leaves(self.document) if isinstance(node, list)]

    def _note_paging(self, record_path: str) -> None:
        for path, node in _leaves(self.document):
            if not isinstance(node, list):
                self.page.note(path, node)
            elif ".".join(path) == record_path:
                self.page.list_path = path
            else:
                for item in node:
                    if isinstance(item, dict):
                        self.page.note_link(path, item)


class XmlContent(Content):
    def __init__(self, body: bytes, encoding: str, record_path: str) -> None:
        reader = XmlReader(partial(BytesIO, body), record_path=record_path, encoding=encoding)
        self.records = [found[1] for found in reader.unflattened() if not isinstance(found, BadRecord)]
        self.page = reader.pages[0]
        self._body, self._encoding = body, encoding

    def value(self, place: str) -> str:
        try:
            return str(self._root.xpath(f"string({place})")).strip()
        except etree.XPathError:
            raise FormatError(f'"{place}" is no XPath. Give one without prefixes, such as /users/@next.') from None

    def record_paths(self) -> list[str]:
        elements = (element for element in self._root.iterdescendants("*") if len(element) or element.attrib)
        paths = ([each.tag for each in (element, *element.iterancestors())] for element in elements)
        return list(dict.fromkeys("/" + "/".join(reversed(path)) for path in paths))

    @cached_property
    def _root(self) -> etree._Element:
        """The document without its namespaces. `XmlReader` has accepted it."""
        body = _text(self._body, self._encoding).encode() if self._encoding else self._body
        parser = etree.XMLParser(encoding="utf-8" if self._encoding else None, resolve_entities=False, no_network=True)
        root = etree.fromstring(body.rstrip(b"\x1a"), parser)
        for element in root.iter("*"):
            element.tag = element.tag.rpartition("}")[2]
        return root


class CsvContent(Content):
    def __init__(self, body: bytes, encoding: str, expected: list[str]) -> None:
        super().__init__()
        self.columns: list[str] = []
        self.batches: list[Rows | BadRecord] = []
        self.has_list = bool(body.strip())
        if self.has_list:
            reader = CsvReader(partial(BytesIO, body), encoding=encoding or "utf-8", expected=expected)
            self.columns, self.batches = list(reader.columns), list(reader)

    @property
    def count(self) -> int:
        return sum(len(found.numbers) if isinstance(found, Rows) else 1 for found in self.batches)

    @cached_property
    def records(self) -> list[Any]:  # type: ignore[override]
        return [
            dict(zip(rows.columns, cells, strict=True))
            for rows in self.batches
            if isinstance(rows, Rows)
            for cells in zip(*(column.to_pylist() for column in rows.columns.values()), strict=True)
        ]

    def value(self, place: str) -> str:
        raise FormatError(f'A CSV answer has no place "{place}". Name a header instead, such as header:X-Total-Count.')


def text_at(node: Any, place: str) -> str:
    found = _node_at(node, place)
    if isinstance(found, dict):
        found = found.get(None) or found.get("href") or found.get("url")
    return json.dumps(found) if isinstance(found, bool) else str(found) if isinstance(found, str) else ""


def _node_at(node: Any, place: str) -> Any:
    """Names are joined by points, may hold points, and match in any case. In a list, a step is 0, -1 or a rel."""
    if not place:
        return node
    if isinstance(node, dict):
        if place in node:
            return node[place]
        starts = (key for key in node if key and f"{place}.".lower().startswith(f"{key}.".lower()))
        return next(
            (found for key in starts if (found := _node_at(node[key], place[len(key) + 1 :])) is not None), None
        )
    if not isinstance(node, list):
        return None
    step, _, rest = place.partition(".")
    if step in ("0", "-1"):
        return _node_at(node[int(step)], rest) if node else None
    links = (item for item in node if isinstance(item, dict) and step in (item.get("rel"), item.get("relation")))
    return _node_at(next(links, None), rest)


def _leaves(node: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if not isinstance(node, dict):
        yield path, node
    elif len(path) < _DEEPEST:
        for key, part in node.items():
            yield from _leaves(part, (*path, key))


def _text(body: bytes, encoding: str) -> str:
    with open_text(partial(BytesIO, body), encoding or "utf-8") as text:
        return "".join(iter(partial(text.read, len(body) + 1), ""))


def _json(body: bytes, encoding: str) -> Any:
    if encoding in ("", "utf-8"):
        # Nearly every answer is plain UTF-8. What is wrong with any other shows below.
        with suppress(ValueError, RecursionError):
            return DECODER.decode(body.decode())
    text = _text(body, encoding)
    try:
        return DECODER.decode(text)
    except RecursionError:
        raise sparse.nested_too_deeply() from None
    except json.JSONDecodeError as error:
        if is_cut_short(error):
            raise FormatError("The answer is empty or ends early. Run again once the server is well.") from None
        if text.lstrip().startswith("<"):
            raise FormatError(
                "The answer is a web page or XML, not JSON. Check the address, the sign-in and `format`."
            ) from None
        raise FormatError(
            f"The answer is not JSON ({cause_of(error)} on line {error.lineno}). Check `format`."
        ) from None


def _json_records(document: Any, record_path: str) -> list[Any] | None:
    """An item that is only a text or a number is a record with the column `value`."""
    if record_path == TOP:
        return [document] if isinstance(document, dict) else None
    found = _node_at(document, record_path)
    if not isinstance(found, list):
        return None
    if set(map(type, found)) == {dict}:
        return found
    return [{"value": item} if isinstance(item, str) else item for item in found]


def json_records(body: bytes, encoding: str, record_path: str) -> list[Any]:
    return _json_records(_json(body, encoding), record_path) or []

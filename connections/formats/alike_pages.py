"""Parses the JSON pages of a web API with Arrow, once an earlier page has shown their layout."""

import json
import re
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from connections.formats.answers import Content, JsonContent, json_records
from connections.formats.json import TOP
from connections.formats.json_layout import Layout
from connections.formats.nodes import Number

FEWEST_RECORDS = 150
"""On smaller pages, calling Arrow takes longer than it saves."""
_LARGEST_PAGE = 1 << 24
_ROW_BYTES = 500_000
"""Arrow takes no row of a million bytes, so a page is cut between two records after this many."""


class ArrowContent(JsonContent):
    """Its records become Python's objects only if they are asked for. In `document`, their list is empty."""

    def __init__(self, body: bytes, record_path: str, document: Any, structs: pa.StructArray) -> None:
        Content.__init__(self)
        self.document, self.structs = document, structs
        self.parse = partial(json_records, body, "", record_path)
        if record_path:
            self._note_paging(record_path)

    @property
    def count(self) -> int:
        return len(self.structs)

    @cached_property
    def records(self) -> list[Any]:  # type: ignore[override]
        return self.parse()

    def repeats(self, earlier: Content) -> bool:
        """A text of the first records, such as an ID, mostly shows at once that it does not."""
        names = (field.name for field in self.structs.type if pa.types.is_string(field.type))
        return all(_first(self, name) == _first(earlier, name) for name in names) and super().repeats(earlier)


class AlikePages:
    """Reads the pages of one list, which are in UTF-8."""

    def __init__(self, record_path: str) -> None:
        self._record_path = record_path
        self._steps = record_path.split(".") if record_path else []
        self._layout = Layout()

    def read(self, body: bytes) -> JsonContent:
        """Raises `FormatError`."""
        suits_arrow = len(body) <= _LARGEST_PAGE and self._record_path != TOP
        if suits_arrow and self._layout.kind is not None and (known := self._with_arrow(body, self._layout.kind)):
            return known
        content = JsonContent(body, "", self._record_path)
        if suits_arrow and content.count >= FEWEST_RECORDS:
            self._layout.learn(body)
        return content

    def _with_arrow(self, body: bytes, kind: pa.DataType) -> ArrowContent | None:
        if (rows := self._layout.documents(self._rows(body, kind))) is None:
            return None
        documents, lists = zip(*(_apart(row, self._steps) for row in rows), strict=True)
        if not all(lists):
            return None
        structs = pa.concat_arrays(lists) if len(lists) > 1 else lists[0]
        return ArrowContent(body, self._record_path, _merged(documents[0], documents[-1]), structs)

    def _rows(self, body: bytes, kind: pa.DataType) -> list[bytes]:
        """The page as one row, or as several that each have a part of its list.

        A cut that falls within a record leaves rows that are no JSON, which Arrow refuses.
        """
        parts, start = [], 0
        if len(body) > _ROW_BYTES and (name := _first_name(kind, self._steps)):
            between = re.compile(rb"}\s*(,)\s*{\s*" + re.escape(json.dumps(name).encode()))
            while cut := between.search(body, start + _ROW_BYTES):
                parts.append(body[start : cut.start(1)])
                start = cut.end(1)
        parts.append(body[start:])
        opening = "".join(f"{{{json.dumps(step)}:" for step in self._steps).encode() + b"["
        closing = b"]" + b"}" * len(self._steps)
        last = len(parts) - 1
        return [b"%b%b%b" % (opening * (at > 0), part, closing * (at < last)) for at, part in enumerate(parts)]


def _first_name(kind: pa.DataType, steps: list[str]) -> str:
    """That with which the records start. It is empty if the page has another list, in which a cut could fall."""
    if not steps:
        has_names = pa.types.is_list(kind) and pa.types.is_struct(kind.value_type) and kind.value_type.num_fields
        return str(kind.value_type[0].name) if has_names else ""
    fields = {field.name: field.type for field in kind} if pa.types.is_struct(kind) else {}
    inner = fields.pop(steps[0], None)
    return "" if inner is None or any(map(_has_objects_in_a_list, fields.values())) else _first_name(inner, steps[1:])


def _has_objects_in_a_list(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return any(_has_objects_in_a_list(field.type) for field in kind)
    return bool(pa.types.is_list(kind) and pa.types.is_nested(kind.value_type))


def _merged(before: Any, after: Any) -> Any:
    """What stands before the records, with what stands after them."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return after
    return before | {name: _merged(before.get(name), part) for name, part in after.items()}


def _first(content: Content, name: str) -> object:
    """What the first record has under a name."""
    if isinstance(content, ArrowContent):
        return content.structs.field(name)[0].as_py() if content.structs.type.get_field_index(name) >= 0 else None
    return content.records[0].get(name) if isinstance(content.records[0], dict) else None


def _apart(node: pa.Scalar, steps: list[str]) -> tuple[Any, pa.StructArray | None]:
    """A document without its records, and those, if there is a list of nothing but objects at these steps."""
    if not node.is_valid:
        return None, None
    if not steps:
        are_objects = pa.types.is_list(node.type) and pa.types.is_struct(node.type.value_type)
        return [], node.values if are_objects and not node.values.null_count else None
    if not pa.types.is_struct(node.type) or steps[0] not in node:
        return None, None
    inner, structs = _apart(node[steps[0]], steps[1:])
    document = {name: inner if name == steps[0] else _without_nulls(node[name].as_py()) for name in node}
    return {name: part for name, part in document.items() if part is not None}, structs


def _without_nulls(node: Any) -> Any:
    """To Arrow a name that is missing is null, and a number is no text."""
    if isinstance(node, dict):
        return {name: _without_nulls(part) for name, part in node.items() if part is not None}
    if isinstance(node, list):
        return list(map(_without_nulls, node))
    return Number(node) if type(node) is int else node

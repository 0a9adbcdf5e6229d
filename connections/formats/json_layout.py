"""Parses JSON with Arrow once earlier text has shown its layout, in a fraction of the time that Python takes.

Arrow is told each name and its kind, and refuses text that has anything else. Such text, like any that Arrow would
read otherwise than Python does, is left to Python.
"""

import json
import re

import pyarrow as pa
import pyarrow.json as arrow_json

_MOST_LESSONS = 10
_NEGATIVE_ZERO = re.compile(rb"-0(?=[\s,\]}])")
"""Arrow would give 0. It is the only whole number that JSON can write in two ways."""


class Layout:
    """What documents that are alike have held so far."""

    def __init__(self) -> None:
        self.kind: pa.DataType | None = None
        self._lessons_left = _MOST_LESSONS

    def learn(self, document: bytes) -> None:
        """Takes one that Python has read. It gives up after several in a row that were of no use."""
        if not self._lessons_left:
            self.kind = None
            return
        self._lessons_left -= 1
        try:
            kind = pa.infer_type([json.loads(document, parse_float=_no_fractions, parse_constant=_no_fractions)])
            self.kind = pa.unify_schemas([_as_row(self.kind or kind), _as_row(kind)]).field(0).type
        except (pa.ArrowException, ValueError, TypeError, RecursionError):
            self.kind, self._lessons_left = None, 0

    def documents(self, documents: list[bytes]) -> pa.ChunkedArray | None:
        """Each must have less than a million bytes."""
        if self.kind is None:
            return None
        text = b"\n".join(b'{"document":%b}' % document for document in documents)
        table = self._parsed(text, _as_row(self.kind), len(documents))
        return None if table is None else table.column(0)

    def lines(self, text: bytes, count: int) -> pa.StructArray | None:
        """Takes objects that follow one another, for documents that were arrays of them."""
        if self.kind is None:
            return None
        table = self._parsed(text, pa.schema(self.kind.value_type), count)
        return None if table is None else table.to_struct_array().combine_chunks()

    def _parsed(self, text: bytes, schema: pa.Schema, rows: int) -> pa.Table | None:
        if _NEGATIVE_ZERO.search(text):
            return None
        try:
            table = arrow_json.read_json(
                pa.BufferReader(text),
                arrow_json.ReadOptions(use_threads=False, block_size=len(text) + 1),
                arrow_json.ParseOptions(schema, newlines_in_values=True, unexpected_field_behavior="error"),
            )
            table.validate(full=True)  # The parser lets broken UTF-8 through.
        except pa.ArrowException:
            return None
        if len(table) != rows:
            return None
        self._lessons_left = _MOST_LESSONS
        return table


def _as_row(kind: pa.DataType) -> pa.Schema:
    return pa.schema([("document", kind)])


def _no_fractions(text: str) -> float:
    raise ValueError("Arrow would not keep this number's digits.")

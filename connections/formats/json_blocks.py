"""Parses many records of a JSON file at once: with Arrow if they are like earlier ones, and else with Python.

It accepts only text that is nothing but whole, valid records. Any other is left to be read one record at a time, which
finds what is wrong and where.
"""

import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from connections.formats.json_layout import Layout
from connections.formats.record_blocks import BLOCK_CHARACTERS, ArrowBlock, RecordBlock
from connections.formats.records import FormatError

_FIRST_CHARACTERS = 40_000
_MOST_CELLS = 20_000_000


class BlockParser:
    def __init__(self, decoder: json.JSONDecoder) -> None:
        self._decoder = decoder
        self._layout = Layout()
        self._size = _FIRST_CHARACTERS

    def next_size(self) -> int:
        """How many characters to give it. The first block is short, since Python reads it several times."""
        size, self._size = self._size, BLOCK_CHARACTERS
        return size

    def items(self, text: str, first: int) -> RecordBlock | None:
        """Takes what may be some items of an array, with the commas between them."""
        array = f"[{text}]"
        found = self._layout.documents([_utf8(array)]) if self._suits_arrow(text) else None
        structs = None if found is None else found[0].values
        return self._block(text, first, structs, lambda: self._decoder.decode(array), lambda: array)

    def lines(self, text: str, first: int) -> RecordBlock | None:
        """Takes whole lines of JSON Lines, without the last line feed."""
        breaks = text.count("\n")
        # No value can go on over such a break. So each line has an object, and their count shows that none has two.
        if not text.startswith("{") or text.count("}\n{") < breaks:
            return None
        structs = self._layout.lines(_utf8(text), breaks + 1) if self._suits_arrow(text) else None

        def parse() -> list[Any]:
            return list(map(self._decoder.decode, text.split("\n")))

        return self._block(text, first, structs, parse, lambda: "[" + text.replace("\n", ",") + "]")

    def _block(
        self,
        text: str,
        first: int,
        structs: pa.StructArray | None,
        parse: Callable[[], list[Any]],
        as_array: Callable[[], str],
    ) -> RecordBlock | None:
        if structs is not None and not structs.null_count:
            return ArrowBlock(range(first, first + len(structs)), structs, len(text), parse)
        try:
            values = parse()
        except (ValueError, RecursionError, FormatError):
            return None
        block = RecordBlock(range(first, first + len(values)), values, len(text))
        # So Arrow takes no shape that needs a rule of its own.
        if block.chunk:
            self._layout.learn(as_array())
        return block

    def _suits_arrow(self, text: str) -> bool:
        """Arrow makes a cell for each name that an object lacks, so many names and small objects would fill memory."""
        if self._layout.kind is None:
            return False
        names = _count_of_names(self._layout.kind)
        # A list's item may be a null, which has the cells of an object too.
        return names * len(text) <= _MOST_CELLS or names * (text.count("{") + text.count("null")) <= _MOST_CELLS


def _count_of_names(kind: pa.DataType) -> int:
    return kind.num_fields + sum(_count_of_names(kind.field(at).type) for at in range(kind.num_fields))


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")

"""Parses many records of a JSON file at once: with Arrow if they are like earlier ones, and else with Python.

It accepts only text that is nothing but whole, valid records. Any other is left to be read one record at a time, which
finds what is wrong and where.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.json_layout import Layout
from connections.formats.record_blocks import BLOCK_SIZE, ArrowBlock, RecordBlock
from connections.formats.records import FormatError

_FIRST_SIZE = 40_000
_MOST_CELLS = 20_000_000

_FRACTION = re.compile(r'"\s*:\s*-?[0-9]+[.eE]')
_NAMED_NUMBER = r'([^\\]"[ \t\n]*:[ \t\n]*)(-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)'
_MARK, _WRITTEN_MARK = "\x01", r"\u0001"


class BlockParser:
    def __init__(self, decoder: json.JSONDecoder) -> None:
        self._decoder = decoder
        self._layout = Layout()
        self._size = _FIRST_SIZE
        self._number_mark = ""

    def next_size(self) -> int:
        """How many characters to give it. The first block is short, since Python reads it several times."""
        size, self._size = self._size, BLOCK_SIZE
        return size

    def items(self, text: str, first: int) -> RecordBlock | None:
        """Takes what may be some items of an array, with the commas between them."""
        array = f"[{text}]"
        found = self._layout.documents([self._for_arrow(array)]) if self._suits_arrow(text) else None
        structs = None if found is None else found[0].values
        return self._block(text, first, structs, lambda: self._decoder.decode(array), lambda: array)

    def lines(self, text: str, first: int) -> RecordBlock | None:
        """Takes whole lines of JSON Lines, without the last line feed."""
        breaks = text.count("\n")
        # No value can go on over such a break. So each line has an object, and their count shows that none has two.
        if not text.startswith("{") or text.count("}\n{") < breaks:
            return None
        structs = self._layout.lines(self._for_arrow(text), breaks + 1) if self._suits_arrow(text) else None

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
            return ArrowBlock(range(first, first + len(structs)), len(text), structs, self._number_mark, parse)
        try:
            values = parse()
        except (ValueError, RecursionError, FormatError):
            return None
        block = RecordBlock(range(first, first + len(values)), values, len(text))
        # So Arrow takes no shape that needs a rule of its own.
        if block.chunk:
            if not self._number_mark and _FRACTION.search(text):
                self._number_mark, self._layout = _MARK, Layout()
            self._layout.learn(self._for_arrow(as_array()))
        return block

    def _suits_arrow(self, text: str) -> bool:
        if self._layout.kind is None or (self._number_mark and _WRITTEN_MARK in text):
            return False
        # Arrow makes a cell for each name that an object or a null lacks, which could fill memory.
        names = _count_of_names(self._layout.kind)
        return names * len(text) <= _MOST_CELLS or names * (text.count("{") + text.count("null")) <= _MOST_CELLS

    def _for_arrow(self, text: str) -> bytes:
        """Arrow would not keep a fraction's digits. So once a file has had one, its numbers go as marked texts.

        A match within a text would end that text before the mark's backslash, which Arrow then refuses.
        """
        data = text.encode(errors="surrogatepass")
        if self._number_mark:
            quoted = r'\1"' + _WRITTEN_MARK.replace("\\", "\\\\") + r'\2"'
            data = pc.replace_substring_regex(pa.scalar(data), _NAMED_NUMBER, quoted).as_py()
        # The next block should have fewer than the million bytes that Arrow takes.
        self._size = BLOCK_SIZE * len(text) // len(data)
        return data


def _count_of_names(kind: pa.DataType) -> int:
    count: int = kind.num_fields
    return count + sum(_count_of_names(kind.field(at).type) for at in range(count))

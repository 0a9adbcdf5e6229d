"""Splitting CSV text into cells: whole blocks with Arrow where that is safe, else record by record."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from connections.formats.decoding import END_OF_FILE, Block, without_seams
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, FormatError

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


class Record(NamedTuple):
    """The cells on lines `first` to `last`, or what is wrong with their quoting."""

    first: int
    last: int
    cells: list[str]
    fault: str = ""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    trim: bool

    def reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.trim and self.separator != " ",
            strict=True,
        )

    def is_regular(self, block: Block) -> bool:
        """Whether quotes only enclose whole cells, each on one line. Arrow forgives other quoting silently."""
        if not (self.separator + self.quote).isascii():
            return False
        if not self.quote or self.quote.encode() not in block.data:
            return True
        codes = np.frombuffer(block.data, np.uint8)
        quotes = np.flatnonzero(codes == ord(self.quote))
        if len(quotes) % 2 or (np.searchsorted(quotes, block.ends) % 2).any():
            return False
        # Two quotes that stand for one close the cell and open it again.
        may_adjoin = np.zeros(256, np.bool_)
        may_adjoin[list(f"{self.separator}{self.quote}\r\n".encode())] = True
        outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
        return bool(may_adjoin.take(codes.take(outside, mode="clip")).all())

    def columns(self, block: Block) -> list[pa.Array] | None:
        """Splits a block whose lines are regular and equally wide, and gives None for any other."""
        data = block.data
        if block.has_seams or not self.is_regular(block):
            return None
        try:
            width = len(next(self.reader(iter([block.first_line()]))))
        except csv.Error:
            return None
        # Arrow fills blank lines out to the full width, which a block of little else could not afford.
        if not 0 < width <= MAX_COLUMNS or width * block.size > len(data) + 1:
            return None
        names = [str(position) for position in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, quote_char=self.quote or False, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return table.combine_chunks().to_batches()[0].columns if table.num_rows == block.size else None


class Scanner:
    """A place in a file, from which to take either a block or the records that start in it."""

    def __init__(self, blocks: Iterator[Block], dialect: Dialect, width: int | None = None) -> None:
        self._blocks = blocks
        self._dialect = dialect
        self._width = width
        self._number = 0
        self._ahead: deque[str] = deque()
        self._taken: list[str] = []
        self._characters = 0

    def blocks(self) -> Iterator[Block]:
        """Gives the lines that no record has used."""
        while True:
            if self._ahead:
                rest = Block.of_lines(self._number, self._ahead)
                self._ahead.clear()
                yield rest
            elif block := next(self._blocks, None):
                yield block
            else:
                return

    def records(self, block: Block) -> Iterator[Record]:
        """Reads the latest block, and as many lines after it as its last record needs."""
        self._number = block.number
        self._ahead.extend(block.lines())
        reader = self._dialect.reader(self._lines())
        while self._number < block.number + block.size:
            self._taken, self._characters = [], 0
            try:
                cells, fault = next(reader), ""
            except csv.Error:
                cells, fault = self._taken[:1], self._recover()
                reader = self._dialect.reader(self._lines())
            first, self._number = self._number, self._number + len(self._taken)
            yield Record(first, self._number - 1, cells, fault)

    def _lines(self) -> Iterator[str]:
        while self._ahead or self._load():
            line = self._ahead.popleft()
            self._taken.append(line)
            self._characters += len(line)
            if self._characters > MAX_CELL_CHARACTERS:
                raise FormatError(
                    f"The record is longer than {MAX_CELL_CHARACTERS:,} characters. Look for an unclosed quote.",
                    self._number,
                )
            yield line.rstrip(END_OF_FILE) if len(self._taken) > 1 else without_seams(line)

    def _load(self) -> bool:
        if block := next(self._blocks, None):
            self._ahead.extend(block.lines())
        return bool(block)

    def _recover(self) -> str:
        """Puts back the lines that an open quote ran over, if they are plainly records and not parts of a cell."""
        swallowed = self._taken[1:]
        if (
            swallowed
            and self._dialect.is_regular(Block.of_lines(self._number + 1, swallowed))
            and all(not cells or self._width in (None, len(cells)) for cells in self._dialect.reader(iter(swallowed)))
        ):
            self._ahead.extendleft(reversed(swallowed))
            del self._taken[1:]
        return "Broken quoting: a quote is not closed, or text follows a closing quote."

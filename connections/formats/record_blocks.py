"""Consecutive records of JSON or XML, which are flattened together where their shape allows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from connections.formats import columnar
from connections.formats.records import FormatError

BLOCK_SIZE = 900_000
"""In characters or bytes."""
FEWEST_RECORDS = 64
"""With fewer, a call of Arrow for each column takes longer than it saves."""


class RecordBlock:
    def __init__(self, numbers: Sequence[int], values: list[Any], size: int) -> None:
        self.numbers = numbers
        self.values = values
        """Each record as it was parsed, or a `BadRecord`."""
        self.size = size
        """About how many characters the records take in the file."""

    @cached_property
    def chunk(self) -> columnar.Chunk | None:
        """The records as columns, unless they must be flattened one at a time."""
        if len(self.numbers) < FEWEST_RECORDS:
            return None
        try:
            chunk = self._flattened()
        except columnar.IrregularError:
            return None
        chunk.numbers = np.fromiter(self.numbers, np.int64, len(self.numbers))
        return chunk

    def _flattened(self) -> columnar.Chunk:
        # With more cells than characters, nearly all are empty, and one record at a time is quicker.
        return columnar.flatten(self.values, columnar.Shape(cells_left=self.size))


class ArrowBlock(RecordBlock):
    """Records that Arrow has parsed. They become Python's objects only if those are asked for."""

    def __init__(
        self,
        numbers: Sequence[int],
        size: int,
        structs: pa.StructArray,
        number_mark: str,
        parse: Callable[[], list[Any]],
    ) -> None:
        self.numbers, self.size = numbers, size
        self._structs, self._number_mark, self._parse = structs, number_mark, parse

    @cached_property
    def values(self) -> list[Any]:  # type: ignore[override]
        return self._parse()

    def _flattened(self) -> columnar.Chunk:
        return columnar.flatten_structs(self._structs, self._number_mark)


Parsed: TypeAlias = tuple[int, Any, int]
"""One record's number, value and size."""


def in_blocks(found: Iterable[Parsed | RecordBlock]) -> Iterator[RecordBlock]:
    """Gathers the single records. Those before an error are given first, since one may have an error of its own."""
    waiting: list[Parsed] = []
    size = 0
    try:
        for each in found:
            if isinstance(each, RecordBlock):
                yield from _taken(waiting)
                yield each
            else:
                size = each[2] + (size if waiting else 0)
                waiting.append(each)
                if size >= BLOCK_SIZE:
                    yield from _taken(waiting)
    except FormatError:
        yield from _taken(waiting)
        raise
    yield from _taken(waiting)


def _taken(waiting: list[Parsed]) -> Iterator[RecordBlock]:
    if waiting:
        numbers, values, sizes = (list(map(itemgetter(at), waiting)) for at in range(3))
        waiting.clear()
        yield RecordBlock(numbers, values, sum(sizes))

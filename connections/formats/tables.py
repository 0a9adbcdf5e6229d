"""Turning the cells of any table into records."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from connections.formats.headers import Cells, Header, is_blank
from connections.formats.records import BadRecord, Rows, UnreadableCell, unreadable_between

_BATCH_ROWS = 50_000
_BATCH_CELLS = 1_000_000
_BATCH_CHARACTERS = 16_000_000
# Text below U+0300, whose UTF-8 form starts with this byte, is always in NFC.
_FIRST_COMBINING_BYTE = 0xCC

Row = tuple[int, Cells, Sequence[int]]
"""A row's number, its cells, and the positions of those that the file held as real numbers or dates.

Any cell may be an `UnreadableCell`.
"""


def tidy(array: pa.Array) -> pa.Array:
    """Trims each string and normalises it to NFC. One that becomes empty stays ""."""
    return composed(pc.utf8_trim_whitespace(array) if _may_be_padded(array) else array)


def joined_bytes(array: pa.Array) -> bytes:
    """The strings of an array, one after another."""
    offsets, data = _layout(array)
    return data[offsets[0] : offsets[-1]].tobytes()


def _may_be_padded(array: pa.Array) -> bool:
    """Whether a string starts or ends with anything but visible ASCII, which is far quicker to tell than to trim."""
    offsets, data = _layout(array)
    if offsets[0] == offsets[-1]:
        return False
    edges = data.take(np.concatenate([offsets[:-1], offsets[1:] - 1]), mode="clip")
    return bool(edges.min() <= ord(" ") or edges.max() > ord("~"))


def _layout(array: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each string starts and the last one ends, and the bytes that this counts in."""
    _, offsets, data = array.buffers()
    if not len(array):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    return np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset), np.frombuffer(data or b"", np.uint8)


def composed(array: pa.Array) -> pa.Array:
    """Strings, or lists of them, in NFC, so that an accent is the same however the system that saved it spells it."""
    if pa.types.is_list(array.type):
        return pa.ListArray.from_arrays(array.offsets, composed(array.values), mask=array.is_null())
    data = array.buffers()[2]
    if data and pc.max(pa.Array.from_buffers(pa.uint8(), data.size, [None, data])).as_py() >= _FIRST_COMBINING_BYTE:
        return pc.utf8_normalize(array, "NFC")
    return array


def records_from_rows(header: Header, rows: Iterable[Row | BadRecord], *, trim: bool) -> Iterator[Rows | BadRecord]:
    """Gathers rows that have no surplus values into batches, leaving out blank ones and padding short ones."""
    most = min(_BATCH_ROWS, _BATCH_CELLS // header.width)
    good: list[Row] = []
    bad: list[BadRecord] = []
    characters = 0
    for row in rows:
        if isinstance(row, BadRecord):
            bad.append(row)
        elif not is_blank(row[1]):
            good.append(row)
            characters += len("".join(row[1]))
        if len(good) + len(bad) >= most or characters > _BATCH_CHARACTERS:
            yield from _in_file_order(header, good, bad, trim)
            good, bad, characters = [], [], 0
    yield from _in_file_order(header, good, bad, trim)


def records_from_columns(header: Header, arrays: Sequence[pa.Array], first: int, *, trim: bool) -> list[Rows] | None:
    """Does the same for consecutive rows of one width, or gives None if they are very short or have surplus values."""
    named = set(header.positions.values())
    nameless = (array for position, array in enumerate(arrays) if position not in named)
    if 2 * len(arrays) < header.width or any(
        tidy_cells(array, trim=True).null_count < len(array) for array in nameless
    ):
        return None
    padded = [*arrays, *[pa.nulls(len(arrays[0]), pa.string())] * (header.width - len(arrays))]
    columns = {name: tidy_cells(padded[position], trim=trim) for name, position in header.positions.items()}
    numbers = pa.arange(first, first + len(arrays[0]))
    trimmed = [column if trim else tidy_cells(column, trim=True) for column in columns.values()]
    if all(column.null_count for column in trimmed):
        filled = reduce(pc.or_, (column.is_valid() for column in trimmed))
        columns = {name: column.filter(filled) for name, column in columns.items()}
        numbers = numbers.filter(filled)
    short = dict.fromkeys(range(len(numbers)), header.wrong_width(len(arrays))) if len(arrays) < header.width else {}
    return [Rows(columns, numbers, short)] if len(numbers) else []


def tidy_cells(array: pa.Array, *, trim: bool) -> pa.Array:
    if trim:
        array = tidy(array)
    lengths = pc.binary_length(array)
    return pc.if_else(pc.equal(lengths, 0), None, array) if pc.min(lengths).as_py() == 0 else array


def _in_file_order(header: Header, good: list[Row], bad: list[BadRecord], trim: bool) -> Iterator[Rows | BadRecord]:
    if not good:
        yield from bad
        return
    numbers, rows, natives = zip(*good, strict=True)
    # The extra row makes every column exist, even when all the others are short.
    by_position = list(zip_longest(*(cells[: header.width] for cells in rows), [None] * header.width))
    columns, unreadable = {}, {}
    for name, position in header.positions.items():
        cells: Sequence[str | None] = by_position[position][:-1]
        if UnreadableCell in set(map(type, cells)):
            unreadable[name] = {at: cell.reason for at, cell in enumerate(cells) if isinstance(cell, UnreadableCell)}
            cells = [None if isinstance(cell, UnreadableCell) else cell for cell in cells]
        columns[name] = tidy_cells(pa.array(cells, pa.string()), trim=trim)
    native = _native_masks(header, natives)
    start = 0
    for record in [*bad, None]:
        end = bisect_left(numbers, record.number) if record else len(numbers)
        if end > start:
            yield Rows(
                {name: column[start:end] for name, column in columns.items()},
                pa.array(numbers[start:end], pa.int64()),
                _short(header, rows[start:end]),
                {name: mask[start:end] for name, mask in native.items()},
                unreadable_between(unreadable, start, end),
            )
        if record:
            yield record
        start = end


def _native_masks(header: Header, natives: Sequence[Sequence[int]]) -> Mapping[str, pa.Array]:
    masks = {position: [False] * len(natives) for position in set().union(*natives)}
    for index, positions in enumerate(natives):
        for position in positions:
            masks[position][index] = True
    return {name: pa.array(masks[position]) for name, position in header.positions.items() if position in masks}


def _short(header: Header, rows: Sequence[Cells]) -> Mapping[int, str]:
    return {index: header.wrong_width(len(cells)) for index, cells in enumerate(rows) if len(cells) < header.width}

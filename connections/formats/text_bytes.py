"""The bytes of a column of texts, for finding and cutting out parts of all its texts at once."""

from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Numbers = NDArray[np.integer]
Mask = NDArray[np.bool_]


class TextBytes:
    """Texts that stand one after another in `data`. Each starts at its offset, and ends at the next one."""

    def __init__(self, data: pa.Buffer | bytes | bytearray, offsets: Numbers) -> None:
        self.data = np.frombuffer(data, np.uint8)
        self.offsets = offsets.astype(np.intp, copy=False)
        self.lengths: Numbers = np.diff(self.offsets)

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        """`texts` is a `string` or `binary` column without nulls."""
        _, offsets, data = texts.buffers()
        return cls(data or b"", np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset))

    def has(self, characters: bytes, place: Numbers | int = 0) -> Mask:
        """Whether each text has one of these bytes at a place, counted from its start."""
        found = np.zeros(len(self.lengths), bool)
        if len(self.data):
            bytes_there = self.data.take(self.offsets[:-1] + place, mode="clip")
            for character in characters:
                found |= bytes_there == character
        return found & (place >= 0) & (place < self.lengths)

    def cut(self, starts: Numbers | int, ends: Numbers, kind: pa.DataType | None = None) -> pa.Array:
        """A part of each text. As a `string`, it must hold whole characters."""
        bounds = np.empty(2 * len(self.lengths) + 1, np.int32)
        bounds[:-1:2], bounds[1::2], bounds[-1] = self.offsets[:-1] + starts, self.offsets[:-1] + ends, self.offsets[-1]
        return self._between(bounds, kind).take(np.arange(0, len(bounds) - 1, 2))

    def joined(self, firsts: Numbers) -> pa.Array:
        """The texts from each of these rows up to the next, as one."""
        return self._between(np.append(self.offsets[firsts], self.offsets[-1]).astype(np.int32), None)

    def _between(self, bounds: Numbers, kind: pa.DataType | None) -> pa.Array:
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(kind or pa.string(), len(bounds) - 1, buffers)


def as_mask(truths: pa.Array) -> Mask:
    mask: Mask = truths.to_numpy(zero_copy_only=False)
    return mask


def first_of_each(groups: Numbers, among: Mask) -> Mask:
    """Which rows are the first of their group `among` these. The groups' numbers start at 0 or more, and rise."""
    first = among.copy()
    first[among] = np.diff(groups[among], prepend=-1) > 0
    return first


def replaced(texts: pa.Array, rows: Numbers, others: pa.Array | list[str]) -> pa.Array:
    """`texts` with `others` in these rows."""
    if not len(rows):
        return texts
    places = np.arange(len(texts))
    places[rows] = np.arange(len(texts), len(texts) + len(rows))
    return pa.concat_arrays([texts, pa.array(others, texts.type)]).take(places)

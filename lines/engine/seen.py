"""Remembers any number of texts, exactly, with eight bytes of memory for each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.hashing import Hashes, hashes_of
from lines.engine.repeats import repeats_in
from lines.engine.spool import Spool

_SHELF_SIZE = 2**23
_NUMBER = np.uint64(_SHELF_SIZE - 1)
"""The bits of an entry that hold a number. The others hold the start of a hash."""


class _Shelf(NamedTuple):
    """An index of consecutive remembered texts."""

    first: int
    """The number of its first text, from which those in the entries count."""
    entries: Hashes
    """In ascending order."""

    def candidates(self, sought: Hashes) -> tuple[Rows, Rows]:
        """Takes ascending entries. Gives those whose hash it has, each beside the number of a text with that hash."""
        rows, places = np.arange(len(sought)), np.searchsorted(self.entries, sought & ~_NUMBER)
        found = []
        while len(rows):
            entries = self.entries.take(places, mode="clip")
            alike = np.flatnonzero((entries ^ sought <= _NUMBER) & (places < len(self.entries)))
            rows, sought, places = rows[alike], sought[alike], places[alike] + 1
            found.append((rows, self.first + (entries[alike] & _NUMBER).view(np.int64)))
        return np.concatenate([rows for rows, _ in found]), np.concatenate([numbers for _, numbers in found])


class Seen:
    def __init__(self, folder: Path) -> None:
        self._texts = Spool(folder)
        self._shelves: list[_Shelf] = []
        """Each is full, or much shorter than the one before, so there are few."""

    def add(self, texts: pa.Array) -> Mask:
        """Says which of the texts came before, in this call or an earlier one."""
        repeated = np.zeros(len(texts), np.bool_)
        for start in range(0, len(texts), _SHELF_SIZE):
            repeated[start : start + _SHELF_SIZE] = self._add(texts[start : start + _SHELF_SIZE])
        return repeated

    def close(self) -> None:
        self._shelves.clear()
        self._texts.close()

    def _add(self, texts: pa.Array) -> Mask:
        hashes, repeated = hashes_of(texts), np.zeros(len(texts), np.bool_)
        repeated[repeats_in(texts, hashes)[0]] = True
        entries = _entries(hashes)
        for shelf in self._shelves:
            found, numbers = shelf.candidates(entries)
            if len(found):
                rows = (entries[found] & _NUMBER).view(np.int64)
                repeated[rows[columns.mask_of(pc.equal(texts.take(rows), self._texts.take(numbers)[0]))]] = True
        if repeated.any():
            texts, entries = texts.filter(~repeated), _entries(hashes[~repeated])
        if len(texts):
            self._shelve(_Shelf(self._texts.rows, entries))
            self._texts.append(pa.record_batch({"text": texts}))
        return repeated

    def _shelve(self, shelf: _Shelf) -> None:
        while self._shelves:
            last = self._shelves[-1]
            if len(last.entries) > min(4 * len(shelf.entries), _SHELF_SIZE - len(shelf.entries)):
                break
            entries = np.concatenate([self._shelves.pop().entries, shelf.entries + np.uint64(len(last.entries))])
            entries.sort(kind="stable")  # This kind merges the two halves.
            shelf = _Shelf(last.first, entries)
        self._shelves.append(shelf)


def _entries(hashes: Hashes) -> Hashes:
    return np.sort(hashes & ~_NUMBER | np.arange(len(hashes), dtype=np.uint64))

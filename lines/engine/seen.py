"""Remembers any number of texts, exactly, with ten bytes of memory for each."""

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
_ENTRIES_TO_A_WORD = 8
_FIRST_SIEVE_SIZE = 1_000_000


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


class _Sieve:
    """A Bloom filter: tells at one look that most new entries are on no shelf. Each sets two bits of one word."""

    def __init__(self, least_size: int) -> None:
        word_bits = max(1, (least_size // _ENTRIES_TO_A_WORD).bit_length())
        self.size = 2**word_bits * _ENTRIES_TO_A_WORD
        self._words = np.zeros(2**word_bits, np.uint64)
        self._shift = np.uint64(64 - word_bits)

    def add(self, entries: Hashes) -> None:
        np.bitwise_or.at(self._words, *self._words_and_bits(entries))

    def may_have(self, entries: Hashes) -> Mask:
        words, bits = self._words_and_bits(entries)
        found: Mask = self._words[words] & bits == bits
        return found

    def _words_and_bits(self, entries: Hashes) -> tuple[Rows, Hashes]:
        one, other = (np.uint64(1) << (entries >> np.uint64(at) & np.uint64(63)) for at in (23, 29))
        return (entries >> self._shift).view(np.int64), one | other


class Seen:
    def __init__(self, folder: Path) -> None:
        self._texts = Spool(folder)
        self._shelves: list[_Shelf] = []
        """Each is full, or much shorter than the one before, so there are few."""
        self._sieve = _Sieve(_FIRST_SIEVE_SIZE)

    def add(self, texts: pa.Array) -> Mask:
        """Says which of the texts came before, in this call or an earlier one."""
        repeated = np.zeros(len(texts), np.bool_)
        for start in range(0, len(texts), _SHELF_SIZE):
            repeated[start : start + _SHELF_SIZE] = self._add(texts[start : start + _SHELF_SIZE])
        return repeated

    def close(self) -> None:
        self._shelves, self._sieve = [], _Sieve(0)
        self._texts.close()

    def _add(self, texts: pa.Array) -> Mask:
        hashes, repeated = hashes_of(texts), np.zeros(len(texts), np.bool_)
        repeated[repeats_in(texts, hashes)[0]] = True
        entries = _entries(hashes)
        doubtful = entries[self._sieve.may_have(entries)]
        for shelf in self._shelves if len(doubtful) else ():
            found, numbers = shelf.candidates(doubtful)
            if len(found):
                rows = (doubtful[found] & _NUMBER).view(np.int64)
                repeated[rows[columns.mask_of(pc.equal(texts.take(rows), self._texts.take(numbers)[0]))]] = True
        if repeated.any():
            texts, entries = texts.filter(~repeated), _entries(hashes[~repeated])
        if len(texts):
            self._shelve(_Shelf(self._texts.rows, entries))
            self._texts.append(pa.record_batch({"text": texts}))
            self._sift(entries)
        return repeated

    def _sift(self, latest: Hashes) -> None:
        if self._texts.rows <= self._sieve.size:
            self._sieve.add(latest)
            return
        self._sieve = _Sieve(2 * self._texts.rows)
        for shelf in self._shelves:
            for part in np.array_split(shelf.entries, 16):  # A whole shelf would need much memory on the way.
                self._sieve.add(part)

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

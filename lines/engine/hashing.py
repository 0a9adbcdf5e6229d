"""Hashes of texts, a column at a time, which Arrow does not offer. They hold only within one process.

A hash only says where to look. Whoever finds two equal ones compares the texts.
"""

import secrets

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_AT_ONCE = 32_768
"""So many texts stay in the processor's cache while their words are added up."""
_WORD = 8
_LONGEST = 160
"""A longer text is hashed by itself, so that it does not make work for every other text of its column."""
_FACTORS = np.frombuffer(secrets.token_bytes(_LONGEST + 2 * _WORD), np.uint64) | np.uint64(1)
"""One for each word of a text, and two more. They are random, so that no file can be made to collide."""
_LEADING_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WORD + 1)], np.uint64)


def hashes_of(texts: pa.Array) -> Hashes:
    """`texts` are of the type `binary` or `string`, and none is absent."""
    hashes = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _AT_ONCE):
        hashes[start : start + _AT_ONCE] = _hashes_of_some(texts[start : start + _AT_ONCE])
    return hashes


def _hashes_of_some(texts: pa.Array) -> Hashes:
    _, offset_bytes, text_bytes = texts.buffers()
    offsets = np.frombuffer(offset_bytes, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
    starts, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
    padded = b"".join([memoryview(text_bytes or b"")[offsets[0] : offsets[-1]], bytes(_LONGEST + _WORD)])
    word_at: Hashes = np.ndarray(len(padded) - _WORD, "<u8", padded, strides=(1,))
    sums = lengths.astype(np.uint64)
    for index, at in enumerate(range(0, lengths.max(initial=0, where=lengths <= _LONGEST), _WORD)):
        words = word_at[starts + at]
        words &= _LEADING_BYTES.take(lengths - at, mode="clip")
        sums += _mixed(words, _FACTORS[index])
    if len(long := np.flatnonzero(lengths > _LONGEST)):
        sums[long] = np.fromiter(map(hash, texts.take(long).cast(pa.binary()).to_pylist()), np.int64).view(np.uint64)
    return _mixed(sums, _FACTORS[-2])


def _mixed(words: Hashes, factor: np.uint64) -> Hashes:
    """Spreads each bit over the whole word, in place. Zero stays zero, so the words after a text's end add nothing."""
    for each in (factor, _FACTORS[-1]):
        words ^= words >> np.uint64(32)
        words *= each
    words ^= words >> np.uint64(32)
    return words

"""The values of many cells at once, as `values` gives them one by one.

Only usual numbers and dates are worked out here. The others are asked for, once for each distinct one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from connections.formats.records import UnreadableCell
from connections.formats.workbooks.number_formats import NumberFormat, Shown
from connections.formats.workbooks.plain_xml import Indexes, Mask
from connections.formats.workbooks.values import (
    DAY,
    FORMAT_ZEROS,
    SHOWN_DIGITS,
    ShownNumber,
    Value,
    corrections_of,
    number_value,
)

_NUMBER = r"^-?\d{1,20}(?:\.\d{1,30})?(?:[eE][-+]?\d\d?)?$"
_WITHOUT_EXPONENT = r"^-?(?:[1-9]\d*(?:\.\d*[1-9])?|0\.0{0,5}[1-9](?:\d*[1-9])?)$"
_USUAL_DAYS = 61, 2_900_000
"""From March 1900, after the day that never was, to shortly before the year 10000."""


@dataclass(frozen=True)
class Values:
    cells: Indexes
    """Which cells these are the values of."""
    texts: pa.Array
    native: Mask | bool = False
    errors: dict[int, str] = field(default_factory=dict)
    """By cell, why it cannot be read."""
    corrections: set[str] = field(default_factory=set)


def each_distinct(cells: Indexes, stored: pa.Array, value_of: Callable[[str], Value]) -> Values:
    distinct = stored.dictionary_encode()
    indices = distinct.indices.to_numpy()
    texts, native = zip(*map(value_of, distinct.dictionary.to_pylist()), strict=True)
    errors = {}
    if UnreadableCell in set(map(type, texts)):
        by_cell = zip(cells.tolist(), map(texts.__getitem__, indices.tolist()), strict=True)
        errors = {cell: text.reason for cell, text in by_cell if isinstance(text, UnreadableCell)}
    all_texts = pa.array(texts, pa.string()).take(indices)
    return Values(cells, all_texts, np.array(native)[indices], errors, corrections_of(texts))


def number_values(
    cells: Indexes, stored: pa.Array, style: NumberFormat, from_1904: bool, typed: bool
) -> Iterator[Values]:
    """With `typed`, a number comes without what its format adds."""

    def value_of(text: str) -> Value:
        shown, native = number_value(text, style, from_1904)
        return (shown.unformatted(), True) if typed and isinstance(shown, ShownNumber) else (shown, native)

    is_number = pc.match_substring_regex(stored, _NUMBER)
    numbers = pc.if_else(is_number, stored, "0").cast(pa.float64()).to_numpy()
    usual = np.zeros(len(cells), np.bool_)
    if style.shown in (Shown.DATE, Shown.TIME):
        usual = (numbers >= _USUAL_DAYS[0]) & (numbers < _USUAL_DAYS[1])
        yield Values(cells[usual], _date_texts(numbers[usual], from_1904), native=True)
    elif style.shown is Shown.NUMBER and (typed or not style.adds_zeros or style.pads_by_length):
        plain, usual = _shortest(numbers)
        pads = style.adds_zeros and not typed
        usual &= numbers > 0 if pads else True
        plain = plain.filter(usual)
        texts = _padded(plain, style) if pads else plain
        yield Values(cells[usual], texts, native=True, corrections=set() if texts.equals(plain) else {FORMAT_ZEROS})
    if not usual.all():
        yield each_distinct(cells[~usual], stored.filter(~usual), value_of)


def _shortest(numbers: NDArray[np.float64]) -> tuple[pa.Array, Mask]:
    """The numbers in their fewest digits, and which of them need neither rounding nor an exponent."""
    are_whole = (np.abs(numbers) < 10**SHOWN_DIGITS).all() and (numbers == np.rint(numbers)).all()
    texts = pa.array(numbers.astype(np.int64) if are_whole else numbers).cast(pa.string())
    usual = pc.and_(
        pc.match_substring_regex(texts, _WITHOUT_EXPONENT), pc.less_equal(pc.binary_length(texts), SHOWN_DIGITS)
    )
    return texts, usual.to_numpy(zero_copy_only=False)


def _padded(plain: pa.Array, style: NumberFormat) -> pa.Array:
    """The zeros depend only on the count of digits before and after the point, so one number stands for many."""
    shapes = pc.binary_length(plain).to_numpy() * 100 + pc.find_substring(plain, ".").to_numpy()
    before, after = [], []
    _, samples, shape_of = np.unique(shapes, return_index=True, return_inverse=True)
    for sample in plain.take(samples).to_pylist():
        leading, _, trailing = style.padded(sample).partition(sample)
        before.append(leading)
        after.append(trailing)
    leading, trailing = (pa.array(zeros, pa.string()).take(shape_of) for zeros in (before, after))
    return pc.binary_join_element_wise(leading, plain, trailing, "")


def _date_texts(days: NDArray[np.float64], from_1904: bool) -> pa.Array:
    milliseconds = np.rint(days * DAY).astype(np.int64)
    moments = pa.array(np.datetime64("1904-01-01" if from_1904 else "1899-12-30", "ms") + milliseconds)
    texts = moments.cast(pa.date32()).cast(pa.string())
    for unit, needed in (("s", milliseconds % DAY != 0), ("ms", milliseconds % 1000 != 0)):
        if needed.any():
            longer = moments.cast(pa.timestamp(unit), safe=False).cast(pa.string())
            texts = pc.if_else(needed, pc.binary_replace_slice(longer, 10, 11, "T"), texts)
    return texts

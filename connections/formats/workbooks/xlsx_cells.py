"""What the cells of an .xlsx sheet hold: one cell, or those of many plain rows at once."""

import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.records import MAX_CELL_CHARACTERS
from connections.formats.workbooks.many_values import Values, each_distinct, number_values
from connections.formats.workbooks.number_formats import GENERAL, NumberFormat
from connections.formats.workbooks.plain_xml import Indexes, Tags, attributes_after_reference, unescaped
from connections.formats.workbooks.sheets import SHEET_COLUMNS
from connections.formats.workbooks.values import (
    Value,
    boolean_value,
    error_value,
    iso_value,
    number_value,
    string_text,
)

TRUE = ("1", "true")
_MOST_SORTS = 200


@dataclass(frozen=True)
class Lookups:
    """What a workbook holds for all its sheets."""

    strings: pa.Array
    styles: Mapping[str, NumberFormat]
    from_1904: bool
    never_calculated: bool

    @cached_property
    def string_lengths(self) -> Indexes:
        lengths: Indexes = pc.binary_length(self.strings).to_numpy()
        return lengths

    def style(self, attributes: Mapping[str, str]) -> NumberFormat:
        return self.styles.get(attributes.get("s", "0"), GENERAL)

    def value(self, kind: str, style: NumberFormat, stored: str) -> Value:
        if kind == "s":
            if "-" in stored or (index := int(stored)) >= len(self.strings):
                raise ValueError("a cell refers to no string")
            return self.strings[index].as_py(), False
        if kind == "n":
            return number_value(stored, style, self.from_1904)
        if kind == "b":
            return boolean_value(stored in TRUE)
        if kind == "e":
            return error_value(stored)
        return iso_value(stored) if kind == "d" else (string_text(stored), False)

    def is_uncalculated(self, kind: str, stored: str | None) -> bool:
        """Whether a formula's cell lacks its result."""
        if kind == "str" and stored is not None:
            return False
        # Some libraries store 0 for every formula, and ask Excel to calculate on opening.
        return not stored or (stored == "0" and kind == "n" and self.never_calculated)


class _Sort(NamedTuple):
    """What cells have in common whose values are worked out together."""

    kind: str
    style: NumberFormat = GENERAL
    typed: bool = False


class PlainCells:
    """The cells of consecutive rows that store something, each known by its index in the file's order.

    Raises one of `NOT_PLAIN` unless the rows are plain and faultless. At the `typed` positions, a number comes
    without what its format adds.
    """

    def __init__(self, tags: Tags, lookups: Lookups, typed: Sequence[int]) -> None:
        self._lookups = lookups
        rows, cells, values = tags.named("r"), tags.named("c"), tags.named("v", "t")
        rows_of = np.repeat(np.arange(len(rows)), np.diff(np.searchsorted(cells, rows), append=len(cells)))
        references = tags.after(cells, 'c r="')
        positions = _positions(tags, references)
        if (positions >= SHEET_COLUMNS).any() or (np.diff(rows_of * SHEET_COLUMNS + positions) <= 0).any():
            raise ValueError("a cell is out of place")
        attributes, attributes_of = _attributes(tags.up_to_next(cells, references))

        storing = np.arange(len(cells)) if len(values) == len(cells) else np.searchsorted(cells, values) - 1
        self.rows: Indexes = rows_of[storing]
        """For each cell, its row's index among these rows."""
        self.positions: Indexes = positions[storing]
        stored = tags.texts(values)
        # Each distinct tag has a second sort for typed columns. The last sort is for a string inside any tag.
        sorts = [self._sort(found, is_typed) for found in attributes for is_typed in (False, True)] + [_Sort("str")]
        sort_of = 2 * attributes_of[storing] + np.isin(self.positions, typed)
        sort_of[tags.are_named(values, "t")] = len(sorts) - 1

        has_formula = tags.are_named(cells + 1, "f")
        if has_formula.sum() > has_formula[storing].sum():
            raise ValueError("a formula has no result")
        for text in ("", "0") if has_formula.any() else ():
            doubtful = has_formula[storing] & pc.equal(stored, text).to_numpy(zero_copy_only=False)
            if any(lookups.is_uncalculated(sorts[at].kind, text) for at in np.unique(sort_of[doubtful])):
                raise ValueError("a formula has no result")

        self.values = list(self._values(stored, sorts, sort_of))
        _check_length(sum(values.texts.nbytes for values in self.values))

    def _sort(self, attributes: Mapping[str, str], typed: bool) -> _Sort:
        kind = attributes.get("t", "n")
        return _Sort(kind, self._lookups.style(attributes), typed) if kind == "n" else _Sort(kind)

    def _values(self, stored: pa.Array, sorts: Sequence[_Sort], sort_of: Indexes) -> Iterator[Values]:
        distinct = {sort: at for at, sort in enumerate(dict.fromkeys(sorts))}
        if len(distinct) > _MOST_SORTS:
            raise ValueError("each cell is of its own sort")
        sort_of = np.array([distinct[sort] for sort in sorts])[sort_of]
        filled = pc.binary_length(stored).to_numpy() > 0
        for sort, at in distinct.items():
            if len(cells := np.flatnonzero((sort_of == at) & filled)):
                yield from self._values_of(sort, cells, stored.take(cells))

    def _values_of(self, sort: _Sort, cells: Indexes, stored: pa.Array) -> Iterator[Values]:
        lookups = self._lookups
        if sort.kind == "n":
            yield from number_values(cells, stored, sort.style, lookups.from_1904, sort.typed)
        elif sort.kind == "s" and pc.all(pc.ascii_is_decimal(stored)).as_py():
            indices = stored.cast(pa.int32())
            _check_length(int(lookups.string_lengths[indices.to_numpy()].sum()))
            yield Values(cells, lookups.strings.take(indices))
        elif sort.kind == "s":
            raise ValueError("a cell may refer to no string")
        elif sort.kind == "str":
            yield Values(cells, unescaped(stored))
        else:
            yield each_distinct(cells, stored, partial(lookups.value, sort.kind, sort.style))


def _check_length(length: int) -> None:
    if length > MAX_CELL_CHARACTERS:
        raise ValueError("a row may be too long")


def _attributes(tag_ends: pa.Array) -> tuple[list[dict[str, str]], Indexes]:
    """For tags that are cut at the value of their `r`, the distinct sets of other attributes, and which each has."""
    distinct = pc.ascii_ltrim(tag_ends, string.ascii_uppercase + string.digits).dictionary_encode()
    attributes = list(map(attributes_after_reference, distinct.dictionary.to_pylist()))
    return attributes, distinct.indices.to_numpy().astype(np.intp)


def row_numbers(tags: Tags) -> Indexes:
    rows = tags.named("r")
    tag_ends = tags.up_to_next(rows, tags.after(rows, 'row r="'))
    _attributes(tag_ends)  # Only checked.
    digits = pc.list_element(pc.split_pattern(tag_ends, '"', max_splits=1), 0)
    numbers: Indexes = digits.cast(pa.int64()).to_numpy()
    if (np.diff(numbers) <= 0).any():
        raise ValueError("the rows are out of order")
    return numbers


def _positions(tags: Tags, references: Indexes) -> Indexes:
    """The columns of names such as `AB12`, which have up to three letters and then digits."""
    columns = np.zeros(len(references), np.intp)
    longer = np.arange(len(references))
    for step in range(3):
        letters = tags.bytes[references[longer] + step]
        is_letter = letters >= ord("A")
        longer = longer[is_letter]
        columns[longer] = columns[longer] * 26 + (letters[is_letter] - (ord("A") - 1))
    return columns - 1

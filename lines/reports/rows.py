"""Searching, sorting and paging the rows of any table. A row is named by its number, from 0."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare.keys import normal_form
from lines.engine.schema import Type, type_of
from lines.engine.values import as_text
from lines.engine.zones import Zone

Item = TypeVar("Item")
Value = str | list[str]
"""An attribute as text. An empty one is `''`."""

_ROWS_AT_ONCE = 20_000
_CHARACTERS = {Type.NUMBER: set("0123456789.e+-"), Type.DATE: set("0123456789-t:.+z")}


class Selection(Sequence[Item], Generic[Item]):
    """Some rows in some order, fetched only when asked for. Django's and the API's paginators take it as it is."""

    def __init__(self, rows: Rows, fetch: Callable[[Rows], list[Item]]) -> None:
        self.rows = rows
        self._fetch = fetch

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        return self._fetch(self.rows[index]) if isinstance(index, slice) else self._fetch(self.rows[[index]])[0]

    def __iter__(self) -> Iterator[Item]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self[start : start + _ROWS_AT_ONCE]


def table_rows(table: pa.Table) -> Selection[dict[str, Any]]:
    return Selection(np.arange(len(table)), lambda rows: table.take(rows).to_pylist())


def containing(searched: Iterable[pa.Array], count: int, text: str, zone: Zone) -> Mask:
    """The rows that have the text in any of these columns, in any letter case."""
    wanted = pc.utf8_lower(text.strip()).as_py()
    found = np.zeros(count, np.bool_)
    for column in searched:
        possible = _CHARACTERS.get(type_of(column))
        if column.null_count == count or (possible and not possible.issuperset(wanted)):
            continue
        items, owners = columns.flatten(column) if columns.is_list(column) else (column, np.arange(count))
        found[owners[columns.mask_of(pc.match_substring(pc.utf8_lower(as_text(items, zone)), wanted))]] = True
    return found


def in_order(rows: Rows, values: pa.Array, descending: bool = False) -> Rows:
    """Sorts rows by their `values`: stable, lists by their first item, text in any letter case, empty values last."""
    if columns.is_list(values):
        values = columns.item_at(values, np.arange(len(values)), np.zeros(len(values), np.int64))
    if pa.types.is_string(values.type):
        values = columns.blank_to_null(values)
        # A CSV file's numbers are text unless declared, and 9 still belongs before 10.
        digits = pc.all(pc.ascii_is_decimal(values)).as_py()
        values = values.cast(pa.float64()) if digits else _alphabetical(values)
    return rows[columns.numbers(pc.array_sort_indices(values, order="descending" if descending else "ascending"))]


def _alphabetical(texts: pa.Array) -> pa.Array:
    """With its accent set apart, É sorts among the Es and not after Z."""
    texts, accented = pc.utf8_lower(texts), pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    return pc.replace_with_mask(texts, accented, pc.utf8_normalize(texts.filter(accented), "NFD"))


def equal_to(texts: pa.Array, wanted: str) -> Mask:
    """A list matches on any of its items."""
    if not wanted:
        return columns.empty(texts)
    if not columns.is_list(texts):
        return columns.mask_of(pc.equal(texts, wanted))
    items, owners = columns.flatten(texts)
    return columns.any_per_row(columns.mask_of(pc.equal(items, wanted)), owners, len(texts))


def equal_as_key(texts: pa.Array, wanted: str) -> Mask:
    """A distinguished name matches in any spelling, as it does in the comparison."""
    if "=" in wanted or "\n" in wanted:
        texts, wanted = normal_form(texts), normal_form(pa.array([wanted]))[0].as_py()
    return equal_to(texts, wanted)


def spread(count: int, most: int) -> Rows:
    """A sample of rows that is the same every time. Even steps would miss what recurs at even steps."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def shown(column: pa.Array, zone: Zone) -> list[Value]:
    return [value or "" for value in as_text(columns.leave_out(column, columns.empty(column)), zone).to_pylist()]


def position(place: str | None, number: int | None) -> str:
    return f"{place} {number}" if place else ""

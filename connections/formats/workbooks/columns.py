"""Cells that were read at once, as the columns of a table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.headers import Header
from connections.formats.records import Rows
from connections.formats.tables import records_from_columns, tidy_cells
from connections.formats.workbooks.plain_xml import Indexes
from connections.formats.workbooks.xlsx_cells import PlainCells

_MOST_CELLS = 2_000_000


class Table(NamedTuple):
    records: Rows
    by_position: list[pa.Array]
    """The same cells, as they are in the sheet."""


def as_table(numbers: Indexes, cells: PlainCells, header: Header, *, trim: bool) -> Table | None:
    """Gives None if a value has no heading, if all rows are blank, or if they are too sparse to be held as columns."""
    height, values = len(numbers), cells.values
    if not values or height * header.width > _MOST_CELLS:
        return None
    # The last text is for the places that have no cell.
    texts = pa.concat_arrays([*(each.texts for each in values), pa.array([""], pa.string())])
    native = np.concatenate([*(np.broadcast_to(each.native, len(each.cells)) for each in values), [False]])
    order = np.concatenate([each.cells for each in values])
    positions, rows = np.minimum(cells.positions[order], header.width), cells.rows[order]
    beyond = texts.take(np.flatnonzero(positions == header.width))
    if tidy_cells(beyond, trim=True).null_count < len(beyond):
        return None
    grid = np.full((header.width + 1, height), len(texts) - 1)
    grid[positions, rows] = np.arange(len(order))
    by_position = [texts.take(places) for places in grid[:-1]]
    found = records_from_columns(header, by_position, 0, trim=trim)
    if not found:
        return None
    columns, kept = dict(found[0].columns), found[0].numbers.to_numpy()
    if len(kept) < height:
        grid, by_position = grid[:, kept], [column.take(kept) for column in by_position]
    masks = {name: native[grid[position]] for name, position in header.positions.items()}
    unreadable = _errors(cells, header, kept)
    for name, reasons in unreadable.items():
        columns[name] = pc.if_else(np.isin(np.arange(len(kept)), list(reasons)), None, columns[name])
    masks = {name: pa.array(mask) for name, mask in masks.items() if mask.any()}
    return Table(Rows(columns, pa.array(numbers[kept]), native=masks, unreadable=unreadable), by_position)


def _errors(cells: PlainCells, header: Header, kept: Indexes) -> dict[str, dict[int, str]]:
    names = {position: name for name, position in header.positions.items()}
    reasons = dict(sorted(error for each in cells.values for error in each.errors.items()))
    at = np.fromiter(reasons, np.intp)
    places = zip(cells.positions[at].tolist(), np.searchsorted(kept, cells.rows[at]).tolist(), strict=True)
    errors: dict[str, dict[int, str]] = {}
    for (position, row), reason in zip(places, reasons.values(), strict=True):
        errors.setdefault(names[position], {})[row] = reason
    return errors

"""Compares a run's records at one place with a draft's, as a data filter compares its input with its base.

    the run           the draft         the table of changes
    id | name         id | name         kind    | id | name
    1  | Ada          1  | ADA          changed | 1  | Ada → ADA
    2  | Bob          3  | CY           new     | 3  | CY
                                        deleted | 2  | Bob

A data filter overlooks some things on purpose, such as the order of records and of a list's items. `are_identical`
overlooks nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.overlap import read_ahead
from lines.components.filters.route import Route
from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.columns import Rows
from lines.engine.compare.brake import Brake
from lines.engine.compare.comparison import Comparison
from lines.engine.compare.layout import Layout
from lines.engine.context import BaseKey, ChangeSet, LineContext, RunContext
from lines.engine.definition import LineDefinition
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Step
from lines.engine.tables import TableFile, TableWriter
from lines.engine.values import as_text
from replays.comparing.records import Records

PAIR = "(pair)"
"""The key of the tables of changes: a number that a record of the run shares with its counterpart in the draft."""
READ_AT = "(read at)"


@dataclass(frozen=True)
class Found:
    change_set: ChangeSet
    naming: list[str]


def are_identical(one: Records, other: Records) -> bool:
    """The same values as text, in the same order, however the two are cut into batches."""
    rest, others = Batch.blank(0), other.as_text()
    for batch in one.as_text():
        while len(batch):
            if not len(rest) and not len(rest := next(others, Batch.blank(0))):
                return False
            count = min(len(batch), len(rest))
            ours, theirs = batch.slice(0, count), rest.slice(0, count)
            if not all(_are_equal(ours[name], theirs[name]) for name in {*ours.columns, *theirs.columns}):
                return False
            batch, rest = batch.slice(count), rest.slice(count)
    return not len(rest) and next(others, None) is None


def _are_equal(one: pa.Array, other: pa.Array) -> bool:
    return bool(one.equals(other)) or one.null_count == other.null_count == len(one)


class _WatchingAll(TableFile):
    """A base in which the carried attributes are compared too."""

    def about(self) -> dict[str, Any]:
        layout = Layout.from_data(super().about())
        watched = tuple(name for name in layout.schema.names if name not in layout.key)
        return replace(layout, watched=watched, watches_all=False).to_data()


class Differ:
    """Writes its tables into the folder of its context, under that context's key."""

    def __init__(self, context: RunContext, definition: LineDefinition) -> None:
        self._context = context
        self._step = Step(LineContext(context, definition, {}), Route(id="replay", type="route"))

    def compare(self, before: Records, after: Records, attributes: Sequence[Attribute], key: Sequence[str]) -> Found:
        """Records are paired by `key`. Without one they are paired by where they were read, if that is known."""
        schema = Schema(tuple(Attribute(item.name, multivalued=item.multivalued) for item in attributes))
        pairs, by_position = self._pairs(before, after, schema, key)
        carried = [Attribute(READ_AT)] * by_position
        layout = Layout(Schema((Attribute(PAIR, Type.NUMBER), *schema, *carried)), (PAIR,), tuple(schema.names))
        writer = TableWriter(self._context.new_table("run"), pa.schema(layout.fields()), layout.to_data())
        try:
            for batch in self._numbered(before, pairs[0], by_position):
                writer.write(batch.to_arrow(layout.schema, hidden=()))
            writer.close()
            change_set = self._compared(writer.table, layout, self._numbered(after, pairs[1], by_position))
        finally:
            writer.close()
            writer.table.path.unlink()
        return Found(change_set, [READ_AT] if by_position else list(key))

    def compare_bases(self, before: TableFile, after: TableFile) -> Found:
        """For two with one key, which need no pairing. Only the attributes that both have, alike in type, count."""
        base = _WatchingAll(before.path, before.key)
        layout = Layout.of(_WatchingAll(after.path, after.key))
        batches = (Batch.from_arrow(rows, layout.schema) for rows in read_ahead(after.read()))
        return Found(self._compared(base, layout, batches), list(layout.key))

    def _compared(self, base: TableFile, layout: Layout, batches: Iterable[Batch]) -> ChangeSet:
        with closing(Comparison(self._step, layout.schema, layout, BaseKey("replay", ()), base)) as comparison:
            for batch in batches:
                self._context.check_cancelled()
                comparison.add(batch.conform(layout.schema))
            change_set = comparison.finish(Brake(hold=False), rolling=False)
        if change_set.next_base:
            change_set.next_base.path.unlink()
        return change_set

    def _numbered(self, records: Records, numbers: Rows, with_position: bool) -> Iterator[Batch]:
        start = 0
        for batch in records.as_text():
            self._context.check_cancelled()
            batch = batch.put(PAIR, pa.array(numbers[start : start + len(batch)], pa.float64()))
            start += len(batch)
            if with_position:
                place, number = self._context.places.unpack(batch.hidden[POSITION]).values()
                batch = batch.put(READ_AT, pc.binary_join_element_wise(place, number.cast(pa.string()), " "))
            yield batch

    def _pairs(self, before: Records, after: Records, schema: Schema, key: Sequence[str]) -> tuple[list[Rows], bool]:
        """A number for each record of either side, and whether it follows from their positions."""
        sides = (before, after)
        if key:
            return _numbers([[_joined(batch, key, side) for batch in side.batches()] for side in sides]), False
        positions = [[batch.hidden[POSITION] for batch in side.batches()] for side in sides]
        if not any(column.null_count for side in positions for column in side):
            return _numbers(positions), True
        counts = [sum(map(len, side)) for side in positions]
        if counts[0] == counts[1]:
            return [np.arange(count) for count in counts], False
        return _numbers([[_joined(batch, schema.names, side) for batch in side.batches()] for side in sides]), False


def _joined(batch: Batch, names: Sequence[str], side: Records) -> pa.Array:
    """Two that are wrongly joined alike only make a poorer pair: their values are compared all the same."""
    texts = [as_text(batch[name], side.zone) for name in names] or [pa.nulls(len(batch), pa.string())]
    singles = (pc.binary_join(column, "\x1e") if columns.is_list(column) else column for column in texts)
    return pc.binary_join_element_wise(*singles, "\x1f", null_handling="replace").cast(pa.large_string())


def _numbers(sides: list[list[pa.Array]]) -> list[Rows]:
    """The same for the first record of each side that has some identity, for the second of each, and so on."""
    every = [column for side in sides for column in side]
    if not every:
        return [np.arange(0), np.arange(0)]
    codes, count = columns.codes(pa.concat_arrays(every))
    numbers = []
    for own in np.split(codes.astype(np.int64), [sum(map(len, sides[0]))]):
        order = np.argsort(own, kind="stable")
        turns = np.empty_like(own)
        turns[order] = columns.ranks(own[order])
        numbers.append(turns * count + own)
    return numbers

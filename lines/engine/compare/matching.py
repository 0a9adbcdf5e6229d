"""Finds the repeated keys of a comparison's input, and how its records differ from the base."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lines.engine import columns
from lines.engine.batch import DAMAGED, Batch
from lines.engine.columns import Mask, Rows
from lines.engine.compare import statements
from lines.engine.compare.layout import Layout, units_of
from lines.engine.context import RunContext
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.sql import Database
from lines.engine.tables import TableFile

Statuses = NDArray[np.int8]


class Status(IntEnum):
    UNCHANGED = 0
    NEW = 1
    CHANGED = 2
    DISPUTED = 3
    """The first of several records with one key that disagree."""
    REPEAT = 4
    KEYLESS = 5


@dataclass(frozen=True)
class Differences:
    """Some records that are not simply as the base has them."""

    rows: Rows
    """Where they are in their piece of the input."""
    before: Batch
    """Their base entries; blank for those that have none."""
    known: Mask
    verdicts: dict[str, Rows]
    """For each compared attribute: `SAME`, `DIFFERENT` or `ONLY_LOST`."""


class Matcher:
    def __init__(self, run: RunContext, records: Spool, schema: Schema, layout: Layout, keyless: Mask) -> None:
        self.status: Statuses = np.where(keyless, np.int8(Status.KEYLESS), np.int8(Status.UNCHANGED))
        self.deleted = Spool(run.spill)
        self._differing = Spool(run.spill)
        self._run = run
        self._records = records
        self._schema = schema
        self._layout = layout
        self._before = layout
        self._units: Sequence[Sequence[str]] = ()

    def find_repeats(self, database: Database) -> None:
        layout = self._layout
        self._offer_input(database, layout.key)
        database.execute(statements.repeated_keys(layout))
        if database.execute("SELECT count(*) FROM repeated").fetchall() == [(0,)]:
            return
        self._offer_input(database, [*layout.key, *layout.watched])
        database.execute(statements.repeats(layout, units_of(list(layout.watched), layout.schema)))
        for found in database.stream("SELECT n FROM repeats WHERE n <> first"):
            self.status[columns.numbers(found[0])] = Status.REPEAT
        for found in database.stream(statements.DISPUTED):
            self.status[columns.numbers(found[0])] = Status.DISPUTED
        database.execute("DROP TABLE repeats; DROP TABLE repeated")

    def match(
        self, database: Database, base: TableFile, before: Layout, units: Sequence[Sequence[str]], damage: bool
    ) -> None:
        self._before, self._units = before, units
        self._offer_input(database, [*self._layout.key, *self._layout.watched])
        database.offer("before", base.read(), pa.schema(before.fields()))
        for found in database.stream(statements.differences(self._layout, before, units, damage)):
            self._run.check_cancelled()
            present = len(found) - found["n"].null_count
            self._differing.append(found.slice(0, present))
            self.deleted.append(found.slice(present).select(list(before.schema.slots.values())))
            self._note(found.slice(0, present))

    def pieces(self) -> Iterator[tuple[int, Batch, Differences | None]]:
        """The input again: the number of each piece's first record, the piece, and its differences."""
        differing = iter(self._differing)
        ahead = next(differing, None)
        start = 0
        for stored in self._records:
            self._run.check_cancelled()
            end, parts = start + len(stored), []
            while ahead is not None and (count := int(np.searchsorted(columns.numbers(ahead["n"]), end))):
                parts.append(ahead.slice(0, count))
                ahead = ahead.slice(count) if count < len(ahead) else next(differing, None)
            differences = self._differences(pa.concat_batches(parts), start) if parts else None
            yield start, Batch.from_arrow(stored, self._schema), differences
            start = end

    def close(self) -> None:
        self.deleted.close()
        self._differing.close()

    def _note(self, found: pa.RecordBatch) -> None:
        numbers, known = columns.numbers(found["n"]), columns.mask_of(found["known"])
        changed = np.zeros(len(found), np.bool_)
        for index in range(len(self._units)):
            changed |= columns.numbers(found[f"u{index}"]) == statements.DIFFERENT
        compared = self.status[numbers] != Status.DISPUTED
        self.status[numbers[compared & changed]] = Status.CHANGED
        self.status[numbers[compared & ~known]] = Status.NEW

    def _differences(self, found: pa.RecordBatch, start: int) -> Differences:
        before = Batch.from_arrow(found.select(list(self._before.schema.slots.values())), self._before.schema)
        verdicts = {name: columns.numbers(found[f"u{at}"]) for at, unit in enumerate(self._units) for name in unit}
        return Differences(columns.numbers(found["n"]) - start, before, columns.mask_of(found["known"]), verdicts)

    def _offer_input(self, database: Database, names: Sequence[str]) -> None:
        """Offers the records that still count, with these attributes in the layout's slots."""
        stored = self._layout.schema
        fields = [pa.field(stored.slots[name], stored[name].arrow_type) for name in names]
        schema = pa.schema([*fields, ("n", pa.int64()), (DAMAGED, pa.bool_()), ("disputed", pa.bool_())])

        def narrowed() -> Iterator[pa.RecordBatch]:
            start = 0
            for piece in self._records:
                status = self.status[start : start + len(piece)]
                values = [piece[self._schema.slots[name]] for name in names]
                marks = [pa.arange(start, start + len(piece)), piece[DAMAGED], pa.array(status == Status.DISPUTED)]
                rows = pa.record_batch([*values, *marks], schema=schema)
                counts = status <= Status.DISPUTED
                yield rows if counts.all() else rows.filter(pa.array(counts))
                start += len(piece)

        database.offer("now", narrowed(), schema)

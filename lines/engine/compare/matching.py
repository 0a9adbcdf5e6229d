"""Finds the repeated keys of a comparison's input, and how its records differ from the base."""

from collections.abc import Iterable, Iterator, Sequence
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
from lines.engine.gather import BLANK, gather, side_by_side
from lines.engine.overlap import read_ahead
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.sql import Database, numbered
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

    def find_repeats(self) -> None:
        layout = self._layout
        with Database(self._run.spill) as database:
            self._offer_keys(database)
            database.execute(statements.repeated_keys(layout))
            if database.execute("SELECT count(*) FROM repeated").fetchall() == [(0,)]:
                return
            self._offer_keys(database)
            repeats, firsts = database.numbers(statements.repeats(layout))
        self.status[repeats] = Status.REPEAT
        partners = np.full(len(self.status), BLANK)
        partners[repeats] = firsts
        units = units_of(list(layout.watched), layout.schema)
        stored = self._input(layout.schema.names)
        for found in self._compare(stored, layout, partners, partners != BLANK, units, damage=False):
            self.status[partners[columns.numbers(found["n"])]] = Status.DISPUTED

    def match(self, base: TableFile, before: Layout, units: Sequence[Sequence[str]], damage: bool) -> None:
        self._before, self._units = before, units
        partners, gone = self._pair(base)
        counts = self.status <= Status.DISPUTED
        for found in self._compare(read_ahead(base.read()), before, partners, counts, units, damage, gone):
            self._differing.append(found)
            self._note(found)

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

    def _pair(self, base: TableFile) -> tuple[Rows, Rows]:
        """For each record its place in the base, or `BLANK`; and the places that none has, in key order."""
        before = self._before
        slots = [before.schema.slots[name] for name in before.key]
        keys = pa.schema([field for slot in slots for field in before.fields() if field.name == slot])
        partners, gone = np.full(len(self.status), BLANK), np.ones(base.count(), np.bool_)
        with Database(self._run.spill) as database:
            self._offer_keys(database)
            database.offer("before", *numbered(base.read(slots), keys))
            records, places = database.numbers(statements.partners(self._layout, before))
            partners[records], gone[places] = places, False
            if not gone.any():
                return partners, np.zeros(0, np.int64)
            rows, schema = numbered(base.read(slots), keys)
            database.offer("before", _where(rows, gone), schema)
            return partners, database.numbers(statements.in_key_order(self._layout, before))[0]

    def _compare(
        self,
        stored: Iterable[pa.RecordBatch],
        before: Layout,
        partners: Rows,
        counts: Mask,
        units: Sequence[Sequence[str]],
        damage: bool,
        gone: Rows | None = None,
    ) -> Iterator[pa.RecordBatch]:
        """Compares the records that count with their partners among `stored`, and keeps the rows `gone` as deleted."""
        names = [*self._layout.key, *self._layout.watched]
        left, right = pa.schema([*self._fields(names), (DAMAGED, pa.bool_())]), pa.schema(before.fields())
        sides = [("now", pa.struct(left)), ("before", pa.struct(right)), ("n", pa.int64())]
        schema = pa.schema([*sides, *((name, pa.bool_()) for name in ("counts", "known", "disputed"))])
        disputed = self.status == Status.DISPUTED
        wanted = partners if gone is None else np.concatenate([partners, gone])

        def pairs() -> Iterator[pa.RecordBatch]:
            start = 0
            for now, then in side_by_side(self._input(names, DAMAGED), gather(stored, right, wanted, self._run.spill)):
                self._run.check_cancelled()
                if now is None:
                    self.deleted.append(then)
                    continue
                part = slice(start, start := start + len(now))
                marks = [pa.arange(part.start, part.stop), counts[part], partners[part] != BLANK, disputed[part]]
                yield pa.record_batch([now.to_struct_array(), then.to_struct_array(), *marks], schema=schema)

        # One thread keeps the order, with no buffer to restore it.
        with Database(self._run.spill, threads=1) as database:
            database.offer("pairs", pairs(), schema)
            yield from database.stream(statements.differences(self._layout, before, units, damage))

    def _fields(self, names: Iterable[str]) -> list[pa.Field]:
        stored = self._layout.schema
        return [pa.field(stored.slots[name], stored[name].arrow_type) for name in names]

    def _input(self, names: Sequence[str], *hidden: str) -> Iterator[pa.RecordBatch]:
        """These attributes of the records, in the layout's slots."""
        slots = [*(self._schema.slots[name] for name in names), *hidden]
        renamed = [*(self._layout.schema.slots[name] for name in names), *hidden]
        return (piece.select(slots).rename_columns(renamed) for piece in self._records)

    def _offer_keys(self, database: Database) -> None:
        """Offers the keys of the records that still count."""
        rows, schema = numbered(self._input(self._layout.key), pa.schema(self._fields(self._layout.key)))
        database.offer("now", _where(rows, self.status <= Status.DISPUTED), schema)


def _where(batches: Iterable[pa.RecordBatch], chosen: Mask) -> Iterator[pa.RecordBatch]:
    start = 0
    for rows in batches:
        mask = chosen[start : (start := start + len(rows))]
        yield rows if mask.all() else rows.filter(pa.array(mask))

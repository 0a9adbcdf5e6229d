"""Finds the repeated keys of a comparison's input, and how its records differ from the base."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lines.engine import columns
from lines.engine.batch import DAMAGED, POSITION, Batch, concat
from lines.engine.columns import Mask, Rows
from lines.engine.compare.equality import DIFFERENT, ONLY_LOST, SAME, differing_rows, only_lost
from lines.engine.compare.layout import Layout, compared_together
from lines.engine.compare.partners import KeyNumbers, Partners, Records
from lines.engine.compare.upgrade import Upgrade
from lines.engine.compare.winners import Winner
from lines.engine.gather import BLANK, blanks, gather, side_by_side
from lines.engine.repeats import Repeats, repeated_numbers, repeats_among
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.step import Step

Statuses = NDArray[np.int8]
Verdicts = NDArray[np.int8]
Units = Sequence[Sequence[str]]


class Status(IntEnum):
    UNCHANGED = 0
    NEW = 1
    CHANGED = 2
    DISPUTED = 3
    """Stands for several records with one key that disagree, of which none wins."""
    REPEAT = 4
    """Another record with its key counts, and has the same values."""
    OVERRULED = 5
    """Another record with its key counts or is disputed, and has other values."""
    KEYLESS = 6


@dataclass(frozen=True)
class Differences:
    """Some records that are not simply as the base has them."""

    rows: Rows
    """Where they are in their piece of the input."""
    before: Batch
    """Their base entries; blank for those that have none."""
    in_base: Mask
    verdicts: dict[str, Rows]
    """For each compared attribute: `SAME`, `DIFFERENT` or `ONLY_LOST`."""


Piece = tuple[int, Batch, Differences | None]
"""Some records of the input, after the number of the first and before their differences."""


class Matcher:
    def __init__(self, step: Step, records: Spool, schema: Schema, layout: Layout, keyless: Mask) -> None:
        self.status: Statuses = np.where(keyless, np.int8(Status.KEYLESS), np.int8(Status.UNCHANGED))
        self.settled_keys = 0
        """How many keys had records that disagree, and a winner."""
        self.input = Records(schema, self._read)
        self.deleted = Spool(step.run.spill)
        self._differing = Spool(step.run.spill)
        self._step = step
        self._run = step.run
        self._records = records
        self._schema = schema
        self._layout = layout
        self._before = layout
        self._units: Units = ()

    @property
    def counting(self) -> Mask:
        """The one record of each key that stands for it."""
        return self.status <= Status.DISPUTED

    def find_repeats(self, key_numbers: KeyNumbers | None) -> Repeats:
        counting = self.counting
        if key_numbers:
            return Repeats(*np.flatnonzero(counting)[np.array(repeated_numbers(key_numbers.now[counting]))])
        key = [self._schema[name] for name in self._layout.key]
        keys = self.input.exact_keys(key, counting, self._step.line.zone)
        return Repeats.joined(repeats_among(keys, int(np.count_nonzero(counting)), self._run.spill))

    def settle(self, repeats: Repeats, winner: Winner) -> tuple[Rows, Rows]:
        """Leaves one record counting for each repeated key. Gives the first record of each, and beside it that one."""
        if not len(repeats.later):
            return repeats.first, repeats.first
        numbers, at = np.unique(np.concatenate(repeats), return_index=True)
        firsts = np.tile(repeats.first, 2)[at]
        winners = self._choose_winners(numbers, firsts, winner)
        return numbers[numbers == firsts], winners[numbers == firsts]

    def match(
        self,
        base: Iterable[pa.RecordBatch],
        before: Layout,
        partners: Partners,
        units: Units,
        intact: Collection[str],
        upgrade: Upgrade | None,
    ) -> Iterator[Piece]:
        """Gives each piece with its statuses set. The `intact` attributes have lost nothing, even if damaged."""
        self._before, self._units = before, units
        entries = map(upgrade.without_passwords, base) if upgrade else base
        # An entry that is nothing but its key has nothing to tell its record.
        has_values = units or len(before.schema.names) > len(before.key)
        wanted = partners.places if has_values else blanks(len(self.status), 0)
        for part, now, then in self._beside_partners(entries, before, wanted, partners.gone):
            status, known = self.status[part], partners.places[part] != BLANK
            verdicts = self._verdicts(now, then, before, units, known, intact, upgrade)
            compared = status == Status.UNCHANGED
            status[compared & (verdicts == DIFFERENT).any(axis=0)] = Status.CHANGED
            status[compared & ~known] = Status.NEW
            differs = (status != Status.UNCHANGED) | (verdicts != SAME).any(axis=0)
            differences = None
            if len(rows := np.flatnonzero(differs & (status <= Status.DISPUTED))):
                found = {"n": part.start + rows, "known": known[rows]}
                found |= {f"u{index}": unit[rows] for index, unit in enumerate(verdicts)}
                self._differing.append(stored := pa.record_batch(found | _by_name(then.take(rows))))
                differences = self._differences(stored, part.start)
            yield part.start, now, differences

    def pieces(self) -> Iterator[Piece]:
        """The input again."""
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

    def _choose_winners(self, numbers: Rows, groups: Rows, winner: Winner) -> Rows:
        """`numbers` ascend, and are those of all the records that share their key with another. Gives each one's."""
        ranked = self._schema.having([self._schema[winner.attribute]] if winner.attribute in self._schema else [])
        pieces = self._read(ranked.names, POSITION, DAMAGED)
        records = concat([Batch.from_arrow(piece, ranked) for piece in _rows_numbered(pieces, numbers)])
        chosen, beaten = winner.choose(self._step, records, groups)
        winners, layout = numbers[chosen], self._layout
        partners = blanks(len(self.status), len(self.status))
        partners[numbers] = np.where(winners == numbers, BLANK, winners)
        repeats, units = partners != BLANK, compared_together(list(layout.watched), layout.schema)
        for part, now, then in self._beside_partners(self._read(layout.schema.names), layout, partners):
            verdicts = self._verdicts(now, then, layout, units, repeats[part], set(layout.watched), None)
            self.status[part][repeats[part]] = Status.REPEAT
            self.status[part][(verdicts != SAME).any(axis=0)] = Status.OVERRULED
        overruled = self.status[numbers] == Status.OVERRULED
        self.status[winners[overruled & ~beaten]] = Status.DISPUTED
        self.settled_keys = int((self.status[np.unique(winners[overruled])] != Status.DISPUTED).sum())
        return winners

    def _beside_partners(
        self, stored: Iterable[pa.RecordBatch], before: Layout, partners: Rows, gone: Rows | None = None
    ) -> Iterator[tuple[slice, Batch, pa.RecordBatch]]:
        """The input piece by piece, beside its partners among `stored`. The rows `gone` are kept as deleted."""
        entries = gather(stored, pa.schema(before.fields()), partners, self._run.spill, gone)
        start = 0
        for now, then in side_by_side(self._records, entries):
            self._run.check_cancelled()
            if now is None:
                self.deleted.append(then)
            else:
                yield slice(start, start := start + len(now)), Batch.from_arrow(now, self._schema), then

    def _verdicts(
        self,
        now: Batch,
        then: pa.RecordBatch,
        before: Layout,
        units: Units,
        among: Mask,
        intact: Collection[str],
        upgrade: Upgrade | None,
    ) -> Verdicts:
        """A row for each unit, and a column for each record."""
        verdicts = np.full((len(units), len(now)), SAME, np.int8)
        entries, damaged = dict(zip(before.schema.names, then.columns, strict=True)), now.damaged
        for unit, found in zip(units, verdicts, strict=True):
            new = [_column_or_nulls(now.columns, name, before.schema, len(now)) for name in unit]
            old = [_column_or_nulls(entries, name, self._schema, len(now)) for name in unit]
            rows = differing_rows(new, old, among)
            if upgrade and len(rows):
                rows = rows[~upgrade.differ_only_in_reading(unit, _take(new, rows), _take(old, rows))]
            found[rows] = DIFFERENT
            if len(rows := rows[damaged[rows]]) and not all(name in intact for name in unit):
                found[rows[only_lost(_take(new, rows), _take(old, rows))]] = ONLY_LOST
        return verdicts

    def _differences(self, found: pa.RecordBatch, start: int) -> Differences:
        before = Batch.from_arrow(found.select(list(self._before.schema.slots.values())), self._before.schema)
        verdicts = {name: columns.numbers(found[f"u{at}"]) for at, unit in enumerate(self._units) for name in unit}
        return Differences(columns.numbers(found["n"]) - start, before, columns.mask_of(found["known"]), verdicts)

    def _read(self, names: Sequence[str], *hidden: str) -> Iterator[pa.RecordBatch]:
        """These attributes of the records, as `c0`, `c1`, …"""
        slots = [*(self._schema.slots[name] for name in names), *hidden]
        renamed = [*(f"c{index}" for index in range(len(names))), *hidden]
        return (piece.select(slots).rename_columns(renamed) for piece in self._records)


def _column_or_nulls(side: dict[str, pa.Array], name: str, other: Schema, count: int) -> pa.Array:
    """An attribute that a sparse source did not have on one of the two days is empty there."""
    return side[name] if name in side else pa.nulls(count, other[name].arrow_type)


def _take(unit: Sequence[pa.Array], rows: Rows) -> list[pa.Array]:
    return [column.take(rows) for column in unit]


def _rows_numbered(pieces: Iterable[pa.RecordBatch], numbers: Rows) -> Iterator[pa.RecordBatch]:
    start = 0
    for piece in pieces:
        low, high = np.searchsorted(numbers, [start, start + len(piece)])
        yield piece.take(numbers[low:high] - start)
        start += len(piece)


def _by_name(rows: pa.RecordBatch) -> dict[str, pa.Array]:
    return dict(zip(rows.schema.names, rows.columns, strict=True))

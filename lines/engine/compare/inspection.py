"""Looks through a comparison's changes, as they are written, for the signs of a broken input."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.wording import counted, listed
from lines.engine import columns
from lines.engine.batch import Batch, concat
from lines.engine.columns import Mask, Rows
from lines.engine.compare.brake import Brake, Evidence
from lines.engine.compare.garbling import ascii_part, garbled_rows
from lines.engine.compare.groups import GroupBrake
from lines.engine.compare.key_pairs import write_pairs
from lines.engine.compare.keys import as_one_text, key_texts, one_to_one, without_zeros_and_case
from lines.engine.compare.layout import ComparedAttributes, Layout
from lines.engine.compare.partners import Records
from lines.engine.context import Hold, HoldCause
from lines.engine.step import Step
from lines.engine.tables import TableFile
from lines.engine.values import as_text

_ROW = "row"
"""A hidden column with each key's row in the table of changes."""


class Inspection:
    def __init__(
        self, step: Step, path: str, brake: Brake, now: Layout, before: Layout, base: Records, gone: Rows
    ) -> None:
        self._step = step
        self._path = path
        self._brake = brake
        self._now = now
        self._base = base
        self._gone = gone
        self._emptied: Counter[str] = Counter()
        self._garbled: Counter[str] = Counter()
        self._keeps_keys = bool(len(gone)) and now.has_key_of(before)
        self._new_keys: list[Batch] = []
        self._deleted_keys: list[Batch] = []
        self._lookalikes = np.arange(0), np.arange(0)
        self._groups = GroupBrake(brake, base) if brake.hold_by and base.has(brake.hold_by) else None
        if brake.hold_by and not self._groups:
            step.run.note(f'The base of "{path}" lacks an attribute of hold_by, which applies from the next commit on.')

    def see_records(self, first_row: int, now: Batch, before: Batch, is_new: Mask, changed: Mapping[str, Mask]) -> None:
        """Takes new and changed records, and for each attribute that changed, the records in which it did."""
        emptied = {}
        for name, mask in changed.items():
            blank = mask & columns.empty(now[name])
            if blank.any() and (blank := blank & ~columns.empty(before[name])).any():
                emptied[name] = blank
                self._emptied[name] += int(blank.sum())
            self._garbled[name] += len(garbled_rows(now[name].filter(mask), before[name].filter(mask)))
        if self._groups:
            self._groups.count("new", now, is_new, {})
            self._groups.count("changed", before, ~is_new, emptied)
        if self._keeps_keys and is_new.any():
            self._new_keys.append(self._keys(now, first_row).filter(is_new))

    def see_deleted(self, first_row: int, entries: Batch) -> None:
        if self._groups:
            self._groups.count("deleted", entries, np.ones(len(entries), np.bool_), {})
        if self._new_keys:
            self._deleted_keys.append(self._keys(entries, first_row))

    def holds(self, counts: Mapping[str, int], base_records: int, attributes: ComparedAttributes) -> Iterator[Hold]:
        run, least = self._step.run, self._brake.hold_min_records
        emptied = {
            name: (count, self._count_filled_in_base(name)) for name, count in self._emptied.items() if count > least
        }
        evidence = Evidence(counts, base_records, emptied, attributes.vanished, run.lost)
        yield from (Hold(self._path, reason) for reason in self._brake.reasons(evidence))
        if self._groups:
            yield from (Hold(self._path, reason, HoldCause.GROUP) for reason in self._groups.reasons(not run.key))
        if self._deleted_keys:
            yield from self._compare_keys(concat(self._new_keys), concat(self._deleted_keys))
        if garbled := +self._garbled:
            reason = f"In {listed(garbled, 10)}, the change of {counted(garbled.total(), 'value')} is only that of text"
            yield Hold(self._path, f"{reason} read in the wrong encoding.", HoldCause.ENCODING)

    def write_lookalikes(self) -> TableFile | None:
        """After `holds`: the table of the new and deleted records that pair up, if any do."""
        new_rows, old_rows = self._lookalikes
        if not len(new_rows):
            return None
        new, old = concat(self._new_keys).take(new_rows), concat(self._deleted_keys).take(old_rows)
        rows = {"new_row": columns.numbers(new.hidden[_ROW]), "deleted_row": columns.numbers(old.hidden[_ROW])}
        table, zone = self._step.run.new_table("lookalikes"), self._step.line.zone
        return write_pairs(table, new.columns, old.columns, zone, place=self._gone[old_rows], **rows)

    def _compare_keys(self, new: Batch, deleted: Batch) -> Iterator[Hold]:
        now, before = (self._texts(keys) for keys in (new, deleted))
        loose, was_loose = (key_texts(list(map(without_zeros_and_case, parts))) for parts in (now, before))
        if alike := pc.sum(pc.is_in(was_loose, loose)).as_py():
            self._lookalikes = one_to_one(loose, was_loose)
            reason = (
                f"It would delete {counted(alike, 'record')} whose key comes back as new, with only other leading "
                "zeros or another letter case."
            )
            yield Hold(self._path, reason, HoldCause.KEY_FORM)
        for name, count in self._garbled_keys(now, before):
            self._garbled[name] += count

    def _garbled_keys(self, now: list[pa.Array], before: list[pa.Array]) -> Iterator[tuple[str, int]]:
        if not all(pc.all(pc.string_is_ascii(part)).as_py() for part in [*now, *before]):
            new_rows, old_rows = one_to_one(ascii_part(key_texts(now)), ascii_part(key_texts(before)))
            for name, new, old in zip(self._now.key, now, before, strict=True):
                yield name, len(garbled_rows(new.take(new_rows), old.take(old_rows)))

    def _keys(self, records: Batch, first_row: int) -> Batch:
        keys = Batch({name: records[name] for name in self._now.key}, Batch.blank(len(records)).hidden)
        return keys.put_hidden(_ROW, pa.arange(first_row, first_row + len(records)))

    def _texts(self, keys: Batch) -> list[pa.Array]:
        return [as_one_text(as_text(part, self._step.line.zone)) for part in keys.columns.values()]

    def _count_filled_in_base(self, name: str) -> int:
        return sum(int((~columns.empty(rows[0])).sum()) for rows in self._base.read([name]))

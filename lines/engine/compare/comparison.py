"""Compares records with a base snapshot: raises the events, and writes the changes and the next base."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.brake import Brake, Evidence
from lines.engine.compare.changes import ChangeWriter, names_where
from lines.engine.compare.layout import Layout, Pairing
from lines.engine.compare.matching import Differences, Matcher, Status, Statuses
from lines.engine.compare.statements import DIFFERENT, ONLY_LOST
from lines.engine.context import BaseKey, ChangeSet, Hold
from lines.engine.conversion import Notation, convert
from lines.engine.overlap import read_ahead
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.step import Step
from lines.engine.tables import TableFile, TableWriter

KINDS = ("new", "changed", "deleted", "unchanged")
_KIND_NAMES = pa.array(["unchanged", "new", "changed", None, None, None], pa.string())


class Comparison:
    """Takes all the records with `add`, then `finish` compares them. After that they can be read again."""

    def __init__(self, step: Step, schema: Schema, layout: Layout, key: BaseKey, base: TableFile | None) -> None:
        self.before = Layout.of(base) if base else layout
        if not layout.has_key_of(self.before):
            raise step.error(
                f"The key is now {layout.describe_key()}, but the base has {self.before.describe_key()}. "
                "Put the key back, or clear the base."
            )
        self._step = step
        self._run = step.run
        self._schema = schema.put(*layout.schema)
        self._layout = layout
        self._key = key
        self._base = base
        self._records = Spool(step.run.spill)
        self._keyless: list[Mask] = [np.zeros(0, np.bool_)]
        self._damage = False
        self._matcher: Matcher | None = None
        self._changed: Counter[str] = Counter()
        self._emptied: Counter[str] = Counter()

    @property
    def size(self) -> int:
        """How many records came in."""
        return self._records.rows

    @property
    def deleted_count(self) -> int:
        return self._matcher.deleted.rows if self._matcher and not self._run.partial else 0

    def add(self, batch: Batch) -> None:
        parts = np.array([columns.empty(batch[name]) for name in self._layout.key])
        damaged = batch.damaged
        keyless = parts.all(axis=0) | (damaged & parts.any(axis=0))
        self._step.note_dropped(batch, keyless)
        message = f"It was not compared: it lacks its key, {', '.join(self._layout.key)}."
        batch = self._step.raise_event(batch, keyless, "missing key", message)
        self._damage |= bool(damaged.any())
        self._keyless.append(keyless)
        self._records.append(batch.to_arrow(self._schema))

    def finish_empty(self) -> ChangeSet:
        """Ends a comparison that had no input, and must therefore leave the base as it is."""
        self._step.raise_run_event("empty input", "No record came in, so nothing was compared and the base stays.")
        return self._record(dict.fromkeys(KINDS, 0), None, self._same_base())

    def finish(self, brake: Brake, rolling: bool = True, baseline: bool = False) -> ChangeSet:
        keyless = np.concatenate(self._keyless)
        matcher = self._matcher = Matcher(self._run, self._records, self._schema, self._layout, keyless)
        pairing = Pairing(self._layout, self.before)
        matcher.find_repeats()
        if self._base:
            if message := pairing.describe():
                self._step.raise_run_event("columns changed", message)
            matcher.match(self._base, self.before, pairing.units, self._damage)
        elif not baseline:
            matcher.status[matcher.status == Status.UNCHANGED] = Status.NEW
        changes, next_base = self._write(matcher, moves=rolling or not self._base)
        found = np.bincount(matcher.status, minlength=len(Status)).tolist()
        amounts = found[Status.NEW], found[Status.CHANGED], self.deleted_count, found[Status.UNCHANGED]
        counts = dict(zip(KINDS, amounts, strict=True))
        if self._base and brake.hold:
            emptied = {
                name: (count, self._filled_in(self._base, name))
                for name, count in self._emptied.items()
                if count > brake.hold_min_records
            }
            evidence = Evidence(counts, self._base.count(), emptied, pairing.vanished, self._run.lost)
            self._run.holds += [Hold(self._key.path, reason) for reason in brake.reasons(evidence)]
        return self._record(counts, changes, next_base or self._same_base())

    def records(self, *wanted: Status, annotate: Schema | None = None) -> Iterator[tuple[columns.Rows, Batch]]:
        """The input's records of some statuses, with their numbers. `annotate` is a schema that tells the changes."""
        if self._matcher is None:
            return
        for start, batch, found in self._matcher.pieces():
            status = self._matcher.status[start : start + len(batch)]
            chosen = np.isin(status, wanted)
            if not chosen.any():
                continue
            batch = self._step.raise_event(batch, status == Status.REPEAT, "duplicate key", "", log=False)
            if found:
                batch = self._with_base_values(batch, found, self._schema, disputed=None)
            if annotate:
                batch = self._annotated(batch, status, found, annotate)
            yield start + np.flatnonzero(chosen), batch.filter(chosen)

    def deleted(self) -> Iterator[Batch]:
        """The base entries that no record has, in the base's layout and in key order."""
        if self._matcher and self.deleted_count:
            yield from (Batch.from_arrow(stored, self.before.schema) for stored in self._matcher.deleted)

    def close(self) -> None:
        self._records.close()
        if self._matcher:
            self._matcher.close()

    def _write(self, matcher: Matcher, moves: bool) -> tuple[TableFile | None, TableFile | None]:
        layout = self._stored_layout(matcher)
        changes = ChangeWriter(self._run, layout, self.before, self._step.line.zone.name)
        base = TableWriter(self._run.new_table("base"), pa.schema(layout.fields()), layout.to_data()) if moves else None
        for start, batch, found in read_ahead(matcher.pieces()):
            status = matcher.status[start : start + len(batch)]
            if (repeats := status == Status.REPEAT).any():
                message = f"An earlier record has the same {', '.join(layout.key)}."
                self._step.log_events(batch.filter(repeats), "duplicate key", message)
            batch, stays = batch.conform(layout.schema), status < Status.DISPUTED
            if found:
                batch = self._with_base_values(batch, found, layout.schema, status[found.rows] == Status.DISPUTED)
                stays[found.rows[found.known]] = True
            self._write_changes(changes, batch, status, found)
            if base:
                base.write(batch.filter(stays).to_arrow(layout.schema, hidden=()))
        for gone in self.deleted():
            changes.write(pa.repeat("deleted", len(gone)), Batch.blank(len(gone)), gone, names_where({}, len(gone)))
        if base:
            base.close()
        return changes.close(), base.table if base else None

    def _write_changes(self, changes: ChangeWriter, batch: Batch, status: Statuses, found: Differences | None) -> None:
        reported = (status == Status.NEW) | (status == Status.CHANGED)
        if not reported.any():
            return
        now, status = batch.filter(reported), status[reported]
        before, masks = Batch.blank(len(now)), {}
        if found:
            among = reported[found.rows]
            before = found.before.filter(among)
            changed = status == Status.CHANGED
            masks = {name: (verdicts[among] == DIFFERENT) & changed for name, verdicts in found.verdicts.items()}
        for name, mask in masks.items():
            if mask.any():
                self._changed[name] += int(mask.sum())
                self._emptied[name] += int((mask & columns.empty(now[name]) & ~columns.empty(before[name])).sum())
        changes.write(_KIND_NAMES.take(status), now, before, names_where(masks, len(now)))

    def _stored_layout(self, matcher: Matcher) -> Layout:
        """Today's layout, made wide enough for any base values that have to stay."""
        if not self._damage and not (matcher.status == Status.DISPUTED).any():
            return self._layout
        layout, before = self._layout, self.before.schema
        silent = [name for name in Pairing(layout, self.before).compared if name not in layout.schema]
        lists = [replace(item, multivalued=True) for item in layout.schema if before[item.name].multivalued]
        schema = layout.schema.put(*lists, *(before[name] for name in silent))
        return replace(layout, schema=schema, watched=(*layout.watched, *silent))

    def _with_base_values(self, batch: Batch, found: Differences, schema: Schema, disputed: Mask | None) -> Batch:
        """Gives back what damaged records lost, and to the `disputed` ones all that the base has."""
        for attribute in schema:
            stays = np.zeros(len(found.rows), np.bool_) if disputed is None else disputed & found.known
            if attribute.name in found.verdicts:
                stays = stays | (found.verdicts[attribute.name] == ONLY_LOST)
            elif attribute.name not in self.before.schema or self.before.schema[attribute.name].type != attribute.type:
                continue
            if stays.any():
                values = found.before[attribute.name].filter(stays)
                fitted = convert(values, attribute, Notation(self._step.line.zone)).column
                batch = batch.put(attribute.name, columns.scatter(batch[attribute.name], found.rows[stays], fitted))
        return batch

    def _annotated(self, batch: Batch, status: Statuses, found: Differences | None, schema: Schema) -> Batch:
        batch = batch.put("change", _KIND_NAMES.take(status)).conform(schema)
        if found is None:
            return batch
        changed = status[found.rows] == Status.CHANGED
        masks = {name: verdicts[changed] == DIFFERENT for name, verdicts in found.verdicts.items()}
        rows, before = found.rows[changed], found.before.filter(changed)
        names = columns.scatter(batch["changed_attributes"], rows, names_where(masks, len(rows)))
        batch = batch.put("changed_attributes", names)
        for name, mask in masks.items():
            target = schema[f"previous_{name}"]
            values = convert(before[name].filter(mask), target, Notation(self._step.line.zone)).column
            batch = batch.put(target.name, columns.scatter(batch[target.name], rows[mask], values))
        return batch

    def _filled_in(self, base: TableFile, name: str) -> int:
        return sum(int((~columns.empty(rows[0])).sum()) for rows in base.read([self.before.schema.slots[name]]))

    def _same_base(self) -> TableFile | None:
        """A base that does not move is still written again once the line asks for encryption."""
        if self._base is None or self._base.key or not self._run.key:
            return None
        return self._base.copy_to(self._run.new_table("base"))

    def _record(self, counts: dict[str, int], changes: TableFile | None, next_base: TableFile | None) -> ChangeSet:
        base_records = self._base.count() if self._base else None
        change_set = ChangeSet(self._key, counts, dict(self._changed), base_records, changes, next_base)
        self._run.change_sets.append(change_set)
        return change_set

"""Raises a comparison's events, and writes its changes and the next base."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from collectorweb.declarations.wording import counted
from collectorweb.overlap import read_ahead
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.brake import Brake
from lines.engine.compare.changes import ChangeWriter, changed_names
from lines.engine.compare.equality import DIFFERENT, ONLY_LOST
from lines.engine.compare.inspection import Inspection
from lines.engine.compare.layout import FIRST_READING, ComparedAttributes, Layout
from lines.engine.compare.matching import Differences, Matcher, Piece, Status, Statuses
from lines.engine.compare.next_base import NextBase
from lines.engine.compare.partners import KeyNumbers, Partners, Records
from lines.engine.compare.upgrade import Upgrade, base_as_read_today
from lines.engine.compare.winners import Winner
from lines.engine.context import BaseKey, ChangeSet, Hold, HoldCause
from lines.engine.conversion import Notation, convert
from lines.engine.events import SCRIPT_ERROR
from lines.engine.gather import loading_ahead
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.step import Step
from lines.engine.tables import TableFile

KINDS = ("new", "changed", "deleted", "unchanged")
_KIND_NAMES = pa.array([status.name.lower() if status < Status.DISPUTED else None for status in Status], pa.string())


@dataclass(frozen=True)
class Options:
    winner: Winner = field(default_factory=Winner)
    may_respell_keys: bool = False
    """An entry may take another spelling of its key without being deleted. Nothing else refers to it by that key."""
    carries_over: bool = False
    """The base may have other attributes as its key."""
    fed_directly: bool = False
    """Its records are all that a source read from files or a table, with nothing in between."""
    untouched: frozenset[str] = frozenset()
    """The attributes that only the source has set."""
    repeatable: bool = False
    """The same records must give a base with the same checksum."""


def base_layout(base: TableFile, incoming: Schema) -> Layout:
    """The layout of a base, with its attributes spelt as today's records spell them."""
    layout = Layout.of(base).named_as(incoming.names)
    return base_as_read_today(layout, incoming) if layout.reading == FIRST_READING else layout


class Comparison:
    """Takes all the records with `add`, then `finish` compares them. After that they can be read again."""

    def __init__(
        self,
        step: Step,
        schema: Schema,
        layout: Layout,
        key: BaseKey,
        base: TableFile | None,
        options: Options | None = None,
    ) -> None:
        self._step = step
        self._run = step.run
        self._schema = schema.put(*layout.schema)
        self._layout = layout
        self._key = key
        self._base = base
        self._options = options or Options()
        self.before = base_layout(base, self._schema) if base else layout
        self._check_key()
        self._records = Spool(step.run.spill)
        self._keyless: list[Mask] = [np.zeros(0, np.bool_)]
        self._damage = False
        self._matcher: Matcher | None = None
        self._inspection: Inspection | None = None
        self._next_base: NextBase | None = None
        self._changed: Counter[str] = Counter()

    @property
    def size(self) -> int:
        """How many records came in."""
        return self._records.rows

    @property
    def deleted_count(self) -> int:
        return self._matcher.deleted.rows if self._matcher and not self._run.partial else 0

    def keep_records_in(self, spool: Spool) -> None:
        """Before the first comes, for a caller that can keep them in less room."""
        self._records = spool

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
        self._step.raise_run_event("empty input", "No record came in, so nothing was compared and none is deleted.")
        size = self._base.count() if self._base else None
        self._run.change_sets.append(
            ChangeSet(self._key, dict.fromkeys(KINDS, 0), {}, size, None, self._encrypted_copy_of_base())
        )
        return self._run.change_sets[-1]

    def finish(
        self, brake: Brake, rolling: bool = True, baseline: bool = False, key_numbers: KeyNumbers | None = None
    ) -> ChangeSet:
        """A caller that has numbered the keys anyway saves the time to match them again."""
        matcher = Matcher(self._step, self._records, self._schema, self._layout, np.concatenate(self._keyless))
        self._matcher, self._keyless = matcher, []
        stored = loading_ahead(self._base.read()) if self._base else iter(())
        partners = self._match_keys(matcher, key_numbers)
        if rolling or not self._base:
            table = self._run.new_table("base")
            self._next_base = NextBase(table, self._stored_layout(matcher), self._options.repeatable)
        attributes, former_keys, lookalikes = ComparedAttributes(self._layout, self.before), None, None
        upgrade = (
            Upgrade(self._run.corrections, self.before, self._schema) if self.before.reading == FIRST_READING else None
        )
        pieces = matcher.pieces()
        if self._base and partners:
            if message := attributes.describe():
                self._step.raise_run_event("columns changed", message)
            self._match_the_rest(partners, upgrade)
            pieces = matcher.match(
                stored, self.before, partners, attributes.units, self._attributes_without_errors(), upgrade
            )
            former_keys = partners.write_former_keys()
            if brake.hold:
                entries = Records.of(self._base, self.before)
                self._inspection = Inspection(
                    self._step, self._key.path, brake, self._layout, self.before, entries, partners.gone
                )
        elif not baseline:
            matcher.status[matcher.status == Status.UNCHANGED] = Status.NEW
        changes = self._write(matcher, pieces)
        found = {status: int(np.count_nonzero(matcher.status == status.value)) for status in Status}
        amounts = found[Status.NEW], found[Status.CHANGED], self.deleted_count, found[Status.UNCHANGED]
        counts = dict(zip(KINDS, amounts, strict=True))
        if self._base and (inspection := self._inspection):
            self._run.holds += inspection.holds(counts, self._base.count(), attributes)
            self._run.holds += self._holds_of_a_new_key(matcher)
            if upgrade and changes and (reason := upgrade.reason_to_hold(self._options.fed_directly, rolling)):
                self._run.holds.append(Hold(self._key.path, reason, HoldCause.UPGRADE))
            lookalikes = inspection.write_lookalikes() if self._options.may_respell_keys else None
        change_set = ChangeSet(
            self._key,
            counts,
            dict(self._changed),
            self._base.count() if self._base else None,
            changes,
            self._next_base.table() if self._next_base else self._encrypted_copy_of_base(),
            disputed_keys=found[Status.DISPUTED],
            settled_keys=matcher.settled_keys,
            former_keys=former_keys,
            lookalikes=lookalikes,
        )
        self._run.change_sets.append(change_set)
        return change_set

    def records(self, *wanted: Status, annotate: Schema | None = None) -> Iterator[tuple[columns.Rows, Batch]]:
        """The input's records of some statuses, with their numbers. `annotate` is a schema that tells the changes."""
        if self._matcher is None:
            return
        for start, batch, found in self._matcher.pieces():
            status = self._matcher.status[start : start + len(batch)]
            chosen = np.isin(status, wanted)
            if not chosen.any():
                continue
            batch = self._step.raise_event(batch, _is_repeat(status), "duplicate key", "", log=False)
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
        if self._next_base:
            self._next_base.give_up()
        self._records.close()
        if self._matcher:
            self._matcher.close()

    def _check_key(self) -> None:
        now, before = self._layout, self.before
        if now.has_key_of(before):
            return
        changed = f"The key is now {now.describe_key()}, but the base has {before.describe_key()}."
        if not self._options.carries_over:
            carry = ", set on_key_change to carry_over" if self._options.may_respell_keys else ""
            raise self._step.error(f"{changed} Put the key back{carry}, or clear the base.")
        if not (all(name in before.schema for name in now.key) or all(name in self._schema for name in before.key)):
            raise self._step.error(
                f"{changed} The base lacks the new key and the records lack the old one, so nothing ties them "
                "together. Run once on an input that has both, or clear the base."
            )

    def _match_keys(self, matcher: Matcher, key_numbers: KeyNumbers | None) -> Partners | None:
        """Settles the repeated keys, and matches those that the base has as they are. Mostly one pass does both."""
        has_same_key, winner = self._layout.has_key_of(self.before), self._options.winner
        if self._base and has_same_key and not key_numbers:
            partners = Partners(self._step, matcher.input, matcher.counting, self._layout, self._base, self.before)
            firsts, winners = matcher.settle(partners.match_by_key(), winner)
            partners.hand_over(firsts, winners, matcher.counting)
            return partners
        matcher.settle(matcher.find_repeats(key_numbers), winner)
        if not self._base:
            return None
        partners = Partners(self._step, matcher.input, matcher.counting, self._layout, self._base, self.before)
        if has_same_key and key_numbers:
            partners.match_by_numbers(key_numbers)
        return partners

    def _match_the_rest(self, partners: Partners, upgrade: Upgrade | None) -> None:
        if self._layout.has_key_of(self.before):
            if upgrade and upgrade.has_corrections and self._options.may_respell_keys:
                partners.match_corrected_keys(upgrade)
        else:
            partners.match_across_keys()
            keys = f"from the key {self.before.describe_key()} to {self._layout.describe_key()}"
            self._run.note(f'The base of "{self._key.path}" was carried over {keys}.')
        if upgrade and upgrade.has_corrections:
            partners.forget_junk(upgrade)
        partners.find_gone()

    def _attributes_without_errors(self) -> frozenset[str]:
        """Damage is known by the record, but an attribute that was read without an error has had no part in it."""
        return frozenset() if self._run.events.counts[SCRIPT_ERROR] else self._options.untouched - self._run.unreadable

    def _holds_of_a_new_key(self, matcher: Matcher) -> Iterator[Hold]:
        left_out = int((~matcher.counting).sum())
        if left_out and self.deleted_count and not self._layout.has_key_of(self.before):
            reason = (
                f"It would delete {counted(self.deleted_count, 'record')}, and the new key is missing or repeated "
                f"in {counted(left_out, 'record')}."
            )
            yield Hold(self._key.path, reason, HoldCause.KEY_CHANGE)

    def _write(self, matcher: Matcher, pieces: Iterator[Piece]) -> TableFile | None:
        layout = self._stored_layout(matcher)
        changes = ChangeWriter(self._run, layout, self.before, self._step.line.zone.name)
        for start, batch, found in read_ahead(pieces):
            status = matcher.status[start : start + len(batch)]
            self._log_repeats(batch, status)
            differing = {name: found.rows[each == DIFFERENT] for name, each in found.verdicts.items()} if found else {}
            self._step.witness.compared(self._step, batch, status, differing)
            batch, stays = batch.conform(layout.schema), status < Status.DISPUTED
            if found:
                batch = self._with_base_values(batch, found, layout.schema, status[found.rows] == Status.DISPUTED)
                stays[found.rows[found.in_base]] = True
            self._write_changes(changes, batch, status, found)
            if self._next_base:
                self._next_base.write(batch, stays)
        if self._next_base:
            self._next_base.end()
        for gone in self.deleted():
            if self._inspection:
                self._inspection.see_deleted(changes.rows, gone)
            changes.write(pa.repeat("deleted", len(gone)), Batch.blank(len(gone)), gone, changed_names({}, len(gone)))
        return changes.close()

    def _log_repeats(self, batch: Batch, status: Statuses) -> None:
        if not (repeated := _is_repeat(status)).any():
            return
        winner = self._options.winner
        same = f"{'An earlier' if winner.rule in ('none', 'first') else 'Another'} record has the same"
        same += f" {', '.join(self._layout.key)}"
        outcome = "None of them is compared" if winner.rule == "none" else f"Of these, {winner} counts"
        tie = ", or none if that does not tell them apart" if winner.rule == "highest" else ""
        messages = {Status.REPEAT: f"{same}.", Status.OVERRULED: f"{same}, and other values. {outcome}{tie}."}
        self._step.log_events(batch.filter(repeated), "duplicate key", [messages[s] for s in status[repeated].tolist()])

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
            masks = {name: mask for name, mask in masks.items() if mask.any()}
        self._changed.update({name: int(mask.sum()) for name, mask in masks.items()})
        if self._inspection:
            self._inspection.see_records(changes.rows, now, before, status == Status.NEW, masks)
        changes.write(_KIND_NAMES.take(status), now, before, changed_names(masks, len(now)))

    def _stored_layout(self, matcher: Matcher) -> Layout:
        """Today's layout, made wide enough for any base values that have to stay."""
        if not (self._damage or (matcher.status == Status.DISPUTED.value).any()):
            return self._layout
        layout, before = self._layout, self.before.schema
        silent = [name for name in ComparedAttributes(layout, self.before).compared if name not in layout.schema]
        lists = [
            replace(item, multivalued=True, aligned=before[item.name].aligned)
            for item in layout.schema
            if before[item.name].multivalued and not item.multivalued
        ]
        schema = layout.schema.put(*lists, *(before[name] for name in silent))
        return replace(layout, schema=schema, watched=(*layout.watched, *silent))

    def _with_base_values(self, batch: Batch, found: Differences, schema: Schema, disputed: Mask | None) -> Batch:
        """Gives back what damaged records lost, and to the `disputed` ones all that the base has."""
        for attribute in (item for item in schema if item.name not in self._layout.key):
            stays = np.zeros(len(found.rows), np.bool_) if disputed is None else disputed & found.in_base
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
        names = columns.scatter(batch["changed_attributes"], rows, changed_names(masks, len(rows)))
        batch = batch.put("changed_attributes", names)
        for name, mask in masks.items():
            target = schema[f"previous_{name}"]
            values = convert(before[name].filter(mask), target, Notation(self._step.line.zone)).column
            batch = batch.put(target.name, columns.scatter(batch[target.name], rows[mask], values))
        return batch

    def _encrypted_copy_of_base(self) -> TableFile | None:
        """A base that does not move is still written again once the line asks for encryption."""
        if self._base is None or self._base.key or not self._run.key:
            return None
        return self._base.copy_to(self._run.new_table("base"))


def _is_repeat(status: Statuses) -> Mask:
    repeated: Mask = (status == Status.REPEAT) | (status == Status.OVERRULED)
    return repeated

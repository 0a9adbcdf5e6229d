"""A join at work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from connections.formats.dn import escape_dn_value
from lines.components.filters.join.index import KeyIndex, Pairs, Postings
from lines.components.filters.join.limits import ExtraMatches, ExtraRowsRead, check_combinations
from lines.components.filters.join.ranking import Ranking, rank
from lines.components.filters.join.settings import DistinguishedName, JoinSettings
from lines.components.filters.join.unmatched import Unmatched
from lines.engine import columns, lists
from lines.engine.batch import PART_BYTES, Batch, concat
from lines.engine.columns import Mask, Rows
from lines.engine.component import Processor
from lines.engine.conversion import Converted, Notation, convert
from lines.engine.macros import Condition, Function
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step
from lines.engine.witness import Lookup

_PAIRS_AT_ONCE = 250_000


@dataclass(frozen=True)
class _Secondary:
    records: Batch
    ranking: Ranking
    copied: Batch
    """Only the attributes that a match hands over. The others, such as a list of members, are never repeated."""
    copied_bytes: Rows


class Joiner(Processor):
    def __init__(self, join: JoinSettings, step: Step) -> None:
        self._join = join
        self._step = step
        self._conditions = [Condition(step, text, "conditions", at) for at, text in enumerate(join.conditions) if text]
        self._select = Function(step, join.select_function, "select_function")
        self._notation = Notation(step.line.zone)
        schema = step.secondary or Schema()
        named = {setting.text for setting in join.settings()}.union(join.dn.parts() if join.dn else ())
        whole = join.select_function or step.carries_unmatched
        self._schema = schema.having(item for item in schema if whole or item.name in named)
        self._rows_read = ExtraRowsRead(join, step)

    def open(self) -> None:
        if not self._join.cache:
            return
        join = self._join
        self._secondary = self._ranked(self._read(None))
        records, ranking = self._secondary.records, self._secondary.ranking
        check_combinations(join, self._step, records, (key.secondary for key in join.keys))
        self._index = KeyIndex(records, join.keys)
        pairs = self._index.by_code
        self._all = Postings(pairs, len(self._index))
        keyed = np.zeros(len(records), np.bool_)
        keyed[pairs.rows] = True
        self._damage_may_hide_matches = bool((records.damaged & ~(keyed & ranking.eligible)).any())
        pairs = pairs.where(ranking.best(pairs.owners, pairs.rows))
        if not join.uses_every_match:
            pairs = pairs.where(pairs.firsts() | pairs.lasts())
        self._best = Postings(pairs, len(self._index))
        self._extra = ExtraMatches(join, self._step, self._index, self._best.sizes) if join.uses_every_match else None
        self._unmatched = Unmatched(self._step, records, self._index) if self._step.carries_unmatched else None

    def write(self, batch: Batch) -> Iterator[Batch]:
        wanted = np.ones(len(batch), np.bool_)
        for condition in self._conditions:
            batch, wanted = condition.evaluate(batch, wanted)
        return self._from_cache(batch, wanted) if self._join.cache else self._from_source(batch, wanted)

    def unmatched(self) -> Iterable[Batch]:
        return self._unmatched.records() if self._unmatched else []

    def understudy(self, step: Step) -> Processor | None:
        if not self._join.cache:
            return None  # It would have to ask its source.
        on_many = "first" if self._join.on_many == "fail" else self._join.on_many
        other = Joiner(self._join.model_copy(update={"on_none": "keep", "on_many": on_many, "limit": None}), step)
        other._secondary, other._index = self._secondary, self._index
        other._all, other._best = self._all, self._best
        other._damage_may_hide_matches = self._damage_may_hide_matches
        other._extra = other._unmatched = None
        return other

    def _read(self, parameters: Batch | None) -> Batch:
        batches = [batch.conform(self._schema) for batch in self._step.read_secondary(parameters)]
        return concat(batches or [Batch.blank(0).conform(self._schema)])

    def _ranked(self, records: Batch) -> _Secondary:
        join = self._join
        names = [*(item.origin for item in join.attributes), *(join.dn.parts()[1::2] if join.dn else ())]
        copied = Batch({name: records[name] for name in names}, records.hidden)
        ranking = rank(records, join.window, join.priority, self._step)
        return _Secondary(records, ranking, copied, copied.bytes_per_record())

    def _from_cache(self, batch: Batch, wanted: Mask) -> Iterator[Batch]:
        check_combinations(self._join, self._step, batch, (key.main for key in self._join.keys))
        codes = self._index.look_up(batch, wanted)
        if self._join.limit:
            # A sum over a list's keys may count one candidate twice, so it only says where to look.
            most = np.bincount(codes.owners, self._all.sizes[codes.rows], len(batch))
            for row in np.flatnonzero(most > self._join.limit).tolist():
                self._check_limit(batch, row, len(self._all.rows_for(codes, row)))
        if self._extra:
            self._extra.count(batch, codes)
        if self._unmatched:
            self._unmatched.note(batch, wanted, codes)
        sizes = np.bincount(codes.owners, self._best.sizes[codes.rows], len(batch)).astype(np.int64)
        for part in lists.spans(sizes, _PAIRS_AT_ONCE):
            own = codes.of_owners(part)
            pairs, candidates = self._best.candidates(own), partial(self._all.rows_for, own)
            records = batch.slice(part.start, part.stop - part.start)
            yield from self._joined(
                records, wanted[part], self._secondary, pairs, self._damage_may_hide_matches, candidates
            )

    def _from_source(self, batch: Batch, wanted: Mask) -> Iterator[Batch]:
        start, found, sizes = 0, [Batch.blank(0).conform(self._schema)], []
        total = 0
        for row in range(len(batch)):
            if wanted[row]:
                found.append(self._read(batch.slice(row, 1)))
                self._check_limit(batch, row, len(found[-1]))
                if self._join.uses_every_match:
                    self._rows_read.count(batch, row, len(found[-1]))
            sizes.append(len(found[-1]) if wanted[row] else 0)
            total += sizes[-1]
            if total >= _PAIRS_AT_ONCE or row == len(batch) - 1:
                secondary = self._ranked(concat(found))
                pairs = Pairs(np.repeat(np.arange(len(sizes)), sizes), np.arange(total))
                ruled_out = secondary.records.damaged & ~secondary.ranking.eligible
                doubtful = columns.any_per_row(ruled_out, pairs.owners, len(sizes))
                records = batch.slice(start, len(sizes))
                yield from self._joined(records, wanted[start : row + 1], secondary, pairs, doubtful, pairs.rows_of)
                start, found, sizes, total = row + 1, found[:1], [], 0

    def _check_limit(self, batch: Batch, row: int, count: int) -> None:
        if self._join.limit and count > self._join.limit:
            message = f"The record has {count:,} candidates, over the limit of {self._join.limit:,}. Check the keys."
            raise self._step.error(message, "limit", at=(batch, row))

    def _joined(
        self,
        batch: Batch,
        wanted: Mask,
        secondary: _Secondary,
        pairs: Pairs,
        doubtful: Mask | bool,
        candidates: Callable[[int], Rows],
    ) -> Iterator[Batch]:
        """`doubtful` says that damage to a secondary record may be why a record has no match."""
        ranking = secondary.ranking
        pairs = pairs.where(ranking.best(pairs.owners, pairs.rows) & ~ranking.excluded[pairs.rows])
        if self._join.select_function and len(pairs):
            batch, chosen = self._select.select(batch, pairs.owners, secondary.records, pairs.rows)
            pairs = Pairs(pairs.owners[chosen], pairs.rows[chosen])
        counts = pairs.counts(len(batch))
        missed = wanted & (counts == 0)
        batch = self._apply_policies(batch.damage(missed & doubtful), missed, counts > 1)
        if self._join.on_many in ("first", "last"):
            pairs = pairs.where(pairs.firsts() if self._join.on_many == "first" else pairs.lasts())
        stays = ~missed if self._join.on_none == "drop" else np.ones(len(batch), np.bool_)
        self._step.note_dropped(batch, ~stays)
        by = [key.main for key in self._join.keys]
        lookup = Lookup(wanted, by, secondary.records, candidates, pairs.owners, pairs.rows)
        self._step.witness.joined(self._step, batch, lookup)
        self._step.witness.dropped(self._step, batch, ~stays, f'no record of "{self._join.secondary}" matched')
        batch = batch.conform(self._step.outgoing)
        if self._join.on_many == "each":
            return self._one_per_match(batch, stays, secondary, pairs)
        return self._one_per_record(batch, stays, secondary, pairs)

    def _one_per_record(self, batch: Batch, stays: Mask, secondary: _Secondary, pairs: Pairs) -> Iterator[Batch]:
        sizes = np.bincount(pairs.owners, secondary.copied_bytes[pairs.rows], len(batch)).astype(np.int64)
        for part in lists.spans(sizes, PART_BYTES):
            own = pairs.of_owners(part)
            records = batch.slice(part.start, part.stop - part.start)
            yield self._copy(records, own.owners, secondary.copied.take(own.rows)).filter(stays[part])

    def _one_per_match(self, batch: Batch, stays: Mask, secondary: _Secondary, pairs: Pairs) -> Iterator[Batch]:
        counts = pairs.counts(len(batch))
        rows = np.repeat(np.arange(len(batch)), np.maximum(counts, 1) * stays)
        has_match = counts[rows] > 0
        matches, sizes = np.zeros(len(rows), np.int64), batch.bytes_per_record()[rows]
        matches[has_match] = pairs.rows
        sizes[has_match] += secondary.copied_bytes[pairs.rows]
        for part in lists.spans(sizes, PART_BYTES):
            matched = np.flatnonzero(has_match[part])
            yield self._copy(batch.take(rows[part]), matched, secondary.copied.take(matches[part][matched]))

    def _apply_policies(self, batch: Batch, none: Mask, many: Mask) -> Batch:
        join, step = self._join, self._step
        outcomes = (
            ("on_none", none, join.none_event, f'No record of "{join.secondary}" matches.'),
            ("on_many", many, join.many_event, f'Several records of "{join.secondary}" match.'),
        )
        for setting, mask, event, message in outcomes:
            if getattr(join, setting) == "fail" and mask.any():
                raise step.error(message, setting, at=(batch, int(mask.argmax())))
            batch = step.raise_event(batch, mask, event, message)
        return batch

    def _copy(self, batch: Batch, owners: Rows, matches: Batch) -> Batch:
        """Copies from `matches`, each to its owner."""
        if not len(owners):
            return batch
        batch = batch.damage(columns.any_per_row(matches.damaged, owners, len(batch)))
        arriving = {item.name: Converted(matches[item.origin]) for item in self._join.attributes}
        if self._join.dn:
            arriving[self._join.dn.attribute] = self._distinguished_names(self._join.dn, matches)
        values = []
        for name, given in arriving.items():
            target = Attribute(name, self._step.outgoing[name].type, columns.is_list(given.column))
            fitted = convert(given.column, target, self._notation)
            values.append(fitted.column)
            errors = {int(owners[row]): reason for row, reason in sorted((given.errors | fitted.errors).items())}
            batch = self._step.raise_conversion_errors(batch, name, errors)
        if self._join.on_many == "collect" and values:
            owners, groups = np.unique(owners, return_inverse=True)
            values = lists.collect(values, groups, len(owners))
        for name, column in zip(arriving, values, strict=True):
            column = columns.as_list(column) if self._step.outgoing[name].multivalued else column
            batch = batch.put(name, columns.scatter(batch[name], owners, column))
        return batch

    def _distinguished_names(self, dn: DistinguishedName, matches: Batch) -> Converted:
        parts = dn.parts()
        names, errors = [parts[0]] * len(matches), {}
        for attribute, after in zip(parts[1::2], parts[2::2], strict=True):
            texts = convert(matches[attribute], Attribute(attribute), self._notation)
            for row, text in enumerate(texts.column.to_pylist()):
                if text:
                    names[row] += escape_dn_value(text) + after
                else:
                    errors[row] = texts.errors.get(row, f"The match has no {attribute} to put in the name.")
        return Converted(
            pa.array([None if row in errors else name for row, name in enumerate(names)], pa.string()), errors
        )

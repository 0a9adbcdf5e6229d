"""A join at work."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from connections.formats.dn import escape_dn_value
from lines.components.filters.join.index import KeyIndex, Pairs, Postings
from lines.components.filters.join.ranking import Ranking, rank
from lines.components.filters.join.settings import DistinguishedName, JoinSettings
from lines.engine import columns, lists
from lines.engine.batch import Batch, concat
from lines.engine.columns import Mask, Rows
from lines.engine.component import Processor
from lines.engine.conversion import Converted, Notation, convert
from lines.engine.macros import Condition, Function
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step

_PAIRS_AT_ONCE = 250_000


class Joiner(Processor):
    def __init__(self, join: JoinSettings, step: Step) -> None:
        self._join = join
        self._step = step
        self._conditions = [Condition(step, text, "conditions", at) for at, text in enumerate(join.conditions) if text]
        self._select = Function(step, join.select_function, "select_function")
        self._notation = Notation(step.line.zone)
        schema = step.secondary or Schema()
        named = {setting.text for setting in join.settings()}.union(join.dn.parts() if join.dn else ())
        self._schema = schema.having(item for item in schema if join.select_function or item.name in named)

    def open(self) -> None:
        if not self._join.cache:
            return
        join = self._join
        self._secondary = self._read(None)
        self._ranking = rank(self._secondary, join.window, join.priority, self._step)
        self._index = KeyIndex(self._secondary, join.keys)
        pairs = self._index.by_code
        self._all = Postings(pairs, len(self._index))
        keyed = np.zeros(len(self._secondary), np.bool_)
        keyed[pairs.rows] = True
        self._doubtful = bool((self._secondary.damaged & ~(keyed & self._ranking.eligible)).any())
        pairs = pairs.where(self._ranking.best(pairs.owners, pairs.rows))
        if not join.select_function and join.on_many not in ("each", "collect"):
            pairs = pairs.where(pairs.firsts() | pairs.lasts())
        self._best = Postings(pairs, len(self._index))

    def write(self, batch: Batch) -> Iterator[Batch]:
        wanted = np.ones(len(batch), np.bool_)
        for condition in self._conditions:
            batch, wanted = condition.evaluate(batch, wanted)
        return self._from_cache(batch, wanted) if self._join.cache else self._from_source(batch, wanted)

    def _read(self, parameters: Batch | None) -> Batch:
        batches = [batch.conform(self._schema) for batch in self._step.read_secondary(parameters)]
        return concat(batches or [Batch.blank(0).conform(self._schema)])

    def _from_cache(self, batch: Batch, wanted: Mask) -> Iterator[Batch]:
        codes = self._index.look_up(batch, wanted)
        if self._join.limit:
            # A sum over a list's keys may count one candidate twice, so it only says where to look.
            most = np.bincount(codes.owners, self._all.sizes[codes.rows], len(batch))
            for row in np.flatnonzero(most > self._join.limit).tolist():
                self._check_limit(batch, row, len(self._all.candidates(codes.where(codes.owners == row))))
        sizes = np.bincount(codes.owners, self._best.sizes[codes.rows], len(batch)).astype(np.int64)
        for part in lists.spans(sizes, _PAIRS_AT_ONCE):
            first, last = np.searchsorted(codes.owners, [part.start, part.stop])
            pairs = self._best.candidates(Pairs(codes.owners[first:last] - part.start, codes.rows[first:last]))
            records = batch.slice(part.start, part.stop - part.start)
            yield from self._joined(records, wanted[part], self._secondary, self._ranking, pairs, self._doubtful)

    def _from_source(self, batch: Batch, wanted: Mask) -> Iterator[Batch]:
        start, found, sizes = 0, [Batch.blank(0).conform(self._schema)], []
        total = 0
        for row in range(len(batch)):
            if wanted[row]:
                found.append(self._read(batch.slice(row, 1)))
                self._check_limit(batch, row, len(found[-1]))
            sizes.append(len(found[-1]) if wanted[row] else 0)
            total += sizes[-1]
            if total >= _PAIRS_AT_ONCE or row == len(batch) - 1:
                secondary = concat(found)
                ranking = rank(secondary, self._join.window, self._join.priority, self._step)
                pairs = Pairs(np.repeat(np.arange(len(sizes)), sizes), np.arange(total))
                doubtful = columns.any_per_row(secondary.damaged & ~ranking.eligible, pairs.owners, len(sizes))
                records = batch.slice(start, len(sizes))
                yield from self._joined(records, wanted[start : row + 1], secondary, ranking, pairs, doubtful)
                start, found, sizes, total = row + 1, found[:1], [], 0

    def _check_limit(self, batch: Batch, row: int, count: int) -> None:
        if self._join.limit and count > self._join.limit:
            message = f"The record has {count:,} candidates, over the limit of {self._join.limit:,}. Check the keys."
            raise self._step.error(message, "limit", at=(batch, row))

    def _joined(
        self, batch: Batch, wanted: Mask, secondary: Batch, ranking: Ranking, pairs: Pairs, doubtful: Mask | bool
    ) -> Iterator[Batch]:
        """`doubtful` says that damage to a secondary record may be why a record has no match."""
        pairs = pairs.where(ranking.best(pairs.owners, pairs.rows) & ~ranking.excluded[pairs.rows])
        if self._join.select_function and len(pairs):
            batch, chosen = self._select.select(batch, pairs.owners, secondary.take(pairs.rows))
            pairs = Pairs(pairs.owners[chosen], pairs.rows[chosen])
        counts = pairs.counts(len(batch))
        unmatched = wanted & (counts == 0)
        batch = self._apply_policies(batch.damage(unmatched & doubtful), unmatched, counts > 1)
        if self._join.on_many in ("first", "last"):
            pairs = pairs.where(pairs.firsts() if self._join.on_many == "first" else pairs.lasts())
        stays = ~unmatched if self._join.on_none == "drop" else np.ones(len(batch), np.bool_)
        self._step.note_dropped(batch, ~stays)
        batch = batch.conform(self._step.outgoing)
        if self._join.on_many != "each":
            yield self._copy(batch, pairs.owners, secondary.take(pairs.rows)).filter(stays)
            return
        rows = np.repeat(np.arange(len(batch)), np.maximum(counts, 1) * stays)
        matches = np.full(len(rows), -1)
        matches[counts[rows] > 0] = pairs.rows
        for part in batch.parts_to_take(rows):
            matched = np.flatnonzero(matches[part] >= 0)
            yield self._copy(batch.take(rows[part]), matched, secondary.take(matches[part][matched]))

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
            arriving[self._join.dn.attribute] = self._names(self._join.dn, matches)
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

    def _names(self, dn: DistinguishedName, matches: Batch) -> Converted:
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

"""Notes the keys of the records that a run drops, and at its end gives each deleted record its cause.

A line that drops nothing and leaves its keys as it read them has nothing to note.
"""

import logging
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import POSITION, Batch, concat
from lines.engine.causes.approaches import Approach, sources
from lines.engine.causes.misses import BEFORE_THE_KEY, BY_ALIAS, Miss, MissWitness
from lines.engine.causes.rehearsal import as_they_are, has_the_key, only_the_key, only_what_is_needed
from lines.engine.causes.successors import Changes, with_key_in_another_form, with_the_same_values
from lines.engine.causes.table import NO_ROW, CauseTable, Kind, NotedCause
from lines.engine.columns import Mask, Rows
from lines.engine.compare.keys import comparable_keys, key_texts
from lines.engine.component import ComparedKey, Filter
from lines.engine.context import BaseKey, ChangeSet, RunContext
from lines.engine.step import Plan, Step

logger = logging.getLogger(__name__)

MOST_REHEARSED = 100_000
"""Of the dropped records whose key is still to be made. Past that, the work would show in the run's time."""
_MOST_PIECES = 1_000
_NO_CAUSE = -1
_OUT_OF_ITS_LIST = "it took this value out of its list, or changed it"
_NOT_PASSED_ON = "got a record with this key, and passed on none with it"


@dataclass
class _Pile:
    """Records with nothing but their keys."""

    key: ComparedKey
    rank: int
    listed: str = ""
    """The attribute of the key that is still a list after their step, and is enumerated on the way."""
    batches: list[Batch] = field(default_factory=list)
    _pieces: int = 0

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        self._pieces += 1
        if self._pieces == _MOST_PIECES:
            last = self.batches[-_MOST_PIECES:]
            if len({tuple((name, column.type) for name, column in each.columns.items()) for each in last}) == 1:
                self.batches[-_MOST_PIECES:] = [concat(last)]
            self._pieces = 0

    def has_keys(self) -> bool:
        return any(len(self.key.of(batch)[0]) for batch in self.batches)

    def item_by_item(self) -> "_Pile":
        batches = []
        for batch in self.batches:
            items, owners = columns.flatten(columns.as_list(batch[self.listed]))
            batches.append(batch.put(self.listed, pa.nulls(len(batch))).take(owners).put(self.listed, items))
        return _Pile(self.key, self.rank, batches=batches)

    def find(self, names: tuple[str, ...], keys: pa.Array) -> tuple[Rows, pa.Array]:
        """The indexes of those `keys` that its records have, and such a record's position for each."""
        own, positions = [], []
        for batch in self.batches:
            owners, parts = self.key.of(batch)
            by_name = dict(zip(self.key.parts, parts, strict=True))
            own.append(comparable_keys([by_name[name] for name in names]))
            positions.append(batch.hidden[POSITION].take(owners))
        found = pc.index_in(pa.chunked_array(own), keys).combine_chunks()
        there = ~columns.absent(found)
        return columns.numbers(found)[there], pa.concat_arrays(positions).filter(there)


class DropNotes(MissWitness):
    def __init__(self) -> None:
        super().__init__()
        self._piles: dict[BaseKey, dict[tuple[NotedCause, str], _Pile]] = defaultdict(dict)
        self._rekeying: dict[str, list[Approach]] = {}
        """For a step that may change a key which its records have already, the approaches on which it does."""
        self._makers: dict[BaseKey, dict[str, None]] = defaultdict(dict)
        self._in_the_key: dict[BaseKey, set[str]] = defaultdict(set)
        self._sources: dict[BaseKey, set[str]] = defaultdict(set)
        self._inexact: set[BaseKey] = set()
        self._dropper = ""
        """A component that has cost some comparison a record."""
        self._rehearsed = 0

    def meet(self, plan: Plan) -> None:
        super().meet(plan)
        self._inexact |= {key.base for key in self.approaches.keys.values() if not key.exact}
        for path, approaches in self.approaches.entering.items():
            made_here = {each.goal: each for each in approaches if each.makers and each.makers[0].path == path}
            self._rekeying[path] = [each for each in made_here.values() if _sets_the_key_itself(each)]
            for each in approaches:
                self._makers[each.key.base] |= dict.fromkeys(step.path for step in each.makers)
                self._in_the_key[each.key.base] |= each.needs or set()
        for step in sources(plan):
            for each in self.approaches.leaving.get(step.path, ()):
                self._sources[each.key.base].add(step.path)

    def read(self, step: Step, raw: Batch, batch: Batch) -> Batch:
        """A query may lose a key without a filter: by an expression, an aggregate, or the `unnest` of an empty list."""
        if getattr(step.component, "query", ""):
            for approach in self.approaches.leaving[step.path]:
                if approach.is_direct and approach.key.exact and has_the_key(approach, batch):
                    pile = self._pile(step, approach, NotedCause(Kind.KEY_CHANGED, step.path))
                    pile.add(only_the_key(approach, batch))
        return batch

    def entering(self, step: Step, batch: Batch) -> Batch:
        for approach in self._rekeying[step.path]:
            if has_the_key(approach, batch):
                self._pile(step, approach, NotedCause(Kind.KEY_CHANGED, step.path)).add(only_the_key(approach, batch))
                if len(_lists_enumerated_later(step, approach)) > 1:
                    self.doubt(step, approach, "may change lists, of which several make the key")
        return super().entering(step, batch)

    def missed(self, miss: Miss, batch: Batch, mask: Mask) -> None:
        approach, records = miss.approach, only_what_is_needed(miss.approach, batch).filter(mask)
        self._rehearsed += 0 if approach.is_direct else len(records)
        if approach.is_direct or self._rehearsed <= MOST_REHEARSED:
            foreseen = self.rehearsal.foresee(approach, records)
        else:
            foreseen = as_they_are(approach, records)
            self.doubt(miss.step, approach, "dropped too many records before they had their key")
        if miss.unfinished or foreseen.unsure.any():
            self.doubt(miss.step, approach, BEFORE_THE_KEY)
        if len(foreseen.records):
            self._pile(miss.step, approach, NotedCause(Kind.DROPPED, miss.step.path, miss.reason)).add(foreseen.records)

    def write_causes(self, run: RunContext) -> None:
        self.doubt_silent_drops()
        for found in sorted(run.change_sets, key=lambda found: found.key in self._inexact):
            if found.changes and found.counts["deleted"]:
                self._causes_or_unknown(run, found, Changes(found.changes)).write_beside(found.changes)

    def _causes_or_unknown(self, run: RunContext, found: ChangeSet, changes: Changes) -> CauseTable:
        """The comparison is done, and causes are not worth losing it for."""
        try:
            return self._causes(run, found, changes)
        except Exception:
            logger.exception("Run %s could not work out the causes of its deletions.", run.run_id)
            verdicts = _Verdicts(changes)
            verdicts.give_the_rest(NotedCause(Kind.UNKNOWN, reason="working it out failed, as the server's log says"))
            return CauseTable(list(verdicts.causes), verdicts.indexes, verdicts.new_rows, [])

    def _pile(self, step: Step, approach: Approach, cause: NotedCause) -> _Pile:
        piles = self._piles[approach.key.base]
        if (cause, approach.goal.path) not in piles:
            piles[cause, approach.goal.path] = _Pile(approach.key, step.tally.rank, _enumerated_later(step, approach))
        return piles[cause, approach.goal.path]

    def _causes(self, run: RunContext, found: ChangeSet, changes: Changes) -> CauseTable:
        verdicts = _Verdicts(changes)
        if found.key not in self._makers:
            verdicts.give_the_rest(NotedCause(Kind.UNKNOWN, reason="the line no longer has a target for these records"))
        elif not changes.now.has_key_of(changes.before):
            verdicts.give_the_rest(NotedCause(Kind.UNKNOWN, reason="the comparison has another key than before"))
        else:
            self._blame_components(run, found.key, verdicts)
            self._find_successors(run, found.key, verdicts)
            self._blame_changes_to_lists(found.key, verdicts)
            verdicts.give_the_rest(self._cause_of_the_rest(run, found.key))
        return CauseTable(list(verdicts.causes), verdicts.indexes, verdicts.new_rows, list(self._makers[found.key]))

    def _blame_components(self, run: RunContext, base: BaseKey, verdicts: "_Verdicts") -> None:
        """Of several records with one key, the one that got furthest tells why the key is missing."""
        if not self._piles[base]:
            return
        changes = verdicts.changes
        keys = _deleted_keys(changes)
        piles = sorted(self._piles[base].items(), key=lambda item: (item[0][0].kind is not Kind.DROPPED, -item[1].rank))
        for (cause, _), pile in piles:
            indexes, positions = pile.find(changes.now.key, keys)
            if cause.kind is Kind.DROPPED:
                verdicts.give(indexes, cause)
                self._dropper = self._dropper or (cause.component if len(indexes) else "")
            elif len(indexes):
                new_rows = _new_rows_at(run, changes, positions)
                verdicts.give(indexes[new_rows != NO_ROW], cause, new_rows[new_rows != NO_ROW])
                verdicts.give(indexes, NotedCause(Kind.UNKNOWN, cause.component, _NOT_PASSED_ON))

    def _find_successors(self, run: RunContext, base: BaseKey, verdicts: "_Verdicts") -> None:
        changes, table = verdicts.changes, run.host.base(base)
        if (left := verdicts.left_over()) and table:
            deleted, new = with_key_in_another_form(changes, *left)
            reason = "a new record has it in another form"
            verdicts.give(deleted - changes.deleted[0], NotedCause(Kind.KEY_CHANGED, reason=reason), new)
        if (left := verdicts.left_over()) and table:
            deleted, new = with_the_same_values(changes, *left, table, self._in_the_key[base])
            reason = "a new record has the same other values"
            verdicts.give(deleted - changes.deleted[0], NotedCause(Kind.KEY_CHANGED, reason=reason), new)

    def _blame_changes_to_lists(self, base: BaseKey, verdicts: "_Verdicts") -> None:
        """The last step that got a value in its list, of those that may change the list, has lost it."""
        changes = verdicts.changes
        for (cause, _), pile in sorted(self._piles[base].items(), key=lambda item: -item[1].rank):
            if cause.kind is Kind.KEY_CHANGED and pile.listed:
                indexes, _ = pile.item_by_item().find(changes.now.key, _deleted_keys(changes))
                verdicts.give(indexes, NotedCause(Kind.DROPPED, cause.component, _OUT_OF_ITS_LIST))

    def _cause_of_the_rest(self, run: RunContext, base: BaseKey) -> NotedCause:
        if base in self.doubts:
            return NotedCause(Kind.UNKNOWN, *self.doubts[base])
        if base in self._inexact:
            droppers = [cause.component for (cause, _), pile in self._piles[base].items() if pile.has_keys()]
            if dropper := next(iter(droppers), self._dropper):
                return NotedCause(Kind.UNKNOWN, dropper, BY_ALIAS)
        if run.lost:
            return NotedCause(Kind.UNKNOWN, reason=run.lost)
        return NotedCause(Kind.GONE, min(self._sources[base]) if len(self._sources[base]) == 1 else "")


class _Verdicts:
    """The first cause that a deleted record is given stands."""

    def __init__(self, changes: Changes) -> None:
        self.changes = changes
        self.causes: dict[NotedCause, int] = {}
        self.indexes = np.full(len(changes.deleted), _NO_CAUSE, np.int64)
        self.new_rows = np.full(len(changes.deleted), NO_ROW, np.int64)

    def give(self, among_deleted: Rows, cause: NotedCause, new_rows: Rows | None = None) -> None:
        if (free := self.indexes[among_deleted] == _NO_CAUSE).any():
            self.indexes[among_deleted[free]] = self.causes.setdefault(cause, len(self.causes))
            if new_rows is not None:
                self.new_rows[among_deleted[free]] = new_rows[free]

    def give_the_rest(self, cause: NotedCause) -> None:
        self.give(np.arange(len(self.indexes)), cause)

    def left_over(self) -> tuple[Rows, Rows] | None:
        """The rows of the deleted records with no cause and of the new ones with no past, if there are both."""
        deleted, new = self.changes.deleted[self.indexes == _NO_CAUSE], np.setdiff1d(self.changes.new, self.new_rows)
        return (deleted, new) if len(deleted) and len(new) else None


def _sets_the_key_itself(approach: Approach) -> bool:
    step = approach.makers[0]
    changed = step.component.attributes_set(step) if isinstance(step.component, Filter) else None
    return changed is None or bool(changed.intersection(approach.key.parts.values()))


def _enumerated_later(step: Step, approach: Approach) -> str:
    lists = _lists_enumerated_later(step, approach)
    return lists[0] if len(lists) == 1 else ""


def _lists_enumerated_later(step: Step, approach: Approach) -> list[str]:
    """A load makes a row of each item by itself."""
    names = () if approach.key.is_load else approach.key.parts.values()
    return [name for name in names if step.outgoing[name].multivalued and not approach.goal.incoming[name].multivalued]


def _deleted_keys(changes: Changes) -> pa.Array:
    return comparable_keys([changes.values(name, changes.deleted, before=True) for name in changes.now.key])


def _new_rows_at(run: RunContext, changes: Changes, positions: pa.Array) -> Rows:
    """For each position, the row of a new record that was read there."""
    new = changes.table.take(changes.new, ["place", "number"])
    known = key_texts([column.combine_chunks().cast(pa.string()) for column in new.columns])
    wanted = key_texts([column.cast(pa.string()) for column in run.places.unpack(positions).values()])
    found = pc.index_in(wanted, known)
    rows = np.full(len(positions), NO_ROW, np.int64)
    there = ~(columns.absent(found) | columns.absent(positions))
    rows[there] = changes.new[columns.numbers(found)[there]]
    return rows

"""Looks for a key all through a run, and follows the records that are known to have a part in it.

A record is followed as soon as it is read if it has the key then, or can be foreseen to get it. Any other that turns
out to have a part in the key is noted as wanted, and is followed when the run is made once more.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from collectorweb.declarations.base import Path
from lines.components.sources.base import RecordSource
from lines.engine import columns
from lines.engine.batch import EVENTS, Batch
from lines.engine.causes.approaches import Approach, sources
from lines.engine.causes.misses import BEFORE_THE_KEY, Miss, MissWitness
from lines.engine.causes.rehearsal import has_the_key, lacking_a_key, only_what_is_needed
from lines.engine.columns import Mask, Rows
from lines.engine.compare.matching import Statuses
from lines.engine.graph import Link
from lines.engine.step import Plan, Step
from lines.engine.witness import Lookup
from replays.explaining.diary import Diary, untaken, values_at
from replays.explaining.explanation import RaisedEvent, TriedTransition, Values
from replays.explaining.identities import Identities, Stop, marked, marks_of
from replays.explaining.shortcuts import Shortcuts
from replays.explaining.sought import MOST_NEAR_KEYS, Sought

MOST_RECORDS = 200
MOST_STOPS = 10_000
MOST_COPIES = 20
"""Of those that one component makes of one record."""


@dataclass
class Sightings:
    """Where the key was seen, whether or not its records were followed."""

    serials: set[int] = field(default_factory=set)
    arrivals: int = 0
    near_keys: list[str] = field(default_factory=list)
    """Some that reached the comparison, and are nearly the same."""
    misses: list[Miss] = field(default_factory=list)
    last_step: Step | None = None
    """The furthest that a record came to with the key, short of the comparison."""


class Follower(MissWitness):
    def __init__(self, plan: Plan, sought: Sought, wanted: set[int], shortcuts: Shortcuts) -> None:
        """Takes over the run's positions and events. `wanted` are serials from an earlier time."""
        super().__init__()
        run = plan.line.run
        self.sought = sought
        self.seen = Sightings()
        self.roots: list[Stop] = []
        self.followed_serials: set[int] = set()
        """Those of the roots, as they were at first."""
        self.raw: dict[Stop, Values] = {}
        """The roots that a source read, as it read them."""
        self.columns: dict[str, list[str]] = {}
        self.ways_on: dict[str, dict[int, TriedTransition]] = {}
        """The transitions of each data filter, which offers a record only to those that carry its kind."""
        self.cut_short = False
        run.places = self.identities = Identities(run.places)
        run.events = self.diary = Diary(run.events, self.identities)
        self._wanted = np.array(sorted(wanted), np.int64)
        self._shortcuts = shortcuts

    def meet(self, plan: Plan) -> None:
        super().meet(plan)
        for source in sources(plan):
            self.diary.expect_events_of(source)
            self.columns.setdefault(source.path, source.outgoing.names)

    def read(self, step: Step, raw: Batch, batch: Batch) -> Batch:
        if hasattr(step, "called"):
            return batch
        self.columns[step.path] = list(raw.columns)
        positions = marks_of(batch)
        batch, roots = self._admit(step, batch, entering=True)
        self.raw.update(zip(roots.values(), values_at(raw, list(roots), step.line.zone), strict=True))
        self.diary.claim_events(step, {int(positions[row]): stop for row, stop in roots.items()})
        return batch

    def entering(self, step: Step, batch: Batch) -> Batch:
        super().entering(step, batch)
        has_it = np.zeros(len(batch), np.bool_)
        for approach in self._to_the_goal(self.approaches.entering[step.path]):
            if approach.goal.path == step.path:
                has_it = self._sight(approach, batch)
                self.seen.arrivals += int(has_it.sum())
                if not self.seen.serials and len(self.seen.near_keys) < MOST_NEAR_KEYS:
                    self.seen.near_keys += self.sought.nearly_among(approach.key, batch)
                if _may_have_lost_a_key(approach, batch):
                    self.doubt(step, approach, "got damaged records, which may have lost their key")
            elif approach.makers and approach.makers[0].path == step.path and self._sight(approach, batch).any():
                self._seen_at(step)
        batch = self._move_on(step, batch, self.identities.followed(batch), entering=True)
        if (key := self.approaches.keys.get(step.path)) and key.base.path == self.sought.path:
            for row, stop in self.identities.followed(batch):
                stop.has_the_key = bool(has_it[row])
                stop.remark = "" if has_it[row] else "It came here with another key."
        return self._shortcuts.narrow(step, batch, has_it)

    def emitted(self, step: Step, batch: Batch) -> Batch:
        batch = self._move_on(step, batch, self._worth_following(step, batch), entering=False)
        batch, roots = self._admit(step, batch, entering=False)
        for stop in roots.values():
            stop.verdict = "deleted" if step.component.keeps_base else ""
            if step.component.family == "source" and not has_a_query(step):
                self.raw[stop] = stop.values
        for row, stop in self.identities.followed(batch) if EVENTS in batch.hidden else ():
            logged = {event.name for event in stop.events + (stop.parent.events if stop.parent else [])}
            names = dict.fromkeys(batch.hidden[EVENTS][row].as_py() or ())
            stop.events += [RaisedEvent(name=name) for name in names if name not in logged]
        return batch

    def tested(self, step: Step, code: str, setting: Path, batch: Batch, rows: Rows, true: Mask) -> None:
        self.diary.tested(step, code, batch, rows, true)

    def routed(self, step: Step, batch: Batch, taking: Mapping[Link, Mask]) -> None:
        self.diary.routed(step, batch, taking)
        super().routed(step, batch, taking)

    def served(self, step: Step, link: Link, batch: Batch, taking: Mask, ordinals: Rows) -> None:
        self.diary.routed(step, batch, {link: taking})
        super().served(step, link, batch, taking, ordinals)

    def dispatched(self, step: Step, size: int, records: Iterator[Batch]) -> None:
        transitions = enumerate(step.line.definition.transitions)
        links = [Link(index, way, False) for index, way in transitions if way.origin == step.component.id]
        self.ways_on[step.path] = {link.index: untaken(step, link) for link in links}
        super().dispatched(step, size, records)

    def joined(self, step: Step, batch: Batch, lookup: Lookup) -> None:
        self.diary.joined(step, batch, lookup)

    def compared(self, step: Step, batch: Batch, statuses: Statuses, changed: Mapping[str, Rows]) -> None:
        self.diary.compared(batch, statuses, changed)

    def dropped(self, step: Step, batch: Batch, mask: Mask, reason: str, secondary: bool = False) -> None:
        if not mask.any():
            return
        batch, _ = self._admit(step, batch, entering=True)
        for row, stop in self.identities.followed(batch):
            if mask[row]:
                where = f' by "{step.path}"' if stop.step.path != step.path else ""
                stop.ending, stop.dropped = f"Dropped{where}{': ' * bool(reason)}{reason}.", True
        super().dropped(step, batch, mask, reason, secondary)

    def gathered(self, step: Step, records: Batch, firsts: Rows, collected: list[str]) -> Batch:
        super().gathered(step, records, firsts, collected)
        marks = marks_of(records)
        rows, serials = self.identities.number_groups(marks, firsts)
        sizes = np.bincount(firsts)
        for row, stop in self.identities.followed(records):
            if firsts[row] != row:
                first = self.identities.position_of(int(marks[firsts[row]]))
                stop.ending = f"Gathered into its group's first record{f', from {first}' * bool(first)}."
            else:
                stop.serial = int(serials[np.searchsorted(rows, row)])
                stop.remark = f"It is the first of a group of {sizes[row]:,}." if sizes[row] > 1 else ""
        unfollowed = marks[rows] >= 0
        return marked(records, rows[unfollowed], serials[unfollowed])

    def missed(self, miss: Miss, batch: Batch, mask: Mask) -> None:
        approach = miss.approach
        if approach.key.base.path != self.sought.path:
            return
        records = only_what_is_needed(approach, batch).filter(mask)
        will, may = self._foresee(approach, records)
        has_it = will if approach.is_direct else will | self._sight(approach, records)
        self._want(records, has_it)
        if has_it.any():
            self.seen.misses.append(miss)
        if miss.unfinished or may.any():
            self.doubt(miss.step, approach, BEFORE_THE_KEY)

    def _to_the_goal(self, approaches: list[Approach]) -> list[Approach]:
        return [each for each in approaches if each.key.base.path == self.sought.path]

    def _sight(self, approach: Approach, batch: Batch) -> Mask:
        """The records that have the key as they are."""
        if not has_the_key(approach, batch):
            return np.zeros(len(batch), np.bool_)
        self._want(batch, has_it := self.sought.among(approach.key, batch))
        return has_it

    def _foresee(self, approach: Approach, batch: Batch) -> tuple[Mask, Mask]:
        """The records that would get the key, and those of which that cannot be ruled out."""
        foreseen, will = self.rehearsal.foresee(approach, batch), np.zeros(len(batch), np.bool_)
        if len(foreseen.records):
            will[foreseen.rows[self.sought.among(approach.key, foreseen.records)]] = True
        return will, foreseen.unsure

    def _want(self, batch: Batch, mask: Mask) -> None:
        if len(self.seen.serials) <= MOST_RECORDS:
            self.seen.serials.update(self.identities.serials(marks_of(batch)[mask][: MOST_RECORDS + 1]).tolist())

    def _seen_at(self, step: Step) -> None:
        if self.seen.last_step is None or step.tally.rank > self.seen.last_step.tally.rank:
            self.seen.last_step = step

    def _admit(self, step: Step, batch: Batch, entering: bool) -> tuple[Batch, dict[int, Stop]]:
        """Numbers the records that appear here, and starts to follow some. Gives those by their rows."""
        batch, fresh = self.identities.numbered(batch)
        if not len(fresh):
            return batch, {}
        records = batch if len(fresh) == len(batch) else batch.take(fresh)
        chosen = np.isin(marks_of(records), self._wanted)
        for approach in {
            each.goal.path: each for each in self._to_the_goal(self.approaches.leaving[step.path])
        }.values():
            if (has_it := self._sight(approach, records)).any():
                chosen |= has_it
                self._seen_at(step)
        for approach in self._to_the_goal(self.approaches.leaving[step.path]):
            if not approach.is_direct and not (entering and has_a_query(step)):
                chosen |= self._foresee(approach, records)[0]
        if step.component.keeps_base and step.path == self.sought.path:
            chosen |= self.sought.among(self.approaches.keys[step.path], records)
        rows = fresh[chosen][: MOST_RECORDS - len(self.roots)].tolist()
        self.cut_short |= len(rows) < chosen.sum()
        serials, values = marks_of(batch)[rows].tolist(), values_at(batch, rows, step.line.zone)
        stops = [self.identities.add(Stop(step, entering, *each, None)) for each in zip(serials, values, strict=True)]
        self.roots += stops
        self.followed_serials.update(serials)
        return marked(batch, rows, [stop.mark for stop in stops]), dict(zip(rows, stops, strict=True))

    def _worth_following(self, step: Step, batch: Batch) -> list[tuple[int, Stop]]:
        """Of the many copies that a step may make of a record, those that have no part in the key are let go."""
        followed = self.identities.followed(batch)
        copies: dict[Stop, list[int]] = defaultdict(list)
        for row, stop in followed:
            copies[stop].append(row)
        kept = []
        for stop, rows in copies.items():
            earlier = 0 if step.component.keeps_base else len(stop.children)
            chosen = rows
            if len(rows) > 1 or earlier or stop.left_out:
                chosen = self._with_a_part_in_the_key(step, batch, np.array(rows))[: max(0, 2 * MOST_COPIES - earlier)]
                chosen = (chosen or ([] if earlier else rows))[:MOST_COPIES]
            stop.left_out += len(rows) - len(chosen)
            kept += [(row, stop) for row in chosen]
        return sorted(kept, key=lambda pair: pair[0])

    def _with_a_part_in_the_key(self, step: Step, batch: Batch, rows: Rows) -> list[int]:
        """Those that will have it, and then those that may."""
        onward, records = self._to_the_goal(self.approaches.leaving[step.path]), batch.take(rows)
        will, may = np.zeros(len(rows), np.bool_), np.full(len(rows), not onward)
        for approach in onward:
            its_will, its_may = self._foresee(approach, records)
            will, may = will | its_will, may | its_may
        return [*rows[will].tolist(), *rows[may & ~will].tolist()]

    def _move_on(self, step: Step, batch: Batch, going_on: list[tuple[int, Stop]], entering: bool) -> Batch:
        """Gives those records their next stop. Any other that was followed is just a serial again."""
        marks = {row: stop.serial for row, stop in self.identities.followed(batch)}
        if not marks:
            return batch
        every = values_at(batch, [row for row, _ in going_on], step.line.zone)
        for (row, stop), values in zip(going_on, every, strict=True):
            if not entering and step.component.keeps_base and stop.children:
                marks[row] = stop.children[0].mark  # It serves the same record to each of its transitions.
            elif len(self.identities.stops) < MOST_STOPS:
                marks[row] = self.identities.add(Stop(step, entering, stop.serial, values, stop)).mark
            else:
                self.cut_short, stop.ending = True, "It was not followed any further."
        return marked(batch, list(marks), list(marks.values()))


def has_a_query(step: Step) -> bool:
    return isinstance(step.component, RecordSource) and bool(step.component.query)


def _may_have_lost_a_key(approach: Approach, batch: Batch) -> bool:
    if not batch.damaged.any():
        return False
    has_lists = any(columns.is_list(batch[name]) for name in approach.key.parts.values())
    return has_lists or bool((batch.damaged & lacking_a_key(approach, batch)).any())

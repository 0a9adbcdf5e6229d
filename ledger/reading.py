"""The ledger as the log of commits says it was at some moment."""

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow.compute as pc
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from ledger.concepts import LOAD_PATHS, Concept
from ledger.records import Records
from ledger.references import Contents
from ledger.stored import load_records, zone_named
from lines.engine import columns
from lines.engine.columns import Mask
from lines.engine.tables import UnreadableTable
from lines.engine.zones import Zone
from lines.models import Commit, Move, Snapshot

Place = tuple[str, str, str]
"""Names a load: its line, path and scopes."""

_READERS = 2
"""With more, the largest load would not get a core to itself, and everything waits for that one."""
_ZONES_APART = timedelta(days=3)
"""More than lies between the start of a day in one zone and its end in another."""


class NoLongerKept(UnreadableTable):
    """A load is older than the period for which evidence is kept."""


class Ledger(Contents):
    """Its methods raise `UnreadableTable` if a load that they need is missing or damaged."""

    def __init__(self, moment: datetime, committed: Q) -> None:
        super().__init__(self._gather)
        self.moment = moment
        self.log: QuerySet[Move] = Move.objects.filter(committed, path__in=LOAD_PATHS)
        """Every move of a load up to the moment."""
        self._zones: dict[str, Zone] = {}
        self._reading: dict[int, Future[Records]] = {}

    @classmethod
    def at(cls, day: date | None = None) -> Self:
        """At the end of a day in the server's zone, or now."""
        if day is None:
            return cls(timezone.now(), Q())
        moment = _end_of(day)
        return cls(moment, Q(commit__at__lte=moment))

    @classmethod
    def after(cls, commit: Commit) -> Self:
        return cls(commit.at, Q(commit__at__lt=commit.at) | Q(commit__at=commit.at, commit__lte=commit.pk))

    @cached_property
    def loads(self) -> list[Move]:
        """The last move of each load that is there."""
        last = self.log.values("commit__line", "path", "scopes_text").annotate(last=Max("pk")).values("last")
        moves = Move.objects.filter(pk__in=last, snapshot__isnull=False).select_related("snapshot", "commit__line")
        return sorted(moves, key=place_of)

    def loads_of(self, concept: Concept) -> list[Move]:
        """In the order of the concept's `Records.parts`."""
        return [move for move in self.loads if move.path == concept.path]

    def zone_of(self, move: Move) -> Zone:
        """The zone in which the load's dates are shown."""
        if (line := move.commit.line_id) not in self._zones:
            published = move.commit.line.published
            self._zones[line] = zone_named(published.document.get("time_zone", "UTC") if published else "UTC")
        return self._zones[line]

    def read_ahead(self) -> None:
        """Starts to read all loads at once, for a question that needs most. A fault is raised where one is used."""
        threads = ThreadPoolExecutor(_READERS)
        for move in sorted(self.loads, key=lambda move: -move.snapshot.records if move.snapshot else 0):
            self._reading[move.pk] = threads.submit(_read, move, self.zone_of(move))
        threads.shutdown(wait=False)

    def load(self, move: Move) -> Records:
        return self._reading[move.pk].result() if move.pk in self._reading else _read(move, self.zone_of(move))

    @cached_property
    def have_left(self) -> Mask:
        """For each identity. An end without a time of day is the last day at work."""
        people = self.records(Concept.IDENTITY)
        ends = people.column("end")
        ended = columns.mask_of(pc.less_equal(ends, self.moment))
        near = [pc.greater(ends, self.moment - _ZONES_APART), pc.less(ends, self.moment + _ZONES_APART)]
        rows = np.flatnonzero(columns.mask_of(pc.and_(*near)))
        for row, end in zip(rows.tolist(), people.values("end", rows), strict=True):
            if end.time() == time.min:
                ended[row] = _end_of(end.date()) <= self.moment
        expected = columns.mask_of(pc.greater(people.column("start"), self.moment))
        return ended | (people.flags("active", False) & ~expected)

    def _gather(self, concept: Concept) -> Records:
        moves = self.loads_of(concept)
        return Records.concat(concept, [self.load(move) for move in moves], [self.zone_of(move) for move in moves])


def _read(move: Move, zone: Zone) -> Records:
    return load_records(LOAD_PATHS[move.path], snapshot_of(move), zone)


def _end_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.max))


def snapshot_of(move: Move) -> Snapshot:
    assert move.snapshot
    if move.snapshot.removed_at:
        loaded = f'the {LOAD_PATHS[move.path].plural} that "{move.commit.line_id}" had loaded'
        raise NoLongerKept(f"This is too long ago: {loaded} by then are no longer kept. Choose a later date.")
    return move.snapshot


def place_of(move: Move) -> Place:
    return move.commit.line_id, *move.place

"""Steps back through the log of commits, with only the records that concern one identity or account.

A load can have millions of rows, so an earlier one is made by undoing its run's changes, and is read only where no
comparison says what changed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import LOAD_PATHS, SILO, Concept
from ledger.days import NoLongerKept, Place, move_before, place_of
from ledger.derived.loads import HIDDEN_CHANGES, changed_records, count_values, load_table
from ledger.history.narrowing import concerning
from ledger.history.owners import Ownership, Point
from ledger.listing import Row
from ledger.models import OwnerEntry
from ledger.origins import with_reviews
from ledger.reading import Ledger
from lines.models import ChangeSet, Commit, Move

MOST_COMMITS = 200
MOST_TABLES = 240
MOST_ROWS = 500_000
"""Once any of these has been read, the earlier commits are left for another time."""
MOST_TOUCHING = 25
"""So they are after this many commits that touched the records, since each of those takes a walk of its own."""
_ANY = 2**31 - 1


@dataclass
class _Part:
    """A load, or some of its changes."""

    concept: Concept
    table: pa.Table
    rows: dict[tuple[str, ...], Row] = field(default_factory=dict)
    """Those that concern the record, by silo and key."""

    def silos(self) -> Counter[str]:
        return Counter() if self.concept.is_link else count_values(self.table[SILO])


@dataclass
class _Undo:
    """Takes a load back to what it was before a move."""

    place: Place
    clears: bool = False
    removes: _Part | None = None
    restores: _Part | None = None
    reverts: _Part | None = None


@dataclass
class Version:
    commit: Commit
    compared: dict[tuple[str, str], ChangeSet]
    undoing: list[_Undo]
    touched: dict[Concept, ChangeSet | None] = field(default_factory=dict)
    """The loads in which one of the records changed. A rollback has no comparison."""

    def hidden_changes(self) -> Iterator[tuple[tuple[str, str, str], str]]:
        """Each record, by its concept, silo and key, with each hidden attribute of it that changed."""
        for part in filter(None, (undo.reverts for undo in self.undoing)):
            for row in part.rows.values() if not part.concept.is_link else ():
                name = part.concept.value, row[SILO], row["id_key"]
                yield from ((name, attribute) for attribute in row.get(HIDDEN_CHANGES) or ())


@dataclass(frozen=True)
class Contents:
    """What one version of the ledger has about the record."""

    rows: dict[Concept, list[Row]]
    """In the order of the loads."""
    holdings: set[tuple[str, Concept]]
    """Each silo with each concept of which it has any record at all."""
    point: Point
    earlier_aliases: dict[tuple[str, str, str], set[str]] = field(default_factory=dict)
    """By a record's concept, silo and key: those that a load which has yet to be renewed may still use."""


class Versions:
    def __init__(self, day: Ledger, concept: Concept, key: str) -> None:
        self._day = day
        self._parts: list[_Part] = []
        loads = [_Undo(place_of(load), restores=self._part(load, load_table(day, load))) for load in day.loads]
        self._read_before = len(self._parts)
        self.earlier: Commit | None = None
        """The newest commit that was left for another time."""
        self.ownership = Ownership(day) if day.has_owner_entries else None
        self._point = Point(day.moment, _ANY, _ANY)
        self._unread_until: datetime | None = None
        self._versions = list(self._read_log())
        earlier = pa.concat_tables(day.table(f"{other}_earlier_aliases") for other in Concept if other.references)
        found = concerning([(part.concept, part.table) for part in self._parts], earlier, self.ownership, concept, key)
        for part, rows in zip(self._parts, found, strict=True):
            part.rows = {tuple(row[name] for name in (SILO, *part.concept.key)): row for row in rows}
        keys = pa.array({row["id_key"] for rows in found for row in rows if "id_key" in row}, pa.string())
        self._earlier_aliases = defaultdict[tuple[str, str, str], set[str]](set)
        for alias in earlier.filter(pc.is_in(earlier["id_key"], keys)).to_pylist():
            self._earlier_aliases[alias["concept"], alias[SILO], alias["id_key"]].add(alias["key"])
        self._rows: dict[Place, dict[tuple[str, ...], Row]] = defaultdict(dict)
        self._silos: dict[Place, Counter[str]] = defaultdict(Counter)
        for load in loads:
            self._undo(load)

    def contents(self) -> Contents:
        """As they are where the steps back have got to."""
        rows: dict[Concept, list[Row]] = {concept: [] for concept in Concept}
        for place in sorted(self._rows):
            rows[LOAD_PATHS[place[1]]] += self._rows[place].values()
        holdings = {(silo, LOAD_PATHS[place[1]]) for place, silos in self._silos.items() for silo in silos}
        return Contents(rows, holdings, self._point, self._earlier_aliases)

    def step_back(self) -> Iterator[Version | OwnerEntry]:
        """Gives each commit, rule or decision that touched the records, the newest first, once it has been undone."""
        touching, self._earlier_aliases = 0, defaultdict(set)  # They hold for the newest version alone.
        entries = [entry for _, entry in sorted(self.ownership.entries.items())] if self.ownership else []
        for version in self._versions:
            yield from self._undo_entries(entries, version.commit.at, touching < MOST_TOUCHING)
            if touching == MOST_TOUCHING:
                self.earlier = version.commit
                return
            for undo in filter(self._undo, version.undoing):
                version.touched[LOAD_PATHS[undo.place[1]]] = version.compared.get(undo.place[1:])
            if version.touched:
                touching += 1
                self._point = self._point._replace(at=version.commit.at, commit=version.commit.pk - 1)
                yield version
        if self._unread_until:
            yield from self._undo_entries(entries, self._unread_until, False)

    def _undo_entries(self, entries: list[OwnerEntry], after: datetime, or_then: bool) -> Iterator[OwnerEntry]:
        """Takes from `entries` those after a commit. One of the very same moment belongs with that commit."""
        while entries and (entries[-1].at > after or (or_then and entries[-1].at == after)):
            self._point = self._point._replace(entry=entries[-1].number - 1)
            yield entries.pop()

    def _undo(self, undo: _Undo) -> bool:
        """Whether it may matter. A silo's first or last record of a concept changes where references look."""
        rows, silos = self._rows[undo.place], self._silos[undo.place]
        before = dict(rows), set(silos)
        if undo.clears:
            rows.clear()
            silos.clear()
        if undo.removes:
            silos -= undo.removes.silos()
            for key in undo.removes.rows:
                rows.pop(key, None)
        if undo.restores:
            silos += undo.restores.silos()
        for part in filter(None, (undo.restores, undo.reverts)):
            rows.update(part.rows)
        return (rows, set(silos)) != before

    def _part(self, move: Move, table: pa.Table) -> _Part:
        self._parts.append(_Part(LOAD_PATHS[move.path], table))
        return self._parts[-1]

    def _read_log(self) -> Iterator[Version]:
        moves = self._day.log.select_related("commit__author", "snapshot").order_by("-commit__at", "-commit", "-pk")
        moves = moves[: (MOST_COMMITS + 1) * len(Concept)]
        change_sets: dict[int | None, dict[tuple[str, str], ChangeSet]] = defaultdict(dict)
        for found in with_reviews(ChangeSet.objects.filter(run__in={move.commit.run_id for move in moves})):
            change_sets[found.run_id][found.place] = found
        for count, (commit, own) in enumerate(groupby(moves, key=lambda move: move.commit)):
            read = self._parts[self._read_before :]
            if count == MOST_COMMITS or len(read) >= MOST_TABLES or sum(len(part.table) for part in read) >= MOST_ROWS:
                self.earlier, self._unread_until = commit, commit.at
                return
            compared = change_sets[commit.run_id] if commit.kind == Commit.Kind.RUN else {}
            try:
                undoing = [self._undoing(move, compared.get(move.place)) for move in own]
            except NoLongerKept:
                self._unread_until = commit.at
                return
            yield Version(commit, compared, undoing)

    def _undoing(self, move: Move, compared: ChangeSet | None) -> _Undo:
        place, concept = place_of(move), LOAD_PATHS[move.path]
        if compared and compared.base_id is None:
            return _Undo(place, clears=True)
        if compared and "columns changed" not in compared.run.events:
            if not compared.new + compared.changed + compared.deleted:
                return _Undo(place)
            if table := compared.table():
                removes, restores, reverts = (
                    self._part(move, changed_records(concept, table, kind, self._day.hiding))
                    if compared.counts[kind]
                    else None
                    for kind in ("new", "deleted", "changed")
                )
                return _Undo(place, False, removes, restores, reverts)
        before = move_before(move)
        restores = self._part(before, load_table(self._day, before)) if before and before.snapshot else None
        return _Undo(place, clears=True, restores=restores)

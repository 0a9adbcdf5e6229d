"""Steps back through the log of commits, with only the records that concern one identity or account.

A load can have millions of rows, so an earlier one is made by undoing its run's changes, and is read only where no
comparison says what changed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from ledger.concepts import LOAD_PATHS, Concept
from ledger.keys import normal_key
from ledger.origins import with_reviews
from ledger.reading import Ledger, NoLongerKept, Place, place_of
from ledger.records import Records
from ledger.references import Contents
from ledger.stored import changed_records
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.zones import Zone
from lines.models import ChangeSet, Commit, Move

MOST_COMMITS = 200
MOST_TABLES = 160
MOST_ROWS = 500_000
"""Once any of these has been read, the earlier commits are left for another time."""
MOST_TOUCHING = 25
"""So they are after this many commits that touched the records, since each of those takes a walk of its own."""


@dataclass
class _Undo:
    """Takes a load back to what it was before a move. The numbers are those of parts in the concept's pool."""

    place: Place
    clears: bool = False
    removes: int | None = None
    restores: int | None = None


@dataclass
class Version:
    commit: Commit
    compared: dict[tuple[str, str], ChangeSet]
    undoing: list[_Undo]
    touched: dict[Concept, ChangeSet | None] = field(default_factory=dict)
    """The loads in which one of the records changed. A rollback has no comparison."""


class Versions:
    def __init__(self, ledger: Ledger, concept: Concept, key: str) -> None:
        self._ledger = ledger
        self._parts: dict[Concept, list[tuple[Records, Zone]]] = {concept: [] for concept in Concept}
        loads = [_Undo(place_of(load), restores=self._pool(load, ledger.load(load))) for load in ledger.loads]
        self._tables = self._rows = 0
        self.earlier: Commit | None = None
        """The newest commit that was left for another time."""
        self._versions = list(self._read_log())
        pools = {
            concept: Records.concat(concept, [part for part, _ in parts], [zone for _, zone in parts])
            for concept, parts in self._parts.items()
        }
        chosen = _concerning(pools, concept, normal_key(key))
        self._pools = {concept: pool.take(np.flatnonzero(chosen[concept])) for concept, pool in pools.items()}
        self._state: dict[Place, dict[tuple[str, ...], int]] = defaultdict(dict)
        for load in loads:
            self._undo(load)

    def contents(self) -> Contents:
        """As they are where the steps back have got to."""
        rows: dict[Concept, list[int]] = {concept: [] for concept in Concept}
        for place in sorted(self._state):
            rows[LOAD_PATHS[place[1]]] += self._state[place].values()
        return Contents(lambda concept: self._pools[concept].take(np.array(rows[concept], np.int64)))

    def step_back(self) -> Iterator[Version]:
        """Gives each commit that touched one of the records, the newest first, once it has been undone."""
        touching = 0
        for version in self._versions:
            if touching == MOST_TOUCHING:
                self.earlier = version.commit
                return
            for undo in filter(self._undo, version.undoing):
                version.touched[LOAD_PATHS[undo.place[1]]] = version.compared.get(undo.place[1:])
            if version.touched:
                touching += 1
                yield version

    def _undo(self, undo: _Undo) -> bool:
        state, pool = self._state[undo.place], self._pools[LOAD_PATHS[undo.place[1]]]
        before = dict(state)
        if undo.clears:
            state.clear()
        for key in _part(pool, undo.removes):
            state.pop(key, None)
        state.update(_part(pool, undo.restores))
        return state != before

    def _pool(self, move: Move, records: Records) -> int:
        parts = self._parts[records.concept]
        parts.append((records, self._ledger.zone_of(move)))
        return len(parts) - 1

    def _add(self, move: Move, records: Records) -> int:
        self._tables, self._rows = self._tables + 1, self._rows + len(records)
        return self._pool(move, records)

    def _read_log(self) -> Iterator[Version]:
        moves = self._ledger.log.select_related("commit__author", "snapshot").order_by("-commit__at", "-commit", "-pk")
        moves = moves[: (MOST_COMMITS + 1) * len(Concept)]
        change_sets: dict[int | None, dict[tuple[str, str], ChangeSet]] = defaultdict(dict)
        for found in with_reviews(ChangeSet.objects.filter(run__in={move.commit.run_id for move in moves})):
            change_sets[found.run_id][found.place] = found
        for count, (commit, own) in enumerate(groupby(moves, key=lambda move: move.commit)):
            if count == MOST_COMMITS or self._tables >= MOST_TABLES or self._rows >= MOST_ROWS:
                self.earlier = commit
                return
            compared = change_sets[commit.run_id] if commit.kind == Commit.Kind.RUN else {}
            try:
                undoing = [undo for move in own if (undo := self._undoing(move, compared.get(move.place)))]
            except NoLongerKept:
                return
            yield Version(commit, compared, undoing)

    def _undoing(self, move: Move, compared: ChangeSet | None) -> _Undo | None:
        place = place_of(move)
        if compared and compared.base_id is None:
            return _Undo(place, clears=True)
        if compared and "columns changed" not in compared.run.events:
            if not compared.new + compared.changed + compared.deleted:
                return None
            if table := compared.table():
                concept = LOAD_PATHS[move.path]
                added, replaced = changed_records(concept, table, "now"), changed_records(concept, table, "before")
                return _Undo(place, removes=self._add(move, added), restores=self._add(move, replaced))
        same = Move.objects.filter(commit__line=place[0], path=move.path, scopes_text=move.scopes_text)
        before = same.filter(pk__lt=move.pk).order_by("pk").last()
        restores = self._add(before, self._ledger.load(before)) if before and before.snapshot else None
        return _Undo(place, clears=True, restores=restores)


def _part(pool: Records, part: int | None) -> dict[tuple[str, ...], int]:
    rows = np.flatnonzero(pool.parts == part)
    return dict(zip(pool.keys(rows), rows.tolist(), strict=True)) if len(rows) else {}


def _concerning(pools: dict[Concept, Records], concept: Concept, key: str) -> dict[Concept, Mask]:
    """Every record, of any silo and time, that could bear on one identity or account."""

    def having(concept: Concept, name: str, keys: set[str]) -> Mask:
        return pools[concept].coded[name].among(list(keys))

    def keys_in(concept: Concept, name: str, chosen: Mask) -> set[str]:
        return set(pools[concept].coded[name].normals_at(np.flatnonzero(chosen)))

    people = {key} if concept is Concept.IDENTITY else set()
    holders = keys_in(Concept.ACCOUNT, "id", having(Concept.ACCOUNT, "identity", people)) if people else {key}
    holders |= keys_in(Concept.MEMBERSHIP, "group", having(Concept.MEMBERSHIP, "member", holders))
    holders = _with_outer_groups(pools, holders)
    accounts, rights = having(Concept.ACCOUNT, "id", holders), having(Concept.RIGHT, "holder", holders)
    own = having(Concept.IDENTITY, "id", people)
    people |= keys_in(Concept.IDENTITY, "manager", own) | keys_in(Concept.ACCOUNT, "identity", accounts)
    return {
        Concept.IDENTITY: having(Concept.IDENTITY, "id", people),
        Concept.ORGANISATION: having(Concept.ORGANISATION, "id", keys_in(Concept.IDENTITY, "organisation", own)),
        Concept.ACCOUNT: accounts,
        Concept.GROUP: having(Concept.GROUP, "id", holders),
        Concept.MEMBERSHIP: having(Concept.MEMBERSHIP, "member", holders),
        Concept.APPLICATION: having(Concept.APPLICATION, "id", set()),
        Concept.PERMISSION: having(Concept.PERMISSION, "id", keys_in(Concept.RIGHT, "permission", rights)),
        Concept.RIGHT: rights,
    }


def _with_outer_groups(pools: dict[Concept, Records], keys: set[str]) -> set[str]:
    members, groups = (pools[Concept.MEMBERSHIP].coded[name] for name in ("member", "group"))
    is_group = columns.mask_of(pc.is_in(members.normals, pools[Concept.GROUP].coded["id"].normals))
    nested: Rows = np.flatnonzero(is_group[members.codes])
    outer = defaultdict(list)
    for member, group in zip(members.normals_at(nested), groups.normals_at(nested), strict=True):
        outer[member].append(group)
    found, waiting = set(keys), list(keys)
    while waiting:
        new = set(outer[waiting.pop()]) - found
        found |= new
        waiting += new
    return found

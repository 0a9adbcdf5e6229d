"""Which run brought a membership or right into the ledger, and who answered for it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import TypedDict

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from ledger.additions import NOT_ADDED, Compared, fingerprints, last_added
from ledger.concepts import LINKS, SILO, Concept
from ledger.derived.aliases import loads_with_aliases
from ledger.listing import Row
from ledger.reading import Ledger
from ledger.renames import Renames
from lines.models import ChangeSet, Commit, Move, Run
from lines.models.review import Decision


class Origin(TypedDict):
    at: datetime
    line: str
    run: int
    change_set: int
    first_load: bool
    """The record was there when the line first loaded, so it may be older."""
    approved_by: str | None
    """Who let the run commit, if it was held."""
    signed_off_by: str | None
    signed_off_at: datetime | None
    flags: int
    """How many patterns and records of that comparison stand flagged. A sign-off does not lift them."""


def with_reviews(change_sets: QuerySet[ChangeSet]) -> QuerySet[ChangeSet]:
    heavy = ("run__components", "run__schemas", "run__inputs")
    return (
        change_sets.select_related("run__decided_by", "run__sign_off__author")
        .defer(*heavy)
        .prefetch_related("decisions")
    )


def origin_of(change_set: ChangeSet) -> Origin:
    run: Run = change_set.run
    sign_off = getattr(run, "sign_off", None)
    verdicts = {(decision.pattern, decision.row): decision.verdict for decision in change_set.decisions.all()}
    assert run.committed_at
    return Origin(
        at=run.committed_at,
        line=run.line_id,
        run=run.pk,
        change_set=change_set.pk,
        first_load=change_set.base_id is None,
        approved_by=run.decided_by.username if run.decided_by else None,
        signed_off_by=sign_off.author.username if sign_off else None,
        signed_off_at=sign_off.at if sign_off else None,
        flags=list(verdicts.values()).count(Decision.Verdict.FLAGGED),
    )


def cause_of(commit: Commit) -> Row:
    by = f" by {commit.author.username}" if commit.author and commit.kind != Commit.Kind.RUN else ""
    to = f" to run {commit.run_id}" if commit.run_id and commit.kind == Commit.Kind.ROLLBACK else ""
    return {"at": commit.at, "cause": f"{commit.kind}{to}{by}", "line": commit.line_id}


class Origins:
    """Follows each load back through the loads that it was compared with. A rollback thus brings back old origins."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lineage = cache(_lineage)
        self._renames = Renames(ledger)
        self._origins: dict[int, Origin] = {}

    def of(self, links: Iterable[int]) -> dict[int, Origin | None]:
        """None for a link that came with an imported base, or with a run that is no longer kept."""
        makers, wanted = dict[int, int](), set(links)
        for concept in LINKS:
            if own := [link for link in wanted if Concept.of_node(link) is concept]:
                makers |= self._makers(concept, own)
        new = with_reviews(ChangeSet.objects.all()).in_bulk(set(makers.values()) - self._origins.keys() - {NOT_ADDED})
        self._origins |= {pk: origin_of(change_set) for pk, change_set in new.items()}
        return {link: self._origins.get(maker) for link, maker in makers.items()}

    def completing(self, paths: list[list[int]]) -> list[Origin | None]:
        """For each path, the origin of the link that came last."""
        found = self.of(link for path in paths for link in path)
        known = ([origin for link in path if (origin := found[link])] for path in paths)
        return [max(candidates, key=lambda origin: origin["at"], default=None) for candidates in known]

    def _makers(self, concept: Concept, links: list[int]) -> Iterator[tuple[int, int]]:
        """Each link with the change set that added it."""
        stated = self._ledger.rows(concept, links).select(["node", "load", SILO, *(f"{n}_ref" for n in concept.key)])
        for name in concept.key:
            meant = self._ledger.pick(f"{concept}_references", stated[f"{name}_ref"].to_pylist())
            stated = stated.append_column(name, meant["written"]).append_column(f"{name}_node", meant["node"])
        for load in stated["load"].unique().to_pylist():
            own = stated.filter(pc.equal(stated["load"], load))
            lineage, first = self._lineage(self._ledger.loads_of(concept)[load])
            keys = fingerprints([own[name].cast(pa.string()).combine_chunks() for name in (SILO, *concept.key)])
            makers = last_added(lineage, keys).tolist()
            if loads_with_aliases(self._ledger, *concept.meant):
                makers = self._before_renames(concept, own, lineage, makers)
            for link, maker in zip(own["node"].to_pylist(), makers, strict=True):
                yield link, first if maker == NOT_ADDED else maker

    def _before_renames(
        self, concept: Concept, links: pa.Table, lineage: list[Compared], makers: list[int]
    ) -> list[int]:
        """A link that only took the place of one with an earlier alias is as old as that one."""
        places, found = {compared.pk: place for place, compared in enumerate(lineage)}, []
        for link, maker in zip(links.to_pylist(), makers, strict=True):
            ends = [link[f"{name}_node"] for name in concept.key]
            while maker != NOT_ADDED and (earlier := self._renames.replaced(concept, link[SILO], ends, maker)):
                keys = fingerprints([pa.array([part]) for part in earlier])
                maker = int(last_added(lineage[places[maker] + 1 :], keys)[0])
            found.append(maker)
        return found


def _lineage(load: Move) -> tuple[list[Compared], int]:
    """The change sets that added links on the way to a load, the newest first; and that of the first load, if kept."""
    own = ChangeSet.objects.filter(run__line=load.commit.line_id, path=load.path, scopes_text=load.scopes_text)
    rows = own.filter(next_base__isnull=False).values_list("next_base", "base", "new", "pk", "file", "run__key")
    makers = {made: (base, new, Compared(pk, file, key)) for made, base, new, pk, file, key in rows}
    lineage, snapshot = list[Compared](), load.snapshot_id
    while snapshot in makers:
        snapshot, new, compared = makers[snapshot]
        if snapshot is None:
            return lineage, compared.pk
        if new and not compared.file:
            break
        if new:
            lineage.append(compared)
    return lineage, NOT_ADDED

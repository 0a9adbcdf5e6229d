"""Which run brought a membership or right into the ledger, and who answered for it."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import TypedDict

import numpy as np
from django.db.models import QuerySet

from ledger.additions import NOT_ADDED, Compared, fingerprints, last_added
from ledger.concepts import SILO
from ledger.graph import LEADS_TO, Link
from ledger.reading import Ledger
from ledger.references import Row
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
        self._origins: dict[int, Origin] = {}

    def of(self, links: Iterable[Link]) -> dict[Link, Origin | None]:
        """None for a link that came with an imported base, or with a run that is no longer kept."""
        makers, wanted = dict[Link, int](), set(links)
        for concept in LEADS_TO:
            records, loads = self._ledger.records(concept), self._ledger.loads_of(concept)
            rows = np.array([link.row for link in wanted if link.concept is concept], np.int64)
            for part in np.unique(records.parts[rows]).tolist():
                own = rows[records.parts[rows] == part]
                lineage, first = self._lineage(loads[part])
                keys = [records.coded[name].values_at(own) for name in (SILO, *concept.key)]
                for row, maker in zip(own.tolist(), last_added(lineage, fingerprints(keys)).tolist(), strict=True):
                    makers[Link(concept, row)] = first if maker == NOT_ADDED else maker
        new = with_reviews(ChangeSet.objects.all()).in_bulk(set(makers.values()) - self._origins.keys() - {NOT_ADDED})
        self._origins |= {pk: origin_of(change_set) for pk, change_set in new.items()}
        return {link: self._origins.get(maker) for link, maker in makers.items()}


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

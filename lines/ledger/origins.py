"""Which run brought a membership or right into the ledger, and who answered for it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TypedDict

import numpy as np
from django.db.models import QuerySet

from lines.ledger.concepts import Concept
from lines.ledger.graph import LEADS_TO, Link
from lines.ledger.reading import Ledger
from lines.ledger.records import UTC, Records
from lines.ledger.references import Row
from lines.ledger.stored import changed_records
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
        self._lineages: dict[int, tuple[Records, list[Origin], Origin | None]] = {}

    def of(self, links: Iterable[Link]) -> dict[Link, Origin | None]:
        """None for a link that came with an imported base."""
        found, wanted = {}, set(links)
        for concept in LEADS_TO:
            records, loads = self._ledger.records(concept), self._ledger.loads_of(concept)
            rows = np.array([link.row for link in wanted if link.concept is concept], np.int64)
            for part in np.unique(records.parts[rows]).tolist():
                own = rows[records.parts[rows] == part]
                added, origins, first = self._lineage(concept, loads[part])
                near = np.all([added.coded[name].among(records.coded[name].normals_at(own)) for name in concept.key], 0)
                newest_last = np.flatnonzero(near)[::-1]
                parts = dict(zip(added.keys(newest_last), added.parts[newest_last].tolist(), strict=True))
                for row, key in zip(own.tolist(), records.keys(own), strict=True):
                    found[Link(concept, row)] = origins[parts[key]] if key in parts else first
        return found

    def _lineage(self, concept: Concept, load: Move) -> tuple[Records, list[Origin], Origin | None]:
        """What later runs added, the newest first; each one's origin; and the origin of all the rest."""
        if load.pk not in self._lineages:
            parts, origins, first = [], [], None
            for change_set in _ancestry(load):
                if change_set.base_id is None:
                    first = origin_of(change_set)
                elif change_set.new:
                    if not (table := change_set.table()):
                        break
                    parts.append(changed_records(concept, table, "now"))
                    origins.append(origin_of(change_set))
            self._lineages[load.pk] = Records.concat(concept, parts, [UTC] * len(parts)), origins, first
        return self._lineages[load.pk]


def _ancestry(load: Move) -> Iterator[ChangeSet]:
    own = ChangeSet.objects.filter(run__line=load.commit.line_id, path=load.path, scopes_text=load.scopes_text)
    makers = {found.next_base_id: found for found in with_reviews(own.filter(next_base__isnull=False))}
    change_set = makers.get(load.snapshot_id)
    while change_set:
        yield change_set
        change_set = makers.get(change_set.base_id)

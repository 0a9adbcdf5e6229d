"""The data that the checks were given: each load, the files behind it, and the days on which a line gave none."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db.models import Q
from django.utils import timezone

from findings.evidence.period import Period, Stretch, stretches
from findings.evidence.workbook import Sheet
from ledger.concepts import LOAD_PATHS
from ledger.days import Day
from lines.models import Commit, Move, Run

Source = tuple[str, str]
"""A line and its scope."""


class Loads:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._at_the_start = Day(period.start, Q(commit__at__lt=period.start)).loads
        within = Move.objects.filter(path__in=LOAD_PATHS, commit__at__range=(period.start, period.end))
        self._moves = list(
            within.select_related("snapshot", "commit__author", "commit__run").order_by("commit__at", "pk")
        )
        self.missed: dict[Source, list[Stretch]] = self._missed_days()

    def sheets(self) -> list[Sheet]:
        moves = [*self._at_the_start, *self._moves]
        runs = {run.pk: run for move in moves if (run := move.commit.run)}
        inputs = (
            [number, run.line_id, run.revision.number, file["name"], file["size"], file["sha256"]]
            for number, run in sorted(runs.items())
            for file in run.inputs
        )
        missed = (
            [line, scope, stretch.first, stretch.last, stretch.days, stretch.reason]
            for (line, scope), found in self.missed.items()
            for stretch in found
        )
        headings = ["At", "Line", "Scope", "Concept", "Cause", "Run", "By", "Reason", "Records", "SHA-256 of the load"]
        return [
            Sheet("Loads", headings, map(_row, moves)),
            Sheet("Inputs", ["Run", "Line", "Revision", "File", "Bytes", "SHA-256"], inputs),
            Sheet("Missed days", ["Line", "Scope", "From", "To", "Days", "Why"], missed),
        ]

    def _missed_days(self) -> dict[Source, list[Stretch]]:
        """A day is missed if it is over, the line had a load in the ledger, and none of its runs brought one."""
        by_day = defaultdict(list)
        for move in self._moves:
            by_day[timezone.localdate(move.commit.at)].append(move)
        present = {(_source(move), move.place) for move in self._at_the_start}
        missed: dict[Source, list[date]] = defaultdict(list)
        for day in filter(self._period.is_over, self._period.days()):
            for move in by_day[day]:
                (present.add if move.snapshot else present.discard)((_source(move), move.place))
            loaded = {_source(move) for move in by_day[day] if move.commit.kind == Commit.Kind.RUN}
            for source in {source for source, _ in present} - loaded:
                missed[source].append(day)
        return {source: stretches(dict(self._reasons(source, days))) for source, days in sorted(missed.items())}

    def _reasons(self, source: Source, days: list[date]) -> Iterator[tuple[date, str]]:
        line, scope = source
        runs = Run.objects.filter(line=line, scope__in=[scope, ""], dry_run=False)
        ended = runs.filter(finished_at__range=(self._period.start, self._period.end)).order_by("pk")
        last_of_day = {timezone.localdate(run.finished_at): run for run in ended.only("status", "finished_at")}
        for day in days:
            run = last_of_day.get(day)
            yield (
                day,
                f"Run {run.pk} brought no load that day. Its status is {run.status}."
                if run
                else "No run is on record.",
            )


def _source(move: Move) -> Source:
    return move.commit.line_id, move.commit.scope


def _row(move: Move) -> list[Any]:
    commit, snapshot = move.commit, move.snapshot
    about = [commit.at, *_source(move), LOAD_PATHS[move.path].value, commit.kind, commit.run_id, commit.author]
    return [*about, commit.reason, snapshot.records if snapshot else 0, snapshot and snapshot.checksum]

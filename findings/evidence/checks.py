"""The checks as they were in a period, each time that they were evaluated, and the days on which they were not."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db.models import Q
from django.utils import timezone

from findings.checks.documents import check_yaml
from findings.evidence.period import Period, Stretch, end_of, stretches
from findings.evidence.workbook import Sheet
from findings.models import CheckRevision, Evaluation, Mark, RuleTable
from findings.querying.coverage import blind_spots
from findings.rules import COLUMNS
from ledger.reading import Ledger

_REVISION = [
    *("Check", "Revision", "From", "Change", "By", "On", "Title", "Why it matters", "Severity", "Days to fix"),
    *("Parameters", "Query", "Whole document"),
]
_EVALUATION = ["At", "Check", "Revision", "Not checked", "Found", "Opened", "Fixed", "Withdrawn", "Runs"]
_MARK = ["Kind", "Silo", "ID", "Name", "Reason", "Marked at", "Marked by", "Unmarked at", "Unmarked by"]


class Checks:
    def __init__(self, period: Period) -> None:
        self._period = period
        self.revisions: dict[str, list[CheckRevision]] = defaultdict(list)
        """Of each check: the one in force when the period began, and those made in it."""
        made = CheckRevision.objects.filter(created_at__lte=period.end).select_related("author")
        for revision in made.order_by("of_check", "pk"):
            own = self.revisions[revision.of_check_id]
            own[:] = [revision] if revision.created_at < period.start else [*own, revision]
        self._evaluations = Evaluation.objects.filter(at__range=(period.start, period.end)).order_by("at", "pk")
        self.not_checked: dict[str, list[Stretch]] = {
            check: stretches(dict(self._days_not_checked(check))) for check in self.revisions
        }

    def documents(self) -> Iterator[tuple[str, str]]:
        """Each revision's name in the pack, and its YAML."""
        return ((_file_name(each), check_yaml(each.definition)) for own in self.revisions.values() for each in own)

    def blind_spots(self) -> list[tuple[str, str]]:
        """At the period's end: each check that was on, by its title, with each sentence on silos that it lacked."""
        ledger = Ledger.at(self._period.last_day)
        last = [own[-1].definition for own in self.revisions.values() if own[-1].enabled]
        return [(check.name, sentence) for check in last for sentence in blind_spots(check, ledger)]

    def sheets(self) -> list[Sheet]:
        period = self._period
        not_checked = (
            [check, stretch.first, stretch.last, stretch.days, stretch.reason]
            for check, found in self.not_checked.items()
            for stretch in found
        )
        fields = ["at", "of_check", "revision__number", "not_checked", "found", "opened", "fixed", "withdrawn", "runs"]
        evaluations = ([*row, ", ".join(map(str, runs))] for *row, runs in self._evaluations.values_list(*fields))
        marks = Mark.objects.filter(Q(removed_at=None) | Q(removed_at__gte=period.start), created_at__lte=period.end)
        return [
            Sheet("Checks", _REVISION, (_row(each) for own in self.revisions.values() for each in own)),
            Sheet("Evaluations", _EVALUATION, evaluations),
            Sheet("Days not checked", ["Check", "From", "To", "Days", "Why"], not_checked),
            Sheet("Privileged", _MARK, map(self._mark_row, marks.select_related("author", "removed_by"))),
            Sheet("Separation of duties", ["From", "By", *COLUMNS], self._rules()),
        ]

    def _days_not_checked(self, check: str) -> Iterator[tuple[date, str]]:
        """A day counts as checked if any of its evaluations was."""
        reasons: dict[date, list[str]] = defaultdict(list)
        for at, reason in self._evaluations.filter(of_check=check).values_list("at", "not_checked"):
            reasons[timezone.localdate(at)].append(reason)
        for day in self._period.days():
            if "" not in reasons[day]:
                so_far = [revision for revision in self.revisions[check] if revision.created_at <= end_of(day)]
                if reasons[day]:
                    yield day, reasons[day][-1]
                elif not so_far:
                    yield day, "The check did not exist yet."
                else:
                    yield day, "It was not evaluated." if so_far[-1].enabled else "It was switched off."

    def _mark_row(self, mark: Mark) -> list[Any]:
        removed = [mark.removed_at, mark.removed_by] if mark.removed_at and mark.removed_at <= self._period.end else []
        return [mark.concept, mark.silo, mark.record_id, mark.name, mark.reason, mark.created_at, mark.author, *removed]

    def _rules(self) -> Iterator[list[Any]]:
        before = RuleTable.objects.filter(created_at__lt=self._period.start)[:1]
        within = RuleTable.objects.filter(created_at__range=(self._period.start, self._period.end)).order_by("pk")
        for table in (*before, *within):
            for row in table.rows or [{"rule": "(no rules)"}]:
                yield [table.created_at, table.author, *map(row.get, COLUMNS)]


def _file_name(revision: CheckRevision) -> str:
    return f"checks/{revision.of_check_id}-{revision.number}.yaml"


def _row(revision: CheckRevision) -> list[Any]:
    check = revision.definition
    parameters = "; ".join(f"{parameter.name} = {parameter.value}" for parameter in check.parameters)
    return [
        *(revision.of_check_id, revision.number, revision.created_at, revision.get_change_display(), revision.author),
        *(revision.enabled, check.name, check.why, check.severity, check.days_to_fix),
        *(parameters, check.sql, _file_name(revision)),
    ]

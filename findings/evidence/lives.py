"""Each finding that was open or waived at some moment of a period, as its events up to the period's end tell."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from findings.evidence.period import Period
from findings.evidence.workbook import Sheet
from findings.models import Event, Handover, Severity, State
from findings.models.findings import UNRESOLVED

_FINDING = [
    *("Finding", "Check", "State", "Severity", "What is wrong", "Silo", "ID", "Person", "Owner", "Opened", "Came back"),
    *("Due", "Closed", "Days to fix", "Fixed by run", "Waived until", "Not checked", "Facts"),
]
_EVENT = ["Finding", "Check", "At", "Event", "State", "By", "Run", "Text"]
_WAIVER = ["Finding", "Check", "At", "By", "Last day", "Reason"]
_FIX = ["Finding", "Check", "At", "By", "Line", "Run", "Plan", "Applied at", "When the pack was made", "Details"]


@dataclass
class Tally:
    """Of one check. `before` and `opened`, less `fixed` and `withdrawn`, are `open` and `waived`."""

    counts: Counter[str] = field(default_factory=Counter)
    days_to_fix: list[float] = field(default_factory=list)


@dataclass
class _Life:
    number: int
    check: str
    values: dict[str, Any] = field(default_factory=dict)
    state: str = ""
    run: int | None = None
    waived_until: date | None = None
    was_put_off: bool = False
    """Someone has given it a later due date since it opened, or last came back."""

    def moment(self, name: str) -> datetime | None:
        return datetime.fromisoformat(self.values[name]) if self.values.get(name) else None

    @property
    def due_on(self) -> date:
        return date.fromisoformat(self.values["due_on"])

    def days_open(self, until: datetime) -> float:
        return round((until - datetime.fromisoformat(self.values["opened_at"])) / timedelta(days=1), 2)


class Lives:
    """`tallies` are filled as the sheets are written."""

    def __init__(self, period: Period) -> None:
        self._period = period
        self._numbers: set[int] = set()
        self.tallies: dict[str, Tally] = defaultdict(Tally)

    def sheets(self) -> list[Sheet]:
        fields = ["finding", "finding__of_check", "at"]
        events = self._events().values_list(*fields, "kind", "state", "author__username", "run", "text")
        waivers = self._events().filter(kind=Event.Kind.WAIVED)
        return [
            Sheet("Findings", _FINDING, self._findings()),
            Sheet("History", _EVENT, self._listed(events)),
            Sheet(
                "Waivers",
                _WAIVER,
                self._listed(waivers.values_list(*fields, "author__username", "waiver__until", "text")),
            ),
            Sheet("Fixes", _FIX, self._listed(self._fixes())),
        ]

    def _events(self) -> QuerySet[Event]:
        not_over_before = Q(finding__closed_at=None) | Q(finding__closed_at__gte=self._period.start)
        return Event.objects.filter(not_over_before, at__lte=self._period.end).order_by("finding", "pk")

    def _listed(self, rows: Any) -> Iterator[Any]:
        yield from (row for row in rows if row[0] in self._numbers)

    def _findings(self) -> Iterator[list[Any]]:
        fields = ["finding", "finding__of_check", "kind", "at", "state", "run", "waiver__until", "values"]
        events = self._events().values(*fields)
        for (number, check), own in groupby(events.iterator(), itemgetter("finding", "finding__of_check")):
            life, counts = _Life(number, check), Counter[str]()
            for event in own:
                self._replay(life, event, counts)
            if life.state == State.WAIVED and life.waived_until and life.waived_until < self._period.last_day:
                life.state = State.OPEN.value
            if life.state in UNRESOLVED:
                counts[life.state] += 1
                counts["overdue"] += life.state == State.OPEN and life.due_on < self._period.last_day
            if counts.total():
                self._numbers.add(number)
                self.tallies[check].counts.update(counts)
                yield _row(life)

    def _replay(self, life: _Life, event: Mapping[str, Any], counts: Counter[str]) -> None:
        if event["kind"] == Event.Kind.DUE:
            life.was_put_off |= date.fromisoformat(event["values"]["due_on"]) > life.due_on
        elif event["kind"] == Event.Kind.REOPENED:
            life.was_put_off = False
        life.values |= event["values"]
        if not event["state"]:
            return
        was_unresolved, is_unresolved = life.state in UNRESOLVED, event["state"] in UNRESOLVED
        life.state, life.run, life.waived_until = event["state"], event["run"], event["waiver__until"]
        if event["at"] < self._period.start:
            counts["before"] = int(is_unresolved)
        elif is_unresolved and not was_unresolved:
            counts["opened"] += 1
        elif was_unresolved and not is_unresolved:
            counts[life.state] += 1
            if life.state == State.FIXED:
                self.tallies[life.check].days_to_fix.append(life.days_open(event["at"]))
                counts["fixed_late"] += timezone.localdate(event["at"]) > life.due_on
                counts["fixed_put_off"] += life.was_put_off

    def _fixes(self) -> Iterator[list[Any]]:
        handovers = Handover.objects.filter(fix__created_at__lte=self._period.end).select_related("fix__author")
        for handover in handovers.order_by("finding", "pk").iterator():
            fix = handover.fix
            yield [
                *(handover.finding_id, fix.of_check_id, fix.created_at, fix.author, fix.line_id, handover.run_number),
                *(handover.plan_number, handover.applied_at, handover.get_progress_display(), handover.words),
            ]


def _row(life: _Life) -> list[Any]:
    values, closed = life.values, life.moment("closed_at")
    fix = [life.days_open(closed), life.run] if closed and life.state == State.FIXED else [None, None]
    return [
        *(life.number, life.check, life.state, Severity(values["severity"]).label, values["sentence"]),
        *map(values.get, ("silo", "record_id", "identity", "owner_name")),
        *(life.moment("opened_at"), values.get("reopened", 0), life.due_on, closed, *fix),
        life.waived_until if life.state == State.WAIVED else None,
        *(values.get("not_checked"), json.dumps(values["facts"], ensure_ascii=False)),
    ]

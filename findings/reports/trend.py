"""What opened and what was fixed in the last days, and how long the fixes took. A withdrawn finding is in neither."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate

from django.db.models import Count
from django.utils import timezone

from findings.models import Evaluation, Event
from findings.reports.filters import start_of_day

PERIODS = {7: 1, 30: 1, 91: 7, 364: 14}
"""The days that the overview can look back, each with the days of one step."""
USUAL_DAYS = 30

_OPENINGS = (Event.Kind.OPENED, Event.Kind.REOPENED, Event.Kind.RESTORED)


@dataclass
class Step:
    first_day: date
    last_day: date
    opened: int = 0
    """Those that came back too."""
    fixed: int = 0


@dataclass(frozen=True)
class TimeToFix:
    """From a finding's opening, or its last return, to the load that showed it fixed."""

    fixes: int
    median: timedelta
    nine_in_ten: timedelta
    longest: timedelta

    @classmethod
    def of(cls, taken: Counter[timedelta]) -> "TimeToFix":
        """`taken` says how many fixes took each time."""
        times, fixes = sorted(taken), taken.total()
        within = list(zip(times, accumulate(taken[time] for time in times), strict=True))

        def enough_for(tenths: int) -> timedelta:
            return next(time for time, count in within if count * 10 >= fixes * tenths)

        return cls(fixes, enough_for(5), enough_for(9), times[-1])


@dataclass(frozen=True)
class Trend:
    days: int
    steps: list[Step]
    time_to_fix: TimeToFix | None
    time_to_fix_by_check: dict[str, TimeToFix]

    @property
    def opened(self) -> int:
        return sum(step.opened for step in self.steps)

    @property
    def fixed(self) -> int:
        return sum(step.fixed for step in self.steps)


def trend_of(days: int) -> Trend:
    """`days` is one of the `PERIODS`, and ends with today."""
    start, width = start_of_day(days_ago=days - 1), PERIODS[days]
    first_days = [start.date() + timedelta(days=offset) for offset in range(0, days, width)]
    steps = [Step(day, day + timedelta(days=width - 1)) for day in first_days]
    events = Event.objects.filter(at__gte=start, at__lt=start_of_day(days_ago=-1)).order_by()

    def step_at(moment: datetime) -> Step:
        return steps[(timezone.localdate(moment) - start.date()).days // width]

    # All events of one evaluation have one moment, so there are few groups.
    for at, count in events.filter(kind__in=_OPENINGS).values_list("at").annotate(Count("pk")):
        step_at(at).opened += count
    taken: dict[str, Counter[timedelta]] = defaultdict(Counter)
    fixes = events.filter(kind=Event.Kind.FIXED).values_list("finding__of_check", "at", "values__opened_at")
    for check_id, at, opened_at, count in fixes.annotate(Count("pk")):
        step_at(at).fixed += count
        taken[check_id][at - datetime.fromisoformat(opened_at)] += count
    # Before the first evaluation, an empty step would say that nothing was wrong.
    first = Evaluation.objects.order_by("at").values_list("at", flat=True).first()
    steps = [step for step in steps if first and step.last_day >= timezone.localdate(first)] or steps[-1:]
    overall = TimeToFix.of(sum(taken.values(), Counter())) if taken else None
    return Trend(days, steps, overall, {check_id: TimeToFix.of(times) for check_id, times in taken.items()})

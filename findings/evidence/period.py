from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Self

from django.conf import settings
from django.utils import timezone

from collectorweb.errors import Refused
from ledger.days import first_day as first_day_of_the_ledger


@dataclass(frozen=True)
class Stretch:
    """Days in a row that have one reason."""

    first: date
    last: date
    reason: str

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


@dataclass(frozen=True)
class Period:
    """Whole days in the server's time zone. One that includes today ends at the moment when it was chosen."""

    first_day: date
    last_day: date
    start: datetime
    end: datetime

    @classmethod
    def of(cls, first_day: date, last_day: date) -> Self:
        now, loaded = timezone.now(), first_day_of_the_ledger()
        if first_day > last_day:
            raise Refused(f"The period's first day, {first_day}, is after its last, {last_day}.")
        if last_day > timezone.localdate(now):
            raise Refused(f"{last_day} has not come yet. End the period today, or earlier.")
        if loaded is None or last_day < loaded:
            since = f"The first load was committed on {loaded}." if loaded else "No line has loaded the ledger yet."
            raise Refused(f"Nothing is known of this period. {since}", "nothing_known")
        if first_day < (kept := timezone.localdate(now - settings.KEEP_EVIDENCE_FOR)):
            raise Refused(f"Evidence from before {kept} is no longer kept. Start the period then, or later.")
        start = timezone.make_aware(datetime.combine(first_day, time.min))
        return cls(first_day, last_day, start, min(now, end_of(last_day)))

    def days(self) -> Iterator[date]:
        return (self.first_day + timedelta(offset) for offset in range((self.last_day - self.first_day).days + 1))

    def is_over(self, day: date) -> bool:
        return end_of(day) <= self.end


def end_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.max))


def stretches(reasons: Mapping[date, str]) -> list[Stretch]:
    """`reasons` are in the order of their days."""
    found = []
    for (_, reason), run in groupby(enumerate(reasons), lambda item: (item[1].toordinal() - item[0], reasons[item[1]])):
        days = [day for _, day in run]
        found.append(Stretch(days[0], days[-1], reason))
    return found

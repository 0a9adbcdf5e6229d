"""The times that a cron expression names in a time zone."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from croniter import CroniterBadDateError, croniter


def is_cron(text: str) -> bool:
    """croniter also takes seconds, and an R for a time that it draws anew whenever it is asked."""
    fields = text.lower().split()
    drawn = any(part.startswith("r") for field in fields for part in field.split(","))
    if len(fields) > 5 or drawn or not croniter.is_valid(text, strict=True):
        return False
    try:
        croniter(text).get_next()
    except CroniterBadDateError:  # Such as the 1st of a month that is also its second Monday.
        return False
    return True


def times_after(cron: str, zone_name: str, moment: datetime) -> Iterator[datetime]:
    """A time that the clock shows twice comes once, and one that it jumps over comes later by the jump."""
    zone = ZoneInfo(zone_name)
    clock = croniter(cron, moment.astimezone(zone).replace(tzinfo=None, fold=0))
    while True:
        following = clock.get_next(datetime).replace(tzinfo=zone).astimezone(UTC)
        if following > moment:
            yield (moment := following)

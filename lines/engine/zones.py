"""Instants, as microseconds since 1970, and the wall-clock times of a line's zone."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, timezone
from importlib import resources
from zoneinfo import ZoneInfo

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_MINUTE = timedelta(minutes=1)
_FIRST = (datetime.min - _EPOCH) // _MICROSECOND
_LAST = (datetime.max - _EPOCH) // _MICROSECOND
DAY = timedelta(days=1) // _MICROSECOND


def zone_names() -> list[str]:
    return resources.files("tzdata").joinpath("zones").read_text("utf-8").split()


class Zone:
    """A time zone whose offsets are whole minutes, as JavaScript's are; local mean times had seconds too."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._file = resources.files("tzdata.zoneinfo").joinpath(*name.split("/"))
        with self._file.open("rb") as file:
            self._rules = ZoneInfo.from_file(file, name)

    def instant(self, moment: datetime) -> int:
        """The instant of a time. A naive one is read in this zone: the earlier, if the clock showed it twice."""
        offset = moment.utcoffset()
        if offset is None:
            offset = _whole_minutes(self._rules.utcoffset(moment))
        return self.checked((moment.replace(tzinfo=None) - _EPOCH - offset) // _MICROSECOND)

    def checked(self, instant: int) -> int:
        """Raises `ValueError` unless the instant is within the years 1 to 9999, here or in UTC."""
        if not _FIRST <= instant <= _LAST and not _FIRST <= self.wall_clock(instant) <= _LAST:
            raise ValueError("It is outside the years 1 to 9999.")
        return instant

    def wall_clock(self, instant: int) -> int:
        """What this zone's clocks show at an instant, as if that were UTC."""
        nearby = _EPOCH + min(max(instant, _FIRST + DAY), _LAST - DAY) * _MICROSECOND
        offset = nearby.replace(tzinfo=UTC).astimezone(self._rules).utcoffset()
        return instant + _whole_minutes(offset) // _MICROSECOND

    def local(self, instant: int) -> datetime:
        """An instant in this zone, or in UTC where that would leave the years 1 to 9999."""
        shown = self.wall_clock(instant)
        if not _FIRST <= shown <= _LAST:
            shown = instant
        return (_EPOCH + shown * _MICROSECOND).replace(tzinfo=timezone((shown - instant) * _MICROSECOND))

    @contextmanager
    def as_local_time(self) -> Iterator[None]:
        """Makes this the C library's zone, which is where QuickJS takes local time from."""
        before = os.environ.get("TZ")
        if before == self.name == "UTC":
            yield
            return
        _set_process_zone(f":{self._file}")
        try:
            yield
        finally:
            _set_process_zone(before)


def _whole_minutes(offset: timedelta | None) -> timedelta:
    return int((offset or timedelta()) / _MINUTE) * _MINUTE


def _set_process_zone(value: str | None) -> None:
    if value is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = value
    time.tzset()

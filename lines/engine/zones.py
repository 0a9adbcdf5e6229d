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
_HOUR = timedelta(hours=1) // _MICROSECOND
_WIDEST_OFFSET = 16 * _HOUR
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
        """Raises `ValueError` unless the instant is within the years 1 to 9999 somewhere on earth."""
        if not _FIRST - _WIDEST_OFFSET <= instant <= _LAST + _WIDEST_OFFSET:
            raise ValueError("It is outside the years 1 to 9999.")
        return instant

    def wall_clock(self, instant: int) -> int:
        """What this zone's clocks show at an instant, as if that were UTC."""
        nearby = _EPOCH + min(max(instant, _FIRST + DAY), _LAST - DAY) * _MICROSECOND
        offset = nearby.replace(tzinfo=UTC).astimezone(self._rules).utcoffset()
        return instant + _whole_minutes(offset) // _MICROSECOND

    def local(self, instant: int) -> datetime:
        """An instant in this zone, or `nearest_to_utc` where that would leave the years 1 to 9999."""
        shown = self.wall_clock(instant)
        if not _FIRST <= shown <= _LAST:
            # A fold keeps it from being written as a bare date, which would be read back in this zone.
            return nearest_to_utc(instant).replace(fold=1)
        return _moment(instant, shown - instant)

    def is_newly_shown(self, instant: int) -> bool:
        """Whether version 0.1.0 refused the instant in this zone, or wrote it as a bare date."""
        return not (_FIRST < instant <= _LAST or _FIRST <= self.wall_clock(instant) <= _LAST)

    @contextmanager
    def as_local_time(self) -> Iterator[None]:
        """Makes this the C library's zone, which is where QuickJS takes local time from."""
        before = os.environ.get("TZ")
        if before == self.name == "UTC" or before == f":{self._file}":
            yield
            return
        _set_process_zone(f":{self._file}")
        try:
            yield
        finally:
            _set_process_zone(before)


def nearest_to_utc(instant: int) -> datetime:
    """An instant in UTC, or as few hours from it as keep it within the years 1 to 9999."""
    hours = -((instant - _FIRST) // _HOUR) if instant < _FIRST else min(0, (_LAST - instant) // _HOUR)
    return _moment(instant, hours * _HOUR)


def _moment(instant: int, offset: int) -> datetime:
    return (_EPOCH + (instant + offset) * _MICROSECOND).replace(tzinfo=timezone(offset * _MICROSECOND))


def _whole_minutes(offset: timedelta | None) -> timedelta:
    return int((offset or timedelta()) / _MINUTE) * _MINUTE


def _set_process_zone(value: str | None) -> None:
    if value is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = value
    time.tzset()

"""Strict reading and writing of dates: ISO 8601, Java patterns, FILETIME and LDAP's generalized time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Protocol

from connections.formats.text import date_text

_ZONE = r"(Z|[+-]\d\d(?::?\d\d)?)"
_ISO_EXTENDED = re.compile(
    rf"(\d{{4}})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{{1,9}}))?)?)?(?: ?{_ZONE})?", re.ASCII
)
_ISO_BASIC = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)())?(?: ?{_ZONE})?", re.ASCII)
_GENERALIZED = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(?:[.,](\d{1,9}))?(Z|[+-]\d\d(?:\d\d)?)?", re.ASCII)
_DOTNET_JSON = re.compile(r"\\?/Date\((-?\d{1,15})(?:[+-]\d{4})?\)\\?/", re.ASCII)
_ODD_SPACES = str.maketrans(dict.fromkeys("\u00a0\u2007\u2009\u202f", " "))
_FILETIME_START = datetime(1601, 1, 1, tzinfo=UTC)
_FILETIME_NEVER = range(0x7FFF << 48, 2**63)
"""Besides 0. It is the highest value, or a little less once a tool has taken a zone's offset off it."""
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TOKEN = re.compile(r"''|'(?:[^']|'')+'|([A-Za-z])\1*|.", re.DOTALL)
_HINTS = {
    "Y": "Write yyyy for the year; Y is the year of a calendar week.",
    "D": "Write dd for the day of the month; D is the day of the year.",
    "T": "Put literal letters in single quotes, as in yyyy-MM-dd'T'HH:mm.",
    "z": "Zone names are ambiguous; write XXX for an offset such as +02:00.",
    "f": "Write SSS for milliseconds.",
    "t": "Write a for AM or PM.",
    "%": "Use Java's letters, as in dd/MM/yyyy, not those of strftime.",
}


class DatePattern(Protocol):
    """One way of writing dates."""

    def parse(self, text: str) -> datetime | None:
        """Gives a naive moment for text with no zone, and None for "never". Raises `ValueError` if it does not fit."""

    def format(self, moment: datetime) -> str:
        """Writes an aware moment that is already in the wanted zone."""


def plain_spaces(text: str) -> str:
    """With an ordinary space for each no-break, narrow or thin one."""
    return text if text.isascii() else text.translate(_ODD_SPACES)


def dotnet_instant(text: str) -> int | None:
    """The microseconds since 1970 of `/Date(1712102400000)/`, as Windows PowerShell writes JSON, or else None."""
    match = _DOTNET_JSON.fullmatch(text)
    # An offset after the number tells the writer's zone. The number is in UTC all the same.
    return int(match[1]) * 1000 if match else None


def parse_iso(text: str) -> datetime:
    """Reads an ISO 8601 date, with or without a time. The result is naive when the text has no zone."""
    text = plain_spaces(text)
    match = _ISO_EXTENDED.fullmatch(text) or _ISO_BASIC.fullmatch(text)
    if not match:
        raise ValueError("It is not an ISO 8601 date, such as 2024-03-31 or 2024-03-31T10:00:00Z.")
    *numbers, fraction, zone = match.groups("")
    return _moment([int(number or 0) for number in numbers], _microseconds(fraction), _offset(zone) if zone else None)


@lru_cache(maxsize=256)
def date_pattern(pattern: str) -> DatePattern:
    """Compiles a Java pattern, `filetime`, `generalized`, or "" for ISO 8601. Raises `ValueError` for a bad one."""
    match pattern:
        case "":
            return _Iso()
        case "filetime":
            return _FileTime()
        case "generalized":
            return _Generalized()
    return _JavaPattern(pattern)


def _moment(numbers: Sequence[int], microsecond: int, offset: int | None) -> datetime:
    year, month, day, hour, minute, second = numbers
    zone = None if offset is None else timezone(timedelta(minutes=offset))
    try:
        return datetime(year, month, day, hour, minute, second, microsecond, zone)
    except ValueError as error:
        raise ValueError(f"There is no such date or time: {error}.") from None


def _microseconds(fraction: str) -> int:
    return int(fraction[:6].ljust(6, "0"))


def _offset(text: str) -> int:
    """Reads `Z`, `+02`, `+0200` or `+02:00` as minutes."""
    digits = text[1:].replace(":", "")
    hours, minutes = int(digits[:2] or 0), int(digits[2:] or 0)
    if hours > 23 or minutes > 59:
        raise ValueError(f"There is no zone offset {text}.")
    return (hours * 60 + minutes) * (-1 if text[0] == "-" else 1)


class _Iso:
    def parse(self, text: str) -> datetime:
        return parse_iso(text)

    def format(self, moment: datetime) -> str:
        return date_text(moment)


class _FileTime:
    def parse(self, text: str) -> datetime | None:
        if not re.fullmatch(r"[0-9]{1,19}", text):
            raise ValueError("It is not a FILETIME, such as 133801632000000000.")
        if int(text) == 0 or int(text) in _FILETIME_NEVER:
            return None
        try:
            return _FILETIME_START + timedelta(microseconds=int(text) // 10)
        except OverflowError:
            raise ValueError("It is a FILETIME after the year 9999.") from None

    def format(self, moment: datetime) -> str:
        if moment < _FILETIME_START:
            raise ValueError("A FILETIME cannot hold a date before 1601.")
        return str((moment - _FILETIME_START) // timedelta(microseconds=1) * 10)


class _Generalized:
    def parse(self, text: str) -> datetime:
        match = _GENERALIZED.fullmatch(text)
        if not match:
            raise ValueError("It is not a generalized time, such as 20260331220000.0Z.")
        *numbers, fraction, zone = match.groups("")
        moment = _moment([int(number or 0) for number in numbers], 0, _offset(zone) if zone else None)
        # The fraction is of the last unit written (RFC 4517).
        seconds = 1 if numbers[5] else 60 if numbers[4] else 3600
        return moment + timedelta(microseconds=int(fraction or 0) * seconds * 10**6 // 10 ** len(fraction))

    def format(self, moment: datetime) -> str:
        try:
            moment, zone = moment.astimezone(UTC), "Z"
        except OverflowError:
            zone = f"{moment:%z}"
        # Active Directory insists on a fraction, and other servers accept one.
        fraction = f"{moment.microsecond:06d}".rstrip("0") or "0"
        return f"{moment.year:04d}{moment:%m%d%H%M%S}.{fraction}{zone}"


@dataclass(frozen=True)
class _Field:
    """One run of letters in a Java pattern."""

    name: str
    regex: str
    read: Callable[[str], int]
    write: Callable[[datetime], str]
    digits: range = range(0)
    """The possible lengths of a field that is all digits."""


def _number(name: str, count: int, value: Callable[[datetime], int], *, base: int = 0) -> _Field:
    most = max(count, 2)
    return _Field(
        name,
        f"[0-9]{{{count},{most}}}",
        lambda text: base + int(text),
        lambda moment: f"{value(moment):0{count}d}",
        range(count, most + 1),
    )


def _word(name: str, words: Sequence[str], value: Callable[[datetime], int]) -> _Field:
    """A field whose values, counted from 1, are written as words."""
    numbers = {word.lower(): number for number, word in enumerate(words, 1)}
    return _Field(name, f"(?i:{'|'.join(words)})", lambda text: numbers[text.lower()], lambda at: words[value(at) - 1])


def _fraction(count: int) -> _Field:
    return _Field(
        "fraction",
        f"[0-9]{{{count}}}",
        _microseconds,
        lambda moment: f"{moment.microsecond:06d}000"[:count],
        range(count, count + 1),
    )


def _zone(count: int, *, zulu: bool) -> _Field:
    def write(moment: datetime) -> str:
        offset = moment.utcoffset() or timedelta()
        hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
        if zulu and not (hours or minutes):
            return "Z"
        rest = f":{minutes:02d}" if count == 3 else f"{minutes:02d}" if minutes or count == 2 else ""
        return f"{'-' if offset < timedelta() else '+'}{hours:02d}{rest}"

    regex = r"[+-]\d\d" + (r"(?:\d\d)?", r"\d\d", r":\d\d")[count - 1]
    return _Field("offset", f"Z|{regex}" if zulu else regex, _offset, write)


def _fields() -> Iterator[tuple[str, _Field]]:
    for letter in "yu":
        yield letter * 2, _number("year", 2, lambda moment: moment.year % 100, base=2000)
        # Java would read 01/02/20 under a single y as the year 20, which nobody means.
        for count in (1, 3, 4):
            yield letter * count, _number("year", 4, lambda moment: moment.year)
    for count in (1, 2):
        yield "M" * count, _number("month", count, lambda moment: moment.month)
        yield "d" * count, _number("day", count, lambda moment: moment.day)
        yield "H" * count, _number("hour", count, lambda moment: moment.hour)
        yield "h" * count, _number("clock hour", count, lambda moment: moment.hour % 12 or 12)
        yield "m" * count, _number("minute", count, lambda moment: moment.minute)
        yield "s" * count, _number("second", count, lambda moment: moment.second)
    for count in (1, 2, 3):
        yield "E" * count, _word("weekday", [name[:3] for name in _WEEKDAYS], datetime.isoweekday)
        yield "X" * count, _zone(count, zulu=True)
        yield "x" * count, _zone(count, zulu=False)
        yield "Z" * count, _zone(2, zulu=False)
    for count in range(1, 10):
        yield "S" * count, _fraction(count)
    yield "ZZZZZ", _zone(3, zulu=True)
    yield "MMM", _word("month", [name[:3] for name in _MONTHS], lambda moment: moment.month)
    yield "MMMM", _word("month", _MONTHS, lambda moment: moment.month)
    yield "EEEE", _word("weekday", _WEEKDAYS, datetime.isoweekday)
    yield "a", _word("half of the day", ["AM", "PM"], lambda moment: moment.hour // 12 + 1)


_FIELDS = dict(_fields())


def _part(token: str) -> _Field | str:
    if token in _FIELDS:
        return _FIELDS[token]
    if token == "'":
        raise ValueError("a quote is never closed. Write '' for an apostrophe.")
    if token.startswith("'"):
        return token[1:-1].replace("''", "'") or "'"
    if token[0] in _FIELDS:
        raise ValueError(f"{token} has too many letters.")
    if re.match(r"[A-Za-z%\[\]{}#]", token):
        hint = _HINTS.get(token[0], "The letters are y u M d H h m s S a E X x Z; put other text in single quotes.")
        raise ValueError(f"{token} is not supported. {hint}")
    return token


def _check_letters(pattern: str, names: set[str]) -> None:
    hours = names & {"hour", "clock hour"}
    if not names:
        raise ValueError("it has no date letters. Write one such as dd/MM/yyyy.")
    if "minute" in names and "month" not in names and (not hours or {"year", "day"} <= names):
        raise ValueError("mm is the minute. Write MM for the month.")
    if re.search("[Hh][:.]?M", pattern) and hours and "minute" not in names:
        raise ValueError("MM is the month. Write mm for the minute.")
    if "minute" in names and not hours:
        raise ValueError("it has minutes but no hour. Write MM for the month, or add HH.")
    if "fraction" in names and "second" not in names:
        raise ValueError("S is a fraction of a second. Write ss for the second.")
    if "clock hour" in names and "half of the day" not in names:
        raise ValueError("hh counts from 1 to 12. Write HH for a 24-hour clock, or add a for AM or PM.")


def _check_widths(parts: Sequence[_Field | str]) -> None:
    loose = 0
    for part in parts:
        loose = loose + (len(part.digits) > 1) if isinstance(part, _Field) and part.digits else 0
        if loose > 1:
            raise ValueError("numbers that touch need a fixed width. Double the letters, as in ddMMyyyy.")


class _JavaPattern:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        try:
            self._parts = [_part(match[0]) for match in _TOKEN.finditer(pattern)]
            self._fields = [part for part in self._parts if isinstance(part, _Field)]
            _check_letters(pattern, {field.name for field in self._fields})
            _check_widths(self._parts)
        except ValueError as error:
            raise ValueError(f'In the date pattern "{pattern}", {error}') from None
        regex = "".join(
            re.escape(plain_spaces(part)) if isinstance(part, str) else f"({part.regex})" for part in self._parts
        )
        self._regex = re.compile(regex, re.ASCII)

    def parse(self, text: str) -> datetime:
        match = self._regex.fullmatch(plain_spaces(text))
        if not match:
            raise ValueError(f'It does not fit the pattern "{self._pattern}".')
        values: dict[str, int] = {}
        for field, found in zip(self._fields, match.groups(), strict=True):
            value = field.read(found)
            if values.setdefault(field.name, value) != value:
                raise ValueError(f"It gives two different values for the {field.name}.")
        if "year" not in values or ("day" in values and "month" not in values):
            raise ValueError(f'The pattern "{self._pattern}" lacks the year or the month, so it cannot read a date.')
        day = [values["year"], values.get("month", 1), values.get("day", 1)]
        clock = [_hour(values), values.get("minute", 0), values.get("second", 0)]
        moment = _moment(day + clock, values.get("fraction", 0), values.get("offset"))
        if values.get("weekday", moment.isoweekday()) != moment.isoweekday():
            raise ValueError(f"That day is a {_WEEKDAYS[moment.weekday()]}.")
        return moment

    def format(self, moment: datetime) -> str:
        return "".join(part if isinstance(part, str) else part.write(moment) for part in self._parts)


def _hour(values: dict[str, int]) -> int:
    hour = values.get("hour", 0)
    afternoon = values.get("half of the day") == 2
    if "clock hour" in values:
        if not 1 <= values["clock hour"] <= 12:
            raise ValueError("With AM or PM, the hour must be from 1 to 12.")
        hour = values["clock hour"] % 12 + 12 * afternoon
    if values.get("hour", hour) != hour or ("half of the day" in values and afternoon != (hour >= 12)):
        raise ValueError("Its hour does not agree with its AM or PM.")
    return hour

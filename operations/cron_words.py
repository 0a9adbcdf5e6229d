"""Times in words, such as "weekdays at 06:00", to cron and back. Only the cron is stored.

Words that cron cannot keep exactly are refused, and a cron that words cannot say exactly stays as it is.
"""

import re

from collectorweb.errors import Refused

EXAMPLES = [
    "every day at 02:30",
    "weekdays at 06:00",
    "Mondays and Thursdays at 08:00 and 18:00",
    "every 15 minutes",
    "every 2 hours from 08:00 to 18:00 on weekdays",
    "the 1st of every month at 05:00",
    "the last Friday of every month at 17:00",
]

_DAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]
_PLACES = ["first", "second", "third", "fourth"]
_TIME = r"(?:noon|midnight|\d{1,2}(?:[:.h]\d\d)?(?: ?[ap]m)?)"
_AND = r"(?:,? and |, ?)"
_TO = r"(?: (?:to|through) | ?[-\u2013] ?)"
_OF_THE_MONTH = r"of (?:every|each|the) month"
_AT = re.compile(rf"\bat ({_TIME}(?:{_AND}{_TIME})*)(?= |$)")
_INTERVAL = re.compile(
    r"\b(?:hourly|every (?:(?P<count>\d{1,4}) )?(?P<unit>minute|hour)s?)\b(?: at :(?P<minute>[0-5]\d))?"
    rf"(?: (?:from|between) (?P<first>{_TIME}) (?:to|and) (?P<last>{_TIME})(?= |$))?"
)
_NOT_UNDERSTOOD = 'Write days and a time which exists, such as "weekdays at 06:00", or the five fields of cron.'


def cron_of(words: str) -> str:
    """Raises `Refused`.

    >>> cron_of("Mon and Thu at 8am and 18:00")
    '0 8,18 * * 1,4'
    """
    text = " ".join(words.lower().split())
    if found := _INTERVAL.search(text):
        clock = _interval(found)
    elif found := _AT.search(text):
        clock = _times_of_day(re.split(_AND, found[1]))
    else:
        raise Refused(_NOT_UNDERSTOOD)
    days = f"{text[: found.start()].strip(' ,')} {text[found.end() :].strip(' ,')}".strip()
    return f"{clock} {_days(days)}"


def words_of(cron: str) -> str:
    """Empty if no words mean exactly this.

    >>> words_of("0 6 * * mon-fri"), words_of("0 6 1 jan *")
    ('weekdays at 06:00', '')
    """
    try:
        minute, hour, day, month, weekday = cron.lower().split()
        days = _days_in_words(day, weekday) if month == "*" else ""
        words = _clock_in_words(minute, hour, days) if days else ""
        cron_of(words)
    except (ValueError, IndexError, Refused):
        return ""
    return words


def _time(text: str) -> tuple[int, int]:
    text = {"noon": "12:00", "midnight": "0:00"}.get(text, text)
    hour, minute = (int(number) for number in [*re.findall(r"\d+", text), "0"][:2])
    twelve_hours = text.endswith("m")
    if minute > 59 or hour not in (range(1, 13) if twelve_hours else range(24)):
        raise Refused(f'"{text}" is no time of day. Write one from 00:00 to 23:59.')
    return (hour % 12 + 12 * text.endswith("pm") if twelve_hours else hour), minute


def _times_of_day(texts: list[str]) -> str:
    times = {_time(text) for text in texts}
    hours, minutes = {hour for hour, _ in times}, {minute for _, minute in times}
    if len(times) != len(hours) * len(minutes):
        raise Refused("The times of one schedule share their minutes, as 06:30 and 18:30 do. Add a second schedule.")
    return f"{_field(minutes)} {_field(hours)}"


def _interval(found: re.Match[str]) -> str:
    count, unit = int(found["count"] or 1), found["unit"] or "hour"
    step = f"/{count}" if count > 1 else ""
    if found["first"]:
        (first, minute), (last, last_minute) = _time(found["first"]), _time(found["last"])
        fits = count and first < last and (last - first) % count == 0 and minute == last_minute
        if unit != "hour" or found["minute"] or not fits:
            raise Refused(f'From and to need whole hours of one day that end on the last, as in "{EXAMPLES[4]}".')
        return f"{minute} {first}-{last}{step}"
    whole = 60 if unit == "minute" else 24
    if count not in (even := [number for number in range(1, whole) if whole % number == 0]):
        raise Refused(f"The gaps would be uneven. Choose every {_listed([str(each) for each in even], 'or')} {unit}s.")
    if unit == "minute" and found["minute"]:
        raise Refused(_NOT_UNDERSTOOD)
    return f"*{step} *" if unit == "minute" else f"{int(found['minute'] or 0)} *{step}"


def _days(text: str) -> str:
    """Cron's last three fields."""
    text = re.sub(r"^(?:on |every |each |the |from )+", "", text)
    if text in ("", "day", "daily", "night", "nightly"):
        return "* * *"
    if found := re.fullmatch(r"(week ?day|weekend)s?", text):
        return "* * 0,6" if found[1] == "weekend" else "* * 1-5"
    if found := re.fullmatch(rf"(?:month(?:ly)? on the (.+)|(.+) {_OF_THE_MONTH})", text):
        return _days_of_the_month(found[1] or found[2])
    numbers: set[int] = set()
    for part in re.split(_AND, re.sub(r"^week(?:ly)? on ", "", text)):
        ends = [_weekday(name) for name in re.split(_TO, part, maxsplit=1)]
        numbers |= {(ends[0] + later) % 7 for later in range((ends[-1] - ends[0]) % 7 + 1)}
    return f"* * {_field(numbers)}"


def _days_of_the_month(text: str) -> str:
    place, _, name = text.partition(" ")
    if place in ("first", "last") and name in ("day", ""):
        return "L * *" if place == "last" else "1 * *"
    if place == "last":
        return f"* * L{_weekday(name)}"
    if place in _PLACES:
        return f"* * {_weekday(name)}#{_PLACES.index(place) + 1}"
    found = [re.fullmatch(r"(?:the )?(\d{1,2})(?:st|nd|rd|th)?", part) for part in re.split(_AND, text)]
    if not all(found):
        raise Refused(_NOT_UNDERSTOOD)
    numbers = {int(each[1]) for each in found if each}
    if not numbers <= set(range(1, 29)):
        raise Refused('Not every month has that day. Choose the 1st to the 28th, or "the last day of every month".')
    return f"{_field(numbers)} * *"


def _weekday(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and f"{day}s".startswith(name):
            return number
    raise Refused(_NOT_UNDERSTOOD)


def _field(numbers: set[int]) -> str:
    return ",".join(map(str, sorted(numbers)))


def _numbers(field: str) -> list[int]:
    """Raises `ValueError` for anything but numbers and rising ranges."""
    numbers: set[int] = set()
    for part in field.split(","):
        ends = [int(end) for end in part.split("-", 1)]
        if len(ends) > 1 and not ends[0] < ends[1] < 60:
            raise ValueError(part)
        numbers.update(range(ends[0], ends[-1] + 1))
    return sorted(numbers)


def _days_in_words(day: str, weekday: str) -> str:
    if weekday == "*" and day != "*":
        dates = "last day" if day == "l" else _listed([_ordinal(number) for number in _numbers(day)])
        return f"the {dates} of every month"
    if day != "*":
        return ""  # Cron takes the days that either field names.
    for number, name in enumerate(_DAYS):
        weekday = weekday.replace(name[:3], str(number))
    if found := re.fullmatch(r"l(\d)|(\d)#([1-4])", weekday):
        place = _PLACES[int(found[3]) - 1] if found[3] else "last"
        return f"the {place} {_DAYS[int(found[1] or found[2]) % 7].title()} of every month"
    days = sorted({number % 7 or 7 for number in _numbers("0-6" if weekday == "*" else weekday)})
    named = {(1, 2, 3, 4, 5, 6, 7): "every day", (1, 2, 3, 4, 5): "weekdays", (6, 7): "weekends"}
    return named.get(tuple(days)) or _listed([f"{_DAYS[number % 7].title()}s" for number in days])


def _clock_in_words(minute: str, hour: str, days: str) -> str:
    on_days = "" if days == "every day" else f" on {days}"
    if hour == "*" and (found := re.fullmatch(r"\*(?:/(\d+))?", minute)):
        return _every(found[1], "minute") + on_days
    if found := re.fullmatch(r"\*(?:/(\d+))?", hour):
        return _every(found[1], "hour") + (f" at :{int(minute):02}" if int(minute) else "") + on_days
    if minute.isdecimal() and (found := re.fullmatch(r"(\d+)-(\d+)(?:/(\d+))?", hour)):
        first, last = (f"{int(found[end]):02}:{int(minute):02}" for end in (1, 2))
        return f"{_every(found[3], 'hour')} from {first} to {last}{on_days}"
    times = [f"{at_hour:02}:{at_minute:02}" for at_hour in _numbers(hour) for at_minute in _numbers(minute)]
    return f"{days} at {_listed(times)}" if len(times) <= 8 else ""


def _ordinal(day: int) -> str:
    return str(day) + {1: "st", 2: "nd", 3: "rd"}.get(day % 20, "th")


def _every(count: str | None, unit: str) -> str:
    return f"every {int(count)} {unit}s" if count and int(count) != 1 else f"every {unit}"


def _listed(items: list[str], last_word: str = "and") -> str:
    return f" {last_word} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))

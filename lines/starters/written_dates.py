"""How a column's dates are written, in a file that may have a slip here and there, and words for no date."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import product
from typing import TypedDict

from connections.formats.dates import date_pattern

_NUMBERS = ("d/M/{}", "M/d/{}", "d.M.{}", "d-M-{}", "M-d-{}")
_NAMED = ("d-MMM-{}", "d MMM {}", "d MMMM {}", "MMM d, {}", "MMMM d, {}", "d/MMM/{}")
_DAYS = [*(day.format(year) for year in ("yyyy", "yy") for day in _NUMBERS + _NAMED), "yyyy/M/d", "yyyy.M.d"]
_TIMES = ("", " H:mm", " H:mm:ss", " h:mm a", " h:mm:ss a", ", H:mm", ", h:mm a", ", h:mm:ss a")
_PATTERNS = ["", *map("".join, product(_DAYS, _TIMES)), "generalized", "filetime"]
_NO_DATE = re.compile(r"[-–—.?]+|n/?a|n\.a\.|none|null|never( [a-z ]+)?|tbd|unknown|open|0[-0/.: ]*", re.IGNORECASE)
_STARTS_OF_CALENDARS = {
    *(date(year, 1, 1) for year in (1, 1601, 1753, 1900, 1970)),
    *(date(1899, 12, day) for day in (30, 31)),
}
_FIRST_LOOK = 5
_YEARS_AHEAD = 15


class WrittenDates(TypedDict):
    patterns: list[str]
    """That which reads the most values, or two if day and month could be either way round. "" is ISO 8601."""
    empty_words: list[str]
    misfits: int
    """How many different values the pattern does not read."""
    misfit: str
    """One of those."""


def written_dates(texts: Sequence[str], *, in_workbook: bool = False) -> WrittenDates | None:
    """`texts` are a column's distinct values. Gives None if most are no dates. With no date, it has no pattern."""
    empty_words = [text for text in texts if _NO_DATE.fullmatch(text.strip())]
    dates = [text for text in texts if not _NO_DATE.fullmatch(text.strip())]
    if in_workbook:
        # A workbook's real dates are shown in ISO 8601, and are read whatever pattern those typed as text have.
        typed = [text for text in dates if not _reads("", text)]
        found = _best_patterns(typed, most_misfits=len(dates) // 2) if typed else {"": []} if dates else {}
    else:
        found = _best_patterns(dates, most_misfits=len(dates) // 2)
    if dates and not found:
        return None
    misfits = next(iter(found.values()), [])
    empty_words += [text for text in dates if _is_start_of_a_calendar(text, [*found, ""])]
    return {
        "patterns": list(found),
        "empty_words": empty_words,
        "misfits": len(misfits),
        "misfit": "".join(misfits[:1]),
    }


def day_comes_first(pattern: str) -> bool | None:
    """None if the pattern cannot be mistaken for another."""
    return pattern[0] == "d" if re.match(r"[dM][/-][dM][/-]", pattern) else None


def _best_patterns(dates: Sequence[str], most_misfits: int) -> dict[str, list[str]]:
    """Each with the values that it does not read."""
    glimpse = dates[:: len(dates) // _FIRST_LOOK or 1]
    likely = [pattern for pattern in _PATTERNS if any(_reads(pattern, text) for text in glimpse)] or [""]
    misfits = {pattern: [text for text in dates if not _reads(pattern, text)] for pattern in likely}
    fewest = min(map(len, misfits.values()))
    best = [pattern for pattern in likely if len(misfits[pattern]) == fewest]
    if not dates or fewest > most_misfits:
        return {}
    either_way = {day_comes_first(pattern): pattern for pattern in reversed(best)}
    chosen = [either_way[True], either_way[False]] if {True, False} <= either_way.keys() else best[:1]
    return {pattern: misfits[pattern] for pattern in chosen}


def _is_start_of_a_calendar(text: str, patterns: Sequence[str]) -> bool:
    """Programs write such a day for "no date". As an end date, it would make a leaver of everyone."""
    moment = next((date_pattern(pattern).parse(text.strip()) for pattern in patterns if _reads(pattern, text)), None)
    return moment is not None and moment.date() in _STARTS_OF_CALENDARS


def _reads(pattern: str, text: str) -> bool:
    if pattern == "filetime" and len(text) < 18:
        return False
    try:
        moment = date_pattern(pattern).parse(text.strip())
    except ValueError:
        return False
    # A year of two digits is read as 20yy, which would make someone who came in 1998 a joiner.
    return not (moment and "y" in pattern and "yyyy" not in pattern and moment.year > date.today().year + _YEARS_AHEAD)

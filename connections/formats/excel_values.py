"""What the stored value of an Excel cell means, as text."""

import re
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import lru_cache

from connections.formats.dates import parse_iso
from connections.formats.text import date_text, number_text

_DAY = 86_400_000
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
_WHOLE = re.compile(r"-?[1-9][0-9]{0,20}")

Value = tuple[str, bool]
"""A cell's text, and whether it stands for a real number or date."""


class Shown(Enum):
    """What a cell's format makes of its number."""

    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    DURATION = auto()


BUILT_IN_FORMATS = {
    **dict.fromkeys([*range(14, 18), 22, *range(27, 37), *range(50, 59), *range(71, 75), 77, 81], Shown.DATE),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 47, 75, 76, 78, 80], Shown.TIME),
    **dict.fromkeys([46, 79], Shown.DURATION),
}


def shown_by(format_code: str) -> Shown:
    code = _LITERALS.sub("", format_code.lower()).partition(";")[0]
    if _ELAPSED.search(code):
        return Shown.DURATION
    letters = set(re.sub(r"\[[^\[\]]*\]", "", code))
    if letters & set("#?") or ("0" in letters and "s" not in letters):
        return Shown.NUMBER
    if letters & set("hs") and not letters & set("yd"):
        return Shown.TIME
    return Shown.DATE if letters & set("ymd") else Shown.NUMBER


def string_text(stored: str) -> str:
    """Undoes escapes such as `_x000D_`, which are UTF-16 code units."""
    if "_x" not in stored:
        return stored
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), stored)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=2**14)
def number_value(stored: str, shown: Shown, from_1904: bool) -> Value:
    number = float(stored)
    if shown is not Shown.NUMBER and 0 <= number < 3e6:
        milliseconds = round(number * _DAY)
        before_first_day = milliseconds < _DAY and (shown is Shown.TIME or not from_1904)
        if shown is Shown.DURATION or before_first_day:
            return _clock_text(milliseconds), False
        if moment := _moment(milliseconds, from_1904):
            return date_text(moment), True
    # Programs other than Excel store long ids in full, and a double would round them.
    return stored if _WHOLE.fullmatch(stored) else number_text(number), True


def iso_value(stored: str) -> Value:
    try:
        moment = parse_iso(stored)
    except ValueError:
        return stored, False
    return stored if moment.tzinfo else date_text(moment), True


def _moment(milliseconds: int, from_1904: bool) -> datetime | None:
    day = milliseconds // _DAY
    if from_1904:
        start = datetime(1904, 1, 1)
    elif day == 60:
        return None  # Excel counts a 29 February 1900 that never was.
    else:
        start = datetime(1899, 12, 31 if day < 60 else 30)
    return start + timedelta(milliseconds=milliseconds) if day <= (datetime.max - start).days else None


def _clock_text(milliseconds: int) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    text = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    return f"{text}.{fraction:03d}" if fraction else text

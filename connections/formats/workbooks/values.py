"""What the stored value of a cell means, as text."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Self

from connections.formats.artefacts import ERROR_CELLS
from connections.formats.dates import parse_iso
from connections.formats.records import UnreadableCell
from connections.formats.text import date_text, number_text
from connections.formats.workbooks.number_formats import GENERAL, NumberFormat, Shown

FORMAT_ZEROS = "zeros from number formats"
DAY = 86_400_000
"""In milliseconds."""
SHOWN_DIGITS = 15
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# An underscore is escaped whatever follows the four digits, since the next character's escape may supply the other.
_TO_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_WHOLE = re.compile(r"-?[1-9][0-9]{0,20}")
_LARGEST_EXACT = 2**53
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

Value = tuple[str, bool]
"""A cell's text, and whether that is a real number or date in plain notation."""


class ShownNumber(str):
    """A number that is shown otherwise than it is stored."""

    plain: str
    """To 15 digits, without what its format adds."""
    exact: str

    def __new__(cls, text: str, plain: str, exact: str) -> Self:
        made = super().__new__(cls, text)
        made.plain, made.exact = plain, exact
        return made

    def unformatted(self) -> "ShownNumber":
        return ShownNumber(self.plain, self.plain, self.exact)


def corrections_of(cells: Iterable[str]) -> set[str]:
    """What version 0.1.0 read in another way among these."""
    found = set()
    for cell in cells:
        if isinstance(cell, UnreadableCell):
            found.add(ERROR_CELLS)
        elif isinstance(cell, ShownNumber):
            if cell != cell.plain:
                found.add(FORMAT_ZEROS)
            if cell.plain != cell.exact:
                found.add("numbers of more than 15 digits")
    return found


def boolean_value(true: object) -> Value:
    return "true" if true else "false", False


def error_value(error: str | int) -> Value:
    """Takes the error as it is shown, or by its number in the binary formats."""
    text = (_ERRORS.get(error) if isinstance(error, int) else error.strip()[:40]) or "#ERROR"
    return UnreadableCell(text, f"The cell holds the error {text}. Correct it in the workbook."), False


def stored_string(text: str) -> str:
    """Escapes what XML cannot hold, and what looks like an escape."""
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def string_text(stored: str) -> str:
    """Undoes escapes such as `_x000D_`, which are UTF-16 code units."""
    if "_x" not in stored:
        return stored
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), stored)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=2**14)
def number_value(stored: str | float, style: NumberFormat, from_1904: bool) -> Value:
    if style is GENERAL and isinstance(stored, str) and _WHOLE.fullmatch(stored):
        return stored, True
    number, shown = float(stored), style.shown
    if shown is not Shown.NUMBER and 0 <= number < 3e6:
        milliseconds = round(number * DAY)
        before_first_day = milliseconds < DAY and (shown is Shown.TIME or not from_1904)
        if shown is Shown.DURATION or before_first_day:
            return _clock_text(milliseconds), False
        if moment := _moment(milliseconds, from_1904):
            return date_text(moment), True
    # Other programs store long ids in full. Those stay whole, as rounding would make several of them one.
    if isinstance(stored, str) and _WHOLE.fullmatch(stored):
        text = plain = exact = stored
    else:
        exact = number_text(number)
        text = plain = exact if len(exact) <= SHOWN_DIGITS else number_text(_rounded(number))
    if shown is Shown.NUMBER and style.adds_zeros:
        if code := style.as_code(plain):
            return ShownNumber(code, plain, exact), False
        text = style.padded(plain)
    return text if text == plain == exact else ShownNumber(text, plain, exact), True


def _rounded(number: float) -> float:
    if number.is_integer() and abs(number) <= _LARGEST_EXACT:
        return number
    rounded = float(f"{number:.{SHOWN_DIGITS}g}")
    return rounded if math.isfinite(rounded) else number


def iso_value(stored: str, *, to_millisecond: bool = False) -> Value:
    try:
        moment = parse_iso(stored)
    except ValueError:
        return stored, False
    if moment.tzinfo:
        return stored, True
    if to_millisecond:
        moment = min(moment, datetime.max.replace(microsecond=999_000)) + timedelta(microseconds=500)
        moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
    return date_text(moment), True


def _moment(milliseconds: int, from_1904: bool) -> datetime | None:
    day = milliseconds // DAY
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

"""Adding days to a date as it is read, and taking them off as it is written."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import lru_cache

from connections.formats.dates import parse_iso
from connections.formats.dotnet_dates import DotNetPattern
from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text
from connections.tables import Change, DateText
from connections.transformations.declarations import TransformDate

_ISO_FORM = re.compile(
    r"\d{4}(?P<dash>-?)\d\d-?\d\d"
    r"(?:(?P<gap>[T ])\d\d:?\d\d(?P<seconds>:?\d\d)?(?:(?P<mark>[.,])(?P<fraction>\d+))?)?(?P<zone>.*)"
)


class Shift:
    """One `TransformDate` at work. Its methods raise `ValueError` for a value that it cannot handle."""

    def __init__(self, settings: TransformDate) -> None:
        self._days = timedelta(days=settings.added_days)
        self._years = range(settings.min_year or 1, (settings.max_year or 9999) + 1)
        self._pattern = DotNetPattern(settings.date_pattern) if settings.date_pattern else None
        self._pattern_text = settings.date_pattern

    def forward(self, text: str, *, is_real_date: bool) -> str:
        moment = self._read(text, is_real_date)
        if moment.year not in self._years:
            return text
        try:
            moment += self._days
        except OverflowError:
            raise ValueError(f'"{text}" would leave the calendar. Set `max_year` or `min_year` to skip it.') from None
        return self._pattern.format(moment) if self._pattern else _like(text, moment)

    def back(self, cell: Cell) -> Cell:
        if isinstance(cell, list):
            return [self.back(item) for item in cell]
        if cell is None or cell == "":
            return cell
        known = cell.moment if isinstance(cell, DateText) else cell
        moment = known if isinstance(known, datetime) else self._read(cell_text(cell), False)
        try:
            original = moment - self._days
        except OverflowError:
            return cell
        if original.year not in self._years:
            return cell
        if self._pattern:
            return DateText(self._pattern.format(original), original)
        return original if isinstance(known, datetime) else _like(cell_text(cell), original)

    def key_form(self, text: str) -> str:
        try:
            return self._read(text, False).replace(tzinfo=None).isoformat()
        except ValueError:
            return text

    def _read(self, text: str, is_real_date: bool) -> datetime:
        readers: list[Callable[[str], datetime]] = [parse_iso]
        if self._pattern:
            readers.insert(len(readers) if is_real_date else 0, self._pattern.parse)
        for read in readers:
            try:
                return read(text.strip())
            except ValueError:
                continue
        forms = f"{self._pattern_text} or ISO 8601" if self._pattern else "ISO 8601"
        raise ValueError(f'"{text[:100]}" is not a date in {forms}. Correct it, or set `date_pattern`.')


def _like(model: str, moment: datetime) -> str:
    """Writes a moment in the form of ISO 8601 that `model` has, with more of the time if it needs that."""
    form = _ISO_FORM.fullmatch(model.strip())
    assert form
    dash, colon = ("-", ":") if form["dash"] else ("", "")
    text = f"{moment.year:04d}{dash}{moment:%m}{dash}{moment:%d}"
    if form["gap"] or moment.time() != time.min:
        text += f"{form['gap'] or 'T'}{moment:%H}{colon}{moment:%M}"
        if form["seconds"] or not form["gap"] or moment.second or moment.microsecond:
            text += f"{colon}{moment:%S}"
        written = form["fraction"] or ""
        if fraction := (f"{moment:%f}" + written[6:]).rstrip("0").ljust(len(written), "0"):
            text += (form["mark"] or ".") + fraction
    return text + form["zone"]


@dataclass(frozen=True)
class _Mapped:
    """Unlike `map`, it can be gone through again."""

    change: Callable[[Sequence[Cell]], Sequence[Cell]]
    rows: Iterable[Sequence[Cell]]

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        return map(self.change, self.rows)


def days_taken_off(change: Change, shifts: Sequence[TransformDate]) -> Change:
    """The change as the system behind the connection must get it."""
    positions = {heading.casefold(): at for at, heading in enumerate(change.headings)}
    steps = [(positions[each.column.casefold()], Shift(each)) for each in shifts if each.column.casefold() in positions]
    cached = [(at, shift, lru_cache(4_096)(shift.back)) for at, shift in reversed(steps)]

    def undone(row: Sequence[Cell]) -> Sequence[Cell]:
        cells = list(row)
        for at, shift, back in cached:
            try:
                cells[at] = (back if type(cells[at]) is str else shift.back)(cells[at])  # type: ignore[arg-type]
            except ValueError as error:
                raise FormatError(f"The days cannot be taken off {change.headings[at]}: {error}") from None
        return cells

    forms = {change.headings[at]: shift.key_form for at, shift in reversed(steps)}
    return replace(change, rows=_Mapped(undone, change.rows), key_forms=forms) if steps else change

"""Dates and numbers that moved by the same amount, whether or not they are declared as such."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from collectorweb.declarations.wording import counted
from lines.reports.patterns.chance import FEWEST, stands_out
from lines.reports.patterns.edits import Edits
from lines.reports.patterns.pattern import Found

_DATES = {
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}.*)?": ["ISO8601"],
    r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{4}": ["%d.%m.%Y"],
    r"(19|20)[0-9]{6}": ["%Y%m%d"],
}
_MOSTLY_DATES = 0.95
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"
_LEAST_VARIETY = 3
_NEIGHBOURS = 7
_MOST_TRIED = 20
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_SHORTEST_MONTH = 28 * _UNITS["day"]


def moved_dates(edits: Edits) -> Iterator[Found]:
    if (reading := _dates(edits)) is None:
        return
    dates, *written = reading
    amounts = seconds_moved(dates)
    for months, members in _common(edits, months_moved(dates)):
        rows = members.index[members]
        # Of dates that all moved by 30 days, some have also moved by a month.
        if len(rows) >= amounts.isin(amounts[rows].mode()[:1]).sum():
            amount = counted(int(abs(months)), "month") if months % 12 else counted(int(abs(months)) // 12, "year")
            yield edits.found("months", f"{edits.name} moved {amount} {_when(months)}", members, str(months), *written)
            amounts = amounts.drop(rows if len(rows) >= FEWEST else [])
    for seconds, members in _common(edits, amounts):
        if dates["before"][members.index[members]].nunique() >= _LEAST_VARIETY:
            unit, size = next(item for item in _UNITS.items() if not seconds % item[1] or item[1] == 1)
            text = f"{edits.name} moved {counted(round(abs(seconds) / size), unit)} {_when(seconds)}"
            yield edits.found("moved", text, members, str(seconds), *written)


def moved_numbers(edits: Edits) -> Iterator[Found]:
    frame = read_numbers(edits)
    for step, members in _common(edits, steps(frame)):
        if _is_varied(frame, members):
            yield edits.found("step", f"{edits.name} {_way(step)} by {abs(step):,.15g}", members, str(step))


def scaled_numbers(edits: Edits) -> Iterator[Found]:
    frame = read_numbers(edits)
    for percent, members in _common(edits, percentages(frame)):
        if _is_varied(frame, members):
            text = f"{edits.name} {_way(percent)} by {abs(percent):,.15g}%"
            yield edits.found("percent", text, members, str(percent))


def read_dates(edits: Edits, form: str, layout: str) -> pd.DataFrame:
    """The edits whose values are both dates, written in this way."""
    return _read_both(_matching(_numeric(edits), form), layout)


def read_numbers(edits: Edits) -> pd.DataFrame:
    return _matching(_numeric(edits), _NUMBER).astype(float)


def seconds_moved(dates: pd.DataFrame) -> "pd.Series[float]":
    seconds: pd.Series[float] = (dates["after"] - dates["before"]).dt.total_seconds()
    return seconds


def months_moved(dates: pd.DataFrame) -> "pd.Series[float]":
    """Of those that moved by whole months. 31 January is followed by 28 February, and that by 28 or 31 March."""
    dates = dates[seconds_moved(dates).abs() >= _SHORTEST_MONTH]
    old, new = dates["before"].dt, dates["after"].dt
    same_day = (old.day == new.day) | (new.is_month_end & (old.is_month_end | (old.day > new.day)))
    same_time = seconds_moved(dates) % _UNITS["day"] == 0
    months = (12 * (new.year - old.year) + new.month - old.month).astype(float)
    whole: pd.Series[float] = months[same_day & same_time]
    return whole


def steps(numbers: pd.DataFrame) -> "pd.Series[float]":
    return (numbers["after"] - numbers["before"]).round(6)


def percentages(numbers: pd.DataFrame) -> "pd.Series[float]":
    numbers = numbers[(numbers["before"] > 0) & (numbers["after"] > 0)]
    percent: pd.Series[float] = 100 * numbers["after"] / numbers["before"] - 100
    return percent.round(1)


def _dates(edits: Edits) -> tuple[pd.DataFrame, str, str] | None:
    """With the form and layout that most have. None if they are no dates, or if day and month cannot be told apart."""
    numeric = _numeric(edits)
    frame, form = max(((_matching(numeric, form), form) for form in _DATES), key=lambda item: len(item[0]))
    if len(frame) < FEWEST:
        return None
    readings = [(_read_both(frame, layout), layout) for layout in _DATES[form]]
    (best, layout), *others = sorted(readings, key=lambda item: -len(item[0]))
    clear = len(best) >= _MOSTLY_DATES * len(frame) and all(len(other) < len(best) for other, _ in others)
    return (best, form, layout) if clear else None


def _read_both(frame: pd.DataFrame, layout: str) -> pd.DataFrame:
    return pd.DataFrame({side: _read(frame[side], layout) for side in frame}).dropna()


def _read(texts: "pd.Series[str]", layout: str) -> "pd.Series[pd.Timestamp]":
    # By the wall clock, so that a day is a day across a change to summer time.
    codes, distinct = texts.str[:19].factorize()
    return pd.Series(pd.to_datetime(distinct, format=layout, errors="coerce", utc=True)[codes], texts.index)


def _numeric(edits: Edits) -> pd.DataFrame:
    """Those that start with a minus or a digit. Comparing is much quicker than matching, and rules out most text."""
    before = edits.frame["before"]
    return edits.frame.loc[(before >= "-") & (before < ":"), ["before", "after"]]


def _matching(frame: pd.DataFrame, form: str) -> pd.DataFrame:
    if frame.empty:
        return frame
    frame = frame[frame["before"].str.fullmatch(form)]
    return frame[frame["after"].str.fullmatch(form)]


def _common(edits: Edits, amounts: "pd.Series[float]") -> Iterator[tuple[float, "pd.Series[bool]"]]:
    """Ordinary moves crowd around some size, so an amount must stand out from its neighbours as well as from all."""
    amounts = amounts[amounts.notna() & (amounts != 0)]
    if len(amounts) < FEWEST:
        return
    counts = amounts.value_counts().sort_index()
    around = counts.rolling(_NEIGHBOURS, center=True, min_periods=1).median()
    chance = np.maximum(around / len(amounts), 1 / len(counts))
    chosen = counts[edits.is_plain(counts, len(counts)) | stands_out(counts, len(amounts), chance, len(counts))]
    for amount in chosen.nlargest(_MOST_TRIED).index:
        yield amount, amounts == amount


def _is_varied(frame: pd.DataFrame, members: "pd.Series[bool]") -> bool:
    """Codes that are digits also differ by some amount, but most of them then have one and the same value."""
    shares = frame["before"].loc[members.index[members]].value_counts(normalize=True)
    return len(shares) >= _LEAST_VARIETY and bool(shares.iloc[0] <= 0.5)


def _way(amount: float) -> str:
    return "rose" if amount > 0 else "fell"


def _when(amount: float) -> str:
    return "later" if amount > 0 else "earlier"

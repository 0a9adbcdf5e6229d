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


def moved_dates(edits: Edits) -> Iterator[Found]:
    if (dates := _dates(edits)) is None:
        return
    for seconds, members in _common(edits, (dates["after"] - dates["before"]).dt.total_seconds()):
        if dates["before"][members.index[members]].nunique() >= _LEAST_VARIETY:
            unit, size = next(item for item in _UNITS.items() if not seconds % item[1] or item[1] == 1)
            amount, way = counted(round(abs(seconds) / size), unit), "later" if seconds > 0 else "earlier"
            yield edits.found("moved", f"{edits.name} moved {amount} {way}", members)


def moved_numbers(edits: Edits) -> Iterator[Found]:
    frame = _matching(_numeric(edits), _NUMBER).astype(float)
    for step, members in _common(edits, (frame["after"] - frame["before"]).round(6)):
        if _is_varied(frame, members):
            yield edits.found("step", f"{edits.name} {_way(step)} by {abs(step):,.15g}", members)


def scaled_numbers(edits: Edits) -> Iterator[Found]:
    frame = _matching(_numeric(edits), _NUMBER).astype(float)
    frame = frame[(frame["before"] > 0) & (frame["after"] > 0)]
    for percent, members in _common(edits, (100 * frame["after"] / frame["before"] - 100).round(1)):
        if _is_varied(frame, members):
            yield edits.found("percent", f"{edits.name} {_way(percent)} by {abs(percent):,.15g}%", members)


def _dates(edits: Edits) -> pd.DataFrame | None:
    """In the form that most of them have. None if they are no dates, or if day and month cannot be told apart."""
    numeric = _numeric(edits)
    frame, layouts = max(((_matching(numeric, form), _DATES[form]) for form in _DATES), key=lambda item: len(item[0]))
    if len(frame) < FEWEST:
        return None
    readings = [pd.DataFrame({side: _read(frame[side], layout) for side in frame}).dropna() for layout in layouts]
    best, *others = sorted(readings, key=len, reverse=True)
    clear = len(best) >= _MOSTLY_DATES * len(frame) and all(len(other) < len(best) for other in others)
    return best if clear else None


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

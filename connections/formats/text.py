"""Values as text."""

import math
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import TypeAlias

Cell: TypeAlias = "str | float | bool | datetime | list[Cell] | None"


def cell_text(cell: Cell) -> str:
    """Writes any value, joining a list with `|`."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, list):
        return "|".join(map(cell_text, cell))
    return date_text(cell) if isinstance(cell, datetime) else number_text(cell)


def number_text(value: float) -> str:
    """Writes a number exactly as JavaScript's `String(n)` does."""
    if value == 0:
        return "0"
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    # Both languages choose the same shortest digits, but switch to an exponent at different sizes.
    text = repr(float(value))
    digits, _, exponent = text.partition("e")
    if not exponent:
        return text.removesuffix(".0")
    if -7 < int(exponent) < 21:
        return format(Decimal(text), "f")
    return f"{digits}e{int(exponent):+d}"


def date_text(moment: datetime) -> str:
    """Writes a moment as ISO 8601 in its own zone, without the time at midnight. A naive one gets no zone."""
    # Where clocks go back over midnight, the date alone would be read as the first one.
    if moment.time() == time.min and not moment.fold:
        return moment.date().isoformat()
    return instant_text(moment)


def instant_text(moment: datetime) -> str:
    """Writes a moment as ISO 8601 in its own zone, always with the time."""
    # ISO 8601 has no offsets with seconds, which local mean times have.
    if (moment.utcoffset() or timedelta()) % timedelta(minutes=1):
        moment = moment.astimezone(UTC)
    whole_milliseconds = moment.microsecond and not moment.microsecond % 1000
    return moment.isoformat(timespec="milliseconds" if whole_milliseconds else "auto").replace("+00:00", "Z")

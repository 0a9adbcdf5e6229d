"""Converts values to an attribute's type, exactly or not at all. `javascript/values.js` is its twin for scripts."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.dates import date_pattern, dotnet_instant, plain_spaces
from lines.engine import columns
from lines.engine.columns import Mask
from lines.engine.memo import Memo
from lines.engine.schema import ARROW_TYPES, Attribute, Type, type_of
from lines.engine.values import as_text
from lines.engine.zones import Zone

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NEWLY_READ = {
    Type.NUMBER: r"-\s*$|[\x{2212}\x{2019}\x{2007}\x{2009}]",
    Type.DATE: r"/Date\(|\w.*[\x{a0}\x{2007}\x{2009}\x{202f}].*\w",
}
"""The forms that version 0.1.0 refused."""
_NEWLY_READ_VALUES = "numbers and dates that it could not read"
_SHOWN_CHARACTERS = 80
_REMEMBERED_VALUES = 40_000


@dataclass(frozen=True)
class Notation:
    """How dates and numbers are written in some text."""

    zone: Zone
    date_format: str = ""
    decimal_mark: str = "."
    thousands_mark: str = ""


@dataclass(frozen=True)
class Converted:
    column: pa.Array
    errors: dict[int, str] = field(default_factory=dict)
    """Why each row that failed is now absent."""
    corrections: frozenset[str] = frozenset()
    """For `RunContext.corrections`."""


def convert(column: pa.Array, target: Attribute, notation: Notation, native: Mask | None = None) -> Converted:
    """Converts a column. The rows in `native` are in plain notation, whatever the others use."""
    if not columns.is_list(column):
        result = _convert_values(column, target.type, notation, native)
        return replace(result, column=columns.as_list(result.column)) if target.multivalued else result
    if column.type == target.arrow_type:
        return Converted(column)
    items, owners = columns.flatten(column)
    result = _convert_values(items, target.type, notation, None if native is None else native[owners])
    errors = {int(owners[index]): reason for index, reason in reversed(result.errors.items())}
    if target.multivalued:
        converted = columns.gather(result.column, owners, len(column), columns.absent(column))
    else:
        filled = np.flatnonzero(~columns.empty(items))
        counts = np.bincount(owners[filled], minlength=len(column))
        for row in np.flatnonzero(counts > 1).tolist():
            errors[row] = f"It has {counts[row]} values, but is a single attribute. Declare it as multivalued."
        source = np.full(len(column), -1)
        source[owners[filled]] = filled
        converted = columns.take_or_null(result.column, source)
    failed = np.zeros(len(column), np.bool_)
    failed[list(errors)] = True
    return Converted(columns.leave_out(converted, failed), dict(sorted(errors.items())), result.corrections)


def _convert_values(values: pa.Array, kind: Type, notation: Notation, native: Mask | None) -> Converted:
    if type_of(values) is kind:
        return Converted(values)
    texts = as_text(values, notation.zone)
    if kind is Type.STRING:
        return Converted(texts)
    texts = columns.blank_to_null(texts)
    if native is None or not native.any():
        return _read(texts, kind, notation)
    written = _read(columns.leave_out(texts, native), kind, notation)
    plain = _read(columns.leave_out(texts, ~native), kind, Notation(notation.zone))
    errors = dict(sorted((written.errors | plain.errors).items()))
    return Converted(pc.coalesce(written.column, plain.column), errors, written.corrections)


def _read(texts: pa.Array, kind: Type, notation: Notation) -> Converted:
    if kind is Type.NUMBER and _all_short_numbers(texts, notation):
        return Converted(texts.cast(pa.float64()))
    encoded = texts.dictionary_encode()
    distinct, reasons = _remembering_reader(kind, notation).results(encoded.dictionary).flatten()
    is_new = _is_newly_read(encoded.dictionary, distinct, kind, notation.zone)
    errors = {}
    if reasons.null_count < len(reasons):
        rows = np.flatnonzero(columns.mask_of(reasons.is_valid().take(encoded.indices)))
        worded, codes = reasons.to_pylist(), columns.numbers(encoded.indices)[rows]
        errors = {row: worded[code] for row, code in zip(rows.tolist(), codes.tolist(), strict=True)}
    return Converted(distinct.take(encoded.indices), errors, frozenset([_NEWLY_READ_VALUES] * is_new))


def _is_newly_read(texts: pa.Array, values: pa.Array, kind: Type, zone: Zone) -> bool:
    if kind not in _NEWLY_READ or values.null_count == len(values):
        return False
    if kind is Type.DATE and any(map(zone.is_newly_shown, pc.min_max(values.cast(pa.int64())).as_py().values())):
        return True
    return bool(pc.any(pc.match_substring_regex(texts.filter(values.is_valid()), _NEWLY_READ[kind])).as_py())


@lru_cache(maxsize=8)
def _remembering_reader(kind: Type, notation: Notation) -> Memo:
    """For each text it gives the value, or the reason why there is none. The same days come back in every batch."""

    @lru_cache(maxsize=_REMEMBERED_VALUES)
    def read(text: str) -> Any:
        return _READERS[kind](notation, text.strip()) if text.strip() else None

    def read_all(texts: pa.Array) -> pa.Array:
        values: list[Any] = [None] * len(texts)
        reasons: list[str | None] = [None] * len(texts)
        for at, text in enumerate(texts.to_pylist()):
            try:
                values[at] = read(text)
            except ValueError as error:
                reasons[at] = f'"{_shortened(text)}" {error}'
        found = [pa.array(values, ARROW_TYPES[kind]), pa.array(reasons, pa.string())]
        return pa.StructArray.from_arrays(found, ["value", "reason"])

    return Memo(read_all)


def _all_short_numbers(texts: pa.Array, notation: Notation) -> bool:
    """Whether Arrow can read them all: a double holds any 15 digits."""
    pattern = r"^-?([0-9]{1,15}|[0-9]{1,9}\.[0-9]{1,6})$" if notation.decimal_mark == "." else r"^-?[0-9]{1,15}$"
    return bool(pc.all(pc.match_substring_regex(texts, pattern), min_count=0).as_py())


def _read_number(notation: Notation, text: str) -> float:
    text = plain_spaces(text).replace("\u2212", "-").replace("\u2019", "'")
    if text.endswith("-"):  # As SAP writes it.
        text = f"-{text[:-1]}"
    if not _number_syntax(notation.decimal_mark, notation.thousands_mark).fullmatch(text):
        marks = " Check decimal_mark and thousands_mark." if re.fullmatch(r"[-+]?\d[\d.,' ]+", text) else ""
        raise ValueError(f"is not a Number.{marks}")
    text = text.replace(notation.thousands_mark, "").replace(notation.decimal_mark, ".")
    number = float(text)
    if not math.isfinite(number) or Decimal(text) != Decimal(repr(number)):
        raise ValueError("has more digits than a Number holds. Keep it as a String.")
    return number


@cache
def _number_syntax(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    whole = "[0-9]+"
    if thousands_mark:
        mark = re.escape(thousands_mark)
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{2,3}})*{mark}[0-9]{{3}})"
    point = re.escape(decimal_mark)
    return re.compile(f"[-+]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]{{1,4}})?")


def _read_boolean(notation: Notation, text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError("is not a Boolean: true, false, yes, no, 1 or 0.")
    return _BOOLEANS[text.lower()]


def _read_date(notation: Notation, text: str) -> int | None:
    try:
        if (instant := dotnet_instant(text)) is not None:
            return notation.zone.checked(instant)
        moment = date_pattern(notation.date_format).parse(text)
        return None if moment is None else notation.zone.instant(moment)
    except ValueError:
        raise ValueError(f"is not a Date in the format {notation.date_format or 'ISO 8601'}.") from None


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


_READERS: dict[Type, Callable[[Notation, str], Any]] = {
    Type.NUMBER: _read_number,
    Type.BOOLEAN: _read_boolean,
    Type.DATE: _read_date,
}

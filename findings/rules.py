"""The table of rules on separation of duties. Each function raises `Refused`.

A row puts one group or permission on one side of a rule. Whoever holds something of every side breaks the rule.
"""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.bounding.sights import require_whole_ledger
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from connections.formats.csv import CsvReader
from connections.formats.excel import ExcelReader
from connections.formats.headers import match_headings
from connections.formats.records import BadRecord, FormatError, Reader
from findings.checks.revisions import install_builtin
from findings.evaluation import evaluate_soon
from findings.models import Check, RuleTable, Severity
from findings.policy import RuleRow, side_of
from findings.policy import current_rules as current
from findings.policy import unknown_rules as unknown

__all__ = ["COLUMNS", "current", "read_rules", "save_rules", "unknown"]

COLUMNS = ("rule", "side", "access", "kind", "silo", "severity", "reason")
MAX_ROWS = 10_000
MAX_FILE_BYTES = 5 << 20
MAX_CELL_CHARACTERS = 1_000

_PAIR = ("first", "second")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_CHOICES = {"kind": ["group", "permission"], "severity": Severity.labels}


def read_rules(file: IO[bytes], name: str) -> list[RuleRow]:
    """From CSV or a workbook. In place of `side` and `access`, it may have the columns `first` and `second`."""
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB.", "invalid")
    try:
        reader = _reader(content, name)
        placed = list(_rows(reader))
    except FormatError as error:
        unit = "row" if name.lower().endswith(_WORKBOOKS) else "line"
        raise Refused(f"{name}{f', {unit} {error.number}' if error.number else ''}: {error}", "invalid") from None
    if not placed:
        raise Refused(f"{name} has a heading, but no rules. The rules are as they were.", "invalid")
    return _checked([row for _, row in placed], [f"{name}, {reader.unit} {number}" for number, _ in placed])


@transaction.atomic
def save_rules(
    user: User | None, rows: Sequence[Mapping[str, str]], file_name: str = "", seen: int | None = None
) -> RuleTable:
    """Replaces the whole table. `seen` is the number of the one that the user saw, or 0 if there was none."""
    require_whole_ledger("A rule")
    checked = _checked(rows, [f"Row {number}" for number in range(1, len(rows) + 1)])
    install_builtin()
    Check.objects.get(pk="separation-of-duties").lock()
    before = current()
    if before and before.rows == checked:
        return before
    if seen is not None and seen != (before.pk if before else 0):
        raise Refused("Someone has changed the rules since you opened them. Look at theirs first.", "conflict")
    evaluate_soon()
    return RuleTable.objects.create(rows=checked, file_name=file_name.replace("\0", "")[:200], author=user)


def _reader(content: bytes, name: str) -> Reader:
    expected = [*COLUMNS, *_PAIR]
    if name.lower().endswith(_WORKBOOKS):
        return ExcelReader(lambda: io.BytesIO(content), expected=expected)
    try:
        content.decode()
        encoding = "utf-8"
    except UnicodeDecodeError:
        encoding = "cp1252"  # What Excel saves as CSV. A byte-order mark overrules it.
    return CsvReader(lambda: io.BytesIO(content), encoding=encoding, expected=expected)


def _rows(reader: Reader) -> Iterator[tuple[int, RuleRow]]:
    headings = match_headings([*COLUMNS, *_PAIR], reader.columns)
    is_pair = "access" not in headings and all(name in headings for name in _PAIR)
    if "rule" not in headings or not (is_pair or "access" in headings):
        wanted = 'It needs the columns "rule" and "access", or "rule", "first" and "second"'
        raise FormatError(f"{wanted}, but has {listed(reader.columns)}.")
    count = 0
    for part in reader:
        if isinstance(part, BadRecord):
            raise FormatError(part.reason, part.number)
        for heading in set(headings.values()) & part.unreadable.keys():
            place, reason = min(part.unreadable[heading].items())
            raise FormatError(reason, part.numbers[place].as_py())
        if (count := count + len(part.numbers)) > MAX_ROWS:
            raise FormatError(f"It has more than the limit of {MAX_ROWS:,} rows.")
        cells = {name: part.columns[heading].to_pylist() for name, heading in headings.items()}
        for place, number in enumerate(part.numbers.to_pylist()):
            row = {name: values[place] or "" for name, values in cells.items()}
            for sided in [row | {"side": side, "access": row[side]} for side in _PAIR] if is_pair else [row]:
                yield number, sided


def _checked(rows: Sequence[Mapping[str, str]], places: list[str]) -> list[RuleRow]:
    if len(rows) > MAX_ROWS:
        raise Refused(f"There are more than the limit of {MAX_ROWS:,} rows.", "invalid")
    found: dict[tuple[str, ...], RuleRow] = {}
    sides: dict[str, set[str]] = defaultdict(set)
    side_with: dict[tuple[str, ...], str] = {}
    first_places: dict[str, str] = {}
    for given, place in zip(rows, places, strict=True):
        row = {name: (given.get(name) or "").strip() for name in COLUMNS}
        row |= {name: row[name].lower() for name in _CHOICES}
        if fault := _fault(row):
            raise Refused(f"{place}: {fault}", "invalid")
        if side_with.setdefault((row["rule"], row["access"], row["kind"], row["silo"]), row["side"]) != row["side"]:
            message = (
                f'The rule "{row["rule"]}" has "{row["access"]}" on two sides. Everyone who holds it would break it.'
            )
            raise Refused(f"{place}: {message}", "invalid")
        found[tuple(row.values())] = row
        sides[row["rule"]].add(side_of(row))
        first_places.setdefault(row["rule"], place)
    for rule, own in sides.items():
        if len(own) < 2:
            message = f'The rule "{rule}" has only one side. Add a row with what must not be held together with it.'
            raise Refused(f"{first_places[rule]}: {message}", "invalid")
    return list(found.values())


def _fault(row: RuleRow) -> str:
    for name, value in row.items():
        if len(value) > MAX_CELL_CHARACTERS or "\0" in value or value.encode(errors="replace").decode() != value:
            return f'"{name}" must be text of at most {MAX_CELL_CHARACTERS:,} characters.'
        if name in ("rule", "access") and not value:
            return f'"{name}" is empty. Every row names its rule, and a group or permission.'
        if name in _CHOICES and value and value not in _CHOICES[name]:
            return f'"{value}" is no {name}. Write one of {listed(_CHOICES[name])}, or nothing.'
    return ""

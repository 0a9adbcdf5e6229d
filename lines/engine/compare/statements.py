"""The comparison's SQL. Only keys are joined and sorted, so its memory does not depend on the records' width.

The tables `now` and `before` have the keys of the input and of the base, and each row's number `n`. The table `pairs`
has each record and its partner in one row, as the structs `now` and `before`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from lines.engine.compare.layout import Layout
from lines.engine.schema import Attribute, Type
from lines.engine.sql import SQL_TYPES

SAME, DIFFERENT, ONLY_LOST = 0, 1, 2
"""What the column `u0`, `u1`, … says of each unit of attributes."""


@dataclass(frozen=True)
class Value:
    """One attribute in one of the two tables."""

    sql: str
    attribute: Attribute

    def _filled(self, sql: str) -> str:
        return f"nullif({sql}, '')" if self.attribute.type is Type.STRING else sql

    @property
    def single(self) -> str:
        return self._filled(self.sql)

    @property
    def items(self) -> str:
        """A list in which the empty values are NULL."""
        if not self.attribute.multivalued:
            return f"[{self.single}]"
        return f"list_transform(coalesce({self.sql}, []), lambda item: {self._filled('item')})"


def _value(table: str, layout: Layout, name: str, other: Layout) -> Value:
    if name in layout.schema:
        return Value(f"{table}.{layout.schema.slots[name]}", layout.schema[name])
    kind = other.schema[name].type
    return Value(f"NULL::{SQL_TYPES[kind]}", Attribute(name, kind))


def _canonical(values: Sequence[Value], as_set: bool) -> str:
    """Equal for two records exactly when the comparison takes their values as equal."""
    if not as_set:
        return values[0].single
    if len(values) == 1:
        return f"list_sort(list_distinct({values[0].items}))"
    tuples = f"list_zip({', '.join(value.items for value in values)})"
    filled = " OR ".join(f"parts[{index + 1}] IS NOT NULL" for index in range(len(values)))
    return f"list_sort(list_distinct(list_filter({tuples}, lambda parts: {filled})))"


def _own(table: str, layout: Layout, name: str) -> str:
    value = _value(table, layout, name, layout)
    return _canonical([value], value.attribute.multivalued)


def repeated_keys(now: Layout) -> str:
    keys = ", ".join(f"{_own('now', now, name)} AS k{index}" for index, name in enumerate(now.key))
    return f"CREATE TABLE repeated AS SELECT {keys}, min(n) AS first FROM now GROUP BY ALL HAVING count(*) > 1"


def repeats(now: Layout) -> str:
    """Every record whose key an earlier one has, with the first of those."""
    same = " AND ".join(f"{_own('now', now, name)} IS NOT DISTINCT FROM k{at}" for at, name in enumerate(now.key))
    return f"SELECT n, first FROM now JOIN repeated ON {same} WHERE n <> first"


def partners(now: Layout, before: Layout) -> str:
    """Every record that the base has, with its place there."""
    same = (" IS NOT DISTINCT FROM ".join(_canonical_pair(*_sides(now, before, [name]))) for name in now.key)
    return f"SELECT now.n, before.n FROM now JOIN before ON {' AND '.join(same)}"


def in_key_order(now: Layout, before: Layout) -> str:
    order = ", ".join(f"{_own('before', before, name)} NULLS LAST" for name in now.key)
    return f"SELECT n FROM before ORDER BY {order}"


def differences(now: Layout, before: Layout, units: Sequence[Sequence[str]], damage: bool) -> str:
    """The pairs that differ, lack a partner or are disputed, in the order given."""
    verdicts = "".join(f", {_verdict(*_sides(now, before, unit), damage)} AS u{at}" for at, unit in enumerate(units))
    stored = ", ".join(f"before.{slot} AS {slot}" for slot in before.schema.slots.values())
    differing = "".join(f", u{index}" for index in range(len(units)))
    return f"""
        SELECT * EXCLUDE (counts, disputed) FROM (SELECT n, counts, disputed, known, {stored}{verdicts} FROM pairs)
        WHERE counts AND (NOT known OR disputed OR greatest({SAME}{differing}) <> {SAME})"""


def _sides(now: Layout, before: Layout, unit: Sequence[str]) -> tuple[list[Value], list[Value]]:
    return [_value("now", now, name, before) for name in unit], [_value("before", before, name, now) for name in unit]


def _canonical_pair(now: list[Value], before: list[Value]) -> tuple[str, str]:
    as_set = now[0].attribute.multivalued or before[0].attribute.multivalued
    return _canonical(now, as_set), _canonical(before, as_set)


def _verdict(now: list[Value], before: list[Value], damage: bool) -> str:
    pairs = list(zip(now, before, strict=True))
    cases = [(" IS NOT DISTINCT FROM ".join(_canonical_pair(now, before)), SAME)]
    if all(left.attribute.multivalued == right.attribute.multivalued for left, right in pairs):
        # Most values are written as they were, and need not be put in a canonical form.
        cases.insert(0, (" AND ".join(f"{left.sql} IS NOT DISTINCT FROM {right.sql}" for left, right in pairs), SAME))
    if damage:
        lost = [f"list_has_all({right.items}, {left.items})" for left, right in pairs]
        if len(pairs) > 1:
            counts = (" + ".join(f"list_count({value.items})" for value in side) for side in (now, before))
            lost.append(" < ".join(counts))
        cases.append((" AND ".join(["now.damaged", *lost]), ONLY_LOST))
    whens = " ".join(f"WHEN {condition} THEN {verdict}" for condition, verdict in cases)
    return f"(CASE {whens} ELSE {DIFFERENT} END)::TINYINT"

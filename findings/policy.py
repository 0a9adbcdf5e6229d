"""Finds in a day of the ledger what the marks and the rules name. Checks always go by today's marks and rules."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet

from findings.models import Mark, RuleTable
from ledger.concepts import HELD
from ledger.derived.tables import named
from ledger.keys import normal_key
from ledger.reading import Ledger

RuleRow = dict[str, str]


class Holdable(NamedTuple):
    """A group or a permission."""

    node: int
    kind: str
    silo: str
    id: str
    name: str


class Catalogue:
    """The groups and permissions of one day."""

    def __init__(self, ledger: Ledger) -> None:
        table = ledger.select(f"SELECT node, concept, silo, id, label, key FROM ({named(*HELD)}) ORDER BY node")
        self.by_node: dict[int, Holdable] = {}
        self._by_key: dict[str, list[Holdable]] = defaultdict(list)
        self._by_name: dict[str, list[Holdable]] = defaultdict(list)
        for *fields, key in zip(*(column.to_pylist() for column in table.columns), strict=True):
            item = self.by_node[fields[0]] = Holdable(*fields)
            self._by_key[key].append(item)
            self._by_name[item.name.casefold()].append(item)

    def with_key(self, kind: str, silo: str, key: str) -> Holdable | None:
        same_key = self._by_key.get(normal_key(key), ())
        return next((item for item in same_key if (item.kind, item.silo) == (kind, silo)), None)

    def meant_by(self, row: RuleRow) -> list[Holdable]:
        """All that have a rule's `access` as their id or their name, within any `kind` and `silo` that it gives."""
        alike = {*self._by_key.get(normal_key(row["access"]), ()), *self._by_name.get(row["access"].casefold(), ())}
        return sorted(item for item in alike if row["kind"] in ("", item.kind) and row["silo"] in ("", item.silo))


def current_marks() -> QuerySet[Mark]:
    return Mark.objects.filter(removed_at=None)


def current_rules() -> RuleTable | None:
    return RuleTable.objects.first()


def unknown_marks(ledger: Ledger) -> list[Mark]:
    """Those whose record the ledger no longer has. It may have been renamed, and its holders not be watched."""
    return [
        mark
        for mark in current_marks()
        if not ledger.made_once(Catalogue).with_key(mark.concept, mark.silo, mark.record_id)
    ]


def unknown_rules(ledger: Ledger, rows: list[RuleRow]) -> list[RuleRow]:
    return [row for row in rows if not ledger.made_once(Catalogue).meant_by(row)]


def is_empty_behind(views: Collection[str]) -> bool:
    """Whether these views read the marks or the rules, and there are none."""
    if "privileged" in views:
        return not current_marks().exists()
    return "duty_rules" in views and not ((table := current_rules()) and table.rows)


def version_behind(views: Collection[str]) -> list[object]:
    """Differs whenever the marks or rules do that these views read."""
    marks = Mark.objects.aggregate(Max("pk"), Count("removed_at")) if "privileged" in views else None
    return [marks, RuleTable.objects.aggregate(Max("pk")) if "duty_rules" in views else None]


def side_of(row: RuleRow) -> str:
    """A row that names no side is one of its own."""
    return row["side"] or ":".join(filter(None, [row["kind"], row["silo"], row["access"]]))

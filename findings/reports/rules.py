"""The rules on separation of duties as people read them: a rule with its sides, and not a row for each access."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.http import FileResponse

from findings.policy import side_of
from findings.rules import COLUMNS
from lines.views.reports.downloads import download

Row = dict[str, str]


@dataclass(frozen=True)
class Access:
    name: str
    kind: str
    silo: str
    unknown: bool = field(compare=False)
    """The ledger has nothing of that name or id."""


@dataclass
class Rule:
    name: str
    severity: str = ""
    reason: str = ""
    sides: dict[str, list[Access]] = field(default_factory=dict)

    @property
    def names_unknown_access(self) -> bool:
        return any(access.unknown for side in self.sides.values() for access in side)

    def mentions(self, text: str) -> bool:
        names = [self.name, self.reason, *(access.name for side in self.sides.values() for access in side)]
        return any(text.casefold() in name.casefold() for name in names)


def grouped(rows: Sequence[Row], unknown: Iterable[Row] = ()) -> list[Rule]:
    found: dict[str, Rule] = {}
    lacking = {(row["access"], row["kind"], row["silo"]) for row in unknown}
    for row in rows:
        rule = found.setdefault(row["rule"], Rule(row["rule"]))
        rule.severity, rule.reason = rule.severity or row["severity"], rule.reason or row["reason"]
        named = (row["access"], row["kind"], row["silo"])
        rule.sides.setdefault(side_of(row), []).append(Access(*named, unknown=named in lacking))
    return list(found.values())


def changes_between(before: list[Rule], after: list[Rule]) -> dict[str, list[Rule]]:
    old, new = {rule.name: rule for rule in before}, {rule.name: rule for rule in after}
    return {
        "Removed": [rule for rule in before if rule.name not in new],
        "Changed": [rule for rule in after if old.get(rule.name, rule) != rule],
        "New": [rule for rule in after if rule.name not in old],
        "As before": [rule for rule in after if old.get(rule.name) == rule],
    }


def exported(rows: Sequence[Row], form: str) -> FileResponse:
    """It can be uploaded again as it is."""
    return download("separation-of-duties", form, COLUMNS, ([row[name] for name in COLUMNS] for row in rows))

"""How many findings are open now, by check, severity, silo and age."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from findings.models import Check, Finding, Severity, State
from findings.querying.coverage import blind_spots
from findings.reports.filters import AGES, HANDED_OVER, Filter
from findings.saving import all_checks
from ledger.reading import Ledger


@dataclass
class CheckCounts:
    check: Check
    not_covered: str
    """The silos of which it can say nothing, and why. Empty if there are none."""
    open: int = 0
    overdue: int = 0
    waived: int = 0
    gravest: int = 0
    """The severity of the gravest open one."""

    @property
    def found(self) -> int | None:
        """The open findings, or None where a 0 would prove nothing."""
        return self.open or (None if self.check.not_checked else 0)


@dataclass
class Counts:
    by_check: list[CheckCounts]
    handed_over: dict[str, int]
    """By the names of `HANDED_OVER`."""
    by_severity: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(reversed(Severity.labels), 0)))
    by_silo: Counter[str] = field(default_factory=Counter)
    by_age: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(AGES, 0)))

    @property
    def open(self) -> int:
        return sum(row.open for row in self.by_check)

    @property
    def overdue(self) -> int:
        return sum(row.overdue for row in self.by_check)

    @property
    def waived(self) -> int:
        return sum(row.waived for row in self.by_check)

    @property
    def not_checked(self) -> list[Check]:
        return not_checked_among(row.check for row in self.by_check)


def not_checked_among(checks: Iterable[Check]) -> list[Check]:
    """Those that are on, and whose answer cannot be trusted."""
    return [check for check in checks if check.enabled and check.not_checked]


def not_checked_for(wanted: Filter) -> list[Check]:
    """The checks for which a list may be short. One that is switched off counts only if the list asks for it."""
    if check_id := wanted.like.of_check_id if wanted.like else wanted.check:
        return [check for check in all_checks().filter(pk=check_id) if check.not_checked]
    return not_checked_among(all_checks())


def count_findings(checks: Iterable[Check]) -> Counts:
    ledger = Ledger.at()
    by_check = {check.pk: CheckCounts(check, _not_covered(check, ledger)) for check in checks}
    counts = Counts(list(by_check.values()), {name: Filter(state=name).findings().count() for name in HANDED_OVER})
    groups: Iterable[Any] = (
        Finding.objects.unresolved()
        .filter(of_check__in=list(by_check))
        .values("state", "of_check", "severity", "silo")
        .annotate(
            count=Count("pk"),
            overdue=Count("pk", filter=Q(due_on__lt=timezone.localdate())),
            **{name: Count("pk", filter=age.condition()) for name, age in AGES.items()},
        )
    )
    for group in groups:
        of_check = by_check[group["of_check"]]
        if group["state"] == State.WAIVED:
            of_check.waived += group["count"]
            continue
        of_check.open += group["count"]
        of_check.gravest = max(of_check.gravest, group["severity"])
        of_check.overdue += group["overdue"]
        counts.by_severity[Severity(group["severity"]).label] += group["count"]
        counts.by_silo[group["silo"]] += group["count"]
        counts.by_age.update({name: group[name] for name in AGES})
    return counts


def _not_covered(check: Check, ledger: Ledger) -> str:
    has_answered = check.enabled and check.evaluation and (check.evaluation.found is not None or not check.not_checked)
    return " ".join(blind_spots(check.definition, ledger)) if has_answered else ""

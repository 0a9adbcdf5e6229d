"""A list in which findings that are alike make one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, overload

from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from findings.models import Finding, Severity, State
from findings.models.findings import FindingQuerySet
from findings.reports.filters import ALIKE_IN, HANDED_OVER, handed_over
from findings.reports.rows import as_rows

_ORDERS: dict[str, tuple[Any, ...]] = {
    "urgent": ("-gravest", "first_due", "first"),
    "newest": (Max("opened_at").desc(), "-last"),
    "oldest": ("oldest", "first"),
}


@dataclass(frozen=True)
class Fold:
    """The findings of one check, silo and state of which the check says the same."""

    first: Finding
    last: Finding
    count: int
    overdue: int
    reopened: int
    not_checked: int
    handed_over: dict[str, int]
    """By the names of `HANDED_OVER`."""
    severity: Severity
    """The gravest among them."""
    oldest: datetime
    first_due: date
    owner_name: str | None
    """None if they have several owners."""

    @property
    def sentence(self) -> str:
        if self.count == 1:
            return self.first.sentence
        if self.first.together:
            return f"{self.count:,} {self.first.together}"
        place = f" in {self.first.silo}" if self.first.silo else ""
        return f"{self.count:,} findings{place}: {self.first.of_check.title}."

    @property
    def singles(self) -> list[Finding]:
        """One or two findings are read more easily than a sentence about them."""
        return [self.first, self.last][: self.count] if self.count <= 2 else []


class Folds(Sequence[Fold]):
    """One query sums up all folds. Only those of a page then read their first and last finding."""

    def __init__(self, findings: FindingQuerySet, order: str = "urgent") -> None:
        sums = findings.values(*ALIKE_IN).annotate(
            count=Count("pk"),
            overdue=Count("pk", filter=Q(state=State.OPEN, due_on__lt=timezone.localdate())),
            returned=Count("pk", filter=Q(reopened__gt=0, closed_at=None)),
            unproven=Count("pk", filter=~Q(not_checked="")),
            **{name: Count("pk", filter=handed_over(*progress)) for name, progress in HANDED_OVER.items()},
            gravest=Max("severity"),
            oldest=Min("opened_at"),
            first_due=Min("due_on"),
            first=Min("pk"),
            last=Max("pk"),
            first_owner=Min("owner_name"),
            last_owner=Max("owner_name"),
        )
        self._rows = list(sums.order_by(*_ORDERS[order]))
        self.findings = sum(row["count"] for row in self._rows)
        """How many they are in all."""

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, part: int) -> Fold: ...
    @overload
    def __getitem__(self, part: slice) -> list[Fold]: ...
    def __getitem__(self, part: int | slice) -> Fold | list[Fold]:
        rows = self._rows[part] if isinstance(part, slice) else [self._rows[part]]
        ends = as_rows(Finding.objects.all()).in_bulk({row[end] for row in rows for end in ("first", "last")})
        folds = [_fold(row, ends) for row in rows]
        return folds if isinstance(part, slice) else folds[0]


def _fold(row: Any, ends: dict[int, Finding]) -> Fold:
    return Fold(
        first=ends[row["first"]],
        last=ends[row["last"]],
        count=row["count"],
        overdue=row["overdue"],
        reopened=row["returned"],
        not_checked=row["unproven"],
        handed_over={name: row[name] for name in HANDED_OVER},
        severity=Severity(row["gravest"]),
        oldest=row["oldest"],
        first_due=row["first_due"],
        owner_name=row["first_owner"] if row["first_owner"] == row["last_owner"] else None,
    )

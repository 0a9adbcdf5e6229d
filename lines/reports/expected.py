"""The changes that standing decisions cover. Their rows are stored once, so a report never changes with the date."""

from dataclasses import asdict, dataclass

from lines.engine.columns import Rows
from lines.models import ChangeSet
from lines.models.standing import Coverage
from lines.reports.kept import read_findings, store_findings
from lines.reports.patterns.pattern import Pattern


@dataclass(frozen=True)
class Expected:
    coverage: Coverage
    pattern: Pattern
    rows: Rows


def expected_in(change_set: ChangeSet) -> list[Expected]:
    """The earliest first. Raises `UnreadableTable`."""
    found = []
    for coverage in change_set.coverages.select_related("decision__author"):
        about, rows = read_findings(change_set.run, _name(change_set, coverage.decision_id))
        found.append(Expected(coverage, Pattern(**about), rows))
    return found


def store_expected(change_set: ChangeSet, decision: int, pattern: Pattern, rows: Rows) -> None:
    store_findings(change_set.run, _name(change_set, decision), (asdict(pattern), rows))


def _name(change_set: ChangeSet, decision: int) -> str:
    return f"expected-{change_set.pk}-{decision}"

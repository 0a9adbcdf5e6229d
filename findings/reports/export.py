"""A list of findings as a file, which also says what was not checked."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.http import FileResponse
from django.utils import timezone

from collectorweb.bounding.sights import NARROWED, ledger_is_narrowed
from collectorweb.declarations.wording import counted
from findings.models import Finding
from findings.reports.counts import not_checked_for
from findings.reports.filters import ORDERS, Filter
from findings.reports.rows import as_rows, current_handover
from lines.views.reports.downloads import download


def _moment(at: datetime | None) -> str:
    return timezone.localtime(at).isoformat(timespec="seconds") if at else ""


_COLUMNS: dict[str, Callable[[Finding], Any]] = {
    "Finding": lambda finding: str(finding.pk),
    "Check": lambda finding: finding.of_check_id,
    "What is wrong": lambda finding: finding.sentence,
    "State": lambda finding: finding.state,
    "Severity": lambda finding: finding.get_severity_display(),
    "Silo": lambda finding: finding.silo,
    "Concept": lambda finding: finding.concept,
    "Id": lambda finding: finding.record_id,
    "Identity": lambda finding: finding.identity,
    "Paths": lambda finding: finding.paths,
    "Owner": lambda finding: finding.owner_name,
    "First opened": lambda finding: _moment(finding.first_opened_at),
    "Opened": lambda finding: _moment(finding.opened_at),
    "Times reopened": lambda finding: str(finding.reopened),
    "Due": lambda finding: finding.due_on.isoformat(),
    "Closed": lambda finding: _moment(finding.closed_at),
    "Fixed by run": lambda finding: str(finding.fixed_by_id or ""),
    "Waived until": lambda finding: finding.waiver and finding.waiver.until.isoformat(),
    "Waived by": lambda finding: finding.waiver and finding.waiver.author.username,
    "Reason for the waiver": lambda finding: finding.waiver and finding.waiver.reason,
    "Fix": lambda finding: str(current_handover(finding) or ""),
    "Not checked": lambda finding: finding.not_checked,
}


def exported(wanted: Filter, order: str, form: str, user: User) -> FileResponse:
    findings = wanted.findings().order_by(*ORDERS[order])
    about = {
        "Findings": [wanted.in_words()],
        "Exported": [f"by {user.username} at {_moment(timezone.now())}, {counted(findings.count(), 'row')}"],
        "Not checked": [f"{check.pk}: {check.not_checked}" for check in not_checked_for(wanted)] or ["none"],
    }
    about |= {"Teams": [NARROWED]} if ledger_is_narrowed() else {}
    listed = as_rows(findings).iterator(2_000)
    rows = ([cell(finding) for cell in _COLUMNS.values()] for finding in listed)
    return download(f"findings-{timezone.localdate()}", form, list(_COLUMNS), rows, about)

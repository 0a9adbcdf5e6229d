"""Findings with all that a row of a list, an export or the API shows of them."""

from django.db.models import Prefetch, QuerySet

from findings.models import Finding, Handover


def as_rows(findings: QuerySet[Finding]) -> QuerySet[Finding]:
    """Nothing is joined, so that the database sorts the findings alone."""
    current = Prefetch("handovers", Handover.objects.filter(is_current=True))
    return findings.defer("waived_facts").prefetch_related("of_check", "waiver__author", "owner", current)


def current_handover(finding: Finding) -> Handover | None:
    return next((handover for handover in finding.handovers.all() if handover.is_current), None)

"""What follows a commit, and the retention. Every command imports this, so it stays light."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Q

from lines.models import Run
from lines.models.standing import StandingDecision


def on_run_committed(run: Run, **_: Any) -> None:
    if run.line.standing_decisions.in_force().exists():
        from lines.reports.standing.covering import cover_run

        cover_run(Run.objects.get(pk=run.pk))


def remove_old(now: datetime) -> None:
    """One that a kept report refers to stays."""
    start = now - settings.KEEP_EVIDENCE_FOR
    StandingDecision.objects.filter(Q(ended_at__lt=start) | Q(until__lt=start.date()), coverages=None).delete()

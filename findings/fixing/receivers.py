"""Keeps handovers up to date. Where nothing was handed over, it costs one query and imports no more."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from findings.models import UNFINISHED, Check, Handover
from findings.signals import findings_changed
from lines.models import Run
from lines.runs.signals import run_committed, run_finished
from plans.models import Plan
from plans.signals import plan_changed


def connect() -> None:
    run_finished.connect(_after_run)
    run_committed.connect(_after_run)
    plan_changed.connect(_after_plan)
    findings_changed.connect(_after_findings)


def catch_up(now: datetime) -> None:
    """A process may have ended between a change and its signal."""
    _follow_lines_of(Handover.objects.all())


def _after_run(run: Run, **signal: Any) -> None:
    _follow_lines_of(Handover.objects.filter(fix__line=run.line_id))


def _after_plan(plan: Plan, **signal: Any) -> None:
    _follow_lines_of(Handover.objects.filter(fix__line=plan.line_id))


def _after_findings(check: Check, **signal: Any) -> None:
    handovers = Handover.objects.filter(fix__of_check=check)
    if handovers.filter(is_current=True).exists():
        from findings.fixing.proving import note_what_is_still_there

        _follow_lines_of(handovers)
        note_what_is_still_there(Check.objects.get(pk=check.pk))


def _follow_lines_of(handovers: QuerySet[Handover]) -> None:
    unfinished = handovers.filter(is_current=True, progress__in=UNFINISHED, fix__line__isnull=False)
    for line_id in unfinished.order_by().values_list("fix__line", flat=True).distinct():
        from findings.fixing.following import follow

        follow(line_id)

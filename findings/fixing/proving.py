"""Holds what was applied against the loads that came after it."""

from django.db.models import F

from findings.models import Check, Finding, Handover, Progress
from findings.models.findings import UNRESOLVED
from ledger.concepts import LOAD_PATHS
from ledger.days import Day, snapshot_of
from ledger.derived.loads import silo_counts
from lines.models import Run


def note_what_is_still_there(check: Check) -> None:
    """A finding is still there once every load of its accounts' silos was read after the change, and shows it."""
    current = Handover.objects.filter(is_current=True, finding__of_check=check)
    current.exclude(reopened=F("finding__reopened")).update(is_current=False)
    applied = current.filter(progress=Progress.APPLIED, finding__state__in=UNRESOLVED, finding__not_checked="")
    if not (check.evaluation and check.evaluation.found is not None and applied.exists()):
        return
    oldest = _oldest_run_of_each_silo(check.evaluation.runs)
    for handover in applied.select_related("finding"):
        runs = [oldest.get(silo) for silo in _silos_of(handover.finding) or oldest]
        if runs and all(_began_after(run, handover) for run in runs):
            words = f"Run {max(run.pk for run in runs if run)} loaded the ledger afterwards, and still shows it."
            applied.filter(pk=handover.pk).update(progress=Progress.STILL_THERE, words=words)


def _oldest_run_of_each_silo(numbers: list[int]) -> dict[str, Run]:
    oldest: dict[str, Run] = {}
    for move in Day.at().loads:
        if (run := move.commit.run) and run.pk in numbers:
            for silo in silo_counts(LOAD_PATHS[move.path], snapshot_of(move)):
                oldest[silo] = min(run, oldest.get(silo, run), key=lambda each: each.pk)
    return oldest


def _silos_of(finding: Finding) -> set[str]:
    of_access = {held.get(name) for held in finding.access for name in ("account_silo", "silo")}
    return {silo for silo in of_access or {finding.silo} if silo}


def _began_after(run: Run | None, handover: Handover) -> bool:
    return bool(run and run.started_at and handover.applied_at and run.started_at > handover.applied_at)

"""Works out what has become of each finding that was handed to a line, from the line's runs and their plans."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from collectorweb.errors import Refused
from collectorweb.home import locked
from collectorweb.sensitive.names import unmasked
from findings.models import UNFINISHED, Handover, Progress, State
from lines.engine.tables import UnreadableTable
from lines.models import Run
from lines.models.stored import lock_file
from plans.models import ACHIEVED, SETTLED, Plan, Status
from plans.reading import operations_table
from plans.review import dismiss, possible

_FIELDS = ["progress", "words", "run_number", "plan_number", "applied_at"]


@dataclass(frozen=True)
class _Planned:
    plan: Plan
    operation: dict[str, Any]

    @property
    def status(self) -> str:
        return str(self.operation["status"])


def unfinished(line_id: str) -> QuerySet[Handover]:
    return Handover.objects.filter(is_current=True, progress__in=UNFINISHED, fix__line=line_id)


def still_wanted(handovers: QuerySet[Handover]) -> QuerySet[Handover]:
    """Those whose finding has been open ever since, and is still shown by the data."""
    open_still = handovers.filter(finding__state=State.OPEN, reopened=F("finding__reopened"))
    return open_still.filter(finding__not_checked="", finding__of_check__enabled=True)


@unmasked()
def follow(line_id: str) -> None:
    """It is safe to repeat. The operations of findings that are no longer wanted are dismissed from their plan."""
    with locked(lock_file("fixes")):
        handovers = list(unfinished(line_id).select_related("fix"))
        if not handovers:
            return
        wanted = set(still_wanted(unfinished(line_id)).values_list("pk", flat=True))
        work = _Work(line_id, min(handover.fix.run_number for handover in handovers))
        dropped, changes = set(), defaultdict(list)
        for handover in handovers:
            before = [getattr(handover, name) for name in _FIELDS]
            work.update(handover)
            if handover.pk not in wanted and handover.progress in (Progress.WAITING, Progress.NOT_APPLIED):
                handover.progress, handover.words = Progress.DROPPED, "The finding was no longer open."
                dropped.add(handover.record_key)
            if before != (after := [getattr(handover, name) for name in _FIELDS]):
                changes[tuple(after)].append(handover.pk)
        for values, numbers in changes.items():
            for start in range(0, len(numbers), 500):
                alike = Handover.objects.filter(pk__in=numbers[start : start + 500])
                alike.update(**dict(zip(_FIELDS, values, strict=True)))
    work.dismiss(dropped)  # It makes the plan announce a change, which leads here again.


class _Work:
    """A line's runs from some run on, and the operations that they planned for each finding."""

    def __init__(self, line_id: str, first_run: int) -> None:
        runs = Run.objects.filter(line=line_id, pk__gte=first_run, dry_run=False)
        self._newest = runs.first()
        self._committed = runs.exclude(committed_at=None).first()
        plans = Plan.objects.filter(line=line_id, run_number__gte=first_run, committed_at__isnull=False)
        self._planning_runs = set(plans.values_list("run_number", flat=True))
        self._planned: dict[str, dict[int, list[_Planned]]] = defaultdict(lambda: defaultdict(list))
        self._unreadable: dict[int, str] = {}
        for plan in plans.filter(operations__gt=0).order_by("pk"):
            if plan.started_at or (self._committed and plan.run_number == self._committed.pk):
                self._read(plan, plan.run_number or 0)

    def update(self, handover: Handover) -> None:
        first = handover.fix.run_number
        by_run = {run: found for run, found in self._planned[handover.record_key].items() if run >= first}
        applied = (run for run, found in by_run.items() if all(each.status in ACHIEVED for each in found))
        run = next(applied, self._committed.pk if self._committed else 0)
        if run < first:
            handover.progress, handover.words = self._before_any_commit(first)
        elif run in by_run:
            handover.run_number = run
            _update_from_plan(handover, by_run[run])
        else:
            handover.run_number, handover.plan_number = run, None
            handover.progress, handover.words = self._without_operations(run)

    def dismiss(self, keys: set[str]) -> None:
        positions = defaultdict(set)
        for planned in (each for key in keys for found in self._planned[key].values() for each in found):
            if planned.status not in SETTLED and keys.issuperset(planned.operation["records"]):
                positions[planned.plan].add(planned.operation["position"])
        for plan, chosen in positions.items():
            if "dismiss" in possible(plan):
                with suppress(Refused):  # Someone has approved it in this very moment.
                    dismiss(plan, chosen, "Its finding is no longer open.", None, automatic=True)

    def _read(self, plan: Plan, run: int) -> None:
        try:
            operations = operations_table(plan).select(["position", "records", "status", "words", "reason", "at"])
        except UnreadableTable as error:
            self._unreadable[run] = str(error)
            return
        for operation in operations.to_pylist():
            for key in operation["records"]:
                self._planned[key][run].append(_Planned(plan, operation))

    def _before_any_commit(self, first: int) -> tuple[Progress, str]:
        run = self._newest
        if run is None or run.pk < first:
            return Progress.NOT_APPLIED, f"Run {first} did not commit."
        if run.is_active:
            return Progress.RUNNING, ""
        if run.status == Run.Status.HELD:
            return Progress.HELD, f"A reviewer must decide on run {run.pk}."
        if run.status == Run.Status.FAILED:
            return Progress.NOT_APPLIED, f"Run {run.pk} failed. {run.error}"
        return Progress.NOT_APPLIED, f"Run {run.pk} was {run.status}."

    def _without_operations(self, run: int) -> tuple[Progress, str]:
        if run in self._unreadable:
            return Progress.NOT_APPLIED, self._unreadable[run]
        if run in self._planning_runs:
            words = "the system is already as the line wants it, or the line passed the finding by"
            return Progress.NO_CHANGE, f"Run {run} planned nothing for it: {words}."
        return Progress.PASSED_ON, f"Run {run} made no plan. Its page shows what it wrote or sent."


def _update_from_plan(handover: Handover, found: list[_Planned]) -> None:
    """A finding is as far as the least advanced of its operations."""
    troubled = [each for each in found if each.status not in (*SETTLED, Status.PENDING)]
    pending = [each for each in found if each.status == Status.PENDING]
    dismissed = [each for each in found if each.status == Status.DISMISSED]
    telling = (pending or troubled or dismissed or found)[0]
    plan, operation = telling.plan, telling.operation
    handover.plan_number, handover.words = plan.pk, ""
    if pending and (plan.is_active or plan.state == Plan.State.WAITING):
        handover.progress = Progress.APPLYING if plan.is_active else Progress.WAITING
    elif pending:
        handover.progress, handover.words = (
            Progress.NOT_APPLIED,
            f"Plan {plan.pk} is {plan.state}. {plan.error}".strip(),
        )
    elif troubled or dismissed:
        handover.progress = Progress.NOT_APPLIED if troubled else Progress.DROPPED
        handover.words = f"{Status(telling.status).label}: {operation['reason'] or operation['words']}"
    else:
        times: list[datetime] = [each.operation["at"] for each in found]
        handover.progress, handover.words = Progress.APPLIED, operation["words"]
        handover.applied_at = max(times)

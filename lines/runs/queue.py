"""Puts runs in the queue. django-q2 only carries their ids, and may lose or repeat one: the Run table is the truth."""

from collections.abc import Mapping
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.errors import Refused
from lines.models import Line, Revision, Run
from lines.runs.ending import end_run
from lines.sensitive.guards import require_may_set_variables

MAX_VARIABLE_CHARACTERS = 10_000


def queue_run(
    line: Line,
    trigger: Run.Trigger,
    user: User | None = None,
    variables: Mapping[str, str] | None = None,
    *,
    dry_run: bool = False,
    as_of: datetime | None = None,
) -> Run:
    """Asks a worker to run the published revision."""
    revision = runnable_revision(line)
    values = run_variables(revision, variables or {})
    require_may_set_variables(line.id, values, run_variables(revision, {}))
    run = Run.objects.create(
        line=line, revision=revision, trigger=trigger, started_by=user, variables=values, dry_run=dry_run, as_of=as_of
    )
    enqueue(run)
    return run


def runnable_revision(line: Line) -> Revision:
    if line.archived:
        raise Refused(f'The line "{line.id}" is archived. Restore it to run it.', "line_archived")
    if line.published is None:
        raise Refused(f'The line "{line.id}" has not been published. Publish it, then run it.', "line_not_published")
    return line.published


def run_variables(revision: Revision, given: Mapping[str, str]) -> dict[str, str]:
    """The given values, else this server's, else the document's."""
    defaults: dict[str, str] = revision.document.get("variables", {})
    for name, value in given.items():
        if name not in defaults:
            hint = did_you_mean(name, defaults) or (f" Its variables are {listed(defaults)}." if defaults else "")
            raise Refused(f'The line "{revision.line_id}" has no variable "{name}".{hint}', "unknown_variable")
        if len(value) > MAX_VARIABLE_CHARACTERS or "\0" in value or value.encode(errors="replace").decode() != value:
            raise Refused(f'The variable "{name}" must be text of at most {MAX_VARIABLE_CHARACTERS:,} characters.')
    chosen = {**revision.line.server_variables, **given}
    return {name: chosen.get(name, default) for name, default in defaults.items()}


def cancel(run: Run) -> None:
    """A queued run ends at once, and a running one within seconds."""
    with transaction.atomic():
        run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))
        if not run.is_active:
            raise Refused(f"Run {run.pk} has ended already: its status is {run.status}.", "run_ended")
        Run.objects.filter(pk=run.pk).update(cancel_requested=True)
        if run.status == Run.Status.QUEUED:
            end_run(run, Run.Status.CANCELLED)


def enqueue(run: Run) -> None:
    send_task("lines.runs.worker.work", run.pk)


def enqueue_next(line_id: str) -> None:
    if waiting := waiting_runs(line_id).first():
        enqueue(waiting)


def waiting_runs(line_id: str) -> QuerySet[Run]:
    """Those that wait for a worker, oldest first."""
    queued = Run.objects.filter(line=line_id, status=Run.Status.QUEUED)
    return queued.exclude(trigger=Run.Trigger.COMMAND).order_by("pk")


def enqueue_deliveries(line_id: str) -> None:
    send_task("lines.runs.outbox.deliver_due", line_id)


def send_task(function: str, *arguments: object) -> None:
    """Hands a task to the workers once the transaction has committed. The upkeep makes up for one that is lost."""

    def send() -> None:
        from django_q.tasks import async_task

        async_task(function, *arguments)

    transaction.on_commit(send, robust=True)

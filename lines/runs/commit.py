"""The one short transaction that makes a run count, and a reviewer's decision on a held one."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.sight import EVERYTHING, seeing
from lines.models import Commit, Delivery, Run, Snapshot
from lines.runs.bases import move_bases
from lines.runs.ending import abandon_outputs
from lines.runs.queue import enqueue_deliveries
from lines.runs.signals import announce, committing_run, run_committed


def require_current(run: Run) -> None:
    """The caller has locked the line."""
    later = run.line.commits.filter(scope=run.scope, pk__gt=run.seen_commit, compared_nothing=False).first()
    if later:
        cause = f"run {later.run_id} committed" if later.kind == Commit.Kind.RUN else f"there was a {later.kind}"
        raise Refused(f"The base has moved since this run began: {cause}. Run the line again.", "run_superseded")


@seeing(EVERYTHING)
def commit_run(run: Run, author: User | None = None, reason: str = "") -> None:
    """The caller has locked the line, and checked that the run is current."""
    run.status, run.committed_at = Run.Status.SUCCEEDED, timezone.now()
    run.save()
    retired = run.line.bases.filter(scope=run.scope, path__in=run.retired_paths)
    moves: dict[tuple[str, str], Snapshot | None] = {base.place: None for base in retired}
    moves |= {found.place: found.next_base for found in run.change_sets.all() if found.next_base}
    commit = Commit(line=run.line, scope=run.scope, kind=Commit.Kind.RUN, run=run, author=author, reason=reason)
    commit.compared_nothing = not moves and _had_empty_input(run)
    move_bases(commit, moves)
    run.deliveries.update(status=Delivery.Status.PENDING, commit=commit, due_at=run.committed_at)
    committing_run.send(None, run=run)
    announce(run_committed, run=run)


def approve(run: Run, reviewer: User | None, reason: str) -> None:
    from lines.engine.tables import UnreadableTable

    try:
        for snapshot in Snapshot.objects.filter(change_sets__run=run, change_sets__run__status=Run.Status.HELD):
            snapshot.verified_table()
    except UnreadableTable as error:
        raise Refused(f"Run {run.pk} cannot be approved. {error} Or reject it, and run the line again.") from None
    with transaction.atomic():
        note_decision_on_held_run(run, reviewer, reason)
        require_current(run)
        commit_run(run, reviewer, reason)
        if run.deliveries.exists():
            enqueue_deliveries(run.line_id)


@transaction.atomic
def reject(run: Run, reviewer: User | None, reason: str) -> None:
    note_decision_on_held_run(run, reviewer, reason)
    run.status = Run.Status.REJECTED
    run.save()
    abandon_outputs(run)


def note_decision_on_held_run(run: Run, reviewer: User | None, reason: str) -> None:
    """Locks the line, and notes who decides on a held run. The caller saves the run."""
    run.line.lock()
    run.refresh_from_db()
    require_held(run)
    run.decided_by, run.decided_at, run.decision_reason = reviewer, timezone.now(), reason


def require_held(run: Run) -> None:
    if run.status == Run.Status.SUPERSEDED and not run.decided_at:
        raise Refused(
            f"Run {run.pk} is superseded: what it was compared with has been replaced. Run the line again.",
            "run_superseded",
        )
    if run.status != Run.Status.HELD:
        by = f", as {run.decided_by} has decided" if run.decided_by else ""
        raise Refused(f"Run {run.pk} is not held: its status is {run.status}{by}.", "run_not_held")


def _had_empty_input(run: Run) -> bool:
    """Its comparisons got no record, or none ran because the source gave none."""
    counts = [count for found in run.change_sets.all() for count in found.counts.values()]
    return not any(counts) if counts else not run.records

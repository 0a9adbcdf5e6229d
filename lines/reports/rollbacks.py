"""Which runs committed, and no longer count because the line was rolled back past them."""

from lines.models import Commit, Run


def undone_runs(run: Run, before_it: bool = False) -> set[int]:
    """Those of a run's line and scope: by now, or by the time that it began. A rollback can undo another."""
    commits = Commit.objects.filter(line=run.line_id, scope=run.scope, run__isnull=False)
    if before_it:
        commits = commits.filter(pk__lte=run.seen_commit)
    if not commits.filter(kind=Commit.Kind.ROLLBACK).exists():
        return set()
    undone, back_to = set(), None
    for kind, number in commits.order_by("-pk").values_list("kind", "run"):
        if kind == Commit.Kind.ROLLBACK:
            back_to = back_to or number
        elif back_to in (None, number):
            back_to = None
        else:
            undone.add(number)
    return undone

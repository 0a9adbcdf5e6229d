"""Moves a line's base pointers. Every move is logged, and supersedes the runs that are held in its scope."""

from collections import defaultdict
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb import registry
from collectorweb.errors import Refused
from lines.models import BaseSnapshot, Commit, Line, Move, Run, Snapshot
from lines.models.bases import scopes_text
from lines.runs.ending import abandon_outputs
from lines.runs.signals import announce, bases_moved, moving_bases, rolling_back

Moves = Mapping[tuple[str, str], Snapshot | None]
"""Where each base, named by its `place`, is to point. None removes it."""


def move_bases(commit: Commit, moves: Moves) -> Commit:
    """Saves a commit with its moves. The caller has locked the line."""
    moving_bases.send(None, commit=commit, moves=moves)
    commit.save()
    for (path, scopes), snapshot in moves.items():
        place = {"path": path, "scopes_text": scopes}
        Move.objects.create(commit=commit, snapshot=snapshot, **place)
        BaseSnapshot.objects.filter(line=commit.line, **place).delete()
        if snapshot:
            BaseSnapshot.objects.create(line=commit.line, scope=commit.scope, snapshot=snapshot, commit=commit, **place)
    for held in [] if commit.compared_nothing else commit.line.runs.filter(status=Run.Status.HELD, scope=commit.scope):
        held.status = Run.Status.SUPERSEDED
        held.save(update_fields=["status"])
        abandon_outputs(held)
    announce(bases_moved, commit=commit)
    return commit


@transaction.atomic
def clear_bases(line: Line, author: User | None, path: str = "", scope: str | None = None) -> int:
    """Removes the bases of one filter or all, in one scope or all. Gives their number.

    A load is removed only when its path is named.
    """
    line.lock()
    by_scope: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
    for base in line.bases.all():
        named = path == base.path if path else base.path not in registry.load_paths
        if named and scope in (None, base.scope):
            by_scope[base.scope][base.place] = None
    for cleared, moves in by_scope.items():
        move_bases(Commit(line=line, scope=cleared, kind=Commit.Kind.CLEAR, author=author), moves)
    return sum(map(len, by_scope.values()))


def adopt_bases(line: Line, author: User | None, bases: Mapping[tuple[str, tuple[str, ...]], Snapshot]) -> None:
    """Replaces all of a line's bases by these, each named by its path and scopes. The caller has locked the line."""
    by_scope: dict[str, dict[tuple[str, str], Snapshot | None]] = defaultdict(dict)
    for old in line.bases.all():
        by_scope[old.scope][old.place] = None
    for (path, scopes), snapshot in bases.items():
        by_scope[scopes[0]][path, scopes_text(scopes)] = snapshot
    for scope, moves in by_scope.items():
        move_bases(Commit(line=line, scope=scope, kind=Commit.Kind.IMPORT, author=author), moves)


def roll_back(run: Run, author: User | None, reason: str = "") -> Commit:
    """Puts the bases of a run's line and scope where its commit left them. Deliveries are not undone."""
    from lines.engine.tables import UnreadableTable

    target = run.commits.filter(kind=Commit.Kind.RUN).first()
    if target is None:
        raise Refused(f"Run {run.pk} never committed, so there is nothing to go back to.")
    history = Move.objects.filter(commit__line=run.line, commit__scope=run.scope, commit__lte=target.pk)
    then = {move.place: move.snapshot for move in history.select_related("snapshot").order_by("pk")}
    try:
        for snapshot in filter(None, then.values()):
            snapshot.verified_table()
    except UnreadableTable as error:
        raise Refused(f"The bases of run {run.pk} are no longer all there. {error}") from None
    with transaction.atomic():
        run.line.lock()
        now = {base.place: base.snapshot for base in run.line.bases.filter(scope=run.scope)}
        moves = {place: then.get(place) for place in now | then if now.get(place) != then.get(place)}
        if Snapshot.objects.filter(pk__in=[s.pk for s in moves.values() if s], removed_at__isnull=False).exists():
            raise Refused(f"The bases of run {run.pk} were past their time, and have been removed.")
        if not moves:
            raise Refused(f"The bases are already as run {run.pk} left them.")
        kind = Commit.Kind.ROLLBACK
        commit = Commit(line=run.line, scope=run.scope, kind=kind, run=run, author=author, reason=reason)
        move_bases(commit, moves)
        rolling_back.send(None, run=run)
        return commit

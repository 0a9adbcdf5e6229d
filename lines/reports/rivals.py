"""Held runs of one line and scope were all compared with the same records, so only one of them can be approved."""

from dataclasses import dataclass

from lines.models import Commit, Run


@dataclass(frozen=True)
class Rivals:
    """The other runs that are held beside one, the latest first."""

    older: list[Run]
    newer: list[Run]
    same_input: list[Run]
    """Those that read exactly the same files."""


def rivals_of(run: Run) -> Rivals:
    held = Run.objects.filter(line=run.line_id, scope=run.scope, status=Run.Status.HELD).exclude(pk=run.pk)
    others = list(held.only("inputs", "queued_at"))
    return Rivals(
        [other for other in others if other.pk < run.pk],
        [other for other in others if other.pk > run.pk],
        [other for other in others if run.inputs and _hashes(other) == _hashes(run)],
    )


def superseding_commit(run: Run) -> Commit | None:
    """What moved on first, and so ended a held run's wait."""
    later = Commit.objects.filter(line=run.line_id, scope=run.scope, pk__gt=run.seen_commit, compared_nothing=False)
    return later.select_related("author").first()


def _hashes(run: Run) -> list[str]:
    return sorted(file["sha256"] for file in run.inputs)

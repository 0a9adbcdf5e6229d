"""A run beside the earlier runs of its line."""

from dataclasses import dataclass
from statistics import median

from django.db.models import QuerySet

from lines.models import ChangeSet, Run
from lines.reports.rollbacks import undone_runs

_RUNS_SHOWN = 30
_FEWEST_FOR_THE_USUAL = 3
_UNUSUAL_FACTOR = 3
_UNUSUAL_MARGIN = 10


@dataclass(frozen=True)
class Count:
    kind: str
    now: int
    usual: int | None
    """The median of the earlier runs, if there are enough."""

    @property
    def unusual(self) -> bool:
        return self.usual is not None and self.now > _UNUSUAL_FACTOR * self.usual + _UNUSUAL_MARGIN


def earlier_runs(run: Run) -> QuerySet[Run]:
    """The committed runs of the same line and scope that it built on, the latest first."""
    runs = Run.objects.filter(line=run.line_id, scope=run.scope, pk__lt=run.pk, committed_at__isnull=False)
    return runs.exclude(pk__in=undone_runs(run, before_it=True))


def recent(change_set: ChangeSet) -> list[ChangeSet]:
    """The comparisons that led up to this one, and then this one."""
    same = ChangeSet.objects.filter(path=change_set.path, scopes_text=change_set.scopes_text)
    earlier = (
        same.filter(run__in=earlier_runs(change_set.run)).select_related("run", "base", "next_base").order_by("-pk")
    )
    return [*reversed(earlier[: _RUNS_SHOWN - 1]), change_set]


def against_the_usual(history: list[ChangeSet]) -> list[Count]:
    """The last comparison's counts. One with no base, or with no input, says nothing of the usual."""
    earlier = [found.counts for found in history[:-1] if found.base_id and any(found.counts.values())]
    enough = len(earlier) >= _FEWEST_FOR_THE_USUAL
    return [
        Count(kind, now, round(median(counts[kind] for counts in earlier)) if enough else None)
        for kind, now in history[-1].counts.items()
    ]


def base_size(change_set: ChangeSet) -> int:
    """As the run's commit leaves it, or would."""
    snapshot = change_set.next_base or change_set.base
    return snapshot.records if snapshot else 0

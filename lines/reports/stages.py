"""Where the reviews of several runs stand. It reads no table, so that a list of runs stays quick."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lines.models import Run
from lines.models.review import Decision, SignOff
from lines.models.standing import Coverage
from lines.reports.flags import open_flags
from lines.reports.inbox import awaiting_sign_off


@dataclass(frozen=True)
class Stage:
    text: str
    waits: bool
    open_flags: int
    expected: int
    """The changes that standing decisions cover."""


def stages_of(runs: Sequence[Run]) -> dict[int, Stage]:
    numbers = [run.pk for run in runs]
    signed = dict(SignOff.objects.filter(run__in=numbers).values_list("run", "author__username"))
    waiting = set(awaiting_sign_off().filter(pk__in=numbers).values_list("pk", flat=True))
    decisions = Decision.objects.filter(change_set__run__in=numbers).order_by()
    begun = set(decisions.values_list("change_set__run", flat=True).distinct())
    flags = Counter(open_flags().filter(change_set__run__in=numbers).values_list("change_set__run", flat=True))
    coverages = Coverage.objects.filter(change_set__run__in=numbers, withdrawn=False)
    expected: Counter[int] = Counter()
    for number, count in coverages.values_list("change_set__run", "count"):
        expected[number] += count

    def text(run: Run) -> str:
        if run.pk in signed:
            return f"{'Acknowledged' if run.status == Run.Status.FAILED else 'Signed off'} by {signed[run.pk]}"
        if run.status == Run.Status.HELD:
            return "To approve or reject"
        if run.pk in waiting:
            return "In review" if run.pk in begun else "To review"
        return "Nothing to review" if run.committed_at else ""

    return {
        run.pk: Stage(text(run), run.pk in waiting or run.status == Run.Status.HELD, flags[run.pk], expected[run.pk])
        for run in runs
    }

"""Which runs a replay takes."""

from django.db.models import QuerySet

from collectorweb.errors import Refused
from lines.models import Line, Run

MAX_RUNS = 10


def last_committed(line: Line, count: int = 1) -> list[Run]:
    """The newest first, whether or not they have their inputs: one that cannot be replayed is never passed over."""
    if not 1 <= count <= MAX_RUNS:
        raise Refused(f"A replay takes from 1 to {MAX_RUNS} runs.")
    runs = list(_runs_of(line).filter(committed_at__isnull=False).order_by("-committed_at", "-pk")[:count])
    if not runs:
        raise Refused(f'The line "{line.id}" has no committed run to replay. Run it first.', "no_run_to_replay")
    return runs


def numbered(line: Line, numbers: list[int]) -> list[Run]:
    if not 1 <= len(wanted := sorted(set(numbers), reverse=True)) <= MAX_RUNS:
        raise Refused(f"A replay takes from 1 to {MAX_RUNS} runs.")
    found = _runs_of(line).in_bulk([number for number in wanted if 0 < number < 2**63])
    for number in wanted:
        if number not in found:
            raise Refused(f'The line "{line.id}" has no run {number}, or no longer.', "no_run_to_replay")
        if found[number].is_active:
            raise Refused(f"Run {number} has not ended yet. Wait for it.", "no_run_to_replay")
    return [found[number] for number in wanted]


def _runs_of(line: Line) -> QuerySet[Run]:
    return line.runs.select_related("line", "revision")

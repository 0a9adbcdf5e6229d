"""What is waiting for what: the queued runs, and the first output that each line has yet to deliver."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from django.utils import timezone

from lines.models import Delivery, Run


class Cause(StrEnum):
    """The values are those of the health route."""

    WORKER = "worker"
    RUN = "run"
    ANSWER = "answer"
    TURN = "turn"
    LOCK = "lock"
    RETRY = "retry"
    PERSON = "person"


_WORDS = {
    Cause.WORKER: "a free worker",
    Cause.ANSWER: "an answer from {}",
    Cause.TURN: "its turn at {}, which already holds its share of the workers",
    Cause.LOCK: "another program to release its lock at {}",
    Cause.RETRY: "the next attempt at {}",
    Cause.PERSON: "someone to retry or discard it, as every attempt at {} failed",
}


@dataclass(frozen=True)
class Waiting:
    what: Literal["run", "delivery"]
    run: Run
    cause: Cause
    words: str
    """What follows "waits for"."""
    since: datetime
    delivery: Delivery | None = None
    behind: int = 0
    """How many more outputs of the line are still to go."""


def waiting() -> list[Waiting]:
    """The longest wait is first."""
    return sorted([*_runs(), *_deliveries()], key=lambda each: each.since)


def health_entries(found: list[Waiting], *, named: bool) -> list[dict[str, Any]]:
    """One for each cause. Only if `named` do they give lines, connections and tables."""
    groups: dict[tuple[str, Cause], list[Waiting]] = defaultdict(list)
    for each in found:
        groups[each.what, each.cause].append(each)
    return [
        {"what": what, "for": cause, "count": len(group), "seconds": _seconds(group[0])}
        | ({"items": [_named(each) for each in group]} if named else {})
        for (what, cause), group in groups.items()
    ]


def _named(each: Waiting) -> dict[str, Any]:
    to = each.delivery.label if each.delivery else None
    return {"line": each.run.line_id, "run": each.run.pk, "to": to, "for": each.words, "seconds": _seconds(each)}


def _seconds(each: Waiting) -> int:
    return max(0, int((timezone.now() - each.since).total_seconds()))


def _runs() -> list[Waiting]:
    running = dict(Run.objects.filter(status=Run.Status.RUNNING).values_list("line", "pk"))
    return [
        Waiting("run", run, Cause.RUN, f"run {running[run.line_id]} of the same line to end", run.queued_at)
        if run.line_id in running
        else Waiting("run", run, Cause.WORKER, _WORDS[Cause.WORKER], run.queued_at)
        for run in Run.objects.filter(status=Run.Status.QUEUED).select_related("line")
    ]


def _deliveries() -> list[Waiting]:
    undelivered = Delivery.objects.filter(status__in=[Delivery.Status.PENDING, Delivery.Status.FAILED])
    order = list(undelivered.values_list("run__line", "pk"))
    counts, firsts = Counter(line for line, _ in order), dict(reversed(order))
    found = []
    for delivery in undelivered.filter(pk__in=firsts.values()).select_related("run__line"):
        cause, run = _cause(delivery), delivery.run
        words = _WORDS[cause].format(delivery.system or "the line's folder")
        since = run.committed_at or delivery.due_at
        found.append(Waiting("delivery", run, cause, words, since, delivery, counts[run.line_id] - 1))
    return found


def _cause(delivery: Delivery) -> Cause:
    if delivery.status == Delivery.Status.FAILED:
        return Cause.PERSON
    if delivery.waits_for:
        return Cause(delivery.waits_for)
    return Cause.RETRY if delivery.due_at > timezone.now() else Cause.WORKER

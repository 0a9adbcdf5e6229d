"""Leaving out, taking in and dismissing whichever of some chosen operations that can be done to."""

from collections.abc import Collection, Mapping
from enum import StrEnum

from django.contrib.auth.models import User

from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from lines.engine.columns import Rows
from plans import review
from plans.models import SETTLED, Status
from plans.reports.operations import Operations


class Verdict(StrEnum):
    """The values are those of `review.possible`."""

    LEAVE_OUT = "leave_out"
    TAKE_IN = "take_in"
    DISMISS = "dismiss"


_DONE = {Verdict.LEAVE_OUT: "left out", Verdict.TAKE_IN: "taken back in", Verdict.DISMISS: "dismissed"}
_STATUSES = {
    Verdict.LEAVE_OUT: {Status.PENDING},
    Verdict.TAKE_IN: {Status.LEFT_OUT, Status.DISMISSED},
    Verdict.DISMISS: set(Status) - SETTLED,
}


def offers(possible: Collection[str], counts: Mapping[str, int]) -> dict[str, int]:
    """For each verdict that the plan allows, to how many of some operations it applies. `counts` are by status."""
    found = {
        verdict.value: sum(counts.get(status, 0) for status in _statuses(verdict, possible))
        for verdict in Verdict
        if verdict in possible
    }
    return {verdict: count for verdict, count in found.items() if count}


def decide(
    operations: Operations, rows: Rows, verdict: Verdict, reason: str, user: User, expected: int | None = None
) -> str:
    """Says what was done. `expected` is how many operations the person saw that it would apply to."""
    plan, done = operations.plan, _DONE[verdict]
    possible = review.possible(plan)
    if verdict not in possible:
        with review.deciding(plan, user, verdict):  # It refuses, and says why.
            possible = review.possible(plan)
    positions = operations.with_status(rows, *_statuses(verdict, possible)).tolist()
    if not positions:
        raise Refused(f"None of these operations can be {done}. Perhaps somebody has just decided on them.")
    if expected not in (None, len(positions)):
        now = f"{counted(len(positions), 'operation')} would be {done}, and not {expected:,}"
        raise Refused(f"The plan has changed since you saw it: {now}. Look at it again.", "plan_changed")
    if verdict is Verdict.TAKE_IN:
        review.take_in(plan, positions, user)
    else:
        (review.leave_out if verdict is Verdict.LEAVE_OUT else review.dismiss)(plan, positions, reason, user)
    return f"{counted(len(positions), 'operation')} {'is' if len(positions) == 1 else 'are'} {done}."


def _statuses(verdict: Verdict, possible: Collection[str]) -> set[Status]:
    """What can still be left out is not dismissed along with its neighbours."""
    if verdict is Verdict.DISMISS and Verdict.LEAVE_OUT in possible:
        return _STATUSES[verdict] - {Status.PENDING}
    return _STATUSES[verdict]

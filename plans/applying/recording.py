"""Turns a round's journal into the plan's table of outcomes, and into what is known of the line's requests."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from connections.fulfilment import Action, Outcome, Result
from plans.models import Plan
from plans.standing import Standing
from plans.storage.journal import journal_path, read_journal
from plans.storage.sent import Sending, Sent
from plans.storage.tables import Attempt, read_attempts, read_table, read_wishes, write_attempts

_CUT_SHORT = Outcome(Result.UNKNOWN, "It was being sent when the attempt ended, and no outcome was recorded.")


@contextmanager
def ending_round(plan: Plan) -> Iterator[Standing]:
    """Writes the tables. Then, in one transaction with what the caller decides, has the plan point to them.

    A crash before that has committed leaves the journal as it was, so this is simply done again.
    """
    had_journal, attempts, sent = journal_path(plan).exists(), read_attempts(plan), None
    noted = read_journal(plan)
    new = [*noted.attempts, *(Attempt(at, _CUT_SHORT, moment, True) for at, moment in noted.in_flight.items())]
    attempts += new
    rounds = plan.rounds = plan.rounds + had_journal
    if new:
        write_attempts(plan, attempts)
        sent = _with_requests(plan, new) if Action.REQUEST in plan.kinds else None
    tables, written = plan.tables, sent.write() if sent else {}
    standing = Standing(plan, attempts)
    with transaction.atomic():
        plan.lock()
        plan.tables, plan.rounds = tables, rounds
        if noted.attempts:
            plan.attempts = 0
        if sent:
            sent.point_to(written)
        standing.refresh()
        yield standing
        standing.count()
        plan.save()


def _with_requests(plan: Plan, attempts: list[Attempt]) -> Sent:
    sent, wishes, went = Sent(plan), read_wishes(plan), []
    served = read_table(plan, "operations", ["wishes"])["wishes"].to_pylist()
    for attempt in attempts:
        result = attempt.outcome.result
        for wish in (wishes[at] for at in served[attempt.position]):
            if wish.wish.action is not Action.REQUEST or attempt.outcome.details.get("withheld"):
                continue
            if result in (Result.DONE, Result.ALREADY_SO, Result.UNKNOWN):
                sent.note(wish, Sending(plan.pk, result is Result.UNKNOWN, attempt.at.timestamp()))
                went.append(wish)
    sent.forget_others(went, wishes)
    return sent

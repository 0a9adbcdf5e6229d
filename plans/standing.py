"""Where each operation of a plan stands, from its outcomes, its journal and what people decided."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from connections.fulfilment import Result
from lines.runs.signals import announce
from plans.models import ACHIEVED, SETTLED, Decision, Plan, Status
from plans.signals import plan_changed
from plans.storage.journal import read_journal
from plans.storage.tables import Attempt, read_attempts, read_table

TROUBLE = frozenset({Status.CONFLICT, Status.FAILED, Status.REFUSED, Status.UNKNOWN})
RETRIABLE = frozenset({Result.CONFLICT, Result.FAILED, Result.REFUSED})
_MARKS = (Decision.Kind.LEFT_OUT, Decision.Kind.DISMISSED, Decision.Kind.TAKEN_IN)
_OF_RESULT = {result: Status(result.value) for result in Result}


class Standing:
    """As of the moment at which it is made. It raises `UnreadableTable`."""

    def __init__(self, plan: Plan, attempts: list[Attempt] | None = None) -> None:
        """`attempts` saves reading them again."""
        self.plan = plan
        table = read_table(plan, "operations", ["action", "problem", "needs"])
        self.actions: list[str] = table["action"].to_pylist()
        self.problems: list[str] = table["problem"].to_pylist()
        self.needs: list[list[int]] = table["needs"].to_pylist()
        self.attempts = [*read_attempts(plan), *read_journal(plan).attempts] if attempts is None else attempts
        self.last = {attempt.position: attempt for attempt in self.attempts}
        self.marks: dict[int, Decision] = {}
        """The last decision that left each out, dismissed it or took it in."""
        self.statuses: list[Status] = []
        self.refresh()

    def refresh(self) -> None:
        """After a decision, or a change of the plan's state."""
        decisions = self.plan.decisions.filter(kind__in=_MARKS).defer("identities").select_related("author")
        self.marks = {position: decision for decision in decisions for position in decision.positions}
        retried = {id(attempt) for attempt in self.attempts[: self.plan.tried_again_after]}
        self.statuses = []
        for position in range(len(self.actions)):
            self.statuses.append(self._status(position, retried))

    @cached_property
    def identities(self) -> list[list[str]]:
        return list(read_table(self.plan, "operations", ["identities"])["identities"].to_pylist())

    def identities_of(self, positions: Iterable[int]) -> set[str]:
        return {identity for position in positions for identity in self.identities[position]}

    def having(self, *statuses: Status) -> list[int]:
        return [position for position, status in enumerate(self.statuses) if status in statuses]

    def owed(self) -> list[int]:
        return [position for position, status in enumerate(self.statuses) if status not in SETTLED]

    def kinds_to_send(self) -> Counter[str]:
        return Counter(self.actions[position] for position in self.having(Status.PENDING))

    def size(self) -> int:
        """How many operations the plan has sent or will send, which is what the connection bounds."""
        return len({*self.last, *self.having(Status.PENDING)})

    def count(self) -> None:
        """Brings the plan's counts up to date. The caller saves it."""
        self.refresh()
        self.plan.counts = {status.value: number for status, number in Counter(self.statuses).items()}
        self.plan.owed = len(self.owed())

    def _status(self, position: int, retried: set[int]) -> Status:
        attempt, mark = self.last.get(position), self.marks.get(position)
        result = _OF_RESULT[attempt.outcome.result] if attempt else None
        if result and result in ACHIEVED:
            return result
        if mark and mark.kind == Decision.Kind.DISMISSED:
            withdrawn_on_its_way = mark.automatic and attempt and attempt.interrupted
            return Status.UNKNOWN if withdrawn_on_its_way else Status.DISMISSED
        if self.problems[position]:
            return Status.REFUSED
        if mark and mark.kind == Decision.Kind.LEFT_OUT and result != Status.UNKNOWN:
            return Status.LEFT_OUT
        if attempt and result:
            again = attempt.interrupted or (id(attempt) in retried and attempt.outcome.result in RETRIABLE)
            if not (again and self.plan.is_active):
                return result
        needed = (self.statuses[need] for need in self.needs[position])
        return Status.PENDING if all(each in ACHIEVED or each == Status.PENDING for each in needed) else Status.SKIPPED


def move_to(plan: Plan, state: Plan.State, error: str = "") -> None:
    """Saves the plan, whose line the caller has locked."""
    plan.state, plan.error = state, error
    plan.save()
    announce(plan_changed, plan=plan)

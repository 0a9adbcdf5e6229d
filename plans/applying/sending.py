"""One round: sends the operations that are still to go, in batches, and notes each step in the journal."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing

from connections.fulfilment import Action, Fulfiller, NotSentError, Outcome, Result
from plans.models import ACHIEVED, Decision, Status
from plans.standing import Standing
from plans.storage.journal import Journal
from plans.storage.sent import Sent
from plans.storage.tables import read_operations, read_wishes

REPORT_SECONDS = 1.0


class Round:
    def __init__(self, standing: Standing, fulfiller: Fulfiller, goes_on: Callable[[dict[str, int]], bool]) -> None:
        """`goes_on` is told the counts every so often, and says whether to carry on."""
        self._standing = standing
        self._plan = plan = standing.plan
        self._fulfiller = fulfiller
        self._goes_on = goes_on
        self._operations = [planned.operation for planned in read_operations(plan)]
        self._statuses = list(standing.statuses)
        self._interrupted = {position for position, attempt in standing.last.items() if attempt.interrupted}
        self._sent = Sent(plan) if Action.REQUEST in plan.kinds else None
        self._wishes = read_wishes(plan) if self._sent else []

    def run(self) -> None:
        """Raises `AccessError` if the system cannot be used just now."""
        reported = time.monotonic()
        with closing(Journal(self._plan)) as journal:
            for batch in self._batches(journal):
                self._send(batch, journal)
                if time.monotonic() - reported >= REPORT_SECONDS:
                    if not self._goes_on({status.value: n for status, n in Counter(self._statuses).items()}):
                        return
                    reported = time.monotonic()

    def _batches(self, journal: Journal) -> Iterator[list[int]]:
        """Each is sent before the next is put together, so the outcomes of what an operation needs are known."""
        batch: list[int] = []
        for position in self._standing.having(Status.PENDING):
            needs = self._operations[position].needs
            if batch and (
                len(batch) >= self._fulfiller.batch_size
                or (position in self._interrupted) != (batch[0] in self._interrupted)
                or any(self._statuses[need] == Status.PENDING for need in needs)
            ):
                yield batch
                batch = []
            if not all(self._statuses[need] in ACHIEVED for need in needs):
                self._statuses[position] = Status.SKIPPED
            elif outcome := self._instead_of_sending(position):
                self._record([(position, outcome)], journal)
            else:
                batch.append(position)
        if batch:
            yield batch

    def _send(self, batch: list[int], journal: Journal) -> None:
        operations = [self._operations[position] for position in batch]
        keys = [f"{self._plan.token.hex}-{position}" for position in batch]
        outcomes: list[tuple[int, Outcome]] = []
        journal.sending(batch)
        try:
            given = self._fulfiller.apply(operations, keys, perhaps_sent=batch[0] in self._interrupted)
            for pair in zip(batch, given, strict=True):
                outcomes.append(pair)
        except NotSentError:
            journal.not_sent(batch[len(outcomes) :])
            raise
        finally:
            self._record(outcomes, journal)

    def _record(self, outcomes: list[tuple[int, Outcome]], journal: Journal) -> None:
        journal.outcomes(outcomes)
        for position, outcome in outcomes:
            self._statuses[position] = Status(outcome.result.value)

    def _instead_of_sending(self, position: int) -> Outcome | None:
        """For a request that another plan has sent, or may have, since this one was made."""
        operation = self._operations[position]
        if not self._sent or operation.action is not Action.REQUEST or position in self._interrupted:
            return None
        for last in filter(None, (self._sent.last(self._wishes[at]) for at in operation.wishes)):
            if not last.unknown:
                return Outcome(Result.ALREADY_SO, f"Plan {last.plan} has sent it.", details={"withheld": True})
            mark = self._standing.marks.get(position)
            if not (mark and mark.kind == Decision.Kind.TAKEN_IN and mark.at.timestamp() > last.at):
                words = f"Plan {last.plan} may have sent it already, so it was not sent again."
                return Outcome(Result.UNKNOWN, words, details={"withheld": True})
        return None

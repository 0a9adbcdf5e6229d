"""Applying one operation at a time: look, send, and look again. Nothing is sent twice without a look in between."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from connections.drivers.web.client import Client
from connections.drivers.web.scim_changes.attributes import EntryError
from connections.drivers.web.scim_changes.changes import Change, Request, State, change_for
from connections.drivers.web.scim_changes.planning import Planner
from connections.drivers.web.scim_changes.protection import Protection
from connections.drivers.web.scim_changes.server import Server, document_of
from connections.drivers.web.scim_discovery import ACCEPT
from connections.drivers.web.transport import PASSING_STATUSES, Answer, UnansweredError
from connections.errors import AccessError
from connections.fulfilment import Action, Fulfiller, NotSentError, Operation, Outcome, Result, Wish
from connections.settings.scim import ScimSettings
from connections.settings.scim_bounds import ScimBounds

_NOT_CARRIED_OUT = (408, 429)
_TAKEN, _OUT_OF_DATE, _OWN_FAULT = 409, 412, 500
_TRIES_AGAINST_OTHER_WRITERS = 4
_LOOKS_AT_A_LAGGING_SERVER = 2


class ScimFulfiller(Fulfiller):
    def __init__(self, settings: ScimSettings, bounds: ScimBounds) -> None:
        self.most_operations = bounds.most_operations
        self._bounds = bounds
        self._retries = settings.retries
        with ExitStack() as on_failure:
            self._client = on_failure.enter_context(Client(settings, hurried=False))
            self._server = Server(self._client, settings)
            self._protection = Protection(self._server, settings, bounds)
            on_failure.pop_all()

    def close(self) -> None:
        self._client.close()

    def plan(self, wishes: Sequence[Wish]) -> list[Operation]:
        return Planner(self._server, self._bounds, self._protection, wishes).operations()

    def apply(self, operations: Sequence[Operation], keys: Sequence[str], *, perhaps_sent: bool) -> Iterator[Outcome]:
        return (self._apply(change_for(self._server, operation), perhaps_sent) for operation in operations)

    def _apply(self, change: Change, perhaps_sent: bool) -> Outcome:
        operation, kind = change.operation, change.key.kind
        reason = self._bounds.why_out_of_bounds(operation.action, kind, operation.after)
        if reason := reason or self._protection.why_name_is_reserved(kind, operation.after):
            return Outcome(Result.REFUSED, reason)
        attempt = _Attempt(change, self._protection, self._retries, perhaps_sent)
        try:
            return attempt.carry_out()
        except EntryError as error:
            return Outcome(Result.UNKNOWN if attempt.may_have_arrived else Result.FAILED, str(error))
        except AccessError as error:
            raise (AccessError if attempt.may_have_arrived else NotSentError)(error.advice, error.details) from None


class _Attempt:
    def __init__(self, change: Change, protection: Protection, retries: int, perhaps_sent: bool) -> None:
        self._change, self._protection, self._retries = change, protection, retries
        self._client = change.server.client
        self.may_have_arrived = perhaps_sent
        self._faults = self._times_overtaken = 0

    def carry_out(self) -> Outcome:
        giving_up: Outcome | AccessError | None = None
        while True:
            state = self._change.look()
            if state.is_as_wanted:
                result = Result.DONE if self.may_have_arrived else Result.ALREADY_SO
                return Outcome(result, "", state.values, self._change.for_undo)
            if not state.request:
                return self._conflict(state)
            reasons = (self._protection.why_untouchable(each, self._change.operation.action) for each in state.touched)
            if reason := next(filter(None, reasons), ""):
                return Outcome(Result.REFUSED, reason)
            if isinstance(giving_up, AccessError):
                raise giving_up
            if giving_up:
                return giving_up
            try:
                answer = self._send(state.request)
            except UnansweredError as error:
                # The first request may still be at work, and nothing keeps two groups from having one name.
                could_double = state.request.method == "POST" and self._change.key.kind == "Group"
                giving_up = None if self._waits_for_a_retry(None) and not could_double else error
                continue
            if 200 <= answer.status < 300:
                return self._read_back(answer)
            giving_up = self._after_refusal(answer)

    def _send(self, request: Request) -> Answer:
        headers = {"If-Match": request.version} if request.version else {}
        headers |= {"Content-Type": "application/scim+json"} if request.body else {}
        body = json.dumps(request.body) if request.body else None
        return self._client.change(
            request.method, request.url, accept=ACCEPT, headers=headers, body=body, try_again_on=_NOT_CARRIED_OUT
        )

    def _after_refusal(self, answer: Answer) -> Outcome | AccessError | None:
        """How it ends, unless one more look shows otherwise. None if it is worth another try."""
        words = self._change.server.words(answer)
        if answer.status in PASSING_STATUSES:
            if self._waits_for_a_retry(answer):
                return None
            # One resource may bring a server to fail for good, and must not hold up the others.
            return Outcome(Result.FAILED, words) if answer.status == _OWN_FAULT else self._client.refusal(answer)
        if answer.status == _OUT_OF_DATE:
            self._times_overtaken += 1
            if self._times_overtaken < _TRIES_AGAINST_OTHER_WRITERS:
                return None
            return Outcome(Result.CONFLICT, f"Its version kept changing while it was written. {words}")
        if answer.status < 400:
            return Outcome(Result.FAILED, f"A change follows no redirect. Correct the base URL. {words}")
        return Outcome(Result.CONFLICT if answer.status == _TAKEN else Result.FAILED, words)

    def _waits_for_a_retry(self, answer: Answer | None) -> bool:
        """After a fault that leaves open whether the request was carried out. False once the retries are used up."""
        self.may_have_arrived = True
        self._faults += 1
        if self._faults <= self._retries:
            self._client.pause(self._faults, answer)
        return self._faults <= self._retries

    def _conflict(self, state: State) -> Outcome:
        what = "been created" if self._change.operation.action is Action.CREATE else "changed"
        by_us = ", perhaps by an earlier try of this operation" if self.may_have_arrived else ""
        return Outcome(
            Result.CONFLICT, f"It has {what} since the plan was made{by_us}. {state.difference}", state.values
        )

    def _read_back(self, answer: Answer) -> Outcome:
        """Servers are known to accept a patch that they do not understand, and to do nothing."""
        self.may_have_arrived = True
        self._change.note_answer(document_of(answer))
        state = self._change.look()
        for tries in range(1, min(self._retries, _LOOKS_AT_A_LAGGING_SERVER) + 1):
            if state.request:
                self._client.pause(tries)
                state = self._change.look()
        if state.request or state.is_unchanged:
            words = "The server accepted the request, but reading back shows that it has not carried all of it out."
            return Outcome(Result.FAILED, words, state.values)
        words = f"The server has stored it in its own way. {state.difference}" if state.difference else ""
        return Outcome(Result.DONE, words, state.values, self._change.for_undo)

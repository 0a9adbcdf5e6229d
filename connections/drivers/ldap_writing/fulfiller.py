"""A session that plans, and that applies operations: each is checked, sent and read back."""

import time
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby

from connections.drivers.ldap_writing.bounds import Guard
from connections.drivers.ldap_writing.finding import Servers
from connections.drivers.ldap_writing.messages import Code, Reply
from connections.drivers.ldap_writing.pipeline import Dialogue, together
from connections.drivers.ldap_writing.planning.planner import plan
from connections.drivers.ldap_writing.protection import Protection
from connections.drivers.ldap_writing.server import Unreadable
from connections.drivers.ldap_writing.steps import STEPS, Conflict, Sight, Step
from connections.errors import AccessError
from connections.fulfilment import Fulfiller, NotSentError, Operation, Outcome, Result, Wish
from connections.settings.ldap_bounds import LdapBounds

_MOST_ATTEMPTS = 4
PROTECTION_SECONDS = 2.0
"""For how long the list of protected entries is used before it is read again."""
_ADVICE: dict[int, str] = {
    Code.NO_RIGHT: "The login may not do this. Grant it the right.",
    Code.REFERRAL: "The server takes no changes there, and referrals are not followed. Name one that does.",
}


class LdapFulfiller(Fulfiller):
    def __init__(self, settings: LdapBounds) -> None:
        if settings.security == "none":
            raise AccessError("Changes need TLS. Set `security` to ldaps or starttls.")
        self.most_operations = settings.most_operations
        self._settings = settings
        self._guard = Guard(settings)
        self._servers = Servers(settings)
        # Where a write cannot be made to depend on its check, a small batch keeps the two close together.
        self.batch_size = 250 if all(server.takes_conditions for server in self._servers.all) else 25
        self._protection: tuple[float, Protection] | None = None
        self._has_sent = False

    def plan(self, wishes: Sequence[Wish]) -> list[Operation]:
        return plan(self._settings, self._servers, wishes)

    def apply(self, operations: Sequence[Operation], keys: Sequence[str], *, perhaps_sent: bool) -> Iterator[Outcome]:
        # Operations of one kind never touch the same value, so the server may take them in any order.
        for _, alike in groupby(operations, lambda operation: operation.action):
            self._has_sent = False
            try:
                protection = self._present_protection()
                outcomes = together(self._carry_out(operation, protection, perhaps_sent) for operation in alike)
            except AccessError as error:
                if self._has_sent:
                    raise
                raise NotSentError(error.advice, error.details) from None
            yield from outcomes

    def close(self) -> None:
        self._servers.close()

    def _present_protection(self) -> Protection:
        if self._protection is None or time.monotonic() >= self._protection[0]:
            protection = Protection(self._settings, self._servers)
            self._protection = time.monotonic() + PROTECTION_SECONDS, protection
        return self._protection[1]

    def _carry_out(self, operation: Operation, protection: Protection, perhaps_sent: bool) -> Dialogue[Outcome]:
        if reason := self._settings.why_forbidden(operation.action):
            return Outcome(Result.REFUSED, reason)
        step = STEPS[operation.action](operation, self._settings, self._servers)
        sight: Sight | None = None
        sent, reply = b"", Reply()
        try:
            # A refusal may come from someone else's change in the same moment, which a second look shows.
            for _ in range(_MOST_ATTEMPTS):
                sight = yield from step.look()
                if sight.is_as_wanted and perhaps_sent and not sent:
                    return _done(sight, sight, "It was found done after an interruption.")
                if sight.is_as_wanted:
                    return Outcome(Result.ALREADY_SO, read_back=sight.values)
                if reason := self._guard.refuses(operation, protection, sight.entry, sight.member, sight.destination):
                    return Outcome(Result.REFUSED, reason)
                made = step.request(sight, reply.code)
                server, request = (yield from made) if isinstance(made, Generator) else made
                if request == sent:
                    break
                self._has_sent, sent = True, request
                reply = yield server.pipeline, request
                if reply.code == Code.SUCCESS:
                    return (yield from _read_back(step, sight))
        except Conflict as conflict:
            return Outcome(Result.CONFLICT, str(conflict), sight.values if sight else None)
        except Unreadable as error:
            return Outcome(Result.FAILED, str(error))
        if reply.code == Code.ASSERTION_FAILED:
            return Outcome(Result.CONFLICT, "The entry keeps changing between its check and the write.")
        advice = _ADVICE.get(reply.code, "The server refused it.")
        return Outcome(Result.FAILED, f"{advice} It said: {reply.words}.", sight.values if sight else None)


def _read_back(step: Step, before: Sight) -> Dialogue[Outcome]:
    try:
        after = yield from step.look_again(before)
    except (Conflict, Unreadable) as error:
        return _done(before, None, f"The server accepted it, but it could not be read back. {error}")
    if after.is_as_wanted:
        return _done(before, after, step.remark)
    if after.values == before.values:
        return Outcome(Result.FAILED, "The server accepted it, but holds the same as before.", after.values)
    return _done(before, after, "The server accepted it, but holds other values than were sent.")


def _done(before: Sight, after: Sight | None, words: str) -> Outcome:
    """With what `reversal` needs: who and where the entries are, and what was there right before."""
    entry = (after and after.entry) or before.entry
    details: dict[str, object] = {"id": entry.id, "dn": entry.dn} if entry else {}
    if before.member:
        details |= {"member": before.member.id, "member_dn": before.member.dn, "member_is_gone": before.member.is_gone}
    if before is not after:
        details["replaced"] = before.values
    return Outcome(Result.DONE, words, after.values if after else None, details)

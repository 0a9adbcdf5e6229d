"""Operations and their states in words. It opens no table, so lists of plans can use it."""

from collections.abc import Mapping
from typing import NamedTuple

from connections.fulfilment import Action
from plans.models import Plan, Status

_PLURALS = {"entry": "entries", "other entry": "other entries"}


class Phrase(NamedTuple):
    """Says what some operations do, however many they are: "remove", 3, "member", "from Treasury"."""

    start: str
    noun: str
    end: str = ""
    about: str = ""
    """Tells apart what reads alike, such as two groups of one name."""

    def of(self, count: int) -> str:
        noun = self.noun if count == 1 else _PLURALS.get(self.noun, f"{self.noun}s")
        return f"{self.start} {count:,} {noun} {self.end}".rstrip()


PHRASES = {
    Action.DELETE: Phrase("delete", "entry"),
    Action.DISABLE: Phrase("disable", "account"),
    Action.REMOVE_MEMBER: Phrase("remove", "membership"),
    Action.CREATE: Phrase("create", "entry"),
    Action.ENABLE: Phrase("enable", "account"),
    Action.ADD_MEMBER: Phrase("add", "membership"),
    Action.MOVE: Phrase("move or rename", "entry"),
    Action.SET: Phrase("make", "change", "of values"),
    Action.ADD: Phrase("make", "addition", "of values"),
    Action.REMOVE: Phrase("make", "removal", "of values"),
    Action.REQUEST: Phrase("send", "request"),
}
"""In the order in which a plan's sentences stand: the gravest first."""

_ONE = {
    Action.CREATE: "Create {name}",
    Action.SET: "Set values of {name}",
    Action.ADD: "Add values to {name}",
    Action.REMOVE: "Remove values from {name}",
    Action.MOVE: "Move or rename {name}",
    Action.DISABLE: "Disable {name}",
    Action.ENABLE: "Enable {name}",
    Action.ADD_MEMBER: "Add {member} to {name}",
    Action.REMOVE_MEMBER: "Remove {member} from {name}",
    Action.DELETE: "Delete {name}",
    Action.REQUEST: "Send a request for {name}",
}
_COUNTED = {
    Status.UNKNOWN: "with unknown outcome",
    Status.FAILED: "failed",
    Status.CONFLICT: "in conflict",
    Status.REFUSED: "refused",
    Status.SKIPPED: "skipped",
    Status.LEFT_OUT: "left out",
    Status.PENDING: "to do",
    Status.DONE: "done",
    Status.ALREADY_SO: "already so",
    Status.DISMISSED: "dismissed",
}
"""The most pressing first."""
_NEVER_SENT = (Plan.State.DRY, Plan.State.ABANDONED, Plan.State.REJECTED, Plan.State.SUPERSEDED)


class Tally(NamedTuple):
    status: str
    number: int
    words: str


def operation_text(action: str, name: str, member: str) -> str:
    return _ONE[Action(action)].format(name=name, member=member)


def kinds_text(plan: Plan) -> str:
    """Such as "disable 14 accounts; remove 3 memberships"."""
    return "; ".join(phrase.of(plan.kinds[action]) for action, phrase in PHRASES.items() if plan.kinds.get(action))


def status_label(plan: Plan, status: str) -> str:
    """In a plan that will never go on, nothing is "to do"."""
    return "Not applied" if status == Status.PENDING and plan.state in _NEVER_SENT else str(Status(status).label)


def tallies(plan: Plan, counts: Mapping[str, int]) -> list[Tally]:
    words = _COUNTED | {Status.PENDING: status_label(plan, Status.PENDING).lower()}
    return [Tally(status.value, counts[status], words[status]) for status in words if counts.get(status)]


def plan_name(plan: Plan) -> str:
    return f"Plan {plan.pk}, to undo plan {plan.undoes_id}" if plan.undoes_id else f"Plan {plan.pk}"

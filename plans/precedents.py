"""What people decided on an operation, found again whenever the same one comes up in a later plan of the line."""

import json
from collections.abc import Collection, Iterable, Sequence

from collectorweb.keys import seal, unseal
from connections.fulfilment import Action, Operation
from plans.models import Decision, Plan
from plans.wishes import LineWish, digest_of

Kind = Decision.Kind
_ONE_FOR_EACH_WISH = (Action.DISABLE, Action.ENABLE, Action.ADD_MEMBER)


def identities_of(operation: Operation, wishes: Sequence[LineWish]) -> list[str]:
    """They leave out what may differ from night to night, such as the other attributes that are set with one."""
    action, subject = operation.action, (operation.action, operation.entry.casefold())
    if action is Action.REQUEST or not operation.entry:
        return [wish.digest for wish in wishes]
    names = sorted({*operation.before, *operation.after})
    if action in (Action.SET, Action.MOVE):
        parts: list[object] = [(name.casefold(), sorted(operation.after.get(name, ()))) for name in names]
    elif action in (Action.ADD, Action.REMOVE, Action.ADD_MEMBER, Action.REMOVE_MEMBER):
        parts = [
            (name.casefold(), value)
            for name in names
            for value in sorted({*operation.before.get(name, ())} ^ {*operation.after.get(name, ())})
        ]
        parts += [(operation.member, wish.digest) for wish in wishes if operation.member]
        parts += [("member", operation.details["member"])] if operation.details.get("member") else []
    else:
        parts = []
    # An entry has another id once it has been created, but the wish for it stays the same.
    wished = [wish.digest for wish in wishes] if action in _ONE_FOR_EACH_WISH else []
    return [*(digest_of(subject, part) for part in parts or [operation.member]), *wished]


def sealed(identities: Collection[str]) -> str:
    return seal(json.dumps(sorted(identities)).encode()) if identities else ""


class Precedents:
    """Those of a plan's line and connection."""

    def __init__(self, plan: Plan) -> None:
        self._marks: dict[str, Decision] = {}
        self._objections: dict[str, Decision] = {}
        decisions = Decision.objects.filter(plan__line=plan.line_id, plan__connection=plan.connection)
        for decision in decisions.exclude(identities="").defer("positions"):
            identities = json.loads(unseal(decision.identities))
            known = self._marks if decision.kind in _ON_OPERATIONS else self._objections
            if decision.kind in (Kind.TAKEN_IN, Kind.APPROVED):
                for identity in identities:
                    known.pop(identity, None)
            else:
                known |= dict.fromkeys(identities, decision)

    def __bool__(self) -> bool:
        return bool(self._marks or self._objections)

    def mark(self, identities: Iterable[str]) -> Decision | None:
        """The decision that left it out or dismissed it, unless it was taken in since."""
        return next((self._marks[each] for each in identities if each in self._marks), None)

    def objection(self, identities: Iterable[str]) -> str:
        """Says that it was rejected or undone, unless a person has approved it since."""
        decision = next((self._objections[each] for each in identities if each in self._objections), None)
        if decision is None:
            return ""
        if decision.kind == Kind.REJECTED:
            return f"It was rejected in plan {decision.plan_id} by {decision.who}: {decision.reason}"
        return f"It was applied before, and {decision.who} asked for plan {decision.plan_id} to undo it."

    def objected_to(self, identities: Iterable[str]) -> set[str]:
        return self._objections.keys() & identities


_ON_OPERATIONS = (Kind.LEFT_OUT, Kind.DISMISSED, Kind.TAKEN_IN)

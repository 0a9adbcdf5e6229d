"""A system that lives in memory, with its package and its target, so that the life of plans can be tested quickly."""

from typing import ClassVar, Literal

from connections.errors import AccessError
from connections.fulfilment import Action, Fulfiller, NotSentError, Operation, Outcome, Result, Reversal, Wish
from connections.packages.base import Package
from connections.settings.approval import Approval
from connections.settings.bounds import Bounds
from plans.components.base import FulfilTarget


class Killed(BaseException):
    """Nothing handles it, as nothing would handle kill -9."""


class System:
    def __init__(self):
        self.titles = {}
        """By entry."""
        self.writes = []
        self.tickets = []
        self.batches = []
        self.refusing = set()
        self.is_down = False
        self.batch_size = 3
        self.before_write = self.after_write = lambda operation: None


SYSTEMS = {}


class MemoryPackage(Bounds, Approval, Package, title="Memory"):
    key: ClassVar = "memory"
    fulfills: ClassVar = False
    host: str = "one"
    tabs: ClassVar = {"Server": ["host"]}

    def place(self):
        return self.host

    def reach(self):
        return ""

    def check_fulfillable(self, action):
        if why := self.why_forbidden(action):
            raise AccessError(why)

    def fulfiller(self):
        if SYSTEMS[self.host].is_down:
            raise AccessError("The server does not answer.")
        return MemoryFulfiller(SYSTEMS[self.host])

    def reversal(self, done):
        operations = [
            Operation(Action.SET, each.entry, each.name, before=each.after, after=each.before, wishes=[at])
            for at, (each, _) in reversed(list(enumerate(done)))
            if each.action is Action.SET
        ]
        lost = {at: "It cannot be taken back." for at, (each, _) in enumerate(done) if each.action is not Action.SET}
        return Reversal(operations, lost)


class MemoryFulfiller(Fulfiller):
    def __init__(self, system):
        self.system = system
        self.batch_size = system.batch_size

    def plan(self, wishes):
        titles, created, operations = dict(self.system.titles), {}, []
        for at, wish in enumerate(wishes):
            name, common = wish.entry, {"after": wish.values, "wishes": [at]}
            if wish.action is Action.REQUEST:
                self.batch_size = 1
                operations.append(Operation(wish.action, name, name, **common))
            elif wish.action is Action.CREATE and name not in titles:
                titles[name], created[name] = "", len(operations)
                operations.append(Operation(wish.action, name, name, wishes=[at]))
            elif wish.action is Action.SET and name not in titles:
                operations.append(Operation(wish.action, name, name, problem="There is no such entry.", **common))
            elif wish.action is Action.SET and [titles[name]] != wish.values["title"]:
                needs = [created[name]] if name in created else []
                before = {"title": [titles[name]]}
                operations.append(Operation(wish.action, name, name, before=before, needs=needs, **common))
        return operations

    def apply(self, operations, keys, *, perhaps_sent):
        self.system.batches.append([operation.entry for operation in operations])
        for operation in operations:
            if self.system.is_down:
                raise NotSentError("The server does not answer.")
            yield self._apply(operation, perhaps_sent)

    def _apply(self, operation, perhaps_sent):
        system, name = self.system, operation.entry
        if operation.action is Action.REQUEST:
            if perhaps_sent:
                return Outcome(Result.UNKNOWN, "It may have been sent.")
        elif operation.action is Action.CREATE:
            if name in system.titles:
                return Outcome(Result.DONE if perhaps_sent else Result.ALREADY_SO)
        elif [system.titles.get(name)] == operation.after["title"]:
            return Outcome(Result.DONE if perhaps_sent else Result.ALREADY_SO)
        elif [system.titles.get(name)] != operation.before["title"]:
            return Outcome(Result.CONFLICT, "It has changed.")
        if system.refusing & {name, *operation.after.get("id", ())}:
            return Outcome(Result.FAILED, "Insufficient access")
        system.before_write(operation)
        title = operation.after.get("title", [""])[0]
        if operation.action is Action.REQUEST:
            system.tickets.append((operation.after["id"][0], title))
        else:
            system.titles[name] = title
            system.writes.append((name, title))
        system.after_write(operation)
        return Outcome(Result.DONE, read_back=operation.after)

    def close(self):
        pass


class MemoryTarget(FulfilTarget, title="Memory target"):
    type: Literal["memory_target"]
    does: Action = Action.SET
    tabs: ClassVar = {"Connection": ["does"]}
    package: ClassVar = "memory"

    def kinds_of_operation(self):
        return [self.does]

    def wisher(self, step):
        def wishes(batch):
            pairs = zip(batch["id"].to_pylist(), batch["title"].to_pylist(), strict=True)
            return batch, [(row, self._wish(name, str(title))) for row, (name, title) in enumerate(pairs)]

        return wishes

    def _wish(self, name, title):
        if self.does is Action.REQUEST:
            return Wish(self.does, "ticket", {"id": [name], "title": [title]})
        return Wish(self.does, name, {"title": [title]} if self.does is Action.SET else {})

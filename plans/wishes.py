"""Wishes as a run gathers them, and when a newer one overrides an older one."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from connections.fulfilment import Action, Wish

if TYPE_CHECKING:
    from lines.engine.step import Step

GATHERER = "plans"
MAX_WISHES = 500_000
"""For one connection in one run."""

_ABOUT = {
    Action.CREATE: "existence",
    Action.DELETE: "existence",
    Action.DISABLE: "state",
    Action.ENABLE: "state",
    Action.ADD_MEMBER: "member",
    Action.REMOVE_MEMBER: "member",
    Action.MOVE: "place",
}
_ON_VALUES = (Action.SET, Action.ADD, Action.REMOVE)


@dataclass(frozen=True)
class LineWish:
    """A wish, with where it came from."""

    wish: Wish
    component: str
    run: int
    """The last run that made it."""
    lasts: bool = False
    """Its target gets only changes, so no later run need make it again."""
    damaged: bool = False
    """Its record met a conversion or script error, so its values cannot be trusted."""
    key_attribute: str = ""
    """What gave its `record`."""
    overrode: bool = False
    """It took the place of an unfinished wish, which may yet have been applied after this one was planned."""
    outdated: bool = False
    """Its record has changed since, and the line did not make it again."""

    @cached_property
    def digest(self) -> str:
        """The same whenever the same thing is wished for the same record."""
        wish = self.wish
        return digest_of(wish.action, wish.entry, wish.member, dict(wish.values), dict(wish.details), wish.record)


class Gathering(ABC):
    """Takes the wishes of all of a run's targets."""

    @abstractmethod
    def add(self, step: "Step", connection: str, wishes: Sequence[LineWish]) -> None: ...


def key_text(value: str | list[str | None] | None) -> str:
    """A record's key. A directory's attributes are lists, even those with one value."""
    return "|".join(filter(None, value)) if isinstance(value, list) else value or ""


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Newer:
    """The wishes of a run, by the things that they are about."""

    def __init__(self, wishes: Iterable[LineWish]) -> None:
        self._digests: dict[tuple[str, ...], list[str]] = {}
        for each in wishes:
            if not each.damaged:
                for thing in (*_things_decided_by(each), ("record", each.component, each.wish.record)):
                    self._digests.setdefault(thing, []).append(each.digest)

    def what_remains(self, older: LineWish) -> tuple[LineWish | None, set[str]]:
        """The part of an older wish that none of them overrides, and the digests of those that override the rest."""
        wish, overriding = older.wish, set[str]()

        def stands(*things: tuple[str, ...]) -> bool:
            found = [digest for thing in things for digest in self._digests.get(thing, ())]
            overriding.update(found)
            return not found

        entry = wish.entry.casefold()
        if older.damaged and wish.record and not stands(("record", older.component, wish.record)):
            return None, overriding
        if wish.action is Action.REQUEST:
            return (older if stands(_request_of(older)) else None), overriding
        gone = [("deletion", name) for name in (entry, wish.member.casefold()) if name]
        if wish.action not in _ON_VALUES:
            revived = [("revival", entry)] if wish.action is Action.DELETE else []
            own = (_ABOUT[wish.action], entry, wish.member.casefold())
            return (older if stands(own, *gone, *revived) else None), overriding
        if not stands(*gone):
            return None, overriding
        values = {}
        for name, items in wish.values.items():
            if stands(("attribute", entry, name.casefold())):
                kept = [item for item in items if stands(("value", entry, name.casefold(), item))]
                if wish.action is Action.SET:
                    values[name] = list(items)  # A newer wish on one value is planned after it.
                elif kept:
                    values[name] = kept
        if not overriding:
            return older, overriding
        return (replace(older, wish=replace(wish, values=values)) if values else None), overriding


def _things_decided_by(each: LineWish) -> Iterable[tuple[str, ...]]:
    wish, entry = each.wish, each.wish.entry.casefold()
    if wish.action is Action.REQUEST:
        yield _request_of(each)
    elif wish.action is Action.SET:
        yield from (("attribute", entry, name.casefold()) for name in wish.values)
    elif wish.action in _ON_VALUES:
        yield from (("value", entry, name.casefold(), item) for name, items in wish.values.items() for item in items)
    else:
        yield _ABOUT[wish.action], entry, wish.member.casefold()
        if wish.action is Action.DELETE:
            yield "deletion", entry
        elif wish.action is Action.ENABLE:
            yield "revival", entry


def _request_of(each: LineWish) -> tuple[str, ...]:
    """Without a record's key, nothing shows that two different requests are about the same thing."""
    return ("request", each.wish.entry, each.wish.record) if each.wish.record else ("request", each.digest)

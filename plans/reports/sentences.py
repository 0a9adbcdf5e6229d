"""Folds a plan's operations into sentences. Each operation is in exactly one.

An operation offers several phrases, from the most telling to the most general:

    remove 1 member from Treasury · remove Ada from 1 group · remove 1 membership

It goes to the first that enough others share, for as long as its action has room for another sentence.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa

from connections.formats.dn import split_dn
from connections.fulfilment import Action, Values
from lines.engine.columns import Rows
from plans.reports.wording import PHRASES, Phrase

MOST_FOR_AN_ACTION = 15
"""Sentences, apart from the one for the rest."""
_LONGEST_VALUE = 60
_MOST_NAMES = 4


@dataclass(frozen=True, eq=False)
class Sentence:
    action: Action
    phrase: Phrase
    rows: Rows
    """Its operations' positions, which ascend."""

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps([self.action, *self.phrase]).encode()).hexdigest()[:12]

    @property
    def text(self) -> str:
        return self.phrase.of(len(self.rows))


_Way = tuple[int, Callable[..., Phrase | None], Sequence[str]]
"""The fewest operations that make a sentence, what gives an operation's phrase, and the columns that this takes."""


def fold(operations: pa.Table, package: str) -> list[Sentence]:
    """`operations` has the columns action, entry, name, place, member, before and after."""
    actions = operations["action"].to_numpy()
    return [
        sentence
        for action in PHRASES
        for sentence in _of_action(operations, np.flatnonzero(actions == action.value), action, package)
    ]


def _of_action(operations: pa.Table, rows: Rows, action: Action, package: str) -> list[Sentence]:
    found: list[Sentence] = []
    for fewest, phrase_of, names in _ways(action, package):
        room = MOST_FOR_AN_ACTION - len(found)
        if not room or not len(rows):
            break
        sharing = defaultdict(list)
        phrases = map(cache(phrase_of), *(operations[name].take(rows).to_pylist() for name in names))
        for row, phrase in zip(rows.tolist(), phrases, strict=True):
            sharing[phrase].append(row)
        shared = [(phrase, own) for phrase, own in sharing.items() if phrase and len(own) >= fewest]
        for phrase, own in sorted(shared, key=lambda item: -len(item[1]))[:room]:
            found.append(Sentence(action, phrase, np.array(own)))
            rows = rows[~np.isin(rows, own)]
    found.sort(key=lambda sentence: -len(sentence.rows))
    if len(rows):
        rest = PHRASES[action]
        found.append(Sentence(action, rest._replace(noun=f"other {rest.noun}") if found else rest, rows))
    return found


def _ways(action: Action, package: str) -> list[_Way]:
    match action:
        case Action.ADD_MEMBER | Action.REMOVE_MEMBER:
            verb, link = ("add", "to") if action is Action.ADD_MEMBER else ("remove", "from")

            def by_group(entry: str, name: str) -> Phrase:
                return Phrase(verb, "member", f"{link} {name}", entry)

            def by_member(member: str) -> Phrase:
                return Phrase(f"{verb} {member} {link}", "group")

            return [(3, by_group, ["entry", "name"]), (5, by_member, ["member"]), (1, by_group, ["entry", "name"])]
        case Action.SET | Action.ADD | Action.REMOVE:
            values = ["before", "after"]
            return [(2, partial(_by_value, action), values), (1, partial(_by_attributes, action), values)]
        case Action.MOVE:
            return [(1, _by_destination, ["before", "after"])]
        case Action.CREATE | Action.DELETE if package == "ldap":
            return [(1, partial(_by_parent, action), ["place"])]
        case Action.REQUEST:
            return [(1, lambda entry: Phrase("send", "request", f"“{entry}”"), ["entry"])]
    return []


def _by_value(action: Action, before: str, after: str) -> Phrase | None:
    values = _values_at_issue(action, before, after)
    if len(values) != 1:
        return None
    ((name, items),) = values.items()
    if len(items) != 1 or len(items[0]) > _LONGEST_VALUE:
        return None
    if action is Action.SET:
        return Phrase(f"set {name} to “{items[0]}” on", "entry")
    verb, link = ("add", "to") if action is Action.ADD else ("remove", "from")
    return Phrase(f"{verb} “{items[0]}” {link} {name} of", "entry")


def _by_attributes(action: Action, before: str, after: str) -> Phrase | None:
    if not (values := _values_at_issue(action, before, after)):
        return None
    verb = {Action.SET: "set", Action.ADD: "add values to", Action.REMOVE: "remove values from"}[action]
    if action is Action.SET and not any(values.values()):
        verb = "clear"
    link = "on" if action is Action.SET else "of"
    return Phrase(f"{verb} {_names(values)} {link}", "entry", about=" ".join(sorted(values)))


def _values_at_issue(action: Action, before: str, after: str) -> Values:
    """Those that are set, added or removed."""
    new: Values = json.loads(after)
    if action is Action.SET:
        return new
    old: Values = json.loads(before)
    return _lacking_in(old, new) if action is Action.ADD else _lacking_in(new, old)


def _lacking_in(fewer: Values, more: Values) -> Values:
    known: Mapping[str, set[str]] = {name: set(fewer.get(name, ())) for name in more}
    return {name: [item for item in items if item not in known[name]] for name, items in more.items()}


def _names(attributes: Iterable[str]) -> str:
    *first, last = names = sorted(attributes, key=str.casefold)
    if len(names) > _MOST_NAMES:
        first, last = names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"
    return f"{', '.join(first)} and {last}" if first else last


def _by_destination(before: str, after: str) -> Phrase | None:
    old, new = (_parent(next(iter(json.loads(side).get("dn", ())), "")) for side in (before, after))
    if not new:
        return None
    return Phrase("rename", "entry") if new.casefold() == old.casefold() else Phrase("move", "entry", f"to {new}")


def _by_parent(action: Action, place: str) -> Phrase | None:
    return PHRASES[action]._replace(end=f"in {parent}") if (parent := _parent(place)) else None


def _parent(dn: str) -> str:
    try:
        return split_dn(dn)[1]
    except ValueError:
        return ""

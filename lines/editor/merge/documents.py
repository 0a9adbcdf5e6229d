"""Three-way merging of whole drafts, component by component and transition by transition.

While they are merged, components are named by keys and not by ids, since either side may have changed an id, and both
may have given the same one to different new components.
"""

import json
from collections.abc import Mapping, Set
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from collectorweb.declarations.base import Declaration, Path
from collectorweb.forms.shapes import MISSING, Member, SubItem, labelled, variant_of
from lines.components import component_type
from lines.components.document import Data
from lines.editor.merge.sequences import Likeness, paired
from lines.editor.merge.settings import PLACEMENT, Answer, Clash, Merger, keyed
from lines.editor.structure import references
from lines.engine.definition import LineDefinition, Transition

_STEM_CHARACTERS = 60
_SAME_COMPONENT: list[Likeness] = [
    lambda _, item: (item["id"], item["type"]),
    lambda _, item: json.dumps(item | {"id": ""}, sort_keys=True),
    lambda _, item: json.dumps([item["type"], item["position"]], sort_keys=True) if "position" in item else None,
]
_SAME_TRANSITION: list[Likeness] = [
    lambda _, item: json.dumps(item, sort_keys=True),
    lambda _, item: (item["from"], item["to"], item.get("carries")),
    lambda _, item: (item["from"], item["to"]),
]


class _LineSettings(LineDefinition):
    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("components", "transitions")


@dataclass(frozen=True)
class Merged:
    document: Data
    subjects: dict[str, str]
    """What each component and transition of `mine` has become, if it is still there."""
    clashes: list[Clash]
    """Those that have no answer yet. While there are any, `document` is not to be stored."""


@dataclass
class _Side:
    settings: Data
    components: dict[str, Data]
    transitions: dict[str, Data]

    def transitions_at(self, component: str) -> dict[str, Data]:
        return {key: item for key, item in self.transitions.items() if component in (item["from"], item["to"])}

    def references(self) -> list[tuple[Data, str]]:
        parts = {"components": self.components.values(), "transitions": self.transitions.values()}
        found = references(whole := self.settings | parts)
        owners = ((self.settings if owner is whole else owner, key) for owner, key in found)
        return [(owner, key) for owner, key in owners if isinstance(owner.get(key), str)]

    def title(self, component: str) -> str:
        return str(self.components[component].get("name") or self.components[component]["id"])


def merge(
    base: Data, mine: Data, theirs: Data, answers: Mapping[str, Answer], reserved: Set[str] = frozenset()
) -> Merged:
    """A component that has to be numbered gets none of the `reserved` ids."""
    old = _side(base, base, None, {})
    their = _side(base, theirs, old, {})
    my = _side(base, mine, old, their.components)
    subjects = {key: f"component:{item['id']}" for key, item in my.components.items()}
    indexes = {key: f"transition:{index}" for index, key in enumerate(my.transitions)}
    merger = Merger(answers)
    _settle_removals(merger, old, my, their)
    merged = _merged(merger, old, my, their)
    _give_ids(merged, their, reserved)
    became = {subjects.get(key): f"component:{item['id']}" for key, item in merged.components.items()}
    became |= {indexes.get(key): f"transition:{index}" for index, key in enumerate(merged.transitions)}
    parts = {"components": list(merged.components.values()), "transitions": list(merged.transitions.values())}
    return Merged(merged.settings | parts, {was: now for was, now in became.items() if was}, merger.unanswered)


def _side(base: Data, document: Data, old: _Side | None, others: dict[str, Data]) -> _Side:
    """`others` are the components of the other side, by their keys."""
    settings = deepcopy(document)
    components, transitions = settings.pop("components"), settings.pop("transitions")
    origins = paired(base["components"], components, _SAME_COMPONENT)
    keys = {}
    for index, item in enumerate(components):
        new = f"{item['id']} (new)"
        new = new if others.get(new, item) == item else f"{item['id']} (your new one)"
        keys[item["id"]] = base["components"][origins[index]]["id"] if index in origins else new
    numbered = {str(index): item for index, item in enumerate(transitions)}
    side = _Side(settings, {keys[item["id"]]: item for item in components}, numbered)
    for owner, key in side.references():
        owner[key] = keys.get(owner[key], owner[key])

    def led_elsewhere(index: int, item: Data) -> tuple[int, str] | None:
        """As when a component was put into it."""
        return (index, item["from"]) if item["to"] in side.components else None

    earlier = list(old.transitions.values()) if old else transitions
    side.transitions = keyed(earlier, transitions, [*_SAME_TRANSITION, led_elsewhere])
    return side


def _settle_removals(merger: Merger, old: _Side, my: _Side, their: _Side) -> None:
    """Afterwards both sides have the same of the base's components."""
    kept = []
    for key in old.components:
        if (key in my.components) == (key in their.components):
            continue
        keeper, remover = (my, their) if key in my.components else (their, my)
        if work := _work_on(key, old, keeper):
            words = [f"Keep it, with the changes to {work}" if side is keeper else "Remove it" for side in (my, their)]
            if merger.decide(Clash(keeper.title(key), words[0], words[1]), my, their) is keeper:
                remover.components[key] = deepcopy(old.components[key])
                kept.append((key, remover))
                continue
        del keeper.components[key]
        for transition in keeper.transitions_at(key):
            del keeper.transitions[transition]
        for owner, setting in keeper.references():
            if owner[setting] == key:
                del owner[setting]
    for key, remover in kept:
        _reattach(key, old, remover)


def _work_on(key: str, old: _Side, side: _Side) -> str:
    """What a side did to a component that would be lost with it."""
    before, after = old.components[key], side.components[key]
    changed = [name for name in before | after if name not in PLACEMENT and before.get(name) != after.get(name)]
    words = [labelled(component_type(after["type"]), after, (name,)) for name in changed]
    if any(item != old.transitions.get(name) for name, item in side.transitions_at(key).items()):
        words.append("its transitions")
    words += [f"the line's {end}" for end in ("start", "end") if side.settings.get(end) == key != old.settings.get(end)]
    return ", ".join(words)


def _reattach(key: str, old: _Side, side: _Side) -> None:
    """Puts back what went with the removal of a component."""
    transitions = side.transitions
    for name, item in old.transitions_at(key).items():
        if name not in transitions and item["from"] in side.components and item["to"] in side.components:
            earlier = {other: each for other, each in transitions.items() if other.isdigit() and int(other) < int(name)}
            transitions = earlier | {name: dict(item)} | transitions
    side.transitions = transitions
    owners = [
        (old.settings, side.settings),
        *((old.components.get(name), item) for name, item in side.components.items()),
    ]
    naming = {(id(owner), setting) for owner, setting in old.references() if owner[setting] == key}
    for before, now in owners:
        for setting in before or ():
            if (id(before), setting) in naming:
                now.setdefault(setting, key)


def _merged(merger: Merger, old: _Side, my: _Side, their: _Side) -> _Side:
    def part(model: type[Declaration], title: str, *values: Any) -> Any:
        member = Member(SubItem({"item": variant_of(model)}))
        return merger.value(values[0], values[1], values[2], member, partial(_place, title, model, values[1]))

    everything = _Side({}, their.components | my.components, their.transitions | my.transitions)

    def ends(transition: Data) -> str:
        return f"{everything.title(transition['from'])} → {everything.title(transition['to'])}"

    merged = _Side(dict(part(_LineSettings, "Line settings", old.settings, my.settings, their.settings)), {}, {})
    for key, item in everything.components.items():
        values = (side.components.get(key, MISSING) for side in (old, my, their))
        merged.components[key] = part(component_type(item["type"]), everything.title(key), *values)
    for key in merger.order(old.transitions, my.transitions, their.transitions, "Transitions", ends):
        values = (side.transitions.get(key, MISSING) for side in (old, my, their))
        if (transition := part(Transition, f"Transition {ends(everything.transitions[key])}", *values)) is not MISSING:
            merged.transitions[key] = transition
    return merged


def _place(title: str, model: type[Declaration], data: Data, path: Path) -> str:
    return f"{title}, {labelled(model, data, path)}" if path else title


def _give_ids(merged: _Side, their: _Side, reserved: Set[str]) -> None:
    """Of two components with one id, the one that is stored under it keeps it."""
    taken: set[str] = set()
    wanted = {item["id"] for item in merged.components.values()}
    stored = {key for key, item in merged.components.items() if their.components.get(key, {}).get("id") == item["id"]}
    for key in sorted(merged.components, key=lambda key: key not in stored):
        item = merged.components[key]
        if item["id"] in taken:
            numbered = (f"{item['id'][:_STEM_CHARACTERS].rstrip('0123456789')}{number}" for number in count(2))
            item["id"] = next(name for name in numbered if name not in {*wanted, *taken, *reserved})
        taken.add(item["id"])
    for owner, setting in merged.references():
        if named := merged.components.get(owner[setting]):
            owner[setting] = named["id"]

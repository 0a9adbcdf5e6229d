"""Three-way merging of settings, down to a field of a list's item, and the questions that this leaves."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import yaml
from pydantic import BaseModel

from collectorweb.declarations.base import Path
from collectorweb.forms.shapes import MISSING, Items, Member, Shape, SubItem
from collectorweb.forms.values import same
from lines.components.document import Data
from lines.editor.merge.sequences import Likeness, merged_order, merged_text, paired, with_additions

PLACEMENT = ("position", "size")
"""Where something stands on the canvas is never worth a question: the later change holds."""


class Combined(BaseModel):
    """A text that someone made out of the two."""

    text: str


Answer = Literal["mine", "theirs"] | Combined
Naming = Callable[[Path], str]
"""Gives the words for a setting's place."""


@dataclass(frozen=True)
class Clash:
    """Something that both sides changed, each in its own way."""

    place: str
    mine: str
    theirs: str
    combinable: bool = False

    @property
    def key(self) -> str:
        """An answer holds only for the values that were shown."""
        return hashlib.sha256(json.dumps([self.place, self.mine, self.theirs]).encode()).hexdigest()[:16]


class Merger:
    def __init__(self, answers: Mapping[str, Answer]) -> None:
        self._answers = answers
        self.unanswered: list[Clash] = []

    def decide(self, clash: Clash, mine: Any, theirs: Any) -> Any:
        answer = self._answers.get(clash.key)
        if isinstance(answer, Combined) and clash.combinable:
            return answer.text
        if answer not in ("mine", "theirs"):
            self.unanswered.append(clash)
        return theirs if answer == "theirs" else mine

    def value(self, base: Any, mine: Any, theirs: Any, member: Member, name: Naming, path: Path = ()) -> Any:
        """Any of the values, and the result, may be `MISSING`."""
        old, my, their = values = [member.default if each is MISSING else each for each in (base, mine, theirs)]
        if same(old, my) or same(my, their):
            return theirs
        if same(old, their) or (path and path[-1] in PLACEMENT and isinstance(my, dict)):
            return mine
        shape = member.shape
        if all(isinstance(each, dict) for each in values) and len({_tag(shape, each) for each in values}) == 1:
            return self._fields(old, my, their, shape, name, path)
        if all(isinstance(each, list) and all(isinstance(item, dict) for item in each) for each in values):
            return self._items(old, my, their, shape.item if isinstance(shape, Items) else Shape(), name, path)
        if old in (my, their):  # But for the order of keys.
            return theirs if old == my else mine
        if MISSING in (my, their) and _unplaced(old) in (_unplaced(my), _unplaced(their)):
            return MISSING
        texts = all(isinstance(each, str) for each in values) and "\n" in my + their
        if texts and (text := merged_text(old, my, their)) is not None:
            return text
        return self.decide(Clash(name(path), _shown(my), _shown(their), combinable=texts), mine, theirs)

    def order(self, base: Data, mine: Data, theirs: Data, place: str, describe: Callable[[Any], str]) -> list[str]:
        """The keys that either side has, with what I added last."""
        order = merged_order(list(base), list(mine), list(theirs))
        if order is None:
            my, their = ("\n".join(map(describe, side.values())) for side in (mine, theirs))
            order = list(self.decide(Clash(f"{place}: the order", my, their), mine, theirs))
        return with_additions(with_additions(order, list(theirs)), list(mine))

    def _fields(self, base: Data, mine: Data, theirs: Data, shape: Shape, name: Naming, path: Path) -> Data:
        order = merged_order(list(base), list(mine), list(theirs)) or []
        merged = {}
        for key in with_additions(with_additions(order, list(theirs)), list(mine)):
            sides = [side.get(key, MISSING) for side in (base, mine, theirs)]
            merged[key] = self.value(sides[0], sides[1], sides[2], _member(shape, mine, key), name, (*path, key))
        return {key: value for key, value in merged.items() if value is not MISSING}

    def _items(
        self, base: list[Data], mine: list[Data], theirs: list[Data], shape: Shape, name: Naming, path: Path
    ) -> list[Data]:
        likenesses: list[Likeness] = [
            lambda _, item: json.dumps(item["id"]) if "id" in item else None,
            lambda _, item: json.dumps(item, sort_keys=True),
            lambda _, item: None if "id" in item else json.dumps([_tag(shape, item), _subject(shape, item)]),
            lambda index, item: None if "id" in item else (index, _tag(shape, item)),
        ]
        old, my, their = (keyed(base, side, likenesses) for side in (base, mine, theirs))
        numbers = {key: number for side in (their, my) for number, key in enumerate(side)}
        merged = []
        for key in self.order(old, my, their, name(path), lambda item: ", ".join(map(str, item.values()))):
            sides = [side.get(key, MISSING) for side in (old, my, their)]
            merged.append(self.value(sides[0], sides[1], sides[2], Member(shape), name, (*path, numbers[key])))
        return [item for item in merged if item is not MISSING]


def keyed(base: list[Data], side: list[Data], likenesses: list[Likeness]) -> dict[str, Data]:
    """A side's items under keys that both sides share. What both have added alike is there once."""
    origins, found = paired(base, side, likenesses), dict[str, Data]()
    for index, item in enumerate(side):
        key = str(origins[index]) if index in origins else json.dumps(item, sort_keys=True)
        found[f"{key} {index}" if key in found else key] = item
    return found


def _unplaced(value: Any) -> Any:
    return {key: item for key, item in value.items() if key not in PLACEMENT} if isinstance(value, dict) else value


def _tag(shape: Shape, value: Data) -> str | None:
    return shape.tag_of(value) if isinstance(shape, SubItem) else None


def _subject(shape: Shape, item: Data) -> Any:
    """The first field of an item's form says what it is about, such as the attribute that an action changes."""
    if isinstance(shape, SubItem) and (tag := shape.tag_of(item)):
        return item.get(next(iter(shape.variants[tag].members), ""))
    return None


def _member(shape: Shape, value: Data, key: str) -> Member:
    if isinstance(shape, SubItem) and (tag := shape.tag_of(value)):
        return shape.variants[tag].members.get(key, Member(Shape()))
    return Member(Shape())


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list | dict):
        return yaml.safe_dump(value, sort_keys=False, allow_unicode=True).rstrip() if value else ""
    return "" if value is MISSING or value is None else str(value)

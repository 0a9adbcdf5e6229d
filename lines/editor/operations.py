"""The changes to a draft's shape that the canvas and the list ask for."""

from copy import deepcopy
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from collectorweb.errors import Refused
from lines.components.document import Data
from lines.editor.drafts import published_ids
from lines.editor.palette import palette
from lines.editor.structure import (
    component_in,
    is_secondary,
    is_source,
    references,
    source_behind,
    takes_secondary,
    transition_in,
    upstream,
)
from lines.engine.declaration import Position
from lines.engine.definition import Carries
from lines.models import Line

_STEM_CHARACTERS = 60


class Operation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    positions: dict[str, Position] = {}
    """Where components now stand."""

    def apply(self, line: Line, document: Data) -> Data:
        for name, position in self.positions.items():
            component_in(document, name)["position"] = position.to_data()
        self.change(line, document)
        return document

    def change(self, line: Line, document: Data) -> None:
        """Changes the document in place."""


class Move(Operation):
    do: Literal["move"]


class Add(Operation):
    do: Literal["add"]
    entry: str
    position: Position | None = None
    after: str = ""
    """A component from which a transition leads to the new one."""
    carries: Carries = Carries.ALL

    def change(self, line: Line, document: Data) -> None:
        component = _append(line, document, _entry(line, self.entry), self.position)
        if is_source(document, component) and not document.get("start"):
            document["start"] = component["id"]
        if self.after:
            _connect(document, self.after, component["id"], self.carries)


class Insert(Operation):
    """Adds a component in the middle of a transition, which keeps its number and condition."""

    do: Literal["insert"]
    entry: str
    position: Position | None = None
    index: int

    def change(self, line: Line, document: Data) -> None:
        transition = transition_in(document, self.index)
        component = _append(line, document, _entry(line, self.entry), self.position)
        if is_source(document, component):
            raise Refused("Nothing can enter a source, so it cannot go in the middle of a transition.")
        if is_secondary(document, transition):
            component_in(document, transition["to"])["secondary"] = component["id"]
        document["transitions"].append({"from": component["id"], "to": transition["to"]})
        transition["to"] = component["id"]


class Duplicate(Operation):
    do: Literal["duplicate"]
    id: str
    position: Position | None = None

    def change(self, line: Line, document: Data) -> None:
        _append(line, document, component_in(document, self.id), self.position).pop("secondary", None)


class Remove(Operation):
    do: Literal["remove"]
    id: str

    def change(self, line: Line, document: Data) -> None:
        document["components"].remove(component_in(document, self.id))
        document["transitions"] = [
            item for item in document["transitions"] if self.id not in (item["from"], item["to"])
        ]
        for owner, key in references(document):
            if owner.get(key) == self.id:
                del owner[key]


class Mark(Operation):
    """Makes a component the starting or the ending point. With no id, the line has no ending point."""

    do: Literal["mark"]
    point: Literal["start", "end"]
    id: str = ""

    def change(self, line: Line, document: Data) -> None:
        if self.point == "start" and not is_source(document, component_in(document, self.id)):
            raise Refused(f'"{self.id}" is not a source, and a line starts at one.')
        document.pop(self.point, None)
        if self.id:
            document[self.point] = component_in(document, self.id)["id"]


class Connect(Operation):
    do: Literal["connect"]
    origin: str = Field(alias="from")
    to: str
    carries: Carries = Carries.ALL

    def change(self, line: Line, document: Data) -> None:
        _connect(document, self.origin, self.to, self.carries)


class Disconnect(Operation):
    do: Literal["disconnect"]
    index: int

    def change(self, line: Line, document: Data) -> None:
        transition = transition_in(document, self.index)
        if is_secondary(document, transition):
            del component_in(document, transition["to"])["secondary"]
        del document["transitions"][self.index]


class Swap(Operation):
    """Exchanges the numbers of two transitions that leave one component."""

    do: Literal["swap"]
    index: int
    other: int

    def change(self, line: Line, document: Data) -> None:
        one, other = transition_in(document, self.index), transition_in(document, self.other)
        if one["from"] != other["from"]:
            raise Refused("Only the transitions that leave one component have an order.")
        document["transitions"][self.index], document["transitions"][self.other] = other, one


class Restore(Operation):
    """Puts back a document that the page had before, which is how it undoes and redoes."""

    do: Literal["restore"]
    document: dict[str, Any]

    def apply(self, line: Line, document: Data) -> Data:
        return {"transitions": [], **self.document, "id": line.id}


OPERATIONS: TypeAdapter[Operation] = TypeAdapter(
    Annotated[
        Move | Add | Insert | Duplicate | Remove | Mark | Connect | Disconnect | Swap | Restore,
        Field(discriminator="do"),
    ]
)


def _entry(line: Line, key: str) -> Data:
    entry = next((entry for entry in palette(line) if entry.key == key), None)
    if entry is None:
        raise Refused("This is no longer in the palette. Reload the page.")
    return entry.settings


def _append(line: Line, document: Data, settings: Data, position: Position | None) -> Data:
    # A new component must not fall heir to the base of a published one.
    taken = {item["id"] for item in document["components"]} | published_ids(line)
    stem = settings["id"][:_STEM_CHARACTERS]
    numbered = (f"{stem.rstrip('0123456789')}{number}" for number in count(2))
    component = deepcopy(settings) | {
        "id": next(name for name in numbered if name not in taken) if stem in taken else stem
    }
    component.pop("position", None)
    if position:
        component["position"] = position.to_data()
    document["components"].append(component)
    return component


def _connect(document: Data, origin: str, to: str, carries: Carries) -> None:
    component_in(document, origin)
    target = component_in(document, to)
    transition = {"from": origin, "to": to} | ({} if carries is Carries.ALL else {"carries": carries.value})
    if is_source(document, target):
        raise Refused(f'"{to}" is a source, so nothing can enter it.')
    if to in upstream(document, origin):
        raise Refused(f'Records would go round in a circle, from "{origin}" to "{to}" and back.')
    if transition in document["transitions"]:
        raise Refused(f'A transition already leads from "{origin}" to "{to}".')
    document["transitions"].append(transition)
    looked_up = source_behind(document, origin) not in ("", document.get("start"))
    if looked_up and takes_secondary(target) and not target.get("secondary"):
        target["secondary"] = origin

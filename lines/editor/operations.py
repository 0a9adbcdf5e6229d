"""The changes to a draft's shape that the canvas and the list ask for."""

from copy import deepcopy
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, TypeAdapter

from collectorweb.declarations.base import Declaration
from collectorweb.errors import Refused
from lines.components.document import Data
from lines.editor.clipboard.pasting import paste
from lines.editor.drafts import published_ids
from lines.editor.palette import palette
from lines.editor.structure import (
    component_in,
    free_id,
    is_secondary,
    is_source,
    new_note_id,
    note_in,
    references,
    source_behind,
    takes_secondary,
    transition_in,
    upstream,
)
from lines.engine.declaration import Position
from lines.engine.definition import Carries, Size
from lines.models import Line


class Frame(Declaration):
    position: Position
    """The note's top left corner."""
    size: Size | None = None
    """If it changes."""


class Operation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    positions: dict[str, Position] = {}
    """Where components now stand."""
    frames: dict[str, Frame] = {}
    """Where notes now stand, and their sizes."""
    _remarks: list[str] = PrivateAttr(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """What its author should know of how it was applied."""
        return self._remarks

    def apply(self, line: Line, document: Data) -> Data:
        for name, position in self.positions.items():
            component_in(document, name)["position"] = position.to_data()
        for name, frame in self.frames.items():
            note_in(document, name).update(frame.to_data())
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


class RemoveSeveral(Operation):
    do: Literal["remove_several"]
    components: list[str]
    notes: list[str]

    def change(self, line: Line, document: Data) -> None:
        for name in self.components:
            Remove(do="remove", id=name).change(line, document)
        for name in self.notes:
            note = note_in(document, name)
            document["notes"].remove(note)
        if not document.get("notes"):
            document.pop("notes", None)


class AddNote(Operation):
    do: Literal["note"]
    position: Position

    def change(self, line: Line, document: Data) -> None:
        document.setdefault("notes", []).append({"id": new_note_id(), "position": self.position.to_data()})


class Paste(Operation):
    do: Literal["paste"]
    text: str
    position: Position
    """For the top left corner of what is pasted, which goes lower if something stands there."""

    def change(self, line: Line, document: Data) -> None:
        self._remarks += paste(line, document, self.text, self.position)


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
        Move
        | Add
        | Insert
        | Duplicate
        | Remove
        | RemoveSeveral
        | AddNote
        | Paste
        | Mark
        | Connect
        | Disconnect
        | Swap
        | Restore,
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
    component = deepcopy(settings) | {"id": free_id(settings["id"], taken)}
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

"""Adds to a draft what was copied from a canvas, or written as YAML: a line, a list of components, or one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from collectorweb.declarations.base import plain
from collectorweb.declarations.fields import Identifier
from collectorweb.declarations.wording import counted, explain, listed
from collectorweb.errors import Refused
from lines.components import REGISTRY
from lines.components.document import Data, LineFile, component_of
from lines.editor.clipboard.scripts import declarations
from lines.editor.drafts import published_ids
from lines.editor.structure import free_id, is_source, new_note_id, references
from lines.engine.declaration import Position
from lines.engine.definition import MAX_COMPONENTS, MAX_NOTES, MAX_TRANSITIONS, Note, Transition
from lines.engine.errors import InvalidLine, Problem
from lines.models import Line

_BOX_WIDTH, _BOX_HEIGHT, _ROW = 160, 56, 80
_MOST_ROWS_DOWN = 100
_A_LIST = re.compile(r"(?:\s*#.*\n)*\s*-\s")


class _Component(BaseModel):
    """The rest of its settings may be unfinished, as in any draft."""

    model_config = ConfigDict(extra="allow")

    id: Identifier
    type: str
    name: str = ""
    position: Position | None = None


class _Pasted(BaseModel):
    id: str = ""
    """The line that it was copied from."""
    variables: dict[str, str] = {}
    script: str = ""
    start: str = ""
    end: str = ""
    components: list[_Component] = Field([], max_length=MAX_COMPONENTS)
    transitions: list[Transition] = Field([], max_length=MAX_TRANSITIONS)
    notes: list[Note] = Field([], max_length=MAX_NOTES)


def paste(line: Line, document: Data, text: str, corner: Position) -> list[str]:
    """Changes the document in place, and gives what its author should know. Raises `Refused`."""
    pasted = _read(text)
    part = _renamed(pasted, line, document)
    notes = [note.to_data() | {"id": new_note_id()} for note in pasted.notes]
    _place(part["components"], notes, corner, document["components"])
    if not document["components"] and part.get("end"):
        document["end"] = part["end"]
    sources = [item["id"] for item in part["components"] if is_source(part, item)]
    if sources and not document.get("start"):
        document["start"] = part["start"] if part.get("start") in sources else sources[0]
    document["components"] += part["components"]
    document["transitions"] += part["transitions"]
    if notes:
        document["notes"] = [*document.get("notes", ()), *notes]
    remarks = [*_add_variables(document, pasted.variables), *_add_to_script(document, pasted.script)]
    if lost := len(pasted.transitions) - len(part["transitions"]):
        remarks.append(f"Left out {counted(lost, 'transition')} to or from components that were not pasted.")
    return remarks


def _read(text: str) -> _Pasted:
    text = dedent(text.replace("\r\n", "\n"))
    heading = "components:\n" if _A_LIST.match(text) else ""
    try:
        data = LineFile.parse(f"{heading}{text}".encode(errors="replace")).data
    except InvalidLine as error:
        [problem] = error.problems
        if problem.line_number is None and "limit" not in problem.message:
            raise _no_components() from None
        number = problem.line_number and problem.line_number - bool(heading)
        raise _refusal(replace(problem, line_number=number)) from None
    data = {"components": [data]} if "type" in data else {key: value for key, value in data.items() if value}
    try:
        pasted = _Pasted.model_validate(data)
    except ValidationError as error:
        raise _refusal(*(Problem(message, path) for path, message in explain(error, _Pasted))) from None
    if not pasted.components and not pasted.notes:
        raise _no_components()
    return pasted


def _refusal(*problems: Problem) -> Refused:
    return Refused("\n".join(["Nothing was pasted.", *map(str, problems[:3])]))


def _no_components() -> Refused:
    return Refused("Nothing was pasted: this text has no components. Copy some from a canvas or from a line file.")


def _renamed(pasted: _Pasted, line: Line, document: Data) -> Data:
    """The pasted components and their transitions, under ids that are free."""
    taken = {item["id"] for item in document["components"]}
    # A published component that is cut and pasted back keeps its base. No other may fall heir to it.
    taken |= set() if pasted.id == line.id else published_ids(line)
    wanted, reserved = {item.id for item in pasted.components}, published_ids(line)
    ids: dict[str, str] = {}
    for item in pasted.components:
        if item.id in ids:
            raise _refusal(Problem("Two components have this id. Give each its own.", component=item.id))
        ids[item.id] = free_id(item.id, taken | wanted | reserved) if item.id in taken else item.id
        taken.add(ids[item.id])
    part = {
        "start": pasted.start,
        "end": pasted.end,
        "components": [_settings(item) | {"id": ids[item.id]} for item in pasted.components],
        "transitions": [item.to_data() for item in pasted.transitions if item.origin in ids and item.to in ids],
    }
    for owner, key in references(part):
        if isinstance(owner.get(key), str) and owner[key] in ids:
            owner[key] = ids[owner[key]]
        else:
            owner.pop(key, None)
    return part


def _settings(component: _Component) -> Data:
    data = component.model_dump(exclude_defaults=True)
    try:
        return {"id": component.id, "type": component.type, **component_of(data).to_data()}
    except InvalidLine as error:
        if component.type not in REGISTRY:
            raise _refusal(*error.problems) from None
    return data


def _place(components: list[Data], notes: list[Data], corner: Position, others: list[Data]) -> None:
    """Keeps their arrangement. The canvas lays out the components that have none."""
    for note in notes:
        note.setdefault("position", {"x": 0, "y": 0})
    places = [item["position"] for item in components + notes if "position" in item]
    if not places:
        return
    right = corner.x - min(place["x"] for place in places)
    down = corner.y - min(place["y"] for place in places)
    boxes = [(item["position"]["x"] + right, item["position"]["y"]) for item in components if "position" in item]
    standing = [Position.model_validate(item["position"]) for item in others if item.get("position")]
    gaps = [other.y - y for x, y in boxes for other in standing if abs(other.x - x) < _BOX_WIDTH]
    for _ in range(_MOST_ROWS_DOWN):
        if all(abs(gap - down) >= _BOX_HEIGHT for gap in gaps):
            break
        down += _ROW
    for place in places:
        place.update(x=plain(place["x"] + right), y=plain(place["y"] + down))


def _add_variables(document: Data, variables: dict[str, str]) -> Iterator[str]:
    own = document.get("variables", {})
    if not isinstance(own, dict):
        yield from ["No variable was added. Mend this line's variables first."] if variables else []
        return
    if new := [name for name in variables if name not in own]:
        document["variables"] = own | {name: variables[name] for name in new}
        yield f"Added to the line's variables: {listed(new)}."
    if other := [name for name in variables if own.get(name, variables[name]) != variables[name]]:
        yield f"This line keeps its own value of {listed(other)}, which differs."


def _add_to_script(document: Data, script: str) -> Iterator[str]:
    own = document.get("script", "")
    if script.strip() and not own.strip():
        document["script"] = script
    known = {name: each.code for each in declarations(own) for name in each.names}
    pasted = declarations(script)
    new = [each for each in pasted if each.names.isdisjoint(known)]
    if new and own.strip():
        document["script"] = "\n".join([own.rstrip("\n"), *(each.code for each in new), ""])
    if new:
        yield f"Added to the line's script: {listed([name for each in new for name in sorted(each.names)])}."
    if other := [name for each in pasted for name in sorted(each.names) if known.get(name, each.code) != each.code]:
        yield f"This line's script keeps its own {listed(other)}, which differs."

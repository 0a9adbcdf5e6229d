"""Stores a draft, which may be incomplete, together with what others have changed meanwhile."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field, Json, ValidationError

from collectorweb.declarations.fields import Identifier
from collectorweb.errors import Explained, Refused
from lines.components import REGISTRY
from lines.components.document import MAX_DOCUMENT_BYTES, Data
from lines.editor.merge.documents import merge
from lines.editor.merge.settings import Answer, Clash
from lines.engine.declaration import Position
from lines.engine.definition import MAX_COMPONENTS, MAX_NOTES, MAX_TRANSITIONS, Size
from lines.models import Line

_MOST_LEVELS = 20
_JSON_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")


class Conflict(Explained):
    """The draft is no longer the version that a change was made to."""

    def __init__(self, line: Line) -> None:
        super().__init__(f"{_last_editor(line)} changed this line while you had it open.")
        self.version = line.version


class Undecided(Explained):
    """Someone else has changed the same settings."""

    def __init__(self, line: Line, clashes: list[Clash]) -> None:
        self.editor, self.clashes = _last_editor(line), clashes
        super().__init__(f"{self.editor} changed the same settings while you had this line open.")


class Seen(BaseModel):
    """The draft that a page made its change to."""

    version: int
    base: Json[Data] | None = None
    """The draft itself, which a page sends once it knows that this is no longer the stored one."""
    answers: Json[dict[str, Answer]] = {}
    """By the key of each clash."""


@dataclass(frozen=True)
class Merge:
    editor: str
    theirs: Data
    mine: Data
    subjects: dict[str, str]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Component(_Part):
    id: Identifier
    type: str
    name: str = ""
    position: Position | None = None


class _Transition(_Part):
    origin: str = Field(alias="from")
    to: str
    carries: str = ""
    condition: str = ""
    label: str = ""


class _Note(_Part):
    id: Identifier
    text: str = ""
    colour: str = ""
    position: Position | None = None
    size: Size | None = None


class _Draft(_Part):
    """The least that the editor needs of a document to show it."""

    format: Literal[1]
    name: str = ""
    script: str = ""
    start: str = ""
    end: str = ""
    components: list[_Component]
    transitions: Annotated[list[_Transition], Field(default=[])]
    notes: Annotated[list[_Note], Field(default=[], max_length=MAX_NOTES)]


def require_version(line: Line, version: int) -> None:
    """Inside a transaction: holds the line at this version until its end."""
    line.lock()
    if line.version != version:
        raise Conflict(line)


@transaction.atomic
def change_draft(line: Line, seen: int | Seen, editor: User, change: Callable[[Data], Data]) -> Merge | None:
    """Makes a change to the version that the editor saw. Given that draft too, it merges in what others stored since.

    Raises `Conflict`, `Undecided` or `Refused`. A change that changes nothing makes no new version.
    """
    seen = Seen(version=seen) if isinstance(seen, int) else seen
    if seen.base is None:
        require_version(line, seen.version)
    else:
        line.lock()
    if line.archived:
        raise Refused("This line is archived. Restore it on its page before you change it.")
    stored, outcome = line.draft(), None
    base = stored if seen.base is None else {"transitions": [], **seen.base, "id": line.id}
    types = {item["type"] for item in stored["components"]}
    if base is not stored:
        require_storable(base, types)
    after = change(deepcopy(base))
    require_storable(after, types)
    if base is not stored:
        merged = merge(base, after, stored, seen.answers, published_ids(line))
        if merged.clashes:
            raise Undecided(line, merged.clashes)
        outcome, after = Merge(_last_editor(line), stored, after, merged.subjects), merged.document
        require_storable(after, types)
    if after != stored or _order_of(after) != _order_of(stored):
        line.replace_draft(after, editor)
    return outcome


def published_ids(line: Line) -> set[str]:
    """Bases and reports are kept under these ids, so the editor never changes one."""
    return {item["id"] for item in line.published.document["components"]} if line.published else set()


def _last_editor(line: Line) -> str:
    return str(line.edited_by or "An import")


def _order_of(document: Data) -> list[Any]:
    """Equal dictionaries may differ in their order, which for names and values is something that people edit."""
    owners = [document, *document["components"]]
    return [list(value) for owner in owners for _, value in sorted(owner.items()) if isinstance(value, dict)]


def _too_deep(document: Data) -> bool:
    """Copying or writing such a document would run out of stack."""
    level: list[Any] = [document]
    for _ in range(_MOST_LEVELS):
        inner = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    return bool(level)


def require_storable(document: Data, earlier_types: set[str]) -> None:
    """A type that the draft had already stays, though its plug-in may be gone."""
    if _too_deep(document):
        raise Refused("This is not the draft of a line. Reload the page.")
    try:
        draft = _Draft.model_validate(document)
        text = json.dumps(document, ensure_ascii=False, allow_nan=False)
        size = len(text.encode())
    except (ValidationError, ValueError):
        raise Refused("This is not the draft of a line. Reload the page.") from None
    ids = {component.id for component in draft.components}
    ends = {name for transition in draft.transitions for name in (transition.origin, transition.to)}
    if (
        len(ids) < len(draft.components)
        or len({note.id for note in draft.notes}) < len(draft.notes)
        or ends - ids
        or any(item.type not in REGISTRY and item.type not in earlier_types for item in draft.components)
    ):
        raise Refused("The components and transitions of this draft do not fit together. Reload the page.")
    if len(ids) > MAX_COMPONENTS or len(draft.transitions) > MAX_TRANSITIONS:
        limits = f"{MAX_COMPONENTS} components and {MAX_TRANSITIONS:,} transitions"
        raise Refused(f"A line has at most {limits}. Move a part to another line, and call that.")
    if size > MAX_DOCUMENT_BYTES:
        raise Refused(f"The line would be over the limit of {MAX_DOCUMENT_BYTES >> 20} MB. Shorten its script.")
    if _JSON_NUL.search(text):
        raise Refused("A setting holds U+0000, which is not a character of text. Remove it.")

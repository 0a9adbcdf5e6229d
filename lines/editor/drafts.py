"""Stores a draft, which may be incomplete, unless someone else has changed it meanwhile."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from typing import Annotated, Any, Literal

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from collectorweb.declarations.fields import Identifier
from collectorweb.errors import Explained, Refused
from lines.components import REGISTRY
from lines.components.document import MAX_DOCUMENT_BYTES, Data
from lines.engine.declaration import Position
from lines.engine.definition import MAX_COMPONENTS, MAX_TRANSITIONS
from lines.models import Line

_JSON_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")


class Conflict(Explained):
    """The draft is no longer the version that a change was made to."""

    def __init__(self, line: Line) -> None:
        super().__init__(f"{line.edited_by or 'An import'} changed this line while you had it open.")
        self.version = line.version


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


class _Draft(_Part):
    """The least that the editor needs of a document to show it."""

    format: Literal[1]
    name: str = ""
    script: str = ""
    start: str = ""
    end: str = ""
    components: list[_Component]
    transitions: Annotated[list[_Transition], Field(default=[])]


def require_version(line: Line, version: int) -> None:
    """Inside a transaction: holds the line at this version until its end."""
    line.lock()
    if line.version != version:
        raise Conflict(line)


@transaction.atomic
def change_draft(line: Line, version: int, editor: User, change: Callable[[Data], Data]) -> None:
    """Raises `Conflict` or `Refused`. A change that changes nothing makes no new version."""
    require_version(line, version)
    if line.archived:
        raise Refused("This line is archived. Restore it on its page before you change it.")
    before = line.draft()
    after = change(deepcopy(before))
    _require_storable(after, {item["type"] for item in before["components"]})
    if after != before or _order_of(after) != _order_of(before):
        line.replace_draft(after, editor)


def published_ids(line: Line) -> set[str]:
    """Bases and reports are kept under these ids, so the editor never changes one."""
    return {item["id"] for item in line.published.document["components"]} if line.published else set()


def _order_of(document: Data) -> list[Any]:
    """Equal dictionaries may differ in their order, which for names and values is something that people edit."""
    owners = [document, *document["components"]]
    return [list(value) for owner in owners for _, value in sorted(owner.items()) if isinstance(value, dict)]


def _require_storable(document: Data, earlier_types: set[str]) -> None:
    """A type that the draft had already stays, though its plug-in may be gone."""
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

"""A draft as the canvas and the list show it."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.template.loader import render_to_string

from lines.components import component_type
from lines.components.document import Data
from lines.editor.structure import is_secondary
from lines.engine.definition import Carries
from lines.models import Line
from lines.runs.publishing import has_unpublished_changes

CARRIES: dict[str, tuple[str, str]] = {
    Carries.NEW: ("New", "plus-circle-fill"),
    Carries.CHANGED: ("Changed", "pencil-fill"),
    Carries.NEW_OR_CHANGED: ("New or changed", "asterisk"),
    Carries.DELETED: ("Deleted", "dash-circle-fill"),
    Carries.UNCHANGED: ("Unchanged", "check-circle"),
    Carries.ALL: ("All incoming", "chevron-double-right"),
    Carries.UNMATCHED: ("Unmatched secondary", "question-circle-fill"),
}
"""The words and the icon for what a transition carries."""


@transaction.atomic
def state_of(line: Line) -> Data:
    """All that the page knows of a line."""
    line.lock()
    document = line.draft()
    outline = {
        "components": [_component(document, item) for item in document["components"]],
        "transitions": list(_transitions(document)),
        "notes": [_note(item) for item in document.get("notes", ())],
    }
    return {
        **outline,
        "version": line.version,
        "document": document,
        "name": str(line),
        "published": line.published.number if line.published else None,
        "unpublished": _differs_from_published(line, document),
        "list": render_to_string("editor/list.html", outline),
    }


def _differs_from_published(line: Line, document: Data) -> bool:
    """Most edits can be told from the shape alone, which takes far less time than to read every setting."""
    if line.published and _shape(published := {"transitions": [], **line.published.document}) == _shape(document):
        return published != document and has_unpublished_changes(line)
    return True


def _shape(document: Data) -> list[tuple[str, str]]:
    components = [(item["id"], item.get("name", "")) for item in document["components"]]
    return components + [(item["from"], item["to"]) for item in document["transitions"]]


def _component(document: Data, component: Data) -> Data:
    model = component_type(component["type"])
    return {
        "subject": f"component:{component['id']}",
        "id": component["id"],
        "title": component.get("name") or component["id"],
        "kind": model.title_for(component),
        "family": model.family,
        "icon": model.icon,
        "position": component.get("position"),
        "start": component["id"] == document.get("start"),
        "end": component["id"] == document.get("end"),
        "compares": model.keeps_base,
        "canCarry": list(model.can_carry()),
        "readsFile": model.reads_files,
    }


def _note(note: Data) -> Data:
    return {
        "subject": f"note:{note['id']}",
        "note": note["id"],
        "title": "Note",
        "kind": "",
        "icon": "sticky",
        "text": note.get("text", ""),
        "colour": note.get("colour", "yellow"),
        "position": note.get("position"),
        "size": note.get("size"),
    }


def _transitions(document: Data) -> Iterator[Data]:
    numbers: Counter[str] = Counter()
    comparing = {item["id"] for item in document["components"] if component_type(item["type"]).keeps_base}
    for index, transition in enumerate(document["transitions"]):
        numbers[transition["from"]] += 1
        carries = transition.get("carries", Carries.ALL)
        if carries == Carries.ALL and transition["from"] not in comparing:
            carries = ""
        words, icon = CARRIES.get(carries, ("", ""))
        yield {
            "subject": f"transition:{index}",
            "index": index,
            "from": transition["from"],
            "to": transition["to"],
            "number": numbers[transition["from"]],
            "label": transition.get("label", ""),
            "condition": transition.get("condition", ""),
            "carries": carries,
            "carriesWords": words,
            "carriesIcon": icon,
            "secondary": is_secondary(document, transition),
        }

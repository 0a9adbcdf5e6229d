"""Some components and notes as a small line file."""

from collections.abc import Collection, Iterator
from copy import deepcopy

from lines.components.document import Data, to_yaml
from lines.editor.clipboard.scripts import used_by, words_in
from lines.editor.structure import component_in, note_in, references
from lines.engine.declaration import Position


def copied(document: Data, places: dict[str, Position], notes: Collection[str]) -> str:
    """With the transitions between the components, and the functions and variables that they name.

    `places` has each component to copy, with where it is shown.
    """
    components = [component_in(document, name) | {"position": place.to_data()} for name, place in places.items()]
    transitions = [item for item in document["transitions"] if item["from"] in places and item["to"] in places]
    points = {point: document.get(point) for point in ("start", "end")}
    part = deepcopy(points | {"components": components, "transitions": transitions})
    for owner, key in references(part):
        if key in owner and not (isinstance(owner[key], str) and owner[key] in places):
            del owner[key]
    code = "\n".join(_texts([_settings_of(item) for item in components] + [_settings_of(way) for way in transitions]))
    script = used_by(code, document.get("script", ""))
    variables, named = document.get("variables"), f"{code}\n{script}"
    words = words_in(named)
    used = {
        name: value
        for name, value in (variables.items() if isinstance(variables, dict) else ())
        if "config" in words and name in named and words_in(name) <= words
    }
    whole = {"format": 1, "id": document["id"], "variables": used, "script": script, **part}
    whole["notes"] = [note_in(document, name) for name in notes]
    return to_yaml({key: value for key, value in whole.items() if value})


def _settings_of(item: Data) -> Data:
    """Those that may hold code."""
    plain = ("id", "type", "name", "description", "from", "to", "label")
    return {key: value for key, value in item.items() if key not in plain}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)

"""What can be added to a line: every type, and the packaged lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from collectorweb.bounding.sights import seeing_from
from lines.components import REGISTRY, component_type
from lines.components.document import Data
from lines.models import Line


@dataclass(frozen=True)
class Entry:
    key: str
    group: str
    title: str
    summary: str
    settings: Data
    """The new component's, with the stem of its id."""

    @property
    def family(self) -> str:
        return component_type(self.settings["type"]).family

    @property
    def icon(self) -> str:
        return component_type(self.settings["type"]).icon


def palette(line: Line) -> list[Entry]:
    entries = [entry for name in REGISTRY for entry in _entries_of(name)]
    order = list(dict.fromkeys(entry.group for entry in entries))
    with seeing_from(line.team_id):
        packaged = Line.objects.filter(packaged__isnull=False, archived=False).exclude(pk=line.pk)
    return [
        *sorted(entries, key=lambda entry: order.index(entry.group)),
        *map(_entry_for_packaged_line, packaged.select_related("packaged")),
    ]


def _entries_of(name: str) -> Iterator[Entry]:
    model = component_type(name)
    summary = " ".join(model.summary().partition("\n\n")[0].replace("`", "").split())
    for preset in model.presets():
        settings = {"id": preset.id, "type": name, **preset.settings}
        yield Entry(f"{name}:{preset.id}", model.palette_group, model.title_for(settings), summary, settings)
    if not model.presets():
        yield Entry(name, model.palette_group, model.title(), summary, {"id": _stem(name), "type": name})


def _stem(type_name: str) -> str:
    stem = type_name.removesuffix("_source")
    return type_name if stem in REGISTRY else stem


def _entry_for_packaged_line(line: Line) -> Entry:
    assert line.packaged
    document = line.packaged.document
    start = next(item for item in document["components"] if item["id"] == document["start"])
    emits = document.get("end") and not component_type(start["type"]).takes_input
    title = document.get("name") or line.id
    settings = {
        "id": line.id,
        "type": "line_source" if emits else "line_call",
        "name": title,
        "line": line.id,
        "revision": line.packaged.hash,
    }
    if variables := document.get("variables"):
        # A default is plain text, and here it becomes a macro.
        settings["variables"] = {name: text.replace("{", "{'{'}") for name, text in variables.items()}
    summary = document.get("description") or f'Runs {line.packaged} of "{line.id}".'
    return Entry(f"line:{line.id}", "Packaged lines", title, summary, settings)

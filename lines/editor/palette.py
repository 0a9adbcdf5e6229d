"""What can be added to a line: every type, each concept of the ledger, and the packaged lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from lines.components import REGISTRY, component_type
from lines.components.document import Data
from lines.ledger.concepts import Concept
from lines.models import Line

_GROUPS = {"source": "Sources", "filter": "Filters", "target": "Targets"}
_FAMILY_ICONS = {"source": "box-arrow-in-right", "filter": "gear", "target": "box-arrow-right"}
_ICONS = {
    "csv_source": "filetype-csv",
    "excel_source": "file-earmark-spreadsheet",
    "ldif_source": "diagram-2",
    "xml_source": "filetype-xml",
    "json_source": "filetype-json",
    "fixed_width_source": "layout-three-columns",
    "connection_source": "database",
    "script_source": "braces",
    "line_source": "box-seam",
    "ledger_source": "journal-text",
    "data_filter": "plus-slash-minus",
    "update": "pencil-square",
    "join": "intersect",
    "validation": "shield-check",
    "enumeration": "list-ol",
    "group": "collection",
    "route": "signpost-split",
    "script": "braces",
    "line_call": "box-seam",
    "file_target": "file-earmark-arrow-down",
    "connection_target": "database-down",
    "notify_target": "bell",
    "ledger_target": "journal-plus",
}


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
        return icon_of(self.settings["type"])


def icon_of(type_name: str) -> str:
    """The name of a Bootstrap icon."""
    return _ICONS.get(type_name) or _FAMILY_ICONS[component_type(type_name).family]


def palette(line: Line) -> list[Entry]:
    entries = [entry for name in REGISTRY for entry in _entries_of(name)]
    order = [*_GROUPS.values(), "Ledger"]
    packaged = Line.objects.filter(packaged__isnull=False, archived=False).exclude(pk=line.pk)
    return [
        *sorted(entries, key=lambda entry: order.index(entry.group)),
        *map(_packaged, packaged.select_related("packaged")),
    ]


def _entries_of(name: str) -> Iterator[Entry]:
    model = component_type(name)
    summary = " ".join(model.summary().partition("\n\n")[0].replace("`", "").split())
    if name == "ledger_target":
        for concept in Concept:
            preset = {"concept": concept.value, "fields": dict.fromkeys(concept.fields, "")}
            settings = {"id": concept.value, "type": name, **preset}
            yield Entry(f"{name}:{concept}", "Ledger", f"{concept.capitalize()} target", summary, settings)
    else:
        yield Entry(name, _GROUPS[model.family], model.title(), summary, {"id": _stem(name), "type": name})


def _stem(type_name: str) -> str:
    stem = type_name.removesuffix("_source")
    return type_name if stem in REGISTRY else stem


def _packaged(line: Line) -> Entry:
    assert line.packaged
    document = line.packaged.document
    start = next(item for item in document["components"] if item["id"] == document["start"])
    emits = document.get("end") and start["type"] != "input_source"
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

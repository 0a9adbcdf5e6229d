"""Which lines and deliveries use each connection, destination and line."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import QuerySet

from collectorweb.declarations.base import kind_of
from collectorweb.declarations.fields import Kind
from collectorweb.dependants import Use
from lines.components import component_type
from lines.engine.declaration import Component as ComponentType
from lines.models import Component, Delivery, Line, Revision

Settings = dict[str, Any]

_NAMING_KINDS = (Kind.CONNECTION, Kind.DESTINATION, Kind.LINE)


def things_named(settings: Settings) -> Iterator[tuple[Kind, str]]:
    """The connections, destinations and lines that a component's settings name. They may be incomplete."""
    for setting, kind in _naming_settings(component_type(settings["type"])).items():
        if (name := settings.get(setting)) and isinstance(name, str):
            yield kind, name


@cache
def _naming_settings(declared: type[ComponentType]) -> dict[str, Kind]:
    if declared.family == "missing":
        return {"connection": Kind.CONNECTION}
    kinds = {field.alias or name: kind_of(field) for name, field in declared.model_fields.items()}
    return {name: kind for name, kind in kinds.items() if kind in _NAMING_KINDS}


def waiting_deliveries() -> QuerySet[Delivery]:
    ended = [Delivery.Status.DELIVERED, Delivery.Status.DISCARDED]
    return Delivery.objects.exclude(status__in=ended).select_related("run")


def uses() -> list[Use]:
    """Those of drafts, of every revision that can still run, and of deliveries that have yet to go."""
    lines = Line.objects.select_related("published", "packaged").in_bulk()
    states: dict[tuple[Kind, str, str, str], tuple[str, str]] = {}
    for line_id, state, settings in _components(lines):
        for kind, name in things_named(settings):
            spelling = name.lower() if kind is Kind.CONNECTION else name
            states.setdefault((kind, spelling, line_id, _what_it_does(kind, settings)), (name, state))
    found = [
        Use(kind, name, str(lines[line_id]), lines[line_id].get_absolute_url(), f"{what} ({state})")
        for (kind, _, line_id, what), (name, state) in states.items()
    ]
    for delivery in waiting_deliveries():
        run, how = delivery.run, f"has yet to deliver {delivery}"
        for kind, detail in ((Kind.CONNECTION, "connection"), (Kind.DESTINATION, "destination")):
            if name := delivery.details.get(detail, ""):
                found.append(Use(kind, name, f"Run {run.pk}", run.get_absolute_url(), how))
    return found


def _what_it_does(kind: Kind, settings: Settings) -> str:
    if kind is not Kind.CONNECTION:
        return "calls it" if kind is Kind.LINE else "sends it a message"
    verb = {"target": "writes", "missing": "uses"}.get(component_type(settings["type"]).family, "reads")
    return f"{verb} {settings.get('table') or settings.get('path') or 'it'}"


def _components(lines: dict[str, Line]) -> Iterator[tuple[str, str, Settings]]:
    """Each component's line, where in that line it is, and its settings. Published ones come first."""
    found = [(line.published, "archived" if line.archived else "published") for line in lines.values()]
    found += [(line.packaged, "packaged") for line in lines.values()]
    every = [each for revision, state in found if revision for each in _components_of(revision, state)]
    every += [(item.line_id, "draft", {**item.settings, "type": item.type}) for item in Component.objects.all()]
    seen = set()
    # The list grows as calls lead to older revisions.
    for line_id, state, settings in every:
        yield line_id, state, settings
        pin = str(settings.get("line")), str(settings.get("revision"))
        if settings.get("revision") and pin not in seen:
            seen.add(pin)
            for revision in Revision.objects.filter(line=pin[0], hash=pin[1])[:1]:
                every.extend(_components_of(revision, f'{revision}, which "{line_id}" calls'))


def _components_of(revision: Revision, state: str) -> list[tuple[str, str, Settings]]:
    return [(revision.line_id, state, settings) for settings in revision.document["components"]]

"""Tells the connections app which lines use each connection."""

from collections.abc import Iterator
from typing import Any

from connections.usage import Use
from lines.components import component_type
from lines.models import Component, Delivery, Line, Revision

Settings = dict[str, Any]


def connection_uses() -> list[Use]:
    """Those of drafts, of every revision that can still run, and of deliveries that have yet to go."""
    lines = Line.objects.select_related("published", "packaged").in_bulk()
    states: dict[tuple[str, str, str], str] = {}
    for line_id, state, settings in _components(lines):
        if (connection := settings.get("connection")) and isinstance(connection, str):
            verb = "writes" if component_type(settings["type"]).family == "target" else "reads"
            what = f"{verb} {settings.get('table') or settings.get('path', '')}"
            states.setdefault((connection.lower(), line_id, what), state)
    uses = [
        Use(connection, str(lines[line_id]), lines[line_id].get_absolute_url(), f"{what} ({state})")
        for (connection, line_id, what), state in states.items()
    ]
    ended = [Delivery.Status.DELIVERED, Delivery.Status.DISCARDED]
    for delivery in Delivery.objects.exclude(status__in=ended).select_related("run"):
        if connection := delivery.details.get("connection"):
            run = delivery.run
            uses.append(Use(connection, f"Run {run.pk}", run.get_absolute_url(), f"has yet to deliver {delivery}"))
    return uses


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

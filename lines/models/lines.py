"""A line: the draft being edited, and its immutable revisions."""

import json
from pathlib import Path
from typing import Any

from django.conf import settings as django_settings
from django.db import models, transaction
from django.urls import get_script_prefix

from collectorweb.models import Bounded, Team


class Line(Bounded):
    id = models.CharField(primary_key=True, max_length=100)
    name = models.TextField(blank=True)
    settings = models.JSONField(default=dict)
    """The draft's own settings, without its components and transitions."""
    version = models.PositiveIntegerField(default=0)
    """Rises with each change to the draft."""
    edited_by = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    edited_at = models.DateTimeField(auto_now=True)
    published = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    packaged = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    """The revision that the palette offers as a component."""
    server_variables = models.JSONField(default=dict)
    """This server's own values for the line's variables."""
    archived = models.BooleanField(default=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="lines")
    moved_at = models.DateTimeField(null=True)
    """When it was last given to another team, or what its team sees was narrowed."""

    seen_with = ("team",)
    route_start = "lines/<line_id:line_id>/"

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name or self.id

    def get_absolute_url(self) -> str:
        # A command that publishes a line notes this in the audit log, and `reverse` would import every page for it.
        return f"{get_script_prefix()}lines/{self.id}/"

    @property
    def uploads(self) -> Path:
        return Path(django_settings.COLLECTOR_HOME) / "uploads" / self.id

    def lock(self) -> None:
        """Inside a transaction: waits for others that change this line, and reads it again."""
        self.refresh_from_db(from_queryset=Line.objects.select_for_update(no_key=True))

    def draft(self) -> dict[str, Any]:
        """The draft as a line document, which may be incomplete."""
        components = [{"id": item.name, "type": item.type, **item.settings} for item in self.components.all()]
        transitions = [{"from": item.origin, "to": item.to, **item.settings} for item in self.transitions.all()]
        return {"format": 1, "id": self.id, **self.settings, "components": components, "transitions": transitions}

    @transaction.atomic
    def replace_draft(self, document: dict[str, Any], editor: Any = None) -> None:
        self.lock()
        self.settings = _without(document, "format", "id", "components", "transitions")
        self.name = document.get("name", "")
        self.version += 1
        self.edited_by = editor
        self.save()
        self.components.all().delete()
        self.transitions.all().delete()
        Component.objects.bulk_create(
            Component(line=self, order=order, name=item["id"], type=item["type"], settings=_without(item, "id", "type"))
            for order, item in enumerate(document.get("components", ()))
        )
        Transition.objects.bulk_create(
            Transition(
                line=self, order=order, origin=item["from"], to=item["to"], settings=_without(item, "from", "to")
            )
            for order, item in enumerate(document.get("transitions", ()))
        )


class Component(Bounded):
    line = models.ForeignKey(Line, models.CASCADE, related_name="components")
    order = models.PositiveIntegerField()
    name = models.CharField(max_length=100)
    """Its `id` in the document."""
    type = models.CharField(max_length=50)
    settings = models.JSONField(default=dict)

    seen_with = ("line",)

    class Meta:
        ordering = ["order"]

    def __str__(self) -> str:
        return self.name


class Transition(Bounded):
    line = models.ForeignKey(Line, models.CASCADE, related_name="transitions")
    order = models.PositiveIntegerField()
    origin = models.CharField(max_length=100)
    to = models.CharField(max_length=100)
    settings = models.JSONField(default=dict)

    seen_with = ("line",)

    class Meta:
        ordering = ["order"]

    def __str__(self) -> str:
        return f"{self.origin} → {self.to}"


class Revision(Bounded):
    line = models.ForeignKey(Line, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(null=True)
    """None if it was never published, but only given to a dry run."""
    hash = models.CharField(max_length=64, db_index=True)
    text = models.TextField()
    """The canonical document as JSON. It is text because PostgreSQL would reorder the keys of a JSON column."""
    author = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Runs may use the connections granted to this person. None is the command line, which may use all."""
    created_at = models.DateTimeField(auto_now_add=True)

    seen_with = ("line",)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["line", "number"], name="revision_number_once")]

    def __str__(self) -> str:
        return f"revision {self.number}" if self.number else "an unpublished revision"

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.text))


def _without(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name not in names}

"""Destinations of notifications. Their settings are checked by the forms of their pages."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from pydantic import Field

from collectorweb.declarations.fields import Identifier, LineId
from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.errors import Problem, Refused
from collectorweb.keys import WrongKey
from configuration.documents import FORMAT, Data, Document, Invalid, canonical, validated
from configuration.kinds.base import Kind, Step, rows_named
from configuration.kinds.lines import lines_in_use
from configuration.references import PREFIX
from configuration.schemas import Schema, depending_on
from lines.models import Line
from notifications.forms import FORMS, RecipientsField, SecretField
from notifications.models import Channel, Destination, Topic

_ADDRESS_SETTINGS = ("host", "port", "security", "user")


class DestinationFile(Document, title="Destination"):
    """Where notifications go."""

    name: Identifier
    """Lines refer to the destination by this name."""
    kind: Channel
    """It decides what `settings` holds."""
    own_settings: dict[str, Any] = Field({}, alias="settings")
    """Those of the kind. A secret, such as a webhook's URL, is a reference."""
    topics: list[Topic] = []
    """What it gets a message about. The daily digest is `findings`."""
    lines: list[LineId] | None = None
    """The lines that it hears of. Without this setting, all."""
    open_to_targets: bool = True
    """Whether a line's notification target may send to it."""


class Destinations(Kind):
    key = "destination"
    label = "Destinations"
    noun = "destination"
    folder = "destinations"
    declaration = DestinationFile
    models = ("notifications.Destination",)

    def names(self) -> Iterable[str]:
        return Destination.objects.values_list("name", flat=True)

    def rows(self, name: str) -> QuerySet[Destination]:
        return Destination.objects.filter(name=name)

    def stored(self, name: str) -> Data | None:
        if (destination := self.rows(name).first()) is None:
            return None
        followed = lines_in_use().filter(destinations=destination).values_list("pk", flat=True)
        file = DestinationFile.model_construct(
            format=FORMAT,
            name=name,
            kind=Channel(destination.kind),
            topics=destination.topics,
            lines=None if destination.all_lines else list(followed),
            open_to_targets=destination.open_to_targets,
        )
        return _document(file, destination.settings | self.references(name, self.stored_secrets(name)))

    def read(self, data: Data) -> Data:
        file = validated(DestinationFile, data)
        fields, given = _fields(file.kind), file.own_settings
        self.require_references(file.name, {name: given[name] for name in _secret_names(file.kind) if given.get(name)})
        problems, settings = [], {}
        for name in sorted(given.keys() - fields.keys()):
            hint = did_you_mean(name, fields) or f" The settings here are {listed(fields)}."
            problems.append(Problem(f"There is no such setting.{hint}", ("settings", name)))
        for name, field in fields.items():
            try:
                settings[name] = _cleaned(field, given.get(name, field.initial))
            except forms.ValidationError as error:
                problems.append(Problem(" ".join(error.messages), ("settings", name)))
        if problems:
            raise Invalid(problems)
        return _document(file, settings)

    def schema(self) -> Schema:
        variants = {kind: {"properties": {"settings": _settings_schema(kind)}} for kind in Channel.values}
        return super().schema() | {"allOf": depending_on("kind", variants)}

    def write(self, step: Step) -> None:
        document, destination = step.document, self.rows(step.name).first() or Destination(name=step.name)
        lines = rows_named(Line.objects.all(), "id", document.get("lines", []), "line", "lines")
        if destination.pk and "lines" in document:  # No file speaks of those that are archived or not yet published.
            lines += destination.lines.exclude(pk__in=lines_in_use())
        given = {"name": step.name, "topics": document.get("topics", []), "lines": [line.pk for line in lines]}
        given |= document.get("settings", {}) | step.secrets | {"open_to_targets": "open_to_targets" not in document}
        destination.kind = ""  # So that the form keeps none of the stored secrets.
        form = FORMS[document["kind"]](given, destination if destination.pk else None)
        if not form.is_valid():
            own = form.own_names()
            raise Invalid(
                Problem(" ".join(map(str, messages)), ("settings", name) if name in own else (name,))
                for name, messages in form.errors.items()
            )
        form.instance.all_lines = "lines" not in document
        form.save()

    def remove(self, step: Step) -> None:
        self.rows(step.name).delete()

    def stored_secrets(self, name: str) -> dict[str, str]:
        destination = self.rows(name).first()
        try:
            return destination.opened_secrets() if destination and destination.address else {}
        except WrongKey as error:
            raise Refused(f'The secrets of "{name}" cannot be read. {error} Or enter them again.') from None

    def secret_places(self, document: Data) -> list[str]:
        return [name for name in _secret_names(document["kind"]) if name in document.get("settings", {})]

    def stand_in_secret(self, document: Data, place: str) -> str:
        return f"{'json' if document['kind'] == Channel.APPRISE else 'https'}://missing.invalid/{place}"

    def address(self, document: Data) -> object:
        return document["kind"], [document.get("settings", {}).get(name) for name in _ADDRESS_SETTINGS]


def _fields(kind: str) -> dict[str, forms.Field]:
    return {name: FORMS[kind].base_fields[name] for name in FORMS[kind].own_names()}


def _secret_names(kind: str) -> list[str]:
    return [name for name, field in _fields(kind).items() if isinstance(field, SecretField)]


def _cleaned(field: forms.Field, value: object) -> object:
    items = value if isinstance(value, list) and isinstance(field, RecipientsField) else [value]
    if any(isinstance(item, list | dict) for item in items):
        raise forms.ValidationError("This must be text.")
    return field.clean(value)


def _document(file: DestinationFile, settings: Data) -> Data:
    tidied = {
        "own_settings": {name: settings[name] for name in _fields(file.kind) if settings.get(name)},
        "topics": [topic for topic in Topic if topic in file.topics],
        "lines": None if file.lines is None else sorted(set(file.lines)),
    }
    document = canonical(file.model_copy(update=tidied))
    return {name: tidied["own_settings"] if name == "settings" else value for name, value in document.items()}


def _settings_schema(kind: str) -> Schema:
    fields = _fields(kind)
    return {
        "properties": {name: _field_schema(field) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.required and field.initial is None],
        "additionalProperties": False,
    }


def _field_schema(field: forms.Field) -> Schema:
    about = {"description": ". ".join(str(text) for text in (field.label, field.help_text) if text)}
    if isinstance(field, SecretField):
        return {"description": f"{field.label}, as a reference.", "type": "string", "pattern": f"^{PREFIX}"}
    if isinstance(field, RecipientsField):
        return about | {"type": ["array", "string"], "items": {"type": "string"}}
    if isinstance(field, forms.ChoiceField):
        return about | {"enum": [value for value, _ in field.choices]}  # type: ignore[misc,union-attr]
    return about | {"type": "integer" if isinstance(field, forms.IntegerField) else ["string", "number"]}

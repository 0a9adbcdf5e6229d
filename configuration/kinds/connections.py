"""Connectors and connections, with their bounds, transformations and grants."""

import os
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from django.contrib.auth.models import User
from django.core.validators import RegexValidator
from django.db.models import QuerySet
from pydantic import AfterValidator, Field, StringConstraints, TypeAdapter, ValidationError, field_validator

from collectorweb.declarations.fields import Kind as SettingKind
from collectorweb.declarations.fields import environment_variable
from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.dependants import uses_of
from collectorweb.errors import Refused
from collectorweb.keys import WrongKey
from configuration.documents import FORMAT, Data, Document, Invalid, canonical, invalid, texts_in, validated
from configuration.kinds.base import Kind, Step, users_named
from configuration.schemas import Schema, depending_on, schema_with
from connections.audit import audited, history_of
from connections.exchange.importing import connector_named
from connections.models import (
    LANGUAGES,
    MAX_NAME,
    Connection,
    Connector,
    Deactivation,
    Named,
    connection_identifier,
    connector_identifier,
)
from connections.packages import PACKAGES
from connections.packages.base import Package
from connections.settings.secrets import split_secrets, with_secrets
from connections.settings.sql import password_apart
from connections.transformations.declarations import Transformation

_APPLIED = "applied"
_ADDRESS_SETTINGS = {
    "url",
    "base_url",
    "token_url",
    "endpoint",
    "host",
    "port",
    "host_key",
    "security",
    "ca_certificate",
}
_NOT_SIGNING_IN = ("tables", "operations")


def _checked_by(validator: RegexValidator) -> AfterValidator:
    def check(identifier: str) -> str:
        if not re.match(validator.regex, identifier):
            raise ValueError(validator.message)
        return identifier

    return AfterValidator(check)


_DisplayName = Annotated[str, StringConstraints(max_length=MAX_NAME)]
_ConnectorId = Annotated[str, _checked_by(connector_identifier)]
_ConnectionId = Annotated[str, _checked_by(connection_identifier)]


class ConnectorFile(Document, title="Connector"):
    """A system that one or more connections lead to."""

    id: _ConnectorId
    """Its identifier. Letter case does not tell two apart."""
    name: _DisplayName = ""
    """The name that pages show."""
    other_names: dict[str, _DisplayName] = {}
    """The name in other languages, by their numbers from 2 to 16."""

    @field_validator("other_names")
    @classmethod
    def _are_languages(cls, names: dict[str, str]) -> dict[str, str]:
        if not names.keys() <= set(map(str, LANGUAGES[1:])):
            raise ValueError(f"A language is a number from 2 to {LANGUAGES[-1]}.")
        return names


class ConnectionFile(ConnectorFile, title="Connection"):
    """A folder, database, directory or web API that lines may use."""

    id: _ConnectionId
    """Its identifier, by which lines name it. Letter case does not tell two apart."""
    connector: _ConnectorId
    """The system that it leads to. A new identifier makes a new connector."""
    package: str
    """The kind of connection, which decides what `settings` holds."""
    deactivated: Literal["none", "export", "fulfill"] = "none"
    """With export, lines cannot read it. With fulfill, they cannot write to it or plan changes."""
    incomplete: bool = False
    """Lets required settings be missing, as after an import without them. Lines cannot use it yet."""
    package_settings: dict[str, Any] = Field({}, alias="settings")
    """Those of the package, with its bounds and approval. A secret is a reference, or env:NAME."""
    transformations: list[Transformation] = []
    """They apply in this order."""
    editors: list[str] = Field([], max_length=1_000)
    """The users whose lines may use it."""


class _NamedKind(Kind):
    name_setting = "id"
    model: type[Connector] | type[Connection]

    def names(self) -> Iterable[str]:
        return self.model.objects.values_list("identifier", flat=True)

    def rows(self, name: str) -> QuerySet[Any]:
        return self.model.objects.filter(identifier=name)

    def editor(self, name: str) -> str:
        """An import changes only a part, so an earlier edit in the browser outlasts it."""
        for entry in history_of(None).filter(action__endswith=f" the {self.key}", subject=name):
            if entry.actor or entry.action.startswith(_APPLIED):
                return entry.actor
        return ""

    def remove(self, step: Step) -> None:
        subject = self.rows(step.name).get()
        with audited(subject, None):
            subject.delete()

    def _found_or_new(self, name: str) -> Any:
        subject = self.model.find(name) or self.model(identifier=name)
        if subject.identifier != name:
            raise invalid(f'There is already "{subject}", and letter case does not count. Write it so.', "id")
        return subject


class Connectors(_NamedKind):
    key = "connector"
    label = "Connectors"
    noun = "connector"
    folder = "connectors"
    declaration = ConnectorFile
    models = ("connections.Connector",)
    model = Connector

    def stored(self, name: str) -> Data | None:
        connector = self.rows(name).first()
        return connector and canonical(ConnectorFile.model_construct(**_names_of(connector)))

    def write(self, step: Step) -> None:
        connector = self._found_or_new(step.name)
        with audited(connector, None, _APPLIED):
            connector.display_names = _display_names(step.document)
            connector.save()

    def is_removable(self, name: str) -> bool:
        return not self.rows(name).filter(connections__isnull=False).exists()


class Connections(_NamedKind):
    key = "connection"
    label = "Connections"
    noun = "connection"
    folder = "connections"
    declaration = ConnectionFile
    models = ("connections.Connection",)
    model = Connection

    def stored(self, name: str) -> Data | None:
        connection: Connection | None = self.rows(name).select_related("connector").first()
        if connection is None:
            return None
        settings = with_secrets(connection.settings, self.references(name, self.stored_secrets(name)))
        is_complete = True
        if connection.package_is_installed:
            settings, is_complete = _canonical_settings(connection.package_type, settings, refusing=False)
        file = ConnectionFile.model_construct(
            **_names_of(connection),
            connector=connection.connector.identifier,
            package=connection.package,
            deactivated=connection.deactivated or "none",
            incomplete=not is_complete,
            package_settings=settings,
            transformations=connection.steps(),
            editors=sorted(connection.editors.values_list("username", flat=True)),
        )
        return _document(file, settings if connection.package_is_installed else canonical(settings))

    def users(self) -> Iterable[User]:
        return User.objects.filter(connections__isnull=False)

    def read(self, data: Data) -> Data:
        file = validated(ConnectionFile, data)
        if file.package not in PACKAGES:
            hint = did_you_mean(file.package, PACKAGES) or f" The packages are {listed(PACKAGES)}."
            raise invalid(
                f'There is no package "{file.package}".{hint} {PACKAGES.why_missing(file.package)}', "package"
            )
        package = PACKAGES[file.package]
        if package.key == "sql" and password_apart(file.package_settings) != file.package_settings:
            raise invalid("A file holds no secret. Take the password out of the URL.", "settings", "url")
        self.require_references(file.id, split_secrets(package, file.package_settings)[1])
        settings, is_complete = _canonical_settings(
            package, file.package_settings, refusing=True, partly=file.incomplete
        )
        tidied = {"package_settings": settings, "incomplete": not is_complete, "editors": sorted(set(file.editors))}
        return _document(file.model_copy(update=tidied), settings)

    def schema(self) -> Schema:
        schema, packages = schema_with(ConnectionFile, PACKAGES)
        schema["properties"]["package"]["enum"] = sorted(packages)
        variants = {name: {"properties": {"settings": package}} for name, package in packages.items()}
        is_incomplete = {"properties": {"incomplete": {"const": True}}, "required": ["incomplete"]}
        return schema | {"if": is_incomplete, "else": {"allOf": depending_on("package", variants)}}

    def write(self, step: Step) -> None:
        document, connection = step.document, self._found_or_new(step.name)
        editors = users_named(document.get("editors", []), "editors")
        connector = connector_named(document["connector"], None)
        if connector.identifier != document["connector"]:
            raise invalid(f'Write it as "{connector}".', "connector")
        with audited(connection, None, _APPLIED):
            connection.connector, connection.package = connector, document["package"]
            connection.display_names = _display_names(document)
            connection.deactivation = Deactivation[document.get("deactivated", "none").upper()]
            connection.transformations = document.get("transformations", [])
            connection.put_settings(with_secrets(document.get("settings", {}), step.secrets))
            connection.save()
            connection.editors.set(editors)
        for _, text in texts_in(connection.settings):
            if (variable := environment_variable(text)) and not os.environ.get(variable):
                step.warnings.append(f"The secret {variable} is not set here. Set it for the server and every worker.")

    def why_kept(self, name: str) -> str:
        users = dict.fromkeys(f"{use.name}, which {use.how}" for use in uses_of(SettingKind.CONNECTION)[name.lower()])
        return f"It is used by {'; '.join(users)}." if users else ""

    def stored_secrets(self, name: str) -> dict[str, str]:
        connection = self.rows(name).first()
        try:
            return connection.opened_secrets() if connection else {}
        except WrongKey as error:
            raise Refused(f'The secrets of "{name}" cannot be read. {error} Or enter them again.') from None

    def secret_places(self, document: Data) -> list[str]:
        package = PACKAGES.get(document["package"])
        return list(split_secrets(package, document.get("settings", {}))[1]) if package else []

    def address(self, document: Data) -> object:
        package, settings = PACKAGES.get(document["package"]), document.get("settings", {})
        if package is None or not package.__module__.startswith("connections."):
            return document["package"], settings  # Nothing says which settings of a plug-in name its server.
        return document["package"], _addresses({key: settings[key] for key in settings if key not in _NOT_SIGNING_IN})

    def variable(self, name: str, place: str) -> str:
        return super().variable(name.lower(), place)


def _names_of(subject: Named) -> Data:
    others = {number: name for number, name in subject.display_names.items() if number != "1"}
    return {
        "format": FORMAT,
        "id": subject.identifier,
        "name": subject.display_names.get("1", ""),
        "other_names": others,
    }


def _display_names(document: Data) -> dict[str, str]:
    return ({"1": document["name"]} if "name" in document else {}) | dict(document.get("other_names", {}))


def _document(file: ConnectionFile, settings: Data) -> Data:
    """The settings keep their declared order."""
    return {name: settings if name == "settings" else value for name, value in canonical(file).items()}


def _canonical_settings(package: type[Package], data: Data, refusing: bool, partly: bool = False) -> tuple[Data, bool]:
    """Also says whether they are complete. If `refusing`, it raises `Invalid`, but not `partly` for what is absent."""
    try:
        return canonical(validated(package, data, "settings")), True
    except Invalid as error:
        faults = [each for each in error.problems if not partly or (len(each.path) > 1 and each.path[1] in data)]
        if refusing and faults:
            raise Invalid(faults) from None
    known = {name: _one_setting(package, name, data[name]) for name in package.model_fields if name in data}
    return known | canonical({name: value for name, value in data.items() if name not in known}), False


def _one_setting(package: type[Package], name: str, value: object) -> object:
    declared: Any = package.model_fields[name].annotation
    try:
        return canonical(TypeAdapter(declared).validate_python(value))
    except ValidationError:
        return canonical(value)


def _addresses(value: object) -> list[object]:
    if isinstance(value, dict):
        own: list[object] = [(key, item) for key, item in value.items() if key in _ADDRESS_SETTINGS]
        return own + _addresses(list(value.values()))
    return [address for item in value for address in _addresses(item)] if isinstance(value, list) else []

"""Storing what an XML file and its settings describe. No server is contacted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import ValidationError

from collectorweb.declarations.base import describe
from collectorweb.declarations.wording import explain
from connections.audit import audited
from connections.exchange import MAX_BYTES, ImportRefused
from connections.exchange.appsettings import Section, Translation, read_sections
from connections.exchange.configuration import Described, read_configuration
from connections.models import Connection, Connector
from connections.packages.base import Package
from connections.settings.secrets import with_secrets_of
from connections.settings.sql import password_apart


@dataclass
class Imported:
    created: list[Connection] = field(default_factory=list)
    updated: list[Connection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was not carried over, or needs a look."""


def import_connections(xml: bytes, settings: bytes | None, folder: Path | None, user: User | None) -> Imported:
    """Imports all or nothing. A connection that exists keeps its editors, and the settings that are not given."""
    if max(len(xml), len(settings or b"")) > MAX_BYTES:
        raise ImportRefused(f"A file is larger than {MAX_BYTES >> 20} MB. Import the connections in parts.")
    configuration = read_configuration(xml)
    sections = Section({}) if settings is None else read_sections(settings)
    result = Imported(notes=configuration.notes)
    with transaction.atomic():
        for identifier, names in configuration.connectors.items():
            connector_named(identifier, user, names)
        for described in configuration.connections:
            _store(described, Translation(described, sections.take(described.identifier), folder), user, result)
    result.notes += [f"The settings of {name} were left out, as no such connection came." for name in sections.left()]
    return result


def connector_named(identifier: str, user: User | None, display_names: dict[str, str] | None = None) -> Connector:
    """The connector, which is made if there is none."""
    connector = Connector.find(identifier) or Connector(identifier=identifier, display_names={"1": identifier})
    with audited(connector, user):
        connector.display_names = display_names or connector.display_names
        connector.save()
    return connector


def _store(described: Described, given: Translation, user: User | None, result: Imported) -> None:
    connection = Connection.find(described.identifier) or Connection(identifier=described.identifier)
    (result.updated if connection.pk else result.created).append(connection)
    kept = connection.readable_settings() if connection.package == described.package else {}
    connector = connector_named(described.connector, user)
    with audited(connection, user, "imported"):
        connection.connector = connector
        connection.display_names = described.display_names
        connection.package = described.package
        connection.deactivation = described.deactivation
        connection.transformations = described.transformations
        package = connection.package_type
        settings = password_apart(given.settings)
        settings = with_secrets_of(package, kept, settings) if given.whole else kept | settings
        settings = _usable(package, settings, given.notes)
        # The file may name another server, or wider bounds, than those for which an admin turned changes on.
        if settings != kept and settings.pop("allow_changes", False):
            given.notes.append("changes are off. Check its bounds, and turn on `allow_changes` on its page.")
        connection.put_settings(settings)
        connection.save()
    result.notes += [f"{connection.identifier}: {note}" for note in given.notes]


def _usable(package: type[Package], data: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Leaves out each setting that is refused, as it may hold a secret in the wrong place."""
    try:
        return package.model_validate(data).to_data()
    except ValidationError as error:
        faults = list(explain(error, package))
    refused = {path[0] for path, _ in faults}
    notes += [f"set `{describe(path)}` on the connection's page. {message}" for path, message in faults]
    return {name: value for name, value in data.items() if name not in refused}

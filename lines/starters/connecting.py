"""Whether a connection has what a starter needs, and giving it the tables that it lacks."""

from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.errors import Refused
from collectorweb.forms.shapes import label_of
from connections.audit import audited
from connections.errors import AccessError
from connections.models import Connection
from connections.settings.secrets import with_secrets
from lines.starters.about import NeededConnection


@dataclass(frozen=True)
class Candidate:
    """A connection of the starter's package, judged by its settings. No server is contacted."""

    connection: Connection
    place: str = ""
    obstacle: str = ""
    """Why it cannot be used, whatever tables it has."""
    missing: list[str] = field(default_factory=list)
    """The names of the starter's tables that it lacks."""
    altered: dict[str, list[str]] = field(default_factory=dict)
    """For each of those tables that it has with other settings, the labels of those settings."""

    @property
    def is_ready(self) -> bool:
        return not (self.obstacle or self.missing)


def candidates(needed: NeededConnection, user: User) -> list[Candidate]:
    return [judge(needed, each) for each in Connection.usable_by(user).filter(package=needed.package)]


def judge(needed: NeededConnection, connection: Connection) -> Candidate:
    try:
        package = connection.access().package
        for action in needed.applies:
            package.check_fulfillable(action)
    except AccessError as error:
        return Candidate(connection, obstacle=str(error))
    if connection.deactivated == "fulfill" and needed.writes:
        return Candidate(connection, package.place(), "Lines may not write through it: its fulfill is deactivated.")
    if connection.deactivated == "export" and (needed.tables or not needed.writes):
        return Candidate(connection, package.place(), "Lines may not read through it: its export is deactivated.")
    if not needed.tables:
        return Candidate(connection, package.place())
    with_wanted = type(package).model_validate(package.to_data() | {"tables": needed.tables})
    wanted, present = _tables(with_wanted), _tables(package)
    differences = {name: _differences(table, present[name]) for name, table in wanted.items() if name in present}
    return Candidate(
        connection,
        package.place(),
        missing=[name for name in wanted if name not in present],
        altered={name: labels for name, labels in differences.items() if labels},
    )


@transaction.atomic
def add_tables(needed: NeededConnection, identifier: str, admin: User) -> list[str]:
    """Gives the names of those that it added. The connection's own tables stay as they are. Raises `Refused`."""
    found = Connection.find(identifier)
    connection = found and Connection.objects.select_for_update().filter(pk=found.pk, package=needed.package).first()
    if not connection:
        raise Refused("That connection is no longer here. Choose another.")
    candidate = judge(needed, connection)
    if candidate.obstacle:
        raise Refused(f"{connection}: {candidate.obstacle}")
    if candidate.missing:
        tables = [table.to_data() for table in _tables(connection.access().package).values()]
        tables += [table for table in needed.tables if table["name"] in candidate.missing]
        settings = with_secrets(connection.settings, connection.opened_secrets()) | {"tables": tables}
        with audited(connection, admin):
            connection.put_settings(connection.package_type.model_validate(settings).to_data())
            connection.save()
    return candidate.missing


def prefilled(needed: NeededConnection) -> Connection:
    """An unsaved connection that lacks only the server and the sign-in."""
    identifier, number = needed.identifier, 1
    while Connection.find(identifier):
        number += 1
        identifier = f"{needed.identifier}{number}"
    settings = needed.settings | ({"tables": needed.tables} if needed.tables else {})
    return Connection(package=needed.package, identifier=identifier, display_names={"1": identifier}, settings=settings)


def _tables(package: Any) -> dict[str, Any]:
    return {table.name: table for table in package.tables}


def _differences(wanted: Any, present: Any) -> list[str]:
    def comparable(value: object) -> object:
        """A form may save a query with other line ends."""
        return value.split() if isinstance(value, str) else value

    names = type(wanted).model_fields
    return [label_of(name) for name in names if comparable(getattr(wanted, name)) != comparable(getattr(present, name))]

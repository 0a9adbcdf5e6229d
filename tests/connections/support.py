"""Shorthands for connections in tests."""

import json
import sqlite3
from contextlib import closing
from itertools import pairwise

from connections.access import Access
from connections.exchange.importing import connector_named
from connections.models import Connection
from connections.packages import PACKAGES
from connections.tables import Change, Reading
from connections.transformations.declarations import Transformations
from lines.components.document import LineFile
from lines.models import Run
from lines.models.stored import in_home
from lines.runs.claim import claim
from lines.runs.execution import Execution
from lines.runs.outbox import deliver_due
from lines.runs.publishing import import_line
from tests.servers import PASSWORD, Slapd


def access(package, *transformations, deactivated=None, **settings):
    """A connection with the identifier C."""
    steps = Transformations(transformations=transformations).transformations
    return Access("C", PACKAGES[package].model_validate(settings), steps, deactivated)


def read(connection, table, **reading):
    with closing(connection.read(table, Reading(**reading))) as opened:
        return [
            {name: value for name, value in zip(rows.columns, row, strict=True) if value is not None}
            for rows in opened.reader
            for row in zip(*(column.to_pylist() for column in rows.columns.values()), strict=True)
        ]


def write(connection, table, operation, headings, *rows, keys=("id",)):
    connection.write(table, Change(operation, headings.split(), keys if operation != "replace" else (), rows))


def sqlite(path, *statements):
    """Runs statements on a database file, and gives the rows of the last."""
    with closing(sqlite3.connect(path)) as database, database:
        return [database.execute(statement).fetchall() for statement in statements][-1]


def people(count):
    entry = "dn: uid=u{0},{1}\nobjectClass: inetOrgPerson\nuid: u{0}\ncn: User {0}\nsn: S{0}\nuserPassword: x\n\n"
    return "".join(entry.format(number, Slapd.BASE) for number in range(count))


def ldap_settings(slapd, port=None, base_dn=Slapd.BASE, **settings):
    return {
        "servers": [{"host": "127.0.0.1", "port": port or slapd.tls_port, "base_dn": base_dn}],
        "login": Slapd.LOGIN,
        "password": PASSWORD,
        "ca_certificate": slapd.certificate,
        "tables": [{"name": "people", "filter": "(objectClass=inetOrgPerson)"}],
        **settings,
    }


def stored(identifier, package, *transformations, deactivation=0, **settings):
    """A connection in the database."""
    connection = Connection(
        identifier=identifier,
        display_names={"1": identifier},
        connector=connector_named("System", None),
        package=package,
        deactivation=deactivation,
        transformations=list(transformations),
    )
    connection.put_settings(settings)
    connection.save()
    return connection


def chain(*components, id="line", carries=None, **settings):
    """A line whose components, c1 and so on, follow one another. `carries` is what leaves its data filter."""
    named = [{"id": f"c{number}", **component} for number, component in enumerate(components, 1)]
    transitions = [
        {"from": one["id"], "to": other["id"]} | ({"carries": carries} if carries and "unique" in one else {})
        for one, other in pairwise(named)
    ]
    ends = {"start": "c1", "end": named[-1]["id"]}
    return {"format": 1, "id": id, **ends, "components": named, "transitions": transitions, **settings}


def source(table, **settings):
    return {"type": "connection_source", "connection": table.partition("_")[0], "table": table, **settings}


def target(table, **settings):
    return {"type": "connection_target", "connection": table.partition("_")[0], "table": table, **settings}


def publish(document, author=None):
    return import_line(LineFile.parse(json.dumps(document).encode()), author)


def run(document, author=None, **options):
    """Publishes a line, then runs and delivers it as a worker does. The run's `output` is what left its end."""
    revision = publish(document, author)
    started = Run.objects.create(line=revision.line, revision=revision, **options)
    assert claim(started)
    output = in_home(f"output-{started.pk}.jsonl")
    Execution(started, output=output).carry_out()
    deliver_due(started.line_id)
    started.refresh_from_db()
    started.output = [json.loads(line) for line in output.read_text().splitlines()] if output.exists() else None
    return started

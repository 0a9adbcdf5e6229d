"""Shorthands for connections in tests."""

import sqlite3
from contextlib import closing

from connections.access import Access
from connections.packages import PACKAGES
from connections.tables import Change, Reading
from connections.transformations.declarations import Transformations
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

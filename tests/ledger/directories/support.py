"""Runs the starter lines for directories."""

import base64
import struct
import uuid

from lines.components.document import LineFile
from lines.runs.publishing import import_line
from lines.starters.catalogue import find_starter
from tests.connections.support import stored
from tests.ledger.support import rows_of, run


def published(name, line_id="corp", connection=""):
    return import_line(LineFile.parse(find_starter(name).text_for(line_id, connection).encode()), None)


def on_connection(name, settings, line_id="corp"):
    """The starter's revision, on a new LDAP connection with the tables that it asks for."""
    stored("Corp", "ldap", **settings | {"tables": find_starter(name).about.connection.tables})
    return published(name, line_id, "Corp")


def night(revision, ldif=None, **options):
    done = run(revision, {} if ldif is None else {"directory.ldif": ldif}, **options)
    assert done.status == "succeeded", (done.error, done.holds)
    assert done.events.keys() <= {"empty input"}
    return done


def new_or_deleted(done):
    return {path: found for path, found in done.summary()["changes"].items() if found["new"] or found["deleted"]}


def logins_in(group):
    return sorted(login for name, login in rows_of("SELECT name, login FROM access") if name == group)


def accounts(*columns):
    """By login."""
    rows = rows_of(f"SELECT login, {', '.join(columns)} FROM accounts")
    return {login: tuple(rest) if len(rest) > 1 else rest[0] for login, *rest in rows}


class Domain:
    """Writes entries as ldifde does. An entry's GUID follows from its RID, so it stays when the entry moves."""

    def __init__(self, name="corp", number=1):
        self.base = f"DC={name},DC=test"
        self.number = number

    def sid(self, rid):
        return f"S-1-5-21-{self.number}-2-3-{rid}"

    def guid(self, rid):
        return uuid.uuid5(uuid.NAMESPACE_OID, self.sid(rid))

    def dn(self, cn, unit="CN=Users"):
        return f"CN={cn},{unit},{self.base}"

    def entry(self, rid, cn, classes, unit="CN=Users", **attributes):
        sid = struct.pack("<BB5xB5I", 1, 5, 5, 21, self.number, 2, 3, rid)
        values = {"objectClass": ["top", *classes.split()], "cn": cn.replace("\\", ""), **attributes}
        lines = [
            f"dn: {self.dn(cn, unit)}",
            "changetype: add",
            f"objectGUID:: {base64.b64encode(self.guid(rid).bytes_le).decode()}",
            f"objectSid:: {base64.b64encode(sid).decode()}",
            *(f"{name}: {value}" for name, given in values.items() for value in _listed(given)),
        ]
        return "\n".join(lines) + "\n\n"

    def user(self, rid, login, cn=None, classes="person user", **attributes):
        usual = {"sAMAccountName": login, "userAccountControl": 512, "primaryGroupID": 513, "accountExpires": 2**63 - 1}
        return self.entry(rid, cn or login, classes, **usual | attributes)

    def group(self, rid, cn, *members, **attributes):
        return self.entry(rid, cn, "group", sAMAccountName=f"pre-2000 {cn}", member=list(members), **attributes)


def _listed(given):
    return given if isinstance(given, list) else [given]

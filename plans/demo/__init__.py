"""A plan for the leavers of the demo's made-up firm. There is no server behind it, so it can never be applied."""

import json
from dataclasses import replace
from typing import Any

from connections.audit import audited
from connections.exchange.importing import connector_named
from connections.formats.dn import naming_values
from connections.fulfilment import Action, Operation, Wish
from connections.models import Connection, Deactivation
from ledger.reading import Ledger
from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from plans.making import store_given

CONNECTION = "DemoDirectory"
_NAMES = {"1": "Made-up directory, with no server (demo)"}
_BASE = "DC=corp,DC=example,DC=com"
_LEAVERS = """
SELECT accounts.id, accounts.login, accounts.disabled, memberships."group"
FROM accounts
JOIN leavers ON leavers.silo = accounts.identity_silo AND leavers.id = accounts.identity
LEFT JOIN memberships ON memberships.member_silo = accounts.silo AND memberships.member = accounts.id
WHERE accounts.silo = 'directory'
ORDER BY accounts.login, memberships."group"
"""
_LINE = f"""
format: 1
id: demo-leavers
name: Leavers (demo)
description: >-
  Finds the accounts and groups of a made-up firm's leavers. A real line would hand them to an LDAP target, as the
  starter disable-leavers does. The demo has no directory server, so its one plan was worked out from the ledger.
start: ask
components:
  - {{id: ask, type: ledger_query, name: Leavers' accounts and groups, sql: {json.dumps(_LEAVERS.strip())}}}
"""
MADE_UP = (
    "This is the demo's plan, worked out from a made-up directory export. You can search it, leave operations out and "
    "reject it. There is no server behind it, so its connection allows no changes and it cannot be approved."
)
_ENABLED, _DISABLED = "512", "514"


def load() -> None:
    revision = import_line(LineFile.parse(_LINE.encode()), None)
    run = run_in_foreground(Run(line=revision.line, revision=revision))
    steps = _steps(Ledger.at(None).select(_LEAVERS).to_pylist())
    operations = [replace(operation, wishes=[position]) for position, (_, operation) in enumerate(steps)]
    plan = store_given(run, demo_connection(), [wish for wish, _ in steps], operations)
    plan.caution = MADE_UP
    plan.save()


def demo_connection() -> Connection:
    """It can be neither read nor changed, and a name under .invalid never resolves."""
    identifier = CONNECTION
    while found := Connection.find(identifier):
        if found.display_names == _NAMES:
            return found
        identifier += "_"  # An admin's own connection of that name must not get a made-up plan.
    connection = Connection(identifier=identifier, package="ldap", deactivation=Deactivation.EXPORT)
    with audited(connection, None):
        connection.connector = connector_named("Directory", None)
        connection.display_names = _NAMES
        connection.put_settings({"servers": [{"host": "demo.invalid", "base_dn": _BASE}]})
        connection.save()
    return connection


def _steps(leavers: list[dict[str, Any]]) -> list[tuple[Wish, Operation]]:
    enabled = dict.fromkeys(row["id"] for row in leavers if not row["disabled"])
    return [*map(disabling, enabled), *(_removal(row["group"], row["id"]) for row in leavers if row["group"])]


def disabling(account: str) -> tuple[Wish, Operation]:
    before, after = {"userAccountControl": [_ENABLED]}, {"userAccountControl": [_DISABLED]}
    operation = Operation(Action.DISABLE, account, _name(account), account, before=before, after=after)
    return Wish(Action.DISABLE, account, record=account), operation


def _removal(group: str, account: str) -> tuple[Wish, Operation]:
    before, after = {"member": [account]}, {"member": list[str]()}
    operation = Operation(Action.REMOVE_MEMBER, group, _name(group), group, _name(account), before, after)
    return Wish(Action.REMOVE_MEMBER, group, member=account, record=account), operation


def _name(dn: str) -> str:
    return naming_values(dn)[0][1]

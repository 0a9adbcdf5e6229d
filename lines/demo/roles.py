"""An export of made-up accounts: two roles swap their levels, an account comes twice, and last some ids lose a zero."""

import json
from datetime import timedelta
from typing import Any

from lines.components.document import LineFile
from lines.demo.nights import last_night, run_on
from lines.models import Run
from lines.runs.publishing import import_line

_LINE = b"""
format: 1
id: demo-roles
name: Application roles (demo)
description: Made-up accounts, each with a list of roles.
variables: {input: roles.json}
start: export
components:
  - {id: export, type: json_source, name: Roles export, path: "{config.input}"}
  - {id: accounts, type: data_filter, name: Compare with last night, unique: [id], hold_by: [site]}
transitions:
  - {from: export, to: accounts}
"""


def load() -> None:
    revision = import_line(LineFile.parse(_LINE), None)
    first, second, third = (last_night() - timedelta(days=days) for days in (2, 1, 0))
    accounts = [_account(number) for number in range(97, 137)]
    run_on(first, revision, "roles.json", json.dumps(accounts))

    accounts[5]["roles"] = _roles(payroll="admin", wiki="read")
    run_on(second, revision, "roles.json", json.dumps([*accounts, accounts[9] | {"site": "Dublin"}]))

    stripped = [account | {"id": account["id"].lstrip("0")} for account in accounts]
    stripped[1]["site"] = "Dublin"
    run_on(third, revision, "roles.json", json.dumps(stripped))
    # As with any nightly run, a worker then compares again once a reviewer has confirmed the same records.
    revision.line.runs.update(trigger=Run.Trigger.SCHEDULE)


def _account(number: int) -> dict[str, Any]:
    site = "Lyon" if number % 8 == 0 else "Paris"
    return {"id": f"{number:03}", "login": f"user{number}", "site": site, "roles": _roles(payroll="read", wiki="admin")}


def _roles(**levels: str) -> list[dict[str, str]]:
    return [{"app": app, "level": level} for app, level in levels.items()]

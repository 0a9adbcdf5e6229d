"""Five nights of a made-up firm's ledger. Two leavers' accounts stay enabled, and one can approve payments."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from ledger.demo.firm import Firm
from ledger.models import SavedQuery
from lines.components.document import LineFile
from lines.demo.nights import last_night, run_on
from lines.models.review import SignOff
from lines.runs.publishing import import_line

SIGN_OFF = "A made-up sign-off, for the demo."

_PEOPLE = b"""
format: 1
id: ledger-people
name: People into the ledger (demo)
description: Loads the identities and departments of a made-up firm. No person in it is real.
variables: {input: people.csv}
start: hr
components:
  - {id: hr, type: csv_source, name: HR export, path: "{config.input}"}
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: hr}]}
  - id: identities
    type: ledger_target
    name: Identities
    concept: identity
    fields:
      id: id
      given_name: given_name
      surname: surname
      mail: mail
      start: start
      end: end
      manager: manager
      organisation: department_code
  - id: per-department
    type: group
    name: One per department
    criterion: "{dataset.department_code.get()}"
    aggregate: [id]
    sorted: false
  - id: departments
    type: ledger_target
    name: Departments
    concept: organisation
    fields: {id: department_code, name: department}
transitions:
  - {from: hr, to: silo}
  - {from: silo, to: identities}
  - {from: identities, to: per-department}
  - {from: per-department, to: departments}
"""
_DIRECTORY = b"""
format: 1
id: ledger-directory
name: Active Directory into the ledger (demo)
description: Loads the accounts, groups and memberships of a made-up directory.
variables: {input: directory.ldif}
script: |
  function is(objectClass) { return dataset.objectclass.indexOf(objectClass) >= 0; }
start: directory
components:
  - id: directory
    type: ldif_source
    name: Directory export
    path: "{config.input}"
    attributes: [{name: userAccountControl, type: Number}, {name: manager}]
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: directory}]}
  - id: flags
    type: update
    name: Read the flags
    actions:
      - {action: add, attribute: disabled, type: Boolean, value: "{(dataset.userAccountControl.get() & 2) !== 0}"}
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: dn, login: samaccountname, disabled: disabled, identity: employeeid}
    extra: [manager]
  - {id: groups, type: ledger_target, name: Groups, concept: group, fields: {id: dn, name: cn}}
  - {id: members, type: ledger_target, name: Memberships, concept: membership, fields: {group: dn, member: member}}
transitions:
  - {from: directory, to: silo}
  - {from: silo, to: flags, condition: is('user'), label: Users}
  - {from: flags, to: accounts}
  - {from: silo, to: groups, condition: is('group'), label: Groups}
  - {from: groups, to: members}
"""
_RIGHTS = b"""
format: 1
id: ledger-rights
name: Rights into the ledger (demo)
description: Loads made-up applications, their permissions, and the directory group that holds each.
variables: {input: rights.csv}
start: export
components:
  - {id: export, type: csv_source, name: Rights export, path: "{config.input}"}
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: applications}]}
  - {id: rights, type: ledger_target, name: Rights, concept: right, fields: {permission: code, holder: group}}
  - id: permissions
    type: ledger_target
    name: Permissions
    concept: permission
    fields: {id: code, name: permission, application: application_code}
  - id: per-application
    type: group
    name: One per application
    criterion: "{dataset.application_code.get()}"
    aggregate: [code]
  - id: applications
    type: ledger_target
    name: Applications
    concept: application
    fields: {id: application_code, name: application}
transitions:
  - {from: export, to: silo}
  - {from: silo, to: rights}
  - {from: rights, to: permissions}
  - {from: permissions, to: per-application}
  - {from: per-application, to: applications}
"""
_QUERY = """\
SELECT access.login, identities.name AS owner, identities.has_left, access.direct
FROM access
JOIN accounts ON accounts.silo = access.account_silo AND accounts.id = access.account
LEFT JOIN identities ON identities.silo = accounts.identity_silo AND identities.id = accounts.identity
WHERE access.name = 'Approve payments' AND accounts.disabled IS NOT TRUE
ORDER BY access.login"""


def load() -> None:
    for _ in nights():
        pass


def demo_reviewer() -> User:
    """Nobody can sign in as this user."""
    return User.objects.get_or_create(
        username="demo-reviewer", defaults={"is_active": False, "password": make_password(None)}
    )[0]


def nights() -> Iterator[tuple[datetime, Firm]]:
    """Stops after each night's loads, so that another app's demo can add to that night."""
    lines = [import_line(LineFile.parse(text), None) for text in (_PEOPLE, _DIRECTORY, _RIGHTS)]
    last = last_night()
    firm = Firm((last - timedelta(days=4)).date())
    days = [None, firm.promote, firm.hire_and_move, firm.part_with_two, firm.change_the_rota]
    exports = [firm.hr_export, firm.directory_export, firm.rights_export]
    reviewer = demo_reviewer()
    for night, happen in ((last - timedelta(days=4 - index), day) for index, day in enumerate(days)):
        if happen:
            happen(night.date())
        for minutes, (revision, export) in enumerate(zip(lines, exports, strict=True)):
            name = revision.document["variables"]["input"]
            run = run_on(night + timedelta(minutes=minutes - 3), revision, name, export())
            if night < last:
                SignOff.objects.create(run=run, author=reviewer, comment=SIGN_OFF, at=night + timedelta(hours=7))
        yield night, firm
    about = "Each enabled account that may approve a payment, with its owner."
    SavedQuery.objects.get_or_create(
        name="Who approves payments (demo)", defaults={"description": about, "sql": _QUERY}
    )

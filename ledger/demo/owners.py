"""Two systems of the made-up firm whose accounts name nobody. One has rules and decisions, and one is left to try."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.utils import timezone

from ledger.demo import demo_reviewer
from ledger.demo.firm import Firm
from ledger.owners.entries import Decision, Kind, Named, decide, save_rules
from ledger.rules import Comparison, Rule, RuleSet
from lines.components.document import LineFile
from lines.demo.nights import run_on
from lines.runs.publishing import import_line

_LINE = b"""
format: 1
id: ledger-tools
name: Helpdesk and chat accounts into the ledger (demo)
description: Loads made-up accounts that carry no employee number. The ledger's page Owners finds their people.
variables: {input: tools.csv}
start: export
components:
  - {id: export, type: csv_source, name: Accounts export, path: "{config.input}"}
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: "{dataset.system.get()}"}]}
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: login, login: login}
    extra: [display_name, mail, kind]
transitions:
  - {from: export, to: silo}
  - {from: silo, to: accounts}
"""
_RULES = RuleSet((Rule(Comparison.MAIL, "mail", "mail"), Rule(Comparison.PATTERN, "login", "{given_name:1}{surname}")))


def _export(firm: Firm) -> str:
    rows = ["system,login,display_name,mail,kind"]
    for place, person in enumerate([*firm.people[:8], firm.treasurer]):
        mail = f"{person.login}@example.com" if place % 3 else ""
        rows.append(f"helpdesk,{(person.given_name[0] + person.surname).lower()},,{mail},user")
    admin, married = firm.people[6], firm.people[9]
    rows += [
        f"helpdesk,adm-{admin.login},,,user",
        f"helpdesk,agent17,{married.given_name} {married.surname},,user",
        "helpdesk,svc-mailer,Ticket mailer,,user",
        "helpdesk,frontdesk,Front desk,,user",
        "helpdesk,kiosk-01$,,,computer",
    ]
    for place, person in enumerate(firm.people[20:32]):
        rows.append(f"chat,{person.login},,{f'{person.login}@example.com' if place % 4 else ''},user")
    return "\n".join([*rows, "chat,standup-bot,Stand-up bot,,user"]) + "\n"


def load() -> None:
    firm = Firm(timezone.localdate())
    run_on(timezone.now(), import_line(LineFile.parse(_LINE), None), "tools.csv", _export(firm))
    editor, _ = User.objects.get_or_create(
        username="demo-editor", defaults={"is_active": False, "password": make_password(None)}
    )
    save_rules(editor, {"helpdesk": _RULES})
    owner, reason = Named("hr", firm.heads["OPS"].id), "A made-up decision, for the demo."
    decide(demo_reviewer(), [Decision(Kind.SERVICE, [Named("helpdesk", "svc-mailer")], owner, reason)])

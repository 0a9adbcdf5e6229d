"""An installation with something of every kind, made as people make it, and the two commands."""

import io
from contextlib import contextmanager
from typing import NamedTuple

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import transaction

from cases.documents import parse_cases
from cases.saving import replace_cases
from collectorweb.models import Silo
from collectorweb.roles import Role, set_roles
from collectorweb.sensitive.marks import mark
from connections.audit import audited
from connections.exchange.importing import connector_named
from connections.models import Connection
from connections.packages import PACKAGES
from findings.checks.documents import STARTER, definition_of, parse_check
from findings.models import Mark
from findings.rules import save_rules
from findings.saving import all_checks, allow_encrypted, save_check, switch_check
from ledger.asking.saving import save_query
from ledger.owners.entries import store_rules
from ledger.rules import Comparison, Rule, RuleSet
from lines.components.document import LineFile
from lines.models import Line
from lines.runs.publishing import import_line
from notifications.forms import FORMS
from operations.models import Schedule
from operations.scheduling import arm
from reviews import campaigns
from reviews.declaration import CampaignDefinition
from signin.models import ProvidedAccount
from teams.keeping import save_team
from teams.members import set_member
from teams.moving import move

SECRETS = {
    "CONNECTION_HR_DB__PASSWORD": "db-secret",
    "CONNECTION_OKTA__SIGN_IN_KEY": "okta-secret",
    "DESTINATION_IAM__PASSWORD": "mail-secret",
    "DESTINATION_HOOK__URL": "https://hooks.example.org/hook-secret",
    "DESTINATION_HOOK__AUTHORIZATION": "Bearer header-secret",
}

TIDY = """
format: 1
id: tidy
start: records
end: site
components:
  - {id: records, type: input_source}
  - {id: site, type: update, actions: [{action: add, attribute: site, value: PLACE}]}
transitions: [{from: records, to: site}]
"""
STAFF = """
format: 1
id: staff
name: Staff from HR
variables: {region: "NO", code: "007"}
start: hr
components:
  - {id: hr, type: connection_source, connection: HR-DB, table: HR-DB_people}
  - {id: pinned, type: line_call, line: tidy, revision: "PIN"}
  - {id: legacy, type: line_call, line: legacy}
  - {id: tell, type: notify_target, destination: iam}
transitions: [{from: hr, to: pinned}, {from: pinned, to: legacy}, {from: legacy, to: tell}]
"""
PLAIN = """
format: 1
id: plain
name: First name
start: hr
components: [{id: hr, type: csv_source, path: hr.csv}]
"""
CASES = """
format: 1
line: plain
cases:
  - name: Everyone is read
    nights:
      - inputs: {hr: {rows: [{site: "NO", id: "007"}]}}
        expect: {outputs: {hr: [{id: "007", site: "NO"}]}}
"""


class Result(NamedTuple):
    code: int
    text: str


def command(*arguments):
    printed = io.StringIO()
    try:
        call_command(*map(str, arguments), stdout=printed, stderr=printed)
    except CommandError as error:
        return Result(error.returncode, f"{printed.getvalue()}{error}")
    except SystemExit as ending:
        return Result(ending.code, printed.getvalue())
    return Result(0, printed.getvalue())


def export(folder):
    result = command("export_all", folder)
    assert result.code == 0, result.text
    return contents(folder)


def apply(folder, *flags, code=0):
    """Gives what it printed, with the folder's own path taken out."""
    result = command("apply", folder, *flags)
    assert result.code == code, result.text
    return result.text.replace(f"{folder}/", "")


def refused(folder, *flags, code=1):
    """As `apply`, and holds that no row has changed."""
    before = every_row()
    text = apply(folder, *flags, code=code)
    assert every_row() == before
    return text


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def every_row():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def put(folder, place, text):
    (folder / place).parent.mkdir(parents=True, exist_ok=True)
    (folder / place).write_text(text)


@contextmanager
def another_installation():
    """What happens inside is gone afterwards."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def editor(name="eve"):
    user, _ = User.objects.get_or_create(username=name)
    set_roles(user, Role.EDITOR)
    return user


def publish(text, author=None):
    return import_line(LineFile.parse(text.encode()), author)


def connect(identifier, package, settings, by=None, **more):
    connection = Connection.find(identifier) or Connection(identifier=identifier, package=package, **more)
    with audited(connection, by):
        connection.connector = connector_named("Systems", by)
        connection.display_names = {"1": f"The {identifier}", "10": "Zehn", "2": "Deux"}
        connection.put_settings(PACKAGES[package].model_validate(settings).to_data())
        connection.save()
    return connection


def destination(kind, **given):
    form = FORMS[kind]({"open_to_targets": True} | given, None)
    assert form.is_valid(), form.errors
    return form.save()


def build_everything():
    eve = editor()
    _connections(eve)
    mail = {"recipients": "iam@example.org", "sender": "cw@example.org", "host": "mail.example.org"}
    destination("mail", name="iam", security="tls", port=2465, user="cw", password="mail-secret", **mail)
    _lines(eve)
    hook = {"url": SECRETS["DESTINATION_HOOK__URL"], "authorization": SECRETS["DESTINATION_HOOK__AUTHORIZATION"]}
    destination("webhook", name="hook", topics=["findings", "held"], lines=["staff", "legacy"], **hook)
    _findings(eve)
    rules = (Rule(Comparison.MAIL, "mail", "mail"), Rule(Comparison.PATTERN, "login", "{given_name:1}{surname}", "hr"))
    store_rules(eve, {"AD / Zürich": RuleSet(rules, "type", ())})
    save_query(eve, "Who is in Sales?", "For the audit", "SELECT *\r\nFROM identities ")
    mark("Salary", "Pay is private")
    replace_cases(Line.objects.get(pk="plain"), parse_cases(CASES.encode()).cases, eve)
    _campaign()
    team = save_team(None, name="Ops & Co", description="Runs the servers", sees_sensitive=True)
    set_member(None, team, "eve", ["editor", "viewer"])
    move(team, lines=["staff", "plain"], connections=["okta"], destinations=["hook"])
    Silo.objects.create(name="servers", team=team)
    return eve


def _campaign():
    rita, mia = User.objects.create_user("rita"), User.objects.create_user("mia@example.org")
    set_roles(rita, Role.REVIEWER)
    ProvidedAccount.objects.create(user=mia, issuer="https://id.example.org", subject="0042")
    people = {"owner": "rita", "fallback": mia.username, "destination": "iam"}
    campaigns.save(CampaignDefinition(id="q1", name="Q1", due_on="2031-03-31", repeat="yearly", **people), rita)


def _connections(eve):
    tables = [{"name": "people", "query": "SELECT *\nFROM people"}]
    steps = [{"type": "WhereValue", "column": "state", "value": "1"}]
    settings = {"url": "postgresql://hr:db-secret@db.example.org/hr", "tables": tables, "timeout": 60}
    connect("HR-DB", "sql", settings, eve, transformations=steps, deactivation=2).editors.add(eve)
    sign_in = {"type": "header", "header": "Authorization", "prefix": "SSWS", "key": "okta-secret"}
    okta = {"base_url": "https://okta.example.org", "sign_in": sign_in, "headers": {"X-Z": "1", "Accept": "a"}}
    connect("okta", "http", okta, eve)
    directory = {"servers": [{"host": "dc1.example.org", "base_dn": "dc=example,dc=org"}], "login": "cw"}
    bounds = {"allow_changes": True, "allowed_subtrees": ["ou=people,dc=example,dc=org"], "second_person": True}
    connect("AD", "ldap", directory | bounds | {"password": "env:AD_PASSWORD"}, eve)


def _lines(eve):
    first = publish(TIDY.replace("PLACE", "Lyon"), eve)
    publish(TIDY.replace("PLACE", "Oslo"), eve)
    publish(TIDY.replace("tidy", "legacy").replace("attribute: site", "attribute: old"), eve)
    staff = publish(STAFF.replace("PIN", first.hash), eve).line
    plain = publish(PLAIN, eve).line
    Line.objects.filter(pk="tidy").update(packaged=first)
    Line.objects.filter(pk="legacy").update(archived=True)
    arm(Schedule(line=staff, cron="30 2 * * *", time_zone="Europe/Oslo", variables={"region": "SE"}, edited_by=eve))
    arm(Schedule(line=staff, cron="0 12 * * *", enabled=False, edited_by=eve))
    arm(Schedule(line=plain, after=staff, edited_by=eve))


def _findings(eve):
    allow_encrypted(eve, save_check(eve, parse_check(f"{STARTER}owner_user: eve\n".encode())), True)
    dormant = all_checks().get(pk="dormant").current.document
    dormant["parameters"][0]["value"] = "45"
    save_check(eve, definition_of(dormant | {"severity": "critical"}))
    switch_check(eve, all_checks().get(pk="movers"), False)
    Mark.objects.create(concept="group", silo="ad", record_id="g1", name="Domain Admins", reason="All", author=eve)
    save_rules(eve, [{"rule": "Pay", "access": "Order"}, {"rule": "Pay", "access": "Approve", "severity": "High"}])

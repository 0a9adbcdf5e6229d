"""An installation with one of everything, really run. Whatever text a person or a file can choose holds markup."""

import csv
import json
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.keys import seal
from collectorweb.models import Token
from collectorweb.roles import Role, set_roles
from connections.audit import audited
from connections.models import Connection, Connector
from ledger.models import SavedQuery
from lines.components.document import LineFile
from lines.models import Run
from lines.models.stored import in_home
from lines.reports.review import review_of, sign_off
from lines.reports.standing import deciding
from lines.runs.commit import approve
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import queue_run, run_variables
from lines.views.from_file.staging import stage
from notifications.models import Destination, Notice
from operations.models import Schedule

TAG = "<x-mark"
MARK = f"'\"></script></textarea>{TAG}>"
FILE = f"'\">{TAG}>.csv"
SECRET = "opensesame"


def modules_named(name):
    """Those in the other folders of tests."""
    tests = Path(__file__).parents[1]
    paths = sorted(path for path in tests.rglob(f"{name}.py") if path.parent.name != "security")
    return [import_module(".".join(path.relative_to(tests.parent).with_suffix("").parts)) for path in paths]


def publish(document, author=None):
    return import_line(LineFile.parse(json.dumps({"format": 1, **document}).encode()), author).line


def run(line):
    return run_in_foreground(Run(line=line, revision=line.published, variables=run_variables(line.published, {})))


def build():
    world = SimpleNamespace(owner=User.objects.create_user("owner", first_name=MARK))
    set_roles(world.owner, Role.ADMIN)
    world.connection = _connection(world.owner)
    world.line = line = publish(_document(), None)
    line.uploads.mkdir(parents=True)
    (line.uploads / f"taken {FILE}").mkdir()

    world.first = night(line, range(30), "old")
    sign_off(world.first, world.owner, MARK)
    approve(night(line, range(12), "old"), world.owner, MARK)
    world.run = night(line, range(1, 14), "new")
    world.change_set = world.run.change_sets.get(path="diff")
    review = review_of(world.change_set)
    world.flag, world.pattern = review.decide(0, "flagged", MARK, world.owner), review.folding.patterns[0]
    world.standing = deciding.make(review, world.pattern, MARK, timezone.localdate(), world.owner)
    world.held = night(line, range(1, 3), "new")
    world.failed = night(line, [1], "throw")
    statuses = [found.status for found in (world.first, world.run, world.held, world.failed)]
    assert statuses == ["succeeded", "succeeded", "held", "failed"], world.first.error
    _write(line, range(1, 14), "new")
    world.queued = queue_run(line, Run.Trigger.PAGE, world.owner, {MARK: MARK})
    world.delivery = world.first.deliveries.get()

    world.schedule = Schedule.objects.create(
        line=line, cron="0 3 * * *", variables={MARK: MARK}, missed_at=timezone.now(), missed_reason=MARK
    )
    world.destination = Destination.objects.create(name="team", address=seal(SECRET.encode()), service="JSON")
    Notice.objects.create(destination=world.destination, subject=MARK, error=MARK, status="failed")
    sql = "SELECT login AS {}, [login] FROM accounts".format('"' + MARK.replace('"', '""') + '"')
    world.query = SavedQuery.objects.create(name=MARK, description=MARK, sql=sql, author=world.owner)
    world.token_text = Token.issue(world.owner, MARK)
    world.token = Token.find(world.token_text)
    world.staged = stage(world.owner, FILE, [(line.uploads / FILE).read_bytes()])
    for part in modules_named("world"):
        part.extend(world)
    return world


def _connection(owner):
    with closing(sqlite3.connect(in_home("people.db"))) as database, database:
        database.execute('CREATE TABLE people (id, "{}")'.format(MARK.replace('"', '""')))
        database.execute("INSERT INTO people VALUES (1, ?)", [MARK])
    connector = Connector.objects.create(identifier="HR", display_names={"1": MARK})
    connection = Connection(identifier="Staff", display_names={"1": MARK}, connector=connector, package="sql")
    tables = [{"name": "people", "table": "people"}]
    connection.put_settings({"url": f"sqlite:///{in_home('people.db')}", "tables": tables})
    locked = Connection(identifier="Locked", display_names={"1": MARK}, connector=connector, package="sql")
    locked.put_settings({"url": f"sqlite:///{in_home('people.db')}", "password": SECRET})
    for subject in (connection, locked):
        with audited(subject, owner):
            subject.save()
    return connection


def _document():
    loads = {
        "identity": {"id": "id", "surname": MARK},
        "account": {"id": "id", "login": MARK, "identity": "id"},
        "group": {"id": "team", "name": MARK},
        "membership": {"group": "team", "member": "id"},
        "permission": {"id": "id", "name": MARK, "application": MARK},
        "right": {"permission": "id", "holder": "id"},
    }
    ledger = [
        {"id": concept, "type": "ledger_target", "concept": concept, "fields": fields, "extra": [MARK]}
        for concept, fields in loads.items()
    ]
    actions = [{"action": "set_silo", "value": MARK}, {"action": "add", "attribute": "team", "value": "{dataset.id}s"}]
    components = [
        {"id": "in", "type": "csv_source", "path": FILE, "name": MARK, "description": MARK},
        {"id": "silo", "type": "update", "actions": actions, "function": "look"},
        {"id": "noted", "type": "route", "event": MARK, "log": True},
        {"id": "diff", "type": "data_filter", "unique": ["id"], "name": MARK},
        {"id": "out", "type": "file_target", "path": f"taken {FILE}"},
    ]
    return {
        "id": "hr",
        "name": MARK,
        "description": MARK,
        "variables": {MARK: MARK},
        "scope": MARK,
        "script": f"""function look() {{
            const value = dataset.get({json.dumps(MARK)}).get();
            print(value);
            if (value.endsWith("throw")) throw new Error(value);
        }}""",
        "start": "in",
        "components": components + ledger,
        "transitions": [
            {"from": "in", "to": "silo", "label": MARK},
            {"from": "silo", "to": "noted"},
            {"from": "noted", "to": "diff"},
            {"from": "diff", "to": "out"},
            *({"from": "noted", "to": concept} for concept in loads),
        ],
    }


def key(number):
    return f"{MARK}{number}"


def _write(line, numbers, ending):
    with (line.uploads / FILE).open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["id", MARK], *([key(n), MARK + ending] for n in numbers)])


def night(line, numbers, ending):
    _write(line, numbers, ending)
    return run(line)

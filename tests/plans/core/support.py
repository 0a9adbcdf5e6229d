"""Lines that change the system in memory, and short ways to run them and to read their plans."""

from connections.models import Connection, Connector
from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import run_variables
from plans import review
from plans.applying.worker import apply_due
from plans.reading import operations_table

LINE = """
format: 1
id: hr
start: hr
components:
  - {{id: hr, type: csv_source, path: hr.csv}}
  - {{id: diff, type: data_filter, unique: [id], encrypt: {encrypt}, hold: {hold}}}
  - {{id: out, type: memory_target, connection: dir, does: {does}}}
transitions:
  - {{from: hr, to: diff}}
  - {{from: diff, to: out, carries: {carries}, condition: 'dataset.title.get() !== "stays"'}}
"""
TWO_TARGETS = """
format: 1
id: hr
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: make, type: memory_target, connection: dir, does: create, record_key: id}
  - {id: name, type: memory_target, connection: DIR, record_key: id}
transitions: [{from: hr, to: make}, {from: make, to: name}]
"""


def configure(**settings):
    connector, _ = Connector.objects.get_or_create(identifier="dir")
    connection, _ = Connection.objects.get_or_create(identifier="dir", connector=connector, package="memory")
    connection.settings = {"allow_changes": True, **connection.settings, **settings}
    connection.save()
    return connection


def make_line(whole=False, does="set", encrypt=False, hold=False, author=None, text=None):
    """A `whole` line gives its target every record, and any other only the new and changed ones."""
    carries = "all" if whole else "new_or_changed"
    text = text or LINE.format(carries=carries, does=does, encrypt=str(encrypt).lower(), hold=str(hold).lower())
    line = import_line(LineFile.parse(text.encode()), author).line
    line.uploads.mkdir(parents=True, exist_ok=True)
    return line


def give(line, titles):
    (line.uploads / "hr.csv").write_text("id,title\n" + "".join(f"{name},{title}\n" for name, title in titles.items()))


def run_line(line, titles, **settings):
    give(line, titles)
    line.refresh_from_db()
    variables = run_variables(line.published, {})
    return run_in_foreground(Run(line=line, revision=line.published, variables=variables, **settings))


def night(line, **titles):
    run = run_line(line, titles)
    assert (run.status, run.error) == ("succeeded", "")
    return run.plans.get()


def fresh(plan):
    plan.refresh_from_db()
    return plan


def work(plan, at_once=False):
    apply_due(plan.connection, at_once)
    return fresh(plan)


def approve(plan, user=None):
    review.approve(plan, user, fresh(plan).version)
    return work(plan)


def rows(plan):
    """By the key of the record."""
    return {row["records"][0]: row for row in operations_table(fresh(plan)).to_pylist()}


def statuses(plan):
    return {key: row["status"] for key, row in rows(plan).items()}


def position(plan, key):
    return [rows(plan)[key]["position"]]

"""The connections and lines of docs/changing-applications.md, and short ways to run them."""

import json
import re
from pathlib import Path

import yaml

from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from plans import review
from plans.applying.worker import apply_due
from plans.reading import operations_table

PAGE = (Path(__file__).parents[3] / "docs" / "changing-applications.md").read_text("utf-8")
APP, STAFF_LINE, DESK, TICKET_LINE = re.findall(r"```yaml\n([^`]+)```", PAGE)
HEADER = "number,login,surname,title,department,status"


def local(server, example, path, **more):
    """An example's settings, for a server on loopback."""
    return yaml.safe_load(example) | server.settings(path, sign_in={"type": "bearer", "token": "t0ken"}, **more)


def change_settings(connection, **settings):
    connection.put_settings(connection.readable_settings() | settings)
    connection.save()


def run(text, *rows, **settings):
    revision = import_line(LineFile.parse(text.encode()), None)
    revision.line.uploads.mkdir(parents=True, exist_ok=True)
    (revision.line.uploads / "staff.csv").write_text("\n".join([HEADER, *rows]) + "\n")
    return run_in_foreground(Run(line=revision.line, revision=revision, **settings))


def planned(text, *rows):
    ended = run(text, *rows)
    assert ended.status == "succeeded", ended.error
    return ended.plans.get()


def carry_on(plan):
    apply_due(plan.connection, at_once=True)
    plan.refresh_from_db()
    return plan


def approve(plan):
    review.approve(plan, None, plan.version)
    return carry_on(plan)


def column(plan, name):
    values = operations_table(plan)[name].to_pylist()
    return [json.loads(each or "null") for each in values] if name in ("before", "after", "read_back") else values


def steps(plan):
    rows = operations_table(plan).to_pylist()
    return [" ".join(filter(None, (row["action"], row["name"], row["member"]))) for row in rows]

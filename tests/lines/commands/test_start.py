"""What a short run spends its time on is imports, so a plain one makes none that it has no use for."""

import json
import re
import subprocess
import sys

import pytest

from tests.operations.processes import MANAGE, Installation, migrated

pytestmark = pytest.mark.slow

LINE = """
format: 1
id: hr
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: tidy, type: update, actions: [{action: add, attribute: login, value: "{dataset.name.get().toLowerCase()}"}]}
  - {id: check, type: validation, mandatory: [{attribute: name}]}
  - {id: diff, type: data_filter, unique: [id]}
transitions: [{from: hr, to: tidy}, {from: tidy, to: check}, {from: check, to: diff}]
"""
NOT_NEEDED = {
    "cases.declaration",
    "collectorweb.urls",
    "connections.access",
    "connections.fulfilment",
    "croniter",
    "django.db.migrations.executor",
    "django.views.debug",
    "django_q.conf",
    "duckdb",
    "ldap3",
    "ledger.reading",
    "lines.components.sources.excel",
    "lines.components.targets",
    "openpyxl",
    "pandas.core",
    "psycopg",
    "rest_framework.views",
    "rich",
    "sqlalchemy",
}


def test_a_plain_run_imports_only_what_it_uses(tmp_path):
    (tmp_path / "hr.yaml").write_text(LINE)
    (tmp_path / "hr.csv").write_text("id,name\n1,Ana\n2,Bo\n")
    with Installation(migrated(tmp_path / "home")) as installation:
        installation.run_line(tmp_path / "hr.yaml")
    (tmp_path / "hr.csv").write_text("id,name\n1,Ana\n2,Bob\n")
    with Installation(tmp_path / "home", (sys.executable, "-v", MANAGE)) as installation:
        with (tmp_path / "log").open("w") as log:
            process = installation.start("run_line", tmp_path / "hr.yaml", "--json", "--force", stderr=log)
        summary = json.loads(process.communicate(timeout=300)[0])

    imported = set(re.findall(r"^import '([\w.]+)'", (tmp_path / "log").read_text(), re.MULTILINE))
    assert summary["changes"]["diff"]["changed"] == 1
    assert {"lines.components.filters.data_filter", "replays.kept.keeper"} <= imported  # The last is the child's.
    assert imported & NOT_NEEDED == set()


QUEUEING = """
from collectorweb.startup import prepare_for_a_run
prepare_for_a_run()
from lines.runs.queue import enqueue_deliveries
enqueue_deliveries("hr")
from django_q.models import OrmQ
print(OrmQ.objects.get().func())
"""


def test_a_run_imports_the_queue_once_it_has_a_task(tmp_path):
    with Installation(migrated(tmp_path), (sys.executable, "-c")) as installation:
        assert installation.command(QUEUEING, cwd=MANAGE.parent).strip() == "lines.runs.outbox.deliver_due"


ENDING = """
import atexit, sys, threading
from collectorweb.startup import exit_after

def job():
    atexit.register(print, "handler")
    threading.Timer(0.05, print, ["thread"]).start()
    {}

exit_after(job)
"""


@pytest.mark.parametrize(
    ("last", "code", "logged"),
    [("pass", 0, ""), ("sys.exit(3)", 3, ""), ("sys.exit('No.')", 1, "No."), ("1 / 0", 1, "ZeroDivisionError")],
)
def test_the_quick_exit_loses_nothing(last, code, logged):
    command = [sys.executable, "-E", "-c", ENDING.format(last)]
    ended = subprocess.run(command, cwd=MANAGE.parent, capture_output=True, text=True, check=False)

    assert (ended.returncode, ended.stdout.split()) == (code, ["thread", "handler"])
    assert logged in ended.stderr

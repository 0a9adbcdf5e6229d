"""A small line, and ways to run it and to see its base."""

import csv
import os
from datetime import timedelta

from django.utils import timezone

from lines.components.document import LineFile
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import run_variables

LINE = """
format: 1
id: {id}
variables: {{site: Lyon, chatter: ""}}
script: |
  function say(place) {{
    if (config.chatter === place && dataset.id.get() === "0") {{
      for (let turn = 0; turn < 200; turn++) print("marker".repeat(1000));
    }}
    return true;
  }}
start: hr
components:
  - {{id: hr, type: csv_source, path: hr.csv}}
  - {{id: diff, type: data_filter, unique: [id], encrypt: {encrypt}}}
  - {{id: out, type: file_target, path: out.csv}}
transitions:
  - {{from: hr, to: diff, condition: say("reading")}}
  - {{from: diff, to: out, condition: say("writing")}}
"""
LEDGER_LINE = """
format: 1
id: people
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: silo, type: update, actions: [{action: set_silo, value: hr}]}
  - {id: load, type: ledger_target, concept: identity, fields: {id: id, surname: title}}
transitions: [{from: hr, to: silo}, {from: silo, to: load}]
"""


def line_text(name="hr", encrypt=False):
    return LINE.format(id=name, encrypt=str(encrypt).lower())


def people(title, count=20):
    return "id,title\n" + "".join(f"{number},{title}\n" for number in range(count))


def make_line(name="hr", encrypt=False, text=None):
    line = import_line(LineFile.parse((text or line_text(name, encrypt)).encode()), None).line
    line.uploads.mkdir(parents=True, exist_ok=True)
    give(line, "old")
    return line


def give(line, title, count=20):
    (line.uploads / "hr.csv").write_text(people(title, count))


def run_here(line, title=None, count=20, **settings):
    if title:
        give(line, title, count)
    variables = run_variables(line.published, {})
    return run_in_foreground(Run(line=line, revision=line.published, variables=variables, **settings))


def titles_in_base(line):
    """Read by a dry run of other titles, as the next run would see them."""
    from lines.reports.changes import ChangeTable

    before = (line.uploads / "hr.csv").read_bytes()
    run = run_here(line, "probe", dry_run=True)
    (line.uploads / "hr.csv").write_bytes(before)
    assert (run.status, run.error) == ("succeeded", "")
    changes = ChangeTable(run.change_sets.get().table()).select(kind="changed")
    return [difference.before for change in changes for difference in change.differences]


def delivered_titles(line):
    with (line.uploads / "out.csv").open(encoding="utf-8-sig") as file:
        return [row["title"] for row in csv.DictReader(file)]


def fresh(row):
    row.refresh_from_db()
    return row


def ago(**span):
    return timezone.now() - timedelta(**span)


class Gate:
    """Holds a run where its script chatters: its log is a pipe, which blocks the run once it is full."""

    def __init__(self, number):
        self._path = Run(pk=number).log_file
        self._path.parent.mkdir(parents=True)
        os.mkfifo(self._path)

    def wait(self):
        self._pipe = self._path.open("rb", buffering=0)
        seen = b""
        while b"marker" not in seen:
            more = self._pipe.read(1000)
            assert more, seen
            seen += more

    def release(self):
        """Returns when the run has closed its log."""
        with self._pipe:
            self._pipe.read()
        self._path.unlink(missing_ok=True)

"""Runs lines for real, and replays them."""

import secrets
import uuid
from unittest.mock import patch

import numpy as np
import yaml

from lines.components.document import LineFile, definition_of
from lines.engine.tables import TableFile
from lines.models import Run
from lines.reports.changes import ChangeTable
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import run_variables
from replays.comparing.differing import PAIR
from replays.comparing.replaying import replay_run
from replays.jobs.carrying_out import carry_out
from replays.models import Replay

STAFF = """
format: 1
id: staff
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: tidy, type: update, actions: [{action: add, attribute: login, value: "{dataset.name.get().toLowerCase()}"}]}
  - {id: rules, type: validation, mandatory: [{attribute: team}]}
  - {id: diff, type: data_filter, unique: [id]}
  - {id: out, type: file_target, path: out.csv}
transitions:
  - {from: hr, to: tidy}
  - {from: tidy, to: rules}
  - {from: rules, to: diff}
  - {from: diff, to: out, carries: new_or_changed}
"""
MONDAY = "id,name,team\n1,Ada,red\n2,Bob,blue\n3,Cy,red\n"
TUESDAY = "id,name,team\n1,Ada,green\n3,Cy,red\n4,Di,\n"


def edited(text, *pairs):
    """With each first of a pair, which it must have, replaced by the second."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


class Stage:
    def __init__(self, folder):
        self.files = folder / "files"
        self.files.mkdir()
        self._results = folder / "results"
        self._key = secrets.token_bytes(32)

    def write(self, name, content):
        (self.files / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def publish(self, line):
        text = line if isinstance(line, str) else yaml.safe_dump(line)
        return import_line(LineFile.parse(text.encode()), None)

    def run(self, line, variables=None, status="succeeded", **members):
        revision = self.publish(line)
        run = Run(line=revision.line, revision=revision, variables=run_variables(revision, variables or {}), **members)
        run_in_foreground(run, self.files)
        run.refresh_from_db()
        assert status in (None, run.status), run.error
        return run

    def two_nights(self, line=STAFF):
        self.write("hr.csv", MONDAY)
        self.run(line)
        self.write("hr.csv", TUESDAY)
        return self.run(line)

    def replay(self, run, line=None, **options):
        """The default is the run's own revision."""
        if isinstance(line, str):
            definition = LineFile.parse(line.encode()).definition()
        else:
            definition = definition_of(line or run.revision.document)
        self._last = self._results / uuid.uuid4().hex
        result = replay_run(Run.objects.get(pk=run.pk), definition, self._last, self._key, **options)
        self._last_key = self._key if result.encrypted else None
        return result

    def rows(self, part):
        """Of the last replay: each with its kind, its naming values and its differences."""
        changes = ChangeTable(TableFile(self._last / part.table, self._last_key))
        names = part.naming or [name for name in changes.names() if name != PAIR]
        return [
            (
                row.kind,
                *(row.values[name] for name in names),
                *((d.attribute, d.before, d.after) for d in row.differences),
            )
            for row in changes.fetch(np.arange(len(changes)))
        ]


def parts_of(result):
    return {(part.kind, part.path): part for part in result.parts}


def finished(replay):
    """Carries it out in this process."""
    Replay.objects.filter(pk=replay.pk).update(status=Replay.Status.RUNNING)
    with patch("lines.runs.progress._EVERY_SECONDS", 3600):  # Progress would wait for the test's transaction.
        carry_out(replay)
    replay.refresh_from_db()
    return replay

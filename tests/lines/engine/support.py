"""Runs line documents on literal rows, with no Django and no database."""

import csv
import io
import json
import tempfile
import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from connections.files import Folder
from lines.components.document import LineFile, definition_of
from lines.engine.context import BATCH_SIZE, RunContext
from lines.engine.errors import InvalidLine, LineError
from lines.engine.execution import execute
from lines.engine.plan import plan_line
from lines.engine.values import plain_records

AS_OF = datetime(2024, 6, 15, 12, tzinfo=UTC)
KEY = bytes(range(32))
_TYPES = {str: "String", int: "Number", float: "Number", bool: "Boolean", date: "Date", datetime: "Date"}


class Event(NamedTuple):
    name: str
    component: str
    number: int | None
    """The record's line, or its number, in its source."""
    message: str
    record: dict


@dataclass
class Result:
    records: list
    """What left the ending point, as `--output` writes it."""
    log: list
    warnings: list
    context: RunContext

    @property
    def events(self):
        report = self.context.events
        rows = [row for rows in report.table.read() for row in rows.to_pylist()] if report.counts else []
        return [
            Event(
                *(row[column] for column in ("name", "component", "number", "message")),
                {field["name"]: field["values"] for field in row["record"] or ()},
            )
            for row in rows
        ]

    @property
    def raised(self):
        """Each logged event's name and line, in the order of the lines. The run's own events come first."""
        return sorted(((event.name, event.number) for event in self.events), key=lambda pair: (pair[1] or 0, pair[0]))

    @property
    def changes(self):
        """For each data filter, the counts that are not zero."""
        found = self.context.change_sets
        return {each.key.path: {kind: count for kind, count in each.counts.items() if count} for each in found}

    @property
    def holds(self):
        return [hold.reason for hold in self.context.holds]

    @property
    def files(self):
        """The bytes that each file target staged."""
        return {output.label: output.staged and output.staged.read_bytes() for output in self.context.outputs}

    def column(self, name):
        return [record.get(name) for record in self.records]


class Bench:
    """A `Host` with one folder of files. It keeps base snapshots from run to run, as a commit does."""

    def __init__(self, root, files=None):
        self.root = root
        self.files = files or root / "files"
        self.files.mkdir(parents=True, exist_ok=True)
        self.lines = {}
        self.bases = {}
        self.cancel = threading.Event()
        self.log = []
        """The latest run's, also if it failed."""

    def write(self, name, content):
        (self.files / name).parent.mkdir(exist_ok=True)
        (self.files / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def source(self, rows, id="in", **settings):
        """A CSV source of `rows`: the file's text, or dictionaries whose values give the attributes their types."""
        self.write(f"{id}.csv", rows if isinstance(rows, str | bytes) else _csv_text(rows))
        declared = {} if isinstance(rows, str | bytes) else {"attributes": _attributes(rows), "separator": ","}
        return {"id": id, "type": "csv_source", "path": f"{id}.csv", **declared, **settings}

    def publish(self, document):
        """Makes a line callable."""
        definition = _definition(document)
        self.lines[definition.id] = definition

    def through(self, rows, *filters, **settings):
        """Runs rows through filters, one after another. `settings` are the line's."""
        return self.run(chain(self.source(rows), *filters, **settings))

    def read(self, type, name, content, **settings):
        """Runs one file through its source."""
        self.write(name, content)
        return self.run(chain({"id": "in", "type": type, "path": name, **settings}))

    def run(self, document, variables=None, *, batch_size=BATCH_SIZE, as_of=AS_OF, dry_run=False, force=False):
        records, log = [], []
        context = self._context(as_of=as_of, batch_size=batch_size, log=log.append)
        plan = plan_line(context, _definition(document), variables or {}, listening=True)
        if plan.errors:
            plan.dispose()
            plan.require_valid()
        context.key = KEY if plan.encrypts() else None
        self.log = log
        execute(plan, lambda batch: records.extend(plain_records(batch)))
        if not dry_run and (force or not context.holds):
            self._commit(context)
        return Result(records, log, [str(problem) for problem in plan.problems], context)

    def plan(self, document, variables=None):
        """The line as a check sees it."""
        plan = plan_line(self._context(as_of=AS_OF, checking=True), _definition(document), variables or {}, True)
        plan.dispose()
        return plan

    def check(self, document):
        """The problems that a check finds, as text."""
        try:
            problems = self.plan(document).problems
        except InvalidLine as error:
            problems = error.problems
        return [f"Warning: {problem}" if problem.warning else str(problem) for problem in problems]

    def folder(self, connection, writing):
        return Folder(self.files)

    def line(self, line_id, revision):
        if line_id not in self.lines:
            raise LineError(f'There is no line "{line_id}".')
        return self.lines[line_id]

    def base(self, key):
        return self.bases.get(key)

    def base_paths(self, scope):
        return {key.path for key in self.bases if key.scopes[0] == scope}

    def last_schema(self, path):
        return None

    def _context(self, **options):
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.root))
        (folder / "spill").mkdir()
        return RunContext(self, folder, folder / "spill", run_id="7", cancel=self.cancel, **options)

    def _commit(self, context):
        self.bases = {key: base for key, base in self.bases.items() if key.path not in context.retired_paths}
        self.bases |= {found.key: found.next_base for found in context.change_sets if found.next_base}


def line(components, transitions, **settings):
    """A line that starts at its first component. A transition is `"a>b"`, or `("a>b", {its other settings})`."""
    ways = [(way, {}) if isinstance(way, str) else way for way in transitions]
    return {
        "format": 1,
        "id": "test",
        "start": components[0]["id"],
        "components": components,
        "transitions": [dict(zip(("from", "to"), way.split(">"), strict=True)) | more for way, more in ways],
        **settings,
    }


def chain(*components, **settings):
    """A line of components one after another, which ends at the last. One with no id is named after its type."""
    named = [{"id": component["type"], **component} for component in components]
    ways = [f"{before['id']}>{after['id']}" for before, after in pairwise(named)]
    return line(named, ways, **{"end": named[-1]["id"], **settings})


def update(*actions, **settings):
    return {"type": "update", "actions": list(actions), **settings}


def add(attribute, value, **settings):
    return {"action": "add", "attribute": attribute, "value": value, **settings}


def json_lines(content):
    return [json.loads(text) for text in content.splitlines()]


def _definition(document):
    return LineFile.parse(document.encode()).definition() if isinstance(document, str) else definition_of(document)


def _attributes(rows):
    declared = {name: {"name": name} for row in rows for name in row}
    for name, value in (item for row in rows for item in row.items()):
        if isinstance(value, list):
            declared[name] |= {"multivalued": True, "separator": "|"}
        for item in value if isinstance(value, list) else [value]:
            if item not in (None, ""):
                declared[name].setdefault("type", _TYPES[type(item)])
    return list(declared.values())


def _csv_text(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    for row in rows:
        writer.writerow({name: "|".join(map(str, v)) if isinstance(v, list) else v for name, v in row.items()})
    return text.getvalue()

"""Fills the ledger through real runs, and reads it as plain values."""

import csv
import html
import io
import re
from datetime import UTC, date, datetime

import yaml
from django.utils.html import strip_tags

from ledger import queries
from ledger.concepts import Concept
from ledger.reading import Ledger
from lines.components.document import LineFile
from lines.models import Commit, Run
from lines.runs.bases import roll_back
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line
from lines.runs.queue import run_variables

SET_SILO = {"type": "update", "actions": [{"action": "set_silo", "value": "{dataset.silo.get()}"}]}


def march(day, hour=2, minute=0):
    return datetime(2024, 3, day, hour, minute, tzinfo=UTC)


def publish(line, components, **document):
    """Unless it has `transitions`, the components follow each other."""
    components = [{"id": f"c{number}", **item} for number, item in enumerate(components)]
    ids = [item["id"] for item in components]
    chain = [{"from": one, "to": other} for one, other in zip(ids, ids[1:], strict=False)]  # noqa: RUF007
    document = {"format": 1, "id": line, "start": ids[0], "components": components, "transitions": chain, **document}
    return import_line(LineFile.parse(yaml.safe_dump(document).encode()), None)


def run(revision, files, at=None, variables=None, output=None, **options):
    """`at` dates the commit back."""
    line = revision.line
    line.uploads.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (line.uploads / name).write_text(text, encoding="utf-8")
    values = run_variables(revision, variables or {})
    done = run_in_foreground(Run(line=line, revision=revision, variables=values, **options), output=output)
    if at and Commit.objects.filter(run=done).update(at=at):
        Run.objects.filter(pk=done.pk).update(committed_at=at)
        for found in done.change_sets.filter(next_base__isnull=False):
            found.next_base.created_at = at
            found.next_base.save()
    done.refresh_from_db()
    return done


def target(concept, *names, **settings):
    """A ledger target whose attributes are named like its fields."""
    known = Concept(concept).fields
    fields, extra = {name: name for name in names if name in known}, [name for name in names if name not in known]
    return {"type": "ledger_target", "concept": concept, "fields": fields, "extra": extra, **settings}


def load(concept, text, line=None, settings=None, document=None, **options):
    """Loads CSV text, in which a space may end a line. The silo is the column `silo`, or else `main`."""
    text = text if "\n" in text else text.replace(" ", "\n") + "\n"
    names = text.partition("\n")[0].split(",")
    silo = SET_SILO if "silo" in names else {"type": "update", "actions": [{"action": "set_silo", "value": "main"}]}
    loader = target(concept, *(name for name in names if name != "silo"), **(settings or {}))
    revision = publish(line or concept, [{"type": "csv_source", "path": "in.csv"}, silo, loader], **(document or {}))
    done = run(revision, {"in.csv": text}, **options)
    assert done.status != "failed", done.error
    return done


def go_back(to, at, author=None, reason=""):
    Commit.objects.filter(pk=roll_back(to, author, reason).pk).update(at=at)


def counts(done, concept):
    return {kind: count for kind, count in done.summary()["changes"][f"ledger/{concept}"].items() if count}


def ledger(day=None):
    """Now, or at the end of a day of March 2024."""
    return Ledger.at(day and date(2024, 3, day))


def plain(value):
    """A reference as its id, with a question mark if it leads nowhere."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value["id"] + "?" * (not value["found"]) if isinstance(value, dict) and "found" in value else value


def cells(listing, *names):
    rows = [tuple(plain(row[name]) for name in names) for row in listing]
    return rows if len(names) > 1 else [row[0] for row in rows]


def stored(concept, *names, day=None):
    return cells(queries.browse(ledger(day), Concept(concept)), *names)


def holders(concept, key, day=None, silo="main", search=""):
    read = ledger(day)
    return queries.holders(read, queries.find(read, Concept(concept), silo, key), search)


def text_of(response, status=200):
    assert response.status_code == status
    spaced = re.sub(r"<(td|th|dt|dd|li|div)\b", r" <\1", response.content.decode())
    return " ".join(html.unescape(strip_tags(spaced)).split())


def exported(client, address, **query):
    response = client.get(address, {**query, "export": "csv"})
    return [{name: cell for name, cell in row.items() if not name.startswith("# ")} for row in _read(response)]


def evidence(response):
    """What an exported CSV file says of itself."""
    return dict(name[2:].split(": ", 1) for name in _read(response).fieldnames if name.startswith("# "))


def _read(response):
    return csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline=""))


def rows_of(sql, day=None):
    return [tuple(row.values()) for row in ledger(day).select(sql).to_pylist()]


def held(day=None):
    """The view `access`, as `World.held` gives it."""
    rows = rows_of("SELECT account_silo, account, kind, silo, id, direct FROM access", day)
    found = {(("account", *row[:2]), row[2:5]): row[5] for row in rows}
    assert len(found) == len(rows)
    return found

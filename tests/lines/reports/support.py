import csv
import html
import io
import re

import yaml
from django.urls import reverse
from django.utils.html import strip_tags

from lines.components.document import LineFile
from lines.models import Run
from lines.reports.review import review_of
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line


def publish(*between, source=None, after=(), line=None, **settings):
    """A line that reads hr.csv, passes it through the components `between`, and compares it with these `settings`."""
    chain = [
        {"id": "in", "type": "csv_source", "path": "hr.csv", **(source or {})},
        *between,
        {"id": "diff", "type": "data_filter", "unique": ["id"], **settings},
        *after,
    ]
    transitions = [{"from": chain[n]["id"], "to": to["id"]} for n, to in enumerate(chain[1:])]
    document = {"format": 1, "id": "hr", "start": "in", "components": chain, "transitions": transitions, **(line or {})}
    return import_line(LineFile.parse(yaml.safe_dump(document).encode()), None)


def night(revision, records, name="hr.csv", **options):
    """Runs the line on a text, or on a list of records."""
    line = revision.line
    line.uploads.mkdir(parents=True, exist_ok=True)
    (line.uploads / name).write_text(records if isinstance(records, str) else as_csv(records), encoding="utf-8")
    run = run_in_foreground(Run(line=line, revision=revision, **options))
    run.refresh_from_db()
    return run


def nights(revision, *inputs):
    """The last of several runs."""
    runs = [night(revision, records) for records in inputs]
    assert not any(run.error for run in runs), [run.error for run in runs]
    return runs[-1]


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def report(run, page=""):
    """The address of the change report of a run's only comparison, or of a page in it."""
    return reverse("run_changes", args=[run.pk, run.change_sets.get().pk]) + (page and f"{page}/")


def text_of(response, status=200):
    assert response.status_code == status
    spaced = re.sub(r"</(td|th|dt|dd|div|h2)>", " ", response.content.decode())
    return " ".join(html.unescape(strip_tags(spaced)).split())


def content_of(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def exported(client, address, **query):
    content = content_of(client.get(address, query | {"export": "csv"}))
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def people(count, **values):
    """Numbered from 001, with the same `values` for all."""
    return [{"id": f"{n:03}", "name": f"Person {n}", "site": "Paris", **values} for n in range(1, count + 1)]


def act(client, name, run, **data):
    """Posts one of a run's forms, and gives the text of the page that follows."""
    return text_of(client.post(reverse(name, args=[run.pk]), data, follow=True))


def decide(client, run, verdict, comment="", **subject):
    """On a `row`, or on the `pattern` with this sentence."""
    if "pattern" in subject:
        ids = {found.text: found.id for found in review_of(run.change_sets.get()).folding.patterns}
        subject["pattern"] = ids[subject["pattern"]]
    return text_of(client.post(report(run, "decide"), {"verdict": verdict, "comment": comment, **subject}, follow=True))

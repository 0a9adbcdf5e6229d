"""The HR export's nights: ordinary ones, a reorganisation, and last a file that was cut short."""

from datetime import datetime, timedelta

from django.utils import timezone

from lines.components.document import LineFile
from lines.demo.hr_people import Company
from lines.models import Commit, Revision, Run
from lines.runs.foreground import run_in_foreground
from lines.runs.publishing import import_line

_PEOPLE = 1_200
_ORDINARY_NIGHTS = 4
_LINE = b"""
format: 1
id: demo-hr
name: HR export (demo)
description: The nightly export of a made-up company. No person in it is real.
variables: {input: hr.csv}
start: hr
components:
  - id: hr
    type: csv_source
    name: HR export
    path: "{config.input}"
    attributes:
      - {name: badges, multivalued: true, separator: "|"}
      - {name: start_date, type: Date}
      - {name: end_date, type: Date}
  - id: checks
    type: validation
    name: Check the records
    mandatory: [{attribute: mail, event: no mail}]
    unique: [{attributes: [mail], ignore_case: true, event: shared mail}]
  - {id: people, type: data_filter, name: Compare with last night, unique: [id]}
transitions:
  - {from: hr, to: checks}
  - {from: checks, to: people}
"""


def load() -> None:
    revision = import_line(LineFile.parse(_LINE), None)
    last = timezone.localtime() - timedelta(hours=2, minutes=1)
    last = last.replace(hour=2, minute=0, second=0, microsecond=0)
    first, *ordinary, reorganised = (last - timedelta(days=days) for days in range(_ORDINARY_NIGHTS + 2, 0, -1))
    company = Company(_PEOPLE, first.date())
    _run(revision, company.export(), first)
    for night in ordinary:
        company.ordinary_day(night.date())
        _run(revision, company.export(), night)

    company.ordinary_day(reorganised.date())
    company.reorganise()
    _run(revision, company.export(), reorganised)

    company.ordinary_day(last.date())
    whole = company.export()
    _run(revision, whole[: whole.index("\n", len(whole) * 2 // 5) + 1], last)
    (revision.line.uploads / "hr-complete.csv").write_text(whole, encoding="utf-8")


def _run(revision: Revision, export: str, night: datetime) -> None:
    """Really runs the line, and then dates the run back to its night."""
    line = revision.line
    line.uploads.mkdir(parents=True, exist_ok=True)
    (line.uploads / "hr.csv").write_text(export, encoding="utf-8")
    run = run_in_foreground(Run(line=line, revision=revision, variables={"input": "hr.csv"}, as_of=night))
    ago = run.queued_at - night
    for name in ("queued_at", "started_at", "finished_at", "committed_at"):
        setattr(run, name, getattr(run, name) and getattr(run, name) - ago)
    run.save()
    Commit.objects.filter(run=run).update(at=run.committed_at)

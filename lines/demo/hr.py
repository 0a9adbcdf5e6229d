"""The HR export's nights: ordinary ones, a reorganisation, and last a file that was cut short."""

from datetime import timedelta

from lines.components.document import LineFile
from lines.demo.hr_people import Company
from lines.demo.nights import last_night, run_on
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
notes:
  - {id: hint, text: Select a component to see its rows. Press B to stop records there.}
"""


def load() -> None:
    revision = import_line(LineFile.parse(_LINE), None)
    last = last_night()
    first, *ordinary, reorganised = (last - timedelta(days=days) for days in range(_ORDINARY_NIGHTS + 2, 0, -1))
    company = Company(_PEOPLE, first.date())
    run_on(first, revision, "hr.csv", company.export())
    for night in ordinary:
        company.ordinary_day(night.date())
        run_on(night, revision, "hr.csv", company.export())

    company.ordinary_day(reorganised.date())
    company.reorganise()
    run_on(reorganised, revision, "hr.csv", company.export())

    company.ordinary_day(last.date())
    whole = company.export()
    run_on(last, revision, "hr.csv", whole[: whole.index("\n", len(whole) * 2 // 5) + 1])
    (revision.line.uploads / "hr-complete.csv").write_text(whole, encoding="utf-8")

"""The payroll export of the demo's made-up company, in which the salary is sensitive."""

import csv
import io
from datetime import timedelta

from collectorweb.sensitive.marks import mark
from lines.components.document import LineFile
from lines.demo.hr_people import Company, Person
from lines.demo.nights import last_night, run_on
from lines.runs.publishing import import_line

_PEOPLE = 60
_LINE = b"""
format: 1
id: demo-payroll
name: Payroll export (demo)
description: Made-up salaries, which only an admin sees. Sign in as auditor to see the same report without them.
variables: {input: payroll.csv}
start: payroll
components:
  - id: payroll
    type: csv_source
    name: Payroll export
    path: "{config.input}"
    attributes: [{name: salary, type: Number}]
  - id: bands
    type: update
    name: Work out the band
    actions: [{action: add, attribute: pay_band, value: "{dataset.salary.get() < 55000 ? 'A' : 'B'}"}]
  - {id: pay, type: data_filter, name: Compare with last night, unique: [id], first_run: baseline}
transitions:
  - {from: payroll, to: bands}
  - {from: bands, to: pay}
"""


def load() -> None:
    mark("salary", "Made up for the demo.")
    revision, last = import_line(LineFile.parse(_LINE), None), last_night()
    people = Company(_PEOPLE, last.date()).people
    run_on(last - timedelta(days=1), revision, "payroll.csv", _export(people, raised=""))
    run_on(last, revision, "payroll.csv", _export(people, raised="Engineering"))


def _export(people: list[Person], raised: str) -> str:
    """Those of the department `raised` get 3% more."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["id", "name", "department", "salary"])
    for person in people:
        salary = (
            (40_000 + 700 * (int(person["id"]) * 17 % 50)) * (103 if person["department"] == raised else 100) // 100
        )
        writer.writerow([person["id"], person["name"], person["department"], salary])
    return text.getvalue()

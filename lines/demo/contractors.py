"""A monthly list of made-up contractors, whose contracts move on by a month: a standing decision, and a flag."""

from datetime import date, datetime, timedelta

import numpy as np
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from lines.components.document import LineFile
from lines.demo.nights import last_night, run_on
from lines.models import Revision, Run
from lines.models.review import Decision, SignOff
from lines.reports.changes import ChangeTable
from lines.reports.review import Review, sign_off
from lines.reports.standing import deciding
from lines.runs.publishing import import_line

_LINE = b"""
format: 1
id: demo-contractors
name: Contractors (demo)
description: The monthly list of made-up contractors.
variables: {input: contractors.csv}
start: list
components:
  - {id: list, type: csv_source, name: The agency's list, path: "{config.input}"}
  - {id: contracts, type: data_filter, name: Compare with last month, unique: [id]}
transitions:
  - {from: list, to: contracts}
"""
_NAMES = [f"{given} {surname}" for given in ("Ada", "Bao", "Ines", "Omar") for surname in ("Ash", "Elm", "Ivy")]


def load() -> None:
    revision = import_line(LineFile.parse(_LINE), None)
    reviewer, _ = User.objects.get_or_create(
        username="demo-reviewer", defaults={"is_active": False, "password": make_password(None)}
    )
    first, second, third = (last_night() - timedelta(days=days) for days in (68, 38, 8))
    rates = dict.fromkeys(_NAMES, 600)
    opening = _run(revision, first, 0, rates)
    sign_off(opening, reviewer)

    renewed = _run(revision, second, 1, rates | {"Bao Elm": 900})
    change_set = renewed.change_sets.get()
    table = change_set.table()
    assert table
    review = Review(change_set, ChangeTable(table))
    reason, until = "The agency renews every contract month by month.", last_night().date() + timedelta(days=150)
    standing = deciding.make(review, review.folding.patterns[0], reason, until, reviewer)
    review.decide(_NAMES.index("Bao Elm"), Decision.Verdict.FLAGGED, "Who agreed to this rate?", reviewer)
    sign_off(renewed, reviewer)
    for run, night in ((opening, first), (renewed, second)):
        morning = night + timedelta(hours=7)
        SignOff.objects.filter(run=run).update(at=morning)
        Decision.objects.filter(change_set__run=run).update(at=morning)
    standing.at = morning
    standing.save()

    _run(revision, third, 2, rates | {"Bao Elm": 900, "Ines Ivy": 650})


def _run(revision: Revision, night: datetime, renewals: int, rates: dict[str, int]) -> Run:
    month = np.datetime64(last_night().date(), "M") + renewals
    ends: list[date] = [((month + number % 3).astype("M8[D]") - 1).item() for number in range(len(rates))]
    rows = [f"C{number + 101},{name},{rates[name]},{ends[number]}\n" for number, name in enumerate(rates)]
    return run_on(night, revision, "contractors.csv", "".join(["id,name,day_rate,contract_end\n", *rows]))

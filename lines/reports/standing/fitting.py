"""Which changes fit a pattern that was found in another run. One change is enough: no test of chance applies."""

import numpy as np
import pandas as pd

from lines.engine.columns import Rows
from lines.models.standing import Expectation
from lines.reports.changes import ChangeTable
from lines.reports.patterns import forms, shifts
from lines.reports.patterns.edits import Edits
from lines.reports.patterns.pattern import Pattern, brief
from lines.reports.rows import equal_to


def expectation_of(pattern: Pattern, changes: ChangeTable) -> Expectation | None:
    """None for what says nothing of a later run, such as the rest."""
    if pattern.terms is None:
        return None
    if pattern.kind != "changed":
        name, value = pattern.terms
        text = f"{pattern.kind.capitalize()} records with {name} = {brief(value)}"
        return Expectation(pattern.kind, [], False, pattern.rule, pattern.terms, text)
    unit = changes.units.get(pattern.attribute, (pattern.attribute,))
    is_list = any(map(changes.is_list, unit))
    return Expectation(pattern.kind, list(unit), is_list, pattern.rule, pattern.terms, pattern.text)


def rows_that_fit(expected: Expectation, changes: ChangeTable) -> Rows:
    if expected.kind != "changed":
        return _records_that_fit(expected, changes)
    unit = tuple(expected.attributes)
    rows = np.flatnonzero(changes.changed_in(unit[0]))
    # Once the attribute is a list, or is aligned with others, the same terms would mean other changes.
    if not len(rows) or changes.units.get(unit[0]) != unit or any(map(changes.is_list, unit)) != expected.is_list:
        return rows[:0]
    fits = _edits_that_fit(expected.rule, expected.terms, Edits.of(changes, unit, rows, None))
    return np.asarray(fits.index[fits], np.int64)


def _records_that_fit(expected: Expectation, changes: ChangeTable) -> Rows:
    (name, value), rows = expected.terms, np.flatnonzero(changes.of_kind(expected.kind))
    if not len(rows) or name not in changes.names(expected.kind):
        return rows[:0]
    return rows[equal_to(changes.texts(name, rows, before=expected.kind == "deleted"), value)]


def _edits_that_fit(rule: str, terms: list[str], edits: Edits) -> "pd.Series[bool]":
    before, after = edits.frame["before"], edits.frame["after"]
    match rule:
        case "emptied" | "filled":
            return edits.frame[rule]
        case "value":
            return (before == terms[0]) & (after == terms[1])
        case "became":
            return after == terms[0]
        case "replaced":
            return forms.have_edit(edits.frame, *terms) & (before != "") & (after != "")
        case "months":
            return shifts.months_moved(shifts.read_dates(edits, *terms[1:])) == float(terms[0])
        case "moved":
            return shifts.seconds_moved(shifts.read_dates(edits, *terms[1:])) == float(terms[0])
        case "step":
            return shifts.steps(shifts.read_numbers(edits)) == float(terms[0])
        case "percent":
            return shifts.percentages(shifts.read_numbers(edits)) == float(terms[0])
        case _:
            return forms.differ_only_in(rule, edits)

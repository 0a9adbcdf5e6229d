"""A round is frozen without sensitive values. Those that are marked later are left out as its tables are shown."""

import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.sight import seeing_every_team
from findings.models import Check
from findings.models.withholding import withheld_checks
from ledger.concepts import Concept
from ledger.sensitive import ledger_hiding
from reviews.models import Round
from reviews.tables import Columns, Records, Tables, tables_of

_ORGANISATION = [(Concept.IDENTITY, "organisation"), (Concept.ORGANISATION, "name")]
_APPLICATION = [(Concept.PERMISSION, "application"), (Concept.APPLICATION, "name")]
_HELD = (Concept.GROUP, Concept.PERMISSION)

_MADE_FROM = {
    ("people", "name"): [(Concept.IDENTITY, "given_name"), (Concept.IDENTITY, "surname")],
    ("people", "mail"): [(Concept.IDENTITY, "mail")],
    ("people", "title"): [(Concept.IDENTITY, "title"), (Concept.IDENTITY, "job_title")],
    ("people", "organisation"): _ORGANISATION,
    ("people", "has_left"): [(Concept.IDENTITY, name) for name in ("start", "end", "active")],
    ("accounts", "login"): [(Concept.ACCOUNT, "login")],
    ("accounts", "last_login"): [(Concept.ACCOUNT, "last_login")],
    ("accounts", "system"): _APPLICATION,
    ("things", "name"): [(concept, "name") for concept in _HELD],
    ("things", "description"): [(concept, name) for concept in _HELD for name in ("description", "comment")],
    ("things", "application"): _APPLICATION,
    ("items", "came_from"): _ORGANISATION,
}
_STAND_INS = {"name": "id", "login": "id", "system": "silo"}


@seeing_every_team()
def shown_tables(round: Round) -> Tables:
    """For the present sight. Raises `Withheld` if records are named by what is sensitive."""
    tables, hiding = tables_of(round), ledger_hiding()
    if not hiding.marks:
        return tables
    for concept in Concept:
        hiding.require_shown_key(concept)
    shown = {name: getattr(tables, name).table for name in ("people", "accounts", "things", "items")}
    for (name, column), sources in _MADE_FROM.items():
        if any(hiding.hides(*source) for source in sources):
            shown[name] = _with(shown[name], column, _stand_in(shown[name], column))
    for title in Check.objects.filter(pk__in=withheld_checks()).values_list("title", flat=True):
        findings = shown["items"]["findings"]
        shown["items"] = _with(
            shown["items"], "findings", pc.if_else(pc.match_substring(findings, title), None, findings)
        )
    return Tables(
        Records(shown["people"]), Records(shown["accounts"]), Records(shown["things"]), Columns(shown["items"])
    )


def _stand_in(table: pa.Table, column: str) -> pa.ChunkedArray:
    if column in _STAND_INS:
        return table[_STAND_INS[column]]
    blank = pa.scalar(False) if column == "has_left" else pa.scalar(None, table[column].type)
    return pa.chunked_array([pa.repeat(blank, len(table))])


def _with(table: pa.Table, column: str, values: pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(column), column, values)

"""Standing checks: what an auditor looks for every time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ledger.concepts import SILO, Concept
from ledger.listing import Listing
from ledger.queries import listed
from ledger.reading import Ledger
from ledger.references import AMBIGUOUS, EMPTY, Row, as_rows
from lines.engine.columns import Rows
from lines.reports.rows import in_order

_ROW_BITS = 40


@dataclass(frozen=True)
class Check:
    title: str
    summary: str
    find: Callable[[Ledger, str], Listing]
    """Takes the text to search for."""
    count: Callable[[Ledger], int]


def _without_identity(ledger: Ledger) -> Rows:
    return ledger.accounts[ledger.owners[ledger.accounts] < 0]


def _orphans(ledger: Ledger, search: str = "") -> Listing:
    return listed(ledger, Concept.ACCOUNT, _without_identity(ledger), search)


def _of_leavers(ledger: Ledger) -> Rows:
    disabled = ledger.records(Concept.ACCOUNT).flags("disabled", True)[ledger.telling(Concept.ACCOUNT, "disabled")]
    found = np.isin(ledger.owners, np.flatnonzero(ledger.have_left)) & ~disabled
    return ledger.accounts[found[ledger.accounts]]


def _leavers(ledger: Ledger, search: str = "") -> Listing:
    rows = _of_leavers(ledger)
    if search.strip():
        rows = ledger.accounts_containing(search, rows)

    def fetch(chosen: Rows) -> list[Row]:
        people = ledger.owners[chosen]
        cells: dict[str, list[Any]] = {
            "account": ledger.references(Concept.ACCOUNT, chosen),
            **{name: ledger.told(Concept.ACCOUNT, name, chosen) for name in (SILO, "last_login", "identity")},
            **{name: ledger.values(Concept.IDENTITY, name, people) for name in ("end", "active", "manager")},
        }
        return as_rows(cells)

    names = ["account", SILO, "last_login", "identity", "end", "active", "manager"]
    return Listing(
        names,
        in_order(rows, ledger.records(Concept.ACCOUNT).labels.take(rows)),
        fetch,
        ["account", "identity", "manager"],
    )


_REFERRING = [(concept, name) for concept in Concept for name, field in concept.fields.items() if field.refers_to]


def _dangling(ledger: Ledger, search: str = "") -> Listing:
    """A finding is numbered by its field's place in `_REFERRING`, and by its record's row."""
    findings = []
    for index, (concept, name) in enumerate(_REFERRING):
        rows = np.flatnonzero(ledger.resolved(concept, name) < EMPTY)
        if len(rows) and search.strip():
            rows = rows[ledger.containing(concept, search)[rows]]
        findings.append(rows + (index << _ROW_BITS))

    def fetch(chosen: Rows) -> list[Row]:
        indexes, rows = np.divmod(chosen, 1 << _ROW_BITS)
        return [
            row for index in np.unique(indexes) for row in _findings(ledger, *_REFERRING[index], rows[indexes == index])
        ]

    return Listing(["concept", SILO, "record", "field", "key", "problem"], np.concatenate(findings), fetch, ["record"])


def _findings(ledger: Ledger, concept: Concept, name: str, rows: Rows) -> list[Row]:
    records, wanted = ledger.records(concept), " or ".join(concept.fields[name].refers_to)
    others = [part for part in concept.key if part != name]
    cells: dict[str, list[Any]] = {
        "concept": [concept.value] * len(rows),
        SILO: records.values(SILO, rows),
        "record": ledger.values(concept, others[0], rows) if concept.is_link else ledger.references(concept, rows),
        "field": [name] * len(rows),
        "key": records.values(name, rows),
        "problem": [
            f"More than one {wanted} has this key" if node == AMBIGUOUS else f"No {wanted} has this key"
            for node in ledger.resolved(concept, name)[rows]
        ],
    }
    return as_rows(cells)


CHECKS = {
    "leavers": Check(
        "Enabled accounts of people who have left",
        "The identity's end has passed, or it is inactive and no future starter. The account is not marked disabled.",
        _leavers,
        lambda ledger: len(_of_leavers(ledger)),
    ),
    "no-identity": Check(
        "Accounts with no identity",
        "The account names no identity, or one that the ledger lacks.",
        _orphans,
        lambda ledger: len(_without_identity(ledger)),
    ),
    "references": Check(
        "References to things that the ledger lacks",
        "A key leads to no record, or to several. Access is not followed through it.",
        _dangling,
        lambda ledger: len(_dangling(ledger)),
    ),
}

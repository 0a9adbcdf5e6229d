"""What rules and decisions made of a few accounts in each version, by the SQL that serves a whole day."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import SILO, Concept
from ledger.derived.comparable import values_of
from ledger.derived.fits import Population, fits_of
from ledger.derived.loads import extra_in
from ledger.derived.owner_tables import OWNER_LINKS
from ledger.derived.owners import exempt_accounts, last_decisions, numbered_fits
from ledger.derived.store import table_of
from ledger.engine import Engine
from ledger.listing import Row
from ledger.models import OwnerEntry
from ledger.queries.links import entries_numbered
from ledger.reading import Ledger
from ledger.rules import Rule

_TEXT, _NUMBER, _MOMENT = pa.string(), pa.int32(), pa.timestamp("us", "UTC")
_NAMED = {"node": _NUMBER, SILO: _TEXT, "id": _TEXT, "id_key": _TEXT}
_ACCOUNT = _NAMED | {"login": _TEXT, "identity": _TEXT, "identity_ref": _NUMBER, "person": _NUMBER}
_PERSON = _NAMED | dict.fromkeys(("label", "mail", "given_name", "surname"), _TEXT)
_PERSON |= {"ref": _NUMBER, "start": _MOMENT, "end": _MOMENT, "active": pa.bool_()}


class Point(NamedTuple):
    """A place in the two logs. All that is up to it has happened."""

    at: datetime
    commit: int
    """Tells apart the commits of one moment."""
    entry: int


class Ownership:
    """First it helps to pick out the records that concern a history. `keep_to` ends that."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._engine = Engine()
        self._rule_entries = list(ledger.owner_log.filter(kind=OwnerEntry.Kind.RULES).select_related("author"))
        self._rules = {rule for entry in self._rule_entries for rule in entry.rule_set.rules}
        self._decisions = table_of(ledger.recipes.owners.decision_rows())
        self._account_past, self._identity_past = ledger.table("account_past"), ledger.table("identity_past")
        self._known: list[tuple[list[pa.Table], list[OwnerEntry], list[Row]]] = []
        self.entries: dict[int, OwnerEntry] = {}
        """By number, those that concern the records."""

    def accounts_of(self, people: Collection[str], accounts: pa.Table) -> set[str]:
        """The keys of the accounts that any rule or decision may have given to these people."""
        found = set(_among(self._decisions, "owner_key", people)["id_key"].to_pylist())
        for rule in self._rules:
            wanted = _among(self._values_of_people(rule), "id_key", people)
            sql = f"SELECT id_key FROM ({_values(rule, accounts)}) SEMI JOIN wanted USING (value)"
            found.update(self._engine.select(sql, accounts=accounts, wanted=wanted)["id_key"].to_pylist())
        return found

    def people_of(self, keys: Collection[str], accounts: pa.Table) -> set[str]:
        """The reverse of `accounts_of`."""
        found = set(_among(self._decisions, "id_key", keys)["owner_key"].to_pylist())
        own = _among(accounts, "id_key", keys)
        for rule in self._rules:
            sql = f"SELECT id_key FROM held SEMI JOIN ({_values(rule, own)}) USING (value)"
            found.update(
                self._engine.select(sql, accounts=own, held=self._values_of_people(rule))["id_key"].to_pylist()
            )
        return found

    def _values_of_people(self, rule: Rule) -> pa.Table:
        return table_of(self._ledger.recipes.owners.values_of_people(rule))

    def keep_to(self, accounts: Collection[tuple[str, str]], people: Collection[str]) -> None:
        """`accounts` are silos and keys."""
        silos, keys = {silo for silo, _ in accounts}, {key for _, key in accounts}
        self._decisions = _among(_among(self._decisions, "id_key", keys), SILO, silos)
        self._account_past = _among(self._account_past, "id_key", keys)
        self._identity_past = _among(self._identity_past, "id_key", people)
        self.entries = {entry.number: entry for entry in self._rule_entries if entry.silo in silos}
        self.entries |= entries_numbered(self._decisions["entry"].unique().to_pylist())

    def people_before(self, point: Point) -> list[Row]:
        """Each version that a person had until then, the oldest first."""
        rows = _before(self._identity_past, point).filter(pc.field("event") != "new").sort_by("at")
        return list(rows.select([SILO, "id", "id_key", "given_name", "surname"]).to_pylist())

    def links(self, accounts: Sequence[Row], people: Sequence[Row], point: Point) -> list[Row]:
        """The rows of `owner_links`. Each account and person has its `node`, and each account its load's `person`."""
        entries = [entry for number, entry in sorted(self.entries.items()) if number <= point.entry]
        pasts = [_before(past, point) for past in (self._account_past, self._identity_past)]
        tables = [_table(accounts, _ACCOUNT), _table(people, _PERSON), *pasts]
        for known_tables, known_entries, links in self._known:
            if (known_tables, known_entries) == (tables, entries):
                return links
        self._known.append((tables, entries, self._link(entries, *tables)))
        return self._known[-1][2]

    def _link(self, entries: list[OwnerEntry], accounts: pa.Table, people: pa.Table, *pasts: pa.Table) -> list[Row]:
        population = Population(accounts, people.filter(pc.field("node") > 0), people, *pasts)
        current = {entry.silo: entry for entry in entries if entry.rules}
        fits = {
            entry.number: [fits_of(self._engine, rule, silo, population) for rule in entry.rule_set.rules]
            for silo, entry in current.items()
        }
        decisions = self._decisions.filter(pc.field("entry") <= max((entry.number for entry in entries), default=0))
        links = self._engine.select(
            OWNER_LINKS,
            stated_owners=accounts,
            known_people=people,
            rule_fits=numbered_fits(fits),
            owner_decisions=last_decisions(self._engine, decisions, population.account_past),
            exempt_accounts=exempt_accounts(self._engine, accounts, {silo: e.rule_set for silo, e in current.items()}),
        )
        return list(links.to_pylist())


def _values(rule: Rule, accounts: pa.Table) -> str:
    return f"SELECT id_key, unnest({values_of(rule, Concept.ACCOUNT, accounts)}) AS value FROM accounts"


def _among(table: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    return table.filter(pc.is_in(table[column], pa.array(list(values), _TEXT)))


def _before(past: pa.Table, point: Point) -> pa.Table:
    at = pa.scalar(point.at, _MOMENT)
    return past.filter((pc.field("at") < at) | ((pc.field("at") == at) & (pc.field("commit") <= point.commit)))


def _table(rows: Sequence[Row], columns: dict[str, pa.DataType]) -> pa.Table:
    extras = sorted({name for row in rows for name in row if extra_in(name)})
    return pa.Table.from_pylist(list(rows), pa.schema(columns | dict.fromkeys(extras, _TEXT)))

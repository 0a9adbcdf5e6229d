"""The tables that rules and decisions bring to `owner_links`, which says whose each account is.

A history makes them too, from a few records. So each has a function that takes tables, and `recipes` feeds those.
"""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.derived.comparable import column_of, items_of
from ledger.derived.fits import COMINGS, FITS
from ledger.engine import Engine, node_table
from ledger.keys import normal_key, normal_keys
from ledger.models import OwnerEntry
from ledger.rules import RuleSet

_TEXT, _NUMBER, _MOMENT = pa.string(), pa.int32(), pa.timestamp("us", "UTC")
_DECISIONS = pa.schema(
    {"entry": _NUMBER, "at": _MOMENT}
    | dict.fromkeys(("kind", SILO, "owner_silo", "owner_key", "id_key", "identity_then"), _TEXT)
)
_ENTRIES = pa.schema({"entry": _NUMBER, "place": _NUMBER, "rule": _TEXT, "author": _TEXT, "at": _MOMENT})
_NUMBERED_FITS = FITS.append(pa.field("entry", _NUMBER)).append(pa.field("place", _NUMBER))


def decision_rows(entries: Iterable[OwnerEntry]) -> pa.Table:
    """A row for each account of each decision, also of those that a later one has replaced."""
    rows: list[dict[str, object]] = []
    for entry in entries:
        shared = {"entry": entry.number, "at": entry.at, "kind": entry.kind, SILO: entry.silo}
        shared |= {"owner_silo": entry.owner_silo, "owner_key": normal_key(entry.owner_id)}
        rows += (shared | {"id_key": key, "identity_then": named} for key, named in entry.accounts.items())
    table = pa.Table.from_pylist(rows, _DECISIONS)
    return table.set_column(
        _DECISIONS.get_field_index("id_key"), "id_key", normal_keys(table["id_key"].combine_chunks())
    )


def last_decisions(engine: Engine, decisions: pa.Table, account_past: pa.Table) -> pa.Table:
    """One `has_lapsed` if its account was deleted since, and another that may be someone else's has taken the id."""
    sql = f"""
        SELECT decisions.*, coalesce(deleted_at > "at" AND appeared_at > "at", false) AS has_lapsed
        FROM decisions LEFT JOIN ({COMINGS}) USING (silo, id_key)
        QUALIFY entry = max(entry) OVER (PARTITION BY silo, id_key) AND kind <> '{OwnerEntry.Kind.UNDO}'
    """
    return engine.select(sql, decisions=decisions, account_past=account_past)


def entry_rows(entries: Iterable[OwnerEntry]) -> pa.Table:
    """A row for each decision, with 0 as its place, and for each rule."""
    rows = [
        {"entry": entry.number, "place": place, "rule": rule and str(rule), "author": entry.author_name, "at": entry.at}
        for entry in entries
        for place, rule in (enumerate(entry.rule_set.rules, 1) if entry.rules else [(0, None)])
    ]
    return pa.Table.from_pylist(rows, _ENTRIES)


def numbered_fits(fits: Mapping[int, Sequence[pa.Table]]) -> pa.Table:
    """`fits` has those of each rule, in order, under the number of the entry that holds the rules."""
    tables = [_NUMBERED_FITS.empty_table()]
    for entry, of_rules in fits.items():
        for place, table in enumerate(of_rules, 1):
            numbers = (pa.repeat(pa.scalar(number, _NUMBER), len(table)) for number in (entry, place))
            tables.append(pa.table([*table.columns, *numbers], schema=_NUMBERED_FITS))
    return pa.concat_tables(tables)


def exempt_accounts(engine: Engine, accounts: pa.Table, rule_sets: Mapping[str, RuleSet]) -> pa.Table:
    """The nodes of those that need no owner."""

    def exempt(rule_set: RuleSet, in_silo: str, silos: list[str]) -> pa.Table:
        values = items_of(f"lower({column_of(Concept.ACCOUNT, rule_set.exempt_by, accounts)})")
        sql = f"""SELECT node FROM accounts
                  WHERE silo {in_silo} (SELECT unnest($silos::VARCHAR[]))
                    AND list_has_any({values}, [lower(value) FOR value IN $values::VARCHAR[]])"""
        return engine.select(sql, accounts=accounts, silos=silos, values=list(rule_set.exempt_values))

    own = [exempt(rule_set, "IN", [silo]) for silo, rule_set in rule_sets.items()]
    return pa.concat_tables([node_table([]), exempt(RuleSet(), "NOT IN", list(rule_sets)), *own])

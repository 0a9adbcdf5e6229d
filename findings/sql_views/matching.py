"""The view `matching_rules`, by which a check tells an account that lost its value from one that lost its rule."""

import pyarrow as pa

from ledger.added_views import AddedView
from ledger.reading import Ledger
from ledger.sql_views import Column

_SCHEMA = pa.schema({"silo": pa.string(), "rule": pa.string()})


def _table(ledger: Ledger) -> pa.Table:
    entries = ledger.rule_entries.items()
    rows = [{"silo": silo, "rule": str(rule)} for silo, entry in entries for rule in entry.rule_set.rules]
    return pa.Table.from_pylist(rows, _SCHEMA)


MATCHING_RULES = AddedView(
    "Each matching rule that is in force",
    lambda day: [Column("silo", "silo", "That of its accounts"), Column("rule", "rule", "As in account_owners")],
    lambda day: "FROM rules_in_force",
    tables={"rules_in_force": _table},
    made_from=("link_authors",),
)

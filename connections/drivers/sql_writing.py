"""Writing a run's changes to one database in one transaction, in an order that its foreign keys allow.

Deletes come first, from the tables that refer to others up to those that they refer to. The rows to write follow, in
the opposite order. Two kinds of row that others refer to are not deleted first, as that would fail or take the others
with it: one that is written again under an equal key stays, and one that written rows still refer to goes last.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import sqlalchemy as sa

from connections.drivers.database import Session
from connections.drivers.dialects.base import ForeignKey
from connections.drivers.sql_table import Row, TableChange
from connections.settings.sql import SqlSettings
from connections.tables import Change, Naming


@dataclass(eq=False)
class _Table:
    """A table, with what is to be done to it."""

    clause: sa.TableClause
    changes: list[tuple[TableChange, Naming]] = field(default_factory=list)
    parents: list[tuple["_Table", ForeignKey]] = field(default_factory=list)
    children: list[tuple["_Table", ForeignKey]] = field(default_factory=list)
    """Like `parents`, it has only tables that are changed too, and may have the table itself."""

    def of(self, *operations: str) -> list[tuple[TableChange, Naming]]:
        return [(change, naming) for change, naming in self.changes if change.operation in operations]


def write_tables(settings: SqlSettings, changes: Sequence[tuple[str, Change, Naming]]) -> None:
    """Each change comes with its table's name, and with what surrounds the work on it."""
    first = changes[0][2]
    with first():
        session = Session(settings, writing=True, lock_seconds=settings.lock_timeout)
    with session:
        tables = _parents_first(_tables(session, changes))
        left = []
        for table in reversed(tables):
            for change, naming in table.of("delete", "replace"):
                with naming():
                    if keys := _delete_first(session, table, change):
                        left.append((table, change, naming, keys))
        for table in tables:
            for change, naming in table.of("replace", "upsert", "update"):
                with naming():
                    _write(table, change)
        for table, change, naming, keys in left:
            with naming():
                change.apply(_delete_unreferenced(table, change, keys))
        with first(), session.waiting():
            session.connection.commit()


def _tables(session: Session, changes: Sequence[tuple[str, Change, Naming]]) -> list[_Table]:
    identity = session.dialect.table_identity
    tables: dict[object, _Table] = {}
    for name, change, naming in changes:
        with naming(), session.waiting():
            made = TableChange(session, name, change)
        table = tables.setdefault(identity(made.table.schema, made.table.name), _Table(made.table))
        table.changes.append((made, naming))
    for table in tables.values():
        with table.changes[0][1](), session.waiting():
            for key in session.dialect.foreign_keys(table.clause):
                if parent := tables.get(identity(key.parent_schema, key.parent)):
                    table.parents.append((parent, key))
                    parent.children.append((table, key))
    return list(tables.values())


def _parents_first(tables: list[_Table]) -> list[_Table]:
    """Of tables that refer to each other in a circle, the first to be written stays first."""
    parents = {table: {parent for parent, _ in table.parents if parent is not table} for table in tables}
    while True:
        try:
            return list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            circle = error.args[1]
            parents[min(circle, key=tables.index)] -= set(circle)


def _delete_first(session: Session, table: _Table, change: TableChange) -> set[Row]:
    """Gives the keys of the rows that must wait until the others are written."""
    if change.operation == "replace":
        change.clear()
        return set()
    upserts = [upsert for upsert, _ in table.of("upsert")]
    with session.waiting():
        referenced = table.children or (upserts and session.dialect.is_referenced(table.clause))
    # With other keys, a row that is written could be taken for one that is still to be deleted.
    if not referenced or table.of("replace") or any(set(upsert.keys) != set(change.keys) for upsert in upserts):
        change.apply_all()
        return set()
    keys = change.stored_keys(change.keys, change.rows())
    for upsert in upserts if keys else ():
        again = keys & upsert.stored_keys(change.keys, upsert.keys_of_rows(change.keys))
        upsert.respells_keys |= bool(again)
        keys -= again
    return _delete_unreferenced(table, change, keys)


def _delete_unreferenced(table: _Table, change: TableChange, keys: set[Row]) -> set[Row]:
    """Gives the keys of the rows that others still refer to."""
    references = [(child.clause, key) for child, key in table.children]
    while keys:
        held = change.stored_keys(change.keys, keys, references) if references else set()
        if held >= keys:
            break
        change.apply(keys - held)
        keys = held  # In a table that refers to itself, more rows may be free now.
    return keys


def _write(table: _Table, change: TableChange) -> None:
    own = [key for parent, key in table.parents if parent is table]
    links = [key for key in own if {*key.columns, *key.parent_columns} <= set(change.columns)]
    if not links or change.operation == "update":
        change.apply_all()
        return
    for rows in _generations(change, links):
        change.apply(rows)


def _generations(change: TableChange, links: Sequence[ForeignKey]) -> list[list[Row]]:
    """The rows in groups, so that in a table that refers to itself a manager is written before their staff."""

    def values(row: Row, columns: Sequence[str]) -> Row:
        return tuple(str(row[change.columns.index(column)]) for column in columns)

    rows = list({values(row, change.keys) or at: row for at, row in enumerate(change.rows())}.values())
    needs: dict[int, set[int]] = defaultdict(set)
    for link in links:
        places = {values(row, link.parent_columns): at for at, row in enumerate(rows)}
        for at, row in enumerate(rows):
            needs[at] |= {places.get(values(row, link.columns), at)} - {at}
    sorter, groups = TopologicalSorter(needs), []
    with suppress(CycleError):  # The rows of a circle, and those that need them, go last.
        sorter.prepare()
    while ready := sorted(sorter.get_ready()):
        groups.append(ready)
        sorter.done(*ready)
    groups.append(sorted(set(needs).difference(*groups)))
    return [[rows[at] for at in group] for group in groups if group]

"""One change to one database table: its columns there, and the statements that apply it."""

import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
import sqlalchemy as sa

from collectorweb.declarations.wording import listed
from connections.drivers.database import Session, table_clause
from connections.drivers.dialects.base import ForeignKey
from connections.drivers.sql_staging import create_staged, merging, needs_staging
from connections.drivers.sql_values import ColumnType, Converter
from connections.errors import AccessError
from connections.formats.tables import tidy_cells
from connections.formats.text import Cell
from connections.tables import Change, ColumnarRows

Row = Sequence[object]
_Item = TypeVar("_Item")

_CHUNK_ROWS = 1_000
_BULK_ROWS = 500
"""Fewer rows than these are not worth a temporary table."""
_KEYS_AT_ONCE = 200
_EMPTY: Sequence[object] = (None, "", [], [""], [None])
# PostgreSQL gives a parameter one type, so a key that is both stored and compared is sent twice.
_VALUE, _KEY = "collectorweb_value_{}", "collectorweb_key_{}"


class TableChange:
    """Its rows hold a parameter for each column of `table`. Those of a delete hold only the keys."""

    def __init__(self, session: Session, name: str, change: Change) -> None:
        self._session = session
        self._change = change
        self.operation = change.operation
        wanted = list(change.keys if change.operation == "delete" else change.headings)
        self._positions = [change.headings.index(heading) for heading in wanted]
        self._types = _column_types(session, name, wanted)
        self.table = table_clause(name, *self._types)
        self.columns = list(self._types)
        self.keys = [self.columns[wanted.index(key)] for key in change.keys]
        self._key_positions = [self.columns.index(key) for key in self.keys]
        self.respells_keys = False
        """A row that is found also gets its key's new spelling, such as Ann for ann."""

    def rows(self) -> Iterator[Row]:
        converters = [self._session.dialect.converter(kind) for kind in self._types.values()]
        plan = list(zip(self.columns, self._positions, converters, strict=True))
        for cells in self._change.rows:
            yield [_parameter(cells[at], column, convert) for column, at, convert in plan]

    def clear(self) -> None:
        self._execute(sa.delete(self.table))

    def apply_all(self) -> None:
        # What the database refuses in bulk is tried row by row, which may succeed, or else says what is at fault.
        if not (self._session.dialect.copies and self._session.attempt(self._apply_in_bulk)):
            self.apply(self.rows())

    def apply(self, rows: Iterable[Row]) -> None:
        with self._session.waiting():
            staged = create_staged(self._session, self.table) if self._needs_staging else None
        if staged is None:
            for chunk in _chunks(rows, _CHUNK_ROWS):
                self._apply_each(chunk)
            return
        for numbered in _chunks(([*row, at] for at, row in enumerate(rows)), _CHUNK_ROWS):
            self._execute(_insert(staged), _parameters(numbered, ()))
        for statement in merging(self.table, staged, self.operation, self.keys, self._updated()):
            self._execute(statement)

    def stored_keys(
        self, keys: Sequence[str], rows: Iterable[Row], referred_to_by: Sequence[tuple[sa.TableClause, ForeignKey]] = ()
    ) -> set[Row]:
        """The keys as the table spells them, of its rows that these find. Only the database knows which are equal."""
        names = dict.fromkeys([*keys, *(name for _, key in referred_to_by for name in key.parent_columns)])
        table = sa.table(self.table.name, *map(sa.column, names), schema=self.table.schema)
        columns = [table.c[key] for key in keys]
        wanted = sa.or_(*(_refers(child, key, table) for child, key in referred_to_by)) if referred_to_by else sa.true()
        found: set[Row] = set()
        for chunk in _chunks(rows, max(1, _KEYS_AT_ONCE // len(keys))):
            values = {f"key_{n}_{at}": value for n, row in enumerate(chunk) for at, value in enumerate(row)}
            each = (
                sa.and_(*(column == sa.bindparam(f"key_{n}_{at}") for at, column in enumerate(columns)))
                for n in range(len(chunk))
            )
            query = sa.select(*columns).where(sa.or_(*each), wanted)
            with self._session.waiting():
                found.update(map(tuple, self._session.connection.execute(query, values)))
        return found

    def keys_of_rows(self, keys: Sequence[str]) -> Iterator[Row]:
        positions = [self.columns.index(key) for key in keys]
        return (tuple(row[at] for at in positions) for row in self.rows())

    @cached_property
    def _needs_staging(self) -> bool:
        return needs_staging(self._session, self.table, self.keys)

    def _updated(self) -> list[str]:
        respelt = [key for key in self.keys if self.respells_keys and isinstance(self._types[key], sa.String)]
        return [column for column in self.columns if column in respelt or column not in self.keys]

    def _apply_in_bulk(self) -> bool:
        from connections.drivers.sql_bulk import BulkWriter

        with closing(self._text_batches(self.columns[:1])) as batches:
            if sum(map(len, islice(batches, 2))) < _BULK_ROWS:
                return False
        writer = BulkWriter(self._session, self.table, self.operation, self.keys, self._updated())
        with self._session.waiting():
            unindexed = self._needs_staging
        if not unindexed:
            return writer.write_in_rounds(self._text_batches)
        writer.write_unindexed(self._text_batches)
        return True

    def _text_batches(self, columns: Sequence[str]) -> Generator[pa.RecordBatch]:
        """Some of the parameters of `rows`, as columns of text."""
        rows = self._change.rows
        if isinstance(rows, ColumnarRows):
            places = dict(zip(self.columns, self._positions, strict=True))
            for batch in rows.batches():
                yield pa.record_batch({name: self._text_column(rows, batch, name, places[name]) for name in columns})
        else:
            for chunk in _chunks(self.rows(), _CHUNK_ROWS):
                yield pa.record_batch(list(map(_texts, zip(*chunk, strict=True))), self.columns).select(columns)

    def _text_column(self, rows: ColumnarRows, batch: pa.RecordBatch, column: str, position: int) -> pa.Array:
        values, kind, dialect = batch.column(position), self._types[column], self._session.dialect
        if pa.types.is_string(values.type) and dialect.takes_text_as_it_is(kind):
            return tidy_cells(values, trim=False)
        convert = dialect.converter(kind)

        def converted(some: pa.Array) -> pa.Array:
            return _texts(_parameter(cell, column, convert) for cell in rows.cells(position, some))

        if pa.types.is_list(values.type):
            return converted(values)
        distinct = values.dictionary_encode()
        return converted(distinct.dictionary).take(distinct.indices)

    def _apply_each(self, rows: list[Row]) -> None:
        """Uses plain statements that every database has, and that need no unique index."""
        table, parameters = self.table, _parameters(rows, self._key_positions)
        if self.operation == "replace":
            self._execute(_insert(table), parameters)
            return
        match = [table.c[self.columns[at]] == sa.bindparam(_KEY.format(at)) for at in self._key_positions]
        if self.operation == "delete":
            self._execute(sa.delete(table).where(*match), parameters)
            return
        values = {column: _value(at) for at, column in enumerate(self.columns)}
        changed = {column: values[column] for column in self._updated()}
        update = sa.update(table).where(*match).values(changed)
        updated = self._execute(update, parameters) if changed else 0
        if self.operation == "upsert":
            absent = sa.select(*values.values()).where(~sa.exists().where(*match))
            inserted = self._execute(sa.insert(table).from_select(self.columns, absent), parameters)
            if changed and inserted and updated + inserted != len(rows):
                # Some of the new rows share a key, and only the first of them went in. The last must count.
                self._execute(update, parameters)

    def _execute(self, statement: sa.Executable, parameters: list[dict[str, object]] | None = None) -> int:
        with self._session.waiting():
            options = {"preserve_rowcount": True}
            return self._session.connection.execute(statement, parameters, execution_options=options).rowcount


def _parameter(cell: Cell, column: str, convert: Converter) -> object:
    try:
        return None if cell in _EMPTY else convert(cell)
    except ValueError as error:
        raise AccessError(f'The column "{column}" {error}. Correct the line, or the column.') from None


def _texts(parameters: Iterable[object]) -> pa.Array:
    return pa.array([None if each is None else str(each) for each in parameters], pa.string())


def _chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def _refers(child: sa.TableClause, key: ForeignKey, parent: sa.TableClause) -> sa.ColumnElement[bool]:
    referring = sa.table(child.name, *map(sa.column, key.columns), schema=child.schema).alias("collectorweb_child")
    pairs = zip(key.columns, key.parent_columns, strict=True)
    return sa.exists().where(*(referring.c[one] == parent.c[other] for one, other in pairs)).correlate(parent)


def _value(position: int) -> sa.BindParameter[Any]:
    return sa.bindparam(_VALUE.format(position))


def _insert(table: sa.TableClause) -> sa.Insert:
    return sa.insert(table).values({column: _value(at) for at, column in enumerate(table.columns)})


def _parameters(rows: Sequence[Row], keys: Sequence[int]) -> list[dict[str, object]]:
    names = [*map(_VALUE.format, range(len(rows[0]))), *map(_KEY.format, keys)]
    return [dict(zip(names, [*row, *[row[at] for at in keys]], strict=True)) for row in rows]


def _column_types(session: Session, name: str, headings: Sequence[str]) -> dict[str, ColumnType]:
    """The table's own name and type for each heading, which may be in another letter case."""
    table = table_clause(name)
    try:
        # SQLAlchemy warns of each type that it does not know. Such a column takes text.
        with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
            found = sa.inspect(session.connection).get_columns(table.name, table.schema)
    except sa.exc.NoSuchTableError:
        raise AccessError(f'The database has no table "{name}". Create it, or correct the connection.') from None
    types = {column["name"]: column["type"] for column in found}
    spellings = {column.casefold(): column for column in types}
    if missing := [heading for heading in headings if heading.casefold() not in spellings]:
        raise AccessError(
            f'The table "{name}" has no column {listed(missing)}; it has {listed(types)}. '
            "Add the column, or set the target's `columns`."
        )
    names = [heading if heading in types else spellings[heading.casefold()] for heading in headings]
    return {column: types[column] for column in names}

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Literal

import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.fields import AttributeName, ConnectionId, Filled
from connections.formats.records import FormatError
from connections.tables import Change, Operation, table_key
from connections.transformations.declarations import TransformDate
from lines.components.sources.connection import connection_errors
from lines.components.targets.columns import TargetColumn, chosen_columns, column_cells, column_problems
from lines.engine.batch import Batch
from lines.engine.component import Processor, Target
from lines.engine.context import Output
from lines.engine.errors import InvalidLine, LineError, Problem
from lines.engine.schema import Schema, Type
from lines.engine.step import Step
from lines.engine.tables import TableWriter


class ConnectionTarget(Target, title="Connection target"):
    """Writes the records to a table of a CSV, Excel or SQL connection after the run commits: all of them, or none.

    A run's writes to one database or file go together, with the deletes first.
    The days that the connection adds to a date when it reads are taken off again.
    """

    type: Literal["connection_target"]
    connection: Annotated[ConnectionId, Filled]
    """The connection, which an admin must have granted to whoever publishes the line."""
    table: Annotated[str, Filled]
    """The table's whole name: the connection's identifier, an underscore, and the file, sheet or listed table."""
    operation: Operation = "upsert"
    """Upsert updates the rows with these keys and adds the others; update adds none; delete removes them; replace
    leaves only these."""
    keys: list[Annotated[AttributeName, Filled]] = []
    """Unless it replaces: the attributes that find a row. Of several records with one key, the last counts."""
    columns: list[TargetColumn] = []
    """The columns to write. The default is every attribute. A list's values are joined with `|`."""

    tabs: ClassVar = {"Connection": ["connection", "table", "operation", "keys"], "Columns": ["columns"]}
    icon: ClassVar = "database-down"
    uses_tables: ClassVar = True

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from column_problems(self.columns, step.incoming)
        yield from self._key_problems(step.incoming)
        yield from self.replacing_problems(step)
        try:
            with connection_errors(step, self.connection):
                step.run.host.connection(self.connection).check_writable(self.table, self.operation)
        except LineError as error:
            # An admin may yet create, grant or change the connection.
            message = error.problems[0].message if isinstance(error, InvalidLine) else str(error)
            yield Problem(message, warning=step.run.checking)

    def replacing_problems(self, step: Step) -> Iterator[Problem]:
        reader = step.run.read_tables.get(table_key(self.connection, self.table))
        if reader and self.operation == "replace":
            message = f'"{reader}" reads {self.table}, and each row that did not get here would be lost.'
            yield Problem(f"{message} Use upsert or delete, or write to another table.", ("operation",))

    def start(self, step: Step) -> Processor:
        return _Stager(self, step)

    def column_of(self, key: str) -> TargetColumn | None:
        """A key may also be named as its column is."""
        written = self.columns or [TargetColumn(attribute=key)]
        named = [item for item in written if item.attribute == key] + [item for item in written if item.heading == key]
        return named[0] if named else None

    def _key_problems(self, schema: Schema) -> Iterator[Problem]:
        if self.operation == "replace":
            return
        if not self.keys:
            yield Problem(f"To {self.operation}, name the attributes that find a row.", ("keys",))
        for index, key in enumerate(self.keys):
            if not (column := self.column_of(key)):
                yield Problem(f'"{key}" is not among the columns. Add it to them.', ("keys", index))
            elif key in self.keys[:index]:
                yield Problem(f'"{key}" is there twice. Remove one.', ("keys", index))
            elif schema[column.attribute].multivalued:
                yield Problem(f'"{key}" is a list, and a key is one value. Declare it as single.', ("keys", index))
            else:
                yield from schema.lacks(column.attribute, "keys", index)


def _deletes(output: Output) -> bool:
    return bool(output.details["operation"] == "delete")


class _Stager(Processor):
    """Keeps the records in a table of the run. What would make their delivery fail for good fails the run instead."""

    def __init__(self, target: ConnectionTarget, step: Step) -> None:
        self._target = target
        self._step = step
        keys = [] if target.operation == "replace" else target.keys
        self._keys = [column for key in keys if (column := target.column_of(key))]
        written = [] if target.operation == "delete" else chosen_columns(target.columns, step.incoming)
        self._columns = written + [key for key in self._keys if key not in written]
        self._schema = pa.schema((item.heading, step.incoming[item.attribute].arrow_type) for item in self._columns)
        self._writer: TableWriter | None = None

    def open(self) -> None:
        step, target = self._step, self._target
        # Sources that are planned after this target were not known when it was checked.
        if problems := list(target.replacing_problems(step)):
            raise InvalidLine(map(step.placed, problems))
        if target.operation == "replace":
            table = table_key(target.connection, target.table)
            if other := step.run.replaced_tables.get(table):
                raise step.error(f'"{other}" also replaces {target.table} in this run. Use upsert.', "operation")
            step.run.replaced_tables[table] = step.path
        folded = [item.heading.casefold() for item in self._columns]
        for at, item in enumerate(self._columns):
            if folded[at] in folded[:at]:
                raise step.error(f'"{item.heading}" differs from another column only in letter case.', "columns")
        self._access = step.run.host.connection(target.connection)
        steps = self._access.steps(target.table)
        shifted = {each.column.casefold() for _, each in steps if isinstance(each, TransformDate)}
        self._date_columns = {
            at: item
            for at, item in enumerate(self._columns)
            if folded[at] in shifted or step.incoming[item.attribute].type is Type.DATE
        }

    def write(self, batch: Batch) -> Iterable[Batch]:
        self._require_keys(batch)
        if self._date_columns:
            for piece in batch.split(10_000):
                self._try_dates(piece)
        columns = [batch[item.attribute] for item in self._columns]
        self._table().write(pa.RecordBatch.from_arrays(columns, schema=self._schema))
        return [batch]

    def flush(self) -> Iterable[Batch]:
        step, target = self._step, self._target
        if not self._writer and target.operation != "replace":
            return []
        if not self._columns:
            raise step.error("The records have no attribute to write. Set the columns.", "columns")
        writer = self._table()
        writer.close()
        details = {
            "connection": self._access.identifier,
            "table": target.table,
            "operation": target.operation,
            "keys": [key.heading for key in self._keys],
            "formats": [item.format for item in self._columns],
            "zone": step.line.zone.name,
        }
        label = f"{target.table} ({target.operation})"
        outputs = step.run.outputs
        # Two connections may lead to one database under different host names. The deletes are first even then.
        later = (at for at, other in enumerate(outputs) if other.kind == "table" and not _deletes(other))
        output = Output(step.path, "table", label, writer.rows, details, writer.table.path)
        outputs.insert(next(later, len(outputs)) if _deletes(output) else len(outputs), output)
        return []

    def dispose(self) -> None:
        if self._writer:
            self._writer.close()

    def _table(self) -> TableWriter:
        self._writer = self._writer or TableWriter(self._step.run.new_table("output"), self._schema, {})
        return self._writer

    def _require_keys(self, batch: Batch) -> None:
        for index, key in enumerate(self._keys):
            values = batch[key.attribute]
            is_text = self._step.incoming[key.attribute].type is Type.STRING
            empty = pc.equal(pc.utf8_trim_whitespace(values), "").fill_null(True) if is_text else values.is_null()
            if (row := pc.index(empty, True).as_py()) >= 0:
                message = f'"{key.attribute}" is empty, so it finds no row. Keep such records out with a condition.'
                raise self._step.error(message, "keys", index, at=(batch, row))

    def _try_dates(self, batch: Batch) -> None:
        headings = [item.heading for item in self._date_columns.values()]
        cells = [column_cells(batch, item, at, self._step) for at, item in self._date_columns.items()]
        change = Change(self._target.operation, headings, (), zip(*cells, strict=True))
        done = 0
        try:
            for _ in self._access.as_written(self._target.table, change).rows:
                done += 1
        except FormatError as error:
            raise self._step.error(str(error), at=(batch, done)) from None

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, ClassVar, Literal

from collectorweb.declarations.fields import ConnectionId, Filled
from connections.errors import AccessError
from connections.files import FileError
from connections.tables import Reading, Table, table_key
from lines.components.sources.base import Input
from lines.components.sources.text import Part, TextInput, TextSource
from lines.engine.errors import LineError
from lines.engine.step import Step

_SAMPLE = 200


class ConnectionSource(TextSource, title="Connection source"):
    """Reads a table of a connection, after the connection's transformations.

    Undeclared SQL columns arrive as exact text, a directory's entries as those of an LDIF file do, and a web API's
    records as those of a JSON, XML or CSV file do. A read that ends early fails the run.
    """

    type: Literal["connection_source"]
    connection: Annotated[ConnectionId, Filled]
    """The connection, which an admin must have granted to whoever publishes the line."""
    table: Annotated[str, Filled]
    """The table's whole name: the connection's identifier, an underscore, and the file, sheet, query or search."""

    tabs: ClassVar = {"Connection": ["connection", "table"]}
    icon: ClassVar = "database"
    uses_tables: ClassVar = True
    kept_as: ClassVar = "asked"

    def open(self, step: Step) -> Input:
        run = step.run
        run.read_tables.setdefault(table_key(self.connection, self.table), step.path)
        reading = Reading(
            self.expected_columns(),
            run.spill,
            _SAMPLE if run.checking else None,
            skip=self.skip,
            typed=self.typed_columns(),
            columns_only=run.checking,
            cancel=run.cancel,
        )
        with connection_errors(step, self.connection):
            table = run.intake.table(step, self.connection, self.table, reading)
            for note in table.notes:
                run.note(f"{self.table}: {note}")
            try:
                if table.file and not run.checking and table.file not in run.inputs:
                    run.inputs[table.file] = table.file.checksum()
                return _TableInput(step, self, table)
            except (LineError, FileError):
                table.close()
                raise


class _TableInput(TextInput):
    def __init__(self, step: Step, source: ConnectionSource, table: Table) -> None:
        self._connection = source.connection
        self._table = table
        self.trims = table.file is not None
        self.lists_by_default = table.sparse and not table.nested
        part = Part(table.file.name if table.file else source.table, table.reader, aligned=table.aligned)
        super().__init__(step, source, [part], table.sparse)

    @contextmanager
    def reading(self, part: Part) -> Iterator[None]:
        with connection_errors(self._step, self._connection):
            try:
                yield
            finally:
                if self._table.file:
                    self._table.file.check_unchanged()

    def dispose(self) -> None:
        self._table.close()


@contextmanager
def connection_errors(step: Step, identifier: str) -> Iterator[None]:
    try:
        yield
    except (AccessError, FileError) as error:
        step.run.check_cancelled()
        raise step.error(f'The connection "{identifier}": {error}') from None

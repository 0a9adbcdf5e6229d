from collections.abc import Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any, ClassVar, Self

from collectorweb.declarations.base import Path
from connections.choices import Choices
from connections.errors import AccessError
from connections.packages.base import Package, Write, require_listed
from connections.settings.sql import SqlSettings, SqlTable
from connections.tables import Change, Reading, Table


class SqlPackage(SqlSettings, Package, title="SQL"):
    """A database. Lines read its named queries, and write the tables that you list."""

    key: ClassVar = "sql"
    icon: ClassVar = "database"
    picked: ClassVar = {"query": "Pick a table to read", "table": "Pick a table to write"}

    def place(self) -> str:
        return self.url.partition("?")[0]

    def reach(self) -> str:
        from connections.drivers.database import Session

        with Session(self, writing=False) as session:
            return f"Connected to {session.product}."

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        return data | {"tables": []}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.sql_catalogue import table_choices

        return table_choices(self, as_queries=setting == "query")

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.sql_reading import QueryReader

        reader = QueryReader(self, self._table(dataset), reading)
        return Table(reader, close=reader.close)

    def check_readable(self, dataset: str) -> None:
        require_listed(dataset, self.datasets())

    def check_writable(self, dataset: str) -> None:
        if dataset not in self.datasets() or not self._table(dataset).table:
            raise AccessError(
                f'"{dataset}" is not one of the tables that lines may write. '
                "Correct the name, or ask an admin to list it with its database table."
            )

    def write(self, dataset: str, change: Change) -> None:
        self.write_together([Write(self, dataset, change, nullcontext)])

    def destination(self, dataset: str) -> str:
        from connections.drivers.database import database_name

        return database_name(self)

    @classmethod
    def write_together(cls, writes: Sequence[Write[Self]]) -> None:
        """One login never writes for another, so where they differ, each has its own transaction in its turn."""
        from connections.drivers.database import login_of
        from connections.drivers.sql_writing import write_tables

        for _, turn in groupby(writes, lambda write: login_of(write.package)):
            own = list(turn)
            changes = [(each.package._table(each.dataset).table, each.change, each.naming_failures) for each in own]
            write_tables(own[0].package, changes)

    def _table(self, dataset: str) -> SqlTable:
        return next(table for table in self.tables if table.name == dataset)

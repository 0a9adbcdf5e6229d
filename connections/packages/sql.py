from typing import ClassVar

from connections.errors import AccessError
from connections.packages.base import Package
from connections.settings.sql import SqlSettings, SqlTable
from connections.tables import Change, Reading, Table


class SqlPackage(SqlSettings, Package, title="SQL"):
    """A database. Lines read its named queries, and write the tables that you list."""

    key: ClassVar = "sql"
    icon: ClassVar = "database"

    def place(self) -> str:
        return self.url.partition("?")[0]

    def reach(self) -> str:
        from connections.drivers.database import Session

        with Session(self, writing=False) as session:
            return f"Connected to {session.product}."

    def database_tables(self) -> list[str]:
        """The tables and views that the login sees, as `table` takes their names. Those of its own schema are first."""
        from connections.drivers.sql_catalogue import table_names

        return table_names(self.resolved())

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.sql_reading import QueryReader

        reader = QueryReader(self, self._table(dataset), reading.sample)
        return Table(reader, close=reader.close)

    def check_readable(self, dataset: str) -> None:
        if dataset not in self.datasets():
            raise AccessError(f'"{dataset}" is not one of its tables. Correct the name, or ask an admin to list it.')

    def check_writable(self, dataset: str) -> None:
        if dataset not in self.datasets() or not self._table(dataset).table:
            raise AccessError(
                f'"{dataset}" is not one of the tables that lines may write. '
                "Correct the name, or ask an admin to list it with its database table."
            )

    def write(self, dataset: str, change: Change) -> None:
        from connections.drivers.sql_writing import write_table

        write_table(self, self._table(dataset).table, change)

    def _table(self, dataset: str) -> SqlTable:
        return next(table for table in self.tables if table.name == dataset)

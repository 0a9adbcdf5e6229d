import re
from typing import Any, ClassVar

import sqlalchemy as sa

from connections.drivers import sql_values
from connections.drivers.dialects.base import Dialect, ForeignKey
from connections.drivers.sql_values import ColumnType, Converter
from connections.formats.text import Cell, cell_text
from connections.settings.sql import SqlSettings

_REAL = re.compile(r"-?(?:\d+(?:\.\d+)?(?:e[+-]\d+)?|Infinity)", re.ASCII)


class Sqlite(Dialect):
    driver_name: ClassVar = "pysqlite"
    causes: ClassVar = {
        r"unable to open": "The database file cannot be opened. Check its permissions and its folder's."
    }
    lock_words: ClassVar = r"database (table )?is locked"
    no_rows: ClassVar = "LIMIT 0"
    stages: ClassVar = True

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        return {"timeout": lock_seconds}

    def title(self) -> str:
        return "SQLite"

    def begin(self, writing: bool, lock_seconds: int) -> None:
        # SQLite opens any file without a word, and only looks inside at the first read.
        self.run("SELECT count(*) FROM sqlite_master").all()
        self.run("BEGIN IMMEDIATE" if writing else "PRAGMA query_only = ON")

    def stop(self) -> None:
        if self.driver:
            self.driver.interrupt()

    def columns_of(self, query: str) -> list[str] | None:
        names = super().columns_of(query)
        # A subquery's second "id" becomes "id:1".
        return None if any(re.search(r":\d+$", name) for name in names or ()) else names

    def converter(self, kind: ColumnType) -> Converter:
        if isinstance(kind, sa.Date | sa.DateTime):
            return lambda cell: cell_text(sql_values.real_date(cell) or sql_values.as_text(cell))
        return _as_real if isinstance(kind, sa.Float) else super().converter(kind)

    def table_identity(self, schema: str | None, name: str) -> tuple[str | None, str]:
        return super().table_identity(schema, name.lower())

    def foreign_keys(self, table: sa.TableClause) -> list[ForeignKey]:
        """SQLite enforces them only for a connection that asks it to."""
        return []

    def is_referenced(self, table: sa.TableClause) -> bool:
        return False


def _as_real(cell: Cell) -> object:
    """SQLite's own reading of a number can miss the last digit, and knows no infinity."""
    text = sql_values.as_text(cell)
    return float(text) if _REAL.fullmatch(text) else text

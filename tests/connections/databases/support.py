"""Empty databases of three products, which a test can treat alike."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg

from tests.connections.support import access, source, sqlite, stored, target


class Database:
    def __call__(self, *statements):
        """Commits each statement, and gives the rows of the last."""
        return [self.execute(statement) for statement in statements][-1]

    def rows(self, table):
        return self(f"SELECT * FROM {table} ORDER BY 1")

    def query(self, query, **settings):
        """The connection C, with the table C_q."""
        return access("sql", url=self.url, tables=[{"name": "q", "query": query}], **settings)

    def tables(self, *names, steps=(), **settings):
        return access("sql", *steps, url=self.url, tables=_listed(names), **settings)

    def stored(self, identifier, *names, **settings):
        return stored(identifier, "sql", **{"url": self.url, "tables": _listed(names), **settings})


def _listed(names):
    return [{"name": name, "table": name} for name in names]


class SqliteDatabase(Database):
    name = "sqlite"

    def __init__(self, path):
        self.path, self.url = path, f"sqlite:///{path}"
        self.execute("PRAGMA user_version = 1")

    def execute(self, statement):
        return sqlite(self.path, statement)

    @contextmanager
    def holding(self, statement):
        """Another program is in a transaction in which it has done this."""
        with closing(sqlite3.connect(self.path)) as other:
            other.execute(statement)
            yield

    def locking(self, table):
        return self.holding("BEGIN EXCLUSIVE")


class PostgresDatabase(Database):
    name = "postgresql"

    def __init__(self, server):
        self.server, self.url, self.execute = server, server.url(), server.execute
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public; ALTER ROLE tester RESET ALL")

    @contextmanager
    def holding(self, statement):
        with closing(psycopg.connect(self.url)) as other:
            other.execute(statement)
            yield

    def locking(self, table):
        return self.holding(f"LOCK TABLE {table}")

    def sessions(self):
        others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
        return [query for (query,) in self(f"SELECT query FROM pg_stat_activity WHERE {others}")]


class MariaDatabase(Database):
    name = "mariadb"

    def __init__(self, server):
        self.server, self.url, self.execute = server, server.url(), server.execute
        with server.connect() as connection, connection.cursor() as cursor:
            cursor.execute("CREATE OR REPLACE DATABASE main CHARACTER SET utf8mb4")

    @contextmanager
    def holding(self, statement):
        with self.server.connect() as other, other.cursor() as cursor:
            cursor.execute(statement)
            yield

    def locking(self, table):
        return self.holding(f"LOCK TABLES {table} WRITE")

    def sessions(self):
        others = "user = 'tester' AND id <> connection_id()"
        return [query or "" for (query,) in self(f"SELECT info FROM information_schema.processlist WHERE {others}")]


def keeping(read, upserted, deleted=None, id="line", operation="upsert"):
    """A line that upserts the new and changed records of a table, and then deletes the deleted ones."""
    components = [
        {"id": "in", **source(read)},
        {"id": "diff", "type": "data_filter", "unique": ["id"], "hold": False, "stop_when_empty": False},
        {"id": "upsert", **target(upserted, keys=["id"], operation=operation)},
        {"id": "delete", **target(deleted or upserted, keys=["id"], operation="delete")},
    ]
    transitions = [
        {"from": "in", "to": "diff"},
        {"from": "diff", "to": "upsert", "carries": "new_or_changed"},
        {"from": "diff", "to": "delete", "carries": "deleted"},
    ]
    return {"format": 1, "id": id, "start": "in", "components": components, "transitions": transitions}

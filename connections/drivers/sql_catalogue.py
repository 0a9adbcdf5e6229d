"""What a database says of its own tables."""

import re

import sqlalchemy as sa

from connections.choices import Choice, Choices
from connections.drivers.database import Session
from connections.settings.sql import SqlSettings

MAX_LISTED_TABLES = 5_000
_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys", "system"}


def table_choices(settings: SqlSettings, *, as_queries: bool) -> Choices:
    """The tables and views that the login sees, those of its own schema first."""
    choices: list[Choice] = []
    with Session(settings, writing=False) as session, session.waiting(settings.connect_timeout):
        inspector = sa.inspect(session.connection)
        quote = session.connection.dialect.identifier_preparer.format_table
        own = inspector.default_schema_name
        others = [name for name in inspector.get_schema_names() if name != own and name.lower() not in _SYSTEM_SCHEMAS]
        for schema in [*[None] * bool(own), *sorted(others)]:
            for name in sorted(inspector.get_table_names(schema) + inspector.get_view_names(schema), key=str.casefold):
                if len(choices) == MAX_LISTED_TABLES:
                    return Choices(choices, whole=False)
                label = f"{schema}.{name}" if schema else name
                value = f"SELECT * FROM {quote(sa.table(name, schema=schema))}" if as_queries else label
                choices.append(Choice(label, value, {"name": re.sub(r"\W", "_", name, flags=re.ASCII)[:64]}))
    return Choices(choices)

"""What a database says of its own tables."""

import sqlalchemy as sa

from connections.drivers.database import Session
from connections.settings.sql import SqlSettings

MAX_LISTED_TABLES = 5_000
_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys", "system"}


def table_names(settings: SqlSettings) -> list[str]:
    names: list[str] = []
    with Session(settings, writing=False) as session, session.waiting(settings.connect_timeout):
        inspector = sa.inspect(session.connection)
        own = inspector.default_schema_name
        others = [name for name in inspector.get_schema_names() if name != own and name.lower() not in _SYSTEM_SCHEMAS]
        for schema in [*[None] * bool(own), *sorted(others)]:
            found = sorted(inspector.get_table_names(schema) + inspector.get_view_names(schema), key=str.casefold)
            names += [f"{schema}.{name}" if schema else name for name in found]
            if len(names) >= MAX_LISTED_TABLES:
                break
    return names[:MAX_LISTED_TABLES]

"""A check's SQL, with its parameters bound and "now" fixed."""

import re
from datetime import datetime

from findings.declaration import SQL_TYPES, CheckDefinition, value_of
from findings.querying.readable import readable_views
from ledger.asking.statements import parsed, rewritten
from ledger.derived.recipes import tables_read_by

_PARAMETER = re.compile(r"\bparam\.(\w+)")


class Statement:
    """An editor's, which is parsed and checked as any query on the ledger is. Raises `QueryFault`."""

    def __init__(self, definition: CheckDefinition) -> None:
        self._definition = definition
        self._read()

    def bound(self, now: datetime) -> tuple[str, tuple[str, ...], dict[str, object]]:
        """The SQL, the macros that it needs, and the values of `$p0`, `$p1` and so on."""
        by_name = {parameter.name: parameter for parameter in self._definition.parameters}
        used = [by_name[name] for name in self._parameter_names]
        sql, macros = self._rewritten(now, [SQL_TYPES[parameter.type] for parameter in used])
        return sql, macros, {f"p{place}": value_of(parameter) for place, parameter in enumerate(used)}

    def _read(self) -> None:
        select = parsed(self._definition.sql, readable_views())
        self.views, self._parameter_names = select.table_names(), select.parameter_names()

    def _rewritten(self, now: datetime, types: list[str]) -> tuple[str, tuple[str, ...]]:
        return rewritten(parsed(self._definition.sql, readable_views()), now, types)


class BuiltinStatement(Statement):
    """The product's own. Parsing these after every load would take longer than answering them on a small ledger."""

    def _read(self) -> None:
        self.views = [name for name in tables_read_by(self._definition.sql) if name in readable_views()]
        self._parameter_names = list(dict.fromkeys(_PARAMETER.findall(self._definition.sql)))

    def _rewritten(self, now: datetime, types: list[str]) -> tuple[str, tuple[str, ...]]:
        def placeholder(match: re.Match[str]) -> str:
            place = self._parameter_names.index(match[1])
            return f"CAST($p{place} AS {types[place]})"

        sql = _PARAMETER.sub(placeholder, self._definition.sql)
        sql = sql.replace("now()", f"TIMESTAMPTZ '{now.isoformat()}'").replace("current_date", f"DATE '{now.date()}'")
        return sql, ()

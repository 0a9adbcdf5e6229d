"""Checks that a person's query is one SELECT on the allowed tables, and rewrites what DuckDB would read otherwise."""

import logging
from collections.abc import Collection
from datetime import datetime

import sqlglot
from sqlglot import exp

PLUS = "plus"
PLUS_MACRO = f"CREATE OR REPLACE MACRO {PLUS}(a VARCHAR, b VARCHAR) AS a || b, (a, b) AS a + b"
_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Copy, exp.Command, exp.Into)
_FILTERS = ("where", "having", "qualify", "limit", "offset")
_OTHER_TABLES = (exp.Describe, exp.Show, exp.Summarize)
_NOW = ("now", "get_current_timestamp", "transaction_timestamp")
_WALL_CLOCK = {"today": "DATE", "current_localtimestamp": "TIMESTAMP", "get_current_time": "TIME"}
_WALL_CLOCK_NODES = {exp.CurrentDate: "DATE", exp.Localtimestamp: "TIMESTAMP", exp.CurrentTime: "TIME"}

# sqlglot warns of statements that it cannot parse, all of which are refused here.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class Select:
    def __init__(self, text: str, tables: Collection[str] = ("dataset",)) -> None:
        """Raises `ValueError` with what is wrong."""
        self._tables = tables
        self._only_these = f"A query can read only the table{'s' * (len(tables) > 1)} {', '.join(tables)}."
        try:
            statements = [statement for statement in sqlglot.parse(text, "duckdb") if statement]
        except sqlglot.errors.ParseError as error:
            fault = error.errors[0] if error.errors else {"line": 1, "highlight": text[:40]}
            raise ValueError(
                f'It is not valid SQL: look at "{fault["highlight"]}" on its line {fault["line"]}.'
            ) from None
        except (sqlglot.errors.SqlglotError, RecursionError):
            raise ValueError("It is not valid SQL: look for a quote or a bracket that is never closed.") from None
        if len(statements) != 1 or not isinstance(statements[0], exp.Query) or statements[0].find(*_CHANGES):
            raise ValueError(f"It must be one SELECT. {self._only_these}")
        self._tree: exp.Query = statements[0]
        self._check_tables()

    def column_names(self) -> list[str]:
        """The names that it expects `dataset` to have."""
        own = {node.alias.lower() for node in self._tree.find_all(exp.Alias) if not _mentions(node.this, node.alias)}
        own |= {name.lower() for node in self._tree.find_all(exp.TableAlias) for name in [node.name, *_names(node)]}
        found = (node for node in self._tree.find_all(exp.Column) if node.table.lower() != "param")
        return list({n.name.lower(): n.name for n in found if n.name.lower() not in own and not n.is_star}.values())

    def table_names(self) -> list[str]:
        """Those of the allowed tables that it names."""
        named = {node.name.lower() for node in self._tree.find_all(exp.Table)}
        return [name for name in self._tables if name in named]

    def renamed_columns(self) -> dict[str, str]:
        """For each `a AS b` of its result, `a` in lower case by `b`."""
        aliases = (node for node in self._tree.selects if isinstance(node, exp.Alias))
        return {node.alias: node.this.name.lower() for node in aliases if isinstance(node.this, exp.Column)}

    def parameter_names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self._parameters()))

    def rewrite(self, now: datetime, parameter_types: list[str]) -> None:
        """Makes `+` join text too, "now" the run's time, and `param.x` the parameter `$p0`, `$p1`, …"""
        for select in self._tree.find_all(exp.Select):
            for column in select.expressions:
                if isinstance(column, exp.Column) and column.table.lower() == "param":
                    column.replace(exp.alias_(column.copy(), column.name, quoted=True))
        names = self.parameter_names()
        for node in self._parameters():
            index = names.index(node.name)
            node.replace(_parsed(f"CAST($p{index} AS {parameter_types[index]})"))
        for function in list(self._tree.find_all(exp.Func)):
            if replacement := _fixed_time(function, now):
                function.replace(replacement)
        for addition in reversed(list(self._tree.find_all(exp.Add))):
            addition.replace(exp.Anonymous(this=PLUS, expressions=[addition.this, addition.expression]))

    def sql(self) -> str:
        return self._tree.sql("duckdb")

    def traced_sql(self) -> str | None:
        """The query with the number of each row's record as its last column, if its rows are the source's."""
        tree = self._tree.copy()
        source = tree.args.get("from_")
        table = source.this if source else None
        if not isinstance(tree, exp.Select) or not isinstance(table, exp.Table) or table.name.lower() != "dataset":
            return None
        if table.args.get("pivots") or any(tree.args.get(part) for part in ("joins", "group", "distinct")):
            return None
        origin = _number_in(table)
        order = tree.args.get("order")
        may_reorder = order or tree.find(exp.Window) or len(list(tree.find_all(exp.Select))) > 1
        if may_reorder and not (order and order.expressions[0].this.name.upper() == "ALL"):
            tree = tree.order_by(origin.copy())
        return tree.select(origin).sql("duckdb")

    @property
    def filters(self) -> bool:
        return any(self._tree.args.get(part) for part in _FILTERS)

    @property
    def regroups(self) -> bool:
        """A row may have no part in the result, though no filter leaves it out."""
        return self._tree.find(exp.AggFunc, exp.Group, exp.Explode, exp.Unnest) is not None

    def unfiltered_sql(self, traced: bool) -> str | None:
        """The query without the clauses that leave rows out. None if it may leave some out in other ways too."""
        tree = self._tree.copy()
        for part in (*_FILTERS, "order"):
            tree.set(part, None)
        table, distinct = tree.find(exp.Table), tree.args.get("distinct")
        if not isinstance(tree, exp.Select) or table is None or len(list(tree.find_all(exp.Select))) > 1:
            return None
        if tree.find(exp.Join, exp.Pivot, exp.TableSample) or (distinct and distinct.args.get("on")):
            return None
        if tree.find(exp.Window) and self._tree.args.get("where"):
            return None  # More rows would give it other values.
        return (tree.select(_number_in(table)) if traced else tree).sql("duckdb")

    def _parameters(self) -> list[exp.Column]:
        return [node for node in self._tree.find_all(exp.Column) if node.table.lower() == "param"]

    def _check_tables(self) -> None:
        allowed = {*self._tables, *(node.alias.lower() for node in self._tree.find_all(exp.CTE))}
        for node in self._tree.walk():
            if isinstance(node, exp.Table):
                refused = not isinstance(node.this, exp.Identifier) or bool(node.db) or node.name.lower() not in allowed
            elif isinstance(node, exp.Lateral):
                refused = not isinstance(node.this, exp.Subquery)
            elif isinstance(node, exp.Unnest):
                refused = isinstance(node.parent, exp.From | exp.Join)
            else:
                settings = isinstance(node, exp.Anonymous) and node.name.lower() == "current_setting"
                refused = settings or isinstance(node, _OTHER_TABLES)
            if refused:
                raise ValueError(f"It reads {node.sql('duckdb')[:100]}. {self._only_these}")


def _number_in(table: exp.Table) -> exp.Column:
    return exp.column("rowid", exp.to_identifier(table.alias_or_name, quoted=True))


def _fixed_time(function: exp.Func, now: datetime) -> exp.Expr | None:
    name = function.name.lower() if isinstance(function, exp.Anonymous) else ""
    if isinstance(function, exp.CurrentTimestamp) or name in _NOW:
        return _parsed(f"CAST('{now.isoformat()}' AS TIMESTAMPTZ)")
    if kind := _WALL_CLOCK.get(name) or _WALL_CLOCK_NODES.get(type(function)):
        return _parsed(f"CAST(CAST('{now.replace(tzinfo=None).isoformat()}' AS TIMESTAMP) AS {kind})")
    if name == "age" and len(function.expressions) == 1:
        today = _parsed(f"CAST('{now.date().isoformat()}' AS TIMESTAMPTZ)")
        return exp.Anonymous(this="age", expressions=[today, *function.expressions])
    return None


def _parsed(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, "duckdb")


def _mentions(node: exp.Expr, name: str) -> bool:
    return any(column.name.lower() == name.lower() for column in node.find_all(exp.Column))


def _names(alias: exp.TableAlias) -> list[str]:
    return [column.name for column in alias.columns]

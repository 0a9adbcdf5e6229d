"""Which columns a SELECT makes from which, read from its syntax. Where that cannot be told, it reads everything."""

from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

_WITHOUT_NAMES = (exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Summarize, exp.Describe, exp.Lateral)


@dataclass
class SqlUse:
    names: set[str] = field(default_factory=set)
    """Every column that it names."""
    aliases: list[tuple[set[str], str]] = field(default_factory=list)
    """Each new name, with the columns that it is made from."""
    deciding: set[str] = field(default_factory=set)
    """The columns that choose or order its rows, or give values to a column whose name cannot be told."""
    has_star: bool = False
    """It passes columns on under their own names, without naming them."""
    reads_unnamed: bool = False
    """It may work with columns that it does not name."""


def use_of(sql: str) -> SqlUse:
    try:
        tree = sqlglot.parse_one(sql, "duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return SqlUse(reads_unnamed=True)
    use = SqlUse(_columns_in(tree))
    use.has_star = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
    use.aliases = [(_columns_in(alias), alias.alias) for alias in tree.find_all(exp.Alias)]
    by_position = tree.find(exp.SetOperation) is not None or _orders_by_position(tree)
    use.deciding = set(use.names) if by_position else _deciding(tree)
    use.reads_unnamed = _reads_unnamed(tree, use) or (by_position and use.has_star)
    return use


def _columns_in(node: exp.Expr) -> set[str]:
    """With what stands before a dot, which may be a struct, and the columns of a join's USING."""
    names = {part.name for column in node.find_all(exp.Column) for part in column.parts}
    names |= {name.name for join in node.find_all(exp.Join) for name in join.args.get("using") or ()}
    return names - {"*"}


def _deciding(tree: exp.Expr) -> set[str]:
    found: set[str] = set()
    for select in tree.find_all(exp.Select):
        for part in select.iter_expressions():
            is_named_result = part.arg_key == "expressions" and isinstance(part, exp.Alias | exp.Column | exp.Star)
            if not is_named_result and not isinstance(part, exp.With | exp.From):
                found |= _columns_in(part)
        if not isinstance(select.parent, exp.CTE | None) and not select.find_ancestor(exp.From):
            found |= _columns_in(select)
    return found


def _orders_by_position(tree: exp.Expr) -> bool:
    keys = [ordered.this for ordered in tree.find_all(exp.Ordered)]
    return any(isinstance(key, exp.Literal) or key.name.upper() == "ALL" for key in keys)


def _reads_unnamed(tree: exp.Expr, use: SqlUse) -> bool:
    tables = {name.lower() for table in tree.find_all(exp.Table, exp.TableAlias) for name in (table.name, table.alias)}
    whole_rows = any(not column.table and column.name.lower() in tables for column in tree.find_all(exp.Column))
    stars = (star.parent if isinstance(star.parent, exp.Column) else star for star in tree.find_all(exp.Star))
    return (
        whole_rows
        or tree.find(*_WITHOUT_NAMES) is not None
        or any(not isinstance(star.parent, exp.Select | exp.Count) for star in stars)
        or any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
        or any(alias.columns for alias in tree.find_all(exp.TableAlias))
        or (use.has_star and tree.find(exp.In, exp.Distinct) is not None and tree.find(exp.Subquery) is not None)
    )

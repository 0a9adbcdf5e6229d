"""Views of the access that marks and rules name, with its paths. They cost far less than the whole of `access`."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import pyarrow as pa

from collectorweb.declarations.wording import listed
from findings import policy
from findings.models import Severity
from findings.policy import Catalogue, Holdable
from ledger.added_views import AddedView
from ledger.concepts import HELD, LINKS, Concept
from ledger.derived.tables import is_a, named
from ledger.reading import Ledger
from ledger.sql_views import Column

_NEEDS = ((Concept.ACCOUNT,), HELD, LINKS)
_PARTS = 8
"""To save memory, the accounts are gone through in so many parts."""
_CATALOGUE = ("group_rows", "permission_rows")
_HOLDABLE = {"node": pa.int32(), **dict.fromkeys(("kind", "silo", "id", "name"), pa.string())}
_ROUTES = {"route": pa.int32(), "start": pa.int32(), "target": pa.int32(), "path": pa.string()}

_ACCOUNT_COLUMNS = [
    Column("account_silo", "account.silo"),
    Column("account", "account.id", "The account's id"),
    Column("login", "account.login"),
    Column("disabled", "account.disabled", type="BOOLEAN"),
]
_HELD_COLUMNS = [
    Column("kind", "held.concept", "group or permission"),
    Column("silo", "held.silo", "The silo of the group or permission"),
    Column("id", "held.id"),
    Column("name", "held.label", "Its name, or else its id"),
]


def _table(rows: Iterable[tuple[object, ...]], types: dict[str, pa.DataType]) -> pa.Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(types)
    return pa.table(dict(zip(types, map(list, columns), strict=True)), pa.schema(types))


def _marked(ledger: Ledger) -> pa.Table:
    found: dict[Holdable, str] = {}
    for mark in policy.current_marks():
        if item := ledger.made_once(Catalogue).with_key(mark.concept, mark.silo, mark.record_id):
            found[item] = mark.reason
    return _table(((*item, reason or None) for item, reason in found.items()), _HOLDABLE | {"reason": pa.string()})


def _mark_warnings(ledger: Ledger) -> list[str]:
    if not policy.current_marks().exists():
        return ["No group or permission is marked as privileged."]
    names = [f'"{mark}"' for mark in policy.unknown_marks(ledger)]
    return [f"The ledger lacks what is marked as privileged: {listed(names, 5)}. Remove the mark."] if names else []


def _rule_rows(ledger: Ledger) -> list[policy.RuleRow]:
    table = policy.current_rules()
    return list(table.rows) if table else []


def _ruled(ledger: Ledger) -> pa.Table:
    """A rule's severity is the highest of its rows, and its reason the first."""
    rules = defaultdict(list)
    for row in ledger.made_once(_rule_rows):
        rules[row["rule"]].append(row)
    found: dict[tuple[object, ...], None] = {}
    for rule, rows in rules.items():
        sides = len({policy.side_of(row) for row in rows})
        severity = max(filter(None, (row["severity"] for row in rows)), key=Severity.named, default=None)
        reason = next(filter(None, (row["reason"] for row in rows)), None)
        for row in rows:
            for item in ledger.made_once(Catalogue).meant_by(row):
                found[*item, rule, policy.side_of(row), sides, severity, reason] = None
    text = pa.string()
    return _table(
        found, _HOLDABLE | {"rule": text, "side": text, "sides": pa.int32(), "severity": text, "reason": text}
    )


def _rule_warnings(ledger: Ledger) -> list[str]:
    if not (rows := ledger.made_once(_rule_rows)):
        return ["There are no rules on separation of duties."]
    names = [f'"{row["access"]}" of the rule "{row["rule"]}"' for row in policy.unknown_rules(ledger, rows)]
    return [f"The ledger has no group or permission {listed(names, 5)}. Correct the rules."] if names else []


def routes_to(targets: Callable[[Ledger], pa.Table]) -> Callable[[Ledger], pa.Table]:
    """A shortest way to each target from everything that leads there. The shorter of two has the lower number."""

    def routes(ledger: Ledger) -> pa.Table:
        wanted = sorted(set(ledger.made_once(targets)["node"].to_pylist()))
        if not wanted:
            return _table([], _ROUTES)
        known, nesting, members = ledger.made_once(Catalogue).by_node, ledger.table("nesting"), defaultdict(list)
        for child, parent in sorted(zip(nesting["child"].to_pylist(), nesting["parent"].to_pylist(), strict=True)):
            members[parent].append(child)
        found: list[tuple[object, ...]] = []
        for target in wanted:
            paths, queue = {target: known[target].name}, [target]
            for node in queue:
                found.append((len(found), node, target, paths[node]))
                for child in members.get(node, ()):
                    if child not in paths:
                        paths[child] = f"{known[child].name} → {paths[node]}"
                        queue.append(child)
        return _table(found, _ROUTES)

    return routes


def _holders(about: str, of_view: str, targets: Callable[[Ledger], pa.Table]) -> AddedView:
    """Its pairs are worked out beforehand, and as numbers, since a check may read it more than once."""
    routes = routes_to(targets)

    def shortest(ledger: Ledger) -> pa.Table:
        sql = f"""
            SELECT links.child AS account, min(routes.route) AS route
            FROM links JOIN routes ON routes.start = links.parent
            WHERE {is_a(Concept.ACCOUNT, "links.child")} AND links.child % {_PARTS} = $part
            GROUP BY links.child, routes.target
        """
        ways = ledger.made_once(routes).select(["route", "start", "target"])
        return pa.concat_tables(ledger.select(sql, routes=ways, part=part) for part in range(_PARTS))

    source = f"""
        FROM {of_view}_holders AS shortest
        JOIN account_records AS account ON account.node = shortest.account
        JOIN {of_view}_routes AS way ON way.route = shortest.route
        JOIN ({named(*HELD)}) AS held ON held.node = way.target
        JOIN ({named(*HELD)}) AS entry ON entry.node = way.start
    """
    columns = [
        *_ACCOUNT_COLUMNS,
        *_HELD_COLUMNS,
        Column("through_silo", "entry.silo"),
        Column("through", "entry.id", "The id of the account's own group or permission with which the path starts"),
        Column("path", "account.label || ' → ' || way.path", "A shortest path"),
    ]
    tables = {f"{of_view}_routes": routes, f"{of_view}_holders": shortest}
    return AddedView(about, lambda day: columns, lambda day: source, _NEEDS, tables, (of_view, "nesting", "links"))


def _plain(*names: str) -> list[Column]:
    return [Column(name, name, type="INTEGER" if name == "sides" else "VARCHAR") for name in names]


ACCESS_VIEWS = {
    "direct_access": AddedView(
        "Each account with each group and permission that it holds itself, through no other group",
        lambda day: [*_ACCOUNT_COLUMNS, *_HELD_COLUMNS],
        lambda day: (
            f"""
            FROM links
            JOIN account_records AS account ON account.node = links.child
            JOIN ({named(*HELD)}) AS held ON held.node = links.parent
            """
        ),
        _NEEDS,
    ),
    "privileged": AddedView(
        "The groups and permissions that are marked as privileged today",
        lambda day: _plain("kind", "silo", "id", "name", "reason"),
        lambda day: "FROM marked_records",
        (HELD,),
        {"marked_records": _marked},
        _CATALOGUE,
        _mark_warnings,
    ),
    "privileged_access": _holders("Each account with each privileged group and permission", "privileged", _marked),
    "duty_rules": AddedView(
        "Each group and permission on each side of today's rules on separation of duties",
        lambda day: _plain("rule", "side", "sides", "severity", "reason", "kind", "silo", "id", "name"),
        lambda day: "FROM ruled_records",
        (HELD,),
        {"ruled_records": _ruled},
        _CATALOGUE,
        _rule_warnings,
    ),
    "duty_access": _holders("Each account with each group and permission that a rule names", "duty_rules", _ruled),
}

"""Shortest paths through memberships and rights. Each walk visits a group once, so groups may contain each other."""

from typing import NamedTuple

import pyarrow as pa

DOWN = """
    WITH RECURSIVE inside(node, depth, link, parent, passes) USING KEY (node) AS (
        SELECT $node::INTEGER, 0, NULL::INTEGER, NULL::INTEGER, $node IN (FROM marked)
        UNION ALL
        SELECT nesting.child, min(inside.depth) + 1, min(nesting.link), arg_min(nesting.parent, nesting.link),
               arg_min(inside.passes, nesting.link) OR nesting.child IN (FROM marked)
        FROM inside
        JOIN nesting ON nesting.parent = inside.node
        ANTI JOIN recurring.inside AS seen ON seen.node = nesting.child
        GROUP BY nesting.child
    )
    FROM inside
"""
"""`$node` and every group inside it, each with the first link of its way up, and whether that way passes a `marked`."""

UP = """
    WITH RECURSIVE held(holder, node, depth, link, child) USING KEY (holder, node) AS (
        SELECT child, parent, 1, min(link), child
        FROM links
        WHERE child IN (FROM starts) AND parent <> child
        GROUP BY child, parent
        UNION ALL
        SELECT held.holder, nesting.parent, min(held.depth) + 1, min(nesting.link), arg_min(nesting.child, nesting.link)
        FROM held
        JOIN nesting ON nesting.child = held.node
        ANTI JOIN recurring.held AS seen ON seen.holder = held.holder AND seen.node = nesting.parent
        WHERE nesting.parent <> held.holder
        GROUP BY held.holder, nesting.parent
    )
    FROM held
    ORDER BY depth, holder, node
"""
"""Every group and permission of each of the `starts`, with the last link of the way to it."""


class Step(NamedTuple):
    link: int
    to: int


class Held:
    """The result of `UP`."""

    def __init__(self, found: pa.Table) -> None:
        self.last_steps = {(row["holder"], row["node"]): (row["link"], row["child"]) for row in found.to_pylist()}
        """For each holder and each thing that it holds, the nearest first: the link, and where that starts."""

    def path(self, holder: int, node: int) -> list[Step]:
        steps = []
        while node != holder:
            link, child = self.last_steps[holder, node]
            steps.append(Step(link, node))
            node = child
        return steps[::-1]

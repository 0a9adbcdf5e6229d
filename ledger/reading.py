"""A day of the ledger that answers SQL."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

import pyarrow as pa
from django.db.models import Q

from ledger.concepts import Concept
from ledger.days import Day, NoLongerKept
from ledger.derived.recipes import Recipes, concepts_behind, tables_read_by
from ledger.derived.store import table_of
from ledger.derived.tables import TABLES
from ledger.engine import Engine, Relations
from ledger.sql_views import INNER_VIEWS, VIEWS, select_of

__all__ = ["Ledger", "NoLongerKept"]

_FEW = 500
"""Arrow's `take` first copies a whole column into one piece, which pays only for more rows than this."""


class Ledger(Day):
    """For one thread. Its methods raise `UnreadableTable` if a load that they need is missing or damaged."""

    def __init__(self, moment: datetime, committed: Q) -> None:
        super().__init__(moment, committed)
        self.recipes = Recipes(self)
        self.used: set[Concept] = set()
        """The concepts on whose loads the answers so far rest."""
        self._installed: set[str] = set()

    def select(self, sql: str, **given: Any) -> pa.Table:
        """Runs the product's own SQL on the views and the derived tables. `Engine.select` says what is `given`."""
        needed = self.relations(tables_read_by(sql), without=self._installed)
        needed.install(self._engine.connection)
        self._installed |= {*needed.tables, *needed.views}
        return self._engine.select(sql, **given)

    def table(self, name: str) -> pa.Table:
        """A derived table. It takes no DuckDB, once it has been made."""
        self.used |= concepts_behind(name)
        return table_of(self.recipes[name])

    def pick(self, name: str, numbers: Iterable[int], first: int = 0) -> pa.Table:
        """Some rows of a derived table whose numbers count up from after `first`, without a search for them."""
        table, places = self.table(name), [number - first - 1 for number in numbers]
        if len(places) > _FEW:
            return table.take(places)
        return pa.concat_tables([table.slice(0, 0), *(table.slice(place, 1) for place in places)]).combine_chunks()

    def rows(self, concept: Concept, nodes: Iterable[int]) -> pa.Table:
        return self.pick(f"{concept}_rows", nodes, concept.first_node)

    def is_encrypted(self, names: Iterable[str]) -> bool:
        """Whether any of these derived tables rests on an encrypted load."""
        return any(source.sealed_key for name in names if name in TABLES for source in self.recipes[name].sources)

    def relations(self, names: Iterable[str], without: Iterable[str] = ()) -> Relations:
        """The views and derived tables among `names`, with all that they read."""
        found, seen = Relations(), set(without)

        def add(name: str) -> None:
            if name in seen:
                return
            seen.add(name)
            if name in TABLES:
                found.tables[name] = self.table(name)
            elif name in VIEWS or name in INNER_VIEWS:
                source = INNER_VIEWS.get(name) or VIEWS[name].source(self)
                if isinstance(source, pa.Table):
                    found.tables[f"rows_of_{name}"], source = source, f"FROM rows_of_{name}"
                for other in tables_read_by(source):
                    add(other)
                found.views[name] = select_of(VIEWS[name], self, source) if name in VIEWS else source

        for name in names:
            add(name)
        return found

    @cached_property
    def _engine(self) -> Engine:
        return Engine()

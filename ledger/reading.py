"""A day of the ledger that answers SQL."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar, cast

import pyarrow as pa
from django.db.models import Q

from ledger.added_views import added_among, all_views
from ledger.concepts import Concept
from ledger.days import Day, NoLongerKept
from ledger.derived.recipes import Recipes, concepts_behind, tables_read_by
from ledger.derived.store import read_ahead, table_of
from ledger.derived.tables import TABLES
from ledger.engine import Engine, Relations
from ledger.sensitive import ledger_hiding
from ledger.sql_views import INNER_VIEWS, select_of

__all__ = ["Ledger", "NoLongerKept"]

Made = TypeVar("Made")

_FEW = 500
"""Arrow's `take` first copies a whole column into one piece, which pays only for more rows than this."""


class Ledger(Day):
    """For one thread. Its methods raise `UnreadableTable` if a load that they need is missing or damaged."""

    def __init__(self, moment: datetime, committed: Q) -> None:
        super().__init__(moment, committed)
        self.hiding = ledger_hiding()
        """What it leaves out. It keeps that of the sight under which it was made."""
        self.recipes = Recipes(self)
        self.used: set[Concept] = set()
        """The concepts on whose loads the answers so far rest."""
        self._installed: set[str] = set()
        self._made: dict[object, object] = {}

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

    def read_ahead(self, *names: str) -> None:
        """Only saves time. These derived tables will soon be wanted, in this order."""
        read_ahead([self.recipes[name] for name in names])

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

    def behind(self, names: Iterable[str]) -> list[str]:
        """The views and derived tables among `names`, each after all that it reads. Nothing is loaded for this."""
        views, found = all_views(), dict[str, None]()

        def add(name: str) -> None:
            if name in found or not (name in TABLES or name in views or name in INNER_VIEWS):
                return
            if name not in TABLES and isinstance(source := self._source(name), str):
                made_from = [table for view in added_among([name]) for table in view.made_from]
                for other in [*tables_read_by(source), *made_from]:
                    add(other)
            found[name] = None

        for name in names:
            add(name)
        return list(found)

    def relations(self, names: Iterable[str], without: Collection[str] = ()) -> Relations:
        """What a database needs for a query on these, apart from what it has."""
        found, wanted = Relations(), [name for name in self.behind(names) if name not in without]
        self.read_ahead(*[name for name in wanted if name in TABLES][:0:-1])
        for name in wanted:
            if name in TABLES:
                found.tables[name] = self.table(name)
                continue
            if isinstance(source := self._source(name), pa.Table):
                found.tables[f"rows_of_{name}"], source = source, f"FROM rows_of_{name}"
            for view in added_among([name]):
                found.tables |= {table: self.made_once(make) for table, make in view.tables.items()}
            found.views[name] = source if name in INNER_VIEWS else select_of(all_views()[name], self, source)
        return found

    def made_once(self, make: Callable[["Ledger"], Made]) -> Made:
        """What a function makes of this day. Several views and checks may want the same."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(Made, self._made[make])

    def view_warnings(self, names: Iterable[str]) -> list[str]:
        """What the added views behind these say of themselves."""
        views = added_among(self.behind(names))
        return list(dict.fromkeys(warning for view in views for warning in self.made_once(view.warnings)))

    def _source(self, name: str) -> str | pa.Table:
        return INNER_VIEWS.get(name) or all_views()[name].source(self)

    @cached_property
    def _engine(self) -> Engine:
        return Engine()

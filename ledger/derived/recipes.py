"""Finds what each derived table of a day is made from, by the tables that it reads."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial

import duckdb
import pyarrow as pa

from ledger.concepts import LINKS, Concept
from ledger.days import Day
from ledger.derived.aliases import earlier_aliases_recipe
from ledger.derived.departures import departures_recipe
from ledger.derived.links import mentions
from ledger.derived.loads import load_recipe, united
from ledger.derived.owner_recipes import OWNER_INPUTS, OwnerRecipes
from ledger.derived.owner_tables import MADE_BY_EVERY_DECISION
from ledger.derived.past import past_recipe
from ledger.derived.store import Recipe, derived, table_of
from ledger.derived.tables import TABLES, Computed
from ledger.engine import Engine

_LOADED = {f"{concept}_loaded": concept for concept in Concept}
_MENTIONS = {f"{concept}_mentions": concept for concept in LINKS}
_EARLIER_ALIASES = {f"{concept}_earlier_aliases": concept for concept in Concept}
_PASTS = {f"{concept}_past": concept for concept in (Concept.IDENTITY, Concept.ACCOUNT)}
_FORM_OF_MENTIONS = 1
"""Raise it when they come to be numbered otherwise."""
_DEPARTURES = "departures"
_INPUTS: dict[str, Sequence[Concept]] = {
    **{name: [concept] for name, concept in (_LOADED | _MENTIONS | _PASTS).items()},
    **{name: concept.meant for name, concept in _EARLIER_ALIASES.items()},
    **OWNER_INPUTS,
    _DEPARTURES: [Concept.IDENTITY],
}
"""The tables that no SELECT makes, each with the concepts that it rests on."""


@lru_cache(1000)
def tables_read_by(sql: str) -> list[str]:
    """Good for the product's own SQL, which names every table after FROM or JOIN."""
    return sorted(set(re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", sql)))


@cache
def _inputs(name: str) -> list[str]:
    if isinstance(source := TABLES[name], Computed):
        return source.inputs
    return [table for table in tables_read_by(source) if table in TABLES or table in _INPUTS]


@cache
def concepts_behind(name: str) -> frozenset[Concept]:
    if name in TABLES:
        return frozenset().union(*map(concepts_behind, _inputs(name)))
    return frozenset(_INPUTS[name])


class Recipes:
    def __init__(self, day: Day) -> None:
        self._day = day
        self._known: dict[str, Recipe] = {}
        self.owners = OwnerRecipes(day, self.__getitem__)

    def __getitem__(self, name: str) -> Recipe:
        if name not in self._known:
            self._known[name] = self._recipe(name)
        return self._known[name]

    def _recipe(self, name: str) -> Recipe:
        if name == _DEPARTURES:
            return departures_recipe(self._day)
        if name in _EARLIER_ALIASES:
            return earlier_aliases_recipe(self._day, _EARLIER_ALIASES[name])
        if name in _PASTS:
            return past_recipe(self._day, _PASTS[name])
        if name in OWNER_INPUTS:
            made: Recipe = getattr(self.owners, name)()
            return made
        if name == "account_rows" and not self._day.has_owner_entries:
            return self["account_records"]
        if name in _LOADED:
            parts = [load_recipe(self._day, move) for move in self._day.loads_of(_LOADED[name])]
            return derived([duckdb.__version__, name, None], parts, partial(_united, _LOADED[name], parts))
        if name in _MENTIONS:
            loaded = self[f"{_MENTIONS[name]}_loaded"]
            return derived([name, _FORM_OF_MENTIONS], [loaded], lambda: mentions(_MENTIONS[name], loaded.make()))
        source, parts = TABLES[name], [self[table] for table in _inputs(name)]
        stored = name not in MADE_BY_EVERY_DECISION or not self._day.has_owner_entries
        how = source.form if isinstance(source, Computed) else source
        return derived([duckdb.__version__, name, how], parts, partial(self._make, name), stored)

    def _make(self, name: str) -> pa.Table:
        # The loads have files of their own, so their union and their mentions need none.
        inputs = {
            table: self[table].make() if table in _LOADED | _MENTIONS else table_of(self[table])
            for table in _inputs(name)
        }
        source = TABLES[name]
        return source.function(*inputs.values()) if isinstance(source, Computed) else Engine().select(source, **inputs)


def _united(concept: Concept, loads: list[Recipe]) -> pa.Table:
    return united(concept, [table_of(load) for load in loads])

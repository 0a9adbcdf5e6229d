"""Finds what each derived table of a day is made from, by the tables that its SELECT reads."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial

import duckdb
import pyarrow as pa

from ledger.concepts import Concept
from ledger.days import Day
from ledger.derived.aliases import earlier_aliases_recipe
from ledger.derived.departures import departures_recipe
from ledger.derived.loads import load_recipe, united
from ledger.derived.owner_recipes import OWNER_INPUTS, OwnerRecipes
from ledger.derived.owner_tables import MADE_BY_EVERY_DECISION
from ledger.derived.past import past_recipe
from ledger.derived.store import Recipe, derived, table_of
from ledger.derived.tables import PARTS, TABLES
from ledger.engine import Engine

_LOADED = {f"{concept}_loaded": concept for concept in Concept}
_EARLIER_ALIASES = {f"{concept}_earlier_aliases": concept for concept in Concept}
_PASTS = {f"{concept}_past": concept for concept in (Concept.IDENTITY, Concept.ACCOUNT)}
_DEPARTURES = "departures"
_INPUTS: dict[str, Sequence[Concept]] = {
    **{name: [concept] for name, concept in (_LOADED | _PASTS).items()},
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
    return [table for table in tables_read_by(TABLES[name]) if table in TABLES or table in _INPUTS]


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
            make = partial(_united, _LOADED[name], parts)
        else:
            parts = [self[table] for table in _inputs(name)]
            make = partial(self._select, name)
        stored = name not in MADE_BY_EVERY_DECISION or not self._day.has_owner_entries
        return derived([duckdb.__version__, name, TABLES.get(name)], parts, make, stored)

    def _select(self, name: str) -> pa.Table:
        # The loads have files of their own, so their union needs none.
        inputs = {table: self[table].make() if table in _LOADED else table_of(self[table]) for table in _inputs(name)}
        engine, parts = Engine(), range(PARTS if "$part" in TABLES[name] else 1)
        return pa.concat_tables(engine.select(TABLES[name], part=part, **inputs) for part in parts)


def _united(concept: Concept, loads: list[Recipe]) -> pa.Table:
    return united(concept, [table_of(load) for load in loads])

"""What a base snapshot stores, and which attributes of two snapshots can be compared."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pyarrow as pa

from collectorweb.declarations.wording import listed
from connections.formats.headers import heading_key, match_headings
from lines.engine.schema import Attribute, Schema
from lines.engine.tables import TableFile

FORMAT = 1
FIRST_READING, READING = 1, 2
"""The ways in which sources have read their input: that of version 0.1.0, and today's."""


@dataclass(frozen=True)
class Layout:
    schema: Schema
    """The key, then the watched attributes, then the carried ones."""
    key: tuple[str, ...]
    watched: tuple[str, ...]
    watches_all: bool = False
    """No attribute is named as watched, so one that starts to occur is watched too."""
    reading: int = READING

    @classmethod
    def choose(cls, incoming: Schema, key: list[str], watched: list[str], carried: list[str]) -> Self:
        names = watched or [name for name in incoming.names if name not in carried]
        unique = tuple(dict.fromkeys(key))
        compared = tuple(name for name in dict.fromkeys(names) if name not in unique)
        stored = dict.fromkeys([*unique, *compared, *carried])
        return cls(incoming.having(incoming[name] for name in stored), unique, compared, not watched)

    @classmethod
    def of(cls, base: TableFile) -> Self:
        return cls.from_data(base.about())

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        schema, reading = Schema.from_data(data["schema"]), data.get("reading", FIRST_READING)
        return cls(schema, tuple(data["key"]), tuple(data["watched"]), data.get("watches_all", False), reading)

    def to_data(self) -> dict[str, Any]:
        names = {"key": self.key, "watched": self.watched, "watches_all": self.watches_all}
        return {"format": FORMAT, "reading": self.reading, "schema": self.schema.to_data(), **names}

    @cached_property
    def headings(self) -> frozenset[str]:
        """The `heading_key` of every column that its sources had."""
        return frozenset(map(heading_key, self.schema.headings))

    def own_names(self, names: Iterable[str]) -> dict[str, str]:
        """What it calls each of these attributes, whose letter case or spaces may be other than its own."""
        return match_headings(names, self.schema.names)

    def named_as(self, names: Iterable[str]) -> Self:
        """The same layout, in which an attribute takes that of `names` which differs only in letter case or spaces."""
        spelling = {name: name for name in self.schema.names} | match_headings(self.schema.names, names)
        schema = self.schema.having(replace(item, name=spelling[item.name]) for item in self.schema)
        key, watched = (tuple(spelling[name] for name in some) for some in (self.key, self.watched))
        return replace(self, schema=schema, key=key, watched=watched)

    def fields(self, prefix: str = "c") -> list[pa.Field]:
        return [pa.field(f"{prefix}{index}", item.arrow_type) for index, item in enumerate(self.schema)]

    def describe_key(self) -> str:
        return ", ".join(f"{name} ({self.schema[name].type})" for name in self.key)

    def has_key_of(self, other: "Layout") -> bool:
        return {name: self.schema[name].type for name in self.key} == {
            name: other.schema[name].type for name in other.key
        }


class ComparedAttributes:
    """How today's watched attributes relate to the base's."""

    def __init__(self, now: Layout, before: Layout) -> None:
        watched, was_watched = _watched_beside(now, before), _watched_beside(before, now)
        self.added = [name for name in watched if name not in was_watched and not _only_had_no_value(now, name, before)]
        self.gone = [
            name
            for name in was_watched
            if name not in watched and not (now.watches_all and _only_had_no_value(before, name, now))
        ]
        self.retyped = [
            name for name in watched if name in was_watched and now.schema[name].type != before.schema[name].type
        ]
        self.vanished = [name for name in self.gone if _left_its_header(before.schema[name], now)]
        left_out = {*self.added, *self.gone, *self.retyped}
        self.compared = [name for name in watched | was_watched if name not in left_out]
        self.units = compared_together(self.compared, now.schema, before.schema)

    def describe(self) -> str:
        """The message of `columns changed`, or nothing."""
        parts = {"New": self.added, "Gone": self.gone, "Of another type": self.retyped}
        found = " ".join(f"{label}: {listed(names)}." for label, names in parts.items() if names)
        return found and f"{found} These were not compared in this run."


def compared_together(names: list[str], *schemas: Schema) -> list[tuple[str, ...]]:
    """The attributes as they are compared: aligned lists together, and the others alone.

    A schema in which an attribute is no list has no say. A part of the items may not occur on some day, and XML cannot
    tell a list of one from a single value.
    """
    tags = {name: tuple(each[name].aligned if each[name].multivalued else None for each in schemas) for name in names}
    in_all_schemas = [found for found in dict.fromkeys(tags.values()) if all(found)]
    units: dict[object, list[str]] = defaultdict(list)
    for name, own in tags.items():
        fitting = (found for found in in_all_schemas if all(a in (None, b) for a, b in zip(own, found, strict=True)))
        units[next(fitting, own) if any(own) and "" not in own else name].append(name)
    return [tuple(unit) for unit in units.values()]


def _watched_beside(layout: Layout, other: Layout) -> dict[str, None]:
    """After a change of key, an attribute may be watched in one layout and be the key of the other."""
    return dict.fromkeys([*layout.watched, *(name for name in layout.key if name in other.watched)])


def _only_had_no_value(having: Layout, name: str, lacking: Layout) -> bool:
    """Whether an attribute is missing from a snapshot only because its sparse source had no value for it."""
    attribute = having.schema[name]
    occurred = attribute.heading in lacking.schema.headings or name in lacking.schema
    return attribute.inferred and bool(attribute.heading) and lacking.schema.sparse and not occurred


def _left_its_header(attribute: Attribute, now: Layout) -> bool:
    return bool(attribute.heading) and not attribute.inferred and heading_key(attribute.heading) not in now.headings

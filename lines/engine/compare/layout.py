"""What a base snapshot stores, and which attributes of two snapshots can be compared."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa

from collectorweb.declarations.wording import listed
from lines.engine.schema import Attribute, Schema
from lines.engine.tables import TableFile

FORMAT = 1


@dataclass(frozen=True)
class Layout:
    schema: Schema
    """The key, then the watched attributes, then the carried ones."""
    key: tuple[str, ...]
    watched: tuple[str, ...]
    watches_all: bool = False
    """No attribute is named as watched, so one that starts to occur is watched too."""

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
        return cls(Schema.from_data(data["schema"]), tuple(data["key"]), tuple(data["watched"]))

    def to_data(self) -> dict[str, Any]:
        return {"format": FORMAT, "schema": self.schema.to_data(), "key": self.key, "watched": self.watched}

    def fields(self, prefix: str = "c") -> list[pa.Field]:
        return [pa.field(f"{prefix}{index}", item.arrow_type) for index, item in enumerate(self.schema)]

    def describe_key(self) -> str:
        return ", ".join(f"{name} ({self.schema[name].type})" for name in self.key)

    def has_key_of(self, other: "Layout") -> bool:
        return {name: self.schema[name].type for name in self.key} == {
            name: other.schema[name].type for name in other.key
        }


class Pairing:
    """How today's watched attributes relate to the base's."""

    def __init__(self, now: Layout, before: Layout) -> None:
        self.added = [name for name in now.watched if name not in before.watched and not _silent(now, name, before)]
        self.gone = [
            name
            for name in before.watched
            if name not in now.watched and not (now.watches_all and _silent(before, name, now))
        ]
        self.retyped = [
            name for name in now.watched if name in before.watched and now.schema[name].type != before.schema[name].type
        ]
        self.vanished = [name for name in self.gone if _left_its_header(before.schema[name], now.schema)]
        left_out = {*self.added, *self.gone, *self.retyped}
        self.compared = [name for name in dict.fromkeys([*now.watched, *before.watched]) if name not in left_out]
        self.units = units_of(self.compared, now.schema, before.schema)

    def describe(self) -> str:
        """The message of `columns changed`, or nothing."""
        parts = {"New": self.added, "Gone": self.gone, "Of another type": self.retyped}
        found = " ".join(f"{label}: {listed(names)}." for label, names in parts.items() if names)
        return found and f"{found} These were not compared in this run."


def units_of(names: list[str], *schemas: Schema) -> list[tuple[str, ...]]:
    """The attributes as they are compared: lists that are aligned in every schema together, the others alone."""
    units: dict[object, list[str]] = defaultdict(list)
    for name in names:
        tags = tuple(schema[name].aligned if schema[name].multivalued else "" for schema in schemas)
        units[tags if all(tags) else name].append(name)
    return [tuple(unit) for unit in units.values()]


def _silent(having: Layout, name: str, lacking: Layout) -> bool:
    """Whether an attribute is missing from a snapshot only because its sparse source had no value for it."""
    attribute = having.schema[name]
    occurred = attribute.heading in lacking.schema.headings or name in lacking.schema
    return attribute.inferred and bool(attribute.heading) and lacking.schema.sparse and not occurred


def _left_its_header(attribute: Attribute, now: Schema) -> bool:
    return bool(attribute.heading) and not attribute.inferred and attribute.heading not in now.headings

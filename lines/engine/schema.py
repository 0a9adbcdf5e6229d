"""The attributes that records have at one point of a line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import pyarrow as pa

from collectorweb.declarations.paths import Path
from lines.engine.errors import Problem


class Type(StrEnum):
    STRING = "String"
    NUMBER = "Number"
    BOOLEAN = "Boolean"
    DATE = "Date"


ARROW_TYPES = {
    Type.STRING: pa.string(),
    Type.NUMBER: pa.float64(),
    Type.BOOLEAN: pa.bool_(),
    Type.DATE: pa.timestamp("us", "UTC"),
}
_TYPES = {arrow: kind for kind, arrow in ARROW_TYPES.items()}


def type_of(column: pa.Array) -> Type:
    """The type of a column's values, or of its lists' items."""
    return _TYPES[column.type.value_type if pa.types.is_list(column.type) else column.type]


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Type = Type.STRING
    multivalued: bool = False
    aligned: str = ""
    """Lists that were gathered side by side share this tag, and are compared as one set of tuples."""
    heading: str = ""
    """The source column that it comes from, in lower case. A rename keeps it."""
    inferred: bool = False
    """Nothing declares it, so whether it occurs, and whether it is a list, depends on the day's data."""

    @property
    def arrow_type(self) -> pa.DataType:
        return pa.list_(ARROW_TYPES[self.type]) if self.multivalued else ARROW_TYPES[self.type]

    @property
    def shape(self) -> str:
        return f"a list of {self.type}s" if self.multivalued else f"a single {self.type}"


@dataclass(frozen=True)
class Schema:
    attributes: tuple[Attribute, ...] = ()
    open: bool = False
    """The source has not been read for this run, so it may have other attributes."""
    sparse: bool = False
    """The source has no header: an attribute that does not occur is simply empty."""
    headings: frozenset[str] = frozenset()
    """Every column that the sources had, in lower case, whatever became of it since."""
    unknown: bool = False
    """Nothing is known of the source, such as a caller or a file that is not there yet, so any name may be right."""

    @cached_property
    def _by_name(self) -> dict[str, Attribute]:
        return {attribute.name: attribute for attribute in self.attributes}

    @cached_property
    def slots(self) -> dict[str, str]:
        """Column names for Parquet and DuckDB, which cannot take every attribute name or tell `Mail` from `mail`."""
        return {name: f"c{index}" for index, name in enumerate(self._by_name)}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.attributes)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Attribute:
        """An attribute, or the empty stand-in for one that does not occur."""
        return self._by_name.get(name) or Attribute(name, heading=name.casefold(), inferred=True)

    def having(self, attributes: Iterable[Attribute]) -> Self:
        """The same source's schema with exactly these attributes."""
        return replace(self, attributes=tuple(attributes))

    def put(self, *attributes: Attribute) -> Self:
        """Adds attributes at the end, or in the place of those with the same names."""
        return self.having({**self._by_name, **{attribute.name: attribute for attribute in attributes}}.values())

    def without(self, name: str) -> Self:
        return self.having(attribute for attribute in self if attribute.name != name)

    def lacks(self, name: str, *path: str | int) -> Iterator[Problem]:
        """The problem with a setting that names an attribute which is not here."""
        if name not in self and not self.unknown:
            from collectorweb.declarations.wording import did_you_mean, listed  # It imports pydantic.

            hint = did_you_mean(name, self.names) or f" The attributes are {listed(self.names)}."
            if self.attributes or not (self.open or self.sparse):
                yield Problem(f'There is no attribute "{name}" here.{hint}', path, warning=self.open or self.sparse)

    def lacks_list(self, name: str, *path: str | int) -> Iterator[Problem]:
        """The problem with a setting that needs a multivalued attribute."""
        yield from self.lacks(name, *path)
        if not self[name].multivalued and not self[name].inferred:
            yield Problem(f'"{name}" is a single value, and this needs a list. Declare it as multivalued.', path)

    def taken(self, name: str, path: Path) -> Iterator[Problem]:
        """The problem with a new name that is in use."""
        if name in self:
            yield Problem(f'There is already an attribute "{name}". Choose another name, or delete that one.', path)

    def to_data(self) -> dict[str, Any]:
        attributes = [dict(vars(attribute)) for attribute in self]
        return {"attributes": attributes, "sparse": self.sparse, "headings": sorted(self.headings)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        attributes = tuple(Attribute(**{**item, "type": Type(item["type"])}) for item in data["attributes"])
        return cls(attributes, sparse=data["sparse"], headings=frozenset(data["headings"]))


def merge(schemas: list[Schema]) -> tuple[Schema, list[Problem]]:
    """The schema where paths meet: every attribute of any of them."""
    merged: dict[str, Attribute] = {}
    problems = []
    for attribute in (attribute for schema in schemas for attribute in schema):
        known = merged.setdefault(attribute.name, attribute)
        if known.type != attribute.type:
            message = f'"{known.name}" arrives as a {known.type} on one path and as a {attribute.type} on another.'
            problems.append(Problem(f"{message} Give it one type, or two names."))
        elif attribute.multivalued and not known.multivalued:
            merged[attribute.name] = attribute
    schema = Schema(
        tuple(merged.values()),
        open=any(schema.open for schema in schemas),
        unknown=any(schema.unknown for schema in schemas),
        sparse=any(schema.sparse for schema in schemas),
        headings=frozenset().union(*(schema.headings for schema in schemas)),
    )
    return schema, problems

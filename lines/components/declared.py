"""Attributes that a component declares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, NewAttributeName
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type


class DeclaredAttribute(Declaration, title="Attribute"):
    name: Annotated[NewAttributeName, Filled]
    """The attribute's name in the line."""
    type: Type = Type.STRING
    """The type that its values are converted to."""
    multivalued: bool = False
    """It holds a list of values."""

    def attribute(self) -> Attribute:
        return Attribute(self.name, self.type, self.multivalued)


def with_declared(schema: Schema, declared: Sequence[DeclaredAttribute]) -> Schema:
    return schema.put(*(item.attribute() for item in declared if item.name not in schema))


def repeated_names(declared: Sequence[DeclaredAttribute]) -> Iterator[Problem]:
    seen: Counter[str] = Counter()
    for index, item in enumerate(declared):
        seen[item.name] += 1
        if seen[item.name] == 2:
            yield Problem(f'"{item.name}" is declared twice. Keep one of them.', ("attributes", index, "name"))


def declaration_problems(schema: Schema, declared: Sequence[DeclaredAttribute]) -> Iterator[Problem]:
    """What is wrong with the attributes that a script is said to add."""
    yield from repeated_names(declared)
    for index, item in enumerate(declared):
        known = schema[item.name]
        if (
            item.name in schema
            and known.shape != item.attribute().shape
            and not (known.inferred and known.type == item.type)
        ):
            message = f'"{item.name}" arrives as {known.shape}. Declare it as that, or choose another name.'
            yield Problem(message, ("attributes", index, "name"))

"""The actions that add, remove or name attributes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from collectorweb.declarations.fields import AttributeName, Filled, Macro, NewAttributeName
from lines.components.filters.update.action import Action, Change, Place
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Step


class Add(Action, title="Add an attribute"):
    """Gives the record a new attribute. A record that has it already keeps its value."""

    action: Literal["add"]
    attribute: Annotated[NewAttributeName, Filled]
    """The new attribute's name."""
    type: Type = Type.STRING
    """The type that the value is converted to."""
    multivalued: bool = False
    """It holds a list of values."""
    value: Macro = ""
    """Its value."""
    event: str = ""
    """An event to raise on a record that has the attribute already."""

    def schema_after(self, schema: Schema) -> Schema:
        if self.attribute not in schema:
            return schema.put(Attribute(self.attribute, self.type, self.multivalued))
        known = schema[self.attribute]
        return schema.put(replace(known, multivalued=known.multivalued or self.multivalued))

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        known = schema[self.attribute].type
        if self.attribute in schema and self.type not in (Type.STRING, known):
            yield Problem(f'"{self.attribute}" arrives as a {known}. Choose that type, or another name.', ("type",))

    def start(self, place: Place) -> Change:
        macro = place.macro(self.value)

        def add(batch: Batch) -> Batch:
            batch = batch.conform(place.after)
            lacking = columns.absent(batch[self.attribute])
            batch = place.step.raise_event(batch, ~lacking, self.event, f"It already has {self.attribute}.")
            return macro.assign(batch, place.after[self.attribute], lacking)

        return add


class Delete(Action, title="Delete an attribute"):
    """Removes an attribute from the record."""

    action: Literal["delete"]
    attribute: Annotated[AttributeName, Filled]
    """The attribute to remove."""

    def schema_after(self, schema: Schema) -> Schema:
        return schema.without(self.attribute)

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        return schema.lacks(self.attribute, "attribute")

    def start(self, place: Place) -> Change:
        return lambda batch: batch.drop(self.attribute)


class Copying(Action):
    attribute: Annotated[AttributeName, Filled]
    """The attribute that has the values."""
    new_name: Annotated[NewAttributeName, Filled]
    """A name that no attribute has yet."""

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from schema.lacks(self.attribute, "attribute")
        yield from schema.taken(self.new_name, ("new_name",))

    def attributes_set(self) -> set[str]:
        return {self.new_name}

    def start(self, place: Place) -> Change:
        return lambda batch: batch.put(self.new_name, batch[self.attribute]).conform(place.after)


class Rename(Copying, title="Rename an attribute"):
    """Gives an attribute another name."""

    action: Literal["rename"]

    def attributes_set(self) -> set[str]:
        return {self.attribute, self.new_name}

    def schema_after(self, schema: Schema) -> Schema:
        renamed = replace(schema[self.attribute], name=self.new_name)
        others = schema.put(schema[self.attribute]).attributes
        return schema.having(()).put(*(renamed if item.name == self.attribute else item for item in others))


class Duplicate(Copying, title="Duplicate an attribute"):
    """Copies an attribute under another name."""

    action: Literal["duplicate"]

    def schema_after(self, schema: Schema) -> Schema:
        return schema.put(replace(schema[self.attribute], name=self.new_name))

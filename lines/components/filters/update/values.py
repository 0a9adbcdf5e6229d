"""The actions that set single values."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.fields import AttributeName, DateFormat, Filled, Macro
from lines.components.filters.update.action import Action, Change, Place
from lines.components.filters.update.attributes import Copying
from lines.engine import columns
from lines.engine.batch import SILO, Batch
from lines.engine.component import THE_SILO
from lines.engine.conversion import Converted, Notation, convert
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Step


class _Setting(Action):
    attribute: Annotated[AttributeName, Filled]
    """The attribute to set."""
    value: Macro = ""
    """Its new value."""
    event: str = ""
    """An event to raise on a record that lacks the attribute."""

    def schema_after(self, schema: Schema) -> Schema:
        return schema.put(schema[self.attribute])

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        return schema.lacks(self.attribute, "attribute")

    def _noticed(self, batch: Batch, place: Place) -> Batch:
        batch = batch.conform(place.after)
        lacking = columns.absent(batch[self.attribute])
        return place.step.raise_event(batch, lacking, self.event, f"It has no {self.attribute}.")


class Modify(_Setting, title="Modify an attribute"):
    """Sets an attribute, also on a record that lacks it."""

    action: Literal["modify"]

    def schema_after(self, schema: Schema) -> Schema:
        # A list that is made from itself, as by `map`, stays beside its siblings. Any other is a new list.
        known = schema[self.attribute]
        return schema.put(known if self.attribute in self.value else replace(known, aligned=""))

    def start(self, place: Place) -> Change:
        macro = place.macro(self.value)
        return lambda batch: macro.assign(self._noticed(batch, place), place.after[self.attribute])


class Default(_Setting, title="Set a default value"):
    """Sets an attribute where it is empty."""

    action: Literal["default"]

    def start(self, place: Place) -> Change:
        macro = place.macro(self.value)

        def default(batch: Batch) -> Batch:
            batch = self._noticed(batch, place)
            return macro.assign(batch, place.after[self.attribute], columns.empty(batch[self.attribute]))

        return default


class Replace(_Setting, title="Replace a value"):
    """Sets an attribute where it has a certain value. In a list, that value is replaced wherever it stands."""

    action: Literal["replace"]
    old_value: str = ""
    """The value to look for, read as the attribute's type."""

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from super().problems(schema, step)
        yield from (Problem(reason, ("old_value",)) for reason in self._old(schema, step).errors.values())

    def start(self, place: Place) -> Change:
        macro, target = place.macro(self.value), place.after[self.attribute]
        old = self._old(place.after, place.step).column

        def matches(values: pa.Array) -> columns.Mask:
            return columns.empty(values) if columns.empty(old)[0] else columns.mask_of(pc.equal(values, old[0]))

        def replace_single(batch: Batch) -> Batch:
            batch = self._noticed(batch, place)
            return macro.assign(batch, target, matches(batch[target.name]))

        def replace_items(batch: Batch) -> Batch:
            batch = self._noticed(batch, place)
            items, owners = columns.flatten(batch[target.name])
            found = np.flatnonzero(matches(items))
            rows, which = np.unique(owners[found], return_inverse=True)
            missing = columns.absent(batch[target.name])
            batch, values = macro.evaluate(batch, replace(target, multivalued=False), rows)
            items = columns.scatter(items, found, values.take(which))
            return batch.put(target.name, columns.gather(items, owners, len(batch), missing))

        return replace_items if target.multivalued else replace_single

    def _old(self, schema: Schema, step: Step) -> Converted:
        single = replace(schema[self.attribute], multivalued=False)
        return convert(pa.array([self.old_value]), single, Notation(step.line.zone))


class SetSilo(Action, title="Change the silo"):
    """Sets `config.siloName` for this record from here on, and so the silo that the ledger puts it in."""

    action: Literal["set_silo"]
    value: Annotated[Macro, Filled]
    """The silo's name. An empty one is the line's id."""

    def schema_after(self, schema: Schema) -> Schema:
        return schema

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        return iter(())

    def attributes_set(self) -> set[str]:
        return {THE_SILO}

    def start(self, place: Place) -> Change:
        macro = place.macro(self.value)

        def set_silo(batch: Batch) -> Batch:
            batch, names = macro.evaluate(batch, Attribute("siloName"))
            return batch.put_hidden(SILO, columns.blank_to_null(names))

        return set_silo


class ToDate(Copying, title="Convert a string to a date"):
    """Reads an attribute's text into a new Date attribute."""

    action: Literal["to_date"]
    format: DateFormat = ""
    """A Java pattern such as `dd/MM/yyyy`, or `filetime` or `generalized`. The default is ISO 8601."""

    def schema_after(self, schema: Schema) -> Schema:
        text = schema[self.attribute]
        return schema.put(Attribute(self.new_name, Type.DATE, text.multivalued and not text.inferred, text.aligned))

    def start(self, place: Place) -> Change:
        notation = Notation(place.step.line.zone, self.format)

        def to_date(batch: Batch) -> Batch:
            dates = convert(batch[self.attribute], place.after[self.new_name], notation)
            place.step.run.corrections |= dates.corrections
            return place.step.raise_conversion_errors(
                batch.put(self.new_name, dates.column), self.new_name, dates.errors
            )

        return to_date

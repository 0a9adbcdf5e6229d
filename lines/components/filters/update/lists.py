"""The actions on multivalued attributes."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from collectorweb.declarations.fields import AttributeName, Filled, ListAttributeName, Macro, Regex
from lines.components.filters.update.action import Action, Change, Place
from lines.engine import columns, lists
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.conversion import Notation, convert
from lines.engine.errors import Problem
from lines.engine.macros import Pattern
from lines.engine.schema import Schema, type_of
from lines.engine.step import Step
from lines.engine.values import as_text

Chooser = Callable[[Batch, pa.Array, Rows], tuple[Batch, Mask]]
"""Takes the records, a list's items and their owners. Gives the records, and the items that stay."""


class _OnList(Action):
    attribute: Annotated[ListAttributeName, Filled]
    """The list to change."""

    def schema_after(self, schema: Schema) -> Schema:
        return schema.put(replace(schema[self.attribute], multivalued=True))

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        return schema.lacks_list(self.attribute, "attribute")


class _Removing(_OnList):
    in_sync: list[ListAttributeName] = []
    """Other lists that lose their values at the same indexes."""

    def schema_after(self, schema: Schema) -> Schema:
        names = {self.attribute, *self.in_sync}
        changed = []
        for name in (self.attribute, *self.in_sync):
            tag = schema[name].aligned
            # Lists that lose values are no longer aligned with those that do not.
            if tag and any(other.aligned == tag and other.name not in names for other in schema):
                tag = f"{tag}/{self.attribute}"
            changed.append(replace(schema[name], multivalued=True, aligned=tag))
        return schema.put(*changed)

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from super().problems(schema, step)
        for index, name in enumerate(self.in_sync):
            yield from schema.lacks_list(name, "in_sync", index)

    @abstractmethod
    def chooser(self, place: Place) -> Chooser: ...

    def start(self, place: Place) -> Change:
        choose = self.chooser(place)

        def remove(batch: Batch) -> Batch:
            batch = batch.conform(place.after)
            leader = batch[self.attribute]
            batch, keep = choose(batch, *columns.flatten(leader))
            for name in set(self.in_sync) - {self.attribute}:
                batch = batch.put(name, lists.keep_in_sync(batch[name], leader, keep))
            return batch.put(self.attribute, lists.keep_items(leader, keep))

        return remove


class Clean(_Removing, title="Clean a list"):
    """Removes a list's empty or repeated values."""

    action: Literal["clean"]
    remove_empty: bool = False
    """Remove the empty values."""
    remove_duplicates: bool = False
    """Keep only the first occurrence of each value."""

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from super().problems(schema, step)
        if not (self.remove_empty or self.remove_duplicates):
            yield Problem("It removes nothing. Set this, or remove_duplicates.", ("remove_empty",), warning=True)

    def chooser(self, place: Place) -> Chooser:
        def choose(batch: Batch, items: pa.Array, owners: Rows) -> tuple[Batch, Mask]:
            keep = ~columns.empty(items) if self.remove_empty else np.ones(len(items), np.bool_)
            return batch, keep & lists.first_of_each(items, owners) if self.remove_duplicates else keep

        return choose


class FilterValues(_Removing, title="Filter the values of a list"):
    """Keeps or removes the values that equal another attribute's or a macro's, or that match a pattern."""

    action: Literal["filter_values"]
    mode: Literal["keep", "remove"] = "keep"
    """What happens to the values that match."""
    other_attribute: AttributeName = ""
    """Match the values that this attribute has too."""
    value: Macro = ""
    """Match the values that equal this one."""
    pattern: Regex = ""
    """Match the values in which this JavaScript regular expression is found."""

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from super().problems(schema, step)
        if sum(map(bool, (self.other_attribute, self.value, self.pattern))) != 1:
            yield Problem("Set exactly one of other_attribute, value and pattern.", ("other_attribute",))
        elif self.other_attribute:
            yield from schema.lacks(self.other_attribute, "other_attribute")

    def chooser(self, place: Place) -> Chooser:
        macro, pattern = place.macro(self.value), Pattern(place.step, self.pattern, *place.path, "pattern")

        def choose(batch: Batch, items: pa.Array, owners: Rows) -> tuple[Batch, Mask]:
            if self.pattern:
                return batch, pattern.matches(items) == (self.mode == "keep")
            if self.other_attribute:
                others = batch[self.other_attribute]
            else:
                batch, others = macro.evaluate(batch, place.after[self.attribute])
            if type_of(others) is not type_of(items):
                items, others = (as_text(values, place.step.line.zone) for values in (items, others))
            return batch, lists.among(items, owners, others) == (self.mode == "keep")

        return choose


class AddValue(_OnList, title="Add a value to a list"):
    """Adds another attribute's values, and then a macro's, to the end of a list. Empty values are not added."""

    action: Literal["add_value"]
    from_attribute: AttributeName = ""
    """An attribute whose values are added."""
    value: Macro = ""
    """A value to add."""
    skip_existing: bool = False
    """Do not add a value that the list has already."""

    def schema_after(self, schema: Schema) -> Schema:
        return schema.put(replace(schema[self.attribute], multivalued=True, aligned=""))

    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]:
        yield from super().problems(schema, step)
        if self.from_attribute:
            yield from schema.lacks(self.from_attribute, "from_attribute")

    def start(self, place: Place) -> Change:
        macro, target = place.macro(self.value), place.after[self.attribute]

        def appended(batch: Batch, more: pa.Array) -> Batch:
            return batch.put(target.name, lists.append(batch[target.name], more, self.skip_existing))

        def add_value(batch: Batch) -> Batch:
            batch = batch.conform(place.after)
            if self.from_attribute:
                more = convert(batch[self.from_attribute], target, Notation(place.step.line.zone))
                batch = appended(place.step.raise_conversion_errors(batch, target.name, more.errors), more.column)
            return appended(*macro.evaluate(batch, target)) if self.value else batch

        return add_value


class ReplaceValues(_OnList, title="Replace the values of a list"):
    """Replaces each value of a list."""

    action: Literal["replace_values"]
    value: Macro = ""
    """The new value. In it, the attribute's `get()` is the value being replaced."""

    def start(self, place: Place) -> Change:
        macro = place.macro(self.value)
        return lambda batch: macro.assign_each(batch.conform(place.after), place.after[self.attribute])

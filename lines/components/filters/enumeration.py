from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, ListAttributeName
from lines.engine import columns, lists
from lines.engine.batch import Batch
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.schema import Schema
from lines.engine.step import Step


class Enumerated(Declaration, title="Attribute"):
    attribute: Annotated[ListAttributeName, Filled]
    """The list to walk."""
    keep_duplicates: bool = True
    """Give a value each time that it occurs, not only the first time."""


class Enumeration(Filter, title="Enumeration"):
    """Makes a record for each value of some lists, which become single values.

    Lists are walked side by side, as far as the longest. A record whose lists are all empty passes once.
    """

    type: Literal["enumeration"]
    enumerate: list[Enumerated] = Field(min_length=1)
    """The lists to walk."""

    tabs: ClassVar = {"Enumeration": ["enumerate"]}
    icon: ClassVar = "list-ol"

    def schema_after(self, step: Step) -> Schema:
        walked = (step.incoming[item.attribute] for item in self.enumerate)
        return step.incoming.put(*(replace(attribute, multivalued=False, aligned="") for attribute in walked))

    def problems(self, step: Step) -> Iterator[Problem]:
        for index, item in enumerate(self.enumerate):
            yield from step.incoming.lacks_list(item.attribute, "enumerate", index, "attribute")

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset(item.attribute for item in self.enumerate)

    def start(self, step: Step) -> Processor:
        return _Enumerator(self)


@dataclass
class _Enumerator(Processor):
    enumeration: Enumeration

    def understudy(self, step: Step) -> Processor:
        return self

    def write(self, batch: Batch) -> Iterator[Batch]:
        walked = {}
        for item in self.enumeration.enumerate:
            values = columns.as_list(batch[item.attribute])
            if not item.keep_duplicates:
                values = lists.keep_items(values, lists.first_of_each(*columns.flatten(values)))
            walked[item.attribute] = values
        sizes = np.max([columns.lengths(values) for values in walked.values()], axis=0)
        sizes[np.all([columns.empty(values) for values in walked.values()], axis=0)] = 1
        rows = np.repeat(np.arange(len(batch)), sizes)
        indexes = columns.ranks(rows)
        rest = Batch({name: values for name, values in batch.columns.items() if name not in walked}, batch.hidden)
        for part in rest.parts_to_take(rows):
            piece = rest.take(rows[part])
            for name, values in walked.items():
                piece = piece.put(name, columns.blank_to_null(columns.item_at(values, rows[part], indexes[part])))
            yield piece

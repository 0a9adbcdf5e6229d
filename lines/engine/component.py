"""The three families of component, and what a filter or target does in a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from lines.engine.batch import Batch
from lines.engine.columns import Rows
from lines.engine.context import BaseKey
from lines.engine.declaration import Component
from lines.engine.definition import Carries
from lines.engine.errors import Problem
from lines.engine.schema import Schema
from lines.engine.step import Feed, Step

ORDINAL = "ordinal"
"""A hidden column by which a `Dispatcher` numbers the records that it serves."""
THE_SILO = "\0silo"
"""Stands for the records' silo among the names of attributes. No attribute can have this name."""


@dataclass(frozen=True)
class ComparedKey:
    """What a component's records are told apart by when they are compared with a base."""

    base: BaseKey
    parts: dict[str, str]
    """For each part of the key as the comparison names it, the attribute that holds it, or `THE_SILO`."""
    exact: bool = True
    """If not, other records have a say in what a record's key becomes."""
    is_load: bool = False

    def of(self, batch: Batch) -> tuple[Rows, list[pa.Array]]:
        """The record behind each key, and the keys' parts."""
        return np.arange(len(batch)), [batch[name] for name in self.parts.values()]


class Processor:
    """A filter or target at work. What it emits must never depend on how its input is cut into batches."""

    def open(self) -> None:
        """Called before any record of the run moves."""

    def write(self, batch: Batch) -> Iterable[Batch]:
        """Takes records and gives those that leave now, each with the ORDER of the record that set it off."""
        return [batch]

    def flush(self) -> Iterable[Batch]:
        """Gives the records held back, at the end of the data."""
        return []

    def unmatched(self) -> Iterable[Batch]:
        """For a type that `gives_unmatched`: those secondary records. Called after `flush`, if they are wanted."""
        return []

    def understudy(self, step: Step) -> "Processor | None":
        """One that would give any record the same values, but drops none and leaves this one as it is.

        It tells which key a dropped record would have had. `step` is a copy whose events and errors reach no report.
        """
        return None

    def skip(self) -> None:
        """Called instead of `flush` and `terminate` when a data filter did not run this path."""

    def terminate(self) -> None:
        """Called when every component has been flushed without an error."""

    def dispose(self) -> None:
        """Called last, whatever happened."""


class Dispatcher(Processor, ABC):
    """A processor that takes all its input and then, once flushed, serves its transitions one after another."""

    runs_empty_paths: bool

    @property
    @abstractmethod
    def size(self) -> int:
        """One more than the highest ORDINAL."""

    @abstractmethod
    def serve(self, carries: Carries) -> Iterator[Batch]: ...


class Source(Component):
    family: ClassVar = "source"
    icon: ClassVar = "box-arrow-in-right"
    palette_group: ClassVar = "Sources"

    @abstractmethod
    def prepare(self, step: Step) -> Feed:
        """Finds the input and reads as much of it as its schema needs."""

    @abstractmethod
    def expected_schema(self, step: Step) -> Schema:
        """What is known of the schema when the input cannot be read."""

    def problems(self, step: Step) -> Iterator[Problem]:
        """What is wrong beyond the syntax of its macros, patterns and function names."""
        yield from ()

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        """For one that takes the records of a line: the attributes that it may change, or None for any."""
        return None


class Filter(Component):
    family: ClassVar = "filter"
    icon: ClassVar = "gear"
    palette_group: ClassVar = "Filters"
    keeps_events: ClassVar[bool] = False
    """Its processor sees the events that records arrive with."""

    def schema_after(self, step: Step) -> Schema:
        return step.incoming

    def problems(self, step: Step) -> Iterator[Problem]:
        """What is wrong beyond the syntax of its macros, patterns and function names."""
        yield from ()

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        """The attributes that it may add, change or remove, or None for any."""
        return None

    def compared_key(self, step: Step) -> ComparedKey | None:
        return None

    @abstractmethod
    def start(self, step: Step) -> Processor: ...


class Target(Filter):
    """Passes records on unchanged, and stages an output that is delivered after the commit."""

    family: ClassVar = "target"
    icon: ClassVar = "box-arrow-right"
    palette_group: ClassVar = "Targets"

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        return frozenset()

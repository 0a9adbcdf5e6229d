from collections.abc import Iterator
from typing import ClassVar, Literal

from lines.engine.batch import Batch
from lines.engine.component import Source
from lines.engine.errors import Problem
from lines.engine.schema import Schema
from lines.engine.step import Feed, Step


class InputSource(Source, title="Input source"):
    """Stands for the records of a calling line, which makes this line a filter for a `line_call`."""

    type: Literal["input_source"]

    takes_input: ClassVar = True
    kept_as: ClassVar = "asked"

    def prepare(self, step: Step) -> Feed:
        return _CallerFeed(step.incoming)

    def expected_schema(self, step: Step) -> Schema:
        return step.incoming

    def problems(self, step: Step) -> Iterator[Problem]:
        if step.line.definition.start != self.id:
            yield Problem("An input source can only be the line's starting point. Start the line here, or remove it.")


class _CallerFeed(Feed):
    """Has nothing to read: the caller hands its records to the sequencer."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        return iter(())

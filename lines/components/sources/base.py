"""What all sources do with their records: attributes, then skip, limit, query and sort."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import AttributeName, Filled, Query
from lines.components.declared import repeated_names
from lines.components.sources.attributes import Mapper, Piece, SourceAttribute
from lines.components.sources.window import between
from lines.engine.admission import require_no_hidden_column
from lines.engine.batch import Batch
from lines.engine.causes.rehearsal import unheard
from lines.engine.component import Source
from lines.engine.conversion import Notation
from lines.engine.declaration import KeptAs
from lines.engine.errors import LineError, Problem
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.step import Feed, Step

if TYPE_CHECKING:
    from lines.engine import query


class Input(ABC):
    """A source's records as they are read."""

    schema: Schema
    """Before any declared attribute is applied."""
    label: str
    """Names the input in messages."""
    repeatable: ClassVar[bool] = True
    """Reading it again would give the same records, so a join with no cache reads it only once."""
    lists_by_default = False
    trims = False
    """Items are trimmed after a split."""

    @abstractmethod
    def pieces(self, most: int | None) -> Generator[Piece]:
        """Gives the records. No more than `most` will be taken."""

    def terminate(self) -> None:
        """Called when the line has been flushed without an error."""

    def dispose(self) -> None:
        """Called last, whatever happened."""


class SortKey(Declaration, title="Sort key"):
    attribute: Annotated[AttributeName, Filled]
    """The attribute to sort by. Empty values come last."""
    descending: bool = False
    """Put the highest value first."""


class RecordSource(Source):
    attributes: list[SourceAttribute] = []
    """Types and new names for columns. The other columns pass as Strings, as they are written."""
    skip: int = Field(0, ge=0)
    """Leave out this many records at the start."""
    limit: int | None = Field(None, ge=0)
    """Take no more than this many records after those."""
    query: Query = ""
    """One SELECT on the table `dataset`, in DuckDB's dialect, in which `+` also joins text."""
    sort: list[SortKey] = []
    """The order in which records leave. Records that are equal keep their order."""

    tabs: ClassVar = {"Attributes": ["attributes"], "Request": ["skip", "limit", "query"], "Sort": ["sort"]}
    kept_as: ClassVar[KeptAs] = "input"

    @abstractmethod
    def open(self, step: Step) -> Input: ...

    def can_read_the_past(self) -> bool:
        """For one that is kept as "input": whether, in a replay, `open` gives what it would have given in the run."""
        return False

    def notation(self, step: Step) -> Notation:
        return Notation(step.line.zone)

    def prepare(self, step: Step) -> Feed:
        given = step.run.intake.input(step, lambda: self.open(step)) if self.kept_as == "input" else self.open(step)
        try:
            return _RecordFeed(self, step, given)
        except LineError:
            given.dispose()
            raise

    def expected_schema(self, step: Step) -> Schema:
        seen = step.run.host.last_schema(step.path) or Schema()
        return seen if self.query else seen.put(*(item.attribute() for item in self.attributes))

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        declared = (name for item in self.attributes for name in (item.name, item.column))
        return None if self.query else frozenset(filter(None, declared))

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from repeated_names(self.attributes)
        for index, item in enumerate(self.attributes):
            yield from item.problems("attributes", index)
        for index, key in enumerate(self.sort):
            yield from step.outgoing.lacks(key.attribute, "sort", index, "attribute")


class _RecordFeed(Feed):
    def __init__(self, source: RecordSource, step: Step, given: Input) -> None:
        self._source = source
        self._step = step
        self._input = given
        require_no_hidden_column(given.schema, given.label)
        self._mapper = Mapper(step, source.attributes, given.schema, given.label, source.notation(step), given.trims)
        self.schema = self._mapper.schema
        self._query: query.Query | None = None
        self._kept: Spool | None = None
        self._loaded = False
        if source.query:
            from lines.engine.query import Query  # sqlglot takes long to import.

            self._query = Query(step, source.query, self.schema, given.lists_by_default)
            self.schema = self._query.schema

    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        batches = self._queried(self._query, parameters) if self._query else self._unqueried(parameters)
        keys = [(key.attribute, key.descending) for key in self._source.sort if key.attribute in self.schema]
        if not keys:
            return batches
        from lines.engine.sorting import sort_records  # DuckDB takes long to import.

        return sort_records((batch.to_arrow(self.schema) for batch in batches), self.schema, keys, self._step.run.spill)

    def terminate(self) -> None:
        self._input.terminate()

    def dispose(self) -> None:
        if self._query:
            self._query.close()
        if self._kept:
            self._kept.close()
        self._input.dispose()

    def _queried(self, prepared: "query.Query", parameters: Batch | None) -> Iterator[Batch]:
        if not (self._loaded and self._input.repeatable):
            prepared.load(self._records())
            self._loaded = True
        yield from prepared.run(parameters)

    def _unqueried(self, parameters: Batch | None) -> Iterator[Batch]:
        if parameters is None or not self._input.repeatable:
            yield from self._records()
            return
        if self._kept is None:
            self._kept = Spool(self._step.run.spill)
            for batch in self._records():
                self._kept.append(batch.to_arrow(self.schema))
        yield from (Batch.from_arrow(stored, self.schema) for stored in self._kept)

    def _records(self) -> Iterator[Batch]:
        skip, limit = self._source.skip, self._source.limit
        with closing(self._input.pieces(None if limit is None else skip + limit)) as pieces:
            for piece in between(self._step, pieces, skip, limit, self._typed_without_events):
                self._step.run.check_cancelled()
                yield self._step.witness.read(self._step, piece.batch, self._mapper.apply(piece))

    def _typed_without_events(self, piece: Piece) -> Batch:
        source, step, given = self._source, unheard(self._step), self._input
        return Mapper(step, source.attributes, given.schema, given.label, source.notation(step), given.trims).apply(
            piece
        )

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.fields import LineMacro
from ledger.concepts import SILO, Concept
from ledger.loading import concept_schema
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.compare.layout import Layout
from lines.engine.conversion import Notation, convert
from lines.engine.macros import expand
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.sorting import sort_records
from lines.engine.step import Step


class LedgerSource(RecordSource, title="Ledger source"):
    """Reads one concept of the ledger as it was last committed, in silo and key order, with the attribute `silo`."""

    type: Literal["ledger_source"]
    concept: Concept
    """What to read."""
    silo: LineMacro = ""
    """The silo to read. The default is all of them."""

    tabs: ClassVar = {"Ledger": ["concept", "silo"]}
    icon: ClassVar = "journal-text"
    kept_as: ClassVar = "asked"

    def open(self, step: Step) -> Input:
        return _LedgerInput(self, step)

    def expected_schema(self, step: Step) -> Schema:
        seen = super().expected_schema(step)
        return seen if self.query else concept_schema(self.concept).put(*seen)


class _LedgerInput(Input):
    def __init__(self, source: LedgerSource, step: Step) -> None:
        self._step = step
        self._concept = source.concept
        self._silo = expand(step.line, source.silo, step.path, "silo")
        service = step.run.host.service("ledger")
        self._loads = [(table, Layout.of(table).schema) for table in service.loads(source.concept)]
        self._warnings = service.warnings(source.concept)
        step.reads_encrypted = any(table.key for table, _ in self._loads)
        self.label = f"The ledger's list of {source.concept.plural}"
        self.schema = concept_schema(source.concept)
        for item in (item for _, stored in self._loads for item in stored):
            self.schema = self.schema.put(_shared(self.schema[item.name], item) if item.name in self.schema else item)

    def pieces(self, most: int | None) -> Generator[Piece]:
        run, count = self._step.run, 0
        for warning in self._warnings:
            run.note(warning)
        order = [(name, False) for name in (SILO, *self._concept.key)]
        for batch in sort_records(self._stored(), self.schema, order, run.spill):
            positions = run.places.positions(f"ledger, {self._concept}", range(count + 1, count + len(batch) + 1))
            count += len(batch)
            yield Piece(batch.put_hidden(POSITION, positions))
        if self._silo and not count:
            run.note(f'The ledger has no {self._concept.plural} in the silo "{self._silo}".')

    def _stored(self) -> Iterator[pa.RecordBatch]:
        notation = Notation(self._step.line.zone)
        for table, schema in self._loads:
            for rows in table.read():
                batch = Batch.from_arrow(rows, schema)
                if self._silo:
                    batch = batch.filter(columns.mask_of(pc.equal(batch[SILO], self._silo)))
                for name in schema.names:
                    batch = batch.put(name, convert(batch[name], self.schema[name], notation).column)
                yield batch.to_arrow(self.schema, hidden=())


def _shared(one: Attribute, other: Attribute) -> Attribute:
    """An attribute that can hold what two loads have under one name."""
    return replace(
        one,
        type=one.type if one.type is other.type else Type.STRING,
        multivalued=one.multivalued or other.multivalued,
        aligned=one.aligned if one.aligned == other.aligned else "",
    )

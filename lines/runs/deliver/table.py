"""Writes a run's staged records to the tables of one database or file, all or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from collectorweb.overlap import read_ahead
from connections.access import Access, write_together
from connections.errors import AccessError, LockedError
from connections.formats.text import Cell
from connections.tables import Change, ColumnarRows
from lines.components.targets.columns import cells_of
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.zones import Zone
from lines.models import Delivery
from lines.models.stored import stored_table
from lines.runs.errors import Undeliverable
from lines.runs.grants import granted_connection
from lines.runs.parcels import Parcel

_PIECE_ROWS = 10_000


def pack_tables(waiting: Sequence[Delivery]) -> Parcel:
    """Uses the connections as they are now, so that an admin can mend one and retry."""
    first, *later = waiting
    with _naming_failures(first):
        members = [(first, _access(first))]
        place = members[0][1].destination(first.details["table"])
    for delivery in later:
        with suppress(AccessError):  # It says why in its own turn.
            if (access := _access(delivery)).destination(delivery.details["table"]) == place:
                members.append((delivery, access))
    return Parcel([delivery for delivery, _ in members], partial(_write, members), place)


def _access(delivery: Delivery) -> Access:
    return granted_connection(delivery.details["connection"], None).access()


def _write(members: Sequence[tuple[Delivery, Access]]) -> None:
    writes = []
    for delivery, access in members:
        details, naming = delivery.details, partial(_naming_failures, delivery)
        with naming():
            staged = stored_table(delivery.file, delivery.run.key)
            rows = _StagedRows(staged, details["formats"], Zone(details["zone"]))
            change = Change(details["operation"], staged.schema().names, details["keys"], rows)
            writes.append(access.prepare_write(details["table"], change, naming))
    write_together(writes)


@contextmanager
def _naming_failures(delivery: Delivery) -> Iterator[None]:
    try:
        yield
    except AccessError as error:
        message = f'The connection "{delivery.details["connection"]}": {error}'
        raise Undeliverable(message, delivery_id=delivery.pk, locked=isinstance(error, LockedError)) from None
    except UnreadableTable as error:
        raise Undeliverable(str(error), delivery_id=delivery.pk) from None


@dataclass(frozen=True)
class _StagedRows(ColumnarRows):
    staged: TableFile
    formats: Sequence[str]
    zone: Zone

    def batches(self) -> Iterator[pa.RecordBatch]:
        for stored in read_ahead(self.staged.read()):
            for start in range(0, len(stored), _PIECE_ROWS):
                yield stored.slice(start, _PIECE_ROWS)

    def cells(self, position: int, values: pa.Array) -> list[Cell]:
        return cells_of(values, self.formats[position], self.zone)

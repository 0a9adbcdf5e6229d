"""Writes staged records to a connection's table, all or none."""

from collections.abc import Iterator

from connections.errors import AccessError
from connections.formats.text import Cell
from connections.tables import Change
from lines.components.targets.columns import cells_of
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.zones import Zone
from lines.models import Delivery
from lines.models.stored import stored_table
from lines.runs.errors import Undeliverable
from lines.runs.grants import granted_connection

_PIECE_ROWS = 10_000


def deliver_table(delivery: Delivery) -> None:
    """Uses the connection as it is now, so that an admin can mend it and retry."""
    details = delivery.details
    try:
        staged = stored_table(delivery.file, delivery.run.key)
        rows = _rows(staged, details["formats"], Zone(details["zone"]))
        change = Change(details["operation"], staged.schema().names, details["keys"], rows)
        granted_connection(details["connection"], None).access().write(details["table"], change)
    except AccessError as error:
        raise Undeliverable(f'The connection "{details["connection"]}": {error}') from None
    except UnreadableTable as error:
        raise Undeliverable(str(error)) from None


def _rows(staged: TableFile, formats: list[str], zone: Zone) -> Iterator[tuple[Cell, ...]]:
    for stored in staged.read():
        for start in range(0, len(stored), _PIECE_ROWS):
            columns = zip(stored.slice(start, _PIECE_ROWS).columns, formats, strict=True)
            yield from zip(*(cells_of(column, date_format, zone) for column, date_format in columns), strict=True)

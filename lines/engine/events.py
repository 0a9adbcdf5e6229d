"""Source positions, and the run's event report."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.errors import Problem, SettingError
from lines.engine.tables import TableFile, TableWriter
from lines.engine.values import as_text
from lines.engine.zones import Zone

CONVERSION_ERROR = "conversion error"
SCRIPT_ERROR = "script error"
MAX_EVENTS = 20_000_000
MAX_EVENT_NAMES = 1_000
MAX_EVENT_NAME_CHARACTERS = 1_000

_NUMBER_BITS = 40
_FIELD = pa.struct([("name", pa.string()), ("values", pa.list_(pa.string()))])
EVENT_TABLE = pa.schema(
    [
        ("name", pa.string()),
        ("component", pa.string()),
        ("rank", pa.int32()),
        ("message", pa.string()),
        ("place", pa.string()),
        ("number", pa.int64()),
        ("record", pa.list_(_FIELD)),
    ]
)


class Places:
    """Packs a position such as `hr.csv, line 3` into one number: its place, `hr.csv, line`, and 3."""

    def __init__(self) -> None:
        self._indexes: dict[str, int] = {}

    def positions(self, place: str, numbers: pa.Array | Sequence[int]) -> pa.Array:
        index = self._indexes.setdefault(place, len(self._indexes))
        return pa.array(np.asarray(numbers, np.int64) + (index << _NUMBER_BITS))

    def unpack(self, positions: pa.Array) -> dict[str, pa.Array]:
        """The columns `place` and `number`, both absent for a record that no source read."""
        packed, unknown = columns.numbers(positions), columns.absent(positions)
        places = pa.array(list(self._indexes), pa.string())
        return {
            "place": places.take(pa.array(packed >> _NUMBER_BITS, mask=unknown)),
            "number": pa.array(packed & (1 << _NUMBER_BITS) - 1, mask=unknown),
        }

    def describe(self, batch: Batch, row: int) -> str:
        place, number = (column[0].as_py() for column in self.unpack(batch.hidden[POSITION].slice(row, 1)).values())
        return f"{place} {number}" if place else ""


class EventReport:
    """Counts the logged events and writes each with its record, as text."""

    def __init__(self, table: TableFile, places: Places) -> None:
        self.counts: Counter[str] = Counter()
        self.table = table
        self.complete = False
        """The table is closed, and has every counted event."""
        self._places = places
        self._writer: TableWriter | None = None

    def write(self, records: Batch, names: pa.Array, messages: pa.Array, component: str, rank: int, zone: Zone) -> None:
        """Logs one event for each of `records`."""
        added = {entry["values"]: entry["counts"] for entry in names.value_counts().to_pylist()}
        if fault := self._past_limit(added):
            raise SettingError(Problem(fault, component=component))
        self.counts.update(added)
        self._writer = self._writer or TableWriter(self.table, EVENT_TABLE, {"format": 1})
        rows = {
            "name": names,
            "component": pa.repeat(component, len(records)),
            "rank": pa.array(np.full(len(records), rank, np.int32)),
            "message": messages,
            **self._places.unpack(records.hidden[POSITION]),
            "record": _as_fields(records, zone),
        }
        self._writer.write(pa.record_batch(rows, schema=EVENT_TABLE))

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self.complete = not self._writer or self._writer.rows == self.counts.total()

    def _past_limit(self, added: dict[str, int]) -> str:
        if self.counts.total() + sum(added.values()) > MAX_EVENTS:
            return f"The run is over the limit of {MAX_EVENTS:,} events. Mend the input, or stop logging this one."
        if len(self.counts.keys() | added.keys()) > MAX_EVENT_NAMES:
            return f"The run is over the limit of {MAX_EVENT_NAMES:,} event names. Keep values out of the name."
        if any(len(name) > MAX_EVENT_NAME_CHARACTERS for name in added):
            return f"An event's name is over the limit of {MAX_EVENT_NAME_CHARACTERS:,} characters. Shorten it."
        return ""


def _as_fields(records: Batch, zone: Zone) -> pa.Array:
    """Each record as a list of the attributes that it has."""
    count, width = len(records), len(records.columns)
    if not width:
        return pa.nulls(count, pa.list_(_FIELD))
    values = pa.concat_arrays([columns.as_list(as_text(column, zone)) for column in records.columns.values()])
    owners, indexes = np.nonzero(~columns.absent(values).reshape(width, count).T)
    names = pa.array(list(records.columns), pa.string()).take(indexes)
    fields = pa.StructArray.from_arrays([names, values.take(indexes * count + owners)], fields=list(_FIELD))
    return columns.gather(fields, owners, count)

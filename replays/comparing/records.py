"""The records of a run or a replay at one place, read from wherever they are stored."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.compare.layout import Layout
from lines.engine.events import Places
from lines.engine.schema import Attribute, type_of
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone
from replays.kept.frames import piece_in, positions_of

CHANGE, CHANGED_IN = "(change)", "(changed in)"


@dataclass(frozen=True)
class Records:
    """They can be read any number of times."""

    batches: Callable[[], Iterator[Batch]]
    zone: Zone

    def as_text(self) -> Iterator[Batch]:
        for batch in self.batches():
            yield Batch({name: as_text(column, self.zone) for name, column in batch.columns.items()}, batch.hidden)

    def attributes(self) -> dict[str, Attribute]:
        found: dict[str, Attribute] = {}
        for batch in self.batches():
            for name, column in batch.columns.items():
                is_list = columns.is_list(column) or (name in found and found[name].multivalued)
                found[name] = Attribute(name, type_of(column), is_list)
        return found


def in_frames(
    frames: Callable[[], Iterator[pa.Buffer]], zone: str, places: Places, only: Collection[str] | None
) -> Records:
    def batches() -> Iterator[Batch]:
        for frame in frames():
            batch = piece_in(frame, places)[0].batch
            kept = {name: column for name, column in batch.columns.items() if only is None or name in only}
            yield Batch(kept, batch.hidden)

    return Records(batches, Zone(zone))


def in_base(table: TableFile, zone: Zone) -> Records:
    schema = Layout.of(table).schema
    return Records(lambda: (Batch.from_arrow(rows, schema) for rows in table.read()), zone)


def in_changes(table: TableFile | None, zone: Zone, places: Places) -> Records:
    """Each row with its kind, and with its values as they are now, or as they were if it is deleted."""

    def batches() -> Iterator[Batch]:
        if table is None:
            return
        about = table.about()
        now, before = (Layout.from_data(about[side]).schema.slots for side in ("now", "before"))
        for rows in table.read():
            deleted = pc.equal(rows["kind"], "deleted")
            values = {CHANGE: rows["kind"], CHANGED_IN: rows["changed"].cast(pa.list_(pa.string()))}
            for name in {**now, **before}:
                slots = before.get(name, "").replace("c", "p"), now.get(name)
                sides = [as_text(rows[slot], zone) if slot else pa.nulls(len(rows), pa.string()) for slot in slots]
                if any(map(columns.is_list, sides)):
                    sides = [columns.as_list(side).cast(pa.list_(pa.string())) for side in sides]
                values[name] = pc.if_else(deleted, *sides)
            yield Batch(values, {POSITION: positions_of(rows["place"], rows["number"], places)})

    return Records(batches, zone)


def in_events(table: TableFile | None, zone: Zone, places: Places) -> Records:
    """Without their components, which a draft may have renamed, and without their records' values."""

    def batches() -> Iterator[Batch]:
        for rows in table.read(["name", "message", "place", "number"]) if table else ():
            read_at = pc.binary_join_element_wise(rows["place"], rows["number"].cast(pa.string()), " ")
            values = {"event": rows["name"], "message": rows["message"], "record": read_at}
            yield Batch(values, {POSITION: positions_of(rows["place"], rows["number"], places)})

    return Records(batches, zone)

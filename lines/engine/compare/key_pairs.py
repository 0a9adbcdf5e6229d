"""A table of records that have one key today, and had another in the base.

Its columns are today's key as `c0`, `c1`, …, the base's as `p0`, `p1`, …, and the entry's `place` in the base. Pairs
that only a reviewer can confirm also have their rows in the table of changes, as `new_row` and `deleted_row`.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.layout import Layout
from lines.engine.conversion import Notation, convert
from lines.engine.tables import TableFile, TableWriter
from lines.engine.zones import Zone

Keys = Mapping[str, pa.Array]
"""The column of each attribute of a key."""


def write_pairs(table: TableFile, now: Keys, before: Keys, zone: Zone, **numbers: Rows) -> TableFile:
    sides = {"c": now, "p": before}
    stored = {f"{side}{index}": part for side, key in sides.items() for index, part in enumerate(key.values())}
    table.put(pa.record_batch(stored | numbers), {"now": list(now), "before": list(before), "zone": zone.name})
    return table


class KeyPairs:
    def __init__(self, table: TableFile) -> None:
        about = table.about()
        self.zone = Zone(about["zone"])
        self.now = {name: table.column(f"c{index}") for index, name in enumerate(about["now"])}
        self.before = {name: table.column(f"p{index}") for index, name in enumerate(about["before"])}
        self._table = table

    def numbers(self, name: str) -> Rows:
        return columns.numbers(self._table.column(name))

    def rekey(self, base: TableFile, target: TableFile) -> None:
        """Writes a copy of the base in which the pairs have today's keys."""
        layout, order = Layout.of(base), np.argsort(self.numbers("place"))
        places, stored_names = self.numbers("place")[order], layout.own_names(self.now)
        parts = {
            layout.schema.slots[stored]: convert(self.now[name].take(order), layout.schema[stored], Notation(self.zone))
            for name, stored in stored_names.items()
        }
        writer, start = TableWriter(target, base.schema(), base.about()), 0
        for rows in base.read():
            low, high = np.searchsorted(places, [start, start + len(rows)])
            found = dict(zip(rows.schema.names, rows.columns, strict=True))
            for slot, part in parts.items():
                keys = part.column[low:high].cast(found[slot].type)
                found[slot] = columns.scatter(found[slot], places[low:high] - start, keys)
            writer.write(pa.record_batch(list(found.values()), schema=rows.schema))
            start += len(rows)
        writer.close()

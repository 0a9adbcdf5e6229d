"""The causes of one comparison's deleted records, in a table beside that of its changes.

It has a row for each deleted record, in their order: `cause`, an index into the causes that the table lists, and
`new_row`, the row among the changes of the record that it became. Neither shows a value.
"""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
import pyarrow as pa

from lines.engine.columns import Rows
from lines.engine.tables import TableFile

NO_ROW = -1


class Kind(StrEnum):
    GONE = "gone"
    DROPPED = "dropped"
    KEY_CHANGED = "key_changed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class NotedCause:
    kind: Kind
    component: str = ""
    """The path of the one that no longer has the record, dropped it, changed its key, or hides the cause."""
    reason: str = ""


@dataclass(frozen=True)
class CauseTable:
    causes: list[NotedCause]
    indexes: Rows
    new_rows: Rows
    key_makers: list[str]
    """The paths of the components that have a part in the key."""

    @classmethod
    def beside(cls, changes: TableFile) -> Self | None:
        """None for a run from before causes were noted. Raises `UnreadableTable`."""
        file = _file(changes)
        if not file.path.exists():
            return None
        about = file.about()
        causes = [NotedCause(Kind(item["kind"]), item["component"], item["reason"]) for item in about["causes"]]
        return cls(causes, file.column("cause").to_numpy(), file.column("new_row").to_numpy(), about["key_makers"])

    def write_beside(self, changes: TableFile) -> None:
        rows = pa.record_batch({"cause": self.indexes.astype(np.int64), "new_row": self.new_rows.astype(np.int64)})
        about = {"format": 1, "causes": list(map(asdict, self.causes)), "key_makers": self.key_makers}
        _file(changes).put(rows, about)


def _file(changes: TableFile) -> TableFile:
    return replace(changes, path=changes.path.with_suffix(".causes.parquet"))

"""Records as a page shows them."""

import json
from collections.abc import Iterator

from lines.engine.batch import Batch
from lines.engine.values import as_text
from lines.engine.zones import Zone

Record = dict[str, str | list[str]]

MOST_CHARACTERS = 16_000_000


def texts_of(batch: Batch, zone: Zone) -> Iterator[Record]:
    """Each record's attributes as text. Absent ones are left out."""
    texts = {name: as_text(column, zone).to_pylist() for name, column in batch.columns.items()}
    for row in range(len(batch)):
        yield {name: values[row] for name, values in texts.items() if values[row] is not None}


class RecordTable:
    """Numbers the distinct records of a debug run, since most components pass theirs on as they are."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._numbers: dict[str, int] = {}
        self._characters = 0

    def number(self, record: Record) -> int | None:
        """None once the table is full."""
        text = json.dumps(record)
        if text not in self._numbers and self._characters + len(text) <= MOST_CHARACTERS:
            self._characters += len(text)
            self._numbers[text] = len(self.records)
            self.records.append(record)
        return self._numbers.get(text)

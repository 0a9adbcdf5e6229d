"""What a round has frozen. It is a copy, so neither a rollback nor the ledger's retention touches it.

| Table | A row for each |
| `people` | Person that the ledger had or once had |
| `accounts` | Account with an item, and all that it held directly |
| `things` | Group and permission, and what came with it |
| `items` | Account and thing that is reviewed. Its number is its place, and a question's items stand together |

The first three are in the order of `node`, which is what the ledger called the record on that day. 0 is nobody.
"""

import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from threading import Condition
from typing import Any

import numpy as np
import pyarrow as pa
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from collectorweb.keys import seal
from lines.engine.tables import TableFile, TableWriter, UnreadableTable
from lines.models.stored import in_home, stored_table
from reviews.models import Round

FOLDER = "reviews"
_MEMORY_BYTES = 512 << 20

Numbers = NDArray[Any]
Row = dict[str, Any]


class Columns:
    """A table whose columns of numbers can be had as arrays."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table.combine_chunks()
        self._arrays: dict[str, Numbers] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> Numbers:
        if column not in self._arrays:
            self._arrays[column] = self.table[column].to_numpy()
        return self._arrays[column]

    def rows(self, places: Numbers) -> list[Row]:
        return list(self.table.take(places).to_pylist())


class Records(Columns):
    def values(self, column: str, nodes: Numbers) -> Numbers:
        return self[column][np.searchsorted(self["node"], nodes)]

    def by_node(self, nodes: Iterable[int]) -> dict[int, Row]:
        """Without those that it does not have."""
        wanted = np.unique(np.fromiter(nodes, np.int32))
        places = np.searchsorted(self["node"], wanted)
        inside = places < len(self)
        found = places[inside][self["node"][places[inside]] == wanted[inside]]
        return {row["node"]: row for row in self.rows(found)}

    def get(self, node: int) -> Row | None:
        return self.by_node([node]).get(node)


@dataclass
class Tables:
    people: Records
    accounts: Records
    things: Records
    items: Columns

    @cached_property
    def question_starts(self) -> Numbers:
        """The first item of each question, and last the number of items."""
        return np.append(np.flatnonzero(np.diff(self.items["question"], prepend=-1)), len(self.items))

    @cached_property
    def question_reasons(self) -> Numbers:
        return np.asarray(np.bitwise_or.reduceat(self.items["reasons"], self.question_starts[:-1]))

    def held_of(self, question: int, holders: Numbers, reviewer: int) -> Numbers:
        """The items of a question that one reviewer has."""
        items = self.items_of(question)
        return np.asarray(items[holders[items] == reviewer])

    def items_of(self, question: int) -> Numbers:
        is_known = 0 <= question < len(self.question_starts) - 1
        return np.arange(*self.question_starts[question : question + 2]) if is_known else np.arange(0)


_NAMES = [field.name for field in fields(Tables)]


def write_tables(round: Round, tables: Tables, encrypted: bool) -> None:
    """Sets the fields of the round that name the files, and does not save it."""
    key = secrets.token_bytes(32) if encrypted else None
    round.folder, round.sealed_key = f"{FOLDER}/{round.pk}-{secrets.token_hex(8)}", seal(key) if key else ""
    in_home(round.folder).mkdir(mode=0o700, parents=True)
    for name in _NAMES:
        table, file = getattr(tables, name).table, TableFile(in_home(f"{round.folder}/{name}.parquet"), key)
        writer = TableWriter(file, table.schema, {})
        for rows in table.to_batches(65_536):
            writer.write(rows)
        writer.close()
        round.checksums[name] = file.checksum()


def remove_tables(folder: str) -> None:
    if folder:
        shutil.rmtree(in_home(folder), ignore_errors=True)


def _size_of(tables: Tables) -> int:
    """Tables that are larger than the whole cache stay in it alone."""
    return min(_MEMORY_BYTES, 1 + sum(getattr(tables, name).table.nbytes for name in _NAMES))


in_memory: LRUCache[str, Tables] = LRUCache(_MEMORY_BYTES, _size_of)


@cached(in_memory, key=lambda round: round.folder, condition=Condition())
def tables_of(round: Round) -> Tables:
    """Raises `UnreadableTable` unless they are as they were written."""
    people, accounts, things, items = (_read(round, name) for name in _NAMES)
    return Tables(Records(people), Records(accounts), Records(things), Columns(items))


def _read(round: Round, name: str) -> pa.Table:
    file = stored_table(f"{round.folder}/{name}.parquet", round.sealed_key)
    if file.checksum() != round.checksums[name]:
        raise UnreadableTable(f"The stored table {round.folder}/{name}.parquet has changed. Restore it from a backup.")
    return pa.Table.from_batches(list(file.read()), file.schema())

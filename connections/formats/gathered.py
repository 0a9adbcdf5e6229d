"""Readers of records that arrive page by page. They keep them on disk, as the columns are known only at the end."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa

from connections.formats import column_rows, columnar, nodes, sparse
from connections.formats.artefacts import TYPE_NAMES, plain_rows
from connections.formats.json import as_record
from connections.formats.nested import NestedReader
from connections.formats.nodes import Parts
from connections.formats.record_blocks import RecordBlock
from connections.formats.records import BadRecord, FormatError, Rows

_CHUNK_RECORDS = 2_000
_CHUNK_BYTES = 4_000_000


class _Spool:
    """Values in a nameless file, which only this process can read or write."""

    def __init__(self, folder: Path | None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._count = 0

    def add(self, value: object) -> None:
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()


class NestedPages:
    """Reads the records of JSON or XML pages as those of one file. Call `add` for each page, and then `finish`.

    `outline` is a record without values, whose columns and lists the table has even if no record does.
    """

    unit = "record"

    def __init__(self, spill: Path | None, *, check_pages: bool = True, outline: "Parts | None" = None) -> None:
        self.columns: Mapping[str, bool] = {}
        self.lists: Mapping[str, str] = {}
        self.corrections: set[str] = set()
        self._check_pages = check_pages
        self._outline = outline or {}
        self._pages, self._chunks = _Spool(spill), _Spool(spill)
        self._shape = columnar.Shape()
        self._paths: dict[str, nodes.Path] = {}
        self._waiting: list[Any] = []
        self._waiting_structs: list[pa.StructArray] = []
        self._waiting_bytes = 0
        self._is_regular = True
        self._count = 0
        self._general: NestedReader | None = None

    def add(self, records: Sequence[Any], size: int, again: Callable[[], Sequence[Any]] | None = None) -> None:
        """`size` is the page's, in bytes. `again` gives the same records, and is quicker to store than they are."""
        try:
            self._pages.add(again or records)
        except RecursionError:
            raise sparse.nested_too_deeply() from None
        if self._waiting_structs:
            self._flatten_waiting()
        if self._is_regular:
            self._waiting += records
            self._waiting_bytes += size
            if len(self._waiting) >= _CHUNK_RECORDS or self._waiting_bytes >= _CHUNK_BYTES:
                self._flatten_waiting()

    def add_structs(self, structs: pa.StructArray, size: int, again: Callable[[], Sequence[Any]]) -> None:
        """Takes a page that Arrow has parsed. Each name and kind in it must have been in a page given to `add`."""
        self._pages.add(again)
        if self._waiting:
            self._flatten_waiting()
        if self._is_regular:
            self._waiting_structs.append(structs)
            self._waiting_bytes += size
            if self._waiting_bytes >= _CHUNK_BYTES:
                self._flatten_waiting()

    def finish(self) -> None:
        self._flatten_waiting()
        try:
            columnar.flatten([self._outline], self._shape)
            self._paths = self._shape.columns()
        except columnar.IrregularError:
            self._is_regular = False
        if self._is_regular:
            lists = {name: self._shape.list_of(path) for name, path in self._paths.items()}
            self.columns = {name: bool(path) for name, path in lists.items()}
            self.lists = {name: "_".join(path) for name, path in lists.items() if path}
        else:
            self._general = general = _AnyShape(self._pages, self._outline, self._check_pages)
            self.columns, self.lists, self.corrections = general.columns, general.lists, general.corrections

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        if self._general:
            return iter(self._general)
        rows = column_rows.in_batches(self._chunks, self._paths, self.columns)
        return plain_rows(sparse.in_nfc(rows), [TYPE_NAMES], self.corrections)

    def close(self) -> None:
        self._pages.close()
        self._chunks.close()

    def _flatten_waiting(self) -> None:
        records, self._waiting, self._waiting_bytes = self._waiting, [], 0
        structs, self._waiting_structs = self._waiting_structs, []
        try:
            if structs:
                self._keep(columnar.flatten_structs(pa.concat_arrays(structs)))
            for start in range(0, len(records), 2 * _CHUNK_RECORDS):
                self._keep(columnar.flatten(records[start : start + 2 * _CHUNK_RECORDS], self._shape))
        except columnar.IrregularError:
            self._is_regular = False

    def _keep(self, chunk: columnar.Chunk) -> None:
        numbers = np.arange(self._count, self._count + chunk.count) + 1
        self._count += chunk.count
        self._chunks.add(columnar.Chunk(chunk.count, chunk.cells, chunk.native, numbers=numbers))


class _AnyShape(NestedReader):
    def __init__(self, pages: _Spool, outline: Parts, check_pages: bool) -> None:
        self._spool, self._outline, self._check_pages = pages, outline, check_pages
        super().__init__(".")
        self._outline = {}

    def _blocks(self) -> Iterator[RecordBlock]:
        first = 1
        for page in self._spool:
            records = list(page() if callable(page) else page)
            yield RecordBlock(range(first, first + len(records)), records, _CHUNK_BYTES)
            first += len(records)
        if self._outline:
            yield RecordBlock([0], [self._outline], 0)

    def _record(self, number: int, value: Any) -> tuple[int, Parts] | BadRecord:
        return as_record(number, value, check_pages=self._check_pages and number > 0)


class FlatPages:
    """Reads the rows of CSV pages as those of one file."""

    unit = "record"

    def __init__(self, spill: Path | None) -> None:
        self.columns: Mapping[str, bool] = {}
        self._spool = _Spool(spill)
        self._count = 0

    def add(self, columns: Sequence[str], batches: Sequence[Rows | BadRecord], beside: Mapping[str, str]) -> None:
        """Every record gains the values of `beside`."""
        if not columns:
            return
        names = dict.fromkeys([*beside, *columns], False)
        if self.columns and (different := sorted(names.keys() ^ self.columns.keys())):
            raise FormatError(f"Its pages do not have the same columns: {sparse.some_of(different)}. Run again.")
        self.columns = self.columns or names
        for found in batches:
            first = self._count + 1
            if isinstance(found, BadRecord):
                self._count += 1
                self._spool.add(replace(found, number=first))
            else:
                self._count += (count := len(found.numbers))
                cells = {name: pa.repeat(value, count) for name, value in beside.items()} | dict(found.columns)
                self._spool.add(replace(found, columns=cells, numbers=pa.arange(first, first + count)))

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return iter(self._spool)

    def close(self) -> None:
        self._spool.close()

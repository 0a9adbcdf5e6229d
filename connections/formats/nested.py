"""What the readers of XML and JSON share: finding the records' columns, and then giving their rows."""

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from connections.formats import column_rows, columnar, sparse
from connections.formats.artefacts import TYPE_NAMES, plain_rows
from connections.formats.flattener import Flattener, Place
from connections.formats.kept import Kept
from connections.formats.nodes import Parts, Path
from connections.formats.pages import Page
from connections.formats.record_blocks import RecordBlock
from connections.formats.records import MAX_COLUMNS, BadRecord, FormatError, Rows


class NestedReader(ABC):
    """A reader of records that hold objects and lists. Messages join the steps of a path with `separator`.

    Regular blocks of records are flattened a column at a time. `Flattener` takes the others, and also sees each block
    that brings anything new, so it alone names and orders the columns. With a `spill` folder, the file is parsed once.
    """

    def __init__(self, separator: str, spill: pathlib.Path | None = None) -> None:
        self.corrections: set[str] = set()
        self.pages: list[Page] = []
        """What the file says of the list that its records belong to."""
        self._kept: Kept[columnar.Chunk | RecordBlock] | None = Kept(spill) if spill else None
        self._kept_lists: set[Path] = set()
        flattener = Flattener(frozenset(), self.corrections)
        known: set[tuple[str, Path]] = set()
        for block in self._blocks():
            if not (block.chunk and block.chunk.facts() <= known):
                for record in self._records(block):
                    if not isinstance(record, BadRecord):
                        flattener.flatten(*record)
            if block.chunk:
                known |= block.chunk.facts()
                self._kept_lists |= block.chunk.lists
            self._keep(block)
        self._paths = _attribute_paths(flattener.places, separator)
        self.list_paths = frozenset(place.path for place in flattener.places if place.repeats)
        """Where any record has a list. Files that are read together should share theirs."""

    @abstractmethod
    def _blocks(self) -> Iterator[RecordBlock]: ...

    def _record(self, number: int, value: Any) -> tuple[int, Parts] | BadRecord:
        return number, value

    def unflattened(self) -> Iterator[tuple[int, Parts] | BadRecord]:
        return (record for block in self._blocks() for record in self._records(block))

    @property
    def columns(self) -> Mapping[str, bool]:
        return {name: bool(self._outermost_list(path)) for name, path in self._paths.items()}

    @property
    def lists(self) -> Mapping[str, str]:
        """For each column of lists, the name of the list that it comes from. Those of one list are aligned."""
        return {name: "_".join(found) for name, path in self._paths.items() if (found := self._outermost_list(path))}

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return plain_rows(sparse.in_nfc(self._rows()), [TYPE_NAMES], self.corrections)

    def _records(self, block: RecordBlock) -> Iterator[tuple[int, Parts] | BadRecord]:
        for number, value in zip(block.numbers, block.values, strict=True):
            yield value if isinstance(value, BadRecord) else self._record(number, value)

    def _keep(self, block: RecordBlock) -> None:
        try:
            if self._kept:
                self._kept.add(block.chunk or RecordBlock(block.numbers, block.values, block.size))
        except RecursionError:
            # A bad record may be deeper than any limit, as nothing looks into it.
            self._kept = None

    def _rows(self) -> Iterator[Rows | BadRecord]:
        flattener = Flattener(self.list_paths, self.corrections)
        columns = self.columns
        group: Iterator[Any]
        for are_chunks, group in groupby(self._chunks_or_blocks(), lambda each: isinstance(each, columnar.Chunk)):
            if are_chunks:
                yield from column_rows.in_batches(group, self._paths, columns)
            else:
                records = (record for block in group for record in self._records(block))
                flat = (each if isinstance(each, BadRecord) else flattener.flatten(*each) for each in records)
                yield from sparse.in_batches(columns, flat)

    def _chunks_or_blocks(self) -> Iterator[columnar.Chunk | RecordBlock]:
        if self._kept and self._are_outermost(self._kept_lists):
            yield from self._kept
            return
        paths = set(self._paths.values())
        for block in self._blocks():
            chunk = block.chunk
            yield chunk if chunk and chunk.cells.keys() <= paths and self._are_outermost(chunk.lists) else block

    def _are_outermost(self, lists: Iterable[Path]) -> bool:
        """A chunk's list turns out to be one within a list, if another record repeats what holds it."""
        return all(self._outermost_list(path) == path for path in lists)

    def _outermost_list(self, path: Path) -> Path:
        return next((path[:steps] for steps in range(1, len(path) + 1) if path[:steps] in self.list_paths), ())


def _attribute_paths(places: Iterable[Place], separator: str) -> dict[str, Path]:
    named: dict[str, Place] = {}
    for place in places:
        if (place.has_value or not place.children) and (other := named.setdefault(place.name, place)) is not place:
            raise FormatError(
                f'Both "{separator.join(other.path)}" and "{separator.join(place.path)}" would be read as the '
                f'attribute "{place.name}". Rename one of them in the export.'
            )
    if len(named) > MAX_COLUMNS:
        raise sparse.too_many_names()
    return {name: place.path for name, place in named.items()}

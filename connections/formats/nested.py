"""What the readers of XML and JSON share: finding the records' columns, and then giving their rows."""

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import Any, TypeAlias

from connections.formats import column_rows, columnar, sparse
from connections.formats.artefacts import TYPE_NAMES, plain_rows
from connections.formats.flattener import Flattener, Place
from connections.formats.kept import Kept
from connections.formats.nodes import Parts, Path
from connections.formats.pages import Page
from connections.formats.record_blocks import RecordBlock
from connections.formats.records import MAX_COLUMNS, BadRecord, FormatError, Rows

_FlatRecords: TypeAlias = list[sparse.Record | BadRecord]
_Flat: TypeAlias = columnar.Chunk | _FlatRecords


class NestedReader(ABC):
    """A reader of records that hold objects and lists. Messages join the steps of a path with `separator`.

    Regular blocks of records are flattened a column at a time. `Flattener` takes the others, and also sees each block
    that brings anything new, so it alone names and orders the columns. With a `spill` folder, the file is parsed once.
    """

    def __init__(self, separator: str, spill: pathlib.Path | None = None) -> None:
        self.corrections: set[str] = set()
        self.pages: list[Page] = []
        """What the file says of the list that its records belong to."""
        self._kept: Kept[_Flat | RecordBlock] | None = Kept(spill) if spill else None
        self._kept_lists: set[Path] = set()
        self._kept_objects: set[Path] = set()
        flattener = Flattener(frozenset(), self.corrections)
        known: set[tuple[str, Path]] = set()
        for block in self._blocks():
            if not (chunk := block.chunk):
                self._keep_irregular(block, self._flattened(block, flattener), flattener)
                continue
            if not chunk.facts() <= known:
                self._flattened(block, flattener)
                known |= chunk.facts()
            if self._kept:
                self._kept.add(chunk)
                self._kept_lists |= chunk.lists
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

    def _flattened(self, block: RecordBlock, flattener: Flattener) -> _FlatRecords:
        return [each if isinstance(each, BadRecord) else flattener.flatten(*each) for each in self._records(block)]

    def _keep_irregular(self, block: RecordBlock, records: _FlatRecords, flattener: Flattener) -> None:
        """An object is flattened otherwise once it is known that other records have a list in its place."""
        objects = [place for place in flattener.places if place.has_lone_object]
        try:
            if self._kept and any(place.repeats for place in objects):
                self._kept.add(RecordBlock(block.numbers, block.values, block.size))
            elif self._kept:
                self._kept.add(records)
                self._kept_objects.update(place.path for place in objects)
        except RecursionError:
            # A bad record may be deeper than any limit, as nothing looks into it.
            self._kept = None

    def _rows(self) -> Iterator[Rows | BadRecord]:
        flattener = Flattener(self.list_paths, self.corrections)
        flat: Iterator[Any] = (
            self._flattened(each, flattener) if isinstance(each, RecordBlock) else each for each in self._again()
        )
        for kind, group in groupby(flat, type):
            if kind is columnar.Chunk:
                yield from column_rows.in_batches(group, self._paths, self.columns)
            else:
                yield from sparse.in_batches(self.columns, chain.from_iterable(group))

    def _again(self) -> Iterator[_Flat | RecordBlock]:
        """What was kept if it is still right, and otherwise the file once more."""
        if self._kept and self._are_outermost(self._kept_lists) and self.list_paths.isdisjoint(self._kept_objects):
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

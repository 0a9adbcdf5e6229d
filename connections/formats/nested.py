"""Flattens the nested records of XML and JSON into attributes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from connections.formats import sparse
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, MAX_NESTING, BadRecord, FormatError

Node: TypeAlias = "str | bool | float | list[Node] | Parts | None"
Parts: TypeAlias = "dict[str | None, Node]"
"""An object or an element. The key `None` holds an element's own text."""


class Number(str):
    """The text of a real number."""

    __slots__ = ()


class _UnreadableError(Exception):
    pass


@dataclass(eq=False)
class _Place:
    """A path from the record down, and what any record has held there."""

    parent: "_Place | None"
    path: tuple[str, ...]
    name: str
    children: "dict[str, _Place]" = field(default_factory=dict)
    repeats: bool = False
    has_value: bool = False

    @property
    def holds_lists(self) -> bool:
        return self.repeats or (self.parent is not None and self.parent.holds_lists)


_Cells: TypeAlias = dict[_Place, str | list[str]]


def columns_of(records: Iterable[tuple[int, Parts] | BadRecord], separator: str) -> dict[str, bool]:
    """The attributes of the records, each with whether it holds lists. Messages join paths with `separator`."""
    flattener = _Flattener()
    for record in records:
        if not isinstance(record, BadRecord):
            flattener.flatten(*record)
    named: dict[str, _Place] = {}
    for place in flattener.places:
        if (place.has_value or not place.children) and (other := named.setdefault(place.name, place)) is not place:
            raise FormatError(
                f'Both "{separator.join(other.path)}" and "{separator.join(place.path)}" would be read as the '
                f'attribute "{place.name}". Rename one of them in the export.'
            )
    if len(named) > MAX_COLUMNS:
        raise sparse.too_many_names()
    return {name: place.holds_lists for name, place in named.items()}


def flattened(records: Iterable[tuple[int, Parts] | BadRecord]) -> Iterator[sparse.Record | BadRecord]:
    flattener = _Flattener()
    for record in records:
        yield record if isinstance(record, BadRecord) else flattener.flatten(*record)


class _Flattener:
    def __init__(self) -> None:
        self.places: list[_Place] = []
        self._root = _Place(None, (), "")
        self._leaves = 1
        self._number = 0
        self._values = 0

    def flatten(self, number: int, parts: Parts) -> sparse.Record | BadRecord:
        self._number, self._values = number, 0
        cells: _Cells = {}
        try:
            self._add(parts, self._root, cells, 0)
        except _UnreadableError as error:
            return BadRecord(number, str(error))
        native = []
        size = 0
        for place, cell in cells.items():
            if isinstance(cell, str):
                size += len(cell)
                if isinstance(cell, Number):
                    native.append(place.name)
            else:
                size += sum(map(len, cell)) + len(cell)
                if all(isinstance(item, Number) for item in cell if item):
                    native.append(place.name)
        if size > sparse.MAX_RECORD_CHARACTERS:
            raise sparse.record_too_large(number)
        return sparse.Record(number, {place.name: cell for place, cell in cells.items()}, size, native)

    def _add(self, node: Node, place: _Place, cells: _Cells, depth: int) -> None:
        if isinstance(node, str):
            if node:
                if len(node) > MAX_CELL_CHARACTERS or not node.isascii():
                    self._check_text(node, place)
                place.has_value = True
                cells[place] = node
        elif isinstance(node, bool):
            self._add("true" if node else "false", place, cells, depth)
        elif isinstance(node, float):
            raise _UnreadableError(f'"{place.name}" holds NaN or Infinity, which are not numbers in JSON.')
        elif node is None:
            return
        elif depth >= MAX_NESTING:
            raise sparse.nested_too_deeply(self._number)
        elif isinstance(node, list):
            self._add_list(node, place, cells, depth + 1)
        else:
            for key, part in node.items():
                child = place if key is None else place.children.get(key) or self._new_place(place, key)
                self._add(part, child, cells, depth + 1)

    def _add_list(self, items: list[Node], place: _Place, cells: _Cells, depth: int) -> None:
        """Gives each item a position in all the lists below `place`, or several if it holds lists itself.

        An item's single values are repeated over its positions, so that lists walked side by side stay true.
        """
        place.repeats = True
        lists: dict[_Place, list[str]] = {}
        length = 0
        for item in items:
            parts: _Cells = {}
            self._add(item, place, parts, depth)
            height = max([len(cell) for cell in parts.values() if isinstance(cell, list)], default=1)
            for part, cell in parts.items():
                self._put(lists.setdefault(part, []), length, [cell] * height if isinstance(cell, str) else cell)
            length += height
        for values in lists.values():
            self._put(values, length, [])
        cells.update(lists)

    def _put(self, values: list[str], position: int, more: list[str]) -> None:
        gap = position - len(values)
        self._values += gap + len(more)
        if self._values > sparse.MAX_RECORD_VALUES:
            raise sparse.record_too_large(self._number)
        if gap:
            values += [""] * gap
        values += more

    def _new_place(self, parent: _Place, key: str) -> _Place:
        name = f"{parent.name}_{key}" if parent.path else key
        if not _is_unicode(key):
            raise _UnreadableError("A name holds half of a character (a lone surrogate).")
        if len(name) > sparse.MAX_NAME_CHARACTERS:
            raise FormatError(
                f'The name "{name[:50]}…" is longer than {sparse.MAX_NAME_CHARACTERS:,} characters. '
                "Shorten it in the export.",
                self._number,
            )
        self._leaves += bool(parent.children)
        if self._leaves > MAX_COLUMNS:
            raise sparse.too_many_names(self._number)
        place = parent.children[key] = _Place(parent, (*parent.path, key), name)
        self.places.append(place)
        return place

    def _check_text(self, text: str, place: _Place) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise sparse.value_too_long(place.name, self._number)
        if not _is_unicode(text):
            raise _UnreadableError(f'"{place.name}" holds half of a character (a lone surrogate).')


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True

"""Flattens the nested records of XML and JSON into attributes, one record at a time, whatever their shape."""

from dataclasses import dataclass, field
from typing import TypeAlias

from connections.formats import sparse
from connections.formats.nodes import Node, Number, Parts, Path
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, MAX_NESTING, BadRecord, FormatError

INNER_LISTS = "lists within lists"
"""The correction of giving each list within an item positions of its own, and the item's single values all of them."""


class _UnreadableError(Exception):
    pass


@dataclass(eq=False)
class Place:
    """A path from the record down, and what any record has held there."""

    path: Path
    name: str
    children: "dict[str, Place]" = field(default_factory=dict)
    repeats: bool = False
    has_value: bool = False
    has_lone_object: bool = False
    """An object stood here, outside any list."""


_Cells: TypeAlias = dict[Place, str | list[str]]


class Flattener:
    def __init__(self, list_paths: frozenset[Path], corrections: set[str]) -> None:
        self.places: list[Place] = []
        self._list_paths = list_paths
        self._corrections = corrections
        self._root = Place((), "")
        self._is_in_list = False
        self._leaves = 1
        self._number = 0
        self._values = 0

    def flatten(self, number: int, parts: Parts) -> sparse.Record | BadRecord:
        self._number, self._values, self._is_in_list = number, 0, False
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

    def _add(self, node: Node, place: Place, cells: _Cells, depth: int) -> None:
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
        elif self._is_in_list:
            self._add_item(node, place, cells, depth + 1)
        elif place.path in self._list_paths:
            self._add_lone_item(node, place, cells, depth)
        else:
            place.has_lone_object = True
            for key, part in node.items():
                self._add(part, self._child(place, key), cells, depth + 1)

    def _child(self, place: Place, key: str | None) -> Place:
        return place if key is None else place.children.get(key) or self._new_place(place, key)

    def _add_lone_item(self, item: Parts, place: Place, cells: _Cells, depth: int) -> None:
        """XML cannot say that a lone element is a list of one."""
        parts: _Cells = {}
        self._add_list([item], place, parts, depth)
        cells.update(parts)
        if _height(parts) > 1:
            self._corrections.add(INNER_LISTS)

    def _add_item(self, item: Parts, place: Place, cells: _Cells, depth: int) -> None:
        """Adds an object that stands in a list. Its own lists follow one another, as their items do not pair up."""
        inner: dict[str, _Cells] = {}
        nested = 0
        for key, part in item.items():
            child = self._child(place, key)
            if not isinstance(part, list | dict):
                self._add(part, child, cells, depth)
                continue
            parts: _Cells = {}
            self._add(part, child, parts, depth)
            cells.update(parts)
            nested += bool(parts)
            if _height(parts) > 1:
                inner[child.name] = parts
        if inner and nested > 1:
            self._corrections.add(INNER_LISTS)
        position = 0
        for _, parts in sorted(inner.items()) if len(inner) > 1 else ():
            height = _height(parts)
            for each, cell in parts.items():
                values: list[str] = []
                self._put(values, position, [cell] * height if isinstance(cell, str) else cell)
                cells[each] = values
            position += height

    def _add_list(self, items: list[Node], place: Place, cells: _Cells, depth: int) -> None:
        """Gives each item a position in all the lists below `place`, or several if it holds lists itself.

        An item's single values are repeated over its positions, so that lists walked side by side stay true.
        """
        place.repeats = True
        is_inner, self._is_in_list = self._is_in_list, True
        lists: dict[Place, list[str]] = {}
        length = 0
        for item in items:
            parts: _Cells = {}
            self._add(item, place, parts, depth)
            height = _height(parts)
            for part, cell in parts.items():
                self._put(lists.setdefault(part, []), length, [cell] * height if isinstance(cell, str) else cell)
            length += height
        for values in lists.values():
            self._put(values, length, [])
        self._is_in_list = is_inner
        # Within an item, a list of one counts as a single value, which is how XML and PowerShell write it.
        cells.update({part: values[0] for part, values in lists.items()} if is_inner and length == 1 else lists)

    def _put(self, values: list[str], position: int, more: list[str]) -> None:
        gap = position - len(values)
        self._values += gap + len(more)
        if self._values > sparse.MAX_RECORD_VALUES:
            raise sparse.record_too_large(self._number)
        if gap:
            values += [""] * gap
        values += more

    def _new_place(self, parent: Place, key: str) -> Place:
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
        place = parent.children[key] = Place((*parent.path, key), name)
        self.places.append(place)
        return place

    def _check_text(self, text: str, place: Place) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise sparse.value_too_long(place.name, self._number)
        if not _is_unicode(text):
            raise _UnreadableError(f'"{place.name}" holds half of a character (a lone surrogate).')


def _height(cells: _Cells) -> int:
    """How many positions the cells of one item take."""
    return max([len(cell) for cell in cells.values() if isinstance(cell, list)], default=1)


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True

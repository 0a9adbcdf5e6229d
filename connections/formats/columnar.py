"""Flattens JSON records of a regular shape a column at a time, several times faster than `NestedReader` does.

It gives what that reader gives. Whatever takes a rule of its own, such as a list within a list, is left to that reader.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import itemgetter
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import sparse
from connections.formats.json import NEXT_LINK
from connections.formats.nested import Number
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS

Path = tuple[str, ...]

_DEEPEST = 20
_NO_OBJECT: dict[str, Any] = {}
_WORDS = {True: "true", False: "false"}


class IrregularError(Exception):
    """The records need `NestedReader`."""


@dataclass
class Shape:
    """What the records so far have held at each path."""

    values: set[Path] = field(default_factory=set)
    objects: set[Path] = field(default_factory=set)
    lists: set[Path] = field(default_factory=set)
    singles: set[Path] = field(default_factory=set)
    """Where a value or an object stood outside any list."""
    paths: dict[Path, None] = field(default_factory=dict)

    def columns(self) -> dict[str, Path]:
        if self.values & self.objects or self.lists & self.singles:
            raise IrregularError
        parents = {path[:-1] for path in self.paths}
        leaves = [path for path in self.paths if path not in parents]
        named = {"_".join(path): path for path in leaves}
        if len(named) < len(leaves) or any(len(name) > sparse.MAX_NAME_CHARACTERS for name in named):
            raise IrregularError
        return named

    def list_of(self, path: Path) -> Path:
        return next((path[:steps] for steps in range(1, len(path) + 1) if path[:steps] in self.lists), ())


@dataclass
class Chunk:
    """Consecutive records. A path at which none has a value is left out."""

    count: int
    cells: dict[Path, pa.Array] = field(default_factory=dict)
    native: dict[Path, pa.Array] = field(default_factory=dict)


def flatten(records: list[Any], shape: Shape) -> Chunk:
    """Adds to `shape`, whose `columns` tells at the end whether all chunks fit together."""
    if set(map(type, records)) != {dict}:
        raise IrregularError
    chunk = Chunk(len(records))
    _add_objects(records, (), chunk, shape, is_in_list=False)
    return chunk


def flatten_structs(records: pa.StructArray) -> Chunk:
    """For records that Arrow has parsed, and whose shape is known to be regular."""
    chunk = Chunk(len(records))
    _add_array(records, (), chunk)
    return chunk


def _add_array(nodes: pa.Array, path: Path, chunk: Chunk) -> None:
    if nodes.null_count == len(nodes):
        return
    if pa.types.is_struct(nodes.type):
        for child, values in zip(nodes.type, nodes.flatten(), strict=True):
            _add_array(values, (*path, child.name), chunk)
    elif pa.types.is_list(nodes.type):
        lengths = pc.list_value_length(nodes).fill_null(0).to_numpy()
        items = Chunk(int(lengths.sum()))
        _add_array(nodes.flatten(), path, items)
        _gather_items(items, lengths, chunk)
    else:
        chunk.cells[path] = _as_cells(nodes.cast(pa.string()))
        if pa.types.is_integer(nodes.type):
            chunk.native[path] = nodes.is_valid()


def _add_objects(objects: list[Any], path: Path, chunk: Chunk, shape: Shape, is_in_list: bool) -> None:
    for key, nodes in _by_key(objects):
        if key is None or not key.isprintable() or key.endswith(NEXT_LINK):
            raise IrregularError
        shape.paths[(*path, key)] = None
        if len(shape.paths) > MAX_COLUMNS or len(path) > _DEEPEST:
            raise IrregularError
        _add(nodes, (*path, key), chunk, shape, is_in_list)


def _by_key(objects: list[Any]) -> Iterable[tuple[str, list[Any]]]:
    """Each key that occurs, with what every object has there."""
    keys = list(objects[0])
    if len(keys) > 1 and set(map(len, objects)) == {len(keys)}:
        # Mostly all have the same keys, and one look at each object is much quicker than one for each key.
        with suppress(KeyError):
            cells = list(chain.from_iterable(map(itemgetter(*keys), objects)))
            return ((key, cells[at :: len(keys)]) for at, key in enumerate(keys))
    return ((key, list(map(dict.get, objects, repeat(key)))) for key in dict.fromkeys(chain.from_iterable(objects)))


def _add(nodes: list[Any], path: Path, chunk: Chunk, shape: Shape, is_in_list: bool) -> None:
    kinds = set(map(type, nodes))
    has_nulls = NoneType in kinds
    kinds.discard(NoneType)
    if not kinds:
        return
    if kinds == {list}:
        if not is_in_list:
            _add_lists(nodes, path, chunk, shape)
        elif any(nodes):
            raise IrregularError
        return
    if not is_in_list:
        shape.singles.add(path)
    if kinds == {dict}:
        shape.objects.add(path)
        _add_objects([node or _NO_OBJECT for node in nodes] if has_nulls else nodes, path, chunk, shape, is_in_list)
    elif kinds <= {str, Number, bool}:
        shape.values.add(path)
        chunk.cells[path] = _texts(list(map(_WORDS.get, nodes, nodes)) if bool in kinds else nodes)
        if kinds == {Number}:
            chunk.native[path] = chunk.cells[path].is_valid()
        elif Number in kinds:
            chunk.native[path] = pa.array([type(node) is Number for node in nodes])
    else:
        raise IrregularError


def _texts(nodes: list[str | None]) -> pa.Array:
    try:
        return _as_cells(pa.array(nodes, pa.string()))
    except UnicodeEncodeError:
        raise IrregularError from None


def _as_cells(texts: pa.Array) -> pa.Array:
    lengths = pc.binary_length(texts)
    shortest, longest = pc.min_max(lengths).as_py().values()
    if longest > MAX_CELL_CHARACTERS:
        raise IrregularError
    return texts if shortest else pc.if_else(pc.equal(lengths, 0), None, texts)


def _add_lists(nodes: list[Any], path: Path, chunk: Chunk, shape: Shape) -> None:
    shape.lists.add(path)
    lists = nodes if all(nodes) else [node or () for node in nodes]
    lengths = np.fromiter(map(len, lists), np.int32, len(lists))
    items = Chunk(int(lengths.sum()))
    _add(list(chain.from_iterable(lists)), path, items, shape, is_in_list=True)
    _gather_items(items, lengths, chunk)


def _gather_items(items: Chunk, lengths: Any, chunk: Chunk) -> None:
    """Each item has one position in all the lists of its record. A list without a value is no list."""
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    if lengths.max() * len(items.cells) > sparse.MAX_RECORD_VALUES:
        raise IrregularError

    def count_in_each(mask: pa.Array) -> Any:
        return np.diff(np.concatenate([[0], np.cumsum(mask.to_numpy(zero_copy_only=False))])[offsets])

    for inner, texts in items.cells.items():
        filled = count_in_each(texts.is_valid())
        # Some of Arrow's kernels count the items that lie under a null list, so none may be left there.
        kept = texts.fill_null("").filter(np.repeat(filled > 0, lengths)) if texts.null_count else texts
        starts = np.concatenate([[0], np.cumsum(lengths * (filled > 0))]).astype(np.int32)
        chunk.cells[inner] = pa.ListArray.from_arrays(starts, kept, mask=pa.array(filled == 0))
        if inner in items.native:
            chunk.native[inner] = pa.array((filled > 0) & (count_in_each(items.native[inner]) == filled))

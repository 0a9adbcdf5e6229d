"""Flattens records of a regular shape a column at a time, several times faster than `Flattener` does.

It gives what that gives. Whatever takes a rule of its own, such as a list within a list, is left to `Flattener`.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import itemgetter
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from connections.formats import sparse
from connections.formats.nodes import NEXT_LINK, Number, Path
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS

_DEEPEST = 20
_NO_OBJECT: dict[str, Any] = {}
_WORDS = {True: "true", False: "false"}


class IrregularError(Exception):
    """The records need `Flattener`."""


@dataclass
class Shape:
    """What the records so far have held at each path."""

    values: set[Path] = field(default_factory=set)
    objects: set[Path] = field(default_factory=set)
    lists: set[Path] = field(default_factory=set)
    singles: set[Path] = field(default_factory=set)
    """Where a value or an object stood outside any list."""
    paths: dict[Path, None] = field(default_factory=dict)
    cells_left: float = math.inf
    """How many more cells, empty ones included, are worth making."""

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
    lists: set[Path] = field(default_factory=set)
    """The lists whose items the cells hold."""
    list_values: int = 0
    """No record has more values in its lists."""
    numbers: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """Each record's place in the file, for the caller to set."""
    shape: Shape = field(default_factory=Shape)

    @property
    def size(self) -> int:
        """At least as many as the characters and the items that it holds."""
        return sum(cells.get_total_buffer_size() for cells in self.cells.values())

    def facts(self) -> set[tuple[str, Path]]:
        """All that it shows of the columns. Of records that Arrow parsed, it leaves out what Arrow had been told."""
        kinds = {"name": self.shape.paths, "list": self.shape.lists, "value": self.cells}
        return {(kind, path) for kind, paths in kinds.items() for path in paths}

    def cut(self, most: int) -> "Iterator[Chunk]":
        for start in range(0, self.count, most):
            part = slice(start, start + most)
            cells, native = ({path: each[part] for path, each in of.items()} for of in (self.cells, self.native))
            yield Chunk(min(most, self.count - start), cells, native, numbers=self.numbers[part])


def flatten(records: list[Any], shape: Shape) -> Chunk:
    """Adds to `shape`, whose `columns` tells at the end whether all chunks fit together."""
    if set(map(type, records)) != {dict}:
        raise IrregularError
    chunk = Chunk(len(records), shape=shape)
    _add_objects(records, (), chunk, shape, is_in_list=False)
    return _within_limits(chunk)


def flatten_structs(records: pa.StructArray, number_mark: str = "") -> Chunk:
    """For records that Arrow has parsed, and whose shape is known to be regular.

    A text that starts with `number_mark` stands for a number.
    """
    chunk = Chunk(len(records))
    _add_array(records, (), chunk, number_mark)
    return _within_limits(chunk)


def _within_limits(chunk: Chunk) -> Chunk:
    """`Flattener` tells whether any one record is too large. Each single value may turn out to be a list of one."""
    if chunk.size > sparse.MAX_RECORD_CHARACTERS or chunk.list_values + len(chunk.cells) > sparse.MAX_RECORD_VALUES:
        raise IrregularError
    return chunk


def _add_array(nodes: pa.Array, path: Path, chunk: Chunk, number_mark: str) -> None:
    if nodes.null_count == len(nodes):
        return
    if pa.types.is_struct(nodes.type):
        for child, values in zip(nodes.type, nodes.flatten(), strict=True):
            _add_array(values, (*path, child.name), chunk, number_mark)
    elif pa.types.is_list(nodes.type):
        lengths = pc.list_value_length(nodes).fill_null(0).to_numpy()
        items = Chunk(int(lengths.sum()))
        _add_array(nodes.flatten(), path, items, number_mark)
        _gather_items(items, lengths, path, chunk)
    elif number_mark and pa.types.is_string(nodes.type) and (marked := pc.starts_with(nodes, number_mark)).true_count:
        _put(pc.ascii_ltrim(nodes, number_mark), path, chunk)
        chunk.native[path] = marked.fill_null(False)
    else:
        _put(nodes.cast(pa.string()), path, chunk)
        if pa.types.is_integer(nodes.type):
            chunk.native[path] = nodes.is_valid()


def _add_objects(objects: list[Any], path: Path, chunk: Chunk, shape: Shape, is_in_list: bool) -> None:
    for key, nodes in _by_key(objects):
        shape.cells_left -= len(nodes)
        inner = path if key is None else (*path, key)
        if key is not None:
            if not key.isprintable() or key.endswith(NEXT_LINK):
                raise IrregularError
            shape.paths[inner] = None
        if len(shape.paths) > MAX_COLUMNS or len(path) > _DEEPEST or shape.cells_left < 0:
            raise IrregularError
        _add(nodes, inner, chunk, shape, is_in_list)


def _by_key(objects: list[Any]) -> Iterable[tuple[str | None, list[Any]]]:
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
    if not is_in_list and kinds != {list}:
        shape.singles.add(path)
    if list in kinds:
        shape.lists.add(path)
        if not is_in_list:
            _add_lists(nodes if len(kinds) == 1 else list(map(_as_list, nodes)), path, chunk, shape)
        elif len(kinds) > 1 or any(nodes):
            raise IrregularError
    elif dict in kinds:
        shape.objects.add(path)
        objects = list(map(_as_object, nodes)) if has_nulls or len(kinds) > 1 else nodes
        _add_objects(objects, path, chunk, shape, is_in_list)
    elif kinds <= {str, Number, bool}:
        shape.values.add(path)
        _put(_texts(list(map(_WORDS.get, nodes, nodes)) if bool in kinds else nodes), path, chunk)
        if kinds == {Number}:
            chunk.native[path] = chunk.cells[path].is_valid()
        elif Number in kinds:
            chunk.native[path] = pa.array([type(node) is Number for node in nodes])
    else:
        raise IrregularError


def _as_list(node: Any) -> Any:
    return node if node is None or type(node) is list else [node]


def _as_object(node: Any) -> Any:
    """A value where other records have an object is like an element's own text."""
    return node if type(node) is dict else _NO_OBJECT if node is None else {None: node}


def _texts(nodes: list[str | None]) -> pa.Array:
    try:
        return pa.array(nodes, pa.string())
    except UnicodeEncodeError:
        raise IrregularError from None


def _put(texts: pa.Array, path: Path, chunk: Chunk) -> None:
    lengths = pc.binary_length(texts)
    shortest, longest = pc.min_max(lengths).as_py().values()
    if longest > MAX_CELL_CHARACTERS:
        raise IrregularError
    if longest:
        chunk.cells[path] = texts if shortest else pc.if_else(pc.equal(lengths, 0), None, texts)


def _add_lists(nodes: list[Any], path: Path, chunk: Chunk, shape: Shape) -> None:
    lists = nodes if all(nodes) else [node or () for node in nodes]
    lengths = np.fromiter(map(len, lists), np.int32, len(lists))
    items = Chunk(int(lengths.sum()))
    _add(list(chain.from_iterable(lists)), path, items, shape, is_in_list=True)
    _gather_items(items, lengths, path, chunk)


def _gather_items(items: Chunk, lengths: Any, path: Path, chunk: Chunk) -> None:
    """Each item has one position in all the lists of its record. A list without a value is no list."""
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    chunk.lists.add(path)
    chunk.list_values += int(lengths.max()) * len(items.cells)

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

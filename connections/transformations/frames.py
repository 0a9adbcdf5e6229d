"""Applying transformations with pandas, a chunk of rows at a time."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from collectorweb.declarations.wording import did_you_mean, listed
from connections.formats.records import BadRecord, FormatError, Reader, Rows
from connections.transformations.declarations import ConcatColumns, Transformation, TransformDate, WhereValue
from connections.transformations.shifting import Shift

_TEXT = pd.ArrowDtype(pa.string())
_LIST = pd.ArrowDtype(pa.list_(pa.string()))


@dataclass
class _Chunk:
    """Both frames are indexed by each row's place in the `Rows` that they came from."""

    cells: pd.DataFrame
    native: pd.DataFrame
    numbers: pa.Array
    unreadable: dict[str, Mapping[int, str]]

    def unreadable_in(self, columns: Sequence[str]) -> dict[int, str]:
        """The rows in which one of these columns cannot be read, each with the reason."""
        return {row: reason for column in columns for row, reason in self.unreadable.get(column, {}).items()}

    def values(self, column: str) -> "pd.Series[str]":
        """A column's texts. A list gives one for each of its items, all under its row's index."""
        if column not in self.cells:
            return pd.Series("", self.cells.index, _TEXT)
        cells = self.cells[column]
        return (cells.explode() if cells.dtype == _LIST else cells).astype(_TEXT).fillna("")


class TransformedReader:
    """`steps` are the transformations with their numbers in the connection, which messages give."""

    def __init__(
        self, reader: Reader, steps: Sequence[tuple[int, Transformation]], *, sparse: bool, nested: bool = False
    ) -> None:
        is_directory = sparse and not nested
        self.unit = reader.unit
        self._reader = reader
        self._steps = [(number, _in_lower_case(step) if is_directory else step) for number, step in steps]
        columns = dict(reader.columns)
        for number, step in self._steps:
            _check_columns(number, step, columns, sparse)
            if not isinstance(step, WhereValue):
                columns[step.column] = isinstance(step, TransformDate) and columns.get(step.inputs()[0], is_directory)
        self.columns: Mapping[str, bool] = columns
        self.corrections: set[str] = getattr(reader, "corrections", set())

    def still_aligned(self, aligned: Mapping[str, str]) -> dict[str, str]:
        """A shifted list stands beside those that its input does. A joined column is no list."""
        tags = dict(aligned)
        for _, step in self._steps:
            if isinstance(step, TransformDate) and step.inputs()[0] in tags:
                tags[step.column] = tags[step.inputs()[0]]
            elif not isinstance(step, WhereValue):
                tags.pop(step.column, None)
        return tags

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        for rows in self._reader:
            if isinstance(rows, BadRecord):
                yield rows
            elif transformed := self._transformed(rows):
                yield transformed

    def _transformed(self, rows: Rows) -> Rows | None:
        cells = pa.table(dict(rows.columns)).to_pandas(types_mapper=pd.ArrowDtype)
        masks = {name: mask.to_numpy(zero_copy_only=False) for name, mask in rows.native.items()}
        chunk = _Chunk(cells, pd.DataFrame(masks, cells.index), rows.numbers, dict(rows.unreadable))
        for number, step in self._steps:
            if isinstance(step, WhereValue):
                _keep_matching(chunk, step)
            elif isinstance(step, TransformDate):
                _shift(chunk, step, number)
            else:
                _concatenate(chunk, step)
            if not isinstance(step, WhereValue):
                chunk.unreadable[step.column] = lost = chunk.unreadable_in(step.inputs())
                if lost:
                    chunk.cells[step.column] = chunk.cells[step.column].mask(chunk.cells.index.isin(lost))
            if not len(chunk.cells):
                return None
        kept = chunk.cells.index
        return Rows(
            {name: _array(chunk.cells[name], lists) for name, lists in self.columns.items()},
            rows.numbers.take(kept.to_numpy()),
            {at: rows.short[row] for at, row in enumerate(kept) if row in rows.short} if rows.short else {},
            {str(name): pa.array(mask.to_numpy(bool)) for name, mask in chunk.native.items()},
            {
                name: {at: reasons[row] for at, row in enumerate(kept) if row in reasons}
                for name, reasons in chunk.unreadable.items()
                if reasons
            },
        )


def _in_lower_case(step: Transformation) -> Transformation:
    """A directory's attribute names have no letter case."""
    names: dict[str, Any] = {"column": step.column.lower()}
    if isinstance(step, TransformDate):
        names["input_column"] = step.input_column.lower()
    elif isinstance(step, ConcatColumns):
        names["input_columns"] = [name.lower() for name in step.input_columns]
    return step.model_copy(update=names)


def _check_columns(number: int, step: Transformation, columns: Mapping[str, bool], sparse: bool) -> None:
    twin = step.column not in columns and step.column.casefold() in map(str.casefold, columns)
    for name in [*step.inputs(), *[step.column] * twin]:
        if name not in columns and (not sparse or name.casefold() in map(str.casefold, columns)):
            hint = did_you_mean(name, columns) or f" The columns are {listed(columns)}."
            raise FormatError(f'Transformation {number} needs the column "{name}", in that letter case.{hint}')


def _keep_matching(chunk: _Chunk, step: WhereValue) -> None:
    values = chunk.values(step.column)
    match step.operator:
        case "Equals" | "NotEquals":
            found = values == step.value
        case "Contains" | "NotContains":
            found = values.str.contains(step.value, regex=False)
        case "StartsWith":
            found = values.str.startswith(step.value)
        case "EndsWith":
            found = values.str.endswith(step.value)
        case "Regex":
            # Arrow's own expressions have no look-arounds, and take only ASCII for letters.
            found = values.isin(list(filter(step.regex().search, values.unique())))
    matches = found.astype(bool).groupby(level=0).any()
    keep = ~matches if step.operator.startswith("Not") else matches
    # A row that cannot be judged stays, as leaving it out would report it as deleted.
    keep |= keep.index.isin(chunk.unreadable_in([step.column]))
    chunk.cells, chunk.native = chunk.cells.loc[keep], chunk.native.loc[keep]


def _shift(chunk: _Chunk, step: TransformDate, number: int) -> None:
    source, shift = step.inputs()[0], Shift(step)
    values = chunk.values(source)
    real = chunk.native[source] if source in chunk.native else pd.Series(False, chunk.cells.index)
    dates = pd.DataFrame({"text": values.array, "real": real.loc[values.index].to_numpy()}, values.index)
    distinct = dates.drop_duplicates()
    results = []
    for row, text, is_real in distinct.itertuples(name=None):
        try:
            results.append(text and shift.forward(text, is_real_date=is_real))
        except ValueError as error:
            raise FormatError(f"Transformation {number}, {source}: {error}", chunk.numbers[row].as_py()) from None
    codes = dates.groupby(["text", "real"], sort=False).ngroup().to_numpy()
    shifted = pd.Series(results, dtype=_TEXT).take(codes).set_axis(values.index)
    if source in chunk.cells and chunk.cells[source].dtype != _LIST:
        chunk.cells[step.column] = shifted.mask(shifted == "")
        chunk.native[step.column] = real & (shifted == values).astype(bool) if step.date_pattern else real
    else:
        lists = _lists(shifted, chunk.cells.index)
        chunk.cells[step.column] = pd.Series([each if any(each) else None for each in lists], chunk.cells.index, _LIST)


def _concatenate(chunk: _Chunk, step: ConcatColumns) -> None:
    def joined(parts: Sequence[list[str]]) -> str | None:
        values = [value for part in parts for value in part if value or not step.remove_empty]
        if step.remove_duplicates:
            values = [value for value, _ in groupby(values)]
        if step.sort_values:
            values.sort(key=_alphabetical)
        return step.separator.join(values) or None

    parts = zip(*(_lists(chunk.values(name), chunk.cells.index) for name in step.input_columns), strict=True)
    chunk.cells[step.column] = pd.Series(list(map(joined, parts)), chunk.cells.index, _TEXT)
    chunk.native = chunk.native.drop(columns=step.column, errors="ignore")


def _lists(values: "pd.Series[str]", rows: "pd.Index[int]") -> list[list[str]]:
    texts, starts = values.tolist(), [*values.index.searchsorted(rows).tolist(), len(values)]
    return [texts[start:end] for start, end in pairwise(starts)]


def _alphabetical(text: str) -> tuple[str, str]:
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), text


def _array(cells: "pd.Series[Any]", lists: bool) -> pa.Array:
    array = pa.array(cells, pa.list_(pa.string()) if lists else pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

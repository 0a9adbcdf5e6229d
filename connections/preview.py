"""The first rows of a table, before and after its transformations."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace

from connections.access import Access, worded
from connections.formats.directory import secret_columns
from connections.formats.records import BadRecord, Reader, Rows, unreadable_between
from connections.formats.text import cell_text
from connections.tables import Reading

READ_ROWS = 1_000
SHOWN_ROWS = 20
SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class ShownRow:
    number: int
    cells: list[tuple[str, bool]]
    """Each with whether a transformation changed it."""
    dropped: bool


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[ShownRow]
    count: int
    """How many rows there are, of which only the first are in `rows`."""


@dataclass(frozen=True)
class Preview:
    unit: str
    before: Grid
    after: Grid
    bad_records: list[BadRecord]
    partial: bool = False

    @property
    def is_whole(self) -> bool:
        return self.before.count < READ_ROWS and not self.partial


@dataclass
class _Sample:
    """A reader of what was read already, so that the server is asked once."""

    unit: str
    columns: Mapping[str, bool]
    rows: list[Rows] = field(default_factory=list)
    bad_records: list[BadRecord] = field(default_factory=list)

    def __iter__(self) -> Iterator[Rows]:
        return iter(self.rows)


def preview(access: Access, table: str, *, transformed_first: bool = False) -> Preview:
    """Raises `AccessError`. `transformed_first` moves the columns that transformations read or write to the left."""
    opened = access.read(table, Reading(sample=READ_ROWS), transformed=False)
    with closing(opened), worded(table, opened.reader.unit):
        before = _sample(opened.reader)
        after = _sample(access.transform(table, replace(opened, reader=before)).reader)
    for sample in (before, after):
        secret = secret_columns(sample.columns)
        sample.columns = {name: is_list for name, is_list in sample.columns.items() if name not in secret}
    if transformed_first:
        named = {name for _, step in access.steps(table) for name in (step.column, *step.inputs())}
        for sample in (before, after):
            sample.columns = dict(sorted(sample.columns.items(), key=lambda column: column[0] not in named))
    old, new = _records(before), _records(after)
    grids = _grid(before, old, old, new), _grid(after, new, old, new)
    return Preview(before.unit, *grids, before.bad_records, opened.partial)


def _sample(reader: Reader) -> _Sample:
    sample, wanted = _Sample(reader.unit, reader.columns), READ_ROWS
    for found in reader:
        if isinstance(found, BadRecord):
            sample.bad_records.append(found)
        else:
            columns = {name: column[:wanted] for name, column in found.columns.items()}
            native = {name: mask[:wanted] for name, mask in found.native.items()}
            unreadable = unreadable_between(found.unreadable, 0, wanted)
            sample.rows.append(Rows(columns, found.numbers[:wanted], native=native, unreadable=unreadable))
            wanted -= len(found.numbers)
        if wanted <= 0 or len(sample.bad_records) >= READ_ROWS:
            break
    return sample


def _records(sample: _Sample) -> dict[int, tuple[Rows, int]]:
    """Where each record is, by its number."""
    return {number: (rows, at) for rows in sample for at, number in enumerate(rows.numbers.to_pylist())}


def _grid(
    sample: _Sample, own: dict[int, tuple[Rows, int]], old: dict[int, tuple[Rows, int]], new: Mapping[int, object]
) -> Grid:
    shown = []
    for number in list(own)[:SHOWN_ROWS]:
        texts = ((_text(*own[number], name), _text(*old[number], name)) for name in sample.columns)
        cells = [(_shortened(text), text != original) for text, original in texts]
        shown.append(ShownRow(number, cells, number not in new))
    return Grid(list(sample.columns), shown, len(own))


def _text(rows: Rows, at: int, column: str) -> str:
    if reason := rows.unreadable.get(column, {}).get(at):
        return f"Unreadable: {reason}"
    return cell_text(rows.columns[column][at].as_py()) if column in rows.columns else ""


def _shortened(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"

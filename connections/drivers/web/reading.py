"""The tables of an HTTP connection, read whole before a line sees their first record."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

from collectorweb.declarations.wording import did_you_mean, listed
from collectorweb.garbage import seldom_collecting
from connections.drivers.web.client import Client
from connections.drivers.web.paging import Fetched, Listing
from connections.errors import AccessError
from connections.formats.alike_pages import ArrowContent
from connections.formats.answers import CsvContent
from connections.formats.gathered import FlatPages, NestedPages
from connections.formats.records import BadRecord
from connections.settings.http import PLACEHOLDER, HttpSettings, HttpTable
from connections.tables import Reading, Table

SAMPLED_PARENTS = 25

Parent = Mapping[str, str]
"""The columns of a parent's record that a table's address names."""


def read_table(settings: HttpSettings, name: str, reading: Reading) -> Table:
    is_sample = reading.sample is not None
    client = Client(settings, hurried=is_sample, cancel=reading.cancel)
    with client, nullcontext() if is_sample else seldom_collecting():
        return _read(client, settings, settings.table(name), reading)


def address(client: Client, table: HttpTable, parent: Parent) -> str:
    """A parent's value stays one step of the path, or one parameter's value."""
    if not table.parent:
        return client.url(table.path, table.query)
    path = PLACEHOLDER.sub(lambda found: quote(parent[found[1]], safe=""), table.path)
    if {".", ".."} & set(parent.values()):
        raise AccessError(f'A record of "{table.parent}" has only points as its value, which no address can hold.')
    query = {name: PLACEHOLDER.sub(lambda found: parent[found[1]], value) for name, value in table.query.items()}
    return client.url(path, query)


def parents_of(client: Client, settings: HttpSettings, table: HttpTable, reading: Reading) -> tuple[list[Parent], bool]:
    """Each once, and whether there are more than these."""
    if not table.parent:
        return [{}], False
    names, sample = table.parent_columns(), reading.sample and min(reading.sample, SAMPLED_PARENTS)
    found: dict[tuple[str, ...], None] = {}
    opened = _read(client, settings, settings.table(table.parent), replace(reading, declared=names, sample=sample))
    with closing(opened):
        for rows in opened.reader:
            if isinstance(rows, BadRecord):
                raise AccessError(f'Record {rows.number} of its parent "{table.parent}" is bad: {rows.reason}')
            _check_parent_columns(table, opened.reader.columns)
            values = zip(*(rows.columns[name].to_pylist() for name in names), strict=True)
            for number, row in zip(rows.numbers.to_pylist(), values, strict=True):
                if None in row:
                    raise AccessError(
                        f'Record {number} of its parent "{table.parent}" has no "{names[row.index(None)]}". '
                        "Name a column that every record has."
                    )
                found[row] = None
    parents: list[Parent] = [dict(zip(names, row, strict=True)) for row in list(found)[:sample]]
    return parents, opened.partial or len(parents) < len(found)


def _check_parent_columns(table: HttpTable, columns: Mapping[str, bool]) -> None:
    for name in table.parent_columns():
        if name not in columns:
            hint = did_you_mean(name, columns) or f" It has {listed(columns)}."
            raise AccessError(f'Its parent "{table.parent}" has no column "{name}".{hint}')
        if columns[name]:
            raise AccessError(f'"{name}" is a list in its parent "{table.parent}". Name a column with one value.')


def _read(client: Client, settings: HttpSettings, table: HttpTable, reading: Reading) -> Table:
    parents, is_partial = parents_of(client, settings, table, reading)

    def pages_of(parent: Parent) -> Iterator[tuple[Parent, Fetched]]:
        beside = {f"{table.parent}_{name}": value for name, value in parent.items()}
        listing = Listing(client, table, address(client, table, parent), expected=reading.declared)
        return ((beside, page) for page in listing.pages())

    outline: Any = {f"{table.parent}_{name}": None for name in table.parent_columns()}
    reader = (
        FlatPages(reading.spill)
        if table.format == "csv"
        else NestedPages(reading.spill, check_pages=table.check_pages and table.format == "json", outline=outline)
    )

    def add_all(pages: Iterable[tuple[Parent, Fetched]]) -> bool:
        """Whether it stopped at the end of a sample."""
        count = 0
        for beside, page in pages:
            _add(reader, page, beside)
            count += page.content.count
            if reading.sample is not None and count >= reading.sample:
                return True
        return False

    with ExitStack() as on_failure:
        on_failure.callback(reader.close)
        if table.parent:
            with closing(client.in_order(partial(pages_of, each) for each in parents)) as pages:
                is_partial |= add_all(pages)
        else:
            # One thread fetches and adds: handing small pages to another would cost a quarter of the time.
            [is_partial] = client.in_order([lambda: [add_all(pages_of({}))]])
        if isinstance(reader, NestedPages):
            reader.finish()
        on_failure.pop_all()
    if isinstance(reader, FlatPages):
        return Table(reader, sparse=not reader.columns, nested=True, close=reader.close, partial=is_partial)
    return Table(reader, sparse=True, nested=True, aligned=reader.lists, close=reader.close, partial=is_partial)


def _add(reader: FlatPages | NestedPages, page: Fetched, beside: Parent) -> None:
    content = page.content
    if isinstance(reader, FlatPages):
        if isinstance(content, CsvContent):
            _refuse_taken(beside, content.columns)
            reader.add(content.columns, content.batches, beside)
    elif isinstance(content, ArrowContent):
        reader.add_structs(content.structs, len(page.answer.body), content.parse)
    elif not beside:
        reader.add(content.records, len(page.answer.body), content.again)
    else:
        _refuse_taken(beside, {name for record in content.records if isinstance(record, dict) for name in record})
        records = [{**beside, **record} if isinstance(record, dict) else record for record in content.records]
        reader.add(records, len(page.answer.body))


def _refuse_taken(beside: Parent, own: list[str] | set[str]) -> None:
    if taken := next((name for name in beside if name in own), None):
        raise AccessError(f'Its records have a "{taken}", which is also the name for its parent\'s. Rename the parent.')

"""Reading a SCIM server (RFC 7644), by the resource types and schemas that it publishes."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from urllib.parse import quote

from collectorweb.declarations.wording import did_you_mean, listed
from connections.choices import Choice, Choices
from connections.drivers.web.client import Client, shown, with_query
from connections.drivers.web.exploring import warning_of_clear_text
from connections.drivers.web.paging import Fetched, Listing
from connections.drivers.web.reading import SAMPLED_PARENTS
from connections.drivers.web.scim_discovery import ACCEPT, ResourceType, published_types, schemas_of, usual_types
from connections.errors import AccessError
from connections.formats.answers import text_at
from connections.formats.gathered import NestedPages
from connections.formats.json import TOP
from connections.formats.scim import CORE, Layout
from connections.settings.http import HttpTable, Offset
from connections.settings.scim import ScimSettings, ScimTable
from connections.tables import Reading, Table

_NO_TYPES = "The server publishes no resource types, so the usual /Users and /Groups are tried."
_NO_GROUPS = "The server has no resource type Group, so there are no groups."
_NO_SCHEMA = "The server publishes no schema for it, so its columns are those that occur."


def reach(settings: ScimSettings) -> str:
    with Client(settings, hurried=True) as client:
        names = [each.name for each in published_types(client)]
    found = f"The server offers these resource types: {listed(names)}." if names else _NO_TYPES
    return found + warning_of_clear_text(settings)


def resource_choices(settings: ScimSettings) -> Choices:
    with Client(settings, hurried=True) as client:
        types = published_types(client) or usual_types(client)
    return Choices([Choice(each.name, each.name, {"name": each.url.rpartition("/")[2].lower()}) for each in types])


def read_table(settings: ScimSettings, table: ScimTable, reading: Reading) -> Table:
    with (
        Client(settings, hurried=reading.sample is not None, cancel=reading.cancel) as client,
        ExitStack() as on_failure,
    ):
        types = published_types(client) or usual_types(client)
        if table.resource.lower() == "group" and not any(_is_of_groups(each) for each in types):
            return _no_groups(reading)
        kind = _type_named(table.resource, types)
        schemas = schemas_of(client, [kind.schema, *kind.extensions])
        layout = Layout(schemas[kind.schema], {urn: schemas[urn] for urn in kind.extensions})
        reader = NestedPages(reading.spill, outline=layout.outline(table.attributes))
        on_failure.callback(reader.close)
        most = reading.sample and min(reading.sample, SAMPLED_PARENTS if table.read_each else reading.sample)
        count = 0
        with closing(_pages(client, settings, table, kind, most)) as pages:
            for page in pages:
                reader.add([layout.record(resource) for resource in page.content.records], len(page.answer.body))
                count += page.content.count
                if most and count >= most:
                    break
        reader.finish()
        on_failure.pop_all()
    notes, is_partial = [] if schemas[kind.schema] else [_NO_SCHEMA], bool(most and count >= most)
    return Table(
        reader, sparse=True, nested=True, aligned=reader.lists, close=reader.close, notes=notes, partial=is_partial
    )


def listing(client: Client, url: str, page_size: int, overlap: bool) -> Listing:
    paging = Offset(
        type="offset", parameter="startIndex", first=1, size_parameter="count", size=page_size, overlap=overlap
    )
    many = HttpTable(name="resources", path="/", record_path="Resources", paging=paging, total="totalResults", key="id")
    return Listing(client, many, url, accept=ACCEPT)


def _is_of_groups(kind: ResourceType) -> bool:
    return kind.name.lower() == "group" or kind.schema == f"{CORE}Group"


def _no_groups(reading: Reading) -> Table:
    """Many applications have only users, and the table of groups is there from the start."""
    reader = NestedPages(reading.spill, outline={"id": None, "displayName": None})
    reader.finish()
    return Table(reader, sparse=True, nested=True, close=reader.close, notes=[_NO_GROUPS])


def _pages(
    client: Client, settings: ScimSettings, table: ScimTable, kind: ResourceType, most: int | None
) -> Generator[Fetched]:
    asked = {"attributes": ",".join(["id", *table.attributes])} if table.attributes else {}
    size = min(settings.page_size, most or settings.page_size)
    url = with_query(kind.url, asked | ({"filter": table.filter} if table.filter else {}))
    with closing(client.in_order([listing(client, url, size, settings.overlap).pages])) as pages:
        if not table.read_each:
            yield from pages
            return
        ids = list(islice((text_at(record, "id") for page in pages for record in page.content.records), most))
    yield from client.in_order(partial(_one, client, table, kind, each, asked) for each in ids)


def _one(client: Client, table: ScimTable, kind: ResourceType, id: str, asked: Mapping[str, str]) -> Iterator[Fetched]:
    url = with_query(f"{kind.url}/{quote(id, safe='')}", asked)
    [page] = Listing(client, HttpTable(name=table.name, path="/", record_path=TOP), url, accept=ACCEPT).pages()
    if [text_at(record, "id") for record in page.content.records] != [id]:
        raise AccessError(f"{shown(url)}: The answer is not the resource that was asked for. Run again.")
    yield page


def _type_named(name: str, types: list[ResourceType]) -> ResourceType:
    if found := next((each for each in types if each.name.lower() == name.lower()), None):
        return found
    names = [each.name for each in types]
    raise AccessError(f'The server has no resource type "{name}".{did_you_mean(name, names)} It has {listed(names)}.')

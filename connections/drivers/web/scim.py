"""Reading a SCIM server (RFC 7644), by the resource types and schemas that it publishes."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from collectorweb.declarations.wording import did_you_mean, listed
from connections.choices import Choice, Choices
from connections.drivers.web.client import Client, shown, with_query
from connections.drivers.web.exploring import warning_of_clear_text
from connections.drivers.web.paging import Fetched, Listing
from connections.drivers.web.reading import SAMPLED_PARENTS
from connections.errors import AccessError
from connections.formats.answers import JsonContent, text_at
from connections.formats.gathered import NestedPages
from connections.formats.json import TOP
from connections.formats.records import FormatError
from connections.formats.scim import Layout, member, objects
from connections.settings.http import HttpTable, Offset
from connections.settings.scim import ScimSettings, ScimTable
from connections.tables import Reading, Table

_ACCEPT = "application/scim+json, application/json"
_NOT_PUBLISHED = (400, 403, 404, 405, 501)
_CORE = "urn:ietf:params:scim:schemas:core:2.0:"
_NO_TYPES = "The server publishes no resource types, so the usual /Users and /Groups are tried."
_NO_SCHEMA = "The server publishes no schema for it, so its columns are those that occur."


@dataclass(frozen=True)
class ResourceType:
    name: str
    url: str
    schema: str
    extensions: tuple[str, ...] = ()


def reach(settings: ScimSettings) -> str:
    with Client(settings, hurried=True) as client:
        names = [each.name for each in _published_types(client)]
    found = f"The server offers these resource types: {listed(names)}." if names else _NO_TYPES
    return found + warning_of_clear_text(settings)


def resource_choices(settings: ScimSettings) -> Choices:
    with Client(settings, hurried=True) as client:
        types = _published_types(client) or _usual_types(client)
    return Choices([Choice(each.name, each.name, {"name": each.url.rpartition("/")[2].lower()}) for each in types])


def read_table(settings: ScimSettings, table: ScimTable, reading: Reading) -> Table:
    with (
        Client(settings, hurried=reading.sample is not None, cancel=reading.cancel) as client,
        ExitStack() as on_failure,
    ):
        kind = _type_named(table.resource, _published_types(client) or _usual_types(client))
        schemas = _schemas(client, [kind.schema, *kind.extensions])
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


def _pages(
    client: Client, settings: ScimSettings, table: ScimTable, kind: ResourceType, most: int | None
) -> Generator[Fetched]:
    asked = {"attributes": ",".join(["id", *table.attributes])} if table.attributes else {}
    size = min(settings.page_size, most or settings.page_size)
    paging = Offset(
        type="offset", parameter="startIndex", first=1, size_parameter="count", size=size, overlap=settings.overlap
    )
    many = HttpTable(name=table.name, path="/", record_path="Resources", paging=paging, total="totalResults", key="id")
    url = with_query(kind.url, asked | ({"filter": table.filter} if table.filter else {}))
    with closing(client.in_order([Listing(client, many, url, accept=_ACCEPT).pages])) as pages:
        if not table.read_each:
            yield from pages
            return
        ids = list(islice((text_at(record, "id") for page in pages for record in page.content.records), most))
    yield from client.in_order(partial(_one, client, table, kind, each, asked) for each in ids)


def _one(client: Client, table: ScimTable, kind: ResourceType, id: str, asked: Mapping[str, str]) -> Iterator[Fetched]:
    url = with_query(f"{kind.url}/{quote(id, safe='')}", asked)
    [page] = Listing(client, HttpTable(name=table.name, path="/", record_path=TOP), url, accept=_ACCEPT).pages()
    if [text_at(record, "id") for record in page.content.records] != [id]:
        raise AccessError(f"{shown(url)}: The answer is not the resource that was asked for. Run again.")
    yield page


def _type_named(name: str, types: list[ResourceType]) -> ResourceType:
    if found := next((each for each in types if each.name.lower() == name.lower()), None):
        return found
    names = [each.name for each in types]
    raise AccessError(f'The server has no resource type "{name}".{did_you_mean(name, names)} It has {listed(names)}.')


def _usual_types(client: Client) -> list[ResourceType]:
    return [ResourceType(name, client.url(f"{name}s"), _CORE + name) for name in ("User", "Group")]


def _published_types(client: Client) -> list[ResourceType]:
    types = []
    for each in _resources(_published(client, "ResourceTypes")):
        name, endpoint = member(each, "name") or member(each, "id"), member(each, "endpoint")
        if isinstance(name, str) and isinstance(endpoint, str):
            extensions = (member(extension, "schema") for extension in objects(member(each, "schemaExtensions")))
            urns = tuple(urn for urn in extensions if isinstance(urn, str))
            types.append(ResourceType(name, _address(client, endpoint), str(member(each, "schema") or ""), urns))
    return types


def _address(client: Client, endpoint: str) -> str:
    """An endpoint is relative to the base URL, but some servers give its whole path or address."""
    base = client.url("")
    is_whole = "://" in endpoint or (shown(base) != "/" and endpoint.startswith(shown(base)))
    return (client.follow(base, endpoint, "resource type's endpoint") if is_whole else client.url(endpoint)).rstrip("/")


def _schemas(client: Client, urns: list[str]) -> dict[str, Any]:
    """None for one that is not published. The list of schemas may be only its first page."""
    published = {str(member(each, "id")).lower(): each for each in _resources(_published(client, "Schemas"))}
    return {urn: published.get(urn.lower()) or _published(client, f"Schemas/{quote(urn, safe=':')}") for urn in urns}


def _published(client: Client, path: str) -> Any:
    answer = client.get_one(client.url(path), _ACCEPT)
    if answer.status in _NOT_PUBLISHED:
        return None
    if answer.status != 200:
        raise client.refusal(answer)
    try:
        return JsonContent(answer.body, "", TOP).document
    except FormatError as error:
        advice = f"{shown(answer.url)} is no SCIM answer. Check the base URL, which often ends in /scim/v2."
        raise AccessError(advice, str(error)) from None


def _resources(document: Any) -> list[dict[str, Any]]:
    return objects(document) or objects(member(document, "Resources"))

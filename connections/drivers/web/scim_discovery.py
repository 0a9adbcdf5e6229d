"""The resource types and schemas that a SCIM server publishes (RFC 7644, section 4)."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from connections.drivers.web.client import Client, shown
from connections.errors import AccessError
from connections.formats.answers import JsonContent
from connections.formats.json import TOP
from connections.formats.records import FormatError
from connections.formats.scim import CORE, member, objects

ACCEPT = "application/scim+json, application/json"
_NOT_PUBLISHED = (400, 403, 404, 405, 501)


@dataclass(frozen=True)
class ResourceType:
    name: str
    url: str
    schema: str
    extensions: tuple[str, ...] = ()


def usual_types(client: Client) -> list[ResourceType]:
    return [ResourceType(name, client.url(f"{name}s"), CORE + name) for name in ("User", "Group")]


def published_types(client: Client) -> list[ResourceType]:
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


def schemas_of(client: Client, urns: list[str]) -> dict[str, Any]:
    """None for one that is not published. The list of schemas may be only its first page."""
    published = {str(member(each, "id")).lower(): each for each in _resources(_published(client, "Schemas"))}
    return {urn: published.get(urn.lower()) or _published(client, f"Schemas/{quote(urn, safe=':')}") for urn in urns}


def _published(client: Client, path: str) -> Any:
    answer = client.get_one(client.url(path), ACCEPT)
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

"""What an admin is shown of an HTTP server while setting up its tables."""

import re
from urllib.parse import urljoin

from connections.choices import Choice, Choices
from connections.drivers.web.client import SIGN_IN_REFUSED, Client
from connections.drivers.web.paging import ACCEPT, content_of
from connections.drivers.web.reading import address, parents_of
from connections.errors import AccessError
from connections.formats.answers import JsonContent
from connections.formats.json import TOP
from connections.formats.records import FormatError
from connections.settings.http import HttpSettings
from connections.settings.web import WebSettings
from connections.tables import Reading

_MOST_CHOICES = 5_000


def reach(settings: HttpSettings) -> str:
    """Many APIs refuse a request for the base URL itself, so only the tables show whether the sign-in is good."""
    with Client(settings, hurried=True) as client:
        first = next((table for table in settings.tables if not table.parent), None)
        url = address(client, first, {}) if first else settings.base_url
        answer = client.get(url, ACCEPT[first.format if first else "json"])
        if answer.status in SIGN_IN_REFUSED:
            raise client.refusal(answer)
    return f"The server answers.{warning_of_clear_text(settings)}"


def warning_of_clear_text(settings: WebSettings) -> str:
    return " With http://, the sign-in and the records cross the network in the clear." * settings.lacks_tls()


def paths(settings: HttpSettings) -> Choices:
    """The lists that the base URL names, in an OData service document or as an object of links."""
    base = settings.base_url.rstrip("/") + "/"
    with Client(settings, hurried=True) as client:
        answer = client.get(base, ACCEPT["json"])
        if answer.status in SIGN_IN_REFUSED:
            raise client.refusal(answer)
    try:
        index = JsonContent(answer.body, "", "value") if answer.status == 200 else None
    except FormatError:
        index = None
    found = []
    if index and isinstance(index.document, dict):
        sets = (each for each in index.records if isinstance(each, dict) and each.get("kind") in (None, "EntitySet"))
        links = [(urljoin(base, each["url"]), "value") for each in sets if isinstance(each.get("url"), str)]
        links += [(link, "") for link in index.document.values() if isinstance(link, str)]
        below = {link.removeprefix(base): place for link, place in links if link.startswith(base)}
        found = [
            Choice(path, path, {"name": re.sub(r"\W+", "_", path, flags=re.ASCII).strip("_"), "record_path": place})
            for path, place in sorted(below.items())
            if re.fullmatch(r"[\w/.-]+", path)
        ]
    if not found:
        raise AccessError("This server does not list its tables. Type the path, as its API's reference gives it.")
    return Choices(found[:_MOST_CHOICES], whole=len(found) <= _MOST_CHOICES)


def record_paths(settings: HttpSettings) -> Choices:
    """The lists in the first answer for the last of the tables."""
    table = settings.tables[-1]
    if table.format == "csv":
        raise AccessError("A CSV answer is one table, so it needs no record path.")
    try:
        with Client(settings, hurried=True) as client:
            parents, _ = parents_of(client, settings, table, Reading(sample=1))
            if not parents:
                raise AccessError(f'Its parent "{table.parent}" has no record to ask with. Type the record path.')
            answer = client.get(address(client, table, parents[0]), ACCEPT[table.format])
            if answer.status != 200:
                raise client.refusal(answer)
        found = content_of(answer, table.model_copy(update={"record_path": ""})).record_paths()
    except FormatError as error:
        raise AccessError(str(error)) from None
    choices = [Choice(path or "The answer is itself the list", path) for path in found[:_MOST_CHOICES]]
    if table.format == "json" and "" not in found:
        choices.append(Choice("The answer is itself one record", TOP))
    return Choices(choices)

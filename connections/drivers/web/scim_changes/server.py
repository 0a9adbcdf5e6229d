"""Finding single users and groups, without ever taking a server's fault for "it is not there"."""

import json
import threading
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import uuid4

from connections.drivers.web.client import SIGN_IN_REFUSED, Client, shown, with_query
from connections.drivers.web.scim import listing
from connections.drivers.web.scim_changes.attributes import Attribute, EntryError, Resource, Schemas
from connections.drivers.web.scim_discovery import ACCEPT, ResourceType, published_types, schemas_of, usual_types
from connections.drivers.web.transport import PASSING_STATUSES, Answer
from connections.errors import AccessError
from connections.formats.placeholders import path_step
from connections.formats.records import FormatError
from connections.formats.scim import CORE, member, objects
from connections.formats.scim_paths import NAME_ATTRIBUTES, Key, Kind, comparison
from connections.settings.scim import ScimSettings

WITHOUT_MEMBERS = {"excludedAttributes": "members"}
_MEMBER_FILTERS = ("members[{}]", "members.{}")


@dataclass(frozen=True)
class Found:
    kind: Kind
    resource: Resource
    version: str = ""
    """Its ETag, if the server has them."""

    @property
    def id(self) -> str:
        return self.text("id")

    @property
    def name(self) -> str:
        return self.text(NAME_ATTRIBUTES[self.kind]) or self.id

    @property
    def key(self) -> Key:
        return Key(self.kind, "id", self.id)

    def text(self, attribute: str) -> str:
        value = member(self.resource, attribute)
        return "" if value is None else str(value)


class Server:
    """Threads may share it. A fault of one resource raises `EntryError`, and one of the server `AccessError`."""

    def __init__(self, client: Client, settings: ScimSettings) -> None:
        self.client, self._settings = client, settings
        types = published_types(client) or usual_types(client)
        self._types: dict[Kind, ResourceType] = {
            kind: each
            for kind in NAME_ATTRIBUTES
            for each in sorted(types, key=lambda each: each.name == kind)
            if kind.lower() == each.name.lower() or each.schema == CORE + kind
        }
        self._schemas: dict[Kind, Schemas] = {}
        self._lock = threading.Lock()
        self._filter_has_found_a_member = False

    def type_of(self, kind: Kind) -> ResourceType:
        if kind not in self._types:
            raise EntryError(f"The server has no {kind.lower()}s.")
        return self._types[kind]

    def attribute(self, kind: Kind, path: str) -> Attribute:
        with self._lock:
            if kind not in self._schemas:
                type = self.type_of(kind)
                found = schemas_of(self.client, [type.schema, *type.extensions])
                self._schemas[kind] = Schemas(kind, found[type.schema], {urn: found[urn] for urn in type.extensions})
        return self._schemas[kind].attribute(path)

    def url(self, kind: Kind, id: str) -> str:
        try:
            return f"{self.type_of(kind).url}/{path_step(id, 'The id')}"
        except FormatError as error:
            raise EntryError(str(error)) from None

    def find(self, key: Key) -> Found | None:
        """As a list gives it, which may leave attributes out. A group comes without its members."""
        if not key.value:
            raise EntryError(f"The record gives no {key.by} for the {key.kind.lower()}.")
        if key.by == "id":
            return self.read(key.kind, key.value)
        listed = self._search(key.kind, {"filter": comparison(key.by, key.value)})
        if any(folded(each.text(key.by)) != folded(key.value) for each in listed):
            raise AccessError(f"The server does not filter by {key.by}. Find its {key.kind.lower()}s by another key.")
        fitting = [each for each in listed if key.by != "externalId" or each.text(key.by) == key.value]
        if len(fitting) > 1:
            raise EntryError(f'Several {key.kind.lower()}s have the {key.by} "{key.value}". Find it by its id.')
        return fitting[0] if fitting else None

    def read(self, kind: Kind, id: str, attributes: Iterable[Attribute] = ()) -> Found | None:
        """The resource by itself, with its version, and with those of `attributes` that must be asked for."""
        attributes, query = list(attributes), WITHOUT_MEMBERS if kind == "Group" else {}
        if not all(each.is_given_unasked for each in attributes):
            names = [f"{each.path.schema}:{each.path.name}".lstrip(":") for each in attributes]
            query = {"attributes": ",".join([NAME_ATTRIBUTES[kind], "externalId", "meta", *names])}
        return self._read(kind, id, query)

    def own_id(self) -> str:
        """That of the user who is signed in, if the server tells."""
        answer = self.client.get(self.client.url("Me"), ACCEPT)
        return str(member(document_of(answer), "id") or "") if answer.status == 200 else ""

    def members(self, group_id: str) -> list[Resource]:
        """Some servers never list them, so an empty answer proves nothing."""
        for query in ({}, {"attributes": "members"}):
            group = self._read("Group", group_id, query)
            if group and (listed := objects(member(group.resource, "members"))):
                return listed
        return []

    def has_member(self, group: Found, user: Found, listed: frozenset[str] | None = None) -> bool:
        """Asks by a filter where it can, which spares reading a large group. `listed` are its members, if known."""
        if listed:
            return user.id in listed
        if self._member_filter:
            if self._ask_for_member(self._member_filter, group.id, user.id):
                self._filter_has_found_a_member = True
                return True
            if self._filter_has_found_a_member:
                return False
        if listed is None and (members := self.members(group.id)):
            return user.id in ids_of(members)
        return group.id in ids_of(objects(member(user.resource, "groups")))

    def groups(self, filter: str = "") -> list[Found]:
        """All that fit, without their members. A list that ends early or shifts raises `AccessError`."""
        url = with_query(self.type_of("Group").url, WITHOUT_MEMBERS | ({"filter": filter} if filter else {}))
        pages = listing(self.client, url, self._settings.page_size, self._settings.overlap).pages()
        return [Found("Group", each) for page in pages for each in page.content.records]

    def ids_of_groups_with(self, user: Found) -> frozenset[str]:
        """For a server that lists no members."""
        if self._member_filter:
            return frozenset(each.id for each in self.groups(self._member_filter.format(comparison("value", user.id))))
        whole = self.read("User", user.id) or user
        return ids_of(objects(member(whole.resource, "groups")))

    def words(self, answer: Answer) -> str:
        document = document_of(answer)
        said = [str(text) for name in ("scimType", "detail") if (text := member(document, name))]
        return f"{self.client.words(answer, ': '.join(said))}."

    @cached_property
    def _member_filter(self) -> str:
        """A spelling that the server takes, and by which it finds no group for a member that is made up."""
        for spelling in _MEMBER_FILTERS:
            answer = self._get_list("Group", {"filter": spelling.format(comparison("value", str(uuid4())))})
            if answer.status == 200 and str(member(document_of(answer), "totalResults")) == "0":
                return spelling
        return ""

    def _ask_for_member(self, spelling: str, group_id: str, user_id: str) -> bool:
        both = f"{comparison('id', group_id)} and {spelling.format(comparison('value', user_id))}"
        try:
            return [each.id for each in self._search("Group", {"filter": both})] == [group_id]
        except EntryError:
            self._filter_has_found_a_member = False
            return False

    def _read(self, kind: Kind, id: str, query: Mapping[str, str]) -> Found | None:
        answer = self.client.get(with_query(self.url(kind, id), query), ACCEPT)
        if answer.status in (404, 410):
            self._search(kind, {"count": "1"})  # A wrong address, or a gateway without its server, answers 404 too.
            return None
        resource = self._document(answer)
        version = answer.headers.get("ETag") or str(member(member(resource, "meta"), "version") or "")
        found = Found(kind, resource, version if version.isascii() and version.isprintable() else "")
        if found.id.lower() != id.lower():
            raise EntryError(f'For the id "{id[:100]}", the server gave something else than that {kind.lower()}.')
        return found

    def _search(self, kind: Kind, query: Mapping[str, str]) -> list[Found]:
        answer = self._get_list(kind, query)
        if answer.status in (404, 410):
            raise self.client.refusal(answer)
        document = self._document(answer)
        found = [Found(kind, each) for each in objects(member(document, "Resources"))]
        if not (all(each.id for each in found) if found else str(member(document, "totalResults")) == "0"):
            raise AccessError(f"{shown(answer.url)} gave no list of SCIM resources. Check the base URL.")
        return found

    def _get_list(self, kind: Kind, query: Mapping[str, str]) -> Answer:
        lighter = WITHOUT_MEMBERS if kind == "Group" else {}
        return self.client.get(with_query(self.type_of(kind).url, {**query, **lighter}), ACCEPT)

    def _document(self, answer: Answer) -> Resource:
        if answer.status in PASSING_STATUSES or answer.status in SIGN_IN_REFUSED:
            raise self.client.refusal(answer)
        if answer.status != 200:
            raise EntryError(f"The server did not let it be read. {self.words(answer)}")
        if not (document := document_of(answer)):
            raise AccessError(f"{shown(answer.url)} is no SCIM answer. Check the base URL and the sign-in.")
        return document


def document_of(answer: Answer) -> Resource:
    """Empty if the answer is no JSON object."""
    try:
        document: Any = json.loads(answer.body)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def ids_of(references: Iterable[Resource]) -> frozenset[str]:
    return frozenset(str(member(each, "value")) for each in references)


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()

"""Finding entries on a connection's servers: by DN, by GUID, or by an attribute's value."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from connections.drivers.directory import signed_in
from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.pipeline import Dialogue, together
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.drivers.ldap_writing.server import Entry, Server, Unreadable
from connections.formats.dn import is_within_normal, normal_dn
from connections.settings.ldap import LdapSettings

_GUID = re.compile(r"\{?[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}?")
_VALUES_IN_A_FILTER = 100


def is_guid(text: str) -> bool:
    return bool(_GUID.fullmatch(text))


class Reference(NamedTuple):
    text: str
    attribute: str = ""
    """The one that has `text` as a value. Without it, `text` is a GUID or a DN."""

    @property
    def is_dn(self) -> bool:
        return not self.attribute and not is_guid(self.text)

    def __str__(self) -> str:
        return f'{self.attribute} "{self.text}"' if self.attribute else self.text


@dataclass(frozen=True)
class NotFound:
    reason: str
    is_absent: bool = False
    """The servers say that there is none. Otherwise it is not known, or there are several."""


class Servers:
    """They are parts of one directory. An entry is changed on the first of those whose base DN is nearest above it."""

    def __init__(self, settings: LdapSettings) -> None:
        with ExitStack() as opening:
            directories = [opening.enter_context(signed_in(settings, address)) for address in settings.servers]
            self._connections = opening.pop_all()
        try:
            self.all = [Server(*each) for each in zip(directories, settings.servers, strict=True)]
        except BaseException:
            self.close()
            raise
        self._nearest_first = sorted(self.all, key=lambda server: -len(server.normal_base))

    def close(self) -> None:
        self._connections.close()

    def with_base_above(self, dn: str) -> Server | None:
        normal = comparable_dn(dn)
        return next((server for server in self._nearest_first if is_within_normal(normal, server.normal_base)), None)

    def holder_of(self, dn: str) -> Server:
        """The server to ask for an entry, also for one outside the base DNs."""
        if len(self.all) == 1:
            return self.all[0]
        above = (each for each in self._nearest_first if is_within_normal(comparable_dn(dn), comparable_dn(each.top)))
        return self.with_base_above(dn) or next(above, self.all[0])

    def read(self, dn: str, attributes: tuple[str, ...] = ()) -> Dialogue[Entry | None]:
        return self.holder_of(dn).read(dn, attributes)

    def locate(self, identity: str, last_dn: str, attributes: tuple[str, ...]) -> Dialogue[Entry | None]:
        """The entry with this `Entry.id`, wherever it is now, even if that is outside the base DNs."""
        entry = yield from self.read(last_dn, attributes)
        if (entry and entry.id == identity) or not is_guid(identity):
            return entry
        for server in self.all:
            for found in (yield from server.search(server.top, server.has_id(identity), attributes)):
                if self.holder_of(found.dn) is server:
                    return found
        return None

    def find(self, references: Iterable[Reference], attributes: tuple[str, ...]) -> dict[Reference, Entry | NotFound]:
        """Looks only below the base DNs."""
        wanted = list(dict.fromkeys(references))
        dns = [reference for reference in wanted if reference.is_dn]
        found = dict(zip(dns, together(self._find_dn(each.text, attributes) for each in dns), strict=True))
        by_attribute: dict[str, list[Reference]] = {}
        for reference in wanted:
            if reference not in found:
                by_attribute.setdefault(reference.attribute, []).append(reference)
        for similar in by_attribute.values():
            answers = [_matches(server, similar, attributes) for server in self.all]
            found |= {each: self._only(each, [answer[each] for answer in answers]) for each in similar}
        return found

    def _find_dn(self, dn: str, attributes: tuple[str, ...]) -> Dialogue[Entry | NotFound]:
        try:
            normal_dn(dn)
        except ValueError:
            return NotFound(f'"{dn[:200]}" is neither a DN nor a GUID. Correct it, or name the attribute that has it.')
        if not (server := self.with_base_above(dn)):
            return NotFound(f"{dn} is not below a base DN of the connection. Correct it, or have that server added.")
        try:
            return (yield from server.read(dn, attributes)) or NotFound(f"There is no entry {dn}.", is_absent=True)
        except Unreadable as error:
            return NotFound(str(error))

    def _only(self, reference: Reference, answers: Sequence[list[Entry] | Unreadable]) -> Entry | NotFound:
        entries: list[Entry] = []
        for answer in answers:
            if isinstance(answer, Unreadable):
                return NotFound(str(answer))
            entries += [entry for entry in answer if self.holder_of(entry.dn) is entry.server]
        if len(entries) > 1:
            first, second = sorted(entry.dn for entry in entries)[:2]
            return NotFound(f"Several entries have {reference}, such as {first} and {second}. Find it by its GUID.")
        what = reference if reference.attribute else f"the GUID {reference}"
        return entries[0] if entries else NotFound(f"No entry has {what}.", is_absent=True)


_Matches = dict[Reference, list[Entry] | Unreadable]


def _matches(server: Server, references: Sequence[Reference], attributes: tuple[str, ...]) -> _Matches:
    """For references that share their attribute."""
    name = references[0].attribute or server.id_attribute
    if not server.schema.knows(name):
        return dict.fromkeys(references, Unreadable(f"The directory has no attribute {name}. Check its spelling."))
    if not references[0].attribute and not together([_shows_guids(server)])[0]:
        # Every entry would seem to be gone.
        return dict.fromkeys(
            references, Unreadable(f"The login cannot read {name} on {server.host}. Grant it the right.")
        )
    parts = [references[at : at + _VALUES_IN_A_FILTER] for at in range(0, len(references), _VALUES_IN_A_FILTER)]
    matches: _Matches = {}
    for answer in together(_search_for(server, part, (*attributes, name)) for part in parts):
        matches |= answer
    unclear = [reference for reference in references if reference not in matches]
    for answer in together(_search_for(server, [reference], attributes) for reference in unclear):
        matches |= answer
    return matches


def _shows_guids(server: Server) -> Dialogue[bool]:
    try:
        base = yield from server.read(server.base)
    except Unreadable:
        return False
    return base is not None and is_guid(base.id)


def _search_for(server: Server, references: Sequence[Reference], attributes: tuple[str, ...]) -> Dialogue[_Matches]:
    """Gives nothing if it is not clear which entry was found for which reference."""
    name = references[0].attribute
    filters = [messages.equal(name, each.text.encode()) if name else server.has_id(each.text) for each in references]
    try:
        entries = yield from server.search(server.base, messages.any_of(filters), attributes)
    except Unreadable as error:
        return {references[0]: error} if len(references) == 1 else {}
    if len(references) == 1:
        return {references[0]: entries}
    keys = {each: server.schema.key(name, each.text) if name else each.text.strip("{}").lower() for each in references}
    by_key: dict[str, list[Entry]] = {key: [] for key in keys.values()}
    for entry in entries:
        own = {server.schema.key(name, value) for value in entry.get(name)} if name else {entry.id}
        if own.isdisjoint(by_key):
            return {}
        for key in own & by_key.keys():
            by_key[key].append(entry)
    return {reference: by_key[key] for reference, key in keys.items()}

"""The entries of a search, as the LDIF reader would give them."""

import json
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile

from collectorweb.declarations.wording import listed
from connections.drivers.directory import Attributes, signed_in
from connections.errors import AccessError
from connections.formats import directory, sparse
from connections.formats.dn import normal_dn
from connections.formats.records import MAX_COLUMNS, BadRecord, Rows
from connections.settings.ldap import LdapSearch, LdapServer, LdapSettings
from connections.tables import Reading


class SearchReader:
    """Reads all entries into a temporary file first, as their attributes are known only at the end."""

    unit = "entry"

    def __init__(self, settings: LdapSettings, search: LdapSearch, reading: Reading) -> None:
        self.columns = {"dn": False}
        self.notes: list[str] = []
        self.corrections: set[str] = set()
        self._spool = TemporaryFile("w+", encoding="ascii", dir=reading.spill)  # noqa: SIM115
        declared = {name.lower() for name in reading.declared}
        try:
            for dn, attributes in islice(_entries(settings, search, reading, self.notes), reading.sample):
                wanted = {name: data for name, data in attributes.items() if not directory.is_left_out(name, declared)}
                self.corrections |= directory.corrections_for(attributes.keys() - wanted.keys())
                values = {**_as_text(dn, wanted), "dn": dn}
                self.columns |= {name: True for name in values if name not in self.columns}
                if len(self.columns) > MAX_COLUMNS:
                    raise sparse.too_many_names()
                self._spool.write(json.dumps(values) + "\n")
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        self._spool.seek(0)
        records = (sparse.Record(number, json.loads(line), len(line)) for number, line in enumerate(self._spool, 1))
        return sparse.in_batches(self.columns, records)

    def close(self) -> None:
        self._spool.close()


def _entries(
    settings: LdapSettings, search: LdapSearch, reading: Reading, notes: list[str]
) -> Iterator[tuple[str, Attributes]]:
    # Servers that overlap give some entries twice.
    seen: set[str] = set()
    for server in settings.servers:
        with signed_in(settings, server) as source:
            for dn, attributes in source.entries(search, min(settings.page_size, reading.sample or settings.page_size)):
                if dn.lower() not in seen:
                    yield dn, attributes
                if len(settings.servers) > 1:
                    seen.add(dn.lower())
            if left_out := _left_out(source.references, server, settings):
                if settings.references == "fail":
                    raise AccessError(f"{left_out} Add each under `servers`, or set `references` to ignore.")
                notes.append(f"{server.host}: {left_out}")


def _left_out(references: dict[str, str], server: LdapServer, settings: LdapSettings) -> str:
    """Names the parts that a server leaves to others, but for those that the connection reads there."""
    read = {normal_dn(other.base_dn) for other in settings.servers if other is not server}
    missing = [url for dn, url in references.items() if _normal(dn) not in read]
    return f"It refers to other servers, whose entries were not read: {listed(missing, 10)}." if missing else ""


def _normal(dn: str) -> str:
    try:
        return normal_dn(dn)
    except ValueError:
        return dn


def _as_text(dn: str, attributes: Attributes) -> dict[str, list[str]]:
    texts = {
        name: [directory.value_as_text(name, value) for value in values if value] for name, values in attributes.items()
    }
    try:
        return {name: values for name, values in directory.merge_ranges(texts).items() if values}
    except directory.IncompleteRangeError as error:
        raise AccessError(f"{dn}: {error} It may have changed while it was read. Run again.") from None

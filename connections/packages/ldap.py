from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from collectorweb.declarations.wording import counted
from connections.choices import Choices
from connections.packages.base import Package, require_listed
from connections.settings.ldap import LdapSettings
from connections.tables import Reading, Table


class LdapPackage(LdapSettings, Package, title="LDAP"):
    """An LDAP directory or Active Directory, which lines read."""

    key: ClassVar = "ldap"
    icon: ClassVar = "diagram-3"
    fulfills: ClassVar = False
    picked: ClassVar = {"base_dn": "Pick a container"}

    def place(self) -> str:
        return ", ".join(server.host for server in self.servers)

    def reach(self) -> str:
        from connections.drivers.directory import signed_in

        for server in self.servers:
            with signed_in(self, server):
                pass
        return f"Signed in to {counted(len(self.servers), 'server')}, and found the base DN."

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        asked = [server for at, server in enumerate(data.get("servers", [])) if path[:2] == ("servers", at)]
        return data | {"servers": [server | {"base_dn": "dc=unknown"} for server in asked], "tables": []}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.ldap_containers import containers

        return containers(self)

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def check_readable(self, dataset: str) -> None:
        require_listed(dataset, self.datasets())

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.ldap_reading import SearchReader

        reader = SearchReader(self, next(table for table in self.tables if table.name == dataset), reading)
        return Table(reader, sparse=True, close=reader.close, notes=reader.notes)

from typing import ClassVar

from collectorweb.declarations.wording import counted
from connections.errors import AccessError
from connections.packages.base import Package
from connections.settings.ldap import LdapSettings
from connections.tables import Reading, Table


class LdapPackage(LdapSettings, Package, title="LDAP"):
    """An LDAP directory or Active Directory, which lines read."""

    key: ClassVar = "ldap"
    icon: ClassVar = "diagram-3"
    fulfills: ClassVar = False

    def place(self) -> str:
        return ", ".join(server.host for server in self.servers)

    def reach(self) -> str:
        from connections.drivers.directory import signed_in

        for server in self.servers:
            with signed_in(self, server):
                pass
        return f"Signed in to {counted(len(self.servers), 'server')}, and found the base DN."

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def check_readable(self, dataset: str) -> None:
        if dataset not in self.datasets():
            raise AccessError(f'"{dataset}" is not one of its tables. Correct the name, or ask an admin to list it.')

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.ldap_reading import SearchReader

        reader = SearchReader(self, next(table for table in self.tables if table.name == dataset), reading)
        return Table(reader, sparse=True, close=reader.close)

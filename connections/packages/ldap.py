from collections.abc import Sequence
from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from collectorweb.declarations.wording import counted
from connections.choices import Choices
from connections.errors import AccessError
from connections.formats.dn import normal_dn
from connections.fulfilment import Action, Fulfiller, Operation, Outcome, Reversal
from connections.packages.base import Package, require_listed
from connections.settings.approval import Approval
from connections.settings.ldap import LdapSettings
from connections.settings.ldap_bounds import LdapBounds
from connections.tables import Reading, Table


class LdapPackage(Approval, LdapBounds, Package, title="LDAP"):
    """An LDAP directory or Active Directory, which lines read, and plans change if an admin allows it."""

    key: ClassVar = "ldap"
    icon: ClassVar = "diagram-3"
    fulfills: ClassVar = False
    tabs: ClassVar = {"Changes": [], "Approval": []}
    picked: ClassVar = {"base_dn": "Pick a container", "allowed_subtrees": "Pick a container"}

    def place(self) -> str:
        return ", ".join(server.host for server in self.servers)

    def reach(self) -> str:
        from connections.drivers.directory import signed_in

        for server in self.servers:
            with signed_in(self, server):
                pass
        found = f"Signed in to {counted(len(self.servers), 'server')}, and found the base DN."
        if not self.allow_changes:
            return found
        from connections.drivers.ldap_writing.readiness import readiness

        return f"{found} {readiness(self)}"

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        reaching = {
            name: value for name, value in data.items() if name in LdapSettings.model_fields and name != "tables"
        }
        if path[0] != "servers":
            return reaching
        asked = [server for at, server in enumerate(data.get("servers", [])) if path[:2] == ("servers", at)]
        return reaching | {"servers": [server | {"base_dn": "dc=unknown"} for server in asked]}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.ldap_containers import containers

        return containers(self, below_bases=setting != "base_dn")

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def check_readable(self, dataset: str) -> None:
        require_listed(dataset, self.datasets())

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.ldap_reading import SearchReader

        reader = SearchReader(self, next(table for table in self.tables if table.name == dataset), reading)
        return Table(reader, sparse=True, close=reader.close, notes=reader.notes)

    def check_fulfillable(self, action: Action) -> None:
        if reason := self.why_forbidden(action):
            raise AccessError(reason)

    def system(self) -> str:
        return "; ".join(
            f"{server.host.lower()}{f':{server.port}' if server.port else ''} ({normal_dn(server.base_dn)})"
            for server in self.servers
        )

    def fulfiller(self) -> Fulfiller:
        from connections.drivers.ldap_writing.fulfiller import LdapFulfiller

        return LdapFulfiller(self)

    def reversal(self, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
        from connections.drivers.ldap_writing.reversal import reversal

        return reversal(self, done)

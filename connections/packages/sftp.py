from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from connections.choices import Choice, Choices
from connections.drivers.remote import RemoteStore
from connections.packages.base import Package
from connections.settings.files import SftpSettings, host_key_text


class SftpPackage(SftpSettings, Package, title="SFTP"):
    """A folder on an SFTP server, from which file sources read and to which file targets write."""

    key: ClassVar = "sftp"
    icon: ClassVar = "hdd-network"
    has_tables: ClassVar = False
    picked: ClassVar = {"host_key": "Show the server's keys"}

    def place(self) -> str:
        folder = self.path if self.path.startswith("/") else f"/~/{self.path}"
        return f"sftp://{self.login}@{self.host}{'' if self.port == 22 else f':{self.port}'}{folder}"

    def reach(self) -> str:
        return f"The server has the pinned host key, and took the login. {self.folder().report()}"

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        """A server shows its keys before any sign-in."""
        address = {name: data[name] for name in ("host", "port", "connect_timeout") if name in data}
        return address | {"host_key": host_key_text("", b""), "login": "unused", "password": "unused"}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.ssh import host_keys

        advice = "Ask whoever runs the server for its fingerprint, and pick the one that is the same."
        return Choices([Choice(key, key) for key in host_keys(self)], advice=advice)

    def folder(self) -> RemoteStore[Any]:
        from connections.drivers.sftp import SftpStore

        return SftpStore(self)

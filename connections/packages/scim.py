from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from connections.choices import Choices
from connections.packages.base import Package, require_listed
from connections.settings.scim import ScimSettings
from connections.tables import Reading, Table


class ScimPackage(ScimSettings, Package, title="SCIM"):
    """An application that speaks SCIM 2.0, whose users and groups lines read."""

    key: ClassVar = "scim"
    icon: ClassVar = "people"
    fulfills: ClassVar = False
    picked: ClassVar = {"resource": "Pick a resource type"}

    def place(self) -> str:
        return self.base_url

    def reach(self) -> str:
        from connections.drivers.web.scim import reach

        return reach(self)

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        return data | {"tables": []}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.web.scim import resource_choices

        return resource_choices(self)

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def check_readable(self, dataset: str) -> None:
        require_listed(dataset, self.datasets())

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.web.scim import read_table

        return read_table(self, next(table for table in self.tables if table.name == dataset), reading)

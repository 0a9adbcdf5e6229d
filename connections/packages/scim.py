from collections.abc import Sequence
from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from connections.choices import Choices
from connections.fulfilment import Fulfiller, Operation, Outcome, Reversal
from connections.packages.web import WebPackage
from connections.settings.scim import ScimSettings
from connections.settings.scim_bounds import ScimBounds
from connections.tables import Reading, Table


class ScimPackage(ScimBounds, ScimSettings, WebPackage, title="SCIM"):
    """An application that speaks SCIM 2.0, whose users and groups lines read and plans change."""

    key: ClassVar = "scim"
    icon: ClassVar = "people"
    picked: ClassVar = {"resource": "Pick a resource type"}

    def reach(self) -> str:
        from connections.drivers.web.scim import reach
        from connections.drivers.web.scim_changes.protection import warning_of_unknown_names

        return reach(self) + warning_of_unknown_names(self, bounds=self)

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        return data | {"tables": []}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.web.scim import resource_choices

        return resource_choices(self)

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.web.scim import read_table

        return read_table(self, next(table for table in self.tables if table.name == dataset), reading)

    def fulfiller(self) -> Fulfiller:
        from connections.drivers.web.scim_changes.applying import ScimFulfiller

        return ScimFulfiller(self, bounds=self)

    def reversal(self, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
        from connections.drivers.web.scim_changes.undoing import reversal

        return reversal(self, done)

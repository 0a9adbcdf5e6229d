from collections.abc import Sequence
from typing import Any, ClassVar

from collectorweb.declarations.base import Path
from connections.choices import Choices
from connections.fulfilment import Fulfiller, Operation, Outcome, Reversal
from connections.packages.web import WebPackage
from connections.settings.http import HttpSettings
from connections.settings.http_operations import HttpBounds
from connections.tables import Reading, Table


class HttpPackage(HttpBounds, HttpSettings, WebPackage, title="HTTP"):
    """A web API, whose lists of JSON, XML or CSV lines read as tables, and to which plans send requests."""

    key: ClassVar = "http"
    icon: ClassVar = "globe"
    picked: ClassVar = {"path": "Pick a path", "record_path": "Pick the records"}

    def reach(self) -> str:
        from connections.drivers.web.exploring import reach

        return reach(self)

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        """For a record path, the tables are the one that asks, after those that it depends on."""
        data = data | {"operations": []}
        tables = [table for table in data.get("tables", []) if isinstance(table, dict)]
        asking = next((table for at, table in enumerate(tables) if path == ("tables", at, "record_path")), None)
        if asking is None:
            return data | {"tables": []}
        request = {name: asking[name] for name in ("path", "parent", "query", "format", "encoding") if name in asking}
        needed = [request | {"name": asking.get("name") or "unnamed", "record_path": "/unknown"}]
        others = {table.get("name"): table for table in tables if table is not asking and table.get("name")}
        while parent := others.pop(needed[0].get("parent"), None):
            needed.insert(0, parent)
        return data | {"tables": needed}

    def choices(self, setting: str) -> Choices:
        from connections.drivers.web import exploring

        return exploring.record_paths(self) if setting == "record_path" and self.tables else exploring.paths(self)

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.web.reading import read_table

        return read_table(self, dataset, reading)

    def fulfiller(self) -> Fulfiller:
        from connections.drivers.web.http_changes import HttpFulfiller

        return HttpFulfiller(self, bounds=self)

    def reversal(self, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
        from connections.drivers.web.http_changes import reversal

        return reversal(self, done)

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pyarrow as pa

from connections.plugin_api import AccessError, BadRecord, Package, Reading, Rows, ServerPath, Table

_FIELDS = ("login", "password", "uid", "gid", "name", "home", "shell")


class PasswdPackage(Package, title="Unix accounts"):
    """A copy of a server's passwd file. Its one table is `accounts`."""

    path: ServerPath
    """The file, such as /exports/web1/passwd."""

    tabs: ClassVar = {"File": ["path"]}
    key: ClassVar = "passwd"
    icon: ClassVar = "terminal"
    fulfills: ClassVar = False

    def place(self) -> str:
        return self.path

    def reach(self) -> str:
        return f"Found {len(self._lines())} lines."

    def datasets(self) -> list[str]:
        return ["accounts"]

    def read(self, dataset: str, reading: Reading) -> Table:
        return Table(_PasswdReader(self._lines()))

    def _lines(self) -> list[str]:
        try:
            return Path(self.path).read_text("utf-8").splitlines()
        except UnicodeDecodeError:
            raise AccessError(f"{self.path} is not text in UTF-8. Check `path`.") from None


@dataclass
class _PasswdReader:
    lines: list[str]

    unit = "line"
    columns: ClassVar = {name: False for name in _FIELDS if name != "password"}

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        for number, line in enumerate(self.lines, 1):
            cells = line.split(":")
            if len(cells) == len(_FIELDS):
                record = dict(zip(_FIELDS, cells, strict=True))
                columns = {name: pa.array([record[name] or None], pa.string()) for name in self.columns}
                yield Rows(columns, pa.array([number]))
            elif line:
                yield BadRecord(number, f"It has {len(cells)} fields, and an account has {len(_FIELDS)}.")

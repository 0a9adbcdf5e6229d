from pathlib import Path
from typing import ClassVar, Literal

from connections.formats.json import JsonReader
from connections.formats.records import Opener, Reader
from lines.components.sources.file import EncodedFileSource
from lines.components.sources.nested import NestedSource


class JsonSource(NestedSource, EncodedFileSource, title="JSON file"):
    """Reads a record from each object of an array, or from each line of a JSON Lines file.

    Nested names are joined with `_`. Undeclared numbers arrive as text, digit for digit. The members of a list of
    objects become aligned lists, which a data filter compares as whole items.
    """

    type: Literal["json_source"]
    record_path: str = ""
    """The way to the array, such as `data.users`. The default is the top array or JSON Lines; `.` is a lone object."""

    tabs: ClassVar = {"File": [], "Records": ["record_path"]}
    icon: ClassVar = "filetype-json"
    unit: ClassVar = "record"

    def reader(self, opener: Opener) -> Reader:
        return self.reader_in_run(opener, None)

    def reader_in_run(self, opener: Opener, spill: Path | None) -> Reader:
        return JsonReader(
            opener,
            record_path=self.record_path,
            check_pages=self.check_pages,
            encoding=self.encoding or "utf-8",
            spill=spill,
        )

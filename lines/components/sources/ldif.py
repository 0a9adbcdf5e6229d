from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field, field_validator

from connections.formats.dn import normal_dn
from connections.formats.ldif import LdifReader
from connections.formats.records import Opener, Reader
from lines.components.sources.file import EncodedFileSource


class LdifSource(EncodedFileSource, title="LDIF file"):
    """Reads a record from each entry of a directory export.

    The entry's name is `dn`. Undeclared attributes are lists with names in lower case, and those that hold passwords
    are left out.
    """

    type: Literal["ldif_source"]
    base_dn: str = Field("", title="Base DN")
    """Read only this entry and those below it."""
    object_classes: list[str] = []
    """Read only the entries that have one of these classes, in any letter case."""

    tabs: ClassVar = {"File": [], "Entries": ["base_dn", "object_classes"]}
    icon: ClassVar = "diagram-2"
    sparse: ClassVar = True
    lists_by_default: ClassVar = True

    @field_validator("base_dn")
    @classmethod
    def _is_a_dn(cls, text: str) -> str:
        normal_dn(text)
        return text

    def reader(self, opener: Opener) -> Reader:
        return self.reader_in_run(opener, None)

    def reader_in_run(self, opener: Opener, spill: Path | None) -> Reader:
        return LdifReader(
            opener,
            encoding=self.encoding or "utf-8",
            base_dn=self.base_dn,
            object_classes=self.object_classes,
            declared=[item.column or item.name for item in self.attributes],
            spill=spill,
        )

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled
from connections.formats.fixed_width import FixedWidthReader
from connections.formats.records import Opener, Reader
from lines.components.sources.file import EncodedFileSource


class FixedColumn(Declaration, title="Column"):
    name: Annotated[str, Filled]
    """The column's name."""
    start: int = Field(ge=1)
    """The position of its first character, counted from 1."""
    width: int = Field(ge=1)
    """How many characters it takes."""


class FixedWidthSource(EncodedFileSource, title="Fixed-width file"):
    """Reads a record from each line of a text file whose columns are at fixed positions."""

    type: Literal["fixed_width_source"]
    columns: list[FixedColumn] = Field(min_length=1)
    """The columns. Text between them is ignored."""
    skip_lines: int = Field(0, ge=0)
    """Ignore this many lines at the top of the file, such as a header."""
    trim: bool = True
    """Remove the spaces around each value, and write accents in one way (NFC)."""

    tabs: ClassVar = {"File": [], "Format": ["columns", "skip_lines", "trim"]}
    icon: ClassVar = "layout-three-columns"

    def reader(self, opener: Opener) -> Reader:
        spans = [(column.name, column.start, column.width) for column in self.columns]
        encoding = self.encoding or "utf-8"
        return FixedWidthReader(
            opener, columns=spans, encoding=encoding, skip_lines=self.skip_lines, trim=self.trim, skip=self.skip
        )

from typing import ClassVar, Literal

from pydantic import Field

from connections.formats.csv import CsvReader
from connections.formats.records import Opener, Reader
from lines.components.sources.file import EncodedFileSource


class CsvSource(EncodedFileSource, title="CSV file"):
    """Reads a record from each row of a CSV file. Title rows above the declared columns are skipped.

    Rules, counts of rows and repeated headers are no records. A row of totals or units is a record like any other:
    leave it out with `query` or `skip`.
    """

    type: Literal["csv_source"]
    separator: str = ""
    """The character between cells. Without one, comma, semicolon, tab or bar is taken from the header."""
    quote: str = '"'
    """The character around cells that hold a separator or a line break. Empty if there is none."""
    skip_lines: int = Field(0, ge=0)
    """Ignore this many lines at the top of the file."""
    columns: list[str] = []
    """The names of the columns, for a file that has no header."""
    trim: bool = True
    """Remove the spaces around each value, and write accents in one way (NFC)."""

    tabs: ClassVar = {"File": [], "Format": ["separator", "quote", "skip_lines", "columns", "trim"]}
    icon: ClassVar = "filetype-csv"

    def reader(self, opener: Opener) -> Reader:
        return CsvReader(
            opener,
            encoding=self.encoding or "utf-8",
            separator="\t" if self.separator == r"\t" else self.separator,
            quote=self.quote,
            skip_lines=self.skip_lines,
            columns=self.columns,
            expected=self.expected_columns(),
            trim=self.trim,
            skip=self.skip,
        )

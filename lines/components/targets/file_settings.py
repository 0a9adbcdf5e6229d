"""The settings of a file target, which its writers read."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import AttributeName, ConnectionId, Filled, LineMacro, Macro
from connections.formats.ldif_changes import CHANGES
from lines.components.targets.columns import TargetColumn
from lines.engine.component import Target


class FileSettings(Target):
    path: Annotated[LineMacro, Filled]
    """The file's name in its folder. It ends with `.csv`, `.xlsx`, `.jsonl` or `.ldif`."""
    connection: ConnectionId = ""
    """The Folder, SFTP or S3 connection to write to. Without one, the file goes among the line's own files."""
    when_empty: Literal["nothing", "header", "remove"] = "nothing"
    """When a data filter does not run this path: leave any old file as it is, write only the header, or remove it.
    With `file_per`, the same goes for the file of a value that no record has any more."""
    file_per: AttributeName = Field("", title="One file per")
    """Write one file for each value of this attribute. The value takes the place of a `*` in the path."""
    most_files: Annotated[int, Field(ge=1, le=10_000)] = 200
    """With `file_per`: more values than this fail the run."""
    columns: list[TargetColumn] = []
    """The columns to write. The default is every attribute. In CSV and Excel, a list's values are joined with `|`."""
    separator: str = ","
    """The character between the cells of a CSV file."""
    encoding: str = "utf-8"
    """The encoding of a CSV or JSON Lines file. `utf-8-sig` adds the byte-order mark that Excel looks for."""
    escape_formulas: bool = True
    """In a CSV file, put `'` before text that a spreadsheet would run as a formula."""
    change: Macro = Field("", examples=list(CHANGES))
    """In an LDIF file, what each record does to its entry: `create` it, `set`, `add` or `remove` the columns' values,
    `move` it or `delete` it. A macro can choose for each record."""
    dn: Macro = ""
    """The entry's DN. In uid={dataset.uid},ou=people,dc=example,dc=com the record's value is escaped. The default is
    the attribute `dn`."""
    new_dn: Macro = ""
    """For a move: the DN that the entry gets."""

    tabs: ClassVar = {
        "File": ["path", "connection", "when_empty", "file_per", "most_files"],
        "Columns": ["columns"],
        "Format": ["separator", "encoding", "escape_formulas"],
        "LDIF": ["change", "dn", "new_dn"],
    }

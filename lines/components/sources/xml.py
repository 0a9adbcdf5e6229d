from pathlib import Path
from typing import ClassVar, Literal

from pydantic import field_validator

from connections.formats.records import Opener, Reader
from connections.formats.xml import XmlReader
from connections.formats.xml_path import check_record_path
from lines.components.sources.nested import NestedSource


class XmlSource(NestedSource, title="XML file"):
    """Reads a record from each element at a path.

    XML attributes are read like children, nested names are joined with `_`, and a child that any record repeats is a
    list in every record. The parts of such a child become aligned lists, which a data filter compares as whole items.
    """

    type: Literal["xml_source"]
    record_path: str = ""
    """The path of the records' elements, such as `/users/user`. The default is each child of the root."""
    encoding: str = ""
    """The encoding that the file was saved in, if the file does not say so itself."""

    tabs: ClassVar = {"File": ["encoding"], "Records": ["record_path"]}
    icon: ClassVar = "filetype-xml"

    @field_validator("record_path")
    @classmethod
    def _is_a_path(cls, path: str) -> str:
        check_record_path(path)
        return path

    def reader(self, opener: Opener) -> Reader:
        return self.reader_in_run(opener, None)

    def reader_in_run(self, opener: Opener, spill: Path | None) -> Reader:
        return XmlReader(opener, record_path=self.record_path, encoding=self.encoding, spill=spill)

"""The settings of a CSV connection."""

from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from collectorweb.declarations.base import Declaration
from connections.settings.fields import Encoding, ServerPath


class CsvSettings(Declaration):
    path: ServerPath
    """One file, a folder of .csv files, or a pattern such as /exports/hr_*.csv. It may name .gz or .zip files."""
    member: str = ""
    """The file to read in each .zip archive, if it has several."""
    separator: str = ""
    """One character, or \\t for a tab. If empty, it is taken from the header, and new files get commas."""
    encoding: Encoding = "utf-8"
    """Such as utf-8 or windows-1252. A file's byte-order mark overrules it."""
    skip_lines: Annotated[int, Field(ge=0, le=10_000)] = 0
    """How many lines stand above the header."""
    escape_formulas: bool = True
    """Written text that a spreadsheet would run as a formula gets a leading apostrophe."""

    tabs: ClassVar = {"Files": ["path", "member"], "Format": ["separator", "encoding", "skip_lines", "escape_formulas"]}

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str) -> str:
        if separator != "\\t" and (len(separator) > 1 or separator in ('"', "\r", "\n", "\0")):
            raise ValueError("Give one character other than a quote, or \\t for a tab.")
        return "\\t" if separator == "\t" else separator

    @field_validator("encoding")
    @classmethod
    def _empty_is_utf8(cls, encoding: str) -> str:
        return encoding or "utf-8"

    @property
    def mark(self) -> str:
        return self.separator.replace("\\t", "\t")

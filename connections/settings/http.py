"""The settings of an HTTP connection."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier
from collectorweb.declarations.wording import did_you_mean
from connections.formats.xml_path import check_record_path
from connections.settings.fields import Encoding, refuse_repeats
from connections.settings.web import PathBelowBase, WebSettings

PLACEHOLDER = re.compile(r'\{([^{}"]+)\}')
"""In a dependent table's path or query, a column of its parent."""

PageSize = Annotated[int, Field(ge=1, le=100_000)]


class LinkHeader(Declaration, title="Link header"):
    """Each answer's Link header names the next page, as Okta's and GitHub's do."""

    type: Literal["link_header"]


class NextLink(Declaration, title="Next link in the answer"):
    """Each answer holds the address of the next page, as Microsoft Graph's do."""

    type: Literal["next_link"]
    link: Annotated[str, Filled] = Field(examples=["@odata.nextLink", "next", "links.next"])
    """Its place in the answer."""


class Cursor(Declaration, title="Cursor"):
    """Each answer holds a token that asks for the next page."""

    type: Literal["cursor"]
    cursor: Annotated[str, Filled] = Field(examples=["nextPageToken", "meta.next_cursor", "header:X-Next-Cursor"])
    """Its place in the answer."""
    parameter: Annotated[str, Filled] = "cursor"
    """The query parameter that takes it."""
    more: str = Field("", examples=["has_more"])
    """The place that says whether a page follows, if the last page has a cursor too."""


class Offset(Declaration, title="Offset"):
    """Each request says how many records to pass over. Pages may be smaller than was asked for."""

    type: Literal["offset"]
    parameter: Annotated[str, Filled] = "offset"
    """The query parameter that takes the offset."""
    first: Annotated[int, Field(ge=0, le=1)] = 0
    """The offset of the first record: 0 or 1."""
    size_parameter: Annotated[str, Filled] = "limit"
    """The query parameter that takes the page size."""
    size: PageSize = 100
    """How many records to ask for at a time."""
    overlap: bool = True
    """Each page starts with the last record of the one before, which shows that the list has not shifted."""


class PageNumber(Declaration, title="Page number"):
    """Each request names a page, until one is empty or the total is reached."""

    type: Literal["page_number"]
    parameter: Annotated[str, Filled] = "page"
    """The query parameter that takes the number. Give a page size in the table's query."""
    first: Annotated[int, Field(ge=0, le=1)] = 1
    """The number of the first page: 0 or 1."""


Paging = Annotated[LinkHeader | NextLink | Cursor | Offset | PageNumber, Field(discriminator="type")]


class HttpTable(Declaration, title="Table"):
    """A list that lines read under one name."""

    name: Identifier
    """Lines know it as the connection's identifier, an underscore and this name."""
    path: PathBelowBase
    """Below the base URL, such as users. With a parent, groups/{id}/members takes each parent's column id."""
    parent: str = ""
    """Another table's name. This one is then read once for each of that one's records."""
    query: dict[str, str] = {}
    """Query parameters, such as a filter or a page size. They are not kept secret."""
    format: Literal["json", "xml", "csv"] = "json"
    """What the answers are written in."""
    record_path: str = Field("", validate_default=True)
    """Where the records are: data.users in JSON, or /users/user in XML. Empty is a top array, and . a lone object."""
    paging: Paging | None = None
    """If there is none, one answer holds the whole list."""
    total: str = Field("", examples=["@odata.count", "meta.total", "header:X-Total-Count"])
    """The place in the answer that counts all the records. The run fails if fewer arrive."""
    key: str = Field("", examples=["id"])
    """A record's own ID. The run fails if one arrives twice, since another may then have been passed over."""
    when_absent: Literal["fail", "empty"] = "fail"
    """What status 404, or a first answer without the list, means. With empty, a wrong path gives no records."""
    check_pages: bool = True
    """The run fails if a next link or a total that these settings do not name shows that records are missing."""
    encoding: Encoding = ""
    """Such as windows-1252. If empty, the one that the answer states, or else UTF-8."""

    @field_validator("record_path")
    @classmethod
    def _fits_format(cls, path: str, known: ValidationInfo) -> str:
        if known.data.get("format") == "xml":
            check_record_path(path)
            if not re.match(r"/[^/*]", path):
                # Otherwise an error document would pass for a list.
                raise ValueError("For XML, give the path from the root's name on, such as /users/user.")
        return path

    @model_validator(mode="after")
    def _names_parent(self) -> Self:
        if self.parent and not self.parent_columns():
            raise ValueError("With a parent, the path or query needs one of its columns in braces, such as {id}.")
        if not self.parent and PLACEHOLDER.search(self.path):
            raise ValueError("The path has a column in braces. Under `parent`, name the table that it comes from.")
        return self

    def parent_columns(self) -> list[str]:
        texts = [self.path, *self.query.values()] if self.parent else []
        return list(dict.fromkeys(name for text in texts for name in PLACEHOLDER.findall(text)))


class HttpSettings(WebSettings):
    tables: list[HttpTable] = []
    """Editors choose among these, and can ask for no other address."""

    tabs: ClassVar = {"Tables": ["tables"]}

    @field_validator("tables")
    @classmethod
    def _fit_together(cls, tables: list[HttpTable]) -> list[HttpTable]:
        refuse_repeats(table.name for table in tables)
        parents = {table.name: table.parent for table in tables}
        for name in parents:
            line = [name]
            while parent := parents[line[-1]]:
                if parent not in parents:
                    hint = did_you_mean(parent, parents)
                    raise ValueError(f'The parent of "{line[-1]}" is "{parent}", which is no table here.{hint}')
                if parent in line:
                    raise ValueError(f'"{parent}" depends on itself. Give it another parent, or none.')
                line.append(parent)
        return tables

    def table(self, name: str) -> HttpTable:
        return next(table for table in self.tables if table.name == name)

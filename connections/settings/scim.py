"""The settings of a SCIM connection."""

from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier
from connections.settings.fields import refuse_repeats
from connections.settings.web import WebSettings


class ScimTable(Declaration, title="Table"):
    """The resources that lines read under one name."""

    name: Identifier
    """Lines know it as the connection's identifier, an underscore and this name."""
    resource: Annotated[str, Filled] = Field(title="Resource type")
    """As the server names it, such as User or Group."""
    filter: str = ""
    """A SCIM filter, such as userType eq "Employee". If empty, all are read."""
    attributes: list[str] = []
    """The attributes to ask for, such as name.familyName. If empty, those that the server gives by default."""
    read_each: bool = False
    """Each resource is also fetched by itself, for a server whose lists leave out members or other attributes."""


class ScimSettings(WebSettings):
    tables: list[ScimTable] = [ScimTable(name="users", resource="User"), ScimTable(name="groups", resource="Group")]
    """Their columns come from the server's own schemas."""
    page_size: Annotated[int, Field(ge=1, le=10_000)] = 200
    """How many resources to ask for at a time. The server may give fewer."""
    overlap: bool = True
    """Each page starts with the last resource of the one before, which shows that the list has not shifted."""

    tabs: ClassVar = {"Tables": ["tables"], "Limits": ["page_size", "overlap"]}

    @field_validator("tables")
    @classmethod
    def _names_differ(cls, tables: list[ScimTable]) -> list[ScimTable]:
        refuse_repeats(table.name for table in tables)
        return tables

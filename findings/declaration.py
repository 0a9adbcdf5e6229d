"""The settings of a check. Its YAML, its form and its schema in the API all follow from this."""

import math
from datetime import date
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, LineId, LongText, ViewQuery

_Short = StringConstraints(max_length=200)
_Long = StringConstraints(max_length=2_000)

Worse = Literal["different", "higher", "lower", "more", "never"]

SQL_TYPES = {"text": "VARCHAR", "number": "DOUBLE", "boolean": "BOOLEAN", "date": "DATE", "list": "VARCHAR[]"}
TUNABLE = ("severity", "days_to_fix", "owner", "owner_user", "fix_line", "days_back", "stale_after_days", "parameters")
"""What may be changed in a built-in check. Of a parameter, that is its value."""


class Parameter(Declaration):
    """A value that the query reads as `param.NAME`. It is bound, and never pasted into the SQL."""

    name: Annotated[str, _Short, Filled]
    """Lower-case letters, digits and `_`."""
    type: Literal["text", "number", "boolean", "date", "list"] = "text"
    """A list is texts between commas. A date is written like 2024-03-31."""
    value: Annotated[str, StringConstraints(max_length=10_000)] = ""
    """What the query gets."""
    about: Annotated[str, _Long] = ""
    """What it means, for whoever tunes it."""


class CheckDefinition(Declaration, title="Check"):
    """One query on the ledger's views, of which each row is a finding."""

    format: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)] = 1
    """The version of this format."""
    id: Identifier
    """Names the check in addresses, commands and the view `findings`."""
    name: Annotated[str, _Short, Filled] = Field(alias="title", title="Title")  # `title` is a method of the base.
    """What it finds, such as "Accounts with no owner"."""
    why: Annotated[LongText, _Long] = ""
    """Why it matters."""
    what_to_do: Annotated[LongText, _Long] = ""
    """How a finding is put right."""
    severity: Literal["low", "medium", "high", "critical"] = "medium"
    """That of each finding, unless its row has a column `severity`."""
    days_to_fix: int = Field(30, ge=0, le=3650)
    """A finding is due this many days after it opens."""
    owner: Literal["user", "manager", "application_owner"] = "user"
    """Who owns a finding: `owner_user`, the person's manager, or the application's owner in the ledger."""
    owner_user: Annotated[str, _Short] = ""
    """The name of the user who owns the findings, or those for which the ledger has nobody."""
    fix_line: Annotated[LineId, _Short] = ""
    """The line to which the button Fix hands findings."""
    shown_to_teams: bool = False
    """Each row tells only of the silos in its `silo`, `identity_silo` and `access`, so whoever sees those may see it.
    Otherwise only those who see every silo get the findings."""
    about: Literal["account", "identity", "group", "permission", "application", "organisation", "other"] = "account"
    """The kind of record that the columns `silo` and `id` name."""
    key: list[str] = Field(["silo", "id"], min_length=1, max_length=20)
    """The columns that identify a finding from one night to the next."""
    sentence: Annotated[str, _Long] = ""
    """What is wrong, with columns in braces: `{login} has no owner.` The default is the title and the key."""
    together: Annotated[str, _Long] = ""
    """What a list says after the number of findings for which this comes out alike: `accounts in {silo} are unused.`"""
    needs: list[str] = Field([], max_length=20)
    """Columns, such as `accounts.last_login`, that need a value in some record. Until then it is not checked."""
    can_do_without: list[str] = Field([], max_length=20)
    """Views that may be empty for want of a load, such as one that only gives names. Any other must be loaded."""
    worse_when: dict[str, Worse] = Field({}, max_length=100)
    """For a column, the change that ends a waiver: `higher`, `lower`, `more` (a list gains an item) or `never`.
    For a column that is not named here, any change does."""
    parameters: list[Parameter] = Field([], max_length=50)
    """Values that can be tuned without touching the query."""
    days_back: int = Field(30, ge=1, le=3650)
    """The views whose names start with `earlier_` show the ledger this many days ago."""
    stale_after_days: int | None = Field(None, ge=0, le=3650)
    """With an older load the check closes nothing. The default is the server's `COLLECTOR_STALE_DAYS`."""
    sql: Annotated[ViewQuery, Filled]
    """One SELECT on the ledger's views. Its columns `silo` and `id` name the record, and `identity_silo` and
    `identity` the person. It may also give `path`, `access` and `severity`."""

    tabs: ClassVar = {
        "Check": ["id", "name", "why", "what_to_do", "severity"],
        "Query": ["sql", "about", "key", "parameters", "needs", "can_do_without", "days_back", "stale_after_days"],
        "Findings": [
            "sentence",
            "together",
            "days_to_fix",
            "owner",
            "owner_user",
            "fix_line",
            "worse_when",
            "shown_to_teams",
        ],
    }

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("format",)


def value_of(parameter: Parameter) -> object:
    """As the query gets it. Raises `ValueError` if it is not of its type."""
    text = parameter.value.strip()
    if parameter.type == "list":
        return [item.strip() for item in text.split(",") if item.strip()]
    if parameter.type == "date":
        return date.fromisoformat(text)
    if parameter.type == "number" and math.isfinite(float(text)):
        return float(text)
    if parameter.type == "boolean" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if parameter.type == "text":
        return parameter.value
    raise ValueError(text)

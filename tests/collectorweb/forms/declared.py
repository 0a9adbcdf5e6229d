"""Made-up declarations with every kind of field."""

from enum import Enum
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations import fields
from collectorweb.declarations.base import Declaration


class Match(Enum):
    EXACT = "exact"
    IGNORE_CASE = "ignore_case"


class Rule(Declaration):
    pattern: fields.Regex
    """The first group is kept."""
    match: Match = Match.EXACT


class Add(Declaration, title="Add an attribute"):
    """Gives every record a new attribute."""

    action: Literal["add"]
    attribute: fields.NewAttributeName
    """The name of the new attribute."""
    value: fields.Macro = ""
    """Text, in which `{dataset.<name>}` is replaced."""
    origin: str = ""

    @classmethod
    def untabbed(cls):
        return ("origin",)


class Copy(Declaration, title="Copy"):
    """Copies the values that pass the rules."""

    action: Literal["copy"]
    source: fields.AttributeName = Field(alias="from")
    in_sync: list[fields.ListAttributeName] = []
    rules: list[Rule] = []
    overwrite: bool = True


Action = Annotated[Add | Copy, Field(discriminator="action")]


class Window(Declaration):
    start: fields.AttributeName
    days: int = 0


class Update(Declaration):
    type: Literal["update"]
    id: fields.Identifier
    """Names the component."""
    separator: str = ","
    limit: int | None = 100
    """At most this many records."""
    ratio: float = Field(0.5, title="Share of records")
    strict: bool = False
    """Stops at the first fault."""
    trim: bool | None = None
    ending: Literal["", "\n", "\r\n"] = "\n"
    connection: fields.ConnectionId = ""
    actions: list[Action] = []
    """Applied in order."""
    keys: list[fields.AttributeName] = ["id"]
    widths: list[int] | None = None
    variables: dict[str, fields.Macro] = {}
    window: Window | None = None
    """Keeps the records that are in force."""
    fallback: Action | None = None
    condition: fields.Expression = ""
    format: fields.DateFormat | None = None
    script: fields.Script = ""
    position: dict[str, int] | None = None

    tabs: ClassVar = {
        "General": ["id", "separator", "limit", "ratio", "strict", "trim", "ending", "connection"],
        "Actions": ["actions"],
        "Keys": ["keys", "widths", "variables", "window", "fallback"],
        "Code": ["condition", "format", "script"],
    }

    @classmethod
    def untabbed(cls):
        return ("type", "position")


class Server(Declaration):
    host: str
    password: fields.Secret = ""


class Directory(Declaration):
    port: int = 389
    password: fields.Secret = ""
    servers: list[Server] = []
    headers: dict[str, fields.Secret] = {}


class Period(Declaration):
    window: Window
    agreed: bool
    names: list[str]


UPDATE = {
    "type": "update",
    "id": "tidy",
    "separator": "\t",
    "actions": [
        {"action": "add", "attribute": "mail", "value": "{dataset.login}@example.org", "origin": "import"},
        {"action": "copy", "from": "groups", "in_sync": ["roles"], "rules": [{"pattern": "^CN=(.*?),"}]},
    ],
    "variables": {"site": "Paris"},
    "position": {"x": 1},
}

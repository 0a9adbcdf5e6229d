"""The kinds of text setting. Numbers, flags, choices, lists and sub-items are told by their Python types."""

from enum import Enum
from typing import Annotated

from pydantic import StringConstraints

MAX_CODE_CHARACTERS = 10_000
MAX_SCRIPT_CHARACTERS = 1_000_000


class Kind(Enum):
    """What a text setting holds. The value is the word that the reference pages use."""

    TEXT = "text"
    LONG_TEXT = "long text"
    IDENTIFIER = "identifier"
    ATTRIBUTE = "attribute"
    LIST_ATTRIBUTE = "multivalued attribute"
    NEW_ATTRIBUTE = "attribute name"
    MACRO = "macro"
    LINE_MACRO = "macro without dataset"
    EXPRESSION = "expression"
    REGEX = "regular expression"
    DATE_FORMAT = "date pattern"
    FUNCTION = "script function"
    HOOK = "script function without dataset"
    SCRIPT = "script"
    QUERY = "SQL"
    VIEW_QUERY = "SQL on views"
    """It reads other tables than `dataset`, so its component checks it."""
    COMPONENT = "component"
    LINE = "line"
    CONNECTION = "connection"
    DESTINATION = "notification destination"
    SECRET = "secret"


SEVERAL_LINES = object()
Filled = StringConstraints(min_length=1)
_Code = StringConstraints(max_length=MAX_CODE_CHARACTERS)
IDENTIFIER_PATTERN = r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$"

LongText = Annotated[str, Kind.LONG_TEXT]
Identifier = Annotated[str, StringConstraints(pattern=IDENTIFIER_PATTERN), Kind.IDENTIFIER]
AttributeName = Annotated[str, Kind.ATTRIBUTE]
ListAttributeName = Annotated[str, Kind.LIST_ATTRIBUTE]
NewAttributeName = Annotated[str, Kind.NEW_ATTRIBUTE]
Macro = Annotated[str, _Code, Kind.MACRO]
LineMacro = Annotated[str, _Code, Kind.LINE_MACRO]
Expression = Annotated[str, _Code, Kind.EXPRESSION]
Regex = Annotated[str, _Code, Kind.REGEX]
DateFormat = Annotated[str, Kind.DATE_FORMAT]
FunctionName = Annotated[str, Kind.FUNCTION]
HookName = Annotated[str, Kind.HOOK]
Script = Annotated[str, StringConstraints(max_length=MAX_SCRIPT_CHARACTERS), Kind.SCRIPT]
Query = Annotated[str, StringConstraints(max_length=MAX_SCRIPT_CHARACTERS), Kind.QUERY]
ViewQuery = Annotated[str, Kind.VIEW_QUERY]
ComponentId = Annotated[str, Kind.COMPONENT]
LineId = Annotated[str, Kind.LINE]
ConnectionId = Annotated[str, Kind.CONNECTION]
DestinationName = Annotated[str, Kind.DESTINATION]
Secret = Annotated[str, Kind.SECRET]
LongSecret = Annotated[str, SEVERAL_LINES, Kind.SECRET]
"""Such as a private key, whose line ends a password box would drop."""


def environment_variable(secret: str) -> str | None:
    """The variable that a secret of the form `env:NAME` stands for. Such a value may be shown."""
    name = secret.removeprefix("env:")
    return name if name != secret and name.isascii() and name.isidentifier() else None

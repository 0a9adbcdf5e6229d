"""What a starter asks for and needs: the content of its NAME.about.yaml."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator

from connections.fulfilment import Action


class Onward(NamedTuple):
    """Where New line leads, and what to do next from there."""

    address: str
    next_step: str
    next_address: str


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class NeededConnection(_Part):
    identifier: str
    """The one that the line file names, which is also proposed for a new connection."""
    package: str
    writes: bool = False
    """The line changes the system, so the connection must allow that."""
    applies: list[Action] = []
    """The kinds of operation in the line's plans, which the connection's bounds must allow."""
    tables: list[dict[str, Any]] = []
    """As the package's setting `tables` has them."""
    settings: dict[str, Any] = {}
    """Other settings with which a new connection starts."""


class Meaning(_Part):
    """One of the two things that a word in a status column can say."""

    label: str
    variable: str
    """The line's variable that lists the words, with semicolons between them."""
    headings: list[str] = []
    """Headings under which a yes has this meaning, and so a no the other."""


class WantedColumn(_Part):
    """An attribute of the starting source, for which a person points at a column of their file."""

    attribute: str
    label: str
    help: str = ""
    kind: Literal["text", "key", "reference", "date", "status", "list"] = "text"
    """A key is required. A reference holds the keys of other rows."""
    headings: list[str] = []
    """What files call it, the likeliest first. Letter case, accents, spaces and punctuation do not count."""
    meanings: list[Meaning] = []
    """For a status."""
    components: list[str] = []
    """Those that are left out of the line if the file has no such column."""


class Caution(_Part):
    """What a person must confirm if they choose none of some columns."""

    unless: list[str]
    """The columns' attributes."""
    question: str
    confirmation: str


class NeededFile(_Part):
    label: str
    variable: str = "input"
    """The line's variable that holds the file's name."""
    columns: list[WantedColumn] = []
    """If there are none, the line knows the file's layout already."""
    caution: Caution | None = None


class AskedVariable(_Part):
    name: str
    label: str
    help: str = ""
    choices: str = ""
    """The dotted path of a function that lists the values. Without one, any text will do."""
    when_none: str = "There is nothing to choose from yet."


class About(_Part):
    title: str
    summary: str
    icon: str = "diagram-2"
    order: int = 100
    section: str = "Fill the ledger"
    line_name: str = ""
    """The name that is proposed for the line, if that is not the title."""
    name_variable: str = ""
    """A variable of the line that receives the line's name."""
    advice: str = ""
    """Paragraphs of plain text. An indented one is shown as code."""
    leads_to: str = ""
    """A function, by its dotted path, that takes a first run which succeeded, and gives an address or an `Onward`."""
    connection: NeededConnection | None = None
    file: NeededFile | None = None
    variables: list[AskedVariable] = []

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if bool(self.connection) == bool(self.file):
            raise ValueError("A starter asks for either a connection or a file.")
        return self

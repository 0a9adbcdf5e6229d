"""A case as its document describes it."""

import json
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationInfo, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, LongText
from lines.engine.schema import Type

MAX_CASES = 100
MAX_NIGHTS = 20
MAX_RECORDS = 1_000
MAX_CASE_CHARACTERS = 1_000_000
UNFINISHED = "unfinished"
"""The context in which a case is valid although it expects nothing yet."""


def _text_values(record: object) -> object:
    """YAML gives every value as text, and JSON also numbers, flags and null."""
    if not isinstance(record, dict):
        return record
    return {
        name: [_text(name, item) for item in value] if isinstance(value, list) else _text(name, value)
        for name, value in record.items()
    }


def _text(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f'"{name}" must be text, or a list of texts. Text that starts with {{ or [ needs quotes.')
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


_Plain = str | float | bool | None
Record = Annotated[
    dict[str, str | list[str]], BeforeValidator(_text_values, json_schema_input_type=dict[str, _Plain | list[_Plain]])
]
Records = Annotated[list[Record], Field(max_length=MAX_RECORDS)]


class GivenAttribute(Declaration, title="Attribute"):
    name: Annotated[str, Filled]
    """The attribute's name in the records."""
    type: Type = Type.STRING
    """A Date is written in ISO 8601, and a Number with a point."""
    multivalued: bool = False
    """It is a list, also where no record shows that."""
    aligned: str = ""
    """Lists whose items stand side by side share this tag."""


class Given(Declaration, title="Input"):
    """What one source gets: `text`, `rows` or `records`."""

    text: str | None = None
    """The content of the file that the source reads."""
    rows: Records | None = None
    """What the file or the system gives. The source's own attributes, query and sort apply to them."""
    records: Records | None = None
    """What leaves the source. None of its settings apply."""
    columns: list[str] = []
    """The header of `rows` that are none."""
    attributes: list[GivenAttribute] = []
    """The types of `records`, or of `rows` from the ledger. The other attributes are Strings."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(form is not None for form in (self.text, self.rows, self.records)) != 1:
            raise ValueError("Give one of text, rows and records. For an empty input, write records: [].")
        return self


class ExpectedEvent(Declaration, title="Event"):
    name: Annotated[str, Filled]
    """The event's name."""
    component: str = ""
    """The component that raises it."""
    message: str = ""
    """Words that its message contains."""
    record: Record = {}
    """Attributes of its record."""


class ExpectedChanges(Declaration, title="Changes"):
    """All that a comparison finds. Of a kind that is left out, it must find none."""

    new: Records = []
    """The new records."""
    changed: Records = []
    """The changed records, with their new values."""
    deleted: Records = []
    """The deleted records."""


class Expected(Declaration, title="Expected"):
    """A list has every record, in any order. A record has only the attributes that matter, and "" means none."""

    outputs: dict[str, Records] = {}
    """By component: the records that reach a target, or that leave any other."""
    events: list[ExpectedEvent] | None = Field(None, max_length=MAX_RECORDS)
    """Every event that is logged."""
    changes: dict[str, ExpectedChanges] = {}
    """By data filter or ledger target."""
    held: bool = False
    """The run is held, so the next night has the same base."""
    error: str = ""
    """The run fails, with these words in its message."""

    @property
    def has_results(self) -> bool:
        return bool(self.outputs or self.changes or self.held or self.events is not None)

    @model_validator(mode="after")
    def _fails_or_has_results(self) -> Self:
        if self.error and self.has_results:
            raise ValueError("A run that fails has no results. Expect an error, or results.")
        return self


class Night(Declaration, title="Night"):
    """One run. It is compared with what the nights before it committed."""

    as_of: str = ""
    """The run's now, such as 2024-04-03 or 2024-04-03T22:00. The default is a day after the night before, and
    2024-01-01 for the first."""
    inputs: dict[str, Given] = {}
    """By source, with `call/source` for one in a called line. A source keeps its input of the night before."""
    expect: Expected = Expected()
    """What must come of it. A run that fails or is held always fails the case, unless that is expected."""

    @field_validator("as_of")
    @classmethod
    def _a_moment(cls, text: str) -> str:
        try:
            if not text or 1900 < datetime.fromisoformat(text).year < 3000:
                return text
        except ValueError:
            pass
        raise ValueError("Write a date such as 2024-04-03, or 2024-04-03T22:00.")


class Case(Declaration, title="Case"):
    """Small inputs for a line, and what is expected of them."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    """What it shows. No two cases of a line have the same."""
    description: LongText = ""
    """Why it matters."""
    off: bool = False
    """It is not run."""
    variables: dict[str, str] = {}
    """Values for the line's variables. The others have the line's own, and not this server's."""
    nights: list[Night] = Field(min_length=1, max_length=MAX_NIGHTS)
    """The runs, in their order."""

    @field_validator("nights")
    @classmethod
    def _expects_something(cls, nights: list[Night], info: ValidationInfo) -> list[Night]:
        if info.context != UNFINISHED and not any(night.expect.has_results or night.expect.error for night in nights):
            raise ValueError("No night expects anything. Add outputs, events or changes under expect.")
        return nights


def _known_format(value: Any) -> int:
    if str(value) != "1":
        raise ValueError("This version of Collectorweb reads format 1. Upgrade it, or correct the format.")
    return 1


class CaseFile(Declaration, title="Cases"):
    """The cases of one line."""

    format: Annotated[Literal[1], BeforeValidator(_known_format)]
    """The version of this format."""
    line: Identifier
    """The id of the line."""
    cases: list[Case] = Field(max_length=MAX_CASES)
    """Each runs by itself, with no base at its start."""

    @field_validator("cases")
    @classmethod
    def _distinct_names(cls, cases: list[Case]) -> list[Case]:
        names = [case.name for case in cases]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f'Two cases are named "{repeated}". Give each its own name.')
        return cases

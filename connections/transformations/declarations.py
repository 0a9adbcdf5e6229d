"""The three transformations and their settings."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled
from connections.formats.dotnet_dates import DotNetPattern

Operator = Literal["Equals", "NotEquals", "Contains", "NotContains", "StartsWith", "EndsWith", "Regex"]
Year = Annotated[int, Field(ge=1, le=9999)]


class Base(Declaration):
    type: str
    table: str = ""
    """The table's whole name, such as Directory_UserRecord. If empty, it applies to every table."""

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("type",)


class WhereValue(Base, title="Keep matching rows"):
    """Keeps the rows in which a column matches a value, and drops the others."""

    type: Literal["WhereValue"]
    column: Annotated[str, Filled]
    """The column to test, in its exact letter case."""
    operator: Operator = "Equals"
    """A list matches if any of its values does, and under NotEquals or NotContains if none does."""
    value: str = ""
    """Letter case counts. A regular expression matches anywhere unless it has ^ or $."""

    @field_validator("operator", mode="before")
    @classmethod
    def _misspelling(cls, operator: object) -> object:
        return "NotContains" if operator == "CotContains" else operator

    @model_validator(mode="after")
    def _pattern_compiles(self) -> Self:
        if self.operator == "Regex":
            try:
                self.regex()
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"The value is not a regular expression: {error}.") from None
        return self

    def regex(self) -> re.Pattern[str]:
        # .NET names a group with (?<name>.
        return re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", self.value))

    def inputs(self) -> list[str]:
        return [self.column]

    def sentence(self) -> str:
        verb = {
            "Equals": "is",
            "NotEquals": "is not",
            "Contains": "contains",
            "NotContains": "does not contain",
            "StartsWith": "starts with",
            "EndsWith": "ends with",
            "Regex": "matches",
        }[self.operator]
        return f'Keep rows where {self.column} {verb} "{self.value}"'


class TransformDate(Base, title="Shift a date"):
    """Adds days to the dates of a column. Writing through the connection takes them off again."""

    type: Literal["TransformDate"]
    column: Annotated[str, Filled]
    """The column that gets the result. It may be a new one."""
    input_column: str = ""
    """The column to read, if it is another."""
    added_days: Annotated[float, Field(ge=-3_650_000, le=3_650_000)] = 0
    """It may be negative or a fraction: -0.5 takes 12 hours off."""
    min_year: Year | None = None
    """Dates before this year stay as they are."""
    max_year: Year | None = None
    """Dates after this year stay as they are."""
    date_pattern: str = ""
    """In .NET's letters, such as dd/MM/yyyy HH:mm. Dates are written so, and read so or as ISO 8601."""

    @field_validator("date_pattern")
    @classmethod
    def _is_pattern(cls, pattern: str) -> str:
        if pattern:
            DotNetPattern(pattern)
        return pattern

    @model_validator(mode="after")
    def _years_in_order(self) -> Self:
        if (self.min_year or 1) > (self.max_year or 9999):
            raise ValueError("The first year is after the last, so no date would change.")
        return self

    def inputs(self) -> list[str]:
        return [self.input_column or self.column]

    def sentence(self) -> str:
        days = f"{abs(self.added_days):g} {'day' if abs(self.added_days) == 1 else 'days'}"
        text = f"Set {self.column} to {self.inputs()[0]} {'minus' if self.added_days < 0 else 'plus'} {days}"
        if self.min_year or self.max_year:
            text += f", in the years {self.min_year or 1} to {self.max_year or 9999}"
        return text + (f", written as {self.date_pattern}" if self.date_pattern else "")


class ConcatColumns(Base, title="Merge columns"):
    """Joins the values of up to five columns into one."""

    type: Literal["ConcatColumns"]
    column: Annotated[str, Filled]
    """The column that gets the result. It may be a new one."""
    input_columns: Annotated[list[Annotated[str, Filled]], Field(min_length=1, max_length=5)]
    """The columns to join, in order."""
    separator: str = ""
    """What stands between the values."""
    remove_empty: bool = False
    """Leaves out empty values."""
    remove_duplicates: bool = False
    """Keeps one of two equal values that follow each other."""
    sort_values: bool = False
    """Sorts what is left alphabetically."""

    def inputs(self) -> list[str]:
        return self.input_columns

    def sentence(self) -> str:
        options = {"no empties": self.remove_empty, "no repeats": self.remove_duplicates, "sorted": self.sort_values}
        text = f'Set {self.column} to {", ".join(self.input_columns)} joined by "{self.separator}"'
        return ", ".join([text, *(option for option, chosen in options.items() if chosen)])


Transformation = Annotated[WhereValue | TransformDate | ConcatColumns, Field(discriminator="type")]


class Transformations(Declaration):
    transformations: list[Transformation] = []
    """They apply in this order."""

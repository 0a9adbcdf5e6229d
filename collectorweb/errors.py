"""Errors whose message is written for the person who asked. Pages, commands and the API show it as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from collectorweb.declarations.paths import Path, describe


@dataclass(frozen=True)
class Problem:
    """A fault in a setting or a request, which is known without reading any record."""

    message: str
    path: Path = ()
    """The setting at fault, within the component if there is one, else within the line."""
    component: str = ""
    warning: bool = False
    line_number: int | None = None
    """Where the setting stands in a line file."""

    def __str__(self) -> str:
        parts = [
            f"line {self.line_number}" if self.line_number else "",
            f'component "{self.component}"' if self.component else "",
            describe(self.path),
        ]
        place = ", ".join(filter(None, parts))
        return f"{place[0].upper()}{place[1:]}: {self.message}" if place else self.message


class Explained(Exception):
    """The message says what is wrong, where, and what to do."""

    code = "refused"
    """The kind of error, for programs. docs/api.md lists them, and a released one keeps its meaning."""
    problems: Sequence[Problem] = ()


class Refused(Explained):
    """A request is not carried out, and nothing has changed."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code or self.code

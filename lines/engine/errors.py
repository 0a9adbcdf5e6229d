"""What can be wrong with a line or its input, in words for its author."""

from collections.abc import Iterable
from dataclasses import dataclass

from collectorweb.declarations.base import Path, describe


@dataclass(frozen=True)
class Problem:
    """A fault that is known without reading any record."""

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


class LineError(Exception):
    """Fails a run. The message says what is wrong, where, and what to do."""


class InvalidLine(LineError):
    """A line that cannot run, with all of its problems."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


class SettingError(InvalidLine):
    """One problem, met while a component worked."""

    def __init__(self, problem: Problem) -> None:
        super().__init__([problem])


class Cancelled(Exception):
    """Someone asked the run to stop."""

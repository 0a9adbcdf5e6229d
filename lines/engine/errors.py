"""What can be wrong with a line or its input, in words for its author."""

from collections.abc import Iterable

from collectorweb.errors import Explained
from collectorweb.errors import Problem as Problem


class LineError(Explained):
    """Fails a run."""


class InvalidLine(LineError):
    """A line that cannot run, with all of its problems."""

    code = "invalid"
    problems: list[Problem]

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


class SettingError(InvalidLine):
    """One problem, met while a component worked."""

    def __init__(self, problem: Problem) -> None:
        super().__init__([problem])


class Cancelled(Exception):
    """Someone asked the run to stop."""

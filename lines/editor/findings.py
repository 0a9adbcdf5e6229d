"""Problems, each with the part of the editor that shows it."""

from collections.abc import Iterable

from collectorweb.declarations.base import describe
from lines.components.document import Data
from lines.engine.errors import Problem


def findings(problems: Iterable[Problem], document: Data) -> list[Data]:
    """Errors first."""
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem.warning)
    return [_finding(problem, document) for problem in ordered]


def _finding(problem: Problem, document: Data) -> Data:
    name, _, called = problem.component.partition("/")
    subject, path, message = "line", problem.path, problem.message
    if called:
        subject, path, message = f"component:{name}", (), str(problem)
    elif any(item["id"] == name for item in document["components"]):
        subject = f"component:{name}"
    elif len(path) > 1 and path[0] == "transitions":
        subject, path = f"transition:{path[1]}", path[2:]
    return {"subject": subject, "path": path, "setting": describe(path), "message": message, "warning": problem.warning}

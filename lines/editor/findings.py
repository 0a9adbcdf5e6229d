"""Problems, each with the part of the editor that shows it."""

from collections.abc import Iterable

from collectorweb.forms.shapes import label_of, labelled
from lines.components import component_type
from lines.components.document import Data
from lines.editor.structure import is_source
from lines.engine.definition import Transition
from lines.engine.errors import Problem

_NO_SOURCE = Problem("A line starts at a source. Add one from the palette.")
_FOLLOW_FROM_NO_SOURCE = [("start",), ("components",)]


def findings(problems: Iterable[Problem], document: Data) -> list[Data]:
    """Errors first."""
    if not any(is_source(document, item) for item in document["components"]):
        problems = [_NO_SOURCE, *(problem for problem in problems if problem.path not in _FOLLOW_FROM_NO_SOURCE)]
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem.warning)
    return [_finding(problem, document) for problem in ordered]


def _finding(problem: Problem, document: Data) -> Data:
    name, _, called = problem.component.partition("/")
    component = next((item for item in document["components"] if item["id"] == name), None)
    path, message = problem.path, problem.message
    if called:
        subject, path, message, setting = f"component:{name}", (), str(problem), ""
    elif component:
        subject, setting = f"component:{name}", labelled(component_type(component["type"]), component, path)
    elif len(path) > 1 and path[0] == "transitions":
        subject, path = f"transition:{path[1]}", path[2:]
        setting = labelled(Transition, {}, path)
    else:
        subject, setting = "line", label_of(str(path[0])) if path else ""
    return {"subject": subject, "path": path, "setting": setting, "message": message, "warning": problem.warning}

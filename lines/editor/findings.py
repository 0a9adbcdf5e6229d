"""Problems, each with the part of the editor that shows it."""

from collections.abc import Iterable, Iterator

from collectorweb.declarations.wording import listed
from collectorweb.forms.shapes import label_of, labelled
from collectorweb.forms.values import repeated_name
from lines.components import component_type
from lines.components.document import Data
from lines.editor.structure import is_secondary, is_source, upstream
from lines.engine.definition import Transition
from lines.engine.errors import Problem

_NO_SOURCE = Problem("A line starts at a source. Add one from the palette.")
_FOLLOW_FROM_NO_SOURCE = [("start",), ("components",)]


def findings(problems: Iterable[Problem], document: Data) -> list[Data]:
    """Errors first. A finding leads to a `path` in its `subject`, and marks that and the subjects in `also`."""
    if not any(is_source(document, item) for item in document["components"]):
        problems = [_NO_SOURCE, *(problem for problem in problems if problem.path not in _FOLLOW_FROM_NO_SOURCE)]
    loops = list(_loops(document))
    # The engine tells of one loop, and not of its transitions.
    problems = (item for item in problems if not (loops and (item.component, item.path) == ("", ("transitions",))))
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem.warning)
    return loops + [_finding(problem, document) for problem in ordered]


def _finding(problem: Problem, document: Data) -> Data:
    name, _, called = problem.component.partition("/")
    component = next((item for item in document["components"] if item["id"] == name), None)
    path, message, also = problem.path, problem.message, []
    if component:
        path, message = (("line",), str(problem)) if called else (path, message)
        subject, setting = f"component:{name}", labelled(component_type(component["type"]), component, path)
        also = _transitions_at_fault(problem, component, document)
    elif len(path) > 1 and path[0] == "transitions":
        subject, path = f"transition:{path[1]}", path[2:]
        setting = labelled(Transition, {}, path)
    else:
        subject, setting = "line", label_of(str(path[0])) if path else ""
        if path in [("start",), ("end",)]:
            also = [f"component:{item['id']}" for item in document["components"] if item["id"] == document.get(path[0])]
    message = repeated_name(component or document, path) or message
    place = {"subject": subject, "also": also, "path": path, "setting": setting}
    return place | {"message": message, "warning": problem.warning}


def _transitions_at_fault(problem: Problem, component: Data, document: Data) -> list[str]:
    """An error that is in no setting comes of what the transitions bring together."""
    entering = {index: way for index, way in enumerate(document["transitions"]) if way["to"] == component["id"]}
    if problem.path == ("secondary",):
        return [f"transition:{index}" for index, way in entering.items() if is_secondary(document, way)]
    together = len(entering) > 1 and not problem.path and not problem.warning and problem.component == component["id"]
    return [f"transition:{index}" for index in entering if together]


def _loops(document: Data) -> Iterator[Data]:
    """Each leads to its newest transition, which most likely closed it."""
    ways = document["transitions"]
    before = {item["id"]: upstream(document, item["id"]) for item in document["components"]}
    loops: dict[frozenset[str], list[int]] = {}
    for index, way in enumerate(ways):
        if way["to"] in before.get(way["from"], ()):
            members = frozenset(name for name in before[way["from"]] if way["from"] in before.get(name, ()))
            loops.setdefault(members, []).append(index)
    for members, (*others, last) in loops.items():
        titles = {
            item["id"]: item.get("name") or item["id"] for item in document["components"] if item["id"] in members
        }
        advice = "Remove one of the marked transitions, or lead it elsewhere."
        message = f"Records would go round in a loop, through {listed(titles.values())}. {advice}"
        also = [*(f"component:{name}" for name in titles), *(f"transition:{index}" for index in others)]
        yield _finding(Problem(message, ("transitions", last, "to")), document) | {"also": also}

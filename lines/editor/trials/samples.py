"""The records that a run would bring to one setting of a draft."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path as FilePath
from tempfile import mkdtemp

from collectorweb.declarations.base import Path
from lines.components import component_type
from lines.components.document import Data
from lines.editor.structure import component_in, is_secondary, is_source, source_behind, transition_in, upstream
from lines.editor.trials.sketch import Sketch
from lines.editor.trials.trial import Trial
from lines.engine.batch import Batch, concat
from lines.engine.errors import LineError
from lines.engine.events import Places
from lines.engine.execution import execute
from lines.engine.schema import Schema
from lines.engine.step import Plan
from lines.engine.tracing import Kept, Trace

FIRST_RECORDS = 1_000
MOST_RECORDS = 50_000
"""Are read if none of the first gets to the setting."""

_WATCHED = "\0"
"""The label of the transition that is asked about. No stored one can have it."""
_UNREACHED = "No source leads here yet."


@dataclass(frozen=True)
class _Place:
    last: str
    """The last component that the records get to."""
    watch: Callable[[Plan, Trace], tuple[Kept, Schema]]
    runs_last: bool = True
    """Whether they have passed that component, or only enter it."""


@dataclass(frozen=True)
class Sample:
    records: Batch
    """The first of those that got there."""
    count: int
    schema: Schema
    places: Places
    read: int | None
    """How many of the source's records were read, if that is not all of them."""
    unfinished: list[str]
    """The components on the way whose faulty settings were left out."""


def sample_at(trial: Trial, subject: str, path: Path) -> Sample:
    """Raises `LineError` if the line cannot run up to there."""
    document = deepcopy(trial.document)
    kind, _, key = subject.partition(":")
    if kind == "transition":
        place = _at_transition(document, transition_in(document, int(key)))
    else:
        place = _at_component(document, component_in(document, key), path)
    # A script may keep state that any component changes, and a join says which secondary records it asks for.
    if document.get("script") or source_behind(document, place.last) != document.get("start"):
        with suppress(LineError):
            return _take(trial, document, place)
    return _take(trial, _up_to(document, place), place)


def _at_transition(document: Data, transition: Data) -> _Place:
    """Takes its condition away, so that all the records which that would be asked about cross it."""
    transition.update(condition="", label=_WATCHED)

    def watch(plan: Plan, trace: Trace) -> tuple[Kept, Schema]:
        index, way = next(each for each in enumerate(plan.line.definition.transitions) if each[1].label == _WATCHED)
        return trace.crossed[index], plan.steps[way.origin].schema_of(way.carries)

    return _Place(transition["from"], watch)


def _at_component(document: Data, component: Data, path: Path) -> _Place:
    """Takes away the setting's own stage and the later ones, if the component works in stages."""
    name = component["id"]
    if is_source(document, component):
        raise LineError("No record enters a source.")
    earlier = component_type(component["type"]).settings_before(component, path)
    if earlier is None:
        return _Place(name, lambda plan, trace: (trace.entered[name], plan.steps[name].incoming), runs_last=False)
    kept = {key: component[key] for key in ("id", "type", "follow_one_link") if key in component}
    component.clear()
    component.update(kept | earlier)
    return _Place(name, lambda plan, trace: (trace.left[name], plan.steps[name].outgoing))


def _up_to(document: Data, place: _Place) -> Data:
    """The part of a line that leads to a place, so that what comes later takes no time and may be broken."""
    entering = [item for item in document["transitions"] if item["to"] == place.last]
    ways = [item for item in entering if place.runs_last or not is_secondary(document, item)]
    kept = {place.last, *(name for way in ways for name in upstream(document, way["from"]))}
    components = [
        item if place.runs_last or item["id"] != place.last else {"id": place.last, "type": "route"}
        for item in document["components"]
        if item["id"] in kept
    ]
    choosing = {item["id"] for item in components if item.get("follow_one_link")}
    transitions = []
    for index, item in enumerate(document["transitions"]):
        if item in ways or item["to"] in kept - {place.last}:
            transitions.append(item)
        elif item["from"] in choosing or item.get("label") == _WATCHED:
            # Where a record follows one transition only, those that leave the part take records from the others.
            transitions.append(item | {"to": f"_exit_{index}_"})
            components.append({"id": f"_exit_{index}_", "type": "route"})
    part = document | {"components": components, "transitions": transitions, "end": ""}
    return part | {"start": source_behind(part, place.last)}


def _take(trial: Trial, document: Data, place: _Place) -> Sample:
    sketch = Sketch.of(document)
    if sketch.definition is None or not document.get("start"):
        raise LineError(_UNREACHED)
    for limit in (FIRST_RECORDS, MOST_RECORDS):
        run, trace = replace(trial, folder=FilePath(mkdtemp(dir=trial.folder))).context(), Trace(limit)
        plan = trial.runnable(sketch.definition, run, trace)
        if place.last not in plan.steps:
            plan.dispose()
            raise LineError(_UNREACHED)
        execute(plan, trace=trace)
        kept, schema = place.watch(plan, trace)
        if kept.count or not run.partial:
            break
    records = concat([batch.conform(schema) for batch in (Batch.blank(0), *kept.batches)])
    before = upstream(document, place.last) - (set() if place.runs_last else {place.last})
    unfinished = sorted(before & {problem.component for problem in sketch.problems})
    return Sample(records, kept.count, schema, run.places, limit if run.partial else None, unfinished)
